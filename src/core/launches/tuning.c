/* What an application asks of a kernel before it launches it: occupancy, and the driver's handle.
 */
#include "base/numbers.h"
#include "core/programs/kernel.h"

#include <inttypes.h>

/* The caller of each of these holds the context's lock. */
typedef ag_status (*Question)(Kernel *kernel, void *details);

static ag_status ask(ag_kernel handle, Question question, void *details) {
    Kernel *kernel = NULL;
    TRY(object_acquire(handle.id, KIND_KERNEL, &kernel));
    Context *context = kernel->object.context;
    ag_status status = context->default_queue.id ? context_lock(context) : fail_no_device(context);
    if (!status) {
        status = question(kernel, details);
        context_unlock(context);
    }
    status = context_note(context, status);
    object_release(kernel);
    return status;
}

/* ---- Occupancy ------------------------------------------------------------------------------ */

typedef struct Group {
    uint64_t items, local_bytes, bytes_per_item;
    uint32_t at_once;
} Group;

static uint64_t required_items(const Kernel *kernel) {
    const uint64_t *required = kernel->info.required_group;
    return required[0] * required[1] * required[2];
}

static ag_status count_groups(Kernel *kernel, void *details) {
    const Context *context = kernel->object.context;
    Group *group = details;
    uint64_t limit = context->device->max_local_bytes;
    uint64_t room = limit - smaller(kernel->info.local_bytes, limit);
    group->at_once = 0;
    if (!context->plugin->kernel_occupancy)
        return FAIL(AG_ERROR_UNSUPPORTED, "the backend %s doesn't tell a kernel's occupancy",
                    context->plugin->name);
    if (!group->items || group->items > kernel->info.max_group_items || group->local_bytes > room ||
        group->bytes_per_item > (room - group->local_bytes) / group->items ||
        (required_items(kernel) && group->items != required_items(kernel)))
        return AG_OK;
    return context->plugin->kernel_occupancy(
        context->native, kernel->variants.original, &kernel->info, group->items,
        group->local_bytes + group->bytes_per_item * group->items, &group->at_once);
}

static uint64_t distance_from_preferred(const Group *group) {
    return larger(group->items, PREFERRED_GROUP) - smaller(group->items, PREFERRED_GROUP);
}

/* A CPU runs a group's work-items in turn, so there no size keeps it busier than another. */
static uint64_t busy_items(const Kernel *kernel, const Group *group) {
    return kernel->object.context->device->type == AG_DEVICE_CPU ? group->at_once != 0
                                                                 : group->at_once * group->items;
}

static ag_status try_sizes(Kernel *kernel, Group *best, uint64_t step, uint64_t most) {
    for (Group tried = {step, best->local_bytes, best->bytes_per_item}; tried.items <= most;
         tried.items += step) {
        TRY(count_groups(kernel, &tried));
        uint64_t busy = busy_items(kernel, &tried);
        if (busy > busy_items(kernel, best) ||
            (busy == busy_items(kernel, best) &&
             distance_from_preferred(&tried) < distance_from_preferred(best)))
            *best = tried;
    }
    return AG_OK;
}

/* It tries whole sub-groups, and parts of one only if none fits. It leaves out the sizes that would
 * need a variant. */
static ag_status find_best(Kernel *kernel, void *details) {
    const ag_device_info *device = kernel->object.context->device;
    Group *best = details;
    uint64_t required = required_items(kernel);
    uint64_t width = larger(device->sub_group_width, 32);
    uint64_t most = smaller(kernel->variants.most_unsized, device->max_group[0]);
    TRY(try_sizes(kernel, best, required ? required : width, required ? required : most));
    if (!best->at_once && !required)
        TRY(try_sizes(kernel, best, 1, smaller(width - 1, most)));
    return best->at_once ? AG_OK
                         : FAIL(AG_ERROR_GRID,
                                "%s: no group fits with %" PRIu64 " fixed and %" PRIu64
                                " dynamic bytes of local memory, and %" PRIu64
                                " for each work-item; the limit is %" PRIu64 " on %s",
                                kernel->info.name, kernel->info.local_bytes, best->local_bytes,
                                best->bytes_per_item, device->max_local_bytes, device->name);
}

ag_status ag_kernel_occupancy(ag_kernel kernel, uint64_t group_items, uint64_t local_bytes,
                              uint32_t *groups) {
    REQUIRE(groups);
    *groups = 0;
    if (!group_items)
        return FAIL(AG_ERROR_INVALID, "ag_kernel_occupancy: a group has at least one work-item");
    Group group = {group_items, local_bytes};
    TRY(ask(kernel, count_groups, &group));
    *groups = group.at_once;
    return AG_OK;
}

ag_status ag_kernel_best_group(ag_kernel kernel, uint64_t local_bytes, uint64_t bytes_per_item,
                               uint64_t *group_items) {
    REQUIRE(group_items);
    *group_items = 0;
    Group best = {0, local_bytes, bytes_per_item};
    TRY(ask(kernel, find_best, &best));
    *group_items = best.items;
    return AG_OK;
}

/* ---- The driver's handle -------------------------------------------------------------------- */

static ag_status give_native(Kernel *kernel, void *native) {
    const ag_plugin *plugin = kernel->object.context->plugin;
    if (!plugin->kernel_native)
        return FAIL(AG_ERROR_UNSUPPORTED, "the backend %s has no native kernels to share",
                    plugin->name);
    gathering_expose(&kernel->object.context->gathering);
    *(void **)native = plugin->kernel_native(kernel->variants.original);
    return AG_OK;
}

ag_status ag_kernel_native(ag_kernel kernel, void **native) {
    REQUIRE(native);
    *native = NULL;
    return ask(kernel, give_native, native);
}
