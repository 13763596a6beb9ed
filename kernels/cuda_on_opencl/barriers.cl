/* At an `if`, PoCL may send all threads the first one's way. Two things lead to that:
 * - A barrier and a branch make up a whole block. So each barrier is doubled, which costs nothing
 *   since PoCL merges them later.
 * - A way from a loop's test reaches the `if` before a barrier. So both ways start with one, and
 *   their flags differ so that the compiler doesn't move them up before the test.
 * PoCL 5 also breaks a loop that starts right after a barrier, so an anchor stands between them.
 * This comes before the library, whose warp functions have barriers too. */
#ifdef POCL_DEVICE_ADDRESS_BITS
#ifndef barrier
#define barrier(flags) (barrier(flags), barrier(flags), __AG_ANCHOR)
#endif
#define __CU_IN_LOOP barrier(0)
#define __CU_AFTER_LOOP barrier(CLK_GLOBAL_MEM_FENCE)
#else
#define __CU_IN_LOOP
#define __CU_AFTER_LOOP
#endif
