/* Gathers one queue's commands while they come faster than the driver takes them.
 *
 * Such a run of commands is a burst, and is cut into batches. At first each command goes to the
 * driver at once, and the batches only teach the cache of chains. Once chains would have paid, the
 * commands are held until their batch is whole, the queue is flushed, or their deadline comes. */
#ifndef CORE_GATHERING_GATHERER_H
#define CORE_GATHERING_GATHERER_H

#include "base/os.h"
#include "core/gathering/chains.h"
#include "core/handles/error.h"

/* Further queues of a context don't gather, which bounds the memory and the threads. */
enum { MOST_GATHERERS = 32 };

/* What a context's gatherers share. */
typedef struct Gathering {
    atomic_bool is_on;       /* else no command comes here, and none is held */
    atomic_bool is_stopping; /* no more may be held */
    bool is_wanted;          /* AG_BATCH_ALWAYS */
    /* The buffers whose address the application has taken, and those of them whose address is
     * likely to be for native code: see Loan. */
    atomic_size_t lent_count, suspect_count;
    /* Why the driver refused a held command, or null. That command was reported as queued, so the
     * context is lost. */
    char *_Atomic refusal;
    const ag_plugin *plugin;
    ag_plugin_context *context;
    /* Those that have had a burst. Each adds itself. Going through them or removing one takes the
     * mutex, before any gatherer's. */
    Mutex mutex;
    struct Gatherer *_Atomic members[MOST_GATHERERS];
    atomic_bool has_members; /* or ever had */
    ag_batch_info past;      /* the counts of those that were removed */
} Gathering;

/* Part of each queue. gathering_admit readies it. */
typedef struct Gatherer {
    Gathering *gathering; /* null if it never gathers */
    ag_plugin_queue *queue;
    _Atomic double deadline;  /* 0 while nothing is held */
    atomic_bool follows_wait; /* so the next command is a lone one */

    ag_plugin_command launch; /* for gatherer_launch, which only changes two of its members */
    Mutex mutex;              /* guards the rest, and is held until the driver has a command */
    unsigned rest;            /* commands to pass on unseen, since gathering hasn't paid */
    unsigned rests;           /* in a row */
    unsigned fruitless;       /* commands in bursts since a chain last ran */
    double driver_seconds;    /* the usual time of a plain call */
    double idle_since;        /* the end of the last call */
    struct Batch *batch;      /* null until the first long burst */
} Gatherer;

/* Fails with AG_ERROR_DEVICE_LOST once the driver has refused a held command. */
static inline ag_status gathering_check(const Gathering *gathering) {
    const char *refusal = atomic_load_explicit(&gathering->refusal, memory_order_acquire);
    return UNLIKELY(refusal) ? FAIL(AG_ERROR_DEVICE_LOST, "in a batch of launches, %s", refusal)
                             : AG_OK;
}

void gathering_free_refusal(Gathering *gathering);

/* The application's own wait for the whole device knows nothing of held commands. So while it may
 * make one, no command is held whose results it could then look at. */
static inline bool gathering_suspects_native_wait(const Gathering *gathering) {
    const ag_plugin *plugin = gathering->plugin;
    return !gathering->is_wanted && plugin->thread_uses_driver && plugin->thread_uses_driver();
}

/* Whether the application may use a buffer's address in native code. */
static inline bool gathering_is_paused(const Gathering *gathering) {
    return gathering->lent_count && !gathering->is_wanted &&
           (gathering->suspect_count || gathering_suspects_native_wait(gathering));
}

static inline bool gatherer_is_on(const Gatherer *gatherer) {
    return gatherer->gathering &&
           atomic_load_explicit(&gatherer->gathering->is_on, memory_order_acquire);
}

/* While it is on, these two queue a light command now or soon. Any host memory must be pinned. */
ag_status gatherer_run(Gatherer *gatherer, const ag_plugin_command *command);
ag_status gatherer_launch(Gatherer *gatherer, ag_plugin_kernel *kernel,
                          const ag_plugin_launch *launch);

/* Hands the driver all that is held. gathering_check tells how that went. */
void gatherer_flush(Gatherer *gatherer);

static inline void gatherer_note_wait(Gatherer *gatherer) {
    atomic_store_explicit(&gatherer->follows_wait, true, memory_order_relaxed);
}

/* The rest are for members. */

/* Flushes, and then does as chains_forget. */
void gatherer_forget(Gatherer *gatherer, const ag_plugin_kernel *kernel);

void gatherer_add_counts(const Gatherer *gatherer, ag_batch_info *info);

/* Flushes, and ends its thread. No more commands may come. */
void gatherer_finish(Gatherer *gatherer);

/* It is finished, and no other thread knows it any longer. */
void gatherer_free(Gatherer *gatherer);

#endif
