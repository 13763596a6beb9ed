/* Stands in for built-in functions that drivers get wrong. `enable_if` makes these the better
 * overloads. functions_to_mend in src/lang/emit/native.c lists them. */
// clang-format off
#if __OPENCL_C_VERSION__ >= 120 /* Older ones have no static functions. */
#define __AG_PLAIN static inline __attribute__((overloadable, unused))
#define __AG_BETTER __AG_PLAIN __attribute__((enable_if(1, "")))
#define __AG_OF_WIDTH(DO, n) DO(int##n) DO(long##n)
#define __AG_EACH_SIGNED(DO) \
    __AG_OF_WIDTH(DO, ) __AG_OF_WIDTH(DO, 2) __AG_OF_WIDTH(DO, 3) \
    __AG_OF_WIDTH(DO, 4) __AG_OF_WIDTH(DO, 8) __AG_OF_WIDTH(DO, 16)

/* abs and abs_diff are unsigned, so their top bit may be set. Compilers assume that it isn't. */
#define __AG_ABS_DIFF(T) __AG_BETTER u##T abs_diff(T x, T y) { return as_u##T(max(x, y)) - as_u##T(min(x, y)); }
#define __AG_ABS(T) __AG_BETTER u##T abs(T x) { return abs_diff(x, (T)0); }

#if defined(__NV_CL_C_VERSION) || defined(__AMDGCN__)
__AG_EACH_SIGNED(__AG_ABS)
#endif

#ifdef POCL_DEVICE_ADDRESS_BITS
__AG_EACH_SIGNED(__AG_ABS_DIFF)
__AG_EACH_SIGNED(__AG_ABS)

/* One lane with a huge angle spoils the small ones, so such a vector goes in two parts. */
#define __AG_ANGLE(f, T, low, high) \
    __AG_PLAIN T __ag_whole_##f(T x) { return f(x); } \
    __AG_BETTER T f(T x) { return all(fabs(x) < 0x1p23f) ? __ag_whole_##f(x) : (T)(f(x.low), f(x.high)); }
#define __AG_SINCOS(T, space) __AG_BETTER T sincos(T x, space T *other) { *other = cos(x); return sin(x); }
#if __OPENCL_C_VERSION__ >= 300 && defined(__opencl_c_generic_address_space)
#define __AG_GENERIC_SINCOS(T) __AG_SINCOS(T, __generic)
#else
#define __AG_GENERIC_SINCOS(T)
#endif
#define __AG_ANGLES(T, low, high) \
    __AG_ANGLE(sin, T, low, high) __AG_ANGLE(cos, T, low, high) __AG_ANGLE(tan, T, low, high) \
    __AG_BETTER T half_sin(T x) { return sin(x); } \
    __AG_BETTER T half_cos(T x) { return cos(x); } \
    __AG_BETTER T half_tan(T x) { return tan(x); } \
    __AG_SINCOS(T, __private) __AG_SINCOS(T, __local) __AG_SINCOS(T, __global) __AG_GENERIC_SINCOS(T)
__AG_ANGLES(float2, x, y) __AG_ANGLES(float3, xy, z) __AG_ANGLES(float4, lo, hi)
__AG_ANGLES(float8, lo, hi) __AG_ANGLES(float16, lo, hi)

/* With AVX-512, PoCL 3.1's are wrong for eight doubles at a time. */
#ifdef cl_khr_fp64
#define __AG_IN_HALVES(f, Second) \
    __AG_BETTER double8 f(double8 x, Second##8 y) { return (double8)(f(x.lo, y.lo), f(x.hi, y.hi)); } \
    __AG_BETTER double16 f(double16 x, Second##16 y) { return (double16)(f(x.lo, y.lo), f(x.hi, y.hi)); }
__AG_IN_HALVES(pow, double) __AG_IN_HALVES(powr, double) __AG_IN_HALVES(pown, int) __AG_IN_HALVES(rootn, int)
__AG_IN_HALVES(fmod, double) __AG_IN_HALVES(remainder, double)
#endif
#endif
#endif
