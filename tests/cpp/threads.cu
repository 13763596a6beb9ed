// Barriers and warp functions that only some threads reach.
#include "see.h"

const unsigned ALL = 0xffffffff;

KERNEL(return_before_barrier) {
    __shared__ int slots[96];
    int t = threadIdx.x, n = 70 - 30 * blockIdx.x;
    if (t >= n)
        return;
    slots[t] = t * t;
    __syncthreads();
    SEE(slots[n - 1 - t]);
    for (int step = 1; step < n; step *= 2) {
        int other = t >= step ? slots[t - step] : 0;
        __syncthreads();
        slots[t] += other;
        __syncthreads();
    }
    SEE(slots[t]), SEE(__syncthreads_count(t % 3 == 0)), SEE(__syncthreads_and(t < n)),
        SEE(__syncthreads_or(t == 50));
}

__device__ int from_neighbour(int x, int n) {
    __shared__ int slots[96];
    slots[threadIdx.x] = x;
    __syncthreads();
    x = slots[(threadIdx.x + 1) % n];
    __syncthreads();
    return x;
}

KERNEL(barrier_in_a_guard) {
    if (threadIdx.x < 50)
        SEE(from_neighbour(from_neighbour(threadIdx.x, 50), 50));
}

KERNEL(threads_leave_a_loop) {
    for (int round = 0, n = 96; threadIdx.x < n; round++, n -= 32) {
        if (round == 1)
            continue;
        SEE(from_neighbour(threadIdx.x + round, n));
    }
}

template <class T> __device__ T warp_sum(T x) {
    for (int distance = 16; distance; distance /= 2)
        x += __shfl_down_sync(ALL, x, distance);
    return x;
}

KERNEL(shuffles) {
    __shared__ double partial[3];
    int t = threadIdx.x;
    SEE(__shfl_sync(ALL, t, 5)), SEE(__shfl_sync(ALL, t * 1.5f, t + 1, 8)),
        SEE(__shfl_up_sync(ALL, 1LL << t % 60, 3, 16)), SEE(__shfl_xor_sync(ALL, t, 9));
    SEE(__ballot_sync(ALL, t % 5 == 0)), SEE(__any_sync(ALL, t == 40)),
        SEE(__all_sync(ALL, t != 40));
    SEE(__uni_sync(ALL, t > 40));
    double sum = warp_sum(t * 0.5);
    if (t % 32 == 0)
        partial[t / 32] = sum;
    __syncthreads();
    if (t < 32)
        SEE(warp_sum(t < 3 ? partial[t] : 0));
}

KERNEL(warps_go_their_own_ways) {
    int warp = threadIdx.x / 32, lane = threadIdx.x % 32, x = lane;
    for (int i = 0; i <= warp; i++)
        x += warp_sum(x);
    SEE(x);
    switch (warp) {
    case 0: x = __shfl_xor_sync(ALL, x, 1);
    case 1: x = __shfl_xor_sync(ALL, x, 2); break;
    default: x = -1;
    }
    SEE(warp == 1 && __any_sync(ALL, lane == 3)), SEE(warp ? x : __shfl_sync(ALL, x, 0));
    if (lane < 8)
        SEE(__ballot_sync(0xff, lane & 1));
    else if (lane >= 16)
        SEE(__shfl_sync(0xffff0000, lane, 20));
    if (warp == 2)
        goto end;
    while (__any_sync(ALL, x % 4))
        x += x % 4 != 0;
end:
    SEE(x);
}

KERNEL(warp_barrier) {
    __shared__ int slots[96];
    if (threadIdx.x / 32 == 1)
        return;
    slots[threadIdx.x] = threadIdx.x;
    __syncwarp();
    SEE(slots[threadIdx.x ^ 31]);
}

__device__ int rounds = 3;

// In these a whole block goes one way, and a test of the thread follows the barriers.
KERNEL(block_returns_before_barrier) {
    int x = threadIdx.x * 77;
    if (blockIdx.x == rounds - 3) {
        SEE(x);
        return;
    }
    x ^= from_neighbour(x, 96);
    if (threadIdx.x < 81)
        SEE(x);
}

KERNEL(block_skips_a_round) {
    __shared__ unsigned first;
    unsigned x = threadIdx.x * 77 + 1;
    for (int round = 0; round < rounds; round++) {
        if (round == blockIdx.x)
            continue;
        __syncthreads();
        if (threadIdx.x == 0)
            first = x;
        __syncthreads();
        x ^= first;
        if (threadIdx.x < 81)
            x = x * 47 + threadIdx.x;
    }
    SEE(x);
}

KERNEL(value_outlives_its_slot) {
    __shared__ int slots[96];
    slots[threadIdx.x] = threadIdx.x + 1;
    __syncthreads();
    int mirrored = slots[95 - threadIdx.x];
    __syncthreads();
    slots[threadIdx.x] = 0;
    __syncthreads();
    SEE(mirrored + slots[1]);
}

KERNEL(block_jumps_back_over_barriers) {
    int x = threadIdx.x, left = rounds;
again:
    x += from_neighbour(x, 96);
    if (--left)
        goto again;
    SEE(x);
}

KERNEL(threads_jump_back_over_barriers) {
    int t = threadIdx.x, x = t, n = 96, left = rounds;
    for (int round = 0; round < rounds; round++) {
    outer:
        x += from_neighbour(x, n);
    inner:
        if (x < 0)
            break;
        x ^= __syncthreads_count(x & 1);
        if (left-- > 2)
            goto outer;
        if (left == 1)
            goto inner;
        if (round == 1)
            continue;
        if (t >= (n -= 32))
            return;
        SEE(x);
    }
more:
    x += __shfl_xor_sync(ALL, x, 1);
    if (__any_sync(ALL, x & 64 && left++ < 3))
        goto more;
    SEE(from_neighbour(x, n));
}

__device__ unsigned stirred(unsigned x, int n) {
    for (int j = 0; j < n - 1; j++)
        x += x >> 3;
    return x;
}

KERNEL(threads_leave_the_outer_of_two_loops) {
    unsigned x = threadIdx.x * 77;
    for (int i = 0, n = rounds; i < n; i++) {
        for (int j = 0; j < n - 1; j++)
            x += x >> 3;
        if (x % 7 == 0)
            break;
    }
    for (int i = 0, n = rounds; i < n; i++)
        if ((x = stirred(x, n)) % 5 == 0)
            break;
    SEE(from_neighbour(x, 96));
}

template <int Lanes> __device__ constexpr int warp_number() {
    return threadIdx.x / Lanes;
}

struct Position {
    int warp = threadIdx.x / 32;
};

KERNEL(a_constexpr_function_tells_threads_apart) {
    int x = threadIdx.x;
    for (int i = 0; i <= warp_number<32>(); i++)
        x += __shfl_xor_sync(ALL, x, 1);
    SEE(x);
}

KERNEL(a_default_member_value_tells_threads_apart) {
    Position own;
    int x = threadIdx.x;
    for (int i = 0; i <= own.warp; i++)
        x += __shfl_xor_sync(ALL, x, 1);
    SEE(x);
}

#ifdef UNDER_NVRTC
#define RESTRICT
#else
#define RESTRICT __restrict__
#endif

__device__ int before_and_after(int *RESTRICT cell) {
    if (threadIdx.x == 0)
        *cell = 1;
    __syncthreads();
    int before = *cell;
    __syncthreads();
    if (threadIdx.x == 1)
        *cell = 9;
    __syncthreads();
    return 10 * before + *cell;
}

__device__ int cell_of_block[2];

KERNEL(a_restricted_pointer_sees_what_others_wrote) {
    __shared__ int cell;
    SEE(before_and_after(&cell)), SEE(before_and_after(cell_of_block + blockIdx.x));
}

struct Swapped {
    int value;
    __device__ Swapped(int x) : value(__shfl_xor_sync(~0U, x, 1)) {}
};

struct SwapsInTheMiddle {
    int before = threadIdx.x;
    Swapped middle;
    int after;
    __device__ SwapsInTheMiddle(int x) : middle(x + before), after(middle.value * 2) {}
};

KERNEL(a_warp_that_skips_a_constructor_builds_no_member) {
    int result = 0;
    if (threadIdx.x / 32 != 1) {
        SwapsInTheMiddle built(4);
        result = built.after;
    }
    SEE(result);
}

KERNEL(a_part_of_an_array_stays_a_threads_own_across_barriers) {
    int rows[3][2] = {{1, 2}, {3, 4}, {5, 6}};
    int count = hidden(2);
    for (int i = 0; i <= count % 3; i++) {
        rows[1][hidden(0) & 1] += threadIdx.x;
        if (count)
            __syncthreads();
    }
    __syncthreads();
    SEE(rows[1][0] + rows[1][1]);
}

__device__ int tickets[2];

KERNEL(only_a_leader_sets_a_part_of_a_large_object) {
    int many[20];
    if (threadIdx.x == 0)
        many[0] = atomicAdd(tickets + blockIdx.x, 1) + 7;
    if (threadIdx.x < 32)
        SEE(__shfl_sync(~0U, many[0], 0));
}
