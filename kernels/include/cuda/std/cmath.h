// Unlike std's functions, those of cuda::std give a half or a bfloat16 for one.
#include <anygpu/cuda_std.h>
#include <cmath>

#ifdef __ANYGPU_CUDA_ON_OPENCL__
namespace cuda {
namespace std {

#define __AG_NARROW(name, ...) \
    using ::std::name;         \
    template <class T, class = typename T::__raw> __device__ inline T name(__VA_ARGS__)
#define __AG_NARROW_UNARY(name)                  \
    __AG_NARROW(name, T x) {                     \
        return T::__nearest(::name(x.__wide())); \
    }
#define __AG_NARROW_BINARY(name)                             \
    __AG_NARROW(name, T x, T y) {                            \
        return T::__nearest(::name(x.__wide(), y.__wide())); \
    }
#define __AG_NARROW_SCALING(name, Power)                  \
    __AG_NARROW(name, T x, Power power) {                 \
        return T::__nearest(::name(x.__wide(), power));   \
    }

// clang-format off
__AG_EACH_UNARY(__AG_NARROW_UNARY) __AG_NARROW_UNARY(abs)
__AG_NARROW_BINARY(atan2) __AG_NARROW_BINARY(copysign) __AG_NARROW_BINARY(fdim)
__AG_NARROW_BINARY(fmax) __AG_NARROW_BINARY(fmin) __AG_NARROW_BINARY(fmod)
__AG_NARROW_BINARY(hypot) __AG_NARROW_BINARY(pow) __AG_NARROW_BINARY(remainder)
__AG_NARROW_SCALING(ldexp, int) __AG_NARROW_SCALING(scalbn, int) __AG_NARROW_SCALING(frexp, int *);
// clang-format on

__AG_NARROW(nextafter, T x, T y) {
    float from = x.__wide(), to = y.__wide();
    if (from != from || to != to || from == to)
        return from != from ? x : y;
    int bits = from == 0 ? (y.__x & 0x8000) + 1 : x.__x + ((from < to) == (from > 0) ? 1 : -1);
    return typename T::__raw{(unsigned short)bits};
}

} // namespace std
} // namespace cuda
#endif
