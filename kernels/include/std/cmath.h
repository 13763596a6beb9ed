#include <anygpu/mixed_math.h>
#include <cstdlib>
#include <type_traits>

namespace std {

// What the functions give for such arguments.
template <class... T>
using __floating = enable_if_t<(is_arithmetic_v<T> && ...),
                               conditional_t<(is_same_v<T, float> && ...), float, double>>;

// With a float and an integer, CUDA's own function gives a float, and C++'s a double.
#define __AG_WITH_INTEGER(name)                                                           \
    template <class A, class B>                                                           \
    __host__ __device__ inline enable_if_t<(is_same_v<A, float> && is_integral_v<B>) ||   \
                                               (is_integral_v<A> && is_same_v<B, float>), \
                                           double>                                        \
    name(A x, B y) {                                                                      \
        return ::name((double)x, (double)y);                                              \
    }
#define __AG_BOTH(name) \
    using ::name;       \
    using ::name##f;

// clang-format off
__AG_EACH_UNARY(__AG_BOTH)
__AG_EACH_BINARY(__AG_BOTH)
__AG_EACH_BINARY(__AG_WITH_INTEGER)
__AG_BOTH(lround) __AG_BOTH(lrint) __AG_BOTH(llround) __AG_BOTH(llrint) __AG_BOTH(ldexp)
__AG_BOTH(fma) __AG_BOTH(frexp) __AG_BOTH(modf) __AG_BOTH(remquo) __AG_BOTH(scalbn)
__AG_BOTH(ilogb) __AG_BOTH(nan);
// clang-format on

template <class A, class B, class C,
          int Kinds = __ag_mixed::kind<A>::value | __ag_mixed::kind<B>::value |
                      __ag_mixed::kind<C>::value>
__host__ __device__ inline enable_if_t<(Kinds > 4 && Kinds < 8), double> fma(A x, B y, C z) {
    return ::fma((double)x, (double)y, (double)z);
}

using ::powf;
using __ag_mixed::pow;

template <class A, class B, class R = __floating<A, B>>
__host__ __device__ inline enable_if_t<!__ag_mixed::has_unclear_power<A, B>::value, R> pow(A x,
                                                                                           B y) {
    return ::pow((R)x, (R)y);
}

template <class A, class B, class C>
__host__ __device__ inline __floating<A, B, C> hypot(A x, B y, C z) {
    using R = __floating<A, B, C>;
    return ::hypot(::hypot((R)x, (R)y), (R)z);
}

#define __AG_TEST(name)                                                                     \
    template <class T, class R = __floating<T>> __host__ __device__ inline bool name(T x) { \
        return ::name((R)x) != 0;                                                           \
    }
#define __AG_COMPARISON(name, ...)                          \
    template <class A, class B, class R = __floating<A, B>> \
    __host__ __device__ inline bool name(A a, B b) {        \
        R x = a, y = b;                                     \
        return __VA_ARGS__;                                 \
    }

// clang-format off
__AG_TEST(isnan) __AG_TEST(isinf) __AG_TEST(isfinite) __AG_TEST(signbit)
__AG_COMPARISON(isgreater, x > y)
__AG_COMPARISON(isgreaterequal, x >= y)
__AG_COMPARISON(isless, x < y)
__AG_COMPARISON(islessequal, x <= y)
__AG_COMPARISON(islessgreater, x < y || x > y)
__AG_COMPARISON(isunordered, x != x || y != y);
// clang-format on

template <class T, class R = __floating<T>> __host__ __device__ inline int fpclassify(T x) {
    R size = ::fabs((R)x);
    R smallest = sizeof(R) == sizeof(float) ? (R)FLT_MIN : (R)DBL_MIN;
    if (!std::isfinite(size))
        return size != size ? FP_NAN : FP_INFINITE;
    return size == 0 ? FP_ZERO : size < smallest ? FP_SUBNORMAL : FP_NORMAL;
}

template <class T, class = __floating<T>> __host__ __device__ inline bool isnormal(T x) {
    return std::fpclassify(x) == FP_NORMAL;
}

} // namespace std
