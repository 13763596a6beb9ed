/* Stands in for built-in functions that PoCL gets wrong. `enable_if` makes these the better
 * overloads. The names are those of `mended` in src/lang/emit/native.c. */
// clang-format off
#ifdef POCL_DEVICE_ADDRESS_BITS
#define __AG_PLAIN static inline __attribute__((overloadable, unused))
#define __AG_BETTER __AG_PLAIN __attribute__((enable_if(1, "")))

/* These are unsigned, and so never overflow. PoCL's overflow as signed. */
#define __AG_MAGNITUDES(T) \
    __AG_BETTER u##T abs_diff(T x, T y) { return as_u##T(max(x, y)) - as_u##T(min(x, y)); } \
    __AG_BETTER u##T abs(T x) { return abs_diff(x, (T)0); }
#define __AG_OF_WIDTH(n) __AG_MAGNITUDES(int##n) __AG_MAGNITUDES(long##n)
__AG_OF_WIDTH() __AG_OF_WIDTH(2) __AG_OF_WIDTH(3) __AG_OF_WIDTH(4) __AG_OF_WIDTH(8) __AG_OF_WIDTH(16)

/* One lane with a huge angle spoils the small ones, so such a vector goes in two parts. */
#define __AG_ANGLE(f, T, low, high) \
    __AG_PLAIN T __ag_whole_##f(T x) { return f(x); } \
    __AG_BETTER T f(T x) { return all(fabs(x) < 0x1p23f) ? __ag_whole_##f(x) : (T)(f(x.low), f(x.high)); }
#define __AG_SINCOS(T, space) __AG_BETTER T sincos(T x, space T *other) { *other = cos(x); return sin(x); }
#define __AG_ANGLES(T, low, high) \
    __AG_ANGLE(sin, T, low, high) __AG_ANGLE(cos, T, low, high) __AG_ANGLE(tan, T, low, high) \
    __AG_BETTER T half_sin(T x) { return sin(x); } \
    __AG_BETTER T half_cos(T x) { return cos(x); } \
    __AG_BETTER T half_tan(T x) { return tan(x); } \
    __AG_SINCOS(T, __private) __AG_SINCOS(T, __local) __AG_SINCOS(T, __global)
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
