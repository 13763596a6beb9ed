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

/* A work-item's elements. */
typedef struct {
    AgWidePack inputs[AG_ROWS];
    AgFlags heads;
#ifdef AG_TYPE_OF_ag_keys
    AgMovedPack keys[AG_ROWS];
#else
    local const ushort *ends; /* see ag_flag_segments */
#endif
} AgOwn;

#define AG_IS_HEAD(own, row, k) ((own->heads & AG_FLAG(row, k)) != 0)
#define AG_TERM(own, row, k)                                                               \
    ag_lift_part(ag_element_of(own->inputs[row].at[k]), ag_index(span, AG_OFFSET(row, k)), \
                 AG_IS_HEAD(own, row, k) AG_PASS_SCOPE)

/* Returns what the sub-group has of the run that is open at its end. `opens` get the same for the
 * start of each pack, which for lane 0's first is nothing. */
AG_INLINE AgPart ag_scan_tails(const AgOwn *own, AgPart *opens, AgSpan span AG_SCOPE) {
    AgPart open;
    AG_EACH (row, AG_ROWS) {
        AgPart tail = AG_TERM(own, row, 0);
        AG_EACH (k, AG_PACK - 1) {
            AgPart term = AG_TERM(own, row, k + 1);
            tail = AG_IS_HEAD(own, row, k + 1) ? term : AG_JOIN_PARTS(tail, term);
        }
        /* A lane joins those back to the nearest one with a head. */
        AgLanes headed = ag_votes(AG_ROWS_FLAGS(own->heads, row) != 0)
                         << (8 * sizeof(AgLanes) - 1 - AG_LANE);
        uint reach = min((uint)clz(headed), AG_LANE);
        AG_EACH (level, AG_WIDTH_BITS) {
            AgPart other = ag_part_from_lane(tail, AG_LANE - (1 << level));
            if (reach >= 1 << level)
                tail = AG_JOIN_PARTS(other, tail);
        }
        if (row && !headed)
            tail = AG_JOIN_PARTS(open, tail);
        AgPart other = ag_part_from_lane(tail, AG_LANE - 1);
        opens[row] = row && !AG_LANE ? open : other;
        open = ag_part_from_lane(tail, AG_WIDTH - 1);
    }
    return open;
}

#ifdef AG_TYPE_OF_ag_starts
/* A head's label tells which segment ends there, counted from the span's mark. */
typedef ushort AgLabel;
enum { AG_NO_LABEL, AG_UNKNOWN_LABEL, AG_FIRST_LABEL };

AG_INLINE ulong ag_mark_at(ulong i, ulong count, uint later AG_SCOPE) {
    return AG_OWN(ag_marks)[min(i, count) / AG_MARK_SPACING + later];
}

/* `ends` is the sub-group's, and gets a label for each element. */
AG_INLINE AgFlags ag_flag_segments(local AgLabel *ends, AgSpan span, ulong count AG_SCOPE) {
    ulong first = ag_mark_at(span.start, count, 0 AG_PASS_SCOPE);
    ulong end = ag_mark_at(span.start + AG_SPAN - 1, count, 1 AG_PASS_SCOPE);
    /* Empty segments may be so many that it is quicker for each element to search. */
    if (end - first > 8 * AG_MARK_SPACING) {
#pragma unroll 1
        for (int offset = AG_LANE; offset < AG_SPAN; offset += AG_WIDTH)
            ends[offset] = AG_STARTS_RUN(ag_index(span, offset)) ? AG_UNKNOWN_LABEL : AG_NO_LABEL;
    } else {
        AG_EACH (row, AG_ROWS * AG_PACK)
            ends[row * AG_WIDTH + AG_LANE] = AG_NO_LABEL;
        sub_group_barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll 4
        for (uint at = AG_LANE; at < (uint)(end - first); at += AG_WIDTH) {
            ulong start = AG_OWN(ag_starts)[first + at];
            ulong earlier = AG_OWN(ag_starts)[first + at - (at != 0)];
            if ((start - span.start < AG_SPAN) & (!at | (earlier != start)))
                ends[start - span.start] = AG_FIRST_LABEL + at;
        }
    }
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    AgFlags flags = !span.start && !AG_LANE;
    AG_EACH (row, AG_ROWS)
        AG_EACH (k, AG_PACK)
            flags |= ends[AG_OFFSET(row, k)] ? AG_FLAG(row, k) : 0;
    return flags;
}

/* The segment that ends before the head at this offset. */
AG_INLINE ulong ag_segment_before(const AgOwn *own, uint offset, AgSpan span,
                                  ulong count AG_SCOPE) {
    AgLabel label = own->ends[offset];
    if (label < AG_FIRST_LABEL)
        return ag_segment(span.start + offset - 1 AG_PASS_SCOPE) - 1;
    return ag_mark_at(span.start, count, 0 AG_PASS_SCOPE) + label - AG_FIRST_LABEL - 1;
}

/* What is lined up beside a total. */
typedef ushort AgBeside;
#define AG_BESIDE(row, k) AG_OFFSET(row, k)
#define AG_PLACE_BEFORE(at) ag_segment_before(own, besides[at], span, count AG_PASS_SCOPE)
#else
typedef AgMoved AgBeside;
#define AG_BESIDE(row, k) own->keys[row].moved[k]
#define AG_PLACE_BEFORE(at) (runs + (at)-1)
#endif

#if defined AG_TYPE_OF_ag_starts || defined AG_TYPE_OF_ag_firsts
#define AG_HAS_BESIDES 1
#else
#define AG_HAS_BESIDES 0
#endif

/* The sub-group's results, one for each head. */
#define AG_LINES local AgPart *totals, local AgBeside *besides

AG_INLINE void ag_line_up(AG_LINES, const AgOwn *own, const AgPart *opens, const uint *ranks,
                          AgSpan span AG_SCOPE) {
    AG_EACH (row, AG_ROWS) {
        AgPart run = opens[row];
        local AgPart *total = totals + ranks[row];
        local AgBeside *beside = besides + AG_HAS_BESIDES * ranks[row];
        AG_EACH (k, AG_PACK) {
            bool is_head = AG_IS_HEAD(own, row, k);
            if (is_head)
                *total++ = run;
            if (is_head && AG_HAS_BESIDES)
                *beside++ = AG_BESIDE(row, k);
            AgPart term = AG_TERM(own, row, k);
            run = is_head || (!row && !k && !AG_LANE) ? term : AG_JOIN_PARTS(run, term);
        }
    }
}

/* The first total that is lined up lacks what came before the sub-group. It is all of that if the
 * span starts with a head, and the head of the very first run ends nothing. */
AG_INLINE void ag_write_totals(global AgOutput *output, ulong room, AG_LINES, uint results,
                               const AgOwn *own, AgMaybe before, AgSpan span,
                               ulong count AG_SCOPE) {
    ulong runs = before.is_there ? before.value.starts : 0;
    if (!AG_LANE && results && runs) {
        ulong place = AG_PLACE_BEFORE(0);
        AgPart total = before.value.last;
        if (!AG_IS_HEAD(own, 0, 0))
            total = AG_JOIN_PARTS(total, totals[0]);
        if (place < room)
            output[place] = AG_LOWER(total);
    }
#ifdef AG_TYPE_OF_ag_keys
    results = ag_fitting(runs, results, room + 1);
#define AG_HAS_ROOM(place) true
#else
#define AG_HAS_ROOM(place) ((place) < room)
#endif
#pragma unroll 4
    for (uint at = AG_LANE + 1; at < results; at += AG_WIDTH) {
        ulong place = AG_PLACE_BEFORE(at);
        if (AG_HAS_ROOM(place))
            output[place] = AG_LOWER(totals[at]);
    }
}

AG_KERNEL ag_reduce_runs(AG_PASS, AG_TARGET AG_SCOPE) {
    local AgLookBack shared;
    local AgPart all_totals[AG_TILE];
    local AgBeside all_besides[AG_HAS_BESIDES ? AG_TILE : 1];
#ifndef AG_TYPE_OF_ag_keys
    local AgLabel ends[AG_TILE];
#endif
    local AgPart *totals = all_totals + AG_SUB_GROUP * AG_SPAN;
    local AgBeside *besides = all_besides + AG_HAS_BESIDES * AG_SUB_GROUP * AG_SPAN;
    AgTicket ticket = ag_take_tile(&shared, carries, AG_PASS_PASS AG_PASS_SCOPE);
    AgSpan span = ag_span(ticket, count, whole);
    AgOwn own;
    ag_load_inputs(own.inputs, input, span);
#ifdef AG_TYPE_OF_ag_keys
    ag_load_moved(own.keys, ag_with_ag_keys, span);
    own.heads = ag_flag_heads(own.keys, span AG_PASS_SCOPE);
#else
    own.ends = ends + AG_SUB_GROUP * AG_SPAN;
    own.heads = ag_flag_segments(ends + AG_SUB_GROUP * AG_SPAN, span, count AG_PASS_SCOPE);
#endif
    bool has_end = span.length >= 0 && span.length < AG_SPAN;
    if (span.length < AG_SPAN)
        own.heads = (own.heads | ~ag_flags_below(span.length)) & ag_flags_below(span.length + 1);

    AgPart opens[AG_ROWS];
    uint ranks[AG_ROWS], results = ag_rank_flags(own.heads, ranks);
    AgRun run = {ag_scan_tails(&own, opens, span AG_PASS_SCOPE), results};
    AgSums sums = ag_post_tile(&shared, carries, ticket, run AG_PASS_SCOPE);
    ag_line_up(totals, besides, &own, opens, ranks, span AG_PASS_SCOPE);

    AgMaybe before = ag_look_back(&shared, carries, ticket, sums, ag_nothing() AG_PASS_SCOPE);
    ulong runs = before.is_there ? before.value.starts : 0;
    ag_write_totals(output, room, totals, besides, results, &own, before, span,
                    count AG_PASS_SCOPE);
#ifdef AG_TYPE_OF_ag_firsts
    ag_write_moved(ag_with_ag_firsts, runs, besides, results - has_end, room);
#endif
    if (selected && has_end && !AG_LANE)
        *selected = runs + results - 1;
}
