// Geometric functions. Each takes scalars too.

template <class T> __CL_INLINE T __cl_dot(T a, T b) {
    return a * b;
}

template <class T, int N> __CL_INLINE T __cl_dot(__cl_vec<T, N> a, __cl_vec<T, N> b) {
    T sum = a.s[0] * b.s[0];
    for (int i = 1; i < N; i++)
        sum += a.s[i] * b.s[i];
    return sum;
}

template <class T, int N> __CL_INLINE auto __cl_cross(__cl_vec<T, N> a, __cl_vec<T, N> b) {
    return __cl_vec<T, N>{{a.s[1] * b.s[2] - a.s[2] * b.s[1], a.s[2] * b.s[0] - a.s[0] * b.s[2],
                           a.s[0] * b.s[1] - a.s[1] * b.s[0], 0}};
}

template <class T, int N> __CL_INLINE auto __cl_scaled(__cl_vec<T, N> v, T factor) {
    for (int i = 0; i < N; i++)
        v.s[i] *= factor;
    return v;
}

template <class T> __CL_INLINE T __cl_difference(T a, T b) {
    return a - b;
}

template <class T, int N> __CL_INLINE auto __cl_difference(__cl_vec<T, N> a, __cl_vec<T, N> b) {
    for (int i = 0; i < N; i++)
        a.s[i] -= b.s[i];
    return a;
}

// A power of two that brings a vector whose square under- or overflowed into range; else 1.
template <class T> __CL_INLINE T __cl_rescaling(T square) {
    T large = sizeof(T) == 4 ? T(0x1p90) : T(0x1p600);
    T tiny = sizeof(T) == 4 ? T(0x1p-100) : T(0x1p-960);
    return square < tiny ? large : ::isinf(square) ? 1 / large : 1;
}

template <class T> __CL_INLINE T __cl_length(T x) {
    return __cl_fabs(x);
}

template <class T, int N> __CL_INLINE T __cl_length(__cl_vec<T, N> v) {
    T square = __cl_dot(v, v);
    T factor = __cl_rescaling(square);
    if (factor == 1)
        return __cl_sqrt(square);
    v = __cl_scaled(v, factor);
    return __cl_sqrt(__cl_dot(v, v)) / factor;
}

template <class T> __CL_INLINE T __cl_normalize(T x) {
    return x == 0 || x != x ? x : __cl_copysign(T(1), x);
}

template <class T, int N> __CL_INLINE auto __cl_normalize(__cl_vec<T, N> v) {
    T square = __cl_dot(v, v);
    T factor = __cl_rescaling(square);
    if (factor != 1) {
        __cl_vec<T, N> in_range = __cl_scaled(v, factor);
        bool has_infinity = ::isinf(__cl_dot(in_range, in_range));
        for (int i = 0; i < N; i++)
            v.s[i] =
                has_infinity ? __cl_copysign(T(::isinf(v.s[i]) ? 1 : 0), v.s[i]) : in_range.s[i];
        square = __cl_dot(v, v);
    }
    return square == 0 ? v : __cl_scaled(v, __cl_rsqrt(square));
}

template <class V> __CL_INLINE auto __cl_distance(V a, V b) {
    return __cl_length(__cl_difference(a, b));
}

template <class V> __CL_INLINE auto __cl_fast_length(V v) {
    return __cl_native_sqrt(__cl_dot(v, v));
}

template <class V> __CL_INLINE auto __cl_fast_distance(V a, V b) {
    return __cl_fast_length(__cl_difference(a, b));
}

template <class T> __CL_INLINE T __cl_fast_normalize(T x) {
    return __cl_normalize(x);
}

template <class T, int N> __CL_INLINE auto __cl_fast_normalize(__cl_vec<T, N> v) {
    T square = __cl_dot(v, v);
    return square == 0 ? v : __cl_scaled(v, __cl_rsqrt(square));
}
