/* Philox4x32-10, the counter-based generator of Salmon, Moraes, Dror and Shaw (2011). It gives the
 * same bits in both kernel languages and on every device. */
#ifdef __CUDACC__
#define __AG_FUNCTION static __device__ inline
#else
#define __AG_FUNCTION static inline
#endif

/* Four random words. Each counter and key gives its own. */
__AG_FUNCTION uint4 ag_philox(uint4 counter, uint2 key) {
    for (int __round = 0; __round < 10; __round++) {
        unsigned long long __a = 0xD2511F53ULL * counter.x;
        unsigned long long __b = 0xCD9E8D57ULL * counter.z;
        counter.x = (unsigned)(__b >> 32) ^ counter.y ^ key.x;
        counter.y = (unsigned)__b;
        counter.z = (unsigned)(__a >> 32) ^ counter.w ^ key.y;
        counter.w = (unsigned)__a;
        key.x += 0x9E3779B9U;
        key.y += 0xBB67AE85U;
    }
    return counter;
}

/* A word as a float from 0 up to, but not including, 1. */
__AG_FUNCTION float ag_uniform(unsigned word) {
    return (float)(word >> 8) * 0x1p-24f;
}

#undef __AG_FUNCTION
