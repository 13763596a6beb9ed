/* Replays a graph: as the driver's own where the plugin has those, else command by command. */
#include "core/commands/command.h"
#include "core/commands/recording.h"
#include "core/launches/checked.h"
#include "core/memory/slab.h"
#include "core/programs/kernel.h"
#include "core/queues/trace.h"

#include <stdlib.h>

/* ---- Getting ready -------------------------------------------------------------------------- */

static size_t count_commands(const Graph *graph) {
    size_t count = 0;
    for (size_t i = 0; i < graph->count; i++)
        for (const Recorded *recorded = graph->steps[i]->first; recorded; recorded = recorded->next)
            count++;
    return count;
}

static ag_status make_native(Graph *graph) {
    const Context *context = graph->object.context;
    for (size_t i = 0; i < graph->count; i++)
        if (graph->steps[i]->needs_core)
            return AG_OK;
    size_t count = count_commands(graph);
    if (!count)
        return AG_OK;
    const ag_plugin_command **commands = malloc(count * sizeof(ag_plugin_command *));
    if (!commands)
        return FAIL_MEMORY();
    count = 0;
    for (size_t i = 0; i < graph->count; i++) {
        graph->steps[i]->position = count;
        for (const Recorded *recorded = graph->steps[i]->first; recorded; recorded = recorded->next)
            commands[count++] = &recorded->command;
    }
    ag_status status =
        context->plugin->graph_create(context->native, commands, count, &graph->native);
    free(commands);
    return status == AG_ERROR_UNSUPPORTED ? AG_OK : status;
}

/* The position after the last argument in which the launches differ. */
static size_t count_changed(const ag_plugin_launch *a, const ag_plugin_launch *b, size_t count) {
    while (count && a->sizes[count - 1] == b->sizes[count - 1] &&
           (!a->values[count - 1] ||
            memcmp(a->values[count - 1], b->values[count - 1], a->sizes[count - 1]) == 0))
        count--;
    return count;
}

typedef struct Listed {
    Recorded *recorded;
    size_t order, arg_count;
} Listed;

static int by_kernel_then_order(const void *a, const void *b) {
    const Listed *left = a;
    const Listed *right = b;
    if (left->recorded->command.kernel != right->recorded->command.kernel)
        return (uintptr_t)left->recorded->command.kernel <
                       (uintptr_t)right->recorded->command.kernel
                   ? -1
                   : 1;
    return left->order < right->order ? -1 : 1;
}

/* The driver remembers a kernel's arguments, so each launch need only give those that differ from
 * the same kernel's launch before it. */
static ag_status find_changed_args(const Graph *graph) {
    Listed *launches = malloc((count_commands(graph) + 1) * sizeof *launches);
    size_t count = 0;
    if (!launches)
        return FAIL_MEMORY();
    for (size_t i = 0; i < graph->count; i++) {
        const Step *step = graph->steps[i];
        for (Recorded *r = step->first; r && step->kernel; r = r->next, count++)
            launches[count] = (Listed){r, count, step->arg_count};
    }
    qsort(launches, count, sizeof *launches, by_kernel_then_order);
    for (size_t i = 0; i < count; i++) {
        Recorded *recorded = launches[i].recorded;
        const Recorded *before = i ? launches[i - 1].recorded : NULL;
        recorded->launch.changed_count =
            before && before->command.kernel == recorded->command.kernel
                ? count_changed(&before->launch, &recorded->launch, launches[i].arg_count)
                : launches[i].arg_count;
    }
    free(launches);
    return AG_OK;
}

/* A trace shows each step and the checked mode examines it, which the driver's graph would hide. */
static ag_status get_ready(Graph *graph) {
    const Context *context = graph->object.context;
    if (context->plugin->graph_create && !context->trace_number && !context->is_checked)
        TRY(make_native(graph));
    if (!graph->native)
        TRY(find_changed_args(graph));
    graph->is_ready = true;
    return AG_OK;
}

/* ---- Replaying ------------------------------------------------------------------------------ */

static ag_status announce(Kernel *kernel, ag_plugin_kernel *native) {
    const Context *context = kernel->object.context;
    if (native == kernel->prepared.native && kernel->prepared.slab_changes == context->slab_changes)
        return AG_OK;
    TRY(slabs_announce(context, native));
    if (native == kernel->prepared.native)
        kernel->prepared.slab_changes = context->slab_changes;
    return AG_OK;
}

static ag_status run_step(Queue *queue, const void *any) {
    const Step *step = any;
    Kernel *kernel = step->kernel;
    if (kernel)
        kernel->args.hidden_changed = true;
    for (const Recorded *recorded = step->first; recorded; recorded = recorded->next) {
        if (kernel && UNLIKELY(kernel->traits.follows_pointers))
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
        ag_status status = UNLIKELY(step->reaches)
                               ? checked_run(step->kernel, step->reaches, queue, run_step, step)
                               : run_step(queue, step);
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
    return graph->native ? context->plugin->graph_replay(queue_native(queue), graph->native)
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
