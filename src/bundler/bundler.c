/* ag_bundle_build and ag_bundle_inspect. */
#include "bundler/bundler.h"

#include "algorithms/calls.h"

#include <stdlib.h>

/* What an ag_bundle_info is the start of. */
typedef struct Described {
    ag_bundle_info info;
    Bundle bundle;
} Described;

typedef struct Bundler {
    ag_bundle_recipe recipe;
    Bundle *bundle;
    Bundle old; /* the recipe's */
    Source source;
    Names paths, warnings;
} Bundler;

/* ---- Inspecting ----------------------------------------------------------------------------- */

static ag_status check_program(const StoredProgram *program) {
    Build build = {0};
    ag_status status = interface_read(program->interface, &build, &(ag_language){0});
    arena_free(&build.arena);
    return status;
}

/* Loading reads only the sections that it needs. */
static ag_status check_sections(Bundle *bundle) {
    if (bundle->source.length)
        TRY(section_read(&bundle->arena, source_layout, bundle->source, &(Source){0}));
    for (size_t i = 0; i < bundle->calls.count; i++)
        TRY(record_read(&bundle->arena, bundle->calls.items[i], &(CallRecord){0}));
    for (const Edition *e = bundle->editions.items; e < LIST_END(bundle->editions); e++) {
        if (e->program.binaries.count)
            TRY(check_program(&e->program));
        for (const StoredAlgorithm *a = e->algorithms.items; a < LIST_END(e->algorithms); a++)
            if (!a->failure)
                TRY(check_program(&a->program));
    }
    return AG_OK;
}

static ag_status describe(Described *described) {
    Bundle *bundle = &described->bundle;
    ag_bundle_info *info = &described->info;
    Names targets = {0};
    TRY(bundle_blame(bundle, check_sections(bundle)));
    TRY(bundle_targets(bundle, &targets));
    *info =
        (ag_bundle_info){sizeof *info,    bundle->whole.data,   bundle->whole.length,
                         bundle->version, bundle->program_name, bundle->source.length != 0,
                         targets.count,   targets.items,        .call_count = bundle->calls.count,
                         .warnings = ""};
    for (size_t i = 0; i < bundle->editions.count; i++)
        info->algorithm_count += bundle->editions.items[i].algorithms.count;
    return AG_OK;
}

void ag_bundle_info_free(const ag_bundle_info *info) {
    if (info)
        bundle_free(&((Described *)info)->bundle);
    free((void *)info);
}

/* Gives the info to the caller, if there is one that wants it and all went well. */
static ag_status deliver(ag_status status, Described *described, const ag_bundle_info **info) {
    if (status || !info)
        ag_bundle_info_free(&described->info);
    else
        *info = &described->info;
    return status;
}

ag_status ag_bundle_inspect(const ag_bundle_desc *bundle, const ag_bundle_info **info) {
    REQUIRE(info);
    *info = NULL;
    REQUIRE(bundle);
    Described *described = calloc(1, sizeof *described);
    if (!described)
        return FAIL_MEMORY();
    ag_status status = bundle_open(bundle, false, &described->bundle);
    return deliver(status ? status : describe(described), described, info);
}

/* ---- What goes in --------------------------------------------------------------------------- */

static ag_status take_calls(Bundle *bundle, const Bundle *from) {
    for (size_t i = 0; i < from->calls.count; i++)
        TRY(bundle_add_call(bundle, from->calls.items[i]));
    return AG_OK;
}

static ag_status take_recording(Bundler *b, const char *path) {
    Bundle recording = {0};
    ag_status status = bundle_open(AG_BUNDLE(.path = path), true, &recording);
    if (!status && !recording.calls.count)
        status =
            FAIL(AG_ERROR_INVALID, "%s has no recorded calls; ANYGPU_RECORD writes those", path);
    if (!status)
        status = take_calls(b->bundle, &recording);
    bundle_free(&recording);
    return status ? status : names_add(&b->bundle->arena, &b->paths, path);
}

static ag_status take_old_bundle(Bundler *b) {
    Bundle *old = &b->old;
    TRY(bundle_open(b->recipe.bundle, true, old));
    if (old->program_name ? !old->source.length : !old->calls.count)
        return FAIL(AG_ERROR_INVALID, "%s has no source, so it can't be compiled again", old->name);
    if (old->program_name)
        TRY(bundle_blame(old, section_read(&old->arena, source_layout, old->source, &b->source)));
    if (old->file.length)
        TRY(names_add(&b->bundle->arena, &b->paths, old->name));
    return take_calls(b->bundle, old);
}

/* The main file is read once, since it may be a pipe. */
static ag_status take_program(Bundler *b) {
    ag_program_desc *desc = &b->source.desc;
    TRY(DESCRIPTOR_READ(b->recipe.program, desc, ag_program_desc));
    return desc->path && !desc->source ? files_add(&b->bundle->arena, &b->source.files, desc->path)
                                       : AG_OK;
}

static bool has_program(const Bundler *b) {
    return b->source.desc.struct_size || b->recipe.program;
}

static ag_status check_group(const ag_size *group) {
    bool is_sound = group->dims <= 3;
    for (size_t axis = 0; is_sound && axis < group->dims; axis++)
        is_sound = group->length[axis] != 0;
    return is_sound
               ? AG_OK
               : FAIL(AG_ERROR_INVALID, "a group has one to three lengths, and none of them is 0");
}

static ag_status take_contents(Bundler *b) {
    const ag_bundle_recipe *recipe = &b->recipe;
    if (recipe->program && recipe->bundle)
        return FAIL(AG_ERROR_INVALID,
                    "a bundle's recipe takes a program or a bundle, and has both");
    for (const ag_size *group = recipe->groups; group && group->dims; group++)
        TRY(check_group(group));
    if (recipe->program || recipe->bundle)
        TRY(recipe->program ? take_program(b) : take_old_bundle(b));
    for (const char *const *path = recipe->algorithms; path && *path; path++)
        TRY(take_recording(b, *path));
    if (!has_program(b) && !b->bundle->calls.count)
        return FAIL(AG_ERROR_INVALID, "a bundle needs a program or algorithms");
    return AG_OK;
}

/* ---- Building ------------------------------------------------------------------------------- */

static ag_status fill_edition(Bundler *b, Context *context, Edition *edition) {
    static const ag_size usual[] = {{1, {512}}, {1, {1024}}, {2, {32, 16}}, {2, {32, 32}}, {0}};
    const ag_size *none = &usual[COUNT_OF(usual) - 1];
    const ag_bundle_recipe *recipe = &b->recipe;
    bool names_groups = recipe->groups && recipe->groups->dims;
    Names unused = {0};
    const Packing packing = {&b->bundle->arena,
                             &b->source.desc,
                             &b->source.files,
                             recipe->omits_source,
                             .groups = names_groups           ? recipe->groups
                                       : recipe->omits_source ? usual
                                                              : none,
                             recipe->bundle ? &unused : &b->paths,
                             &b->warnings,
                             names_groups};
    edition->backend = context->plugin->name;
    if (has_program(b))
        TRY(pack_program(context, &packing, &edition->program));
    return b->bundle->calls.count ? rehearse_calls(context, b->bundle, edition) : AG_OK;
}

static ag_status add_edition(Bundler *b, const char *target) {
    ag_context handle;
    Context *context = NULL;
    Edition edition = {.architecture = ""};
    TRY(ag_context_create(AG_CONTEXT(.target = equal(target, "native") ? NULL : target), &handle));
    ag_status status = object_acquire(handle.id, KIND_CONTEXT, &context);
    if (!status)
        status = fill_edition(b, context, &edition);
    if (!status && !LIST_ADD(&b->bundle->arena, b->bundle->editions, edition))
        status = FAIL_MEMORY();
    object_release(context);
    ag_context_destroy(handle);
    return status;
}

static ag_status add_editions(Bundler *b) {
    Names targets = {0};
    for (const char *const *target = b->recipe.targets; target && *target; target++)
        TRY(names_add(&b->bundle->arena, &targets, *target));
    for (size_t i = 0; i < targets.count; i++)
        TRY(add_edition(b, targets.items[i]));
    return targets.count ? AG_OK : add_edition(b, "native");
}

/* `first` is where the program's own files start among the paths. */
static ag_status keep_source(Bundler *b, size_t first) {
    Arena *arena = &b->bundle->arena;
    SourceFiles *files = &b->source.files;
    if (b->recipe.program) {
        for (size_t i = first; i < b->paths.count; i++)
            TRY(files_add(arena, files, b->paths.items[i]));
        TRY(files_add_named(arena, &b->source));
        for (size_t i = 0; i < files->list.count; i++)
            TRY(names_add(arena, &b->paths, files->list.items[i].path));
    }
    return section_write(arena, source_layout, &b->source, &b->bundle->source);
}

static ag_status build(Bundler *b, Described *described) {
    Bundle *bundle = b->bundle;
    const ag_program_desc *desc = &b->source.desc;
    TRY(take_contents(b));
    size_t first_source_path = b->paths.count;
    TRY(add_editions(b));
    if (has_program(b)) {
        bundle->program_name =
            arena_printf(&bundle->arena, "%s", desc->path ? last_component(desc->path) : "source");
        if (!*bundle->program_name)
            return FAIL_MEMORY();
    }
    if (b->recipe.omits_source)
        bundle->calls.count = 0; /* Their snippets are source too. */
    else if (has_program(b))
        TRY(keep_source(b, first_source_path));
    bundle->name = "the new bundle";
    TRY(bundle_write(bundle));
    TRY(describe(described));
    Text warnings = {.arena = &bundle->arena};
    for (size_t i = 0; i < b->warnings.count; i++)
        text_join(&warnings, "\n", b->warnings.items[i]);
    described->info.file_count = b->paths.count;
    described->info.files = b->paths.items;
    described->info.warnings = text_string(&warnings);
    if (warnings.failed)
        return FAIL_MEMORY();
    return b->recipe.out ? bundle_save(bundle, b->recipe.out) : AG_OK;
}

ag_status ag_bundle_build(const ag_bundle_recipe *recipe, const ag_bundle_info **info) {
    if (info)
        *info = NULL;
    REQUIRE(recipe);
    Bundler bundler = {0};
    TRY(DESCRIPTOR_READ(recipe, &bundler.recipe, ag_bundle_recipe));
    Described *described = calloc(1, sizeof *described);
    if (!described)
        return FAIL_MEMORY();
    bundler.bundle = &described->bundle;
    ag_status status = build(&bundler, described);
    bundle_free(&bundler.old);
    return deliver(status, described, info);
}
