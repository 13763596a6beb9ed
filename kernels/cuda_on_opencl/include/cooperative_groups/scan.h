// Scans over a tile or a coalesced group, and the operations that they and reductions take.
#include <cooperative_groups.h>

namespace cooperative_groups {

#define __CU_GROUP_OPERATION(name, ...) \
    template <class T> struct name {    \
        T operator()(T a, T b) const {  \
            return __VA_ARGS__;         \
        }                               \
    }

__CU_GROUP_OPERATION(plus, a + b);
__CU_GROUP_OPERATION(less, b < a ? b : a);
__CU_GROUP_OPERATION(greater, a < b ? b : a);
__CU_GROUP_OPERATION(bit_and, a &b);
__CU_GROUP_OPERATION(bit_or, a | b);
__CU_GROUP_OPERATION(bit_xor, a ^ b);

// As in CUDA, a scan gives its operation the later value first.
template <class Group, class T, class Op> T __scan(const Group &group, T value, Op &op) {
#pragma unroll
    for (unsigned distance = 1; distance < 32; distance *= 2) {
        if (distance >= group.size())
            break;
        T before = group.shfl_up(value, distance);
        if (group.thread_rank() >= distance)
            value = op(value, before);
    }
    return value;
}

// What the tile's earlier warps add up to, from each thread's scan within its warp.
template <unsigned Size, class T, class Op> T __earlier_warps(const T &scanned, Op &op) {
    using Tile = __large_tile<Size>;
    return Tile::__across_warps(__cu_lane() == 31, scanned, 0, Tile::thread_rank() / 32,
                                [&op](T earlier, T later) { return op(later, earlier); });
}

template <class Self, class T, class Op = plus<T>>
T inclusive_scan(const __warp_part<Self> &group, T value, Op op = {}) {
    return __scan(static_cast<const Self &>(group), value, op);
}

template <unsigned Size, class T, class Op = plus<T>>
T inclusive_scan(const __large_tile<Size> &tile, T value, Op op = {}) {
    value = __scan(__small_tile<32>(0, 1), value, op);
    T earlier = __earlier_warps<Size>(value, op);
    return tile.thread_rank() < 32 ? value : (T)op(value, earlier);
}

// The first thread gets T{}.
template <class Self, class T, class Op = plus<T>>
T exclusive_scan(const __warp_part<Self> &group, T value, Op op = {}) {
    value = static_cast<const Self &>(group).shfl_up(inclusive_scan(group, value, op), 1);
    return group.thread_rank() ? value : T{};
}

template <unsigned Size, class T, class Op = plus<T>>
T exclusive_scan(const __large_tile<Size> &tile, T value, Op op = {}) {
    __small_tile<32> warp(0, 1);
    value = __scan(warp, value, op);
    T earlier = __earlier_warps<Size>(value, op);
    value = warp.shfl_up(value, 1);
    if (tile.thread_rank() < 32)
        return warp.thread_rank() ? value : T{};
    return warp.thread_rank() ? (T)op(value, earlier) : earlier;
}

} // namespace cooperative_groups
