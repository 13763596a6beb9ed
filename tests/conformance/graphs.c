#include "support/support.h"

#include <stdlib.h>

static ag_graph graph;
static ag_queue recorder;

static void open_graph(void) {
    open_device();
    OK(ag_graph_create(gpu, &graph, &recorder));
}

TestSuite(graphs, .init = open_graph, .fini = close_device);

#define RECORDED(count) AG_GRID(.items = ag_1d(count), .queue = recorder)

static const char shift_in[] =
    "KERNEL void k(GLOBAL int *x, int digit) { x[ITEM] = x[ITEM] * 10 + digit; }";

static ag_kernel shifter(ag_language language) {
    return kernel_of(in_language(language, AG_PROGRAM(.source = shift_in)), "k");
}

static void replay(void) {
    OK(ag_graph_replay(graph, default_queue()));
}

static size_t step_count(void) {
    size_t count;
    OK(ag_graph_count(graph, &count));
    return count;
}

Test(graphs, run_nothing_until_replayed_and_then_every_step_in_order) {
    ag_buffer x = zeros(AG_I32, 3);
    replay();
    OK(ag_queue_fill(recorder, x, 0, 1, &(int32_t){9}));
    EACH_LANGUAGE(language)
    OK(AG_LAUNCH(shifter(language), RECORDED(2), x, (int)language));
    OK(ag_queue_copy(recorder, x, 1, x, 0, 2));
    OK(AG_LAUNCH(shifter(AG_LANGUAGE_OPENCL_C), RECORDED(0), x, 3));
    cr_assert_eq(step_count(), 5);
    HOLDS(x, int32_t, 0, 0, 0);
    replay();
    HOLDS(x, int32_t, 912, 912, 12);
    ag_queue queue = new_queue();
    OK(ag_graph_replay(graph, queue));
    OK(ag_queue_wait(queue));
    HOLDS(x, int32_t, 912, 912, 91212);
}

/* Each item reads what two others, far apart, wrote in the step before. */
static void check_relay(ag_language language, const char *qualifier, uint32_t count) {
    enum { STEPS = 20 };
    const char *source = formatted(
        "KERNEL void k(GLOBAL unsigned *%s to, GLOBAL const unsigned *%s from, unsigned n) {\n"
        "    to[ITEM] = from[n - 1 - ITEM] * 3 + from[n / 2] + ITEM;\n}",
        qualifier, qualifier);
    ag_kernel kernel = kernel_of(in_language(language, AG_PROGRAM(.source = source)), "k");
    ag_buffer buffers[] = {zeros(AG_U32, count), zeros(AG_U32, count)};
    uint32_t *wanted[] = {ARENA_ARRAY(&scratch, uint32_t, count),
                          ARENA_ARRAY(&scratch, uint32_t, count)};
    OK(ag_graph_create(gpu, &graph, &recorder));
    for (size_t step = 0; step < STEPS; step++)
        OK(AG_LAUNCH(kernel, RECORDED(count), buffers[~step & 1], buffers[step & 1], count));
    size_t replays = device->type == AG_DEVICE_GPU && !getenv("ANYGPU_TEST_SMALL") ? 25 : 1;
    for (size_t i = 0; i < replays; i++)
        replay();
    for (size_t step = 0; step < STEPS * replays; step++) {
        const uint32_t *from = wanted[step & 1];
        for (uint32_t i = 0; i < count; i++)
            wanted[~step & 1][i] = from[count - 1 - i] * 3 + from[count / 2] + i;
    }
    expect_contents(__FILE__, __LINE__, buffers[0], wanted[0], count * sizeof(uint32_t));
}

Test(graphs, show_each_kernel_all_that_the_one_before_wrote) {
    const uint32_t counts[] = {2, 1031, getenv("ANYGPU_TEST_SMALL") ? 2048 : 1 << 16};
    EACH_LANGUAGE(language) {
        for (size_t i = 0; i < COUNT_OF(counts); i++) {
            check_relay(language, "", counts[i]);
            check_relay(language, language == AG_LANGUAGE_CUDA_C ? "__restrict__" : "restrict",
                        counts[i]);
        }
    }
}

Test(graphs, take_new_arguments_while_earlier_replays_keep_theirs) {
    ag_kernel kernel = shifter(AG_LANGUAGE_OPENCL_C);
    ag_buffer x = zeros(AG_I32, 2);
    ag_buffer second;
    OK(ag_buffer_slice(x, 1, 1, NULL, &second));
    OK(AG_LAUNCH(kernel, RECORDED(1), x, 1));
    OK(AG_LAUNCH(kernel, RECORDED(1), x, 1));
    OK(AG_LAUNCH(slow_kernel(), ag_items(1), zeros(AG_U32, 1), SLOW_STEPS / 10));
    replay();
    OK(AG_SET_ARGS(graph, 0, x, 2));
    replay();
    OK(AG_SET_ARGS(graph, 1, second, 3));
    FAILS(AG_SET_ARGS(graph, 0, second, 2.5), AG_ERROR_ARGUMENT, "argument 2 'digit'");
    replay();
    HOLDS(x, int32_t, 11212, 3);
}

Test(graphs, and_plain_launches_of_a_kernel_leave_each_other_alone) {
    EACH_LANGUAGE(language) {
        ag_kernel kernel = shifter(language);
        ag_buffer x = zeros(AG_I32, 3);
        ag_buffer last;
        OK(ag_buffer_slice(x, 2, 1, NULL, &last));
        OK(ag_graph_seek(graph, 0));
        OK(AG_LAUNCH(kernel, RECORDED(1), last, 1));
        for (int round = 0; round < 2; round++) {
            OK(AG_LAUNCH(kernel, ag_items(1), x, 2));
            replay();
        }
        HOLDS(x, int32_t, 22, 0, 11);
    }
}

Test(graphs, steps_are_replaced_after_a_seek_and_added_after_a_replay) {
    ag_kernel kernel = shifter(AG_LANGUAGE_CUDA_C);
    ag_buffer x = zeros(AG_I32, 2);
    for (int32_t value = 1; value <= 2; value++) {
        OK(ag_graph_seek(graph, 0));
        OK(ag_queue_fill(recorder, x, 0, 2, &value));
        OK(AG_LAUNCH(kernel, RECORDED((uint64_t)value), x, 5));
        replay();
    }
    HOLDS(x, int32_t, 25, 25);
    OK(AG_LAUNCH(kernel, RECORDED(1), x, 6));
    replay();
    HOLDS(x, int32_t, 256, 25);
    OK(ag_graph_seek(graph, 1));
    OK(ag_queue_fill(recorder, x, 1, 1, &(int32_t){7}));
    replay();
    HOLDS(x, int32_t, 26, 7);
    cr_assert_eq(step_count(), 3);
}

typedef struct {
    int32_t *to;
    const int32_t *from;
} Pair;
AG_DESCRIBE(Pair, AG_FIELD(to), AG_FIELD(from));

Test(graphs, copy_their_structs_and_keep_buffers_and_programs_alive) {
    ag_program program;
    ag_kernel kernel;
    ag_buffer x = zeros(AG_I32, 1);
    ag_buffer pointed = buffer_of(AG_I32, 1, &(int32_t){40});
    ag_buffer passed = buffer_of(AG_I32, 1, &(int32_t){2});
    Pair pair = {ag_address(x), ag_address(pointed)};
    OK(ag_program_build(
        gpu,
        AG_PROGRAM(.source =
                       "kernel void k(Pair p, global int *more) { *p.to += *p.from + *more; }",
                   AG_TYPES(Pair)),
        &program));
    OK(ag_kernel_get(program, "k", &kernel));
    OK(AG_LAUNCH(kernel, RECORDED(1), AG_VALUE(Pair, &pair), passed));
    pair = (Pair){0};
    OK(ag_buffer_destroy(pointed));
    OK(ag_buffer_destroy(passed));
    OK(ag_program_destroy(program));
    uint64_t used = pool_info().used_bytes;
    zeros(AG_I32, 1);
    zeros(AG_I32, 1);
    replay();
    OK(ag_graph_destroy(graph));
    HOLDS(x, int32_t, 42);
    cr_assert_eq(pool_info().used_bytes, used);
}

Test(graphs, read_and_write_host_memory_at_each_replay) {
    ag_kernel kernel = shifter(AG_LANGUAGE_OPENCL_C);
    ag_buffer x = zeros(AG_I32, 1);
    int32_t *places[] = {NULL, (int32_t[2]){0}};
    OK(ag_pinned_alloc(gpu, 2 * sizeof(int32_t), (void **)&places[0]));
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        int32_t *host = places[i];
        OK(ag_graph_seek(graph, 0));
        OK(ag_queue_write(recorder, x, 0, 1, host));
        OK(AG_LAUNCH(kernel, RECORDED(1), x, 7));
        OK(ag_queue_read(recorder, x, 0, 1, host + 1));
        for (host[0] = 1; host[0] < 3; host[0]++) {
            replay();
            OK(ag_context_wait(gpu));
            cr_assert_eq(host[1], host[0] * 10 + 7);
        }
    }
}

Test(graphs, a_running_one_never_writes_to_the_pinned_block_that_follows_its_own) {
    ag_kernel slow = kernel_from(
        "kernel void k(volatile global int *x) { for (int i = 0; i < 100000; i++) x[0] += 1; }");
    ag_buffer x = zeros(AG_I32, 1);
    int32_t *neighbour;
    int32_t *host;
    OK(ag_pinned_alloc(gpu, sizeof *host, (void **)&neighbour));
    OK(ag_pinned_alloc(gpu, sizeof *host, (void **)&host));
    OK(AG_LAUNCH(slow, RECORDED(1), x));
    OK(ag_queue_read(recorder, x, 0, 1, host));
    OK(ag_pinned_free(gpu, host));
    replay();
    OK(ag_graph_destroy(graph));
    OK(ag_pinned_alloc(gpu, sizeof *host, (void **)&host));
    *host = 7;
    HOLDS(x, int32_t, 100000);
    cr_assert_eq(*host, 7);
}

Test(graphs, hold_fills_of_any_element_local_memory_and_odd_grids) {
    ag_kernel reverse = kernel_from(
        "kernel void k(global short *x, local short *t) { int i = get_local_id(0); t[i] = x[i]; barrier(CLK_LOCAL_MEM_FENCE); x[i] = t[3 - i]; }");
    ag_kernel tall = kernel_from(
        "kernel void k(global int *x) { if (get_global_id(1) % 66000 == 0) x[get_global_id(1) != 0] += 1; }");
    ag_buffer pairs = zeros(AG_VECTOR(AG_I16, 4), 3);
    ag_buffer shorts;
    ag_buffer counts = zeros(AG_I32, 2);
    ag_buffer prime = zeros(AG_I32, 1032);
    int32_t ends[2];
    OK(ag_buffer_slice(pairs, 1, 8, AG_I16, &shorts));
    OK(ag_queue_fill(recorder, pairs, 0, 3, (int16_t[]){1, 2, 3, 4}));
    OK(AG_LAUNCH(reverse, AG_GRID(.groups = ag_1d(1), .group = ag_1d(4), .queue = recorder), shorts,
                 ag_arg_local(device->max_local_bytes / 2)));
    OK(AG_LAUNCH(tall, AG_GRID(.groups = ag_2d(1, 66001), .group = ag_2d(1, 1), .queue = recorder),
                 counts));
    OK(AG_LAUNCH(shifter(AG_LANGUAGE_CUDA_C), RECORDED(1031), prime, 4));
    replay();
    OK(AG_SET_ARGS(graph, 3, prime, 5));
    replay();
    HOLDS(shorts, int16_t, 4, 3, 2, 1, 1, 2, 3, 4);
    HOLDS(counts, int32_t, 2, 2);
    OK(ag_buffer_read(prime, 1030, 2, ends));
    cr_assert(ends[0] == 45 && ends[1] == 0);
}

Test(graphs, follow_pointers_to_memory_that_came_after_the_recording) {
    if (!device->has_addressable_buffers)
        cr_skip_test("this needs addressable buffers");
    ag_buffer pair = zeros(AG_TYPE(Pair), 1);
    OK(AG_LAUNCH(kernel_of(AG_PROGRAM(.source = "kernel void k(global Pair *p) { *p->to = 42; }",
                                      AG_TYPES(Pair)),
                           "k"),
                 RECORDED(1), pair));
    for (uint64_t count = 1; count < 1 << 23; count <<= 22) {
        ag_buffer target;
        OK(ag_buffer_create_addressable(gpu, AG_I32, count, NULL, &target));
        OK(ag_buffer_write(pair, 0, 1, &(Pair){ag_address(target)}));
        replay();
        HOLDS(target, int32_t, 42);
    }
}

Test(graphs, refuse_mistakes_and_record_nothing_for_them) {
    ag_kernel kernel = shifter(AG_LANGUAGE_OPENCL_C);
    ag_buffer x = zeros(AG_I32, 1);
    ag_context other;
    ag_graph foreign;
    ag_queue its_recorder;
    OK(ag_queue_fill(recorder, x, 0, 1, &(int32_t){1}));
    FAILS(AG_LAUNCH(kernel, RECORDED(1), x), AG_ERROR_ARGUMENT, "'digit' is missing");
    FAILS(ag_queue_fill(recorder, x, 0, 2, &(int32_t){2}), AG_ERROR_RANGE, "holds 1");
    FAILS(ag_queue_write(recorder, zeros(AG_TYPE(Pair), 1), 0, 1, &(Pair){0}), AG_ERROR_UNSUPPORTED,
          "pointers");
    FAILS(ag_queue_wait(recorder), AG_ERROR_HANDLE, "recorder");
    FAILS(ag_event_record(recorder, &(ag_event){0}), AG_ERROR_HANDLE, "recorder");
    FAILS(ag_graph_replay(graph, (ag_queue){0}), AG_ERROR_HANDLE, "zero");
    FAILS(ag_graph_replay(graph, recorder), AG_ERROR_HANDLE, "recorder");
    FAILS(AG_SET_ARGS(graph, 0, x, 1), AG_ERROR_INVALID, "step 0 is a fill");
    FAILS(AG_SET_ARGS(graph, 1, x, 1), AG_ERROR_RANGE, "no step 1");
    FAILS(ag_graph_seek(graph, 2), AG_ERROR_RANGE, "no step 2");
    OK(ag_context_create(NULL, &other));
    OK(ag_graph_create(other, &foreign, &its_recorder));
    FAILS(AG_LAUNCH(kernel, AG_GRID(.items = ag_1d(1), .queue = its_recorder), x, 1),
          AG_ERROR_HANDLE, "another context");
    FAILS(ag_graph_replay(foreign, default_queue()), AG_ERROR_HANDLE, "another context");
    OK(ag_context_destroy(other));
    FAILS(ag_graph_replay(foreign, (ag_queue){0}), AG_ERROR_HANDLE, "stale");
    cr_assert_eq(step_count(), 1);
    replay();
    HOLDS(x, int32_t, 1);
}
