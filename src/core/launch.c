/* The launch itself. It takes one lock, allocates nothing and, when repeated, compares no strings.
 *
 * A driver's launch runs through so much code that ours is out of the processor's first caches
 * every time. So the everyday path is short and straight, and the rest is in cold functions. */
#include "core/arguments.h"
#include "core/command.h"
#include "core/graph.h"
#include "core/trace.h"

#include <inttypes.h>

#define COLD __attribute__((cold, noinline))

/* No failure: the launch starts over once the kernel has its variant. */
#define NEEDS_VARIANT ((ag_status)0x100)

/* Nor this: the launch is checked, and is for a graph. */
#define NEEDS_RECORDING ((ag_status)0x101)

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

COLD static ag_status name_kernel(const Kernel *kernel, ag_status status) {
    return FAIL(status, "%s: %s", kernel->info.name, ag_error_message());
}

/* Aims the launch at the part of the grid that starts at the hidden grid's first group. */
static void aim(Kernel *kernel) {
    const uint64_t *limit = kernel->object.context->device->max_groups;
    const Shape *shape = &kernel->shape;
    HiddenGrid *hidden = &kernel->hidden_grid;
    for (int axis = 0; axis < 3; axis++) {
        uint64_t left = shape->groups[axis] - hidden->first_group[axis];
        kernel->launch.groups[axis] = left < limit[axis] ? left : limit[axis];
        kernel->launch.items[axis] = kernel->launch.groups[axis] * shape->group[axis];
        hidden->first_item[axis] =
            shape->offset[axis] + hidden->first_group[axis] * shape->group[axis];
    }
}

/* A translated kernel reads its position from a hidden argument, so a grid past the device's limits
 * can go in parts. */
static ag_status launch_in_parts(Kernel *kernel, Sink sink) {
    uint64_t *first = kernel->hidden_grid.first_group;
    ag_plugin_command command = {sizeof command, AG_PLUGIN_LAUNCH, .kernel = kernel->native,
                                 &kernel->launch};
    memset(first, 0, sizeof kernel->hidden_grid.first_group);
    for (int axis = 0; axis < 3;) {
        aim(kernel);
        ag_status status = sink_add(sink, &command);
        if (status)
            return name_kernel(kernel, status);
        for (axis = 0; axis < 3 &&
                       (first[axis] += kernel->launch.groups[axis]) == kernel->shape.groups[axis];)
            first[axis++] = 0;
    }
    return AG_OK;
}

/* kernels/cuda/ungrouped.cu and its twin say how a launch tells them of the extra work-items. */
static void describe_ungrouped(Kernel *kernel) {
    const Shape *shape = &kernel->shape;
    uint64_t extra = 0;
    for (int axis = 2; axis >= 0; axis--) {
        extra = (extra + shape->groups[axis]) * shape->group[axis] - shape->items[axis];
        kernel->hidden_grid.groups[axis] = shape->items[axis];
    }
    if (kernel->convention == CONVENTION_OPENCL) {
        kernel->launch.offset[2] = extra + PREFERRED_GROUP * (uint64_t)shape->dims;
        kernel->launch.dims = 3;
    } else {
        kernel->launch.shared_bytes = extra;
    }
}

/* Does all that depends on the grid alone, so that a repeated one costs a comparison. */
COLD static ag_status prepare(Kernel *kernel, const ag_grid *given) {
    const Context *context = kernel->object.context;
    const ag_device_info *device = context->device;
    const Shape *shape = &kernel->shape;
    bool is_translated = kernel->convention == CONVENTION_OPENCL_ON_CUDA;
    ag_grid grid;
    kernel->last_grid.struct_size = 0;
    TRY(DESCRIPTOR_READ(given, &grid, ag_grid));
    TRY(kernel_shape(kernel, &grid, &kernel->shape));
    TRY(check_local_memory(kernel, &grid, 0));
    kernel->is_plain = !kernel->has_local_params && !context->trace_number;
    kernel->launch.shared_bytes = kernel->convention == CONVENTION_OPENCL ? 0 : grid.shared_bytes;
    if (kernel->takes_shared)
        kernel->sizes[kernel->arg_count - 1] = grid.shared_bytes ? grid.shared_bytes : 1;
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
        kernel->is_plain &= shape->groups[axis] && shape->groups[axis] <= device->max_groups[axis];
        kernel->launch.group[axis] = shape->group[axis];
        kernel->launch.offset[axis] = is_translated ? 0 : shape->offset[axis];
        kernel->hidden_grid.first_group[axis] = 0;
        kernel->hidden_grid.offset[axis] = shape->offset[axis];
        kernel->hidden_grid.groups[axis] = shape->groups[axis];
        kernel->hidden_grid.items[axis] = shape->items[axis];
    }
    if (!context->default_queue.id)
        return fail_no_device(context);
    ag_plugin_kernel *native = kernel_for_shape(kernel, shape);
    if (!native)
        return NEEDS_VARIANT;
    if (shape->is_ungrouped)
        describe_ungrouped(kernel);
    if (native != kernel->native)
        kernel->slab_changes = 0;
    kernel->native = native;
    aim(kernel);
    kernel->hidden_args_changed = true;
    kernel->last_grid = grid;
    kernel->last_grid.struct_size = sizeof grid;
    return AG_OK;
}

/* For a grid that is empty or in parts, a kernel with `local` parameters, a trace or a graph. */
COLD static ag_status launch_specially(Kernel *kernel, Sink sink) {
    const uint64_t *groups = kernel->shape.groups;
    TRY(check_local_memory(kernel, &kernel->last_grid, kernel->local_arg_bytes));
    if (kernel->has_local_params && kernel->convention != CONVENTION_OPENCL)
        kernel->launch.shared_bytes = kernel->last_grid.shared_bytes + kernel->local_arg_bytes;
    kernel->launch.changed_count = kernel->arg_count;
    if (!groups[0] || !groups[1] || !groups[2])
        return AG_OK;
    Span *span = sink.queue ? trace_begin(sink.queue, kernel->info.name, 0) : NULL;
    ag_status status = launch_in_parts(kernel, sink);
    if (span)
        trace_end(sink.queue, span);
    return status;
}

static inline bool is_prepared(const Kernel *kernel, const ag_grid *grid) {
    uint64_t difference = 0;
    /* A zeroed last grid must not match, and a size is known before the rest is read. */
    if (UNLIKELY(grid->struct_size != sizeof *grid || !kernel->last_grid.struct_size))
        return false;
    for (size_t at = offsetof(ag_grid, items); at < offsetof(ag_grid, queue);
         at += sizeof difference) {
        uint64_t words[2];
        memcpy(&words[0], (const char *)grid + at, sizeof *words);
        memcpy(&words[1], (const char *)&kernel->last_grid + at, sizeof *words);
        difference |= words[0] ^ words[1];
    }
    return !difference;
}

__attribute__((always_inline)) static inline ag_status
check_launch(Kernel *kernel, const ag_grid *grid, const ag_arg *args, size_t count) {
    const Context *context = kernel->object.context;
    TRY(context_check(context));
    if (UNLIKELY(count != kernel->param_count))
        return kernel_refuse_count(kernel, count);
    kernel->local_arg_bytes = 0;
    for (size_t i = 0; i < count; i++)
        if (UNLIKELY(!bind_quickly(kernel, context->object.id, i, &args[i])))
            TRY(kernel_bind(kernel, i, &args[i]));
    return UNLIKELY(!is_prepared(kernel, grid)) ? prepare(kernel, grid) : AG_OK;
}

static inline ag_status launch_locked(Kernel *kernel, const ag_grid *grid, const ag_arg *args,
                                      size_t count) {
    Context *context = kernel->object.context;
    Queue *queue = context->default_object;
    TRY(check_launch(kernel, grid, args, count));
    if (UNLIKELY(grid->queue.id))
        TRY(is_recorder(grid->queue) ? NEEDS_RECORDING
                                     : object_peek(context, grid->queue.id, KIND_QUEUE, &queue));

    if (UNLIKELY(kernel->follows_pointers) && kernel->slab_changes != context->slab_changes) {
        TRY(slabs_announce(context, kernel->native));
        kernel->slab_changes = context->slab_changes;
    }
    kernel->launched_after = atomic_load_explicit(&context->waits, memory_order_relaxed) + 1;
    if (UNLIKELY(!kernel->is_plain))
        return launch_specially(kernel, (Sink){queue});
    kernel->launch.changed_count =
        kernel->hidden_args_changed ? kernel->arg_count : kernel->changing_count;
    ag_status status = context->plugin->launch(queue->native, kernel->native, &kernel->launch);
    kernel->hidden_args_changed = status != AG_OK;
    return UNLIKELY(status) ? name_kernel(kernel, status) : AG_OK;
}

static ag_status make_step(Kernel *kernel, const ag_arg *args, Step **step) {
    *step = step_new(kernel->object.context, kernel->info.name, 0);
    if (!*step)
        return FAIL_MEMORY();
    (*step)->grid = kernel->last_grid;
    TRY(step_keep_launch(*step, kernel, args));
    return launch_specially(kernel, (Sink){.step = *step});
}

ag_status launch_record_again(const Step *old, const ag_arg *args, size_t count, Step **step) {
    TRY(check_launch(old->kernel, &old->grid, args, count));
    return make_step(old->kernel, args, step);
}

static ag_status record(Kernel *kernel, ag_queue recorder, const ag_arg *args, Step **step) {
    Graph *graph = NULL;
    TRY(object_peek(kernel->object.context, recorder.id, KIND_GRAPH, &graph));
    TRY(make_step(kernel, args, step));
    return graph_record(graph, step);
}

/* Lets go of the lock. */
COLD static ag_status recover(Kernel *kernel, ag_status status, const ag_grid *grid,
                              const ag_arg *args, size_t count) {
    ag_kernel handle = {kernel->object.id};
    Context *context = kernel->object.context;
    bool retries = false;
    Shape shape = kernel->shape;
    Step *spare = NULL;
    const uint64_t *groups = shape.groups;
    const uint64_t *limit = context->device->max_groups;
    bool is_in_parts = groups[0] > limit[0] || groups[1] > limit[1] || groups[2] > limit[2];
    if (status == NEEDS_RECORDING)
        status = record(kernel, grid->queue, args, &spare);
    object_retain(kernel);
    handle_unlock(handle.id);
    step_free(spare);
    if (status == NEEDS_VARIANT) {
        status = kernel_build_variant(kernel, &shape);
        retries = !status;
    } else {
        /* A driver may need memory for a kernel's scratch. No part of a launch may run twice. */
        retries = !is_in_parts && pool_relieves(context, status);
        context_note(context, status);
    }
    object_release(kernel);
    return retries ? ag_launch(handle, grid, args, count) : status;
}

ag_status ag_launch(ag_kernel kernel, const ag_grid *grid, const ag_arg *args, size_t count) {
    REQUIRE(grid);
    if (UNLIKELY(!args && count))
        return FAIL(AG_ERROR_INVALID, "ag_launch: 'args' is null");
    TRY(handle_lock(kernel.id));
    Kernel *self = object_find(kernel.id, kernel.id, KIND_KERNEL);
    ag_status status = LIKELY(self) ? launch_locked(self, grid, args, count)
                                    : handle_refuse(kernel.id, KIND_KERNEL);
    if (UNLIKELY(status && self))
        return recover(self, status, grid, args, count);
    handle_unlock(kernel.id);
    return status;
}
