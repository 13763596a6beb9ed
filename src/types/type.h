/* Types inside the library. A canonical type is checked and permanent, and compares with ==. */
#ifndef TYPES_TYPE_H
#define TYPES_TYPE_H

#include "base/text.h"

#include <anygpu/anygpu.h>

/* AG_BYTES to AG_F64, as numbers. */
typedef enum Scalar {
    SCALAR_NONE,
    SCALAR_BYTES,
    SCALAR_BOOL,
    SCALAR_I8,
    SCALAR_U8,
    SCALAR_I16,
    SCALAR_U16,
    SCALAR_I32,
    SCALAR_U32,
    SCALAR_I64,
    SCALAR_U64,
    SCALAR_F16,
    SCALAR_F32,
    SCALAR_F64,
} Scalar;

static inline bool scalar_is_float(Scalar scalar) {
    return scalar >= SCALAR_F16;
}

static inline bool scalar_is_signed_integer(Scalar scalar) {
    return scalar >= SCALAR_I8 && scalar <= SCALAR_I64 && scalar % 2 == 1;
}

static inline uint64_t round_up(uint64_t value, uint64_t multiple) {
    return (value + multiple - 1) / multiple * multiple;
}

/* SCALAR_NONE for a struct or for what is no type. */
Scalar type_scalar(ag_type type);

ag_type type_of(Scalar scalar, size_t lanes);
size_t type_alignment(ag_type type);

/* How a kernel language spells a scalar, such as "uint" or "unsigned int". */
const char *scalar_spelling(Scalar scalar, ag_language language);

size_t field_bytes(const ag_field *field);

/* The canonical form of any type. On failure `why` says what is wrong with it. */
ag_status type_canonical(ag_type type, ag_type *result, Text *why);

/* Whether a kernel's struct can be given the host's. If not, `why` names the first difference and
 * shows both layouts. Both are canonical. */
bool layouts_agree(const ag_struct *host, const ag_struct *kernel, Text *why);

/* Adds the struct's declaration, which takes those of its fields' structs for granted. Returns
 * false with the reason in `out` if the language can't spell it. */
bool declare_struct(const ag_struct *type, ag_language language, Text *out);

/* Adds static assertions that the struct spelled `spelling` has this layout in the compiler's eyes.
 * Each one's message starts with LAYOUT_MARK. */
void assert_layout(const ag_struct *type, const char *spelling, ag_language language, Text *out);

#define LAYOUT_MARK "anygpu layout: "

/* Starts the names of the members that fill a generated declaration's gaps. */
#define PADDING_PREFIX "ag_padding_"

#endif
