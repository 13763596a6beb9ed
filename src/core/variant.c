/* Builds a program's second copy, for a count of items that no good group size divides. Its kernels
 * see the groups of one that such a count has, but run in whole groups. */
#include "core/log.h"
#include "core/program.h"

#include <inttypes.h>

static ag_status build_copy(Program *program) {
    const Context *context = program->object.context;
    Text source = {0};
    for (size_t i = 0; i < program->info.variable_count; i++)
        text_printf(&source, "#define __AG_ADDRESS_%zu %" PRIu64 "ul\n", i,
                    program->variables[i].root && !program->storage[0]
                        ? program->variables[i].root->argument
                        : 0);
    text_add(&source, lang_ungrouped_prefix(context->plugin->language));
    text_add(&source, program->job.source);
    ag_plugin_build job = program->job;
    job.source = source.data;
    ag_plugin_program *copy = NULL;
    ag_status status = source.failed ? FAIL_MEMORY()
                                     : context->plugin->program_build(context->native, &job, &copy);
    text_free(&source);
    if (status == AG_ERROR_BUILD && copy) {
        log_line(LOG_WARNING,
                 "kernels will run in small groups, since their variant doesn't compile:\n%s",
                 context->plugin->program_log(copy));
        context->plugin->program_destroy(copy);
    }
    program->ungrouped = status ? NULL : copy;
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
        TRY(plugin->kernel_create(program->ungrouped, kernel->symbol, kernel->arg_count, &info,
                                  &native));
    TRY(handle_lock(kernel->object.id));
    kernel->ungrouped = native;
    kernel->can_ungroup = native && (info.max_group_items >= PREFERRED_GROUP ||
                                     info.max_group_items >= kernel->info.max_group_items);
    handle_unlock(kernel->object.id);
    return AG_OK;
}

ag_status kernel_build_ungrouped(Kernel *kernel) {
    mutex_lock(&kernel->program->variant_mutex);
    ag_status status = kernel->can_ungroup && !kernel->ungrouped ? build_kernel(kernel) : AG_OK;
    mutex_unlock(&kernel->program->variant_mutex);
    return context_note(kernel->object.context, status);
}
