/* Makes buffers and slices. commands/create.c adds the first contents. */
#include "base/numbers.h"
#include "core/handles/type.h"
#include "core/memory/address.h"
#include "core/memory/slab.h"
#include "types/type.h"

#include <inttypes.h>
#include <stdlib.h>

void buffer_finalize(Object *object) {
    Buffer *buffer = (Buffer *)object;
    if (buffer->address)
        address_forget(buffer);
    if (buffer->is_on_host) /* Queued copies may have it as their host memory too. */
        context_wait(object->context);
    if (buffer->root)
        object_release(buffer->root);
    else if (buffer->plot)
        slab_remove(buffer);
    else if (buffer->block)
        pool_give(object->context, buffer->block);
    else if (buffer->place.memory)
        context_destroy_memory(object->context, buffer->place.memory);
    object_release(buffer->keeper);
    free(buffer);
}

static ag_status take_block(Buffer *buffer, bool may_reuse) {
    TRY(pool_take(buffer->object.context, buffer_bytes_with_guards(buffer), may_reuse,
                  &buffer->block));
    buffer->place = (ag_plugin_place){buffer->block->memory, buffer->guard_bytes};
    buffer->argument = buffer->block->argument;
    return AG_OK;
}

static ag_status allocate(Buffer *buffer) {
    return take_block(buffer, true);
}

static ag_status allocate_unused(Buffer *buffer) {
    buffer->guard_bytes = 0;
    return take_block(buffer, false);
}

/* With a spare byte, so that buffers never abut. */
static ag_status allocate_on_host(Buffer *buffer) {
    Context *context = buffer->object.context;
    void *host = NULL;
    TRY(context->plugin->host_memory_create(context->native, buffer_bytes_with_guards(buffer) + 1,
                                            &buffer->place.memory, &buffer->argument, &host));
    TRY(context_lock(context));
    buffer->is_on_host = true;
    buffer->place.offset = buffer->guard_bytes;
    address_add(buffer, (uintptr_t)host + buffer->guard_bytes);
    context_unlock(context);
    return AG_OK;
}

/* A guard zone has room for as many elements again, and for one group too many, up to a limit. A
 * buffer that is too near the device's largest gets none. */
static uint64_t guard_for(const Buffer *root) {
    enum { PAGE_BYTES = 4096, MOST_BYTES = 256 << 10, GROUP_ITEMS = 1024 };
    const Context *context = root->object.context;
    uint64_t bytes = buffer_bytes(root);
    if (LIKELY(!context->is_checked) || !bytes)
        return 0;
    uint64_t wanted = larger(bytes, smaller(root->element_bytes, MOST_BYTES) * GROUP_ITEMS);
    uint64_t guard =
        round_up(smaller(wanted, MOST_BYTES), larger(PAGE_BYTES, ag_type_alignment(root->type)));
    uint64_t largest = context->device->max_buffer_bytes;
    return bytes <= largest && bytes + 2 * guard >= largest ? 0 : guard;
}

static ag_status make_root(Context *context, ag_type type, uint64_t count,
                           ag_status (*provide)(Buffer *buffer), Buffer **buffer) {
    const ag_device_info *device = context->device;
    TRY(type_take(type, &type));
    uint64_t bytes;
    if (__builtin_mul_overflow(count, ag_type_size(type), &bytes) || bytes > INT64_MAX)
        return FAIL(AG_ERROR_MEMORY, "%" PRIu64 " elements of %s don't fit in 64 bits of bytes",
                    count, ag_type_name(type));
    Buffer *fresh = calloc(1, sizeof *fresh);
    if (!fresh)
        return FAIL_MEMORY();
    object_init(&fresh->object, context, buffer_finalize);
    fresh->type = fresh->pointee = type;
    fresh->count = count;
    fresh->element_bytes = ag_type_size(type);
    fresh->guard_bytes = guard_for(fresh);
    ag_status status = bytes ? context_note(context, provide(fresh)) : AG_OK;
    if (pool_relieves(context, status))
        status = context_note(context, provide(fresh));
    if (status == AG_ERROR_MEMORY)
        error_set(status,
                  "can't allocate %" PRIu64 " bytes on %s, which has %" PRIu64
                  " in all and states a largest buffer of %" PRIu64 ": %s",
                  bytes, device->name, device->memory_bytes, device->max_buffer_bytes,
                  ag_error_message());
    if (status)
        object_release(fresh);
    else
        *buffer = fresh;
    return status;
}

ag_status buffer_new(Context *context, ag_type type, uint64_t count, Buffer **buffer) {
    return make_root(context, type, count, allocate, buffer);
}

ag_status buffer_new_unused(Context *context, ag_type type, uint64_t count, Buffer **buffer) {
    return make_root(context, type, count, allocate_unused, buffer);
}

ag_status buffer_new_addressable(Context *context, ag_type type, uint64_t count, Buffer **buffer) {
    if (!context->device->has_addressable_buffers || !context->plugin->addressable_create)
        return FAIL(
            AG_ERROR_UNSUPPORTED,
            "%s has no shared virtual memory, so it can't follow pointers in device memory; pass the struct by value, or store indices",
            context->device->name);
    return make_root(context, type, count, slab_place, buffer);
}

ag_status buffer_new_on_host(Context *context, ag_type type, uint64_t count, Buffer **buffer) {
    if (!context->plugin->host_memory_create || !context->device->has_host_buffers)
        return FAIL(
            AG_ERROR_UNSUPPORTED,
            "kernels on %s can't use host memory in place; copy from ag_pinned_alloc's instead",
            context->device->name);
    return make_root(context, type, count, allocate_on_host, buffer);
}

ag_status buffer_new_over(Context *context, ag_plugin_memory *memory, uint64_t argument,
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

ag_status buffer_check_range(const Buffer *buffer, const char *verb, uint64_t first,
                             uint64_t count) {
    if (first <= buffer->count && count <= buffer->count - first)
        return AG_OK;
    return FAIL(AG_ERROR_RANGE,
                "can't %s %" PRIu64 " elements at %" PRIu64 ": the buffer holds %" PRIu64 " of %s",
                verb, count, first, buffer->count, ag_type_name(buffer->type));
}

ag_status buffers_check_alike(const Buffer *to, const Buffer *from) {
    if (to->type == from->type)
        return AG_OK;
    return FAIL(AG_ERROR_INVALID,
                "can't copy from a buffer of %s to a buffer of %s; a slice can change the type",
                ag_type_name(from->type), ag_type_name(to->type));
}

ag_status buffer_view(Buffer *parent, uint64_t offset, uint64_t count, ag_type type, Object *keeper,
                      ag_buffer *handle) {
    Buffer *slice = calloc(1, sizeof *slice);
    if (!slice)
        return FAIL_MEMORY();
    object_init(&slice->object, parent->object.context, buffer_finalize);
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
    TRY(type_take(type ? type : parent->type, &type));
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
