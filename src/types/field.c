/* Where a field lies, and how to find one. */
#include "types/type.h"

size_t field_bytes(const ag_field *field) {
    size_t bytes = ag_type_size(field->type);
    if (field_width(field))
        return (AG_FIRST_BIT(field->flags) + field_width(field) + 7) / 8;
    for (size_t i = 0; i < field->rank; i++)
        if (__builtin_mul_overflow(bytes, field->shape[i], &bytes))
            return SIZE_MAX;
    return bytes;
}

const ag_field *field_named(const ag_struct *type, const char *name, size_t length) {
    for (const ag_field *field = type->fields; field < type->fields + type->field_count; field++)
        if (!strncmp(field->name, name, length) && !field->name[length])
            return field;
    return NULL;
}

const ag_field *field_namesake(const ag_struct *type, const ag_field *other, size_t likely) {
    return likely < type->field_count && equal(type->fields[likely].name, other->name)
               ? &type->fields[likely]
               : field_named(type, other->name, strlen(other->name));
}

void field_add_shape(const ag_field *field, Text *out) {
    for (size_t i = 0; i < field->rank; i++)
        text_printf(out, "[%zu]", field->shape[i]);
    if (field_width(field))
        text_printf(out, ":%u", field_width(field));
}

BitPlace field_start(const ag_field *field) {
    return (BitPlace){field->offset, AG_FIRST_BIT(field->flags)};
}

BitPlace field_end(const ag_field *field) {
    unsigned end = AG_FIRST_BIT(field->flags) + field_width(field);
    return (BitPlace){field->offset + (end ? end / 8 : field->size), end % 8};
}

bool fields_overlap(const ag_field *a, const ag_field *b) {
    return place_is_before(field_start(a), field_end(b)) &&
           place_is_before(field_start(b), field_end(a));
}

bool lies_in_left_out_gap(const ag_struct *type, const ag_field *other) {
    size_t start = 0;
    for (size_t i = 0; i <= type->field_count; i++) {
        const ag_field *next = i < type->field_count ? &type->fields[i] : NULL;
        size_t end = next ? next->offset : type->size;
        if (other->offset >= start && other->offset + other->size <= end)
            return round_up(start, next ? ag_type_alignment(next->type) : type->alignment) != end;
        start = next && end + next->size > start ? end + next->size : start;
    }
    return false;
}

bool is_runtime_struct(const char *name) {
    return is_one_of(
        name,
        "cudaChannelFormatDesc cudaResourceDesc cudaTextureDesc cudaExtent cudaPos " PITCHED_POINTER
        " long4_16a long4_32a ulong4_16a ulong4_32a longlong4_16a longlong4_32a ulonglong4_16a ulonglong4_32a double4_16a double4_32a");
}

bool field_takes_raw_bytes(const ag_field *field) {
    const ag_struct *record = ag_type_struct(field->type);
    return record ? is_runtime_struct(record->name)
                  : field->type == AG_U32 && field->rank && field->shape[field->rank - 1] == 3;
}
