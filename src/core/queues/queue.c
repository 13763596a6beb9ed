/* Queues and the events that order them. */
#include "core/queues/context.h"
#include "core/queues/trace.h"

#include <stdlib.h>

static void finalize_queue(Object *object) {
    Queue *queue = (Queue *)object;
    trace_close_queue(queue);
    if (queue->fence)
        object->context->plugin->event_destroy(queue->fence);
    gathering_leave(&queue->gatherer);
    object->context->plugin->queue_destroy(queue->gatherer.queue);
    free(queue);
}

static ag_status follow_default(Queue *queue) {
    Context *context = queue->object.context;
    const ag_plugin *plugin = context->plugin;
    Queue *first = NULL;
    ag_plugin_event *event = NULL;
    TRY(object_acquire_from(context, context->default_queue.id, KIND_QUEUE, &first));
    ag_status status = plugin->event_record(queue_native(first), &event);
    if (!status) {
        status = plugin->queue_await(queue_native(queue), event);
        plugin->event_destroy(event);
    }
    object_release(first);
    return context_note(context, status);
}

ag_status queue_create(Context *context, void *const *adopted, ag_queue *handle) {
    Queue *queue = calloc(1, sizeof *queue);
    if (!queue)
        return FAIL_MEMORY();
    ag_plugin_queue *native = NULL;
    ag_status status = adopted ? context->plugin->queue_adopt(context->native, *adopted, &native)
                               : context->plugin->queue_create(context->native, &native);
    if (status) {
        free(queue);
        return context_note(context, status);
    }
    object_init(&queue->object, context, finalize_queue);
    gathering_admit(&context->gathering, &queue->gatherer, native);
    trace_open_queue(queue);
    object_retain(queue);
    uint64_t id = 0;
    status = object_publish(&queue->object, KIND_QUEUE, &id);
    if (!status && pool_relies_on_order(&context->pool))
        status = follow_default(queue);
    if (status)
        object_destroy(id, KIND_QUEUE);
    else
        handle->id = id;
    object_release(queue);
    return status;
}

void queue_note_wait(Queue *queue, uint64_t pool_clock) {
    Context *context = queue->object.context;
    context->waits++;
    gatherer_note_wait(&queue->gatherer);
    if (queue == context->default_object)
        atomic_store_explicit(&context->pool.default_passed, pool_clock, memory_order_release);
    if (UNLIKELY(queue->track))
        trace_flush(queue);
}

ag_status queue_wait(Queue *queue) {
    Context *context = queue->object.context;
    uint64_t now = context->pool.clock;
    TRY(context_note(context, context->plugin->queue_wait(queue_native(queue))));
    queue_note_wait(queue, now);
    return AG_OK;
}

ag_status context_wait(Context *context) {
    uint64_t now = context->pool.clock;
    Queue *queue = NULL;
    ag_status status = object_acquire_next(context, KIND_QUEUE, &queue);
    while (!status && queue) {
        status = queue_wait(queue);
        if (!status)
            status = object_acquire_next(context, KIND_QUEUE, &queue);
    }
    object_release(queue);
    if (!status)
        context->pool.all_passed = now;
    return status;
}

ag_status ag_context_wait(ag_context context) {
    Context *self = NULL;
    TRY(object_acquire(context.id, KIND_CONTEXT, &self));
    ag_status status = context_wait(self);
    object_release(self);
    return status;
}

ag_status ag_queue_create(ag_context context, ag_queue *queue) {
    REQUIRE(queue);
    *queue = (ag_queue){0};
    Context *owner = NULL;
    TRY(context_acquire_device(context, &owner));
    ag_status status = queue_create(owner, NULL, queue);
    object_release(owner);
    return status;
}

ag_status ag_queue_destroy(ag_queue queue) {
    if (!queue.id)
        return AG_OK;
    Queue *self = NULL;
    TRY(object_acquire_from(NULL, queue.id, KIND_QUEUE, &self));
    bool is_default = queue.id == self->object.context->default_queue.id;
    /* Drained while it is still listed, so that a wait on the context can't miss its work. */
    if (!is_default && !process_is_exiting())
        queue_wait(self);
    object_release(self);
    return is_default ? FAIL(AG_ERROR_INVALID,
                             "the default queue is destroyed with its context, not alone")
                      : object_destroy(queue.id, KIND_QUEUE);
}

ag_status ag_queue_wait(ag_queue queue) {
    Queue *self = NULL;
    TRY(object_acquire(queue.id, KIND_QUEUE, &self));
    ag_status status = queue_wait(self);
    object_release(self);
    return status;
}

ag_status ag_queue_flush(ag_queue queue) {
    Queue *self = NULL;
    TRY(object_acquire(queue.id, KIND_QUEUE, &self));
    gatherer_flush(&self->gatherer);
    ag_status status = context_note(self->object.context, AG_OK);
    object_release(self);
    return status;
}

ag_status ag_queue_await(ag_queue queue, ag_event event) {
    Queue *self = NULL;
    Event *awaited = NULL;
    TRY(object_acquire(queue.id, KIND_QUEUE, &self));
    Context *context = self->object.context;
    ag_status status = object_acquire_from(context, event.id, KIND_EVENT, &awaited);
    if (!status)
        status = context_note(context,
                              context->plugin->queue_await(queue_native(self), awaited->native));
    object_release(awaited);
    object_release(self);
    return status;
}

static void finalize_event(Object *object) {
    object->context->plugin->event_destroy(((Event *)object)->native);
    free(object);
}

static ag_status record(Queue *queue, ag_event *handle) {
    Context *context = queue->object.context;
    Event *event = calloc(1, sizeof *event);
    if (!event)
        return FAIL_MEMORY();
    ag_status status = context->plugin->event_record(queue_native(queue), &event->native);
    if (status) {
        free(event);
        return context_note(context, status);
    }
    object_init(&event->object, context, finalize_event);
    return object_publish(&event->object, KIND_EVENT, &handle->id);
}

ag_status ag_event_record(ag_queue queue, ag_event *event) {
    REQUIRE(event);
    *event = (ag_event){0};
    Queue *self = NULL;
    TRY(object_acquire(queue.id, KIND_QUEUE, &self));
    ag_status status = record(self, event);
    object_release(self);
    return status;
}

ag_status ag_event_destroy(ag_event event) {
    return object_destroy(event.id, KIND_EVENT);
}

static ag_status wait_or_poll(ag_event event, bool *complete) {
    Event *self = NULL;
    TRY(object_acquire(event.id, KIND_EVENT, &self));
    Context *context = self->object.context;
    ag_status status = context_note(context, context->plugin->event_wait(self->native, complete));
    if (UNLIKELY(context->trace_number) && !status)
        trace_flush_context(context);
    object_release(self);
    return status;
}

ag_status ag_event_wait(ag_event event) {
    return wait_or_poll(event, NULL);
}

ag_status ag_event_poll(ag_event event, bool *complete) {
    REQUIRE(complete);
    return wait_or_poll(event, complete);
}

ag_status ag_event_elapsed(ag_event start, ag_event end, double *seconds) {
    REQUIRE(seconds);
    TRY(ag_event_wait(start));
    TRY(ag_event_wait(end));
    Event *first = NULL;
    Event *second = NULL;
    TRY(object_acquire(start.id, KIND_EVENT, &first));
    Context *context = first->object.context;
    ag_status status = object_acquire_from(context, end.id, KIND_EVENT, &second);
    if (!status)
        status = context_note(
            context, context->plugin->event_elapsed(first->native, second->native, seconds));
    object_release(second);
    object_release(first);
    return status;
}
