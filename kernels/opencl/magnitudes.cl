/* OpenCL's abs and abs_diff are unsigned, and so never overflow. PoCL's overflow as signed. */
#ifdef POCL_DEVICE_ADDRESS_BITS
#define __AG_OVERLOAD static inline __attribute__((overloadable, unused))
#define __AG_MAGNITUDES(T, Unsigned)                                         \
    __AG_OVERLOAD Unsigned __ag_abs_diff(T x, T y) {                         \
        return as_##Unsigned(max(x, y)) - as_##Unsigned(min(x, y));          \
    }                                                                        \
    __AG_OVERLOAD Unsigned __ag_abs(T x) {                                   \
        return __ag_abs_diff(x, (T)0);                                       \
    }
#define __AG_OF_BOTH_SIGNS(T) __AG_MAGNITUDES(T, u##T) __AG_MAGNITUDES(u##T, u##T)
// clang-format off
#define __AG_OF_WIDTH(n) \
    __AG_OF_BOTH_SIGNS(char##n) __AG_OF_BOTH_SIGNS(short##n) \
    __AG_OF_BOTH_SIGNS(int##n) __AG_OF_BOTH_SIGNS(long##n)
__AG_OF_WIDTH() __AG_OF_WIDTH(2) __AG_OF_WIDTH(3)
__AG_OF_WIDTH(4) __AG_OF_WIDTH(8) __AG_OF_WIDTH(16)
// clang-format on
#undef abs
#undef abs_diff
#define abs __ag_abs
#define abs_diff __ag_abs_diff
#endif
