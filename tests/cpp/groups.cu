// <cooperative_groups.h>, and a warp's matches and reductions.
#ifdef __CUDACC__
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

namespace cg = cooperative_groups;
#endif

#include "toolkit.h"

struct Triple {
    double wide;
    short narrow;
};

KERNEL(blocks_and_grids) {
    unsigned t = threadIdx.x;
#ifdef __CUDACC__
    __shared__ int slots[96], copies[96];
    cg::thread_block block = cg::this_thread_block();
    cg::grid_group grid = cg::this_grid();
    const cg::thread_group &any = block;
    slots[t] = item(t);
    cg::sync(block);
    cg::memcpy_async(block, copies, slots, sizeof slots);
    cg::wait_prior<0>(block), cg::wait(block);
    cg::invoke_one(
        block, [](int *to) { *to += 1; }, slots);
    block.sync();
    any.sync();
#endif
    CHECK(block.thread_rank(), t), CHECK(block.size(), 96U), CHECK(block.dim_threads().x, 96U);
    CHECK(block.group_index().x, blockIdx.x), CHECK(block.thread_index().x, t);
    CHECK(grid.thread_rank(), self() + 0ULL), CHECK(grid.size(), 192ULL);
    CHECK(grid.block_rank(), blockIdx.x + 0ULL), CHECK(grid.num_blocks(), 2ULL);
    CHECK(any.thread_rank(), t + 0ULL), CHECK(any.size(), 96ULL);
    CHECK(block.num_threads() + block.group_dim().x + cg::group_size(block), 3 * 96U);
    CHECK(grid.block_index().x + grid.dim_blocks().x + grid.group_dim().x, blockIdx.x + 4);
    CHECK(cg::this_thread().size(), 1U), CHECK(__activemask() >> t % 32 & 1, 1U);
    CHECK(slots[0], item(0) + 1), CHECK(copies[95 - t], item(95 - t));
}

template <int N> __device__ void check_tile() {
    int t = threadIdx.x, rank = t % N, first = t - rank, x = item(t);
#ifdef __CUDACC__
    cg::thread_block_tile<N> tile = cg::tiled_partition<N>(cg::this_thread_block());
#endif
    CHECK(tile.thread_rank(), rank + 0U), CHECK(tile.size(), N + 0U);
    CHECK(tile.meta_group_rank(), t / N + 0U), CHECK(tile.meta_group_size(), 96U / N);
    CHECK(tile.shfl(x, 3), item(first + 3)), CHECK(tile.shfl_xor((char)x, 2), (char)item(t ^ 2));
    CHECK(tile.shfl_up(x * 0.5, 2), item(rank < 2 ? t : t - 2) * 0.5);
    CHECK(tile.shfl_down(Triple{1.5, (short)x}, 1).narrow, (short)item(t + (rank < N - 1)));
    CHECK(tile.ballot(x > 0), SUM(first, first + N, (item(i) > 0 ? 1U : 0) << i % N));
    CHECK(tile.any(t == 37) != 0, first == 37 / N * N),
        CHECK(tile.all(t != 37) != 0, first != 37 / N * N);
    CHECK(tile.match_any(x & 3), SUM(first, first + N, ((item(i) ^ x) & 3 ? 0 : 1U) << i % N));
    CHECK(cg::reduce(tile, x, cg::plus<int>()), SUM(first, first + N, item(i)));
    CHECK(cg::reduce(tile, t * 0.5f, cg::greater<float>()), (first + N - 1) * 0.5f);
    CHECK(cg::reduce(tile, 40 - t, cg::less<int>()), 41 - first - N);
    CHECK(cg::reduce(tile, 1LL << rank, [](long long a, long long b) { return a | b; }),
          (1LL << N) - 1);
    CHECK(cg::inclusive_scan(tile, x), SUM(first, t + 1, item(i)));
    CHECK(cg::exclusive_scan(tile, x, cg::plus<int>()), SUM(first, t, item(i)));
    if (N == 32)
        return;
    CHECK(cg::reduce(tile, 1U << rank, cg::bit_or<unsigned>()), ~0U >> (32 - N));
    CHECK(cg::reduce(tile, 3U << rank, cg::bit_xor<unsigned>()), (unsigned)(1 + (1L << N)));
    CHECK(cg::reduce(tile, t, cg::bit_and<int>()), first);
    CHECK((tile.match_all(t / 34, x), x != 0), first / 34 == (first + N - 1) / 34);
    CHECK(cg::invoke_one_broadcast(
              tile, [](int n) { return n; }, first + 1),
          first + 1);
}

KERNEL(tiles) {
    check_tile<32>(), check_tile<4>();
}

// The block's last 32 threads are a tile that isn't whole, and take no part.
KERNEL(tiles_of_several_warps) {
    int t = threadIdx.x, x = item(t);
#ifdef __CUDACC__
    __shared__ cg::block_tile_memory<128> memory;
    auto tile = cg::tiled_partition<64>(cg::this_thread_block(memory));
#endif
    if (t >= 64)
        return;
    CHECK(tile.thread_rank(), t + 0U), CHECK(tile.shfl(x, 40), item(40));
    CHECK(tile.any(t == 50) != 0, true), CHECK(tile.all(t != 50) != 0, false);
    CHECK(cg::reduce(tile, x, cg::plus<int>()), SUM(0, 64, item(i)));
    CHECK(cg::inclusive_scan(tile, x), SUM(0, t + 1, item(i)));
    CHECK(cg::exclusive_scan(tile, x), SUM(0, t, item(i)));
    CHECK(cg::tiled_partition<16>(tile).meta_group_rank(), t / 16U);
}

#ifdef __CUDACC__
__device__ int sum_in_memory(cg::thread_group group, int *slots, int x) {
    int rank = group.thread_rank();
    for (int step = group.size() / 2; step; step /= 2) {
        slots[rank] = x;
        group.sync();
        x += slots[rank ^ step];
        group.sync();
    }
    return x;
}
#endif

KERNEL(tiles_of_any_size) {
    __shared__ int slots[96];
    int t = threadIdx.x, n = hidden(8), first = t / n * n;
    CHECK(sum_in_memory(cg::tiled_partition(cg::this_thread_block(), n), slots + first, item(t)),
          SUM(first, first + n, item(i)));
}

KERNEL(coalesced_groups) {
    int t = threadIdx.x, first = t / 32 * 32, end = first + 32, x = item(t);
#define AS_THIS(i, n) (item(i) + 1000) % n == (x + 1000) % n
#ifdef __CUDACC__
    auto warp = cg::tiled_partition<32>(cg::this_thread_block());
    cg::coalesced_group side = cg::binary_partition(warp, x & 1);
    cg::coalesced_group kind = cg::labeled_partition(warp, (x + 1000) % 3);
#endif
    CHECK(side.size(), SUM(first, end, 0U + (AS_THIS(i, 2))));
    CHECK(side.thread_rank(), SUM(first, t, 0U + (AS_THIS(i, 2))));
    CHECK(cg::reduce(kind, x, cg::plus<int>()), SUM(first, end, AS_THIS(i, 3) ? item(i) : 0));
    CHECK(cg::exclusive_scan(kind, x), SUM(first, t, AS_THIS(i, 3) ? item(i) : 0));
    CHECK(cg::tiled_partition(side, 4).thread_rank(), SUM(first, t, 0U + (AS_THIS(i, 2))) % 4);
    if (t % 3 == 0) {
        int lowest = (first + 2) / 3 * 3;
#ifdef __CUDACC__
        cg::coalesced_group active = cg::coalesced_threads();
#endif
        CHECK(active.thread_rank(), (t - lowest) / 3U), CHECK(active.shfl(t, 1), lowest + 3);
        CHECK(active.ballot(t == lowest + 6), 4U);
        CHECK(active.shfl_down(t, 2), t + 6 < end ? t + 6 : t);
    }
}

// The order of the operands is that of the toolkit's cooperative_groups/details.
KERNEL(operations_that_do_not_commute) {
    int t = threadIdx.x, first = t / 32 * 32;
    auto left = [](int a, int) { return a; };
    auto right = [](int, int b) { return b; };
#ifdef __CUDACC__
    __shared__ cg::block_tile_memory<128> memory;
    auto large = cg::tiled_partition<64>(cg::this_thread_block(memory));
    auto warp = cg::tiled_partition<32>(cg::this_thread_block());
    cg::coalesced_group side = cg::binary_partition(warp, t & 1);
    cg::coalesced_group whole = cg::binary_partition(warp, true);
#endif
    CHECK(cg::inclusive_scan(warp, t, left), t), CHECK(cg::inclusive_scan(warp, t, right), first);
    CHECK(cg::exclusive_scan(warp, t, left), t % 32 ? t - 1 : 0);
    CHECK(cg::reduce(side, t, left), first + 30 + t % 2);
    CHECK(cg::reduce(whole, t, left), t), CHECK(cg::reduce(whole, t, right), t ^ 31);
    CHECK(side.meta_group_rank() + 0U, t % 2U), CHECK(side.meta_group_size() + 0U, 2U);
    CHECK(whole.meta_group_rank() + 0U, 0U), CHECK(whole.meta_group_size() + 0U, 1U);
    CHECK(cg::labeled_partition(warp, t % 2 == 0).meta_group_rank() + 0U, 1 - t % 2U);
    if (t >= 64)
        return;
    CHECK(cg::inclusive_scan(large, t, left), t), CHECK(cg::inclusive_scan(large, t, right), 0);
    CHECK(cg::exclusive_scan(large, t, left), t ? t - 1 : 0);
}

KERNEL(matches_and_reductions) {
    int t = threadIdx.x, first = t / 32 * 32, end = first + 32, x = item(t), are_same = 2;
    CHECK(__match_any_sync(~0U, (x + 1000LL) % 5 << 40),
          SUM(first, end, (0U + (AS_THIS(i, 5))) << i % 32));
    CHECK(__match_all_sync(~0U, t < 40 ? 1.0f : 2.0f, &are_same), first == 32 ? 0 : ~0U);
    CHECK(are_same != 0, first != 32);
    const unsigned mask = 0xb0f31246;
    if (mask >> t % 32 & 1) {
        CHECK(__reduce_add_sync(mask, x), SUM(first, end, mask >> i % 32 & 1 ? item(i) : 0));
        CHECK(__reduce_min_sync(mask, 10 - t), 11 - end),
            CHECK(__reduce_max_sync(mask, 10U - t % 32), ~1U);
        CHECK(__reduce_or_sync(mask, 1U << t % 32), mask),
            CHECK(__reduce_and_sync(mask, ~(1U << t % 32)), ~mask);
        CHECK(__reduce_xor_sync(mask, 3U << t % 32), mask ^ mask << 1);
    }
}
