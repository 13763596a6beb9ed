/* A reduction by key in one pass. A head gives its run's key and the total of the run before. So
 * the tiles have one more head, just past the last element. */

/* A sub-group's results, one for each head. */
typedef struct {
    AgPart totals[AG_SPAN];
#ifdef AG_TYPE_OF_ag_firsts
    AgMoved keys[AG_SPAN];
#endif
} AgLine;

AG_INLINE AgValue ag_measure(AgOwn *own, local AgLine *line, AgSpan span, AG_CALL) {
    own->heads = ag_flag_heads(own->keys, own->key_before, span AG_PASS_SCOPE);
    if (span.length < AG_SPAN)
        own->heads = (own->heads | ~ag_flags_below(span.length)) & ag_flags_below(span.length + 1);
    own->results = ag_rank_flags(own->heads, own->ranks);
    AgRun run = {ag_scan_parts(own, span AG_PASS_SCOPE), own->results};
    return run;
}

/* Returns twice the count of results, plus 1 in lane 0 if the span starts with a head. */
AG_INLINE uint ag_hold(AgOwn *own, local AgLine *line, AgSpan span, AG_CALL) {
    ag_forget_flags(own);
    AG_EACH (row, AG_ROWS) {
        local AgPart *first = line->totals + own->ranks[row], *total = first;
#ifdef AG_TYPE_OF_ag_firsts
        local AgMoved *key = line->keys + own->ranks[row];
#endif
        AG_EACH (k, AG_PACK) {
            if (AG_IS_HEAD(own, row, k)) {
#ifdef AG_TYPE_OF_ag_firsts
                /* Where they are of one size, one pointer serves both arrays. */
                if (sizeof(AgMoved) == sizeof(AgPart))
                    *(local AgMoved *)(total + AG_SPAN) = own->keys[row].moved[k];
                else
                    *key++ = own->keys[row].moved[k];
#endif
                *total++ = k ? own->parts[row][k - 1] : own->opens[row];
            }
        }
        /* The run that the pack's first head ends began before the pack. */
        if (AG_ROWS_FLAGS(own->heads, row) && !AG_IS_HEAD(own, row, 0) && (row || AG_LANE))
            *first = AG_JOIN_PARTS(own->opens[row], *first);
    }
    return 2 * own->results + AG_IS_HEAD(own, 0, 0);
}

/* The first total that is lined up lacks what came before the sub-group. It is all of that if the
 * span starts with a head, and the head of the very first run ends nothing. */
AG_INLINE void ag_finish(local const AgLine *line, uint held, AgMaybe before, AgSpan span,
                         AG_CALL) {
    ulong runs = before.is_there ? before.value.starts : 0;
    uint results = held / 2, fitting = ag_fitting(runs, results, room + 1);
    global AgOutput *totals = (global AgOutput *)output + runs - 1;
    if (!AG_LANE && fitting && runs)
        *totals = AG_LOWER(held % 2 ? before.value.last
                                    : AG_JOIN_PARTS(before.value.last, line->totals[0]));
    /* Starting this far back, each store but the first begins a line of the cache. */
    int at = AG_LANE + 1 - (uint)runs % AG_WIDTH;
    if (at > 0 && at < (int)fitting)
        totals[at] = AG_LOWER(line->totals[at]);
#pragma unroll 4
    for (at += AG_WIDTH; at < (int)fitting; at += AG_WIDTH)
        totals[at] = AG_LOWER(line->totals[at]);
    bool has_end = span.length >= 0 && span.length < AG_SPAN;
#ifdef AG_TYPE_OF_ag_firsts
    ag_write_moved(ag_with_ag_firsts, runs, line->keys, results - has_end, room);
#endif
    if (selected && has_end && !AG_LANE)
        *selected = runs + results - 1;
}
