#include "core/memory/address.h"

#include "base/numbers.h"
#include "types/type.h"

#include <inttypes.h>
#include <stdlib.h>

#define FIRST_MADE_UP (UINT64_C(0xa9) << 54)

/* What ag_address gives on failure. Arithmetic keeps a pointer near it. */
#define POISON (UINT64_C(0xbad) << 52)

/* All contexts share this counter, so one context's made-up address is never valid in another. */
static _Atomic uint64_t next_made_up = FIRST_MADE_UP;

static bool is_listed_apart(const Buffer *root) {
    return root->is_adopted && root->object.context->target.has_real_addresses;
}

static Range **set_of(const Buffer *root) {
    Context *context = root->object.context;
    return is_listed_apart(root) ? &context->adopted : &context->addresses;
}

void address_add(Buffer *root, uint64_t address) {
    root->address = address;
    root->listed = (Range){address, buffer_bytes(root)};
    ranges_add(set_of(root), &root->listed);
}

static void set_loan(Buffer *root, Loan loan) {
    gathering_set_loan(&root->object.context->gathering, &root->loan, loan);
}

void address_forget(Buffer *root) {
    if (context_lock(root->object.context))
        return;
    set_loan(root, LOAN_NONE);
    ranges_remove(set_of(root), &root->listed);
    context_unlock(root->object.context);
}

const Buffer *address_find_adopted(const Context *context, uint64_t pointer) {
    return HOLDER_OF(ranges_holding(context->adopted, pointer, 0), Buffer, listed);
}

/* ---- Taking --------------------------------------------------------------------------------- */

static uint64_t take_address(Buffer *buffer) {
    Buffer *root = buffer->root ? buffer->root : buffer;
    if (!root->place.memory)
        return 0;
    if (!root->address && is_listed_apart(root)) {
        address_add(root, root->argument + root->place.offset);
        root->pointee = AG_BYTES; /* Adopted buffers of other types may overlap it. */
    }
    /* The gap after a made-up address catches arithmetic that goes a little too far. */
    if (!root->address)
        address_add(root,
                    root->object.context->target.has_real_addresses
                        ? root->argument + root->place.offset
                        : atomic_fetch_add(&next_made_up,
                                           round_up(buffer_bytes(root), 1 << 16) + (1 << 16)));
    gathering_lend(&root->object.context->gathering, &root->loan, root->is_on_host);
    if (buffer->type != root->type)
        root->pointee = AG_BYTES;
    return root->address + buffer->place.offset - root->place.offset;
}

ag_status ag_buffer_address(ag_buffer buffer, void **address) {
    REQUIRE(address);
    *address = (void *)POISON;
    Buffer *self = NULL;
    TRY(handle_lock(buffer.id));
    ag_status status = object_peek(NULL, buffer.id, KIND_BUFFER, &self);
    if (!status)
        *address = (void *)take_address(self);
    handle_unlock(buffer.id);
    return status;
}

void *ag_address(ag_buffer buffer) {
    void *address = NULL;
    ag_buffer_address(buffer, &address);
    return address;
}

/* ---- Checking ------------------------------------------------------------------------------- */

bool address_is_sound(const Context *context, uint64_t pointer, ag_type target, bool is_stored,
                      Text *why) {
    const Buffer *root = pointer ? address_find(context, pointer) : NULL;
    uint64_t offset = root ? pointer - root->address : 0;
    if (!pointer)
        return true;
    if (root && root->loan == LOAN_UNRETURNED)
        set_loan((Buffer *)root, LOAN_EXPLAINED);
    if (!root && (pointer - POISON + (UINT64_C(1) << 48)) >> 49 == 0)
        text_add(why, "comes from ag_address of a buffer whose handle was zero or stale");
    else if (!root)
        text_printf(
            why,
            "is 0x%" PRIx64
            ", which lies in no live buffer of this context; a kernel can't follow a host pointer, so use ag_address(buffer) or a mirror",
            pointer);
    else if (pointer % ag_type_alignment(target))
        text_printf(why, "points to %s at byte %" PRIu64 " of a buffer, not at a multiple of %zu",
                    ag_type_name(target), offset, ag_type_alignment(target));
    else if (!type_has_at(root->pointee, offset, target))
        text_printf(why, "points to %s, but to byte %" PRIu64 " of a buffer of %s",
                    ag_type_name(target), offset, ag_type_name(root->pointee));
    else if (is_stored && !root->plot)
        text_add(
            why,
            "is to lie in device memory, so its buffer must come from ag_buffer_create_addressable");
    else
        return true;
    return false;
}

typedef struct WriteCheck {
    const Buffer *buffer;
    const char *element;
    uint64_t index;
} WriteCheck;

static ag_status check_site(void *user, const PointerSite *site) {
    const WriteCheck *check = user;
    const Buffer *buffer = check->buffer;
    Text problem = {0};
    Text why = {0};
    if ((site_is_pitched(site) && buffer->object.context->target.has_real_addresses) ||
        address_is_sound(buffer->object.context, load_pointer(check->element, site->offset),
                         site->target, true, &problem))
        return AG_OK;
    text_printf(&why, "can't write a buffer of %s: [%" PRIu64 "]", ag_type_name(buffer->type),
                check->index);
    type_add_path(buffer->type, site->offset, &why);
    text_printf(&why, " %s", text_string(&problem));
    text_free(&problem);
    return error_take(AG_ERROR_ARGUMENT, &why);
}

ag_status addresses_check_write(const Buffer *buffer, uint64_t first, uint64_t count,
                                const void *host) {
    uint64_t lock = context_id(buffer->object.context);
    ag_status status = AG_OK;
    for (uint64_t i = 0; i < count && !status && type_pointer_count(buffer->type); i++) {
        TRY(handle_lock(lock));
        status = type_each_pointer(
            buffer->type, check_site,
            &(WriteCheck){buffer, (const char *)host + i * buffer->element_bytes, first + i});
        handle_unlock(lock);
    }
    return status;
}

/* The rest of the element counts as zeros, which are null pointers. */
static ag_status check_part(const Buffer *root, uint64_t offset, uint64_t bytes, const void *host) {
    char *element = calloc(1, root->element_bytes);
    if (!element)
        return FAIL_MEMORY();
    memcpy(element + offset % root->element_bytes, host, bytes);
    ag_status status = addresses_check_write(root, offset / root->element_bytes, 1, element);
    free(element);
    return status;
}

ag_status addresses_check_bytes(const Buffer *root, uint64_t offset, uint64_t bytes,
                                const void *host) {
    uint64_t size = root->element_bytes;
    for (uint64_t done = 0, step; done < bytes; done += step) {
        const char *from = (const char *)host + done;
        step = smaller(bytes - done, size - (offset + done) % size);
        TRY(step == size ? addresses_check_write(root, (offset + done) / size, 1, from)
                         : check_part(root, offset + done, step, from));
    }
    return AG_OK;
}
