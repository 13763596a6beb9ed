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
#define __AG_NARROW_SCALING(name, Power)                \
    __AG_NARROW(name, T x, Power power) {               \
        return T::__nearest(::name(x.__wide(), power)); \
    }

// clang-format off
__AG_EACH_UNARY(__AG_NARROW_UNARY) __AG_NARROW_UNARY(abs)
__AG_NARROW_BINARY(atan2) __AG_NARROW_BINARY(copysign) __AG_NARROW_BINARY(fdim)
__AG_NARROW_BINARY(fmax) __AG_NARROW_BINARY(fmin) __AG_NARROW_BINARY(fmod)
__AG_NARROW_BINARY(hypot) __AG_NARROW_BINARY(nextafter) __AG_NARROW_BINARY(pow) __AG_NARROW_BINARY(remainder)
__AG_NARROW_SCALING(ldexp, int) __AG_NARROW_SCALING(scalbn, int) __AG_NARROW_SCALING(frexp, int *);
// clang-format on

} // namespace std
} // namespace cuda
#endif
