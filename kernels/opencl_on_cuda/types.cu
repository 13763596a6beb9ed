// The types of translated OpenCL C. src/lang/prelude.c says how these files are cut up.

#define __CL_INLINE static __device__ __forceinline__

// Unused variables, jumps past an initialisation and the like are all fine in C.
#pragma nv_diag_suppress 39, 68, 174, 177, 186, 514, 546, 550

template <class T, int N> struct alignas(sizeof(T) * (N == 3 ? 4 : N)) __cl_vec {
    T s[N == 3 ? 4 : N];
};

// A vector's lanes at any address.
template <class V> struct __attribute__((packed)) __cl_unaligned { decltype(V::s) s; };

// An object at any multiple of Alignment.
template <class T, int Alignment> struct alignas(Alignment) __cl_loose {
    T value __attribute__((packed, aligned(Alignment)));
};

// Its bits. As an enum it is copied as any scalar is, and takes part in no arithmetic by mistake.
enum class __cl_half : unsigned short {};

template <class T, size_t N> using __cl_array = T[N];

template <class T> using __cl_unbounded = T[];

template <class T> __CL_INLINE constexpr T __cl_same(T value) {
    return value;
}

// ++, --, += and -= for a bool or a pointer to void.
template <class T> __CL_INLINE auto __cl_step_by(T &place, long long steps) {
    auto value = place;
    if constexpr (sizeof value == 1)
        value = value + steps != 0;
    else
        value = decltype(value)((char *)value + steps);
    place = value;
    return value;
}

template <class T> __CL_INLINE auto __cl_step_after(T &place, long long steps) {
    auto old = place, value = old;
    place = __cl_step_by(value, steps);
    return old;
}

// A union whose first bytes are `part`.
template <class Union, class Part> __CL_INLINE Union __cl_overlay(const Part &part) {
    Union whole = {};
    memcpy(&whole, &part, sizeof part);
    return whole;
}

template <class To, class From> __CL_INLINE To __cl_as(From from) {
    To to;
    memcpy(&to, &from, sizeof to);
    return to;
}

template <int Bytes> struct __cl_sized;
template <> struct __cl_sized<1> { using type = unsigned char; };
template <> struct __cl_sized<2> { using type = unsigned short; };
template <> struct __cl_sized<4> { using type = unsigned; };
template <> struct __cl_sized<8> { using type = unsigned long long; };

// The unsigned integer as wide as T.
template <class T> using __cl_bits = typename __cl_sized<sizeof(T)>::type;

template <int Alignment, class T> __CL_INLINE T __cl_read_words(const T *from) {
    using Word = typename __cl_sized<(Alignment < 8 ? Alignment : 8)>::type;
    T value;
    for (size_t i = 0; i < sizeof(T) / sizeof(Word); i++)
        ((Word *)&value)[i] = ((const Word *)from)[i];
    return value;
}

// C++ has no copy of a volatile struct.
template <class T> __CL_INLINE void __cl_copy_volatile(volatile T &to, const volatile T &from) {
    using Word = typename __cl_sized<(alignof(T) < 8 ? alignof(T) : 8)>::type;
    for (size_t i = 0; i < sizeof(T) / sizeof(Word); i++)
        ((volatile Word *)&to)[i] = ((const volatile Word *)&from)[i];
}

template <class T> __CL_INLINE T __cl_read_volatile(const volatile T &from) {
    T value;
    __cl_copy_volatile(value, from);
    return value;
}

template <class T> __CL_INLINE T __cl_write_volatile(volatile T &to, T value) {
    __cl_copy_volatile(to, value);
    return value;
}

// The same for a member of a packed struct, which may be at any address.
template <class T> __CL_INLINE T __cl_read_packed(const volatile T *from) {
    T value;
    for (size_t i = 0; i < sizeof(T); i++)
        ((char *)&value)[i] = ((const volatile char *)from)[i];
    return value;
}

template <class T> __CL_INLINE T __cl_write_packed(volatile T *to, T value) {
    for (size_t i = 0; i < sizeof(T); i++)
        ((volatile char *)to)[i] = ((char *)&value)[i];
    return value;
}

template <class T> constexpr bool __cl_is_float = T(0.5) != T(0);

template <class T> constexpr bool __cl_is_signed = T(-1) < T(0);

template <class T> constexpr T __cl_highest = T(~0ull >> (64 - 8 * sizeof(T) + __cl_is_signed<T>));

template <class T> constexpr T __cl_lowest = T(~__cl_highest<T>);
