/* A reduction by key or by segment in one pass. The element that starts a run, its head, gives that
 * run's key and the total of the run before. So the tiles have one more head, just past the last
 * element. */

AG_DEFINE_FROM_LANE(ag_part_from_lane, AgPart)
#define AG_JOIN_PARTS(a, b) ag_join_parts(a, b AG_PASS_SCOPE)

typedef union {
    AgInputWide wide[AG_PACK * sizeof(AgInput) / sizeof(AgInputWide)];
    AgInput at[AG_PACK];
} AgWidePack;

AG_DEFINE_LOAD(ag_load_inputs, AgWidePack, AgInputWide, AgInput, at)

/* Takes a row's terms, and lines up what the sub-group has of each run that ends in the row.
 * `open` is what it has of the run that is open at the row's start, and then at its end. */
AG_INLINE void ag_reduce_row(const AgPart *terms, uint heads, bool is_first_row, AgPart *open,
                             local AgPart *next AG_SCOPE) {
    AgPart tail = terms[0];
    AG_EACH (k, AG_PACK - 1)
        tail = heads >> (k + 1) & 1 ? terms[k + 1] : AG_JOIN_PARTS(tail, terms[k + 1]);
    /* A lane joins those back to the nearest one with a head. */
    AgLanes headed = ag_votes(heads != 0) << (8 * sizeof(AgLanes) - 1 - AG_LANE);
    uint reach = min((uint)clz(headed), AG_LANE);
    AG_EACH (level, AG_WIDTH_BITS) {
        AgPart other = ag_part_from_lane(tail, AG_LANE - (1 << level));
        if (reach >= 1 << level)
            tail = AG_JOIN_PARTS(other, tail);
    }
    if (!is_first_row && !headed)
        tail = AG_JOIN_PARTS(*open, tail);
    AgPart run = ag_part_from_lane(tail, AG_LANE - 1);
    if (!is_first_row && !AG_LANE)
        run = *open;
    *open = ag_part_from_lane(tail, AG_WIDTH - 1);
    AG_EACH (k, AG_PACK) {
        bool is_head = heads >> k & 1;
        if (is_head)
            *next++ = run;
        run = is_head || (is_first_row && !k && !AG_LANE) ? terms[k] : AG_JOIN_PARTS(run, terms[k]);
    }
}

AG_INLINE AgPart ag_reduce_rows(const AgWidePack *inputs, AgFlags heads, const uint *ranks,
                                AgSpan span, local AgPart *line AG_SCOPE) {
    AgPart open;
    AG_EACH (row, AG_ROWS) {
        AgPart terms[AG_PACK];
        AG_EACH (k, AG_PACK)
            terms[k] =
                ag_lift_part(ag_element_of(inputs[row].at[k]), ag_index(span, AG_OFFSET(row, k)),
                             (heads & AG_FLAG(row, k)) != 0 AG_PASS_SCOPE);
        ag_reduce_row(terms, AG_ROWS_FLAGS(heads, row), !row, &open,
                      line + ranks[row] AG_PASS_SCOPE);
    }
    return open;
}

#ifdef AG_TYPE_OF_ag_starts
/* `line` is the sub-group's, and has a place for each element. */
AG_INLINE AgFlags ag_flag_segments(local ushort *line, AgSpan span, ulong count AG_SCOPE) {
    ulong first = AG_OWN(ag_marks)[min(span.start, count) / AG_MARK_SPACING];
    ulong end = AG_OWN(ag_marks)[min(span.start + AG_SPAN - 1, count) / AG_MARK_SPACING + 1];
    /* Empty segments may be so many that it is quicker for each element to search. */
    if (end - first > 8 * AG_MARK_SPACING) {
#pragma unroll 1
        for (int offset = AG_LANE; offset < AG_SPAN; offset += AG_WIDTH)
            line[offset] = AG_STARTS_RUN(ag_index(span, offset));
    } else {
        AG_EACH (row, AG_ROWS * AG_PACK)
            line[row * AG_WIDTH + AG_LANE] = 0;
        sub_group_barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll 4
        for (uint at = AG_LANE; at < (uint)(end - first); at += AG_WIDTH) {
            ulong offset = AG_OWN(ag_starts)[first + at] - span.start;
            if (offset < AG_SPAN)
                line[offset] = 1;
        }
    }
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    AgFlags flags = !span.start && !AG_LANE;
    AG_EACH (row, AG_ROWS)
        AG_EACH (k, AG_PACK)
            flags |= line[AG_OFFSET(row, k)] * AG_FLAG(row, k);
    return flags;
}

/* What is lined up for a head. It tells which segment ends there. */
typedef ushort AgLabel;
#define AG_LABEL(row, k) AG_OFFSET(row, k)
#define AG_PLACE_BEFORE(at) (ag_segment(span.start + labels[at] - 1 AG_PASS_SCOPE) - 1)
#else
typedef AgMoved AgLabel;
#define AG_LABEL(row, k) keys[row].moved[k]
#define AG_PLACE_BEFORE(at) (runs + (at)-1)
#endif

#if defined AG_TYPE_OF_ag_starts || defined AG_TYPE_OF_ag_firsts
#define AG_HAS_LABELS 1
#else
#define AG_HAS_LABELS 0
#endif

/* The first total that is lined up lacks what came before the sub-group. It is all of that if the
 * span starts with a head, and the head of the very first run ends nothing. */
AG_INLINE void ag_write_totals(global AgOutput *output, local const AgPart *line,
                               local const AgLabel *labels, uint results, AgSpan span,
                               AgMaybe before, bool starts_with_head, ulong room AG_SCOPE) {
    ulong runs = before.is_there ? before.value.starts : 0;
    if (!AG_LANE && results && runs) {
        ulong place = AG_PLACE_BEFORE(0);
        AgPart total = before.value.last;
        if (!starts_with_head)
            total = AG_JOIN_PARTS(total, line[0]);
        if (place < room)
            output[place] = AG_LOWER(total);
    }
#pragma unroll 4
    for (uint at = AG_LANE + 1; at < results; at += AG_WIDTH) {
        ulong place = AG_PLACE_BEFORE(at);
        if (place < room)
            output[place] = AG_LOWER(line[at]);
    }
}

AG_KERNEL ag_reduce_runs(AG_PASS, AG_TARGET AG_SCOPE) {
    local AgLookBack shared;
    local AgPart totals[AG_TILE];
    local AgLabel all_labels[AG_HAS_LABELS ? AG_TILE : 1];
    local AgPart *line = totals + AG_SUB_GROUP * AG_SPAN;
    local AgLabel *labels = all_labels + AG_HAS_LABELS * AG_SUB_GROUP * AG_SPAN;
    AgTicket ticket = ag_take_tile(&shared, carries, AG_PASS_PASS AG_PASS_SCOPE);
    AgSpan span = ag_span(ticket, count, whole);
    AgWidePack inputs[AG_ROWS];
    ag_load_inputs(inputs, input, span);
#ifdef AG_TYPE_OF_ag_keys
    AgMovedPack keys[AG_ROWS];
    ag_load_moved(keys, ag_with_ag_keys, span);
    AgFlags heads = ag_flag_heads(keys, span AG_PASS_SCOPE);
#else
    AgFlags heads = ag_flag_segments(labels, span, count AG_PASS_SCOPE);
#endif
    bool has_end = span.length >= 0 && span.length < AG_SPAN;
    if (span.length < AG_SPAN)
        heads = (heads | ~ag_flags_below(span.length)) & ag_flags_below(span.length + 1);

    uint ranks[AG_ROWS], results = ag_rank_flags(heads, ranks);
    AgRun own = {ag_reduce_rows(inputs, heads, ranks, span, line AG_PASS_SCOPE), results};
    AgSums sums = ag_post_tile(&shared, carries, ticket, own AG_PASS_SCOPE);
    AG_EACH (row, AG_ROWS) {
        local AgLabel *next = labels + AG_HAS_LABELS * ranks[row];
        AG_EACH (k, AG_PACK)
            if (AG_HAS_LABELS && heads & AG_FLAG(row, k))
                *next++ = AG_LABEL(row, k);
    }

    AgMaybe before = ag_look_back(&shared, carries, ticket, sums, ag_nothing() AG_PASS_SCOPE);
    ulong runs = before.is_there ? before.value.starts : 0;
    ag_write_totals(output, line, labels, results, span, before, heads & 1, room AG_PASS_SCOPE);
#ifdef AG_TYPE_OF_ag_firsts
    ag_write_moved(ag_with_ag_firsts, runs, labels, results - has_end, room);
#endif
    if (selected && has_end && !AG_LANE)
        *selected = runs + results - 1;
}
