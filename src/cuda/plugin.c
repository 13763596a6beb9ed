/* The CUDA plugin's table, with its streams, events and memory. */
#include "cuda/plugin.h"

#include <stdlib.h>

const ag_plugin_host *host;

/* After these, the driver fails every call in the context. */
static bool is_fault(CUresult result) {
    return result == CUDA_ERROR_ILLEGAL_ADDRESS || result == CUDA_ERROR_LAUNCH_TIMEOUT ||
           result == CUDA_ERROR_ASSERT || result == CUDA_ERROR_ECC_UNCORRECTABLE ||
           (result >= CUDA_ERROR_HARDWARE_STACK_ERROR && result <= CUDA_ERROR_LAUNCH_FAILED);
}

ag_status cuda_fail(CUresult result, const char *call) {
    Text meaning = {0};
    driver_describe(result, &meaning);
    ag_status status = is_fault(result)                               ? AG_ERROR_DEVICE_LOST
                       : result == CUDA_ERROR_OUT_OF_MEMORY           ? AG_ERROR_MEMORY
                       : result == CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES ? AG_ERROR_GRID
                                                                      : AG_ERROR_DRIVER;
    host->fail(status, "%s failed with %s", call, text_string(&meaning));
    text_free(&meaning);
    return status;
}

ag_status cuda_fail_memory(void) {
    return host->fail(AG_ERROR_MEMORY, "out of host memory");
}

CUresult cuda_leave(CUresult result) {
    CUcontext popped;
    driver.cuCtxPopCurrent_v2(&popped);
    return result;
}

static ag_status queue_create(ag_plugin_context *context, ag_plugin_queue **queue) {
    ag_plugin_queue *fresh = calloc(1, sizeof *fresh);
    if (!fresh)
        return cuda_fail_memory();
    fresh->context = context;
    ag_status status = CHECKED(context, cuStreamCreate, &fresh->stream, CU_STREAM_NON_BLOCKING);
    context->queue_count += !status;
    if (status)
        free(fresh);
    else
        *queue = fresh;
    return status;
}

static void queue_destroy(ag_plugin_queue *queue) {
    queue->context->queue_count--;
    if (!queue->is_adopted)
        (void)IN_CONTEXT(queue->context, cuStreamDestroy_v2(queue->stream));
    free(queue);
}

static ag_status queue_wait(ag_plugin_queue *queue) {
    return CHECKED(queue->context, cuStreamSynchronize, queue->stream);
}

static ag_status queue_await(ag_plugin_queue *queue, ag_plugin_event *event) {
    return CHECKED(queue->context, cuStreamWaitEvent, queue->stream, event->event, 0);
}

static void event_destroy(ag_plugin_event *event) {
    if (event->event)
        (void)IN_CONTEXT(event->context, cuEventDestroy_v2(event->event));
    free(event);
}

static ag_status event_record(ag_plugin_queue *queue, ag_plugin_event **event) {
    ag_plugin_event *fresh = calloc(1, sizeof *fresh);
    if (!fresh)
        return cuda_fail_memory();
    fresh->context = queue->context;
    ag_status status = CHECKED(queue->context, cuEventCreate, &fresh->event, 0);
    if (!status)
        status = CHECKED(queue->context, cuEventRecord, fresh->event, queue->stream);
    if (status)
        event_destroy(fresh);
    else
        *event = fresh;
    return status;
}

static ag_status event_wait(ag_plugin_event *event, bool *complete) {
    if (!complete)
        return CHECKED(event->context, cuEventSynchronize, event->event);
    CUresult result = IN_CONTEXT(event->context, cuEventQuery(event->event));
    *complete = result == CUDA_SUCCESS;
    return result == CUDA_ERROR_NOT_READY ? AG_OK : cuda_check(result, "cuEventQuery");
}

static ag_status event_elapsed(ag_plugin_event *start, ag_plugin_event *end, double *seconds) {
    float milliseconds = 0;
    ag_status status =
        CHECKED(start->context, cuEventElapsedTime, &milliseconds, start->event, end->event);
    *seconds = milliseconds * 1e-3;
    return status;
}

static ag_status memory_create(ag_plugin_context *context, uint64_t bytes, bool pinned,
                               ag_plugin_memory **memory, uint64_t *argument) {
    ag_plugin_memory *fresh = calloc(1, sizeof *fresh);
    if (!fresh)
        return cuda_fail_memory();
    fresh->context = context;
    CUresult result = pinned ? IN_CONTEXT(context, cuMemHostAlloc(&fresh->pinned, bytes, 0))
                             : IN_CONTEXT(context, cuMemAlloc_v2(&fresh->address, bytes));
    if (result) {
        free(fresh);
        /* An absurd size is an invalid value to the driver. */
        return cuda_fail(result == CUDA_ERROR_INVALID_VALUE ? CUDA_ERROR_OUT_OF_MEMORY : result,
                         pinned ? "cuMemHostAlloc" : "cuMemAlloc");
    }
    *argument = pinned ? (uintptr_t)fresh->pinned : fresh->address;
    *memory = fresh;
    return AG_OK;
}

static ag_status addressable_create(ag_plugin_context *context, uint64_t bytes,
                                    ag_plugin_memory **memory, uint64_t *argument,
                                    uint64_t *address) {
    ag_status status = memory_create(context, bytes, false, memory, argument);
    *address = *argument;
    return status;
}

/* With unified addressing, kernels reach all pinned memory at the host's address. */
static ag_status host_memory_create(ag_plugin_context *context, uint64_t bytes,
                                    ag_plugin_memory **memory, uint64_t *argument, void **start) {
    ag_status status = memory_create(context, bytes, true, memory, argument);
    if (status)
        return status;
    (*memory)->address = *argument;
    *start = (*memory)->pinned;
    return AG_OK;
}

static void memory_destroy(ag_plugin_memory *memory) {
    if (!memory->is_borrowed)
        (void)IN_CONTEXT(memory->context, cuCtxSynchronize());
    if (memory->pinned)
        (void)IN_CONTEXT(memory->context, cuMemFreeHost(memory->pinned));
    else if (!memory->is_borrowed)
        (void)IN_CONTEXT(memory->context, cuMemFree_v2(memory->address));
    free(memory);
}

/* The context is current. */
static CUresult then_wait(CUresult result, const ag_plugin_queue *queue, bool waits) {
    return result || !waits ? result : driver.cuStreamSynchronize(queue->stream);
}

static ag_status read_memory(ag_plugin_queue *queue, ag_plugin_place from, uint64_t bytes, void *to,
                             bool waits) {
    CUresult result = driver.cuCtxPushCurrent_v2(queue->context->handle);
    if (!result)
        result = cuda_leave(then_wait(
            driver.cuMemcpyDtoHAsync_v2(to, address_of(from), bytes, queue->stream), queue, waits));
    return cuda_check(result, "cuMemcpyDtoHAsync");
}

static ag_status write_memory(ag_plugin_queue *queue, ag_plugin_place to, uint64_t bytes,
                              const void *from, bool waits) {
    CUresult result = driver.cuCtxPushCurrent_v2(queue->context->handle);
    if (!result)
        result = cuda_leave(then_wait(
            driver.cuMemcpyHtoDAsync_v2(address_of(to), from, bytes, queue->stream), queue, waits));
    return cuda_check(result, "cuMemcpyHtoDAsync");
}

static ag_status copy_memory(ag_plugin_queue *queue, ag_plugin_place to, ag_plugin_place from,
                             uint64_t bytes) {
    return CHECKED(queue->context, cuMemcpyDtoDAsync_v2, address_of(to), address_of(from), bytes,
                   queue->stream);
}

CUDA_MEMCPY3D cuda_describe_copy(const ag_plugin_command *copy) {
    const ag_plugin_side *from = &copy->from;
    const ag_plugin_side *to = &copy->to;
    CUDA_MEMCPY3D described = {
        .srcMemoryType = from->host ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE,
        .srcHost = from->host,
        .srcDevice = from->host || !from->place.memory ? 0 : address_of(from->place),
        .srcPitch = from->row_pitch,
        .srcHeight = from->row_pitch ? from->plane_pitch / from->row_pitch : 0,
        .dstMemoryType = to->host ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE,
        .dstHost = to->host,
        .dstDevice = to->host || !to->place.memory ? 0 : address_of(to->place),
        .dstPitch = to->row_pitch,
        .dstHeight = to->row_pitch ? to->plane_pitch / to->row_pitch : 0,
        .WidthInBytes = copy->size[0],
        .Height = copy->size[1],
        .Depth = copy->size[2],
    };
    if (copy->verb == AG_PLUGIN_COPY_IMAGE)
        cuda_aim_at_images(copy, &described);
    return described;
}

static ag_status copy_box(ag_plugin_queue *queue, const ag_plugin_command *copy) {
    CUDA_MEMCPY3D described = cuda_describe_copy(copy);
    return CHECKED(queue->context, cuMemcpy3DAsync_v2, &described, queue->stream);
}

static ag_status fill_memory(ag_plugin_queue *queue, ag_plugin_place to, uint64_t bytes,
                             const void *pattern, size_t pattern_bytes) {
    if (pattern_bytes == 1)
        return CHECKED(queue->context, cuMemsetD8Async, address_of(to),
                       *(const unsigned char *)pattern, bytes, queue->stream);
    uint32_t word;
    memcpy(&word, pattern, sizeof word);
    return CHECKED(queue->context, cuMemsetD32Async, address_of(to), word, bytes / 4,
                   queue->stream);
}

static const char *compiler(ag_plugin_context *context) {
    return context->compiler;
}

const ag_plugin *anygpu_plugin(const ag_plugin_host *core) {
    static const ag_plugin table = {
        .struct_size = sizeof table,
        .version = AG_PLUGIN_VERSION,
        .priority = 200,
        .name = "cuda",
        .language = AG_LANGUAGE_CUDA_C,
        .devices = cuda_devices,
        .context_create = cuda_context_create,
        .context_destroy = cuda_context_destroy,
        .queue_create = queue_create,
        .queue_destroy = queue_destroy,
        .queue_wait = queue_wait,
        .queue_await = queue_await,
        .event_record = event_record,
        .event_destroy = event_destroy,
        .event_wait = event_wait,
        .event_elapsed = event_elapsed,
        .memory_create = memory_create,
        .memory_destroy = memory_destroy,
        .read = read_memory,
        .write = write_memory,
        .copy = copy_memory,
        .fill = fill_memory,
        .program_build = cuda_program_build,
        .program_destroy = cuda_program_destroy,
        .program_log = cuda_program_log,
        .program_symbol = cuda_program_symbol,
        .program_variable = cuda_program_variable,
        .kernel_create = cuda_kernel_create,
        .kernel_destroy = cuda_kernel_destroy,
        .launch = cuda_launch,
        .target_create = cuda_target_create,
        .addressable_create = addressable_create,
        .compiler = compiler,
        .program_save = cuda_program_save,
        .program_load = cuda_program_load,
        .survey = cuda_survey,
        .copy_box = copy_box,
        .graph_create = cuda_graph_create,
        .graph_destroy = cuda_graph_destroy,
        .graph_update = cuda_graph_update,
        .graph_replay = cuda_graph_replay,
        .context_native = cuda_context_native,
        .queue_native = cuda_queue_native,
        .event_native = cuda_event_native,
        .context_adopt = cuda_context_adopt,
        .queue_adopt = cuda_queue_adopt,
        .memory_adopt = cuda_memory_adopt,
        .image_create = cuda_image_create,
        .image_destroy = cuda_image_destroy,
        .sampler_create = cuda_sampler_create,
        .copy_image = copy_box,
        .can_gather = cuda_can_gather,
        .graph_rerun = cuda_graph_rerun,
        .host_memory_create = host_memory_create,
        .free_bytes = cuda_free_bytes,
        .queue_call = cuda_queue_call,
        .kernel_occupancy = cuda_kernel_occupancy,
        .kernel_native = cuda_kernel_native,
        .line_info_option = cuda_line_info_option,
        .target_name = cuda_target_name,
        .binary_fit = cuda_binary_fit,
        .program_export = cuda_program_export,
        .program_import = cuda_program_import,
        .devices_without_compiler = cuda_devices_without_compiler,
        .thread_uses_driver = cuda_thread_uses_driver,
        .batch_graph_create = cuda_batch_graph_create,
    };
    host = core;
    return &table;
}
