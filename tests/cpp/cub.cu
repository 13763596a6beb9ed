// CUB's algorithms for a warp and for a block.
#ifdef __CUDACC__
#include <cub/block/block_reduce.cuh>
#include <cub/cub.cuh>
#include <cuda/functional>
#endif

#include "toolkit.h"

// Joining digits is associative, but their order matters.
struct Digits {
    unsigned value, scale;
};

struct Join {
    __device__ Digits operator()(Digits a, Digits b) const {
        return {a.value * b.scale + b.value, a.scale * b.scale};
    }
};

__device__ Digits digit(int t) {
    return {(unsigned)item(t), 31};
}

#ifndef __CUDACC__
unsigned joined(int first, int end) {
    return first < end ? joined(first, end - 1) * 31 + item(end - 1) : 0;
}
#endif

KERNEL(warp_reductions) {
    int t = threadIdx.x, x = item(t);
#ifdef __CUDACC__
    __shared__ cub::WarpReduce<int>::TempStorage ints[3];
    __shared__ cub::WarpReduce<Digits, 8>::TempStorage digits[12];
    __shared__ cub::WarpReduce<int, 5>::TempStorage five;
    int sum = cub::WarpReduce<int>(ints[t / 32]).Sum(x),
        some = cub::WarpReduce<int>(ints[t / 32]).Sum(x, 21);
    int segment = cub::WarpReduce<int>(ints[t / 32]).HeadSegmentedSum(x, t % 32 % 7 == 0);
    Digits number = cub::WarpReduce<Digits, 8>(digits[t / 8]).Reduce(digit(t), Join());
    int few = t < 5 ? cub::WarpReduce<int, 5>(five).Sum(x) : 0;
#endif
    if (t % 32 == 0)
        CHECK(sum, SUM(t, t + 32, item(i))), CHECK(some, SUM(t, t + 21, item(i)));
    if (t % 8 == 0)
        CHECK(number.value, joined(t, t + 8));
    if (t % 32 % 7 == 0)
        CHECK(segment, SUM(t, t + (t % 32 == 28 ? 4 : 7), item(i)));
    if (t == 0)
        CHECK(few, SUM(0, 5, item(i)));
}

#ifndef __CUDACC__
int largest(int sign, int first, int end) {
    return first < end ? std::max(sign * item(first), largest(sign, first + 1, end)) : -1000;
}
#endif

KERNEL(warp_maxima_and_minima) {
    int t = threadIdx.x, x = item(t);
#ifdef __CUDACC__
    __shared__ cub::WarpReduce<int>::TempStorage ints[3];
    __shared__ cub::WarpReduce<float, 8>::TempStorage floats[12];
    cub::WarpReduce<int> warp(ints[t / 32]);
    cub::WarpReduce<float, 8> eight(floats[t / 8]);
#ifndef __ANYGPU_CUDA_ON_OPENCL__ // CUDA 13.0's CUB doesn't have these names yet.
#define Max(value, ...) Reduce(value, cuda::maximum<>(), ##__VA_ARGS__)
#define Min(value) Reduce(value, cuda::minimum<>())
    int two = max(x, item(t + 32));
#else
    int two[2] = {x, item(t + 32)};
#endif
    int most = warp.Max(x), least = warp.Min(x), of_some = warp.Max(x, 5), of_two = warp.Max(two);
    float negative = eight.Max(x - 2000.5f);
#undef Max
#undef Min
#endif
    if (t % 32 == 0) {
        CHECK(most, largest(1, t, t + 32)), CHECK(least, -largest(-1, t, t + 32));
        CHECK(of_some, largest(1, t, t + 5)), CHECK(of_two, largest(1, t, t + 64));
    }
    if (t % 8 == 0)
        CHECK(negative, largest(1, t, t + 8) - 2000.5f);
}

KERNEL(warp_scans) {
    int t = threadIdx.x, x = item(t), first = t / 16 * 16;
#ifdef __CUDACC__
    __shared__ cub::WarpScan<int, 16>::TempStorage ints[6];
    __shared__ cub::WarpScan<Digits>::TempStorage digits[3];
    cub::WarpScan<int, 16> scan(ints[t / 16]);
    int inclusive, exclusive, total, highest;
    Digits number;
    scan.InclusiveSum(x, inclusive), scan.ExclusiveSum(x, exclusive, total);
    scan.ExclusiveScan(t, highest, 20, cuda::maximum<>());
    cub::WarpScan<Digits>(digits[t / 32]).InclusiveScan(digit(t), number, Join());
#endif
    CHECK(inclusive, SUM(first, t + 1, item(i))), CHECK(exclusive, SUM(first, t, item(i)));
    CHECK(total, SUM(first, first + 16, item(i))),
        CHECK(highest, t == first ? 20 : std::max(20, t - 1));
    CHECK(number.value, joined(t / 32 * 32, t + 1)), CHECK(scan.Broadcast(x, 3), item(first + 3));
}

KERNEL(block_reductions) {
    int t = threadIdx.x, items[] = {item(2 * t), item(2 * t + 1)};
#ifdef __CUDACC__
    using Pair = cub::KeyValuePair<int, float>;
    using Ordered = cub::BlockReduce<Digits, 96, cub::BLOCK_REDUCE_RAKING>;
    __shared__ Ordered::TempStorage storage;
    int sum = cub::BlockReduce<int, 96>().Sum(items);
    float some = cub::BlockReduce<float, 96>().Reduce(item(t), cuda::std::plus<>(), 45);
    Pair best = cub::BlockReduce<Pair, 96>().Reduce(Pair(t, (t + 5) % 40), cub::ArgMax());
    Digits number = Ordered(storage).Reduce(digit(t), Join());
#endif
    if (t)
        return;
    CHECK(sum, SUM(0, 192, item(i))), CHECK(some, SUM(0, 45, item(i)) + 0.0f);
    CHECK(best.key, 34), CHECK(best.value, 39.0f), CHECK(number.value, joined(0, 96));
}

KERNEL(short_last_warp) {
    int t = threadIdx.x;
    if (t >= 40)
        return;
#ifdef __CUDACC__
    int scanned, total, sum = cub::BlockReduce<int, 40>().Sum(item(t));
    cub::BlockScan<int, 40, cub::BLOCK_SCAN_WARP_SCANS>().InclusiveSum(item(t), scanned, total);
#endif
    CHECK(scanned, SUM(0, t + 1, item(i))), CHECK(total, SUM(0, 40, item(i)));
    if (t == 0)
        CHECK(sum, SUM(0, 40, item(i)));
}

struct Running {
    int total;

    __device__ int operator()(int more) {
        return (total += more) - more;
    }
};

KERNEL(block_scans) {
    int t = threadIdx.x, x = item(t), items[] = {item(2 * t), item(2 * t + 1)};
#ifdef __CUDACC__
    using Scan = cub::BlockScan<int, 96>;
    using Ordered = cub::BlockScan<Digits, 96, cub::BLOCK_SCAN_WARP_SCANS>;
    __shared__ Scan::TempStorage storage;
    __shared__ Ordered::TempStorage other;
    int total, tiles[2];
    Digits numbers[] = {digit(2 * t), digit(2 * t + 1)}, before;
    Running running = {7};
    Scan(storage).ExclusiveSum(items, items, total);
    for (int &tile : tiles) {
        __syncthreads();
        Scan(storage).InclusiveSum(x, tile, running);
    }
    Ordered(other).InclusiveScan(numbers, numbers, Join());
    __syncthreads();
    Ordered(other).ExclusiveScan(digit(t), before, digit(-1), Join());
#endif
    CHECK(items[0], SUM(0, 2 * t, item(i))), CHECK(items[1], SUM(0, 2 * t + 1, item(i)));
    CHECK(total, SUM(0, 192, item(i))), CHECK(tiles[1], 7 + SUM(0, 97 + t, item(i % 96)));
    CHECK(numbers[0].value, joined(0, 2 * t + 1)), CHECK(numbers[1].value, joined(0, 2 * t + 2));
    CHECK(before.value, joined(-1, t));
}

__device__ __align__(16) int counting[2][96 * 8], stored[2][96 * 8];

#ifdef __CUDACC__
// Loads all but the last items, and stores most of them again. Returns what the thread got.
template <cub::BlockLoadAlgorithm L, cub::BlockStoreAlgorithm S> __device__ int round_trip() {
    __shared__ union {
        typename cub::BlockLoad<int, 96, 8, L>::TempStorage load;
        typename cub::BlockStore<int, 96, 8, S>::TempStorage store;
    } storage;
    int items[8];
    __syncthreads();
    cub::BlockLoad<int, 96, 8, L>(storage.load).Load(counting[blockIdx.x], items, 700, -1);
    int got = items[5];
    for (int &x : items)
        x += 1000 * S;
    __syncthreads();
    cub::BlockStore<int, 96, 8, S>(storage.store).Store(stored[blockIdx.x], items, 760);
    __syncthreads();
    return got;
}
#endif

#define ROUND_TRIP(name, number, place)                                    \
    CHECK((round_trip<cub::BLOCK_LOAD_##name, cub::BLOCK_STORE_##name>()), \
          place < 700 ? place : -1),                                       \
        CHECK(stored[blockIdx.x][8 * t + 1],                               \
              t == 95 ? 0 : 1000 * number + (t < 88 ? 8 * t + 1 : -1))

KERNEL(loads_and_stores) {
    int t = threadIdx.x;
    for (int i = t; i < 96 * 8; i += 96)
        counting[blockIdx.x][i] = i, stored[blockIdx.x][i] = 0;
    ROUND_TRIP(DIRECT, 0, 8 * t + 5), ROUND_TRIP(STRIPED, 1, t + 5 * 96);
    ROUND_TRIP(TRANSPOSE, 3, 8 * t + 5), ROUND_TRIP(WARP_TRANSPOSE, 4, 8 * t + 5);
#ifdef __CUDACC__
    using Load = cub::WarpLoad<int, 2, cub::WARP_LOAD_STRIPED, 16>;
    using Store = cub::WarpStore<int, 2, cub::WARP_STORE_TRANSPOSE, 16>;
    __shared__ Load::TempStorage loads[6];
    __shared__ Store::TempStorage stores[6];
    int items[2];
    Load(loads[t / 16]).Load(counting[blockIdx.x] + t / 16 * 32, items);
    __syncthreads();
    Store(stores[t / 16]).Store(stored[blockIdx.x] + t / 16 * 32, items);
    __syncthreads();
#endif
    CHECK(stored[blockIdx.x][t], t / 32 * 32 + t % 32 / 2 + t % 2 * 16);
}

KERNEL(exchanges_and_differences) {
    int t = threadIdx.x, items[] = {2 * t, 2 * t + 1}, left[] = {item(2 * t), item(2 * t + 1)};
#ifdef __CUDACC__
    using Difference = cub::BlockAdjacentDifference<int, 96>;
    __shared__ Difference::TempStorage storage;
    int right[2];
    cub::BlockExchange<int, 96, 2>().BlockedToStriped(items, items);
    Difference(storage).SubtractRight(left, right, cuda::std::minus<>());
    __syncthreads();
    Difference(storage).SubtractLeft(left, left, cuda::std::minus<>(), 9);
#endif
    CHECK(items[1], t + 96), CHECK(right[1], item(2 * t + 1) - (t < 95 ? item(2 * t + 2) : 0));
    CHECK(left[0], item(2 * t) - (t ? item(2 * t - 1) : 9)),
        CHECK(left[1], item(2 * t + 1) - item(2 * t));
}

KERNEL(segments_and_extremes) {
    int t = threadIdx.x, lane = t % 32, x = item(t);
#ifdef __CUDACC__
    using Pair = cub::KeyValuePair<int, int>;
    __shared__ cub::WarpReduce<int>::TempStorage storage[3];
    cub::WarpReduce<int> warp(storage[t / 32]);
    int to_tail = warp.TailSegmentedSum(x, lane % 8 == 7);
    int least = warp.TailSegmentedReduce(-t, lane % 4 == 3, cuda::minimum<>());
    int most = warp.HeadSegmentedReduce(t, lane % 16 == 0, cuda::maximum<>());
    Pair first = cub::ArgMin()(Pair(t, 5), Pair(7, t < 50 ? 5 : 6));
#endif
    if (lane % 16 == 0)
        CHECK(to_tail, SUM(t, t + 8, item(i))), CHECK(least, -t - 3), CHECK(most, t + 15);
    CHECK(first.key, t < 50 ? std::min(t, 7) : t), CHECK(cub::RowMajorTid(96, 1, 1), t);
    CHECK(cub::ShuffleIndex<8>(x, 3, ~0U), item(t / 8 * 8 + 3));
    CHECK(cub::ShuffleUp<32>(x, 2, 5, ~0U), item(lane < 7 ? t : t - 2));
    CHECK(cub::ShuffleDown<32>(x, 2, 20, ~0U), item(lane > 18 ? t : t + 2));
    CHECK((int)cub::Log2<9>::VALUE + 8 * cub::PowerOfTwo<16>::VALUE +
              16 * cub::PowerOfTwo<12>::VALUE,
          12);
}

// The items hold their places in the tile. This is what the thread's second one is in each order.
#define BLOCKED (2 * t + 1)
#define STRIPED (t + 96)
#define WARP_STRIPED (t / 32 * 64 + t % 32 + 32)
#define AFTER(...) (__syncthreads(), __VA_ARGS__, __syncthreads(), items[1])

KERNEL(orders) {
    int t = threadIdx.x, items[2], *in = counting[blockIdx.x], *out = stored[blockIdx.x];
    in[t] = t, in[t + 96] = t + 96;
#ifdef __CUDACC__
    using Difference = cub::BlockAdjacentDifference<int, 96>;
    __shared__ cub::BlockExchange<int, 96, 2>::TempStorage room;
    __shared__ Difference::TempStorage edges;
    cub::BlockExchange<int, 96, 2> exchange(room);
    int reversed[] = {191 - 2 * t, 190 - 2 * t}, squares[] = {4 * t * t, BLOCKED * BLOCKED};
#endif
    CHECK(AFTER(cub::LoadDirectStriped<96>(t, in, items)), STRIPED);
    CHECK((AFTER(cub::StoreDirectWarpStriped(t, out, items)), out[WARP_STRIPED]), STRIPED);
    CHECK(AFTER(exchange.StripedToBlocked(items, items)), BLOCKED);
    CHECK((AFTER(cub::StoreDirectStriped<96>(t, out, items)), out[STRIPED]), BLOCKED);
    CHECK(AFTER(exchange.BlockedToWarpStriped(items, items)), WARP_STRIPED);
    CHECK((AFTER(cub::StoreDirectBlocked(t, out, items)), out[BLOCKED]), WARP_STRIPED);
    CHECK(AFTER(cub::LoadDirectWarpStriped(t, in, items)), WARP_STRIPED);
    CHECK(AFTER(exchange.WarpStripedToBlocked(items, items)), BLOCKED);
    CHECK(AFTER(exchange.ScatterToBlocked(items, items, reversed)), 191 - BLOCKED);
    CHECK(AFTER(cub::LoadDirectBlocked(t, in, items, 50, -1)), BLOCKED < 50 ? BLOCKED : -1);
    CHECK(AFTER(cub::LoadDirectBlockedVectorized(t, in, items)), BLOCKED);
    CHECK(AFTER(exchange.ScatterToStriped(items, items, reversed)), 191 - STRIPED);
    CHECK((AFTER(cub::StoreDirectBlockedVectorized(t, out, items)), out[BLOCKED]), 191 - STRIPED);
    CHECK(
        AFTER(Difference(edges).SubtractLeftPartialTile(squares, items, cuda::std::minus<>(), 50)),
        BLOCKED < 50 ? 2 * BLOCKED - 1 : BLOCKED * BLOCKED);
    CHECK(
        AFTER(Difference(edges).SubtractRightPartialTile(squares, items, cuda::std::minus<>(), 50)),
        BLOCKED < 49 ? -2 * BLOCKED - 1 : BLOCKED * BLOCKED);
}
