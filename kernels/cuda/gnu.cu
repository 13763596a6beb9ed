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
    static constexpr int value = __is_aggregate(T) && __is_pod(T) ? 0 : alignof(T);
};
