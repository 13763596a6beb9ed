/* What the core must know of a compiled program: its signatures, variables and structs, and how it
 * was compiled. Reading checks all that launches take for granted of a translation. */
#include "lang/interface.h"
#include "core/bundles/bundle.h"
#include "types/type.h"

static const uint64_t most_bytes = (uint64_t)1 << 48;

enum { EVERY_SHAPE = (2U << AG_IMAGE_1D_BUFFER) - (1U << AG_IMAGE_1D) };

typedef struct Interface {
    Translation *translation;
    ag_plugin_build *job;
    ag_language target;
} Interface;

/* ---- Layouts -------------------------------------------------------------------------------- */

/* CUDA C's 3-vectors are smaller than their type. */
static bool has_its_types_size(const ag_param_info *info) {
    size_t size = ag_type_size(info->type);
    return type_scalar(info->type) ? info->size && info->size <= size : info->size == size;
}

static void wire_param(Wire *wire, ag_param_info *info) {
    wire_string(wire, &info->name);
    WIRE_NUMBER(wire, info->kind, AG_PARAM_SAMPLER);
    WIRE_NUMBER(wire, info->is_const, 1);
    wire_type(wire, &info->type);
    WIRE_NUMBER(wire, info->size, most_bytes);
    WIRE_NUMBER(wire, info->alignment, UINT32_MAX);
    wire_require(wire,
                 info->kind && info->type && info->alignment &&
                     (info->kind != AG_PARAM_VALUE || has_its_types_size(info)),
                 "an impossible parameter");
}

static bool can_hold_image(const ag_param_info *param, const ImageUse *use) {
    if (param->kind == AG_PARAM_IMAGE)
        return use->shapes && !use->offset;
    return param->kind == AG_PARAM_VALUE && use->offset + sizeof(uint64_t) <= param->size;
}

static void wire_images(Wire *wire, Signature *kernel) {
    WIRE_LIST(wire, kernel->images);
    for (ImageUse *use = kernel->images.items; use < LIST_END(kernel->images); use++) {
        WIRE_NUMBER(wire, use->parameter, SIZE_MAX);
        WIRE_NUMBER(wire, use->offset, most_bytes);
        WIRE_NUMBER(wire, use->shapes, EVERY_SHAPE);
        WIRE_NUMBER(wire, use->flags, UINT32_MAX);
        WIRE_NUMBER(wire, use->pixel_bytes, UINT32_MAX);
        wire_require(wire,
                     use->parameter < kernel->params.count &&
                         (use == kernel->images.items || use[-1].parameter <= use->parameter) &&
                         can_hold_image(&kernel->params.items[use->parameter], use),
                     "an impossible image");
    }
    size_t next = 0;
    for (size_t i = 0; i < kernel->params.count; i++) {
        size_t first = next;
        while (next < kernel->images.count && kernel->images.items[next].parameter == i)
            next++;
        wire_require(wire, kernel->params.items[i].kind != AG_PARAM_IMAGE || next == first + 1,
                     "an image parameter with no use");
    }
}

static void wire_signature(Wire *wire, Signature *kernel) {
    wire_string(wire, &kernel->name);
    wire_optional(wire, &kernel->refusal);
    wire_optional(wire, &kernel->unusable);
    if (kernel->refusal || kernel->unusable)
        return;
    wire_string(wire, &kernel->symbol);
    WIRE_LIST(wire, kernel->params);
    for (size_t i = 0; i < kernel->params.count; i++)
        wire_param(wire, &kernel->params.items[i]);
    wire_images(wire, kernel);
    WIRE_LIST(wire, kernel->slots);
    for (ArgSlot *slot = kernel->slots.items; slot < LIST_END(kernel->slots); slot++) {
        WIRE_NUMBER(wire, slot->kind, SLOT_SHARED);
        WIRE_NUMBER(wire, slot->bytes, most_bytes);
        WIRE_NUMBER(wire, slot->index, SIZE_MAX);
    }
    for (int axis = 0; axis < 3; axis++)
        WIRE_NUMBER(wire, kernel->required_group[axis], UINT64_MAX);
    WIRE_NUMBER(wire, kernel->local_use, LOCAL_USE_FIXED);
    WIRE_NUMBER(wire, kernel->local_bytes, most_bytes);
    bool *flags[] = {&kernel->can_pad, &kernel->can_ungroup, &kernel->can_go_in_parts,
                     &kernel->can_require_group, &kernel->needs_original};
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        WIRE_NUMBER(wire, *flags[i], 1);
}

static void wire_place(Wire *wire, Storage *storage, uint64_t *offset) {
    WIRE_NUMBER(wire, *storage, STORAGE_COUNT - 1);
    WIRE_NUMBER(wire, *offset, most_bytes);
}

static void wire_variables(Wire *wire, Translation *t, ag_language target) {
    for (Storage storage = 0; storage < STORAGE_COUNT; storage++)
        WIRE_NUMBER(wire, t->storage_bytes[storage], most_bytes);
    WIRE_LIST(wire, t->variables);
    for (DeviceVariable *v = t->variables.items; v < LIST_END(t->variables); v++) {
        wire_param(wire, &v->info);
        WIRE_NUMBER(wire, v->bytes, most_bytes);
        wire_optional(wire, &v->symbol);
        wire_place(wire, &v->storage, &v->offset);
        wire_require(wire,
                     has_its_types_size(&v->info) &&
                         (v->symbol ? target == AG_LANGUAGE_CUDA_C && !v->offset
                                    : v->offset + v->bytes <= t->storage_bytes[v->storage]),
                     "an impossible variable");
    }
    WIRE_LIST(wire, t->first_values);
    for (FirstValue *v = t->first_values.items; v < LIST_END(t->first_values); v++) {
        Bytes value = {v->data, v->bytes};
        wire_place(wire, &v->storage, &v->offset);
        wire_bytes(wire, &value);
        v->data = value.data;
        v->bytes = value.length;
        wire_require(wire, v->offset + v->bytes <= t->storage_bytes[v->storage],
                     "a value outside its variables");
    }
}

static void wire_job(Wire *wire, ag_plugin_build *job) {
    wire_string(wire, &job->source);
    WIRE_NUMBER(wire, job->math, AG_MATH_FAST);
    WIRE_NUMBER(wire, job->has_generic_pointers, 1);
    WIRE_NUMBER(wire, job->has_misaligned_words, 1);
    const char **options = wire_list(wire, job->options, &job->option_count, sizeof *options);
    for (size_t i = 0; i < job->option_count; i++)
        wire_string(wire, &options[i]);
    job->options = options;
}

static void interface_layout(Wire *wire, void *record) {
    Interface *interface = record;
    Translation *t = interface->translation;
    WIRE_NUMBER(wire, t->language, AG_LANGUAGE_CUDA_C);
    WIRE_NUMBER(wire, interface->target, AG_LANGUAGE_CUDA_C);
    wire_require(wire, t->language && interface->target, "a program with no language");
    wire_job(wire, interface->job);
    wire_string(wire, &t->warnings);
    wire_optional(wire, &t->templates);
    WIRE_LIST(wire, t->kernels);
    for (size_t i = 0; i < t->kernels.count; i++)
        wire_signature(wire, &t->kernels.items[i]);
    wire_variables(wire, t, interface->target);
    WIRE_LIST(wire, t->structs);
    for (NamedStruct *named = t->structs.items; named < LIST_END(t->structs); named++) {
        wire_type(wire, &named->type);
        wire_optional(wire, &named->alias);
        wire_require(wire, ag_type_struct(named->type) != NULL, "a struct that is none");
    }
}

/* ---- Slots ---------------------------------------------------------------------------------- */

typedef struct SlotCheck {
    Unit unit;
    Translation *translation;
    bool agrees;
} SlotCheck;

/* Gives each kernel the slots that this library would, and compares them with the stored ones. */
static void list_slots_again(void *user) {
    SlotCheck *check = user;
    const Translation *t = check->translation;
    for (Signature *kernel = t->kernels.items; kernel < LIST_END(t->kernels); kernel++) {
        Signature fresh = *kernel;
        HiddenNeeds needs = {0};
        for (const ArgSlot *slot = kernel->slots.items; slot < LIST_END(kernel->slots); slot++) {
            needs.storage[slot->index % STORAGE_COUNT] |= slot->kind == SLOT_STORAGE;
            needs.grid |= slot->kind == SLOT_GRID;
            needs.dynamic_shared |= slot->kind == SLOT_SHARED;
        }
        memset(&fresh.slots, 0, sizeof fresh.slots);
        list_slots(&check->unit, &fresh, needs);
        check->agrees &= fresh.slots.count == kernel->slots.count;
        for (size_t i = 0; check->agrees && i < fresh.slots.count; i++) {
            ArgSlot *stored = &kernel->slots.items[i];
            const ArgSlot *wanted = &fresh.slots.items[i];
            check->agrees = stored->kind == wanted->kind && stored->bytes == wanted->bytes &&
                            stored->index == wanted->index;
            *stored = *wanted;
        }
    }
}

static ag_status check_slots(Translation *translation, ag_language language) {
    const Target target = {language, .has_real_addresses = language == AG_LANGUAGE_CUDA_C};
    const LangRequest request = {.target = &target};
    SlotCheck job = {.translation = translation, .agrees = true};
    unit_init(&job.unit, &request);
    job.unit.language = translation->language;
    bool has_run = unit_try(&job.unit, list_slots_again, &job);
    text_free(&job.unit.message);
    arena_free(&job.unit.arena);
    if (!has_run)
        return FAIL_MEMORY();
    return job.agrees ? AG_OK
                      : FAIL(AG_ERROR_FILE,
                             "it is damaged: a kernel's arguments don't suit its parameters");
}

/* ---- Both ways ------------------------------------------------------------------------------ */

/* A log may quote the source, so it goes with that. */
ag_status interface_write(Arena *arena, Build *build, bool omits_source, Bytes *interface) {
    Translation translation = build->translation;
    ag_plugin_build job = build->job;
    Text log = {.arena = &build->arena};
    if (omits_source)
        job.source = "";
    else
        build_add_log(build, &log);
    translation.warnings = text_string(&log);
    if (log.failed)
        return FAIL_MEMORY();
    return section_write(arena, interface_layout,
                         &(Interface){&translation, &job, build->context->plugin->language},
                         interface);
}

ag_status interface_read(Bytes interface, Build *build, ag_language *target) {
    Interface read = {&build->translation, &build->job};
    build->job.struct_size = sizeof build->job;
    TRY(section_read(&build->arena, interface_layout, interface, &read));
    build->translation.source = build->job.source;
    *target = read.target;
    return check_slots(&build->translation, read.target);
}
