/* A group scans a tile at a time, and needs the join of all before it. With AG_LOOKS_BACK that
 * comes from look_back.cl. Otherwise ag_reduce_input has left each group's total in `carries`, and
 * ag_scan_totals has scanned those. With AG_SELECTS, terms are 0 or 1 and the scan gives places. */

typedef struct __attribute__((aligned(AG_OUTPUT_ALIGNMENT))) {
    AgOutput at[AG_PACK];
} AgOutputPack;

AG_INLINE void ag_load_rows(AgValue (*rows)[AG_PACK], bool is_input, bool is_whole,
                            global const void *input, ulong first, ulong count AG_SCOPE) {
    AG_EACH (row, AG_ROWS)
        ag_load(rows[row], is_input, is_whole, input, first + row * AG_ROW, count AG_PASS_SCOPE);
}

/* Scans within each pack, and gives the sub-group's total. `starts` get what the sub-group has
 * before each pack, which for lane 0's first is nothing. */
AG_INLINE AgValue ag_scan_rows(AgValue (*rows)[AG_PACK], AgValue *starts AG_SCOPE) {
    AgValue total;
    AG_EACH (row, AG_ROWS) {
        AG_EACH (k, AG_PACK - 1)
            rows[row][k + 1] = AG_JOIN(rows[row][k], rows[row][k + 1]);
        AgValue value = rows[row][AG_PACK - 1];
        AG_EACH (level, AG_WIDTH_BITS) {
            AgValue other = ag_from_lane(value, AG_LANE - (1 << level));
            if (AG_LANE >= 1 << level)
                value = AG_JOIN(other, value);
        }
        if (row)
            value = AG_JOIN(total, value);
        AgValue other = ag_from_lane(value, AG_LANE - 1);
        starts[row] = AG_LANE || !row ? other : total;
        total = ag_from_lane(value, AG_WIDTH - 1);
    }
    return total;
}

/* `values` are the pack's inclusive results, and `start` comes before them. */
AG_INLINE void ag_store(const AgValue *values, AgValue start, bool is_input, bool is_whole,
                        ulong first, global const void *input, ulong count, AG_TARGET AG_SCOPE) {
    if (!is_input) {
        AG_EACH (k, AG_PACK)
            if (first + k < count)
                ((global AgValue *)output)[first + k] = values[k];
        return;
    }
#if AG_SELECTS
    AG_EACH (k, AG_PACK) {
        AgValue place = k ? values[k - 1] : start;
        if (first + k < count && values[k] != place && place < room)
            ((global AgInput *)output)[place] = ((global const AgInput *)input)[first + k];
        else if (AG_PARTITIONS && first + k < count && *selected + first + k - place < room)
            ((global AgInput *)output)[*selected + first + k - place] =
                ((global const AgInput *)input)[first + k];
        if (!AG_PARTITIONS && first + k + 1 == count)
            *selected = values[k];
    }
#elif defined AG_RUNS
    AG_EACH (k, AG_PACK)
        if (first + k < count)
            ag_store_run(values[k], k ? values[k - 1] : start, first + k, count, output, room,
                         selected AG_PASS_SCOPE);
#else
    AgOutputPack pack;
    AG_EACH (k, AG_PACK)
        pack.at[k] = AG_LOWER(!AG_EXCLUDES ? values[k] : k ? values[k - 1] : start);
    if (is_whole) {
        ((global AgOutputPack *)output)[first / AG_PACK] = pack;
        return;
    }
    AG_EACH (k, AG_PACK)
        if (first + k < count)
            ((global AgOutput *)output)[first + k] = pack.at[k];
#endif
}

/* A work-item's part of a tile, scanned as far as its sub-group can by itself. */
#define AG_SCANNED AgValue(*rows)[AG_PACK], AgValue *starts, ulong tile

AG_INLINE ulong ag_first_of(ulong tile) {
    return tile * AG_TILE + AG_SUB_GROUP * AG_SPAN + AG_LANE * AG_PACK;
}

/* Gives the sub-group's total. */
AG_INLINE AgValue ag_begin_tile(bool is_input, AG_SCANNED, AG_PASS AG_SCOPE) {
    if ((tile + 1) * AG_TILE <= whole)
        ag_load_rows(rows, is_input, true, input, ag_first_of(tile), count AG_PASS_SCOPE);
    else
        ag_load_rows(rows, is_input, false, input, ag_first_of(tile), count AG_PASS_SCOPE);
    return ag_scan_rows(rows, starts AG_PASS_SCOPE);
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

#if AG_HAS_INITIAL
#define AG_START ag_extend(ag_nothing(), ag_initial AG_PASS_SCOPE)
#else
#define AG_START ag_nothing()
#endif

#if AG_LOOKS_BACK
AG_KERNEL ag_scan_input(AG_PASS, AG_TARGET AG_SCOPE AG_INITIAL) {
    local AgLookBack shared;
    AgValue rows[AG_ROWS][AG_PACK], starts[AG_ROWS];
    AgTicket ticket = ag_take_tile(&shared, carries, AG_PASS_PASS AG_PASS_SCOPE);
    AgValue own = ag_begin_tile(true, rows, starts, ticket.number, AG_PASS_PASS AG_PASS_SCOPE);
    AgSums sums = ag_post_tile(&shared, carries, ticket, own AG_PASS_SCOPE);
    AgMaybe before = ag_look_back(&shared, carries, ticket, sums, AG_START AG_PASS_SCOPE);
    ag_end_tile(true, rows, starts, ticket.number, before, AG_PASS_PASS,
                AG_PASS_TARGET AG_PASS_SCOPE);
}
#else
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
#endif
