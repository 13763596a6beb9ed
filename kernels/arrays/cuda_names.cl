/* CUDA C's names for snippets. python/anygpu/_dialect.py picks the lines that a snippet needs, and
 * makes up those for the functions of floats, such as sqrtf, and for make_float4 and its kin. */

#define __device__
#define __host__
#define __forceinline__ inline
#define __restrict__ restrict

#define __expf(x) native_exp((float)(x))
#define __exp10f(x) native_exp10((float)(x))
#define __logf(x) native_log((float)(x))
#define __log2f(x) native_log2((float)(x))
#define __log10f(x) native_log10((float)(x))
#define __sinf(x) native_sin((float)(x))
#define __cosf(x) native_cos((float)(x))
#define __tanf(x) native_tan((float)(x))
#define __powf(x, y) native_powr((float)(x), (float)(y))
#define __fdividef(x, y) native_divide((float)(x), (float)(y))
#define __saturatef(x) fmin(fmax((float)(x), 0.0f), 1.0f)
#define nearbyintf(x) rint((float)(x))
#define ldexpf(x, n) ldexp((float)(x), (int)(n))

#define __float_as_int(x) as_int((float)(x))
#define __float_as_uint(x) as_uint((float)(x))
#define __int_as_float(x) as_float((int)(x))
#define __uint_as_float(x) as_float((uint)(x))
#define __double_as_longlong(x) as_long((double)(x))
#define __longlong_as_double(x) as_double((long)(x))
#define __popc(x) ((int)popcount((uint)(x)))
#define __popcll(x) ((int)popcount((ulong)(x)))
#define __clz(x) ((int)clz((uint)(x)))
#define __clzll(x) ((int)clz((ulong)(x)))
#define __mulhi(x, y) mul_hi((int)(x), (int)(y))
#define __umulhi(x, y) mul_hi((uint)(x), (uint)(y))
#define __ldg(p) (*(p))

#define atomicAdd(p, x) atomic_add(p, x)
#define atomicSub(p, x) atomic_sub(p, x)
#define atomicMin(p, x) atomic_min(p, x)
#define atomicMax(p, x) atomic_max(p, x)
#define atomicAnd(p, x) atomic_and(p, x)
#define atomicOr(p, x) atomic_or(p, x)
#define atomicXor(p, x) atomic_xor(p, x)
#define atomicExch(p, x) atomic_xchg(p, x)
#define atomicCAS(p, old, x) atomic_cmpxchg(p, old, x)

#define int8_t char
#define uint8_t uchar
#define int16_t short
#define uint16_t ushort
#define int32_t int
#define uint32_t uint
#define int64_t long
#define uint64_t ulong
