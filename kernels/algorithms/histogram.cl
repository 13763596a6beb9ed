/* The user's part has ag_bin, AgInput and AgCount. A group counts in AG_SLOTS words of local
 * memory, and adds those to the output at its end.
 *
 * If the bins fit, neighbouring work-items use different copies of them, so that they don't wait
 * for each other. Otherwise AG_CACHES: a slot serves the first bin that asks for it, and the other
 * bins are counted in the output. A bin that many elements share nearly always gets its slot.
 *
 * Where the bins nearly fit, AG_SLICES groups read the same elements, each for a slice of the bins.
 * With AG_BINS_LATE the slots count bytes as they are, and only their totals are put in bins. */

typedef struct __attribute__((aligned(AG_INPUT_ALIGNMENT))) {
    AgInput at[AG_PACK];
} AgPack;

#define AG_COUNTERS local uint *slots, uint copies, global AgCount *output, ulong bins
#define AG_PASS_COUNTERS slots, copies, output, bins

#define AG_FIRST_BIN ((uint)get_group_id(0) % AG_SLICES * AG_SLOTS)

/* Where there is room, what is in no bin is counted in a spare one, which saves a branch. */
#define AG_SPARE_SLOTS (AG_HAS_BOARD || AG_SLICES > 1 ? AG_WIDTH : 0)

/* The cache's first half has the counts, and its second each one's bin plus 1. */
#define AG_CACHED (AG_SLOTS / 2)

AG_INLINE void ag_count_in_cache(uint bin, AG_COUNTERS) {
    uint slot = (bin ^ bin / AG_CACHED) % AG_CACHED;
    local atomic_uint *owner = (local atomic_uint *)slots + AG_CACHED + slot;
    uint seen = atomic_load_explicit(owner, memory_order_relaxed);
    if (!seen)
        seen = atomic_cmpxchg(slots + AG_CACHED + slot, 0, bin + 1);
    if (!seen || seen == bin + 1)
        atomic_inc(slots + slot);
    else
        atomic_add(output + bin, (AgCount)1);
}

AG_INLINE void ag_count(AgInput stored, ulong i, AG_COUNTERS AG_SCOPE) {
#if AG_BINS_LATE
    uint bin = (uchar)stored;
#else
    ulong bin = ag_bin(ag_element_of(stored), i AG_PASS_SCOPE);
    if (AG_SPARE_SLOTS)
        bin = bin >> 32 ? (uint)bins : min((uint)bin - AG_FIRST_BIN, (uint)bins);
    else if (bin >= (AG_SLOTS ? (uint)bins : bins))
        return;
#endif
#if !AG_SLOTS
    atomic_add(output + bin, (AgCount)1);
#elif AG_CACHES
    ag_count_in_cache(bin, AG_PASS_COUNTERS);
#elif AG_GROUP > 1
    local char *copy = (local char *)(slots + (AG_ITEM & (copies - 1)));
    atomic_inc((local uint *)(copy + (uint)bin * (copies * 4)));
#else
    slots[bin]++;
#endif
}

AG_INLINE void ag_count_share(global const AgInput *input, ulong first, ulong end, ulong whole,
                              AG_COUNTERS AG_SCOPE) {
    enum { TILE = AG_GROUP * AG_ROWS * AG_PACK };
    for (; first + TILE <= min(end, whole); first += TILE) {
        AgPack packs[AG_ROWS];
        AG_EACH (row, AG_ROWS)
            packs[row] = ((global const AgPack *)(input + first))[row * AG_GROUP + AG_ITEM];
        AG_EACH (row, AG_ROWS)
            AG_EACH (k, AG_PACK)
                ag_count(packs[row].at[k], first + (row * AG_GROUP + AG_ITEM) * AG_PACK + k,
                         AG_PASS_COUNTERS AG_PASS_SCOPE);
    }
#pragma unroll 4
    for (ulong i = first + AG_ITEM; i < end; i += AG_GROUP)
        ag_count(input[i], i, AG_PASS_COUNTERS AG_PASS_SCOPE);
}

/* `used` is the count of slots, without their copies. */
AG_INLINE void ag_add_slots(uint used, AG_COUNTERS AG_SCOPE) {
    for (uint slot = AG_ITEM; slot < used; slot += AG_GROUP) {
        uint total = 0;
#pragma unroll 8
        for (uint copy = 0; copy < copies; copy++)
            total += slots[slot * copies + ((copy + slot) & (copies - 1))];
#if AG_BINS_LATE
        ulong bin = ag_bin((AgElement)slot, 0 AG_PASS_SCOPE);
#else
        ulong bin = AG_CACHES ? slots[AG_CACHED + slot] - 1 : AG_FIRST_BIN + slot;
#endif
        if (total && bin < bins)
            atomic_add(output + bin, (AgCount)total);
    }
}

#if AG_HAS_BOARD
/* The first group to start clears the output, which saves a fill. */
AG_INLINE void ag_clear(global AgCount *output, ulong bins, global void *board, AgTicket ticket) {
    for (uint bin = AG_ITEM; bin < bins; bin += AG_GROUP)
        output[bin] = 0;
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (!AG_ITEM) {
        ag_fence();
        ag_post(board, 0, ticket, 0);
    }
}

AG_INLINE void ag_await_clearing(global void *board, AgTicket ticket) {
    uint unused;
    while (!ag_read_note(board, 0, ticket, &unused))
        continue;
    ag_fence();
}
#endif

/* Each group takes `share` elements, a multiple of the tile. The first `whole` may be read in
 * packs. `board` is null unless the output is still to be cleared. */
AG_KERNEL ag_histogram(global const void *input, ulong count, ulong whole, ulong share, uint copies,
                       global void *output, ulong bins, global void *board AG_SCOPE) {
    local uint slots[AG_SLOTS ? AG_SLOTS + AG_SPARE_SLOTS : 1];
    ulong own_bins = AG_BINS_LATE    ? 256
                     : AG_SLICES > 1 ? min(bins - AG_FIRST_BIN, (ulong)AG_SLOTS)
                                     : bins;
    uint used = AG_CACHES || !AG_SLOTS ? AG_SLOTS : (uint)own_bins * copies;
    for (uint slot = AG_ITEM; slot < used; slot += AG_GROUP)
        slots[slot] = 0;
#if AG_HAS_BOARD
    local ulong drawn;
    AgTicket ticket = ag_draw(&drawn, board);
    if (board && !ticket.number)
        ag_clear(output, bins, board, ticket);
#endif
    barrier(CLK_LOCAL_MEM_FENCE);
    ulong first = get_group_id(0) / AG_SLICES * share;
    ag_count_share(input, first, min(first + share, count), whole, slots, copies, output,
                   own_bins AG_PASS_SCOPE);
#if AG_HAS_BOARD
    if (board && ticket.number && !AG_ITEM)
        ag_await_clearing(board, ticket);
#endif
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    ag_add_slots(AG_CACHES  ? AG_CACHED
                 : AG_SLOTS ? (uint)own_bins
                            : 0,
                 AG_PASS_COUNTERS AG_PASS_SCOPE);
}
