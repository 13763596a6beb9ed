/* Contexts, their queues and their events. */
#ifndef CORE_CONTEXT_H
#define CORE_CONTEXT_H

#include "core/object.h"
#include "core/pool.h"

#include <anygpu/plugin.h>

typedef struct Queue {
    Object object;
    ag_plugin_queue *native;
    ag_plugin_event *fence; /* the pool's, or null; the context's lock guards it */
    struct Track *track;    /* null unless it is traced */
} Queue;

typedef struct Event {
    Object object;
    ag_plugin_event *native;
} Event;

/* The start of an allocation that is freed with its context. */
typedef struct Memo {
    struct Memo *next;
} Memo;

struct Context {
    Object object;
    const ag_plugin *plugin;
    ag_plugin_context *native;
    const ag_device_info *device;
    ag_queue default_queue;   /* zero in a context that only builds */
    Queue *default_object;    /* alive for as long as any of the context's handles is */
    Object *live[KIND_COUNT]; /* guarded by the context's lock */
    atomic_ullong waits;      /* completed so far; dates each kernel's last launch */
    struct Buffer *addresses; /* the lock guards these four too */
    struct Buffer *adopted;   /* those with real addresses, which may overlap any other */
    struct Slab *slabs;       /* newest first */
    uint64_t slab_changes;
    char *_Atomic fault;   /* the message with which the device was lost, or null */
    unsigned trace_number; /* 0 unless it is traced */
    unsigned copy_threads;
    Mutex staging_mutex;
    struct Staging *staging;  /* null until the first large copy */
    Memo *_Atomic algorithms; /* the programs that src/algorithms/ has built */
    Pool pool;
};

static inline ag_status context_check(const Context *context) {
    const char *fault = atomic_load_explicit(&context->fault, memory_order_acquire);
    return UNLIKELY(fault) ? FAIL(AG_ERROR_DEVICE_LOST, "%s", fault) : AG_OK;
}

/* object_acquire for a call that needs a real device. */
ag_status context_acquire_device(ag_context handle, Context **context);

ag_status fail_no_device(const Context *context);

/* Passes on a plugin's status, and remembers a lost device. The lock must not be held. */
ag_status context_note(Context *context, ag_status status);

ag_status context_wait(Context *context);

/* `adopted` is null for a new one. */
ag_status queue_create(Context *context, void *const *adopted, ag_queue *handle);
ag_status queue_wait(Queue *queue);

/* The queue has finished the work that it had when the pool's clock showed this. */
void queue_note_wait(Queue *queue, uint64_t pool_clock);

/* native.c */
ag_status plugin_check_shares(const ag_plugin *plugin);

/* pinned.c: the pinned memory that holds all these bytes, or null. The caller holds the lock. */
Object *pinned_find(const Context *context, const void *host, uint64_t bytes);

#endif
