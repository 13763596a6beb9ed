#include "base/os.h"
#include "support/support.h"

#include <math.h>

DEVICE_SUITE(time_limits);

/* Launches ever more steps until a wait of no time finds the work unfinished. */
static ag_event start_long_work(ag_queue queue) {
    ag_kernel kernel = slow_kernel();
    ag_buffer x = zeros(AG_U32, 1);
    OK(ag_context_wait(gpu));
    for (int steps = 4 * SLOW_STEPS; steps < INT32_MAX / 4; steps *= 4) {
        bool queue_is_done, context_is_done, event_is_done;
        OK(AG_LAUNCH(kernel, AG_GRID(.items = ag_1d(1), .queue = queue), x, steps));
        ag_event event = event_on(queue);
        OK(ag_queue_wait_for(queue, 0, &queue_is_done));
        OK(ag_context_wait_for(gpu, 0, &context_is_done));
        double began = os_seconds();
        OK(ag_event_wait_for(event, 0.002, &event_is_done));
        if (event_is_done)
            continue;
        cr_assert(!queue_is_done && !context_is_done);
        cr_assert_leq(0.002, os_seconds() - began);
        return event;
    }
    cr_assert(false, "no wait gave up");
    return (ag_event){0};
}

Test(time_limits, a_wait_gives_up_and_the_work_goes_on) {
    if (strstr(device->name, "Oclgrind"))
        cr_skip_test("Oclgrind does its work inside the call that submits it");
    bool complete = false;
    ag_event event = start_long_work(new_queue());
    OK(ag_context_wait_for(gpu, INFINITY, &complete));
    cr_assert(complete);
    OK(ag_event_wait_for(event, 0, &complete));
    cr_assert(complete);
}

Test(time_limits, a_wait_that_completes_has_the_results) {
    ag_queue queue = new_queue();
    ag_buffer x = zeros(AG_U32, 1);
    uint32_t *result;
    bool complete = false;
    OK(ag_pinned_alloc(gpu, sizeof *result, (void **)&result));
    OK(AG_LAUNCH(slow_kernel(), AG_GRID(.items = ag_1d(1), .queue = queue), x, SLOW_STEPS));
    OK(ag_queue_read(queue, x, 0, 1, result));
    while (!complete)
        OK(ag_queue_wait_for(queue, 0.01, &complete));
    cr_assert_eq(*result, slow_result(0));
}

Test(time_limits, a_limit_is_a_number_from_zero_on) {
    bool complete = true;
    FAILS(ag_queue_wait_for(default_queue(), -1, &complete), AG_ERROR_INVALID, "-1 seconds");
    cr_assert_not(complete);
    FAILS(ag_context_wait_for(gpu, NAN, &complete), AG_ERROR_INVALID, "nan");
    FAILS(ag_event_wait_for((ag_event){0}, 1, &complete), AG_ERROR_HANDLE, "event");
}
