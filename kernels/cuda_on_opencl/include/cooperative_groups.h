// Cooperative groups: a grid, a block, its tiles, and any set of a warp's lanes.
#include <anygpu/lanes.h>

#define _COOPERATIVE_GROUPS_H_

namespace cooperative_groups {

// A block or a part of a warp, whichever it turns out to be when the kernel runs.
class thread_group {
public:
    unsigned __mask; // its lanes, or 0 for the block
    unsigned __rank, __size;
    unsigned __tile, __tiles; // among those that its parent was split into

    thread_group(unsigned mask, unsigned rank, unsigned size, unsigned tile = 0, unsigned tiles = 1)
        : __mask(mask), __rank(rank), __size(size), __tile(tile), __tiles(tiles) {}

    unsigned long long thread_rank() const {
        return __rank;
    }
    unsigned long long num_threads() const {
        return __size;
    }
    unsigned long long size() const {
        return __size;
    }
    void sync() const {
        if (__mask)
            __syncwarp(__mask);
        else
            __syncthreads();
    }
};

class thread_block : public thread_group {
public:
    thread_block() : thread_group(0, thread_rank(), size()) {}

    static unsigned thread_rank() {
        return __ag_lanes::rank();
    }
    static unsigned num_threads() {
        return blockDim.x * blockDim.y * blockDim.z;
    }
    static unsigned size() {
        return num_threads();
    }
    static dim3 group_index() {
        return blockIdx;
    }
    static dim3 thread_index() {
        return threadIdx;
    }
    static dim3 dim_threads() {
        return blockDim;
    }
    static dim3 group_dim() {
        return blockDim;
    }
    static void sync() {
        __syncthreads();
    }
};

// Large tiles have shared memory of their own, so this stays unused.
template <unsigned MaxBlockSize = 1024> struct block_tile_memory {};

thread_block this_thread_block() {
    return {};
}

template <unsigned MaxBlockSize> thread_block this_thread_block(block_tile_memory<MaxBlockSize> &) {
    return {};
}

class grid_group {
public:
    static bool is_valid() {
        return false; // No launch is cooperative.
    }
    static void sync() {
        grid_sync();
    }
    static unsigned long long block_rank() {
        return ((unsigned long long)blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    }
    static unsigned long long num_blocks() {
        return (unsigned long long)gridDim.x * gridDim.y * gridDim.z;
    }
    static unsigned long long thread_rank() {
        return block_rank() * thread_block::size() + thread_block::thread_rank();
    }
    static unsigned long long num_threads() {
        return num_blocks() * thread_block::size();
    }
    static unsigned long long size() {
        return num_threads();
    }
    static dim3 block_index() {
        return blockIdx;
    }
    static dim3 dim_blocks() {
        return gridDim;
    }
    static dim3 group_dim() {
        return gridDim;
    }
    static dim3 thread_index() {
        return {blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
                blockIdx.z * blockDim.z + threadIdx.z};
    }
    static dim3 dim_threads() {
        return {gridDim.x * blockDim.x, gridDim.y * blockDim.y, gridDim.z * blockDim.z};
    }
};

grid_group this_grid() {
    return {};
}

// ---- Parts of a warp ----

// `Self` has the mask, and turns the lanes of a mask into ranks.
template <class Self> class __warp_part : public thread_group {
    const Self &self() const {
        return *static_cast<const Self *>(this);
    }

public:
    using thread_group::thread_group;

    unsigned thread_rank() const {
        return __rank;
    }
    unsigned meta_group_rank() const {
        return __tile;
    }
    unsigned meta_group_size() const {
        return __tiles;
    }
    void sync() const {
        __syncwarp(self().__lanes());
    }
    int any(int vote) const {
        return __any_sync(self().__lanes(), vote);
    }
    int all(int vote) const {
        return __all_sync(self().__lanes(), vote);
    }
    unsigned ballot(int vote) const {
        return self().__ranks(__ballot_sync(self().__lanes(), vote));
    }
    template <class T> unsigned match_any(T value) const {
        return self().__ranks(__match_any_sync(self().__lanes(), value));
    }
    template <class T> unsigned match_all(T value, int &are_same) const {
        return self().__ranks(__match_all_sync(self().__lanes(), value, &are_same));
    }
};

class coalesced_group : public __warp_part<coalesced_group> {
    template <class T> T from_rank(const T &value, unsigned rank) const {
        return __ag_lanes::shuffle(__mask, value, '=', __fns(__mask, 0, rank + 1));
    }

public:
    explicit coalesced_group(unsigned mask, unsigned tile = 0, unsigned tiles = 1)
        : __warp_part(mask, __popc(mask & ~(~0U << __cu_lane())), __popc(mask), tile, tiles) {}

    unsigned __lanes() const {
        return __mask;
    }
    unsigned __ranks(unsigned lanes) const {
        unsigned ranks = 0;
        for (lanes &= __mask; lanes; lanes &= lanes - 1)
            ranks |= 1U << __popc(__mask & ((lanes & -lanes) - 1));
        return ranks;
    }
    unsigned num_threads() const {
        return __size;
    }
    unsigned size() const {
        return __size;
    }
    template <class T> T shfl(T value, unsigned rank) const {
        return from_rank(value, rank % __size);
    }
    template <class T> T shfl_up(T value, unsigned distance) const {
        return from_rank(value, distance <= __rank ? __rank - distance : __rank);
    }
    template <class T> T shfl_down(T value, unsigned distance) const {
        return from_rank(value, distance < __size - __rank ? __rank + distance : __rank);
    }
};

coalesced_group coalesced_threads() {
    return coalesced_group(__activemask());
}

template <unsigned Size> class __small_tile : public __warp_part<__small_tile<Size>> {
    template <class T> static T from(const T &value, char direction, unsigned distance) {
        return __ag_lanes::shuffle(__lanes(), value, direction, distance, Size);
    }

public:
    __small_tile(unsigned tile, unsigned tiles)
        : __warp_part<__small_tile>(__lanes(), thread_rank(), Size, tile, tiles) {}

    static unsigned __lanes() {
        return __ag_lanes::neighbours(Size);
    }
    static unsigned __ranks(unsigned lanes) {
        return (lanes & __lanes()) >> (__cu_lane() & -Size);
    }
    static unsigned thread_rank() {
        return __ag_lanes::rank() % Size;
    }
    static constexpr unsigned num_threads() {
        return Size;
    }
    static constexpr unsigned size() {
        return Size;
    }
    template <class T> T shfl(T value, int rank) const {
        return from(value, '=', rank);
    }
    template <class T> T shfl_up(T value, unsigned distance) const {
        return from(value, '-', distance);
    }
    template <class T> T shfl_down(T value, unsigned distance) const {
        return from(value, '+', distance);
    }
    template <class T> T shfl_xor(T value, unsigned bits) const {
        return from(value, '^', bits);
    }
};

// ---- Tiles of several warps ----

void __warps_meet(unsigned *arrivals, unsigned warps) asm("__cl_warp_meet_others");

// Each tile of each size counts the warps that have come to its barriers.
unsigned *__arrivals() {
    __shared__ unsigned counts[32];
    return counts;
}

template <unsigned Size> class __large_tile {
    unsigned tile, tiles;

public:
    __large_tile(unsigned tile, unsigned tiles) : tile(tile), tiles(tiles) {}

    static unsigned thread_rank() {
        return __ag_lanes::rank() % Size;
    }
    static constexpr unsigned num_threads() {
        return Size;
    }
    static constexpr unsigned size() {
        return Size;
    }
    unsigned meta_group_rank() const {
        return tile;
    }
    unsigned meta_group_size() const {
        return tiles;
    }
    static void sync() {
        __warps_meet(__arrivals() + (1024 + __ag_lanes::rank()) / Size, Size / 32);
    }

    // One lane of each warp may give a value. Returns those of the tile's warps from `first` up to
    // `end`, combined. There must be at least one.
    template <class T, class Op>
    static T __across_warps(bool gives, const T &value, unsigned first, unsigned end, Op &&op) {
        __shared__ __ag_lanes::Room<T> all[32];
        __ag_lanes::Room<T> *ours = all + __ag_lanes::rank() / Size * (Size / 32);
        if (gives)
            *ours[thread_rank() / 32] = value;
        sync();
        T result = *ours[first];
        for (unsigned warp = first + 1; warp < end; warp++)
            result = op(result, *ours[warp]);
        sync();
        return result;
    }

    // As in CUDA, all threads must ask for the same rank.
    template <class T> T shfl(T value, unsigned rank) const {
        rank %= Size;
        return __across_warps(thread_rank() == rank, value, rank / 32, 0,
                              [](const T &only, const T &) { return only; });
    }
    int any(int vote) const {
        return __across_warps(!__cu_lane(), __any_sync(~0U, vote), 0, Size / 32,
                              [](int a, int b) { return a | b; });
    }
    int all(int vote) const {
        return !any(!vote);
    }
};

// ---- Partitions ----

template <unsigned Size, class Parent = void> class thread_block_tile;

template <unsigned Size>
using __tile_base = std::conditional_t<(Size > 32), __large_tile<Size>, __small_tile<Size>>;

template <unsigned Size> class thread_block_tile<Size, void> : public __tile_base<Size> {
    static_assert(Size && Size <= 1024 && !(Size & (Size - 1)),
                  "a tile's size must be a power of two, up to 1024");

public:
    thread_block_tile(unsigned tile, unsigned tiles) : __tile_base<Size>(tile, tiles) {}
};

template <unsigned Size, class Parent> class thread_block_tile : public thread_block_tile<Size> {
public:
    thread_block_tile(unsigned tile, unsigned tiles) : thread_block_tile<Size>(tile, tiles) {}
};

template <unsigned Size, class Parent>
thread_block_tile<Size, Parent> tiled_partition(const Parent &parent) {
    if constexpr (Size > 32 && std::is_same_v<Parent, thread_block>) {
        __syncthreads();
        if (parent.thread_rank() < 32)
            __arrivals()[parent.thread_rank()] = 0;
        __syncthreads();
    }
    return {(unsigned)parent.thread_rank() / Size, ((unsigned)parent.size() + Size - 1) / Size};
}

thread_block_tile<1> this_thread() {
    return {0, 1};
}

// The size is a power of two, up to 32.
coalesced_group __part_of(const thread_group &parent, unsigned size) {
    unsigned first = parent.__rank & -size;
    unsigned count = min(size, parent.__size - first);
    unsigned lanes = parent.__mask ? parent.__mask : ~0U;
    unsigned lowest = parent.__mask ? __fns(lanes, 0, first + 1) : first % 32;
    unsigned highest = parent.__mask ? __fns(lanes, 0, first + count) : lowest + count - 1;
    return coalesced_group(lanes & ~0U << lowest & ~0U >> (31 - highest), parent.__rank / size,
                           (parent.__size + size - 1) / size);
}

thread_group tiled_partition(const thread_group &parent, unsigned size) {
    return __part_of(parent, size);
}

coalesced_group tiled_partition(const coalesced_group &parent, unsigned size) {
    return __part_of(parent, size);
}

template <class Group> coalesced_group binary_partition(const Group &parent, bool side) {
    unsigned ayes = __ballot_sync(parent.__lanes(), side);
    unsigned lanes = side ? ayes : parent.__lanes() & ~ayes;
    bool is_split = lanes != parent.__lanes();
    return coalesced_group(lanes, side && is_split, 1 + is_split);
}

// The parts are numbered by their first lanes.
template <class Group, class Label>
coalesced_group labeled_partition(const Group &parent, Label label) {
    unsigned lanes = __match_any_sync(parent.__lanes(), (unsigned long long)label);
    unsigned first = lanes & -lanes;
    unsigned firsts = __ballot_sync(parent.__lanes(), first == 1U << __cu_lane());
    return coalesced_group(lanes, __popc(firsts & (first - 1)), __popc(firsts));
}

template <class Group> coalesced_group labeled_partition(const Group &parent, bool label) {
    return binary_partition(parent, label);
}

// ---- For any group ----

template <class Group> void sync(const Group &group) {
    group.sync();
}

template <class Group> void synchronize(const Group &group) {
    group.sync();
}

template <class Group> auto thread_rank(const Group &group) {
    return group.thread_rank();
}

template <class Group> auto group_size(const Group &group) {
    return group.num_threads();
}

template <class Group, class F, class... Arguments>
void invoke_one(const Group &group, F &&function, Arguments &&...arguments) {
    if (group.thread_rank() == 0)
        function(static_cast<Arguments &&>(arguments)...);
}

template <class Group, class F, class... Arguments>
auto invoke_one_broadcast(const Group &group, F &&function, Arguments &&...arguments) {
    std::decay_t<decltype(function(static_cast<Arguments &&>(arguments)...))> result{};
    if (group.thread_rank() == 0)
        result = function(static_cast<Arguments &&>(arguments)...);
    return group.shfl(result, 0);
}

} // namespace cooperative_groups
