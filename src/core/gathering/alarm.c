#include "core/gathering/alarm.h"

#include <math.h>

enum { UNSTARTED, WAKING, AWAKE, ASLEEP, CLOSED };

static const double patience_seconds = 10e-3;

static Mutex running_mutex;
static Alarm *running;
static atomic_uint running_process;

static bool change(Alarm *alarm, unsigned from, unsigned to) {
    return atomic_compare_exchange_strong(&alarm->state, &from, to);
}

/* A caller who still found it awake has set a deadline by now, so it looks once more. */
static void fall_asleep(Alarm *alarm) {
    if (!change(alarm, AWAKE, ASLEEP))
        return;
    if (!isinf(alarm->serve(alarm->user, os_seconds())))
        change(alarm, ASLEEP, WAKING);
    while (alarm->state == ASLEEP)
        os_sleep_on(&alarm->state, ASLEEP);
}

static void pause_until(double end) {
    double now = os_seconds();
    if (end > now)
        os_nap(end - now);
}

static void *watch(void *user) {
    Alarm *alarm = user;
    os_thread_wake_on_time();
    for (double needed_at = 0; alarm->state != CLOSED;) {
        double now = os_seconds();
        if (change(alarm, WAKING, AWAKE) || atomic_exchange(&alarm->is_needed, false))
            needed_at = now;
        double next = alarm->serve(alarm->user, now);
        if (isinf(next) && now - needed_at > patience_seconds)
            fall_asleep(alarm);
        else
            pause_until(next < now + alarm->notice_seconds ? next : now + alarm->notice_seconds);
    }
    alarm->serve(alarm->user, INFINITY);
    alarm->has_ended = true;
    return NULL;
}

static void ask_to_end(Alarm *alarm) {
    alarm->state = CLOSED;
    os_wake(&alarm->state, 1);
}

/* No thread may call a driver that has shut down. A signal's handler may have called exit() in the
 * middle of one of our calls or the driver's, so no wait here is for ever. */
static void end_all_at_exit(void) {
    if (running_process != os_process_number()) /* A forked child has none of the threads. */
        return;
    double limit = os_seconds() + 1;
    for (unsigned turns = 0; !mutex_try_lock(&running_mutex); os_relax(turns++))
        if (os_seconds() > limit)
            return;
    for (Alarm *alarm; (alarm = running);) {
        running = alarm->next;
        ask_to_end(alarm);
        while (!alarm->has_ended && os_seconds() < limit)
            os_nap(100e-6);
        if (alarm->has_ended)
            os_thread_join(alarm->thread);
    }
    mutex_unlock(&running_mutex);
}

/* Exit handlers run newest first, and a driver adds its own within its first few uses. */
static void start(Alarm *alarm) {
    static unsigned exit_handlers;
    mutex_lock(&running_mutex);
    if (os_thread_start(&alarm->thread, "anygpu-batch", watch, alarm)) {
        alarm->next = running;
        running = alarm;
        running_process = os_process_number();
        if (exit_handlers < 4 && ++exit_handlers)
            os_on_exit(end_all_at_exit);
    } else {
        alarm->state = CLOSED;
    }
    mutex_unlock(&running_mutex);
}

bool alarm_keeps_deadline(Alarm *alarm) {
    if (LIKELY(alarm->state == AWAKE)) {
        atomic_store_explicit(&alarm->is_needed, true, memory_order_relaxed);
        return true;
    }
    if (change(alarm, ASLEEP, WAKING))
        os_wake(&alarm->state, 1);
    else if (change(alarm, UNSTARTED, WAKING))
        start(alarm);
    return false;
}

void alarm_close(Alarm *alarm) {
    if (alarm->state == UNSTARTED)
        return;
    mutex_lock(&running_mutex);
    Alarm **link = &running;
    while (*link && *link != alarm)
        link = &(*link)->next;
    if (*link) {
        *link = alarm->next;
        ask_to_end(alarm);
        os_thread_join(alarm->thread);
    }
    mutex_unlock(&running_mutex);
}
