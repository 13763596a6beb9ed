/* Host memory for kernels, host functions, and a device's free memory. */
#include "base/numbers.h"
#include "base/os.h"
#include "opencl/plugin.h"

#include <stdlib.h>

/* ---- Host memory for kernels ---------------------------------------------------------------- */

enum { SVM_FINE_GRAIN_BUFFER = 1 << 10, LOCATION_HOST_NV = 1, PINNED_NV = 2, PAGE_BYTES = 4096 };

typedef cl_mem (*CreateBufferNv)(cl_context context, cl_mem_flags flags, cl_bitfield own_flags,
                                 size_t bytes, void *host, cl_int *error);

static cl_int create_over(ag_plugin_memory *memory, uint64_t bytes, void *start) {
    cl_int error = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    if (start)
        memory->buffer = memory->context->cl->clCreateBuffer(
            memory->context->context, CL_MEM_USE_HOST_PTR, bytes, start, &error);
    return error;
}

/* NVIDIA's driver moves any other buffer to the card for a kernel. This one stays mapped. */
static cl_int create_for_nvidia(ag_plugin_memory *memory, uint64_t bytes) {
    const ag_plugin_context *context = memory->context;
    CreateBufferNv create = NULL;
    void *address = platform_extension(context->device->ids.platform, "clCreateBufferNV");
    cl_int error = CL_INVALID_OPERATION;
    memcpy(&create, &address, sizeof address);
    if (create)
        memory->buffer =
            create(context->context, 0, LOCATION_HOST_NV | PINNED_NV, bytes, NULL, &error);
    if (!error)
        memory->pinned = context->cl->clEnqueueMapBuffer(
            context->housekeeping.queue, memory->buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
            bytes, 0, NULL, NULL, &error);
    return error;
}

/* OpenCL lets a driver keep a copy of the host's memory, unless that is fine-grained shared virtual
 * memory. So this sees whether a copy within the buffer works on the host's own words. */
static ag_status check_is_in_place(const ag_plugin_memory *memory, volatile uint32_t *words) {
    const OpenClApi *cl = memory->context->cl;
    cl_command_queue queue = memory->context->housekeeping.queue;
    for (uint32_t round = 1; round <= 2; round++) {
        words[0] = round;
        words[1] = 0;
        ag_status status = CHECKED(clEnqueueCopyBuffer, queue, memory->buffer, memory->buffer, 0,
                                   sizeof *words, sizeof *words, 0, NULL, NULL);
        if (!status)
            status = CHECKED(clFinish, queue);
        if (status)
            return status;
        if (words[1] != round)
            return host->fail(AG_ERROR_UNSUPPORTED,
                              "the driver of %s works on a copy of host memory, and not in place",
                              memory->context->device->info.name);
    }
    return AG_OK;
}

static ag_status allocate(ag_plugin_memory *memory, uint64_t bytes, void **start) {
    const ag_plugin_context *context = memory->context;
    cl_int error;
    if (context->device->has_fine_grain) {
        *start = memory->shared = context->cl->clSVMAlloc(
            context->context, CL_MEM_READ_WRITE | SVM_FINE_GRAIN_BUFFER, bytes, 0);
        error = create_over(memory, bytes, *start);
    } else if (context->device->is_nvidia) {
        error = create_for_nvidia(memory, bytes);
        *start = memory->pinned;
    } else {
        *start = memory->pages = aligned_alloc(PAGE_BYTES, bytes);
        error = create_over(memory, bytes, *start);
    }
    return error                             ? opencl_check(error, "allocating host memory")
           : context->device->has_fine_grain ? AG_OK
                                             : check_is_in_place(memory, *start);
}

/* An integrated GPU's driver uses memory in place only if it is whole pages. */
ag_status opencl_host_memory_create(ag_plugin_context *context, uint64_t bytes,
                                    ag_plugin_memory **memory, uint64_t *argument, void **start) {
    ag_plugin_memory *fresh = calloc(1, sizeof *fresh);
    if (!fresh)
        return opencl_fail_memory();
    fresh->context = context;
    ag_status status = allocate(fresh, (bytes + PAGE_BYTES - 1) / PAGE_BYTES * PAGE_BYTES, start);
    if (status) {
        opencl_memory_destroy(fresh);
        return status;
    }
    *argument = (uintptr_t)fresh->buffer;
    *memory = fresh;
    return AG_OK;
}

/* ---- Free memory ---------------------------------------------------------------------------- */

static bool host_free_bytes(uint64_t *bytes) {
    static const char label[] = "MemAvailable:";
    Text table = {0};
    const char *line =
        os_read_file("/proc/meminfo", 1 << 16, &table) ? NULL : strstr(text_string(&table), label);
    if (line)
        *bytes = strtoull(line + strlen(label), NULL, 10) << 10;
    bool is_known = line != NULL;
    text_free(&table);
    return is_known;
}

ag_status opencl_free_bytes(ag_plugin_context *context, uint64_t *bytes) {
    const Device *device = context->device;
    if (amd_free_bytes(device, bytes) ||
        (device->info.shares_host_memory && host_free_bytes(bytes)))
        *bytes = smaller(*bytes, device->info.memory_bytes);
    return AG_OK;
}

/* ---- Host functions ------------------------------------------------------------------------- */

/* A marker's callback runs the function and then opens a gate, at which the queue waits. */
typedef struct Call {
    const OpenClApi *cl;
    cl_event gate;
    void (*function)(void *user);
    void *user;
} Call;

static void CL_CALLBACK run_call(cl_event marker, cl_int state, void *user) {
    (void)marker;
    Call call = *(Call *)user;
    free(user);
    if (state == CL_COMPLETE)
        call.function(call.user);
    call.cl->clSetUserEventStatus(call.gate, state);
    call.cl->clReleaseEvent(call.gate);
}

/* On success the callback has a reference to the gate. */
static ag_status arm(ag_plugin_queue *queue, const Call *call) {
    const OpenClApi *cl = queue->cl;
    Call *kept = malloc(sizeof *kept);
    if (!kept)
        return opencl_fail_memory();
    *kept = *call;
    cl_event marker = NULL;
    ag_status status = CHECKED_ENQUEUE(queue, clEnqueueMarkerWithWaitList, 0, NULL, &marker);
    if (!status)
        status = CHECKED(clFlush, queue->queue);
    cl->clRetainEvent(call->gate);
    if (!status)
        status = CHECKED(clSetEventCallback, marker, CL_COMPLETE, run_call, kept);
    if (marker)
        cl->clReleaseEvent(marker);
    if (status) {
        cl->clReleaseEvent(call->gate);
        free(kept);
    }
    return status;
}

/* Oclgrind works inside the call that flushes, and never calls back for an event that is over. */
static ag_status call_in_place(ag_plugin_queue *queue, void (*function)(void *user), void *user) {
    ag_status status = opencl_check(queue->cl->clFinish(queue->queue), "clFinish");
    if (!status)
        function(user);
    return status;
}

/* The callback comes before the barrier, since a driver may block in a call that awaits the gate.
 */
ag_status opencl_queue_call(ag_plugin_queue *queue, void (*function)(void *user), void *user) {
    const OpenClApi *cl = queue->cl;
    cl_context context = NULL;
    if (queue->is_oclgrind)
        return call_in_place(queue, function, user);
    if (!cl->clCreateUserEvent)
        return host->fail(AG_ERROR_UNSUPPORTED, "this driver has no callbacks for events");
    cl_int error = cl->clGetCommandQueueInfo(queue->queue, CL_QUEUE_CONTEXT, sizeof(cl_context),
                                             &context, NULL);
    cl_event gate = error ? NULL : cl->clCreateUserEvent(context, &error);
    if (error)
        return opencl_check(error, "clCreateUserEvent");
    ag_status status = arm(queue, &(Call){cl, gate, function, user});
    if (!status)
        status = CHECKED_ENQUEUE(queue, clEnqueueBarrierWithWaitList, 1, &gate, NULL);
    cl->clReleaseEvent(gate);
    return status;
}
