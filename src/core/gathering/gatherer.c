#include "core/gathering/gatherer.h"

#include "base/numbers.h"
#include "core/gathering/alarm.h"

#include <math.h>
#include <stdlib.h>

enum {
    SLOTS = LONGEST_CHAIN + 1,
    FIRST_BURST = 16, /* commands before anything is allocated */
    /* In the units of LAUNCH_COST: the delay when a burst's end waits for its deadline. Commands
     * are held only while the merit covers that. */
    DELAY_COST = 10 * LAUNCH_COST,
    MOST_MERIT = 4 * DELAY_COST,
    TRIAL = 4096, /* fruitless commands before a rest */
    PAUSE = 64,   /* commands that pass unseen before gathering_is_paused is asked again */
    PROVEN_SLOTS = 512,
    KNOWN_ENDS = 256
};
/* The device is idle until a burst's first batch comes, so that is short. The limit doubles after
 * each batch that has a chain. So a loop gets chains of every size, which together take a batch
 * that ends anywhere. */
enum { FIRST_LIMIT = 8, LAST_LIMIT = LONGEST_CHAIN };

/* A held command is due this long after its batch began. The promise is 100 µs, and the rest is for
 * the thread to wake and the driver to take the batch. */
#define HOLD_SECONDS 25e-6

/* Nothing is gained with a driver that is faster than the first. One that seems slower than the
 * second is waiting for the device. */
static const double fastest_driver_seconds = 1e-6;
static const double slowest_driver_seconds = 10e-6;

typedef struct Batch {
    size_t count; /* of `held` that are in use, in the order of their calls */
    size_t sent;  /* the driver has this many of them already */
    size_t limit; /* of this batch's length */
    double begun_at;
    uint64_t keys_hash; /* of those in use */
    /* Batches that were whole and had a chain, each by end_mark. The next such one needn't wait for
     * find_cut, and so leaves no commands behind that would wait while it is sent. */
    uint64_t known_ends[KNOWN_ENDS];
    int64_t merit; /* what holding has lately saved, or would have */
    Held *held[SLOTS];
    /* The keys with which the driver has taken a plain call. It has no reason to refuse another. */
    size_t proven_count;
    uint64_t proven[PROVEN_SLOTS];
    /* Each queue has its own, since the driver blocks a thread that finds the queue full. */
    Alarm alarm;
    Chains chains;
    Held slots[SLOTS];
} Batch;

/* ---- Sending -------------------------------------------------------------------------------- */

static char refusal_without_memory[] = "the driver failed";

static void note_refusal(Gathering *gathering) {
    char *why = strdup(ag_error_message());
    if (!atomic_compare_exchange_strong(&gathering->refusal, &(char *){NULL},
                                        why ? why : refusal_without_memory))
        free(why);
}

void gathering_free_refusal(Gathering *gathering) {
    if (gathering->refusal != refusal_without_memory)
        free(gathering->refusal);
}

/* Hands the driver what it lacks of the first `end` commands. */
static void send(Gatherer *gatherer, size_t end) {
    Batch *batch = gatherer->batch;
    if (batch->sent >= end)
        return;
    if (end == batch->count) /* first, so that the alarm has no reason to look meanwhile */
        atomic_store_explicit(&gatherer->deadline, 0, memory_order_relaxed);
    unsigned long long chains_before = batch->chains.chains_run;
    if (!gatherer->gathering->refusal &&
        chains_run(&batch->chains, batch->held + batch->sent, end - batch->sent))
        note_refusal(gatherer->gathering);
    if (batch->chains.chains_run != chains_before)
        gatherer->fruitless = gatherer->rests = 0;
    batch->sent = end;
}

static uint64_t hash_keys(Held *const *held, size_t count) {
    uint64_t hash = 0;
    for (size_t i = 0; i < count; i++)
        hash = hash_add(hash, held[i]->key);
    return hash;
}

static void add_merit(Batch *batch, int64_t amount) {
    int64_t merit = batch->merit + amount;
    batch->merit = merit < 0 ? 0 : merit > MOST_MERIT ? MOST_MERIT : merit;
}

/* Ends the batch after `length` commands. The others begin the next one. Returns whether it has
 * a chain. */
static bool cut(Gatherer *gatherer, size_t length, bool may_make_chain) {
    Batch *batch = gatherer->batch;
    send(gatherer, length);
    Review review = chains_review(&batch->chains, batch->held, length, may_make_chain);
    add_merit(batch, review.saving);
    if (review.deserves_chain) {
        send(gatherer, batch->count); /* They can't wait that long. */
        chains_add(&batch->chains, batch->held, length);
    }
    batch->count -= length;
    batch->sent -= length;
    for (size_t i = 0; i < batch->count; i++) {
        Held *spare = batch->held[i];
        batch->held[i] = batch->held[length + i];
        batch->held[length + i] = spare;
    }
    batch->keys_hash = hash_keys(batch->held, batch->count);
    return review.has_chain;
}

static void flush(Gatherer *gatherer, bool may_make_chain) {
    if (gatherer->batch->count)
        cut(gatherer, gatherer->batch->count, may_make_chain);
}

/* No call came to flush the burst's last commands before their deadline. */
static void flush_late(Gatherer *gatherer) {
    flush(gatherer, true);
    add_merit(gatherer->batch, -DELAY_COST);
}

/* For a call of the application's, which may itself have come late. */
static void flush_now(Gatherer *gatherer) {
    if (gatherer->batch->count && os_seconds() - gatherer->idle_since > HOLD_SECONDS)
        flush_late(gatherer);
    flush(gatherer, true);
}

/* The alarm's. It never waits for the mutex. */
static double serve(void *user, double now) {
    Gatherer *gatherer = user;
    double deadline = gatherer->deadline;
    if (deadline == 0 || deadline > now)
        return deadline == 0 ? INFINITY : deadline;
    if (!mutex_try_lock(&gatherer->mutex)) /* A call is under way, and may well send the batch. */
        return now + HOLD_SECONDS / 4;
    deadline = gatherer->deadline;
    bool is_due = deadline != 0 && deadline <= now;
    if (is_due)
        flush_late(gatherer);
    mutex_unlock(&gatherer->mutex);
    return is_due || deadline == 0 ? INFINITY : deadline;
}

/* Where to end a batch, in the second half of `limit`. The keys there decide, and not the count, so
 * a loop is cut at the same points in every round whatever its period, and needs few chains. */
static size_t find_cut(Held *const *held, size_t limit) {
    size_t best = limit;
    uint64_t highest = 0;
    for (size_t at = limit; at > limit / 2; at--) {
        uint64_t before = held[at - 1]->key;
        uint64_t rank = before == held[at]->key ? 0 : hash_add(hash_add(0, before), held[at]->key);
        if (rank > highest) {
            highest = rank;
            best = at;
        }
    }
    return best;
}

static uint64_t end_mark(uint64_t keys_hash, size_t limit) {
    return hash_add(keys_hash, limit);
}

/* A batch is whole at its limit. One that fills slowly ends at a lower one, before the alarm would
 * end it at any length. Returns whether it was cut. */
static bool cut_if_whole(Gatherer *gatherer, double now) {
    Batch *batch = gatherer->batch;
    size_t limit = batch->limit;
    uint64_t mark = end_mark(batch->keys_hash, limit);
    bool is_known = batch->count && batch->known_ends[mark % KNOWN_ENDS] == mark;
    if (LIKELY(!is_known && batch->count <= limit)) {
        if (now - batch->begun_at < HOLD_SECONDS * 0.7 || batch->sent == batch->count ||
            batch->count <= FIRST_LIMIT)
            return false;
        while (limit >= batch->count)
            limit /= 2;
    }
    size_t length = is_known ? batch->count : find_cut(batch->held, limit);
    mark = is_known ? mark : end_mark(hash_keys(batch->held, length), limit);
    bool has_chain = cut(gatherer, length, true);
    batch->known_ends[mark % KNOWN_ENDS] = has_chain ? mark : 0;
    batch->limit = has_chain ? smaller(2 * limit, LAST_LIMIT) : limit;
    return true;
}

/* ---- Taking a command ----------------------------------------------------------------------- */

/* The key's place, or an empty one. */
static uint64_t *find_proven(Batch *batch, uint64_t key) {
    size_t at = key % PROVEN_SLOTS;
    while (batch->proven[at] && batch->proven[at] != key)
        at = (at + 1) % PROVEN_SLOTS;
    return &batch->proven[at];
}

static void forget_proven(Batch *batch) {
    memset(batch->proven, 0, sizeof batch->proven);
    batch->proven_count = 0;
}

/* For a command that the driver has just taken. */
static bool prove(Gatherer *gatherer, const ag_plugin_command *command, uint64_t key) {
    Batch *batch = gatherer->batch;
    if (!gatherer->gathering->plugin->can_gather(gatherer->queue, command))
        return false;
    if (batch->proven_count++ == PROVEN_SLOTS / 2)
        forget_proven(batch);
    *find_proven(batch, key) = key;
    return true;
}

/* Small steps toward each sample find the median, which a first launch or a stall hardly moves. */
static ag_status run_timed(Gatherer *gatherer, const ag_plugin_command *command, double start) {
    ag_status status = plugin_run(gatherer->gathering->plugin, gatherer->queue, command, false);
    double usual = gatherer->driver_seconds;
    gatherer->idle_since = os_seconds();
    usual *= gatherer->idle_since - start > usual ? 1.06 : 0.94;
    gatherer->driver_seconds = usual < fastest_driver_seconds / 2 ? fastest_driver_seconds / 2
                               : usual > slowest_driver_seconds   ? slowest_driver_seconds
                                                                  : usual;
    return status;
}

/* The command is at the batch's end, and not yet counted. What is held is always the start of a
 * chain, so it never takes long to send. */
static bool may_hold(Gatherer *gatherer, double now) {
    Batch *batch = gatherer->batch;
    if (batch->merit < DELAY_COST)
        return false;
    if (batch->sent < batch->count) {
        if (LIKELY(chains_expect(&batch->chains, batch->held + batch->sent,
                                 batch->count - batch->sent + 1)))
            return true;
        send(gatherer, batch->count);
        now = os_seconds();
    }
    if (!chains_expect(&batch->chains, batch->held + batch->count, 1))
        return false;
    batch->begun_at = now;
    gatherer->deadline = now + HOLD_SECONDS;
    if (alarm_keeps_deadline(&batch->alarm))
        return true;
    gatherer->deadline = 0;
    return false;
}

/* Watching costs a few percent, so a queue that gains nothing is left alone most of the time. */
static void note_fruitless(Gatherer *gatherer) {
    if (++gatherer->fruitless < TRIAL)
        return;
    flush(gatherer, false);
    gatherer->rests += gatherer->rests < 3;
    gatherer->rest = TRIAL << gatherer->rests;
    gatherer->fruitless = 0;
}

/* Returns the new count. */
static size_t count_in(Batch *batch, uint64_t key) {
    batch->keys_hash = hash_add(batch->keys_hash, key);
    return ++batch->count;
}

static ag_status add_to_batch(Gatherer *gatherer, const ag_plugin_command *command, double now) {
    Batch *batch = gatherer->batch;
    uint64_t key = command_key(command);
    bool fits = held_set(batch->held[batch->count], command, key);
    bool is_proven = *find_proven(batch, key) != 0;
    if (LIKELY(fits && is_proven && may_hold(gatherer, now))) {
        gatherer->idle_since = now > batch->begun_at ? now : batch->begun_at;
        count_in(batch, key);
    } else {
        send(gatherer, batch->count);
        TRY(gathering_check(gatherer->gathering));
        TRY(run_timed(gatherer, command, now));
        if (fits && (is_proven || prove(gatherer, command, key)))
            batch->sent = count_in(batch, key);
        else
            flush(gatherer, true);
    }
    if (cut_if_whole(gatherer, now)) {
        batch->begun_at = gatherer->idle_since = os_seconds();
        if (batch->sent < batch->count)
            atomic_store_explicit(&gatherer->deadline, batch->begun_at + HOLD_SECONDS,
                                  memory_order_relaxed);
    }
    note_fruitless(gatherer);
    return gathering_check(gatherer->gathering);
}

/* With one CPU, the alarm's thread would have to wait for the application's. */
static void join(Gatherer *gatherer) {
    Gathering *gathering = gatherer->gathering;
    Batch *batch = gathering->is_wanted || os_cpu_count() > 1 ? calloc(1, sizeof *batch) : NULL;
    if (batch) {
        chains_open(&batch->chains, gathering->plugin, gathering->context, gatherer->queue);
        batch->alarm = (Alarm){serve, gatherer, HOLD_SECONDS};
        batch->limit = FIRST_LIMIT;
        for (size_t i = 0; i < SLOTS; i++)
            batch->held[i] = &batch->slots[i];
    }
    gatherer->batch = batch;
    gathering->has_members = true;
    for (size_t i = 0; batch && i < MOST_GATHERERS; i++)
        if (atomic_compare_exchange_strong(&gathering->members[i], &(Gatherer *){NULL}, gatherer))
            return;
    gatherer->batch = NULL;
    gatherer->rest = 8 * TRIAL;
    free(batch);
}

static ag_status end_burst(Gatherer *gatherer) {
    if (!gatherer->batch)
        return AG_OK;
    flush_now(gatherer);
    gatherer->batch->limit = FIRST_LIMIT;
    return gathering_check(gatherer->gathering);
}

/* The device is idle, so not even the clock is read until it has the command. */
static ag_status run_after_wait(Gatherer *gatherer, const ag_plugin_command *command) {
    atomic_store_explicit(&gatherer->follows_wait, false, memory_order_relaxed);
    TRY(end_burst(gatherer));
    ag_status status = plugin_run(gatherer->gathering->plugin, gatherer->queue, command, false);
    gatherer->idle_since = os_seconds();
    return status;
}

static ag_status take(Gatherer *gatherer, const ag_plugin_command *command) {
    const Batch *batch = gatherer->batch;
    if (gatherer->rest) {
        gatherer->rest--;
        TRY(gathering_check(gatherer->gathering));
        return plugin_run(gatherer->gathering->plugin, gatherer->queue, command, false);
    }
    if (atomic_load_explicit(&gatherer->follows_wait, memory_order_relaxed))
        return run_after_wait(gatherer, command);
    double now = os_seconds();
    if (UNLIKELY(gathering_is_paused(gatherer->gathering)))
        gatherer->rest = PAUSE;
    /* With commands held already, a short pause doesn't end the burst. */
    double longest_gap =
        batch && batch->sent < batch->count ? slowest_driver_seconds : gatherer->driver_seconds;
    if (now - gatherer->idle_since > longest_gap || gatherer->rest ||
        gatherer->driver_seconds < fastest_driver_seconds || gatherer->gathering->is_stopping) {
        TRY(end_burst(gatherer));
        return run_timed(gatherer, command, now);
    }
    if (UNLIKELY(!batch) && ++gatherer->fruitless >= FIRST_BURST)
        join(gatherer);
    return batch ? add_to_batch(gatherer, command, now) : run_timed(gatherer, command, now);
}

ag_status gatherer_run(Gatherer *gatherer, const ag_plugin_command *command) {
    mutex_lock(&gatherer->mutex);
    ag_status status = take(gatherer, command);
    mutex_unlock(&gatherer->mutex);
    return status;
}

ag_status gatherer_launch(Gatherer *gatherer, ag_plugin_kernel *kernel,
                          const ag_plugin_launch *launch) {
    mutex_lock(&gatherer->mutex);
    gatherer->launch.kernel = kernel;
    gatherer->launch.launch = launch;
    ag_status status = take(gatherer, &gatherer->launch);
    mutex_unlock(&gatherer->mutex);
    return status;
}

/* ---- Other calls ---------------------------------------------------------------------------- */

void gatherer_flush(Gatherer *gatherer) {
    mutex_lock(&gatherer->mutex);
    if (gatherer->batch)
        flush_now(gatherer);
    mutex_unlock(&gatherer->mutex);
}

void gatherer_forget(Gatherer *gatherer, const ag_plugin_kernel *kernel) {
    mutex_lock(&gatherer->mutex);
    flush(gatherer, false);
    chains_forget(&gatherer->batch->chains, kernel);
    if (kernel) /* A new one may get its address, and so its keys. */
        forget_proven(gatherer->batch);
    mutex_unlock(&gatherer->mutex);
}

void gatherer_add_counts(const Gatherer *gatherer, ag_batch_info *info) {
    const Chains *chains = &gatherer->batch->chains;
    info->commands += chains->commands_run;
    info->batches += chains->chains_run;
    info->graphs_made += chains->chains_made;
    info->graphs_kept += chains->count;
}

void gatherer_finish(Gatherer *gatherer) {
    gatherer_flush(gatherer);
    alarm_close(&gatherer->batch->alarm);
}

void gatherer_free(Gatherer *gatherer) {
    Batch *batch = gatherer->batch;
    chains_close(&batch->chains);
    free(batch);
}
