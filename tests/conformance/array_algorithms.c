/* Histograms, gathers, scatters, searches and random fills, against plain C. */
#include "base/half.h"
#include "support/support.h"

#include <math.h>
#include <stdlib.h>

DEVICE_SUITE(array_algorithms);

typedef struct {
    float depth;
    uint8_t kind;
    int16_t cell;
    int32_t id;
} Grain;
AG_DESCRIBE(Grain, AG_FIELD(depth), AG_FIELD(kind), AG_FIELD(cell), AG_FIELD(id));

static uint64_t many(void) {
    return edge_sizes().most / 4 + 3;
}

static void *read_all(ag_buffer buffer) {
    uint64_t count;
    ag_type type;
    OK(ag_buffer_count(buffer, &count));
    OK(ag_buffer_type(buffer, &type));
    void *data = arena_alloc(&scratch, count * ag_type_size(type));
    OK(ag_buffer_read(buffer, 0, count, data));
    return data;
}

static Grain *random_grains(uint64_t count) {
    Grain *grains = ARENA_ARRAY(&scratch, Grain, count);
    for (uint64_t i = 0; i < count; i++)
        grains[i] = (Grain){(float)random_below(400) / 8 - 25, (uint8_t)random_word(),
                            (int16_t)(random_below(12000) - 1000), (int32_t)i};
    return grains;
}

/* ---- Histograms ----------------------------------------------------------------------------- */

Test(array_algorithms, a_histogram_counts_in_few_bins_and_in_many) {
    const uint64_t bin_counts[] = {1, 7, 256, 3000, 10000};
    uint64_t count = many();
    Grain *grains = random_grains(count);
    ag_buffer input = buffer_of(AG_TYPE(Grain), count, grains);
    for (size_t round = 0; round < COUNT_OF(bin_counts); round++) {
        uint64_t bins = bin_counts[round];
        int32_t width = (int32_t)(10000 / bins);
        uint32_t *wanted = ARENA_ARRAY(&scratch, uint32_t, bins);
        ag_buffer output = buffer_of(AG_U32, bins, random_bytes(4 * bins));
        for (uint64_t i = 0; i < count; i++)
            if ((uint64_t)(grains[i].cell / width) < bins && i % 5)
                wanted[grains[i].cell / width]++;
        OK(ag_histogram(AG_HISTOGRAM(.input = input, .output = output,
                                     .bin = "i % 5 ? x.cell / width : -1", AG_WITH(width))));
        cr_assert_arr_eq(read_all(output), wanted, 4 * bins, "with %zu bins", (size_t)bins);
    }
}

Test(array_algorithms, bytes_are_their_own_bins_at_any_alignment_and_add_up) {
    uint64_t count = many();
    unsigned char *bytes = random_bytes(count);
    uint64_t wanted[200] = {0};
    ag_buffer whole = buffer_of(AG_U8, count, bytes);
    ag_buffer output = zeros(AG_U64, COUNT_OF(wanted));
    for (uint64_t first = 0; first < 2; first++) {
        ag_buffer input;
        OK(ag_buffer_slice(whole, first, count - first, NULL, &input));
        OK(ag_histogram(AG_HISTOGRAM(.input = input, .output = output, .accumulates = true)));
        for (uint64_t i = first; i < count; i++)
            if (bytes[i] < COUNT_OF(wanted))
                wanted[bytes[i]]++;
    }
    cr_assert_arr_eq(read_all(output), wanted, sizeof wanted);
}

Test(array_algorithms, shorts_are_their_own_bins_however_many_those_are) {
    const uint64_t bin_counts[] = {8193, 20000, 65536};
    uint64_t count = many();
    uint16_t *shorts = (uint16_t *)random_bytes(count * sizeof *shorts);
    ag_buffer input = buffer_of(AG_U16, count, shorts);
    for (size_t round = 0; round < COUNT_OF(bin_counts); round++) {
        uint64_t bins = bin_counts[round];
        uint32_t *wanted = ARENA_ARRAY(&scratch, uint32_t, 1 << 16);
        ag_buffer output = buffer_of(AG_U32, bins, random_bytes(4 * bins));
        for (uint64_t i = 0; i < count; i++)
            wanted[shorts[i]]++;
        OK(ag_histogram(AG_HISTOGRAM(input, output)));
        cr_assert_arr_eq(read_all(output), wanted, 4 * bins, "with %zu bins", (size_t)bins);
    }
}

Test(array_algorithms, even_bins_include_both_ends_and_no_nan) {
    ag_buffer output = zeros(AG_I32, 4);
    ag_buffer floats =
        buffer_of(AG_F32, 9, (float[]){-1, -1.01F, -0.5F, 0.49F, 1, 0.5F, NAN, INFINITY, 1.01F});
    OK(ag_histogram(AG_HISTOGRAM(.input = floats, .output = output, .lowest = -1, .highest = 1)));
    HOLDS(output, int32_t, 1, 1, 1, 2);
    FAILS(ag_histogram(AG_HISTOGRAM(.input = floats, .output = output)), AG_ERROR_INVALID,
          "f32 needs `lowest` and `highest`");
    FAILS(ag_histogram(AG_HISTOGRAM(.input = floats, .output = output, .lowest = 2)),
          AG_ERROR_INVALID, "2 to 0 is no range");
    FAILS(ag_histogram(AG_HISTOGRAM(.input = floats, .output = zeros(AG_U16, 4), .highest = 1)),
          AG_ERROR_INVALID, "32 or 64 bits, and has u16");
    if (!device->has_fp64)
        return;
    ag_buffer integers = buffer_of(AG_I32, 6, (int32_t[]){48, 49, 98, 147, 196, 197});
    OK(ag_histogram(AG_HISTOGRAM(.input = integers, .output = output, .highest = 196)));
    HOLDS(output, int32_t, 1, 1, 1, 2);
}

/* It tries the integers on both sides of each edge, and the type's own ends. */
static void check_edges(ag_type type, int64_t least, int64_t lowest, int64_t highest,
                        int64_t bins) {
    size_t size = ag_type_size(type);
    int64_t largest = least + (INT64_C(1) << 8 * size) - 1;
    char *values = arena_alloc(&scratch, 3 * (bins + 3) * size);
    uint32_t *wanted = ARENA_ARRAY(&scratch, uint32_t, bins);
    uint64_t count = 0;
    for (int64_t edge = -1; edge <= bins + 1; edge++) {
        int64_t near = edge < 0      ? least
                       : edge > bins ? largest
                                     : lowest + edge * (highest - lowest) / bins;
        for (int64_t x = near - (near > least); x <= near + 1 && x <= largest; x++) {
            memcpy(values + count++ * size, &x, size);
            if (x >= lowest && x <= highest)
                wanted[(x - lowest) * bins / (highest - lowest) - (x == highest)]++;
        }
    }
    ag_buffer output = zeros(AG_U32, bins);
    OK(ag_histogram(AG_HISTOGRAM(buffer_of(type, count, values), output, .lowest = (double)lowest,
                                 .highest = (double)highest)));
    expect_contents(__FILE__, __LINE__, output, wanted, bins * sizeof *wanted);
}

Test(array_algorithms, an_integer_beside_an_edge_is_in_its_exact_bin) {
    check_edges(AG_I8, INT8_MIN, -100, 200, 7);
    check_edges(AG_I8, INT8_MIN, 3, 10, 1000);
    check_edges(AG_I8, INT8_MIN, INT8_MIN, INT8_MAX + 1, 256);
    check_edges(AG_U32, 0, 0, INT64_C(1) << 32, 999);
    check_edges(AG_U32, 0, 4000000000, 4000000001, 3);
    for (int round = 0; round < 8; round++) {
        int64_t lowest = (int64_t)random_below(1 << 30);
        check_edges(AG_U32, 0, lowest, lowest + 1 + (int64_t)random_below(UINT32_MAX),
                    1 + (int64_t)random_below(1000));
    }
}

Test(array_algorithms, a_float_on_an_edge_is_in_the_upper_bin_however_wide_the_range) {
    ag_buffer output = zeros(AG_I32, 2);
    for (int width = 1; width < 110; width++) {
        ag_buffer floats = buffer_of(AG_F32, 3, (float[]){width - 0.001F, width, width});
        OK(ag_histogram(AG_HISTOGRAM(floats, output, .highest = 2 * width)));
        HOLDS(output, int32_t, 1, 2);
    }
    if (!device->has_fp64)
        return;
    ag_buffer doubles = buffer_of(AG_F64, 3, (double[]){48.999999, 49, 49});
    OK(ag_histogram(AG_HISTOGRAM(doubles, output, .highest = 98)));
    HOLDS(output, int32_t, 1, 2);
    ag_buffer extremes = buffer_of(AG_F32, 4, (float[]){-3e38F, 1e-37F, 9e-37F, 3e38F});
    OK(ag_histogram(AG_HISTOGRAM(extremes, output, .lowest = -3.4e38, .highest = 3.3e38)));
    HOLDS(output, int32_t, 1, 3);
    OK(ag_histogram(AG_HISTOGRAM(extremes, output, .lowest = -1e39, .highest = 1e300)));
    HOLDS(output, int32_t, 4, 0);
    OK(ag_histogram(AG_HISTOGRAM(extremes, output, .highest = 1e-36)));
    HOLDS(output, int32_t, 1, 1);
    FAILS(ag_histogram(AG_HISTOGRAM(doubles, output, .highest = 1e-320)), AG_ERROR_INVALID,
          "is no range for bins");
}

/* ---- Moves and searches --------------------------------------------------------------------- */

static int by_depth_downwards(const void *first, const void *second) {
    const Grain *a = first;
    const Grain *b = second;
    return a->depth != b->depth ? (a->depth < b->depth) - (a->depth > b->depth) : a->id - b->id;
}

Test(array_algorithms, an_argsort_gathers_to_the_sorted_and_scatters_back) {
    uint64_t count = many();
    Grain *grains = random_grains(count);
    Grain *sorted = memcpy(ARENA_ARRAY(&scratch, Grain, count), grains, count * sizeof *grains);
    qsort(sorted, count, sizeof *sorted, by_depth_downwards);
    ag_buffer input = buffer_of(AG_TYPE(Grain), count, grains);
    ag_buffer order = zeros(AG_I32, count);
    ag_buffer gathered = zeros(AG_TYPE(Grain), count);
    ag_buffer back = zeros(AG_TYPE(Grain), count);
    ag_graph graph;
    ag_queue queue;
    OK(ag_graph_create(gpu, &graph, &queue));
    OK(ag_argsort(AG_SORT(.keys = input, .field = "depth", .descending = true, .queue = queue),
                  order));
    OK(ag_gather(AG_MOVE(input, order, gathered, .queue = queue)));
    OK(ag_scatter(AG_MOVE(gathered, order, back, .queue = queue)));
    OK(ag_graph_replay(graph, default_queue()));
    const int32_t *indices = read_all(order);
    const Grain *seen[] = {read_all(gathered), read_all(back), read_all(input)};
    for (uint64_t i = 0; i < count; i++)
        cr_assert(indices[i] == sorted[i].id && seen[0][i].id == sorted[i].id &&
                      seen[0][i].depth == sorted[i].depth && seen[1][i].cell == grains[i].cell &&
                      seen[2][i].id == (int32_t)i,
                  "at %zu", (size_t)i);
}

Test(array_algorithms, an_index_outside_moves_nothing_and_is_counted) {
    ag_buffer input = buffer_of(AG_I16, 4, (int16_t[]){10, 20, 30, 40});
    ag_buffer indices = buffer_of(AG_I64, 4, (int64_t[]){3, -1, INT64_C(1) << 32, 0});
    ag_buffer output = zeros(AG_I16, 5);
    ag_buffer skipped = buffer_of(AG_U64, 1, &(uint64_t){9});
    OK(ag_gather(AG_MOVE(input, indices, output, skipped)));
    HOLDS(output, int16_t, 40, 0, 0, 10, 0);
    HOLDS(skipped, uint64_t, 2);
    OK(ag_gather(AG_MOVE(zeros(AG_I16, 0), indices, output, skipped)));
    HOLDS(skipped, uint64_t, 4);
    FAILS(ag_gather(AG_MOVE(input, indices, input)), AG_ERROR_INVALID,
          "'input' and 'output' overlap");
    FAILS(ag_gather(AG_MOVE(input, indices, zeros(AG_I16, 3))), AG_ERROR_RANGE, "needs 4");
    FAILS(ag_scatter(AG_MOVE(output, indices, input)), AG_ERROR_RANGE, "5 elements and 4 indices");
    FAILS(ag_scatter(AG_MOVE(input, zeros(AG_F32, 4), output)), AG_ERROR_INVALID, "has f32");
}

Test(array_algorithms, a_search_finds_both_ends_of_equal_keys) {
    enum { WANTED = 1031 };
    const uint64_t lengths[] = {0, 1, 2, 7, 1024, 3001};
    float keys[WANTED] = {-0.0F, NAN, INFINITY, -INFINITY};
    for (size_t i = 4; i < WANTED; i++)
        keys[i] = (float)random_below(840) / 16 - 26;
    ag_buffer wanted = buffer_of(AG_F32, WANTED, keys);
    ag_buffer output = zeros(AG_U64, WANTED);
    for (size_t round = 0; round < 2 * COUNT_OF(lengths); round++) {
        uint64_t length = lengths[round / 2];
        Grain *grains = random_grains(length);
        qsort(grains, length, sizeof *grains, by_depth_downwards);
        OK(ag_search(AG_SEARCH(buffer_of(AG_TYPE(Grain), length, grains), "depth", wanted, output,
                               .descending = true, .after_equals = round % 2)));
        const uint64_t *found = read_all(output);
        for (size_t i = 0; i < WANTED; i++) {
            uint64_t before = 0;
            while (before < length &&
                   !(round % 2 ? grains[before].depth < keys[i] : grains[before].depth <= keys[i]))
                before++;
            cr_assert_eq(found[i], before, "%g among %zu", keys[i], (size_t)length);
        }
    }
    FAILS(ag_search(AG_SEARCH(zeros(AG_I32, 1), NULL, wanted, output)), AG_ERROR_INVALID,
          "'wanted' has f32, and the keys are i32");
}

/* ---- Random fills --------------------------------------------------------------------------- */

/* Philox4x32-10, from the paper. */
static void philox(uint64_t block, uint64_t stream, uint64_t seed, uint32_t x[4]) {
    uint32_t key[] = {(uint32_t)seed, (uint32_t)(seed >> 32)};
    memcpy(x, (uint64_t[]){block, stream}, 16);
    for (int round = 0; round < 10; round++, key[0] += 0x9E3779B9, key[1] += 0xBB67AE85) {
        uint64_t a = UINT64_C(0xD2511F53) * x[0];
        uint64_t b = UINT64_C(0xCD9E8D57) * x[2];
        memcpy(x,
               (uint32_t[]){(uint32_t)(b >> 32) ^ x[1] ^ key[0], (uint32_t)b,
                            (uint32_t)(a >> 32) ^ x[3] ^ key[1], (uint32_t)a},
               16);
    }
}

static const void *random_fill(ag_type type, uint64_t count, ag_random_desc desc) {
    /* Single bytes start where no block of them is aligned. */
    uint64_t skipped = ag_type_size(type) == 1;
    OK(ag_buffer_slice(zeros(type, skipped + count), skipped, count, NULL, &desc.output));
    desc.seed = UINT64_C(0x123456789a);
    desc.stream = UINT64_C(7) << 40;
    OK(ag_random(&desc));
    return read_all(desc.output);
}

Test(array_algorithms, uniform_fills_follow_philox_bit_for_bit) {
    enum { COUNT = 2051 };
    uint32_t x[4];
    philox(0, 0, 0, x);
    cr_assert_eq(x[0], 0x6627e8d5, "the paper's first known answer");
    const uint32_t *words = random_fill(AG_U32, COUNT, (ag_random_desc){0});
    const float *floats =
        random_fill(AG_VECTOR(AG_F32, 2), COUNT, (ag_random_desc){.low = -3, .high = 7});
    const int8_t *dice = random_fill(AG_I8, COUNT, (ag_random_desc){.low = -2, .high = 4});
    const uint16_t *halves = random_fill(AG_F16, COUNT, (ag_random_desc){0});
    for (size_t i = 0; i < COUNT; i++) {
        philox(i / 4, UINT64_C(7) << 40, UINT64_C(0x123456789a), x);
        volatile float scaled = 10 * ldexpf((float)(x[i % 4] >> 8), -24);
        double below = ldexp(x[i % 4] >> 8, -24) - half_to_double(halves[i]);
        cr_assert(words[i] == x[i % 4] && floats[i] == -3 + scaled && below >= 0 &&
                  below < 0x1p-11);
        philox(i / 2, UINT64_C(7) << 40, UINT64_C(0x123456789a), x);
        cr_assert_eq(dice[i],
                     -2 + (int)(6 * ldexp(x[i % 2 * 2 + 1] + ldexp(x[i % 2 * 2], -32), -32)));
    }
}

Test(array_algorithms, normal_fills_follow_box_and_muller) {
    enum { COUNT = 2051 };
    const float *floats = random_fill(
        AG_F32, COUNT, (ag_random_desc){.distribution = AG_NORMAL, .mean = 5, .deviation = 2});
    for (size_t i = 0; i < COUNT; i++) {
        uint32_t x[4];
        philox(i / 4, UINT64_C(7) << 40, UINT64_C(0x123456789a), x);
        double radius = sqrt(-2 * log(1 - ldexp(x[i & 2] >> 8, -24)));
        double angle = 2 * M_PI * ldexp(x[i % 4 | 1] >> 8, -24);
        cr_assert_float_eq(floats[i], 5 + 2 * radius * (i % 2 ? sin(angle) : cos(angle)), 1e-4);
    }
    ag_buffer bytes = zeros(AG_U8, 1);
    FAILS(ag_random(AG_RANDOM(bytes, AG_NORMAL)), AG_ERROR_INVALID, "needs floats");
    FAILS(ag_random(AG_RANDOM(bytes, .high = 257)), AG_ERROR_INVALID, "0 to 257 is no range of u8");
    FAILS(ag_random(AG_RANDOM(bytes, .mean = 1)), AG_ERROR_INVALID, "AG_UNIFORM takes");
    FAILS(ag_random(AG_RANDOM(zeros(AG_F16, 1), .high = 1e5)), AG_ERROR_INVALID, "no range of f16");
    FAILS(ag_random(AG_RANDOM(zeros(AG_F32, 1), .low = 1, .high = 1 + 1e-9)), AG_ERROR_INVALID,
          "no range of f32");
}
