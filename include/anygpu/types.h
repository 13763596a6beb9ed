/* Element types and struct descriptions. Include <anygpu/anygpu.h> instead of this file. */
#ifndef ANYGPU_TYPES_H
#define ANYGPU_TYPES_H

#include "status.h"

#include <stddef.h>
#include <stdint.h>

/* A scalar, a vector or a struct. Scalars and vectors are constants that compare with ==. */
typedef const struct ag_type_tag *ag_type;

#define AG_BYTES ((ag_type)1) /* raw bytes: they match any pointer parameter */
#define AG_BOOL ((ag_type)2)
#define AG_I8 ((ag_type)3)
#define AG_U8 ((ag_type)4)
#define AG_I16 ((ag_type)5)
#define AG_U16 ((ag_type)6)
#define AG_I32 ((ag_type)7)
#define AG_U32 ((ag_type)8)
#define AG_I64 ((ag_type)9)
#define AG_U64 ((ag_type)10)
#define AG_F16 ((ag_type)11)
#define AG_F32 ((ag_type)12)
#define AG_F64 ((ag_type)13)

/* A vector of 2, 3, 4, 8 or 16 numbers with OpenCL's layout, in which 3 take the room of 4. */
#define AG_VECTOR(scalar, lanes) ((ag_type)((uintptr_t)(scalar) + 32 * (uintptr_t)(lanes)))

typedef struct ag_field {
    const char *name;
    size_t offset;
    ag_type type;
    size_t rank;         /* 0 unless the field is an array */
    const size_t *shape; /* rank lengths, outermost first */
} ag_field;

/* A struct as data. AG_DESCRIBE writes one for an existing C struct. */
typedef struct ag_struct {
    size_t struct_size; /* sizeof(ag_struct) */
    size_t field_size;  /* sizeof(ag_field) */
    const char *name;
    size_t size;
    size_t alignment;
    size_t field_count;
    const ag_field *fields;
} ag_struct;

/* Checks and copies a description made at run time. The type lasts as long as the process, and
 * equal descriptions give the same type. AG_ERROR_INVALID names what is wrong with it. */
AG_API ag_status ag_type_define(const ag_struct *description, ag_type *type);

/* "f32", "i16x4" or the struct's name; "?" for what is no type. */
AG_API const char *ag_type_name(ag_type type);

/* Bytes per element; 0 for what is no type. */
AG_API size_t ag_type_size(ag_type type);

/* A vector's scalar, a scalar itself, or null for a struct. */
AG_API ag_type ag_type_scalar(ag_type type);

/* A vector's length, else 1. */
AG_API size_t ag_type_lanes(ag_type type);

/* A struct's description, or null for a scalar or a vector. */
AG_API const ag_struct *ag_type_struct(ag_type type);

#endif
