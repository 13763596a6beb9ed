/* The types of a kernel language, with their layout. */
#ifndef LANG_C_CTYPE_H
#define LANG_C_CTYPE_H

#include "lang/unit.h"
#include "types/type.h"

typedef enum TypeKind {
    TYPE_VOID,
    TYPE_SCALAR,
    TYPE_VECTOR,
    TYPE_POINTER,
    TYPE_ARRAY,
    TYPE_RECORD,
    TYPE_FUNCTION,
    TYPE_OPAQUE, /* event_t, an image, a sampler */
} TypeKind;

typedef enum Space {
    SPACE_NONE,
    SPACE_PRIVATE,
    SPACE_GLOBAL,
    SPACE_LOCAL,
    SPACE_CONSTANT,
    SPACE_GENERIC
} Space;

typedef struct Qualifiers {
    Space space;
    bool is_const, is_volatile, is_restrict;
} Qualifiers;

/* Immutable once made. An array has its element's qualifiers. */
typedef struct Type {
    TypeKind kind;
    Scalar scalar; /* of a scalar, of a vector's lanes, or of a sampler's bits */
    Qualifiers qualifiers;
    bool is_size; /* size_t or a relative, which OpenCL C bars from kernel parameters */
    bool is_enum;
    bool is_unbounded;       /* an array without a length */
    uint64_t length;         /* of an array or a vector */
    uint64_t alignment;      /* from a typedef's attribute, else 0 */
    const struct Type *base; /* what is pointed to, an array's element or a function's result */
    struct Record *record;
    const struct Parameters *parameters;
    const char *name;           /* of an opaque type */
    ag_image_shape image_shape; /* of an image, else 0 */
    ag_access access;           /* of an image */
} Type;

typedef struct Member {
    const Token *name; /* null for an anonymous struct or union */
    const Type *type;
    uint64_t offset;
    uint64_t alignment; /* at first what its attribute asks for, else 0 */
    bool is_packed;
    bool became_global; /* a pointer that the source gave no address space */
    const Token *first; /* of its declaration, which others may share */
} Member;

/* The member with a name, or the anonymous one that holds it. */
typedef struct NamedMember {
    const Symbol *name;
    const Member *member;
} NamedMember;

typedef struct Record {
    const Token *at;
    size_t number;
    const char *name;     /* its first typedef, else its tag, else null */
    const char *spelling; /* how file scope can name it, or null */
    const char *tag;      /* or null */
    bool has_typedef;
    bool is_hosts_too; /* it is described, or a kernel's parameter leads to it */
    bool is_union;
    bool is_complete;
    bool is_declared_packed;     /* by a declaration before its definition */
    uint64_t declared_alignment; /* likewise, or 0 */
    bool has_pointer;
    bool has_packing;       /* at any depth */
    bool has_barred_member; /* a bool, size_t or half at any depth, as no kernel's parameter may */
    LIST(Member) members;
    LIST(NamedMember) index; /* sorted by name, once a member has been looked for */
    uint64_t size, alignment;
    uint64_t plain_alignment; /* what it would be with no alignment attribute */
    unsigned depth;           /* of the records inside it */
    ag_type description;      /* once it has been asked for; may be a draft */
} Record;

extern const Type void_type;

/* A scalar for one lane. */
const Type *number_type(Scalar scalar, uint64_t lanes);

const Type *pointer_to(Unit *unit, const Type *base);
const Type *array_of(Unit *unit, const Token *at, const Type *element, uint64_t length,
                     bool is_unbounded);
const Type *qualified(Unit *unit, const Type *type, Qualifiers added);
Type *copy_type(Unit *unit, const Type *type);

/* The type of a value read from an object: no qualifiers, and an array is a pointer. */
const Type *value_type(Unit *unit, const Type *type);

/* Qualifiers below the top count if `exact`. */
bool same_type(const Type *a, const Type *b, bool exact);

bool is_complete(const Type *type);
uint64_t size_of(const Type *type);
uint64_t alignment_of(const Type *type);
/* What it would be if no typedef had an attribute. */
uint64_t natural_alignment(const Type *type);

/* Places the members. `pack` and `alignment` are 0 unless a pragma or an attribute gives them. */
void lay_out(Unit *unit, Record *record, bool is_packed, uint64_t pack, uint64_t alignment);

/* As the source might spell it, for messages. */
const char *type_name(Unit *unit, const Type *type);

static inline uint64_t lanes_of(const Type *type) {
    return type->kind == TYPE_VECTOR ? type->length : 1;
}

/* An array's innermost element, else the type itself. */
static inline const Type *element_of(const Type *type) {
    while (type->kind == TYPE_ARRAY)
        type = type->base;
    return type;
}

static inline bool holds_pointer(const Type *type) {
    type = element_of(type);
    return type->kind == TYPE_POINTER || (type->kind == TYPE_RECORD && type->record->has_pointer);
}

static inline bool is_array_or_record(const Type *type) {
    return type->kind == TYPE_ARRAY || type->kind == TYPE_RECORD;
}

static inline bool is_number(const Type *type) {
    return type->kind == TYPE_SCALAR || type->kind == TYPE_VECTOR;
}

static inline bool is_integer(const Type *type) {
    return type->kind == TYPE_SCALAR && !scalar_is_float(type->scalar);
}

static inline bool is_shared_space(Space space) {
    return space == SPACE_GLOBAL || space == SPACE_LOCAL;
}

/* Whether a global or local pointer would become a generic one, as OpenCL C 2 allows. */
static inline bool becomes_generic(const Type *from, const Type *to) {
    return from->kind == TYPE_POINTER && to->kind == TYPE_POINTER &&
           is_shared_space(from->base->qualifiers.space) &&
           (!to->base->qualifiers.space || to->base->qualifiers.space == SPACE_GENERIC);
}

#define HALF_VECTORS "half2 half3 half4 half8 half16"

/* A scalar or a vector. */
static inline bool is_half(const Type *type) {
    return is_number(type) && type->scalar == SCALAR_F16;
}

static inline bool is_image(const Type *type) {
    return type->image_shape != 0;
}

static inline bool is_sampler(const Type *type) {
    return type->kind == TYPE_OPAQUE && type->scalar == SCALAR_U32;
}

static inline uint64_t scalar_size(Scalar scalar) {
    return ag_type_size(type_of(scalar, 1));
}

Scalar integer_of_size(uint64_t bytes, bool is_signed);
Scalar promoted(Scalar scalar);

/* C's usual arithmetic conversions. */
Scalar common_scalar(Scalar a, Scalar b);

#endif
