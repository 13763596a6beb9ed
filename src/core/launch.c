/* The launch itself. It takes one lock, allocates nothing and, when repeated, compares no strings.
 */
#include "core/program.h"

#include <inttypes.h>

static ag_status check_local_memory(const Kernel *kernel, const ag_grid *grid, uint64_t from_args) {
    const ag_device_info *device = kernel->object.context->device;
    if (grid->shared_bytes && kernel->program->info.language != AG_LANGUAGE_CUDA_C)
        return FAIL(
            AG_ERROR_GRID,
            "%s: shared bytes size CUDA C's extern __shared__; OpenCL C takes a `local` pointer argument instead",
            kernel->info.name);
    uint64_t dynamic = grid->shared_bytes + from_args;
    if (dynamic > device->max_local_bytes ||
        dynamic + kernel->info.local_bytes > device->max_local_bytes)
        return FAIL(AG_ERROR_GRID,
                    "%s: needs %" PRIu64 " fixed and %" PRIu64
                    " dynamic bytes of local memory, but the limit is %" PRIu64 " on %s",
                    kernel->info.name, kernel->info.local_bytes, dynamic, device->max_local_bytes,
                    device->name);
    return AG_OK;
}

/* Aims the launch at the part of the grid that starts at the hidden grid's first group. */
static void aim(Kernel *kernel) {
    const uint64_t *limit = kernel->object.context->device->max_groups;
    const Shape *shape = &kernel->shape;
    HiddenGrid *hidden = &kernel->hidden_grid;
    for (int axis = 0; axis < 3; axis++) {
        uint64_t left = shape->groups[axis] - hidden->first_group[axis];
        kernel->launch.groups[axis] = left < limit[axis] ? left : limit[axis];
        hidden->first_item[axis] =
            shape->offset[axis] + hidden->first_group[axis] * shape->group[axis];
    }
}

/* A translated kernel reads its position from a hidden argument, so a grid past the device's limits
 * can go in parts. */
static ag_status launch_in_parts(Kernel *kernel, const Queue *queue) {
    uint64_t *first = kernel->hidden_grid.first_group;
    memset(first, 0, sizeof kernel->hidden_grid.first_group);
    for (;;) {
        aim(kernel);
        TRY(kernel->object.context->plugin->launch(queue->native, kernel->native, &kernel->launch));
        int axis = 0;
        while ((first[axis] += kernel->launch.groups[axis]) == kernel->shape.groups[axis]) {
            if (axis == 2)
                return AG_OK;
            first[axis++] = 0;
        }
    }
}

/* Does all that depends on the launch's size alone, so that a repeated size costs a comparison. */
__attribute__((noinline)) static ag_status prepare(Kernel *kernel, const ag_grid *grid) {
    const ag_device_info *device = kernel->object.context->device;
    const Shape *shape = &kernel->shape;
    bool is_translated = kernel->convention == CONVENTION_OPENCL_ON_CUDA;
    kernel->last_grid.struct_size = 0;
    TRY(kernel_shape(kernel, grid, &kernel->shape));
    kernel->is_empty = kernel->is_in_parts = false;
    kernel->hidden_grid.dims = kernel->launch.dims = shape->dims;
    for (int axis = 0; axis < 3; axis++) {
        if (shape->offset[axis] && kernel->program->info.language == AG_LANGUAGE_CUDA_C)
            return FAIL(AG_ERROR_GRID, "%s: CUDA C has no global offset; pass it as an argument",
                        kernel->info.name);
        if (shape->groups[axis] > device->max_groups[axis] && !is_translated)
            return FAIL(AG_ERROR_GRID,
                        "%s: dimension %d has %" PRIu64 " groups, but the limit is %" PRIu64
                        " on %s",
                        kernel->info.name, axis, shape->groups[axis], device->max_groups[axis],
                        device->name);
        kernel->is_empty |= !shape->groups[axis];
        kernel->is_in_parts |= shape->groups[axis] > device->max_groups[axis];
        kernel->launch.group[axis] = shape->group[axis];
        kernel->launch.offset[axis] = is_translated ? 0 : shape->offset[axis];
        kernel->hidden_grid.first_group[axis] = 0;
        kernel->hidden_grid.offset[axis] = shape->offset[axis];
        kernel->hidden_grid.groups[axis] = shape->groups[axis];
    }
    aim(kernel);
    kernel->last_grid = *grid;
    return AG_OK;
}

static bool same_size(const ag_size *a, const ag_size *b) {
    return a->dims == b->dims &&
           (!a->dims || (a->length[0] == b->length[0] && a->length[1] == b->length[1] &&
                         a->length[2] == b->length[2]));
}

static bool is_prepared(const Kernel *kernel, const ag_grid *grid) {
    const ag_grid *last = &kernel->last_grid;
    return last->struct_size && same_size(&grid->items, &last->items) &&
           same_size(&grid->groups, &last->groups) && same_size(&grid->group, &last->group) &&
           same_size(&grid->offset, &last->offset);
}

static ag_status launch_locked(Kernel *kernel, const ag_grid *grid, const ag_arg *args,
                               size_t count) {
    Context *context = kernel->object.context;
    const Queue *queue = NULL;
    uint64_t local_bytes = 0;
    TRY(context_check(context));
    TRY(kernel_bind(kernel, args, count, &local_bytes));
    if (!is_prepared(kernel, grid))
        TRY(prepare(kernel, grid));
    if (grid->shared_bytes || local_bytes || kernel->info.local_bytes)
        TRY(check_local_memory(kernel, grid, local_bytes));
    if (!context->default_queue.id)
        return fail_no_device(context);
    TRY(object_peek(context, grid->queue.id ? grid->queue.id : context->default_queue.id,
                    KIND_QUEUE, &queue));
    if (kernel->is_empty)
        return AG_OK;

    kernel->launch.shared_bytes =
        kernel->convention == CONVENTION_OPENCL ? 0 : grid->shared_bytes + local_bytes;
    kernel->launched_after = atomic_load_explicit(&context->waits, memory_order_relaxed) + 1;
    ag_status status = kernel->is_in_parts ? launch_in_parts(kernel, queue)
                                           : context->plugin->launch(queue->native, kernel->native,
                                                                     &kernel->launch);
    return status ? FAIL(status, "%s: %s", kernel->info.name, ag_error_message()) : AG_OK;
}

ag_status ag_launch(ag_kernel kernel, const ag_grid *grid, const ag_arg *args, size_t count) {
    REQUIRE(grid);
    if (count)
        REQUIRE(args);
    ag_grid copy;
    if (grid->struct_size != sizeof copy) {
        TRY(descriptor_read(grid, &copy, sizeof copy, "ag_grid"));
        copy.struct_size = sizeof copy;
        grid = &copy;
    }
    Kernel *self = NULL;
    Context *lost = NULL;
    TRY(handle_lock(kernel.id));
    ag_status status = object_peek(NULL, kernel.id, KIND_KERNEL, &self);
    if (!status)
        status = launch_locked(self, grid, args, count);
    if (self && status == AG_ERROR_DEVICE_LOST)
        object_retain(lost = self->object.context);
    handle_unlock(kernel.id);
    if (lost) {
        context_note(lost, status);
        object_release(lost);
    }
    return status;
}
