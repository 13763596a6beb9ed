#include <cuda/std/cmath>

namespace cuda {
namespace std {
#define __AG_COMPLEX_ALIGNMENT 2
#include <anygpu/complex_numbers.h>

// Those would hide the ones for real numbers.
using ::std::abs;
using ::std::acos;
using ::std::acosh;
using ::std::asin;
using ::std::asinh;
using ::std::atan;
using ::std::atanh;
using ::std::cos;
using ::std::cosh;
using ::std::exp;
using ::std::log;
using ::std::log10;
using ::std::pow;
using ::std::sin;
using ::std::sinh;
using ::std::sqrt;
using ::std::tan;
using ::std::tanh;
} // namespace std
} // namespace cuda
