/* Shares streams, events and memory with the application. */
#include "cuda/plugin.h"

#include <stdlib.h>

/* The driver's names for a context's default streams. */
#define LEGACY_STREAM ((CUstream)1)
#define PER_THREAD_STREAM ((CUstream)2)

void *cuda_context_native(ag_plugin_context *context) {
    return context->handle;
}

void *cuda_queue_native(ag_plugin_queue *queue) {
    return queue->stream;
}

void *cuda_event_native(ag_plugin_event *event) {
    return event->event;
}

/* CUDA's runtime leaves a context current in each thread that calls it. The plugin never does. */
bool cuda_thread_uses_driver(void) {
    CUcontext current = NULL;
    return !driver.cuCtxGetCurrent(&current) && current;
}

ag_status cuda_queue_adopt(ag_plugin_context *context, void *native, ag_plugin_queue **queue) {
    CUstream stream = native ? native : LEGACY_STREAM;
    CUcontext owner = NULL;
    if (stream == PER_THREAD_STREAM)
        return host->fail(
            AG_ERROR_INVALID,
            "the per-thread stream can't be adopted: a queue is the same from every thread");
    ag_status status = CHECKED(context, cuStreamGetCtx, stream, &owner);
    if (status)
        return status;
    if (owner != context->handle)
        return host->fail(AG_ERROR_INVALID, "the stream belongs to another CUDA context");
    *queue = malloc(sizeof **queue);
    if (!*queue)
        return cuda_fail_memory();
    **queue = (ag_plugin_queue){context, stream, true, stream == LEGACY_STREAM};
    context->queue_count++;
    return AG_OK;
}

ag_status cuda_memory_adopt(ag_plugin_context *context, void *native, ag_plugin_place *place,
                            uint64_t *argument, uint64_t *bytes) {
    CUdeviceptr address = (uintptr_t)native;
    CUdeviceptr start = 0;
    size_t size = 0;
    int ordinal = 0;
    CUdevice device = 0;
    CUresult result = IN_CONTEXT(
        context, cuPointerGetAttribute(&start, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, address));
    if (!result)
        result = IN_CONTEXT(context,
                            cuPointerGetAttribute(&size, CU_POINTER_ATTRIBUTE_RANGE_SIZE, address));
    if (!result)
        result = IN_CONTEXT(
            context, cuPointerGetAttribute(&ordinal, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, address));
    if (!result)
        result = driver.cuDeviceGet(&device, ordinal);
    if (result == CUDA_ERROR_INVALID_VALUE || (!result && address - start >= size))
        return host->fail(AG_ERROR_INVALID, "%p lies in no memory that CUDA has allocated", native);
    if (result)
        return cuda_fail(result, "cuPointerGetAttribute");
    if (device != context->device)
        return host->fail(AG_ERROR_INVALID, "%p is memory of another device, cuda:%d", native,
                          ordinal);
    ag_plugin_memory *fresh = malloc(sizeof *fresh);
    if (!fresh)
        return cuda_fail_memory();
    *fresh = (ag_plugin_memory){context, start, .is_borrowed = true};
    *place = (ag_plugin_place){fresh, address - start};
    *argument = start;
    *bytes = size - place->offset;
    return AG_OK;
}
