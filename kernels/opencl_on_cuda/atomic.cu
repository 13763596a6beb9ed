// atomic_ and atom_ functions, on 32 and 64 bits.

template <class T> __CL_INLINE auto __cl_word(volatile T *p) {
    return (__cl_bits<T> *)p;
}

// CUDA's atomicMin and atomicMax take long long, and not long.
template <class T> __CL_INLINE auto __cl_ordered_word(volatile T *p) {
    if constexpr (sizeof(T) == 8 && __cl_is_signed<T>)
        return (long long *)p;
    else if constexpr (sizeof(T) == 8)
        return (unsigned long long *)p;
    else
        return (T *)p;
}

#define __CL_ATOMIC(name, cuda, word)                               \
    template <class T> __CL_INLINE T name(volatile T *p, T value) { \
        return ::cuda(word(p), value);                              \
    }

__CL_ATOMIC(__cl_atomic_add, atomicAdd, __cl_word);
__CL_ATOMIC(__cl_atomic_and, atomicAnd, __cl_word);
__CL_ATOMIC(__cl_atomic_or, atomicOr, __cl_word);
__CL_ATOMIC(__cl_atomic_xor, atomicXor, __cl_word);
__CL_ATOMIC(__cl_atomic_min, atomicMin, __cl_ordered_word);
__CL_ATOMIC(__cl_atomic_max, atomicMax, __cl_ordered_word);

template <class T> __CL_INLINE T __cl_atomic_sub(volatile T *p, T value) {
    return __cl_atomic_add(p, T(0 - __cl_bits<T>(value)));
}

template <class T> __CL_INLINE T __cl_atomic_inc(volatile T *p) {
    return __cl_atomic_add(p, T(1));
}

template <class T> __CL_INLINE T __cl_atomic_dec(volatile T *p) {
    return __cl_atomic_add(p, T(-1));
}

template <class T> __CL_INLINE T __cl_atomic_xchg(volatile T *p, T value) {
    return __cl_as<T>(::atomicExch(__cl_word(p), __cl_as<__cl_bits<T>>(value)));
}

template <class T> __CL_INLINE T __cl_atomic_cmpxchg(volatile T *p, T expected, T value) {
    return ::atomicCAS(__cl_word(p), __cl_bits<T>(expected), __cl_bits<T>(value));
}
