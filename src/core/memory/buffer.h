/* Typed views of device memory. A root owns its memory, and a slice shares a root's. */
#ifndef CORE_MEMORY_BUFFER_H
#define CORE_MEMORY_BUFFER_H

#include "core/queues/context.h"

/* In the checked mode, every byte of a buffer that is created without data: NaN in a float of any
 * width, and -1 in an integer. */
enum { POISON_BYTE = 0xff };

/* In the checked mode, the array with which the used bytes of a mirror's part end. */
typedef struct LastArray {
    const char *field;           /* null in any other buffer */
    const struct Buffer *mirror; /* only to compare */
    ag_type type;
    uint64_t offset, bytes;
} LastArray;

/* What a launch reads comes first. */
typedef struct Buffer {
    Object object;
    ag_type type;          /* canonical */
    uint64_t argument;     /* what the plugin gave for the memory */
    ag_plugin_place place; /* no memory if the root is empty */
    uint64_t count;
    uint64_t element_bytes;

    /* A root's. The context's lock guards these. */
    uint64_t address;  /* 0 until it is taken */
    ag_type pointee;   /* what a pointer into it finds */
    Loan loan;         /* whether native code may have the address */
    Range listed;      /* among the context's addresses, once its own is taken */
    struct Plot *plot; /* its place in a slab, if it is addressable */

    struct Buffer *root;   /* for a slice: the buffer that owns the memory, with a reference */
    Object *keeper;        /* what else the memory needs alive, with a reference; or null */
    struct Mirror *mirror; /* or null */
    PoolBlock *block;      /* a root's, if its memory came through the pool */
    bool is_adopted;       /* a root over the application's memory */
    bool is_on_host;       /* a root whose address the host can follow */
    uint64_t guard_bytes;  /* that a root has on each side, in the checked mode */
    LastArray last_array;  /* the context's lock guards it */
} Buffer;

static inline uint64_t buffer_bytes(const Buffer *buffer) {
    return buffer->count * buffer->element_bytes;
}

static inline uint64_t buffer_used_bytes(const Buffer *root) {
    return root->last_array.field ? root->last_array.offset + root->last_array.bytes
                                  : buffer_bytes(root);
}

static inline uint64_t buffer_bytes_with_guards(const Buffer *root) {
    return buffer_bytes(root) + 2 * root->guard_bytes;
}

/* Makes a buffer with one reference and no handle. */
ag_status buffer_new(Context *context, ag_type type, uint64_t count, Buffer **buffer);
ag_status buffer_new_addressable(Context *context, ag_type type, uint64_t count, Buffer **buffer);
ag_status buffer_new_on_host(Context *context, ag_type type, uint64_t count, Buffer **buffer);

/* The same with memory fresh from the driver, and no guard zones. Use it for a buffer that a
 * private queue will touch, since the pool's reuse is only safe on the context's own queues. */
ag_status buffer_new_unused(Context *context, ag_type type, uint64_t count, Buffer **buffer);

/* The same over bytes that a plugin gave. The memory is the buffer's, or destroyed on failure. */
ag_status buffer_new_over(Context *context, ag_plugin_memory *memory, uint64_t argument,
                          uint64_t bytes, Buffer **buffer);

/* Makes a handle for a checked range of the parent's bytes. `keeper` may be null. */
ag_status buffer_view(Buffer *parent, uint64_t offset, uint64_t count, ag_type type, Object *keeper,
                      ag_buffer *handle);

/* Checks that the elements lie in the buffer. `verb` names the operation in the message. */
ag_status buffer_check_range(const Buffer *buffer, const char *verb, uint64_t first,
                             uint64_t count);

/* Checks that one may be copied to the other. */
ag_status buffers_check_alike(const Buffer *to, const Buffer *from);

/* Frees a buffer whose last reference has gone. For a finalizer that has more to free first. */
void buffer_finalize(Object *object);

static inline ag_plugin_place buffer_place(const Buffer *buffer, uint64_t element) {
    return (ag_plugin_place){buffer->place.memory,
                             buffer->place.offset + element * buffer->element_bytes};
}

#endif
