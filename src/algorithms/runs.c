/* Runs of equal keys, and segments. kernels/algorithms/runs.cl makes a scan start afresh in each.
 */
#include "algorithms/fold.h"
#include "algorithms/operator.h"

#include <inttypes.h>

static ag_status take_keys(Fold *fold) {
    Call *call = &fold->call;
    Runs *runs = &fold->runs;
    TRY(call_take(call, "keys", fold->desc.keys, &runs->keys));
    if (runs->keys.count != fold->input.count)
        return FAIL(AG_ERROR_RANGE, "there are %" PRIu64 " elements and %" PRIu64 " keys",
                    fold->input.count, runs->keys.count);
    TRY(check_apart(&runs->keys, &fold->output, false));
    if (fold->desc.run_keys.id)
        TRY(call_take(call, "run_keys", fold->desc.run_keys, &runs->firsts));
    if (runs->firsts.name && runs->firsts.type != runs->keys.type)
        return FAIL(AG_ERROR_INVALID, "'keys' has %s, and 'run_keys' has %s",
                    ag_type_name(runs->keys.type), ag_type_name(runs->firsts.type));
    const Operand *const others[] = {&runs->firsts, &runs->keys, &fold->input, &fold->output, NULL};
    for (size_t i = 1; others[i]; i++)
        TRY(check_apart(&runs->firsts, others[i], false));
    return runs->reduces ? call_take_count(call, "count", fold->desc.count, &fold->selected, others)
                         : AG_OK;
}

static ag_status take_segments(Fold *fold) {
    Runs *runs = &fold->runs;
    TRY(call_take(&fold->call, "segments", fold->desc.segments, &runs->segments));
    TRY(check_integers(&runs->segments, 0));
    TRY(check_room(&runs->segments, 1));
    TRY(check_apart(&runs->segments, &fold->output, false));
    if (runs->reduces)
        TRY(check_room(&fold->output, runs->segments.count - 1));
    return call_scratch(&fold->call, AG_U64, fold->input.count / MARK_SPACING + 2, &runs->marks);
}

ag_status runs_take(Fold *fold) {
    const ag_fold_desc *d = &fold->desc;
    if (d->keys.id && d->segments.id)
        return FAIL(AG_ERROR_INVALID, "it takes either `keys` or `segments`, and has both");
    if ((d->count.id || d->run_keys.id) && (!d->keys.id || fold->kind != REDUCES))
        return FAIL(AG_ERROR_INVALID, "`count` and `run_keys` are for a reduction by `keys`");
    if (d->same && !d->keys.id)
        return FAIL(AG_ERROR_INVALID, "`same` is for `keys`, or for ag_unique");
    if (!d->keys.id && !d->segments.id)
        return AG_OK;
    fold->runs.reduces = fold->kind == REDUCES;
    fold->kind = fold->runs.reduces ? SCANS_INCLUSIVELY : fold->kind;
    return (d->keys.id ? take_keys : take_segments)(fold);
}

const ag_named *runs_scope(Fold *fold, const void *first) {
    Runs *runs = &fold->runs;
    ag_named *next = runs->own;
    if (runs->keys.name)
        *next++ = (ag_named){"ag_keys", ag_arg_buffer(runs->keys.buffer)};
    if (runs->firsts.name)
        *next++ = (ag_named){"ag_firsts", ag_arg_buffer(runs->firsts.buffer)};
    if (runs->segments.name) {
        *next++ = (ag_named){"ag_starts", ag_arg_buffer(runs->segments.buffer)};
        *next++ = (ag_named){"ag_marks", ag_arg_buffer(runs->marks)};
    }
    if (first)
        *next = (ag_named){"ag_first", ag_arg_bytes(first, ag_type_size(fold->term)), fold->term};
    return runs->own;
}

static ag_status add_keys(Fold *fold) {
    static const Function same = {
        "bool ag_same(AgKey ag_a, AgKey ag_b",
        "AgKey a __attribute__((unused)) = ag_a, b __attribute__((unused)) = ag_b;", "same"};
    Call *call = &fold->call;
    ag_type stored = fold->runs.keys.type;
    size_t lanes = ag_type_lanes(stored);
    bool is_words = add_stored_type(call, stored, "AgStoredKey");
    add_typedef(call, element_type(stored), "AgKey");
    if (is_words)
        text_add(&call->source, "#define AG_WIDEN_KEY(key) ((AgStoredKeyUnion){key}).value\n");
    else if (type_scalar(stored) != SCALAR_F16)
        text_add(&call->source, "#define AG_WIDEN_KEY(key) key\n");
    else
        text_printf(&call->source,
                    "#define AG_WIDEN_KEY(key) vload%s_half%.0zu(0, (const half *)&key)\n",
                    lanes > 1 ? "a" : "", lanes > 1 ? lanes : 0);
    text_add(&call->source,
             "static inline __attribute__((always_inline))\n"
             "AgKey ag_key_of(AgStoredKey key) { return AG_WIDEN_KEY(key); }\n"
             "#define AG_KEY(i) ag_key_of(((global const AgStoredKey *)ag_with_ag_keys)[i])\n");
    text_add(
        &call->source,
        "#define AG_STARTS_RUN(i) (!(i) || !ag_same(AG_KEY(i - 1), AG_KEY(i) AG_PASS_SCOPE))\n");
    if (fold->desc.same)
        return add_function(call, &same, fold->desc.same);
    open_function(call, &same);
    TRY(add_equality(call, element_type(stored)));
    close_function(call);
    return AG_OK;
}

ag_status runs_add_source(Fold *fold) {
    Call *call = &fold->call;
    if (has_runs(fold)) {
        add_typedef(call, place_type(fold), "AgRunCount");
        define(call, "AG_REDUCES_RUNS", fold->runs.reduces);
        define(call, "AG_MARK_SPACING", MARK_SPACING);
    }
    return fold->runs.keys.name ? add_keys(fold) : AG_OK;
}

ag_status runs_prepare(const Fold *fold) {
    const Runs *runs = &fold->runs;
    if (!runs->segments.name)
        return AG_OK;
    const ag_buffer marks = runs->marks;
    const ag_buffer starts = runs->segments.buffer;
    const uint64_t length = runs->segments.count;
    const uint64_t spacing = MARK_SPACING;
    if (runs->reduces) /* for the empty ones */
        TRY(ag_queue_fill(fold->call.queue, fold->output.buffer, 0, length - 1,
                          fold->desc.initial ? fold->desc.initial : fold->identity));
    return ag_map(
        AG_MAP(.preamble = algorithm_source("rank.cl"),
               .code =
                   "marks[i] = i ? ag_rank(starts, sizeof *starts, 0, length, i * spacing - 1) : 0",
               .queue = fold->call.queue, AG_WITH(marks, starts, length, spacing)));
}
