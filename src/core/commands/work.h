/* A checked call's way to its queue, or into its graph as a step. */
#ifndef CORE_COMMANDS_WORK_H
#define CORE_COMMANDS_WORK_H

#include "core/commands/sink.h"

typedef struct Work {
    const char *name; /* in traces and messages */
    ag_status (*add_commands)(Sink sink, const struct Work *work);
    bool blocks;      /* so add_commands must wait if the sink says so */
    uint64_t bytes;   /* that it moves; with none it has no commands */
    const void *host; /* that it borrows, or null */
    uint64_t host_bytes;
    void *used[2];      /* the objects that it needs, each with a reference; or null */
    Object *target;     /* the queue or the graph */
    bool moves_nothing; /* and has commands all the same */
} Work;

/* Finds the target. Null is the default queue. Call work_close whether or not this succeeds. */
ag_status work_open(Work *work, Context *context, const ag_queue *queue);

/* Runs or records the work unless `status` is a failure, and releases its objects. */
ag_status work_close(Work *work, ag_status status);

#endif
