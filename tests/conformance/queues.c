#include "support/support.h"

DEVICE_SUITE(queues);

enum { STEPS = 3000000 };

static const char slow[] =
    "kernel void k(global uint *x, int steps) { uint v = *x; for (int i = 0; i < steps; i++) v = v * v + 12345 + i; *x = v; }";

static uint32_t slow_result(uint32_t v) {
    for (uint32_t i = 0; i < STEPS; i++)
        v = v * v + 12345 + i;
    return v;
}

static ag_queue new_queue(void) {
    ag_queue queue;
    OK(ag_queue_create(gpu, &queue));
    return queue;
}

static ag_event event_on(ag_queue queue) {
    ag_event event;
    OK(ag_event_record(queue, &event));
    return event;
}

Test(queues, an_event_orders_one_against_another) {
    ag_queue producer = new_queue();
    ag_queue consumer = new_queue();
    ag_buffer x = zeros(AG_U32, 1);
    ag_buffer y = zeros(AG_U32, 1);
    OK(AG_LAUNCH(kernel_from(slow), AG_GRID(.items = ag_1d(1), .queue = producer), x, STEPS));
    ag_event produced = event_on(producer);
    OK(ag_queue_await(consumer, produced));
    OK(ag_event_destroy(produced));
    OK(ag_queue_copy(consumer, y, 0, x, 0, 1));
    OK(ag_queue_wait(consumer));
    HOLDS(y, uint32_t, slow_result(0));
}

Test(queues, waiting_on_the_context_covers_them_all) {
    uint32_t results[3] = {0};
    ag_kernel kernel = kernel_from(slow);
    for (uint32_t i = 0; i < COUNT_OF(results); i++) {
        ag_queue queue = new_queue();
        ag_buffer x = buffer_of(AG_U32, 1, &i);
        OK(AG_LAUNCH(kernel, AG_GRID(.items = ag_1d(1), .queue = queue), x, STEPS));
        OK(ag_queue_read(queue, x, 0, 1, &results[i]));
    }
    OK(ag_context_wait(gpu));
    for (uint32_t i = 0; i < COUNT_OF(results); i++)
        cr_assert_eq(results[i], slow_result(i));
}

Test(queues, polling_alone_sees_an_event_complete) {
    ag_queue queue = new_queue();
    ag_buffer x = zeros(AG_U32, 1);
    OK(AG_LAUNCH(kernel_from(slow), AG_GRID(.items = ag_1d(1), .queue = queue), x, STEPS));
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
    ag_kernel kernel = kernel_from(slow);
    ag_buffer x = zeros(AG_U32, 1);
    OK(ag_context_queue(gpu, &queue));
    ag_event start = event_on(queue);
    OK(AG_LAUNCH(kernel, ag_items(1), x, STEPS));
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
