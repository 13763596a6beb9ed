// Reductions over a tile or a coalesced group. Every thread gets the result.
#include <cooperative_groups/scan.h>

namespace cooperative_groups {

// How __cu_reduce names an operation on integers, or 0.
template <class Op, class T>
constexpr char __integer_operation = !std::is_integral_v<T> || sizeof(T) != 4 ? 0
                                     : std::is_same_v<Op, plus<T>>            ? '+'
                                     : std::is_same_v<Op, less<T>>            ? '<'
                                     : std::is_same_v<Op, greater<T>>         ? '>'
                                                                              : 0;

template <unsigned Size, class T, class Op>
auto reduce(const __small_tile<Size> &tile, T value, Op op) {
    if constexpr (__integer_operation<Op, T> != 0)
        if (__cu_has_reduction())
            return (decltype(op(value, value)))__cu_reduce(value, tile.__lanes(),
                                                           __integer_operation<Op, T>);
    decltype(op(value, value)) result = value;
#pragma unroll
    for (unsigned bit = Size / 2; bit; bit /= 2)
        result = op(result, tile.shfl_xor(result, bit));
    return result;
}

template <unsigned Size, class T, class Op>
auto reduce(const __large_tile<Size> &, T value, Op op) {
    return __large_tile<Size>::__across_warps(
        !__cu_lane(), reduce(__small_tile<32>(0, 1), value, op), 0, Size / 32, op);
}

// As in CUDA, a whole warp is joined like a tile, and a smaller group by a scan.
template <class T, class Op> auto reduce(const coalesced_group &group, T value, Op op) {
    decltype(op(value, value)) own = value;
    unsigned rank = group.thread_rank();
    bool is_warp = group.size() == 32;
#pragma unroll
    for (unsigned distance = 1; distance < 32; distance *= 2) {
        if (distance >= group.size())
            break;
        bool joins = is_warp || rank >= distance;
        auto other = group.shfl(own, is_warp ? rank ^ 16 / distance : rank - joins * distance);
        if (joins)
            own = op(own, other);
    }
    return group.shfl(own, is_warp ? rank : group.size() - 1);
}

} // namespace cooperative_groups
