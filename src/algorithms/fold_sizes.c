/* Chooses how a fold runs on its device, and the sizes of its packs, rows and groups. */
#include "algorithms/fold.h"

#include "base/numbers.h"

enum { NARROW_GROUP = 128, GROUP = 256, WIDE_GROUP = 512 };

/* What a tile may have of the 48 KiB that a group gets on any of NVIDIA's cards. */
enum { MOST_LOCAL_BYTES = 40 << 10 };

/* Tiles pass a total on once for each window, which takes about 2 microseconds. That must not be
 * longer than the window's loads and stores take. Where groups wait at once, a longer window slows
 * them all: with 256 tiles, by 10% on an H200. */
enum { WINDOW = 128, LONG_WINDOW = 256 };

static bool commutes(const Fold *fold) {
    return (fold->desc.commutes || !fold->desc.combine) && !has_runs(fold);
}

static uint64_t widest_of(const Fold *fold) {
    return larger(fold->input.size, fold->value_bytes);
}

static void set_tile(Fold *fold, uint64_t pack, uint64_t rows) {
    fold->tile = fold->call.group * rows * pack;
    define(&fold->call, "AG_PACK", pack);
    define(&fold->call, "AG_ROWS", rows);
}

/* The board has four times a value's bytes for each tile, and must stay under 1% of the
 * input. */
static bool may_look_back(const Fold *fold, uint64_t tile) {
    return fold->kind != REDUCES && has_boards(&fold->call) && fold->value_bytes <= 64 &&
           448 * round_up(fold->value_bytes, 4) <= tile * fold->input.size;
}

/* ---- Tiles that stay in registers ----------------------------------------------------------- */

/* A pack is what a lane reads in one piece: 16 bytes, or more where each has a cost of its own. */
static uint64_t choose_pack(const Fold *fold) {
    uint64_t pack = 16 / alignment_of_bytes(fold->input.size);
    if (!has_lanes(&fold->call) || (fold->kind == REDUCES && !commutes(fold)))
        pack *= clamped(64 / (pack * fold->input.size), 1, 4);
    /* A search for an index keeps only the best of its values. */
    uint64_t each = fold->kind == REDUCES && finds_index(fold) && has_lanes(&fold->call)
                        ? fold->input.size
                        : widest_of(fold);
    while (pack > 1 && pack * each > 128)
        pack /= 2;
    return pack;
}

/* The rows are what a work-item keeps in registers. */
static uint64_t choose_rows(const Fold *fold, uint64_t pack) {
    enum { BYTES = 160 };
    const Call *call = &fold->call;
    if (fold->kind == REDUCES)
        return clamped(128 / (pack * fold->input.size), 1, clamped(128 / fold->value_bytes, 1, 8));
    /* A lane of Intel's GPUs has a quarter of the registers that the others give it. */
    bool has_few_registers = has_lanes(call) && !is_on_nvidia(call) && !is_on_amd(call);
    uint64_t row_bytes = (pack + 1) * round_up(widest_of(fold), 4);
    return clamped((has_few_registers ? BYTES / 4 : BYTES) / row_bytes, 1, BYTES);
}

/* Rows for scan_once.cl, which keeps their elements in local memory, and a value for each in
 * registers. Its code grows with the count of elements, and most where each searches for its
 * segment. */
static uint64_t choose_kept_rows(const Fold *fold, uint64_t pack) {
    enum { BYTES = 128, VALUE_BYTES = 128 };
    uint64_t elements = fold->runs.segments.name ? 16 : 64;
    return clamped(BYTES / (pack * fold->input.size), 1,
                   clamped(VALUE_BYTES / fold->value_bytes, 1, elements / pack));
}

static void size_registers(Fold *fold) {
    Call *call = &fold->call;
    uint64_t pack = choose_pack(fold);
    uint64_t kept_rows = choose_kept_rows(fold, pack);
    fold->looks_back = may_look_back(fold, call->group * kept_rows * pack);
    uint64_t rows = fold->looks_back ? kept_rows : choose_rows(fold, pack);
    if (fold->looks_back)
        define(call, "AG_KEEPS", call->group * rows * pack * fold->input.size <= MOST_LOCAL_BYTES);
    if (fold->kind == REDUCES && is_on_nvidia(call) && has_lanes(call) &&
        call->device->max_group_items >= WIDE_GROUP && widest_of(fold) <= 32)
        call->group = WIDE_GROUP;
    set_tile(fold, pack, rows);
    bool is_aligned = align_packs(call, "AG_INPUT_ALIGNMENT", &fold->input, pack);
    bool compacts = fold->kind == SELECTS || fold->runs.reduces;
    if (fold->kind != REDUCES)
        is_aligned &= align_packs(call, "AG_OUTPUT_ALIGNMENT",
                                  compacts ? &(Operand){.type = fold->term} : &fold->output, pack);
    fold->whole = is_aligned ? fold->input.count : 0;
}

/* ---- Tiles whose results line up in local memory -------------------------------------------- */

/* Declares the words in which a pack is read, and returns whether the operand is aligned for them.
 */
static bool add_wide(Call *call, const Operand *operand, uint64_t pack, const char *name) {
    uint64_t bytes = alignment_of_bytes(pack * operand->size);
    add_typedef(call, unsigned_of(bytes), name);
    return operand->offset % bytes == 0;
}

typedef struct Shape {
    uint64_t group, pack, rows;
    uint64_t each; /* bytes of local memory for an element */
} Shape;

static Shape shape_selection(const Fold *fold) {
    enum { BYTES = 128, MOST_FLAGS = 64 };
    uint64_t size = fold->input.size;
    uint64_t pack = 16 / alignment_of_bytes(size);
    while (pack > 1 && pack * size > 48)
        pack /= 2;
    return (Shape){GROUP, pack, clamped(BYTES / (pack * size), 1, MOST_FLAGS / pack), size};
}

/* Much of the work here is for each pack or each work-item, so those are few and large. */
static Shape shape_runs(const Fold *fold) {
    enum { KEYED_BYTES = 288, BYTES = 128, PACK_BYTES = 32, MOST_FLAGS = 32 };
    uint64_t key = fold->runs.keys.size;
    uint64_t term = larger(fold->part_bytes, fold->input.size);
    uint64_t pack = 8;
    while (pack > 1 && pack * larger(key, term) > PACK_BYTES)
        pack /= 2;
    uint64_t rows = (key ? KEYED_BYTES : BYTES) / (pack * (key + term));
    return (Shape){key ? NARROW_GROUP : GROUP, pack, clamped(rows, 1, MOST_FLAGS / pack),
                   fold->part_bytes + (reduces_by_key(fold) ? key : 0)};
}

/* scan_once.cl keeps elements, and not terms. So its tiles are longer where those are narrow. */
static bool scans_in_lines(const Fold *fold) {
    return fold->kind != REDUCES && fold->input.size >= larger(fold->value_bytes, 4);
}

/* Returns false, and adds nothing, if the fold is not of that kind or its tile doesn't fit. */
static bool size_lines(Fold *fold) {
    Call *call = &fold->call;
    const Runs *runs = &fold->runs;
    bool selects = fold->kind == SELECTS;
    if (!selects && !has_runs(fold) && !scans_in_lines(fold))
        return false;
    const Operand *moved = runs->keys.name ? &runs->keys : &fold->input;
    Shape shape = selects ? shape_selection(fold) : shape_runs(fold);
    uint64_t pack = shape.pack;
    uint64_t tile = shape.group * shape.rows * pack;
    if (tile * shape.each > MOST_LOCAL_BYTES || !may_look_back(fold, tile))
        return false;
    call->group = shape.group;
    set_tile(fold, pack, shape.rows);
    fold->looks_back = true;
    /* Finding segments takes so many registers that too few groups would be left. */
    fold->goes_on = !runs->segments.name;
    define(call, "AG_GOES_ON", fold->goes_on);
    define(call, "AG_SHORT_WINDOW", fold->goes_on ? LONG_WINDOW : WINDOW);
    uint64_t word = add_words(call, moved, selects ? &fold->output : &runs->firsts, "AgMoved");
    add_typedef(call, unsigned_of(word), "AgWord");
    align_packs(call, "AG_INPUT_ALIGNMENT", &fold->input, pack);
    bool is_aligned = add_wide(call, moved, pack, "AgWide");
    is_aligned &= add_wide(call, &fold->input, pack, "AgInputWide");
    if (!selects && !runs->reduces) {
        uint64_t stored = smaller(pack, 16 / alignment_of_bytes(fold->output.size));
        define(call, "AG_OUTPUT_PACK", stored);
        is_aligned &= align_packs(call, "AG_OUTPUT_ALIGNMENT", &fold->output, stored);
    }
    fold->whole = is_aligned ? fold->input.count : 0;
    return true;
}

/* Where groups hold a tile, the total so far is posted a turn late, so the window must reach
 * further back. But wide values take many notes. */
static uint64_t choose_window(const Fold *fold) {
    return !fold->goes_on ? WINDOW : fold->value_bytes < 16 ? 2 * fold->call.group : LONG_WINDOW;
}

void fold_choose_sizes(Fold *fold) {
    Call *call = &fold->call;
    call->group = has_lanes(call) ? GROUP : clamped(call->device->max_group_items, 1, 16);
    fold->lines_up = size_lines(fold);
    if (!fold->lines_up)
        size_registers(fold);
    fold->has_board = fold->looks_back || (fold->kind == REDUCES && has_boards(call));
    fold->least_steps = ag_groups_for(128 * fold->value_bytes, fold->tile * fold->input.size);
    board_define(call, fold->has_board);
    define(call, "AG_UNROLLS", call->device->type == AG_DEVICE_GPU || !has_lanes(call));
    define(call, "AG_COMMUTES", commutes(fold));
    if (fold->looks_back)
        define(call, "AG_WINDOW", choose_window(fold));
    define(call, "AG_PLACES_PAST_END", places_past_end(fold));
}
