/* One recorded call: its commands, with copies of their arguments, and what they need alive. */
#ifndef CORE_STEP_H
#define CORE_STEP_H

#include "core/program.h"

typedef struct Recorded {
    struct Recorded *next;
    ag_plugin_command command;
    ag_plugin_launch launch;
    const void *values[]; /* then their sizes and their bytes */
} Recorded;

typedef struct Step {
    Context *context;
    const char *name;
    uint64_t bytes; /* of a copy or a fill */
    Kernel *kernel; /* of a launch, or null */
    ag_grid grid;
    bool has_ordinary_host; /* memory that isn't pinned */
    Recorded *first, *last;
    size_t position; /* of its first command among the graph's */
    void **kept;
    size_t kept_count;
} Step;

/* Null if memory has run out. */
Step *step_new(Context *context, const char *name, uint64_t bytes);

/* Null does nothing. The lock must not be held. */
void step_free(Step *step);

ag_status step_add(Step *step, const ag_plugin_command *command);

/* Takes a reference to an object. Null does nothing. */
ag_status step_keep(Step *step, void *object);

/* Keeps the kernel, and the buffers of the arguments it has just taken. The caller holds the lock.
 */
ag_status step_keep_launch(Step *step, Kernel *kernel, const ag_arg *args);

#endif
