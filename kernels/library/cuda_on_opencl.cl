// What only the translation of CUDA C++ needs.

// The compute capability of an NVIDIA card, such as 90. The plugin defines it.
#ifndef __CL_SM
#define __CL_SM 0
#endif

// CUDA shifts every bit out where OpenCL would take the count modulo the width.
__CL_FUNCTION INTEGER __cl_shift_left(INTEGER x, uint count) {
    return count < 8 * sizeof x ? x << count : 0;
}

__CL_FUNCTION INTEGER __cl_shift_right(INTEGER x, uint count) {
    return LOWEST ? x >> min(count, 8 * (uint)sizeof x - 1) : count < 8 * sizeof x ? x >> count : 0;
}

// In CUDA, as in NVIDIA's and AMD's instructions, -0 is below +0. OpenCL leaves that open.
__CL_FUNCTION REAL __cl_real_min(REAL a, REAL b) {
#if defined(__NV_CL_C_VERSION) || defined(__AMDGCN__) || defined(__FAST_RELAXED_MATH__)
    return fmin(a, b);
#else
    return a == b ? as_REAL(as_BITS(a) | as_BITS(b)) : fmin(a, b);
#endif
}

__CL_FUNCTION REAL __cl_real_max(REAL a, REAL b) {
#if defined(__NV_CL_C_VERSION) || defined(__AMDGCN__) || defined(__FAST_RELAXED_MATH__)
    return fmax(a, b);
#else
    return a == b ? as_REAL(as_BITS(a) & as_BITS(b)) : fmax(a, b);
#endif
}

// Programs cast pow(2, n) to an integer. CUDA's is exact there, and NVIDIA's and AMD's OpenCL may
// fall just short. So this multiplies whole numbers, and gives 0 if that isn't exact.
__CL_FUNCTION REAL __cl_whole_power(REAL x, REAL y) {
#if defined(__NV_CL_C_VERSION) || defined(__AMDGCN__)
    if (x == trunc(x) && y == trunc(y) && y >= 1 && y < 1024) {
        REAL power = x;
        bool is_exact = true;
        for (int n = y, bit = 30 - clz(n); bit >= 0; bit--) {
            REAL square = power * power, factor = n >> bit & 1 ? x : 1, next = square * factor;
            is_exact &= fma(power, power, -square) == 0 && fma(square, factor, -next) == 0;
            power = next;
        }
        return is_exact ? power : 0;
    }
#endif
    return 0;
}

__CL_FUNCTION REAL __cl_real_pow(REAL x, REAL y) {
    REAL exact = __cl_whole_power(x, y);
    return y == 2 ? x * x : exact != 0 ? exact : pow(x, y);
}

__CL_FUNCTION REAL __cl_real_pown(REAL x, int n) {
    REAL exact = __cl_whole_power(x, (REAL)n);
    return n == 2 ? x * x : exact != 0 ? exact : pown(x, n);
}

// CUDA turns a NaN into the int 0, and AMD's convert_int_sat into the lowest.
__CL_FUNCTION REAL __cl_convertible(REAL x) {
#ifdef __AMDGCN__
    x = x == x ? x : 0;
#endif
    return x;
}

__CL_FUNCTION float __cl_quotient(float a, float b) {
    return a / b;
}

// These two are for fast math. AMD's native_tan gives the tangent of x / 2 pi.
__CL_FUNCTION float __cl_fast_tan(float x) {
    return native_divide(native_sin(x), native_cos(x));
}

__CL_FUNCTION float __cl_fast_pow(float x, float y) {
    return y == 2 ? x * x : x > 0 ? native_powr(x, y) : pow(x, y);
}

// AMD's older compilers take an unsigned number whose upper bits are all ones for a small one, and
// divide it in too few bits. This hides what they know of it.
__CL_FUNCTION INTEGER __cl_unsigned_dividend(INTEGER x) {
#if defined(__AMDGCN__) && __clang_major__ < 21
    __asm__("" : "+v"(x));
#endif
    return x;
}

__CL_FUNCTION long __cl_clock(void) {
#if defined(__NV_CL_C_VERSION)
    long ticks;
    __asm__ volatile("mov.u64 %0, %%clock64;" : "=l"(ticks)::"memory");
    return ticks;
#elif defined(__AMDGCN__) || defined(__x86_64__)
    return __builtin_readcyclecounter();
#else
#error this device has no clock that a kernel can read
#endif
}

__CL_FUNCTION uint __cl_get_warp_lane(void) {
#if defined(__NV_CL_C_VERSION)
    uint lane;
    __asm__("mov.u32 %0, %%laneid;" : "=r"(lane));
    return lane;
#else
    return __cl_item() % 32;
#endif
}

#define __cl_sub_group_votes(vote) __cl_lane_votes(~0u, (vote) != 0)

// The lane that a shuffle reads. CUDA's threads.h explains the arguments.
__CL_FUNCTION uint __cl_lane_toward(char direction, uint distance, uint width) {
    uint self = __cl_get_warp_lane(), first = self & -width;
    distance %= 32;
    uint lane = direction == '='   ? first + (distance & (width - 1))
                : direction == '^' ? self ^ distance
                : direction == '+' ? self + distance
                                   : self - distance;
    return lane >= first + width || (direction == '-' && lane < first) ? self : lane;
}

#define __cl_ptx_shuffle(code, mode, last)                        \
    if (direction == code)                                        \
    __asm__ volatile("shfl.sync." mode ".b32 %0, %1, %2, %3, %4;" \
                     : "=r"(word)                                 \
                     : "r"(word), "r"(distance), "r"((32 - width) << 8 | last), "r"(mask))

__CL_FUNCTION uint __cl_word_toward(uint word, uint mask, char direction, uint distance,
                                    uint width) {
#if defined(__NV_CL_C_VERSION)
    __cl_ptx_shuffle('=', "idx", 31);
    __cl_ptx_shuffle('-', "up", 0);
    __cl_ptx_shuffle('+', "down", 31);
    __cl_ptx_shuffle('^', "bfly", 31);
    return word;
#else
    return __cl_warp_shuffle(word, mask, __cl_lane_toward(direction, distance, width));
#endif
}

__CL_FUNCTION NUMBER __cl_warp_shuffle_toward(NUMBER x, uint mask, char direction, uint distance,
                                              uint width) {
    union {
        NUMBER value;
        uint words[sizeof x / 4];
    } both = {x};
    for (uint i = 0; i < sizeof x / 4; i++)
        both.words[i] = __cl_word_toward(both.words[i], mask, direction, distance, width);
    return both.value;
}

#define __cl_has_match() (__CL_SM >= 70)
#define __cl_has_reduction() (__CL_SM >= 80)

// These two are only for a card that has the instruction.
__CL_FUNCTION uint __cl_matching_lanes(uint x, uint mask) {
#if __CL_SM >= 70
    __asm__ volatile("match.any.sync.b32 %0, %1, %2;" : "=r"(x) : "r"(x), "r"(mask));
#endif
    return x;
}

#define __cl_ptx_reduce(code, name) \
    if (op == code)                 \
    __asm__ volatile("redux.sync." name " %0, %1, %2;" : "=r"(x) : "r"(x), "r"(mask))

__CL_FUNCTION uint __cl_reduced_lanes(uint x, uint mask, char op, bool is_signed) {
#if __CL_SM >= 80
    if (is_signed) {
        __cl_ptx_reduce('<', "min.s32");
        __cl_ptx_reduce('>', "max.s32");
    } else {
        __cl_ptx_reduce('<', "min.u32");
        __cl_ptx_reduce('>', "max.u32");
    }
    __cl_ptx_reduce('+', "add.u32");
    __cl_ptx_reduce('&', "and.b32");
    __cl_ptx_reduce('|', "or.b32");
    __cl_ptx_reduce('^', "xor.b32");
#endif
    return x;
}

// A barrier for some of a group's warps, which all run at once. `arrivals` starts as 0.
__CL_FUNCTION void __cl_warp_meet_others(volatile __local uint *arrivals, uint warps) {
    __cl_lanes_meet(~0u);
    mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    if (!__cl_get_warp_lane()) {
        uint last = atomic_inc(arrivals) | (warps - 1);
        while ((int)(*arrivals - last) <= 0) {
        }
    }
    mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    __cl_lanes_meet(~0u);
}

// A barrier that counts votes. Threads that have returned take no part.
__CL_FUNCTION int __cl_count_votes(__local ulong *scratch, bool vote) {
#if defined(__NV_CL_C_VERSION)
    int count;
    __asm__ volatile("{ .reg .pred p; setp.ne.s32 p, %1, 0; bar.red.popc.u32 %0, 0, p; }"
                     : "=r"(count)
                     : "r"((int)vote)
                     : "memory");
#else
    volatile __local int *total = (volatile __local int *)scratch;
    atomic_xchg(total, 0);
    __cl_group_meet();
    if (vote)
        atomic_inc(total);
    __cl_scratch_meet();
    int count = *total;
    __cl_scratch_meet();
#endif
    return count;
}

#define __cl_work_group_count(vote) __cl_count_votes(__cl_scratch, vote)

// On a device with no warps the whole group makes these calls, and some threads are not active.
__CL_FUNCTION NUMBER __cl_emulated_shuffle(__local ulong *scratch, bool is_active, NUMBER x,
                                           uint mask, uint lane) {
    volatile __local NUMBER *values = (volatile __local NUMBER *)scratch;
    values[__cl_item()] = is_active ? x : 0;
    __cl_scratch_meet();
    uint source = (__cl_item() & -32) + lane % 32;
    x = source < __cl_items() ? values[source] : 0;
    __cl_scratch_meet();
    return x;
}

__CL_FUNCTION uint __cl_emulated_votes(__local ulong *scratch, bool is_active, uint mask,
                                       int vote) {
    __local uchar *given = (__local uchar *)scratch;
    uint first = __cl_item() & -32, votes = 0;
    given[__cl_item()] = is_active && vote;
    __cl_scratch_meet();
    for (uint lane = 0; lane < min(32u, __cl_items() - first); lane++)
        votes |= (uint)given[first + lane] << lane;
    __cl_scratch_meet();
    return votes & mask;
}

#define __cl_emulated_active(scratch, is_active) __cl_emulated_votes(scratch, is_active, ~0u, 1)
#define __cl_emulated_meet(scratch, is_active, mask) __cl_group_meet()
#define __cl_emulated_meet_others(scratch, is_active, arrivals, warps) __cl_group_meet()
#define __cl_emulated_shuffle_toward(scratch, is_active, x, mask, direction, distance, width) \
    __cl_emulated_shuffle(scratch, is_active, x, mask, __cl_lane_toward(direction, distance, width))

// The same for a driver's sub-groups, all of whose lanes must make each call. They may take turns,
// so one can't wait for another but at a barrier.
#define __cl_lockstep_shuffle_toward(is_active, x, mask, direction, distance, width) \
    __cl_warp_shuffle_toward(x, mask, direction, distance, width)
#define __cl_lockstep_votes(is_active, mask, vote) __cl_warp_votes(mask, (is_active) && (vote))
#define __cl_lockstep_active(is_active) __cl_lockstep_votes(is_active, ~0u, 1)
#define __cl_lockstep_meet(is_active, mask) __cl_warp_meet(mask)
#define __cl_lockstep_meet_others(is_active, arrivals, warps) __cl_group_meet()
