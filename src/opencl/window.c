/* Fills and boxes. NVIDIA's driver keeps their offsets in 32 bits, and so faults or writes to the
 * wrong place. There, one that lies far into its buffer goes through a window: a sub-buffer that
 * starts close to it. */
#include "base/numbers.h"
#include "opencl/plugin.h"

/* The first is a multiple of every device's alignment for sub-buffers. */
enum { WINDOW_ALIGNMENT = 1 << 16, LAST_SAFE_BYTE = INT32_MAX };

typedef struct Window {
    cl_mem buffer;
    size_t origin[3];
    bool is_own;
} Window;

/* A place in host memory has no buffer. */
static bool needs_window(ag_plugin_place place, uint64_t bytes) {
    return place.memory && place.memory->context->device->is_nvidia &&
           place.offset + bytes > LAST_SAFE_BYTE;
}

static ag_status open_window(ag_plugin_place place, uint64_t bytes, Window *window) {
    *window = (Window){place.memory ? place.memory->buffer : NULL, {place.offset}};
    if (!needs_window(place, bytes))
        return AG_OK;
    const OpenClApi *cl = place.memory->context->cl;
    size_t size = 0;
    ag_status status =
        CHECKED(clGetMemObjectInfo, window->buffer, CL_MEM_SIZE, sizeof size, &size, NULL);
    if (status)
        return status;
    window->origin[0] %= WINDOW_ALIGNMENT;
    size_t start = place.offset - window->origin[0];
    cl_buffer_region region = {start, smaller(size - start, LAST_SAFE_BYTE)};
    cl_int error = CL_SUCCESS;
    window->buffer =
        cl->clCreateSubBuffer(window->buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &error);
    window->is_own = !error;
    return opencl_check(error, "clCreateSubBuffer");
}

/* The driver keeps it until the commands that use it have run. */
static void close_window(const ag_plugin_queue *queue, const Window *window) {
    if (window->is_own)
        queue->cl->clReleaseMemObject(window->buffer);
}

ag_status opencl_fill(ag_plugin_queue *queue, ag_plugin_place to, uint64_t bytes,
                      const void *pattern, size_t pattern_bytes) {
    Window window;
    ag_status status = open_window(to, bytes, &window);
    if (!status)
        status = CHECKED_ENQUEUE(queue, clEnqueueFillBuffer, window.buffer, pattern, pattern_bytes,
                                 window.origin[0], bytes, 0, NULL, NULL);
    close_window(queue, &window);
    return status;
}

static uint64_t span_of(const ag_plugin_side *side, const uint64_t size[3]) {
    return (size[2] - 1) * side->plane_pitch + (size[1] - 1) * side->row_pitch + size[0];
}

static ag_status enqueue_box(ag_plugin_queue *queue, const ag_plugin_command *copy,
                             const Window *target, const Window *source) {
    const ag_plugin_side *to = &copy->to;
    const ag_plugin_side *from = &copy->from;
    if (to->host)
        return opencl_check_completion(ENQUEUE(queue, clEnqueueReadBufferRect, source->buffer,
                                               CL_FALSE, source->origin, target->origin, copy->size,
                                               from->row_pitch, from->plane_pitch, to->row_pitch,
                                               to->plane_pitch, to->host, 0, NULL, NULL),
                                       "clEnqueueReadBufferRect");
    if (from->host)
        return CHECKED_ENQUEUE(queue, clEnqueueWriteBufferRect, target->buffer, CL_FALSE,
                               target->origin, source->origin, copy->size, to->row_pitch,
                               to->plane_pitch, from->row_pitch, from->plane_pitch, from->host, 0,
                               NULL, NULL);
    return CHECKED_ENQUEUE(queue, clEnqueueCopyBufferRect, source->buffer, target->buffer,
                           source->origin, target->origin, copy->size, from->row_pitch,
                           from->plane_pitch, to->row_pitch, to->plane_pitch, 0, NULL, NULL);
}

static ag_status copy_through_windows(ag_plugin_queue *queue, const ag_plugin_command *copy) {
    Window target;
    Window source = {0};
    ag_status status = open_window(copy->to.place, span_of(&copy->to, copy->size), &target);
    if (!status)
        status = open_window(copy->from.place, span_of(&copy->from, copy->size), &source);
    if (!status)
        status = enqueue_box(queue, copy, &target, &source);
    close_window(queue, &target);
    close_window(queue, &source);
    return status;
}

/* Moves a side on to the box's last plane or row, and gives it the pitches of that alone. */
static void move_to_last(ag_plugin_side *side, const uint64_t size[3], size_t axis) {
    uint64_t bytes = (size[axis] - 1) * (axis == 2 ? side->plane_pitch : side->row_pitch);
    if (side->host)
        side->host = (char *)side->host + bytes;
    else
        side->place.offset += bytes;
    side->row_pitch = axis == 2 ? side->row_pitch : size[0];
    side->plane_pitch = axis == 2 ? side->row_pitch * size[1] : size[0];
}

/* NVIDIA's driver wants room for the gap after a box's last plane or row too. */
static bool lacks_room_for_gap(const ag_plugin_side *side, const uint64_t size[3], size_t axis) {
    const ag_plugin_memory *memory = side->place.memory;
    if (!memory || !memory->context->device->is_nvidia)
        return false;
    size_t room = 0; /* If the query fails, the box goes in parts. */
    memory->context->cl->clGetMemObjectInfo(memory->buffer, CL_MEM_SIZE, sizeof room, &room, NULL);
    return needs_window(side->place, span_of(side, size)) ||
           size[axis] * (axis == 2 ? side->plane_pitch : side->row_pitch) > room;
}

/* Where that room is lacking, the last plane and row go on their own. */
ag_status opencl_copy_box(ag_plugin_queue *queue, const ag_plugin_command *copy) {
    size_t axis = copy->size[2] > 1 ? 2 : 1;
    if (copy->size[axis] == 1 || (!lacks_room_for_gap(&copy->to, copy->size, axis) &&
                                  !lacks_room_for_gap(&copy->from, copy->size, axis)))
        return copy_through_windows(queue, copy);
    ag_plugin_command most = *copy;
    ag_plugin_command last = *copy;
    most.size[axis]--;
    if (axis == 1) {
        most.to.plane_pitch = most.to.row_pitch * most.size[1];
        most.from.plane_pitch = most.from.row_pitch * most.size[1];
    }
    last.size[axis] = 1;
    move_to_last(&last.to, copy->size, axis);
    move_to_last(&last.from, copy->size, axis);
    ag_status status = copy_through_windows(queue, &most);
    return status ? status : opencl_copy_box(queue, &last);
}
