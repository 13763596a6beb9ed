/* Creates buffers, slices and pinned host memory. */
#include "core/buffer.h"

#include "types/type.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct Pinned {
    Object object;
    ag_plugin_memory *memory;
    void *address;
} Pinned;

static ag_status canonical(ag_type type, ag_type *result) {
    Text why = {0};
    return error_take(type_canonical(type, result, &why), &why);
}

ag_status ag_type_define(const ag_struct *description, ag_type *type) {
    REQUIRE(description);
    REQUIRE(type);
    return canonical((ag_type)description, type);
}

static void finalize_buffer(Object *object) {
    Buffer *buffer = (Buffer *)object;
    if (buffer->root)
        object_release(buffer->root);
    else if (buffer->place.memory)
        object->context->plugin->memory_destroy(buffer->place.memory);
    object_release(buffer->keeper);
    free(buffer);
}

static ag_status allocate(Context *context, uint64_t bytes, Buffer *buffer) {
    const ag_device_info *device = context->device;
    ag_status status = context->plugin->memory_create(context->native, bytes, false,
                                                      &buffer->place.memory, &buffer->argument);
    if (status == AG_ERROR_MEMORY)
        return FAIL(status,
                    "can't allocate %" PRIu64 " bytes on %s, which has %" PRIu64
                    " in all and states a largest buffer of %" PRIu64 ": %s",
                    bytes, device->name, device->memory_bytes, device->max_buffer_bytes,
                    ag_error_message());
    return context_note(context, status);
}

ag_status buffer_new(Context *context, ag_type type, uint64_t count, Buffer **buffer) {
    TRY(canonical(type, &type));
    uint64_t bytes;
    if (__builtin_mul_overflow(count, ag_type_size(type), &bytes))
        return FAIL(AG_ERROR_MEMORY, "%" PRIu64 " elements of %s don't fit in 64 bits of bytes",
                    count, ag_type_name(type));
    Buffer *fresh = calloc(1, sizeof *fresh);
    if (!fresh)
        return FAIL_MEMORY();
    ag_status status = bytes ? allocate(context, bytes, fresh) : AG_OK;
    if (status) {
        free(fresh);
        return status;
    }
    object_init(&fresh->object, context, finalize_buffer);
    fresh->type = type;
    fresh->count = count;
    fresh->element_bytes = ag_type_size(type);
    *buffer = fresh;
    return AG_OK;
}

ag_status buffer_adopt(Context *context, ag_plugin_memory *memory, uint64_t argument,
                       uint64_t bytes, Buffer **buffer) {
    ag_status status = buffer_new(context, AG_BYTES, 0, buffer);
    if (status) {
        context->plugin->memory_destroy(memory);
        return status;
    }
    (*buffer)->place.memory = memory;
    (*buffer)->argument = argument;
    (*buffer)->count = bytes;
    return AG_OK;
}

ag_status ag_buffer_create(ag_context context, ag_type type, uint64_t count, const void *data,
                           ag_buffer *buffer) {
    REQUIRE(buffer);
    *buffer = (ag_buffer){0};
    Context *owner = NULL;
    Buffer *fresh = NULL;
    TRY(context_acquire_device(context, &owner));
    ag_status status = buffer_new(owner, type, count, &fresh);
    object_release(owner);
    TRY(status);
    ag_buffer handle;
    TRY(object_publish(&fresh->object, KIND_BUFFER, &handle.id));
    status = data ? ag_buffer_write(handle, 0, count, data) : AG_OK;
    if (status)
        object_destroy(handle.id, KIND_BUFFER);
    else
        *buffer = handle;
    return status;
}

ag_status buffer_check_range(const Buffer *buffer, const char *verb, uint64_t first,
                             uint64_t count) {
    if (first <= buffer->count && count <= buffer->count - first)
        return AG_OK;
    return FAIL(AG_ERROR_RANGE,
                "can't %s %" PRIu64 " elements at %" PRIu64 ": the buffer holds %" PRIu64 " of %s",
                verb, count, first, buffer->count, ag_type_name(buffer->type));
}

ag_status buffer_view(Buffer *parent, uint64_t offset, uint64_t count, ag_type type, Object *keeper,
                      ag_buffer *handle) {
    Buffer *slice = calloc(1, sizeof *slice);
    if (!slice)
        return FAIL_MEMORY();
    object_init(&slice->object, parent->object.context, finalize_buffer);
    slice->root = parent->root ? parent->root : parent;
    object_retain(slice->root);
    slice->keeper = keeper;
    if (keeper)
        object_retain(keeper);
    slice->place = (ag_plugin_place){parent->place.memory, parent->place.offset + offset};
    slice->argument = parent->argument;
    slice->type = type;
    slice->count = count;
    slice->element_bytes = ag_type_size(type);
    return object_publish(&slice->object, KIND_BUFFER, &handle->id);
}

static ag_status make_slice(Buffer *parent, uint64_t first, uint64_t count, ag_type type,
                            ag_buffer *handle) {
    TRY(canonical(type ? type : parent->type, &type));
    TRY(buffer_check_range(parent, "slice", first, type == parent->type ? count : 0));
    uint64_t room = (parent->count - first) * parent->element_bytes;
    if (count > room / ag_type_size(type))
        return FAIL(AG_ERROR_RANGE,
                    "can't slice %" PRIu64 " elements of %s at %" PRIu64 ": only %" PRIu64
                    " bytes follow",
                    count, ag_type_name(type), first, room);
    return buffer_view(parent, first * parent->element_bytes, count, type, parent->keeper, handle);
}

ag_status ag_buffer_slice(ag_buffer parent, uint64_t first, uint64_t count, ag_type type,
                          ag_buffer *slice) {
    REQUIRE(slice);
    *slice = (ag_buffer){0};
    Buffer *self = NULL;
    TRY(object_acquire(parent.id, KIND_BUFFER, &self));
    ag_status status = make_slice(self, first, count, type, slice);
    object_release(self);
    return status;
}

ag_status ag_buffer_destroy(ag_buffer buffer) {
    return object_destroy(buffer.id, KIND_BUFFER);
}

ag_status ag_buffer_count(ag_buffer buffer, uint64_t *count) {
    REQUIRE(count);
    Buffer *self = NULL;
    TRY(object_acquire_from(NULL, buffer.id, KIND_BUFFER, &self));
    *count = self->count;
    object_release(self);
    return AG_OK;
}

ag_status ag_buffer_type(ag_buffer buffer, ag_type *type) {
    REQUIRE(type);
    Buffer *self = NULL;
    TRY(object_acquire_from(NULL, buffer.id, KIND_BUFFER, &self));
    *type = self->type;
    object_release(self);
    return AG_OK;
}

static void finalize_pinned(Object *object) {
    object->context->plugin->memory_destroy(((Pinned *)object)->memory);
    free(object);
}

static ag_status make_pinned(Context *context, size_t bytes, void **memory) {
    Pinned *pinned = calloc(1, sizeof *pinned);
    if (!pinned)
        return FAIL_MEMORY();
    uint64_t argument = 0;
    ag_status status =
        context->plugin->memory_create(context->native, bytes, true, &pinned->memory, &argument);
    if (status) {
        free(pinned);
        error_set(status, "can't pin %zu bytes of host memory: %s", bytes, ag_error_message());
        return context_note(context, status);
    }
    uint64_t id;
    void *address = pinned->address = (void *)(uintptr_t)argument;
    object_init(&pinned->object, context, finalize_pinned);
    TRY(object_publish(&pinned->object, KIND_PINNED, &id));
    *memory = address;
    return AG_OK;
}

ag_status ag_pinned_alloc(ag_context context, size_t bytes, void **memory) {
    REQUIRE(memory);
    *memory = NULL;
    Context *owner = NULL;
    TRY(context_acquire_device(context, &owner));
    ag_status status = bytes ? make_pinned(owner, bytes, memory) : AG_OK;
    object_release(owner);
    return status;
}

ag_status ag_pinned_free(ag_context context, void *memory) {
    if (!memory)
        return AG_OK;
    ag_context_wait(context); /* A fault doesn't keep memory from being freed. */
    Context *owner = NULL;
    uint64_t id = 0;
    TRY(handle_lock(context.id));
    ag_status status = object_peek(NULL, context.id, KIND_CONTEXT, &owner);
    for (Object *at = status ? NULL : owner->live[KIND_PINNED]; at && !id; at = at->next)
        if (((Pinned *)at)->address == memory)
            id = at->id;
    handle_unlock(context.id);
    TRY(status);
    return id ? object_destroy(id, KIND_PINNED)
              : FAIL(AG_ERROR_INVALID, "%p is not pinned memory of this context", memory);
}
