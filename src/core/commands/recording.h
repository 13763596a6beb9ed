/* A graph's list of steps. The graph's recorder is its own handle, given as a queue. launches/ has
 * the rest of the graph's calls. */
#ifndef CORE_COMMANDS_RECORDING_H
#define CORE_COMMANDS_RECORDING_H

#include "core/commands/step.h"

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

/* Fails, for a write of a type with pointers. This one needs no lock. */
ag_status refuse_recorded_pointers(ag_type type);

/* Puts a step at the cursor. `*step` is then what the caller must free once it has let go of the
 * lock: the step that was replaced, null, or after a failure the new one. */
ag_status graph_record(Graph *graph, Step **step);

/* Swaps `*step` with the step at `index`. */
void graph_exchange(Graph *graph, size_t index, Step **step);

#endif
