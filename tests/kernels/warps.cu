// CUDA's 32-lane results, in groups of whole warps.
#include "check.h"

TEST(shuffles) {
    int i = threadIdx.x, lane = i % warpSize, first = i - lane;
    int fifth = __shfl_sync(~0u, i, 5 + 32 * one), of_eight = __shfl_sync(~0u, i, 11, 8);
    float up = __shfl_up_sync(~0u, i + 0.5f, 3, 16);
    long long down = __shfl_down_sync(~0u, (long long)i << 32 | 7, 4 * one);
    double across = __shfl_xor_sync(~0u, 1.0 / (i + 1), 9, 8);
    CHECK(fifth == first + 5 && of_eight == i / 8 * 8 + 3);
    CHECK(up == (i % 16 < 3 ? i : i - 3) + 0.5f);
    CHECK(down == ((long long)(lane + 4 < 32 ? i + 4 : i) << 32 | 7));
    CHECK(across == 1.0 / ((i & 8 ? i ^ 9 : i) + 1));
}

TEST(votes) {
    int i = threadIdx.x, warp = i / 32;
    unsigned ballot = __ballot_sync(~0u, i % 32 <= warp);
    int some = __any_sync(~0u, i == 32 + one), every = __all_sync(~0u, i != 2);
    __syncwarp();
    CHECK(ballot == (2u << warp) - 1 && some == (warp == 1) && every == (warp != 0));
}
