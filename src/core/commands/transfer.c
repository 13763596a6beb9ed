/* Checks reads, writes, copies and fills of buffers, and turns them into commands. */
#include "core/commands/box.h"
#include "core/commands/composed.h"
#include "core/commands/recording.h"
#include "core/commands/work.h"
#include "core/memory/address.h"
#include "types/type.h"

typedef enum Operation { READ, WRITE, COPY, FILL } Operation;

static const char *const names[] = {"read", "write", "copy", "fill"};
static const char *const verbs[] = {"read", "write", "copy to", "fill"};

typedef struct Transfer {
    Operation operation;
    const ag_queue *queue; /* null for the default one */
    bool blocks;
    ag_buffer buffer;
    ag_strides in_buffer;
    ag_size size;
    const void *host; /* to read into or to write from, or the element to fill with */
    ag_buffer source;
    ag_strides in_other; /* the host's memory, or the source */
} Transfer;

/* A transfer that has been checked. For a fill, `copy` only gives the range. */
typedef struct Plan {
    Work work;
    const Transfer *transfer;
    Buffer *buffer, *source;
    ag_plugin_command copy;
    bool is_within; /* both of its ends are in one allocation */
} Plan;

/* ---- Checking ------------------------------------------------------------------------------- */

/* The pitch of a single row or plane may wrap around, and is never used. */
static ag_status place_in_buffer(const Buffer *buffer, const char *verb, const uint64_t length[3],
                                 ag_strides strides, ag_plugin_side *side) {
    uint64_t reach;
    TRY(box_measure(verb, length, &strides, &reach));
    TRY(buffer_check_range(buffer, verb, strides.first, reach));
    *side = (ag_plugin_side){buffer_place(buffer, strides.first), NULL,
                             strides.row * buffer->element_bytes,
                             strides.plane * buffer->element_bytes};
    return AG_OK;
}

static ag_status check_pointers(const Plan *plan, const uint64_t length[3]) {
    const Transfer *t = plan->transfer;
    const ag_plugin_command *copy = &plan->copy;
    if (t->operation == FILL)
        return addresses_check_write(plan->buffer, t->in_buffer.first, 1, t->host);
    if (t->queue && is_recorder(*t->queue))
        return refuse_recorded_pointers(plan->buffer->type);
    for (uint64_t z = 0; z < length[2]; z++)
        for (uint64_t y = 0; y < length[1]; y++)
            TRY(addresses_check_write(
                plan->buffer,
                t->in_buffer.first + (z * copy->to.plane_pitch + y * copy->to.row_pitch) /
                                         plan->buffer->element_bytes,
                length[0],
                (char *)copy->from.host + z * copy->from.plane_pitch + y * copy->from.row_pitch));
    return AG_OK;
}

/* A read or a write whose host memory is the buffer's own is a copy within that buffer. */
static void find_host_in_buffer(Plan *plan, ag_plugin_side *host) {
    const Buffer *root = plan->buffer->root ? plan->buffer->root : plan->buffer;
    if (!root->is_on_host)
        return;
    uint64_t start = (uintptr_t)host->host - root->address;
    if (start >= buffer_bytes(root) || plan->work.host_bytes > buffer_bytes(root) - start)
        return;
    host->place = place_after(root->place, start);
    host->host = NULL;
    plan->work.host = NULL;
    plan->is_within = true;
}

static ag_status check(Plan *plan) {
    const Transfer *t = plan->transfer;
    const Buffer *buffer = plan->buffer;
    ag_plugin_command *copy = &plan->copy;
    uint64_t length[3] = {1, 1, 1};
    if (!t->size.dims || t->size.dims > 3)
        return FAIL(AG_ERROR_INVALID, "can't %s a box of %zu dimensions", verbs[t->operation],
                    t->size.dims);
    memcpy(length, t->size.length, t->size.dims * sizeof *length);
    *copy = (ag_plugin_command){sizeof *copy, AG_PLUGIN_COPY,
                                .size = {length[0] * buffer->element_bytes, length[1], length[2]}};
    TRY(place_in_buffer(buffer, verbs[t->operation], length, t->in_buffer,
                        t->operation == READ ? &copy->from : &copy->to));
    plan->work.bytes = copy->size[0] * length[1] * length[2];
    if (plan->source) {
        TRY(buffers_check_alike(buffer, plan->source));
        plan->is_within = plan->source->argument == buffer->argument;
        return place_in_buffer(plan->source, "copy from", length, t->in_other, &copy->from);
    }
    if (!plan->work.bytes)
        return AG_OK;
    if (!t->host)
        return FAIL(AG_ERROR_INVALID, "can't %s a buffer: the host pointer is null",
                    verbs[t->operation]);
    ag_plugin_side *host = t->operation == READ ? &copy->to : &copy->from;
    TRY(box_in_host(verbs[t->operation], length, buffer->element_bytes, t->host, t->in_other, host,
                    &plan->work.host_bytes));
    plan->work.host = t->operation == FILL ? NULL : host->host;
    if (t->operation != READ && type_pointer_count(buffer->type))
        TRY(check_pointers(plan, length));
    if (t->operation != FILL)
        find_host_in_buffer(plan, host);
    return AG_OK;
}

/* ---- Commands ------------------------------------------------------------------------------- */

static ag_status add_commands(Sink sink, const Work *work) {
    const Plan *plan = (const Plan *)work;
    const ag_plugin_command *copy = &plan->copy;
    if (plan->transfer->operation == FILL)
        return sink_fill(sink, copy->to.place, work->bytes, copy->from.host,
                         plan->buffer->element_bytes);
    if (!plan->is_within)
        return sink_add_box(sink, *copy);
    TRY(sink_copy_within(sink, copy));
    return sink.waits ? sink_context(sink)->plugin->queue_wait(queue_native(sink.queue)) : AG_OK;
}

static ag_status transfer(const Transfer *t) {
    Plan plan = {{names[t->operation], add_commands, t->blocks}, t};
    TRY(object_acquire(t->buffer.id, KIND_BUFFER, &plan.buffer));
    Context *context = plan.buffer->object.context;
    ag_status status = work_open(&plan.work, context, t->queue);
    if (!status && t->operation == COPY)
        status = object_acquire_from(context, t->source.id, KIND_BUFFER, &plan.source);
    plan.work.used[0] = plan.buffer;
    plan.work.used[1] = plan.source;
    return work_close(&plan.work, status ? status : check(&plan));
}

ag_status ag_buffer_read(ag_buffer buffer, uint64_t first, uint64_t count, void *host) {
    return transfer(&(Transfer){READ, NULL, true, buffer, {first}, ag_1d(count), host});
}

ag_status ag_buffer_write(ag_buffer buffer, uint64_t first, uint64_t count, const void *host) {
    return transfer(&(Transfer){WRITE, NULL, true, buffer, {first}, ag_1d(count), host});
}

ag_status ag_buffer_copy(ag_buffer to, uint64_t to_first, ag_buffer from, uint64_t from_first,
                         uint64_t count) {
    return transfer(
        &(Transfer){COPY, NULL, false, to, {to_first}, ag_1d(count), NULL, from, {from_first}});
}

ag_status ag_buffer_fill(ag_buffer buffer, uint64_t first, uint64_t count, const void *element) {
    return transfer(&(Transfer){FILL, NULL, false, buffer, {first}, ag_1d(count), element});
}

ag_status ag_queue_read(ag_queue queue, ag_buffer buffer, uint64_t first, uint64_t count,
                        void *host) {
    return ag_queue_read_box(queue, buffer, (ag_strides){first}, ag_1d(count), host,
                             (ag_strides){0});
}

ag_status ag_queue_write(ag_queue queue, ag_buffer buffer, uint64_t first, uint64_t count,
                         const void *host) {
    return ag_queue_write_box(queue, buffer, (ag_strides){first}, ag_1d(count), host,
                              (ag_strides){0});
}

ag_status ag_queue_copy(ag_queue queue, ag_buffer to, uint64_t to_first, ag_buffer from,
                        uint64_t from_first, uint64_t count) {
    return ag_queue_copy_box(queue, to, (ag_strides){to_first}, from, (ag_strides){from_first},
                             ag_1d(count));
}

ag_status ag_queue_fill(ag_queue queue, ag_buffer buffer, uint64_t first, uint64_t count,
                        const void *element) {
    return transfer(&(Transfer){FILL, &queue, false, buffer, {first}, ag_1d(count), element});
}

ag_status ag_queue_read_box(ag_queue queue, ag_buffer buffer, ag_strides in_buffer, ag_size size,
                            void *host, ag_strides in_host) {
    return transfer(
        &(Transfer){READ, &queue, false, buffer, in_buffer, size, host, .in_other = in_host});
}

ag_status ag_queue_write_box(ag_queue queue, ag_buffer buffer, ag_strides in_buffer, ag_size size,
                             const void *host, ag_strides in_host) {
    return transfer(
        &(Transfer){WRITE, &queue, false, buffer, in_buffer, size, host, .in_other = in_host});
}

ag_status ag_queue_copy_box(ag_queue queue, ag_buffer to, ag_strides in_to, ag_buffer from,
                            ag_strides in_from, ag_size size) {
    return transfer(&(Transfer){COPY, &queue, false, to, in_to, size, NULL, from, in_from});
}
