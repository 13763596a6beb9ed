/* Makes programs from a bundle. */
#include "core/bundles/bundle.h"
#include "core/devices/backend.h"
#include "core/handles/log.h"
#include "core/handles/type.h"
#include "core/queues/trace.h"

/* ---- Choosing ------------------------------------------------------------------------------- */

/* Null if the device can run none. */
static const ag_plugin_binary *best_binary(const ag_plugin *plugin, const ag_device_info *device,
                                           const StoredProgram *stored, uint32_t *best_fit) {
    const ag_plugin_binary *best = NULL;
    *best_fit = 0;
    for (const StoredBinary *b = stored->binaries.items; b < LIST_END(stored->binaries); b++) {
        uint32_t fit = *b->variant ? 0 : plugin->binary_fit(device, b->binary.target);
        best = fit > *best_fit ? &b->binary : best;
        *best_fit = fit > *best_fit ? fit : *best_fit;
    }
    return best;
}

uint32_t stored_fit(const ag_plugin *plugin, const ag_device_info *device, const Edition *edition,
                    const StoredProgram *stored) {
    uint32_t fit = 0;
    if (plugin->binary_fit && equal(edition->backend, plugin->name))
        best_binary(plugin, device, stored, &fit);
    return fit;
}

static const StoredProgram *best_program(const Context *context, const Bundle *bundle) {
    const StoredProgram *best = NULL;
    uint32_t best_fit = 0;
    for (const Edition *e = bundle->editions.items; e < LIST_END(bundle->editions); e++) {
        uint32_t fit = stored_fit(context->plugin, context->device, e, &e->program);
        best = fit > best_fit ? &e->program : best;
        best_fit = fit > best_fit ? fit : best_fit;
    }
    return best;
}

void explain_cover(Bundle *bundle, const ag_plugin *plugin, const ag_device_info *device,
                   Text *why) {
    Names targets = {0};
    why->failed |= bundle_targets(bundle, &targets) != AG_OK;
    text_printf(why, "%s has no binary for %s on %s", bundle->name, device->name, plugin->name);
    if (plugin->binary_fit && !equal(plugin->target_name(device), device->name))
        text_printf(why, ", which is %s", plugin->target_name(device));
    text_add(why, targets.count ? "; it covers " : "; it has no binaries at all");
    for (size_t i = 0; i < targets.count; i++)
        text_printf(why, "%s%s", i ? ", " : "", targets.items[i]);
}

/* ---- Loading -------------------------------------------------------------------------------- */

static ag_status import(Build *build, const StoredProgram *stored, ag_program *program) {
    Context *context = build->context;
    const ag_plugin_binary *binary =
        best_binary(context->plugin, context->device, stored, &(uint32_t){0});
    ag_language target;
    TRY(interface_read(stored->interface, build, &target));
    if (!binary || target != context->plugin->language)
        return FAIL(AG_ERROR_FILE, "it is damaged: a program is not for its edition's target");
    for (const StoredBinary *b = stored->binaries.items; b < LIST_END(stored->binaries); b++)
        if (*b->variant && equal(b->binary.target, binary->target) &&
            !LIST_ADD(&build->arena, build->variants, *b))
            return FAIL_MEMORY();
    log_line(LOG_INFO, "loading a bundle's binary for %s", binary->target);
    TRY(context_note(context, compiled_import(context, &build->job, binary, &build->compiled)));
    return build_publish(build, program);
}

static ag_status try_import(Context *context, const StoredProgram *stored, ag_program *program) {
    Build build = {context, .is_imported = true};
    double start = os_seconds();
    ag_status status = import(&build, stored, program);
    trace_build(context, "bundle", start);
    build_free(&build);
    return status;
}

ag_status stored_load(Context *context, const StoredProgram *stored, ag_program *program) {
    ag_status status = try_import(context, stored, program);
    return pool_relieves(context, status) ? try_import(context, stored, program) : status;
}

/* A card that lacks NVRTC is only chosen if the context knows of the bundle. */
static void suggest_cards(const Context *context, const Bundle *bundle, Text *why) {
    for (const Edition *e = bundle->editions.items; e < LIST_END(bundle->editions); e++) {
        const Backend *backend = backend_started(e->backend);
        const Backend *twin = backend ? backend->without_compiler : NULL;
        if (twin && twin->plugin != context->plugin &&
            stored_fit(twin->plugin, twin->devices[0], e, &e->program)) {
            text_printf(
                why,
                ". To open %s on %s without a compiler, give the bundle in the context's descriptor",
                twin->devices[0]->name, e->backend);
            return;
        }
    }
}

static ag_status build_source(Context *context, Bundle *bundle, ag_program *program) {
    Source source = {0};
    TRY(bundle_blame(bundle, section_read(&bundle->arena, source_layout, bundle->source, &source)));
    return program_build(context, &source.desc, &source.files, program);
}

static ag_status load(Context *context, Bundle *bundle, ag_program *program) {
    if (!bundle->program_name)
        return FAIL(AG_ERROR_INVALID, "%s has no program, only algorithms", bundle->name);
    const StoredProgram *stored = best_program(context, bundle);
    /* Tested subscripts and line information are compiled in, so they need the source. */
    if (stored && bundle->source.length && (context->is_checked || context->keeps_lines)) {
        if (!build_source(context, bundle, program))
            return AG_OK;
        log_line(LOG_WARNING, "the binary of %s is used as it is: %s", bundle->name,
                 ag_error_message());
    }
    ag_status status = stored ? stored_load(context, stored, program) : AG_ERROR_UNSUPPORTED;
    if (stored && (status != AG_ERROR_DRIVER || !bundle->source.length))
        return bundle_blame(bundle, status);
    Text why = {.arena = &bundle->arena};
    if (stored)
        text_add(&why, ag_error_message());
    else
        explain_cover(bundle, context->plugin, context->device, &why);
    if (!bundle->source.length) {
        text_add(&why, ". It has no source to compile");
        suggest_cards(context, bundle, &why);
        return FAIL(status, "%s", text_string(&why));
    }
    log_line(stored ? LOG_WARNING : LOG_INFO, "%s; so its source is compiled", text_string(&why));
    status = build_source(context, bundle, program);
    return status ? FAIL(status, "%s. As for its source, %s", text_string(&why), ag_error_message())
                  : AG_OK;
}

/* One that the program lacks would have been declared for it, and gone unused. */
static ag_status compare_struct(ag_program program, const char *bundle_name, ag_type given) {
    ag_type theirs;
    TRY(type_take(given, &given));
    if (!ag_type_struct(given))
        return FAIL(AG_ERROR_INVALID, "a program's types are structs, and %s is none",
                    ag_type_name(given));
    if (ag_program_struct(program, ag_type_name(given), &theirs))
        return AG_OK;
    Text why = {0};
    text_printf(&why, "%s was built with another %s than the host's: ", bundle_name,
                ag_type_name(given));
    bool agree = layouts_agree(ag_type_struct(given), ag_type_struct(theirs), &why);
    return error_take(agree ? AG_OK : AG_ERROR_LAYOUT, &why);
}

ag_status ag_program_load(ag_context context, const ag_bundle_desc *bundle, ag_program *program) {
    REQUIRE(program);
    *program = (ag_program){0};
    REQUIRE(bundle);
    Context *owner = NULL;
    Bundle opened = {0};
    ag_program loaded = {0};
    TRY(object_acquire(context.id, KIND_CONTEXT, &owner));
    ag_status status = bundle_open(bundle, true, &opened);
    if (!status)
        status = load(owner, &opened, &loaded);
    for (const ag_type *type = status ? NULL : bundle->types; !status && type && *type; type++)
        status = compare_struct(loaded, opened.name, *type);
    if (status)
        ag_program_destroy(loaded);
    else
        *program = loaded;
    bundle_free(&opened);
    object_release(owner);
    return status;
}
