// The inside of a namespace that has `complex`: std, cuda::std or thrust. The last two align a
// number to its whole size, so __AG_COMPLEX_ALIGNMENT counts the parts that it is aligned to.
// clang-format off
#pragma anygpu again

template <class T> struct alignas(__AG_COMPLEX_ALIGNMENT * sizeof(T)) complex {
    using value_type = T;
    T __re, __im;

    __AG_CONSTEXPR complex(const T &re = T(), const T &im = T()) : __re(re), __im(im) {}
    template <class U> __AG_CONSTEXPR complex(const complex<U> &z) : __re(T(z.real())), __im(T(z.imag())) {}

    __AG_CONSTEXPR T real() const { return __re; }
    __AG_CONSTEXPR T imag() const { return __im; }
    __AG_CONSTEXPR void real(T x) { __re = x; }
    __AG_CONSTEXPR void imag(T x) { __im = x; }

    __AG_CONSTEXPR complex &operator+=(const T &x) { return *this = complex(__re + x, __im); }
    __AG_CONSTEXPR complex &operator-=(const T &x) { return *this = complex(__re - x, __im); }
    __AG_CONSTEXPR complex &operator*=(const T &x) { return *this = complex(__re * x, __im * x); }
    __AG_CONSTEXPR complex &operator/=(const T &x) { return *this = complex(__re / x, __im / x); }

    template <class U> __AG_CONSTEXPR complex &operator+=(const complex<U> &z) {
        return *this = complex(__re + z.real(), __im + z.imag());
    }
    template <class U> __AG_CONSTEXPR complex &operator-=(const complex<U> &z) {
        return *this = complex(__re - z.real(), __im - z.imag());
    }
    template <class U> __AG_CONSTEXPR complex &operator*=(const complex<U> &z) {
        return *this = complex(__re * z.real() - __im * z.imag(), __re * z.imag() + __im * z.real());
    }

    // Smith's method, in which no square overflows.
    template <class U> __AG_CONSTEXPR complex &operator/=(const complex<U> &z) {
        T c = z.real(), d = z.imag();
        if (::std::is_integral<T>::value) { // A ratio of integers would be cut.
            T size = c * c + d * d;
            return *this = complex((__re * c + __im * d) / size, (__im * c - __re * d) / size);
        }
        if (d == 0)
            return *this /= c;
        if ((c < 0 ? -c : c) >= (d < 0 ? -d : d)) {
            T ratio = d / c, scale = c + d * ratio;
            return *this = complex((__re + __im * ratio) / scale, (__im - __re * ratio) / scale);
        }
        T ratio = c / d, scale = c * ratio + d;
        return *this = complex((__re * ratio + __im) / scale, (__im * ratio - __re) / scale);
    }
};

// A scalar beside a complex number takes no part in deducing T.
#define __AG_COMPLEX complex<T>
#define __AG_PART typename complex<T>::value_type
#define __AG_ARITHMETIC(op, scalar_first) \
    template <class T> __AG_CONSTEXPR __AG_COMPLEX operator op(__AG_COMPLEX z, const __AG_COMPLEX &w) { return z op##= w; } \
    template <class T> __AG_CONSTEXPR __AG_COMPLEX operator op(__AG_COMPLEX z, const __AG_PART &x) { return z op##= x; } \
    template <class T> __AG_CONSTEXPR __AG_COMPLEX operator op(const __AG_PART &x, __AG_COMPLEX z) { return scalar_first; }
#define __AG_EQUALITY(op) \
    template <class T> __AG_CONSTEXPR bool operator op(const __AG_COMPLEX &z, const __AG_COMPLEX &w) { \
        return (z.real() == w.real() && z.imag() == w.imag()) op true; \
    } \
    template <class T> __AG_CONSTEXPR bool operator op(const __AG_COMPLEX &z, const __AG_PART &x) { return z op __AG_COMPLEX(x); } \
    template <class T> __AG_CONSTEXPR bool operator op(const __AG_PART &x, const __AG_COMPLEX &z) { return z op __AG_COMPLEX(x); }
#define __AG_FUNCTION(R, name) template <class T> __host__ __device__ inline R name(const __AG_COMPLEX &z)

template <class T> __AG_CONSTEXPR complex<T> operator+(const complex<T> &z) { return z; }
template <class T> __AG_CONSTEXPR complex<T> operator-(const complex<T> &z) { return complex<T>(-z.real(), -z.imag()); }
__AG_ARITHMETIC(+, z += x)
__AG_ARITHMETIC(-, -z += x)
__AG_ARITHMETIC(*, z *= x)
__AG_ARITHMETIC(/, complex<T>(x) /= z)
__AG_EQUALITY(==)
__AG_EQUALITY(!=)

template <class T> __AG_CONSTEXPR T real(const complex<T> &z) { return z.real(); }
template <class T> __AG_CONSTEXPR T imag(const complex<T> &z) { return z.imag(); }
template <class T> __AG_CONSTEXPR T norm(const complex<T> &z) { return z.real() * z.real() + z.imag() * z.imag(); }
template <class T> __AG_CONSTEXPR complex<T> conj(const complex<T> &z) { return complex<T>(z.real(), -z.imag()); }
__AG_FUNCTION(T, abs) { return ::hypot(z.real(), z.imag()); }
__AG_FUNCTION(T, arg) { return ::atan2(z.imag(), z.real()); }

template <class T> __host__ __device__ inline complex<T> polar(const T &size, const T &angle = T()) {
    return complex<T>(size * ::cos(angle), size * ::sin(angle));
}

__AG_FUNCTION(complex<T>, exp) { return z.imag() == 0 ? complex<T>(::exp(z.real()), z.imag()) : polar(::exp(z.real()), z.imag()); }
__AG_FUNCTION(complex<T>, log) { return complex<T>(::log(abs(z)), arg(z)); }
__AG_FUNCTION(complex<T>, log10) { return log(z) / T(M_LN10); }

__AG_FUNCTION(complex<T>, sqrt) {
    T larger = ::sqrt(abs(z) / 2 + ::fabs(z.real()) / 2);
    T smaller = larger == 0 ? T() : ::fabs(z.imag()) / (2 * larger);
    return z.real() >= 0 ? complex<T>(larger, ::copysign(smaller, z.imag()))
                         : complex<T>(smaller, ::copysign(larger, z.imag()));
}

__AG_FUNCTION(complex<T>, sinh) { return complex<T>(::sinh(z.real()) * ::cos(z.imag()), ::cosh(z.real()) * ::sin(z.imag())); }
__AG_FUNCTION(complex<T>, cosh) { return complex<T>(::cosh(z.real()) * ::cos(z.imag()), ::sinh(z.real()) * ::sin(z.imag())); }
__AG_FUNCTION(complex<T>, sin) { return complex<T>(::sin(z.real()) * ::cosh(z.imag()), ::cos(z.real()) * ::sinh(z.imag())); }
__AG_FUNCTION(complex<T>, cos) { return complex<T>(::cos(z.real()) * ::cosh(z.imag()), -::sin(z.real()) * ::sinh(z.imag())); }

// By the sum of two angles, since sinh and cosh overflow long before their ratio does.
__AG_FUNCTION(complex<T>, tanh) {
    T a = ::tanh(z.real()), b = ::tan(z.imag());
    return complex<T>(a, b) / complex<T>(1, a * b);
}

// A circular function is its hyperbolic twin, turned by a right angle.
#define __AG_TURNED(name) \
    __AG_FUNCTION(complex<T>, name) { \
        complex<T> turned = name##h(complex<T>(-z.imag(), z.real())); \
        return complex<T>(turned.imag(), -turned.real()); \
    }

__AG_FUNCTION(complex<T>, asinh) {
    complex<T> a = sqrt(complex<T>(1 + z.imag(), -z.real())), b = sqrt(complex<T>(1 - z.imag(), z.real()));
    return complex<T>(::asinh(a.real() * b.imag() - a.imag() * b.real()),
                      ::atan2(z.imag(), a.real() * b.real() - a.imag() * b.imag()));
}
__AG_FUNCTION(complex<T>, acosh) { return log(z + sqrt(z + T(1)) * sqrt(z - T(1))); }
__AG_FUNCTION(complex<T>, atanh) {
    T x = z.real(), y = z.imag();
    if (abs(z) < T(0.5)) // Here 1 + z would lose digits.
        return complex<T>(::log1p(4 * x / norm(T(1) - z)) / 4, ::atan2(2 * y, 1 - norm(z)) / 2);
    return (log(T(1) + z) - log(T(1) - z)) / T(2);
}
__AG_TURNED(tan)
__AG_TURNED(asin)
__AG_TURNED(atan)
__AG_FUNCTION(complex<T>, acos) { return T(M_PI_2) - asin(z); }

template <class T> __host__ __device__ inline complex<T> pow(const complex<T> &z, const complex<T> &w) {
    return z == T() ? complex<T>(w == T() ? 1 : 0) : exp(w * log(z));
}

// Small whole powers multiply, so that those of integers are exact.
template <class T> __host__ __device__ inline complex<T> pow(const complex<T> &z, const __AG_PART &x) {
    if (!(::fabs(x) < 100) || x != (int)x)
        return pow(z, complex<T>(x));
    complex<T> result(1), square = z;
    for (int rest = (int)::fabs(x); rest; rest /= 2, square *= square)
        result = rest % 2 ? result * square : result;
    T size = norm(result);
    if (!(size > 0 && size < T(INFINITY))) // It has overflowed on the way.
        return pow(z, complex<T>(x));
    return x < 0 ? T(1) / result : result;
}
template <class T> __host__ __device__ inline complex<T> pow(const __AG_PART &x, const complex<T> &z) { return pow(complex<T>(x), z); }

// A float beside a double gives doubles.
#define __AG_WIDE_POWER(A, B) \
    template <class T, class U, class = ::std::enable_if_t<::std::is_floating_point_v<T> && ::std::is_floating_point_v<U> && sizeof(T) != sizeof(U)>> \
    __host__ __device__ inline complex<double> pow(const A &z, const B &w) { return pow(complex<double>(z), complex<double>(w)); }
__AG_WIDE_POWER(complex<T>, complex<U>)
__AG_WIDE_POWER(complex<T>, U)
__AG_WIDE_POWER(T, complex<U>)

#undef __AG_WIDE_POWER
#undef __AG_COMPLEX
#undef __AG_PART
#undef __AG_ARITHMETIC
#undef __AG_EQUALITY
#undef __AG_FUNCTION
#undef __AG_TURNED
#undef __AG_COMPLEX_ALIGNMENT
