/* A backend as a third party would write it, from the installed header alone. Its memory is the
 * host's, and every kernel adds one to each int of its first argument. */
#include <anygpu/plugin.h>

#include <stdlib.h>
#include <string.h>

static const ag_plugin_host *host;
static char object; /* stands for each one that has no state */

#define ANY(type) ((type *)&object) /* NOLINT(bugprone-macro-parentheses) */

static ag_status devices(const ag_device_info *const **list, size_t *count) {
    static const ag_device_info toy = {sizeof toy,
                                       "toy",
                                       "Toy",
                                       "Nobody",
                                       "1",
                                       "",
                                       .type = AG_DEVICE_CPU,
                                       .compute_units = 1,
                                       .sub_group_width = 1,
                                       .memory_bytes = 1 << 30,
                                       .max_buffer_bytes = 1 << 30,
                                       .max_local_bytes = 1024,
                                       .max_parameter_bytes = 1024,
                                       .max_group_items = 64,
                                       .max_group = {64, 64, 64},
                                       .max_groups = {1000, 1000, 1000},
                                       .shares_host_memory = true};
    static const ag_device_info *const all[] = {&toy};
    *list = all;
    *count = 1;
    return AG_OK;
}

static char *at(ag_plugin_place place) {
    return (char *)place.memory + place.offset;
}

/* clang-format off */
#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters) */
static ag_status context_create(uint32_t device, ag_plugin_context **c) { *c = ANY(ag_plugin_context); return AG_OK; }
static void context_destroy(ag_plugin_context *c) {}
static ag_status queue_create(ag_plugin_context *c, ag_plugin_queue **q) { *q = ANY(ag_plugin_queue); return AG_OK; }
static void queue_destroy(ag_plugin_queue *q) {}
static ag_status queue_wait(ag_plugin_queue *q) { return AG_OK; }
static ag_status queue_await(ag_plugin_queue *q, ag_plugin_event *e) { return AG_OK; }
static ag_status event_record(ag_plugin_queue *q, ag_plugin_event **e) { *e = ANY(ag_plugin_event); return AG_OK; }
static void event_destroy(ag_plugin_event *e) {}
static ag_status event_elapsed(ag_plugin_event *a, ag_plugin_event *b, double *seconds) { return host->fail(AG_ERROR_UNSUPPORTED, "a toy has no clock"); }
static void memory_destroy(ag_plugin_memory *m) { free(m); }
static void program_destroy(ag_plugin_program *p) {}
static const char *program_log(ag_plugin_program *p) { return ""; }
static void kernel_destroy(ag_plugin_kernel *k) {}
/* clang-format on */

static ag_status event_wait(ag_plugin_event *event, bool *complete) {
    if (complete)
        *complete = true;
    return AG_OK;
}

static ag_status memory_create(ag_plugin_context *context, uint64_t bytes, bool pinned,
                               ag_plugin_memory **memory, uint64_t *argument) {
    *memory = aligned_alloc(128, (bytes + 127) / 128 * 128);
    *argument = (uintptr_t)*memory;
    return *memory ? AG_OK : host->fail(AG_ERROR_MEMORY, "out of host memory");
}

static ag_status read_memory(ag_plugin_queue *queue, ag_plugin_place from, uint64_t bytes, void *to,
                             bool waits) {
    memcpy(to, at(from), bytes);
    return AG_OK;
}

static ag_status write_memory(ag_plugin_queue *queue, ag_plugin_place to, uint64_t bytes,
                              const void *from, bool waits) {
    memcpy(at(to), from, bytes);
    return AG_OK;
}

static ag_status copy(ag_plugin_queue *queue, ag_plugin_place to, ag_plugin_place from,
                      uint64_t bytes) {
    return write_memory(queue, to, bytes, at(from), false);
}

static ag_status fill(ag_plugin_queue *queue, ag_plugin_place to, uint64_t bytes,
                      const void *pattern, size_t pattern_bytes) {
    for (uint64_t done = 0; done < bytes; done += pattern_bytes)
        memcpy(at(to) + done, pattern, pattern_bytes);
    return AG_OK;
}

static ag_status program_build(ag_plugin_context *context, const ag_plugin_build *build,
                               ag_plugin_program **program) {
    *program = ANY(ag_plugin_program);
    return AG_OK;
}

static ag_status kernel_create(ag_plugin_program *program, const char *symbol, size_t arg_count,
                               ag_kernel_info *info, ag_plugin_kernel **kernel) {
    info->max_group_items = 64;
    *kernel = ANY(ag_plugin_kernel);
    return AG_OK;
}

static ag_status launch(ag_plugin_queue *queue, ag_plugin_kernel *kernel,
                        const ag_plugin_launch *work) {
    int32_t *x;
    memcpy(&x, work->values[0], sizeof x);
    for (uint64_t i = 0; i < work->items[0]; i++)
        x[i]++;
    return AG_OK;
}

/* It lies past the size that the table states, as the bytes after an older plugin's table do. */
static ag_status beyond(const char *target, const ag_device_info **device,
                        ag_plugin_context **context) {
    abort();
}
/* NOLINTEND(misc-unused-parameters) */

const ag_plugin *anygpu_plugin(const ag_plugin_host *core) {
    static const ag_plugin table = {offsetof(ag_plugin, target_create),
                                    AG_PLUGIN_VERSION,
                                    300,
                                    "toy",
                                    AG_LANGUAGE_OPENCL_C,
                                    devices,
                                    context_create,
                                    context_destroy,
                                    queue_create,
                                    queue_destroy,
                                    queue_wait,
                                    queue_await,
                                    event_record,
                                    event_destroy,
                                    event_wait,
                                    event_elapsed,
                                    memory_create,
                                    memory_destroy,
                                    read_memory,
                                    write_memory,
                                    copy,
                                    fill,
                                    program_build,
                                    program_destroy,
                                    program_log,
                                    .kernel_create = kernel_create,
                                    kernel_destroy,
                                    launch,
                                    beyond};
    host = core;
    return &table;
}
