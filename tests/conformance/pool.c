#include "support/support.h"

#include <stdlib.h>

static void open_with_pool(void) {
    unsetenv("ANYGPU_POOL_SIZE");
    open_device();
}

TestSuite(pool, .init = open_with_pool, .fini = close_device);

enum { MIB = 1 << 20 };

static void come_and_go(uint64_t bytes) {
    OK(ag_buffer_destroy(buffer_of(AG_BYTES, bytes, NULL)));
}

Test(pool, reuses_memory_of_about_the_same_size_and_counts_it) {
    come_and_go(MIB);
    ag_buffer again = buffer_of(AG_BYTES, MIB - 5000, NULL);
    ag_pool_info info = pool_info();
    cr_assert(info.allocations == 1 && info.reuses == 1 && info.used_bytes == MIB &&
              !info.idle_bytes);
    OK(ag_buffer_destroy(again));
    come_and_go(MIB + 1);
    come_and_go(MIB / 4);
    info = pool_info();
    cr_assert(info.allocations == 3 && !info.used_bytes &&
              info.idle_bytes == MIB + (MIB + MIB / 16) + MIB / 4);
    cr_assert_eq(info.peak_bytes, info.idle_bytes);
}

Test(pool, never_gives_less_than_was_asked_or_one_block_twice) {
    enum { LIVE = 8 };
    ag_buffer live[LIVE] = {0};
    uint64_t sizes[LIVE] = {0};
    OK(ag_pool_limit(gpu, MIB / 4));
    for (int round = 0; round < 400; round++) {
        uint8_t slot = (uint8_t)random_below(LIVE);
        uint8_t last = slot;
        uint64_t total = 0;
        if (live[slot].id)
            OK(ag_buffer_read(live[slot], sizes[slot] - 1, 1, &last));
        cr_assert_eq(last, slot);
        OK(ag_buffer_destroy(live[slot]));
        sizes[slot] = 1 + random_below((size_t)2 << random_below(17));
        live[slot] = buffer_of(AG_U8, sizes[slot], NULL);
        OK(ag_buffer_fill(live[slot], 0, sizes[slot], &slot));
        for (size_t i = 0; i < LIVE; i++)
            total += sizes[i];
        cr_assert(pool_info().used_bytes >= total && pool_info().idle_bytes <= MIB / 4);
    }
    cr_assert_gt(pool_info().reuses, 200);
}

Test(pool, gives_the_oldest_back_on_request_and_past_its_limit) {
    come_and_go((uint64_t)4 * MIB);
    come_and_go(MIB / 4);
    come_and_go(MIB);
    OK(ag_pool_trim(gpu, (uint64_t)5 * MIB));
    cr_assert_eq(pool_info().idle_bytes, MIB + MIB / 4);
    OK(ag_pool_limit(gpu, MIB));
    cr_assert(pool_info().idle_bytes == MIB && pool_info().max_idle_bytes == MIB);
    come_and_go((uint64_t)2 * MIB);
    cr_assert_eq(pool_info().idle_bytes, MIB);
    come_and_go(1024);
    cr_assert_eq(pool_info().idle_bytes, 1024);
    OK(ag_pool_limit(gpu, 0));
    buffer_of(AG_BYTES, 3, NULL);
    cr_assert(!pool_info().idle_bytes && pool_info().used_bytes == 3);
}

Test(pool, takes_its_limit_from_the_variable) {
    close_device();
    setenv("ANYGPU_POOL_SIZE", "lots", 1);
    FAILS(ag_context_create(NULL, &gpu), AG_ERROR_INVALID, "ANYGPU_POOL_SIZE is 'lots'");
    setenv("ANYGPU_POOL_SIZE", "3M", 1);
    open_device();
    cr_assert_eq(pool_info().max_idle_bytes, (uint64_t)3 * MIB);
    FAILS(ag_pool_inspect(gpu, &(ag_pool_info){0}), AG_ERROR_INVALID, "struct_size");
}

Test(pool, every_context_on_the_device_is_emptied_before_an_allocation_fails) {
    ag_context other;
    come_and_go(MIB);
    OK(ag_context_create(NULL, &other));
    FAILS(ag_buffer_create(other, AG_BYTES, UINT64_C(1) << 50, NULL, &(ag_buffer){0}),
          AG_ERROR_MEMORY, "1125899906842624 bytes");
    cr_assert_eq(pool_info().idle_bytes, 0);
    OK(ag_context_destroy(other));
}

/* The slow kernel writes to the destroyed buffer at its end. */
static void destroy_in_flight(ag_kernel kernel, ag_queue queue) {
    ag_buffer doomed = zeros(AG_U32, 1);
    OK(AG_LAUNCH(kernel, AG_GRID(.items = ag_1d(1), .queue = queue), doomed, SLOW_STEPS));
    OK(ag_buffer_destroy(doomed));
}

static void expect_to_keep_a_fill(ag_buffer buffer, ag_queue queue) {
    OK(ag_queue_fill(queue, buffer, 0, 1, &(uint32_t){7}));
    OK(ag_context_wait(gpu));
    HOLDS(buffer, uint32_t, 7);
}

Test(pool, memory_that_one_queue_is_using_does_not_go_to_another) {
    ag_queue busy = new_queue();
    destroy_in_flight(slow_kernel(), busy);
    ag_buffer first = buffer_of(AG_U32, 1, NULL);
    ag_buffer second = buffer_of(AG_U32, 1, NULL);
    OK(ag_buffer_fill(second, 0, 1, &(uint32_t){8}));
    expect_to_keep_a_fill(first, default_queue());
    HOLDS(second, uint32_t, 8);
}

Test(pool, nor_to_a_queue_that_is_made_later) {
    destroy_in_flight(slow_kernel(), default_queue());
    ag_buffer buffer = buffer_of(AG_U32, 1, NULL);
    cr_assert_eq(pool_info().reuses, 1);
    expect_to_keep_a_fill(buffer, new_queue());
}

Test(pool, nor_to_a_programs_variables) {
    ag_program program;
    ag_buffer variable;
    ag_kernel kernel = slow_kernel();
    for (int i = 0; i < 4; i++)
        destroy_in_flight(kernel, default_queue());
    OK(ag_program_build(
        gpu, AG_PROGRAM(.source = "__device__ int v = 5; __global__ void k() { v++; }"), &program));
    OK(ag_program_variable(program, "v", &variable));
    HOLDS(variable, int32_t, 5);
    cr_assert_eq(pool_info().reuses, 3);
}

Test(pool, with_several_queues_memory_comes_round_without_a_wait_on_the_context) {
    ag_queue queue = new_queue();
    for (int round = 0; round < 200; round++) {
        ag_buffer buffer = buffer_of(AG_U32, 1, NULL);
        OK(ag_queue_fill(queue, buffer, 0, 1, &round));
        OK(ag_buffer_destroy(buffer));
        OK(ag_queue_wait(queue));
        OK(ag_queue_wait(default_queue()));
    }
    cr_assert_leq(pool_info().allocations, 3);
}
