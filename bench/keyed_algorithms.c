/* Sorts of pairs, selections, histograms and runs beside CUB, whose output ours must equal. */
#include "race.h"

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

/* Each has room for the largest KeyedLayout. Touching fresh memory takes longer than the races. */
typedef struct HostArrays {
    char *input, *theirs, *ours;
} HostArrays;

typedef struct Contest {
    Race race;
    const Row *row;
    HostArrays host;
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

static ag_status call_ours(const Race *race) {
    const Contest *c = (const Contest *)race;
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

static void make_input(const Contest *c, Density density) {
    const size_t count = c->race.count;
    const Task task = c->race.task;
    const bool is_wide = c->row->key == AG_U64;
    uint64_t *wide_keys = (void *)c->host.input;
    uint32_t *keys = (void *)c->host.input;
    uint32_t *values = (void *)(c->host.input + keyed_layout(count).values);
    uint64_t key = 0;
    for (size_t i = 0; i < count; i++) {
        key = key_at(task, density, i, key);
        if (is_wide)
            wide_keys[i] = key;
        else
            keys[i] = (uint32_t)key;
    }
    for (size_t i = 0; i < count && c->row->has_values; i++)
        values[i] = (uint32_t)i;
}

static void load(Contest *c, const Bench *bench) {
    const Row *row = c->row;
    const char *host = c->host.input;
    KeyedLayout layout = keyed_layout(c->race.count);
    c->race.peer->load((void *)(uintptr_t)bench->device->index, row->task, host, layout.count,
                       layout.bytes);
    require(ag_buffer_create(c->race.context, row->key, c->race.count, host, &c->keys));
    require(ag_buffer_create(c->race.context, row->key,
                             row->task == TASK_HISTOGRAM ? HISTOGRAM_BINS : c->race.count, NULL,
                             &c->out_keys));
    require(
        ag_buffer_create(c->race.context, AG_U64, 1, &(uint64_t){c->race.count}, &c->out_count));
    if (!row->has_values)
        return;
    require(
        ag_buffer_create(c->race.context, AG_U32, c->race.count, host + layout.values, &c->values));
    require(ag_buffer_create(c->race.context, AG_U32, c->race.count, NULL, &c->out_values));
}

/* Whether the buffer starts with what the peer's output has at that offset. */
static bool holds(const Contest *c, ag_buffer buffer, uint64_t count, size_t size, size_t offset) {
    require(ag_buffer_read(buffer, 0, count, c->host.ours));
    return memcmp(c->host.ours, c->host.theirs + offset, count * size) == 0;
}

static bool agrees(const Contest *c) {
    Task task = c->race.task;
    KeyedLayout layout = keyed_layout(c->race.count);
    uint64_t count = task == TASK_HISTOGRAM ? HISTOGRAM_BINS : c->race.count;
    run_side(&c->race, OURS, 1);
    run_side(&c->race, BARE, 1);
    c->race.peer->read(c->host.theirs, layout.bytes);
    if (task >= TASK_SELECT && task != TASK_HISTOGRAM) {
        memcpy(&count, c->host.theirs + layout.count, sizeof count);
        if (!holds(c, c->out_count, 1, sizeof count, layout.count))
            return false;
    }
    return task == TASK_ARGMAX || (holds(c, c->out_keys, count, ag_type_size(c->row->key), 0) &&
                                   (!c->row->has_values || holds(c, c->out_values, count,
                                                                 sizeof(uint32_t), layout.values)));
}

static double compete(const Bench *bench, Contest c, Density density, const char *name) {
    make_input(&c, density);
    load(&c, bench);
    if (!agrees(&c))
        fail("%s: anygpu and %s give different results", name, c.race.peer->baselines[c.race.task]);
    double ratio = run_race(bench, &c.race, name, "Gitems/s", 1);
    const ag_buffer buffers[] = {c.keys, c.values, c.out_keys, c.out_values, c.out_count};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        require(ag_buffer_destroy(buffers[i]));
    c.race.peer->unload();
    return ratio;
}

static void meet(const Bench *bench, Contest c, const char *name) {
    if (!c.row->has_densities) {
        compete(bench, c, ONLY, name);
        return;
    }
    char titles[2][80];
    snprintf(titles[0], sizeof titles[0], "%s-sparse", name);
    snprintf(titles[1], sizeof titles[1], "%s-dense", name);
    double sparse = compete(bench, c, SPARSE, titles[0]);
    double dense = compete(bench, c, DENSE, titles[1]);
    add_result(bench, name, c.race.peer->baselines[c.row->task],
               (double[]){fmin(sparse, dense), fmin(sparse, dense), fmax(sparse, dense)});
    text_add(bench->json, "}");
    fputs(", the lower\n", stderr);
}

void bench_keyed_algorithms(const Bench *bench, const Peer *cub, ag_context context) {
    int most = bench->power ? bench->power : bench->is_trial ? 14 : 26;
    size_t floats = keyed_layout((size_t)1 << most).bytes / sizeof(float);
    const HostArrays host = {(char *)allocate_floats(floats), (char *)allocate_floats(floats),
                             (char *)allocate_floats(floats)};
    for (const Row *row = rows; row < rows + COUNT_OF(rows); row++) {
        const int powers[] = {most, 22, 16};
        size_t sizes = bench->is_trial || bench->power ? 1 : COUNT_OF(powers);
        for (size_t i = 0; i < sizes && is_algorithm_wanted(bench, row->name); i++) {
            char name[64];
            snprintf(name, sizeof name, i || bench->power ? "%s-2^%d" : "%s", row->name, powers[i]);
            size_t times = powers[i] < 24 ? 20 : 4;
            Race race = {call_ours, cub, row->task, context, (size_t)1 << powers[i], times};
            meet(bench, (Contest){race, row, host}, name);
        }
    }
    free(host.input);
    free(host.theirs);
    free(host.ours);
}
