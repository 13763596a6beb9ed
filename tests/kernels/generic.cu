// Pointers whose memory is known only at run time.
#include "check.h"

struct Span {
    int *data;
    int length;
};
__constant__ int steps[] = {10, 20};

__device__ int sum(Span span) {
    int total = 0;
    for (int i = 0; i < span.length; i++)
        total += span.data[i];
    return total;
}

__device__ void exchange(int *&a, int *&b) {
    int *held = a;
    a = b;
    b = held;
}

TEST(one_pointer_for_several_spaces) {
    __shared__ int tile[8];
    int i = threadIdx.x, own[2] = {one, 2};
    int *either = i % 2 ? tile : report + 8, *other = i % 2 ? report + 8 : tile;
    either[i] = 1;
    exchange(either, other);
    either[i] = 100;
    __syncthreads();
    Span spans[] = {{tile, 3}, {report + 8, 3}, {own, 2}, {steps, 2}};
    CHECK(sum(spans[0]) == 201 && sum(spans[one]) == 102 && sum(spans[2 * one]) == 3);
    CHECK(sum(spans[3 * one]) == 30 && (either == tile) == (i % 2 == 0));
    __syncthreads();
    atomicAdd(either, 1);
    atomicAdd((float *)either + 1, 0);
    __syncthreads();
    CHECK(tile[0] == 104 && report[8] == 5);
}
