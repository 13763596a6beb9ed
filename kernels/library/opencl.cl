// What the rest of this folder builds on, for an OpenCL compiler. cuda.cu has the same names.
// Lanes use NVIDIA's or AMD's instructions, or else the driver's own sub-group functions. With none
// of these, a sub-group is one work-item.

#define __CL_FUNCTION static inline __attribute__((overloadable, always_inline, unused))
#define __CL_ASM __asm__ volatile
#define __CL_LOCAL __local
#define __CL_TYPE_AT(p) __typeof__(*(p) + 0)
#define __CL_ATOMIC32(name) atomic_##name
#define __CL_ATOMIC64(name) atom_##name
#define __CL_IS_f32_WIDE 0
#define __CL_IS_f64_WIDE 1

#define __CL_WIDTH __CL_DEVICE_WIDTH

#if __CL_WIDTH > 1 && !defined(__NV_CL_C_VERSION) && !defined(__AMDGCN__)
#define __CL_USES_DRIVERS_LANES
#ifdef cl_khr_subgroups
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
#endif
#endif

// ROCm defines no macro for the card, since its precompiled header replaces the compiler's own.
#if defined(__AMDGCN__) && __clang_major__ >= 15
#if __has_builtin(__builtin_amdgcn_global_atomic_fadd_f64)
#define __CL_IS_CDNA2_OR_LATER
#endif
#endif

// Only a kernel can declare local memory, so it hands this on to the functions that need it. It has
// a word for each sub-group.
#if defined(__NV_CL_C_VERSION) || defined(__AMDGCN__)
#define __CL_MOST_SUB_GROUPS 32
#else
#define __CL_MOST_SUB_GROUPS __CL_MAX_GROUP
#endif
#define __CL_DECLARE_SCRATCH                               \
    __local ulong __cl_scratch_room[__CL_MOST_SUB_GROUPS]; \
    __local ulong *const __cl_scratch = __AG_LOCAL_ADDRESS(&__cl_scratch_room[0]);

__CL_FUNCTION uint __cl_item_at(size_t x, size_t y, size_t z) {
    return ((uint)z * (uint)get_local_size(1) + (uint)y) * (uint)get_local_size(0) + (uint)x;
}

__CL_FUNCTION uint __cl_item(void) {
    return __cl_item_at(get_local_id(0), get_local_id(1), get_local_id(2));
}

__CL_FUNCTION uint __cl_items(void) {
    return (uint)get_local_size(0) * (uint)get_local_size(1) * (uint)get_local_size(2);
}

// The work-item's place in the hardware's own sub-group. That may be wider than the device info
// says, and then serves as several: ROCm states 32 even where it was told to compile for 64.
__CL_FUNCTION uint __cl_own_lane(void) {
#if defined(__CL_USES_DRIVERS_LANES)
    return get_sub_group_local_id();
#elif defined(__AMDGCN__) && __CL_WIDTH == 32
    return __builtin_amdgcn_mbcnt_hi(~0u, __builtin_amdgcn_mbcnt_lo(~0u, 0));
#else
    return __cl_item() % __CL_WIDTH;
#endif
}

// What the driver answers where its sub-groups are the library's, which may follow a group's rows.
// Otherwise sub-groups are consecutive work-items, and the second value holds.
#ifdef __CL_USES_DRIVERS_LANES
#define __cl_layout(drivers, consecutive) \
    ((void)__cl_own_lane(), get_max_sub_group_size() <= __CL_WIDTH ? drivers : consecutive)
#else
#define __cl_layout(drivers, consecutive) consecutive
#endif

__CL_FUNCTION uint __cl_lane_word(uint mask, uint word, uint lane) {
#if defined(__NV_CL_C_VERSION)
    __asm__ volatile("shfl.sync.idx.b32 %0, %0, %1, 31, %2;" : "+r"(word) : "r"(lane), "r"(mask));
#elif defined(__AMDGCN__)
    word = __builtin_amdgcn_ds_bpermute(4 * ((__cl_own_lane() & -__CL_WIDTH) + lane % __CL_WIDTH),
                                        word);
#elif defined(cl_intel_subgroups) && __CL_WIDTH > 1
    word = intel_sub_group_shuffle(word, (__cl_own_lane() & -__CL_WIDTH) + lane % __CL_WIDTH);
#elif __CL_WIDTH > 1
    word = sub_group_shuffle(word, (__cl_own_lane() & -__CL_WIDTH) + lane % __CL_WIDTH);
#endif
    return word;
}

// Takes this sub-group's part from the votes of the hardware's. That also drops the upper word,
// which AMD's compilers leave undefined on 32 lanes.
__CL_FUNCTION ulong __cl_own_votes(ulong votes) {
    return votes >> (__cl_own_lane() & -__CL_WIDTH) & ~0ul >> (64 - __CL_WIDTH);
}

__CL_FUNCTION ulong __cl_lane_votes(uint mask, int vote) {
#if defined(__NV_CL_C_VERSION)
    uint votes;
    __asm__ volatile("{ .reg .pred p; setp.ne.s32 p, %1, 0; vote.sync.ballot.b32 %0, p, %2; }"
                     : "=r"(votes)
                     : "r"(vote), "r"(mask));
    return votes;
#elif defined(__AMDGCN__)
    return __cl_own_votes(__builtin_amdgcn_uicmp(vote, 0, 33)); // 33 is "not equal".
#elif defined(cl_khr_subgroup_ballot) && __CL_WIDTH > 1
    uint4 words = sub_group_ballot(vote != 0);
    return __cl_own_votes(__cl_own_lane() < 64 ? upsample(words.y, words.x)
                                               : upsample(words.w, words.z));
#elif __CL_WIDTH > 1
    return __cl_own_votes(sub_group_reduce_add((ulong)(vote != 0) << __cl_own_lane()));
#else
    return vote != 0;
#endif
}

__CL_FUNCTION uint __cl_warp_active(void) {
#if defined(__NV_CL_C_VERSION)
    uint active;
    __asm__ volatile("activemask.b32 %0;" : "=r"(active));
    return active;
#else
    return __cl_lane_votes(~0u, 1) >> (__cl_own_lane() % __CL_WIDTH & 32);
#endif
}

__CL_FUNCTION void __cl_lanes_meet(uint mask) {
#if defined(__NV_CL_C_VERSION)
    __asm__ volatile("bar.warp.sync %0;" ::"r"(mask) : "memory");
#elif defined(__AMDGCN__)
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
    __builtin_amdgcn_wave_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
#elif __CL_WIDTH > 1
    (void)__cl_own_lane();
    sub_group_barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
#endif
}

__CL_FUNCTION uint4 __cl_sub_group_ballot(int vote) {
    ulong votes = __cl_lane_votes(~0u, vote);
    return (uint4)((uint)votes, (uint)(votes >> 32), 0, 0);
}

__CL_FUNCTION void __cl_group_meet(void) {
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
}

__CL_FUNCTION void __cl_scratch_meet(void) {
    barrier(CLK_LOCAL_MEM_FENCE);
}

// OpenCL 1.2's own fence is promised to reach the group only.
__CL_FUNCTION void __cl_threadfence(void) {
#if defined(__NV_CL_C_VERSION)
    __asm__ volatile("membar.gl;" ::: "memory");
#elif defined(__AMDGCN__)
    __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent");
#elif defined(__x86_64__) || defined(__aarch64__)
    __sync_synchronize();
#else
    mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
#endif
}

__CL_FUNCTION INTEGER __cl_swap_if(volatile SPACE INTEGER *p, INTEGER expected, INTEGER value) {
    return ATOM(cmpxchg)(p, expected, value);
}

__CL_FUNCTION INTEGER __cl_update(char op, volatile SPACE INTEGER *p, INTEGER value) {
    switch (op) {
    case '+': return ATOM(add)(p, value);
    case '-': return ATOM(sub)(p, value);
    case '&': return ATOM(and)(p, value);
    case '|': return ATOM(or)(p, value);
    case '^': return ATOM(xor)(p, value);
    case '<': return ATOM(min)(p, value);
    case '>': return ATOM(max)(p, value);
    default: return ATOM(xchg)(p, value);
    }
}

// False where the hardware has no such instruction.
__CL_FUNCTION bool __cl_try_add(volatile __global REAL *p, REAL *value) {
#if defined(__CL_SM) && __CL_SM < 60 && __CL_IS_SUFFIX_WIDE
    return false;
#elif defined(__NV_CL_C_VERSION)
    __asm__ volatile("atom.global.add.SUFFIX %0, [%1], %0;"
                     : "+REGISTER"(*value)
                     : "l"(p)
                     : "memory");
#elif defined(__CL_IS_CDNA2_OR_LATER)
    *value = __builtin_amdgcn_global_atomic_fadd_SUFFIX((__global REAL *)p, *value);
#else
    return false;
#endif
    return true;
}

__CL_FUNCTION bool __cl_try_add(volatile __local REAL *p, REAL *value) {
#if defined(__CL_SM) && __CL_SM < 60 && __CL_IS_SUFFIX_WIDE
    return false;
#elif defined(__NV_CL_C_VERSION)
    __asm__ volatile("atom.shared.add.SUFFIX %0, [%1], %0;"
                     : "+REGISTER"(*value)
                     : "l"(p)
                     : "memory");
#elif defined(__AMDGCN__)
    *value = __atomic_fetch_add((__local REAL *)p, *value, __ATOMIC_RELAXED);
#else
    return false;
#endif
    return true;
}

// On an unknown device, only an atomic function is sure to be atomic.
__CL_FUNCTION NUMBER __cl_load(const volatile SPACE NUMBER *p) {
#if defined(__NV_CL_C_VERSION) || defined(__AMDGCN__) || defined(__x86_64__) || defined(__aarch64__)
    return *p;
#else
    return as_NUMBER(__cl_update('|', (volatile SPACE BITS *)p, (BITS)0));
#endif
}

__CL_FUNCTION bool __cl_try_store(volatile SPACE NUMBER *p, NUMBER value) {
#if defined(__NV_CL_C_VERSION) || defined(__AMDGCN__) || defined(__x86_64__) || defined(__aarch64__)
    *p = value;
    return true;
#else
    return false;
#endif
}
