#include "support/foreign.h"
#include "support/support.h"

DEVICE_SUITE(queues);

Test(queues, an_event_orders_one_against_another) {
    ag_queue producer = new_queue();
    ag_queue consumer = new_queue();
    ag_buffer x = zeros(AG_U32, 1);
    ag_buffer y = zeros(AG_U32, 1);
    OK(AG_LAUNCH(slow_kernel(), AG_GRID(.items = ag_1d(1), .queue = producer), x, SLOW_STEPS));
    ag_event produced = event_on(producer);
    OK(ag_queue_await(consumer, produced));
    OK(ag_event_destroy(produced));
    OK(ag_queue_copy(consumer, y, 0, x, 0, 1));
    OK(ag_queue_wait(consumer));
    HOLDS(y, uint32_t, slow_result(0));
}

/* The default queue is idle when the slow work starts on another. */
static ag_event start_slow_work(ag_buffer x) {
    ag_queue producer = new_queue();
    OK(ag_buffer_write(x, 0, 1, &(uint32_t){0}));
    OK(ag_context_wait(gpu));
    OK(AG_LAUNCH(slow_kernel(), AG_GRID(.items = ag_1d(1), .queue = producer), x, SLOW_STEPS));
    return event_on(producer);
}

Test(queues, a_small_blocking_copy_comes_after_all_that_its_queue_was_given) {
    ag_buffer x = zeros(AG_U32, 1);
    OK(ag_queue_await(default_queue(), start_slow_work(x)));
    HOLDS(x, uint32_t, slow_result(0));

    OK(AG_LAUNCH(slow_kernel(), ag_items(1), x, SLOW_STEPS));
    OK(ag_buffer_write(x, 0, 1, &(uint32_t){7}));
    OK(ag_context_wait(gpu));
    HOLDS(x, uint32_t, 7);

    void *context;
    void *queue;
    void *event;
    OK(ag_context_native(gpu, &context));
    OK(ag_queue_native(default_queue(), &queue));
    OK(ag_event_native(start_slow_work(x), &event));
    foreign_await(context, queue, event);
    HOLDS(x, uint32_t, slow_result(0));
}

Test(queues, waiting_on_the_context_covers_them_all) {
    uint32_t results[3] = {0};
    ag_kernel kernel = slow_kernel();
    for (uint32_t i = 0; i < COUNT_OF(results); i++) {
        ag_queue queue = new_queue();
        ag_buffer x = buffer_of(AG_U32, 1, &i);
        OK(AG_LAUNCH(kernel, AG_GRID(.items = ag_1d(1), .queue = queue), x, SLOW_STEPS));
        OK(ag_queue_read(queue, x, 0, 1, &results[i]));
    }
    OK(ag_context_wait(gpu));
    for (uint32_t i = 0; i < COUNT_OF(results); i++)
        cr_assert_eq(results[i], slow_result(i));
}

Test(queues, polling_alone_sees_an_event_complete) {
    ag_queue queue = new_queue();
    ag_buffer x = zeros(AG_U32, 1);
    OK(AG_LAUNCH(slow_kernel(), AG_GRID(.items = ag_1d(1), .queue = queue), x, SLOW_STEPS));
    ag_event event = event_on(queue);
    bool complete = false;
    ag_status status = AG_OK;
    while (!complete && !status)
        status = ag_event_poll(event, &complete);
    OK(status);
    HOLDS(x, uint32_t, slow_result(0));
}

/* No device does three million dependent multiplications in 0.1 ms, so this checks the unit. */
Test(queues, events_give_the_time_of_the_work_between_them) {
    ag_queue queue;
    double forwards;
    double backwards;
    ag_kernel kernel = slow_kernel();
    ag_buffer x = zeros(AG_U32, 1);
    OK(ag_context_queue(gpu, &queue));
    ag_event start = event_on(queue);
    OK(AG_LAUNCH(kernel, ag_items(1), x, SLOW_STEPS));
    ag_event end = event_on(queue);
    OK(ag_event_elapsed(start, end, &forwards));
    OK(ag_event_elapsed(end, start, &backwards));
    cr_assert(forwards > 1e-4 && forwards < 1e3, "%g", forwards);
    cr_assert_float_eq(backwards, -forwards, 1e-5);
}

Test(queues, the_default_one_cannot_be_destroyed) {
    ag_queue queue;
    OK(ag_context_queue(gpu, &queue));
    FAILS(ag_queue_destroy(queue), AG_ERROR_INVALID, "default queue");
    OK(ag_queue_wait(queue));
}

/* Where copies have an engine of their own. The kernel runs for as many steps as it takes to show
 * it. */
Test(queues, a_pinned_copy_overtakes_another_queues_kernel) {
    enum { BYTES = 16 << 20 };
    if (device->type != AG_DEVICE_GPU)
        cr_skip_test("this needs a GPU");
    ag_queue copier = new_queue();
    ag_kernel kernel = slow_kernel();
    ag_buffer x = zeros(AG_U32, 1);
    ag_buffer data = zeros(AG_BYTES, BYTES);
    char *pinned;
    bool complete = true;
    OK(ag_pinned_alloc(gpu, (size_t)2 * BYTES, (void **)&pinned));
    memcpy(pinned, random_bytes(BYTES), BYTES);
    for (int steps = SLOW_STEPS; complete && steps < INT32_MAX / 4; steps *= 4) {
        OK(AG_LAUNCH(kernel, ag_items(1), x, steps));
        ag_event computed = event_on(default_queue());
        OK(ag_queue_write(copier, data, 0, BYTES, pinned));
        OK(ag_queue_read(copier, data, 0, BYTES, pinned + BYTES));
        OK(ag_queue_wait(copier));
        OK(ag_event_poll(computed, &complete));
    }
    cr_assert_not(complete);
    cr_assert_arr_eq(pinned, pinned + BYTES, BYTES);
}
