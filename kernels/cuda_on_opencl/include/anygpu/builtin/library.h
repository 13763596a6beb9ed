// What anygpu adds to both languages, under OpenCL C 2's names. The program finds a name here only
// if it declares none like it.
namespace __ag_library {

enum {
    memory_order_relaxed = 0,
    memory_order_acquire = 2,
    memory_order_release = 3,
    memory_order_acq_rel = 4,
    memory_order_seq_cst = 5,
    memory_scope_work_item = 0,
    memory_scope_sub_group = 4,
    memory_scope_work_group = 1,
    memory_scope_device = 2,
    CLK_LOCAL_MEM_FENCE = 1,
    CLK_GLOBAL_MEM_FENCE = 2,
};

typedef int atomic_int;
typedef unsigned atomic_uint;
typedef long atomic_long;
typedef unsigned long atomic_ulong;
typedef float atomic_float;
typedef double atomic_double;

#define __CU_OURS(result, name, ...) result name(__VA_ARGS__) asm(__CU_SPELLED(__cl_##name))
#define __CU_TYPED(name, ...) template <class T> __CU_OURS(decltype(+T()), name, __VA_ARGS__)

__CU_OURS(unsigned, get_sub_group_size);
__CU_OURS(unsigned, get_max_sub_group_size);
__CU_OURS(unsigned, get_num_sub_groups);
__CU_OURS(unsigned, get_enqueued_num_sub_groups);
__CU_OURS(unsigned, get_sub_group_id);
__CU_OURS(unsigned, get_sub_group_local_id);
__CU_OURS(size_t, get_local_linear_id);
__CU_OURS(int, sub_group_elect);
__CU_OURS(void, sub_group_barrier, unsigned, int = 0);
__CU_OURS(void, work_group_barrier, unsigned, int = 0);
__CU_OURS(int, sub_group_all, int);
__CU_OURS(int, sub_group_any, int);
__CU_OURS(int, work_group_all, int);
__CU_OURS(int, work_group_any, int);
__CU_OURS(size_t, sub_group_match_byte, unsigned);
__CU_OURS(void, sub_group_prefetch, const void *, unsigned);
__CU_OURS(void, atomic_work_item_fence, unsigned, int, int);

#define __CU_OPERATIONS(name)  \
    __CU_TYPED(name##_add, T); \
    __CU_TYPED(name##_min, T); \
    __CU_TYPED(name##_max, T)
__CU_OPERATIONS(sub_group_reduce);
__CU_OPERATIONS(sub_group_scan_inclusive);
__CU_OPERATIONS(sub_group_scan_exclusive);
__CU_OPERATIONS(work_group_reduce);
__CU_OPERATIONS(work_group_scan_inclusive);
__CU_OPERATIONS(work_group_scan_exclusive);
__CU_TYPED(sub_group_broadcast, T, unsigned);
__CU_TYPED(sub_group_shuffle, T, unsigned);
__CU_TYPED(sub_group_shuffle_xor, T, unsigned);
__CU_TYPED(sub_group_shuffle_up, T, unsigned);
__CU_TYPED(sub_group_shuffle_down, T, unsigned);
__CU_TYPED(work_group_broadcast, T, size_t, size_t = 0, size_t = 0);

#define __CU_UPDATE(name)                           \
    __CU_TYPED(name, volatile T *, decltype(+T())); \
    __CU_TYPED(name##_explicit, volatile T *, decltype(+T()), int, int = 0)
__CU_UPDATE(atomic_exchange);
__CU_UPDATE(atomic_fetch_add);
__CU_UPDATE(atomic_fetch_sub);
__CU_UPDATE(atomic_fetch_min);
__CU_UPDATE(atomic_fetch_max);
__CU_UPDATE(atomic_fetch_and);
__CU_UPDATE(atomic_fetch_or);
__CU_UPDATE(atomic_fetch_xor);
__CU_TYPED(atomic_load, const volatile T *);
__CU_TYPED(atomic_load_explicit, const volatile T *, int, int = 0);
template <class T> __CU_OURS(void, atomic_init, volatile T *, decltype(+T()));
template <class T> __CU_OURS(void, atomic_store, volatile T *, decltype(+T()));
template <class T>
__CU_OURS(void, atomic_store_explicit, volatile T *, decltype(+T()), int, int = 0);

template <class T>
bool __cu_compare(volatile T *, T *, T, int, int,
                  int) asm("__cl_atomic_compare_exchange_strong_explicit");

#define __CU_COMPARE(name)                                                                 \
    template <class T>                                                                     \
    bool name##_explicit(volatile T *p, T *expected, decltype(+T()) value, int order, int, \
                         int = 0) {                                                        \
        T own = *expected;                                                                 \
        bool is_swapped = __cu_compare(p, &own, value, order, 0, 0);                       \
        *expected = own;                                                                   \
        return is_swapped;                                                                 \
    }                                                                                      \
    template <class T> bool name(volatile T *p, T *expected, decltype(+T()) value) {       \
        return name##_explicit(p, expected, value, memory_order_seq_cst, 0);               \
    }

__CU_COMPARE(atomic_compare_exchange_strong)
__CU_COMPARE(atomic_compare_exchange_weak)

size_t __cu_ballot(int) asm("__cl_sub_group_votes");

uint4 sub_group_ballot(int vote) {
    size_t votes = __cu_ballot(vote);
    return make_uint4(votes, votes >> 32, 0, 0);
}

} // namespace __ag_library
