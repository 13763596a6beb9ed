/* A selection in one pass. With keys, it chooses the first of each run. A partition finds the count
 * of the chosen in `selected`, and puts the others after them. */

AG_INLINE AgFlags ag_flag_chosen(const AgMovedPack *packs, AgSpan span AG_SCOPE) {
#ifdef AG_TYPE_OF_ag_keys
    AgFlags flags = ag_flag_heads(packs, span AG_PASS_SCOPE);
#else
    AgFlags flags = 0;
    AG_EACH (row, AG_ROWS)
        AG_EACH (k, AG_PACK)
            if (ag_where(ag_element_of(packs[row].at[k]),
                         ag_index(span, AG_OFFSET(row, k)) AG_PASS_SCOPE))
                flags |= AG_FLAG(row, k);
#endif
    return flags & ag_flags_below(span.length);
}

AG_KERNEL ag_select(AG_PASS, AG_TARGET AG_SCOPE) {
    local AgLookBack shared;
    local AgMoved lines[AG_TILE];
    local AgMoved *line = lines + AG_SUB_GROUP * AG_SPAN;
    AgTicket ticket = ag_take_tile(&shared, carries, AG_PASS_PASS AG_PASS_SCOPE);
    AgSpan span = ag_span(ticket, count, whole);
    AgMovedPack packs[AG_ROWS];
    ag_load_moved(packs, input, span);
    AgFlags flags = ag_flag_chosen(packs, span AG_PASS_SCOPE);
    uint ranks[AG_ROWS], chosen = ag_rank_flags(flags, ranks);
    AgSums sums = ag_post_tile(&shared, carries, ticket, chosen AG_PASS_SCOPE);

    AG_EACH (row, AG_ROWS) {
        local AgMoved *next = line + ranks[row];
        local AgMoved *other = line + chosen + AG_OFFSET(row, 0) - ranks[row];
        AG_EACH (k, AG_PACK) {
            if (flags & AG_FLAG(row, k))
                *next++ = packs[row].moved[k];
            else if (AG_PARTITIONS)
                *other++ = packs[row].moved[k];
        }
    }

    AgMaybe none = {0, true};
    ulong place = ag_look_back(&shared, carries, ticket, sums, none AG_PASS_SCOPE).value;
    ag_write_moved(output, place, line, chosen, room);
    if (AG_PARTITIONS && span.length > 0)
        ag_write_moved(output, *selected + span.start - place, line + chosen, span.length - chosen,
                       room);
    if (!AG_PARTITIONS && ag_is_last(ticket) && AG_ITEM == AG_GROUP - 1)
        *selected = place + chosen;
}
