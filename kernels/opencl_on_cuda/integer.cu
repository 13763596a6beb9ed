// Integer functions, and those that take any number. The translator gives all arguments one type.

template <class T> __CL_INLINE T __cl_min(T a, T b) {
    if constexpr (__cl_is_float<T>)
        return ::fmin(a, b);
    else
        return b < a ? b : a;
}

template <class T> __CL_INLINE T __cl_max(T a, T b) {
    if constexpr (__cl_is_float<T>)
        return ::fmax(a, b);
    else
        return a < b ? b : a;
}

template <class T> __CL_INLINE T __cl_clamp(T x, T low, T high) {
    return __cl_min(__cl_max(x, low), high);
}

// These must not become PTX's abs, whose top bit the assembler assumes to be clear.
template <class T> __CL_INLINE auto __cl_abs_diff(T a, T b) {
    using U = __cl_bits<T>;
    if constexpr (sizeof(T) == 4 && T(-1) < 0)
        return __sad(a, b, 0);
    else
        return U(U(a < b ? b : a) - U(a < b ? a : b));
}

template <class T> __CL_INLINE auto __cl_abs(T x) {
    return __cl_abs_diff(x, T(0));
}

template <class T> __CL_INLINE T __cl_add_sat(T a, T b) {
    T sum = T(__cl_bits<T>(a) + __cl_bits<T>(b));
    if (b < 0)
        return sum > a ? __cl_lowest<T> : sum;
    return sum < a ? __cl_highest<T> : sum;
}

template <class T> __CL_INLINE T __cl_sub_sat(T a, T b) {
    T difference = T(__cl_bits<T>(a) - __cl_bits<T>(b));
    if (b < 0)
        return difference < a ? __cl_highest<T> : difference;
    return difference > a ? __cl_lowest<T> : difference;
}

template <class T> __CL_INLINE T __cl_hadd(T a, T b) {
    return (a >> 1) + (b >> 1) + (a & b & 1);
}

template <class T> __CL_INLINE T __cl_rhadd(T a, T b) {
    return (a >> 1) + (b >> 1) + ((a | b) & 1);
}

template <class T> __CL_INLINE T __cl_clz(T x) {
    if constexpr (sizeof(T) == 8)
        return __clzll(x);
    else
        return __clz(__cl_bits<T>(x)) - (32 - 8 * sizeof(T));
}

template <class T> __CL_INLINE T __cl_popcount(T x) {
    return __popcll(__cl_bits<T>(x));
}

template <class T> __CL_INLINE T __cl_rotate(T x, T count) {
    const unsigned mask = 8 * sizeof(T) - 1;
    __cl_bits<T> bits = x;
    return bits << (unsigned(count) & mask) | bits >> (-unsigned(count) & mask);
}

template <class T> __CL_INLINE T __cl_mul_hi(T a, T b) {
    if constexpr (sizeof(T) == 8)
        return __cl_is_signed<T> ? __mul64hi(a, b) : __umul64hi(a, b);
    else if constexpr (sizeof(T) == 4)
        return __cl_is_signed<T> ? __mulhi(a, b) : __umulhi(a, b);
    else
        return unsigned(a) * unsigned(b) >> 8 * sizeof(T);
}

template <class T> __CL_INLINE T __cl_mad_hi(T a, T b, T c) {
    return __cl_bits<T>(__cl_mul_hi(a, b)) + __cl_bits<T>(c);
}

// In two words of T's width, the result fits if the high one only extends the low one.
template <class T> __CL_INLINE T __cl_mad_sat(T a, T b, T c) {
    using U = __cl_bits<T>;
    U low = U(1ull * U(a) * U(b) + U(c));
    T high = T(U(__cl_mul_hi(a, b)) + U(low < U(c)) - U(c < 0));
    if (high == (T(low) < 0 ? T(-1) : T(0)))
        return low;
    return high < 0 ? __cl_lowest<T> : __cl_highest<T>;
}

// Defined for 24-bit operands only, and today's cards multiply 32 bits faster.
template <class T> __CL_INLINE T __cl_mul24(T a, T b) {
    return unsigned(a) * unsigned(b);
}

template <class T> __CL_INLINE T __cl_mad24(T a, T b, T c) {
    return unsigned(a) * unsigned(b) + unsigned(c);
}

template <class T, class U> __CL_INLINE auto __cl_upsample(T high, U low) {
    using Wide = typename __cl_sized<2 * sizeof(T)>::type;
    return Wide(Wide(high) << 8 * sizeof(T) | low);
}
