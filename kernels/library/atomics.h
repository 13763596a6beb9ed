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

#define __cl_fetch_(op, p, value, order) __cl_fetch(op, p, (__CL_TYPE_AT(p))(value), order)

#define __cl_atomic_work_item_fence(flags, order, scope) __cl_threadfence()
#define __cl_atomic_load_explicit(p, order, scope) __cl_load_in_order(p, order)
#define __cl_atomic_store_explicit(p, x, order, scope) __cl_store(p, (__CL_TYPE_AT(p))(x), order)
#define __cl_atomic_compare_exchange_strong_explicit(p, seen, x, order, otherwise, scope) \
    __cl_compare(p, seen, (__CL_TYPE_AT(p))(x), order)
#define __cl_atomic_compare_exchange_weak_explicit __cl_atomic_compare_exchange_strong_explicit
#define __cl_atomic_exchange_explicit(p, x, order, scope) __cl_fetch_('=', p, x, order)
#define __cl_atomic_fetch_add_explicit(p, x, order, scope) __cl_fetch_('+', p, x, order)
#define __cl_atomic_fetch_sub_explicit(p, x, order, scope) __cl_fetch_('-', p, x, order)
#define __cl_atomic_fetch_and_explicit(p, x, order, scope) __cl_fetch_('&', p, x, order)
#define __cl_atomic_fetch_or_explicit(p, x, order, scope) __cl_fetch_('|', p, x, order)
#define __cl_atomic_fetch_xor_explicit(p, x, order, scope) __cl_fetch_('^', p, x, order)
#define __cl_atomic_fetch_min_explicit(p, x, order, scope) __cl_fetch_('<', p, x, order)
#define __cl_atomic_fetch_max_explicit(p, x, order, scope) __cl_fetch_('>', p, x, order)

#define __cl_atomic_init(p, x) __cl_atomic_store_explicit(p, x, 0, 0)
#define __cl_atomic_load(p) __cl_load_in_order(p, 5)
#define __cl_atomic_store(p, x) __cl_atomic_store_explicit(p, x, 5, 0)
#define __cl_atomic_compare_exchange_strong(p, seen, x) \
    __cl_compare(p, seen, (__CL_TYPE_AT(p))(x), 5)
#define __cl_atomic_compare_exchange_weak __cl_atomic_compare_exchange_strong
#define __cl_atomic_exchange(p, x) __cl_fetch_('=', p, x, 5)
#define __cl_atomic_fetch_add(p, x) __cl_fetch_('+', p, x, 5)
#define __cl_atomic_fetch_sub(p, x) __cl_fetch_('-', p, x, 5)
#define __cl_atomic_fetch_and(p, x) __cl_fetch_('&', p, x, 5)
#define __cl_atomic_fetch_or(p, x) __cl_fetch_('|', p, x, 5)
#define __cl_atomic_fetch_xor(p, x) __cl_fetch_('^', p, x, 5)
#define __cl_atomic_fetch_min(p, x) __cl_fetch_('<', p, x, 5)
#define __cl_atomic_fetch_max(p, x) __cl_fetch_('>', p, x, 5)

// OpenCL C 1.2's names, where they are used on types that it doesn't have them for.
#define __cl_wide_atomic_xchg(p, x) __cl_fetch_('=', p, x, 0)
#define __cl_wide_atomic_add(p, x) __cl_fetch_('+', p, x, 0)
#define __cl_wide_atomic_sub(p, x) __cl_fetch_('-', p, x, 0)
#define __cl_wide_atomic_and(p, x) __cl_fetch_('&', p, x, 0)
#define __cl_wide_atomic_or(p, x) __cl_fetch_('|', p, x, 0)
#define __cl_wide_atomic_xor(p, x) __cl_fetch_('^', p, x, 0)
#define __cl_wide_atomic_min(p, x) __cl_fetch_('<', p, x, 0)
#define __cl_wide_atomic_max(p, x) __cl_fetch_('>', p, x, 0)
#define __cl_wide_atomic_inc(p) __cl_fetch_('+', p, 1, 0)
#define __cl_wide_atomic_dec(p) __cl_fetch_('-', p, 1, 0)
#define __cl_wide_atomic_cmpxchg(p, expected, value) \
    __cl_swap_if(p, (__CL_TYPE_AT(p))(expected), (__CL_TYPE_AT(p))(value))
