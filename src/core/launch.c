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

/* A translated kernel reads its position from a hidden argument, so a grid past the device's limits
 * can go in parts. */
static ag_status launch_in_parts(Kernel *kernel, const Queue *queue, const Shape *shape,
                                 ag_plugin_launch *launch) {
    const Context *context = kernel->object.context;
    const uint64_t *limit = context->device->max_groups;
    HiddenGrid *hidden = &kernel->hidden_grid;
    uint64_t *first = hidden->first_group;
    hidden->dims = shape->dims;
    memset(hidden->first_group, 0, sizeof hidden->first_group);
    memcpy(hidden->offset, shape->offset, sizeof hidden->offset);
    memcpy(hidden->groups, shape->groups, sizeof hidden->groups);
    for (;;) {
        for (int axis = 0; axis < 3; axis++) {
            uint64_t left = shape->groups[axis] - first[axis];
            launch->groups[axis] = left < limit[axis] ? left : limit[axis];
            hidden->first_item[axis] = shape->offset[axis] + first[axis] * shape->group[axis];
        }
        TRY(context->plugin->launch(queue->native, kernel->native, launch));
        int axis = 0;
        while ((first[axis] += launch->groups[axis]) == shape->groups[axis]) {
            if (axis == 2)
                return AG_OK;
            first[axis++] = 0;
        }
    }
}

static ag_status launch_whole(const Kernel *kernel, const Queue *queue, const Shape *shape,
                              ag_plugin_launch *launch) {
    const Context *context = kernel->object.context;
    for (int axis = 0; axis < 3; axis++) {
        if (shape->offset[axis] && kernel->program->info.language == AG_LANGUAGE_CUDA_C)
            return FAIL(AG_ERROR_GRID, "CUDA C has no global offset; pass it as an argument");
        if (shape->groups[axis] > context->device->max_groups[axis])
            return FAIL(AG_ERROR_GRID,
                        "dimension %d has %" PRIu64 " groups, but the limit is %" PRIu64 " on %s",
                        axis, shape->groups[axis], context->device->max_groups[axis],
                        context->device->name);
        launch->groups[axis] = shape->groups[axis];
        launch->offset[axis] = shape->offset[axis];
    }
    return context->plugin->launch(queue->native, kernel->native, launch);
}

static ag_status launch_locked(Kernel *kernel, const ag_grid *grid, const ag_arg *args,
                               size_t count) {
    Context *context = kernel->object.context;
    const Queue *queue = NULL;
    uint64_t local_bytes = 0;
    Shape shape;
    TRY(context_check(context));
    TRY(kernel_bind(kernel, args, count, &local_bytes));
    TRY(kernel_shape(kernel, grid, &shape));
    TRY(check_local_memory(kernel, grid, local_bytes));
    if (!context->default_queue.id)
        return fail_no_device(context);
    TRY(object_peek(context, grid->queue.id ? grid->queue.id : context->default_queue.id,
                    KIND_QUEUE, &queue));
    if (!shape.groups[0] || !shape.groups[1] || !shape.groups[2])
        return AG_OK;

    ag_plugin_launch launch = {
        .struct_size = sizeof launch,
        .dims = shape.dims,
        .group = {shape.group[0], shape.group[1], shape.group[2]},
        .shared_bytes =
            kernel->convention == CONVENTION_OPENCL ? 0 : grid->shared_bytes + local_bytes,
        .arg_count = kernel->arg_count,
        .args = kernel->args,
    };
    kernel->launched_after = atomic_load_explicit(&context->waits, memory_order_relaxed) + 1;
    ag_status status = kernel->convention == CONVENTION_OPENCL_ON_CUDA
                           ? launch_in_parts(kernel, queue, &shape, &launch)
                           : launch_whole(kernel, queue, &shape, &launch);
    return status ? FAIL(status, "%s: %s", kernel->info.name, ag_error_message()) : AG_OK;
}

ag_status ag_launch(ag_kernel kernel, const ag_grid *grid, const ag_arg *args, size_t count) {
    REQUIRE(grid);
    if (count)
        REQUIRE(args);
    ag_grid copy;
    if (grid->struct_size != sizeof copy) {
        TRY(descriptor_read(grid, &copy, sizeof copy, "ag_grid"));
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
