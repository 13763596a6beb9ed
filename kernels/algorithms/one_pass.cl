/* The kernel around select.cl, reduce_runs.cl or scan_lines.cl. Each of those has a work-item's
 * AgOwn, a sub-group's AgLine in local memory, and these steps:
 *
 *   ag_load_span   reads the sub-group's part of the tile
 *   ag_measure     gives its total, which later tiles wait for
 *   ag_hold        puts its results in the line, and gives a number to be kept for ag_finish
 *   ag_finish      writes them out, once it is known what came before
 *
 * A group that looks back at once waits for the slowest of many others. So with AG_GOES_ON it holds
 * one tile while it loads and measures its next, and by then the notes that it needs are nearly
 * always there. It never waits between drawing a ticket and posting that tile's total. */

AG_KERNEL ag_one_pass(AG_CALL AG_INITIAL) {
    local AgLookBack shared;
    local AgValue totals[2][AG_SUB_GROUPS]; /* the new tile's and the held one's, by turns */
    local AgLine lines[AG_SUB_GROUPS];
    local AgLine *line = lines + AG_SUB_GROUP;
    uint tiles = (count + AG_PLACES_PAST_END + AG_TILE - 1) / AG_TILE;
    /* With a group for each tile, each draws once. Otherwise each ends with a draw too many. */
    bool goes_on = AG_GOES_ON && tiles > get_num_groups(0);
    uint draws = tiles + (goes_on ? get_num_groups(0) : 0);
    uint window = goes_on ? AG_WINDOW : AG_SHORT_WINDOW;
    AgTicket ticket = {0, 1, 1};
    if (carries) {
        ag_tell(&shared.ticket, carries, ag_ask(carries), draws);
        ticket = ag_hear(&shared.ticket, tiles);
    }
    if (ticket.number >= tiles)
        return;
    /* If these start with no value, NVIDIA's compiler mixes up one turn's with the next one's. */
    AgTicket held = {0, 0, 0};
    uint kept = 0, turn = 0;
    do {
        AgSpan span = ag_span(ticket, count, whole);
        AgOwn own;
        ag_prefetch(ticket.number, tiles, carries, AG_PASS_PASS AG_PASS_SCOPE);
        ag_load_span(&own, span, AG_PASS_CALL);
        AgValue total = ag_measure(&own, line, span, AG_PASS_CALL);
        ag_post_tile(totals[turn % 2], carries, ticket, total AG_PASS_SCOPE);
        AgMaybe before;
        if (turn)
            before = ag_look_back(&shared, totals[~turn % 2], carries, held, window,
                                  AG_START AG_PASS_SCOPE);
        ulong drawn = goes_on ? ag_ask(carries) : tiles;
        if (turn)
            ag_finish(line, kept, before, ag_span(held, count, whole), AG_PASS_CALL);
        sub_group_barrier(CLK_LOCAL_MEM_FENCE);
        kept = ag_hold(&own, line, span, AG_PASS_CALL);
        held = ticket;
        turn++;
        ag_tell(&shared.ticket, carries, drawn, draws);
        ticket = ag_hear(&shared.ticket, tiles);
    } while (AG_GOES_ON && ticket.number < tiles);
    AgMaybe before =
        ag_look_back(&shared, totals[~turn % 2], carries, held, window, AG_START AG_PASS_SCOPE);
    ag_finish(line, kept, before, ag_span(held, count, whole), AG_PASS_CALL);
}
