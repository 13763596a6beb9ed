#include "core/commands/recording.h"

#include <stdlib.h>

/* Whether the driver's graph could be brought up to date. */
static bool update_native(const Graph *graph, const Step *old, Step *fresh) {
    const Recorded *a = old->first;
    const Recorded *b = fresh->first;
    size_t position = fresh->position = old->position;
    for (; a && b; a = a->next, b = b->next, position++) {
        if (a->command.kernel != b->command.kernel ||
            (a->command.kernel ? graph->object.context->plugin->graph_update(
                                     graph->native, position, &b->command) != AG_OK
                               : memcmp(&a->command, &b->command, sizeof a->command) != 0))
            return false;
    }
    return !a && !b && !fresh->needs_core;
}

/* `old` is null if the step is added. */
static void note_change(Graph *graph, const Step *old, Step *fresh) {
    if (graph->native && old && update_native(graph, old, fresh))
        return;
    if (graph->native)
        graph->object.context->plugin->graph_destroy(graph->native);
    graph->native = NULL;
    graph->is_ready = false;
}

void graph_exchange(Graph *graph, size_t index, Step **step) {
    Step *old = graph->steps[index];
    note_change(graph, old, *step);
    graph->steps[index] = *step;
    *step = old;
}

ag_status graph_record(Graph *graph, Step **step) {
    if (graph->cursor == graph->capacity) {
        size_t capacity = graph->capacity ? 2 * graph->capacity : 16;
        Step **grown = realloc(graph->steps, capacity * sizeof(Step *));
        if (!grown)
            return FAIL_MEMORY();
        graph->steps = grown;
        graph->capacity = capacity;
    }
    if (graph->cursor == graph->count)
        graph->steps[graph->count++] = NULL;
    graph_exchange(graph, graph->cursor++, step);
    return AG_OK;
}

ag_status refuse_recorded_pointers(ag_type type) {
    return FAIL(
        AG_ERROR_UNSUPPORTED,
        "a graph can't write %s, since its pointers would go unchecked at a replay; write it outside the graph, or through a slice of bytes",
        ag_type_name(type));
}
