/* One queue's cache of chains. A chain is a driver's graph for a sequence of keys, and runs any
 * commands that have those keys once its nodes have their arguments.
 *
 * Making a chain takes as long as launching its commands several times. So a sequence gets one only
 * once it has come a few times, and only out of time that the cache has earned.
 *
 * The driver takes about twice as long to update and launch the graph that it has just launched. So
 * a chain that follows itself gets a twin, and the two take turns. */
#ifndef CORE_GATHERING_CHAINS_H
#define CORE_GATHERING_CHAINS_H

#include "core/gathering/held.h"

#include <stdatomic.h>

enum { MOST_CHAINS = 128, SHORTEST_CHAIN = 2, LONGEST_CHAIN = 32, MOST_WANTS = 256 };

/* Costs are estimates of the host's time, in which one plain launch counts this much. */
enum { LAUNCH_COST = 10 };

/* A sequence that has no chain of its own, and how often it has come. */
typedef struct Want {
    uint64_t hash;
    unsigned sightings;
} Want;

typedef struct Chains {
    const ag_plugin *plugin;
    ag_plugin_context *context;
    ag_plugin_queue *queue;
    /* For ag_batch_inspect, from any thread. */
    atomic_ullong commands_run, chains_run, chains_made;
    atomic_size_t count;

    uint64_t first_keys[MOST_CHAINS]; /* beside `all`, for a quick search */
    struct Chain *all[MOST_CHAINS];
    const struct Chain *expected; /* the last that chains_expect found, or null */
    bool has_repeated;            /* a chain has followed itself since the last review */
    int64_t credit;               /* what it may spend on new chains */
    Want wants[MOST_WANTS];
} Chains;

/* For a zeroed cache. */
void chains_open(Chains *chains, const ag_plugin *plugin, ag_plugin_context *context,
                 ag_plugin_queue *queue);
void chains_close(Chains *chains);

/* Whether a chain begins with these commands. Between two calls of chains_run, each call must have
 * either one command, or those of the call before and one more. */
bool chains_expect(Chains *chains, Held *const *held, size_t count);

/* Hands the commands to the driver in order: through the longest chains that fit, and the rest one
 * by one. It stops at the first one that the driver refuses. */
ag_status chains_run(Chains *chains, Held *const *held, size_t count);

typedef struct Review {
    int64_t saving;      /* of chains_run over plain launches */
    bool has_chain;      /* of its own */
    bool deserves_chain; /* so call chains_add */
} Review;

/* Takes note of a sequence that has run, in whatever way. */
Review chains_review(Chains *chains, Held *const *held, size_t count, bool may_make_chain);

/* It may take a millisecond. After a failure there is just no such chain. */
void chains_add(Chains *chains, Held *const *held, size_t count);

/* Drops the chains that launch this kernel or, for null, those that copy or fill. */
void chains_forget(Chains *chains, const ag_plugin_kernel *kernel);

#endif
