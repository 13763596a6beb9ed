#include "core/gathering/chains.h"

#include <stdlib.h>
#include <string.h>

enum {
    CHAIN_COST = 8,   /* to submit one */
    NODE_COST = 1,    /* to give a node new arguments */
    RESIZE_COST = 4,  /* on top of that, for another grid */
    MAKING_COST = 30, /* for each node */
    /* The cache starts with enough for some ten chains. Then it earns half of what chains save, and
     * one part in 80 of the time of plain launches, which bounds what it can lose. */
    FIRST_CREDIT = 512 * MAKING_COST,
    MOST_CREDIT = 4096 * MAKING_COST,
    LAUNCHES_PER_CREDIT = 8,
    SIGHTINGS_FOR_CHAIN = 3
};

/* What one node of the graph holds now. */
typedef struct Link {
    uint64_t key, extent;
    const ag_plugin_kernel *kernel;
    size_t content_bytes;
    char *content;
} Link;

typedef struct Chain {
    ag_plugin_graph *graph;
    uint64_t last_use; /* by the count of chains_run */
    size_t length;
    Link links[]; /* and then their contents */
} Chain;

void chains_open(Chains *chains, const ag_plugin *plugin, ag_plugin_context *context,
                 ag_plugin_queue *queue) {
    chains->plugin = plugin;
    chains->context = context;
    chains->queue = queue;
    chains->credit = FIRST_CREDIT;
}

static void drop(Chains *chains, size_t index) {
    chains->plugin->graph_destroy(chains->all[index]->graph);
    free(chains->all[index]);
    chains->expected = NULL;
    size_t last = --chains->count;
    chains->all[index] = chains->all[last];
    chains->first_keys[index] = chains->first_keys[last];
}

void chains_close(Chains *chains) {
    while (chains->count)
        drop(chains, 0);
}

static bool uses(const Chain *chain, const ag_plugin_kernel *kernel) {
    for (size_t i = 0; i < chain->length; i++)
        if (chain->links[i].kernel == kernel)
            return true;
    return false;
}

void chains_forget(Chains *chains, const ag_plugin_kernel *kernel) {
    for (size_t i = chains->count; i--;)
        if (uses(chains->all[i], kernel))
            drop(chains, i);
}

/* ---- Finding -------------------------------------------------------------------------------- */

/* A chain for the first commands of a sequence. With none, the length is 0. */
typedef struct Fit {
    size_t index, length;
    size_t resizes; /* nodes that would get another extent */
} Fit;

static Fit try_chain(const Chain *chain, size_t index, Held *const *held) {
    Fit fit = {index, chain->length};
    for (size_t i = 0; i < chain->length; i++) {
        const Link *link = &chain->links[i];
        if (link->key != held[i]->key || link->kernel != held[i]->command.kernel ||
            link->content_bytes != held[i]->content_bytes)
            return (Fit){0};
        fit.resizes += link->extent != held[i]->extent;
    }
    return fit;
}

/* `fit` is a chain's. Of twins, the one that has rested longer wins. */
static bool is_better(const Chains *chains, Fit fit, Fit best) {
    if (fit.length != best.length)
        return fit.length > best.length;
    if (fit.resizes != best.resizes)
        return fit.resizes < best.resizes;
    return chains->all[fit.index]->last_use < chains->all[best.index]->last_use;
}

static Fit find_best(const Chains *chains, Held *const *held, size_t count) {
    Fit best = {0};
    for (size_t i = 0, end = count < SHORTEST_CHAIN ? 0 : chains->count; i < end; i++) {
        if (chains->first_keys[i] != held[0]->key)
            continue;
        const Chain *chain = chains->all[i];
        Fit fit = chain->length <= count && chain->length >= best.length ? try_chain(chain, i, held)
                                                                         : (Fit){0};
        if (fit.length && is_better(chains, fit, best))
            best = fit;
    }
    return best;
}

static bool begins_with(const Chain *chain, Held *const *held, size_t count) {
    size_t i = 0;
    while (i < count && chain->links[i].key == held[i]->key)
        i++;
    return i == count;
}

bool chains_expect(Chains *chains, Held *const *held, size_t count) {
    const Chain *found = chains->expected;
    if (found && count > 1 && count <= found->length &&
        found->links[count - 1].key == held[count - 1]->key)
        return true;
    found = NULL;
    for (size_t i = 0, end = chains->count; i < end; i++)
        if (chains->first_keys[i] == held[0]->key &&
            chains->all[i]->length >= (found ? found->length + 1 : count) &&
            begins_with(chains->all[i], held, count))
            found = chains->all[i];
    chains->expected = found;
    return found != NULL;
}

/* ---- Running -------------------------------------------------------------------------------- */

static void set_link(Link *link, const Held *held) {
    link->extent = held->extent;
    memcpy(link->content, held->content, link->content_bytes);
}

/* After a failure none of the commands has run, and the chain is gone. */
static bool run_chain(Chains *chains, size_t index, Held *const *held) {
    Chain *chain = chains->all[index];
    const ag_plugin_command *changes[LONGEST_CHAIN];
    for (size_t i = 0; i < chain->length; i++) {
        Link *link = &chain->links[i];
        bool differs = memcmp(link->content, held[i]->content, link->content_bytes) != 0;
        changes[i] = differs ? &held[i]->command : NULL;
        chains->has_repeated |= differs && chain->last_use == chains->chains_run;
        if (differs)
            set_link(link, held[i]);
    }
    if (chains->plugin->graph_rerun(chains->queue, chain->graph, changes)) {
        drop(chains, index);
        return false;
    }
    chain->last_use = ++chains->chains_run;
    chains->commands_run += chain->length;
    chains->credit += (int64_t)chain->length * (LAUNCH_COST - NODE_COST) / 2 - CHAIN_COST / 2;
    return true;
}

ag_status chains_run(Chains *chains, Held *const *held, size_t count) {
    ag_status status = AG_OK;
    chains->expected = NULL;
    for (size_t at = 0; at < count && !status;) {
        Fit fit = find_best(chains, held + at, count - at);
        if (fit.length && run_chain(chains, fit.index, held + at))
            at += fit.length;
        else
            status = plugin_run(chains->plugin, chains->queue, &held[at++]->command, false);
    }
    return status;
}

/* ---- Learning ------------------------------------------------------------------------------- */

static int64_t cost_of(Fit fit) {
    return fit.length ? (int64_t)(CHAIN_COST + fit.length * NODE_COST + fit.resizes * RESIZE_COST)
                      : LAUNCH_COST;
}

/* A sequence whose keys have a chain may still want one for its own grids. */
static Want *want_for(Chains *chains, Held *const *held, size_t count, bool has_chain) {
    uint64_t hash = 0;
    for (size_t i = 0; i < count; i++)
        hash = hash_add(hash, held[i]->key + (has_chain ? held[i]->extent : 0));
    Want *one = &chains->wants[hash % MOST_WANTS];
    Want *other = &chains->wants[(hash >> 32) % MOST_WANTS];
    Want *want = one->hash == hash || (other->hash != hash && one->sightings <= other->sightings)
                     ? one
                     : other;
    if (want->hash != hash)
        *want = (Want){hash};
    return want;
}

Review chains_review(Chains *chains, Held *const *held, size_t count, bool may_make_chain) {
    int64_t cost = 0;
    bool has_chain = false;
    for (size_t at = 0; at < count;) {
        Fit fit = find_best(chains, held + at, count - at);
        has_chain |= fit.length == count;
        cost += cost_of(fit);
        at += fit.length ? fit.length : 1;
    }
    Review review = {(int64_t)count * LAUNCH_COST - cost, has_chain};
    int64_t credit = chains->credit + (int64_t)count / LAUNCHES_PER_CREDIT;
    chains->credit = credit < MOST_CREDIT ? credit : MOST_CREDIT;
    int64_t waste = cost - cost_of((Fit){.length = count});
    bool wants_twin = chains->has_repeated;
    chains->has_repeated = false;
    if (count < SHORTEST_CHAIN || (waste <= 0 && !wants_twin))
        return review;

    Want *want = want_for(chains, held, count, has_chain);
    int64_t price = (int64_t)count * MAKING_COST;
    want->sightings += want->sightings < SIGHTINGS_FOR_CHAIN;
    review.deserves_chain =
        may_make_chain && want->sightings == SIGHTINGS_FOR_CHAIN && chains->credit >= price;
    if (review.deserves_chain) {
        chains->credit -= price;
        *want = (Want){0};
    }
    return review;
}

static size_t least_recently_used(const Chains *chains) {
    size_t oldest = 0;
    for (size_t i = 1; i < chains->count; i++)
        if (chains->all[i]->last_use < chains->all[oldest]->last_use)
            oldest = i;
    return oldest;
}

void chains_add(Chains *chains, Held *const *held, size_t count) {
    const ag_plugin_command *commands[LONGEST_CHAIN];
    size_t bytes = sizeof(Chain) + count * sizeof(Link);
    for (size_t i = 0; i < count; i++) {
        commands[i] = &held[i]->command;
        bytes += held[i]->content_bytes;
    }
    const ag_plugin *plugin = chains->plugin;
    __typeof__(plugin->graph_create) create =
        plugin->batch_graph_create ? plugin->batch_graph_create : plugin->graph_create;
    Chain *chain = malloc(bytes);
    if (!chain || create(chains->context, commands, count, &chain->graph)) {
        free(chain);
        return;
    }
    chain->length = count;
    chain->last_use = chains->chains_run;
    char *content = (char *)(chain->links + count);
    for (size_t i = 0; i < count; content += held[i++]->content_bytes) {
        chain->links[i] = (Link){held[i]->key, .kernel = held[i]->command.kernel,
                                 held[i]->content_bytes, content};
        set_link(&chain->links[i], held[i]);
    }
    if (chains->count == MOST_CHAINS)
        drop(chains, least_recently_used(chains));
    chains->first_keys[chains->count] = held[0]->key;
    chains->all[chains->count++] = chain;
    chains->chains_made++;
}
