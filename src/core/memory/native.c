/* Gives the backend's own objects to the application, and adopts the application's. */
#include "core/devices/backend.h"
#include "core/memory/address.h"

#include <inttypes.h>

/* object_acquire for an object whose context has native ones, which the application may now use. */
static ag_status acquire(uint64_t id, Kind kind, void *out) {
    Object *object = NULL;
    TRY(object_acquire(id, kind, &object));
    Context *context = object->context;
    ag_status status =
        context->default_queue.id ? plugin_check_shares(context->plugin) : fail_no_device(context);
    if (!status) {
        gathering_expose(&context->gathering);
        status = context_note(context, AG_OK);
    }
    if (status)
        object_release(object);
    else
        memcpy(out, &object, sizeof(Object *));
    return status;
}

ag_status ag_context_native(ag_context context, void **native) {
    REQUIRE(native);
    *native = NULL;
    Context *self = NULL;
    TRY(acquire(context.id, KIND_CONTEXT, &self));
    *native = self->plugin->context_native(self->native);
    object_release(self);
    return AG_OK;
}

ag_status ag_queue_native(ag_queue queue, void **native) {
    REQUIRE(native);
    *native = NULL;
    Queue *self = NULL;
    TRY(acquire(queue.id, KIND_QUEUE, &self));
    *native = self->object.context->plugin->queue_native(queue_native(self));
    object_release(self);
    return AG_OK;
}

ag_status ag_event_native(ag_event event, void **native) {
    REQUIRE(native);
    *native = NULL;
    Event *self = NULL;
    TRY(acquire(event.id, KIND_EVENT, &self));
    *native = self->object.context->plugin->event_native(self->native);
    object_release(self);
    return AG_OK;
}

ag_status ag_buffer_native(ag_buffer buffer, void **native, uint64_t *offset) {
    REQUIRE(native);
    REQUIRE(offset);
    *native = NULL;
    *offset = 0;
    Buffer *self = NULL;
    TRY(acquire(buffer.id, KIND_BUFFER, &self));
    Context *context = self->object.context;
    PoolBlock *block = (self->root ? self->root : self)->block;
    ag_status status = block ? pool_share(context, block) : AG_OK;
    if (!status) {
        *offset = context->target.has_real_addresses ? 0 : self->place.offset;
        *native = (void *)(self->argument + self->place.offset - *offset);
    }
    object_release(self);
    return status;
}

ag_status ag_queue_adopt(ag_context context, void *native, ag_queue *queue) {
    REQUIRE(queue);
    *queue = (ag_queue){0};
    Context *owner = NULL;
    TRY(acquire(context.id, KIND_CONTEXT, &owner));
    ag_status status = queue_create(owner, &native, queue);
    object_release(owner);
    return status;
}

/* Gives an empty root the native memory's elements. */
static ag_status cover(Buffer *root, uint64_t count, void *native, uint64_t offset) {
    Context *context = root->object.context;
    uint64_t bytes = 0;
    TRY(context_note(context, context->plugin->memory_adopt(context->native, native, &root->place,
                                                            &root->argument, &bytes)));
    if (offset > bytes || count > (bytes - offset) / root->element_bytes)
        return FAIL(AG_ERROR_RANGE,
                    "can't adopt %" PRIu64 " elements of %s at byte %" PRIu64
                    ": the native memory has %" PRIu64 " bytes",
                    count, ag_type_name(root->type), offset, bytes);
    root->place.offset += offset;
    root->count = count;
    root->is_adopted = true;
    return AG_OK;
}

ag_status ag_buffer_adopt(ag_context context, ag_type type, uint64_t count, void *native,
                          uint64_t offset, ag_buffer *buffer) {
    REQUIRE(buffer);
    *buffer = (ag_buffer){0};
    if (count)
        REQUIRE(native);
    Context *owner = NULL;
    Buffer *root = NULL;
    TRY(acquire(context.id, KIND_CONTEXT, &owner));
    ag_status status = buffer_new(owner, type, 0, &root);
    object_release(owner);
    if (!status && count)
        status = cover(root, count, native, offset);
    if (status) {
        object_release(root);
        return status;
    }
    uint64_t id = 0;
    TRY(object_publish(&root->object, KIND_BUFFER, &id));
    buffer->id = id;
    return AG_OK;
}
