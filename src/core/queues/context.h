/* Contexts, their queues and their events. lifecycle/context.c creates and destroys contexts. */
#ifndef CORE_QUEUES_CONTEXT_H
#define CORE_QUEUES_CONTEXT_H

#include "core/gathering/gathering.h"
#include "core/handles/object.h"
#include "core/queues/pool.h"
#include "lang/target.h"

#include <anygpu/plugin.h>

typedef struct Queue {
    Object object;
    Gatherer gatherer;      /* has the plugin's queue: see queue_native */
    ag_plugin_event *fence; /* the pool's, or null; the context's lock guards it */
    struct Track *track;    /* null unless it is traced */
} Queue;

typedef struct Event {
    Object object;
    ag_plugin_event *native;
} Event;

struct Context {
    Owner owner;
    const ag_plugin *plugin;
    ag_plugin_context *native;
    const ag_device_info *device;
    ag_queue default_queue; /* zero in a context that only builds */
    Queue *default_object;  /* alive for as long as any of the context's handles is */
    atomic_ullong waits;    /* how many have completed; tells which kernels may have faulted */
    Target target;
    unsigned trace_number; /* 0 unless it is traced */
    bool is_checked;       /* see launches/checked.h */
    bool keeps_lines;      /* its programs have line information */
    /* In the checked mode, the calls that are queueing a copy or a fill. It rises under the lock.
     */
    atomic_uint copies_under_way;

    Gathering gathering;

    /* Memory. The lock guards these. */
    Range *addresses;      /* the buffers whose address was taken */
    Range *adopted;        /* the application's memory, apart since it may overlap any other */
    Range *pinned;         /* blocks of pinned memory */
    Range *sheets;         /* those with a free slot, by the slots' size */
    Range *gaps;           /* in the slabs, by their size */
    struct Slab *slabs;    /* newest first */
    uint64_t slab_bytes;   /* of them all */
    uint64_t slab_changes; /* how often that list has changed */

    /* Images. The lock guards these. */
    Range *textures, *surfaces; /* the numbers that stand for them in CUDA C++ */
    struct Stock *stock;        /* null until a launch needs it: see memory/stock.h */

    /* Large copies. */
    unsigned copy_threads;
    Mutex staging_mutex;
    struct Staging *staging; /* null until the first one */

    /* Adds the names of the kernels that may have caused a fault. The caller holds the lock. */
    void (*add_suspects)(const Context *context, Text *out);
    /* The programs that src/algorithms/ has built, by a hash. Each starts an allocation that is
     * freed with the context. The lock guards the set. */
    Range *algorithms;
    struct Cargo *cargo;   /* null, or those that a bundle brought: see bundles/cargo.h */
    struct Boards *boards; /* null, or one allocation of src/algorithms/board.c */
    Pool pool;
};

/* object_acquire for a call that needs a real device. */
ag_status context_acquire_device(ag_context handle, Context **context);

ag_status fail_no_device(const Context *context);

/* Passes on a plugin's status, and remembers a lost device. A gathered command that the driver has
 * refused counts as that. The lock must not be held. */
ag_status context_note(Context *context, ag_status status);

void context_free_fault(Context *context);

ag_status context_wait(Context *context);

/* The plugin's memory_destroy, for memory that gathered commands may use. */
void context_destroy_memory(Context *context, ag_plugin_memory *memory);

/* The plugin's queue, which then has all the commands so far. Whatever isn't gathered gets to the
 * queue this way, and so stays in order. */
static inline ag_plugin_queue *queue_native(Queue *queue) {
    if (gatherer_is_on(&queue->gatherer))
        gatherer_flush(&queue->gatherer);
    return queue->gatherer.queue;
}

/* `adopted` is null for a new one. */
ag_status queue_create(Context *context, void *const *adopted, ag_queue *handle);
ag_status queue_wait(Queue *queue);

/* Call after a wait for the queue. `pool_clock` is what the pool's clock showed before the wait. */
void queue_note_wait(Queue *queue, uint64_t pool_clock);

#endif
