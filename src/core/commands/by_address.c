/* Slices, copies and fills by address. Each copy finds the slices at its ends, and then is one
 * between buffers. */
#include "core/commands/recording.h"
#include "core/handles/type.h"
#include "core/memory/address.h"
#include "types/type.h"

#include <inttypes.h>

/* What a call wants to find at an address. */
typedef struct Wanted {
    const char *verb, *name; /* of the call and the parameter, for messages */
    const void *address;
    ag_type type;
    uint64_t count;
} Wanted;

/* The caller holds the context's lock. */
static ag_status find_root(const Context *context, const Wanted *wanted, Buffer **root) {
    uint64_t pointer = (uintptr_t)wanted->address;
    uint64_t size = ag_type_size(wanted->type);
    Text why = {0};
    if (!address_is_sound(context, pointer, wanted->type, false, &why)) {
        error_set(AG_ERROR_ARGUMENT, "can't %s: '%s' %s", wanted->verb, wanted->name,
                  text_string(&why));
        text_free(&why);
        return AG_ERROR_ARGUMENT;
    }
    *root = (Buffer *)address_find(context, pointer);
    if (!*root)
        return FAIL(AG_ERROR_ARGUMENT, "can't %s: '%s' is null", wanted->verb, wanted->name);
    /* Adopted buffers may overlap, and then another may reach further. */
    Range *longer = (*root)->is_adopted && wanted->count <= INT64_MAX / size
                        ? ranges_holding(context->adopted, pointer, wanted->count * size)
                        : NULL;
    *root = longer ? HOLDER_OF(longer, Buffer, listed) : *root;
    uint64_t offset = pointer - (*root)->address;
    if (wanted->count > (buffer_bytes(*root) - offset) / size)
        return FAIL(AG_ERROR_RANGE,
                    "can't %s %" PRIu64 " %s%s: '%s' is at byte %" PRIu64 " of a buffer of %" PRIu64
                    " bytes",
                    wanted->verb, wanted->count, wanted->type == AG_BYTES ? "" : "elements of ",
                    ag_type_name(wanted->type), wanted->name, offset, buffer_bytes(*root));
    return object_try_retain(*root)
               ? AG_OK
               : FAIL(AG_ERROR_ARGUMENT, "can't %s: the buffer was destroyed during the call",
                      wanted->verb);
}

static ag_status slice_at(Context *context, const Wanted *wanted, ag_buffer *slice) {
    Buffer *root = NULL;
    TRY(context_lock(context));
    ag_status status = find_root(context, wanted, &root);
    context_unlock(context);
    TRY(status);
    status = buffer_view(root, (uintptr_t)wanted->address - root->address, wanted->count,
                         wanted->type, NULL, slice);
    object_release(root);
    return status;
}

ag_status ag_buffer_at(ag_context context, const void *address, ag_type type, uint64_t count,
                       ag_buffer *slice) {
    REQUIRE(slice);
    *slice = (ag_buffer){0};
    Context *self = NULL;
    TRY(type_take(type, &type));
    TRY(context_acquire_device(context, &self));
    ag_status status =
        address || count
            ? slice_at(self, &(Wanted){"slice", "address", address, type, count}, slice)
            : ag_buffer_create(context, type, 0, NULL, slice);
    object_release(self);
    return status;
}

/* ---- Copies --------------------------------------------------------------------------------- */

typedef struct Ends {
    Object *target; /* the context, queue or graph that the call names, with a reference */
    uint64_t bytes;
    ag_buffer slices[2];
} Ends;

static ag_status open_on_queue(Ends *ends, ag_queue queue) {
    return object_acquire(queue.id, is_recorder(queue) ? KIND_GRAPH : KIND_QUEUE, &ends->target);
}

/* With no bytes any address will do, as in an empty buffer. */
static ag_status take_end(Ends *ends, size_t end, const char *verb, const char *name,
                          const void *address) {
    Context *context = ends->target->context;
    return ends->bytes ? slice_at(context, &(Wanted){verb, name, address, AG_BYTES, ends->bytes},
                                  &ends->slices[end])
                       : ag_buffer_create((ag_context){context_id(context)}, AG_BYTES, 0, NULL,
                                          &ends->slices[end]);
}

static ag_status close_ends(Ends *ends, ag_status status) {
    ag_buffer_destroy(ends->slices[0]);
    ag_buffer_destroy(ends->slices[1]);
    object_release(ends->target);
    return status;
}

/* Both ends are plain pointers, so they are easily swapped. */
static ag_status check_is_hosts(const Ends *ends, const char *verb, const void *host) {
    const Context *context = ends->target->context;
    TRY(context_lock(context));
    const Buffer *root =
        HOLDER_OF(ranges_holding(context->addresses, (uintptr_t)host, 1), Buffer, listed);
    bool is_devices = ends->bytes && root && !root->is_on_host;
    context_unlock(context);
    return is_devices
               ? FAIL(AG_ERROR_ARGUMENT,
                      "can't %s: 'host' is a device address; ag_queue_copy_at takes two of those",
                      verb)
               : AG_OK;
}

static ag_status check_pointers(const Ends *ends, const void *host) {
    Buffer *slice = NULL;
    TRY(object_acquire(ends->slices[0].id, KIND_BUFFER, &slice));
    const Buffer *root = slice->root;
    ag_status status = AG_OK;
    if (root && host && type_pointer_count(root->type))
        status = kind_of(ends->target->id) == KIND_GRAPH
                     ? refuse_recorded_pointers(root->type)
                     : addresses_check_bytes(root, slice->place.offset - root->place.offset,
                                             ends->bytes, host);
    object_release(slice);
    return status;
}

static ag_status take_read(Ends *ends, const void *address, const void *host) {
    TRY(take_end(ends, 0, "read", "address", address));
    return check_is_hosts(ends, "read", host);
}

static ag_status take_write(Ends *ends, const void *address, const void *host) {
    TRY(take_end(ends, 0, "write", "address", address));
    TRY(check_is_hosts(ends, "write", host));
    return check_pointers(ends, host);
}

ag_status ag_address_read(ag_context context, const void *address, uint64_t bytes, void *host) {
    Ends ends = {NULL, bytes};
    TRY(object_acquire(context.id, KIND_CONTEXT, &ends.target));
    ag_status status = take_read(&ends, address, host);
    return close_ends(&ends, status ? status : ag_buffer_read(ends.slices[0], 0, bytes, host));
}

ag_status ag_address_write(ag_context context, void *address, uint64_t bytes, const void *host) {
    Ends ends = {NULL, bytes};
    TRY(object_acquire(context.id, KIND_CONTEXT, &ends.target));
    ag_status status = take_write(&ends, address, host);
    return close_ends(&ends, status ? status : ag_buffer_write(ends.slices[0], 0, bytes, host));
}

ag_status ag_queue_read_at(ag_queue queue, const void *address, uint64_t bytes, void *host) {
    Ends ends = {NULL, bytes};
    TRY(open_on_queue(&ends, queue));
    ag_status status = take_read(&ends, address, host);
    return close_ends(&ends,
                      status ? status : ag_queue_read(queue, ends.slices[0], 0, bytes, host));
}

ag_status ag_queue_write_at(ag_queue queue, void *address, uint64_t bytes, const void *host) {
    Ends ends = {NULL, bytes};
    TRY(open_on_queue(&ends, queue));
    ag_status status = take_write(&ends, address, host);
    return close_ends(&ends,
                      status ? status : ag_queue_write(queue, ends.slices[0], 0, bytes, host));
}

ag_status ag_queue_copy_at(ag_queue queue, void *to, const void *from, uint64_t bytes) {
    Ends ends = {NULL, bytes};
    TRY(open_on_queue(&ends, queue));
    ag_status status = take_end(&ends, 0, "copy", "to", to);
    if (!status)
        status = take_end(&ends, 1, "copy", "from", from);
    if (!status)
        status = ag_queue_copy(queue, ends.slices[0], 0, ends.slices[1], 0, bytes);
    return close_ends(&ends, status);
}

ag_status ag_queue_fill_at(ag_queue queue, void *address, uint64_t bytes, uint8_t value) {
    Ends ends = {NULL, bytes};
    TRY(open_on_queue(&ends, queue));
    ag_status status = take_end(&ends, 0, "fill", "address", address);
    return close_ends(&ends,
                      status ? status : ag_queue_fill(queue, ends.slices[0], 0, bytes, &value));
}
