/* Gives each pointer one space, for each way in which its function is called. */
#include "lang/cpp/opencl/trades.h"

enum { MAX_VERSIONS = 1 << 16 };

static Space resolved(const Output *output, const Version *version, const Node *region) {
    if (region->port && version->spaces)
        return version->spaces[region->port - 1];
    unsigned spaces = region->spaces % SPACE_TESTED;
    if (spaces & SPACE_CONSTANT && version->constants_are_global)
        spaces = (spaces - SPACE_CONSTANT) | SPACE_GLOBAL;
    /* On NVIDIA's devices, local memory may start at the address of a null pointer. */
    bool null_matters = region->spaces & SPACE_TESTED ||
                        (region->spaces & SPACE_NULLED && region->spaces & SPACE_EXAMINED);
    bool may_look_null =
        spaces == SPACE_LOCAL && null_matters && output->device->has_generic_pointers;
    return spaces & (spaces - 1) || may_look_null ? SPACE_ANY
           : spaces                               ? (Space)spaces
                                                  : SPACE_GLOBAL;
}

Space space_in(const Output *output, const Version *version, Node *pointer) {
    return resolved(output, version, region_of(pointer));
}

Space home_in(Output *output, const Version *version, Variable *variable) {
    Space space = storing_of(output, variable)->space;
    return space == SPACE_CONSTANT && version->constants_are_global ? SPACE_GLOBAL : space;
}

static Version *new_version(Output *output, Version wanted) {
    if (++output->version_count > MAX_VERSIONS)
        refuse_at(&output->r, wanted.function->at,
                  "the kernels need more than %d versions of functions", MAX_VERSIONS);
    Version *version = MAKE(&output->r, Version);
    const Summary *summary = wanted.function->summary;
    *version = wanted;
    for (size_t i = 0; i < summary->calls.count; i++)
        callee_version(output, version, summary->calls.items[i]);
    warn_of_split_barriers(output, version->function);
    find_trades(output, version->function);
    study_divergence(output, version);
    return version;
}

Version *kernel_version(Output *output, Function *kernel, const ImagePlan *images) {
    const Summary *summary = summary_of(output, kernel);
    if (summary->mixes_others && !output->device->has_generic_pointers &&
        output->device->type != AG_DEVICE_CPU)
        refuse_at(
            &output->r, summary->mixes_others,
            "this pointer may lead to several kinds of memory, which needs generic pointers, and %s has none",
            output->device->name);
    return new_version(output,
                       (Version){kernel, .constants_are_global = summary->mixes_constant != NULL,
                                 .images = images});
}

Version *callee_version(Output *output, const Version *caller, const Expr *call) {
    Reader *r = &output->r;
    Version *version = table_find(r, caller, call);
    if (version)
        return version;
    Summary *summary = call->function->summary;
    Node **copies = table_find(r, call, caller->function->summary);
    Space *spaces = ARENA_ARRAY(&r->unit->arena, Space, summary->ports.count + 1);
    for (size_t i = 0; i < summary->ports.count; i++)
        spaces[i] = resolved(output, caller, root_of(copies[i]));
    const ImagePlan *images = plan_of_call(r, caller->images, call);
    for (size_t i = 0; i < summary->versions.count && !version; i++) {
        Version *known = summary->versions.items[i];
        if (known->constants_are_global == caller->constants_are_global &&
            known->images == images &&
            !memcmp(known->spaces, spaces, summary->ports.count * sizeof *spaces))
            version = known;
    }
    if (!version) {
        version = new_version(
            output, (Version){call->function, spaces, caller->constants_are_global, images});
        ADD(r, summary->versions, version);
    }
    return *table_entry(r, caller, call) = version;
}
