#include "core/launches/subscripts.h"

static const Reach *reach_named(const Kernel *kernel, const Reach *of_args, const char *name) {
    for (const Reach *reach = of_args; reach->root; reach++)
        if (!reach->site && equal(param_info(kernel, reach->param)->name, name))
            return reach;
    return NULL;
}

/* An element that is partly in bounds passes, and the guard zones see to the rest. A bad index is
 * replaced by the first in the guard zone at the root's end, so that it can't fault. */
static SubscriptRecord record_for(const Reach *reach) {
    SubscriptRecord record = {.distances = {{NO_DISTANCE}, {NO_DISTANCE}}};
    if (!reach || 2 * (uint64_t)reach->element_bytes > reach->root->guard_bytes)
        return record;
    record.first = reach_element(reach, reach->start);
    record.end = reach_element(reach, reach->end - 1) + 1;
    record.element_bytes = reach->element_bytes;
    record.harmless = reach_element(reach, (int64_t)buffer_used_bytes(reach->root) - 1) + 1;
    return record;
}

void subscripts_bound(const Kernel *kernel, const Reach *of_args, SubscriptRecord *records) {
    const Program *program = kernel->program;
    for (size_t i = 0; i < program->subscript_count; i++)
        records[i] = record_for(reach_named(kernel, of_args, program->subscripts[i].parameter));
}

ag_status subscripts_examine(const Kernel *kernel, const Reach *of_args,
                             const SubscriptRecord *records, Access access) {
    const Program *program = kernel->program;
    for (size_t i = 0; i < program->subscript_count; i++) {
        const Subscript *subscript = &program->subscripts[i];
        const SubscriptRecord *record = &records[i];
        bool is_before = record->distances[0].nearest == NO_DISTANCE;
        int64_t nearest = record->distances[is_before].nearest;
        int64_t farthest = record->distances[is_before].farthest;
        if (subscript->access != access || nearest == NO_DISTANCE)
            continue;
        Stray stray = {record->end + nearest, record->end + farthest, subscript,
                       farthest == MOST_DISTANCE};
        if (is_before) {
            stray.nearest = record->first - 1 - nearest;
            stray.farthest = record->first - 1 - farthest;
        }
        return reach_refuse(kernel, reach_named(kernel, of_args, subscript->parameter), stray);
    }
    return AG_OK;
}
