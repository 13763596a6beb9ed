/* NumPy's functions of the floating-point type T. */

/* It has the divisor's sign. */
static inline T np_remainder(T a, T b) {
    T rest = fmod(a, b);
    if (rest == 0)
        return copysign((T)0, b);
    return (rest < 0) != (b < 0) ? rest + b : rest;
}

/* It agrees with np_remainder, which floor(a / b) doesn't where the quotient rounds up. */
static inline T np_floor_divide(T a, T b) {
    if (b == 0)
        return a / b;
    T rest = fmod(a, b);
    T quotient = (a - rest) / b - (rest != 0 && (rest < 0) != (b < 0));
    if (quotient == 0)
        return copysign((T)0, a / b);
    T whole = floor(quotient);
    return quotient - whole > (T)0.5f ? whole + 1 : whole;
}

static inline T np_logaddexp(T a, T b) {
    return a == b ? a + log((T)2) : (a > b ? a : b) + log1p(exp(-fabs(a - b)));
}

static inline T np_logaddexp2(T a, T b) {
    return a == b ? a + 1 : (a > b ? a : b) + log1p(exp2(-fabs(a - b))) / log((T)2);
}
