/* Reads, writes, copies and fills. */
#include "core/address.h"

typedef enum Operation { READ, WRITE, COPY, FILL } Operation;

typedef struct Transfer {
    Operation operation;
    const ag_queue *queue; /* null for the default one */
    bool blocks;
    ag_buffer buffer;
    uint64_t first, count;
    void *host_out;
    const void *host_in; /* the data to write, or the element to fill with */
    ag_buffer source;
    uint64_t source_first;
} Transfer;

static ag_plugin_place advanced(ag_plugin_place place, uint64_t bytes) {
    place.offset += bytes;
    return place;
}

static ag_status copy_through_spare(Queue *queue, ag_plugin_place to, ag_plugin_place from,
                                    uint64_t bytes) {
    const ag_plugin *plugin = queue->object.context->plugin;
    Buffer *spare = NULL;
    TRY(buffer_new(queue->object.context, AG_BYTES, bytes, &spare));
    ag_status status = plugin->copy(queue->native, spare->place, from, bytes);
    if (!status)
        status = plugin->copy(queue->native, to, spare->place, bytes);
    object_release(spare);
    return status;
}

static ag_status copy(Queue *queue, const Buffer *target, const Buffer *source, const Transfer *t) {
    if (target->type != source->type)
        return FAIL(AG_ERROR_INVALID,
                    "can't copy from a buffer of %s to a buffer of %s; a slice can change the type",
                    ag_type_name(source->type), ag_type_name(target->type));
    TRY(buffer_check_range(source, "copy from", t->source_first, t->count));
    ag_plugin_place to = buffer_place(target, t->first);
    ag_plugin_place from = buffer_place(source, t->source_first);
    uint64_t bytes = t->count * target->element_bytes;
    if (!bytes || (to.memory == from.memory && to.offset == from.offset))
        return AG_OK;
    if (to.memory == from.memory && to.offset < from.offset + bytes &&
        from.offset < to.offset + bytes)
        return copy_through_spare(queue, to, from, bytes);
    return queue->object.context->plugin->copy(queue->native, to, from, bytes);
}

/* Drivers share only fills with 1 or 4 bytes. Any other element is put together from those, run
 * by run, and then doubled by copies. Nothing waits, and no host memory is borrowed. */
static ag_status fill(Queue *queue, ag_plugin_place to, uint64_t bytes, const char *element,
                      size_t size) {
    const ag_plugin *plugin = queue->object.context->plugin;
    char widened[4];
    if (size < 4 && size != 3 && to.offset % 4 == 0 && bytes % 4 == 0) {
        for (size_t i = 0; i < 4; i++)
            widened[i] = element[i % size];
        element = widened;
        size = 4;
    }
    size_t unit = to.offset % 4 == 0 && size % 4 == 0 ? 4 : 1;
    for (size_t start = 0, end = unit; start < size; end += unit) {
        if (end < size && memcmp(element + start, element + end, unit) == 0)
            continue;
        if (end - start == size)
            return plugin->fill(queue->native, to, bytes, element, unit);
        TRY(plugin->fill(queue->native, advanced(to, start), end - start, element + start, unit));
        start = end;
    }
    for (uint64_t done = size, step; done < bytes; done += step) {
        step = done < bytes - done ? done : bytes - done;
        TRY(plugin->copy(queue->native, advanced(to, done), to, step));
    }
    return AG_OK;
}

static ag_status enqueue(Queue *queue, const Buffer *buffer, const Buffer *source,
                         const Transfer *t) {
    static const char *const verbs[] = {"read", "write", "copy to", "fill"};
    TRY(buffer_check_range(buffer, verbs[t->operation], t->first, t->count));
    if (t->operation == COPY)
        return copy(queue, buffer, source, t);
    if (!t->count)
        return AG_OK;
    if (!t->host_in && !t->host_out)
        return FAIL(AG_ERROR_INVALID, "can't %s a buffer: the host pointer is null",
                    verbs[t->operation]);
    const ag_plugin *plugin = queue->object.context->plugin;
    ag_plugin_place place = buffer_place(buffer, t->first);
    uint64_t bytes = t->count * buffer->element_bytes;
    if (t->host_out)
        return plugin->read(queue->native, place, bytes, t->host_out);
    TRY(addresses_check_write(buffer, t->first, t->operation == WRITE ? t->count : 1, t->host_in));
    if (t->operation == WRITE)
        return plugin->write(queue->native, place, bytes, t->host_in);
    return fill(queue, place, bytes, t->host_in, buffer->element_bytes);
}

static ag_status transfer(const Transfer *t) {
    Buffer *buffer = NULL;
    Buffer *source = NULL;
    Queue *queue = NULL;
    TRY(object_acquire(t->buffer.id, KIND_BUFFER, &buffer));
    Context *context = buffer->object.context;
    ag_queue handle = t->queue ? *t->queue : context->default_queue;
    ag_status status = object_acquire_from(context, handle.id, KIND_QUEUE, &queue);
    if (!status && t->operation == COPY)
        status = object_acquire_from(context, t->source.id, KIND_BUFFER, &source);
    if (!status)
        status = context_note(context, enqueue(queue, buffer, source, t));
    if (!status && t->blocks && t->count)
        status = queue_wait(queue);
    object_release(source);
    object_release(queue);
    object_release(buffer);
    return status;
}

ag_status ag_buffer_read(ag_buffer buffer, uint64_t first, uint64_t count, void *host) {
    return transfer(&(Transfer){READ, NULL, true, buffer, first, count, .host_out = host});
}

ag_status ag_buffer_write(ag_buffer buffer, uint64_t first, uint64_t count, const void *host) {
    return transfer(&(Transfer){WRITE, NULL, true, buffer, first, count, .host_in = host});
}

ag_status ag_buffer_copy(ag_buffer to, uint64_t to_first, ag_buffer from, uint64_t from_first,
                         uint64_t count) {
    return transfer(
        &(Transfer){COPY, NULL, false, to, to_first, count, .source = from, from_first});
}

ag_status ag_buffer_fill(ag_buffer buffer, uint64_t first, uint64_t count, const void *element) {
    return transfer(&(Transfer){FILL, NULL, false, buffer, first, count, .host_in = element});
}

ag_status ag_queue_read(ag_queue queue, ag_buffer buffer, uint64_t first, uint64_t count,
                        void *host) {
    return transfer(&(Transfer){READ, &queue, false, buffer, first, count, .host_out = host});
}

ag_status ag_queue_write(ag_queue queue, ag_buffer buffer, uint64_t first, uint64_t count,
                         const void *host) {
    return transfer(&(Transfer){WRITE, &queue, false, buffer, first, count, .host_in = host});
}

ag_status ag_queue_copy(ag_queue queue, ag_buffer to, uint64_t to_first, ag_buffer from,
                        uint64_t from_first, uint64_t count) {
    return transfer(
        &(Transfer){COPY, &queue, false, to, to_first, count, .source = from, from_first});
}

ag_status ag_queue_fill(ag_queue queue, ag_buffer buffer, uint64_t first, uint64_t count,
                        const void *element) {
    return transfer(&(Transfer){FILL, &queue, false, buffer, first, count, .host_in = element});
}
