/* Checks and launches radix sorts. */
#include "algorithms/key.h"
#include "algorithms/source.h"
#include "base/numbers.h"

#include <inttypes.h>

enum {
    DIGITS = 256,
    COUNT_ROWS = 8,
    STAGED_BYTES = 16,
    CACHED_BYTES = 64 << 10, /* what a group can expect the cache to keep for it */
    MOST_FOR_U32 = 1 << 30   /* since looking back takes two bits of an index */
};
enum { COUNT_DIGITS, MOVE_BY_DIGIT, SUM_COUNTS };

/* The keys or the values, and where they pass through. */
typedef struct Stream {
    Operand from, to;
    ag_buffer spare;
    ag_arg input, last, other; /* as digits.cl has them */
    bool are_indices;          /* which the first pass makes up */
} Stream;

typedef struct Sort {
    Call call;
    ag_sort_desc desc;
    Stream keys, values;
    Key key;
    ag_type index;
    uint64_t tile;
    bool looks_back;
} Sort;

/* ---- The source ----------------------------------------------------------------------------- */

static void choose_group(Call *call) {
    /* Each sub-group has counts of its own, so narrow ones make a smaller group. Those of 8 would
     * pass half of 32 KiB, and rusticl 22 counts a kernel's local memory twice. */
    call->group = has_lanes(call) ? clamped(8 * (uint64_t)call->device->sub_group_width, 1, 256)
                  : call->device->max_group_items < 8         ? 1
                  : call->device->max_local_bytes <= 32 << 10 ? 4
                                                              : 8;
}

/* What a work-item keeps of its keys in registers. */
static uint64_t words_of_keys(const Call *call) {
    return !has_lanes(call) ? 512 : is_on_nvidia(call) ? 36 : is_on_amd(call) ? 16 : 8;
}

/* As large a tile as registers and local memory allow, for long runs of each digit. Except on
 * NVIDIA's cards a group takes half of the local memory at most, so that two can share it. */
static uint64_t most_rows(const Sort *sort) {
    const Call *call = &sort->call;
    uint64_t key_bytes = ag_type_size(sort->key.type);
    uint64_t counts = sizeof(uint32_t) * DIGITS * call->group / call->device->sub_group_width;
    uint64_t fixed = counts + DIGITS * ag_type_size(sort->index) + 256;
    uint64_t share = call->device->max_local_bytes / (is_on_nvidia(call) ? 1 : 2);
    uint64_t room = clamped(share, 2 * fixed, 48 << 10) - fixed;
    uint64_t tile = room / key_bytes;
    const uint64_t followers[] = {sort->key.type == sort->key.element ? 0 : sort->keys.from.size,
                                  sort->values.from.size};
    for (size_t i = 0; i < COUNT_OF(followers); i++) {
        uint64_t size = followers[i];
        if (!size)
            continue;
        /* Each has a byte for its digit, in the counts' memory and beyond. What isn't staged has
         * its origin there instead, and must stay in the cache. */
        uint64_t staged = larger(size <= STAGED_BYTES ? size : sizeof(uint16_t), key_bytes);
        tile = smaller(tile, room / staged);
        tile = smaller(tile, (room + counts) / (staged + 1));
        tile = smaller(tile, CACHED_BYTES / size);
    }
    return clamped(tile / call->group, 3, words_of_keys(call) / ag_groups_for(key_bytes, 4));
}

/* Without lanes the rows aren't in registers, and make one batch. */
static uint64_t batch_of(const Call *call, uint64_t rows, uint64_t most) {
    uint64_t batch = has_lanes(call) ? most : rows;
    while (rows % batch)
        batch--;
    return batch;
}

static void choose_sizes(Sort *sort) {
    Call *call = &sort->call;
    choose_group(call);
    uint64_t rows = most_rows(sort);
    while (batch_of(call, rows, 4) < 3)
        rows--;
    sort->tile = call->group * rows;
    define(call, "AG_ROWS", rows);
    define(call, "AG_BATCH", batch_of(call, rows, 4));
    define(call, "AG_READ_BATCH", batch_of(call, rows, 8));
    define(call, "AG_COUNT_ROWS", COUNT_ROWS);
    define(call, "AG_STAGED_BYTES", STAGED_BYTES);
    define(call, "AG_UNROLLS", call->device->type == AG_DEVICE_GPU && has_lanes(call));
}

/* Enough for a group's entries to stay under 5% of its keys and values. */
static uint64_t tiles_for_each_group(const Sort *sort) {
    return ag_groups_for(20 * ag_type_size(sort->index) * DIGITS,
                         sort->tile * (sort->keys.from.size + sort->values.from.size));
}

static ag_status build(Sort *sort) {
    Call *call = &sort->call;
    sort->index = sort->keys.from.count > MOST_FOR_U32 ? AG_U64 : AG_U32;
    add_typedef(call, sort->index, "AgIndex");
    add_typedef(call, ag_type_size(sort->key.type) > 4 ? AG_U64 : AG_U32, "AgHeld");
    add_key(call, &sort->key, sort->desc.descending, &sort->keys.from, &sort->keys.to);
    if (sort->values.from.name)
        add_words(call, &sort->values.from, &sort->values.to, "AgPayload");
    define(call, "AG_HAS_PAYLOAD", sort->values.from.name != NULL);
    define(call, "AG_IS_ARGSORT", sort->values.are_indices);
    choose_sizes(sort);
    sort->looks_back =
        is_on_nvidia(call) && sort->index == AG_U32 && tiles_for_each_group(sort) == 1;
    define(call, "AG_LOOKS_BACK", sort->looks_back);
    return call_build(call, (const char *[]){"common.cl", "key.cl", "digits.cl", "sort.cl", NULL},
                      (const char *[]){"ag_count_digits", "ag_move_by_digit",
                                       sort->looks_back ? NULL : "ag_sum_counts", NULL});
}

/* ---- The passes ----------------------------------------------------------------------------- */

static bool is_in_place(const Stream *stream) {
    return stream->from.name && !stream->are_indices && stream->from.memory == stream->to.memory &&
           stream->from.offset == stream->to.offset;
}

/* In place the first pass must write to the spare, so an odd count of them ends there. */
static bool ends_in_spare(const Stream *stream, uint64_t passes) {
    return is_in_place(stream) && passes % 2;
}

static ag_arg buffer_or_null(ag_buffer buffer) {
    return buffer.id ? ag_arg_buffer(buffer) : ag_arg_null();
}

static ag_status take_spare(Call *call, Stream *stream, uint64_t passes) {
    if (stream->from.name && (passes > 1 || is_in_place(stream)))
        TRY(call_scratch(call, stream->from.type, stream->from.count, &stream->spare));
    bool swaps = ends_in_spare(stream, passes);
    stream->input = buffer_or_null(stream->from.buffer);
    stream->last = buffer_or_null(swaps ? stream->spare : stream->to.buffer);
    stream->other = buffer_or_null(swaps ? stream->to.buffer : stream->spare);
    return AG_OK;
}

/* An AgBoard, followed by the groups' entries. Only looking back needs those cleared. */
static ag_status take_board(Sort *sort, uint64_t groups, ag_buffer *board) {
    uint64_t row = DIGITS * ag_type_size(sort->index) / sizeof(uint32_t);
    uint64_t head = 64 + (sort->looks_back ? 8 : 1) * row;
    uint64_t words = head + groups * row;
    TRY(call_scratch(&sort->call, AG_U32, words, board));
    return ag_queue_fill(sort->call.queue, *board, 0, sort->looks_back ? words : head,
                         &(uint32_t){0});
}

/* For the count that serves all passes: whole batches, for a few groups on each compute unit. */
static uint64_t share_to_count(const Call *call, uint64_t count) {
    uint64_t batch = COUNT_ROWS * call->group;
    return batch * ag_groups_for(count, batch * 3 * call->device->compute_units);
}

#define BUFFERS(stream) (stream).input, (stream).last, (stream).other

static ag_status launch_passes(Sort *sort, uint64_t passes) {
    Call *call = &sort->call;
    uint64_t count = sort->keys.from.count;
    uint64_t steps = tiles_for_each_group(sort);
    uint64_t groups = ag_groups_for(count, steps * sort->tile);
    uint64_t share = sort->looks_back ? share_to_count(call, count) : steps * sort->tile;
    uint32_t in_place = is_in_place(&sort->keys) || is_in_place(&sort->values);
    ag_buffer board;
    TRY(take_board(sort, groups, &board));
    for (uint64_t pass = 0; pass < passes; pass++) {
        if (!pass || !sort->looks_back)
            TRY(CALL_LAUNCH(call, COUNT_DIGITS, ag_groups_for(count, share), BUFFERS(sort->keys),
                            count, share, pass, passes, in_place, board));
        if (!sort->looks_back)
            TRY(CALL_LAUNCH(call, SUM_COUNTS, DIGITS, groups, board));
        TRY(CALL_LAUNCH(call, MOVE_BY_DIGIT, groups, BUFFERS(sort->keys), BUFFERS(sort->values),
                        count, steps, pass, passes, in_place, board));
    }
    return AG_OK;
}

static ag_status run(Sort *sort) {
    Call *call = &sort->call;
    Stream *streams[] = {&sort->keys, &sort->values};
    uint64_t count = sort->keys.from.count;
    if (!count)
        return AG_OK;
    uint64_t passes =
        sort->desc.key_bits ? ag_groups_for(sort->desc.key_bits, 8) : ag_type_size(sort->key.type);
    for (size_t i = 0; i < COUNT_OF(streams); i++)
        TRY(take_spare(call, streams[i], passes));
    TRY(launch_passes(sort, passes));
    for (size_t i = 0; i < COUNT_OF(streams); i++)
        if (ends_in_spare(streams[i], passes))
            TRY(ag_queue_copy(call->queue, streams[i]->to.buffer, 0, streams[i]->spare, 0, count));
    return AG_OK;
}

/* ---- The call ------------------------------------------------------------------------------- */

static ag_status take_stream(Call *call, Stream *stream, const char *const names[2], ag_buffer from,
                             ag_buffer to) {
    TRY(call_take(call, names[0], from, &stream->from));
    TRY(call_take(call, names[to.id != 0], to.id ? to : from, &stream->to));
    if (stream->to.type != stream->from.type)
        return FAIL(AG_ERROR_INVALID, "'%s' has %s, and '%s' has %s", names[0],
                    ag_type_name(stream->from.type), names[1], ag_type_name(stream->to.type));
    TRY(check_room(&stream->to, stream->from.count));
    return check_apart(&stream->from, &stream->to, true);
}

static ag_status take_values(Sort *sort) {
    const Stream *keys = &sort->keys;
    const Stream *values = &sort->values;
    TRY(take_stream(&sort->call, &sort->values, (const char *[]){"values", "sorted_values"},
                    sort->desc.values, sort->desc.sorted_values));
    if (values->from.count != keys->from.count)
        return FAIL(AG_ERROR_RANGE, "there are %" PRIu64 " keys and %" PRIu64 " values",
                    keys->from.count, values->from.count);
    TRY(check_apart(&keys->to, &values->to, false));
    TRY(check_apart(&keys->to, &values->from, false));
    return check_apart(&keys->from, &values->to, false);
}

static ag_status check_and_build(Sort *sort) {
    const ag_sort_desc *desc = &sort->desc;
    TRY(take_stream(&sort->call, &sort->keys, (const char *[]){"keys", "sorted_keys"}, desc->keys,
                    desc->sorted_keys));
    if (desc->values.id || desc->sorted_values.id)
        TRY(take_values(sort));
    TRY(find_key(sort->keys.from.type, desc->field, &sort->key));
    if (desc->key_bits && (scalar_is_float(type_scalar(sort->key.type)) ||
                           desc->key_bits > 8 * ag_type_size(sort->key.type)))
        return FAIL(AG_ERROR_INVALID,
                    "`key_bits` is %" PRIu32 ", and the keys are %s; it needs integers that wide",
                    desc->key_bits, ag_type_name(sort->key.type));
    return build(sort);
}

ag_status ag_sort(const ag_sort_desc *desc) {
    RECORD_INSTEAD(desc, NULL);
    REQUIRE(desc);
    Sort sort = {{"ag_sort"}};
    TRY(DESCRIPTOR_READ(desc, &sort.desc, ag_sort_desc));
    sort.call.queue = sort.desc.queue;
    ag_status status = check_and_build(&sort);
    return call_finish(&sort.call, status ? status : run(&sort));
}

static ag_status sort_indices(Sort *sort, ag_buffer given) {
    Call *call = &sort->call;
    ag_sort_desc *desc = &sort->desc;
    Operand keys;
    Operand indices;
    if (desc->values.id || desc->sorted_values.id)
        return FAIL(AG_ERROR_INVALID, "it takes no values; gather them by the indices");
    TRY(call_take(call, "keys", desc->keys, &keys));
    TRY(call_take(call, "indices", given, &indices));
    TRY(check_integers(&indices, keys.count));
    TRY(check_apart(&keys, &indices, false));
    TRY(call_slice(call, &indices, keys.count, &desc->values));
    if (!desc->sorted_keys.id)
        TRY(call_scratch(call, keys.type, keys.count, &desc->sorted_keys));
    sort->values.are_indices = true;
    TRY(check_and_build(sort));
    return run(sort);
}

ag_status ag_argsort(const ag_sort_desc *desc, ag_buffer indices) {
    RECORD_INSTEAD(desc, &indices);
    REQUIRE(desc);
    Sort sort = {{"ag_argsort"}};
    TRY(DESCRIPTOR_READ(desc, &sort.desc, ag_sort_desc));
    sort.call.queue = sort.desc.queue;
    return call_finish(&sort.call, sort_indices(&sort, indices));
}
