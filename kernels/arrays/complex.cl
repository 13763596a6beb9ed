/* NumPy's functions of complex numbers. Z is a vector of two T, the real and the imaginary part. */

static inline Z np_multiply(Z a, Z b) {
    return (Z)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

/* Smith's method, which doesn't overflow early. */
static inline Z np_divide(Z a, Z b) {
    if (b.x == 0 && b.y == 0)
        return a / fabs(b.x);
    if (fabs(b.x) < fabs(b.y)) {
        a = (Z)(a.y, -a.x);
        b = (Z)(b.y, -b.x);
    }
    T ratio = b.y / b.x;
    return (Z)(a.x + a.y * ratio, a.y - a.x * ratio) * (1 / (b.x + b.y * ratio));
}

static inline Z np_sqrt(Z a) {
    if (isinf(a.y))
        return (Z)((T)INFINITY, a.y);
    if (isinf(a.x)) {
        T other = isnan(a.y) ? a.y : 0;
        return a.x > 0 ? (Z)(a.x, copysign(other, a.y)) : (Z)(other, copysign(a.x, a.y));
    }
    if (a.x == 0 && a.y == 0)
        return (Z)((T)0, a.y);
    /* Scaling keeps the sum from overflowing, and denormal numbers from losing bits. */
    T scale = fmax(fabs(a.x), fabs(a.y)) > 1 ? (T)0.5f : (T)0x1p30f;
    Z scaled = a * (scale * scale);
    T larger = sqrt((fabs(scaled.x) + hypot(scaled.x, scaled.y)) / 2) / scale;
    T smaller = fabs(a.y) / (2 * larger);
    return a.x >= 0 ? (Z)(larger, copysign(smaller, a.y)) : (Z)(smaller, copysign(larger, a.y));
}

static inline Z np_exp(Z a) {
    if (a.y == 0)
        return (Z)(exp(a.x), a.y);
    if (isinf(a.x) && !isfinite(a.y))
        return a.x < 0 ? (Z)((T)0) : (Z)(a.x, (T)NAN);
    Z direction = (Z)(cos(a.y), sin(a.y));
    T root = exp(a.x / 2); /* The length may overflow where the parts don't. */
    return a.x > 80 ? direction * root * root : direction * exp(a.x);
}

static inline Z np_log(Z a) {
    T larger = fmax(fabs(a.x), fabs(a.y)), smaller = fmin(fabs(a.x), fabs(a.y));
    T scale = larger > 1 ? (T)0.5f : (T)0x1p60f;
    T real = log(hypot(a.x, a.y));
    if (larger > (T)0x1p100f || larger < (T)0x1p-100f)
        real = log(hypot(a.x * scale, a.y * scale)) - log(scale);
    else if (larger > (T)0.5f && larger < 2 && !isnan(real))
        real = log1p((larger - 1) * (larger + 1) + smaller * smaller) / 2;
    return (Z)(real, atan2(a.y, a.x));
}

static inline Z np_power(Z a, Z b) {
    Z one = (Z)((T)1, (T)0);
    if (b.x == 0 && b.y == 0)
        return one;
    if (a.x == 0 && a.y == 0)
        return (Z)(b.x > 0 ? (T)0 : (T)NAN);
    if (b.y != 0 || b.x != rint(b.x) || fabs(b.x) >= 100)
        return np_exp(np_multiply(b, np_log(a)));
    /* Small whole exponents multiply, so that 1j ** 2 is exactly -1. */
    Z result = one;
    bool is_first = true;
    for (uint rest = (uint)fabs(b.x); rest; rest >>= 1, a = np_multiply(a, a)) {
        if (rest & 1) {
            result = is_first ? a : np_multiply(result, a);
            is_first = false;
        }
    }
    return b.x < 0 ? np_divide(one, result) : result;
}
