#include "core/commands/staging.h"

#include "core/commands/command.h"
#include "core/commands/crew.h"
#include "core/handles/log.h"
#include "core/memory/pinned.h"

#include <stdlib.h>

/* A ring of pinned slots: the crew works on up to half of them, and the bus on the others. */
enum { SLOTS = CREW_TASKS, SLOT_BYTES = 3 << 20, LEAST_BYTES = 8 << 20, DEFAULT_THREADS = 12 };

typedef struct Staging {
    Crew crew;
    ag_plugin_memory *memory;
    char *ring;
} Staging;

/* One copy, in chunks that take the slots in turn. */
typedef struct Flow {
    const ag_plugin *plugin;
    ag_plugin_queue *queue;
    Staging *staging;
    bool is_upload;
    char *host;
    ag_plugin_place place;
    uint64_t bytes, chunks;
    uint64_t begun, finished; /* chunks that the crew has */
    Task *tasks[SLOTS];
    ag_plugin_event *moved[SLOTS]; /* null unless the bus has the slot */
} Flow;

ag_status staging_configure(Context *context, size_t threads) {
    const char *text = threads ? NULL : os_env("ANYGPU_COPY_THREADS");
    if (text && text[strspn(text, "0123456789")])
        return FAIL(AG_ERROR_INVALID, "ANYGPU_COPY_THREADS is '%s', which is no whole number",
                    text);
    unsigned long wanted = text ? strtoul(text, NULL, 10) : threads;
    if (!text && !threads && !context->device->shares_host_memory)
        wanted = DEFAULT_THREADS;
    context->copy_threads = wanted < CREW_MOST ? (unsigned)wanted : CREW_MOST;
    return AG_OK;
}

static unsigned usable_threads(const Context *context) {
    unsigned cpus = os_cpu_count();
    return cpus < context->copy_threads ? cpus : context->copy_threads;
}

bool staging_suits(const Context *context, const ag_plugin_command *command) {
    const void *host = command->to.host ? command->to.host : command->from.host;
    if (command->size[0] < LEAST_BYTES || !host || command_is_box(command) ||
        command->verb != AG_PLUGIN_COPY || usable_threads(context) < 2 || context_lock(context))
        return false;
    bool is_pinned = pinned_find(context, host, command->size[0]) != NULL;
    context_unlock(context);
    return !is_pinned;
}

static ag_status set_up(Context *context) {
    Staging *staging = aligned_alloc(_Alignof(Staging), sizeof *staging);
    if (!staging)
        return FAIL_MEMORY();
    memset(staging, 0, sizeof *staging);
    uint64_t address = 0;
    ag_status status = context->plugin->memory_create(context->native, (uint64_t)SLOTS * SLOT_BYTES,
                                                      true, &staging->memory, &address);
    if (status) {
        free(staging);
        return status;
    }
    staging->ring = (char *)(uintptr_t)address;
    crew_start(&staging->crew, usable_threads(context) - 1);
    log_line(LOG_INFO, "staging large copies on %zu threads", staging->crew.thread_count + 1);
    context->staging = staging;
    return AG_OK;
}

void staging_destroy(Context *context) {
    if (!context->staging)
        return;
    crew_stop(&context->staging->crew);
    context->plugin->memory_destroy(context->staging->memory);
    free(context->staging);
}

static char *slot_for(const Flow *flow, uint64_t chunk) {
    return flow->staging->ring + chunk % SLOTS * SLOT_BYTES;
}

static uint64_t bytes_of(const Flow *flow, uint64_t chunk) {
    return chunk + 1 < flow->chunks ? SLOT_BYTES : flow->bytes - chunk * SLOT_BYTES;
}

static ag_status move_on_bus(Flow *flow, uint64_t chunk) {
    ag_plugin_place place = place_after(flow->place, chunk * SLOT_BYTES);
    TRY(flow->is_upload ? flow->plugin->write(flow->queue, place, bytes_of(flow, chunk),
                                              slot_for(flow, chunk), false)
                        : flow->plugin->read(flow->queue, place, bytes_of(flow, chunk),
                                             slot_for(flow, chunk), false));
    return flow->plugin->event_record(flow->queue, &flow->moved[chunk % SLOTS]);
}

/* Gives the crew the next chunk, once the bus is done with its slot. */
static ag_status begin_chunk(Flow *flow) {
    uint64_t chunk = flow->begun;
    ag_plugin_event **moved = &flow->moved[chunk % SLOTS];
    if (*moved) {
        TRY(flow->plugin->event_wait(*moved, NULL));
        flow->plugin->event_destroy(*moved);
        *moved = NULL;
    }
    char *ends[] = {flow->host + chunk * SLOT_BYTES, slot_for(flow, chunk)};
    flow->tasks[flow->begun++ % SLOTS] =
        crew_copy(&flow->staging->crew, ends[flow->is_upload], ends[!flow->is_upload],
                  bytes_of(flow, chunk), flow->is_upload);
    return AG_OK;
}

static void finish_chunk(Flow *flow) {
    crew_finish(&flow->staging->crew, flow->tasks[flow->finished++ % SLOTS]);
}

/* An upload's chunk goes on the bus after the crew has had it, and a download's before. */
static ag_status pump(Flow *flow) {
    for (uint64_t chunk = 0; !flow->is_upload && chunk < SLOTS && chunk < flow->chunks; chunk++)
        TRY(move_on_bus(flow, chunk));
    while (flow->finished < flow->chunks) {
        while (flow->begun < flow->chunks && flow->begun - flow->finished < SLOTS / 2)
            TRY(begin_chunk(flow));
        uint64_t next = flow->finished + (flow->is_upload ? 0 : SLOTS);
        finish_chunk(flow);
        if (next < flow->chunks)
            TRY(move_on_bus(flow, next));
    }
    return AG_OK;
}

static ag_status run_flow(Queue *queue, const ag_plugin_command *copy) {
    const Context *context = queue->object.context;
    bool is_upload = copy->from.host != NULL;
    Flow flow = {context->plugin,
                 queue_native(queue),
                 context->staging,
                 is_upload,
                 is_upload ? copy->from.host : copy->to.host,
                 is_upload ? copy->to.place : copy->from.place,
                 copy->size[0],
                 (copy->size[0] + SLOT_BYTES - 1) / SLOT_BYTES};
    ag_status status = pump(&flow);
    /* Even after a failure, nothing may go on using the ring or the host's memory. */
    while (flow.finished < flow.begun)
        finish_chunk(&flow);
    ag_status waited = flow.plugin->queue_wait(flow.queue);
    for (size_t slot = 0; slot < SLOTS; slot++)
        if (flow.moved[slot])
            flow.plugin->event_destroy(flow.moved[slot]);
    return waited ? waited : status;
}

ag_status staging_copy(Queue *queue, const ag_plugin_command *copy) {
    Context *context = queue->object.context;
    /* Earlier work may be writing this host memory, and shouldn't hold up other queues' copies. */
    TRY(context->plugin->queue_wait(queue_native(queue)));
    mutex_lock(&context->staging_mutex);
    ag_status status = context->staging || !set_up(context) ? run_flow(queue, copy)
                                                            : command_run(queue, copy, true);
    mutex_unlock(&context->staging_mutex);
    return status;
}
