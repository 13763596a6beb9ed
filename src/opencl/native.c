/* Shares contexts, queues, events and memory with the application. An object that is to be adopted
 * may be any driver's, so it is asked about through its own table. */
#include "opencl/plugin.h"

#include <CL/cl_icd.h>
#include <stdlib.h>

#define TABLE_OF(object) (*(const cl_icd_dispatch *const *)(object))

/* NOLINTNEXTLINE(bugprone-sizeof-expression): some values are handles */
#define ASK(function, object, query, value) \
    TABLE_OF(object)->function(object, query, sizeof(__typeof__(value)), &(value), NULL)

void *opencl_context_native(ag_plugin_context *context) {
    return context->context;
}

void *opencl_queue_native(ag_plugin_queue *queue) {
    queue->is_shared = true;
    return queue->queue;
}

void *opencl_kernel_native(ag_plugin_kernel *kernel) {
    kernel->always_set = kernel->arg_count;
    return kernel->kernel;
}

void *opencl_event_native(ag_plugin_event *event) {
    return event->marker;
}

static ag_status first_device_of(void *context, cl_device_id *first) {
    size_t bytes = 0;
    cl_int error =
        TABLE_OF(context)->clGetContextInfo(context, CL_CONTEXT_DEVICES, 0, NULL, &bytes);
    cl_device_id *ids = error ? NULL : calloc(1, bytes + sizeof *ids);
    if (ids) {
        error = TABLE_OF(context)->clGetContextInfo(context, CL_CONTEXT_DEVICES, bytes, ids, NULL);
        *first = ids[0];
    }
    ag_status status = error ? host->fail(AG_ERROR_INVALID, "%p is no cl_context", context)
                       : ids ? AG_OK
                             : opencl_fail_memory();
    free(ids);
    return status;
}

ag_status opencl_context_adopt(void *native, void *native_queue, uint32_t *index,
                               ag_plugin_context **context) {
    cl_device_id id = NULL;
    ag_status status = first_device_of(native, &id);
    if (status)
        return status;
    if (native_queue && ASK(clGetCommandQueueInfo, native_queue, CL_QUEUE_DEVICE, id))
        return host->fail(AG_ERROR_INVALID, "%p is no cl_command_queue", native_queue);
    const Device *device = opencl_device_of(id);
    if (!device)
        return host->fail(
            AG_ERROR_NO_DEVICE,
            "the context's device is none that 'anygpu devices' lists; it may be a sub-device");
    *index = device->info.index;
    status = opencl_check(TABLE_OF(native)->clRetainContext(native), "clRetainContext");
    return status ? status : opencl_context_around(device, native, context);
}

ag_status opencl_queue_adopt(ag_plugin_context *context, void *native, ag_plugin_queue **queue) {
    cl_context owner = NULL;
    cl_device_id device = NULL;
    cl_command_queue_properties properties = 0;
    if (!native || ASK(clGetCommandQueueInfo, native, CL_QUEUE_CONTEXT, owner) ||
        ASK(clGetCommandQueueInfo, native, CL_QUEUE_DEVICE, device) ||
        ASK(clGetCommandQueueInfo, native, CL_QUEUE_PROPERTIES, properties))
        return host->fail(AG_ERROR_INVALID, "%p is no cl_command_queue", native);
    if (owner != context->context || device != context->device->ids.device)
        return host->fail(AG_ERROR_INVALID,
                          "the queue belongs to another OpenCL context or device");
    if (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
        return host->fail(AG_ERROR_INVALID,
                          "the queue runs out of order, and anygpu's run in order");
    *queue = malloc(sizeof **queue);
    if (!*queue)
        return opencl_fail_memory();
    TABLE_OF(native)->clRetainCommandQueue(native);
    **queue = (ag_plugin_queue){context->cl, native, context->clock_word,
                                context->device->is_oclgrind, .is_shared = true};
    return AG_OK;
}

/* A sub-buffer becomes a place in its parent, so that overlaps between the two show. */
ag_status opencl_memory_adopt(ag_plugin_context *context, void *native, ag_plugin_place *place,
                              uint64_t *argument, uint64_t *bytes) {
    cl_context owner = NULL;
    cl_mem_object_type type = 0;
    cl_mem parent = NULL;
    size_t offset = 0;
    size_t size = 0;
    if (ASK(clGetMemObjectInfo, native, CL_MEM_CONTEXT, owner) ||
        ASK(clGetMemObjectInfo, native, CL_MEM_TYPE, type) || type != CL_MEM_OBJECT_BUFFER ||
        ASK(clGetMemObjectInfo, native, CL_MEM_ASSOCIATED_MEMOBJECT, parent) ||
        ASK(clGetMemObjectInfo, native, CL_MEM_OFFSET, offset) ||
        ASK(clGetMemObjectInfo, native, CL_MEM_SIZE, size))
        return host->fail(AG_ERROR_INVALID, "%p is no OpenCL buffer", native);
    if (owner != context->context)
        return host->fail(AG_ERROR_INVALID, "the memory belongs to another OpenCL context");
    ag_plugin_memory *fresh = malloc(sizeof *fresh);
    if (!fresh)
        return opencl_fail_memory();
    *fresh = (ag_plugin_memory){context, parent ? parent : native};
    TABLE_OF(native)->clRetainMemObject(fresh->buffer);
    *place = (ag_plugin_place){fresh, offset};
    *argument = (uintptr_t)fresh->buffer;
    *bytes = size;
    return AG_OK;
}
