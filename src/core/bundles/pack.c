/* Compiles a program for a bundle, with the variants that its launches may need. */
#include "core/bundles/bundle.h"
#include "core/programs/reason.h"
#include "core/programs/warnings.h"

#include <inttypes.h>

static ag_status export_binaries(const Build *build, ag_plugin_program *program,
                                 const char *variant, Arena *arena, StoredProgram *stored) {
    for (size_t index = 0;; index++) {
        ag_plugin_binary b = {sizeof b};
        TRY(build->context->plugin->program_export(program, index, &b));
        if (!b.target)
            return AG_OK;
        if (!b.code_bytes)
            return FAIL(AG_ERROR_UNSUPPORTED, "the compiler gave no binary for %s", b.target);
        b.target = arena_string(arena, b.target, strlen(b.target));
        b.notes = arena_string(arena, b.notes, strlen(b.notes));
        b.code = arena_string(arena, b.code, b.code_bytes);
        StoredBinary kept = {arena_string(arena, variant, strlen(variant)), b};
        if (!b.target || !b.notes || !b.code || !kept.variant ||
            !LIST_ADD(arena, stored->binaries, kept))
            return FAIL_MEMORY();
    }
}

/* `group` is as for variant_describe. A launch can do without a variant, or says why it can't, so
 * one that doesn't compile is only a warning. */
static ag_status pack_variant(Build *build, const Packing *packing, const uint64_t *group,
                              StoredProgram *stored) {
    Text name = {.arena = &build->arena};
    Text source = {.arena = &build->arena};
    Compiled copy = {0};
    ag_plugin_build job = build->job;
    variant_describe(build->context->plugin->language, group, &name, &source);
    text_add(&source, job.source);
    job.source = source.data;
    if (name.failed || source.failed)
        return FAIL_MEMORY();
    ag_status status = compile_job(build->context, &job, false, &copy);
    if (!status)
        status = export_binaries(build, copy.program, name.data, packing->arena, stored);
    else if (status == AG_ERROR_BUILD)
        status = names_add(packing->arena, packing->warnings,
                           arena_printf(&build->arena,
                                        "warning: the variant '%s' doesn't compile for %s:\n%s",
                                        name.data, build->context->device->name,
                                        reason_without_flood(text_string(&copy.log))));
    compiled_free(build->context, &copy);
    return status;
}

/* A device may take a group past its stated limit, but only from a kernel that requires it. */
static ag_status pack_sized(Build *build, const Packing *packing, const ag_size *size,
                            StoredProgram *stored) {
    const ag_device_info *device = build->context->device;
    uint64_t group[3];
    uint64_t items = 1;
    bool fits = true;
    for (size_t axis = 0; axis < 3; axis++) {
        group[axis] = axis < size->dims ? size->length[axis] : 1;
        fits &= group[axis] <= device->max_group[axis];
        items *= group[axis];
    }
    if (fits && items <= device->max_group_items)
        return AG_OK;
    if (fits && items <= device->max_group[0])
        return pack_variant(build, packing, group, stored);
    return packing->names_groups
               ? names_add(packing->arena, packing->warnings,
                           arena_printf(&build->arena,
                                        "warning: a group of %" PRIu64 " x %" PRIu64 " x %" PRIu64
                                        " is too large for %s",
                                        group[0], group[1], group[2], device->name))
               : AG_OK;
}

static ag_status pack_variants(Build *build, const Packing *packing, StoredProgram *stored) {
    const Translation *t = &build->translation;
    bool can_ungroup = false;
    bool can_require_group = false;
    for (const Signature *kernel = t->kernels.items; kernel < LIST_END(t->kernels); kernel++) {
        can_ungroup |= kernel->can_ungroup;
        can_require_group |= kernel->can_require_group;
    }
    if (can_ungroup)
        TRY(pack_variant(build, packing, NULL, stored));
    for (const ag_size *size = packing->groups; can_require_group && size->dims; size++)
        TRY(pack_sized(build, packing, size, stored));
    return AG_OK;
}

static ag_status report(Build *build, const Packing *packing) {
    Text log = {.arena = &build->arena};
    Text warnings = {.arena = &build->arena};
    for (size_t i = 0; i < build->translation.paths.count; i++)
        TRY(names_add(packing->arena, packing->paths, build->translation.paths.items[i]));
    build_add_log(build, &log);
    warnings_pick(text_string(&log), &warnings);
    if (log.failed || warnings.failed)
        return FAIL_MEMORY();
    for (char *line, *rest = warnings.data; (line = strsep(&rest, "\n"));)
        TRY(names_add(packing->arena, packing->warnings, line));
    return AG_OK;
}

static ag_status pack(Build *build, const Packing *packing, StoredProgram *stored) {
    TRY(build_compile(build, packing->desc));
    TRY(interface_write(packing->arena, build, packing->omits_source, &stored->interface));
    TRY(export_binaries(build, build->compiled.program, "", packing->arena, stored));
    if (packing->is_algorithm)
        return AG_OK;
    TRY(report(build, packing));
    return pack_variants(build, packing, stored);
}

ag_status pack_program(Context *context, const Packing *packing, StoredProgram *stored) {
    if (!context->plugin->binary_fit)
        return FAIL(AG_ERROR_UNSUPPORTED, "the backend %s can't put binaries in a bundle",
                    context->plugin->name);
    Build build = {context, .files = packing->files, .job.is_for_export = true};
    ag_status status = pack(&build, packing, stored);
    build_free(&build);
    return status;
}
