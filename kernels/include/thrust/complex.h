#include <cmath>
#include <utility>

namespace thrust {
#define __AG_COMPLEX_ALIGNMENT 2
#include <anygpu/complex_numbers.h>

// Unlike C++'s, Thrust's operators take mixed types, and compute in the wider floating-point one.
// clang-format off
#define __AG_WIDE(op, A, B, left, right, differ) \
    template <class T, class U, class = ::std::enable_if_t<::std::is_arithmetic_v<T> && ::std::is_arithmetic_v<U>>, \
              class W = decltype(T() * U()), class = ::std::enable_if_t<::std::is_floating_point_v<W> && !::std::is_same_v<T, differ>>> \
    __AG_CONSTEXPR auto operator op(const A &a, const B &b) { return left(a) op right(b); }
#define __AG_MIXED(op) \
    __AG_WIDE(op, complex<T>, complex<U>, complex<W>, complex<W>, U) \
    __AG_WIDE(op, complex<T>, U, complex<W>, W, W) \
    __AG_WIDE(op, U, complex<T>, W, complex<W>, W)
__AG_MIXED(+) __AG_MIXED(-) __AG_MIXED(*) __AG_MIXED(/) __AG_MIXED(==) __AG_MIXED(!=)
#undef __AG_MIXED
#undef __AG_WIDE
// clang-format on
} // namespace thrust
