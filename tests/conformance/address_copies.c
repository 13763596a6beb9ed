/* Copies by address, those of buffers on the host, and host functions among them. */
#include "support/support.h"

#include <time.h>

KERNEL_FREE_SUITE(address_copies);

static ag_buffer counting(void) {
    return buffer_of(AG_I32, 6, (int32_t[]){0, 1, 2, 3, 4, 5});
}

Test(address_copies, go_either_way_with_arithmetic) {
    ag_queue queue = new_queue();
    ag_buffer a = counting();
    ag_buffer b = counting();
    int32_t *x = ag_address(a);
    int32_t *y = ag_address(b);
    int32_t got[2] = {0};
    const int32_t nine = 9;
    OK(ag_queue_copy_at(queue, y + 1, x + 4, 8));
    OK(ag_queue_copy_at(queue, x + 1, x, 16)); /* They overlap. */
    OK(ag_queue_write_at(queue, x + 5, 4, &nine));
    OK(ag_queue_fill_at(queue, (char *)(y + 5) + 1, 3, 1));
    OK(ag_queue_read_at(queue, x + 4, 8, got));
    OK(ag_queue_copy_at(queue, NULL, x + 6, 0));
    OK(ag_queue_wait(queue));
    cr_assert(got[0] == 3 && got[1] == 9);
    HOLDS(a, int32_t, 0, 0, 1, 2, 3, 9);
    HOLDS(b, int32_t, 0, 4, 5, 3, 4, 0x01010105);
    OK(ag_address_read(gpu, y + 2, 4, got));
    cr_assert_eq(got[0], 5);
}

Test(address_copies, a_slice_at_an_address_serves_any_call) {
    ag_buffer all = counting();
    ag_buffer slice;
    int32_t *x = ag_address(all);
    OK(ag_buffer_at(gpu, x + 2, AG_I32, 4, &slice));
    cr_assert_eq(ag_address(slice), x + 2);
    OK(ag_buffer_fill(slice, 1, 2, &(int32_t){7}));
    HOLDS(all, int32_t, 0, 1, 2, 7, 7, 5);
    FAILS(ag_buffer_at(gpu, x + 2, AG_I32, 5, &slice), AG_ERROR_RANGE, "5 elements of i32",
          "byte 8 of a buffer of 24");
    FAILS(ag_buffer_at(gpu, x, AG_F32, 1, &slice), AG_ERROR_ARGUMENT, "a buffer of i32");
}

Test(address_copies, refuse_an_end_that_is_not_what_it_should_be) {
    ag_buffer gone = counting();
    int32_t *stale = ag_address(gone);
    int32_t *x = ag_address(counting());
    int32_t host[8] = {0};
    OK(ag_buffer_destroy(gone));
    FAILS(ag_address_read(gpu, stale, 4, host), AG_ERROR_ARGUMENT, "can't read: 'address' is 0x");
    FAILS(ag_address_write(gpu, host, 4, x), AG_ERROR_ARGUMENT, "no live buffer");
    FAILS(ag_address_write(gpu, x, 4, x + 1), AG_ERROR_ARGUMENT, "'host' is a device address");
    FAILS(ag_address_read(gpu, x, 4, x + 1), AG_ERROR_ARGUMENT, "'host' is a device address");
    FAILS(ag_address_read(gpu, x, 4, NULL), AG_ERROR_INVALID, "null");
    FAILS(ag_address_read(gpu, x + 1, 24, host), AG_ERROR_RANGE, "can't read 24 bytes", "byte 4");
    FAILS(ag_queue_copy_at(default_queue(), x, host, 4), AG_ERROR_ARGUMENT, "'from' is 0x");
    FAILS(ag_queue_copy_at(default_queue(), NULL, x, 4), AG_ERROR_ARGUMENT, "'to' is null");
    FAILS(ag_queue_fill_at(default_queue(), x, UINT64_MAX, 0), AG_ERROR_RANGE, "can't fill");
}

typedef struct {
    int64_t tag;
    int32_t *data;
} Link;
AG_DESCRIBE(Link, AG_FIELD(tag), AG_FIELD(data));

Test(address_copies, a_write_has_its_pointers_checked_even_in_part_of_a_struct) {
    ag_buffer links = zeros(AG_TYPE(Link), 3);
    Link *at = ag_address(links);
    int32_t on_stack = 0;
    Link wrong[2] = {{1}, {2, &on_stack}};
    ag_graph graph;
    ag_queue recorder;
    FAILS(ag_address_write(gpu, at + 1, sizeof wrong, wrong), AG_ERROR_ARGUMENT, "[2].data");
    FAILS(ag_address_write(gpu, &at[1].data, 8, &wrong[1].data), AG_ERROR_ARGUMENT, "[1].data");
    OK(ag_address_write(gpu, at, sizeof *at + 8, wrong));
    HOLDS(links, Link, {1}, {2}, {0});
    OK(ag_graph_create(gpu, &graph, &recorder));
    FAILS(ag_queue_write_at(recorder, at, 8, wrong), AG_ERROR_UNSUPPORTED, "can't write Link");
}

Test(address_copies, a_buffer_on_the_host_may_be_either_end) {
    if (!device->has_host_buffers)
        cr_skip_test("the device has no buffers on the host");
    ag_buffer shared;
    ag_buffer other = counting();
    OK(ag_buffer_create_on_host(gpu, AG_I32, 4, (int32_t[]){10, 11, 12, 13}, &shared));
    int32_t *x = ag_address(shared);
    cr_assert_eq(x[3], 13);
    x[0] = 20;
    OK(ag_buffer_write(shared, 1, 2, x)); /* They overlap. */
    cr_assert_arr_eq(x, ((int32_t[]){20, 20, 11, 13}), 16);
    OK(ag_buffer_copy(other, 0, shared, 2, 2));
    OK(ag_address_read(gpu, (int32_t *)ag_address(other) + 4, 8, x));
    OK(ag_buffer_fill(shared, 3, 1, &(int32_t){-1}));
    OK(ag_context_wait(gpu));
    cr_assert_arr_eq(x, ((int32_t[]){4, 5, 11, -1}), 16);
    HOLDS(other, int32_t, 11, 13, 2);

    ag_graph graph;
    ag_queue recorder;
    OK(ag_graph_create(gpu, &graph, &recorder));
    OK(ag_queue_copy(recorder, shared, 0, other, 1, 1));
    OK(ag_queue_fill(recorder, shared, 1, 1, &(int32_t){6}));
    OK(ag_queue_read(recorder, other, 0, 1, x + 2));
    OK(ag_graph_replay(graph, default_queue()));
    OK(ag_context_wait(gpu));
    cr_assert_arr_eq(x, ((int32_t[]){13, 6, 11, -1}), 16);
}

/* It is slow, so that a write which didn't wait for it would come first. */
static void add_one(void *word) {
    nanosleep(&(struct timespec){0, 20000000}, NULL);
    ++*(int32_t *)word;
}

static void add_one_on_the_host(ag_queue queue, ag_buffer x, int32_t *pinned) {
    OK(ag_queue_read(queue, x, 5, 1, pinned));
    OK(ag_queue_call(queue, add_one, pinned));
    OK(ag_queue_write(queue, x, 5, 1, pinned));
}

Test(address_copies, a_host_function_runs_in_the_order_of_its_queue_or_graph) {
    ag_buffer x = counting();
    int32_t *pinned;
    ag_graph graph;
    ag_queue recorder;
    OK(ag_pinned_alloc(gpu, sizeof *pinned, (void **)&pinned));
    add_one_on_the_host(default_queue(), x, pinned);
    add_one_on_the_host(default_queue(), x, pinned);
    HOLDS(x, int32_t, 0, 1, 2, 3, 4, 7);
    OK(ag_graph_create(gpu, &graph, &recorder));
    add_one_on_the_host(recorder, x, pinned);
    for (int i = 0; i < 3; i++)
        OK(ag_graph_replay(graph, default_queue()));
    OK(ag_queue_call(default_queue(), add_one, pinned));
    OK(ag_context_wait(gpu));
    cr_assert_eq(*pinned, 11);
    HOLDS(x, int32_t, 0, 1, 2, 3, 4, 10);
    FAILS(ag_queue_call(default_queue(), NULL, NULL), AG_ERROR_INVALID, "'function' is null");
}
