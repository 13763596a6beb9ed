// What published programs do, and a textbook on C++ wouldn't.
#include "see.h"

#include <cstddef>
#include <cstdint>

// None of these declares size_t or uint32_t anew.
typedef size_t (*Reader)(void *from, size_t bytes);
typedef uint32_t (&Row)[3];
constexpr size_t ROOM = 4 * size_t(3) + 2 * uint32_t{2};

CASE(a_library_type_starts_a_declarator_or_a_cast) {
    uint32_t numbers[] = {1, 2, 3};
    Row row = numbers;
    SEE(ROOM), SEE(row[2]), SEE(sizeof(Reader));
}

__device__ int names_itself(int x) {
    (void)(names_itself);
    return x + 1;
}

CASE(a_function_is_named_to_silence_a_warning) {
    int count = 0;
    int (*pointer)(int) = names_itself;
    (void)(count++, *pointer);
    SEE(count), SEE((names_itself, pointer(2)));
}

__device__ int tile_count = 2;

// As in a tiled product of matrices, one test guards both the work and the result.
KERNEL(a_test_is_repeated_after_a_loop_with_barriers) {
    __shared__ int tile[96];
    int t = threadIdx.x, count = tile_count, sum = 0;
    int in_rows = t / 8 < 4 * count, in_columns = t % 8 < 3 * count;
    for (int i = 0; i < count; i++) {
        tile[t] = t + i;
        __syncthreads();
        if (in_rows && in_columns)
            for (int k = 0; k < 8; k++)
                sum += tile[8 * k + t % 8];
        __syncthreads();
    }
    if (in_rows && in_columns)
        SEE(sum);
}

__device__ unsigned terms[96] = {5, 9, 2, 7, 1, 8, 8, 3, 4, 6};

#define STIR(test)     \
    if (test)          \
        x ^= terms[t]; \
    else               \
        x += 7 + terms[95 - t]

KERNEL(a_fixed_test_follows_a_barrier_in_a_loop) {
    __shared__ unsigned s[96];
    int t = threadIdx.x, n = tile_count, is_chosen = t / 8 < 3 * n && t % 8 < 3 * n;
    unsigned x = s[t] = t;
    __syncthreads();
    for (int d = n; d > 0; d >>= 1) {
        __syncthreads();
        if (is_chosen)
            s[t] += x;
        __syncthreads();
        STIR(is_chosen);
        __syncthreads();
        if (is_chosen)
            x += s[(t + 5) % 96];
        __syncthreads();
    }
    for (int i = blockIdx.x; i < 2; i++)
        __syncthreads();
    SEE(x);
}

KERNEL(a_fixed_test_follows_a_warps_meeting_in_a_loop) {
    __shared__ unsigned s[96];
    int t = threadIdx.x, n = tile_count, is_chosen = t / 8 < 3 * n && t % 8 < 3 * n;
    unsigned x = s[t] = t;
    __syncwarp();
    for (int d = n; d > 0; d >>= 1) {
        __syncwarp();
        if (is_chosen)
            s[t] += x;
        __syncwarp();
        STIR(is_chosen);
        __syncwarp();
        if (is_chosen)
            x += s[t ^ 5];
        __syncwarp();
    }
    for (int i = blockIdx.x; i < 2; i++)
        __syncwarp();
    SEE(x);
}

KERNEL(a_fixed_test_starts_an_inner_loop_with_barriers) {
    int t = threadIdx.x, b = blockIdx.x;
    unsigned x = t;
    __syncthreads();
    for (int i = 0; i < b; i++) {
        for (int j = b; j < 2; j++) {
            STIR(t % 32 == 0);
            __syncthreads();
            while (t % 32 == 0 && x % 5)
                x++;
            __syncthreads();
        }
        __syncthreads();
        if (t % 32 == 0)
            SEE(x);
        __syncthreads();
    }
    __syncthreads();
    if (t % 32 == 0)
        SEE(x);
}

KERNEL(plain_loops_follow_a_barrier_in_a_branch) {
    int t = threadIdx.x, b = blockIdx.x, n = tile_count;
    unsigned x = t;
    if (b < n - 1)
        __syncthreads();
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
    if (t % 32 == 0)
        SEE(x);
}
