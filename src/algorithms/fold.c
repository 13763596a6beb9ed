/* Checks and launches reductions, scans and selections. */
#include "algorithms/fold.h"

#include "base/numbers.h"

#include <stdlib.h>

static ag_status take_ends(Fold *fold) {
    TRY(call_take(&fold->call, "input", fold->desc.input, &fold->input));
    return call_take(&fold->call, "output", fold->desc.output, &fold->output);
}

/* ---- Reductions ----------------------------------------------------------------------------- */

/* Many groups even out the compute units' speeds. But with a board, each group ends with a wait for
 * its ticket, so a short input does best with as few as all run at once. */
static uint64_t groups_per_unit(const Fold *fold) {
    enum { AT_ONCE = 2, SEVERAL = 8, MOST = 32, GOOD_BYTES = 512 << 10 };
    uint64_t units = larger(fold->call.device->compute_units, 1);
    uint64_t worthwhile = fold->input.count * fold->input.size / GOOD_BYTES / units;
    return !fold->has_board           ? MOST
           : worthwhile < SEVERAL / 2 ? AT_ONCE
                                      : clamped(round_up(worthwhile, SEVERAL), SEVERAL, MOST);
}

/* Tiles for each group. There are few enough groups for one to join their totals, and doing so
 * costs more than a few tiles do. */
static uint64_t steps_for(const Fold *fold, uint64_t count) {
    enum { FEW_TILES = 4, MOST_STEPS = 1 << 20 };
    uint64_t tiles = ag_groups_for(count, fold->tile);
    uint64_t groups = clamped(groups_per_unit(fold) * fold->call.device->compute_units, 256, 16384);
    return tiles <= FEW_TILES
               ? tiles
               : clamped(ag_groups_for(tiles, groups), fold->least_steps, MOST_STEPS);
}

static ag_status reduce(Fold *fold) {
    Call *call = &fold->call;
    ag_buffer input = fold->input.buffer;
    uint64_t count = fold->input.count;
    TRY(check_room(&fold->output, 1));
    TRY(fold_build(fold));
    if (!count)
        return ag_queue_fill(call->queue, fold->output.buffer, 0, 1, fold->desc.initial);
    uint64_t steps = steps_for(fold, count);
    uint64_t groups = ag_groups_for(count, steps * fold->tile);
    ag_buffer output = fold->output.buffer;
    ag_buffer parts = {0};
    ag_arg board = ag_arg_null();
    if (groups > 1)
        TRY(call_scratch(call, AG_BYTES, groups * fold->value_bytes, &parts));
    if (groups > 1 && fold->has_board)
        TRY(board_take(call, 0, &board));
    TRY(CALL_LAUNCH(call, REDUCE_INPUT, groups, input, count, fold->whole, steps, output,
                    groups > 1 ? ag_arg_buffer(parts) : ag_arg_null(), board));
    return groups == 1 || fold->has_board
               ? AG_OK
               : CALL_LAUNCH(call, REDUCE_TOTALS, 1, parts, groups, output);
}

/* ---- Scans and selections ------------------------------------------------------------------- */

static ag_status prepare_carries(Fold *fold, uint64_t steps, uint64_t groups, ag_arg *carries) {
    Call *call = &fold->call;
    ag_buffer totals;
    if (fold->looks_back)
        return board_take(call, 2 * groups * ag_groups_for(fold->value_bytes, 4), carries);
    TRY(call_scratch(call, AG_BYTES, groups * fold->value_bytes, &totals));
    *carries = ag_arg_buffer(totals);
    TRY(CALL_LAUNCH(call, SCAN_REDUCE_INPUT, groups, fold->input.buffer, fold->input.count,
                    fold->whole, steps, ag_arg_null(), totals, ag_arg_null()));
    return CALL_LAUNCH(call, SCAN_TOTALS, 1, totals, groups, groups,
                       ag_groups_for(groups, fold->tile), totals, ag_arg_null(), 0, ag_arg_null());
}

/* How many tiles ahead a group that looks back prefetches: enough for the memory's latency, and a
 * small part of the cache. */
static uint64_t tiles_ahead(const Fold *fold) {
    enum { BYTES_PER_UNIT = 16 << 10 };
    uint64_t each = fold->input.size + (has_runs(fold) ? fold->runs.keys.size : 0);
    return ag_groups_for(BYTES_PER_UNIT * (uint64_t)fold->call.device->compute_units,
                         fold->tile * each);
}

/* Those of one_pass.cl take tile after tile. Any that are too many for the device only end late. */
static uint64_t groups_at_once(const Call *call) {
    enum { ITEMS_PER_UNIT = 1024 };
    return ITEMS_PER_UNIT / call->group * larger(call->device->compute_units, 1);
}

/* A partition needs to know where the others start. */
static ag_status count_chosen(const Fold *fold) {
    Fold counter = {{fold->call.name, fold->call.queue}, REDUCES, fold->desc, .counts = true};
    counter.desc.initial = NULL;
    counter.desc.output = fold->selected.buffer;
    ag_status status = take_ends(&counter);
    status = call_finish(&counter.call, status ? status : reduce(&counter));
    free(counter.identity);
    return status;
}

/* How many results may be written. */
static uint64_t room_of(const Fold *fold) {
    const Runs *runs = &fold->runs;
    if (runs->segments.name)
        return runs->segments.count - 1;
    return runs->firsts.name ? smaller(runs->firsts.count, fold->output.count) : fold->output.count;
}

static ag_status scan(Fold *fold) {
    Call *call = &fold->call;
    uint64_t count = fold->input.count;
    bool compacts = fold->kind == SELECTS || fold->runs.reduces;
    bool has_count = fold->selected.name != NULL;
    TRY(check_room(&fold->output, compacts && !fold->partitions ? 0 : count));
    TRY(check_apart(&fold->input, &fold->output, !compacts));
    TRY(fold_build(fold));
    TRY(fold->partitions && count ? count_chosen(fold) : runs_prepare(fold));
    if (!count)
        return has_count ? ag_queue_fill(call->queue, fold->selected.buffer, 0, 1, &(uint64_t){0})
                         : AG_OK;
    uint64_t steps = fold->looks_back ? 1 : steps_for(fold, count);
    uint64_t groups = ag_groups_for(count + places_past_end(fold), steps * fold->tile);
    ag_arg carries = ag_arg_null();
    if (groups > 1)
        TRY(prepare_carries(fold, steps, groups, &carries));
    if (fold->goes_on)
        groups = smaller(groups, groups_at_once(call));
    return CALL_LAUNCH(call, SCAN_INPUT, groups, fold->input.buffer, count, fold->whole,
                       fold->looks_back ? tiles_ahead(fold) : steps, fold->output.buffer, carries,
                       room_of(fold),
                       has_count ? ag_arg_buffer(fold->selected.buffer) : ag_arg_null());
}

static ag_status take_count(Fold *fold, ag_buffer count) {
    TRY(call_take(&fold->call, "count", count, &fold->selected));
    if (fold->selected.type != AG_U64 || fold->input.type != fold->output.type)
        return FAIL(AG_ERROR_INVALID,
                    "it needs an output of %s and a count of u64, and has %s and %s",
                    ag_type_name(fold->input.type), ag_type_name(fold->output.type),
                    ag_type_name(fold->selected.type));
    TRY(check_apart(&fold->selected, &fold->input, false));
    TRY(check_apart(&fold->selected, &fold->output, false));
    return check_room(&fold->selected, 1);
}

/* ---- The calls ------------------------------------------------------------------------------ */

static ag_status run(Fold *fold, ag_buffer count) {
    fold->call.queue = fold->desc.queue;
    ag_status status = take_ends(fold);
    if (!status && fold->kind == SELECTS)
        status = take_count(fold, count);
    if (!status)
        status = runs_take(fold);
    if (!status)
        status = (fold->kind == REDUCES ? reduce : scan)(fold);
    free(fold->identity);
    return call_finish(&fold->call, status);
}

static ag_status run_fold(const char *name, Folding kind, const ag_fold_desc *desc) {
    Fold fold = {{name}, kind};
    if (!desc)
        return FAIL(AG_ERROR_INVALID, "%s: 'desc' is null", name);
    TRY(DESCRIPTOR_READ(desc, &fold.desc, ag_fold_desc));
    return run(&fold, (ag_buffer){0});
}

ag_status ag_reduce(const ag_fold_desc *desc) {
    RECORD_INSTEAD(desc, NULL);
    return run_fold(__func__, REDUCES, desc);
}

ag_status ag_scan_inclusive(const ag_fold_desc *desc) {
    RECORD_INSTEAD(desc, NULL);
    return run_fold(__func__, SCANS_INCLUSIVELY, desc);
}

ag_status ag_scan_exclusive(const ag_fold_desc *desc) {
    RECORD_INSTEAD(desc, NULL);
    return run_fold(__func__, SCANS_EXCLUSIVELY, desc);
}

typedef enum Choice { KEEPS_CHOSEN, KEEPS_FIRSTS, KEEPS_ALL } Choice;

/* A selection is a scan of ones and zeros. */
static ag_status run_selection(const char *name, Choice choice, const ag_select_desc *desc) {
    ag_select_desc d;
    if (!desc)
        return FAIL(AG_ERROR_INVALID, "%s: 'desc' is null", name);
    TRY(DESCRIPTOR_READ(desc, &d, ag_select_desc));
    if (choice == KEEPS_FIRSTS && d.where)
        return FAIL(AG_ERROR_INVALID, "%s: it takes `same`, and no `where`", name);
    Fold fold = {{name},
                 SELECTS,
                 {sizeof fold.desc, d.input, d.output, AG_SUM, .map = d.where, .queue = d.queue,
                  d.with, d.preamble, d.types, .same = d.same},
                 .partitions = choice == KEEPS_ALL};
    if (choice == KEEPS_FIRSTS) {
        fold.desc.keys = d.input;
        fold.desc.map = "AG_STARTS_RUN(i)";
    }
    return run(&fold, d.count);
}

ag_status ag_select(const ag_select_desc *desc) {
    RECORD_INSTEAD(desc, NULL);
    return run_selection(__func__, KEEPS_CHOSEN, desc);
}

ag_status ag_unique(const ag_select_desc *desc) {
    RECORD_INSTEAD(desc, NULL);
    return run_selection(__func__, KEEPS_FIRSTS, desc);
}

ag_status ag_partition(const ag_select_desc *desc) {
    RECORD_INSTEAD(desc, NULL);
    return run_selection(__func__, KEEPS_ALL, desc);
}
