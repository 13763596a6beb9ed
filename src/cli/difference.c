#include "cli/difference.h"

#include "cli/numbers.h"
#include "cli/repack.h"

#include <math.h>

/* One field's numbers: where they start in an element, once for each struct that has them. */
typedef LIST(uint64_t) Offsets;

typedef struct Comparison {
    const NpyArray *a, *b;
    Difference largest;
} Comparison;

static long double gap_between(long double x, long double y) {
    return x == y || (isnan(x) && isnan(y)) ? 0
           : isfinite(x) && isfinite(y)     ? fabsl(x - y)
                                            : INFINITY;
}

static void compare_numbers(Comparison *c, ag_type scalar, Offsets offsets, const char *field) {
    Difference worst = {.field = field};
    bool is_float = ag_type_name(scalar)[0] == 'f';
    int digits = !is_float ? 20 : scalar == AG_F64 ? 17 : 9;
    long double widest = 0;
    long double scale = 0;
    for (uint64_t element = 0; element < c->a->shape.count; element++) {
        for (size_t i = 0; i < offsets.count; i++) {
            uint64_t at = element * c->a->type.size + offsets.items[i];
            long double values[] = {number_at(scalar, c->a->data + at),
                                    number_at(scalar, c->b->data + at)};
            for (size_t side = 0; side < 2; side++)
                scale = isfinite(values[side]) && fabsl(values[side]) > scale ? fabsl(values[side])
                                                                              : scale;
            if (gap_between(values[0], values[1]) > widest) {
                widest = gap_between(values[0], values[1]);
                worst = (Difference){0, {values[0], values[1]}, element, digits, field};
            }
        }
    }
    worst.measure = (double)(is_float && scale > 0 ? widest / scale : widest);
    if (worst.measure > c->largest.measure)
        c->largest = worst;
}

static Offsets spread(Offsets starts, uint64_t offset, uint64_t count, uint64_t step) {
    Offsets all = {0};
    for (size_t start = 0; start < starts.count; start++)
        for (uint64_t i = 0; i < count; i++)
            LIST_PUSH(&memory, all, starts.items[start] + offset + i * step);
    return all;
}

static void compare_type(Comparison *c, const NpyType *type, Offsets starts, const char *path) {
    ag_type scalar = npy_scalar(type);
    if (scalar)
        compare_numbers(c, scalar,
                        spread(starts, 0, type->size / ag_type_size(scalar), ag_type_size(scalar)),
                        path);
    for (const NpyField *field = type->fields.items; field < LIST_END(type->fields); field++)
        if (*field->name)
            compare_type(c, &field->type,
                         spread(starts, field->offset, field->shape.count, field->type.size),
                         arena_printf(&memory, "%s.%s", path, field->name));
}

Difference largest_difference(const NpyArray *a, const NpyArray *b) {
    Comparison comparison = {a, b, {.field = ""}};
    compare_type(&comparison, &a->type, (Offsets){(uint64_t[]){0}, 1}, "");
    return comparison.largest;
}
