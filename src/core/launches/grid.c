#include "core/launches/grid.h"

#include "core/queues/trace.h"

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

ag_status name_kernel(const Kernel *kernel, ag_status status) {
    return FAIL(status, "%s: %s", kernel->info.name, ag_error_message());
}

/* The most groups along that axis in one of the driver's launches. */
static uint64_t most_groups(const Kernel *kernel, int axis) {
    const Context *context = kernel->object.context;
    uint64_t by_items = context->target.max_launch_items / kernel->prepared.shape.group[axis];
    uint64_t stated = context->device->max_groups[axis];
    return by_items < stated ? by_items : stated;
}

/* Tells the kernel which work-items of the part are padding. */
static void describe_edges(Prepared *prepared) {
    const Shape *shape = &prepared->shape;
    HiddenGrid *hidden = &prepared->hidden_grid;
    bool ends_within_y_or_z = false;
    for (int axis = 0; axis < 3; axis++) {
        uint64_t edge = shape->items[axis] / shape->group[axis] - hidden->first_group[axis];
        bool ends_within = edge < prepared->launch.groups[axis];
        hidden->edge_group[axis] = ends_within ? (uint32_t)edge : UINT32_MAX;
        hidden->edge_items[axis] = (uint32_t)(shape->items[axis] % shape->group[axis]);
        ends_within_y_or_z |= axis && ends_within;
    }
    hidden->whole_groups = ends_within_y_or_z ? 0 : hidden->edge_group[0];
}

/* Aims the launch at the part of the grid that starts at the hidden grid's first group. */
static void aim(Kernel *kernel) {
    Prepared *prepared = &kernel->prepared;
    const Shape *shape = &prepared->shape;
    HiddenGrid *hidden = &prepared->hidden_grid;
    for (int axis = 0; axis < 3; axis++) {
        uint64_t left = shape->groups[axis] - hidden->first_group[axis];
        uint64_t limit = most_groups(kernel, axis);
        prepared->launch.groups[axis] = left < limit ? left : limit;
        prepared->launch.items[axis] = prepared->launch.groups[axis] * shape->group[axis];
        hidden->first_item[axis] =
            shape->offset[axis] + hidden->first_group[axis] * shape->group[axis];
        if (shape->is_split)
            prepared->launch.offset[axis] = hidden->first_item[axis];
    }
    describe_edges(prepared);
}

/* ---- Preparing ------------------------------------------------------------------------------ */

/* The ungrouped variant must learn how many work-items are extra, and has no parameter for that. So
 * the number goes in a part of the launch that it doesn't use. kernels/cuda/ungrouped.cu and
 * kernels/opencl/ungrouped.cl read it there. */
static void describe_ungrouped(Prepared *prepared, const Target *target) {
    const Shape *shape = &prepared->shape;
    uint64_t extra = 0;
    for (int axis = 2; axis >= 0; axis--) {
        extra = (extra + shape->groups[axis]) * shape->group[axis] - shape->items[axis];
        prepared->hidden_grid.groups[axis] = shape->items[axis];
    }
    if (target->language == AG_LANGUAGE_OPENCL_C) {
        prepared->launch.offset[2] = extra + PREFERRED_GROUP * (uint64_t)shape->dims;
        prepared->launch.dims = 3;
    } else {
        prepared->launch.shared_bytes = extra;
    }
}

static ag_status prepare_axis(Kernel *kernel, int axis) {
    const ag_device_info *device = kernel->object.context->device;
    Prepared *prepared = &kernel->prepared;
    const Shape *shape = &prepared->shape;
    if (shape->offset[axis] && kernel->program->info.language == AG_LANGUAGE_CUDA_C)
        return FAIL(AG_ERROR_GRID, "%s: CUDA C has no global offset; pass it as an argument",
                    kernel->info.name);
    if (shape->groups[axis] > device->max_groups[axis] && !kernel->traits.can_go_in_parts &&
        !shape->is_split)
        return FAIL(AG_ERROR_GRID,
                    "%s: dimension %d has %" PRIu64 " groups, but the limit is %" PRIu64 " on %s",
                    kernel->info.name, axis, shape->groups[axis], device->max_groups[axis],
                    device->name);
    prepared->is_plain &= shape->groups[axis] && shape->groups[axis] <= most_groups(kernel, axis);
    prepared->launch.group[axis] = shape->group[axis];
    /* A kernel that can go in parts reads its offset from the hidden grid. */
    prepared->launch.offset[axis] = kernel->traits.can_go_in_parts ? 0 : shape->offset[axis];
    prepared->hidden_grid.first_group[axis] = 0;
    prepared->hidden_grid.offset[axis] = shape->offset[axis];
    prepared->hidden_grid.groups[axis] = shape->groups[axis];
    prepared->hidden_grid.items[axis] = shape->items[axis];
    return AG_OK;
}

ag_status grid_prepare(Kernel *kernel, const ag_grid *given, bool may_tailor) {
    const Context *context = kernel->object.context;
    Prepared *prepared = &kernel->prepared;
    ag_grid grid;
    grid_forget(kernel);
    TRY(DESCRIPTOR_READ(given, &grid, ag_grid));
    TRY(kernel_shape(kernel, &grid, &prepared->shape));
    TRY(check_local_memory(kernel, &grid, 0));
    prepared->is_plain =
        !kernel->traits.has_local_params && !context->trace_number && !context->is_checked;
    prepared->launch.shared_bytes =
        context->target.language == AG_LANGUAGE_CUDA_C ? grid.shared_bytes : 0;
    if (kernel->traits.shared_size)
        *kernel->traits.shared_size = grid.shared_bytes ? grid.shared_bytes : 1;
    prepared->hidden_grid.dims = prepared->launch.dims = prepared->shape.dims;
    for (int axis = 0; axis < 3; axis++)
        TRY(prepare_axis(kernel, axis));
    if (!context->default_queue.id)
        return fail_no_device(context);
    prepared->shape.tailored = may_tailor ? kernel_find_tailored(kernel, &prepared->shape) : NULL;
    ag_plugin_kernel *native = kernel_for_shape(kernel, &prepared->shape);
    if (native != prepared->native)
        prepared->slab_changes = 0;
    prepared->native = native;
    if (!native)
        return AG_OK;
    if (prepared->shape.is_ungrouped)
        describe_ungrouped(prepared, &context->target);
    aim(kernel);
    kernel->args.hidden_changed = true;
    prepared->grid = grid;
    prepared->grid.struct_size = sizeof grid;
    return AG_OK;
}

/* ---- Submitting ----------------------------------------------------------------------------- */

bool grid_is_in_parts(const Kernel *kernel) {
    const uint64_t *groups = kernel->prepared.shape.groups;
    return groups[0] > most_groups(kernel, 0) || groups[1] > most_groups(kernel, 1) ||
           groups[2] > most_groups(kernel, 2);
}

/* A grid within the device's limits is one part. */
static ag_status submit_parts(Kernel *kernel, Sink sink) {
    Prepared *prepared = &kernel->prepared;
    uint64_t *first = prepared->hidden_grid.first_group;
    ag_plugin_command command = {sizeof command, AG_PLUGIN_LAUNCH, .kernel = prepared->native,
                                 &prepared->launch};
    memset(first, 0, sizeof prepared->hidden_grid.first_group);
    for (int axis = 0; axis < 3;) {
        aim(kernel);
        ag_status status = sink_add(sink, &command);
        if (status)
            return name_kernel(kernel, status);
        for (axis = 0; axis < 3 && (first[axis] += prepared->launch.groups[axis]) ==
                                       prepared->shape.groups[axis];)
            first[axis++] = 0;
    }
    return AG_OK;
}

ag_status grid_submit(Kernel *kernel, Sink sink) {
    Prepared *prepared = &kernel->prepared;
    const uint64_t *groups = prepared->shape.groups;
    TRY(check_local_memory(kernel, &prepared->grid, kernel->args.local_bytes));
    if (kernel->traits.has_local_params &&
        kernel->object.context->target.language == AG_LANGUAGE_CUDA_C)
        prepared->launch.shared_bytes = prepared->grid.shared_bytes + kernel->args.local_bytes;
    prepared->launch.changed_count = kernel->args.slot_count;
    if (!groups[0] || !groups[1] || !groups[2])
        return AG_OK;
    Span *span = sink.queue ? trace_begin(sink.queue, kernel->info.name, 0) : NULL;
    ag_status status = submit_parts(kernel, sink);
    if (span)
        trace_end(sink.queue, span);
    return status;
}
