/* Gives a tile the join of all before it, in the same pass. A group takes the tile that its ticket
 * names, and posts two values on the board: the tile's own total, and later the total so far.
 *
 * It joins the total so far of the tile AG_WINDOW back with the own totals of those between. Timing
 * has no say in that order, so floats round the same on every run. */

enum { AG_TILES_OWN, AG_ALL_SO_FAR };

/* A work-item awaits AG_NEIGHBOURS tiles, and so a sub-group AG_STRETCH. */
enum {
    AG_NEIGHBOURS = (AG_WINDOW + AG_GROUP - 1) / AG_GROUP,
    AG_STRETCH = AG_NEIGHBOURS * AG_WIDTH
};

typedef struct {
    AgValue totals[AG_SUB_GROUPS], found[AG_SUB_GROUPS];
    ulong ticket;
} AgLookBack;

/* A group that waits has no loads under way. So each first asks the cache for the tile of a group
 * that starts `steps` later, which keeps the memory busy. */
AG_INLINE AgTicket ag_take_tile(local AgLookBack *shared, global void *board, AG_PASS AG_SCOPE) {
    ulong ahead = ((ulong)get_group_id(0) + steps) * AG_TILE;
    if (AG_SUB_GROUP == AG_SUB_GROUPS - 1 && ahead + AG_TILE <= count) {
        sub_group_prefetch((global const AgInput *)input + ahead, AG_TILE * sizeof(AgInput));
#if defined AG_RUNS && defined AG_TYPE_OF_ag_keys
        sub_group_prefetch((global const AgStoredKey *)ag_with_ag_keys + ahead,
                           AG_TILE * sizeof(AgStoredKey));
#endif
    }
    return ag_draw(&shared->ticket, board);
}

/* Neighbouring tiles have neighbouring notes. */
AG_INLINE ulong ag_note_of(uint tile, uint kind, uint word) {
    return (kind * AG_WORDS + word) * (ulong)get_num_groups(0) + tile;
}

AG_INLINE void ag_post_value(global void *board, AgTicket ticket, uint kind, AgValue value) {
    AgWords both = {value};
    if (!AG_ITEM && !ag_is_last(ticket)) {
        AG_EACH (word, AG_WORDS)
            ag_post(board, ag_note_of(ticket.number, kind, word), ticket, both.words[word]);
    }
}

/* Joins the work-item's part of the `tiles` that start with `oldest`. It must have one. */
AG_INLINE AgValue ag_await(global void *board, AgTicket ticket, uint oldest, uint tiles AG_SCOPE) {
    AgWords found[AG_NEIGHBOURS];
    bool is_posted;
    do {
        is_posted = true;
        AG_EACH (k, AG_NEIGHBOURS) {
            uint at = k ? min(AG_ITEM * AG_NEIGHBOURS + k, tiles - 1) : AG_ITEM * AG_NEIGHBOURS;
            AG_EACH (word, AG_WORDS) {
                ulong note = ag_note_of(oldest + at, at ? AG_TILES_OWN : AG_ALL_SO_FAR, word);
                uint news;
                is_posted &= ag_read_note(board, note, ticket, &news);
                found[k].words[word] = news;
            }
        }
    } while (!is_posted);
    AgValue value = found[0].value;
    AG_EACH (k, AG_NEIGHBOURS - 1)
        if (AG_ITEM * AG_NEIGHBOURS + k + 1 < tiles)
            value = AG_JOIN(value, found[k + 1].value);
    return value;
}

/* `own` is the sub-group's total. Work that needs no carry is best done after this. */
AG_INLINE AgSums ag_post_tile(local AgLookBack *shared, global void *board, AgTicket ticket,
                              AgValue own AG_SCOPE) {
    AgSums sums = ag_join_sub_groups(shared->totals, own AG_PASS_SCOPE);
    ag_post_value(board, ticket, AG_TILES_OWN, sums.all);
    return sums;
}

/* Gives all before the sub-group, from `initial` on. It has a barrier. */
AG_INLINE AgMaybe ag_look_back(local AgLookBack *shared, global void *board, AgTicket ticket,
                               AgSums sums, AgMaybe initial AG_SCOPE) {
    uint tiles = min(ticket.number, (uint)AG_WINDOW);
    uint items = (tiles + AG_NEIGHBOURS - 1) / AG_NEIGHBOURS, first = AG_SUB_GROUP * AG_WIDTH;
    if (first < items) {
        AgValue value = sums.all;
        if (AG_ITEM < items)
            value = ag_await(board, ticket, ticket.number - tiles, tiles AG_PASS_SCOPE);
        value = ag_join_lanes(value, min(items - first, (uint)AG_WIDTH) AG_PASS_SCOPE);
        if (!AG_LANE)
            shared->found[AG_SUB_GROUP] = value;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    AgMaybe carry = initial;
    if (tiles) {
        carry.value = shared->found[0];
        carry.is_there = true;
    }
    AG_EACH (other, (AG_WINDOW - 1) / AG_STRETCH)
        if ((other + 1) * AG_STRETCH < tiles)
            carry.value = AG_JOIN(carry.value, shared->found[other + 1]);
    ag_post_value(board, ticket, AG_ALL_SO_FAR, AG_EXTEND(carry, sums.all).value);
    return AG_SUB_GROUP ? AG_EXTEND(carry, sums.earlier) : carry;
}
