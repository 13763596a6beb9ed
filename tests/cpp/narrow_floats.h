// The checks of half.cu and bfloat16.cu, which define the types One and Pair, NAMED, DOUBLED and
// DIGITS. The host computes in long double, and rounds once.
#include "toolkit.h"

const int BIAS = (1 << (15 - DIGITS)) - 1, INFINITE = (2 * BIAS + 1) << (DIGITS - 1);
const int UNIT = BIAS << (DIGITS - 1);

#ifdef __CUDACC__
#include <cuda/std/cmath>
#include <cuda/std/limits>

using Number = One;

__device__ One number(unsigned short bits) {
    return NAMED(__ushort_as_, )(bits);
}

// All NaNs count as one.
__device__ int bits_of(One x) {
    int bits = NAMED(__, _as_ushort)(x);
    return (bits & 0x7fff) > INFINITE ? 0x7fff : bits;
}

__device__ int bits_of(Pair x) {
    return bits_of(x.x) | bits_of(x.y) << 16;
}
#else
using Number = long double;

Number number(unsigned short bits) {
    int power = (bits & 0x7fff) >> (DIGITS - 1), fraction = bits % (1 << (DIGITS - 1));
    Number size = power > 2 * BIAS ? fraction ? NAN : INFINITY
                                   : ldexpl(fraction + (power ? 1 << (DIGITS - 1) : 0),
                                            std::max(power, 1) - BIAS - DIGITS + 1);
    return bits >> 15 ? -size : size;
}

int bits_of(Number x, char mode = 'n') {
    int sign = std::signbit(x) << 15;
    if (!std::isfinite(x))
        return x != x ? 0x7fff : sign | INFINITE;
    int power = std::max(x ? ilogbl(x) : -BIAS, 1 - BIAS);
    long bits =
        fabsl(whole(mode, ldexpl(x, DIGITS - 1 - power))) + ((power + BIAS - 1) << (DIGITS - 1));
    bool stays_finite = mode == 'z' || mode == (sign ? 'u' : 'd');
    return sign | std::min<long>(bits, INFINITE - stays_finite);
}

int pair(Number low, Number high) {
    return bits_of(low) | bits_of(high) << 16;
}

// An inexact sum gets an odd last bit, and so is never taken for a tie.
Number fused(Number a, Number b, Number c) {
    Number product = a * b, sum = product + c;
    Number rest = fabsl(product) > fabsl(c) ? product - sum + c : c - sum + product;
    bool is_even = same_bits<uint64_t>(sum) % 2 == 0;
    return std::isfinite(sum) && rest && is_even ? nextafterl(sum, rest * INFINITY) : sum;
}

Number larger(Number a, Number b) {
    return a == b && std::signbit(a) ? b : a == b ? a : fmaxl(a, b);
}

Number clamped(Number x) {
    return x > 0 ? fminl(x, 1) : 0;
}
#endif

#define ROUNDS(device, ...) CHECK(bits_of(device), bits_of(__VA_ARGS__))
#define PAIRS(device, ...) CHECK(bits_of(device), pair(__VA_ARGS__))

// Special values, any bits, or a number that is near 1.
__device__ Number operand(int n) {
    const int special[] = {0, 1, UNIT, INFINITE - 1, INFINITE, INFINITE + 1};
    unsigned bits = drawn(n), kind = bits >> 16 & 3;
    return number(kind == 0   ? special[(bits >> 20) % 6] | (bits & 0x8000)
                  : kind == 1 ? bits
                              : (bits & 0x8000) + UNIT - (4 << DIGITS) + bits % (8 << DIGITS));
}

KERNEL(arithmetic) {
    Number a = operand(0), b = operand(1), c = operand(2);
    ROUNDS(a + b, a + b), ROUNDS(a - b, a - b), ROUNDS(a * b, a * b), ROUNDS(a / b, a / b);
    ROUNDS(__hadd_rn(a, b), a + b), ROUNDS(__hsub_rn(a, b), a - b), ROUNDS(__hmul_rn(a, b), a * b);
    ROUNDS(-a, -a), ROUNDS(__habs(a), fabsl(a)), ROUNDS(__hfma(a, b, c), fused(a, b, c));
    ROUNDS(__hmax(a, b), larger(a, b)), ROUNDS(__hmin(a, b), -larger(-a, -b));
    ROUNDS(__hmax_nan(a, b), a != a || b != b ? NAN : larger(a, b));
    ROUNDS(__habs(__hadd_sat(a, b)), clamped(a + b));
    ROUNDS(__habs(__hfma_sat(a, b, c)), clamped(fused(a, b, c)));
    ROUNDS(__habs(__hfma_relu(a, b, c)), fused(a, b, c) <= 0 ? 0 : fused(a, b, c));
    SEE((a == b) + 2 * (a != b) + 4 * (a < b) + 8 * (a <= b) + 16 * (a > b) + 32 * (a >= b));
    CHECK(__hne(a, b), a < b || a > b), CHECK(__hequ(a, b), !(a < b || a > b));
    CHECK(__hltu(a, b) + 2 * __hgeu(a, b), !(a >= b) + 2 * !(a < b));
    CHECK(__hisnan(a), a != a), CHECK(__hisinf(a), std::isinf(a) ? a < 0 ? -1 : 1 : 0);
#ifdef __CUDACC__
    Pair p = NAMED(make_, 2)(a, b), q(c, a), r = NAMED(__halves2, 2)(b, c);
#endif
    PAIRS(p + q, a + c, b + a), PAIRS(p - q, a - c, b - a), PAIRS(p * q, a * c, b * a);
    PAIRS(p / q, a / c, b / a), PAIRS(-p, -a, -b), PAIRS(__habs2(p), fabsl(a), fabsl(b));
    PAIRS(__hfma2(p, q, r), fused(a, c, b), fused(b, a, c));
    PAIRS(__hmax2(p, q), larger(a, c), larger(b, a));
    PAIRS(__hmin2(p, q), -larger(-a, -c), -larger(-b, -a));
    PAIRS(__hlt2(p, q), a < c, b < a), PAIRS(__hisnan2(p), a != a, b != b);
    CHECK(__hge2_mask(p, q), (a >= c) * 0xffffU + (b >= a) * 0xffff0000);
    CHECK(p > q, a > c && b > a), CHECK(p != q, a != c && b != a);
    PAIRS(__lowhigh2highlow(p), b, a), PAIRS(NAMED(__lows2, 2)(p, q), a, c);
    PAIRS(NAMED(__highs2, 2)(p, q), b, a), PAIRS(NAMED(__high2, 2)(p), b, b);
    CHECK(__high2float(p), (float)b), CHECK(NAMED(__, 22float2)(p).x, (float)a);
    PAIRS(++r, b + 1, c + 1), PAIRS(q *= p, c * a, a * b), ROUNDS((c--, c), c - 1);
}

// The results are narrow too, so they have been rounded.
KERNEL(functions_of_cuda_std) {
    Number a = operand(0), b = operand(1), near = number(UNIT + self());
    ROUNDS(cuda::std::abs(a), fabsl(a)), ROUNDS(cuda::std::floor(a), floorl(a));
    ROUNDS(cuda::std::sqrt(near), sqrtl(near)), ROUNDS(cuda::std::ldexp(near, -3), near / 8);
    ROUNDS(cuda::std::copysign(a, -near), -fabsl(a));
    ROUNDS(cuda::std::fmax(a, near), fmaxl(a, near));
    ROUNDS(cuda::std::nextafter(near, -near), nextafterf(near, -near)); // A float's step is lost.
    CHECK(sizeof cuda::std::exp(a) + sizeof cuda::std::pow(a, b), size_t(4));
    CHECK(cuda::std::sqrt(2.f + self()), sqrtf(2.f + self()));
}

// Each comparison has four forms, which here give bits of one number.
#define COMPARES(name, ...)                                                                \
    CHECK(__h##name(a, b) + 2 * __hb##name##2(p, q) + (__h##name##2_mask(p, q) & 0x40004), \
          forms(a, b, c, [](Number x, Number y) { return __VA_ARGS__; })),                 \
        PAIRS(                                                                             \
            __h##name##2(p, q), [](Number x, Number y) { return __VA_ARGS__; }(a, b),      \
            [](Number x, Number y) { return __VA_ARGS__; }(b, c))

#ifndef __CUDACC__
template <class F> unsigned forms(Number a, Number b, Number c, F holds) {
    return 5 * holds(a, b) + 2 * (holds(a, b) && holds(b, c)) + 0x40000 * holds(b, c);
}

Number larger_or_nan(Number a, Number b) {
    return a != a || b != b ? NAN : larger(a, b);
}
#endif

KERNEL(named_forms) {
    Number a = operand(0), b = operand(1), c = operand(2);
#ifdef __CUDACC__
    Pair p(a, b), q(b, c);
#endif
    COMPARES(eq, x == y), COMPARES(ne, x < y || x > y), COMPARES(lt, x < y), COMPARES(le, x <= y);
    COMPARES(gt, x > y), COMPARES(ge, x >= y), COMPARES(equ, !(x < y || x > y));
    COMPARES(neu, x != y), COMPARES(ltu, !(x >= y)), COMPARES(leu, !(x > y));
    COMPARES(gtu, !(x <= y)), COMPARES(geu, !(x < y));
    ROUNDS(__hadd(a, b), a + b), ROUNDS(__hsub(a, b), a - b), ROUNDS(__hmul(a, b), a * b);
    ROUNDS(__hdiv(a, b), a / b), ROUNDS(__hneg(a), -a), PAIRS(__hneg2(p), -a, -b);
    PAIRS(__hadd2(p, q), a + b, b + c), PAIRS(__hadd2_rn(p, q), a + b, b + c);
    PAIRS(__hsub2(p, q), a - b, b - c), PAIRS(__hsub2_rn(p, q), a - b, b - c);
    PAIRS(__hmul2(p, q), a * b, b * c), PAIRS(__hmul2_rn(p, q), a * b, b * c);
    PAIRS(__h2div(p, q), a / b, b / c), ROUNDS(__hmin_nan(a, b), -larger_or_nan(-a, -b));
    PAIRS(__hmax2_nan(p, q), larger_or_nan(a, b), larger_or_nan(b, c));
    PAIRS(__hmin2_nan(p, q), -larger_or_nan(-a, -b), -larger_or_nan(-b, -c));
    ROUNDS(__habs(__hsub_sat(a, b)), clamped(a - b)),
        ROUNDS(__habs(__hmul_sat(a, b)), clamped(a * b));
    PAIRS(__habs2(__hadd2_sat(p, q)), clamped(a + b), clamped(b + c));
    PAIRS(__habs2(__hsub2_sat(p, q)), clamped(a - b), clamped(b - c));
    PAIRS(__habs2(__hmul2_sat(p, q)), clamped(a * b), clamped(b * c));
    ROUNDS(__habs(__hfma2_sat(p, q, p).y), clamped(fused(b, c, b)));
    ROUNDS(__habs(__hfma2_relu(p, q, p).y), fused(b, c, b) <= 0 ? 0 : fused(b, c, b));
    PAIRS(__hcmadd(Pair(self() % 8, 2), Pair(3, -5), Pair(7, 11)), self() % 8 * 3 + 17,
          17 - self() % 8 * 5);
    PAIRS(h2ceil(p), ceill(a), ceill(b)), PAIRS(h2rint(p), rintl(a), rintl(b));
    PAIRS(h2trunc(p), truncl(a), truncl(b)), PAIRS(NAMED(__low2, 2)(p), a, a);
    ROUNDS(NAMED(__low2, )(p), a), ROUNDS(NAMED(__high2, )(p), b), CHECK(__low2float(p), (float)a);
    CHECK(NAMED(__, 2float)(a), (float)a), ROUNDS(NAMED(__float2, )(1.f / self()), 1.f / self());
    PAIRS(NAMED(__float2, 2_rn)(self() / 7.f), self() / 7.f, self() / 7.f);
    PAIRS(NAMED(__float22, 2_rn)({self() / 7.f, -1}), self() / 7.f, -1);
    CHECK(NAMED(__, _as_short)(NAMED(__short_as_, )(-self())), (short)-self());
}

// Many products are ties here, which a tiny addend decides.
KERNEL(fused_ties) {
    Digest digest;
    for (int i = 0; i < 300; i++) {
        unsigned long long bits = drawn(i);
        Number a = number(UNIT + bits % 64 * (1 << DIGITS) / 64),
               b = number(UNIT + bits / 64 % 999);
        Number c = i % 2 ? operand(i + 500) : number(bits >> 32 & 0x8007);
        digest.add(EITHER(bits_of(__hfma(a, b, c)), bits_of(fused(a, b, c))));
    }
    SEE(digest.value);
}

#define FROM(name, x, suffix, mode) ROUNDS(NAMED(name, suffix)(x), x, mode)
#define TO(T, name, mode) CHECK(NAMED(__, name)(a), saturated<T>(whole(mode, a)))
#define IN_MODE(suffix, mode)                                                               \
    FROM(__float2, f, suffix, mode), FROM(__short2, (short)n, suffix, mode),                \
        FROM(__ushort2, (unsigned short)n, suffix, mode),                                   \
        TO(unsigned long long, 2ull##suffix, mode), FROM(__int2, (int)n, suffix, mode),     \
        FROM(__uint2, (unsigned)n, suffix, mode), FROM(__ll2, n, suffix, mode),             \
        FROM(__ull2, (unsigned long long)n, suffix, mode), TO(short, 2short##suffix, mode), \
        TO(unsigned short, 2ushort##suffix, mode), TO(int, 2int##suffix, mode),             \
        TO(unsigned, 2uint##suffix, mode), TO(long long, 2ll##suffix, mode)

KERNEL(conversions) {
    Number a = operand(0);
    // These are often at a tie, or just beside one.
    double tie = 1 + (self() % 8) / (double)(1 << DIGITS), nudge = self() / 8 % 3 - 1;
    float f = self() % 5 ? (float)a * (float)(tie + nudge / (1 << 23)) : (float)(int)drawn(1);
    double d = (float)a * (tie + nudge / (1LL << 45));
    long long n = self() % 2 ? (long long)drawn(2) >> self() / 3
                             : (long long)(tie * (1LL << (self() / 4 + 10))) + (int)nudge;
    IN_MODE(_rn, 'n'), IN_MODE(_rz, 'z'), IN_MODE(_ru, 'u'), IN_MODE(_rd, 'd');
    ROUNDS(One(f), f), ROUNDS(One(d), d),
        ROUNDS(NAMED(__double2, )(tie + nudge * 1e-12), tie + nudge * 1e-12);
    ROUNDS(One(n), n), ROUNDS(a = (int)n, (int)n), a = operand(3);
    PAIRS(NAMED(__floats2, 2_rn)(f, -f / 3), f, -f / 3);
    SEE((float)a), SEE((bool)a), CHECK((int)a, saturated<int>(truncl(a)));
    CHECK((unsigned char)a, saturated<unsigned char>(truncl(a)));
    TO(signed char, 2char_rz, 'z'), TO(unsigned char, 2uchar_rz, 'z');
}

// A result may be a neighbour of the right one.
#define MATH(name, ...)                                      \
    NEAR(int, 1, bits_of(h##name(a)), bits_of(__VA_ARGS__)), \
        CHECK(bits_of(h2##name(Pair(-a, a)).y) == bits_of(h##name(a)), true)

KERNEL(math) {
    Number a = operand(0);
    double x = (float)a;
    ROUNDS(hceil(a), ceill(a)), ROUNDS(hfloor(a), floorl(a)), ROUNDS(hrint(a), rintl(a));
    ROUNDS(htrunc(a), truncl(a)), PAIRS(h2floor(Pair(a, -a)), floorl(a), floorl(-a));
    MATH(sqrt, sqrt(x)), MATH(rsqrt, 1 / sqrt(x)), MATH(rcp, 1 / x), MATH(tanh, tanh(x));
    MATH(exp, exp(x)), MATH(exp2, exp2(x)), MATH(exp10, exp10(x));
    MATH(log, log(x)), MATH(log2, log2(x)), MATH(log10, log10(x));
    x = (float)(a = number(UNIT - self() * 3));
    ROUNDS(DOUBLED(a).x, a), ROUNDS(DOUBLED(a).y, a);
    MATH(sin, sin(x)), MATH(cos, cos(x)), MATH(tanh_approx, tanh(x));
}

#ifdef __CUDACC__
__device__ __align__(4) One sums[2][4];
__device__ Pair pair_sums[2];
#endif

KERNEL(threads) {
    int t = threadIdx.x, lane = t % 32;
#ifdef __CUDACC__
    static_assert(sizeof(One) == 2 && alignof(One) == 2 && sizeof(Pair) == 4 && alignof(Pair) == 4);
    __shared__ __align__(4) One counts[2];
    One a = t, *ours = sums[blockIdx.x];
    Pair p(a, -a);
    if (t < 3)
        ours[t] = counts[t % 2] = 0, pair_sums[blockIdx.x] = Pair(0, 0);
    __syncthreads();
    atomicAdd(ours + t % 3, One(t % 3 + 1)), atomicAdd(counts + t % 2, One(0.5f + t % 2));
    atomicAdd(pair_sums + blockIdx.x, Pair(1, -2));
    __syncthreads();
    volatile One kept;
    One copy;
    kept = a;
    copy = kept; // Both go through the raw type.
#endif
    ROUNDS(copy, t);
    CHECK(bits_of(cuda::std::numeric_limits<One>::max()), INFINITE - 1);
    CHECK(bits_of(cuda::std::numeric_limits<One>::lowest()), 0x8000 + INFINITE - 1);
    ROUNDS(cuda::std::numeric_limits<One>::epsilon(), ldexpl(1, 1 - DIGITS));
    ROUNDS(__ldcg(ours + t % 3), 32 * (t % 3 + 1)), ROUNDS(counts[t % 2], 24 + t % 2 * 48);
    PAIRS(__ldcv(pair_sums + blockIdx.x), 96, -192);
    ROUNDS(__shfl_xor_sync(~0U, a, 5), t ^ 5),
        ROUNDS(__shfl_up_sync(~0U, a, 2), lane < 2 ? t : t - 2);
    PAIRS(__shfl_sync(~0U, p, 3, 8), t / 8 * 8 + 3, -(t / 8 * 8 + 3));
}
