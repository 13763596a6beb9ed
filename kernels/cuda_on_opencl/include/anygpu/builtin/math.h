// CUDA's math library. Each function has a name for doubles, one with an f for floats, and an
// overload of the first for floats.

#define __CU_SHARED_AS(name, opencl, ...)          \
    double name(__VA_ARGS__(double)) asm(#opencl); \
    float name(__VA_ARGS__(float)) asm(#opencl);   \
    float name##f(__VA_ARGS__(float)) asm(#opencl);
#define __CU_ONE(T) T
#define __CU_TWO(T) T, T
#define __CU_THREE(T) T, T, T
#define __CU_AND_INT(T) T, int
#define __CU_UNARY(name) __CU_SHARED_AS(name, name, __CU_ONE)
#define __CU_BINARY(name) __CU_SHARED_AS(name, name, __CU_TWO)

__CU_UNARY(acos);
__CU_UNARY(acosh);
__CU_UNARY(asin);
__CU_UNARY(asinh);
__CU_UNARY(atan);
__CU_UNARY(atanh);
__CU_UNARY(cbrt);
__CU_UNARY(ceil);
__CU_UNARY(cos);
__CU_UNARY(cosh);
__CU_UNARY(cospi);
__CU_UNARY(erf);
__CU_UNARY(erfc);
__CU_UNARY(exp);
__CU_UNARY(exp10);
__CU_UNARY(exp2);
__CU_UNARY(expm1);
__CU_UNARY(fabs);
__CU_UNARY(floor);
__CU_UNARY(lgamma);
__CU_UNARY(log);
__CU_UNARY(log10);
__CU_UNARY(log1p);
__CU_UNARY(log2);
__CU_UNARY(logb);
__CU_UNARY(rint);
__CU_UNARY(round);
__CU_UNARY(rsqrt);
__CU_UNARY(sin);
__CU_UNARY(sinh);
__CU_UNARY(sinpi);
__CU_UNARY(sqrt);
__CU_UNARY(tan);
__CU_UNARY(tanh);
__CU_UNARY(tgamma);
__CU_UNARY(trunc);
__CU_BINARY(atan2);
__CU_BINARY(copysign);
__CU_BINARY(fdim);
__CU_BINARY(fmod);
__CU_BINARY(hypot);
__CU_BINARY(nextafter);
__CU_BINARY(remainder);
__CU_SHARED_AS(fmax, __cl_real_max, __CU_TWO);
__CU_SHARED_AS(fmin, __cl_real_min, __CU_TWO);
__CU_SHARED_AS(pow, __cl_real_pow, __CU_TWO);
__CU_SHARED_AS(nearbyint, rint, __CU_ONE);
__CU_SHARED_AS(fma, fma, __CU_THREE);
__CU_SHARED_AS(ldexp, ldexp, __CU_AND_INT);
__CU_SHARED_AS(scalbn, ldexp, __CU_AND_INT);

// OpenCL's own functions that the others are made of. `f` is empty for doubles.
#define __CU_REALS(T, f)                                     \
    T pow(T, int) asm("__cl_real_pown");                     \
    T abs(T) asm("fabs");                                    \
    T min(T, T) asm("__cl_real_min");                        \
    T max(T, T) asm("__cl_real_max");                        \
    int isnan(T) asm("isnan");                               \
    int isinf(T) asm("isinf");                               \
    int isfinite(T) asm("isfinite");                         \
    int signbit(T) asm("signbit");                           \
    int __isnan##f(T) asm("isnan");                          \
    int __isinf##f(T) asm("isinf");                          \
    int __finite##f(T) asm("isfinite");                      \
    int __signbit##f(T) asm("signbit");                      \
    T __cu_frexp(T, int *) asm("frexp");                     \
    T __cu_modf(T, T *) asm("modf");                         \
    T __cu_remquo(T, T, int *) asm("remquo");                \
    int __cu_ilogb(T) asm("ilogb");                          \
    long __cu_saturated_long(T) asm("convert_long_sat_rte"); \
    long __cu_nearest_long(T x) {                            \
        return x != x ? 1UL << 63 : __cu_saturated_long(x);  \
    }

__CU_REALS(float, f);
__CU_REALS(double, );

// One of Newton's steps mends the two roundings.
template <class T> T __cu_rcbrt(T x) {
    T root = 1 / cbrt(x), part = x * root, square = root * root;
    T error =
        fma(-part, square, (T)1) - fma(x, root, -part) * square - part * fma(root, root, -square);
    return isfinite(error) ? fma(error, root / 3, root) : root;
}

// Far to the left, the rounding of x / sqrt(2) would show.
template <class T> T __cu_normcdf(T x) {
    constexpr T high = sizeof(T) == 4 ? -0.70710678f : (T)-0.70710678118654757;
    constexpr T low = sizeof(T) == 4 ? -1.21016175e-8f : (T)4.8336466567264565e-17;
    T z = x * high, tail = erfc(z) / 2;
    return x < -1 && x > -40 ? fma(-2 * z * (fma(x, high, -z) + x * low), tail, tail) : tail;
}

#define __CU_DERIVED(T, f)                                                           \
    int ilogb##f(T x) {                                                              \
        return x == 0 || x != x ? 1U << 31 : __cu_ilogb(x);                          \
    }                                                                                \
    long lrint##f(T x) {                                                             \
        return __cu_nearest_long(x);                                                 \
    }                                                                                \
    long long llrint##f(T x) {                                                       \
        return __cu_nearest_long(x);                                                 \
    }                                                                                \
    long lround##f(T x) {                                                            \
        return __cu_nearest_long(round(x));                                          \
    }                                                                                \
    long long llround##f(T x) {                                                      \
        return __cu_nearest_long(round(x));                                          \
    }                                                                                \
    T scalbln##f(T x, long power) {                                                  \
        return ldexp(x, (int)(power > 9999 ? 9999 : power < -9999 ? -9999 : power)); \
    }                                                                                \
    T remquo##f(T x, T y, int *quotient) {                                           \
        int own;                                                                     \
        x = __cu_remquo(x, y, &own);                                                 \
        *quotient = own;                                                             \
        return x;                                                                    \
    }                                                                                \
    T rcbrt##f(T x) {                                                                \
        return __cu_rcbrt(x);                                                        \
    }                                                                                \
    T normcdf##f(T x) {                                                              \
        return __cu_normcdf(x);                                                      \
    }                                                                                \
    T frexp##f(T x, int *power) {                                                    \
        int own;                                                                     \
        x = __cu_frexp(x, &own);                                                     \
        *power = own;                                                                \
        return x;                                                                    \
    }                                                                                \
    T modf##f(T x, T *whole) {                                                       \
        T own;                                                                       \
        x = __cu_modf(x, &own);                                                      \
        *whole = own;                                                                \
        return x;                                                                    \
    }                                                                                \
    void sincos##f(T x, T *s, T *c) {                                                \
        *s = sin(x), *c = cos(x);                                                    \
    }                                                                                \
    void sincospi##f(T x, T *s, T *c) {                                              \
        *s = sinpi(x), *c = cospi(x);                                                \
    }

__CU_DERIVED(float, f);
__CU_DERIVED(float, );
__CU_DERIVED(double, );

float nanf(const char *) {
    return -(0.0f / 0.0f);
}
double nan(const char *) {
    return -(0.0f / 0.0f);
}
double fdivide(double x, double y) {
    return x / y;
}
float fdividef(float x, float y) {
    return x / y;
}

// ---- Integers, and mixed minima and maxima ----

#define __CU_EXTREMES(R, A, B, prefix)    \
    constexpr R prefix##min(A a, B b) {   \
        return (R)a < (R)b ? (R)a : (R)b; \
    }                                     \
    constexpr R prefix##max(A a, B b) {   \
        return (R)a > (R)b ? (R)a : (R)b; \
    }
#define __CU_INTEGERS(T)                                \
    __CU_EXTREMES(T, T, T, )                            \
    __CU_EXTREMES(unsigned T, unsigned T, unsigned T, ) \
    __CU_EXTREMES(unsigned T, T, unsigned T, )          \
    __CU_EXTREMES(unsigned T, unsigned T, T, )          \
    constexpr T abs(T x) {                              \
        return x < 0 ? 0 - (unsigned T)x : x;           \
    }

__CU_INTEGERS(int)
__CU_INTEGERS(long)
__CU_INTEGERS(long long)
__CU_EXTREMES(unsigned, unsigned, unsigned, u)
__CU_EXTREMES(long long, long long, long long, ll)
__CU_EXTREMES(unsigned long long, unsigned long long, unsigned long long, ull)

constexpr long labs(long x) {
    return abs(x);
}
constexpr long long llabs(long long x) {
    return abs(x);
}
double min(float a, double b) {
    return fmin((double)a, b);
}
double min(double a, float b) {
    return fmin(a, (double)b);
}
double max(float a, double b) {
    return fmax((double)a, b);
}
double max(double a, float b) {
    return fmax(a, (double)b);
}
