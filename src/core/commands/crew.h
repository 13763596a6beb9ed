/* A crew is a few threads that help the calling thread, their leader, with copies in host memory.
 */
#ifndef CORE_COMMANDS_CREW_H
#define CORE_COMMANDS_CREW_H

#include "base/os.h"

enum { CREW_MOST = 32, CREW_TASKS = 8, TASK_PIECES = 8 };

typedef struct Task {
    _Alignas(64) char *to;
    const char *from;
    size_t bytes;
    bool is_for_device;
    atomic_uint pieces_left;
} Task;

/* Zeroed, it has no threads, and its leader does all the work. */
typedef struct Crew {
    Task tasks[CREW_TASKS];
    atomic_uint offered, claimed; /* pieces so far */
    atomic_uint sleepers;
    atomic_bool stops;
    size_t thread_count;
    Thread threads[CREW_MOST];
} Crew;

/* Starts as many of these as the system gives. */
void crew_start(Crew *crew, size_t threads);
void crew_stop(Crew *crew);

/* Begins a copy. No more than CREW_TASKS may be unfinished, and they are finished in order.
 * `is_for_device` says that a device reads the copy next, and not a processor. */
Task *crew_copy(Crew *crew, void *to, const void *from, size_t bytes, bool is_for_device);

/* Works with the crew until the copy is done. */
void crew_finish(Crew *crew, const Task *task);

#endif
