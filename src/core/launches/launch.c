/* The launch itself. It takes one lock, allocates nothing and, when repeated, compares no strings.
 *
 * A driver's launch runs through so much code that ours is out of the processor's first caches
 * every time. So the everyday path is short and straight, and the rest is in cold functions. */
#include "core/launches/launch.h"

#include "core/launches/arguments.h"
#include "core/launches/checked.h"
#include "core/launches/grid.h"
#include "core/memory/slab.h"

#include <stdlib.h>

static inline bool is_prepared(const Kernel *kernel, const ag_grid *grid) {
    uint64_t difference = 0;
    /* The size comes first, since a caller's grid of another size can't be read like this. */
    if (UNLIKELY(grid->struct_size != sizeof *grid || !kernel->prepared.grid.struct_size))
        return false;
    for (size_t at = offsetof(ag_grid, items); at < offsetof(ag_grid, queue);
         at += sizeof difference) {
        uint64_t words[2];
        memcpy(&words[0], (const char *)grid + at, sizeof *words);
        memcpy(&words[1], (const char *)&kernel->prepared.grid + at, sizeof *words);
        difference |= words[0] ^ words[1];
    }
    return !difference;
}

__attribute__((always_inline)) static inline ag_status
check_launch(Kernel *kernel, const ag_grid *grid, const ag_arg *args, size_t count) {
    const Context *context = kernel->object.context;
    TRY(context_check(context));
    if (UNLIKELY(count != kernel->args.param_count))
        return kernel_refuse_count(kernel, count);
    kernel->args.local_bytes = 0;
    uint64_t owner = context_id(context);
    for (size_t i = 0; i < count; i++)
        if (UNLIKELY(!bind_quickly(kernel, owner, i, &args[i])))
            TRY(kernel_bind(kernel, i, &args[i]));
    return UNLIKELY(!is_prepared(kernel, grid)) ? grid_prepare(kernel, grid, true) : AG_OK;
}

/* ---- Recording ------------------------------------------------------------------------------ */

/* Has the step keep the kernel, and the buffers and images that its arguments lead to. */
static ag_status keep_launch(Step *step, Kernel *kernel, const ag_arg *args) {
    const Context *context = step->context;
    TRY(step_keep(step, kernel));
    for (size_t i = 0; i < kernel->args.param_count; i++) {
        const Param *param = &kernel->args.params[i];
        if (args[i].kind == AG_ARG_BUFFER)
            TRY(step_keep(step,
                          object_find(context_id(context), args[i].as.buffer.id, KIND_BUFFER)));
        if (args[i].kind == AG_ARG_ADDRESS)
            TRY(step_keep(step, (void *)address_find(context, (uintptr_t)args[i].data)));
        for (size_t image = 0; image < param->image_count; image++)
            TRY(step_keep(step, param->images[image].image));
        for (size_t site = 0; site < param->site_count; site++)
            TRY(step_keep(
                step, (void *)address_find(context,
                                           load_pointer(args[i].data, param->sites[site].offset))));
    }
    return AG_OK;
}

static ag_status make_step(Kernel *kernel, const ag_arg *args, Step **step) {
    Context *context = kernel->object.context;
    Step *fresh = *step = step_new(context, kernel->info.name, 0);
    if (!fresh)
        return FAIL_MEMORY();
    fresh->kernel = kernel;
    fresh->grid = kernel->prepared.grid;
    fresh->arg_count = kernel->args.slot_count;
    fresh->needs_core = kernel->traits.follows_pointers && context->plugin->kernel_reach;
    TRY(keep_launch(fresh, kernel, args));
    if (context->is_checked)
        TRY(reaches_of_args(kernel, args, &fresh->reaches));
    return grid_submit(kernel, (Sink){.step = fresh});
}

ag_status launch_record_again(const Step *old, const ag_arg *args, size_t count, Step **step) {
    Kernel *kernel = old->kernel;
    TRY(check_launch(kernel, &old->grid, args, count));
    if (kernel->prepared.native)
        return make_step(kernel, args, step);
    /* Nothing is built under the lock, so the step does without its tailored variant. */
    TRY(grid_prepare(kernel, &old->grid, false));
    ag_status status = make_step(kernel, args, step);
    grid_forget(kernel);
    return status;
}

/* `*spare` is then a step to free once the lock is let go, or null. */
COLD static ag_status record(Kernel *kernel, ag_queue recorder, const ag_arg *args, Step **spare) {
    Graph *graph = NULL;
    TRY(object_peek(kernel->object.context, recorder.id, KIND_GRAPH, &graph));
    TRY(make_step(kernel, args, spare));
    return graph_record(graph, spare);
}

/* ---- Running -------------------------------------------------------------------------------- */

static ag_status submit_grid(Queue *queue, const void *kernel) {
    return grid_submit((Kernel *)kernel, (Sink){queue});
}

COLD static ag_status submit_checked(Kernel *kernel, Queue *queue, const ag_arg *args) {
    Reach *reaches = NULL;
    TRY(reaches_of_args(kernel, args, &reaches));
    ag_status status = checked_run(kernel, reaches, queue, submit_grid, kernel);
    free(reaches);
    return status;
}

static inline ag_status submit(Kernel *kernel, ag_queue handle, const ag_arg *args) {
    Context *context = kernel->object.context;
    Prepared *prepared = &kernel->prepared;
    Queue *queue = context->default_object;
    if (UNLIKELY(handle.id))
        TRY(object_peek(context, handle.id, KIND_QUEUE, &queue));
    if (UNLIKELY(kernel->traits.follows_pointers) &&
        prepared->slab_changes != context->slab_changes) {
        TRY(slabs_announce(context, prepared->native));
        prepared->slab_changes = context->slab_changes;
    }
    kernel->launched_after = atomic_load_explicit(&context->waits, memory_order_relaxed) + 1;
    if (UNLIKELY(!prepared->is_plain))
        return context->is_checked ? submit_checked(kernel, queue, args)
                                   : submit_grid(queue, kernel);
    prepared->launch.changed_count =
        kernel->args.hidden_changed ? kernel->args.slot_count : kernel->args.changing_count;
    ag_status status =
        gatherer_is_on(&queue->gatherer)
            ? gatherer_launch(&queue->gatherer, prepared->native, &prepared->launch)
            : context->plugin->launch(queue->gatherer.queue, prepared->native, &prepared->launch);
    kernel->args.hidden_changed = status != AG_OK;
    return UNLIKELY(status) ? name_kernel(kernel, status) : AG_OK;
}

/* The next three are called with the lock held, and let go of it. */

COLD static ag_status build_variant_and_retry(Kernel *kernel, const ag_grid *grid,
                                              const ag_arg *args, size_t count) {
    ag_kernel handle = {kernel->object.id};
    Shape shape = kernel->prepared.shape;
    object_retain(kernel);
    handle_unlock(handle.id);
    ag_status status = kernel_build_variant(kernel, &shape);
    object_release(kernel);
    return status ? status : ag_launch(handle, grid, args, count);
}

/* The driver may lack memory for a kernel's scratch, which the pool can give back. A launch in
 * parts is not tried again, since some of them may have run. */
COLD static ag_status fail_or_retry(Kernel *kernel, ag_status status, const ag_grid *grid,
                                    const ag_arg *args, size_t count) {
    ag_kernel handle = {kernel->object.id};
    Context *context = kernel->object.context;
    bool may_retry = !grid_is_in_parts(kernel);
    object_retain(kernel);
    handle_unlock(handle.id);
    bool retries = may_retry && pool_relieves(context, status);
    context_note(context, status);
    object_release(kernel);
    return retries ? ag_launch(handle, grid, args, count) : status;
}

COLD static ag_status record_and_unlock(Kernel *kernel, ag_queue recorder, const ag_arg *args) {
    Step *spare = NULL;
    ag_status status = record(kernel, recorder, args, &spare);
    handle_unlock(kernel->object.id);
    step_free(spare);
    return status;
}

ag_status ag_launch(ag_kernel kernel, const ag_grid *grid, const ag_arg *args, size_t count) {
    REQUIRE(grid);
    if (UNLIKELY(!args && count))
        return FAIL(AG_ERROR_INVALID, "ag_launch: 'args' is null");
    TRY(handle_lock(kernel.id));
    Kernel *self = object_find(kernel.id, kernel.id, KIND_KERNEL);
    ag_status status = LIKELY(self) ? check_launch(self, grid, args, count)
                                    : handle_refuse(kernel.id, KIND_KERNEL);
    if (LIKELY(self && !status)) {
        if (UNLIKELY(!self->prepared.native))
            return build_variant_and_retry(self, grid, args, count);
        if (UNLIKELY(is_recorder(grid->queue)))
            return record_and_unlock(self, grid->queue, args);
        status = submit(self, grid->queue, args);
        if (UNLIKELY(status))
            return fail_or_retry(self, status, grid, args, count);
    }
    handle_unlock(kernel.id);
    return status;
}
