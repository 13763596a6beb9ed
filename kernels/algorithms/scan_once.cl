/* A scan that looks back, and so reads its input once. The more tiles can wait at a time, the
 * faster it is. So with AG_KEEPS a waiting tile's elements lie in local memory, and registers have
 * only what comes before each pack. Larger elements are read again from the cache, and so are those
 * of a tile that isn't whole. */

#define AG_KEPT(row) kept[(row)*AG_GROUP + AG_ITEM]

/* Finding where runs start takes loads, so a work-item keeps a bit for each of its elements. */
#ifdef AG_RUNS
#define AG_HEADS_BIT(value, row, k) ((ulong)(value).starts << ((row)*AG_PACK + (k)))

AG_INLINE AgRun ag_lift_again(AgElement x, ulong i, bool is_head AG_SCOPE) {
    AgRun run = {ag_lift_part(x, i, is_head AG_PASS_SCOPE), is_head};
    return run;
}
#else
#define AG_HEADS_BIT(value, row, k) 0

AG_INLINE AgValue ag_lift_again(AgElement x, ulong i, bool is_head AG_SCOPE) {
    return ag_lift(x, i AG_PASS_SCOPE);
}
#endif

/* `totals` get the join of each pack. Returns the bits of the elements that start a run. */
AG_INLINE ulong ag_keep_rows(local AgInputPack *kept, AgValue *totals, bool is_whole,
                             global const AgInput *input, ulong first, ulong count AG_SCOPE) {
    AgInputPack packs[AG_ROWS];
    ulong heads = 0;
    AG_EACH (row, AG_ROWS)
        if (AG_KEEPS && is_whole)
            packs[row] = *(global const AgInputPack *)(input + first + row * AG_ROW);
    AG_EACH (row, AG_ROWS) {
        AgValue values[AG_PACK];
        if (AG_KEEPS && is_whole) {
            AG_KEPT(row) = packs[row];
            ag_lift_pack(values, packs[row], first + row * AG_ROW AG_PASS_SCOPE);
        } else {
            ag_load(values, true, is_whole, input, first + row * AG_ROW, count AG_PASS_SCOPE);
        }
        totals[row] = values[0];
        AG_EACH (k, AG_PACK - 1)
            totals[row] = AG_JOIN(totals[row], values[k + 1]);
        AG_EACH (k, AG_PACK)
            heads |= AG_HEADS_BIT(values[k], row, k);
    }
    return heads;
}

/* `before` is all before the sub-group. */
AG_INLINE void ag_finish_rows(local const AgInputPack *kept, ulong heads, const AgValue *starts,
                              AgMaybe before, bool is_whole, global const void *input, ulong first,
                              ulong count, AG_TARGET AG_SCOPE) {
    AG_EACH (row, AG_ROWS) {
        AgValue values[AG_PACK];
        if (AG_KEEPS && is_whole) {
            AgInputPack pack = AG_KEPT(row);
            AG_EACH (k, AG_PACK)
                values[k] = ag_lift_again(ag_element_of(pack.at[k]), first + row * AG_ROW + k,
                                          heads >> (row * AG_PACK + k) & 1 AG_PASS_SCOPE);
        } else {
            ag_load(values, true, is_whole, input, first + row * AG_ROW, count AG_PASS_SCOPE);
        }
        AgMaybe start = row || AG_LANE ? AG_EXTEND(before, starts[row]) : before;
        values[0] = AG_EXTEND(start, values[0]).value;
        AG_EACH (k, AG_PACK - 1)
            values[k + 1] = AG_JOIN(values[k], values[k + 1]);
        ag_store(values, start.value, true, is_whole, first + row * AG_ROW, input, count,
                 AG_PASS_TARGET AG_PASS_SCOPE);
    }
}

AG_KERNEL ag_scan_input(AG_PASS, AG_TARGET AG_SCOPE AG_INITIAL) {
    local AgLookBack shared;
    local AgValue totals[AG_SUB_GROUPS];
    local AgInputPack kept[AG_KEEPS ? AG_ROWS * AG_GROUP : 1];
    AgValue starts[AG_ROWS];
    ag_prefetch(get_group_id(0), get_num_groups(0), carries, AG_PASS_PASS AG_PASS_SCOPE);
    AgTicket ticket = ag_draw(&shared.ticket, carries);
    ulong first = ag_first_of(ticket.number);
    bool is_whole = ((ulong)ticket.number + 1) * AG_TILE <= whole;
    ulong heads;
    if (is_whole)
        heads = ag_keep_rows(kept, starts, true, input, first, count AG_PASS_SCOPE);
    else
        heads = ag_keep_rows(kept, starts, false, input, first, count AG_PASS_SCOPE);
    AgValue own = ag_scan_packs(starts AG_PASS_SCOPE);
    ag_post_tile(totals, carries, ticket, own AG_PASS_SCOPE);
    AgMaybe before =
        ag_look_back(&shared, totals, carries, ticket, AG_WINDOW, AG_START AG_PASS_SCOPE);
    if (is_whole)
        ag_finish_rows(kept, heads, starts, before, true, input, first, count,
                       AG_PASS_TARGET AG_PASS_SCOPE);
    else
        ag_finish_rows(kept, heads, starts, before, false, input, first, count,
                       AG_PASS_TARGET AG_PASS_SCOPE);
}
