/* Compares the host's description of a struct with the kernel's declaration of it. */
#include "types/type.h"

#include <stdio.h>

enum { COLUMN = 40, SPELLING_BYTES = 160 };

static const ag_field *field_named(const ag_struct *type, const char *name, size_t likely) {
    if (likely < type->field_count && equal(type->fields[likely].name, name))
        return &type->fields[likely];
    for (size_t i = 0; i < type->field_count; i++)
        if (equal(type->fields[i].name, name))
            return &type->fields[i];
    return NULL;
}

/* Such as "f32[3][3]". */
static const char *spell(const ag_field *field, char out[SPELLING_BYTES]) {
    int length = snprintf(out, SPELLING_BYTES, "%s", ag_type_name(field->type));
    for (size_t i = 0; i < field->rank && length < SPELLING_BYTES; i++)
        length +=
            snprintf(out + length, (size_t)(SPELLING_BYTES - length), "[%zu]", field->shape[i]);
    return out;
}

static void add_cell(Text *out, const ag_struct *type, size_t row) {
    char spelling[SPELLING_BYTES];
    if (row < type->field_count)
        text_printf(out, "%4zu  %s %s", type->fields[row].offset,
                    spell(&type->fields[row], spelling), type->fields[row].name);
    else if (row == type->field_count)
        text_printf(out, "%4zu  bytes in all", type->size);
}

static bool add_both_layouts(Text *out, const ag_struct *host, const ag_struct *kernel) {
    text_printf(out, "\n      %-*s kernel", COLUMN - 1, "host");
    for (size_t row = 0; row <= host->field_count || row <= kernel->field_count; row++) {
        text_add(out, "\n");
        size_t start = out->length;
        add_cell(out, host, row);
        if (row > kernel->field_count)
            continue;
        int width = (int)(out->length - start);
        text_printf(out, "%*s", width < COLUMN ? COLUMN - width : 1, "");
        add_cell(out, kernel, row);
    }
    return false;
}

/* Whether the kernel's field lies in a gap of the description that is more than padding. */
static bool was_left_out(const ag_struct *host, const ag_field *field) {
    size_t start = 0;
    for (size_t i = 0; i <= host->field_count; i++) {
        const ag_field *next = i < host->field_count ? &host->fields[i] : NULL;
        size_t end = next ? next->offset : host->size;
        if (field->offset >= start && field->offset + field_bytes(field) <= end)
            return round_up(start, next ? type_alignment(next->type) : host->alignment) != end;
        start = next ? end + field_bytes(next) : end;
    }
    return false;
}

static bool same_kind(const ag_field *host, const ag_field *kernel) {
    if (!host->rank && ag_type_lanes(host->type) == 3 && kernel->type == ag_type_scalar(host->type))
        return kernel->rank == 1 &&
               kernel->shape[0] == 3; /* as CUDA C's unpadded 3-vector is described */
    if (host->rank != kernel->rank ||
        (host->rank && memcmp(host->shape, kernel->shape, host->rank * sizeof(size_t)) != 0))
        return false;
    /* A generated declaration spells raw bytes so. */
    bool as_uchar = host->type == AG_BYTES && kernel->type == AG_U8;
    return host->type == kernel->type || as_uchar ||
           (ag_type_struct(host->type) && ag_type_struct(kernel->type));
}

bool layouts_agree(const ag_struct *host, const ag_struct *kernel, Text *why) {
    if (host == kernel)
        return true;
    char spellings[2][SPELLING_BYTES];
    for (size_t i = 0; i < host->field_count; i++) {
        const ag_field *ours = &host->fields[i];
        const ag_field *theirs = field_named(kernel, ours->name, i);
        if (!theirs) {
            text_printf(why, "the kernel's %s has no field '%s'", host->name, ours->name);
            return add_both_layouts(why, host, kernel);
        }
        if (ours->offset != theirs->offset || !same_kind(ours, theirs)) {
            text_printf(why,
                        "%s.%s is %s at offset %zu on the host, but %s at offset %zu in the kernel",
                        host->name, ours->name, spell(ours, spellings[0]), ours->offset,
                        spell(theirs, spellings[1]), theirs->offset);
            return add_both_layouts(why, host, kernel);
        }
        if (ag_type_struct(ours->type) &&
            !layouts_agree(ag_type_struct(ours->type), ag_type_struct(theirs->type), why))
            return false;
    }
    for (size_t i = 0; i < kernel->field_count; i++) {
        const ag_field *theirs = &kernel->fields[i];
        if (!field_named(host, theirs->name, i) && !was_left_out(host, theirs)) {
            text_printf(why, "the host's %s has no field '%s'", host->name, theirs->name);
            return add_both_layouts(why, host, kernel);
        }
    }
    if (host->size == kernel->size)
        return true;
    text_printf(why, "%s is %zu bytes on the host, but %zu in the kernel", host->name, host->size,
                kernel->size);
    return add_both_layouts(why, host, kernel);
}
