// Relational functions. These give 1 for true, and the translator negates that for a vector's
// lanes.

#define __CL_TEST1(name, ...)                      \
    template <class T> __CL_INLINE int name(T x) { \
        return bool(__VA_ARGS__);                  \
    }

#define __CL_TEST2(name, ...)                           \
    template <class T> __CL_INLINE int name(T x, T y) { \
        return __VA_ARGS__;                             \
    }

__CL_TEST1(__cl_isfinite, ::isfinite(x));
__CL_TEST1(__cl_isinf, ::isinf(x));
__CL_TEST1(__cl_isnan, ::isnan(x));
__CL_TEST1(__cl_isnormal,
           ::isfinite(x) && ::fabs(x) >= (sizeof x == 4 ? T(0x1p-126) : T(0x1p-1022)));
__CL_TEST1(__cl_signbit, __cl_as<__cl_bits<T>>(x) >> (8 * sizeof x - 1));
__CL_TEST2(__cl_isequal, x == y);
__CL_TEST2(__cl_isnotequal, x != y);
__CL_TEST2(__cl_isgreater, x > y);
__CL_TEST2(__cl_isgreaterequal, x >= y);
__CL_TEST2(__cl_isless, x < y);
__CL_TEST2(__cl_islessequal, x <= y);
__CL_TEST2(__cl_islessgreater, x<y || x> y);
__CL_TEST2(__cl_isordered, x == x && y == y);
__CL_TEST2(__cl_isunordered, x != x || y != y);

template <class T> __CL_INLINE int __cl_any(T x) {
    return __cl_signbit(x);
}

template <class T, int N> __CL_INLINE int __cl_any(__cl_vec<T, N> v) {
    T bits = 0;
    for (int i = 0; i < N; i++)
        bits |= v.s[i];
    return __cl_signbit(bits);
}

template <class T> __CL_INLINE int __cl_all(T x) {
    return __cl_signbit(x);
}

template <class T, int N> __CL_INLINE int __cl_all(__cl_vec<T, N> v) {
    T bits = v.s[0];
    for (int i = 1; i < N; i++)
        bits &= v.s[i];
    return __cl_signbit(bits);
}

template <class T> __CL_INLINE T __cl_bitselect(T a, T b, T mask) {
    using U = __cl_bits<T>;
    return __cl_as<T>(U((__cl_as<U>(a) & ~__cl_as<U>(mask)) | (__cl_as<U>(b) & __cl_as<U>(mask))));
}

template <class T, class M> __CL_INLINE T __cl_select(T a, T b, M mask) {
    return mask ? b : a;
}

template <class T, class M> __CL_INLINE T __cl_select_lane(T a, T b, M mask) {
    return __cl_signbit(mask) ? b : a;
}

template <class T, int N, class M, int L>
__CL_INLINE auto __cl_shuffle(__cl_vec<T, N> v, __cl_vec<M, L> mask) {
    __cl_vec<T, L> result = {};
    for (int i = 0; i < L; i++)
        result.s[i] = v.s[mask.s[i] & (N == 3 ? 3 : N - 1)];
    return result;
}

template <class T, int N, class M, int L>
__CL_INLINE auto __cl_shuffle2(__cl_vec<T, N> a, __cl_vec<T, N> b, __cl_vec<M, L> mask) {
    __cl_vec<T, L> from_a = __cl_shuffle(a, mask), from_b = __cl_shuffle(b, mask);
    for (int i = 0; i < L; i++)
        from_a.s[i] = mask.s[i] & (N == 3 ? 4 : N) ? from_b.s[i] : from_a.s[i];
    return from_a;
}
