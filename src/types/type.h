/* Types inside the library. A canonical type is checked and permanent, and compares with ==. */
#ifndef TYPES_TYPE_H
#define TYPES_TYPE_H

#include "base/ranges.h"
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

static inline bool scalar_is_integer(Scalar scalar) {
    return scalar >= SCALAR_I8 && scalar <= SCALAR_U64;
}

static inline bool scalar_is_signed_integer(Scalar scalar) {
    return scalar >= SCALAR_I8 && scalar <= SCALAR_I64 && scalar % 2 == 1;
}

static inline uint64_t round_up(uint64_t value, uint64_t multiple) {
    return (value + multiple - 1) / multiple * multiple;
}

enum { MAX_POINTER_DEPTH = 3, POINTER_BYTES = 8, MAX_RANK = 16 };

/* 0 for what is no pointer. */
static inline unsigned type_depth(ag_type type) {
    return (unsigned)((uintptr_t)type & MAX_POINTER_DEPTH);
}

/* What a pointer leads to in the end, else the type itself. */
static inline ag_type type_base(ag_type type) {
    return (ag_type)((uintptr_t)type - type_depth(type));
}

static inline ag_type type_pointer(ag_type base, unsigned depth) {
    return (ag_type)((uintptr_t)base + depth);
}

/* SCALAR_NONE for a struct, a pointer or what is no type. */
Scalar type_scalar(ag_type type);

ag_type type_of(Scalar scalar, size_t lanes);

/* How a kernel language spells a scalar, such as "uint" or "unsigned int". */
const char *scalar_spelling(Scalar scalar, ag_language language);

/* ---- Fields --------------------------------------------------------------------------------- */
/* How a parser reports a struct's members, in a draft for type_canonical:
 *
 *   unnamed struct   Its members are fields of the outer struct, at their offsets in that.
 *   unnamed union    The same, each with AG_FIELD_IN_UNION. One that holds a pointer, at any depth,
 *                    is an array of AG_BYTES, since nobody knows when that pointer is the live one.
 *   named union      An array of AG_BYTES.
 *   bit-field        With its lowest bit at `bit` of the struct: offset = bit / 8, and flags =
 *                    AG_BITS_AT(bit % 8, width), beside AG_FIELD_IN_UNION and AG_FIELD_ENUM. The
 *                    type is the declared one, signed if reading the field extends a sign: NVRTC
 *                    does so for an enum only if one of its enumerators is negative. A width
 *                    beyond the type's is cut to that. Rank and size are 0.
 *   unnamed one      Nothing: it is padding. */

/* All that it touches, for a bit-field. */
size_t field_bytes(const ag_field *field);

/* 0 unless it is a bit-field whose place is known. */
static inline unsigned field_width(const ag_field *field) {
    return AG_BIT_WIDTH(field->flags);
}

/* A description or a record may always leave these out. */
static inline bool field_is_optional(const ag_field *field) {
    return field->flags & (AG_FIELD_IN_UNION | AG_FIELD_BITS);
}

/* A place in a struct. It is no plain count of bits, since that could overflow. */
typedef struct BitPlace {
    size_t byte;
    unsigned bit;
} BitPlace;

static inline bool place_is_before(BitPlace a, BitPlace b) {
    return a.byte < b.byte || (a.byte == b.byte && a.bit < b.bit);
}

/* These three take fields whose size is set. */
BitPlace field_start(const ag_field *field);
BitPlace field_end(const ag_field *field);
bool fields_overlap(const ag_field *a, const ag_field *b);

/* Whether the other's field lies in a gap of the struct that is more than padding. */
bool lies_in_left_out_gap(const ag_struct *type, const ag_field *other);

/* Null if there is none. */
const ag_field *field_named(const ag_struct *type, const char *name, size_t length);

/* The field with the name of another struct's, or null. It is quick if that is at `likely`. */
const ag_field *field_namesake(const ag_struct *type, const ag_field *other, size_t likely);

/* Adds an array's lengths or a bit-field's width, such as "[3][3]" or ":5". */
void field_add_shape(const ag_field *field, Text *out);

/* Whether it names one of the CUDA runtime's plain structs. */
bool is_runtime_struct(const char *name);

/* The one among those that has a pointer. */
#define PITCHED_POINTER "cudaPitchedPtr"

/* Whether the host may give a kernel's field as raw bytes, since it may be of a type that the host
 * has from CUDA's headers: one of those structs, or a dim3. */
bool field_takes_raw_bytes(const ag_field *field);

/* ---- scratch.c ------------------------------------------------------------------------------ */

typedef void (*ScratchWork)(Arena *arena, void *job);

/* Calls `work` with an arena that is freed afterwards. False if the arena ran out, which ends the
 * work there and then. */
bool with_scratch(ScratchWork work, void *job);

/* ---- canonical.c ---------------------------------------------------------------------------- */

enum { HASHED_STEPS = 6 };

/* What every canonical struct is the start of. */
typedef struct Canonical {
    ag_struct type;
    Range by_address, by_hash;
    uint64_t hashes[HASHED_STEPS]; /* each looks one field further than the one before */
    const char *pointer_names[MAX_POINTER_DEPTH];
    size_t pointer_count; /* among its own bytes */
    unsigned nesting;
    bool has_words, has_misaligned_words; /* numbers or pointers of 8 bytes */
    bool has_raw_union_member;            /* which may be a pointer */
    bool is_dense;                        /* each of its bytes is a described number's */
    const char *_Atomic declarations[AG_LANGUAGE_CUDA_C + 1];
    struct Plan *_Atomic plans; /* for filling it from records: see repack.h */
} Canonical;

/* The canonical form of any type. On failure `why` says what is wrong with it. */
ag_status type_canonical(ag_type type, ag_type *result, Text *why);

/* These two take canonical types. */
static inline size_t type_pointer_count(ag_type type) {
    return ag_type_struct(type) ? ((const Canonical *)type)->pointer_count : type_depth(type) != 0;
}

static inline bool type_is_dense(ag_type type) {
    return ag_type_struct(type) ? ((const Canonical *)type)->is_dense : !type_depth(type);
}

/* ---- validate.c ----------------------------------------------------------------------------- */

/* What must hold before the fields are read. These three give AG_ERROR_INVALID, and say why. */
ag_status validate_head(const ag_struct *type, Text *why);

/* Checks a struct's fields, which are a copy, and puts them in order of offset, where a union's
 * members keep their order. The arena needs an `exhausted` handler. */
ag_status validate_fields(Arena *arena, const ag_struct *type, ag_field *fields, Text *why);

ag_status refuse_type(Text *why, const char *format, ...) PRINTF_LIKE(2);

/* ---- count.c -------------------------------------------------------------------------------- */

/* Works out a field's counted_by for the struct at `data`, or with null only checks its text.
 * Returns null, or what is wrong. */
const char *field_count(const ag_struct *type, const ag_field *field, const char *data,
                        uint64_t *count);

/* ---- pointers.c: for canonical types -------------------------------------------------------- */

/* A pointer among a value's bytes. */
typedef struct PointerSite {
    uint64_t offset;
    ag_type target;
    const ag_field *field; /* null if the value is itself the pointer; or else: */
    const ag_struct *holder;
    uint64_t holder_offset;
} PointerSite;

typedef ag_status (*SiteVisitor)(void *user, const PointerSite *site);

/* Goes in order of offset, and stops at the first failure. */
ag_status type_each_pointer(ag_type type, SiteVisitor visit, void *user);

/* Whether it is a PITCHED_POINTER's. Where addresses are real, that goes unchecked: it
 * often leads to memory that the application has from the driver itself. */
bool site_is_pitched(const PointerSite *site);

/* The first field that has the byte at that offset, or null. */
const ag_field *field_at(ag_type type, uint64_t offset);

/* Adds the way to what lies at the offset, such as ".rows[2].data". */
void type_add_path(ag_type type, uint64_t offset, Text *out);

/* Whether a `wanted` lies at that offset of an array of `type`. */
bool type_has_at(ag_type type, uint64_t offset, ag_type wanted);

/* ---- compare.c, declare.c and assert.c ------------------------------------------------------ */

/* Whether a kernel's struct can be given the host's. If not, `why` names the first difference and
 * shows both layouts. Both are canonical. */
bool layouts_agree(const ag_struct *host, const ag_struct *kernel, Text *why);

typedef struct Style {
    ag_language language;
    const char *untagged; /* the structs that have only a typedef name, with spaces between */
    bool lacks_half;      /* so a HALF_BITS stands for one */
} Style;

#define HALF_BITS "ag_half"

/* Adds the struct's declaration, which takes those of its fields' structs for granted. Returns
 * false with the reason in `out` if the language can't spell it. */
bool declare_struct(const ag_struct *type, const Style *style, Text *out);

/* The same with all the structs that it needs. */
bool declare_with_needs(const ag_struct *type, ag_language language, Text *out);

/* The number for a scalar or a vector in kernels/cuda/probe.cu. */
static inline size_t probe_code(ag_type type) {
    return (uintptr_t)type / (uintptr_t)AG_BYTES;
}

/* Adds static assertions that the struct spelled `spelling` has this layout in the compiler's eyes.
 * Each one's message starts with LAYOUT_MARK. */
void assert_layout(const ag_struct *type, const char *spelling, ag_language language, Text *out);

#define LAYOUT_MARK "anygpu layout: "

/* Starts the names of the members that fill a generated declaration's gaps. */
#define PADDING_PREFIX "ag_padding_"

#endif
