#include "core/queues/context.h"

#include <stdlib.h>

static char fault_without_memory[] = "the device was lost; destroy the context";

ag_status ag_context_device(ag_context context, const ag_device_info **device) {
    REQUIRE(device);
    Context *self = NULL;
    TRY(object_acquire_from(NULL, context.id, KIND_CONTEXT, &self));
    *device = self->device;
    object_release(self);
    return AG_OK;
}

ag_status fail_no_device(const Context *context) {
    return FAIL(AG_ERROR_UNSUPPORTED, "this context only builds for %s; it has no device",
                context->device->name);
}

ag_status context_acquire_device(ag_context handle, Context **context) {
    TRY(object_acquire(handle.id, KIND_CONTEXT, context));
    if ((*context)->default_queue.id)
        return AG_OK;
    fail_no_device(*context);
    object_release(*context);
    return AG_ERROR_UNSUPPORTED;
}

ag_status ag_context_queue(ag_context context, ag_queue *queue) {
    REQUIRE(queue);
    Context *self = NULL;
    TRY(context_acquire_device(context, &self));
    *queue = self->default_queue;
    object_release(self);
    return AG_OK;
}

ag_status ag_batch_inspect(ag_context context, ag_batch_info *info) {
    REQUIRE(info);
    if (info->struct_size < sizeof *info)
        return FAIL(AG_ERROR_INVALID, "set struct_size to sizeof(ag_batch_info)");
    Context *self = NULL;
    TRY(object_acquire_from(NULL, context.id, KIND_CONTEXT, &self));
    gathering_inspect(&self->gathering, info);
    object_release(self);
    return AG_OK;
}

void context_destroy_memory(Context *context, ag_plugin_memory *memory) {
    gathering_forget_memory(&context->gathering);
    context->plugin->memory_destroy(memory);
}

ag_status context_note(Context *context, ag_status status) {
    if (!status)
        status = gathering_check(&context->gathering);
    if (status != AG_ERROR_DEVICE_LOST)
        return status;
    TRY(context_lock(context));
    if (!context->owner.fault) {
        Text fault = {0};
        text_printf(&fault, "%s; the device is lost, so destroy the context", ag_error_message());
        context->add_suspects(context, &fault);
        context->owner.fault = fault.data ? fault.data : fault_without_memory;
    }
    context_unlock(context);
    return context_check(context);
}

void context_free_fault(Context *context) {
    if (context->owner.fault != fault_without_memory)
        free(context->owner.fault);
}
