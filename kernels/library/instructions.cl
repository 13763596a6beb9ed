// Instructions of NVIDIA's cards that CUDA's intrinsics stand for, and that OpenCL C has no name
// for. The headers in kernels/cuda_on_opencl/ do without them on other devices.

// ---- Cache hints ----

__CL_FUNCTION bool __cl_takes_hints(const __global void *p) {
    return __CL_SM > 0;
}

__CL_FUNCTION bool __cl_takes_hints(const __local void *p) {
    return false;
}

__CL_FUNCTION bool __cl_takes_hints(const __constant void *p) {
    return false;
}

__CL_FUNCTION bool __cl_takes_hints(const void *p) {
    return false;
}

#define __cl_ptx_load(code, name)                                        \
    if (hint == code && bytes == 1)                                      \
        __asm__ volatile("ld.global." name ".u8 %0, [%1];"               \
                         : "=r"(w[0])                                    \
                         : "l"(address)                                  \
                         : "memory");                                    \
    if (hint == code && bytes == 2)                                      \
        __asm__ volatile("ld.global." name ".u16 %0, [%1];"              \
                         : "=r"(w[0])                                    \
                         : "l"(address)                                  \
                         : "memory");                                    \
    if (hint == code && bytes == 4)                                      \
        __asm__ volatile("ld.global." name ".u32 %0, [%1];"              \
                         : "=r"(w[0])                                    \
                         : "l"(address)                                  \
                         : "memory");                                    \
    if (hint == code && bytes == 8)                                      \
        __asm__ volatile("ld.global." name ".v2.u32 {%0, %1}, [%2];"     \
                         : "=r"(w[0]), "=r"(w[1])                        \
                         : "l"(address)                                  \
                         : "memory");                                    \
    if (hint == code && bytes == 16)                                     \
    __asm__ volatile("ld.global." name ".v4.u32 {%0, %1, %2, %3}, [%4];" \
                     : "=r"(w[0]), "=r"(w[1]), "=r"(w[2]), "=r"(w[3])    \
                     : "l"(address)                                      \
                     : "memory")

#define __cl_ptx_store(code, name)                                                                 \
    if (hint == code && bytes == 1)                                                                \
        __asm__ volatile("st.global." name ".u8 [%0], %1;" ::"l"(address), "r"(w[0]) : "memory");  \
    if (hint == code && bytes == 2)                                                                \
        __asm__ volatile("st.global." name ".u16 [%0], %1;" ::"l"(address), "r"(w[0]) : "memory"); \
    if (hint == code && bytes == 4)                                                                \
        __asm__ volatile("st.global." name ".u32 [%0], %1;" ::"l"(address), "r"(w[0]) : "memory"); \
    if (hint == code && bytes == 8)                                                                \
        __asm__ volatile("st.global." name ".v2.u32 [%0], {%1, %2};" ::"l"(address), "r"(w[0]),    \
                         "r"(w[1])                                                                 \
                         : "memory");                                                              \
    if (hint == code && bytes == 16)                                                               \
    __asm__ volatile("st.global." name ".v4.u32 [%0], {%1, %2, %3, %4};" ::"l"(address),           \
                     "r"(w[0]), "r"(w[1]), "r"(w[2]), "r"(w[3])                                    \
                     : "memory")

__CL_FUNCTION void __cl_hinted_load(char hint, uint bytes, ulong address, uint *w) {
#if __CL_SM
    __cl_ptx_load('a', "ca");
    __cl_ptx_load('g', "cg");
    __cl_ptx_load('s', "cs");
    __cl_ptx_load('v', "cv");
    __cl_ptx_load('l', "lu");
#endif
}

__CL_FUNCTION void __cl_hinted_store(char hint, uint bytes, ulong address, uint *w) {
#if __CL_SM
    __cl_ptx_store('g', "cg");
    __cl_ptx_store('s', "cs");
    __cl_ptx_store('b', "wb");
    __cl_ptx_store('t', "wt");
#endif
}

// ---- Arithmetic that names its rounding; CUDA's rounding.h explains the letters ----

__CL_FUNCTION bool __cl_device_rounds(char mode, char op) {
#if defined(__NV_CL_C_VERSION)
    return true;
#elif defined(__FAST_RELAXED_MATH__)
    return mode == 'n' && op != '/' && op != 'q';
#else
    return mode == 'n';
#endif
}

#define __cl_ptx_rounded(code, name, kind)                                    \
    if (mode == code && op == '+')                                            \
        __asm__("add." name " %0, %1, %2;" : "=" kind(a) : kind(a), kind(b)); \
    if (mode == code && op == '*')                                            \
        __asm__("mul." name " %0, %1, %2;" : "=" kind(a) : kind(a), kind(b)); \
    if (mode == code && op == '/')                                            \
        __asm__("div." name " %0, %1, %2;" : "=" kind(a) : kind(a), kind(b)); \
    if (mode == code && op == 'q')                                            \
        __asm__("sqrt." name " %0, %1;" : "=" kind(a) : kind(a));             \
    if (mode == code && op == 'f')                                            \
    __asm__("fma." name " %0, %1, %2, %3;" : "=" kind(a) : kind(a), kind(b), kind(c))

// Elsewhere a sum or a product is an fma, so that it is never fused with a neighbour. Fast math
// would rearrange even that, unless the values are volatile. Intel's compiler simplifies such an
// fma and then fuses it, but heeds the pragma.
__CL_FUNCTION REAL __cl_rounded(char mode, char op, REAL a, REAL b, REAL c) {
#if defined(__NV_CL_C_VERSION)
    __cl_ptx_rounded('n', "rn.SUFFIX", "REGISTER");
    __cl_ptx_rounded('z', "rz.SUFFIX", "REGISTER");
    __cl_ptx_rounded('u', "rp.SUFFIX", "REGISTER");
    __cl_ptx_rounded('d', "rm.SUFFIX", "REGISTER");
    return a;
#elif defined(__FAST_RELAXED_MATH__)
    volatile REAL x = a, y = b, z = c;
    x = op == '+' ? x + y : op == '*' ? x * y : fma(x, y, z);
    return x;
#elif defined(cl_intel_subgroups)
#pragma OPENCL FP_CONTRACT OFF
    return op == '/'   ? a / b
           : op == 'q' ? sqrt(a)
           : op == '+' ? a + b
           : op == '*' ? a * b
                       : fma(a, b, c);
#else
    return op == '/'   ? a / b
           : op == 'q' ? sqrt(a)
           : op == '+' ? fma(a, (REAL)1, b)
                       : fma(a, b, op == '*' ? -(REAL)0 : c);
#endif
}

// ---- Integers ----

#define __cl_has_dot() (__CL_SM >= 61)

__CL_FUNCTION uint __cl_dot_bytes(uint a, uint b, uint c, bool is_signed) {
#if __CL_SM >= 61
    if (is_signed)
        __asm__("dp4a.s32.s32 %0, %1, %2, %3;" : "=r"(c) : "r"(a), "r"(b), "r"(c));
    else
        __asm__("dp4a.u32.u32 %0, %1, %2, %3;" : "=r"(c) : "r"(a), "r"(b), "r"(c));
#endif
    return c;
}

__CL_FUNCTION uint __cl_permuted_bytes(uint low, uint high, uint selector) {
    uint result = 0;
#if defined(__NV_CL_C_VERSION)
    __asm__("prmt.b32 %0, %1, %2, %3;"
            : "=r"(result)
            : "r"(low), "r"(high), "r"(selector & 0x7777));
#else
#pragma unroll
    for (int i = 0; i < 4; i++)
        result |= (upsample(high, low) >> 8 * (selector >> 4 * i & 7) & 255) << 8 * i;
#endif
    return result;
}

__CL_FUNCTION uint __cl_reversed_bits(uint x) {
#if defined(__NV_CL_C_VERSION)
    __asm__("brev.b32 %0, %1;" : "=r"(x) : "r"(x));
    return x;
#else
    x = (x & 0x55555555) << 1 | (x >> 1 & 0x55555555);
    x = (x & 0x33333333) << 2 | (x >> 2 & 0x33333333);
    x = (x & 0x0f0f0f0f) << 4 | (x >> 4 & 0x0f0f0f0f);
    return x << 24 | (x & 0xff00) << 8 | (x >> 8 & 0xff00) | x >> 24;
#endif
}

// ---- Waiting and stopping ----

// CUDA allows a sleep to take no time.
__CL_FUNCTION void __cl_sleep(uint nanoseconds) {
#if __CL_SM >= 70
    __asm__ volatile("nanosleep.u32 %0;" ::"r"(nanoseconds));
#endif
}

// No instruction, but a place that the compiler must have all of a warp's ways lead through.
__CL_FUNCTION void __cl_rejoin(void) {
#ifdef __AMDGCN__
    __builtin_amdgcn_wave_barrier();
#endif
}

// Elsewhere a trap would end the whole process.
__CL_FUNCTION void __cl_trap(void) {
#if defined(__NV_CL_C_VERSION)
    __asm__ volatile("trap;");
#else
    printf("__trap() was reached\n");
#endif
}
