// The types and functions of cuda_fp16.h and of cuda_bf16.h, each of which includes this after it
// has defined:
//   __CU_SINGLE, __CU_PAIR  the types
//   __CU_NAME(left, right)  a name with "half" or "bfloat16" in the middle
//   __CU_IS_BRAIN           whether it is bfloat16
//   __CU_CONVERTS, __CU_HAS_OPERATORS, __CU_HAS_PAIR_OPERATORS    unless the program turned them
//   off

#define __CU_PASTED(a, b) a##b
#define __CU_RAW(T) __CU_PASTED(T, _raw)

// ---- Types ----

struct __CU_RAW(__CU_SINGLE) {
    unsigned short x;
};

struct __align__(4) __CU_RAW(__CU_PAIR) {
    unsigned short x, y;
};

struct __half;
struct __nv_bfloat16;

#define __CU_TO_INTEGER(T)                                \
    operator T() const {                                  \
        return __ag_narrow::to_integer<T>('z', __wide()); \
    }
#define __CU_WITH_INTEGER(T)                                                    \
    __CU_SINGLE(T x) : __x(__ag_narrow::from_integer(__CU_IS_BRAIN, 'n', x)) {} \
    __CU_TO_INTEGER(T)

struct __CU_SINGLE {
    using __raw = __CU_RAW(__CU_SINGLE);
    static constexpr int __digits = __CU_IS_BRAIN ? 8 : 11;

    unsigned short __x;

    __CU_SINGLE() = default;
    constexpr __CU_SINGLE(const __CU_RAW(__CU_SINGLE) & raw) : __x(raw.x) {}
    template <class Other, class = decltype(Other::__other_format(__CU_RAW(__CU_SINGLE)()))>
    explicit __CU_SINGLE(Other x) : __x(__ag_narrow::narrowed(__CU_IS_BRAIN, x.__wide())) {}
    template <class Raw, class = char[__is_same(Raw, __CU_RAW(__CU_SINGLE)) ? -1 : 1]>
    static void __other_format(Raw);

    template <class = void> __CU_SINGLE &operator=(const __CU_RAW(__CU_SINGLE) & raw) {
        __x = raw.x;
        return *this;
    }
    template <class = void> void operator=(const __CU_RAW(__CU_SINGLE) & raw) volatile {
        __x = raw.x;
    }
    operator __CU_RAW(__CU_SINGLE)() const {
        return {__x};
    }
    operator __CU_RAW(__CU_SINGLE)() const volatile {
        return {__x};
    }
    float __wide() const {
        return __ag_narrow::widened(__CU_IS_BRAIN, __x);
    }
    static __raw __nearest(float x) {
        return {__ag_narrow::narrowed(__CU_IS_BRAIN, x)};
    }

#if __CU_CONVERTS
    __CU_SINGLE(float x) : __x(__ag_narrow::narrowed(__CU_IS_BRAIN, x)) {}
    __CU_SINGLE(double x) : __CU_SINGLE(__ag_narrow::odd_float(x)) {}
    operator float() const {
        return __wide();
    }
    constexpr operator bool() const {
        return __x & 0x7fff;
    }
    __CU_TO_INTEGER(char);
    __CU_TO_INTEGER(signed char);
    __CU_TO_INTEGER(unsigned char);
    __CU_WITH_INTEGER(short);
    __CU_WITH_INTEGER(unsigned short);
    __CU_WITH_INTEGER(int);
    __CU_WITH_INTEGER(unsigned);
    __CU_WITH_INTEGER(long);
    __CU_WITH_INTEGER(unsigned long);
    __CU_WITH_INTEGER(long long);
    __CU_WITH_INTEGER(unsigned long long);
#endif
};

// The union keeps both in one register.
struct __CU_PAIR {
    union {
        struct {
            __CU_SINGLE x, y;
        };
        unsigned __x;
    };

    __CU_PAIR() = default;
    constexpr __CU_PAIR(const __CU_SINGLE &x, const __CU_SINGLE &y)
        : __x(x.__x | (unsigned)y.__x << 16) {}
    constexpr __CU_PAIR(const __CU_RAW(__CU_PAIR) & raw) : __x(raw.x | (unsigned)raw.y << 16) {}
    operator __CU_RAW(__CU_PAIR)() const {
        return {x.__x, y.__x};
    }
};

// ---- Bits and parts ----

constexpr __CU_SINGLE __CU_NAME(__ushort_as_, )(unsigned short bits) {
    return __CU_RAW(__CU_SINGLE){bits};
}
#define __CU_SINGLE_OF __CU_NAME(__ushort_as_, )
#define __CU_PAIR_OF __CU_NAME(__cu_uint_as_, 2)

__CU_PAIR __CU_PAIR_OF(unsigned bits) {
    __CU_PAIR pair;
    pair.__x = bits;
    return pair;
}

// Most functions are one expression.
#define __CU_IS(Result, name, parameters, ...) \
    Result name parameters {                   \
        return __VA_ARGS__;                    \
    }
#define __CU_JOINED(low, high) __CU_PAIR_OF(__ag_narrow::paired((low).__x, (high).__x))
#define __CU_NEAREST(x) __CU_SINGLE_OF(__ag_narrow::narrowed(__CU_IS_BRAIN, x))
#define __CU_NEAREST_PAIR(x, y) __CU_PAIR_OF(__ag_narrow::narrowed(__CU_IS_BRAIN, x, y))

__CU_IS(__CU_SINGLE, __CU_NAME(__short_as_, ), (short bits), __CU_SINGLE_OF(bits));
__CU_IS(short, __CU_NAME(__, _as_short), (__CU_SINGLE a), a.__x);
__CU_IS(unsigned short, __CU_NAME(__, _as_ushort), (__CU_SINGLE a), a.__x);
__CU_IS(__CU_SINGLE, __CU_NAME(__low2, ), (__CU_PAIR a), a.x);
__CU_IS(__CU_SINGLE, __CU_NAME(__high2, ), (__CU_PAIR a), a.y);
__CU_IS(__CU_PAIR, __CU_NAME(make_, 2), (__CU_SINGLE a, __CU_SINGLE b), __CU_JOINED(a, b));
__CU_IS(__CU_PAIR, __CU_NAME(__halves2, 2), (__CU_SINGLE a, __CU_SINGLE b), __CU_JOINED(a, b));
__CU_IS(__CU_PAIR, __CU_NAME(__low2, 2), (__CU_PAIR a), __CU_JOINED(a.x, a.x));
__CU_IS(__CU_PAIR, __CU_NAME(__high2, 2), (__CU_PAIR a), __CU_JOINED(a.y, a.y));
__CU_IS(__CU_PAIR, __CU_NAME(__lows2, 2), (__CU_PAIR a, __CU_PAIR b), __CU_JOINED(a.x, b.x));
__CU_IS(__CU_PAIR, __CU_NAME(__highs2, 2), (__CU_PAIR a, __CU_PAIR b), __CU_JOINED(a.y, b.y));
__CU_IS(__CU_PAIR, __lowhigh2highlow, (__CU_PAIR a), __CU_JOINED(a.y, a.x));

// ---- Conversions ----

__CU_IS(__CU_SINGLE, __CU_NAME(__float2, ), (float x), __CU_NEAREST(x));
__CU_IS(__CU_SINGLE, __CU_NAME(__double2, ), (double x), __CU_NEAREST(__ag_narrow::odd_float(x)));
__CU_IS(__CU_PAIR, __CU_NAME(__float2, 2_rn), (float x), __CU_NEAREST_PAIR(x, x));
__CU_IS(__CU_PAIR, __CU_NAME(__floats2, 2_rn), (float x, float y), __CU_NEAREST_PAIR(x, y));
__CU_IS(__CU_PAIR, __CU_NAME(__float22, 2_rn), (float2 v), __CU_NEAREST_PAIR(v.x, v.y));
__CU_IS(float, __CU_NAME(__, 2float), (__CU_SINGLE a), a.__wide());
__CU_IS(float2, __CU_NAME(__, 22float2), (__CU_PAIR a), {a.x.__wide(), a.y.__wide()});
__CU_IS(float, __low2float, (__CU_PAIR a), a.x.__wide());
__CU_IS(float, __high2float, (__CU_PAIR a), a.y.__wide());

#define __CU_TO(T, name, mode)                          \
    __CU_IS(T, __CU_NAME(__, 2##name), (__CU_SINGLE a), \
            __ag_narrow::to_integer<T>(mode, a.__wide()))
#define __CU_BOTH_WAYS(T, name, suffix, mode)                   \
    __CU_TO(T, name##suffix, mode);                             \
    __CU_IS(__CU_SINGLE, __CU_NAME(__##name##2, suffix), (T x), \
            __CU_SINGLE_OF(__ag_narrow::from_integer(__CU_IS_BRAIN, mode, x)))
#define __CU_IN_MODE(suffix, mode)                                         \
    __CU_IS(__CU_SINGLE, __CU_NAME(__float2, suffix), (float x),           \
            __CU_SINGLE_OF(__ag_narrow::rounded(__CU_IS_BRAIN, mode, x))); \
    __CU_BOTH_WAYS(short, short, suffix, mode);                            \
    __CU_BOTH_WAYS(unsigned short, ushort, suffix, mode);                  \
    __CU_BOTH_WAYS(int, int, suffix, mode);                                \
    __CU_BOTH_WAYS(unsigned, uint, suffix, mode);                          \
    __CU_BOTH_WAYS(long long, ll, suffix, mode);                           \
    __CU_BOTH_WAYS(unsigned long long, ull, suffix, mode)

__CU_IN_MODE(_rn, 'n');
__CU_IN_MODE(_rz, 'z');
__CU_IN_MODE(_ru, 'u');
__CU_IN_MODE(_rd, 'd');
__CU_TO(signed char, char_rz, 'z');
__CU_TO(unsigned char, uchar_rz, 'z');

// ---- Arithmetic ----

#define __CU_APPLIED(op, a, b, c) __ag_narrow::operation(__CU_IS_BRAIN, op, a, b, c)
#define __CU_OPERATION(T, of, name, op) \
    __CU_IS(T, name, (T a, T b), of(__CU_APPLIED(op, a.__x, b.__x, b.__x)))
#define __CU_UNIT (__CU_IS_BRAIN ? 0x3f80 : 0x3c00)
#define __CU_INFINITY (__CU_IS_BRAIN ? 0x7f80 : 0x7c00)

// `n` is empty or 2, and `each` repeats bits in every lane.
#define __CU_ARITHMETIC(T, of, n, each)                                                     \
    __CU_OPERATION(T, of, __hadd##n, '+');                                                  \
    __CU_OPERATION(T, of, __hsub##n, '-');                                                  \
    __CU_OPERATION(T, of, __hmul##n, '*');                                                  \
    __CU_OPERATION(T, of, __hadd##n##_rn, 'a');                                             \
    __CU_OPERATION(T, of, __hsub##n##_rn, 's');                                             \
    __CU_OPERATION(T, of, __hmul##n##_rn, 'm');                                             \
    __CU_OPERATION(T, of, __hmin##n, '<');                                                  \
    __CU_OPERATION(T, of, __hmax##n, '>');                                                  \
    __CU_IS(T, __hfma##n, (T a, T b, T c), of(__CU_APPLIED('f', a.__x, b.__x, c.__x)));     \
    __CU_IS(T, __hneg##n, (T a), of(a.__x ^ 0x8000 * each));                                \
    __CU_IS(T, __habs##n, (T a), of(a.__x & 0x7fff * each));                                \
    __CU_IS(T, __cu_saturated, (T a), __hmin##n(__hmax##n(a, of(0)), of(__CU_UNIT *each))); \
    __CU_IS(T, __hadd##n##_sat, (T a, T b), __cu_saturated(__hadd##n(a, b)));               \
    __CU_IS(T, __hsub##n##_sat, (T a, T b), __cu_saturated(__hsub##n(a, b)));               \
    __CU_IS(T, __hmul##n##_sat, (T a, T b), __cu_saturated(__hmul##n(a, b)));               \
    __CU_IS(T, __hfma##n##_sat, (T a, T b, T c), __cu_saturated(__hfma##n(a, b, c)))

__CU_ARITHMETIC(__CU_SINGLE, __CU_SINGLE_OF, , 1U);
__CU_ARITHMETIC(__CU_PAIR, __CU_PAIR_OF, 2, 0x10001U);

__CU_IS(bool, __hisnan, (__CU_SINGLE a), (a.__x & 0x7fff) > __CU_INFINITY);
__CU_IS(int, __hisinf, (__CU_SINGLE a),
        (a.__x & 0x7fff) != __CU_INFINITY ? 0
        : a.__x >> 15                     ? -1
                                          : 1);
__CU_IS(__CU_SINGLE, __hdiv, (__CU_SINGLE a, __CU_SINGLE b), __CU_NEAREST(a.__wide() / b.__wide()));
__CU_IS(__CU_PAIR, __h2div, (__CU_PAIR a, __CU_PAIR b), {__hdiv(a.x, b.x), __hdiv(a.y, b.y)});

#define __CU_KEEPING_NANS(name)                                                \
    __CU_IS(__CU_SINGLE, name##_nan, (__CU_SINGLE a, __CU_SINGLE b),           \
            __hisnan(a) || __hisnan(b) ? __CU_SINGLE_OF(0x7fff) : name(a, b)); \
    __CU_IS(__CU_PAIR, name##2_nan, (__CU_PAIR a, __CU_PAIR b),                \
            {name##_nan(a.x, b.x), name##_nan(a.y, b.y)})

__CU_KEEPING_NANS(__hmin);
__CU_KEEPING_NANS(__hmax);
__CU_IS(__CU_SINGLE, __hfma_relu, (__CU_SINGLE a, __CU_SINGLE b, __CU_SINGLE c),
        __hmax_nan(__hfma(a, b, c), __CU_SINGLE_OF(0)));
__CU_IS(__CU_PAIR, __hfma2_relu, (__CU_PAIR a, __CU_PAIR b, __CU_PAIR c),
        __hmax2_nan(__hfma2(a, b, c), __CU_PAIR_OF(0)));

// The pairs are complex numbers.
__CU_IS(__CU_PAIR, __hcmadd, (__CU_PAIR a, __CU_PAIR b, __CU_PAIR c),
        {__hfma(__hneg(a.y), b.y, __hfma(a.x, b.x, c.x)), __hfma(a.y, b.x, __hfma(a.x, b.y, c.y))});

// ---- Comparisons ----

#define __CU_TRUTHS(x, y, truth) ((x) * (unsigned)(truth) | (y) * (unsigned)(truth) << 16)
#define __CU_COMPARISON(name, ...)                                          \
    bool __h##name(__CU_SINGLE a, __CU_SINGLE b) {                          \
        float x = a.__wide(), y = b.__wide();                               \
        return __VA_ARGS__;                                                 \
    }                                                                       \
    __CU_IS(bool, __hb##name##2, (__CU_PAIR a, __CU_PAIR b),                \
            __h##name(a.x, b.x) && __h##name(a.y, b.y));                    \
    __CU_IS(unsigned, __h##name##2_mask, (__CU_PAIR a, __CU_PAIR b),        \
            __CU_TRUTHS(__h##name(a.x, b.x), __h##name(a.y, b.y), 0xffff)); \
    __CU_IS(__CU_PAIR, __h##name##2, (__CU_PAIR a, __CU_PAIR b),            \
            __CU_PAIR_OF(__CU_TRUTHS(__h##name(a.x, b.x), __h##name(a.y, b.y), __CU_UNIT)))

__CU_COMPARISON(eq, x == y);
__CU_COMPARISON(ne, x > y || y > x);
__CU_COMPARISON(lt, x < y);
__CU_COMPARISON(le, x <= y);
__CU_COMPARISON(gt, x > y);
__CU_COMPARISON(ge, x >= y);
__CU_COMPARISON(equ, !(x > y || y > x));
__CU_COMPARISON(neu, x != y);
__CU_COMPARISON(ltu, !(x >= y));
__CU_COMPARISON(leu, !(x > y));
__CU_COMPARISON(gtu, !(x <= y));
__CU_COMPARISON(geu, !(x < y));
__CU_IS(__CU_PAIR, __hisnan2, (__CU_PAIR a), __hneu2(a, a));

// ---- Math ----

#define __CU_MATH(name, function)                                                       \
    __CU_IS(__CU_SINGLE, h##name, (__CU_SINGLE a), __CU_NEAREST(function(a.__wide()))); \
    __CU_IS(__CU_PAIR, h2##name, (__CU_PAIR a),                                         \
            __CU_NEAREST_PAIR(function(a.x.__wide()), function(a.y.__wide())))

__CU_MATH(ceil, ceilf);
__CU_MATH(cos, cosf);
__CU_MATH(exp, expf);
__CU_MATH(exp10, exp10f);
__CU_MATH(exp2, exp2f);
__CU_MATH(floor, floorf);
__CU_MATH(log, logf);
__CU_MATH(log10, log10f);
__CU_MATH(log2, log2f);
__CU_MATH(rcp, 1 /);
__CU_MATH(rint, rintf);
__CU_MATH(rsqrt, rsqrtf);
__CU_MATH(sin, sinf);
__CU_MATH(sqrt, sqrtf);
__CU_MATH(tanh, tanhf);
__CU_MATH(tanh_approx, tanhf);
__CU_MATH(trunc, truncf);

// ---- Operators ----

#define __CU_OPERATOR(T, op, function)                                 \
    __CU_IS(T, operator op, (const T &a, const T &b), function(a, b)); \
    __CU_IS(T &, operator op##=, (T & a, const T &b), a = function(a, b))
#define __CU_STEP(T, op, function, one)                       \
    __CU_IS(T &, operator op, (T & a), a = function(a, one)); \
    T operator op(T &a, int) {                                \
        T old = a;                                            \
        a = function(a, one);                                 \
        return old;                                           \
    }
#define __CU_OPERATORS(T, n, all, one)                                      \
    __CU_OPERATOR(T, +, __hadd##n);                                         \
    __CU_OPERATOR(T, -, __hsub##n);                                         \
    __CU_OPERATOR(T, *, __hmul##n);                                         \
    __CU_OPERATOR(T, /, __h##n##div);                                       \
    __CU_STEP(T, ++, __hadd##n, one);                                       \
    __CU_STEP(T, --, __hsub##n, one);                                       \
    __CU_IS(T, operator+, (const T &a), a);                                 \
    __CU_IS(T, operator-, (const T &a), __hneg##n(a));                      \
    __CU_IS(bool, operator==, (const T &a, const T &b), all##eq##n(a, b));  \
    __CU_IS(bool, operator!=, (const T &a, const T &b), all##neu##n(a, b)); \
    __CU_IS(bool, operator<, (const T &a, const T &b), all##lt##n(a, b));   \
    __CU_IS(bool, operator<=, (const T &a, const T &b), all##le##n(a, b));  \
    __CU_IS(bool, operator>, (const T &a, const T &b), all##gt##n(a, b));   \
    __CU_IS(bool, operator>=, (const T &a, const T &b), all##ge##n(a, b))

#if __CU_HAS_OPERATORS
__CU_OPERATORS(__CU_SINGLE, , __h, __CU_SINGLE_OF(__CU_UNIT));
#endif
#if __CU_HAS_PAIR_OPERATORS
__CU_OPERATORS(__CU_PAIR, 2, __hb, __CU_PAIR_OF(__CU_UNIT * 0x10001));
#endif

// ---- Threads ----

#define __CU_NARROW_SHUFFLE(T, of, name, Distance)                            \
    __CU_IS(T, name, (unsigned mask, T a, Distance distance, int width = 32), \
            of(name(mask, (unsigned)a.__x, distance, width)))
#define __CU_WITH_THREADS(T, of)                            \
    __CU_NARROW_SHUFFLE(T, of, __shfl_sync, int);           \
    __CU_NARROW_SHUFFLE(T, of, __shfl_up_sync, unsigned);   \
    __CU_NARROW_SHUFFLE(T, of, __shfl_down_sync, unsigned); \
    __CU_NARROW_SHUFFLE(T, of, __shfl_xor_sync, int);       \
    __CU_IS(T, atomicAdd, (T * p, T a), of(__ag_narrow::atomic_add(__CU_IS_BRAIN, &p->__x, a.__x)))

__CU_WITH_THREADS(__CU_SINGLE, __CU_SINGLE_OF);
__CU_WITH_THREADS(__CU_PAIR, __CU_PAIR_OF);

#undef __CU_SINGLE
#undef __CU_PAIR
#undef __CU_NAME
#undef __CU_IS_BRAIN
#undef __CU_CONVERTS
#undef __CU_HAS_OPERATORS
#undef __CU_HAS_PAIR_OPERATORS
