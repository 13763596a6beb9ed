// OpenCL C 2's atomic functions and cl_ext_float_atomics, in the common part of both languages.
// Every scope is the device's. An order is a number: 0 relaxed, 2 acquire, 3 release, 4 both, and
// 5 sequentially consistent.

__CL_FUNCTION REAL __cl_swap_if(volatile SPACE REAL *p, REAL expected, REAL value) {
    union {
        REAL value;
        BITS bits;
    } seen = {expected}, next = {value};
    seen.bits = __cl_swap_if((volatile SPACE BITS *)p, seen.bits, next.bits);
    return seen.value;
}

// What has no instruction is a loop, until no other work-item came between.
__CL_FUNCTION REAL __cl_update(char op, volatile SPACE REAL *p, REAL value) {
    value = op == '-' ? -value : value;
    op = op == '-' ? '+' : op;
    if (op == '+' && __cl_try_add(p, &value))
        return value;
    union {
        REAL value;
        BITS bits;
    } seen = {__cl_load(p)}, next;
    for (;;) {
        next.value = op == '=' ? value : __cl_combine(op, seen.value, value);
        BITS found = __cl_swap_if((volatile SPACE BITS *)p, seen.bits, next.bits);
        if (found == seen.bits)
            return seen.value;
        seen.bits = found;
    }
}

__CL_FUNCTION void __cl_release(int order) {
    if (order >= 3)
        __cl_threadfence();
}

__CL_FUNCTION NUMBER __cl_acquire(int order, NUMBER result) {
    if (order && order != 3)
        __cl_threadfence();
    return result;
}

__CL_FUNCTION NUMBER __cl_fetch(char op, volatile SPACE NUMBER *p, NUMBER value, int order) {
    __cl_release(order);
    return __cl_acquire(order, __cl_update(op, p, value));
}

__CL_FUNCTION NUMBER __cl_load_in_order(const volatile SPACE NUMBER *p, int order) {
    __cl_release(order);
    return __cl_acquire(order, __cl_load(p));
}

__CL_FUNCTION void __cl_store(volatile SPACE NUMBER *p, NUMBER value, int order) {
    __cl_release(order);
    if (!__cl_try_store(p, value))
        __cl_update('=', p, value);
    __cl_acquire(order, value);
}

__CL_FUNCTION bool __cl_compare(volatile SPACE NUMBER *p, NUMBER *expected, NUMBER value,
                                int order) {
    union {
        NUMBER value;
        BITS bits;
    } wanted = {*expected}, found;
    __cl_release(order);
    *expected = found.value = __cl_acquire(order, __cl_swap_if(p, wanted.value, value));
    return found.bits == wanted.bits;
}

// The 0 after the arguments stands for the scope, which may be left out.
#define __cl_fetch_(op, p, value, order, ...) __cl_fetch(op, p, (__CL_TYPE_AT(p))(value), order)
#define __cl_load_(p, order, ...) __cl_load_in_order(p, order)
#define __cl_store_(p, value, order, ...) __cl_store(p, (__CL_TYPE_AT(p))(value), order)
#define __cl_compare_(p, seen, value, order, ...) \
    __cl_compare(p, seen, (__CL_TYPE_AT(p))(value), order)

#define __cl_atomic_work_item_fence(...) __cl_threadfence()
#define __cl_atomic_init(...) __cl_store_(__VA_ARGS__, 0, 0)
#define __cl_atomic_load(...) __cl_load_(__VA_ARGS__, 5, 0)
#define __cl_atomic_store(...) __cl_store_(__VA_ARGS__, 5, 0)
#define __cl_atomic_compare_exchange_strong(...) __cl_compare_(__VA_ARGS__, 5, 0)
#define __cl_atomic_compare_exchange_weak(...) __cl_compare_(__VA_ARGS__, 5, 0)
#define __cl_atomic_exchange(...) __cl_fetch_('=', __VA_ARGS__, 5, 0)
#define __cl_atomic_fetch_add(...) __cl_fetch_('+', __VA_ARGS__, 5, 0)
#define __cl_atomic_fetch_sub(...) __cl_fetch_('-', __VA_ARGS__, 5, 0)
#define __cl_atomic_fetch_and(...) __cl_fetch_('&', __VA_ARGS__, 5, 0)
#define __cl_atomic_fetch_or(...) __cl_fetch_('|', __VA_ARGS__, 5, 0)
#define __cl_atomic_fetch_xor(...) __cl_fetch_('^', __VA_ARGS__, 5, 0)
#define __cl_atomic_fetch_min(...) __cl_fetch_('<', __VA_ARGS__, 5, 0)
#define __cl_atomic_fetch_max(...) __cl_fetch_('>', __VA_ARGS__, 5, 0)

#define __cl_atomic_load_explicit(...) __cl_load_(__VA_ARGS__, 0)
#define __cl_atomic_store_explicit(...) __cl_store_(__VA_ARGS__, 0)
#define __cl_atomic_compare_exchange_strong_explicit(...) __cl_compare_(__VA_ARGS__, 0)
#define __cl_atomic_compare_exchange_weak_explicit(...) __cl_compare_(__VA_ARGS__, 0)
#define __cl_atomic_exchange_explicit(...) __cl_fetch_('=', __VA_ARGS__, 0)
#define __cl_atomic_fetch_add_explicit(...) __cl_fetch_('+', __VA_ARGS__, 0)
#define __cl_atomic_fetch_sub_explicit(...) __cl_fetch_('-', __VA_ARGS__, 0)
#define __cl_atomic_fetch_and_explicit(...) __cl_fetch_('&', __VA_ARGS__, 0)
#define __cl_atomic_fetch_or_explicit(...) __cl_fetch_('|', __VA_ARGS__, 0)
#define __cl_atomic_fetch_xor_explicit(...) __cl_fetch_('^', __VA_ARGS__, 0)
#define __cl_atomic_fetch_min_explicit(...) __cl_fetch_('<', __VA_ARGS__, 0)
#define __cl_atomic_fetch_max_explicit(...) __cl_fetch_('>', __VA_ARGS__, 0)

// OpenCL C 1.2's names, where they are used on types that it doesn't have them for.
#define __cl_wide_atomic_xchg(...) __cl_fetch_('=', __VA_ARGS__, 0, 0)
#define __cl_wide_atomic_add(...) __cl_fetch_('+', __VA_ARGS__, 0, 0)
#define __cl_wide_atomic_sub(...) __cl_fetch_('-', __VA_ARGS__, 0, 0)
#define __cl_wide_atomic_and(...) __cl_fetch_('&', __VA_ARGS__, 0, 0)
#define __cl_wide_atomic_or(...) __cl_fetch_('|', __VA_ARGS__, 0, 0)
#define __cl_wide_atomic_xor(...) __cl_fetch_('^', __VA_ARGS__, 0, 0)
#define __cl_wide_atomic_min(...) __cl_fetch_('<', __VA_ARGS__, 0, 0)
#define __cl_wide_atomic_max(...) __cl_fetch_('>', __VA_ARGS__, 0, 0)
#define __cl_wide_atomic_inc(p) __cl_fetch_('+', p, 1, 0, 0)
#define __cl_wide_atomic_dec(p) __cl_fetch_('-', p, 1, 0, 0)
#define __cl_wide_atomic_cmpxchg(p, expected, value) \
    __cl_swap_if(p, (__CL_TYPE_AT(p))(expected), (__CL_TYPE_AT(p))(value))
