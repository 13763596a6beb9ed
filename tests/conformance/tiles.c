/* What depends on how folds are cut into tiles, and on how those tiles meet. */
#include "support/support.h"

#include <math.h>
#include <stdlib.h>

DEVICE_SUITE(tiles);

typedef struct {
    uint8_t bytes[3];
} Odd;
AG_DESCRIBE(Odd, AG_FIELD(bytes));

typedef struct {
    uint32_t words[36];
} Large;
AG_DESCRIBE(Large, AG_FIELD(words));

typedef struct {
    uint32_t words[50];
} Larger;
AG_DESCRIBE(Larger, AG_FIELD(words));

static bool is_full_size(void) {
    return device->type == AG_DEVICE_GPU && !getenv("ANYGPU_TEST_SMALL");
}

static ag_buffer all_but(uint64_t skipped, ag_type type, uint64_t count, const void *data) {
    ag_buffer slice;
    OK(ag_buffer_slice(buffer_of(type, count, data), skipped, count - skipped, NULL, &slice));
    return slice;
}

/* Both buffers start `skipped` elements into their memory. */
static void check_partition(ag_type type, uint64_t skipped, uint32_t every) {
    size_t size = ag_type_size(type);
    uint64_t count = edge_sizes().most / size;
    const unsigned char *data = random_bytes((count + skipped) * size);
    unsigned char *wanted = arena_alloc(&scratch, count * size);
    uint64_t placed = 0;
    uint64_t chosen = 0;
    for (int side = 1; side >= 0; side--) {
        chosen = placed;
        for (uint64_t i = 0; i < count; i++)
            if ((i * i / 7 % every == 0) == side)
                memcpy(wanted + placed++ * size, data + (skipped + i) * size, size);
    }
    const ag_select_desc *desc =
        AG_SELECT(all_but(skipped, type, count + skipped, data),
                  all_but(skipped, type, count + skipped, NULL), zeros(AG_U64, 1),
                  "i * i / 7 % every == 0", AG_WITH(every));
    OK(ag_partition(desc));
    HOLDS(desc->count, uint64_t, chosen);
    expect_contents(__FILE__, __LINE__, desc->output, wanted, count * size);
}

Test(tiles, elements_of_any_size_and_alignment_are_moved_whole) {
    const ag_type types[] = {AG_TYPE(Odd),         AG_U8,          AG_U16,         AG_U64,
                             AG_VECTOR(AG_U32, 4), AG_TYPE(Large), AG_TYPE(Larger)};
    for (size_t i = 0; i < (is_full_size() ? COUNT_OF(types) : 1); i++) {
        check_partition(types[i], 0, 2);
        check_partition(types[i], 1, 50);
    }
}

Test(tiles, the_first_of_the_best_bytes_is_found_at_any_place_in_its_pack) {
    enum { COUNT = 9001 };
    const uint64_t places[] = {0, 15, 16, 519, 4095, 8200, COUNT - 1};
    ag_buffer index = zeros(AG_U64, 1);
    for (size_t round = 0; round < COUNT_OF(places); round++) {
        int8_t *bytes = ARENA_ARRAY(&scratch, int8_t, COUNT);
        for (uint64_t i = 0; i < COUNT; i++)
            bytes[i] = (int8_t)((int)random_below(i < places[round] ? 9 : 10) - 5);
        bytes[places[round]] = 4;
        OK(ag_reduce(AG_FOLD(buffer_of(AG_I8, COUNT, bytes), index, AG_ARGMAX)));
        HOLDS(index, uint64_t, places[round]);
    }
}

Test(tiles, a_run_may_end_with_the_last_tile) {
    for (uint64_t count = 512; count <= edge_sizes().most; count *= 2) {
        uint32_t *keys = ARENA_ARRAY(&scratch, uint32_t, count);
        for (uint64_t i = 0; i < count; i++)
            keys[i] = 1 + (i >= count / 2) + (i == count - 1);
        ag_buffer both = buffer_of(AG_U32, count, keys);
        const ag_fold_desc *desc =
            AG_FOLD(both, zeros(AG_U32, 4), AG_SUM, .keys = both, .count = zeros(AG_U64, 1));
        OK(ag_reduce(desc));
        HOLDS(desc->count, uint64_t, 3);
        HOLDS(desc->output, uint32_t, (uint32_t)count / 2, (uint32_t)count - 2, 3, 0);
    }
}

Test(tiles, empty_segments_may_far_outnumber_the_elements) {
    enum { COUNT = 3000, EMPTY = 9000, MIDDLE = 1500 };
    uint32_t *terms = ARENA_ARRAY(&scratch, uint32_t, COUNT);
    uint32_t *starts = ARENA_ARRAY(&scratch, uint32_t, EMPTY + 4);
    uint32_t *wanted = ARENA_ARRAY(&scratch, uint32_t, EMPTY + 3);
    for (uint32_t s = 1; s <= EMPTY + 3; s++)
        starts[s] = s <= EMPTY + 1 ? MIDDLE : s == EMPTY + 2 ? 2048 : COUNT;
    for (uint32_t s = 0; s < EMPTY + 3; s++)
        for (uint32_t i = starts[s]; i < starts[s + 1]; i++)
            wanted[s] += terms[i] = (uint32_t)random_word();
    ag_buffer sums = buffer_of(AG_U32, EMPTY + 3, starts);
    OK(ag_reduce(AG_FOLD(buffer_of(AG_U32, COUNT, terms), sums, AG_SUM,
                         .segments = buffer_of(AG_U32, EMPTY + 4, starts))));
    expect_contents(__FILE__, __LINE__, sums, wanted, (EMPTY + 3) * sizeof *wanted);
}

/* The first `results` of the output are the same each time, and the last is near `exact`. */
static void check_repeats(ag_status (*fold)(const ag_fold_desc *), const ag_fold_desc *desc,
                          uint64_t results, double exact) {
    float *first = ARENA_ARRAY(&scratch, float, results);
    OK(fold(desc));
    OK(ag_buffer_read(desc->output, 0, results, first));
    cr_assert(fabs(first[results - 1] - exact) < 1e-4 * exact, "%.9g against %.9g",
              first[results - 1], exact);
    for (int round = 0; round < (is_full_size() ? 10 : 1); round++) {
        OK(fold(desc));
        expect_contents(__FILE__, __LINE__, desc->output, first, results * sizeof *first);
    }
}

Test(tiles, floats_round_the_same_way_every_time) {
    const uint64_t count = edge_sizes().most;
    float *values = ARENA_ARRAY(&scratch, float, count);
    double exact = 0;
    for (uint64_t i = 0; i < count; i++)
        exact += values[i] = (float)random_below(1 << 24) / (1 << 20);
    ag_buffer x = buffer_of(AG_F32, count, values);
    ag_buffer sums = zeros(AG_F32, count);
    check_repeats(ag_scan_inclusive, AG_FOLD(x, sums, AG_SUM, .is_repeatable = true), count, exact);
    check_repeats(ag_reduce,
                  AG_FOLD(x, sums, AG_SUM, .keys = zeros(AG_U8, count), .count = zeros(AG_U64, 1)),
                  1, exact);
}

/* On NVIDIA's cards a queue keeps memory for its folds, and a context has that for only so many. */
Test(tiles, many_queues_fold_at_once_and_come_and_go) {
    enum { MOST_QUEUES = 20 };
    const size_t queue_count = getenv("ANYGPU_TEST_SMALL") ? 2 : MOST_QUEUES;
    const uint32_t count = is_full_size() ? 3000017 : 9001;
    ag_queue queues[MOST_QUEUES];
    ag_buffer bins[MOST_QUEUES];
    for (uint32_t round = 0; round < 2; round++) {
        for (uint32_t q = 0; q < queue_count; q++) {
            ag_buffer x = buffer_of(AG_U32, count + q, NULL);
            queues[q] = new_queue();
            bins[q] = buffer_of(AG_U32, 2, (uint32_t[]){7, 7});
            OK(ag_queue_fill(queues[q], x, 0, count + q, &(uint32_t){1}));
            OK(ag_scan_inclusive(AG_FOLD(x, x, AG_SUM, .queue = queues[q])));
            OK(ag_histogram(AG_HISTOGRAM(x, bins[q], "x == i + 1", .queue = queues[q])));
        }
        for (uint32_t q = 0; q < queue_count; q++) {
            OK(ag_queue_destroy(queues[q]));
            HOLDS(bins[q], uint32_t, 0, count + q);
        }
    }
}

typedef struct __attribute__((packed)) {
    uint8_t cell;
    int64_t mass;
    int32_t id;
} Packed;
AG_DESCRIBE(Packed, AG_FIELD(cell), AG_FIELD(mass), AG_FIELD(id));

Test(tiles, one_field_of_a_packed_struct_is_read_at_its_own_alignment) {
    enum { COUNT = 9001, LATER = 3000 };
    Packed *grains = ARENA_ARRAY(&scratch, Packed, COUNT);
    for (int32_t i = 0; i < COUNT; i++)
        grains[i] = (Packed){0, INT64_C(1) << 33, i >= COUNT - LATER};
    ag_buffer x = buffer_of(AG_TYPE(Packed), COUNT, grains);
    ag_buffer sums = zeros(AG_I64, 2);
    OK(ag_reduce(AG_FOLD(x, sums, AG_SUM, .map = "x.mass")));
    HOLDS(sums, int64_t, (int64_t)COUNT << 33);
    OK(ag_reduce(AG_FOLD(x, sums, AG_SUM, .map = "x.mass", .keys = x, .same = "a.id == b.id",
                         .count = zeros(AG_U64, 1))));
    HOLDS(sums, int64_t, (int64_t)(COUNT - LATER) << 33, (int64_t)LATER << 33);
    ag_buffer bins = zeros(AG_U32, 2);
    OK(ag_histogram(AG_HISTOGRAM(x, bins, "x.id")));
    HOLDS(bins, uint32_t, COUNT - LATER, LATER);
}
