/* IEEE half precision, which C11 has no type for. */
#ifndef BASE_HALF_H
#define BASE_HALF_H

#include <stdint.h>
#include <string.h>

/* Rounds to nearest, ties to even. */
static inline uint16_t half_from_double(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    unsigned sign = (unsigned)(bits >> 48) & 0x8000;
    int exponent = (int)(bits >> 52 & 0x7ff) - 1023;
    uint64_t fraction = bits & ((UINT64_C(1) << 52) - 1);
    if (exponent > 15)
        return (uint16_t)(sign | 0x7c00 | (exponent == 1024 && fraction ? 0x200 : 0));
    if (exponent < -25)
        return (uint16_t)sign;
    int shift = exponent < -14 ? 28 - exponent : 42;
    uint64_t significand = fraction | UINT64_C(1) << 52;
    uint64_t rounded =
        (significand + (UINT64_C(1) << (shift - 1)) - 1 + (significand >> shift & 1)) >> shift;
    return (uint16_t)(sign | ((exponent < -14 ? 0 : (unsigned)(exponent + 14) << 10) + rounded));
}

static inline double half_to_double(uint16_t half) {
    unsigned exponent = half >> 10 & 31;
    unsigned fraction = half & 1023;
    double magnitude = exponent == 31 ? (fraction ? __builtin_nan("") : __builtin_inf())
                       : exponent     ? (1024 + fraction) * 0x1p-25 * (double)(1U << exponent)
                                      : fraction * 0x1p-24;
    return half & 0x8000 ? -magnitude : magnitude;
}

#endif
