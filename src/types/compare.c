/* Compares the host's description of a struct with the kernel's declaration of it. */
#include "types/type.h"

enum { COLUMN = 40 };

typedef struct Pair {
    const ag_struct *host, *kernel;
} Pair;

typedef struct Comparison {
    Pair outermost;
    Text *why;
    Arena *arena;
    LIST(Pair) pairs; /* to compare. Pointers lead to more, and may lead back. */
    bool agrees;
} Comparison;

static void add_pair(Comparison *c, Pair pair) {
    for (size_t i = 0; i < c->pairs.count; i++)
        if (c->pairs.items[i].host == pair.host && c->pairs.items[i].kernel == pair.kernel)
            return;
    LIST_PUSH(c->arena, c->pairs, pair);
}

/* Such as "f32[3][3]". */
static void add_spelling(Text *out, const ag_field *field) {
    text_printf(out, "%s%s", field->flags & AG_FIELD_TO_CONST ? "const " : "",
                ag_type_name(field->type));
    field_add_shape(field, out);
}

static void add_place(Text *out, const ag_field *field) {
    text_printf(out, " at offset %zu", field->offset);
    if (field_width(field))
        text_printf(out, ", bit %u,", AG_FIRST_BIT(field->flags));
    else if (field->flags & AG_FIELD_BITS)
        text_add(out, ", among which its bits can't be placed,");
}

static void add_cell(Text *out, const ag_struct *type, size_t row) {
    if (row < type->field_count) {
        text_printf(out, "%4zu  ", type->fields[row].offset);
        add_spelling(out, &type->fields[row]);
        text_printf(out, " %s", type->fields[row].name);
    } else if (row == type->field_count) {
        text_printf(out, "%4zu  bytes in all", type->size);
    }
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
    if ((host->flags ^ kernel->flags) & AG_BITS_AT(0xff, 0xff))
        return false;
    if (host->type == AG_BYTES && field_takes_raw_bytes(kernel))
        return host->size == kernel->size;
    if (!host->rank && ag_type_lanes(host->type) == 3 && kernel->type == ag_type_scalar(host->type))
        return kernel->rank == 1 && kernel->shape[0] == 3; /* CUDA C's unpadded 3-vector */
    return host->rank == kernel->rank && same_element(host, kernel) &&
           (!host->rank || memcmp(host->shape, kernel->shape, host->rank * sizeof(size_t)) == 0);
}

/* OpenCL C can't declare the host's bit-field, so its struct may have padding there. */
static bool passes_unseen(const ag_field *host, const ag_struct *kernel) {
    bool passes = host->flags & AG_FIELD_BITS;
    for (size_t i = 0; passes && i < kernel->field_count; i++) {
        const ag_field *theirs = &kernel->fields[i];
        passes =
            !(theirs->flags & AG_FIELD_BITS) &&
            ((host->flags | theirs->flags) & AG_FIELD_IN_UNION || !fields_overlap(host, theirs));
    }
    return passes;
}

static bool fields_agree(Comparison *c, const ag_struct *host, const ag_struct *kernel) {
    for (size_t i = 0; i < host->field_count; i++) {
        const ag_field *ours = &host->fields[i];
        const ag_field *theirs = field_namesake(kernel, ours, i);
        if (!theirs && passes_unseen(ours, kernel))
            continue;
        if (!theirs) {
            text_printf(c->why, "the kernel's %s has no field '%s'", host->name, ours->name);
            return false;
        }
        if (ours->offset != theirs->offset || !same_kind(ours, theirs)) {
            text_printf(c->why, "%s.%s is ", host->name, ours->name);
            add_spelling(c->why, ours);
            add_place(c->why, ours);
            text_add(c->why, " on the host, but ");
            add_spelling(c->why, theirs);
            add_place(c->why, theirs);
            text_add(c->why, " in the kernel");
            return false;
        }
        const ag_struct *inner = ag_type_struct(type_base(ours->type));
        if (inner && ours->type != theirs->type)
            add_pair(c, (Pair){inner, ag_type_struct(type_base(theirs->type))});
    }
    for (size_t i = 0; i < kernel->field_count; i++) {
        const ag_field *theirs = &kernel->fields[i];
        if (!field_namesake(host, theirs, i) && !field_is_optional(theirs) &&
            !lies_in_left_out_gap(host, theirs)) {
            text_printf(c->why, "the host's %s has no field '%s'", host->name, theirs->name);
            return false;
        }
    }
    if (host->size != kernel->size)
        text_printf(c->why, "%s is %zu bytes on the host, but %zu in the kernel", host->name,
                    host->size, kernel->size);
    return host->size == kernel->size;
}

static void compare_all(Arena *arena, void *job) {
    Comparison *c = job;
    c->arena = arena;
    add_pair(c, c->outermost);
    for (size_t done = 0; done < c->pairs.count; done++) {
        Pair pair = c->pairs.items[done];
        if (!fields_agree(c, pair.host, pair.kernel)) {
            add_both_layouts(c->why, pair.host, pair.kernel);
            return;
        }
    }
    c->agrees = true;
}

bool layouts_agree(const ag_struct *host, const ag_struct *kernel, Text *why) {
    Comparison c = {{host, kernel}, why};
    if (host == kernel)
        return true;
    if (!with_scratch(compare_all, &c))
        text_add(why, "out of host memory");
    return c.agrees;
}
