/* A thread that looks after deadlines of some tens of microseconds.
 *
 * Waking a thread costs the caller as much as a launch. So once it is awake it keeps looking, with
 * short naps, and goes to sleep only after a while in which nobody has needed it. */
#ifndef CORE_GATHERING_ALARM_H
#define CORE_GATHERING_ALARM_H

#include "base/os.h"

/* Zeroed, with the first three members set, it is ready and has no thread yet. */
typedef struct Alarm {
    /* Does what is due at that time, which is INFINITY as the process exits. Returns the earliest
     * deadline that is left, or INFINITY. */
    double (*serve)(void *user, double now);
    void *user;
    double notice_seconds; /* no deadline is set less than this long beforehand */

    atomic_uint state;
    atomic_bool is_needed, has_ended;
    Thread thread;
    struct Alarm *next; /* among those with a thread */
} Alarm;

/* Call this after a new deadline is where `serve` will find it. False means that the thread may
 * miss it: it is still starting or waking up, or can't run at all. */
bool alarm_keeps_deadline(Alarm *alarm);

/* Ends the thread, if there is one. */
void alarm_close(Alarm *alarm);

#endif
