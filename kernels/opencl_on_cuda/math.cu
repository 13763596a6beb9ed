// Math and common functions. T is float or double.

#define __CL_MATH1(name, cuda)          \
    __CL_INLINE float name(float x) {   \
        return ::cuda##f(x);            \
    }                                   \
    __CL_INLINE double name(double x) { \
        return ::cuda(x);               \
    }

#define __CL_MATH2(name, cuda)                    \
    __CL_INLINE float name(float x, float y) {    \
        return ::cuda##f(x, y);                   \
    }                                             \
    __CL_INLINE double name(double x, double y) { \
        return ::cuda(x, y);                      \
    }

#define __CL_FORMULA1(name, ...)                 \
    template <class T> __CL_INLINE T name(T x) { \
        return __VA_ARGS__;                      \
    }

#define __CL_FORMULA2(name, ...)                      \
    template <class T> __CL_INLINE T name(T x, T y) { \
        return __VA_ARGS__;                           \
    }

__CL_MATH1(__cl_acos, acos);
__CL_MATH1(__cl_acosh, acosh);
__CL_MATH1(__cl_asin, asin);
__CL_MATH1(__cl_asinh, asinh);
__CL_MATH1(__cl_atan, atan);
__CL_MATH1(__cl_atanh, atanh);
__CL_MATH1(__cl_cbrt, cbrt);
__CL_MATH1(__cl_ceil, ceil);
__CL_MATH1(__cl_cos, cos);
__CL_MATH1(__cl_cosh, cosh);
__CL_MATH1(__cl_cospi, cospi);
__CL_MATH1(__cl_erf, erf);
__CL_MATH1(__cl_erfc, erfc);
__CL_MATH1(__cl_exp, exp);
__CL_MATH1(__cl_exp10, exp10);
__CL_MATH1(__cl_exp2, exp2);
__CL_MATH1(__cl_expm1, expm1);
__CL_MATH1(__cl_fabs, fabs);
__CL_MATH1(__cl_floor, floor);
__CL_MATH1(__cl_lgamma, lgamma);
__CL_MATH1(__cl_log, log);
__CL_MATH1(__cl_log10, log10);
__CL_MATH1(__cl_log1p, log1p);
__CL_MATH1(__cl_log2, log2);
__CL_MATH1(__cl_logb, logb);
__CL_MATH1(__cl_rint, rint);
__CL_MATH1(__cl_round, round);
__CL_MATH1(__cl_rsqrt, rsqrt);
__CL_MATH1(__cl_sin, sin);
__CL_MATH1(__cl_sinh, sinh);
__CL_MATH1(__cl_sinpi, sinpi);
__CL_MATH1(__cl_sqrt, sqrt);
__CL_MATH1(__cl_tan, tan);
__CL_MATH1(__cl_tanh, tanh);
__CL_MATH1(__cl_tgamma, tgamma);
__CL_MATH1(__cl_trunc, trunc);

__CL_MATH2(__cl_atan2, atan2);
__CL_MATH2(__cl_copysign, copysign);
__CL_MATH2(__cl_fdim, fdim);
__CL_MATH2(__cl_fmax, fmax);
__CL_MATH2(__cl_fmin, fmin);
__CL_MATH2(__cl_fmod, fmod);
__CL_MATH2(__cl_hypot, hypot);
__CL_MATH2(__cl_nextafter, nextafter);
__CL_MATH2(__cl_remainder, remainder);

template <class T> constexpr T __cl_pi = T(3.14159265358979323846);

template <class T> __CL_INLINE T __cl_quiet_nan() {
    return __int_as_float(0x7fc00000);
}

// Under fast math, CUDA's powf is exp2(y * log2(x)). OpenCL's still takes a negative x.
template <class T> __CL_INLINE T __cl_pow(T x, T y) {
#ifdef __CL_FAST_MATH
    if constexpr (sizeof(T) == 4) {
        T size = y == 0 ? 1 : y == 2 ? x * x : ::powf(::fabsf(x), y);
        if (y != ::truncf(y))
            return x < 0 ? __cl_quiet_nan<T>() : size;
        return y * 0.5f == ::truncf(y * 0.5f) ? size : ::copysignf(size, x);
    }
#endif
    return ::pow(x, y);
}

__CL_FORMULA1(__cl_acospi, __cl_acos(x) / __cl_pi<T>);
__CL_FORMULA1(__cl_asinpi, __cl_asin(x) / __cl_pi<T>);
__CL_FORMULA1(__cl_atanpi, __cl_atan(x) / __cl_pi<T>);
__CL_FORMULA2(__cl_atan2pi, __cl_atan2(x, y) / __cl_pi<T>);
__CL_FORMULA1(__cl_tanpi, __cl_sinpi(x) / __cl_cospi(x));
__CL_FORMULA1(__cl_degrees, x *T(180 / __cl_pi<double>));
__CL_FORMULA1(__cl_radians, x *T(__cl_pi<double> / 180));
__CL_FORMULA1(__cl_sign, x > 0 ? T(1) : x < 0 ? T(-1) : x == x ? x : T(0));
__CL_FORMULA2(__cl_step, y < x ? T(0) : T(1));
__CL_FORMULA2(__cl_maxmag, __cl_fabs(x) > __cl_fabs(y)   ? x
                           : __cl_fabs(y) > __cl_fabs(x) ? y
                                                         : __cl_fmax(x, y));
__CL_FORMULA2(__cl_minmag, __cl_fabs(x) < __cl_fabs(y)   ? x
                           : __cl_fabs(y) < __cl_fabs(x) ? y
                                                         : __cl_fmin(x, y));

template <class T> __CL_INLINE T __cl_fma(T a, T b, T c) {
    return ::fma(a, b, c);
}

template <class T> __CL_INLINE T __cl_mad(T a, T b, T c) {
    return a * b + c;
}

template <class T> __CL_INLINE T __cl_mix(T x, T y, T a) {
    return x + (y - x) * a;
}

template <class T> __CL_INLINE T __cl_smoothstep(T low, T high, T x) {
    T t = __cl_clamp((x - low) / (high - low), T(0), T(1));
    return t * t * (3 - 2 * t);
}

template <class T> __CL_INLINE T __cl_ldexp(T x, int exponent) {
    return ::ldexp(x, exponent);
}

template <class T> __CL_INLINE T __cl_frexp(T x, int *exponent) {
    return ::frexp(x, exponent);
}

template <class T> __CL_INLINE int __cl_ilogb(T x) {
    return x == x ? ::ilogb(x) : __cl_highest<int>;
}

template <class T> __CL_INLINE T __cl_modf(T x, T *whole) {
    return ::modf(x, whole);
}

template <class T> __CL_INLINE T __cl_sincos(T x, T *cosine) {
    T sine;
    ::sincos(x, &sine, cosine);
    return sine;
}

template <class T> __CL_INLINE T __cl_fract(T x, T *whole) {
    T below = *whole = __cl_floor(x);
    if (x != x || x == 0)
        return x;
    T under_one = sizeof(T) == 4 ? T(0x1.fffffep-1) : T(0x1.fffffffffffffp-1);
    return ::isinf(x) ? __cl_copysign(T(0), x) : __cl_fmin(x - below, under_one);
}

template <class T> __CL_INLINE T __cl_lgamma_r(T x, int *sign) {
    T below = __cl_floor(x);
    *sign = x > 0 ? 1 : x == below || x != x ? 0 : __cl_fmod(below, T(2)) == 0 ? 1 : -1;
    return __cl_lgamma(x);
}

// OpenCL promises seven bits of the quotient, and CUDA's remquo three.
template <class T> __CL_INLINE T __cl_remquo(T x, T y, int *quotient) {
    T divisor = __cl_fabs(y);
    T reduced = __cl_fmod(__cl_fabs(x), 128 * divisor);
    T count = __cl_rint(reduced / divisor - __cl_remainder(reduced, divisor) / divisor);
    int bits = count == count ? int(count) & 127 : 0;
    *quotient = (x < 0) != (y < 0) ? -bits : bits;
    return __cl_remainder(x, y);
}

// A float holds every int up to 2^24.
template <class T> __CL_INLINE T __cl_pown(T x, int n) {
    return n > -(1 << 24) && n < 1 << 24 ? __cl_pow(x, T(n)) : T(::pow(double(x), double(n)));
}

template <class T> __CL_INLINE T __cl_powr(T x, T y) {
    bool undefined =
        x < 0 || x != x || y != y || (y == 0 && (x == 0 || ::isinf(x))) || (x == 1 && ::isinf(y));
    return undefined ? __cl_quiet_nan<T>() : __cl_pow(__cl_fabs(x), y);
}

template <class T> __CL_INLINE T __cl_rootn(T x, int n) {
    if (n == 0 || (x < 0 && n % 2 == 0))
        return __cl_quiet_nan<T>();
    double magnitude = ::fabs(double(x));
    double exponent = 1.0 / n;
    double root = ::pow(magnitude, exponent);
    // This makes up for the rounding of the exponent.
    if (sizeof(T) == 8 && root > 0 && !::isinf(root))
        root += root * (::log(magnitude) * ::fma(-exponent, double(n), 1.0) / n);
    return T(n % 2 ? ::copysign(root, double(x)) : root);
}

template <class U> __CL_INLINE auto __cl_nan(U code) {
    if constexpr (sizeof(U) == 8)
        return __longlong_as_double(0x7ff8000000000000 | code);
    else
        return __uint_as_float(0x7fc00000u | code);
}

// The native_ functions use the hardware's approximations.
__CL_FORMULA1(__cl_native_cos, sizeof x == 4 ? __cosf(x) : __cl_cos(x));
__CL_FORMULA1(__cl_native_sin, sizeof x == 4 ? __sinf(x) : __cl_sin(x));
__CL_FORMULA1(__cl_native_tan, sizeof x == 4 ? __tanf(x) : __cl_tan(x));
__CL_FORMULA1(__cl_native_exp, sizeof x == 4 ? __expf(x) : __cl_exp(x));
__CL_FORMULA1(__cl_native_exp2, __cl_exp2(x));
__CL_FORMULA1(__cl_native_exp10, sizeof x == 4 ? __exp10f(x) : __cl_exp10(x));
__CL_FORMULA1(__cl_native_log, sizeof x == 4 ? __logf(x) : __cl_log(x));
__CL_FORMULA1(__cl_native_log2, sizeof x == 4 ? __log2f(x) : __cl_log2(x));
__CL_FORMULA1(__cl_native_log10, sizeof x == 4 ? __log10f(x) : __cl_log10(x));
__CL_FORMULA1(__cl_native_rsqrt, __cl_rsqrt(x));
__CL_FORMULA2(__cl_native_divide, sizeof x == 4 ? __fdividef(x, y) : x / y);
__CL_FORMULA1(__cl_native_recip, __cl_native_divide(T(1), x));
__CL_FORMULA2(__cl_native_powr, sizeof x == 4 ? __powf(x, y) : __cl_powr(x, y));

template <class T> __CL_INLINE T __cl_native_sqrt(T x) {
    if constexpr (sizeof(T) == 8)
        return ::sqrt(x);
    else
        asm("sqrt.approx.f32 %0, %0;" : "+f"(x));
    return x;
}

// The half_ functions promise 10 bits over a range in which the approximations give less.
__CL_FORMULA1(__cl_half_cos, __cl_cos(x));
__CL_FORMULA1(__cl_half_sin, __cl_sin(x));
__CL_FORMULA1(__cl_half_tan, __cl_tan(x));
__CL_FORMULA1(__cl_half_exp, __cl_exp(x));
__CL_FORMULA1(__cl_half_exp2, __cl_exp2(x));
__CL_FORMULA1(__cl_half_exp10, __cl_exp10(x));
__CL_FORMULA1(__cl_half_log, __cl_log(x));
__CL_FORMULA1(__cl_half_log2, __cl_log2(x));
__CL_FORMULA1(__cl_half_log10, __cl_log10(x));
__CL_FORMULA1(__cl_half_rsqrt, __cl_rsqrt(x));
__CL_FORMULA1(__cl_half_sqrt, __cl_sqrt(x));
__CL_FORMULA1(__cl_half_recip, 1 / x);
__CL_FORMULA2(__cl_half_divide, x / y);
__CL_FORMULA2(__cl_half_powr, __cl_powr(x, y));
