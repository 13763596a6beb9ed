/* A scan, which may be by key or by segment; or a reduction by segment, which writes only each
 * one's last result. A span's results wait in its line, and those before its first head then get
 * the carry. */

typedef struct __attribute__((aligned(16))) {
    AgPart results[AG_SPAN];
#ifdef AG_TYPE_OF_ag_starts
    uint heads[AG_SPAN / 32]; /* a bit for each element */
#endif
} AgLine;

#ifdef AG_TYPE_OF_ag_starts
/* The segments that start in a span or just after it, and maybe some more. Empty ones may be so
 * many that it is quicker for each element to search. */
typedef struct {
    ulong first;
    uint count;
    bool are_many;
} AgNearby;

AG_INLINE AgNearby ag_nearby(AgSpan span, ulong count AG_SCOPE) {
    global const ulong *marks = AG_OWN(ag_marks);
    ulong first = marks[min(span.start, count) / AG_MARK_SPACING];
    ulong end = marks[min(span.start + AG_SPAN - 1, count) / AG_MARK_SPACING + 1];
    AgNearby nearby = {first, end - first, end - first > 8 * AG_MARK_SPACING};
    return nearby;
}

AG_INLINE AgFlags ag_flag_segments(local uint *bits, AgSpan span, ulong count AG_SCOPE) {
    AgNearby nearby = ag_nearby(span, count AG_PASS_SCOPE);
    for (uint word = AG_LANE; word < AG_SPAN / 32; word += AG_WIDTH)
        bits[word] = !span.start && !word;
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    if (nearby.are_many) {
#pragma unroll 1
        for (int offset = AG_LANE; offset < span.length; offset += AG_WIDTH)
            if (AG_STARTS_RUN(span.start + offset))
                atomic_or(bits + offset / 32, 1u << offset % 32);
    } else {
#pragma unroll 4
        for (uint at = AG_LANE; at < nearby.count; at += AG_WIDTH) {
            ulong offset = AG_OWN(ag_starts)[nearby.first + at] - span.start;
            if (offset < AG_SPAN)
                atomic_or(bits + (uint)offset / 32, 1u << (uint)offset % 32);
        }
    }
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    AgFlags flags = 0;
    AG_EACH (row, AG_ROWS) {
        uint offset = AG_OFFSET(row, 0);
        flags |= (AgFlags)AG_ROWS_FLAGS(bits[offset / 32] >> offset % 32, 0) << row * AG_PACK;
    }
    return flags;
}
#endif

#ifdef AG_RUNS
#define AG_PART_OF(value) (value).last

AG_INLINE AgValue ag_measure(AgOwn *own, local AgLine *line, AgSpan span, AG_CALL) {
#ifdef AG_TYPE_OF_ag_keys
    own->heads = ag_flag_heads(own->keys, own->key_before, span AG_PASS_SCOPE);
#else
    own->heads = ag_flag_segments(line->heads, span, count AG_PASS_SCOPE);
#endif
    AgRun run = {ag_scan_parts(own, span AG_PASS_SCOPE), sub_group_any(own->heads != 0) != 0};
    return run;
}

AG_INLINE uint ag_first_head(AgFlags heads) {
    uint bit = popcount(~heads & (heads - 1));
    return sub_group_reduce_min(heads ? AG_OFFSET(bit / AG_PACK, bit % AG_PACK) : AG_SPAN);
}
#else
#define AG_PART_OF(value) (value)
#define ag_first_head(heads) AG_SPAN

AG_INLINE AgValue ag_measure(AgOwn *own, local AgLine *line, AgSpan span, AG_CALL) {
    own->heads = 0;
    return ag_scan_parts(own, span AG_PASS_SCOPE);
}
#endif

/* Returns the offset of the span's first head, or AG_SPAN. */
AG_INLINE uint ag_hold(AgOwn *own, local AgLine *line, AgSpan span, AG_CALL) {
    ag_forget_flags(own);
    AG_EACH (row, AG_ROWS) {
        AgPart before = own->opens[row];
        uint heads = AG_ROWS_FLAGS(own->heads, row);
        /* A bit for each element before the pack's first head. */
        uint open = row || AG_LANE ? ~heads & (heads - 1) : 0;
        AG_EACH (k, AG_PACK) {
            AgPart result = own->parts[row][k];
            if (open >> k & 1)
                result = AG_JOIN_PARTS(own->opens[row], result);
#if AG_EXCLUDES && defined AG_RUNS
            if (heads >> k & 1)
                before = ag_with_ag_first;
#endif
            line->results[AG_OFFSET(row, k)] = AG_EXCLUDES ? before : result;
            before = result;
        }
    }
    return ag_first_head(own->heads);
}

/* `open` elements of the span belong to a run that started before it. */
AG_INLINE AgOutput ag_result(local const AgLine *line, uint offset, uint open,
                             AgMaybe before AG_SCOPE) {
    AgPart result = line->results[offset];
    if (offset < open && before.is_there)
        result = AG_EXCLUDES && !offset ? AG_PART_OF(before.value)
                                        : AG_JOIN_PARTS(AG_PART_OF(before.value), result);
    return AG_LOWER(result);
}

#if AG_REDUCES_RUNS
/* It writes the totals of the segments whose last element is in the span. */
AG_INLINE void ag_finish(local const AgLine *line, uint open, AgMaybe before, AgSpan span,
                         AG_CALL) {
    AgNearby nearby = ag_nearby(span, count AG_PASS_SCOPE);
    global AgOutput *totals = output;
    if (nearby.are_many) {
#pragma unroll 1
        for (int offset = AG_LANE; offset < span.length; offset += AG_WIDTH) {
            ulong i = span.start + offset, segment = ag_segment(i AG_PASS_SCOPE) - 1;
            if (segment < room && min((ulong)AG_OWN(ag_starts)[segment + 1], count) == i + 1)
                totals[segment] = ag_result(line, offset, open, before AG_PASS_SCOPE);
        }
        return;
    }
#pragma unroll 4
    for (uint at = AG_LANE; at <= nearby.count; at += AG_WIDTH) {
        ulong segment = nearby.first + at - 1;
        if (segment >= room)
            continue;
        ulong start = AG_OWN(ag_starts)[segment];
        ulong end = min((ulong)AG_OWN(ag_starts)[segment + 1], count);
        if (start < end && end - 1 - span.start < AG_SPAN)
            totals[segment] = ag_result(line, end - 1 - span.start, open, before AG_PASS_SCOPE);
    }
}
#else
typedef struct __attribute__((aligned(AG_OUTPUT_ALIGNMENT))) {
    AgOutput at[AG_OUTPUT_PACK];
} AgOutputPack;

AG_INLINE void ag_finish(local const AgLine *line, uint open, AgMaybe before, AgSpan span,
                         AG_CALL) {
    global AgOutput *results = (global AgOutput *)output + span.start;
    if (!span.is_whole) {
#pragma unroll 4
        for (int offset = AG_LANE; offset < span.length; offset += AG_WIDTH)
            results[offset] = ag_result(line, offset, open, before AG_PASS_SCOPE);
        return;
    }
    AG_EACH (row, AG_ROWS * AG_PACK / AG_OUTPUT_PACK) {
        uint at = row * AG_WIDTH + AG_LANE;
        AgOutputPack pack;
        AG_EACH (k, AG_OUTPUT_PACK)
            pack.at[k] = ag_result(line, at * AG_OUTPUT_PACK + k, open, before AG_PASS_SCOPE);
        ((global AgOutputPack *)results)[at] = pack;
    }
}
#endif
