/* Sorts, against qsort with the index as the last word. */
#include "base/half.h"
#include "support/support.h"

#include <math.h>
#include <stdlib.h>

DEVICE_SUITE(sorts);

typedef struct Case {
    ag_type element, key;
    size_t offset;
    const char *field;
    bool descending;
    uint32_t key_bits;
    ag_type value;
} Case;

typedef struct Ranked {
    long double key; /* negated for a descending sort */
    uint32_t index;
} Ranked;

static long double key_at(ag_type type, const unsigned char *data) {
    union {
        uint64_t bits;
        float single;
        double wide;
    } key = {0};
    int spare = 64 - 8 * (int)ag_type_size(type);
    memcpy(&key, data, ag_type_size(type));
    if (ag_type_name(type)[0] == 'f')
        return type == AG_F64   ? key.wide
               : type == AG_F32 ? key.single
                                : half_to_double((uint16_t)key.bits);
    return ag_type_name(type)[0] == 'i' ? (long double)((int64_t)(key.bits << spare) >> spare)
                                        : (long double)key.bits;
}

static int compare(const void *first, const void *second) {
    const Ranked *a = first;
    const Ranked *b = second;
    int order = isnan(a->key) || isnan(b->key) ? !isnan(b->key) - !isnan(a->key)
                                               : (a->key > b->key) - (a->key < b->key);
    return order ? order : (a->index > b->index) - (a->index < b->index);
}

/* Random bits; few values; one value; or zeros, signs and extremes, which make NaNs too. */
static void skew(const Case *c, unsigned char *data, uint64_t count, size_t style) {
    size_t size = ag_type_size(c->key);
    for (uint64_t i = 0; i < count && style; i++) {
        unsigned char *key = data + i * ag_type_size(c->element) + c->offset;
        uint64_t word = random_word();
        for (size_t byte = 0; byte < size; byte++)
            key[byte] = style == 1 ? key[byte] & (unsigned char)(word >> 8 * byte) & 0x91
                        : style == 2 || word & 1 ? 0xff
                                                 : 0;
        key[size - 1] ^= style == 3 ? word & 0x80 : 0;
    }
}

/* The indices that sort the elements. */
static uint32_t *order_of(const Case *c, const unsigned char *data, uint64_t count) {
    uint32_t *order = ARENA_ARRAY(&scratch, uint32_t, count);
    Ranked *ranks = calloc(count + 1, sizeof *ranks); /* more aligned than an arena */
    cr_assert_not_null(ranks);
    for (uint32_t i = 0; i < count; i++) {
        long double key = key_at(c->key, data + i * ag_type_size(c->element) + c->offset);
        ranks[i] = (Ranked){c->descending ? -key : key, i};
    }
    qsort(ranks, count, sizeof *ranks, compare);
    for (uint32_t i = 0; i < count; i++)
        order[i] = ranks[i].index;
    free(ranks);
    return order;
}

/* Keys or values, with an output unless they are sorted in place. */
typedef struct Side {
    const unsigned char *data;
    uint64_t count, size;
    ag_buffer input, output;
} Side;

static Side side_of(ag_type type, const unsigned char *data, uint64_t count, bool is_in_place) {
    return (Side){data, count, ag_type_size(type), buffer_of(type, count, data),
                  is_in_place ? (ag_buffer){0} : buffer_of(type, count, NULL)};
}

static const unsigned char *contents(ag_buffer buffer, Side side) {
    unsigned char *got = arena_alloc(&scratch, side.count * side.size);
    OK(ag_buffer_read(buffer, 0, side.count, got));
    return got;
}

static void check_order(ag_buffer sorted, Side side, const uint32_t *order, size_t round) {
    const unsigned char *got = contents(sorted, side);
    for (uint64_t i = 0; i < side.count; i++)
        if (memcmp(got + i * side.size, side.data + order[i] * side.size, side.size) != 0)
            cr_assert_fail("element %zu of %zu, with %zu bytes, in round %zu", (size_t)i,
                           (size_t)side.count, (size_t)side.size, round);
}

static void check_input_is_kept(Side side) {
    cr_assert_eq(memcmp(contents(side.input, side), side.data, side.count * side.size), 0);
}

static void check_and_destroy(Side side, const uint32_t *order, size_t round) {
    check_order(side.output.id ? side.output : side.input, side, order, round);
    if (side.output.id)
        check_input_is_kept(side);
    OK(ag_buffer_destroy(side.input));
    OK(ag_buffer_destroy(side.output));
}

/* Each four rounds have every choice of what is sorted in place. */
static void check_data(const Case *c, const unsigned char *data, uint64_t count, size_t round) {
    const uint32_t *order = order_of(c, data, count);
    Side keys = side_of(c->element, data, count, round % 2);
    Side values = {0};
    if (c->value)
        values = side_of(c->value, random_bytes(count * ag_type_size(c->value)), count, round & 2);
    OK(ag_sort(AG_SORT(keys.input, c->field, values.input, keys.output, values.output,
                       c->descending, .key_bits = c->key_bits)));
    check_and_destroy(keys, order, round);
    if (c->value)
        check_and_destroy(values, order, round);
}

static void check_sort(const Case *c, uint64_t count, size_t round) {
    unsigned char *data = random_bytes(count * ag_type_size(c->element));
    skew(c, data, count, count > 100000 ? 0 : round % 4);
    check_data(c, data, count, round + round / 4);
}

static void check_some_sizes(Case c) {
    const uint64_t counts[] = {6145, 1, 4097, 97, 0, 9973, edge_sizes().most / 16};
    for (size_t round = 0; round < (getenv("ANYGPU_TEST_SMALL") ? 2 : COUNT_OF(counts)); round++)
        check_sort(&c, counts[round], round + 3);
}

Test(sorts, pairs_are_stable_at_every_edge) {
    const Sizes sizes = edge_sizes();
    for (size_t round = 0; round < sizes.count; round++)
        check_sort(&(Case){AG_U32, AG_U32, .value = AG_U32},
                   sizes.items[round] < 1 << 20 ? sizes.items[round] : 1000003, round);
}

Test(sorts, signed_and_narrow_keys) {
    check_some_sizes((Case){AG_I32, AG_I32, .descending = true});
    check_some_sizes((Case){AG_I8, AG_I8, .value = AG_U32});
    check_some_sizes((Case){AG_U16, AG_U16, .descending = true});
    check_some_sizes((Case){AG_U8, AG_U8});
}

Test(sorts, wide_keys) {
    check_some_sizes((Case){AG_I64, AG_I64, .value = AG_U32});
    check_some_sizes((Case){AG_F64, AG_F64, .descending = true});
}

Test(sorts, floats_have_nans_last_and_zeros_equal_and_keep_their_bits) {
    ag_buffer x = buffer_of(AG_F32, 6, (float[]){0, -NAN, INFINITY, -0.0F, -INFINITY, 0});
    OK(ag_sort(AG_SORT(.keys = x)));
    HOLDS(x, float, -INFINITY, 0, -0.0F, 0, INFINITY, -NAN);
    check_some_sizes((Case){AG_F32, AG_F32});
    check_some_sizes((Case){AG_F16, AG_F16, .descending = true});
}

typedef struct {
    float position[4];
    int16_t ranks[2][3];
} Inner;
AG_DESCRIBE(Inner, AG_VECTOR_FIELD(position, 4), AG_FIELD(ranks));

typedef struct {
    uint32_t id;
    Inner inner;
} Outer;
AG_DESCRIBE(Outer, AG_FIELD(id), AG_STRUCT(inner, Inner));

typedef struct __attribute__((packed)) {
    char tag;
    int32_t key;
} Tight;
AG_DESCRIBE(Tight, AG_FIELD(tag), AG_FIELD(key));

Test(sorts, structs_by_a_field_at_any_depth_or_alignment) {
    check_some_sizes((Case){AG_TYPE(Outer), AG_F32, offsetof(Outer, inner.position[2]),
                            "inner.position.z", true});
    check_some_sizes((Case){AG_TYPE(Outer), AG_I16, offsetof(Outer, inner.ranks[1][2]),
                            "inner.ranks[1][2]", .value = AG_U32});
    check_some_sizes((Case){AG_TYPE(Tight), AG_I32, 1, "key"});
}

Test(sorts, take_one_copy_and_a_little_for_scratch) {
    const uint64_t count = edge_sizes().most;
    ag_buffer x = buffer_of(AG_U16, count, random_bytes(2 * count));
    OK(ag_pool_limit(gpu, 0));
    uint64_t before = pool_info().peak_bytes;
    OK(ag_sort(AG_SORT(.keys = x)));
    cr_assert_leq(pool_info().peak_bytes - before, 2 * count * 115 / 100);
}

Test(sorts, mistakes_are_refused) {
    ag_buffer outers = zeros(AG_TYPE(Outer), 2);
    ag_buffer x = zeros(AG_I32, 2);
    FAILS(ag_sort(AG_SORT(.keys = outers)), AG_ERROR_NAME, "need a `field`", "id, inner");
    FAILS(ag_sort(AG_SORT(.keys = outers, .field = "inner.rank")), AG_ERROR_NAME, "at '.rank'",
          "position, ranks");
    FAILS(ag_sort(AG_SORT(.keys = outers, .field = "inner.ranks[2][0]")), AG_ERROR_NAME,
          "at '[2][0]'");
    FAILS(ag_sort(AG_SORT(.keys = outers, .field = "inner.ranks[1]")), AG_ERROR_NAME, "no number");
    FAILS(ag_sort(AG_SORT(.keys = outers, .field = "inner.position")), AG_ERROR_NAME, "no number");
    FAILS(ag_sort(AG_SORT(.keys = x, .field = "id")), AG_ERROR_NAME, "at 'id'");
    FAILS(ag_sort(AG_SORT(.keys = x, .values = zeros(AG_U8, 3))), AG_ERROR_RANGE,
          "2 keys and 3 values");
    FAILS(ag_sort(AG_SORT(.keys = x, .values = x)), AG_ERROR_INVALID, "overlap");
    FAILS(ag_sort(AG_SORT(.keys = x, .sorted_keys = outers)), AG_ERROR_INVALID, "'keys' has i32");
    FAILS(ag_sort(AG_SORT(.keys = x, .sorted_keys = zeros(AG_I32, 1))), AG_ERROR_RANGE,
          "'sorted_keys' holds 1");
}

/* Keys that differ only in these bits. */
static unsigned char *keys_within(uint32_t varying, uint32_t shared, uint64_t count) {
    uint32_t *keys = (uint32_t *)random_bytes(count * sizeof *keys);
    for (uint64_t i = 0; i < count; i++)
        keys[i] = (keys[i] & varying) | (shared & ~varying);
    return (unsigned char *)keys;
}

/* More than two tiles, except under a slow checker on a device without sub-groups. */
static uint64_t some_tiles(void) {
    return getenv("ANYGPU_TEST_SMALL") && device->sub_group_width == 1 ? 601 : 19001;
}

Test(sorts, keys_of_few_bits_take_any_count_of_passes) {
    const uint64_t count = some_tiles();
    for (uint32_t round = 0; round < 16; round++) {
        uint32_t bits = (uint32_t[]){5, 16, 17, 32}[round / 4];
        check_data(&(Case){AG_U32, AG_U32, .value = AG_U32, .key_bits = bits},
                   keys_within(UINT32_MAX >> (32 - bits), 0, count), count, round);
    }
    FAILS(ag_sort(AG_SORT(zeros(AG_F32, 1), .key_bits = 8)), AG_ERROR_INVALID, "the keys are f32");
}

Test(sorts, keys_may_share_any_of_their_digits) {
    const uint64_t count = some_tiles();
    const uint32_t masks[] = {0, 0xff, 0x100, 0x80000000, 0xffff, 0xff00ff00, 0xffff00ff};
    Case c = {AG_U32, AG_U32, .value = AG_U32};
    size_t step = getenv("ANYGPU_TEST_SMALL") ? 3 : 1;
    for (size_t round = 0; round < 4 * COUNT_OF(masks); round += step)
        check_data(&c, keys_within(masks[round / 4], 0x12ff0034, count), count, round);
    c.key_bits = 24;
    for (size_t round = 0; round < 12; round += step)
        check_data(&c, keys_within(0xffff00 >> (round / 4 * 8) & 0xffff00, 0x50607, count), count,
                   round);
}

Test(sorts, one_key_keeps_a_digit_from_being_skipped_in_each_replay) {
    const uint64_t count = some_tiles();
    ag_graph graph;
    ag_queue queue;
    ag_buffer keys = zeros(AG_U32, count);
    ag_buffer values = zeros(AG_U32, count);
    OK(ag_graph_create(gpu, &graph, &queue));
    OK(ag_sort(AG_SORT(.keys = keys, .values = values, .queue = queue)));
    for (uint32_t digit = 0; digit < 4; digit++) {
        unsigned char *data = keys_within(0, 0x40404040, count);
        size_t odd = (size_t[]){0, 1, count / 2, count - 1}[digit];
        data[4 * odd + digit] = odd ? 0x3f : 0x41;
        OK(ag_buffer_write(keys, 0, count, data));
        OK(ag_buffer_write(values, 0, count, data));
        OK(ag_graph_replay(graph, default_queue()));
        const uint32_t *order = order_of(&(Case){AG_U32, AG_U32}, data, count);
        check_order(keys, (Side){data, count, 4}, order, digit);
        check_order(values, (Side){data, count, 4}, order, digit);
    }
}

Test(sorts, values_of_any_size) {
    const Case cases[] = {{AG_U32, AG_U32, .value = AG_U8},
                          {AG_U16, AG_U16, .value = AG_TYPE(Tight)},
                          {AG_F32, AG_F32, .value = AG_VECTOR(AG_U32, 4)},
                          {AG_U64, AG_U64, .value = AG_TYPE(Outer)},
                          {AG_U16, AG_U16, .value = AG_VECTOR(AG_U64, 16)}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        check_sort(&cases[i], some_tiles(), 4 * i);
        check_sort(&cases[i], 97, 1);
    }
}

static void check_argsort(const Case *c, uint64_t count, size_t round) {
    unsigned char *data = random_bytes(count * ag_type_size(c->element));
    skew(c, data, count, round % 4);
    const uint32_t *order = order_of(c, data, count);
    Side keys = side_of(c->element, data, count, round % 3);
    ag_buffer indices = buffer_of(c->value, count, random_bytes(8 * count));
    OK(ag_argsort(AG_SORT(.keys = keys.input, .field = c->field, .sorted_keys = keys.output,
                          .descending = c->descending),
                  indices));
    const void *got = contents(indices, (Side){.count = count, ag_type_size(c->value)});
    for (uint64_t i = 0; i < count; i++)
        if (order[i] !=
            (c->value == AG_U32 ? ((const uint32_t *)got)[i] : ((const uint64_t *)got)[i]))
            cr_assert_fail("index %zu of %zu in round %zu", (size_t)i, (size_t)count, round);
    if (keys.output.id)
        check_and_destroy(keys, order, round);
    else
        check_input_is_kept(keys);
}

Test(sorts, an_argsort_gives_the_order_and_keeps_its_keys) {
    const Case cases[] = {{AG_F32, AG_F32, .descending = true, .value = AG_I64},
                          {AG_U8, AG_U8, .value = AG_U32},
                          {AG_TYPE(Tight), AG_I32, 1, "key", .value = AG_U32}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        for (size_t round = 0; round < (getenv("ANYGPU_TEST_SMALL") ? 2 : 6); round++)
            check_argsort(&cases[i], round < 4 ? some_tiles() : 97, round);
}
