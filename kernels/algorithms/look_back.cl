/* Gives a tile the join of all before it, in the same pass. A group takes the tile that its ticket
 * names, and posts two values on the board: the tile's own total, and later the total so far.
 *
 * It joins the total so far of the tile AG_WINDOW back with the own totals of those between. Timing
 * has no say in that order, so floats round the same on every run. */

enum { AG_WINDOW = 128 };
enum { AG_TILES_OWN, AG_ALL_SO_FAR };

typedef struct {
    AgValue totals[AG_SUB_GROUPS], found[AG_SUB_GROUPS];
    ulong ticket;
} AgLookBack;

/* A group that waits has no loads under way. So each first asks the cache for the tile of a group
 * that starts `ahead` later, which keeps the memory busy. */
AG_INLINE void ag_prefetch(global const void *elements, uint size, ulong count, uint ahead) {
    ulong start = ((ulong)get_group_id(0) + ahead) * AG_TILE + AG_SUB_GROUP * AG_SPAN;
    if (start + AG_SPAN <= count)
        sub_group_prefetch((global const char *)elements + start * size, AG_SPAN * size);
}

AG_INLINE AgTicket ag_take_tile(local AgLookBack *shared, global void *board, AG_PASS AG_SCOPE) {
    ag_prefetch(input, sizeof(AgInput), count, steps);
#if defined AG_RUNS && defined AG_TYPE_OF_ag_keys
    ag_prefetch(ag_with_ag_keys, sizeof(AgStoredKey), count, steps);
#endif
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

AG_INLINE AgValue ag_await(global void *board, AgTicket ticket, uint tile, uint kind) {
    AgWords both;
    bool is_posted;
    do {
        is_posted = true;
        AG_EACH (word, AG_WORDS) {
            uint news;
            is_posted &= ag_read_note(board, ag_note_of(tile, kind, word), ticket, &news);
            both.words[word] = news;
        }
    } while (!is_posted);
    return both.value;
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
    uint tiles = min(ticket.number, (uint)AG_WINDOW), first = AG_SUB_GROUP * AG_WIDTH;
    if (first < tiles) {
        AgValue value = sums.all;
        if (AG_ITEM < tiles)
            value = ag_await(board, ticket, ticket.number - tiles + AG_ITEM,
                             AG_ITEM ? AG_TILES_OWN : AG_ALL_SO_FAR);
        value = ag_join_lanes(value, min(tiles - first, (uint)AG_WIDTH) AG_PASS_SCOPE);
        if (!AG_LANE)
            shared->found[AG_SUB_GROUP] = value;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    AgMaybe carry = initial;
    if (tiles) {
        carry.value = shared->found[0];
        carry.is_there = true;
    }
    AG_EACH (other, AG_WINDOW / AG_WIDTH - 1)
        if ((other + 1) * AG_WIDTH < tiles)
            carry.value = AG_JOIN(carry.value, shared->found[other + 1]);
    ag_post_value(board, ticket, AG_ALL_SO_FAR, AG_EXTEND(carry, sums.all).value);
    return AG_SUB_GROUP ? AG_EXTEND(carry, sums.earlier) : carry;
}
