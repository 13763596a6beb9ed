/* Device addresses as plain arguments, and buffers on the host. */
#include "support/support.h"

DEVICE_SUITE(addresses);

static const char axpy[] =
    "KERNEL void k(GLOBAL float *y, GLOBAL const float *x, GLOBAL const int *n) {\n"
    "    int i = ITEM; y[i] += x[i] * (n ? *n : 1); }";

static ag_kernel axpy_in(ag_language language) {
    return kernel_of(in_language(language, AG_PROGRAM(.source = axpy)), "k");
}

Test(addresses, one_allocation_is_carved_into_arguments_of_several_types) {
    EACH_LANGUAGE(language) {
        ag_kernel k = axpy_in(language);
        ag_buffer all = zeros(AG_BYTES, 36);
        float *x = ag_address(all);
        int32_t *n = (int32_t *)(x + 8);
        OK(ag_address_write(gpu, x, 32, (float[]){0, 1, 2, 3, 4, 5, 6, 7}));
        OK(ag_address_write(gpu, n, 4, &(int32_t){10}));
        OK(AG_LAUNCH(k, ag_items(2), x + 1, x + 6, n));
        OK(AG_LAUNCH(k, ag_items(2), x + 4, (const float *)x + 1, NULL));
        OK(AG_LAUNCH(k, ag_items(1), all, x + 3, ag_arg_address(n)));
        OK(AG_LAUNCH(k, ag_items(0), x + 9, x + 9, n + 1)); /* just past the end */
        HOLDS(all, float, 30, 61, 72, 3, 65, 77, 6, 7);
    }
}

Test(addresses, a_graph_keeps_their_buffers_and_takes_new_ones) {
    ag_kernel k = axpy_in(AG_LANGUAGE_OPENCL_C);
    ag_buffer y = zeros(AG_F32, 3);
    ag_buffer x = buffer_of(AG_F32, 2, (float[]){5, 7});
    float *from = ag_address(x);
    float *to = ag_address(y);
    ag_graph graph;
    ag_grid grid = ag_items(1);
    OK(ag_graph_create(gpu, &graph, &grid.queue));
    OK(AG_LAUNCH(k, grid, to, from + 1, NULL));
    OK(ag_buffer_destroy(x));
    buffer_of(AG_F32, 2, (float[]){-1, -1}); /* The pool would give it the same memory. */
    OK(ag_graph_replay(graph, default_queue()));
    OK(AG_SET_ARGS(graph, 0, to + 2, from, NULL));
    OK(ag_graph_replay(graph, default_queue()));
    HOLDS(y, float, 7, 0, 5);
}

typedef struct {
    int32_t key;
    float weight;
} Item;
AG_DESCRIBE(Item, AG_FIELD(key), AG_FIELD(weight));

Test(addresses, may_lead_to_a_struct_or_to_one_of_its_fields) {
    EACH_LANGUAGE(language) {
        ag_kernel k = kernel_of(
            in_language(language,
                        AG_PROGRAM(AG_TYPES(Item),
                                   .source = "KERNEL void k(GLOBAL Item *item, GLOBAL float *w) {"
                                             " item->key = (int)*w; }")),
            "k");
        ag_buffer items = buffer_of(AG_TYPE(Item), 2, (Item[]){{1, 8}, {2, 9}});
        Item *at = ag_address(items);
        OK(AG_LAUNCH(k, ag_items(1), at + 1, &at[0].weight));
        OK(AG_LAUNCH(k, ag_items(1), at, &at[1].weight));
        HOLDS(items, Item, {9, 8}, {8, 9});
        FAILS(AG_LAUNCH(k, ag_items(1), at, &at[1].key), AG_ERROR_ARGUMENT,
              "k: argument 2 'w' points to f32, but to byte 8 of a buffer of Item");
        FAILS(AG_LAUNCH(k, ag_items(1), &at->weight, &at->weight), AG_ERROR_ARGUMENT,
              "argument 1 'item' points to Item, but to byte 4");
    }
}

Test(addresses, a_bad_one_is_refused_even_after_a_good_one) {
    ag_kernel k = axpy_in(AG_LANGUAGE_OPENCL_C);
    ag_buffer gone = zeros(AG_F32, 4);
    float *stale = ag_address(gone);
    float *x = ag_address(zeros(AG_F32, 4));
    void *wide = ag_address(zeros(AG_F64, 4));
    float on_stack[4];
    OK(AG_LAUNCH(k, ag_items(1), x, stale, NULL));
    OK(ag_buffer_destroy(gone));
    FAILS(AG_LAUNCH(k, ag_items(1), x, stale, NULL), AG_ERROR_ARGUMENT, "argument 2 'x' is 0x",
          "no live buffer");
    FAILS(AG_LAUNCH(k, ag_items(1), on_stack, x, NULL), AG_ERROR_ARGUMENT, "'y'", "host pointer");
    FAILS(AG_LAUNCH(k, ag_items(1), x + 5, x, NULL), AG_ERROR_ARGUMENT, "no live buffer");
    FAILS(AG_LAUNCH(k, ag_items(1), (char *)x + 2, x, NULL), AG_ERROR_ARGUMENT,
          "not at a multiple of 4");
    FAILS(AG_LAUNCH(k, ag_items(1), wide, x, NULL), AG_ERROR_ARGUMENT, "a buffer of f64");
    FAILS(AG_LAUNCH(k, ag_items(1), ag_address(gone), x, NULL), AG_ERROR_ARGUMENT, "stale");
    FAILS(AG_LAUNCH(slow_kernel(), ag_items(1), ag_arg_null(), x), AG_ERROR_ARGUMENT,
          "expects a value of i32, got a pointer");
}

Test(addresses, the_host_and_kernels_take_turns_in_a_buffer_on_the_host) {
    ag_buffer buffer;
    if (!device->has_host_buffers) {
        FAILS(ag_buffer_create_on_host(gpu, AG_F32, 4, NULL, &buffer), AG_ERROR_UNSUPPORTED,
              "in place");
        cr_skip_test("the device has no buffers on the host");
    }
    enum { HALF = 3000 };
    ag_kernel k = axpy_in(AG_LANGUAGE_CUDA_C);
    OK(ag_buffer_create_on_host(gpu, AG_F32, (uint64_t)2 * HALF, NULL, &buffer));
    float *y = ag_address(buffer);
    float *x = y + HALF;
    memset(y, 0, HALF * sizeof *y);
    for (int round = 1; round <= 3; round++) {
        for (int i = 0; i < HALF; i++)
            x[i] = (float)(i * round);
        OK(round % 2 ? AG_LAUNCH(k, ag_items(HALF), buffer, x, NULL)
                     : AG_LAUNCH(k, ag_items(HALF), y, x, NULL));
        OK(round < 3 ? ag_context_wait(gpu) : ag_buffer_read(buffer, 0, HALF, y));
        int sum_of_rounds = round * (round + 1) / 2;
        for (int i = 0; i < HALF; i++)
            cr_assert_eq(y[i], (float)(i * sum_of_rounds), "round %d, element %d", round, i);
    }
    OK(AG_LAUNCH(k, ag_items(HALF), y, x, NULL));
    OK(ag_buffer_destroy(buffer));
    FAILS(AG_LAUNCH(k, ag_items(1), y, y, NULL), AG_ERROR_ARGUMENT, "no live buffer");
}
