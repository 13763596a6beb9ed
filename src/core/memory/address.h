/* The addresses that pointer fields hold, and the way back from one to its buffer.
 *
 * An address is the device's own if the target has real addresses, or the buffer is addressable.
 * That of a buffer on the host is the host's. Otherwise it is made up, from a range that no host
 * can map, and a launch turns it into a buffer and an offset. */
#ifndef CORE_MEMORY_ADDRESS_H
#define CORE_MEMORY_ADDRESS_H

#include "core/memory/buffer.h"

static inline uint64_t load_pointer(const void *data, uint64_t offset) {
    uint64_t pointer;
    memcpy(&pointer, (const char *)data + offset, sizeof pointer);
    return pointer;
}

static inline void store_pointer(void *data, uint64_t offset, uint64_t pointer) {
    memcpy((char *)data + offset, &pointer, sizeof pointer);
}

/* The caller of these four holds the context's lock. */

void address_add(Buffer *root, uint64_t address);

__attribute__((cold)) const Buffer *address_find_adopted(const Context *context, uint64_t pointer);

/* The root in or just past which the pointer lies, or null. The library's own never overlap, so a
 * launch finds those by a plain descent. */
static inline const Buffer *address_find(const Context *context, uint64_t pointer) {
    const Range *at = context->addresses;
    while (at && pointer - at->start > at->bytes)
        at = pointer < at->start ? at->lower : at->higher;
    const Buffer *root = HOLDER_OF(at, Buffer, listed);
    return LIKELY(root) ? root : address_find_adopted(context, pointer);
}

/* Whether a kernel may follow the pointer to a `target`. If not, `why` gets a sentence's end.
 * `is_stored` says that the pointer is to lie in device memory. It notes that the application has
 * passed the address back: see Loan. */
bool address_is_sound(const Context *context, uint64_t pointer, ag_type target, bool is_stored,
                      Text *why);

void address_forget(Buffer *root);

/* Checks the pointers that a write of bytes would leave in a root. */
ag_status addresses_check_bytes(const Buffer *root, uint64_t offset, uint64_t bytes,
                                const void *host);

/* Checks the pointers of `count` elements that are to be written from `first` on. */
ag_status addresses_check_write(const Buffer *buffer, uint64_t first, uint64_t count,
                                const void *host);

#endif
