/* Checks and launches histograms. */
#include "algorithms/board.h"
#include "algorithms/source.h"
#include "base/numbers.h"

#include <float.h>
#include <math.h>

enum { FEW_SLOTS = 2048, MOST_SLOTS = 8192, ROWS = 4, BYTE_VALUES = 256 };

/* What all slices together may read for an element. That takes a third as long as an atomic in
 * global memory does. */
enum { MOST_SLICED_BYTES = 16 };

enum { GROUP = 256, WIDE_GROUP = 512 };

typedef struct Histogram {
    Call call;
    ag_histogram_desc desc;
    Operand input, output;
    uint64_t slots;  /* counters in local memory, or 0 */
    bool caches;     /* they are too few for the bins */
    uint64_t slices; /* or else that many groups share the bins out; it is 1 if they needn't */
    bool bins_late;  /* they count bytes, whose bins follow from a range */
    bool has_board;
    uint64_t tile, whole;
} Histogram;

static const Function bin_function = {"long ag_bin(AgElement ag_x, ulong i",
                                      "AgElement x __attribute__((unused)) = ag_x;", "bin"};

/* Integers multiply before they divide, so that one on the edge of a bin is exactly there. */
static const char *const even_bins[] = {
    "x >= ag_lowest && x <= ag_highest ? min((long)((x - ag_lowest) * ag_scale), ag_last) : -1",
    "x >= ag_lowest && x <= ag_highest"
    " ? min((long)((x - ag_lowest) * (ag_last + 1) / (ag_highest - ag_lowest)), ag_last) : -1"};

/* Bins for each unit of the range. It is rounded up, so that a float on an edge reaches its bin. */
static double scale_in(ag_type real, long double exact) {
    float narrow = (float)exact;
    double wide = (double)exact;
    if (real == AG_F32)
        return narrow < exact ? narrow + narrow * (FLT_EPSILON * 0.625F) : narrow;
    return wide < exact ? wide + wide * (DBL_EPSILON * 0.625) : wide;
}

static bool suits_f32(const ag_histogram_desc *d, long double scale) {
    return d->lowest > -FLT_MAX / 2 && d->highest < FLT_MAX / 2 && scale > 0x1p-100 &&
           scale < 0x1p100;
}

static bool has_range(const ag_histogram_desc *d) {
    return d->lowest != 0 || d->highest != 0;
}

static ag_status add_snippet(Histogram *h, const char *snippet, const ag_named *own) {
    const ag_histogram_desc *d = &h->desc;
    Operand buffers[MAX_SCOPE];
    TRY(add_scope(&h->call, (Scope){d->with, d->preamble, d->types, own}, buffers));
    TRY(check_indexed(d->bin, buffers, h->call.shared_count, h->input.count));
    add_input_types(&h->call, h->input.type);
    return add_function(&h->call, &bin_function, snippet);
}

static ag_status add_real_bins(Histogram *h, long double scale) {
    const ag_histogram_desc *d = &h->desc;
    ag_type element = element_type(h->input.type);
    ag_type real = element == AG_F32 && suits_f32(d, scale) ? AG_F32 : AG_F64;
    const ag_named range[] = {{"ag_lowest", ag_arg_float(d->lowest), real},
                              {"ag_highest", ag_arg_float(d->highest), real},
                              {"ag_scale", ag_arg_float(scale_in(real, scale)), real},
                              {"ag_last", ag_arg_int((int64_t)h->output.count - 1)},
                              {NULL}};
    return add_snippet(h, even_bins[!scalar_is_float(type_scalar(element))], range);
}

/* For integers of up to 32 bits. */
static int64_t largest_of(const Operand *operand) {
    bool is_signed = scalar_is_signed_integer(type_scalar(operand->type));
    return (INT64_C(1) << (8 * operand->size - is_signed)) - 1;
}

static bool suits_fixed_point(const Histogram *h) {
    const ag_histogram_desc *d = &h->desc;
    Scalar scalar = type_scalar(h->input.type);
    if (!scalar_is_integer(scalar) || h->input.size > 4 || h->output.count > UINT32_MAX)
        return false;
    double largest = (double)largest_of(&h->input);
    double least = scalar_is_signed_integer(scalar) ? -largest - 1 : 0;
    return d->lowest >= least && d->lowest <= largest && d->highest - d->lowest <= 0x1p32 &&
           d->lowest == (double)(int64_t)d->lowest && d->highest == (double)(int64_t)d->highest;
}

/* A division takes longer than the load and the count together. The scale has 64 bits after the
 * point and is rounded up, which gives every offset of 32 bits its exact bin. `ag_ends` has the
 * lowest element in its lower half, and the last one's offset from that in its upper. */
static ag_status add_fixed_point_bins(Histogram *h) {
    static const char snippet[] =
        "uint offset = (uint)x - (uint)ag_ends;"
        "ulong part = offset * (ag_fraction >> 32) + mul_hi(offset, (uint)ag_fraction);"
        "uint bin = min(offset * ag_whole + (uint)(part >> 32), ag_bins - 1);"
        "return offset <= (uint)(ag_ends >> 32) ? bin : ag_bins;";
    int64_t lowest = (int64_t)h->desc.lowest;
    uint64_t width = (uint64_t)((int64_t)h->desc.highest - lowest);
    uint64_t bins = h->output.count;
    uint64_t rest = bins % width << 32;
    uint64_t fraction = (rest / width << 32) + ag_groups_for(rest % width << 32, width);
    uint64_t last_offset = smaller(width, (uint64_t)(largest_of(&h->input) - lowest));
    const ag_named own[] = {{"ag_ends", ag_arg_uint(last_offset << 32 | (uint32_t)lowest), AG_U64},
                            {"ag_whole", ag_arg_uint(bins / width), AG_U32},
                            {"ag_fraction", ag_arg_uint(fraction), AG_U64},
                            {"ag_bins", ag_arg_uint(bins), AG_U32},
                            {NULL}};
    return add_snippet(h, snippet, own);
}

static ag_status add_bins(Histogram *h) {
    const ag_histogram_desc *d = &h->desc;
    ag_type element = element_type(h->input.type);
    bool is_float = scalar_is_float(type_scalar(element));
    long double scale = has_range(d) ? h->output.count / ((long double)d->highest - d->lowest) : 0;
    if (d->bin && has_range(d))
        return FAIL(AG_ERROR_INVALID, "it takes either `bin` or a range, and has both");
    if (has_range(d) &&
        !(d->lowest < d->highest && isfinite(d->highest - d->lowest) && scale < DBL_MAX))
        return FAIL(AG_ERROR_INVALID, "%g to %g is no range for bins", d->lowest, d->highest);
    if (!d->bin &&
        (!type_scalar(element) || ag_type_lanes(element) > 1 || (is_float && !has_range(d))))
        return FAIL(AG_ERROR_INVALID, "an input of %s needs %sa `bin` snippet",
                    ag_type_name(h->input.type),
                    is_float && ag_type_lanes(element) == 1 ? "`lowest` and `highest`, or " : "");
    if (!has_range(d))
        return add_snippet(h, d->bin ? d->bin : "x", NULL);
    return suits_fixed_point(h) ? add_fixed_point_bins(h) : add_real_bins(h, scale);
}

/* NVIDIA's cards have the local memory for a copy of 256 bins for each lane. */
static void choose_counters(Histogram *h) {
    Call *call = &h->call;
    uint64_t bins = h->output.count;
    bool is_roomy = has_boards(call);
    uint64_t room =
        is_roomy ? MOST_SLOTS
                 : clamped(call->device->max_local_bytes / 2 / sizeof(uint32_t), 1, MOST_SLOTS);
    call->group = has_lanes(call)
                      ? clamped(call->device->max_group_items, 1, is_roomy ? WIDE_GROUP : GROUP)
                      : 1;
    uint64_t slices = ag_groups_for(bins, room);
    h->slices = is_roomy && slices * larger(h->input.size, 2) <= MOST_SLICED_BYTES ? slices : 1;
    h->caches = bins > h->slices * room && has_lanes(call) && bins < UINT32_MAX;
    h->has_board = is_roomy && bins <= room;
    h->bins_late = h->has_board && h->input.size == 1 && has_range(&h->desc);
    if (bins <= h->slices * room || h->caches)
        h->slots = bins > FEW_SLOTS || is_roomy ? room : smaller(room, FEW_SLOTS);
}

static ag_status build(Histogram *h) {
    static const char *const with_board[] = {"common.cl", "element.cl", "board.cl", "histogram.cl",
                                             NULL};
    static const char *const without[] = {"common.cl", "element.cl", "histogram.cl", NULL};
    Call *call = &h->call;
    uint64_t pack = h->input.size <= 16 ? 16 / alignment_of_bytes(h->input.size) : 1;
    uint64_t rows = pack * h->input.size <= 16 ? ROWS : 1;
    TRY(add_bins(h));
    choose_counters(h);
    h->tile = call->group * rows * pack;
    h->whole = align_packs(call, "AG_INPUT_ALIGNMENT", &h->input, pack) ? h->input.count : 0;
    add_typedef(call, unsigned_of(h->output.size), "AgCount");
    define(call, "AG_SLOTS", h->slots);
    define(call, "AG_CACHES", h->caches);
    define(call, "AG_SLICES", h->slices);
    define(call, "AG_BINS_LATE", h->bins_late);
    board_define(call, h->has_board);
    define(call, "AG_PACK", pack);
    define(call, "AG_ROWS", rows);
    define(call, "AG_UNROLLS", true);
    return call_build(call, h->has_board ? with_board : without,
                      (const char *[]){"ag_histogram", NULL});
}

/* The bins for which a group has slots. */
static uint64_t own_bins(const Histogram *h) {
    return h->bins_late ? BYTE_VALUES : smaller(h->output.count, h->slots);
}

/* Elements for each group. There are enough groups to fill the device, each with more elements than
 * counters to add up, and fewer than 2^32. */
static uint64_t share_of(const Histogram *h) {
    const Call *call = &h->call;
    uint64_t groups =
        (call->group == WIDE_GROUP ? 2 : 8) * clamped(call->device->compute_units, 1, 4096);
    uint64_t counters = h->caches || !h->slots ? h->slots : 2 * own_bins(h);
    return round_up(clamped(ag_groups_for(h->input.count, larger(groups / h->slices, 1)),
                            counters + 1, 1 << 30),
                    h->tile);
}

static ag_status count_bins(Histogram *h) {
    Call *call = &h->call;
    TRY(call_take(call, "input", h->desc.input, &h->input));
    TRY(call_take(call, "output", h->desc.output, &h->output));
    TRY(check_integers(&h->output, h->input.count));
    TRY(check_room(&h->output, 1));
    TRY(check_apart(&h->input, &h->output, false));
    TRY(build(h));
    uint64_t bins = h->output.count;
    uint64_t copies = 1;
    while (h->slots && 2 * copies <= call->device->sub_group_width &&
           2 * copies * own_bins(h) <= h->slots)
        copies *= 2;
    uint64_t share = share_of(h);
    ag_arg board = ag_arg_null();
    if (!h->desc.accumulates)
        TRY(h->has_board && h->input.count
                ? board_take(call, 1, &board)
                : ag_queue_fill(call->queue, h->output.buffer, 0, bins, &(uint64_t){0}));
    return CALL_LAUNCH(call, 0, h->slices * ag_groups_for(h->input.count, share), h->input.buffer,
                       h->input.count, h->whole, share, copies, h->output.buffer, bins, board);
}

ag_status ag_histogram(const ag_histogram_desc *desc) {
    RECORD_INSTEAD(desc, NULL);
    REQUIRE(desc);
    Histogram h = {{"ag_histogram"}};
    TRY(DESCRIPTOR_READ(desc, &h.desc, ag_histogram_desc));
    h.call.queue = h.desc.queue;
    return call_finish(&h.call, count_bins(&h));
}
