/* What reductions, scans and selections share: terms, their operator, and the size of a tile. */
#ifndef ALGORITHMS_FOLD_H
#define ALGORITHMS_FOLD_H

#include "algorithms/board.h"
#include "algorithms/source.h"

typedef enum Folding { REDUCES, SCANS_INCLUSIVELY, SCANS_EXCLUSIVELY, SELECTS } Folding;

/* What divides a fold's elements into runs. An operand that isn't given has no name. */
typedef struct Runs {
    Operand keys, segments;
    Operand firsts;  /* gets each run's first key */
    ag_buffer marks; /* for each MARK_SPACING elements, how many segments start before the first */
    bool reduces;    /* it is a scan that writes only each run's last result */
    ag_named own[MAX_SCOPE - MAX_NAMED + 1];
} Runs;

enum { MARK_SPACING = 1024 };

typedef struct Fold {
    Call call;
    Folding kind;
    ag_fold_desc desc;
    Operand input, output, selected; /* the last is a selection's count */
    Runs runs;
    bool counts;     /* it is a reduction that counts what `map` chooses */
    bool partitions; /* it is a selection that has its count already, and moves the others too */
    ag_type term;
    char *identity;    /* from malloc, where it stands in for the initial term */
    float widened[16]; /* the initial term, where the output is of halves */

    uint64_t value_bytes; /* of a term, with its index if the operator finds one */
    uint64_t part_bytes;  /* the same without what a run adds */
    uint64_t tile;        /* elements that a group takes at a time */
    uint64_t least_steps; /* tiles for each group that keep the scratch under 1% of the input */
    uint64_t whole;       /* the count, or 0 if the buffers are not aligned for packs */
    bool has_board;
    bool looks_back; /* it is a scan that reads its input once */
    bool lines_up;   /* and then it gathers its results in local memory: see one_pass.cl */
    bool goes_on;    /* and then each group may take tile after tile */
} Fold;

/* Checks the descriptor, whose buffers have been taken, and builds the kernels. */
ag_status fold_build(Fold *fold);

/* fold_sizes.c: chooses the method and its sizes, and tells the source. */
void fold_choose_sizes(Fold *fold);

/* runs.c: takes and checks the descriptor's keys or segments, if it has any. */
ag_status runs_take(Fold *fold);

/* Lists what the kernels need of them. `first` is the initial term, or null. */
const ag_named *runs_scope(Fold *fold, const void *first);

ag_status runs_add_source(Fold *fold);

/* Queues what comes before the scan. */
ag_status runs_prepare(const Fold *fold);

/* What counts elements, or runs. */
static inline ag_type place_type(const Fold *fold) {
    return fold->input.count >= UINT32_MAX ? AG_U64 : AG_U32;
}

/* Whether the terms start afresh in each run. A selection only looks at its keys. */
static inline bool has_runs(const Fold *fold) {
    return fold->kind != SELECTS && (fold->runs.keys.name || fold->runs.segments.name);
}

static inline bool reduces_by_key(const Fold *fold) {
    return fold->runs.reduces && fold->runs.keys.name;
}

/* ag_fold_map_type, for a descriptor that has been read. */
ag_status fold_map_type(const ag_fold_desc *desc, ag_type *type);

/* reduce_runs.cl has a head past the end. */
static inline uint64_t places_past_end(const Fold *fold) {
    return fold->lines_up && reduces_by_key(fold);
}

/* The kernels of a reduction, and of a scan. */
enum { REDUCE_INPUT, REDUCE_TOTALS };
enum { SCAN_INPUT, SCAN_REDUCE_INPUT, SCAN_TOTALS };

static inline bool finds_index(const Fold *fold) {
    return fold->desc.op == AG_ARGMIN || fold->desc.op == AG_ARGMAX;
}

#endif
