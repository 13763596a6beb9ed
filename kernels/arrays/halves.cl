/* A half is kept in a ushort and computed in float, as NumPy does, so it needs no extension. */

static inline float from_half(ushort bits) {
    return vload_half(0, (const private half *)&bits);
}

static inline ushort half_of_float(float x) {
    ushort bits;
    vstore_half_rte(x, 0, (private half *)&bits);
    return bits;
}

#if HAS_DOUBLES
static inline ushort half_of_double(double x) {
    ushort bits;
    vstore_half_rte(x, 0, (private half *)&bits);
    return bits;
}
#endif
