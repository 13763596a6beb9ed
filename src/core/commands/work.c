#include "core/commands/work.h"

#include "core/commands/recording.h"
#include "core/memory/pinned.h"
#include "core/queues/trace.h"

ag_status work_open(Work *work, Context *context, const ag_queue *queue) {
    ag_queue handle = queue ? *queue : context->default_queue;
    return object_acquire_from(context, handle.id, is_recorder(handle) ? KIND_GRAPH : KIND_QUEUE,
                               &work->target);
}

static bool has_commands(const Work *work) {
    return work->bytes || work->moves_nothing;
}

static ag_status run(const Work *work, Queue *queue) {
    if (!has_commands(work))
        return AG_OK;
    Context *context = queue->object.context;
    uint64_t now = context->pool.clock;
    Span *span = trace_begin(queue, work->name, work->bytes);
    ag_status status = work->add_commands((Sink){queue, .waits = work->blocks && !span}, work);
    trace_end(queue, span);
    TRY(context_note(context, status));
    if (work->blocks && !span)
        queue_note_wait(queue, now);
    return work->blocks && span ? queue_wait(queue) : AG_OK;
}

/* A checked launch must know that this may change a slice's neighbours. */
static ag_status run_counted(const Work *work, Queue *queue) {
    Context *context = queue->object.context;
    TRY(context_lock(context));
    context->copies_under_way++;
    context_unlock(context);
    ag_status status = run(work, queue);
    context->copies_under_way--;
    return status;
}

static ag_status keep_host(Step *step, const Work *work) {
    if (!work->host)
        return AG_OK;
    Object *pinned = pinned_find(step->context, work->host, work->host_bytes);
    step->needs_core = !pinned;
    return step_keep(step, pinned);
}

/* `*step` is then one to free, or null. */
static ag_status record(const Work *work, Graph *graph, Step **step) {
    *step = step_new(graph->object.context, work->name, work->bytes);
    if (!*step)
        return FAIL_MEMORY();
    TRY(step_keep(*step, work->used[0]));
    TRY(step_keep(*step, work->used[1]));
    if (has_commands(work))
        TRY(work->add_commands((Sink){.step = *step}, work));
    TRY(handle_lock(graph->object.id));
    ag_status status = keep_host(*step, work);
    if (!status)
        status = graph_record(graph, step);
    handle_unlock(graph->object.id);
    return status;
}

ag_status work_close(Work *work, ag_status status) {
    Step *spare = NULL;
    if (!status)
        status =
            kind_of(work->target->id) == KIND_GRAPH ? record(work, (Graph *)work->target, &spare)
            : UNLIKELY(work->target->context->is_checked) ? run_counted(work, (Queue *)work->target)
                                                          : run(work, (Queue *)work->target);
    step_free(spare);
    object_release(work->used[1]);
    object_release(work->target);
    object_release(work->used[0]);
    return status;
}
