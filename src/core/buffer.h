/* Typed views of device memory. */
#ifndef CORE_BUFFER_H
#define CORE_BUFFER_H

#include "core/context.h"

typedef struct Buffer {
    Object object;
    struct Buffer *root;   /* for a slice: the buffer that owns the memory, with a reference */
    ag_plugin_place place; /* no memory if the root is empty */
    uint64_t argument;     /* what the plugin gave for the memory */
    ag_type type;          /* canonical */
    uint64_t count;
    uint64_t element_bytes;
} Buffer;

/* Makes a buffer with one reference and no handle. */
ag_status buffer_new(Context *context, ag_type type, uint64_t count, Buffer **buffer);

/* Checks that the elements lie in the buffer. `verb` names the operation in the message. */
ag_status buffer_check_range(const Buffer *buffer, const char *verb, uint64_t first,
                             uint64_t count);

static inline ag_plugin_place buffer_place(const Buffer *buffer, uint64_t element) {
    return (ag_plugin_place){buffer->place.memory,
                             buffer->place.offset + element * buffer->element_bytes};
}

#endif
