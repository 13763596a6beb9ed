#include "core/bundles/cargo.h"

#include "core/devices/backend.h"
#include "core/handles/log.h"

#include <stdlib.h>

ag_status cargo_open(const ag_bundle_desc *desc, Cargo **cargo) {
    *cargo = calloc(1, sizeof **cargo);
    return *cargo ? bundle_open(desc, false, &(*cargo)->bundle) : FAIL_MEMORY();
}

void cargo_free(Cargo *cargo) {
    if (cargo)
        bundle_free(&cargo->bundle);
    free(cargo);
}

/* That of the worst of its algorithms. */
static uint32_t algorithms_fit(const ag_plugin *plugin, const ag_device_info *device,
                               const Edition *edition) {
    uint32_t worst = UINT32_MAX;
    for (size_t i = 0; i < edition->algorithms.count; i++) {
        const StoredAlgorithm *algorithm = &edition->algorithms.items[i];
        uint32_t fit =
            algorithm->failure ? worst : stored_fit(plugin, device, edition, &algorithm->program);
        worst = fit < worst ? fit : worst;
    }
    return worst == UINT32_MAX || edition->max_local_bytes > device->max_local_bytes ? 0 : worst;
}

bool cargo_covers(const void *cargo, const ag_plugin *plugin, const ag_device_info *device) {
    const Bundle *bundle = &((const Cargo *)cargo)->bundle;
    for (const Edition *e = bundle->editions.items; e < LIST_END(bundle->editions); e++)
        if (stored_fit(plugin, device, e, &e->program) || algorithms_fit(plugin, device, e))
            return true;
    return false;
}

void cargo_settle(Context *context) {
    Cargo *cargo = context->cargo;
    uint32_t best_fit = 0;
    size_t count = 0;
    for (Edition *e = cargo->bundle.editions.items; e < LIST_END(cargo->bundle.editions); e++) {
        uint32_t fit = algorithms_fit(context->plugin, context->device, e);
        cargo->edition = fit > best_fit ? e : cargo->edition;
        best_fit = fit > best_fit ? fit : best_fit;
        count += e->algorithms.count;
    }
    if (cargo->edition) {
        cargo->device = device_copy(context->device);
        cargo->device.architecture = cargo->edition->architecture;
        cargo->device.max_local_bytes = cargo->edition->max_local_bytes;
    }
    if (!count) {
        cargo_free(cargo);
        context->cargo = NULL;
    }
}

/* ---- Building ------------------------------------------------------------------------------- */

static void key_layout(Wire *wire, void *record) {
    ag_program_desc *desc = record;
    wire_string(wire, &desc->source);
    wire_ended_types(wire, &desc->types);
}

static ag_status make_key(ag_program_desc desc, char key[SHA256_DIGITS + 1]) {
    Arena arena = {0};
    Sha256 hash = {0};
    Bytes section;
    ag_status status = section_write(&arena, key_layout, &desc, &section);
    if (!status) {
        sha256_add(&hash, section.data, section.length);
        sha256_finish(&hash, key);
    }
    arena_free(&arena);
    return status;
}

static const StoredAlgorithm *find(const Edition *edition, const char *key) {
    for (size_t i = 0; edition && i < edition->algorithms.count; i++)
        if (equal(edition->algorithms.items[i].key, key))
            return &edition->algorithms.items[i];
    return NULL;
}

/* Some sources are meant to fail: see algorithms/map_type.c. */
static ag_status pack_algorithm(Cargo *cargo, const ag_program_desc *desc, const char *key) {
    StoredAlgorithm fresh = {arena_string(cargo->arena, key, strlen(key))};
    const Packing packing = {cargo->arena, desc, .omits_source = true, .is_algorithm = true};
    ag_status status = pack_program(cargo->packer, &packing, &fresh.program);
    if (status == AG_ERROR_BUILD) {
        fresh.failure = arena_string(cargo->arena, ag_error_message(), strlen(ag_error_message()));
        status = fresh.failure ? AG_OK : FAIL_MEMORY();
    }
    if (!status && (!fresh.key || !LIST_ADD(cargo->arena, cargo->edition->algorithms, fresh)))
        status = FAIL_MEMORY();
    cargo->packer_status = status ? status : cargo->packer_status;
    return status;
}

static ag_status explain_absence(const Context *context, ag_status status) {
    const Bundle *bundle = &context->cargo->bundle;
    if (!equal(bundle->version, AG_VERSION))
        return FAIL(status,
                    "%s has the algorithms of anygpu %s, and this is " AG_VERSION
                    "; build the bundle again. Otherwise %s",
                    bundle->name, bundle->version, ag_error_message());
    return FAIL(
        status,
        "%s doesn't carry this call for %s; record it with ANYGPU_RECORD, and build the bundle again. Otherwise %s",
        bundle->name, context->device->name, ag_error_message());
}

static ag_status take_or_build(Context *context, const ag_program_desc *desc, ag_program *program) {
    Cargo *cargo = context->cargo;
    char key[SHA256_DIGITS + 1];
    TRY(make_key(*desc, key));
    if (cargo->packer && !find(cargo->edition, key))
        TRY(pack_algorithm(cargo, desc, key));
    const StoredAlgorithm *stored = find(cargo->edition, key);
    if (stored && stored->failure)
        return FAIL(AG_ERROR_BUILD, "%s", stored->failure);
    if (cargo->packer)
        return stored_load(context, &stored->program, program);
    ag_status status = stored ? stored_load(context, &stored->program, program) : AG_OK;
    if (stored && status != AG_ERROR_DRIVER)
        return bundle_blame(&cargo->bundle, status);
    Text refusal = {0};
    text_add(&refusal, stored ? ag_error_message() : "the bundle doesn't carry it");
    log_line(stored ? LOG_WARNING : LOG_INFO, "compiling %s: %s", desc->path,
             text_string(&refusal));
    status = program_build(context, desc, NULL, program);
    if (status == AG_ERROR_UNSUPPORTED)
        status = stored ? FAIL(AG_ERROR_DRIVER, "%s", text_string(&refusal))
                        : explain_absence(context, status);
    text_free(&refusal);
    return status;
}

ag_status algorithm_build(ag_context context, const ag_program_desc *desc, ag_program *program) {
    Context *owner = NULL;
    *program = (ag_program){0};
    TRY(object_acquire(context.id, KIND_CONTEXT, &owner));
    ag_status status = owner->cargo ? take_or_build(owner, desc, program)
                                    : program_build(owner, desc, NULL, program);
    object_release(owner);
    return status;
}
