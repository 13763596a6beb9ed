/* Builds programs: translation, the plugin's compiler, and their messages. */
#include "core/handles/log.h"
#include "core/programs/build.h"
#include "core/programs/kernel.h"
#include "core/programs/oversized.h"
#include "core/programs/reason.h"
#include "core/programs/warnings.h"
#include "core/queues/trace.h"

#include <stdlib.h>

enum { MAX_ROUNDS = 32 };

static ag_status take_types(Build *build) {
    size_t count = 0;
    while (build->desc.types && build->desc.types[count])
        count++;
    ag_type *types = ARENA_ARRAY(&build->arena, ag_type, count + 1);
    if (!types)
        return FAIL_MEMORY();
    for (size_t i = 0; i < count; i++) {
        if (!ag_type_struct(build->desc.types[i]))
            return FAIL(AG_ERROR_INVALID, "a program's types are structs, and %s is none",
                        ag_type_name(build->desc.types[i]));
        TRY(ag_type_define(ag_type_struct(build->desc.types[i]), &types[i]));
    }
    build->desc.types = types;
    return AG_OK;
}

static ag_status prepare(Build *build, const ag_program_desc *desc) {
    TRY(DESCRIPTOR_READ(desc, &build->desc, ag_program_desc));
    if (!build->desc.path && !build->desc.source)
        return FAIL(AG_ERROR_INVALID, "a program needs a path or a source");
    if ((unsigned)build->desc.language > AG_LANGUAGE_CUDA_C ||
        (unsigned)build->desc.math > AG_MATH_FAST)
        return FAIL(AG_ERROR_INVALID, "the program's language (%d) or math mode (%d) is unknown",
                    build->desc.language, build->desc.math);
    build->job.struct_size = sizeof build->job;
    build->request = (LangRequest){&build->desc, &build->context->target, .files = build->files,
                                   .subscripts = build->subscripts};
    TRY(take_types(build));
    build->request.can_run = build->context->default_queue.id != 0;
    return options_take(build->context, &build->arena, &build->desc, &build->request,
                        &build->given);
}

static void discard_attempt(Build *build) {
    compiled_free(build->context, &build->compiled);
    lang_free(&build->translation);
}

static bool has_misaligned_words(const Translation *translation) {
    for (size_t i = 0; i < translation->structs.count; i++)
        if (((const Canonical *)translation->structs.items[i].type)->has_misaligned_words)
            return true;
    return false;
}

static ag_status run_compiler(Build *build) {
    const Translation *translation = &build->translation;
    ag_math math = translation->has_own_fast_math ? AG_MATH_DEFAULT : build->desc.math;
    bool unfuse = translation->forbids_fusing && math == AG_MATH_DEFAULT;

    size_t given = build->given.option_count;
    const char **options =
        ARENA_ARRAY(&build->arena, const char *, given + translation->options.count);
    if (!options)
        return FAIL_MEMORY();
    for (size_t i = 0; i < given + translation->options.count; i++)
        options[i] = i < given ? build->given.options[i] : translation->options.items[i - given];
    build->job.options = options;
    build->job.option_count = given + translation->options.count;
    build->job.source =
        without_oversized_kernels(translation, &build->context->target, &build->arena);
    if (!build->job.source)
        return FAIL_MEMORY();
    build->job.has_generic_pointers = translation->has_generic_pointers;
    build->job.has_misaligned_words = has_misaligned_words(translation);
    build->job.math = unfuse ? AG_MATH_STRICT : math;
    build->job.expressions = translation->expressions.items;
    build->job.expression_count = translation->expressions.count;
    return compile_job(build->context, &build->job, true, &build->compiled);
}

static ag_status explain_failure(const Build *build, const char *log) {
    const char *name = build->desc.path ? build->desc.path : "the source";
    const char *device = build->context->device->name;
    const char *warnings = build->translation.warnings;
    Text mapped = {0};
    Text layouts = {0};
    lang_map_log(reason_without_flood(log), build->translation.source, &mapped);
    ag_status status =
        lang_layout_failures(log, build->translation.source, &layouts)
            ? FAIL(AG_ERROR_LAYOUT, "%s lays out a struct otherwise than the host does, on %s:%s",
                   name, device, text_string(&layouts))
            : FAIL(AG_ERROR_BUILD, "%s doesn't compile for %s:\n%s%s%s", name, device,
                   text_string(&mapped), *warnings ? "\n" : "", warnings);
    text_free(&mapped);
    text_free(&layouts);
    return status;
}

/* Whether the source comes out otherwise once what the log blames is left out. */
static bool can_do_without(Build *build, const char *log) {
    Failure *failure = ARENA_NEW(&build->arena, Failure);
    const char *kept = arena_string(&build->arena, log, strlen(log));
    if (!failure || !kept || !build->translation.heeds_failures)
        return false;
    *failure = (Failure){build->request.failures, kept};
    build->request.failures = failure;
    Translation next;
    bool differs =
        lang_translate(&build->request, &next) || !equal(next.source, build->translation.source);
    lang_free(&next);
    return differs;
}

/* Goes round again whenever the compiler turns out to predefine a macro that the source tests, or
 * refuses a part that some kernels can do without. */
static ag_status compile(Build *build) {
    for (int round = 0;; round++) {
        ag_status translated = lang_translate(&build->request, &build->translation);
        ag_status compiled = build->translation.source ? run_compiler(build) : AG_OK;
        if (!compiled && build->compiled.program && build->translation.may_have_macro_kernel)
            compiled = compiled_read_macros(build->context, &build->compiled);
        const char *log = text_string(&build->compiled.log);
        const char *warnings = build->translation.warnings;
        if (round < MAX_ROUNDS &&
            (lang_learn_macros(log, &build->arena, &build->request.learned) ||
             (!translated && compiled == AG_ERROR_BUILD && can_do_without(build, log)))) {
            if (!strstr(log, HEADER_NOT_INSTALLED))
                compiled_keep_failure(&build->compiled);
            discard_attempt(build);
            continue;
        }
        if (translated)
            return FAIL(translated, "%s%s%s", build->translation.error, *warnings ? "\n" : "",
                        warnings);
        return compiled == AG_ERROR_BUILD ? explain_failure(build, log)
                                          : context_note(build->context, compiled);
    }
}

static const char *mangled_name(void *user, const char *expression) {
    const Build *build = user;
    return build->context->plugin->program_symbol(build->compiled.program, expression);
}

static ag_status finish(Build *build) {
    ag_status status = lang_finish(&build->translation, &(Mangler){mangled_name, build});
    if (status)
        return FAIL(status, "%s", build->translation.error);
    if (build->job.has_misaligned_words == has_misaligned_words(&build->translation))
        return AG_OK;
    /* The layouts of native CUDA C were unknown until now. */
    compiled_free(build->context, &build->compiled);
    return context_note(build->context, run_compiler(build));
}

static void finalize_program(Object *object) {
    Program *program = (Program *)object;
    variables_release(program);
    object_release(program->records);
    object->context->plugin->program_destroy(program->native);
    if (program->ungrouped)
        object->context->plugin->program_destroy(program->ungrouped);
    arena_free(&program->arena);
    free(program);
}

/* Null if memory ran out. */
static const char *const *keep_all(Program *program, const char *const *strings, size_t count) {
    const char **kept = ARENA_ARRAY(&program->arena, const char *, count);
    for (size_t i = 0; kept && i < count; i++) {
        kept[i] = program_keep(program, strings[i]);
        if (!kept[i])
            return NULL;
    }
    return kept;
}

static ag_status keep_job(Program *program, const ag_plugin_build *job) {
    program->job = *job;
    program->job.source = program_keep(program, job->source);
    program->job.options = keep_all(program, job->options, job->option_count);
    program->job.expressions = keep_all(program, job->expressions, job->expression_count);
    return program->job.source && program->job.options && program->job.expressions ? AG_OK
                                                                                   : FAIL_MEMORY();
}

void build_add_log(const Build *build, Text *log) {
    const Translation *translation = &build->translation;
    text_printf(log, "%s%s", translation->warnings, *translation->warnings ? "\n" : "");
    lang_map_log(build->context->plugin->program_log(build->compiled.program), translation->source,
                 log);
}

static ag_status populate(Program *program, const Build *build) {
    const Translation *translation = &build->translation;
    TRY(keep_job(program, &build->job));
    program->is_imported = build->is_imported;
    TRY(variants_keep(program, build->variants));
    size_t count = translation->kernels.count;
    Text log = {.arena = &program->arena};
    build_add_log(build, &log);
    Text warnings = {.arena = &program->arena};
    warnings_pick(text_string(&log), &warnings);
    const char **names = ARENA_ARRAY(&program->arena, const char *, count);

    program->kernels = ARENA_ARRAY(&program->arena, ag_kernel, count);
    if (!names || !program->kernels || log.failed || warnings.failed)
        return FAIL_MEMORY();
    program->info = (ag_program_info){sizeof(ag_program_info),
                                      translation->language,
                                      program->job.source,
                                      text_string(&log),
                                      count,
                                      names,
                                      .warnings = text_string(&warnings)};
    if (translation->templates &&
        !(program->templates = program_keep(program, translation->templates)))
        return FAIL_MEMORY();
    if (log.length)
        log_line(LOG_WARNING, "%s", log.data);
    TRY(structs_list(program, translation));
    TRY(variables_create(program, translation));
    if (build->subscripts == SUBSCRIPTS_CHECKED)
        TRY(subscripts_keep(program, translation));
    for (size_t i = 0; i < count; i++) {
        const Signature *signature = &translation->kernels.items[i];
        names[i] = program_keep(program, signature->name);
        if (!names[i])
            return FAIL_MEMORY();
        program_index(program, &program->kernel_names, names[i], i);
        TRY(kernel_create(program, i, signature));
    }
    return name_index_sort(&program->kernel_names) ? AG_OK : FAIL_MEMORY();
}

static void destroy_kernels(const Program *program) {
    for (size_t i = 0; i < program->info.kernel_count; i++)
        object_destroy(program->kernels[i].id, KIND_KERNEL);
}

ag_status build_compile(Build *build, const ag_program_desc *desc) {
    TRY(prepare(build, desc));
    TRY(compile(build));
    return finish(build);
}

ag_status build_publish(Build *build, ag_program *handle) {
    Program *program = calloc(1, sizeof *program);
    if (!program)
        return FAIL_MEMORY();
    object_init(&program->object, build->context, finalize_program);
    program->native = build->compiled.program;
    object_retain(program);
    ag_status status = populate(program, build);
    build->compiled.program = NULL;
    if (status)
        object_release(program);
    else
        status = object_publish(&program->object, KIND_PROGRAM, &handle->id);
    if (status)
        destroy_kernels(program);
    object_release(program);
    return status;
}

void build_free(Build *build) {
    process_watch_exit();
    discard_attempt(build);
    arena_free(&build->arena);
}

/* In the checked mode, replaces the program by one that tests its subscripts, if that can be had.
 * The plain one comes first, so that a build's errors are about the user's own source. */
static void test_subscripts(const Build *plain, const ag_program_desc *desc, ag_program *program) {
    Build build = {plain->context, .files = plain->files, .subscripts = SUBSCRIPTS_CHECKED};
    ag_program tested = {0};
    bool stands_in = !build_compile(&build, desc) && !build_publish(&build, &tested) &&
                     program_can_stand_in(build.context, tested, *program);
    if (!stands_in)
        log_line(LOG_WARNING, "%s can't test its subscripts, so only guard zones check it",
                 plain->desc.path ? plain->desc.path : "the source");
    ag_program_destroy(stands_in ? *program : tested);
    *program = stands_in ? tested : *program;
    build_free(&build);
}

static ag_status try_build(Context *context, const ag_program_desc *desc, const SourceFiles *files,
                           ag_program *program) {
    Build build = {context, .files = files};
    if (context->is_checked && context->default_queue.id)
        build.subscripts = SUBSCRIPTS_LISTED;
    double start = os_seconds();
    ag_status status = build_compile(&build, desc);
    if (!status)
        status = build_publish(&build, program);
    if (!status && build.translation.subscripts.count)
        test_subscripts(&build, desc, program);
    trace_build(context, build.desc.path ? build.desc.path : "source", start);
    build_free(&build);
    return status;
}

ag_status program_build(Context *context, const ag_program_desc *desc, const SourceFiles *files,
                        ag_program *program) {
    ag_status status = try_build(context, desc, files, program);
    return pool_relieves(context, status) ? try_build(context, desc, files, program) : status;
}

ag_status ag_program_build(ag_context context, const ag_program_desc *desc, ag_program *program) {
    REQUIRE(program);
    *program = (ag_program){0};
    REQUIRE(desc);
    Context *owner = NULL;
    TRY(object_acquire(context.id, KIND_CONTEXT, &owner));
    ag_status status = program_build(owner, desc, NULL, program);
    object_release(owner);
    return status;
}

ag_status ag_program_destroy(ag_program program) {
    if (!program.id)
        return AG_OK;
    Program *self = NULL;
    TRY(object_acquire_from(NULL, program.id, KIND_PROGRAM, &self));
    ag_status status = object_destroy(program.id, KIND_PROGRAM);
    if (!status)
        destroy_kernels(self);
    object_release(self);
    return status;
}

ag_status ag_program_inspect(ag_program program, const ag_program_info **info) {
    REQUIRE(info);
    Program *self = NULL;
    TRY(object_acquire_from(NULL, program.id, KIND_PROGRAM, &self));
    *info = &self->info;
    object_release(self);
    return AG_OK;
}
