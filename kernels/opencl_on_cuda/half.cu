// cl_khr_fp16. The translator has left only these functions to halves, and computes the others in
// float. An operation is one of "+-*/", 'f' for a fused multiply-add, '<' for the minimum or '>'
// for the maximum.

__CL_INLINE unsigned short __cl_f16_bits(__cl_half x) {
    return (unsigned short)x;
}

// A cast, or a convert_ function whose result is a half. Every integer that a float can't hold is
// beyond a half's range too.
template <class To, char Mode = 'e', class From> __CL_INLINE To __cl_f16_cast(From x) {
    if constexpr (__is_enum(From) == __is_enum(To))
        return To(x);
    else if constexpr (__is_enum(From))
        return To(__cl_from_half(x));
    else if constexpr (sizeof(From) == 8 && __cl_is_float<From>)
        return __cl_to_half<Mode>(x);
    else
        return __cl_to_half<Mode>(float(x));
}

// Halves compute from sm_53 on, and have a minimum and a maximum from sm_80 on.
template <char Op>
constexpr bool __cl_f16_has_instruction = Op != '/' &&
                                          __CUDA_ARCH__ >= (Op == '<' || Op == '>' ? 800 : 530);

// PTX fuses a product and a sum unless they name their rounding.
#ifdef __CL_NEVER_FUSES
#define __cl_f16_rounding ".rn"
#else
#define __cl_f16_rounding ""
#endif

#define __cl_f16_ptx2(name, kind) asm(name " %0, %1, %2;" : "=" kind(r) : kind(a), kind(b))
#define __cl_f16_ptx3(name, kind) \
    asm(name " %0, %1, %2, %3;" : "=" kind(r) : kind(a), kind(b), kind(c))

#define __cl_f16_instruction_for(Bits, type, kind)                                     \
    template <char Op> __CL_INLINE Bits __cl_f16_instruction(Bits a, Bits b, Bits c) { \
        Bits r;                                                                        \
        if constexpr (Op == '+')                                                       \
            __cl_f16_ptx2("add" __cl_f16_rounding type, kind);                         \
        else if constexpr (Op == '-')                                                  \
            __cl_f16_ptx2("sub" __cl_f16_rounding type, kind);                         \
        else if constexpr (Op == '*')                                                  \
            __cl_f16_ptx2("mul" __cl_f16_rounding type, kind);                         \
        else if constexpr (Op == '<')                                                  \
            __cl_f16_ptx2("min" type, kind);                                           \
        else if constexpr (Op == '>')                                                  \
            __cl_f16_ptx2("max" type, kind);                                           \
        else                                                                           \
            __cl_f16_ptx3("fma.rn" type, kind);                                        \
        return r;                                                                      \
    }

namespace __cl_f16_hardware {
__cl_f16_instruction_for(unsigned short, ".f16", "h");
__cl_f16_instruction_for(unsigned, ".f16x2", "r");
} // namespace __cl_f16_hardware

// A float has enough digits for one operation to be rounded twice, and a double for a fused one.
template <char Op, class T> __CL_INLINE T __cl_f16_operate(T a, T b, T c = {}) {
    if constexpr (!__is_enum(T)) {
        return Op == '+' ? a + b : Op == '-' ? a - b : Op == '*' ? a * b : a / b;
    } else if constexpr (__cl_f16_has_instruction<Op>) {
        return T(__cl_f16_hardware::__cl_f16_instruction<Op>(__cl_f16_bits(a), __cl_f16_bits(b),
                                                             __cl_f16_bits(c)));
    } else {
        float x = __cl_from_half(a), y = __cl_from_half(b);
        if constexpr (Op == 'f')
            return __cl_to_half<'e'>(double(x) * y + __cl_from_half(c));
        else if constexpr (Op == '<' || Op == '>')
            return __cl_to_half<'e'>(Op == '<' ? ::fminf(x, y) : ::fmaxf(x, y));
        else
            return __cl_to_half<'e'>(__cl_f16_operate<Op>(x, y));
    }
}

// With its lanes alone, a vector would be split and joined again around each instruction. A piece
// that uses `pairs` asks for this one by the name of the length.
template <int __cl_f16_length>
struct alignas(2 *
               (__cl_f16_length == 3 ? 4 : __cl_f16_length)) __cl_vec<__cl_half, __cl_f16_length> {
    union {
        __cl_half s[(__cl_f16_length + 1) / 2 * 2];
        unsigned pairs[(__cl_f16_length + 1) / 2];
    };
};

// CUDA 13.0's assembler may lose a sign where it sees that one lane of a factor is negative, as in
// the square of (half2)(x, -2). This hides a literal's lanes from it, and leaves no instruction.
template <int N> __CL_INLINE auto __cl_f16_seal(__cl_vec<__cl_half, N> v) {
    constexpr int __cl_f16_length = N;
#pragma unroll
    for (int i = 0; i < (__cl_f16_length + 1) / 2; i++)
        asm("{.reg .b64 wide; cvt.u64.u32 wide, %0; cvt.u32.u64 %0, wide;}" : "+r"(v.pairs[i]));
    return v;
}

template <char Op, int N>
__CL_INLINE auto __cl_f16_operate(__cl_vec<__cl_half, N> a, __cl_vec<__cl_half, N> b,
                                  __cl_vec<__cl_half, N> c = {}) {
    constexpr int __cl_f16_length = N;
    if constexpr (__cl_f16_has_instruction<Op>) {
#pragma unroll
        for (int i = 0; i < (__cl_f16_length + 1) / 2; i++)
            a.pairs[i] =
                __cl_f16_hardware::__cl_f16_instruction<Op>(a.pairs[i], b.pairs[i], c.pairs[i]);
    } else {
#pragma unroll
        for (int i = 0; i < __cl_f16_length; i++)
            a.s[i] = __cl_f16_operate<Op>(a.s[i], b.s[i], c.s[i]);
    }
    return a;
}

template <int N> __CL_INLINE auto __cl_f16_negate(__cl_vec<__cl_half, N> v) {
    constexpr int __cl_f16_length = N;
#pragma unroll
    for (int i = 0; i < (__cl_f16_length + 1) / 2; i++)
        v.pairs[i] ^= 0x80008000;
    return v;
}

// A compound assignment, which computes in the operand's type. With `GivesOld` it is a postfix
// step.
template <char Op, bool GivesOld, class Place, class T>
__CL_INLINE auto __cl_f16_update(Place &place, T operand) {
    auto old = place, value = old;
    value = __cl_f16_cast<decltype(old)>(__cl_f16_operate<Op>(__cl_f16_cast<T>(old), operand));
    place = value;
    return GivesOld ? old : value;
}

// The same for a member of a packed struct.
template <char Op, bool GivesOld, class Place, class T>
__CL_INLINE auto __cl_f16_update_packed(volatile Place *place, T operand) {
    Place value = __cl_read_packed(place);
    Place result = __cl_f16_update<Op, GivesOld>(value, operand);
    __cl_write_packed(place, value);
    return result;
}

#define __cl_f16_setp(test) \
    asm("{.reg .pred p; setp." test ".f16 p,%1,%2; selp.u32 %0,1,0,p;}" : "=r"(r) : "h"(a), "h"(b))

// `Op` is '=', '!' for "not equal", '<', '>', 'l' for "at most" or 'g' for "at least".
template <char Op> __CL_INLINE int __cl_f16_compare(__cl_half left, __cl_half right) {
    if constexpr (__cl_f16_has_instruction<'-'>) {
        unsigned short a = __cl_f16_bits(left), b = __cl_f16_bits(right);
        int r;
        switch (Op) {
        case '=': __cl_f16_setp("eq"); break;
        case '!': __cl_f16_setp("neu"); break;
        case '<': __cl_f16_setp("lt"); break;
        case '>': __cl_f16_setp("gt"); break;
        case 'l': __cl_f16_setp("le"); break;
        default: __cl_f16_setp("ge"); break;
        }
        return r;
    } else {
        float x = __cl_from_half(left), y = __cl_from_half(right);
        return Op == '='   ? x == y
               : Op == '!' ? x != y
               : Op == '<' ? x < y
               : Op == '>' ? x > y
               : Op == 'l' ? x <= y
                           : x >= y;
    }
}

// ---- Built-in functions: these take vectors whole -----------------------------------------------

template <class T> __CL_INLINE T __cl_f16_fma(T a, T b, T c) {
    return __cl_f16_operate<'f'>(a, b, c);
}

template <class T> __CL_INLINE T __cl_f16_fmin(T a, T b) {
    return __cl_f16_operate<'<'>(a, b);
}

template <class T> __CL_INLINE T __cl_f16_fmax(T a, T b) {
    return __cl_f16_operate<'>'>(a, b);
}

template <class T> __CL_INLINE T __cl_f16_clamp(T x, T low, T high) {
    return __cl_f16_fmin(__cl_f16_fmax(x, low), high);
}

// ---- And these take one lane --------------------------------------------------------------------

template <class T> __CL_INLINE T __cl_f16_fabs(T x) {
    return T(__cl_f16_bits(x) & 0x7fff);
}

template <class T> __CL_INLINE T __cl_f16_copysign(T x, T sign) {
    return T((__cl_f16_bits(x) & 0x7fff) | (__cl_f16_bits(sign) & 0x8000));
}

template <class T> __CL_INLINE int __cl_f16_signbit(T x) {
    return __cl_f16_bits(x) >> 15;
}

template <class T> __CL_INLINE int __cl_f16_isnormal(T x) {
    return (__cl_f16_bits(x) & 0x7fff) - 0x400u < 0x7800;
}

__CL_INLINE auto __cl_f16_nan(unsigned short code) {
    return __cl_half(0x7e00 | (code & 0x1ff));
}

template <class T> __CL_INLINE T __cl_f16_nextafter(T from, T toward) {
    float x = __cl_from_half(from), y = __cl_from_half(toward);
    if (x != x || y != y || x == y)
        return x != x ? from : toward;
    if (x == 0)
        return __cl_f16_copysign(T(1), toward);
    return T(__cl_f16_bits(from) + ((x < y) == (x > 0) ? 1 : -1));
}

// Rounds both results of a function of floats.
template <class T> __CL_INLINE T __cl_f16_both(float (*function)(float, float *), T x, T *second) {
    float other;
    float first = function(__cl_from_half(x), &other);
    *second = __cl_to_half<'e'>(other);
    return __cl_to_half<'e'>(first);
}

template <class T> __CL_INLINE T __cl_f16_modf(T x, T *whole) {
    return __cl_f16_both(__cl_modf<float>, x, whole);
}

template <class T> __CL_INLINE T __cl_f16_sincos(T x, T *cosine) {
    return __cl_f16_both(__cl_sincos<float>, x, cosine);
}

// It stays below 1.
template <class T> __CL_INLINE T __cl_f16_fract(T x, T *whole) {
    T part = __cl_f16_both(__cl_fract<float>, x, whole);
    return part == T(0x3c00) ? T(0x3bff) : part;
}
