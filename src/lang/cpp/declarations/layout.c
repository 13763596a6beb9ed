/* Places a class's fields as the Itanium C++ ABI does, which CUDA follows on Linux. */
#include "lang/cpp/declarations/declarations.h"

#define MAX_OBJECT_BYTES (UINT64_C(1) << 48)

typedef struct Empty {
    const Record *record;
    uint64_t offset;
} Empty;

typedef struct Layout {
    Reader *r;
    Record *record;
    uint64_t data_bits; /* where the next field may start */
    uint64_t size;
    LIST(Empty) empties; /* two of one class may not share an address */
} Layout;

static uint64_t larger(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

/* Looks for a clash with, or with `records` notes, the empty classes at the start of an object. */
static bool meets_empty(Layout *layout, const Type *type, uint64_t offset, bool records) {
    type = innermost(type);
    if (type->kind != TYPE_RECORD || (!records && !layout->empties.count))
        return false;
    const Record *record = type->record;
    for (size_t i = 0; record->is_empty && !records && i < layout->empties.count; i++)
        if (layout->empties.items[i].record == record && layout->empties.items[i].offset == offset)
            return true;
    if (record->is_empty && records)
        ADD(layout->r, layout->empties, (Empty){record, offset});
    for (size_t i = 0; i < record->fields.count; i++) {
        const Field *field = record->fields.items[i];
        if ((field->is_base || !field->offset) &&
            meets_empty(layout, field->type, offset + field->offset, records))
            return true;
    }
    return false;
}

/* A class's `packed` passes over its bases, and members that are neither plain nor packed. */
static bool follows_packing(const Field *field) {
    const Type *type = innermost(field->type);
    return !field->is_base &&
           (type->kind != TYPE_RECORD || type->record->is_plain_data || type->record->is_packed);
}

static uint64_t settle_alignment(Layout *layout, Field *field) {
    const Record *record = layout->record;
    bool is_packed = field->is_packed || (record->is_packed && follows_packing(field));
    uint64_t alignment = larger(field->alignment, is_packed ? 1 : alignment_of_type(field->type));
    field->alignment = record->pack && alignment > record->pack ? record->pack : alignment;
    return field->alignment;
}

/* One that isn't packed may not cross a boundary of its type. */
static void place_bit_field(Layout *layout, Field *field) {
    Record *record = layout->record;
    uint64_t unit = 8 * bytes_of_type(field->type);
    uint64_t start = record->is_union ? 0 : layout->data_bits;
    if (field->alignment)
        start = round_up(start, 8 * field->alignment);
    bool is_packed = field->is_packed || record->is_packed || record->pack;
    if (!field->bits || (!is_packed && start % unit + field->bits > unit))
        start = round_up(start, unit);
    field->offset = start / 8;
    field->first_bit = (unsigned)(start % 8);
    layout->data_bits = larger(layout->data_bits, start + field->bits);
    /* Under #pragma pack, `packed` doesn't lower what a bit-field asks of its class. */
    if (record->pack)
        field->alignment = larger(field->alignment, unit / 8);
    settle_alignment(layout, field);
    if (field->name)
        record->alignment = larger(record->alignment, field->alignment);
    record->has_bit_fields = true;
}

static void place_field(Layout *layout, Field *field) {
    Record *record = layout->record;
    const Record *base = field->is_base ? field->type->record : NULL;
    uint64_t alignment = settle_alignment(layout, field);
    uint64_t end = round_up(layout->data_bits, 8) / 8;
    bool is_empty = base && base->is_empty;
    uint64_t offset = record->is_union || is_empty ? 0 : round_up(end, alignment);
    while (!record->is_union && meets_empty(layout, field->type, offset, false))
        offset = offset < end ? round_up(end, alignment) : offset + alignment;
    if (base)
        meets_empty(layout, field->type, offset, true);
    field->offset = offset;
    if (!is_empty)
        layout->data_bits =
            larger(layout->data_bits,
                   8 * (offset + (base ? base->data_size : bytes_of_type(field->type))));
    layout->size = larger(layout->size, is_empty ? offset + base->size : 0);
    record->alignment = larger(record->alignment, alignment);
}

static void check_field(Reader *r, Record *record, const Field *field) {
    const Type *element = innermost(field->type);
    require_complete(r, field->at,
                     field->type->kind == TYPE_ARRAY ? field->type->base : field->type);
    if (element->kind == TYPE_NUMBER && element->number == NUMBER_LONG_DOUBLE)
        refuse_construct(r, field->at, "a long double in a class");
    uint64_t bytes = bytes_of_type(element);
    for (const Type *axis = field->type; axis != element; axis = axis->base)
        if (__builtin_mul_overflow(bytes, axis->length, &bytes))
            bytes = UINT64_MAX;
    if (element->kind == TYPE_RECORD && element->record->nesting >= record->nesting)
        record->nesting = element->record->nesting + 1;
    if (bytes > MAX_OBJECT_BYTES || record->nesting > MAX_NESTING)
        refuse_at(r, record->at, "the struct is too large, or nests more than %d deep",
                  MAX_NESTING);
}

/* Whether nvcc's device code may place it otherwise than gcc. Call before it is placed. */
static bool is_disputed(const Record *record, const Field *field, uint64_t asked_of_class) {
    uint64_t natural = alignment_of_type(field->type);
    if (field->is_base)
        return record->is_packed
                   ? natural > 1
                   : record->pack && natural > record->pack && field->type->record->is_empty;
    if (field->is_bit_field && field->alignment)
        return true;
    if (field->is_bit_field && !field->name && natural > 1)
        return field->bits ? record->pack > 1 : record->is_packed || record->pack;
    if (record->pack)
        return field->alignment && larger(field->alignment, natural) > record->pack;
    return record->is_packed && asked_of_class && field->alignment > asked_of_class;
}

void lay_out_record(Reader *r, Record *record) {
    Layout layout = {r, record};
    uint64_t asked = record->alignment;
    record->alignment = larger(asked, 1);
    record->is_empty = true;
    for (size_t i = 0; i < record->fields.count; i++) {
        Field *field = record->fields.items[i];
        check_field(r, record, field);
        if (is_disputed(record, field, asked))
            warn_at(r->unit, field->at,
                    "nvcc may pack or align this %s otherwise than gcc, so the struct's layout on "
                    "OpenCL may not be that on CUDA",
                    field->is_base ? "base" : "member");
        (field->is_bit_field ? place_bit_field : place_field)(&layout, field);
        record->has_pointers |= type_holds_pointers(field->type);
        record->has_mutable_parts |= field->is_mutable || has_mutable_parts(field->type);
        record->is_empty &=
            field->is_base ? field->type->record->is_empty : field->is_bit_field && !field->bits;
        if (layout.data_bits > 8 * MAX_OBJECT_BYTES)
            refuse_at(r, record->at, "the struct is too large");
    }
    record->data_size = larger(round_up(layout.data_bits, 8) / 8, layout.size);
    record->size = round_up(larger(record->data_size, 1), record->alignment);
    for (size_t i = 0; i < record->fields.count && record->fields.items[i]->is_base; i++) {
        Record *base = record->fields.items[i]->type->record;
        base->lends_padding = base->data_size < base->size;
    }
}
