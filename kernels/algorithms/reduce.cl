/* Each group joins its part to one value, in an order that only the count decides. If the operator
 * commutes, the group reads a tile at a time, and each lane keeps its own total. Otherwise a
 * sub-group has one stretch to itself, and joins each row across its lanes at once. */

#define AG_TAKES_TURNS (AG_COMMUTES & (AG_WIDTH > 1))

AG_INLINE AgValue ag_join_pack(bool is_whole, global const void *input, ulong first,
                               ulong count AG_SCOPE) {
    AgValue values[AG_PACK];
    /* All of a long pack's values at once would set the count of registers. */
    if (!is_whole && AG_PACK >= 8 && sizeof values > 64) {
        AgValue total = ag_fetch(true, input, min(first, count - 1) AG_PASS_SCOPE);
        uint length = min(sub_sat(count, first), (ulong)AG_PACK);
#pragma unroll 4
        for (uint k = 1; k < length; k++)
            total = AG_JOIN(total, ag_fetch(true, input, first + k AG_PASS_SCOPE));
        return total;
    }
    ag_load(values, true, is_whole, input, first, count AG_PASS_SCOPE);
    AG_EACH (k, AG_PACK - 1)
        if (is_whole || first + k + 1 < count)
            values[0] = AG_JOIN(values[0], values[k + 1]);
    return values[0];
}

/* `own` is the lane's part of the row, in which only the first `lanes` have one. */
AG_INLINE void ag_add_row(AgValue *total, bool is_first, AgValue own, uint lanes AG_SCOPE) {
    if (!AG_COMMUTES)
        own = ag_join_lanes(own, lanes AG_PASS_SCOPE);
    if (is_first)
        *total = own;
    else if (AG_LANE < lanes)
        *total = AG_JOIN(*total, own);
}

#if defined AG_BEATS && AG_COMMUTES
#define AG_KEY_IN(pack, first, k) ag_term(ag_element_of(pack.at[k]), first + k AG_PASS_SCOPE)

/* A lane meets its elements in order, so it need not compare their indices, nor widen them. */
AG_INLINE AgValue ag_find_in_packs(const AgInputPack *packs, uint rows, ulong first AG_SCOPE) {
    AgValue best;
    uint offset = 0;
    AG_EACH (row, rows) {
        AG_EACH (k, AG_PACK) {
            AgTerm key = AG_KEY_IN(packs[row], first + row * AG_ROW, k);
            bool is_better = (!row && !k) || ag_beats(key, best.key);
            best.key = is_better ? key : best.key;
            offset = is_better ? row * AG_ROW + k : offset;
        }
    }
    best.index = first + offset;
    return best;
}

/* Of long packs, it first finds the best one, which takes no index for each element. */
AG_INLINE AgValue ag_find_best(global const AgInput *input, ulong first AG_SCOPE) {
    AgInputPack packs[AG_ROWS];
    AG_EACH (row, AG_ROWS)
        packs[row] = *(global const AgInputPack *)(input + first + row * AG_ROW);
    if (AG_PACK < 8)
        return ag_find_in_packs(packs, AG_ROWS, first AG_PASS_SCOPE);
    AgTerm best;
    uint offset = 0;
    AG_EACH (row, AG_ROWS) {
        AgTerm key = AG_KEY_IN(packs[row], first + row * AG_ROW, 0);
        AG_EACH (k, AG_PACK - 1) {
            AgTerm next = AG_KEY_IN(packs[row], first + row * AG_ROW, k + 1);
            key = ag_beats(next, key) ? next : key;
        }
        bool is_better = !row || ag_beats(key, best);
        best = is_better ? key : best;
        offset = is_better ? row * AG_ROW : offset;
    }
    packs[0] = *(global const AgInputPack *)(input + first + offset);
    return ag_find_in_packs(packs, 1, first + offset AG_PASS_SCOPE);
}
#endif

/* How many lanes of the row that starts there have an element. */
AG_INLINE uint ag_lanes_at(ulong start, ulong count) {
    return start + AG_ROW <= count ? AG_WIDTH
           : start < count         ? ((uint)(count - start) + AG_PACK - 1) / AG_PACK
                                   : 0;
}

AG_INLINE void ag_add_whole_span(AgValue *total, bool is_first, global const void *input,
                                 ulong first AG_SCOPE) {
#if defined AG_BEATS && AG_COMMUTES
    ag_add_row(total, is_first, ag_find_best(input, first AG_PASS_SCOPE), AG_WIDTH AG_PASS_SCOPE);
#else
    AgValue rows[AG_ROWS];
    AG_EACH (row, AG_ROWS)
        rows[row] = ag_join_pack(true, input, first + row * AG_ROW, 0 AG_PASS_SCOPE);
    AG_EACH (row, AG_ROWS)
        ag_add_row(total, is_first && !row, rows[row], AG_WIDTH AG_PASS_SCOPE);
#endif
}

AG_INLINE AgValue ag_join_rows(ulong start, AG_PASS AG_SCOPE) {
    AgValue total;
    for (uint step = 0; step < steps; step++, start += AG_TAKES_TURNS ? AG_TILE : AG_SPAN) {
        ulong first = start + AG_LANE * AG_PACK;
        if (start + AG_SPAN <= whole) {
            ag_add_whole_span(&total, !step, input, first AG_PASS_SCOPE);
            continue;
        }
        /* Unrolled, this rare way would set the count of registers. */
#pragma unroll 1
        for (uint row = 0; row < AG_ROWS; row++)
            ag_add_row(&total, !step && !row,
                       ag_join_pack(false, input, first + row * AG_ROW, count AG_PASS_SCOPE),
                       ag_lanes_at(start + row * AG_ROW, count) AG_PASS_SCOPE);
    }
    return total;
}

/* Gives work-item 0 the join of what lane 0 has in the first `used` sub-groups. */
AG_INLINE AgValue ag_join_group(local AgValue *totals, AgValue total, uint used AG_SCOPE) {
    if (!AG_LANE)
        totals[AG_SUB_GROUP] = total;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    if (AG_SUB_GROUP)
        return total;
    if (AG_SUB_GROUPS <= AG_WIDTH)
        return ag_join_lanes(totals[AG_LANE % AG_SUB_GROUPS], used AG_PASS_SCOPE);
    for (uint other = 1; other < used; other++)
        total = AG_JOIN(total, totals[other]);
    return total;
}

/* Gives work-item 0 the total of the group's part. */
AG_INLINE AgValue ag_reduce_part(local AgValue *totals, AG_PASS AG_SCOPE) {
    ulong share = (ulong)(AG_TAKES_TURNS ? 1 : steps) * AG_SPAN;
    ulong part_start = (ulong)get_group_id(0) * steps * AG_TILE;
    ulong start = part_start + AG_SUB_GROUP * share;
    AgValue total = ag_join_rows(start, AG_PASS_PASS AG_PASS_SCOPE);
    if (AG_COMMUTES)
        total = ag_join_lanes(total, ag_lanes_at(start, count) AG_PASS_SCOPE);
    uint used = AG_SUB_GROUPS;
    while (part_start + (used - 1) * share >= count)
        used--;
    return ag_join_group(totals, total, used AG_PASS_SCOPE);
}

#if !AG_SCANS
AG_INLINE void ag_finish(AgValue total, global AgOutput *output AG_SCOPE AG_INITIAL) {
    if (AG_ITEM)
        return;
#if AG_HAS_INITIAL
    total = AG_JOIN(ag_initial, total);
#endif
    *output = AG_LOWER(total);
}

/* Each work-item starts with a stretch of the parts. */
AG_INLINE void ag_finish_parts(local AgValue *totals, global const AgValue *parts, uint count,
                               global void *output AG_SCOPE AG_INITIAL) {
    uint each = (count + AG_GROUP - 1) / AG_GROUP, items = (count + each - 1) / each;
    uint first = min(AG_ITEM * each, count - 1), end = min(first + each, count);
    AgValue total = parts[first];
    for (uint part = first + 1; part < end; part++)
        total = AG_JOIN(total, parts[part]);
    uint lanes = min(sub_sat(items, AG_SUB_GROUP * AG_WIDTH), (uint)AG_WIDTH);
    total = ag_join_lanes(total, lanes AG_PASS_SCOPE);
    total = ag_join_group(totals, total, (items + AG_WIDTH - 1) / AG_WIDTH AG_PASS_SCOPE);
    ag_finish(total, output AG_PASS_SCOPE AG_PASS_INITIAL);
}
#endif

/* `parts` gets each group's total, and is null if there is only one. With AG_HAS_BOARD, the group
 * that ends last joins those, which saves a launch. */
AG_KERNEL ag_reduce_input(AG_PASS, global void *output, global void *parts,
                          global void *board AG_SCOPE AG_INITIAL) {
    local AgValue totals[AG_SUB_GROUPS];
    AgValue total = ag_reduce_part(totals, AG_PASS_PASS AG_PASS_SCOPE);
#if !AG_SCANS
    if (!parts) {
        ag_finish(total, output AG_PASS_SCOPE AG_PASS_INITIAL);
        return;
    }
#endif
    if (!AG_ITEM)
        ((global AgValue *)parts)[get_group_id(0)] = total;
#if AG_HAS_BOARD
    local ulong ticket;
    if (!AG_ITEM)
        ag_fence();
    if (!ag_is_last(ag_draw(&ticket, board)))
        return;
    ag_fence();
    ag_finish_parts(totals, parts, get_num_groups(0), output AG_PASS_SCOPE AG_PASS_INITIAL);
#endif
}

#if !AG_SCANS && !AG_HAS_BOARD
AG_KERNEL ag_reduce_totals(global void *parts, uint count,
                           global void *output AG_SCOPE AG_INITIAL) {
    local AgValue totals[AG_SUB_GROUPS];
    ag_finish_parts(totals, parts, count, output AG_PASS_SCOPE AG_PASS_INITIAL);
}
#endif
