/* A scan in which no group waits for another. ag_reduce_input has left each group's total in
 * `carries`, and ag_scan_totals has scanned those. Then each group scans a tile at a time. */

AG_INLINE void ag_load_rows(AgValue (*rows)[AG_PACK], bool is_input, bool is_whole,
                            global const void *input, ulong first, ulong count AG_SCOPE) {
    AG_EACH (row, AG_ROWS)
        ag_load(rows[row], is_input, is_whole, input, first + row * AG_ROW, count AG_PASS_SCOPE);
}

/* A work-item's part of a tile, scanned as far as its sub-group can by itself. */
#define AG_SCANNED AgValue(*rows)[AG_PACK], AgValue *starts, ulong tile

/* Gives the sub-group's total. */
AG_INLINE AgValue ag_begin_tile(bool is_input, AG_SCANNED, AG_PASS AG_SCOPE) {
    if ((tile + 1) * AG_TILE <= whole)
        ag_load_rows(rows, is_input, true, input, ag_first_of(tile), count AG_PASS_SCOPE);
    else
        ag_load_rows(rows, is_input, false, input, ag_first_of(tile), count AG_PASS_SCOPE);
    AG_EACH (row, AG_ROWS) {
        AG_EACH (k, AG_PACK - 1)
            rows[row][k + 1] = AG_JOIN(rows[row][k], rows[row][k + 1]);
        starts[row] = rows[row][AG_PACK - 1];
    }
    return ag_scan_packs(starts AG_PASS_SCOPE);
}

/* `before` is all before the sub-group. */
AG_INLINE void ag_end_tile(bool is_input, AG_SCANNED, AgMaybe before, AG_PASS, AG_TARGET AG_SCOPE) {
    ulong first = ag_first_of(tile);
    AG_EACH (row, AG_ROWS) {
        AgMaybe start = row || AG_LANE ? AG_EXTEND(before, starts[row]) : before;
        AG_EACH (k, AG_PACK)
            rows[row][k] = AG_EXTEND(start, rows[row][k]).value;
        starts[row] = start.value;
    }
    if ((tile + 1) * AG_TILE <= whole) {
        AG_EACH (row, AG_ROWS)
            ag_store(rows[row], starts[row], is_input, true, first + row * AG_ROW, input, count,
                     AG_PASS_TARGET AG_PASS_SCOPE);
    } else {
        AG_EACH (row, AG_ROWS)
            ag_store(rows[row], starts[row], is_input, false, first + row * AG_ROW, input, count,
                     AG_PASS_TARGET AG_PASS_SCOPE);
    }
}

/* `carry` is all before the group's first tile. */
AG_INLINE void ag_scan_tiles(bool is_input, local AgValue *totals, AgMaybe carry, AG_PASS,
                             AG_TARGET AG_SCOPE) {
    ulong tile = (ulong)get_group_id(0) * steps;
    for (ulong end = min(tile + steps, (count + AG_TILE - 1) / AG_TILE); tile < end; tile++) {
        AgValue rows[AG_ROWS][AG_PACK], starts[AG_ROWS];
        AgValue own = ag_begin_tile(is_input, rows, starts, tile, AG_PASS_PASS AG_PASS_SCOPE);
        AgSums sums = ag_join_sub_groups(totals, own AG_PASS_SCOPE);
        ag_end_tile(is_input, rows, starts, tile,
                    AG_SUB_GROUP ? AG_EXTEND(carry, sums.earlier) : carry, AG_PASS_PASS,
                    AG_PASS_TARGET AG_PASS_SCOPE);
        carry = AG_EXTEND(carry, sums.all);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}

/* `carries` is null if there is only one group. */
AG_KERNEL ag_scan_input(AG_PASS, AG_TARGET AG_SCOPE AG_INITIAL) {
    local AgValue totals[AG_SUB_GROUPS];
    AgMaybe carry = AG_START;
    if (get_group_id(0))
        carry = AG_EXTEND(carry, ((global const AgValue *)carries)[get_group_id(0) - 1]);
    ag_scan_tiles(true, totals, carry, AG_PASS_PASS, AG_PASS_TARGET AG_PASS_SCOPE);
}

AG_KERNEL ag_scan_totals(AG_PASS, AG_TARGET AG_SCOPE AG_INITIAL) {
    local AgValue totals[AG_SUB_GROUPS];
    ag_scan_tiles(false, totals, ag_nothing(), AG_PASS_PASS, AG_PASS_TARGET AG_PASS_SCOPE);
}
