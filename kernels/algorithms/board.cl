/* The board is where the groups of one launch meet. It starts as zeros, and no launch has to clear
 * it for the next: each has a mark of its own, and ignores what has another.
 *
 * The first word counts launches in its upper half, and this launch's tickets in its lower. Notes
 * follow, each with 32 bits of news beside the mark, so that no fence is needed. */

typedef struct {
    uint number; /* how many were drawn earlier */
    uint mark;   /* never 0 */
    uint count;  /* of the launch's tickets that stand for some work */
} AgTicket;

AG_INLINE bool ag_is_last(AgTicket ticket) {
    return ticket.number + 1 == ticket.count;
}

/* A draw has three steps, so that other work can hide its wait. Work-item 0 asks. */
AG_INLINE ulong ag_ask(global void *board) {
    if (AG_ITEM)
        return 0;
    return atomic_fetch_add_explicit((global atomic_ulong *)board, 1, memory_order_relaxed);
}

/* Then it tells its group. The last of the launch's `draws` leaves the board ready for the next. */
AG_INLINE void ag_tell(local ulong *shared, global void *board, ulong drawn, uint draws) {
    if (AG_ITEM)
        return;
    *shared = drawn;
    if ((uint)drawn + 1 == draws)
        atomic_store_explicit((global atomic_ulong *)board, upsample((uint)(drawn >> 32) + 1, 0u),
                              memory_order_relaxed);
}

/* All hear it, after a barrier. */
AG_INLINE AgTicket ag_hear(local const ulong *shared, uint count) {
    barrier(CLK_LOCAL_MEM_FENCE);
    AgTicket ticket = {(uint)*shared, (uint)(*shared >> 32) + 1, count};
    return ticket;
}

/* For a launch in which each group draws once. A group that is alone has a null board. */
AG_INLINE AgTicket ag_draw(local ulong *shared, global void *board) {
    AgTicket alone = {0, 1, 1};
    if (!board)
        return alone;
    ag_tell(shared, board, ag_ask(board), get_num_groups(0));
    return ag_hear(shared, get_num_groups(0));
}

AG_INLINE global atomic_ulong *ag_note(global void *board, ulong index) {
    return (global atomic_ulong *)board + AG_BOARD_HEAD + index;
}

AG_INLINE void ag_post(global void *board, ulong index, AgTicket ticket, uint news) {
    atomic_store_explicit(ag_note(board, index), upsample(ticket.mark, news), memory_order_relaxed);
}

/* Whether this launch has posted it yet. To wait for that is safe only if the poster has a lower
 * ticket, and so is running, and only on a device where running groups all make progress. */
AG_INLINE bool ag_read_note(global void *board, ulong index, AgTicket ticket, uint *news) {
    ulong note = atomic_load_explicit(ag_note(board, index), memory_order_relaxed);
    *news = (uint)note;
    return (uint)(note >> 32) == ticket.mark;
}

AG_INLINE void ag_fence(void) {
    atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_seq_cst, memory_scope_device);
}
