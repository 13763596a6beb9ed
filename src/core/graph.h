/* Lists of steps, and their replay. A graph's recorder is its own handle, as a queue. */
#ifndef CORE_GRAPH_H
#define CORE_GRAPH_H

#include "core/step.h"

/* The context's lock guards all of it, and the callers of these functions hold that. */
typedef struct Graph {
    Object object;
    Step **steps;
    size_t count, capacity;
    size_t cursor; /* where the next recorded step goes */
    bool is_ready; /* for a replay: through `native` if there is one, else command by command */
    ag_plugin_graph *native;
} Graph;

static inline bool is_recorder(ag_queue queue) {
    return kind_of(queue.id) == KIND_GRAPH;
}

/* Puts a step at the cursor. `*step` is then what the caller must free once it has let go of the
 * lock: the step that was replaced, null, or after a failure the new one. */
ag_status graph_record(Graph *graph, Step **step);

/* replay.c: call before a step is replaced, or with a null `old` added. */
void graph_note_change(Graph *graph, const Step *old, Step *fresh);

/* launch.c: makes the step of a launch that has been recorded before, with other arguments. Even
 * after a failure there may be one to free. */
ag_status launch_record_again(const Step *old, const ag_arg *args, size_t count, Step **step);

#endif
