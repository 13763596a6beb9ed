// The C-like CUDA C that runs on both backends.
#include "check.h"

#include <anygpu/philox.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>

struct Pair {
    float3 position;
    bool flag;
    long long id;
};
enum Mode { OFF, ON };
const float HALF = 0.5f;
constexpr int WIDTH = 8;
__constant__ int primes[] = {2, 3, 5, 7};
__shared__ int file_scope_tile[WIDTH];

__device__ int kind(int) {
    return 1;
}
__device__ int kind(float) {
    return 2;
}
__device__ int kind(bool) {
    return 3;
}
__device__ float3 min(float3 a, float3 b) {
    return make_float3(min(a.x, b.x), min(a.y, b.y), min(a.z, b.z));
}
__host__ __device__ inline int sum(const int *p, int n) {
    int total = 0;
    for (const int *end = p + n; p < end; p++)
        total += *p;
    return total;
}
__device__ int *second(int *p) {
    return p ? p + 1 : NULL;
}
__device__ void swap(int &a, int &b) {
    int t = a;
    a = b;
    b = t;
}
__device__ float twice(const float &x) {
    return 2 * x;
}

__device__ int block_sum(int value) {
    __shared__ int partial[WIDTH];
    partial[threadIdx.x] = value;
    __syncthreads();
    for (int step = blockDim.x / 2; step; step /= 2) {
        if (threadIdx.x < step)
            partial[threadIdx.x] += partial[threadIdx.x + step];
        __syncthreads();
    }
    return partial[0];
}

extern "C" {
TEST(cpp_that_is_not_c) {
    int local = one, global = 2, kernel = 3, half = 4, constant = 5, dot = 6;
    CHECK(local + global + kernel + half + constant + dot == 21);
    CHECK(kind(one) == 1 && kind(HALF) == 2 && kind(one < 2) == 3 && sizeof('a') == 1);
    CHECK((float(one) + 1) / 4 == HALF && unsigned(-one) == 0xffffffff &&
          static_cast<int>(2.5f * one) == 2);
    Pair pair = {{1, 2, 3}, true, 1LL << 40};
    Mode mode = ON;
    CHECK(sizeof(Pair) == 24 && sizeof(float3) == 12 && pair.id >> 40 == one && mode - 2 < 0);
    CHECK(min(pair.position, make_float3(3, 1, 4)).y == 1 && min(1.0f * one, 2.5f) == 1 &&
          max(-one, 1u) > 2);
    swap(local, global);
    int &alias = local;
    alias++;
    CHECK(local == 3 && global == 1 && twice(HALF) == 1 && twice(one + 1) == 4 &&
          (HALF ? 1 : 2) == 1);
}
}

TEST(pointers_into_every_space) {
    __shared__ int tile[2][WIDTH];
    int i = threadIdx.x;
    int own[2] = {one, 2};
    int *mine = nullptr, *rows[2] = {tile[0], tile[1]};
    mine = &tile[1][i];
    *mine = i;
    report[8 + i] = 10;
    file_scope_tile[i] = 100;
    __syncthreads();
    CHECK(sum(own, 2) == 3 && sum(rows[one], WIDTH) == 28 && sum(report + 8, WIDTH) == 80 &&
          sum(primes, 4) == 17);
    CHECK(*second(own) == 2 && *second(tile[1]) == 1 && !second(NULL) &&
          sum(file_scope_tile, 2) == 200);
    CHECK(reinterpret_cast<int2 *>(report + 8)[one].y == 10);
    __syncthreads();
    swap(*mine, own[0]);
    CHECK(own[0] == i && *mine == 1);
}

TEST(shared_memory_in_a_helper) {
    if (one < 0) // All threads return, or none.
        return;
    CHECK(block_sum(threadIdx.x) == 28 && gridDim.x == 1 && blockDim.y == 1 && blockIdx.z == 0);
}

TEST(math_and_intrinsics) {
    float x = HALF * one, sine, cosine;
    sincosf(x, &sine, &cosine);
    CHECK(fabsf(sine - 0.47942554f) < 1e-6f && fabs(__cosf(x) - cosine) < 1e-3 &&
          pow(x, 2) == 0.25f && sqrtf(4 * one) == 2);
    CHECK(sizeof(sqrt(x)) == 4 && sizeof(sqrt(1.0)) == 8 && abs(-one) - 2 < 0 && abs(-x) == x &&
          isinf(INFINITY * x));
    CHECK(__popc(0xff * one) == 8 && __clz(one) == 31 && __ffs(8 * one) == 4 &&
          __ffs(one - 1) == 0 && __brev(6 * one) == 0x60000000);
    CHECK(__float_as_int(x) == 0x3f000000 && __float2int_rn(5 * x) == 2 &&
          __float2int_rd(-x) == -1 && __mul24(-3 * one, 5) == -15);
    CHECK(__saturatef(3 * x) == 1 && __umulhi(0x80000000u * one, 6) == 3 &&
          __ldg(report + 100) == 0);
}

TEST(atomics) {
    __shared__ float total;
    __shared__ unsigned ticket;
    if (threadIdx.x == 0)
        total = ticket = 0;
    __syncthreads();
    atomicAdd(&total, HALF);
    atomicInc(&ticket, 2);
    atomicAdd((float *)report + 2, 1.5f);
    atomicAdd((double *)report + 2, 0.25);
    atomicAdd((unsigned long long *)report + 3, 1ULL << 32);
    atomicMin(report + 3, -(int)threadIdx.x);
    __threadfence();
    __syncthreads();
    CHECK(total == 4 && ticket == 2 && ((float *)report)[2] == 12 && ((double *)report)[2] == 2 &&
          report[7] == 8 && report[3] == -7);
}

/* The known answers of the generator's authors, for all zeros and for the digits of pi. */
TEST(philox) {
    uint4 counter = {0, 0, 0, 0}, pi = {0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344};
    uint2 key = {0, 0}, more = {0xa4093822, 0x299f31d0};
    key.x += one - 1;
    CHECK(ag_philox(counter, key).x == 0x6627e8d5 && ag_philox(counter, key).w == 0x9b00dbd8);
    CHECK(ag_philox(pi, more).y == 0x94fdcceb && ag_philox(pi, more).z == 0x5001e420);
    CHECK(ag_uniform(0x80000000u * one) == 0.5f && ag_uniform(-one) < 1);
}

int main() {
    printf("host code is left out\n");
    atomics<<<1, 8>>>(0, 1);
}
