// Work-item functions, barriers and fences.

// Matches HiddenGrid in src/lang/slots.h. One launch may be a part of the whole grid.
struct __cl_grid {
    unsigned whole_groups, dims;
    ulong3 first_item, first_group, offset, groups, items;
    unsigned long unused;
    uint3 edge_group, edge_items;
};

extern __shared__ __align__(128) char __cl_local_memory[];

template <class V> __CL_INLINE size_t __cl_axis(const V &v, unsigned axis, size_t otherwise) {
    return axis == 0 ? v.x : axis == 1 ? v.y : axis == 2 ? v.z : otherwise;
}

__CL_INLINE unsigned __cl_get_work_dim(const __cl_grid &grid) {
    return grid.dims;
}

__CL_INLINE size_t __cl_get_local_id(const __cl_grid &, unsigned axis) {
    return axis == 0 ? threadIdx.x : axis == 1 ? threadIdx.y : axis == 2 ? threadIdx.z : 0;
}

__CL_INLINE size_t __cl_get_local_size(const __cl_grid &, unsigned axis) {
    return axis == 0 ? blockDim.x : axis == 1 ? blockDim.y : axis == 2 ? blockDim.z : 1;
}

__CL_INLINE size_t __cl_block(unsigned axis) {
    return axis == 0 ? blockIdx.x : axis == 1 ? blockIdx.y : axis == 2 ? blockIdx.z : 0;
}

__CL_INLINE size_t __cl_get_group_id(const __cl_grid &grid, unsigned axis) {
    return __cl_axis(grid.first_group, axis, 0) + __cl_block(axis);
}

__CL_INLINE size_t __cl_get_num_groups(const __cl_grid &grid, unsigned axis) {
    return __cl_axis(grid.groups, axis, 1);
}

__CL_INLINE size_t __cl_get_global_offset(const __cl_grid &grid, unsigned axis) {
    return __cl_axis(grid.offset, axis, 0);
}

__CL_INLINE size_t __cl_get_global_size(const __cl_grid &grid, unsigned axis) {
    return __cl_axis(grid.items, axis, 1);
}

__CL_INLINE size_t __cl_get_global_id(const __cl_grid &grid, unsigned axis) {
    return __cl_axis(grid.first_item, axis, 0) +
           __cl_block(axis) * __cl_get_local_size(grid, axis) + __cl_get_local_id(grid, axis);
}

// Makes an int of an index. A compiler that sees it cut from 64 bits works out each neighbour's
// address anew, and not as an offset. The empty statement hides the cut.
__CL_INLINE int __cl_narrow_index(size_t index) {
    int narrow = index;
    asm("" : "+r"(narrow));
    return narrow;
}

// Whether this thread only fills up its block. Every thread runs this before its first load, and a
// short kernel feels each instruction, so most blocks leave after one comparison.
__CL_INLINE bool __cl_is_padding(const __cl_grid &grid) {
    if (blockIdx.x < grid.whole_groups)
        return false;
    return ((blockIdx.x >= grid.edge_group.x) & (threadIdx.x >= grid.edge_items.x)) |
           ((blockIdx.y >= grid.edge_group.y) & (threadIdx.y >= grid.edge_items.y)) |
           ((blockIdx.z >= grid.edge_group.z) & (threadIdx.z >= grid.edge_items.z));
}

__CL_INLINE void __cl_barrier(unsigned) {
    __syncthreads();
}

__CL_INLINE void __cl_mem_fence(unsigned flags) {
    const unsigned global_memory = 2;
    if (flags & global_memory)
        __threadfence();
    else
        __threadfence_block();
}

__CL_INLINE void __cl_read_mem_fence(unsigned flags) {
    __cl_mem_fence(flags);
}

__CL_INLINE void __cl_write_mem_fence(unsigned flags) {
    __cl_mem_fence(flags);
}
