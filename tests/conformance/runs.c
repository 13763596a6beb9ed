/* Folds by key and by segment, unique and partition, against loops in plain C. */
#include "support/support.h"

#include <math.h>
#include <stdlib.h>

DEVICE_SUITE(runs);

/* x -> scale * x + shift. Joining them doesn't commute. */
typedef struct {
    uint32_t scale, shift;
} Affine;
AG_DESCRIBE(Affine, AG_FIELD(scale), AG_FIELD(shift));

typedef struct {
    uint8_t level;
    int32_t cell[2];
} Place;
AG_DESCRIBE(Place, AG_FIELD(level), AG_FIELD(cell));

#define THEN "Affine c = {a.scale * b.scale, a.shift * b.scale + b.shift}; return c;"

static Affine then(Affine a, Affine b) {
    return (Affine){a.scale * b.scale, a.shift * b.scale + b.shift};
}

typedef struct Shape {
    uint64_t count, run; /* the second is a typical length */
} Shape;

/* False past the last. */
static bool get_shape(size_t index, Shape *shape) {
    uint64_t most = edge_sizes().most;
    const Shape list[] = {{most / 2, 3},        {0, 1},    {1, 1},
                          {most / 2, most / 5}, {4097, 1}, {9973, 200}};
    *shape = list[index % COUNT_OF(list)];
    return index < (getenv("ANYGPU_TEST_SMALL") ? 4 : COUNT_OF(list));
}

/* Keys come round again, so only neighbours make a run. */
static int32_t *random_keys(Shape shape) {
    int32_t *keys = ARENA_ARRAY(&scratch, int32_t, shape.count);
    for (uint64_t i = 1; i < shape.count; i++)
        keys[i] = (keys[i - 1] + !random_below(shape.run)) % 3;
    return keys;
}

static Affine *random_terms(uint64_t count) {
    Affine *terms = (Affine *)random_bytes(count * sizeof *terms);
    for (uint64_t i = 0; i < count; i++)
        terms[i].scale |= 1;
    return terms;
}

#define STARTS_WITH(buffer, values, count) \
    expect_contents(__FILE__, __LINE__, buffer, values, (count) * sizeof *(values))

Test(runs, a_reduction_by_key_gives_each_runs_key_and_sum) {
    Shape shape;
    for (size_t round = 0; get_shape(round, &shape); round++) {
        uint64_t count = shape.count;
        int32_t *keys = random_keys(shape);
        uint8_t *terms = random_bytes(count);
        int32_t *firsts = ARENA_ARRAY(&scratch, int32_t, count + 1);
        uint32_t *sums = ARENA_ARRAY(&scratch, uint32_t, count + 1);
        uint64_t runs = 0;
        for (uint64_t i = 0; i < count; i++) {
            runs += !i || keys[i] != keys[i - 1];
            firsts[runs - 1] = keys[i];
            sums[runs - 1] += terms[i];
        }
        uint64_t room = count > 5000 ? runs - 1 : runs + 1;
        const ag_fold_desc *desc =
            AG_FOLD(buffer_of(AG_U8, count, terms), zeros(AG_U32, room), AG_SUM,
                    .keys = buffer_of(AG_I32, count, keys), .run_keys = zeros(AG_I32, room),
                    .count = buffer_of(AG_U64, 1, "12345678"));
        OK(ag_reduce(desc));
        HOLDS(desc->count, uint64_t, runs);
        STARTS_WITH(desc->output, sums, room);
        STARTS_WITH(desc->run_keys, firsts, room);
    }
}

Test(runs, an_exclusive_scan_by_key_starts_each_run_from_the_initial_term) {
    const Affine initial = {3, 5};
    Shape shape;
    for (size_t round = 0; get_shape(round, &shape); round++) {
        uint64_t count = shape.count;
        int32_t *keys = random_keys(shape);
        Affine *terms = random_terms(count);
        Affine *wanted = ARENA_ARRAY(&scratch, Affine, count);
        for (uint64_t i = 0; i < count; i++)
            wanted[i] =
                i && keys[i] / 2 == keys[i - 1] / 2 ? then(wanted[i - 1], terms[i - 1]) : initial;
        ag_buffer both = buffer_of(AG_TYPE(Affine), count, terms);
        int32_t by = 2;
        OK(ag_scan_exclusive(AG_FOLD(both, both, .combine = THEN, .initial = &initial, AG_WITH(by),
                                     .keys = buffer_of(AG_I32, count, keys),
                                     .same = "a / by == b / by")));
        STARTS_WITH(both, wanted, count);
    }
}

Test(runs, segments_may_be_empty_and_leave_elements_out) {
    const Affine initial = {3, 5};
    Shape shape;
    for (size_t round = 0; get_shape(round, &shape); round++) {
        uint64_t count = shape.count;
        uint64_t segments = count / shape.run + 2;
        Affine *terms = random_terms(count);
        Affine *totals = ARENA_ARRAY(&scratch, Affine, segments);
        uint32_t *starts = ARENA_ARRAY(&scratch, uint32_t, segments + 1);
        starts[0] = count > 1;
        for (uint64_t s = 0; s < segments; s++) {
            uint64_t stop = starts[s] + random_below(2 * shape.run);
            starts[s + 1] = (uint32_t)(stop < count ? stop : count);
            totals[s] = initial;
            for (uint64_t i = starts[s]; i < starts[s + 1]; i++)
                totals[s] = then(totals[s], terms[i]);
        }
        ag_buffer output = zeros(AG_TYPE(Affine), segments);
        OK(ag_reduce(AG_FOLD(buffer_of(AG_TYPE(Affine), count, terms), output, .combine = THEN,
                             .initial = &initial,
                             .segments = buffer_of(AG_U32, segments + 1, starts))));
        STARTS_WITH(output, totals, segments);
    }
}

/* What lies before the first segment is a run too, and so is what lies after the last. */
Test(runs, a_scan_starts_afresh_in_each_segment) {
    Shape shape;
    for (size_t round = 0; get_shape(round, &shape); round++) {
        uint64_t count = shape.count;
        uint64_t bounds = count / shape.run + 1;
        uint8_t *terms = random_bytes(count);
        uint32_t *wanted = ARENA_ARRAY(&scratch, uint32_t, count);
        uint64_t *starts = ARENA_ARRAY(&scratch, uint64_t, bounds);
        for (uint64_t s = 0; s < bounds; s++)
            starts[s] = (s ? starts[s - 1] : 0) + random_below(2 * shape.run);
        for (uint64_t i = 0, next = 0; i < count; i++) {
            wanted[i] = terms[i] + (i ? wanted[i - 1] : 0);
            for (; next < bounds && starts[next] == i; next++)
                wanted[i] = terms[i];
        }
        ag_buffer output = zeros(AG_U32, count);
        OK(ag_scan_inclusive(AG_FOLD(buffer_of(AG_U8, count, terms), output, AG_SUM,
                                     .segments = buffer_of(AG_U64, bounds, starts))));
        STARTS_WITH(output, wanted, count);
    }
}

Test(runs, scans_and_indices_go_by_segment_too) {
    ag_buffer input = buffer_of(AG_F32, 6, (float[]){4, 1, 7, NAN, 7, 2});
    ag_buffer segments = buffer_of(AG_I64, 4, (int64_t[]){0, 2, 2, 5});
    ag_buffer places = zeros(AG_U64, 3);
    OK(ag_reduce(AG_FOLD(input, places, AG_ARGMAX, .segments = segments)));
    HOLDS(places, uint64_t, 0, UINT64_MAX, 2);
    OK(ag_scan_inclusive(AG_FOLD(input, input, AG_MAX, .segments = segments)));
    HOLDS(input, float, 4, 4, 7, 7, 7, 2);
}

Test(runs, unique_keeps_the_first_of_equal_neighbours_whatever_their_padding) {
    Shape shape;
    for (size_t round = 0; get_shape(round, &shape); round++) {
        uint64_t count = shape.count;
        int32_t *keys = random_keys(shape);
        Place *places = (Place *)random_bytes(count * sizeof *places);
        Place *wanted = ARENA_ARRAY(&scratch, Place, count);
        uint64_t runs = 0;
        for (uint64_t i = 0; i < count; i++) {
            places[i].level = keys[i] == 1;
            places[i].cell[0] = 9;
            places[i].cell[1] = keys[i] == 2;
            if (!i || keys[i] != keys[i - 1])
                wanted[runs++] = places[i];
        }
        const ag_select_desc *desc = AG_SELECT(buffer_of(AG_TYPE(Place), count, places),
                                               zeros(AG_TYPE(Place), count), zeros(AG_U64, 1));
        OK(ag_unique(desc));
        HOLDS(desc->count, uint64_t, runs);
        OK(ag_buffer_read(desc->output, 0, count, places));
        for (uint64_t i = 0; i < runs; i++)
            cr_assert(places[i].level == wanted[i].level && places[i].cell[1] == wanted[i].cell[1]);
    }
}

Test(runs, a_partition_keeps_the_order_on_both_sides) {
    Shape shape;
    for (size_t round = 0; get_shape(round, &shape); round++) {
        uint64_t count = shape.count;
        uint32_t *values = (uint32_t *)random_bytes(count * sizeof *values);
        uint32_t *wanted = ARENA_ARRAY(&scratch, uint32_t, count);
        uint32_t every = (uint32_t)shape.run;
        uint64_t placed = 0;
        uint64_t chosen = 0;
        for (int side = 0; side < 2; side++) {
            chosen = placed;
            for (uint64_t i = 0; i < count; i++)
                if ((values[i] % every == 0) == side)
                    wanted[placed++] = values[i];
        }
        const ag_select_desc *desc =
            AG_SELECT(buffer_of(AG_U32, count, values), zeros(AG_U32, count), zeros(AG_U64, 1),
                      "x % every", AG_WITH(every));
        OK(ag_partition(desc));
        HOLDS(desc->count, uint64_t, chosen);
        STARTS_WITH(desc->output, wanted, count);
    }
}

Test(runs, mistakes_are_named) {
    ag_buffer x = zeros(AG_I32, 4);
    ag_buffer y = zeros(AG_I32, 4);
    ag_buffer keys = zeros(AG_I32, 4);
    ag_buffer count = zeros(AG_U64, 1);
    FAILS(ag_reduce(AG_FOLD(x, y, AG_SUM, .keys = keys)), AG_ERROR_HANDLE, "'count'");
    FAILS(ag_reduce(AG_FOLD(x, y, AG_SUM, .keys = zeros(AG_I32, 3), .count = count)),
          AG_ERROR_RANGE, "4 elements and 3 keys");
    FAILS(ag_reduce(AG_FOLD(x, y, AG_SUM, .keys = keys, .segments = keys)), AG_ERROR_INVALID,
          "both");
    FAILS(ag_reduce(AG_FOLD(x, y, AG_SUM, .count = count)), AG_ERROR_INVALID,
          "a reduction by `keys`");
    FAILS(ag_reduce(AG_FOLD(x, y, .combine = "a * b", .segments = keys)), AG_ERROR_INVALID,
          "needs `initial`");
    FAILS(ag_reduce(AG_FOLD(x, y, AG_SUM, .segments = zeros(AG_U32, 6))), AG_ERROR_RANGE,
          "needs 5");
    FAILS(ag_scan_inclusive(AG_FOLD(x, keys, AG_SUM, .keys = keys)), AG_ERROR_INVALID, "overlap");
    FAILS(ag_scan_inclusive(AG_FOLD(x, y, AG_SUM, .keys = keys, .same = "a == c")), AG_ERROR_BUILD,
          "same:1");
    FAILS(ag_reduce(AG_FOLD(x, y, AG_SUM, .segments = keys, .same = "a == b")), AG_ERROR_INVALID,
          "`same` is for `keys`");
    FAILS(ag_unique(AG_SELECT(x, y, count, "x > 0")), AG_ERROR_INVALID, "`same`");
    FAILS(ag_partition(AG_SELECT(x, zeros(AG_I32, 3), count, "x > 0")), AG_ERROR_RANGE, "needs 4");
}
