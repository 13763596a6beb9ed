/* Gives a tile the join of all before it, in the same pass, from what their groups publish. Tiles
 * are handed out as groups start, so a group waits only for groups that are running. That is safe
 * where running groups all make progress, and the host uses it nowhere else.
 *
 * The board starts as zeros: the count of tiles handed out, then each tile's value. Each 32 bits of
 * a value share a 64-bit word with its state, so no fence is needed. */

enum { AG_UNPUBLISHED, AG_TILES_OWN, AG_ALL_SO_FAR };

typedef struct {
    AgValue found[AG_SUB_GROUPS];
    uint is_complete[AG_SUB_GROUPS];
    uint tile;
} AgLookBack;

AG_INLINE uint ag_take_tile(local AgLookBack *shared, global void *board) {
    if (!AG_ITEM)
        shared->tile = atomic_inc((global uint *)board);
    barrier(CLK_LOCAL_MEM_FENCE);
    return shared->tile;
}

AG_INLINE global atomic_ulong *ag_entry(global void *board, uint tile) {
    return (global atomic_ulong *)board + 1 + (ulong)tile * AG_WORDS;
}

AG_INLINE void ag_publish(global void *board, uint tile, uint state, AgValue value) {
    AgWords both = {value};
    if (!AG_ITEM) {
        AG_EACH (word, AG_WORDS)
            atomic_store_explicit(ag_entry(board, tile) + word, upsample(state, both.words[word]),
                                  memory_order_relaxed);
    }
}

AG_INLINE uint ag_await(global void *board, uint tile, AgValue *value) {
    AgWords both;
    uint states;
    do {
        states = 0;
        AG_EACH (word, AG_WORDS) {
            ulong entry = atomic_load_explicit(ag_entry(board, tile) + word, memory_order_relaxed);
            both.words[word] = (uint)entry;
            states |= 1 << (uint)(entry >> 32);
        }
    } while (states != 1 << AG_TILES_OWN && states != 1 << AG_ALL_SO_FAR);
    *value = both.value;
    return states >> 1;
}

/* The whole group looks, nearest tile first. Tile 0 always has all so far, and finds nothing. */
AG_INLINE AgValue ag_look_back(local AgLookBack *shared, global void *board, uint tile AG_SCOPE) {
    AgValue before;
    for (uint end = tile; end;) {
        AgValue value;
        uint state = ag_await(board, AG_ITEM < end ? end - 1 - AG_ITEM : 0, &value);
        AgLanes complete = ag_votes(state == AG_ALL_SO_FAR);
        value = ag_join_lanes(value, popcount(complete ^ (complete - 1)), true AG_PASS_SCOPE);
        if (!AG_LANE) {
            shared->found[AG_SUB_GROUP] = value;
            shared->is_complete[AG_SUB_GROUP] = complete != 0;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        bool is_complete = false;
        for (uint other = 0; other < AG_SUB_GROUPS && !is_complete; other++) {
            before = other || end < tile ? AG_JOIN(shared->found[other], before) : shared->found[0];
            is_complete = shared->is_complete[other];
        }
        end = is_complete ? 0 : end - AG_GROUP;
        if (end)
            barrier(CLK_LOCAL_MEM_FENCE);
    }
    return before;
}
