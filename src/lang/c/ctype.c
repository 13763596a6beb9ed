#include "lang/c/ctype.h"

#include "base/numbers.h"

#include <inttypes.h>

#define MAX_OBJECT_BYTES (UINT64_C(1) << 48)

const Type void_type = {.kind = TYPE_VOID};

#define VECTOR(s, lanes) \
    { .kind = TYPE_VECTOR, .scalar = (s), .length = (lanes) }
#define NUMBERS(s)                               \
    [s] = {{.kind = TYPE_SCALAR, .scalar = (s)}, \
           VECTOR(s, 2),                         \
           VECTOR(s, 3),                         \
           VECTOR(s, 4),                         \
           VECTOR(s, 8),                         \
           VECTOR(s, 16)}

const Type *number_type(Scalar scalar, uint64_t lanes) {
    static const Type numbers[][6] = {
        NUMBERS(SCALAR_BOOL), NUMBERS(SCALAR_I8),  NUMBERS(SCALAR_U8),  NUMBERS(SCALAR_I16),
        NUMBERS(SCALAR_U16),  NUMBERS(SCALAR_I32), NUMBERS(SCALAR_U32), NUMBERS(SCALAR_I64),
        NUMBERS(SCALAR_U64),  NUMBERS(SCALAR_F16), NUMBERS(SCALAR_F32), NUMBERS(SCALAR_F64),
    };
    return &numbers[scalar][lanes <= 4 ? lanes - 1 : lanes == 8 ? 4 : 5];
}

Type *copy_type(Unit *unit, const Type *type) {
    Type *copy = NEW(unit, Type);
    *copy = *type;
    return copy;
}

static void check_derivations(Unit *unit, const Token *at, const Type *base) {
    int count = 0;
    for (; base; base = base->base)
        if (++count > MAX_NESTING)
            fail_at(unit, at, "a type has more than %d levels of pointers and arrays", MAX_NESTING);
}

const Type *pointer_to(Unit *unit, const Type *base) {
    check_derivations(unit, NULL, base);
    return copy_type(unit, &(Type){.kind = TYPE_POINTER, .base = base});
}

const Type *array_of(Unit *unit, const Token *at, const Type *element, uint64_t length,
                     bool is_unbounded) {
    check_derivations(unit, at, element);
    if (!is_complete(element))
        fail_at(unit, at, "an array can't hold %s, whose size is unknown",
                type_name(unit, element));
    if (length > MAX_OBJECT_BYTES / (size_of(element) + 1))
        fail_at(unit, at, "the array's length, %" PRId64 ", is negative or too large",
                (int64_t)length);
    return copy_type(unit, &(Type){.kind = TYPE_ARRAY,
                                   .qualifiers = element->qualifiers,
                                   .is_unbounded = is_unbounded,
                                   .length = length,
                                   .base = element});
}

static bool has_qualifiers(Qualifiers q) {
    return q.space || q.is_const || q.is_volatile || q.is_restrict;
}

const Type *qualified(Unit *unit, const Type *type, Qualifiers added) {
    if (!has_qualifiers(added))
        return type;
    Type *copy = copy_type(unit, type);
    copy->qualifiers.space = added.space ? added.space : type->qualifiers.space;
    copy->qualifiers.is_const |= added.is_const;
    copy->qualifiers.is_volatile |= added.is_volatile;
    copy->qualifiers.is_restrict |= added.is_restrict;
    if (type->kind == TYPE_ARRAY)
        copy->base = qualified(unit, type->base, added);
    return copy;
}

const Type *value_type(Unit *unit, const Type *type) {
    if (is_number(type))
        return number_type(type->scalar, lanes_of(type));
    if (type->kind == TYPE_ARRAY)
        return pointer_to(unit, type->base);
    if (!has_qualifiers(type->qualifiers))
        return type;
    Type *copy = copy_type(unit, type);
    copy->qualifiers = (Qualifiers){0};
    return copy;
}

bool same_type(const Type *a, const Type *b, bool exact) {
    for (bool top = true; a && b; a = a->base, b = b->base, top = false) {
        if (a->kind != b->kind || a->scalar != b->scalar || a->length != b->length ||
            a->record != b->record || (a->kind == TYPE_OPAQUE && !equal(a->name, b->name)))
            return false;
        const Qualifiers *p = &a->qualifiers;
        const Qualifiers *q = &b->qualifiers;
        if (exact && !top &&
            (p->space != q->space || p->is_const != q->is_const ||
             p->is_volatile != q->is_volatile))
            return false;
    }
    return a == b;
}

bool is_complete(const Type *type) {
    return type->kind == TYPE_RECORD
               ? type->record->is_complete
               : type->kind != TYPE_VOID && type->kind != TYPE_FUNCTION && !type->is_unbounded;
}

uint64_t size_of(const Type *type) {
    switch (type->kind) {
    case TYPE_SCALAR:
    case TYPE_VECTOR: return ag_type_size(type_of(type->scalar, lanes_of(type)));
    case TYPE_ARRAY: return type->length * size_of(type->base);
    case TYPE_RECORD: return type->record->size;
    case TYPE_VOID: return 1;
    default: return 8;
    }
}

uint64_t alignment_of(const Type *type) {
    if (type->alignment)
        return type->alignment;
    if (type->kind == TYPE_RECORD)
        return type->record->is_complete ? type->record->alignment : 1;
    return type->kind == TYPE_ARRAY ? alignment_of(type->base) : size_of(type);
}

uint64_t natural_alignment(const Type *type) {
    Type plain = *element_of(type);
    plain.alignment = 0;
    return alignment_of(&plain);
}

void lay_out(Unit *unit, Record *record, bool is_packed, uint64_t pack, uint64_t alignment) {
    uint64_t end = 0;
    record->alignment = larger(alignment, 1);
    for (size_t i = 0; i < record->members.count; i++) {
        Member *member = &record->members.items[i];
        member->alignment = larger(member->alignment,
                                   is_packed || member->is_packed ? 1 : alignment_of(member->type));
        if (pack && member->alignment > pack)
            member->alignment = pack;
        member->offset = record->is_union ? 0 : round_up(end, member->alignment);
        end = larger(end, member->offset + size_of(member->type));
        record->alignment = larger(record->alignment, member->alignment);
        record->has_pointer |= holds_pointer(member->type);
        const Type *element = element_of(member->type);
        const Record *inner = element->kind == TYPE_RECORD ? element->record : NULL;
        record->has_barred_member |= inner ? inner->has_barred_member
                                           : element->is_size || element->scalar == SCALAR_BOOL ||
                                                 element->scalar == SCALAR_F16;
        record->has_packing |= member->alignment < alignment_of(member->type) ||
                               member->alignment < natural_alignment(member->type) ||
                               (inner && inner->has_packing);
        if (!is_packed)
            record->plain_alignment =
                larger(record->plain_alignment, inner ? inner->plain_alignment : size_of(element));
        if (inner && inner->depth >= record->depth)
            record->depth = inner->depth + 1;
        if (end > MAX_OBJECT_BYTES || record->depth > MAX_NESTING)
            fail_at(unit, record->at, "the struct is too large, or nests more than %d deep",
                    MAX_NESTING);
    }
    record->size = round_up(end, record->alignment);
    record->is_complete = true;
}

const char *type_name(Unit *unit, const Type *type) {
    const char *scalar = scalar_spelling(type->scalar, AG_LANGUAGE_OPENCL_C);
    switch (type->kind) {
    case TYPE_VOID: return "void";
    case TYPE_SCALAR: return scalar;
    case TYPE_VECTOR: return unit_format(unit, "%s%" PRIu64, scalar, type->length);
    case TYPE_POINTER: return unit_format(unit, "%s *", type_name(unit, type->base));
    case TYPE_ARRAY:
        return unit_format(unit, "%s[%" PRIu64 "]", type_name(unit, type->base), type->length);
    case TYPE_RECORD: return type->record->name ? type->record->name : "an unnamed struct";
    case TYPE_FUNCTION: return "a function";
    default: return type->name;
    }
}

Scalar integer_of_size(uint64_t bytes, bool is_signed) {
    return (Scalar)(SCALAR_I8 + 2 * __builtin_ctzll(bytes) + !is_signed);
}

Scalar promoted(Scalar scalar) {
    return scalar < SCALAR_I32 ? SCALAR_I32 : scalar;
}

/* Scalar's order is that of the conversions' ranks. */
Scalar common_scalar(Scalar a, Scalar b) {
    return promoted(a > b ? a : b);
}
