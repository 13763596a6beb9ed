/* Sorts of pairs, selections, histograms and runs beside CUB, whose output ours must equal. */
#include "base/os.h"
#include "compare.h"
#include "peers/peer.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef enum Density { ONLY, SPARSE, DENSE } Density;

typedef struct Row {
    const char *name;
    ag_type key;
    Task task;
    bool has_values, has_densities;
} Row;

static const Row rows[] = {{"sort-pairs", AG_U32, TASK_SORT_PAIRS, true},
                           {"sort-pairs-u64", AG_U64, TASK_SORT_WIDE_PAIRS, true},
                           {"sort-u64", AG_U64, TASK_SORT_WIDE},
                           {"sort-cells", AG_U32, TASK_SORT_CELLS, true},
                           {"select", AG_U32, TASK_SELECT, false, true},
                           {"argmax", AG_F32, TASK_ARGMAX, false, true},
                           {"histogram", AG_U32, TASK_HISTOGRAM, false, true},
                           {"reduce-by-key", AG_U32, TASK_REDUCE_BY_KEY, true, true},
                           {"unique", AG_U32, TASK_UNIQUE, false, true}};

typedef struct Contest {
    const Row *row;
    const Peer *peer;
    ag_context context;
    size_t count, times;
    ag_buffer keys, values, out_keys, out_values, out_count;
} Contest;

/* "Sparse" is a result from 1% of the elements, one bin for all, or a maximum that rarely changes.
 * "Dense" is one from 90%, all bins, or a maximum that keeps rising. */
static uint64_t key_at(Task task, Density density, size_t i, uint64_t before) {
    uint64_t word = mixed((i + 1) * 0x9e3779b97f4a7c15);
    bool is_hit = word % 100 < (density == DENSE ? 90 : 1);
    switch (task) {
    case TASK_SORT_CELLS: return word >> 48;
    case TASK_SELECT: return (word >> 33) * 2 + is_hit;
    case TASK_ARGMAX: return 0x3f800000 + (density == DENSE ? i : word >> 41);
    case TASK_HISTOGRAM: return density == DENSE ? word % HISTOGRAM_BINS : 7;
    case TASK_REDUCE_BY_KEY:
    case TASK_UNIQUE: return before + is_hit;
    default: return word;
    }
}

static ag_status call_ours(const Contest *c) {
    switch (c->row->task) {
    case TASK_SELECT: return ag_select(AG_SELECT(c->keys, c->out_keys, c->out_count, "x % 2"));
    case TASK_UNIQUE: return ag_unique(AG_SELECT(c->keys, c->out_keys, c->out_count));
    case TASK_ARGMAX: return ag_reduce(AG_FOLD(c->keys, c->out_count, AG_ARGMAX));
    case TASK_HISTOGRAM: return ag_histogram(AG_HISTOGRAM(c->keys, c->out_keys));
    case TASK_REDUCE_BY_KEY:
        return ag_reduce(AG_FOLD(c->values, c->out_values, AG_SUM, .keys = c->keys,
                                 .run_keys = c->out_keys, .count = c->out_count));
    default:
        return ag_sort(AG_SORT(c->keys, NULL, c->values, c->out_keys, c->out_values,
                               .key_bits = c->row->task == TASK_SORT_CELLS ? CELL_BITS : 0));
    }
}

static void run(const Contest *c, size_t side, size_t times) {
    if (side == BARE) {
        c->peer->run(c->count, times);
        return;
    }
    for (size_t i = 0; i < times; i++)
        require(call_ours(c));
    require(ag_context_wait(c->context));
}

static double time_side(const Runner *unused, size_t side, const void *user) {
    const Contest *c = user;
    (void)unused;
    run(c, side, 1);
    double start = os_seconds();
    run(c, side, c->times);
    return os_seconds() - start;
}

/* `host` has room for a KeyedLayout. */
static void load(Contest *c, const Bench *bench, Density density, char *host) {
    const Row *row = c->row;
    size_t size = ag_type_size(row->key);
    KeyedLayout layout = keyed_layout(c->count);
    uint64_t key = 0;
    for (size_t i = 0; i < c->count; i++) {
        key = key_at(row->task, density, i, key);
        memcpy(host + i * size, &key, size);
        memcpy(host + layout.values + i * sizeof(uint32_t), &(uint32_t){(uint32_t)i},
               sizeof(uint32_t));
    }
    c->peer->load((void *)(uintptr_t)bench->device->index, row->task, host, layout.count,
                  layout.bytes);
    require(ag_buffer_create(c->context, row->key, c->count, host, &c->keys));
    require(ag_buffer_create(c->context, row->key,
                             row->task == TASK_HISTOGRAM ? HISTOGRAM_BINS : c->count, NULL,
                             &c->out_keys));
    require(ag_buffer_create(c->context, AG_U64, 1, &(uint64_t){c->count}, &c->out_count));
    if (!row->has_values)
        return;
    require(ag_buffer_create(c->context, AG_U32, c->count, host + layout.values, &c->values));
    require(ag_buffer_create(c->context, AG_U32, c->count, NULL, &c->out_values));
}

static bool holds(ag_buffer buffer, uint64_t count, size_t size, const char *wanted) {
    char *seen = (char *)allocate_floats(count * size / sizeof(float) + 1);
    require(ag_buffer_read(buffer, 0, count, seen));
    bool is_equal = memcmp(seen, wanted, count * size) == 0;
    free(seen);
    return is_equal;
}

static bool agrees(const Contest *c, char *host) {
    Task task = c->row->task;
    KeyedLayout layout = keyed_layout(c->count);
    uint64_t count = task == TASK_HISTOGRAM ? HISTOGRAM_BINS : c->count;
    run(c, OURS, 1);
    run(c, BARE, 1);
    c->peer->read(host, layout.bytes);
    if (task >= TASK_SELECT && task != TASK_HISTOGRAM) {
        memcpy(&count, host + layout.count, sizeof count);
        if (!holds(c->out_count, 1, sizeof count, host + layout.count))
            return false;
    }
    return task == TASK_ARGMAX ||
           (holds(c->out_keys, count, ag_type_size(c->row->key), host) &&
            (!c->row->has_values ||
             holds(c->out_values, count, sizeof(uint32_t), host + layout.values)));
}

static double compete(const Bench *bench, Contest c, Density density, const char *name,
                      char *host) {
    load(&c, bench, density, host);
    if (!agrees(&c, host))
        fail("%s: anygpu and %s give different results", name, c.peer->baselines[c.row->task]);
    Figure figure = {name, c.peer->baselines[c.row->task], "Gitems/s",
                     1e-9 * (double)(c.count * c.times)};
    measure_calls(bench, &figure, time_side, &c, 9);
    const ag_buffer buffers[] = {c.keys, c.values, c.out_keys, c.out_values, c.out_count};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        require(ag_buffer_destroy(buffers[i]));
    c.peer->unload();
    return report(bench, &figure);
}

static void meet(const Bench *bench, Contest c, const char *name, char *host) {
    if (!c.row->has_densities) {
        compete(bench, c, ONLY, name, host);
        return;
    }
    char titles[2][80];
    snprintf(titles[0], sizeof titles[0], "%s-sparse", name);
    snprintf(titles[1], sizeof titles[1], "%s-dense", name);
    double sparse = compete(bench, c, SPARSE, titles[0], host);
    double dense = compete(bench, c, DENSE, titles[1], host);
    add_result(bench, name, c.peer->baselines[c.row->task],
               (double[]){fmin(sparse, dense), fmin(sparse, dense), fmax(sparse, dense)});
    text_add(bench->json, "}");
    fputs(", the lower\n", stderr);
}

void bench_keyed_algorithms(const Bench *bench, const Peer *cub, ag_context context) {
    int most = bench->power ? bench->power : bench->is_trial ? 14 : 26;
    char *host = (char *)allocate_floats(keyed_layout((size_t)1 << most).bytes / sizeof(float));
    for (const Row *row = rows; row < rows + COUNT_OF(rows); row++) {
        const int powers[] = {most, 22, 16};
        size_t sizes = bench->is_trial || bench->power ? 1 : COUNT_OF(powers);
        for (size_t i = 0; i < sizes && is_algorithm_wanted(bench, row->name); i++) {
            char name[64];
            snprintf(name, sizeof name, i || bench->power ? "%s-2^%d" : "%s", row->name, powers[i]);
            size_t times = powers[i] < 24 ? 20 : 4;
            meet(bench, (Contest){row, cub, context, (size_t)1 << powers[i], times}, name, host);
        }
    }
    free(host);
}
