/* PoCL cuts a kernel at its barriers, and loops over the work-items in each piece. Three of its
 * steps give wrong values, and marks that do nothing keep them off:
 * - It copies the code after a join once for each way that leads there from a barrier, and then
 *   sends all work-items the first one's way. So those that have parted must meet before the join.
 *   __AG_ANCHOR makes a place that the optimiser may neither copy, merge nor skip.
 * - It adds barriers to loops that it wrongly takes to be the same for all. Its search for those
 *   ends at the first `if` on the work-item that has two branches: __AG_PART_WAYS. After a join,
 *   that also keeps the optimiser from turning a choice of values into two ways to the join.
 * - Where a barrier may be skipped, it adds one at the last branch that could, even if only some
 *   work-items come there. So each barrier has such a branch of its own: __ag_dead_end.
 * This comes before the library, which has barriers too. */
#ifdef POCL_DEVICE_ADDRESS_BITS
#pragma clang diagnostic ignored "-Wpass-failed" /* A loop with an anchor isn't unrolled. */
__attribute__((noduplicate, nomerge)) void __ag_anchor(void) __asm__("llvm.sideeffect");

__attribute__((always_inline)) bool __ag_never(void) {
    return get_local_id(0) >> 31;
}

__attribute__((always_inline)) void __ag_dead_end(void) {
    if (__ag_never())
        for (;;)
            __ag_anchor();
}

#define __AG_ANCHOR __ag_anchor()
#define __AG_PART_WAYS                                         \
    __AG_ANCHOR;                                               \
    if (__ag_never()) {                                        \
        volatile char __ag_unread __attribute__((unused)) = 0; \
    } else {                                                   \
        __AG_ANCHOR;                                           \
    }                                                          \
    __AG_ANCHOR

/* PoCL 7 gives each work-item its own copy of a variable only if the variable's own address is
 * used on both sides of a barrier. The address of a part of it doesn't count. */
#if __clang_major__ >= 17
#define __AG_OWN(variable) (void)*(volatile const char *)&variable
#endif

#ifndef barrier
#define barrier(flags) (__ag_dead_end(), barrier(flags), __AG_ANCHOR)
#endif
#else
#define __AG_ANCHOR
#define __AG_PART_WAYS
#endif
#ifndef __AG_OWN
#define __AG_OWN(variable)
#endif
