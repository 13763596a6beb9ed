/* Each group joins its part to one value, in an order that only the count decides. If the operator
 * commutes, the group reads a tile at a time, and each lane keeps its own total. Otherwise a
 * sub-group has one stretch to itself, and joins each row across its lanes at once. */

#define AG_TAKES_TURNS (AG_COMMUTES & (AG_WIDTH > 1))

AG_INLINE void ag_join_packs(AgValue *rows, bool is_input, bool is_whole, global const void *input,
                             ulong first, ulong count AG_SCOPE) {
    AG_EACH (row, AG_ROWS) {
        AgValue values[AG_PACK];
        ag_load(values, is_input, is_whole, input, first + row * AG_ROW, count AG_PASS_SCOPE);
        rows[row] = values[0];
        AG_EACH (k, AG_PACK - 1)
            if (is_whole || first + row * AG_ROW + k + 1 < count)
                rows[row] = AG_JOIN(rows[row], values[k + 1]);
    }
}

/* How many lanes of the row that starts there have an element. */
AG_INLINE uint ag_lanes_at(ulong start, ulong count) {
    return start + AG_ROW <= count ? AG_WIDTH
           : start < count         ? ((uint)(count - start) + AG_PACK - 1) / AG_PACK
                                   : 0;
}

AG_INLINE AgValue ag_join_rows(bool is_input, ulong start, AG_PASS AG_SCOPE) {
    AgValue total;
    for (uint step = 0; step < steps;
         step++, start += AG_TAKES_TURNS ? AG_TILE : AG_ROWS * AG_ROW) {
        AgValue rows[AG_ROWS];
        ulong first = start + AG_LANE * AG_PACK;
        bool is_whole = start + AG_ROWS * AG_ROW <= whole;
        if (is_whole)
            ag_join_packs(rows, is_input, true, input, first, count AG_PASS_SCOPE);
        else
            ag_join_packs(rows, is_input, false, input, first, count AG_PASS_SCOPE);
        AG_EACH (row, AG_ROWS) {
            uint lanes = is_whole ? AG_WIDTH : ag_lanes_at(start + row * AG_ROW, count);
            if (!AG_COMMUTES)
                rows[row] = ag_join_lanes(rows[row], lanes, false AG_PASS_SCOPE);
            if (!step && !row)
                total = rows[0];
            else if (AG_LANE < lanes)
                total = AG_JOIN(total, rows[row]);
        }
    }
    return total;
}

AG_INLINE void ag_reduce_group(bool is_input, local AgValue *totals, AG_PASS, global void *output,
                               int is_last AG_SCOPE AG_INITIAL) {
    ulong share = (ulong)(AG_TAKES_TURNS ? 1 : steps) * (AG_ROWS * AG_ROW);
    ulong group_start = (ulong)get_group_id(0) * steps * AG_TILE;
    ulong start = group_start + AG_SUB_GROUP * share;
    AgValue total = ag_join_rows(is_input, start, AG_PASS_PASS AG_PASS_SCOPE);
    if (AG_COMMUTES)
        total = ag_join_lanes(total, ag_lanes_at(start, count), false AG_PASS_SCOPE);
    if (!AG_LANE)
        totals[AG_SUB_GROUP] = total;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    if (AG_ITEM)
        return;
    for (uint other = 1; other < AG_SUB_GROUPS && group_start + other * share < count; other++)
        total = AG_JOIN(total, totals[other]);
    if (!is_last) {
        ((global AgValue *)output)[get_group_id(0)] = total;
        return;
    }
#if !AG_SCANS
#if AG_HAS_INITIAL
    total = AG_JOIN(ag_initial, total);
#endif
    *(global AgOutput *)output = AG_LOWER(total);
#endif
}

AG_KERNEL ag_reduce_input(AG_PASS, global void *output, int is_last AG_SCOPE AG_INITIAL) {
    local AgValue totals[AG_SUB_GROUPS];
    ag_reduce_group(true, totals, AG_PASS_PASS, output, is_last AG_PASS_SCOPE AG_PASS_INITIAL);
}

#if !AG_SCANS
AG_KERNEL ag_reduce_totals(AG_PASS, global void *output, int is_last AG_SCOPE AG_INITIAL) {
    local AgValue totals[AG_SUB_GROUPS];
    ag_reduce_group(false, totals, AG_PASS_PASS, output, is_last AG_PASS_SCOPE AG_PASS_INITIAL);
}
#endif
