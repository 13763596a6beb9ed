/* Describes an existing C struct by its field names. Include <anygpu/anygpu.h> instead of this
 * file.
 *
 *     typedef struct { Vec3 pos; float mass; int32_t ids[4]; } Body;
 *     AG_DESCRIBE(Body, AG_STRUCT(pos, Vec3), AG_FIELD(mass), AG_FIELD(ids));
 *
 * A field whose type isn't what its macro says doesn't compile.
 */
#ifndef ANYGPU_DESCRIBE_H
#define ANYGPU_DESCRIBE_H

#include "each.h"
#include "types.h"

#include <limits.h>

/* At file scope, with up to 64 fields. T is a typedef name. */
#define AG_DESCRIBE(T, ...)                                             \
    __attribute__((unused)) static const ag_struct ag_struct_of_##T = { \
        sizeof(ag_struct),                                              \
        sizeof(ag_field),                                               \
        #T,                                                             \
        sizeof(T),                                                      \
        _Alignof(T),                                                    \
        AG_COUNT_(__VA_ARGS__),                                         \
        (const ag_field[]){AG_EACH_(AG_DESCRIBE_FIELD_, T, __VA_ARGS__)}}

/* The ag_type of a described struct. */
#define AG_TYPE(T) ((ag_type)&ag_struct_of_##T)

/* A number, bool or enum, or a flat array of them. */
#define AG_FIELD(name) (AG_SCALAR_FIELD_, name, ~)

/* A described struct, or a flat array of them. */
#define AG_STRUCT(name, Inner) (AG_STRUCT_FIELD_, name, Inner)

/* A host array that the kernel sees as one vector: float pos[4] as float4. A 3-vector is 4 long. */
#define AG_VECTOR_FIELD(name, lanes) (AG_VECTOR_FIELD_, name, lanes)

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses,bugprone-sizeof-expression): the arguments are types */
#define AG_UNPACK_(...) __VA_ARGS__
#define AG_DESCRIBE_FIELD_(T, field) AG_DESCRIBE_UNPACKED_(T, AG_UNPACK_ field)
#define AG_DESCRIBE_UNPACKED_(...) AG_DESCRIBE_CALL_(__VA_ARGS__)
#define AG_DESCRIBE_CALL_(T, kind, name, detail) kind(T, name, detail)
#define AG_MEMBER_(T, name) (((T *)0)->name)

#define AG_SCALARS_(F)                                                                    \
    F(_Bool, AG_BOOL), F(char, CHAR_MIN ? AG_I8 : AG_U8),                                 \
    F(signed char, AG_I8), F(unsigned char, AG_U8), F(short, AG_I16),                     \
    F(unsigned short, AG_U16), F(int, AG_I32), F(unsigned, AG_U32),                       \
    F(long, sizeof(long) == 8 ? AG_I64 : AG_I32),                                         \
    F(unsigned long, sizeof(long) == 8 ? AG_U64 : AG_U32),                                \
    F(long long, AG_I64), F(unsigned long long, AG_U64), F(float, AG_F32), F(double, AG_F64)
#define AG_IF_ONE_(C, x) C *: (x), const C *: (x)
#define AG_IF_ARRAY_(C, x) C (*)[]: (x), const C (*)[]: (x)
#define AG_TYPE_IF_(C, type) AG_IF_ONE_(C, type), AG_IF_ARRAY_(C, type)
#define AG_RANK_IF_(C, type) AG_IF_ONE_(C, 0), AG_IF_ARRAY_(C, 1)
#define AG_SIZE_IF_(C, type) AG_TYPE_IF_(C, sizeof(C))
#define AG_BY_SCALAR_(T, name, F) _Generic(&AG_MEMBER_(T, name), AG_SCALARS_(F))

#define AG_SCALAR_FIELD_(T, name, unused)                                                 \
    {#name, offsetof(T, name), AG_BY_SCALAR_(T, name, AG_TYPE_IF_),                       \
     AG_BY_SCALAR_(T, name, AG_RANK_IF_),                                                 \
     (const size_t[]){sizeof AG_MEMBER_(T, name) / AG_BY_SCALAR_(T, name, AG_SIZE_IF_)}}

#define AG_STRUCT_FIELD_(T, name, Inner)                                                  \
    {#name, offsetof(T, name), AG_TYPE(Inner),                                            \
     _Generic(&AG_MEMBER_(T, name), AG_RANK_IF_(Inner, ~)),                               \
     (const size_t[]){sizeof AG_MEMBER_(T, name) / (sizeof(Inner))}}

#define AG_VECTOR_FIELD_(T, name, lanes)                                                  \
    {#name, offsetof(T, name), AG_VECTOR(AG_BY_SCALAR_(T, name, AG_TYPE_IF_), lanes),     \
     0 * sizeof(struct {                                                                  \
         _Static_assert(sizeof AG_MEMBER_(T, name) ==                                     \
                        ((lanes) == 3 ? 4 : (lanes)) * AG_BY_SCALAR_(T, name, AG_SIZE_IF_), \
                        #name " must have as many elements as the vector has room for");  \
         int unused;                                                                      \
     }), NULL}
/* NOLINTEND(bugprone-macro-parentheses,bugprone-sizeof-expression) */
/* clang-format on */

#endif
