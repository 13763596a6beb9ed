// Follows a CUDA C program. The mangled name of __ag_probe<Codes> spells out the numbers in Codes,
// which src/lang/cuda/probe.c reads.
struct __half;
struct __half2;
struct ag_half;

// CUDA 13 deprecates double4 and its like, which programs still use.
#pragma nv_diag_suppress 1444

template <class...> using __ag_void = void;

template <class T, unsigned Type> struct __ag_number {
    using plain = T; // with no arrays and qualifiers
    using base = T;  // nor pointers
    static constexpr unsigned type = Type, depth = 0, is_enum = 0, to_const = 0;
};

// `type` is the probe_code of the base, or 0 if that is no scalar or vector.
template <class T, bool = __is_enum(T)> struct __ag_element : __ag_number<T, 0> {};
template <class T> struct __ag_element<T, true> : __ag_element<__underlying_type(T)> {
    static constexpr unsigned is_enum = 1;
};
template <class T, size_t N> struct __ag_element<T[N], false> : __ag_element<T> {};
template <class T> struct __ag_element<const T, false> : __ag_element<T> {};
template <class T> struct __ag_element<volatile T, false> : __ag_element<T> {};
template <class T> struct __ag_element<const volatile T, false> : __ag_element<T> {};
template <class T, size_t N> struct __ag_element<const T[N], false> : __ag_element<T> {};
template <class T, size_t N> struct __ag_element<volatile T[N], false> : __ag_element<T> {};

template <class T> constexpr unsigned __ag_is_const = 0;
template <class T> constexpr unsigned __ag_is_const<const T> = 1;
template <class T> struct __ag_element<T *, false> : __ag_element<T> {
    using plain = T *;
    static constexpr unsigned depth = __ag_element<T>::depth + 1, to_const = __ag_is_const<T>;
};
template <class T> struct __ag_element<T *__restrict__, false> : __ag_element<T *> {};

#define __AG_TYPE(T, code) \
    template <> struct __ag_element<T, false> : __ag_number<T, code> {}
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
__AG_TYPE(dim3, 8 + 96);
__AG_TYPES(long, long, 9);
__AG_TYPES(unsigned long, ulong, 10);
__AG_TYPES(long long, longlong, 9);
__AG_TYPES(unsigned long long, ulonglong, 10);
__AG_TYPE(__half, 11);
__AG_TYPE(__half2, 11 + 64);
__AG_TYPE(ag_half, 11);
__AG_TYPES(float, float, 12);
__AG_TYPES(double, double, 13);

// gcc takes an enum for unsigned where NVRTC takes it for int, so it may be described as either.
template <class T, unsigned Type, unsigned Depth, class E = __ag_element<T>>
constexpr bool __ag_holds = E::depth == Depth &&
                            (E::type == Type || (E::is_enum && E::type + Type == 7 + 8) ||
                             (E::type == 0 && Type == 1));

// The position of T among the described structs, from 1, and then among the declared ones.
template <class T> constexpr unsigned __ag_described = 0;
template <class T> constexpr unsigned __ag_declared = 0;

constexpr __device__ unsigned long long __ag_log2(size_t n) {
    return n > 1 ? 1 + __ag_log2(n / 2) : 0;
}

// Bits 12-17: log2 of the alignment. 35-63: size. What has no size is raw bytes.
template <class T, class = void> constexpr unsigned long long __ag_layout = 1 | 1ull << 35;
template <class T>
constexpr unsigned long long
    __ag_layout<T, __ag_void<decltype(sizeof(T))>> = __ag_log2(alignof(T)) << 12 |
                                                     (unsigned long long)sizeof(T) << 35;
template <> constexpr unsigned long long __ag_layout<void> = 1 | 1ull << 35;

// Bits 0-9: type. 18-31: position. 32-33: depth of pointers. 34: enum.
template <class T, class E = __ag_element<T>, class Base = typename E::base>
constexpr unsigned long long __ag_code =
    __ag_layout<typename E::plain> |
    (E::depth > 3 ? 0
                  : (__ag_layout<typename E::plain> & 1 ? 0 : E::type) |
                        (__ag_described<Base> ? __ag_described<Base> : __ag_declared<Base>) << 18 |
                        (unsigned long long)(E::depth | E::is_enum << 2) << 32);

// Bit 10: a buffer of that. Bit 11: to const.
template <class T> constexpr unsigned long long __ag_parameter = __ag_code<T>;
template <class T>
constexpr unsigned long long __ag_parameter<T *> = __ag_code<T> | 1 << 10 | __ag_is_const<T> << 11;

template <unsigned long long...> struct __ag_codes;
template <class F> struct __ag_signature;
template <class... P> struct __ag_signature<void (*)(P...)> {
    using codes = __ag_codes<__ag_parameter<P>...>;
};
#ifdef __cpp_noexcept_function_type
template <class... P>
struct __ag_signature<void (*)(P...) noexcept> : __ag_signature<void (*)(P...)> {};
#endif

// A member is its offset, code, rank and lengths. Its index lies above the offset's 32 bits, since
// a mangled name abbreviates codes that it has spelled before.
template <class T, unsigned long long Offset, unsigned long long... Shape> struct __ag_member {
    using codes = __ag_codes<Offset, __ag_code<T> | __ag_element<T>::to_const << 11,
                             sizeof...(Shape), Shape...>;
};
template <class T, size_t N, unsigned long long Offset, unsigned long long... Shape>
struct __ag_member<T[N], Offset, Shape...> : __ag_member<T, Offset, Shape..., N> {};
#define __AG_MEMBER_AT(index, name, offset) \
    typename __ag_member<decltype(S::name), (index##ull << 32) + offset>::codes
#define __AG_MEMBER(index, name) __AG_MEMBER_AT(index, name, __INTADDR__(&((S *)0)->name))

// A bit-field has no offset to give, and gives whether it is signed. For an enum only a trial
// tells.
#pragma nv_diag_suppress 229
template <class T, bool = __is_enum(T)> struct __ag_bits {
    static constexpr bool is_signed = (T)-1 < (T)1;
};
template <class T> struct __ag_bits<T, true> {
    struct trial {
        T bits : 7;
    };
    static constexpr bool is_signed = (long long)trial{(T)127}.bits < 0;
};
template <class T> struct __ag_bits<volatile T, true> : __ag_bits<T> {};
#define __AG_BITS(index, name) __AG_MEMBER_AT(index, name, __ag_bits<decltype(S::name)>::is_signed)

// A struct is its code and then its members, unless one of them has no offset, as a reference.
template <unsigned long long Code, class... Members> struct __ag_struct;
#define __AG_MEMBERS(name, ...)                                                                \
    template <class S, class = void> struct name { using codes = __ag_struct<__ag_code<S>>; }; \
    template <class S> struct name<S, __ag_void<__VA_ARGS__>> {                                \
        using codes = __ag_struct<__ag_code<S>, __VA_ARGS__>;                                  \
    }

template <class Codes> __device__ char __ag_probe;
