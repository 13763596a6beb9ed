/* What an ag_type is: a small number for a scalar or a vector, else a description's address. */
#include "types/type.h"

enum { LANE_FACTOR = 32, FIRST_ADDRESS = 4096 };

#define NAMES(s) \
    { s, NULL, s "x2", s "x3", s "x4", [8] = s "x8", [16] = s "x16" }

static const struct {
    size_t size;
    const char *opencl;
    const char *cuda;
    const char *names[17]; /* by lane count; null where there is no such vector */
} scalars[] = {
    [SCALAR_BYTES] = {1, "uchar", "unsigned char", {"bytes"}},
    [SCALAR_BOOL] = {1, "bool", "bool", {"bool"}},
    [SCALAR_I8] = {1, "char", "signed char", NAMES("i8")},
    [SCALAR_U8] = {1, "uchar", "unsigned char", NAMES("u8")},
    [SCALAR_I16] = {2, "short", "short", NAMES("i16")},
    [SCALAR_U16] = {2, "ushort", "unsigned short", NAMES("u16")},
    [SCALAR_I32] = {4, "int", "int", NAMES("i32")},
    [SCALAR_U32] = {4, "uint", "unsigned int", NAMES("u32")},
    [SCALAR_I64] = {8, "long", "long", NAMES("i64")},
    [SCALAR_U64] = {8, "ulong", "unsigned long", NAMES("u64")},
    [SCALAR_F16] = {2, "half", "__half", NAMES("f16")},
    [SCALAR_F32] = {4, "float", "float", NAMES("f32")},
    [SCALAR_F64] = {8, "double", "double", NAMES("f64")},
};

Scalar type_scalar(ag_type type) {
    uintptr_t scalar = (uintptr_t)type % LANE_FACTOR;
    uintptr_t lanes = (uintptr_t)type / LANE_FACTOR;
    bool known = scalar < COUNT_OF(scalars) && lanes <= 16 && scalars[scalar].names[lanes];
    return known ? (Scalar)scalar : SCALAR_NONE;
}

ag_type type_of(Scalar scalar, size_t lanes) {
    return AG_VECTOR(scalar, lanes > 1 ? lanes : 0);
}

const ag_struct *ag_type_struct(ag_type type) {
    return (uintptr_t)type >= FIRST_ADDRESS ? (const ag_struct *)type : NULL;
}

ag_type ag_type_scalar(ag_type type) {
    return type_of(type_scalar(type), 1);
}

size_t ag_type_lanes(ag_type type) {
    return type_scalar(type) && (uintptr_t)type >= LANE_FACTOR ? (uintptr_t)type / LANE_FACTOR : 1;
}

const char *ag_type_name(ag_type type) {
    const ag_struct *description = ag_type_struct(type);
    if (description)
        return description->name ? description->name : "?";
    Scalar scalar = type_scalar(type);
    return scalar ? scalars[scalar].names[(uintptr_t)type / LANE_FACTOR] : "?";
}

size_t ag_type_size(ag_type type) {
    const ag_struct *description = ag_type_struct(type);
    size_t lanes = ag_type_lanes(type);
    return description ? description->size
                       : scalars[type_scalar(type)].size * (lanes == 3 ? 4 : lanes);
}

size_t type_alignment(ag_type type) {
    const ag_struct *description = ag_type_struct(type);
    return description ? description->alignment : ag_type_size(type);
}

const char *scalar_spelling(Scalar scalar, ag_language language) {
    return language == AG_LANGUAGE_CUDA_C ? scalars[scalar].cuda : scalars[scalar].opencl;
}

size_t field_bytes(const ag_field *field) {
    size_t bytes = ag_type_size(field->type);
    for (size_t i = 0; i < field->rank; i++)
        if (__builtin_mul_overflow(bytes, field->shape[i], &bytes))
            return SIZE_MAX;
    return bytes;
}
