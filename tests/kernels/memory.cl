#include "check.h"

typedef __local int *LocalInts;

int read_local(local const int *p, int i) {
    return p[i];
}

TEST(local_variables_and_pointers) {
    __local int tile[2][8], count, *mine;
    local int *local shared;
    int i = get_local_id(0);
    mine = &tile[1][i];
    *mine = i * one;
    if (i == 3) {
        count = 8;
        shared = mine;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    LocalInts row = tile[1];
    CHECK(*mine == i && read_local(row, count - 1 - i) == 7 - i && *shared == 3);
    constant int steps[] = {4, 5};
    __constant int *step = steps + one;
private
    int own = *step;
    CHECK(own == 5);
}

TEST(atomics) {
    local int sum, low;
    local uint high, bits;
    volatile global int *ticket = report + 2;
    int i = get_local_id(0);
    if (i == 0)
        sum = low = high = bits = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(&sum, i * one);
    atomic_sub(&sum, 2);
    atomic_dec(&sum);
    atomic_min(&low, -i);
    atomic_max(&high, -i);
    atomic_or(&bits, 1 << i);
    if (atomic_cmpxchg(ticket, 0, i + 1) == 0)
        atomic_inc(ticket + 1);
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    CHECK(sum == 4 && low == -7 && high == UINT_MAX && bits == 255 && ticket[1] == 1);
    global float *slot = (global float *)report + 8 + i;
    CHECK(atomic_xchg(slot, 1.5f) == 0 && *slot == 1.5f);
}

TEST(asynchronous_copies) {
    local int tile[8];
    int i = get_local_id(0);
    report[16 + 2 * i] = 10 * i * one;
    barrier(CLK_GLOBAL_MEM_FENCE);
    event_t copied = async_work_group_strided_copy(tile, report + 16, 8, 2, 0);
    wait_group_events(1, &copied);
    CHECK(tile[7 - i] == 70 - 10 * i);
    copied = async_work_group_copy(report + 64, tile, 8, 0);
    wait_group_events(1, &copied);
    barrier(CLK_GLOBAL_MEM_FENCE);
    CHECK(report[71 - i] == 70 - 10 * i);
}

int before_and_after(local int *restrict shared, int value) {
    int before = *shared;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0)
        *shared = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    return before + *shared;
}

TEST(a_restricted_pointer_sees_what_the_group_wrote) {
    local int shared;
    if (get_local_id(0) == 0)
        shared = one;
    barrier(CLK_LOCAL_MEM_FENCE);
    CHECK(before_and_after(&shared, 10 * one) == 11);
}
