#include <cmath>
#include <utility>

namespace thrust {
#define __AG_COMPLEX_ALIGNMENT 2
#include <anygpu/complex_numbers.h>

// Unlike C++'s, Thrust's operators take floats beside doubles, and give doubles.
// clang-format off
#define __AG_WIDE(op, A, B, left, right) \
    template <class T, class U, class = ::std::enable_if_t<::std::is_floating_point_v<T> && ::std::is_floating_point_v<U> && sizeof(T) != sizeof(U)>> \
    __AG_CONSTEXPR complex<double> operator op(const A &a, const B &b) { return left(a) op right(b); }
#define __AG_MIXED(op) \
    __AG_WIDE(op, complex<T>, complex<U>, complex<double>, complex<double>) \
    __AG_WIDE(op, complex<T>, U, complex<double>, double) \
    __AG_WIDE(op, T, complex<U>, double, complex<double>)
__AG_MIXED(+) __AG_MIXED(-) __AG_MIXED(*) __AG_MIXED(/)
#undef __AG_MIXED
#undef __AG_WIDE
// clang-format on
} // namespace thrust
