// cuda::std is std, but for complex numbers, the limits of halves and one trait.
#include <anygpu/std.h>

namespace std {
template <class... T> struct tuple;
}

namespace cuda {
namespace std {
using namespace ::std;

#ifdef __ANYGPU_CUDA_ON_OPENCL__
template <class T, class = void> struct __limits_of : ::std::numeric_limits<T> {};

// A half or a bfloat16, which has `digits` bits of precision.
template <class T> struct __limits_of<T, void_t<typename T::__raw>> : ::std::numeric_limits<float> {
    static constexpr int digits = T::__digits, digits10 = (digits - 1) * 301 / 1000;
    static constexpr int max_digits10 = 2 + digits * 301 / 1000;
    static constexpr int max_exponent = 1 << (15 - digits), min_exponent = 3 - max_exponent;
    static constexpr int max_exponent10 = max_exponent * 301 / 1000;
    static constexpr int min_exponent10 = (min_exponent - 1) * 301 / 1000;
    static constexpr int __unit = 1 << (digits - 1), __infinite = 0x8000 - __unit;

#define __AG_LIMIT_BITS(name, ...)                               \
    static __device__ constexpr T name() {                       \
        return typename T::__raw{(unsigned short)(__VA_ARGS__)}; \
    }
    __AG_LIMIT_BITS(max, __infinite - 1);
    __AG_LIMIT_BITS(lowest, 0x8000 + __infinite - 1);
    __AG_LIMIT_BITS(min, __unit);
    __AG_LIMIT_BITS(denorm_min, 1);
    __AG_LIMIT_BITS(epsilon, (max_exponent - digits) * __unit);
    __AG_LIMIT_BITS(round_error, (max_exponent - 2) * __unit);
    __AG_LIMIT_BITS(infinity, __infinite);
    __AG_LIMIT_BITS(quiet_NaN, __infinite + __unit / 2);
};

// CUDA's pairs and tuples are as trivial as their elements.
template <class T> struct is_trivially_copyable : ::std::is_trivially_copyable<T> {};
template <class A, class B>
struct is_trivially_copyable<pair<A, B>>
    : conjunction<is_trivially_copyable<A>, is_trivially_copyable<B>> {};
template <class... T>
struct is_trivially_copyable<tuple<T...>> : conjunction<is_trivially_copyable<T>...> {};
template <class T> inline constexpr bool is_trivially_copyable_v = is_trivially_copyable<T>::value;

template <class T> struct numeric_limits : __limits_of<remove_cv_t<T>> {};
#endif
} // namespace std
} // namespace cuda
