// The math functions that OpenCL has too, at ordinary and at special arguments.
#include "toolkit.h"

#include <bit>
#include <cmath>

// The first 64 threads have every pair of special sizes, and the others any up to 4.
template <class T> __device__ T argument(int n) {
    const T special[] = {0, 1, 0.5, 1.5, 2.5, 3, INFINITY, NAN};
    unsigned long long bits = drawn(n);
    T size = self() < 64 ? special[self() >> 3 * n & 7] : (T)(bits >> 40) / (1 << 22);
    return bits & 1 ? -size : size;
}

// The errors are OpenCL's limits, and one more for the host's rounding. Adding 0 drops a zero's
// sign, which AMD's expm1 and log1p lose.
#define WITHIN(ulps, name, arguments, ...)                                   \
    NEAR(float, ulps, name##f arguments(float) + 0, __VA_ARGS__(float) + 0), \
        NEAR(double, ulps, name arguments(double) + 0, __VA_ARGS__(double) + 0)
#define X(T) (argument<T>(0))
#define X_Y(T) (argument<T>(0), argument<T>(1))
#define X_N(T) (argument<T>(0), self() - 96)
#define LIKE_C(ulps, name, arguments) WITHIN(ulps, name, arguments, name##l arguments)

KERNEL(of_one_number) {
    LIKE_C(5, acos, X), LIKE_C(5, asin, X), LIKE_C(6, atan, X), LIKE_C(5, acosh, X);
    LIKE_C(5, asinh, X), LIKE_C(6, atanh, X), LIKE_C(5, cos, X), LIKE_C(5, sin, X);
    LIKE_C(6, tan, X), LIKE_C(5, cosh, X), LIKE_C(5, sinh, X), LIKE_C(6, tanh, X);
    LIKE_C(4, exp, X), LIKE_C(4, exp2, X), LIKE_C(4, exp10, X), LIKE_C(4, expm1, X);
    LIKE_C(4, log, X), LIKE_C(4, log2, X), LIKE_C(4, log10, X), LIKE_C(3, log1p, X);
    LIKE_C(3, cbrt, X), LIKE_C(17, erf, X), LIKE_C(17, erfc, X), LIKE_C(17, tgamma, X);
    WITHIN(3, rsqrt, X, 1 / sqrtl X);
    NEAR(float, 9, lgammaf(self() + 4.5f), lgammal(self() + 4.5));
    NEAR(double, 9, lgamma(self() + 4.5), lgammal(self() + 4.5));
}

#define SAME(name, arguments) SEE(name##f arguments(float)), SEE(name arguments(double))
#define FINITE(T) (item(self()) / (T)4)

KERNEL(exact) {
    SAME(ceil, X), SAME(floor, X), SAME(trunc, X), SEE(roundf X(float) + 0),
        SEE(round X(double) + 0), SAME(rint, X);
    SAME(nearbyint, X), SAME(logb, X), SAME(fabs, X), SAME(sqrt, X);
    SAME(lrint, FINITE), SAME(llrint, FINITE), SAME(lround, FINITE), SAME(llround, FINITE);
    SAME(ldexp, X_N), SAME(scalbn, X_N), SAME(scalbln, X_N);
    SAME(fdim, X_Y), SAME(fmod, X_Y), SAME(remainder, X_Y), SAME(nextafter, X_Y);
    SEE(copysignf(2, FINITE(float))), SEE(copysign(argument<double>(0), -1.0));
    SEE(fminf X_Y(float) + 0.f), SEE(fmaxf X_Y(float) + 0.f), SEE(fmin X_Y(double) + 0.0);
    SEE(fmaf(argument<float>(0), argument<float>(1), 0.1f));
    float x = argument<float>(0);
    double y = argument<double>(1);
    CHECK(!__isnanf(x) + 2 * !__isinff(x) + 4 * !__finitef(x) + 8 * !__signbitf(FINITE(float)),
          !std::isnan(x) + 2 * !std::isinf(x) + 4 * !std::isfinite(x) + 8 * (item(self()) >= 0));
    CHECK(!__isnan(y) + 2 * !__isinf(y) + 4 * !__finite(y) + 8 * !__signbit(FINITE(double)),
          !std::isnan(y) + 2 * !std::isinf(y) + 4 * !std::isfinite(y) + 8 * (item(self()) >= 0));
    SEE(std::isgreater(x, y) + 2 * std::isgreaterequal(x, y) + 4 * std::islessequal(x, y) +
        8 * std::islessgreater(x, y));
    CHECK(ilogbf(x), x && x == x ? ilogbf(x) : INT32_MIN),
        CHECK(ilogb(y), y && y == y ? ilogb(y) : INT32_MIN);
    CHECK(llrintf(x), saturated<long long>(rintf(x))), CHECK(lrint(y), saturated<long>(rint(y)));
    CHECK(std::bit_cast<int>(FINITE(float)), same_bits<int>(FINITE(float)));
}

KERNEL(of_two_numbers_or_with_two_results) {
    LIKE_C(7, atan2, X_Y), LIKE_C(5, hypot, X_Y), LIKE_C(17, pow, X_Y);
    int power = 0;
    float narrow, other;
    double wide, another;
    SEE(frexpf(FINITE(float), &power)), SEE(power), SEE(frexp(FINITE(double), &power)), SEE(power);
    SEE(modff(argument<float>(0), &narrow)), SEE(narrow), SEE(modf(argument<double>(0), &wide)),
        SEE(wide);
    SEE(remquof(FINITE(float), 3, &power)), SEE(power % 8);
    // These are far from the zeros of sines and cosines.
    const float x = (self() + 20) / 512.f;
    NEAR(float, 5, sinpif(x), sinl(M_PIl * x)), NEAR(double, 5, sinpi(+x + 0.0), sinl(M_PIl * x));
    NEAR(float, 5, cospif(x), cosl(M_PIl * x)), NEAR(double, 5, cospi(+x + 0.0), cosl(M_PIl * x));
    NEAR(double, 5, (sincos(x + 0.0, &wide, &another), wide), sinl(x)),
        NEAR(double, 5, another, cosl(x));
    NEAR(double, 5, (sincospi(x + 0.0, &wide, &another), wide), sinl(M_PIl * x)),
        NEAR(double, 5, another, cosl(M_PIl * x));
    NEAR(float, 5, (sincospif(x, &narrow, &other), narrow), sinl(M_PIl * x)),
        NEAR(float, 5, other, cosl(M_PIl * x));
    NEAR(float, 3, fdividef(x, 3), x / 3), CHECK(fdivide(x, 3), x / 3.0);
    NEAR(float, 99, jnf(2, x), jnl(2, x)), NEAR(float, 99, ynf(2, x), ynl(2, x));
    // The fast ones need only be the right function.
#define FAST(device, ...) NEAR(float, 9999, device, __VA_ARGS__)
    FAST(__expf(x), expl(x)), FAST(__exp10f(x), exp10l(x)), FAST(__powf(x, 3), powl(x, 3));
    FAST(__logf(x), logl(x)), FAST(__log2f(x), log2l(x)), FAST(__log10f(x), log10l(x));
    FAST(__sinf(x), sinl(x)), FAST(__tanf(x), tanl(x)), FAST(__fdividef(x, 3), x / 3);
    FAST((__sincosf(x, &narrow, &other), narrow), sinl(x)), FAST(other, cosl(x));
    FAST(__tanhf(x), tanhl(x)), FAST(__tanhf(-x / 4), tanhl(-x / 4));
}

CASE(host_compilers_built_ins) {
    float x = hidden(2.25f), copy = 0;
    SEE(__builtin_fabs(-x)), SEE(__builtin_fabsf(-x)), SEE(__builtin_sqrt(x)),
        SEE(__builtin_sqrtf(x));
    SEE(__builtin_inf()), SEE(__builtin_inff()), SEE(__builtin_huge_val()),
        SEE(__builtin_huge_valf());
    SEE(__builtin_nan("")), SEE(__builtin_nanf(""));
    __builtin_memcpy(&copy, &x, sizeof x), SEE(copy), __builtin_memset(&copy, 0x41, 4), SEE(copy);
}

// Each vector type's components, size and alignment.
#define VECTOR(name, T, widest)                                                            \
    CHECK(make_##name##1(7).x, (T)7), CHECK(make_##name##2(1, 2).y, (T)2),                 \
        CHECK(make_##name##3(1, 2, 3).z, (T)3), CHECK(make_##name##4(1, 2, 3, 4).w, (T)4), \
        CHECK(alignof(name##2), 2 * sizeof(T)), CHECK(sizeof(name##3), 3 * sizeof(T)),     \
        CHECK(alignof(name##4), (size_t)widest)

CASE(vectors) {
    VECTOR(char, signed char, 4), VECTOR(uchar, unsigned char, 4), VECTOR(short, short, 8);
    VECTOR(ushort, unsigned short, 8), VECTOR(int, int, 16), VECTOR(uint, unsigned, 16);
    VECTOR(long, long, 16), VECTOR(ulong, unsigned long, 16), VECTOR(longlong, long long, 16);
    VECTOR(ulonglong, unsigned long long, 16), VECTOR(float, float, 16), VECTOR(double, double, 16);
#if !defined __CUDACC__ || __CUDACC_VER_MAJOR__ >= 13
    CHECK(make_double4_32a(1, 2, 3, 4).w, 4.0),
        CHECK(alignof(long4_32a) + alignof(ulong4_16a), 48UL);
#endif
    CHECK(dim3(5).x + dim3(5).z, 6U), CHECK(uint3(dim3(make_uint3(1, 2, 3))).y, 2U);
}

// The host's library may give either zero.
#ifdef __CUDA_ARCH__
#define SEE_ZERO(call, expected) SEE(call)
#else
#define SEE_ZERO(call, expected) SEE(expected)
#endif

__device__ float both_zeros[] = {0.f, -0.f};

CASE(a_negative_zero_is_the_smaller) {
    float plus = both_zeros[0], minus = both_zeros[1];
    SEE_ZERO(fminf(plus, minus), minus), SEE_ZERO(fminf(minus, plus), minus);
    SEE_ZERO(fmaxf(plus, minus), plus), SEE_ZERO(max(minus, plus), plus);
    SEE_ZERO(fmin((double)plus, -0.), -0.), SEE_ZERO(fmax((double)minus, 0.), 0.);
}
