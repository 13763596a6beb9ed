/* Runs a plugin's compiler, unless the cache has its answer. The final source stands for the
 * program's source, headers, defines and types. */
#include "core/devices/backend.h"
#include "core/handles/log.h"
#include "core/programs/cache.h"
#include "core/programs/reason.h"
#include "lang/lang.h"

#include <stdlib.h>

/* An entry's last byte says what the rest is. */
enum { ENTRY_PROGRAM = 'P', ENTRY_FAILURE = 'F' };

static void add_strings(Sha256 *hash, const char *const *strings, size_t count) {
    sha256_add(hash, &count, sizeof count);
    for (size_t i = 0; i < count; i++)
        sha256_add(hash, strings[i], strlen(strings[i]) + 1);
}

static void make_key(const Context *context, const ag_plugin_build *job, char *key) {
    const ag_device_info *device = context->device;
    const char *const texts[] = {AG_VERSION,     device->backend,
                                 device->name,   device->vendor,
                                 device->driver, context->plugin->compiler(context->native),
                                 job->source};
    const int flags[] = {job->math, job->has_generic_pointers, job->has_misaligned_words};
    Sha256 hash = {0};
    add_strings(&hash, texts, COUNT_OF(texts));
    add_strings(&hash, job->options, job->option_count);
    add_strings(&hash, job->expressions, job->expression_count);
    sha256_add(&hash, flags, sizeof flags);
    sha256_finish(&hash, key);
}

/* With an include option, the compiler may read files that the cache's key doesn't cover. */
static bool can_cache(const Context *context, const ag_plugin_build *job) {
    const ag_plugin *plugin = context->plugin;
    for (size_t i = 0; i < job->option_count; i++)
        if (strstr(job->options[i], "-I") || strstr(job->options[i], "include"))
            return false;
    return context->default_queue.id && !job->is_for_export && plugin->compiler &&
           plugin->program_load && cache_is_on();
}

static void write_entry(const char *key, const void *bytes, size_t size, char kind) {
    Text entry = {0};
    text_append(&entry, bytes, size);
    text_append(&entry, &kind, 1);
    if (!entry.failed)
        cache_write(key, entry.data, entry.length);
    text_free(&entry);
}

static ag_status load(const Context *context, const ag_plugin_build *job, const Text *entry,
                      ag_plugin_program **program) {
    const ag_plugin *plugin = context->plugin;
    os_signals_guard();
    return plugin_reclaim_signals(plugin, plugin->program_load(context->native, job, entry->data,
                                                               entry->length - 1, program));
}

/* False for a miss. */
static bool take_entry(const Context *context, const ag_plugin_build *job, Compiled *compiled) {
    Text entry = {0};
    int kind = cache_read(compiled->key, &entry) && entry.length ? entry.data[entry.length - 1] : 0;
    if (kind == ENTRY_FAILURE)
        text_append(&compiled->log, entry.data, entry.length - 1);
    if (kind == ENTRY_PROGRAM && load(context, job, &entry, &compiled->program))
        compiled->program = NULL;
    text_free(&entry);
    return compiled->program || compiled->log.length;
}

ag_status compile_job(const Context *context, const ag_plugin_build *job, bool may_cache,
                      Compiled *compiled) {
    const ag_plugin *plugin = context->plugin;
    *compiled = (Compiled){0};
    if (may_cache && can_cache(context, job))
        make_key(context, job, compiled->key);
    if (*compiled->key && take_entry(context, job, compiled)) {
        log_line(LOG_INFO, "the cache has %s", compiled->key);
        *compiled->key = '\0';
        return compiled->program ? AG_OK : AG_ERROR_BUILD;
    }
    log_line(LOG_DEBUG, "compiling:\n%s", job->source);
    ag_plugin_program *program = NULL;
    os_signals_guard();
    ag_status status =
        plugin_reclaim_signals(plugin, plugin->program_build(context->native, job, &program));
    if (status == AG_ERROR_BUILD && program) {
        text_add(&compiled->log, plugin->program_log(program));
        plugin->program_destroy(program);
    }
    if (status == AG_ERROR_BUILD)
        reason_complete(job, &compiled->log);
    TRY(status);
    void *bytes = NULL;
    size_t size = 0;
    compiled->program = program;
    if (*compiled->key && !plugin->program_save(program, &bytes, &size)) {
        write_entry(compiled->key, bytes, size, ENTRY_PROGRAM);
        free(bytes);
    }
    return AG_OK;
}

ag_status compiled_import(const Context *context, const ag_plugin_build *job,
                          const ag_plugin_binary *binary, Compiled *compiled) {
    const ag_plugin *plugin = context->plugin;
    ag_plugin_program *program = NULL;
    /* The guard takes sixty system calls, and a cubin passes through no compiler. */
    bool guards = plugin->language != AG_LANGUAGE_CUDA_C || binary->code_bytes < 4 ||
                  memcmp(binary->code, "\177ELF", 4) != 0;
    if (guards)
        os_signals_guard();
    ag_status status = plugin->program_import(context->native, job, binary, &program);
    if (guards)
        plugin_reclaim_signals(plugin, status);
    *compiled = (Compiled){status ? NULL : program};
    if (!status || status == AG_ERROR_MEMORY || status == AG_ERROR_DEVICE_LOST)
        return status;
    return FAIL(
        AG_ERROR_DRIVER,
        "the driver of %s (%s) refuses the bundle's binary for %s, which may come from a newer compiler than it knows: %s",
        context->device->name, context->device->driver, binary->target, ag_error_message());
}

static ag_status run_macro_kernel(Context *context, ag_plugin_kernel *kernel, char *report) {
    const ag_plugin *plugin = context->plugin;
    ag_plugin_queue *queue = NULL;
    ag_plugin_place place = {0};
    uint64_t argument = 0;
    const ag_plugin_launch launch = {sizeof launch,
                                     1,
                                     {1, 1, 1},
                                     {1, 1, 1},
                                     {1, 1, 1},
                                     .values = (const void *[]){&argument},
                                     (size_t[]){sizeof argument},
                                     1,
                                     1};
    TRY(plugin->queue_create(context->native, &queue));
    ag_status status =
        plugin->memory_create(context->native, MACRO_REPORT_BYTES, false, &place.memory, &argument);
    if (!status)
        status = context_lock(context);
    if (!status) {
        status = plugin->launch(queue, kernel, &launch);
        context_unlock(context);
    }
    if (!status)
        status = plugin->read(queue, place, MACRO_REPORT_BYTES, report, true);
    if (place.memory)
        plugin->memory_destroy(place.memory);
    plugin->queue_destroy(queue);
    return status;
}

ag_status compiled_read_macros(Context *context, Compiled *compiled) {
    ag_plugin_kernel *kernel = NULL;
    ag_status status = context->plugin->kernel_create(compiled->program, MACRO_KERNEL, 1,
                                                      &(ag_kernel_info){0}, &kernel);
    if (status)
        return status == AG_ERROR_DRIVER ? AG_OK : status;
    char *report = calloc(1, MACRO_REPORT_BYTES + 1);
    status = report ? run_macro_kernel(context, kernel, report) : FAIL_MEMORY();
    context->plugin->kernel_destroy(kernel);
    if (!status)
        text_add(&compiled->log, report);
    free(report);
    return status ? status : compiled->log.failed ? FAIL_MEMORY() : AG_OK;
}

void compiled_keep_failure(const Compiled *compiled) {
    if (*compiled->key && !compiled->log.failed)
        write_entry(compiled->key, text_string(&compiled->log), compiled->log.length,
                    ENTRY_FAILURE);
}

void compiled_free(const Context *context, Compiled *compiled) {
    if (compiled->program)
        context->plugin->program_destroy(compiled->program);
    text_free(&compiled->log);
    *compiled = (Compiled){0};
}
