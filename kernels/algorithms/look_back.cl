/* Gives a tile the join of all before it, in the same pass. A group takes the tile that its ticket
 * names, and posts two values on the board: the tile's own total, and later the total so far.
 *
 * It joins the total so far of the tile a window back with the own totals of those between. Timing
 * has no say in that order, so floats round the same on every run. */

enum { AG_TILES_OWN, AG_ALL_SO_FAR };

/* A work-item awaits AG_NEIGHBOURS tiles, and so a sub-group AG_STRETCH. */
enum {
    AG_NEIGHBOURS = (AG_WINDOW + AG_GROUP - 1) / AG_GROUP,
    AG_STRETCH = AG_NEIGHBOURS * AG_WIDTH
};

typedef struct {
    AgValue found[AG_SUB_GROUPS];
    ulong ticket;
} AgLookBack;

/* Neighbouring tiles have neighbouring notes. */
AG_INLINE ulong ag_note_of(uint tile, uint tiles, uint kind, uint word) {
    return (kind * AG_WORDS + word) * (ulong)tiles + tile;
}

/* A group that waits has no loads under way. So each asks the cache for the tile `steps` after its
 * own, which keeps the memory busy. Some also ask for notes, since a long input pushes those out.
 */
AG_INLINE void ag_prefetch(uint tile, uint tiles, global void *board, AG_PASS AG_SCOPE) {
    enum { NOTES = 64, NOTES_AHEAD = 512 };
    ulong ahead = ((ulong)tile + steps) * AG_TILE;
    if (AG_SUB_GROUP == AG_SUB_GROUPS - 1 && ahead + AG_TILE <= count) {
        sub_group_prefetch((global const AgInput *)input + ahead, AG_TILE * sizeof(AgInput));
#if defined AG_RUNS && defined AG_TYPE_OF_ag_keys
        sub_group_prefetch((global const AgStoredKey *)ag_with_ag_keys + ahead,
                           AG_TILE * sizeof(AgStoredKey));
#endif
    }
    if (AG_SUB_GROUP == 1 && tile % NOTES == 0 && tile + NOTES_AHEAD + NOTES <= tiles) {
#pragma unroll 1
        for (uint word = 0; word < 2 * AG_WORDS; word++)
            sub_group_prefetch(ag_note(board, ag_note_of(tile + NOTES_AHEAD, tiles, 0, word)),
                               NOTES * sizeof(ulong));
    }
}

AG_INLINE void ag_post_value(global void *board, AgTicket ticket, uint kind, AgValue value) {
    AgWords both = {value};
    if (!AG_ITEM && !ag_is_last(ticket)) {
        AG_EACH (word, AG_WORDS)
            ag_post(board, ag_note_of(ticket.number, ticket.count, kind, word), ticket,
                    both.words[word]);
    }
}

/* Reads a value from its word `first` on, and returns whether that has been posted. */
AG_INLINE bool ag_read_value(global void *board, AgTicket ticket, uint tile, uint kind, uint first,
                             AgWords *found) {
    bool is_posted = true;
    AG_EACH (word, AG_WORDS - first) {
        uint news;
        is_posted &=
            ag_read_note(board, ag_note_of(tile, ticket.count, kind, first + word), ticket, &news);
        found->words[first + word] = news;
    }
    return is_posted;
}

/* The window has that many `tiles`. The first gives all so far, and the others their own. */
AG_INLINE bool ag_read_in_window(global void *board, AgTicket ticket, uint tiles, uint at,
                                 uint first, AgWords *found) {
    return ag_read_value(board, ticket, ticket.number - tiles + at,
                         at ? AG_TILES_OWN : AG_ALL_SO_FAR, first, found);
}

/* Joins the work-item's part of the window. It must have one. */
AG_INLINE AgValue ag_await(global void *board, AgTicket ticket, uint tiles AG_SCOPE) {
    AgWords found[AG_NEIGHBOURS];
    bool is_posted;
    do {
        is_posted = true;
        AG_EACH (k, AG_NEIGHBOURS) {
            uint at = k ? min(AG_ITEM * AG_NEIGHBOURS + k, tiles - 1) : AG_ITEM * AG_NEIGHBOURS;
            is_posted &= ag_read_in_window(board, ticket, tiles, at, 0, &found[k]);
        }
    } while (!is_posted);
    AgValue value = found[0].value;
    AG_EACH (k, AG_NEIGHBOURS - 1)
        if (AG_ITEM * AG_NEIGHBOURS + k + 1 < tiles)
            value = AG_JOIN(value, found[k + 1].value);
    return value;
}

AG_INLINE AgValue ag_join_window(local AgLookBack *shared, global void *board, AgTicket ticket,
                                 uint tiles, AgValue any AG_SCOPE) {
    uint items = (tiles + AG_NEIGHBOURS - 1) / AG_NEIGHBOURS, first = AG_SUB_GROUP * AG_WIDTH;
    if (first < items) {
        AgValue value = any;
        if (AG_ITEM < items)
            value = ag_await(board, ticket, tiles AG_PASS_SCOPE);
        value = ag_join_lanes(value, min(items - first, (uint)AG_WIDTH) AG_PASS_SCOPE);
        if (!AG_LANE)
            shared->found[AG_SUB_GROUP] = value;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    AgValue all = shared->found[0];
    AG_EACH (other, (AG_WINDOW - 1) / AG_STRETCH)
        if ((other + 1) * AG_STRETCH < tiles)
            all = AG_JOIN(all, shared->found[other + 1]);
    return all;
}

#ifdef AG_RUNS
/* Only a reduction by key needs to know how many runs came before. */
#if AG_REDUCES_RUNS && defined AG_TYPE_OF_ag_keys
#define AG_COUNTS_RUNS 1
#else
#define AG_COUNTS_RUNS 0
#endif

/* If a run starts in the tile just before, the others' terms don't matter, and so far fewer notes
 * are read. Otherwise it returns false, in all work-items. */
AG_INLINE bool ag_look_near(local AgLookBack *shared, global void *board, AgTicket ticket,
                            uint tiles, AgRun *before) {
    AgWords near;
    AgRunCount starts;
    bool is_posted;
    do {
        is_posted = ag_read_value(board, ticket, ticket.number - 1, AG_TILES_OWN, 0, &near);
        starts = 0;
        AG_EACH (k, AG_COUNTS_RUNS * AG_NEIGHBOURS) {
            uint at = k * AG_GROUP + AG_ITEM;
            AgWords found;
            is_posted &= ag_read_in_window(board, ticket, tiles, min(at, tiles - 1),
                                           AG_WORDS - AG_STARTS_WORDS, &found);
            starts += at < tiles ? found.value.starts : 0;
        }
    } while (!is_posted);
    *before = near.value;
    if (!before->starts)
        return false;
    if (AG_COUNTS_RUNS) {
        starts = sub_group_reduce_add(starts);
        if (!AG_LANE)
            shared->found[AG_SUB_GROUP].starts = starts;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    AG_EACH (other, AG_COUNTS_RUNS * AG_SUB_GROUPS)
        before->starts = (other ? before->starts : 0) + shared->found[other].starts;
    return true;
}

/* To await the counts in vain is slow. A tile with few heads makes that likely. */
#define AG_LOOKS_NEAR(totals) (!AG_COUNTS_RUNS || ag_sums_of(totals AG_PASS_SCOPE).all.starts >= 3)
#else
#define AG_LOOKS_NEAR(totals) false
#define ag_look_near(shared, board, ticket, tiles, before) false
#endif

/* `own` is the sub-group's total, and `totals` get all of those. */
AG_INLINE void ag_post_tile(local AgValue *totals, global void *board, AgTicket ticket,
                            AgValue own AG_SCOPE) {
    ag_post_value(board, ticket, AG_TILES_OWN, ag_join_sub_groups(totals, own AG_PASS_SCOPE).all);
}

/* Gives all before the sub-group, from `initial` on. The window is at most AG_WINDOW. */
AG_INLINE AgMaybe ag_look_back(local AgLookBack *shared, local const AgValue *totals,
                               global void *board, AgTicket ticket, uint window,
                               AgMaybe initial AG_SCOPE) {
    uint tiles = min(ticket.number, window);
    AgMaybe carry = initial;
    if (tiles) {
        AgValue before;
        if (!AG_LOOKS_NEAR(totals) || !ag_look_near(shared, board, ticket, tiles, &before))
            before = ag_join_window(shared, board, ticket, tiles, totals[0] AG_PASS_SCOPE);
        carry.value = before;
        carry.is_there = true;
    }
    AgSums sums = ag_sums_of(totals AG_PASS_SCOPE);
    ag_post_value(board, ticket, AG_ALL_SO_FAR, AG_EXTEND(carry, sums.all).value);
    return AG_SUB_GROUP ? AG_EXTEND(carry, sums.earlier) : carry;
}
