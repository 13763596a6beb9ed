/* NumPy's functions of the integer type T. U is an unsigned type of at least 32 bits that holds it,
 * and in which overflow wraps round. Division by zero gives 0. */

#define IS_SIGNED ((T)-1 < 0)
#define BITS (8 * sizeof(T))

static inline bool is_negative(T a) {
    return IS_SIGNED && (long)a < 0;
}

static inline U np_magnitude(T a) {
    return is_negative(a) ? 0 - (U)a : (U)a;
}

/* Dividing the lowest number by -1 would overflow. */
static inline bool is_minus_one(T a) {
    return IS_SIGNED && a == (T)-1;
}

static inline T np_fmod(T a, T b) {
    return b == 0 || is_minus_one(b) ? 0 : a % b;
}

static inline T np_remainder(T a, T b) {
    T rest = np_fmod(a, b);
    return rest != 0 && is_negative(rest) != is_negative(b) ? rest + b : rest;
}

static inline T np_floor_divide(T a, T b) {
    if (b == 0 || is_minus_one(b))
        return b == 0 ? 0 : (T)(0 - (U)a);
    return a / b - (a % b != 0 && is_negative(a) != is_negative(b));
}

static inline T np_power(T a, T b) {
    U result = 1;
    for (U base = (U)a, rest = (U)b; rest; rest >>= 1, base *= base)
        result *= rest & 1 ? base : 1;
    return (T)result;
}

static inline T np_left_shift(T a, T b) {
    return (U)b < BITS ? (T)((U)a << b) : 0;
}

static inline T np_right_shift(T a, T b) {
    return (U)b < BITS ? a >> b : is_negative(a) ? (T)-1 : 0;
}

static inline U np_gcd(T a, T b) {
    U x = np_magnitude(a);
    for (U y = np_magnitude(b); y;) {
        U rest = x % y;
        x = y;
        y = rest;
    }
    return x;
}

static inline T np_lcm(T a, T b) {
    U common = np_gcd(a, b);
    return common ? (T)(np_magnitude(a) / common * np_magnitude(b)) : 0;
}
