/* Replays a graph: as the driver's own where the plugin has those, else command by command. */
#include "core/command.h"
#include "core/graph.h"
#include "core/trace.h"

#include <stdlib.h>

/* ---- Getting ready -------------------------------------------------------------------------- */

static bool suits_driver(const Step *step) {
    return !step->has_ordinary_host &&
           !(step->kernel && step->kernel->follows_pointers && step->context->plugin->kernel_reach);
}

static ag_status make_native(Graph *graph) {
    const Context *context = graph->object.context;
    size_t count = 0;
    for (size_t i = 0; i < graph->count; i++) {
        if (!suits_driver(graph->steps[i]))
            return AG_OK;
        graph->steps[i]->position = count;
        for (const Recorded *recorded = graph->steps[i]->first; recorded; recorded = recorded->next)
            count++;
    }
    if (!count)
        return AG_OK;
    const ag_plugin_command **commands = malloc(count * sizeof(ag_plugin_command *));
    if (!commands)
        return FAIL_MEMORY();
    count = 0;
    for (size_t i = 0; i < graph->count; i++)
        for (const Recorded *recorded = graph->steps[i]->first; recorded; recorded = recorded->next)
            commands[count++] = &recorded->command;
    ag_status status =
        context->plugin->graph_create(context->native, commands, count, &graph->native);
    free(commands);
    return status == AG_ERROR_UNSUPPORTED ? AG_OK : status;
}

/* How many of the first arguments it takes to get from one launch to the other. */
static size_t count_changed(const ag_plugin_launch *a, const ag_plugin_launch *b, size_t count) {
    while (count && a->sizes[count - 1] == b->sizes[count - 1] &&
           (!a->values[count - 1] ||
            memcmp(a->values[count - 1], b->values[count - 1], a->sizes[count - 1]) == 0))
        count--;
    return count;
}

static void find_changed_args(const Graph *graph) {
    for (size_t i = 0; i < graph->count; i++)
        if (graph->steps[i]->kernel)
            graph->steps[i]->kernel->last_recorded = NULL;
    for (size_t i = 0; i < graph->count; i++) {
        Kernel *kernel = graph->steps[i]->kernel;
        for (Recorded *recorded = graph->steps[i]->first; kernel && recorded;
             recorded = recorded->next) {
            const ag_plugin_command *before = kernel->last_recorded;
            recorded->launch.changed_count =
                before && before->kernel == recorded->command.kernel
                    ? count_changed(before->launch, &recorded->launch, kernel->arg_count)
                    : kernel->arg_count;
            kernel->last_recorded = &recorded->command;
        }
    }
}

/* A trace shows each step, which the driver's graph would hide. */
static ag_status get_ready(Graph *graph) {
    const Context *context = graph->object.context;
    if (context->plugin->graph_create && !context->trace_number)
        TRY(make_native(graph));
    if (!graph->native)
        find_changed_args(graph);
    graph->is_ready = true;
    return AG_OK;
}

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
    return !a && !b && suits_driver(fresh);
}

void graph_note_change(Graph *graph, const Step *old, Step *fresh) {
    if (graph->native && old && update_native(graph, old, fresh))
        return;
    if (graph->native)
        graph->object.context->plugin->graph_destroy(graph->native);
    graph->native = NULL;
    graph->is_ready = false;
}

/* ---- Replaying ------------------------------------------------------------------------------ */

static ag_status announce(Kernel *kernel, ag_plugin_kernel *native) {
    const Context *context = kernel->object.context;
    if (native == kernel->native && kernel->slab_changes == context->slab_changes)
        return AG_OK;
    TRY(slabs_announce(context, native));
    if (native == kernel->native)
        kernel->slab_changes = context->slab_changes;
    return AG_OK;
}

static ag_status run_step(Queue *queue, const Step *step) {
    Kernel *kernel = step->kernel;
    if (kernel)
        kernel->hidden_args_changed = true;
    for (const Recorded *recorded = step->first; recorded; recorded = recorded->next) {
        if (kernel && UNLIKELY(kernel->follows_pointers))
            TRY(announce(kernel, recorded->command.kernel));
        TRY(command_run(queue, &recorded->command, false));
    }
    return AG_OK;
}

static ag_status run_steps(Queue *queue, const Graph *graph) {
    for (size_t i = 0; i < graph->count; i++) {
        const Step *step = graph->steps[i];
        Span *span = UNLIKELY(queue->track) && step->first
                         ? trace_begin(queue, step->name, step->bytes)
                         : NULL;
        ag_status status = run_step(queue, step);
        if (UNLIKELY(span))
            trace_end(queue, span);
        if (UNLIKELY(status))
            return FAIL(status, "step %zu of the graph, %s: %s", i, step->name, ag_error_message());
    }
    return AG_OK;
}

static ag_status replay(Graph *graph, ag_queue handle) {
    Context *context = graph->object.context;
    Queue *queue = NULL;
    TRY(object_peek(context, handle.id, KIND_QUEUE, &queue));
    if (!graph->is_ready)
        TRY(get_ready(graph));
    unsigned long long now = context->waits + 1;
    for (size_t i = 0; i < graph->count; i++)
        if (graph->steps[i]->kernel)
            graph->steps[i]->kernel->launched_after = now;
    return graph->native ? context->plugin->graph_replay(queue->native, graph->native)
                         : run_steps(queue, graph);
}

ag_status ag_graph_replay(ag_graph graph, ag_queue queue) {
    Graph *self = NULL;
    TRY(object_acquire(graph.id, KIND_GRAPH, &self));
    ag_status status = handle_lock(graph.id);
    if (!status) {
        status = replay(self, queue);
        handle_unlock(graph.id);
    }
    status = context_note(self->object.context, status);
    object_release(self);
    return status;
}
