// Follows a CUDA C program. The mangled name of __ag_probe<__ag_signature<F>::codes> has one number
// for each parameter of the kernel type F; src/lang/cuda/probe.c reads them.
struct __half;

// CUDA 13 deprecates double4 and its like, which programs still use.
#pragma nv_diag_suppress 1444

template <class...> using __ag_void = void;

// `type` is the ag_type of T or of its array's elements, or 0 if that is no scalar or vector.
template <class T, bool = __is_enum(T)> struct __ag_element {
    using plain = T;
    static constexpr unsigned type = 0, other_type = 0;
};
// gcc takes an enum for unsigned where NVRTC takes it for int, so a field may be described as
// either.
template <class T> struct __ag_element<T, true> : __ag_element<__underlying_type(T)> {
    static constexpr unsigned other_type = __ag_element<__underlying_type(T)>::type == 7 ? 8 : 0;
};
template <class T, size_t N> struct __ag_element<T[N], false> : __ag_element<T> {};
template <class T> struct __ag_element<const T, false> : __ag_element<T> {};
template <class T> struct __ag_element<volatile T, false> : __ag_element<T> {};
template <class T> struct __ag_element<const volatile T, false> : __ag_element<T> {};
template <class T, size_t N> struct __ag_element<const T[N], false> : __ag_element<T> {};
template <class T, size_t N> struct __ag_element<volatile T[N], false> : __ag_element<T> {};

#define __AG_TYPE(T, code)                                     \
    template <> struct __ag_element<T, false> {                \
        using plain = T;                                       \
        static constexpr unsigned type = code, other_type = 0; \
    }
#define __AG_TYPES(T, vector, code)  \
    __AG_TYPE(T, code);              \
    __AG_TYPE(vector##1, code);      \
    __AG_TYPE(vector##2, code + 64); \
    __AG_TYPE(vector##3, code + 96); \
    __AG_TYPE(vector##4, code + 128)
__AG_TYPE(bool, 2);
__AG_TYPE(char, (char)-1 < 0 ? 3 : 4);
__AG_TYPES(signed char, char, 3);
__AG_TYPES(unsigned char, uchar, 4);
__AG_TYPES(short, short, 5);
__AG_TYPES(unsigned short, ushort, 6);
__AG_TYPES(int, int, 7);
__AG_TYPES(unsigned, uint, 8);
__AG_TYPES(long, long, 9);
__AG_TYPES(unsigned long, ulong, 10);
__AG_TYPES(long long, longlong, 9);
__AG_TYPES(unsigned long long, ulonglong, 10);
__AG_TYPE(__half, 11);
__AG_TYPES(float, float, 12);
__AG_TYPES(double, double, 13);

template <class T, unsigned Type>
constexpr bool __ag_holds = __ag_element<T>::type == Type || __ag_element<T>::other_type == Type;

// The position of T among the described structs, from 1.
template <class T> constexpr unsigned __ag_described = 0;

constexpr __device__ unsigned long long __ag_log2(size_t n) {
    return n > 1 ? 1 + __ag_log2(n / 2) : 0;
}

// Bits 0-9: type. 12-17: log2 of the alignment. 18-31: described position. 32-63: size.
// What has no size is raw bytes.
template <class T, class = void> constexpr unsigned long long __ag_layout = 1 | 1ull << 32;
template <class T>
constexpr unsigned long long __ag_layout<T, __ag_void<decltype(sizeof(T))>> =
    __ag_element<T>::type | __ag_log2(alignof(T)) << 12 | __ag_described<T> << 18 |
    (unsigned long long)sizeof(T) << 32;
template <> constexpr unsigned long long __ag_layout<void> = 1 | 1ull << 32;

// Bit 10: pointer. Bit 11: to const.
template <class T>
constexpr unsigned long long __ag_code = __ag_layout<typename __ag_element<T>::plain>;
template <class T>
constexpr unsigned long long __ag_code<T *> =
    __ag_layout<typename __ag_element<T>::plain> | 1 << 10;
template <class T> constexpr unsigned long long __ag_code<const T *> = __ag_code<T *> | 1 << 11;

template <unsigned long long...> struct __ag_codes;
template <class F> struct __ag_signature;
template <class... P> struct __ag_signature<void (*)(P...)> {
    using codes = __ag_codes<__ag_code<P>...>;
};
template <class... P>
struct __ag_signature<void (*)(P...) noexcept> : __ag_signature<void (*)(P...)> {};
template <class Codes> __device__ char __ag_probe;
