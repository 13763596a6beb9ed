/* One recorded call: its commands, with copies of their arguments, and what they need alive. */
#ifndef CORE_COMMANDS_STEP_H
#define CORE_COMMANDS_STEP_H

#include "core/queues/context.h"

typedef struct Recorded {
    struct Recorded *next;
    ag_plugin_command command;
    ag_plugin_launch launch;
    const void *values[]; /* then their sizes and their bytes */
} Recorded;

typedef struct Step {
    Context *context;
    const char *name;
    uint64_t bytes;        /* of a copy or a fill */
    struct Kernel *kernel; /* of a launch, or null */
    ag_grid grid;
    size_t arg_count;
    /* A driver's own graph can't hold it: its host memory isn't pinned, it is a host function,
     * or its kernel must be told of the slabs at each replay. */
    bool needs_core;
    struct Reach *reaches; /* of a launch in the checked mode, from malloc */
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

#endif
