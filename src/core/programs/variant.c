/* Builds a kernel's variants, on the first launch that needs one.
 *
 * - Ungrouped, for a count of items that no good group size divides. OpenCL would run it in groups
 *   of one. This variant runs in full groups, ends the extra work-items at once, and reports groups
 *   of one to the kernel. One build serves all the program's kernels.
 * - Sized, for a group that is larger than the driver allows unasked. The variant requires that
 *   group, so there is one for each kernel and size.
 * - Split, for a grid that is larger than one of the driver's launches. It is a sized variant that
 *   has the whole grid built in, and reports that to each part.
 * - Tailored, for a large launch of CUDA C++ with textures or surfaces on OpenCL. It has their
 *   samplers and formats built in, and is only faster: the original gives the same values.
 *
 * A program from a bundle may come with binaries of the first two kinds. */
#include "base/numbers.h"
#include "core/handles/log.h"
#include "core/programs/cache.h"
#include "core/programs/kernel.h"
#include "core/programs/reason.h"
#include "core/queues/trace.h"

#include <inttypes.h>
#include <stdlib.h>

#define TRIPLE "%" PRIu64 ",%" PRIu64 ",%" PRIu64

void variant_describe(ag_language target, const uint64_t group[3], Text *name, Text *prefix) {
    if (!group) {
        text_add(name, "ungrouped");
        text_add(prefix, lang_ungrouped_prefix(target));
        return;
    }
    text_printf(name, "group " TRIPLE, group[0], group[1], group[2]);
    text_printf(prefix,
                "#define " GROUP_ATTRIBUTE " __attribute__((reqd_work_group_size(" TRIPLE ")))\n",
                group[0], group[1], group[2]);
}

ag_status variants_keep(Program *program, StoredBinaries variants) {
    StoredBinary *kept = ARENA_ARRAY(&program->arena, StoredBinary, variants.count);
    for (size_t i = 0; kept && i < variants.count; i++) {
        ag_plugin_binary binary = variants.items[i].binary;
        binary.target = program_keep(program, binary.target);
        binary.notes = program_keep(program, binary.notes);
        binary.code = arena_string(&program->arena, binary.code, binary.code_bytes);
        kept[i] = (StoredBinary){program_keep(program, variants.items[i].variant), binary};
        if (!kept[i].variant || !binary.target || !binary.notes || !binary.code)
            return FAIL_MEMORY();
    }
    program->stored_variants = (StoredBinaries){kept, variants.count};
    return kept ? AG_OK : FAIL_MEMORY();
}

/* Loads or compiles the variant. It frees the name, and the source, which starts as the prefix. */
static ag_status obtain(const Program *program, Text *name, Text *source, Compiled *copy) {
    const Context *context = program->object.context;
    const StoredBinary *stored = program->stored_variants.items;
    const StoredBinary *end = LIST_END(program->stored_variants);
    while (stored < end && !equal(stored->variant, text_string(name)))
        stored++;
    ag_plugin_build job = program->job;
    text_add(source, job.source);
    job.source = source->data;
    ag_status status = AG_ERROR_BUILD;
    if (source->failed || name->failed)
        status = FAIL_MEMORY();
    else if (stored < end)
        status = compiled_import(context, &program->job, &stored->binary, copy);
    else if (*program->job.source)
        status = compile_job(context, &job, true, copy);
    else
        text_printf(&copy->log, "its bundle has no source, and no binary for '%s'", name->data);
    text_free(name);
    text_free(source);
    return status;
}

static ag_status build_copy(Program *program) {
    Text name = {0};
    Text source = {0};
    Compiled copy = {0};
    variant_describe(program->object.context->plugin->language, NULL, &name, &source);
    ag_status status = obtain(program, &name, &source, &copy);
    if (status == AG_ERROR_BUILD)
        log_line(LOG_WARNING,
                 "kernels will run in small groups, since their variant doesn't compile:\n%s",
                 text_string(&copy.log));
    text_free(&copy.log);
    program->ungrouped = copy.program;
    program->has_tried_ungrouped = !status || status == AG_ERROR_BUILD;
    return status == AG_ERROR_BUILD ? AG_OK : status;
}

static ag_status build_kernel(Kernel *kernel) {
    Program *program = kernel->program;
    const ag_plugin *plugin = kernel->object.context->plugin;
    if (!program->has_tried_ungrouped)
        TRY(build_copy(program));
    ag_plugin_kernel *native = NULL;
    ag_kernel_info info = kernel->info;
    if (program->ungrouped)
        TRY(plugin->kernel_create(program->ungrouped, kernel->symbol, kernel->args.slot_count,
                                  &info, &native));
    TRY(handle_lock(kernel->object.id));
    kernel->variants.ungrouped = native;
    kernel->variants.can_ungroup =
        native && (info.max_group_items >= PREFERRED_GROUP ||
                   info.max_group_items >= kernel->variants.most_unsized);
    handle_unlock(kernel->object.id);
    return AG_OK;
}

static bool is_large_group(const Kernel *kernel, const uint64_t group[3]) {
    return group[0] * group[1] * group[2] > kernel->variants.most_unsized;
}

static void define_triple(Text *source, const char *name, const uint64_t values[3]) {
    text_printf(source, "#define %s %" PRIu64 "ul, %" PRIu64 "ul, %" PRIu64 "ul\n", name, values[0],
                values[1], values[2]);
}

static void describe_sized(const Kernel *kernel, const Shape *shape, Text *name, Text *source) {
    if (is_large_group(kernel, shape->group))
        variant_describe(AG_LANGUAGE_OPENCL_C, shape->group, name, source);
    if (shape->is_split) {
        text_join(name, ", ", "a grid in parts");
        define_triple(source, "__AG_WHOLE_GROUPS", shape->groups);
        define_triple(source, "__AG_WHOLE_OFFSET", shape->offset);
        text_add(source, lang_split_prefix());
    }
}

static ag_status compile_sized(const Kernel *kernel, Sized *sized) {
    const Context *context = kernel->object.context;
    Compiled copy = {0};
    Text name = {0};
    Text source = {0};
    describe_sized(kernel, &sized->shape, &name, &source);
    ag_status status = obtain(kernel->program, &name, &source, &copy);
    if (status == AG_ERROR_BUILD)
        status = FAIL(AG_ERROR_GRID,
                      "%s: the limit is %" PRIu64
                      " work-items on %s, and the kernel doesn't compile for more:\n%s",
                      kernel->info.name,
                      sized->shape.is_split ? context->target.max_launch_items
                                            : kernel->variants.most_unsized,
                      context->device->name, reason_without_flood(text_string(&copy.log)));
    if (!status)
        status =
            context->plugin->kernel_create(copy.program, kernel->symbol, kernel->args.slot_count,
                                           &(ag_kernel_info){0}, &sized->native);
    if (status)
        compiled_free(context, &copy);
    sized->program = copy.program;
    return status;
}

static ag_status build_sized(Kernel *kernel, const Shape *shape) {
    Sized *sized = calloc(1, sizeof *sized);
    if (!sized)
        return FAIL_MEMORY();
    sized->shape = *shape;
    ag_status status = compile_sized(kernel, sized);
    if (!status)
        status = handle_lock(kernel->object.id);
    if (status) {
        free(sized);
        return status;
    }
    sized->next = kernel->variants.sized;
    kernel->variants.sized = sized;
    handle_unlock(kernel->object.id);
    return AG_OK;
}

/* ---- Tailored variants ---------------------------------------------------------------------- */

/* A launch of fewer work-items is over too soon to be worth a second build. */
enum { FEWEST_TAILORED = 1 << 20 };

static bool has_settings(const Kernel *kernel, const uint32_t *settings) {
    for (size_t i = 0; i < kernel->image_count; i++)
        if (kernel->images[i].setting != (settings ? settings[i] : 0))
            return false;
    return true;
}

Tailored *kernel_find_tailored(Kernel *kernel, const Shape *shape) {
    Variants *variants = &kernel->variants;
    const uint64_t *items = shape->items;
    if (!variants->tailored || has_settings(kernel, NULL) ||
        (double)items[0] * (double)items[1] * (double)items[2] < FEWEST_TAILORED ||
        shape->is_ungrouped || shape->is_split || is_large_group(kernel, shape->group))
        return NULL;
    for (size_t i = 0; i < variants->tailored_count; i++)
        if (has_settings(kernel, variants->tailored[i].settings))
            return &variants->tailored[i];
    if (variants->tailored_count == MOST_TAILORED)
        return NULL;
    Tailored *fresh = &variants->tailored[variants->tailored_count++];
    for (size_t i = 0; i < kernel->image_count; i++)
        fresh->settings[i] = kernel->images[i].setting;
    return fresh;
}

static ag_status compile_tailored(const Kernel *kernel, Tailored *tailored) {
    const Context *context = kernel->object.context;
    Compiled copy = {0};
    Text name = {0};
    Text source = {0};
    text_add(&name, "tailored");
    lang_tailor_kernel(kernel->symbol, &source);
    for (size_t i = 0; i < kernel->image_count; i++)
        lang_tailor_image(&kernel->images[i].use, tailored->settings[i], &source);
    ag_status status = obtain(kernel->program, &name, &source, &copy);
    if (status == AG_ERROR_BUILD)
        log_line(LOG_WARNING, "%s may run slower, since its variant doesn't compile:\n%s",
                 kernel->info.name, text_string(&copy.log));
    ag_kernel_info info = {0};
    if (!status)
        status = context->plugin->kernel_create(copy.program, kernel->symbol,
                                                kernel->args.slot_count, &info, &tailored->native);
    if (status) {
        compiled_free(context, &copy);
        return status == AG_ERROR_BUILD ? AG_OK : status;
    }
    text_free(&copy.log);
    tailored->program = copy.program;
    /* It may need more registers than the original, and a driver doesn't always tell how many. */
    tailored->most_items =
        info.registers ? info.max_group_items : smaller(info.max_group_items, PREFERRED_GROUP);
    return AG_OK;
}

/* Launches look at nothing else of it until it is tried. */
static ag_status build_tailored(const Kernel *kernel, Tailored *tailored) {
    if (!tailored->native)
        TRY(compile_tailored(kernel, tailored));
    TRY(handle_lock(kernel->object.id));
    tailored->is_tried = true;
    handle_unlock(kernel->object.id);
    return AG_OK;
}

/* ---- Choosing ------------------------------------------------------------------------------- */

static bool serves(const Shape *built, const Shape *shape) {
    return !memcmp(built->group, shape->group, sizeof shape->group) &&
           built->is_split == shape->is_split &&
           (!shape->is_split || (!memcmp(built->groups, shape->groups, sizeof shape->groups) &&
                                 !memcmp(built->offset, shape->offset, sizeof shape->offset)));
}

ag_plugin_kernel *kernel_for_shape(const Kernel *kernel, const Shape *shape) {
    const Tailored *tailored = shape->tailored;
    if (tailored && !tailored->is_tried)
        return NULL;
    if (tailored && shape->group[0] * shape->group[1] * shape->group[2] <= tailored->most_items)
        return tailored->native;
    if (!is_large_group(kernel, shape->group) && !shape->is_split)
        return shape->is_ungrouped ? kernel->variants.ungrouped : kernel->variants.original;
    const Sized *sized = kernel->variants.sized;
    while (sized && !serves(&sized->shape, shape))
        sized = sized->next;
    return sized ? sized->native : NULL;
}

ag_status kernel_build_variant(Kernel *kernel, const Shape *shape) {
    ag_status status = AG_OK;
    double start = os_seconds();
    mutex_lock(&kernel->program->variant_mutex);
    if (!kernel_for_shape(kernel, shape))
        status = shape->tailored                ? build_tailored(kernel, shape->tailored)
                 : !shape->is_ungrouped         ? build_sized(kernel, shape)
                 : kernel->variants.can_ungroup ? build_kernel(kernel)
                                                : AG_OK;
    mutex_unlock(&kernel->program->variant_mutex);
    trace_build(kernel->object.context, kernel->info.name, start);
    return context_note(kernel->object.context, status);
}
