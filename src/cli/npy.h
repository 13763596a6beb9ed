/* NumPy's .npy files, format versions 1 to 3. */
#ifndef CLI_NPY_H
#define CLI_NPY_H

#include "base/text.h"

#include <stdint.h>

enum { NPY_MAX_RANK = 32 };

typedef struct NpyShape {
    size_t rank;
    uint64_t lengths[NPY_MAX_RANK];
    uint64_t count; /* their product */
} NpyShape;

typedef struct NpyType {
    char kind;       /* b, i, u, f or c as in NumPy; V for raw bytes; 0 for a record */
    bool is_swapped; /* only while a file is being read */
    uint64_t size;
    LIST(struct NpyField) fields;
} NpyType;

typedef struct NpyField {
    const char *name; /* empty for padding */
    uint64_t offset;
    NpyType type;
    NpyShape shape;
} NpyField;

/* Always in C order and in the host's byte order. */
typedef struct NpyArray {
    NpyType type;
    NpyShape shape;
    char *data;
} NpyArray;

/* Reads a file's bytes, which the array may then point into. Returns null, or what is wrong.
 * The arena needs an `exhausted` handler. */
const char *npy_parse(Arena *arena, char *bytes, size_t length, NpyArray *array);

/* Adds what comes before the data in a file. */
void npy_add_header(const NpyArray *array, Text *out);

#endif
