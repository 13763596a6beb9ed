// What the rest of this folder builds on, for NVRTC. opencl.cl has the same names, and
// src/lang/prelude.c says how the files are cut up and what the words in capitals stand for.

#define __CL_FUNCTION static __device__ __forceinline__
#define __CL_ASM asm volatile
#define __CL_LOCAL
#define __CL_WIDTH __CL_DEVICE_WIDTH
#define __CL_TYPE_AT(p) decltype(*(p) + 0)

__shared__ unsigned long __cl_scratch[32];

__CL_FUNCTION unsigned __cl_item() {
    return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

__CL_FUNCTION unsigned __cl_items() {
    return blockDim.x * blockDim.y * blockDim.z;
}

__CL_FUNCTION unsigned __cl_item_at(size_t x, size_t y, size_t z) {
    return (z * blockDim.y + y) * blockDim.x + x;
}

#define __cl_layout(drivers, consecutive) consecutive

__CL_FUNCTION unsigned __cl_lane_word(unsigned mask, unsigned word, unsigned lane) {
    static_assert(__CL_WIDTH == 32, "CUDA C's masks have 32 lanes, and this device has not");
    return __shfl_sync(mask, word, lane);
}

__CL_FUNCTION unsigned long __cl_lane_votes(unsigned mask, int vote) {
    static_assert(__CL_WIDTH == 32, "CUDA C's masks have 32 lanes, and this device has not");
    return __ballot_sync(mask, vote);
}

__CL_FUNCTION void __cl_lanes_meet(unsigned mask) {
    __syncwarp(mask);
}

template <class Words = uint4> __CL_FUNCTION Words __cl_sub_group_ballot(int vote) {
    return {__ballot_sync(~0u, vote), 0, 0, 0};
}

__CL_FUNCTION void __cl_group_meet() {
    __syncthreads();
}

__CL_FUNCTION void __cl_scratch_meet() {
    __syncthreads();
}

__CL_FUNCTION void __cl_threadfence() {
    __threadfence();
}

__CL_FUNCTION INTEGER __cl_swap_if(volatile INTEGER *p, INTEGER expected, INTEGER value) {
    return ::atomicCAS((BITS *)p, (BITS)expected, (BITS)value);
}

__CL_FUNCTION INTEGER __cl_update(char op, volatile INTEGER *p, INTEGER value) {
    switch (op) {
    case '+': return ::atomicAdd((BITS *)p, (BITS)value);
    case '-': return ::atomicAdd((BITS *)p, -(BITS)value);
    case '&': return ::atomicAnd((BITS *)p, (BITS)value);
    case '|': return ::atomicOr((BITS *)p, (BITS)value);
    case '^': return ::atomicXor((BITS *)p, (BITS)value);
    case '<': return ::atomicMin((ORDERED *)p, (ORDERED)value);
    case '>': return ::atomicMax((ORDERED *)p, (ORDERED)value);
    default: return ::atomicExch((BITS *)p, (BITS)value);
    }
}

// False where the hardware has no such instruction.
__CL_FUNCTION bool __cl_try_add(volatile float *p, float *value) {
    *value = ::atomicAdd((float *)p, *value);
    return true;
}

__CL_FUNCTION bool __cl_try_add(volatile double *p, double *value) {
#if __CUDA_ARCH__ >= 600
    *value = ::atomicAdd((double *)p, *value);
#endif
    return __CUDA_ARCH__ >= 600;
}

__CL_FUNCTION NUMBER __cl_load(const volatile NUMBER *p) {
    return *p;
}

__CL_FUNCTION bool __cl_try_store(volatile NUMBER *p, NUMBER value) {
    *p = value;
    return true;
}

// NVRTC reads a parameter that holds a packed struct as if it were better aligned than it is.
template <class T> struct __cl_aligned {
    typedef T type __attribute__((aligned(alignof(T) > 16 ? alignof(T) : 16)));
};
