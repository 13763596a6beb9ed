/* Checks and launches radix sorts. */
#include "algorithms/key.h"
#include "algorithms/source.h"
#include "base/numbers.h"

#include <inttypes.h>

enum {
    DIGITS = 256,
    COUNT_ROWS = 8,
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

/* What follows a key to the output: its element, its value, or both. */
typedef struct Followers {
    uint64_t staged_bytes;   /* of the largest that passes through local memory */
    uint64_t unstaged_bytes; /* of the largest that doesn't */
    uint64_t registers;      /* for the staged ones together */
} Followers;

typedef struct Sort {
    Call call;
    ag_sort_desc desc;
    Stream keys, values;
    Key key;
    Followers followers;
    ag_type index;
    uint64_t tile, windows;
    bool looks_back;
} Sort;

/* ---- The source ----------------------------------------------------------------------------- */

static uint64_t word_of(const Stream *stream) {
    return alignment_of_bytes(stream->from.size | stream->from.offset | stream->to.offset);
}

static void add_follower(Followers *followers, const Stream *stream, uint64_t most_staged) {
    uint64_t size = stream->from.size;
    if (size > most_staged) {
        followers->unstaged_bytes = larger(followers->unstaged_bytes, size);
    } else {
        followers->staged_bytes = larger(followers->staged_bytes, size);
        /* If it has several narrow words, their addresses take about one register more. */
        uint64_t word = word_of(stream);
        followers->registers += size / smaller(word, 4) + (word < smaller(size, 16));
    }
}

static void find_followers(Sort *sort) {
    bool has_elements = sort->key.type != sort->key.element;
    bool has_narrow_words =
        word_of(&sort->values) < 4 || (has_elements && word_of(&sort->keys) < 4);
    uint64_t most_staged = is_on_nvidia(&sort->call) && !has_narrow_words ? 32 : 16;
    if (has_elements)
        add_follower(&sort->followers, &sort->keys, most_staged);
    add_follower(&sort->followers, &sort->values, most_staged);
}

static bool takes_large_groups(const Call *call) {
    return is_on_nvidia(call) && call->device->max_group_items >= 512;
}

/* With followers, NVIDIA's cards are fastest when registers leave room for just two groups on a
 * compute unit. Small followers take too few for that, unless the group is large. */
static bool wants_large_group(const Sort *sort) {
    const Followers *followers = &sort->followers;
    return takes_large_groups(&sort->call) && followers->registers == 1 &&
           !followers->unstaged_bytes;
}

static uint64_t group_for(const Sort *sort) {
    const Call *call = &sort->call;
    if (!has_lanes(call))
        return call->device->max_group_items < 8           ? 1
               : call->device->max_local_bytes <= 32 << 10 ? 4
                                                           : 8;
    /* Twelve rows of wide keys then fill the local memory, or 24 of others. */
    if (wants_large_group(sort))
        return ag_type_size(sort->key.type) > 4 ? 416 : 384;
    /* Bare bytes need a longer tile to look back: see tiles_for_each_group. */
    if (takes_large_groups(call) && sort->keys.from.size + sort->values.from.size == 1)
        return 512;
    /* Each sub-group has counts of its own, so narrow ones make a smaller group. Those of 8 would
     * pass half of 32 KiB, and rusticl 22 counts a kernel's local memory twice. */
    return clamped(8 * (uint64_t)call->device->sub_group_width, 1, 256);
}

/* The size of an AgShared, rounded up. */
static uint64_t local_bytes(const Sort *sort, uint64_t rows) {
    const Call *call = &sort->call;
    uint64_t tile = call->group * rows;
    uint64_t counts = DIGITS * call->group / call->device->sub_group_width;
    uint64_t origin = sort->followers.unstaged_bytes ? sizeof(uint16_t) : 0;
    uint64_t slot = larger(sort->followers.staged_bytes, origin);
    uint64_t staged = larger(tile * ag_type_size(sort->key.type), tile / sort->windows * slot);
    return larger(counts * sizeof(uint32_t), staged) +
           larger(counts * sizeof(uint16_t), slot ? tile : 0) + DIGITS * ag_type_size(sort->index) +
           256;
}

/* A work-item has its rows of keys in registers, and later their places beside their followers. */
static uint64_t rows_in_registers(const Sort *sort) {
    const Call *call = &sort->call;
    uint64_t words = !has_lanes(call)          ? 512
                     : wants_large_group(sort) ? 24
                     : is_on_nvidia(call)      ? 40
                     : is_on_amd(call)         ? 16
                                               : 8;
    uint64_t held = ag_groups_for(ag_type_size(sort->key.type), 4);
    /* On NVIDIA's OpenCL, 24 rows of 16-bit values are a fifth slower than on CUDA. */
    if (wants_large_group(sort) && sort->followers.staged_bytes == 2 && held == 1)
        return 20;
    return smaller(words / held, 5 * words / 2 / (held + sort->followers.registers));
}

/* Without lanes the rows aren't in registers, and make one batch. 0 if the rows don't suit: with
 * 32, consecutive keys would all be staged in one bank of local memory. */
static uint64_t batch_of(const Sort *sort, uint64_t rows) {
    if (rows % sort->windows || rows == 32)
        return 0;
    rows /= sort->windows;
    return !has_lanes(&sort->call) ? rows : !(rows % 4) ? 4 : !(rows % 3) ? 3 : !(rows % 5) ? 5 : 0;
}

/* As large a tile as there is room for, for long runs of each digit. Except on NVIDIA's cards a
 * group takes half of the local memory at most, so that two can share it. What isn't staged must
 * stay in the cache. */
static uint64_t rows_for(const Sort *sort) {
    const Call *call = &sort->call;
    uint64_t room = smaller(call->device->max_local_bytes / (is_on_nvidia(call) ? 1 : 2), 48 << 10);
    uint64_t cached = CACHED_BYTES / larger(sort->followers.unstaged_bytes, 1) / call->group;
    uint64_t least = 3 * sort->windows;
    uint64_t rows = larger(smaller(rows_in_registers(sort), cached), least);
    while (rows > least && (local_bytes(sort, rows) > room || !batch_of(sort, rows)))
        rows--;
    return rows;
}

static void choose_sizes(Sort *sort) {
    Call *call = &sort->call;
    find_followers(sort);
    call->group = group_for(sort);
    bool has_wide_followers =
        sort->followers.staged_bytes > larger(ag_type_size(sort->key.type), 4);
    sort->windows = has_lanes(call) && has_wide_followers ? 2 : 1;
    uint64_t rows = rows_for(sort);
    sort->tile = call->group * rows;
    define(call, "AG_ROWS", rows);
    define(call, "AG_WINDOWS", sort->windows);
    define(call, "AG_BATCH", batch_of(sort, rows));
    define(call, "AG_COUNT_ROWS", COUNT_ROWS);
    define(call, "AG_STAGED_BYTES", sort->followers.staged_bytes);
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
