#include "core/commands/sink.h"

#include "base/numbers.h"
#include "core/commands/staging.h"
#include "core/commands/step.h"
#include "core/memory/pinned.h"
#include "core/queues/trace.h"

Context *sink_context(Sink sink) {
    return sink.step ? sink.step->context : sink.queue->object.context;
}

/* The driver takes a copy of ordinary host memory within the call, so that can't be held. */
static bool is_light_pinned_copy(Sink sink, const ag_plugin_command *command) {
    const Context *context = sink.queue->object.context;
    const void *host = command->to.host ? command->to.host : command->from.host;
    if (!host || sink.waits || !gatherer_is_on(&sink.queue->gatherer) ||
        !command_is_light(command) || gathering_suspects_native_wait(&context->gathering) ||
        context_lock(context))
        return false;
    bool is_pinned = pinned_find(context, host, command->size[0]) != NULL;
    context_unlock(context);
    return is_pinned;
}

static ag_status add_whole(Sink sink, const ag_plugin_command *command) {
    if (sink.step)
        return step_add(sink.step, command);
    if (is_light_pinned_copy(sink, command))
        return gatherer_run(&sink.queue->gatherer, command);
    return staging_suits(sink.queue->object.context, command)
               ? staging_copy(sink.queue, command)
               : command_run(sink.queue, command, sink.waits);
}

void side_advance(ag_plugin_side *side, uint64_t bytes) {
    if (side->host)
        side->host = (char *)side->host + bytes;
    else if (side->place.memory)
        side->place.offset += bytes;
}

ag_status sink_add(Sink sink, const ag_plugin_command *command) {
    if (command->size[0] <= MOST_COMMAND_BYTES)
        return add_whole(sink, command);
    ag_plugin_command piece = *command;
    for (uint64_t left = command->size[0]; left; left -= piece.size[0]) {
        piece.size[0] = smaller(left, MOST_COMMAND_BYTES);
        TRY(add_whole(sink, &piece));
        side_advance(&piece.to, piece.size[0]);
        side_advance(&piece.from, piece.size[0]);
    }
    return AG_OK;
}

/* ---- Boxes ---------------------------------------------------------------------------------- */

static void make_planes_rows(ag_plugin_command *c) {
    c->size[1] = c->size[2];
    c->size[2] = 1;
    c->to.row_pitch = c->to.plane_pitch;
    c->from.row_pitch = c->from.plane_pitch;
}

/* Gives the box as few dimensions as it can have. Planes become further rows if they continue the
 * rows' spacing, and rows with no gap between them become one. Both ends must allow it. */
static void simplify(ag_plugin_command *c) {
    uint64_t *size = c->size;
    if (size[1] == 1)
        make_planes_rows(c);
    if (c->to.plane_pitch == c->to.row_pitch * size[1] &&
        c->from.plane_pitch == c->from.row_pitch * size[1]) {
        size[1] *= size[2];
        size[2] = 1;
    }
    if (c->to.row_pitch == size[0] && c->from.row_pitch == size[0]) {
        size[0] *= size[1];
        make_planes_rows(c);
    }
    if (size[1] == 1)
        c->to.row_pitch = c->from.row_pitch = 0;
    if (size[2] == 1) {
        c->to.plane_pitch = c->to.row_pitch * size[1];
        c->from.plane_pitch = c->from.row_pitch * size[1];
    }
}

static uint64_t pitch_along(const ag_plugin_side *side, size_t axis) {
    return axis == 2 ? side->plane_pitch : side->row_pitch;
}

/* How many of the box's planes, or of its rows if it has one plane, a command may have. */
static uint64_t most_along(const Context *context, const ag_plugin_command *c, size_t axis) {
    uint64_t pitch = larger(pitch_along(&c->to, axis), pitch_along(&c->from, axis));
    if (!context->plugin->copy_box || pitch > MOST_COMMAND_BYTES)
        return 1;
    if (axis == 2 && (c->size[1] > MOST_COMMAND_LINES || c->to.plane_pitch % c->to.row_pitch ||
                      c->from.plane_pitch % c->from.row_pitch))
        return 1;
    return smaller(MOST_COMMAND_BYTES / pitch, MOST_COMMAND_LINES);
}

ag_status sink_add_box(Sink sink, ag_plugin_command copy) {
    const Context *context = sink_context(sink);
    simplify(&copy);
    if (!command_is_box(&copy))
        return sink_add(sink, &copy);
    size_t axis = copy.size[2] > 1 ? 2 : 1;
    uint64_t most = most_along(context, &copy, axis);
    if (copy.size[axis] <= most)
        return add_whole(sink, &copy);
    for (uint64_t first = 0; first < copy.size[axis]; first += most) {
        ag_plugin_command part = copy;
        part.size[axis] = smaller(copy.size[axis] - first, most);
        side_advance(&part.to, first * pitch_along(&copy.to, axis));
        side_advance(&part.from, first * pitch_along(&copy.from, axis));
        TRY(sink_add_box(sink, part));
    }
    return AG_OK;
}

/* ---- For the library's own copies ----------------------------------------------------------- */

static ag_status run_traced(Queue *queue, const char *name, ag_plugin_command copy) {
    if (!copy.size[0])
        return AG_OK;
    Span *span = trace_begin(queue, name, copy.size[0]);
    ag_status status = sink_add((Sink){queue}, &copy);
    trace_end(queue, span);
    return status;
}

ag_status queue_read(Queue *queue, ag_plugin_place from, uint64_t bytes, void *host) {
    return run_traced(queue, "read",
                      copy_command((ag_plugin_side){.host = host}, (ag_plugin_side){from}, bytes));
}

ag_status queue_write(Queue *queue, ag_plugin_place to, uint64_t bytes, const void *host) {
    return run_traced(
        queue, "write",
        copy_command((ag_plugin_side){to}, (ag_plugin_side){.host = (void *)host}, bytes));
}
