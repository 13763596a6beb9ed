/* Waits with a time limit. Neither driver has one, so these poll an event. */
#include "core/queues/context.h"

#include <math.h>

/* A short wait only yields between polls. A longer one sleeps for a small share of the time that it
 * has taken so far, so it ends little later than the work. */
static const double BUSY_SECONDS = 1e-3, LONGEST_NAP = 1e-3, NAP_SHARE = 1.0 / 32;

static ag_status start(double seconds, bool *complete, double *deadline) {
    *complete = false;
    *deadline = os_seconds() + seconds;
    return isnan(seconds) || seconds < 0
               ? FAIL(AG_ERROR_INVALID, "can't wait for %g seconds", seconds)
               : AG_OK;
}

static ag_status poll_until(ag_event event, double deadline, bool *complete) {
    for (double began = os_seconds();;) {
        TRY(ag_event_poll(event, complete));
        double now = os_seconds();
        if (*complete || now >= deadline)
            return AG_OK;
        double nap = now - began < BUSY_SECONDS ? 0 : (now - began) * NAP_SHARE;
        os_nap(nap < LONGEST_NAP ? nap : LONGEST_NAP);
    }
}

/* Even on an idle queue, a new event takes the driver a moment. So that a limit of 0 can find the
 * queue empty, the event gets at least this long. */
static const double LEAST_SECONDS = 1e-3;

static ag_status wait_until(Queue *queue, double deadline, bool *complete) {
    uint64_t pool_clock = queue->object.context->pool.clock;
    ag_event event;
    TRY(ag_event_record((ag_queue){queue->object.id}, &event));
    double earliest = os_seconds() + LEAST_SECONDS;
    ag_status status = poll_until(event, deadline > earliest ? deadline : earliest, complete);
    ag_event_destroy(event);
    if (!status && *complete)
        queue_note_wait(queue, pool_clock);
    return status;
}

ag_status ag_event_wait_for(ag_event event, double seconds, bool *complete) {
    REQUIRE(complete);
    double deadline;
    TRY(start(seconds, complete, &deadline));
    return poll_until(event, deadline, complete);
}

ag_status ag_queue_wait_for(ag_queue queue, double seconds, bool *complete) {
    REQUIRE(complete);
    double deadline;
    Queue *self = NULL;
    TRY(start(seconds, complete, &deadline));
    TRY(object_acquire(queue.id, KIND_QUEUE, &self));
    ag_status status = wait_until(self, deadline, complete);
    object_release(self);
    return status;
}

static ag_status wait_for_each_queue(Context *context, double deadline, bool *complete) {
    uint64_t pool_clock = context->pool.clock;
    Queue *queue = NULL;
    ag_status status = object_acquire_next(context, KIND_QUEUE, &queue);
    for (*complete = true; !status && queue && *complete;) {
        status = wait_until(queue, deadline, complete);
        if (status == AG_ERROR_HANDLE) /* Another thread has drained and destroyed it. */
            status = AG_OK;
        if (!status)
            status = object_acquire_next(context, KIND_QUEUE, &queue);
    }
    object_release(queue);
    if (status)
        *complete = false;
    if (*complete)
        context->pool.all_passed = pool_clock;
    return status;
}

ag_status ag_context_wait_for(ag_context context, double seconds, bool *complete) {
    REQUIRE(complete);
    double deadline;
    Context *self = NULL;
    TRY(start(seconds, complete, &deadline));
    TRY(object_acquire(context.id, KIND_CONTEXT, &self));
    ag_status status = wait_for_each_queue(self, deadline, complete);
    object_release(self);
    return status;
}
