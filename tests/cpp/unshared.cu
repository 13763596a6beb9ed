// Threads that meet in a program with no shared memory, so this file must stay without any.
#include "see.h"

__device__ int tile_count = 3;
__device__ unsigned terms[96] = {5, 9, 2, 7, 1, 8, 8, 3, 4, 6};

__device__ unsigned stirred(unsigned x, int t, int b, int n) {
    for (int i = 0; i < n; i++) {
        if (i == b)
            continue;
        x = x * 3 + terms[i];
    }
    for (int i = 0; i < 20 * n; i++) {
        if (t == 0)
            continue;
        x = x * 3 + terms[i];
    }
    return x;
}

KERNEL(a_helper_branches_in_loops_after_a_shuffle) {
    int t = threadIdx.x, b = blockIdx.x, n = tile_count;
    unsigned x = t;
    x += __shfl_xor_sync(~0U, x, 1);
    x = stirred(x, t, b, n);
    if (t % 32 == 0)
        SEE(x);
}

#define TWO_LOOPS(work)                                  \
    int t = threadIdx.x, b = blockIdx.x, n = tile_count; \
    unsigned x = t;                                      \
    x += __shfl_xor_sync(~0U, x, 1);                     \
    for (int i = 0; i < n; i++)                          \
        work(i == b);                                    \
    for (int i = 0; i < 20 * n; i++)                     \
        work(t == 0);                                    \
    if (t % 32 == 0)                                     \
    SEE(x)

#define CHOOSE(skips) x = (skips) ? x : x * 3 + terms[i]
#define CALL(skips) [&] { (skips) || (x = x * 3 + terms[i]); }()

KERNEL(a_loop_branches_in_an_expression) {
    TWO_LOOPS(CHOOSE);
}

KERNEL(a_loop_branches_in_a_lambdas_expression) {
    TWO_LOOPS(CALL);
}

KERNEL(a_plain_loop_follows_a_return) {
    int t = threadIdx.x, n = tile_count;
    unsigned x = t;
    x += __shfl_xor_sync(~0U, x, 1);
    for (int i = 0; i < n; i++)
        x = x * 3 + terms[i];
    if (t == 0)
        return;
    for (int i = 0; i < 20 * n; i++)
        x = x * 3 + terms[i];
    if (t % 32 == 0)
        SEE(x);
}

KERNEL(a_plain_loop_has_a_count_for_each_thread) {
    int t = threadIdx.x, n = tile_count;
    unsigned x = t;
    x += __shfl_xor_sync(~0U, x, 1);
    for (int i = 0; i < n; i++)
        x = x * 3 + terms[i];
    int count = t == 0 ? 0 : 20 * n;
    for (int i = 0; i < count; i++)
        x = x * 3 + terms[i];
    if (t % 32 == 0)
        SEE(x);
}
