/* Maps, reductions, scans and selections, against plain loops. */
#include "support/support.h"

#include <math.h>
#include <stdlib.h>

DEVICE_SUITE(folds);

static ag_buffer part_of(ag_buffer buffer, uint64_t first, uint64_t count) {
    ag_buffer slice;
    OK(ag_buffer_slice(buffer, first, count, NULL, &slice));
    return slice;
}

typedef struct {
    float scale;
    const float *table;
} Grade;
AG_DESCRIBE(Grade, AG_FIELD(scale), AG_FIELD(table));

Test(folds, a_map_names_buffers_numbers_and_structs) {
    ag_buffer y = buffer_of(AG_F32, 4, (float[]){10, 20, 30, 40});
    ag_buffer x = buffer_of(AG_U8, 3, (uint8_t[]){1, 0, 1});
    ag_buffer out = part_of(y, 0, 3);
    ag_arg grade =
        AG_VALUE(Grade, &(Grade){2, ag_address(buffer_of(AG_F32, 2, (float[]){0.5F, 0.25F}))});
    for (int count = 100; count <= 200; count += 100)
        OK(ag_map(AG_MAP(
                .code =
                    "out[i] += twice(count) + grade.scale * grade.table[x[i]] // and no semicolon",
                .preamble = "int twice(int n) { return 2 * n; }", AG_WITH(count, out, x, grade))));
    HOLDS(y, float, 611, 622, 631, 40);
    FAILS(ag_map(AG_MAP(.code = "y[i] = x [ i ]", AG_WITH(y, x))), AG_ERROR_RANGE,
          "ag_map: 'x' holds 3 elements, and needs 4");
    OK(ag_map(AG_MAP(.code = "y[i] = x[i % 3]; /* not x[i] */", AG_WITH(y, x))));
    HOLDS(y, float, 1, 0, 1, 1);
}

Test(folds, a_map_may_name_one_buffer_twice) {
    ag_buffer x = zeros(AG_I32, 3000);
    ag_buffer y = part_of(x, 0, 3000);
    OK(ag_map(AG_MAP(.code = "x[i] = 1; y[i] += 2; x[i] *= 5", AG_WITH(x, y))));
    HOLDS(x, int32_t, 15, 15);
}

Test(folds, a_map_reaches_each_element_once) {
    uint32_t *got = ARENA_ARRAY(&scratch, uint32_t, 2001);
    ag_buffer all = zeros(AG_U32, 2001);
    const uint64_t counts[] = {0, 1, 255, 257, 512, 513, 1999};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        ag_buffer x = part_of(all, 1, counts[i]);
        OK(ag_map(AG_MAP(.code = "x[i] += i + 1", AG_WITH(x))));
    }
    OK(ag_buffer_read(all, 0, 2001, got));
    for (uint32_t at = 0; at < 2001; at++) {
        uint32_t visits = 0;
        for (size_t i = 0; i < COUNT_OF(counts); i++)
            visits += at <= counts[i];
        cr_assert_eq(got[at], at * visits, "at %u", at);
    }
}

/* x -> scale * x + shift. Their composition is associative, and far from commutative. */
typedef struct {
    uint32_t scale, shift, count;
} Line;
AG_DESCRIBE(Line, AG_FIELD(scale), AG_FIELD(shift), AG_FIELD(count));

static const char compose[] =
    "Line l = {a.scale * b.scale, a.shift * b.scale + b.shift, a.count + b.count};\nreturn l;";

static Line composed(Line a, Line b) {
    return (Line){a.scale * b.scale, a.shift * b.scale + b.shift, a.count + b.count};
}

/* The output has a guard after it. Odd rounds start where packs aren't aligned. */
static void check_lines(ag_status (*fold)(const ag_fold_desc *), const Line *initial,
                        bool is_repeatable) {
    const Sizes sizes = edge_sizes();
    Line *lines = (Line *)random_bytes((sizes.most + 1) * sizeof(Line));
    Line *got = ARENA_ARRAY(&scratch, Line, sizes.most + 2);
    for (size_t i = 0; i <= sizes.most; i++)
        lines[i].scale |= 1;
    ag_buffer input = buffer_of(AG_TYPE(Line), sizes.most + 1, lines);
    ag_buffer output = buffer_of(AG_TYPE(Line), sizes.most + 2, NULL);
    for (size_t round = 0; round < sizes.count; round++) {
        uint64_t count = sizes.items[round];
        uint64_t results = fold == ag_reduce ? 1 : count;
        if (!count && !initial)
            continue;
        OK(ag_buffer_fill(output, results, 1, &(Line){0}));
        OK(fold(AG_FOLD(.input = part_of(input, round % 2, count), .output = output,
                        .combine = compose, .initial = initial, .is_repeatable = is_repeatable)));
        OK(ag_buffer_read(output, 0, results + 1, got));
        Line total = initial ? *initial : (Line){1, 0, 0};
        for (uint64_t i = 0; i < count; i++) {
            Line next = composed(total, lines[round % 2 + i]);
            if (fold != ag_reduce &&
                memcmp(&got[i], fold == ag_scan_inclusive ? &next : &total, sizeof total) != 0)
                cr_assert_fail("element %zu of %zu", (size_t)i, (size_t)count);
            total = next;
        }
        cr_assert(!got[results].scale &&
                      (fold != ag_reduce || memcmp(got, &total, sizeof total) == 0),
                  "%zu elements", (size_t)count);
    }
}

Test(folds, a_reduction_keeps_the_order_of_its_terms) {
    check_lines(ag_reduce, &(Line){3, 5, 7}, false);
}

Test(folds, an_inclusive_scan_keeps_the_order_of_its_terms) {
    check_lines(ag_scan_inclusive, NULL, false);
}

Test(folds, so_does_an_exclusive_one_from_its_initial_term) {
    check_lines(ag_scan_exclusive, &(Line){3, 5, 7}, false);
}

Test(folds, and_a_repeatable_one) {
    check_lines(ag_scan_inclusive, &(Line){3, 5, 7}, true);
}

Test(folds, sums_and_scans_in_place_are_exact_at_every_edge) {
    const Sizes sizes = edge_sizes();
    const uint32_t *words = (const uint32_t *)random_bytes(sizes.most * sizeof *words);
    uint32_t *got = ARENA_ARRAY(&scratch, uint32_t, sizes.most);
    ag_buffer sum = zeros(AG_U64, 1);
    for (size_t round = 0; round < sizes.count; round++) {
        uint64_t count = sizes.items[round];
        uint64_t total = 0;
        ag_buffer x = buffer_of(AG_U32, count, words);
        OK(ag_reduce(AG_FOLD(.input = x, .output = sum, .op = AG_SUM)));
        OK(ag_scan_inclusive(AG_FOLD(.input = x, .output = x, .op = AG_SUM)));
        OK(ag_buffer_read(x, 0, count, got));
        for (uint64_t i = 0; i < count; i++)
            if (got[i] != (uint32_t)(total += words[i]))
                cr_assert_fail("element %zu of %zu", (size_t)i, (size_t)count);
        HOLDS(sum, uint64_t, total);
        OK(ag_buffer_destroy(x));
    }
}

Test(folds, a_selection_keeps_order_and_counts_past_its_room) {
    const Sizes sizes = edge_sizes();
    const Line *lines = (const Line *)random_bytes(sizes.most * sizeof(Line));
    Line *got = ARENA_ARRAY(&scratch, Line, sizes.most + 1);
    ag_buffer input = buffer_of(AG_TYPE(Line), sizes.most, lines);
    ag_buffer output = buffer_of(AG_TYPE(Line), sizes.most + 1, NULL);
    ag_buffer selected = zeros(AG_U64, 1);
    for (size_t round = 0; round < sizes.count; round++) {
        uint64_t count = sizes.items[round];
        uint64_t room = round % 3 ? count : count / 8;
        uint32_t mask = (uint32_t[]){0x100, ~0U, 0, 0x30}[round % 4];
        uint64_t kept = 0;
        OK(ag_buffer_fill(output, room, 1, &(Line){0}));
        OK(ag_select(AG_SELECT(.input = part_of(input, 0, count),
                               .output = part_of(output, 0, room), .count = selected,
                               .where = "(x.shift + i) & mask", AG_WITH(mask))));
        OK(ag_buffer_read(output, 0, room + 1, got));
        for (uint64_t i = 0; i < count; i++)
            if ((lines[i].shift + i) & mask && kept++ < room &&
                memcmp(&got[kept - 1], &lines[i], sizeof(Line)) != 0)
                cr_assert_fail("element %zu of %zu", (size_t)i, (size_t)count);
        HOLDS(selected, uint64_t, kept);
        cr_assert_eq(got[room].scale, 0);
    }
}

Test(folds, a_nan_loses_and_the_first_of_equals_wins) {
    enum { COUNT = 9001 };
    float *values = ARENA_ARRAY(&scratch, float, COUNT);
    for (size_t i = 0; i < COUNT; i++)
        values[i] = i % 7 ? (float)random_below(100) : NAN;
    values[4100] = values[8000] = values[4103] = -1;
    values[COUNT - 1] = 100;
    ag_buffer x = buffer_of(AG_F32, COUNT, values);
    ag_buffer index = zeros(AG_U64, 1);
    ag_buffer least = zeros(AG_F32, 1);
    const uint64_t counts[] = {COUNT, 1, 0};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        OK(ag_reduce(AG_FOLD(.input = part_of(x, 0, counts[i]), .output = index, .op = AG_ARGMIN)));
        HOLDS(index, uint64_t, (uint64_t[]){4100, 0, UINT64_MAX}[i]);
    }
    OK(ag_reduce(AG_FOLD(.input = x, .output = index, .op = AG_ARGMAX,
                         .map = "x == x ? (short)x : 0", .key_type = AG_I16)));
    HOLDS(index, uint64_t, COUNT - 1);
    OK(ag_reduce(AG_FOLD(.input = x, .output = least, .op = AG_MIN)));
    HOLDS(least, float, -1);
}

typedef struct {
    int16_t cells[2][2];
    float corner[4];
    uint8_t level;
} Mixed;
AG_DESCRIBE(Mixed, AG_FIELD(cells), AG_VECTOR_FIELD(corner, 4), AG_FIELD(level));

Test(folds, built_in_operators_take_structs_vectors_and_halves_apart) {
    const Mixed mixed[] = {
        {{{1, -2}, {3, 4}}, {1, 2, 3, 4}, 9}, {{{0, -1}, {5, -4}}, {4, 3, 2, 1}, 8}, {{{0}}}};
    Mixed got[3];
    ag_buffer output = zeros(AG_TYPE(Mixed), 3);
    OK(ag_scan_exclusive(
        AG_FOLD(.input = buffer_of(AG_TYPE(Mixed), 3, mixed), .output = output, .op = AG_MAX)));
    OK(ag_buffer_read(output, 0, 3, got));
    cr_assert(got[0].cells[1][1] == INT16_MIN && got[0].corner[3] == -INFINITY &&
              got[0].level == 0);
    cr_assert(got[2].cells[0][1] == -1 && got[2].cells[1][0] == 5 && got[2].corner[0] == 4 &&
              got[2].corner[2] == 3 && got[2].level == 9);
    ag_buffer pair = zeros(AG_VECTOR(AG_F32, 2), 1);
    OK(ag_reduce(AG_FOLD(.input = buffer_of(AG_VECTOR(AG_F16, 2), 2,
                                            (uint16_t[]){0x3c00, 0x4000, 0x3800, 0xc400}),
                         .output = pair, .op = AG_SUM, .initial = (float[]){10, 20})));
    HOLDS(pair, float, 11.5F, 18);
}

typedef struct {
    uint64_t bins[25];
    char last;
} Histogram;
AG_DESCRIBE(Histogram, AG_FIELD(bins), AG_FIELD(last));

Test(folds, a_term_may_be_far_larger_than_an_element_and_declared_by_the_preamble) {
    enum { COUNT = 5003 };
    const unsigned char *bytes = random_bytes(COUNT);
    Histogram wanted = {.last = (char)bytes[COUNT - 1]};
    Histogram got;
    for (size_t i = 0; i < COUNT; i++)
        wanted.bins[bytes[i] % 25]++;
    ag_buffer output = zeros(AG_TYPE(Histogram), 1);
    OK(ag_reduce(AG_FOLD(
            .input = buffer_of(AG_U8, COUNT, bytes), .output = output, .map = "one(x)",
            .combine = "for (int k = 0; k < 25; k++) b.bins[k] += a.bins[k]; return b;",
            .preamble =
                "typedef struct { ulong bins[25]; char last; } Histogram;\n"
                "Histogram one(uchar x) { Histogram h; for (int k = 0; k < 25; k++) h.bins[k] = k == x % 25; h.last = x; return h; }")));
    OK(ag_buffer_read(output, 0, 1, &got));
    cr_assert(memcmp(got.bins, wanted.bins, sizeof got.bins) == 0 && got.last == wanted.last);
}

Test(folds, elements_may_hold_pointers) {
    ag_buffer table;
    if (!device->has_addressable_buffers)
        cr_skip_test("this needs addressable buffers");
    OK(ag_buffer_create_addressable(gpu, AG_F32, 2, (float[]){10, 100}, &table));
    const float *first = ag_address(table);
    ag_buffer grades = buffer_of(AG_TYPE(Grade), 2, (Grade[]){{3, first}, {2, first + 1}});
    ag_buffer sums = zeros(AG_F32, 2);
    OK(ag_sort(AG_SORT(.keys = grades, .field = "scale")));
    OK(ag_scan_inclusive(
        AG_FOLD(.input = grades, .output = sums, .op = AG_SUM, .map = "worth(x)",
                .preamble = "float worth(Grade g) { return g.scale * *g.table; }")));
    HOLDS(sums, float, 200, 230);
}

Test(folds, a_float_sum_has_the_same_bits_every_time_and_little_scratch) {
    const uint64_t count = edge_sizes().most;
    float *values = ARENA_ARRAY(&scratch, float, count);
    double exact = 0;
    for (size_t i = 0; i < count; i++)
        exact += values[i] = (float)random_below(1 << 24) / (1 << 20);
    ag_buffer x = buffer_of(AG_F32, count, values);
    ag_buffer sum = zeros(AG_F32, 1);
    float first;
    OK(ag_pool_limit(gpu, 0));
    uint64_t before = pool_info().peak_bytes;
    OK(ag_reduce(AG_FOLD(.input = x, .output = sum, .op = AG_SUM)));
    OK(ag_buffer_read(sum, 0, 1, &first));
    cr_assert(fabs(first - exact) < 1e-5 * exact, "%.9g against %.9g", first, exact);
    for (int round = 0; round < 5; round++) {
        OK(ag_reduce(AG_FOLD(.input = x, .output = sum, .op = AG_SUM)));
        HOLDS(sum, float, first);
    }
    OK(ag_scan_inclusive(AG_FOLD(.input = x, .output = x, .op = AG_SUM)));
    cr_assert_lt(pool_info().peak_bytes - before, count * sizeof(float) / 100);
}

Test(folds, are_recorded_in_a_graph_with_their_scratch) {
    enum { COUNT = 20011 };
    ag_graph graph;
    ag_queue queue;
    ag_buffer x = zeros(AG_U32, COUNT);
    ag_buffer sum = zeros(AG_U64, 1);
    OK(ag_graph_create(gpu, &graph, &queue));
    OK(ag_map(AG_MAP(.code = "x[i] = x[i] == 0 ? 1 : 2", AG_WITH(x), .queue = queue)));
    OK(ag_scan_inclusive(AG_FOLD(.input = x, .output = x, .op = AG_SUM, .queue = queue)));
    OK(ag_reduce(AG_FOLD(.input = x, .output = sum, .op = AG_SUM, .queue = queue)));
    OK(ag_sort(AG_SORT(.keys = x, .descending = true, .queue = queue)));
    HOLDS(x, uint32_t, 0);
    for (uint32_t step = 1; step <= 2; step++) {
        OK(ag_graph_replay(graph, default_queue()));
        HOLDS(sum, uint64_t, (uint64_t)step * COUNT * (COUNT + 1) / 2);
        HOLDS(x, uint32_t, step * COUNT, step * (COUNT - 1));
    }
}

Test(folds, a_snippets_error_points_into_it) {
    ag_buffer x = zeros(AG_I32, 4);
    FAILS(ag_map(AG_MAP(.code = "x[i] = 1;\nx[i] = oops;", AG_WITH(x))), AG_ERROR_BUILD,
          "code:2:", "oops");
    FAILS(ag_reduce(AG_FOLD(.input = x, .output = x, .combine = "a +\n\n c")), AG_ERROR_BUILD,
          "ag_reduce: ", "combine:3:");
    cr_assert(!strstr(ag_error_message(), "<generated code>"), "%s", ag_error_message());
    FAILS(ag_reduce(AG_FOLD(.input = x, .output = x, .op = AG_SUM, .map = "x +")), AG_ERROR_BUILD,
          "map:1:");
    FAILS(ag_scan_inclusive(AG_FOLD(.input = x, .output = x, .op = AG_SUM,
                                    .preamble = "\nint f() { return g; }")),
          AG_ERROR_BUILD, "preamble:2:");
    FAILS(ag_select(AG_SELECT(.input = x, .output = zeros(AG_I32, 1), .count = zeros(AG_U64, 1),
                              .where = "y")),
          AG_ERROR_BUILD, "where:1:");
}

Test(folds, mistakes_are_refused_before_anything_runs) {
    ag_buffer x = buffer_of(AG_I32, 4, (int32_t[]){1, 2, 3, 4});
    ag_buffer lines = zeros(AG_TYPE(Line), 1);
    ag_buffer odd;
    int i = 0;
    OK(ag_buffer_slice(zeros(AG_BYTES, 9), 1, 2, AG_I32, &odd));
    FAILS(ag_reduce(AG_FOLD(.input = x, .op = AG_SUM)), AG_ERROR_HANDLE, "'output' is unusable");
    FAILS(ag_reduce(AG_FOLD(.input = odd, .output = x, .op = AG_SUM)), AG_ERROR_ARGUMENT,
          "starts at byte 1");
    FAILS(ag_reduce(AG_FOLD(.input = x, .output = x)), AG_ERROR_INVALID, "either `op`");
    FAILS(ag_reduce(AG_FOLD(.input = lines, .output = x, .op = AG_SUM)), AG_ERROR_INVALID,
          "needs a `map`");
    FAILS(ag_reduce(AG_FOLD(.input = x, .output = x, .op = AG_ARGMIN)), AG_ERROR_INVALID, "u64");
    FAILS(ag_reduce(AG_FOLD(.input = zeros(AG_TYPE(Grade), 1), .output = zeros(AG_TYPE(Grade), 1),
                            .op = AG_SUM)),
          AG_ERROR_INVALID, "output.table");
    FAILS(ag_reduce(AG_FOLD(.input = part_of(x, 0, 0), .output = x, .combine = "a")),
          AG_ERROR_INVALID, "needs `initial`");
    FAILS(ag_scan_exclusive(AG_FOLD(.input = x, .output = x, .combine = "a")), AG_ERROR_INVALID,
          "needs `initial`");
    FAILS(ag_scan_inclusive(AG_FOLD(.input = x, .output = part_of(x, 0, 3), .op = AG_SUM)),
          AG_ERROR_RANGE, "needs 4");
    FAILS(ag_scan_inclusive(
              AG_FOLD(.input = part_of(x, 0, 3), .output = part_of(x, 1, 3), .op = AG_SUM)),
          AG_ERROR_INVALID, "overlap");
    FAILS(ag_select(AG_SELECT(.input = x, .output = x, .count = zeros(AG_U64, 1), .where = "x")),
          AG_ERROR_INVALID, "overlap");
    FAILS(ag_select(AG_SELECT(.input = x, .output = lines, .count = x, .where = "x")),
          AG_ERROR_INVALID, "count of u64");
    FAILS(ag_map(AG_MAP(.code = "x[i] = 0", AG_WITH(x, i))), AG_ERROR_INVALID, "name 'i'");
    FAILS(ag_map(AG_MAP(.code = "x[i] = 0", AG_WITH(part_of(x, 0, 1)))), AG_ERROR_INVALID,
          "identifier");
    FAILS(ag_reduce(AG_FOLD(.input = x, .output = x, .combine = "a *= 2; a + b")), AG_ERROR_INVALID,
          "needs a `return`");
    FAILS(ag_map(AG_MAP(.code = " ; ", AG_WITH(x))), AG_ERROR_INVALID, "'code' is empty");
    FAILS(ag_map(AG_MAP(.code = "1")), AG_ERROR_INVALID, "needs a buffer");
    HOLDS(x, int32_t, 1, 2, 3, 4);
}

Test(folds, work_past_2_to_the_32_elements) {
    const uint64_t count = (UINT64_C(1) << 32) + 12345;
    if (device->type != AG_DEVICE_GPU || device->memory_bytes < 8 * count ||
        getenv("ANYGPU_TEST_SMALL"))
        cr_skip_test("this needs a GPU with 32 GiB");
    ag_buffer x = buffer_of(AG_U8, count, NULL);
    ag_buffer y = buffer_of(AG_U8, count, NULL);
    ag_buffer result = zeros(AG_U64, 1);
    OK(ag_map(AG_MAP(.code = "x[i] = i == 0x100000005 ? 0 : i % 2 ? 9 : 1", AG_WITH(x))));
    OK(ag_reduce(AG_FOLD(.input = x, .output = result, .op = AG_SUM)));
    uint64_t sum = count / 2 * 10 + 1 - 9;
    HOLDS(result, uint64_t, sum);
    OK(ag_reduce(AG_FOLD(.input = x, .output = result, .op = AG_ARGMIN)));
    HOLDS(result, uint64_t, 0x100000005);
    OK(ag_scan_inclusive(AG_FOLD(.input = x, .output = y, .op = AG_SUM)));
    HOLDS(part_of(y, count - 2, 2), uint8_t, (uint8_t)(sum - 1), (uint8_t)sum);
    OK(ag_select(AG_SELECT(.input = x, .output = y, .count = result, .where = "x")));
    HOLDS(result, uint64_t, count - 1);
    HOLDS(part_of(y, 0x100000003, 4), uint8_t, 9, 1, 1, 9);
    OK(ag_sort(AG_SORT(.keys = x, .sorted_keys = y)));
    OK(ag_reduce(AG_FOLD(.input = y, .output = result, .op = AG_SUM,
                         .map = "x == (!i ? 0 : i <= count / 2 + 1 ? 1 : 9)", AG_WITH(count))));
    HOLDS(result, uint64_t, count);
}

Test(folds, a_maps_own_type_is_told_and_is_the_default_key) {
    const struct {
        const char *map;
        ag_type type;
    } cases[] = {{NULL, AG_I8},
                 {"x", AG_I8},
                 {"(uchar)x;", AG_U8},
                 {"(short)x", AG_I16},
                 {"x > 0 // a comment", AG_I32},
                 {"abs(x + 1)", AG_U32},
                 {"x * 2L", AG_I64},
                 {"i", AG_U64},
                 {"(bool)x", AG_BOOL},
                 {"x * w", AG_F32},
                 {"if (x) return 1; else { const float y = x; return y /* ; */; }", AG_F32},
                 {"\n#if 0\nreturn 0.5f;\n#endif\nreturn 1u;", AG_U32},
                 {"(float2)(x)", NULL},
                 {"x +", NULL}};
    ag_buffer x = buffer_of(AG_I8, 4, (int8_t[]){1, -100, 3, 2});
    ag_buffer index = zeros(AG_U64, 1);
    float w = 0.1F;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ag_type type;
        OK(ag_fold_map_type(AG_FOLD(.input = x, .map = cases[i].map, AG_WITH(w)), &type));
        cr_expect_eq(type, cases[i].type, "%s is %s", cases[i].map, ag_type_name(type));
    }
    FAILS(ag_fold_map_type(AG_FOLD(.map = "x"), &(ag_type){0}), AG_ERROR_HANDLE, "'input'");
    OK(ag_reduce(
        AG_FOLD(.input = x, .output = index, .op = AG_ARGMAX, .map = "x * w", AG_WITH(w))));
    HOLDS(index, uint64_t, 2);
    OK(ag_reduce(AG_FOLD(.input = x, .output = index, .op = AG_ARGMIN, .map = "x * 64 * i")));
    HOLDS(index, uint64_t, 1);
}
