/* The numbers, strings, lists and types of a bundle, as docs/bundle-format.md has them.
 *
 * A wire either reads or writes, and each function here does whichever that is. So one function
 * states a record's layout for both. What is read points into the input. After a failure, reading
 * gives zeros and empty strings, so the caller need only ask at the end. */
#ifndef CORE_BUNDLES_WIRE_H
#define CORE_BUNDLES_WIRE_H

#include "core/handles/error.h"

typedef struct Bytes {
    const char *data;
    size_t length;
} Bytes;

typedef LIST(const char *) Names;

typedef struct Wire {
    Arena *arena;
    bool is_reading;
    Bytes left;            /* to read */
    Text out;              /* written, on the heap */
    LIST(ag_type) structs; /* that a type's number may stand for */
    ag_status status;      /* of the first failure, which has set the thread's message */
} Wire;

/* Fails unless the condition holds. `what` completes "it is damaged: it has ...". Returns whether
 * the wire is still sound. */
bool wire_require(Wire *wire, bool holds, const char *what);

/* Zeroed, or null after a failure. */
void *wire_alloc(Wire *wire, size_t count, size_t size);

/* An unsigned integer, bool or enumeration, up to `most`. */
#define WIRE_NUMBER(wire, value, most) wire_number(wire, &(value), sizeof(value), most)
void wire_number(Wire *wire, void *value, size_t size, uint64_t most);

void wire_bytes(Wire *wire, Bytes *bytes);
void wire_string(Wire *wire, const char **string);
void wire_optional(Wire *wire, const char **string); /* which may be null */

/* A list's count. In reading it allocates the items, and one more that stays zero. */
#define WIRE_LIST(wire, list) \
    ((list).items = wire_list(wire, (list).items, &(list).count, sizeof *(list).items))
void *wire_list(Wire *wire, const void *items, size_t *count, size_t size);

/* The same for a list that is null, or ends with an item whose first member is a null pointer. */
void *wire_ended_list(Wire *wire, const void *items, size_t *count, size_t size);
void wire_ended_strings(Wire *wire, const char *const **strings);

/* Only within a section. What is read is canonical. */
void wire_type(Wire *wire, ag_type *type); /* which may be null */
void wire_ended_types(Wire *wire, const ag_type **types);

/* A section is a table of structs, and then a record whose types refer to that. */
typedef void (*Layout)(Wire *wire, void *record);
ag_status section_write(Arena *arena, Layout layout, void *record, Bytes *section);
ag_status section_read(Arena *arena, Layout layout, Bytes section, void *record);

/* LIST_PUSH for an arena that may run out. False if it did. */
#define LIST_ADD(arena, list, ...)                                                                 \
    (list_make_room(arena, &(list).items, (list).count, &(list).capacity, sizeof *(list).items) && \
     ((list).items[(list).count] = (__VA_ARGS__), ++(list).count))
bool list_make_room(Arena *arena, void *items, size_t count, size_t *capacity, size_t size);

/* Adds the name unless the list has it. */
ag_status names_add(Arena *arena, Names *names, const char *name);

#endif
