/* Times one of the array algorithms beside a peer's. */
#ifndef BENCH_RACE_H
#define BENCH_RACE_H

#include "compare.h"
#include "peers/peer.h"

typedef struct Race Race;
struct Race {
    ag_status (*call_ours)(const Race *race); /* it may be the first member of a larger struct */
    const Peer *peer;                         /* which has been loaded */
    Task task;
    ag_context context;
    size_t count; /* of elements */
    size_t times; /* in a series */
};

/* Null, with a message, if scripts/peers hasn't built it. */
const Peer *find_peer(const char *name);

bool is_algorithm_wanted(const Bench *bench, const char *row);

/* Runs that side so many times, and waits. */
void run_side(const Race *race, size_t side, size_t times);

/* Measures and reports a row, and returns its ratio. `work` is for one element. */
double run_race(const Bench *bench, const Race *race, const char *name, const char *unit,
                double work);

/* keyed_algorithms.c */
void bench_keyed_algorithms(const Bench *bench, const Peer *cub, ag_context context);

#endif
