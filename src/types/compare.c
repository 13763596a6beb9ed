/* Compares the host's description of a struct with the kernel's declaration of it. */
#include "types/type.h"

#include <stdio.h>
#include <stdlib.h>

enum { COLUMN = 40, SPELLING_BYTES = 160 };

/* The structs to compare. Pointers lead to more, and may lead back. */
typedef struct Comparison {
    struct {
        const ag_struct *host, *kernel;
    } * pairs;
    size_t count, room;
    Text *why;
} Comparison;

static bool add_pair(Comparison *c, const ag_struct *host, const ag_struct *kernel) {
    for (size_t i = 0; i < c->count; i++)
        if (c->pairs[i].host == host && c->pairs[i].kernel == kernel)
            return true;
    if (c->count == c->room) {
        void *more = realloc(c->pairs, (c->room = 2 * c->room + 8) * sizeof *c->pairs);
        if (!more) {
            text_add(c->why, "out of host memory");
            return false;
        }
        c->pairs = more;
    }
    c->pairs[c->count].host = host;
    c->pairs[c->count++].kernel = kernel;
    return true;
}

static const ag_field *namesake(const ag_struct *type, const ag_field *field, size_t likely) {
    return likely < type->field_count && equal(type->fields[likely].name, field->name)
               ? &type->fields[likely]
               : field_named(type, field->name, strlen(field->name));
}

/* Such as "f32[3][3]". */
static const char *spell(const ag_field *field, char out[SPELLING_BYTES]) {
    int length =
        snprintf(out, SPELLING_BYTES, "%s%s", field->flags & AG_FIELD_TO_CONST ? "const " : "",
                 ag_type_name(field->type));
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

static void add_both_layouts(Text *out, const ag_struct *host, const ag_struct *kernel) {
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
}

/* Whether the kernel's field lies in a gap of the description that is more than padding. */
static bool was_left_out(const ag_struct *host, const ag_field *field) {
    size_t start = 0;
    for (size_t i = 0; i <= host->field_count; i++) {
        const ag_field *next = i < host->field_count ? &host->fields[i] : NULL;
        size_t end = next ? next->offset : host->size;
        if (field->offset >= start && field->offset + field_bytes(field) <= end)
            return round_up(start, next ? ag_type_alignment(next->type) : host->alignment) != end;
        start = next ? end + field_bytes(next) : end;
    }
    return false;
}

static bool same_element(const ag_field *host, const ag_field *kernel) {
    ag_type ours = type_base(host->type);
    ag_type theirs = type_base(kernel->type);
    if (type_depth(host->type) != type_depth(kernel->type))
        return false;
    /* A mirror would not bring back what the kernel wrote there. */
    if (host->counted_by && host->flags & ~kernel->flags & AG_FIELD_TO_CONST)
        return false;
    if ((host->flags | kernel->flags) & AG_FIELD_ENUM && ours != theirs)
        return (ours == AG_I32 && theirs == AG_U32) || (ours == AG_U32 && theirs == AG_I32);
    /* A generated declaration spells raw bytes so. */
    bool as_uchar = host->type == AG_BYTES && kernel->type == AG_U8;
    return ours == theirs || as_uchar || (ag_type_struct(ours) && ag_type_struct(theirs));
}

static bool same_kind(const ag_field *host, const ag_field *kernel) {
    if (!host->rank && ag_type_lanes(host->type) == 3 && kernel->type == ag_type_scalar(host->type))
        return kernel->rank == 1 && kernel->shape[0] == 3; /* CUDA C's unpadded 3-vector */
    return host->rank == kernel->rank && same_element(host, kernel) &&
           (!host->rank || memcmp(host->shape, kernel->shape, host->rank * sizeof(size_t)) == 0);
}

static bool fields_agree(Comparison *c, const ag_struct *host, const ag_struct *kernel) {
    char spellings[2][SPELLING_BYTES];
    for (size_t i = 0; i < host->field_count; i++) {
        const ag_field *ours = &host->fields[i];
        const ag_field *theirs = namesake(kernel, ours, i);
        if (!theirs) {
            text_printf(c->why, "the kernel's %s has no field '%s'", host->name, ours->name);
            return false;
        }
        if (ours->offset != theirs->offset || !same_kind(ours, theirs)) {
            text_printf(c->why,
                        "%s.%s is %s at offset %zu on the host, but %s at offset %zu in the kernel",
                        host->name, ours->name, spell(ours, spellings[0]), ours->offset,
                        spell(theirs, spellings[1]), theirs->offset);
            return false;
        }
        const ag_struct *inner = ag_type_struct(type_base(ours->type));
        if (inner && ours->type != theirs->type &&
            !add_pair(c, inner, ag_type_struct(type_base(theirs->type))))
            return false;
    }
    for (size_t i = 0; i < kernel->field_count; i++) {
        const ag_field *theirs = &kernel->fields[i];
        if (!namesake(host, theirs, i) && !was_left_out(host, theirs)) {
            text_printf(c->why, "the host's %s has no field '%s'", host->name, theirs->name);
            return false;
        }
    }
    if (host->size != kernel->size)
        text_printf(c->why, "%s is %zu bytes on the host, but %zu in the kernel", host->name,
                    host->size, kernel->size);
    return host->size == kernel->size;
}

bool layouts_agree(const ag_struct *host, const ag_struct *kernel, Text *why) {
    Comparison c = {.why = why};
    bool agree = host == kernel || add_pair(&c, host, kernel);
    for (size_t i = 0; agree && i < c.count; i++) {
        agree = fields_agree(&c, c.pairs[i].host, c.pairs[i].kernel);
        if (!agree)
            add_both_layouts(why, c.pairs[i].host, c.pairs[i].kernel);
    }
    free(c.pairs);
    return agree;
}
