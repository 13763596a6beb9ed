/* The OpenCL plugin's table, with its queues, events and memory. */
#include "opencl/plugin.h"

#include "opencl/registry.h"

#include <stdlib.h>

enum { NVIDIA_ILLEGAL_ACCESS = -9999 };

const ag_plugin_host *host;

static ag_status fail(ag_status status, cl_int error, const char *call) {
    return host->fail(status, "%s failed with %s (%d)", call, opencl_error_name(error), error);
}

ag_status opencl_check(cl_int error, const char *call) {
    switch (error) {
    case CL_SUCCESS: return AG_OK;
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
    case CL_OUT_OF_HOST_MEMORY:
    case CL_INVALID_BUFFER_SIZE: return fail(AG_ERROR_MEMORY, error, call);
    /* Our queues are always valid, so this is how a driver reports a fault. */
    case CL_INVALID_COMMAND_QUEUE:
    case CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST:
    case NVIDIA_ILLEGAL_ACCESS: return fail(AG_ERROR_DEVICE_LOST, error, call);
    default: return fail(AG_ERROR_DRIVER, error, call);
    }
}

ag_status opencl_check_completion(cl_int error, const char *call) {
    return error == CL_OUT_OF_RESOURCES ? fail(AG_ERROR_DEVICE_LOST, error, call)
                                        : opencl_check(error, call);
}

ag_status opencl_fail_memory(void) {
    return host->fail(AG_ERROR_MEMORY, "out of host memory");
}

static ag_status queue_create(ag_plugin_context *context, ag_plugin_queue **queue) {
    const OpenClApi *cl = context->cl;
    ag_plugin_queue *fresh = malloc(sizeof *fresh);
    if (!fresh)
        return opencl_fail_memory();
    cl_int error = CL_SUCCESS;
    *fresh =
        (ag_plugin_queue){cl,
                          cl->clCreateCommandQueue(context->context, context->device->ids.device,
                                                   CL_QUEUE_PROFILING_ENABLE, &error),
                          context->clock_word, context->device->is_oclgrind};
    if (error)
        free(fresh);
    else
        *queue = fresh;
    return opencl_check(error, "clCreateCommandQueue");
}

static void queue_destroy(ag_plugin_queue *queue) {
    const OpenClApi *cl = queue->cl;
    cl->clReleaseCommandQueue(queue->queue);
    free(queue);
}

static cl_int finish(ag_plugin_queue *queue) {
    uint64_t enqueued = queue->enqueued;
    cl_int error = queue->cl->clFinish(queue->queue);
    if (!error)
        queue->finished = enqueued;
    return error;
}

static ag_status queue_wait(ag_plugin_queue *queue) {
    return opencl_check_completion(finish(queue), "clFinish");
}

static ag_status queue_await(ag_plugin_queue *queue, ag_plugin_event *event) {
    cl_event awaited = event->marker;
    return CHECKED_ENQUEUE(queue, clEnqueueBarrierWithWaitList, 1, &awaited, NULL);
}

static void event_destroy(ag_plugin_event *event) {
    const OpenClApi *cl = event->cl;
    if (event->marker)
        cl->clReleaseEvent(event->marker);
    free(event);
}

/* ROCm gives a marker no time of the device's. It borrows one from the host's clock or from a
 * neighbour's, and the two differ by however long the machine has slept. So there an event is the
 * least of real commands. The flush keeps that from overlapping the work before it. */
static ag_status mark(ag_plugin_queue *queue, cl_event *marker) {
    const OpenClApi *cl = queue->cl;
    if (!queue->clock_word)
        return CHECKED_ENQUEUE(queue, clEnqueueMarkerWithWaitList, 0, NULL, marker);
    ag_status status = CHECKED(clFlush, queue->queue);
    return status ? status
                  : CHECKED_ENQUEUE(queue, clEnqueueFillBuffer, queue->clock_word, &(cl_int){0},
                                    sizeof(cl_int), 0, sizeof(cl_int), 0, NULL, marker);
}

static ag_status event_record(ag_plugin_queue *queue, ag_plugin_event **event) {
    const OpenClApi *cl = queue->cl;
    ag_plugin_event *fresh = calloc(1, sizeof *fresh);
    if (!fresh)
        return opencl_fail_memory();
    fresh->cl = cl;
    ag_status status = mark(queue, &fresh->marker);
    /* Without a flush, a poll or another queue could wait for ever. */
    if (!status)
        status = CHECKED(clFlush, queue->queue);
    if (status)
        event_destroy(fresh);
    else
        *event = fresh;
    return status;
}

static ag_status event_wait(ag_plugin_event *event, bool *complete) {
    const OpenClApi *cl = event->cl;
    cl_event marker = event->marker;
    if (!complete)
        return opencl_check_completion(cl->clWaitForEvents(1, &marker), "clWaitForEvents");
    cl_int state = CL_QUEUED;
    ag_status status = CHECKED(clGetEventInfo, marker, CL_EVENT_COMMAND_EXECUTION_STATUS,
                               sizeof state, &state, NULL);
    *complete = state == CL_COMPLETE;
    return state < 0 ? fail(AG_ERROR_DEVICE_LOST, state, "the work before an event") : status;
}

static ag_status event_elapsed(ag_plugin_event *start, ag_plugin_event *end, double *seconds) {
    const OpenClApi *cl = start->cl;
    cl_ulong from = 0;
    cl_ulong to = 0;
    cl_int error = cl->clGetEventProfilingInfo(start->marker, CL_PROFILING_COMMAND_END, sizeof from,
                                               &from, NULL);
    if (!error)
        error = cl->clGetEventProfilingInfo(end->marker, CL_PROFILING_COMMAND_END, sizeof to, &to,
                                            NULL);
    *seconds = (double)(int64_t)(to - from) * 1e-9;
    if (error == CL_PROFILING_INFO_NOT_AVAILABLE)
        return host->fail(
            AG_ERROR_UNSUPPORTED,
            "events have no times on an adopted queue that lacks CL_QUEUE_PROFILING_ENABLE");
    return opencl_check(error, "clGetEventProfilingInfo");
}

/* Our queues take timestamps for events, which on NVIDIA's driver doubles the time of a small copy.
 * So one that is waited for goes through a queue that takes none, after the work before it. */
static cl_int choose_queue(ag_plugin_queue **queue, ag_plugin_place place, uint64_t bytes,
                           bool waits) {
    ag_plugin_context *context = place.memory->context;
    ag_plugin_queue *own = *queue;
    if (!waits || bytes > 1 << 20 || !context->device->is_nvidia)
        return CL_SUCCESS;
    *queue = &context->housekeeping;
    return own->is_shared || own->finished != own->enqueued ? finish(own) : CL_SUCCESS;
}

static ag_status read_memory(ag_plugin_queue *queue, ag_plugin_place from, uint64_t bytes, void *to,
                             bool waits) {
    cl_int error = choose_queue(&queue, from, bytes, waits);
    if (!error)
        error = ENQUEUE(queue, clEnqueueReadBuffer, from.memory->buffer, waits, from.offset, bytes,
                        to, 0, NULL, NULL);
    return opencl_check_completion(error, "clEnqueueReadBuffer");
}

/* A blocking write need only have taken the data, while another queue may be about to read it. So
 * clFinish follows, and a small write is faster if that is its only wait. */
static ag_status write_memory(ag_plugin_queue *queue, ag_plugin_place to, uint64_t bytes,
                              const void *from, bool waits) {
    cl_int error = choose_queue(&queue, to, bytes, waits);
    if (!error)
        error = ENQUEUE(queue, clEnqueueWriteBuffer, to.memory->buffer, waits && bytes > 64 << 10,
                        to.offset, bytes, from, 0, NULL, NULL);
    if (!error && waits)
        error = finish(queue);
    return (waits ? opencl_check_completion : opencl_check)(error, "clEnqueueWriteBuffer");
}

static ag_status copy_memory(ag_plugin_queue *queue, ag_plugin_place to, ag_plugin_place from,
                             uint64_t bytes) {
    return CHECKED_ENQUEUE(queue, clEnqueueCopyBuffer, from.memory->buffer, to.memory->buffer,
                           from.offset, to.offset, bytes, 0, NULL, NULL);
}

static const char *compiler(ag_plugin_context *context) {
    return context->device->compiler;
}

/* With -g, PoCL 3.1 prints errors about its own debug information. Oclgrind refuses it, and always
 * keeps the lines. */
static const char *line_info_option(ag_plugin_context *context) {
    const Device *device = context->device;
    return device->is_nvidia                               ? "-nv-line-info"
           : starts_with(device->info.architecture, "gfx") ? "-g"
                                                           : NULL;
}

const ag_plugin *anygpu_plugin(const ag_plugin_host *core) {
    static const ag_plugin table = {
        .struct_size = sizeof table,
        .version = AG_PLUGIN_VERSION,
        .priority = 100,
        .name = "opencl",
        .language = AG_LANGUAGE_OPENCL_C,
        .devices = opencl_devices,
        .context_create = opencl_context_create,
        .context_destroy = opencl_context_destroy,
        .queue_create = queue_create,
        .queue_destroy = queue_destroy,
        .queue_wait = queue_wait,
        .queue_await = queue_await,
        .event_record = event_record,
        .event_destroy = event_destroy,
        .event_wait = event_wait,
        .event_elapsed = event_elapsed,
        .memory_create = opencl_memory_create,
        .memory_destroy = opencl_memory_destroy,
        .read = read_memory,
        .write = write_memory,
        .copy = copy_memory,
        .fill = opencl_fill,
        .program_build = opencl_program_build,
        .program_destroy = opencl_program_destroy,
        .program_log = opencl_program_log,
        .kernel_create = opencl_kernel_create,
        .kernel_destroy = opencl_kernel_destroy,
        .launch = opencl_launch,
        .target_create = amd_target_create,
        .addressable_create = opencl_addressable_create,
        .kernel_reach = opencl_kernel_reach,
        .compiler = compiler,
        .program_save = opencl_program_save,
        .program_load = opencl_program_load,
        .survey = opencl_survey,
        .drivers_variable = DRIVERS_VARIABLE,
        .copy_box = opencl_copy_box,
        .context_native = opencl_context_native,
        .queue_native = opencl_queue_native,
        .event_native = opencl_event_native,
        .context_adopt = opencl_context_adopt,
        .queue_adopt = opencl_queue_adopt,
        .memory_adopt = opencl_memory_adopt,
        .imposed_driver = registry_preloaded,
        .image_create = opencl_image_create,
        .image_destroy = opencl_image_destroy,
        .sampler_create = opencl_sampler_create,
        .copy_image = opencl_copy_image,
        .images_reach_host = opencl_images_reach_host,
        .host_memory_create = opencl_host_memory_create,
        .free_bytes = opencl_free_bytes,
        .queue_call = opencl_queue_call,
        .kernel_occupancy = opencl_kernel_occupancy,
        .kernel_native = opencl_kernel_native,
        .line_info_option = line_info_option,
        .target_name = opencl_target_name,
        .binary_fit = opencl_binary_fit,
        .program_export = opencl_program_export,
        .program_import = opencl_program_import,
    };
    host = core;
    return &table;
}
