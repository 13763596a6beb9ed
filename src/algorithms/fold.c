/* Checks and launches reductions, scans and selections. */
#include "algorithms/fold.h"

#include <stdlib.h>

/* ---- Reductions ----------------------------------------------------------------------------- */

/* Tiles for each group: enough groups to fill the device many times over, and few enough for one
 * group to join their totals. A second launch costs more than a few tiles do. */
static uint64_t steps_for(const Fold *fold, uint64_t count) {
    enum { FEW_TILES = 4, MOST_STEPS = 1 << 20 };
    uint64_t tiles = ag_groups_for(count, fold->tile);
    uint64_t groups = clamped(32 * (uint64_t)fold->call.device->compute_units, 256, 16384);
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
    ag_buffer totals = fold->output.buffer;
    if (groups > 1)
        TRY(call_scratch(call, AG_BYTES, groups * fold->value_bytes, &totals));
    TRY(CALL_LAUNCH(call, REDUCE_INPUT, groups, input, count, fold->whole, steps, totals,
                    groups == 1));
    return groups == 1 ? AG_OK
                       : CALL_LAUNCH(call, REDUCE_TOTALS, 1, totals, groups, groups,
                                     ag_groups_for(groups, fold->tile), fold->output.buffer, true);
}

/* ---- Scans and selections ------------------------------------------------------------------- */

static ag_status prepare_carries(Fold *fold, uint64_t steps, uint64_t groups, ag_buffer *carries) {
    Call *call = &fold->call;
    if (fold->looks_back) {
        uint64_t words = 2 + 2 * groups * ag_groups_for(fold->value_bytes, 4);
        TRY(call_scratch(call, AG_U32, words, carries));
        return ag_queue_fill(call->queue, *carries, 0, words, &(uint32_t){0});
    }
    TRY(call_scratch(call, AG_BYTES, groups * fold->value_bytes, carries));
    TRY(CALL_LAUNCH(call, SCAN_REDUCE_INPUT, groups, fold->input.buffer, fold->input.count,
                    fold->whole, steps, *carries, false));
    return CALL_LAUNCH(call, SCAN_TOTALS, 1, *carries, groups, groups,
                       ag_groups_for(groups, fold->tile), *carries, ag_arg_null(), 0,
                       ag_arg_null());
}

static ag_status scan(Fold *fold) {
    Call *call = &fold->call;
    uint64_t count = fold->input.count;
    bool selects = fold->kind == SELECTS;
    TRY(check_room(selects ? &fold->selected : &fold->output, selects ? 1 : count));
    TRY(check_apart(&fold->input, &fold->output, !selects));
    TRY(fold_build(fold));
    if (!count)
        return selects ? ag_queue_fill(call->queue, fold->selected.buffer, 0, 1, &(uint64_t){0})
                       : AG_OK;
    uint64_t steps = fold->looks_back ? 1 : steps_for(fold, count);
    uint64_t groups = ag_groups_for(count, steps * fold->tile);
    ag_buffer carries = {0};
    if (groups > 1)
        TRY(prepare_carries(fold, steps, groups, &carries));
    return CALL_LAUNCH(call, SCAN_INPUT, groups, fold->input.buffer, count, fold->whole, steps,
                       fold->output.buffer, groups > 1 ? ag_arg_buffer(carries) : ag_arg_null(),
                       fold->output.count,
                       selects ? ag_arg_buffer(fold->selected.buffer) : ag_arg_null());
}

static ag_status take_count(Fold *fold, ag_buffer count) {
    TRY(call_take(&fold->call, "count", count, &fold->selected));
    if (fold->selected.type != AG_U64 || fold->input.type != fold->output.type)
        return FAIL(AG_ERROR_INVALID,
                    "it needs an output of %s and a count of u64, and has %s and %s",
                    ag_type_name(fold->input.type), ag_type_name(fold->output.type),
                    ag_type_name(fold->selected.type));
    TRY(check_apart(&fold->selected, &fold->input, false));
    return check_apart(&fold->selected, &fold->output, false);
}

/* ---- The calls ------------------------------------------------------------------------------ */

static ag_status run(const char *name, Folding kind, const ag_fold_desc *desc, ag_buffer count) {
    Fold fold = {{name}, kind};
    if (!desc)
        return FAIL(AG_ERROR_INVALID, "%s: 'desc' is null", name);
    TRY(DESCRIPTOR_READ(desc, &fold.desc, ag_fold_desc));
    fold.call.queue = fold.desc.queue;
    ag_status status = call_take(&fold.call, "input", fold.desc.input, &fold.input);
    if (!status)
        status = call_take(&fold.call, "output", fold.desc.output, &fold.output);
    if (!status && kind == SELECTS)
        status = take_count(&fold, count);
    if (!status)
        status = (kind == REDUCES ? reduce : scan)(&fold);
    free(fold.identity);
    return call_finish(&fold.call, status);
}

ag_status ag_reduce(const ag_fold_desc *desc) {
    return run(__func__, REDUCES, desc, (ag_buffer){0});
}

ag_status ag_scan_inclusive(const ag_fold_desc *desc) {
    return run(__func__, SCANS_INCLUSIVELY, desc, (ag_buffer){0});
}

ag_status ag_scan_exclusive(const ag_fold_desc *desc) {
    return run(__func__, SCANS_EXCLUSIVELY, desc, (ag_buffer){0});
}

ag_status ag_select(const ag_select_desc *desc) {
    REQUIRE(desc);
    ag_select_desc d;
    TRY(DESCRIPTOR_READ(desc, &d, ag_select_desc));
    return run(__func__, SELECTS,
               AG_FOLD(.input = d.input, .output = d.output, .op = AG_SUM, .map = d.where,
                       .queue = d.queue, .with = d.with, .preamble = d.preamble, .types = d.types),
               d.count);
}
