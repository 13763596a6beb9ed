#include "bundler/bundler.h"

#include <stdlib.h>

/* Stands for every queue and event. */
static char token;

static void keep_context(ag_plugin_context *context) {
    (void)context;
}

static ag_status create_queue(ag_plugin_context *context, ag_plugin_queue **queue) {
    (void)context;
    *queue = (ag_plugin_queue *)(void *)&token;
    return AG_OK;
}

static void destroy_queue(ag_plugin_queue *queue) {
    (void)queue;
}

static ag_status wait_for_queue(ag_plugin_queue *queue) {
    (void)queue;
    return AG_OK;
}

static ag_status await_event(ag_plugin_queue *queue, ag_plugin_event *event) {
    (void)queue, (void)event;
    return AG_OK;
}

static ag_status record_event(ag_plugin_queue *queue, ag_plugin_event **event) {
    *event = (ag_plugin_event *)queue;
    return AG_OK;
}

static void destroy_event(ag_plugin_event *event) {
    (void)event;
}

static ag_status wait_for_event(ag_plugin_event *event, bool *complete) {
    (void)event;
    if (complete)
        *complete = true;
    return AG_OK;
}

/* Device memory gets a byte of the heap, whose address tells it from all other. */
static ag_status create_memory(ag_plugin_context *context, uint64_t bytes, bool pinned,
                               ag_plugin_memory **memory, uint64_t *argument) {
    (void)context;
    *memory = calloc(1, pinned ? bytes : 1);
    *argument = (uintptr_t)*memory;
    return *memory ? AG_OK : FAIL_MEMORY();
}

static void destroy_memory(ag_plugin_memory *memory) {
    free(memory);
}

static ag_status read_zeros(ag_plugin_queue *queue, ag_plugin_place from, uint64_t bytes,
                            void *host, bool waits) {
    (void)queue, (void)from, (void)waits;
    memset(host, 0, bytes);
    return AG_OK;
}

static ag_status skip_write(ag_plugin_queue *queue, ag_plugin_place to, uint64_t bytes,
                            const void *host, bool waits) {
    (void)queue, (void)to, (void)bytes, (void)host, (void)waits;
    return AG_OK;
}

static ag_status skip_copy(ag_plugin_queue *queue, ag_plugin_place to, ag_plugin_place from,
                           uint64_t bytes) {
    (void)queue, (void)to, (void)from, (void)bytes;
    return AG_OK;
}

static ag_status skip_fill(ag_plugin_queue *queue, ag_plugin_place to, uint64_t bytes,
                           const void *pattern, size_t pattern_bytes) {
    (void)queue, (void)to, (void)bytes, (void)pattern, (void)pattern_bytes;
    return AG_OK;
}

static ag_status skip_launch(ag_plugin_queue *queue, ag_plugin_kernel *kernel,
                             const ag_plugin_launch *launch) {
    (void)queue, (void)kernel, (void)launch;
    return AG_OK;
}

void mute_plugin(const ag_plugin *real, ag_plugin *mute) {
    *mute = (ag_plugin){
        .struct_size = sizeof *mute,
        .name = real->name,
        .language = real->language,
        .context_destroy = keep_context,
        .queue_create = create_queue,
        .queue_destroy = destroy_queue,
        .queue_wait = wait_for_queue,
        .queue_await = await_event,
        .event_record = record_event,
        .event_destroy = destroy_event,
        .event_wait = wait_for_event,
        .memory_create = create_memory,
        .memory_destroy = destroy_memory,
        .read = read_zeros,
        .write = skip_write,
        .copy = skip_copy,
        .fill = skip_fill,
        .launch = skip_launch,
        .devices = real->devices,
        .target_name = real->target_name,
        .binary_fit = real->binary_fit,
        .program_import = real->program_import,
        .program_destroy = real->program_destroy,
        .program_log = real->program_log,
        .kernel_create = real->kernel_create,
        .kernel_destroy = real->kernel_destroy,
    };
}
