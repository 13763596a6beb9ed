/* What makes a struct description possible. */
#include "types/type.h"

#include <stdlib.h>

ag_status refuse_type(Text *why, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(why, format, arguments);
    va_end(arguments);
    return AG_ERROR_INVALID;
}

ag_status validate_head(const ag_struct *type, Text *why) {
    if ((type->struct_size && type->struct_size != sizeof(ag_struct)) ||
        (type->field_size && type->field_size != sizeof(ag_field)))
        return refuse_type(
            why,
            "a struct description's struct_size or field_size is not one that anygpu " AG_VERSION
            " knows");
    if (!is_identifier(type->name))
        return refuse_type(why, "the struct name '%s' is no C identifier",
                           type->name ? type->name : "");
    if (!type->size || !type->alignment || (type->alignment & (type->alignment - 1)) ||
        type->size % type->alignment)
        return refuse_type(
            why,
            "%s has size %zu and alignment %zu; the size must be a multiple of the alignment, and that a power of two",
            type->name, type->size, type->alignment);
    if (type->field_count > type->size || (type->field_count && !type->fields))
        return refuse_type(why, "%s doesn't have the %zu fields that it counts", type->name,
                           type->field_count);
    return AG_OK;
}

static ag_status validate_field(const ag_struct *type, const ag_field *field, Text *why) {
    if (!is_identifier(field->name))
        return refuse_type(why, "%s has a field whose name '%s' is no C identifier", type->name,
                           field->name ? field->name : "");
    if (field->rank > MAX_RANK || (field->rank && !field->shape))
        return refuse_type(why, "%s.%s needs a shape of at most %d lengths", type->name,
                           field->name, MAX_RANK);
    if (!ag_type_struct(type_base(field->type)) && !type_scalar(type_base(field->type)))
        return refuse_type(
            why, "the type of %s.%s is no scalar, struct or vector of 2, 3, 4, 8 or 16 numbers",
            type->name, field->name);
    size_t bytes = field_bytes(field);
    if (field->size && field->size != bytes)
        return refuse_type(
            why, "%s.%s has %zu bytes, but described as %s it has %zu", type->name, field->name,
            field->size, type_depth(field->type) ? "a pointer" : ag_type_name(field->type), bytes);
    if (!bytes || bytes > type->size || field->offset > type->size - bytes)
        return refuse_type(why,
                           "%s.%s, %zu bytes at offset %zu, is not within the struct's %zu bytes",
                           type->name, field->name, bytes, field->offset, type->size);
    if (field->flags & ~(uint32_t)(AG_FIELD_TO_CONST | AG_FIELD_ENUM))
        return refuse_type(why, "%s.%s has unknown flags", type->name, field->name);
    if (field->counted_by && !type_depth(field->type))
        return refuse_type(why, "%s.%s has a count, but is no pointer", type->name, field->name);
    return AG_OK;
}

static int by_offset(const void *a, const void *b) {
    size_t left = ((const ag_field *)a)->offset;
    size_t right = ((const ag_field *)b)->offset;
    return (left > right) - (left < right);
}

static int by_name(const void *a, const void *b) {
    return strcmp(((const ag_field *)a)->name, ((const ag_field *)b)->name);
}

ag_status validate_fields(const ag_struct *type, ag_field *fields, Text *why) {
    for (size_t i = 0; i < type->field_count; i++) {
        ag_status status = validate_field(type, &fields[i], why);
        if (status)
            return status;
        fields[i].size = field_bytes(&fields[i]);
    }
    qsort(fields, type->field_count, sizeof *fields, by_name);
    for (size_t i = 1; i < type->field_count; i++)
        if (equal(fields[i - 1].name, fields[i].name))
            return refuse_type(why, "%s has two fields named '%s'", type->name, fields[i].name);
    qsort(fields, type->field_count, sizeof *fields, by_offset);
    for (size_t i = 1; i < type->field_count; i++)
        if (fields[i - 1].offset + fields[i - 1].size > fields[i].offset)
            return refuse_type(why, "fields '%s' and '%s' of %s overlap", fields[i - 1].name,
                               fields[i].name, type->name);
    return AG_OK;
}
