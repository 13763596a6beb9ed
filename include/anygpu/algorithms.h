/* Array algorithms. Include <anygpu/anygpu.h> instead of this file.
 *
 * Each call checks its descriptor, queues a few steps and doesn't wait. A zero queue is the default
 * one, and a graph's recorder records them. They work on whole buffers; take a slice for a part.
 *
 * A snippet is OpenCL C: an expression, or statements with a `return`. It must only work out its
 * result, since it may run more than once for an element. The first call with some types and
 * snippets compiles them, and the context keeps the program. Errors name the snippet's member and
 * its line.
 */
#ifndef ANYGPU_ALGORITHMS_H
#define ANYGPU_ALGORITHMS_H

#include "anygpu.h"

/* A buffer, which snippets see as a global pointer, or a value. */
typedef struct ag_named {
    const char *name;
    ag_arg arg;
    ag_type type; /* a number's in the snippets; null for long, ulong or double */
} ag_named;

/* The descriptors with snippets share three members, each of which may be null. `with` lists what
 * the snippets may name, and `types` any structs beyond those of the buffers and values; both end
 * with a zeroed entry. `preamble` has functions and macros. */

typedef struct ag_map_desc {
    size_t struct_size;
    const char *code; /* statements, such as "y[i] += a * x[i]" */
    ag_queue queue;
    const ag_named *with;
    const char *preamble;
    const ag_type *types;
} ag_map_desc;

/* Runs the code for each index `i` of the first buffer. AG_ERROR_RANGE if it has `name[i]` for a
 * shorter one. */
AG_API ag_status ag_map(const ag_map_desc *desc);

/* On vectors and structs the first three work on each number apart. A NaN loses, as in fmin. */
typedef enum ag_operator {
    AG_SUM = 1,
    AG_MIN = 2,
    AG_MAX = 3,
    AG_ARGMIN = 4, /* the first index of the least number, as a u64 */
    AG_ARGMAX = 5
} ag_operator;

/* For ag_reduce and the scans. Terms have the output's type, to which numbers are converted. */
typedef struct ag_fold_desc {
    size_t struct_size;
    ag_buffer input, output;
    ag_operator op;      /* or else `combine` */
    const char *combine; /* joins the earlier term `a` with `b`, and is associative */
    const char *map;     /* null, or makes a term of the element `x` at index `i` */
    const void *initial; /* null, or a term that comes first; it is copied at the call */
    ag_type key_type;    /* what `map` gives AG_ARGMIN or AG_ARGMAX; null for its own type */
    bool commutes;       /* `combine` may take its terms in any order, which can be faster */
    bool is_repeatable;  /* a scan gives the same bits on every run */
    ag_queue queue;
    const ag_named *with;
    const char *preamble;
    const ag_type *types;

    /* Since 1.1. With `keys` or `segments`, each run of elements is folded apart from the others,
     * from `initial` on. A reduction then writes one element for each run. */
    ag_buffer keys;     /* one for each element; neighbours with the same key are a run */
    const char *same;   /* whether the key `a` and the next, `b`, are the same; null for == */
    ag_buffer run_keys; /* a reduction by keys: zero, or gets each run's first key */
    ag_buffer count;    /* a reduction by keys: as a selection's, for the runs */
    ag_buffer segments; /* the index at which each run starts, in order, and where the last ends */
} ag_fold_desc;

/* Writes the output's first element, with the same bits on every run on one device. With no input
 * that is `initial`, else the built-in operator's identity, else the call is AG_ERROR_INVALID. */
AG_API ag_status ag_reduce(const ag_fold_desc *desc);

/* The type of the numbers that `map` gives before they become terms, or with no `map` the input's.
 * It is null for what is not one number. A snippet's errors are left to the fold. With it a caller
 * can choose an output that cuts nothing off. This queues nothing, and needs no output or operator.
 */
AG_API ag_status ag_fold_map_type(const ag_fold_desc *desc, ag_type *type);

/* The output may be the input itself. An exclusive scan starts as a reduction of nothing does. */
AG_API ag_status ag_scan_inclusive(const ag_fold_desc *desc);
AG_API ag_status ag_scan_exclusive(const ag_fold_desc *desc);

typedef struct ag_select_desc {
    size_t struct_size;
    ag_buffer input, output;
    ag_buffer count;   /* of u64; gets how many there are, even past the output's room */
    const char *where; /* whether to keep the element `x` at index `i` */
    ag_queue queue;
    const ag_named *with;
    const char *preamble;
    const ag_type *types;
    const char *same; /* for ag_unique, as a fold's. Since 1.1. */
} ag_select_desc;

/* Copies the chosen elements, in order, for as long as the output has room. */
AG_API ag_status ag_select(const ag_select_desc *desc);

/* Selects the first of each run of neighbours that are the same. It takes no `where`. Since 1.1. */
AG_API ag_status ag_unique(const ag_select_desc *desc);

/* Copies the chosen elements and then all the others, each in order. Since 1.1. */
AG_API ag_status ag_partition(const ag_select_desc *desc);

typedef struct ag_sort_desc {
    size_t struct_size;
    ag_buffer keys;    /* numbers, or what has one at `field` */
    const char *field; /* such as "depth", "position.z" or "ranks[2]" */
    ag_buffer values;  /* zero, or as many of any type, which move with the keys */
    ag_buffer sorted_keys, sorted_values; /* each is zero to sort in place */
    bool descending;
    ag_queue queue;
    /* 0, or a promise that the keys are integers from 0 to below 2^key_bits, which saves passes.
     * Since 1.1, as is all that follows. */
    uint32_t key_bits;
} ag_sort_desc;

/* Equal keys keep their order. -0 equals +0, and NaNs come last in both directions. */
AG_API ag_status ag_sort(const ag_sort_desc *desc);

/* Writes the indices that would sort the keys, which stay as they are. It takes no values, and
 * `sorted_keys` is optional. Here and below, indices are integers of 32 or 64 bits. */
AG_API ag_status ag_argsort(const ag_sort_desc *desc, ag_buffer indices);

typedef struct ag_search_desc {
    size_t struct_size;
    ag_buffer sorted; /* by `field` and `descending`, as ag_sort leaves it */
    const char *field;
    ag_buffer wanted; /* keys, or elements like the sorted ones */
    ag_buffer output; /* an index for each of those */
    bool descending;
    bool after_equals;
    ag_queue queue;
} ag_search_desc;

/* Finds where each wanted key would go to keep the order: before those equal to it, or after. */
AG_API ag_status ag_search(const ag_search_desc *desc);

typedef struct ag_move_desc {
    size_t struct_size;
    ag_buffer input, indices, output;
    /* An index that is negative or too large moves nothing. This is zero, or a buffer of u64 that
     * gets how many were. */
    ag_buffer skipped;
    ag_queue queue;
} ag_move_desc;

/* output[i] = input[indices[i]] */
AG_API ag_status ag_gather(const ag_move_desc *desc);

/* output[indices[i]] = input[i]. Where indices repeat, any one wins; of an element of more than 4
 * bytes, each part may come from another. */
AG_API ag_status ag_scatter(const ag_move_desc *desc);

typedef struct ag_histogram_desc {
    size_t struct_size;
    ag_buffer input;
    ag_buffer output; /* a count for each bin, in integers of 32 or 64 bits */
    /* The bin of the element `x` at index `i`, as an integer. If it is null, the bins divide the
     * range below evenly, and the last has `highest` too. With neither, the element is the bin. */
    const char *bin;
    double lowest, highest;
    bool accumulates; /* adds to the output's counts */
    ag_queue queue;
    const ag_named *with;
    const char *preamble;
    const ag_type *types;
} ag_histogram_desc;

/* An element that is in no bin isn't counted. */
AG_API ag_status ag_histogram(const ag_histogram_desc *desc);

typedef enum ag_distribution {
    AG_UNIFORM =
        0,        /* from `low` to below `high`. With both 0, floats to below 1, or any integer. */
    AG_NORMAL = 1 /* floats with `mean` and `deviation`, where 0 stands for 1 */
} ag_distribution;

typedef struct ag_random_desc {
    size_t struct_size;
    ag_buffer output; /* of numbers or vectors */
    ag_distribution distribution;
    uint64_t seed, stream; /* each pair gives its own sequence */
    double low, high, mean, deviation;
    ag_queue queue;
} ag_random_desc;

/* Fills the output with the start of that sequence. Uniform numbers are the same on every device.
 */
AG_API ag_status ag_random(const ag_random_desc *desc);

#endif
