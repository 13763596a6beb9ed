#include "algorithms/source.h"

/* A driver may allow a kernel smaller groups than it states for the device. Then this lowers
 * `most_items` to that, and launches nothing. */
static ag_status map(Call *call, const ag_map_desc *desc, uint64_t *most_items) {
    static const Function code = {"void ag_code(ulong i", "", "code", true};
    Operand buffers[MAX_SCOPE];
    TRY(add_scope(call, (Scope){desc->with, desc->preamble, desc->types, .code = desc->code},
                  buffers));
    const Operand *first = buffers;
    while (!first->name)
        first++;
    TRY(add_function(call, &code, desc->code));
    TRY(check_indexed(desc->code, buffers, call->shared_count, first->count));
    uint64_t rows = has_lanes(call) ? 4 : 1;
    const ag_kernel_info *info;
    call->group = clamped(call->device->max_group_items, 1, *most_items);
    define(call, "AG_ROWS", rows);
    define(call, "AG_UNROLLS", true);

    TRY(call_build(call, (const char *[]){"common.cl", "map.cl", NULL},
                   (const char *[]){"ag_map", NULL}));
    TRY(ag_kernel_inspect(call->made.kernels[0], &info));
    if (info->max_group_items && info->max_group_items < call->group) {
        *most_items = info->max_group_items;
        return AG_OK;
    }
    return CALL_LAUNCH(call, 0, ag_groups_for(first->count, rows * call->group), first->count);
}

ag_status ag_map(const ag_map_desc *desc) {
    RECORD_INSTEAD(desc, NULL);
    REQUIRE(desc);
    ag_map_desc wanted;
    TRY(DESCRIPTOR_READ(desc, &wanted, ag_map_desc));
    for (uint64_t most_items = 256, tried = 0; most_items != tried;) {
        Call call = {"ag_map", wanted.queue};
        tried = most_items;
        TRY(call_finish(&call, map(&call, &wanted, &most_items)));
    }
    return AG_OK;
}
