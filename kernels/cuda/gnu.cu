// For the forms that src/lang/cuda/gnu.c rewrites.
template <class T> using __ag_gnu_type = T;
template <class T> struct __ag_gnu_referred { using type = T; };
template <class T> struct __ag_gnu_referred<T &> { using type = T; };
template <class T> struct __ag_gnu_referred<T &&> { using type = T; };
template <class T> using __ag_gnu_typeof = typename __ag_gnu_referred<T>::type;

// Where a struct's flexible array of T starts, given the end of the member before it.
template <class T>
__device__ inline T *__ag_gnu_after(const volatile void *record, const volatile void *end) {
    size_t used = (const volatile char *)end - (const volatile char *)record;
    return (T *)((char *)record + (used + alignof(T) - 1) / alignof(T) * alignof(T));
}

// A member's alignment in a packed struct, for src/lang/cuda/layouts.c. 0 asks for none.
template <class T, bool = __is_class(T) || __is_union(T)> struct __ag_gnu_packing {
    static constexpr int value = 0;
};
template <class T> struct __ag_gnu_packing<T, true> {
    // To NVRTC, a const member keeps a struct from being a POD.
    static constexpr bool is_fixed =
        __is_standard_layout(T) && __is_trivially_copyable(T) && !__is_assignable(T &, T);
    static constexpr int value = __is_aggregate(T) && (__is_pod(T) || is_fixed) ? 0 : alignof(T);
};
template <class T> struct __ag_gnu_packing<const T, true> : __ag_gnu_packing<T> {};
template <class T, size_t N> struct __ag_gnu_packing<T[N], false> : __ag_gnu_packing<T> {};
