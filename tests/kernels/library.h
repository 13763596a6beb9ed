/* The functions that anygpu adds to both languages, in groups of any shape. */
#include "check.h"

#ifdef __CUDACC__
#define HELPER __device__
#define GLOBAL
#define SHARED __shared__
#define LENGTH(axis, name) blockDim.name
#else
#define HELPER
#define GLOBAL global
#define SHARED local
#define LENGTH(axis, name) get_local_size(axis)
#endif

#define ITEM (int)get_local_linear_id()
#define ITEMS (int)(LENGTH(0, x) * LENGTH(1, y) * LENGTH(2, z))
#define MEET() work_group_barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

HELPER int value_of(int item) {
    return item * 37 % 101 - 50;
}

typedef struct {
    int sum, least, most;
} Fold;

HELPER Fold fold(int first, int end) {
    Fold all = {0, 0x7fffffff, -0x7fffffff - 1};
    for (int i = first; i < end; i++) {
        all.sum += value_of(i);
        all.least = min(all.least, value_of(i));
        all.most = max(all.most, value_of(i));
    }
    return all;
}

TEST(sub_group_layout_and_votes) {
    int width = get_max_sub_group_size(), lane = get_sub_group_local_id();
    int first = ITEM - lane, size = get_sub_group_size();
    CHECK(first == (int)get_sub_group_id() * width && size == min(width, ITEMS - first));
    CHECK((int)get_num_sub_groups() == (ITEMS + width - 1) / width && sub_group_elect() == !lane);
    int last_only = sub_group_any(lane == size - one),
        all_but_last = sub_group_all(lane < size - 1);
    int all = sub_group_all(one), none = sub_group_any(one - 1);
    CHECK(last_only && !all_but_last && all && !none);
    uint4 thirds = sub_group_ballot(lane % 3 == 0);
    unsigned long wanted = 0x9249249249249249ul & ~0ul >> (64 - size);
    CHECK(thirds.x == (unsigned)wanted && thirds.y == wanted >> 32 && !thirds.z && !thirds.w);
    size_t alike = sub_group_match_byte(lane << 8 | (lane % 3 ? 0x41 + lane % 3 * 0x3f : 0));
    CHECK(alike == (0x9249249249249249ul << lane % 3 & ~0ul >> (64 - size)));
}

TEST(a_prefetch_takes_any_range_and_changes_nothing) {
    sub_group_prefetch(report, 1024);
    if (ITEM == 0)
        report[9] = 7;
    MEET();
    for (int skipped = 0; skipped < 20; skipped += 3)
        sub_group_prefetch((GLOBAL const char *)report + skipped, skipped * (one + 2));
    CHECK(report[9] == 7);
}

TEST(sub_group_exchanges) {
    int lane = get_sub_group_local_id(), size = get_sub_group_size(), first = ITEM - lane;
    long wide = (long)ITEM << 33 | 1;
    long last = sub_group_broadcast(wide, size - 1);
    float mirrored = sub_group_shuffle(ITEM + 0.5f, size - 1 - lane);
    int up = sub_group_shuffle_up(ITEM, 2), down = sub_group_shuffle_down(ITEM, 3);
    int across = sub_group_shuffle_xor(ITEM, 5);
    CHECK(last == ((long)(first + size - 1) << 33 | 1) && mirrored == first + size - lane - 0.5f);
    CHECK((lane < 2 || up == ITEM - 2) && (lane + 3 >= size || down == ITEM + 3));
    CHECK((lane ^ 5) >= size || across == first + (lane ^ 5));
}

TEST(sub_group_folds) {
    int first = ITEM - get_sub_group_local_id(), x = value_of(ITEM);
    int sum = sub_group_reduce_add(x), most = sub_group_scan_exclusive_max(x);
    float least = sub_group_scan_inclusive_min((float)x);
    CHECK(sum == fold(first, first + get_sub_group_size()).sum);
    CHECK(most == fold(first, ITEM).most && least == fold(first, ITEM + 1).least);
}

HELPER long total(long x) {
    return work_group_reduce_add(x);
}

TEST(group_reductions) {
    int x = value_of(ITEM);
    long sum = total(x * 0x100000000l);
    float least = work_group_reduce_min((float)x);
    int last_only = work_group_any(ITEM == ITEMS - one), all_but_first = work_group_all(ITEM);
    int corner = work_group_broadcast(x, LENGTH(0, x) - 1, LENGTH(1, y) - 1, LENGTH(2, z) - 1);
    CHECK(sum == fold(0, ITEMS).sum * 0x100000000l && least == fold(0, ITEMS).least);
    CHECK(last_only && !all_but_first && corner == value_of(ITEMS - 1));
}

TEST(group_scans) {
    int x = value_of(ITEM);
    int before = work_group_scan_exclusive_add(x), least = work_group_scan_exclusive_min(x);
    unsigned most = work_group_scan_inclusive_max((unsigned)(x + 50));
    CHECK(before == fold(0, ITEM).sum && least == fold(0, ITEM).least);
    CHECK((int)most == fold(0, ITEM + 1).most + 50);
}

#if HAS_FP64
TEST(atomics_of_every_width) {
    SHARED atomic_float shared_sum;
    SHARED atomic_long shared_least;
    GLOBAL atomic_float *floats = (GLOBAL atomic_float *)(report + 2);
    GLOBAL atomic_ulong *wide = (GLOBAL atomic_ulong *)(report + 8);
    GLOBAL atomic_double *exact = (GLOBAL atomic_double *)(report + 16);
    if (ITEM == 0) {
        atomic_init(&shared_sum, 0);
        atomic_store(&shared_least, 0);
    }
    MEET();
    atomic_fetch_add_explicit(&shared_sum, 0.5f, memory_order_relaxed, memory_scope_work_group);
    atomic_fetch_min(&shared_least, ITEM * -0x100000000l);
    atomic_fetch_sub(floats, 0.25f);
    atomic_fetch_max(floats + 1, ITEM);
    atomic_fetch_add(wide, 0x100000001ul);
    atomic_fetch_or(wide + 1, 1ul << 40);
    atomic_fetch_add(exact, 1 + 0x1p-30);
    float seen = 0;
    while (!atomic_compare_exchange_weak(floats + 2, &seen, seen + 2)) {
    }
    MEET();
    CHECK(atomic_load(&shared_sum) == 0.5f * ITEMS &&
          atomic_load(&shared_least) == (ITEMS - 1) * -0x100000000l);
    CHECK(atomic_load(floats) == -0.25f * ITEMS && atomic_load(floats + 1) == ITEMS - 1 &&
          atomic_load_explicit(floats + 2, memory_order_acquire) == 2 * ITEMS);
    CHECK(atomic_load(wide) == ITEMS * 0x100000001ul && atomic_load(wide + 1) == 1ul << 40 &&
          atomic_load(exact) == ITEMS * (1 + 0x1p-30));
}
#endif
