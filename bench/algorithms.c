/* The array algorithms beside CUB and Boost.Compute, which scripts/peers builds. */
#include "opencl/discovery.h"
#include "race.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

AG_DESCRIBE(Particle, AG_FIELD(position), AG_FIELD(mass), AG_FIELD(velocity), AG_FIELD(id));
AG_DESCRIBE(Box, AG_FIELD(low), AG_FIELD(high));

static const char *const task_names[] = {"sum", "scan", "sort", "struct-reduce"};

typedef struct Contest {
    Race race;
    ag_buffer all, input, output; /* the input is the start of `all` */
    bool commutes;
    const uint32_t *words; /* the input */
    uint32_t *results;
} Contest;

static ag_status call_ours(const Race *race) {
    const Contest *c = (const Contest *)race;
    ag_buffer input = c->input;
    switch (c->race.task) {
    case TASK_SUM: return ag_reduce(AG_FOLD(.input = input, .output = c->output, .op = AG_SUM));
    case TASK_SCAN:
        return ag_scan_inclusive(AG_FOLD(.input = input, .output = c->output, .op = AG_SUM));
    case TASK_SORT: return ag_sort(AG_SORT(.keys = input, .sorted_keys = c->output));
    default:
        return ag_reduce(AG_FOLD(
                .input = input, .output = c->output, .commutes = c->commutes,
                .map =
                    "Box box = {{x.position[0], x.position[1], x.position[2]}, {x.position[0], x.position[1], x.position[2]}}; return box;",
                .combine =
                    "for (int k = 0; k < 3; k++) { a.low[k] = fmin(a.low[k], b.low[k]); a.high[k] = fmax(a.high[k], b.high[k]); } return a;"));
    }
}

static float as_float(uint32_t word) {
    float value;
    memcpy(&value, &word, sizeof value);
    return value;
}

static bool bounds_are_right(const Contest *c) {
    bool is_right = true;
    uint32_t ends[2][3] = {
        {UINT32_MAX, UINT32_MAX, UINT32_MAX}}; /* Positive floats order as their bits. */
    for (size_t i = 0; i < c->race.count; i++) {
        for (size_t k = 0; k < 3; k++) {
            uint32_t word = c->words[8 * i + k];
            ends[0][k] = word < ends[0][k] ? word : ends[0][k];
            ends[1][k] = word > ends[1][k] ? word : ends[1][k];
        }
    }
    for (size_t k = 0; k < 6; k++)
        is_right &= c->results[k] == ends[k / 3][k % 3];
    return is_right;
}

static bool sum_is_right(const Contest *c) {
    double sum = 0;
    for (size_t i = 0; i < c->race.count; i++)
        sum += as_float(c->words[i]);
    return fabs(as_float(*c->results) - sum) < 1e-3 * sum;
}

static bool scan_is_right(const Contest *c) {
    uint32_t total = 0;
    bool holds = true;
    for (size_t i = 0; i < c->race.count; i++)
        holds &= c->results[i] == (total += c->words[i]);
    return holds;
}

/* A sorted output has the input's keys if the sums of their hashes agree. */
static bool sort_is_right(const Contest *c) {
    uint64_t total = 0;
    bool rises = true;
    for (size_t i = 0; i < c->race.count; i++) {
        total += mixed(c->words[i]) - mixed(c->results[i]);
        rises &= !i || c->results[i - 1] <= c->results[i];
    }
    return rises && !total;
}

static bool (*const checks[])(const Contest *) = {sum_is_right, scan_is_right, sort_is_right,
                                                  bounds_are_right};

static size_t outputs_of(Task task, size_t count) {
    return task == TASK_SCAN || task == TASK_SORT ? count : 1;
}

static void compete(const Bench *bench, Contest *c, const char *name, size_t count) {
    static const char *const units[] = {"GB/s", "GB/s", "Gkeys/s", "GB/s"};
    static const double work[] = {4, 8, 1, sizeof(Particle)};
    size_t outputs = outputs_of(c->race.task, count);
    size_t bytes = c->race.task == TASK_BOUNDS ? sizeof(Box) : outputs * sizeof(uint32_t);
    c->race.count = count;
    c->race.times = count < 1 << 24 ? 20 : c->race.task == TASK_SORT ? 1 : 8;
    require(ag_buffer_slice(c->all, 0, count, NULL, &c->input));
    for (size_t side = 0; side < SIDES; side++) {
        run_side(&c->race, side, 1);
        c->results[0] = c->results[outputs - 1] = UINT32_MAX;
        if (side == OURS)
            require(ag_buffer_read(c->output, 0, outputs, c->results));
        else
            c->race.peer->read(c->results, bytes);
        if (!checks[c->race.task](c))
            fail("%s: %s gives a wrong result", name,
                 side == OURS ? "anygpu" : c->race.peer->baselines[c->race.task]);
    }
    run_race(bench, &c->race, name, units[c->race.task], work[c->race.task]);
    require(ag_buffer_destroy(c->input));
}

/* The first row has the most elements. */
static void meet(const Bench *bench, Contest *c, void *device, const char *suffix, size_t most) {
    char name[64];
    c->race.peer->load(
        device, c->race.task, c->words, most * (c->race.task == TASK_BOUNDS ? sizeof(Particle) : 4),
        c->race.task == TASK_BOUNDS ? sizeof(Box) : 4 * outputs_of(c->race.task, most));
    snprintf(name, sizeof name, bench->power ? "%s%s-2^%d" : "%s%s", task_names[c->race.task],
             suffix, bench->power);
    compete(bench, c, name, most);
    for (int power = 22; power >= 16 && !*suffix && !bench->is_trial && !bench->power; power -= 6) {
        snprintf(name, sizeof name, "%s-2^%d", task_names[c->race.task], power);
        compete(bench, c, name, (size_t)1 << power);
    }
    c->commutes = c->race.task == TASK_BOUNDS && !bench->power;
    if (c->commutes)
        compete(bench, c, "struct-reduce-commutes", most);
    c->race.peer->unload();
}

/* Floats are from 1 to 2. */
static void randomise(uint32_t *words, size_t count, bool are_floats) {
    for (size_t i = 0; i < count; i++) {
        uint32_t word = (uint32_t)mixed((i + 1) * 0x9e3779b97f4a7c15);
        words[i] = are_floats ? word >> 9 | 0x3f800000 : word;
    }
}

void bench_algorithms(const Bench *bench) {
    const ag_device_info *device = bench->device;
    bool is_opencl = bench->runners[BARE] == &opencl_runner;
    const Peer *cub = starts_with(device->vendor, "NVIDIA") ? find_peer("cub") : NULL;
    const Peer *boost = is_opencl && !bench->power ? find_peer("boost") : NULL;
    size_t most = (size_t)1 << (bench->power ? bench->power : bench->is_trial ? 14 : 28);
    size_t structs = bench->power ? most : most / 4;
    uint32_t *words = (uint32_t *)allocate_floats(structs * sizeof(Particle) / sizeof *words);
    Contest c = {{call_ours}, .words = words, (uint32_t *)allocate_floats(most)};
    c.race.context = open_context(device);
    for (c.race.task = TASK_SUM; c.race.task <= TASK_BOUNDS && (cub || boost); c.race.task++) {
        if (!is_algorithm_wanted(bench, task_names[c.race.task]))
            continue;
        bool has_structs = c.race.task == TASK_BOUNDS;
        ag_type type = has_structs ? AG_TYPE(Particle) : c.race.task == TASK_SUM ? AG_F32 : AG_U32;
        size_t count = has_structs ? structs : most;
        randomise(words, count * ag_type_size(type) / 4, type != AG_U32);
        require(ag_buffer_create(c.race.context, type, count, words, &c.all));
        require(ag_buffer_create(c.race.context, has_structs ? AG_TYPE(Box) : type,
                                 outputs_of(c.race.task, count), NULL, &c.output));
        if ((c.race.peer = cub))
            meet(bench, &c, (void *)(uintptr_t)device->index, "", count);
        if ((c.race.peer = boost) && boost->baselines[c.race.task])
            meet(bench, &c, opencl_discover(&(size_t){0})[device->index].device, "-boost", count);
        require(ag_buffer_destroy(c.all));
        require(ag_buffer_destroy(c.output));
    }
    if (cub)
        bench_keyed_algorithms(bench, cub, c.race.context);
    require(ag_context_destroy(c.race.context));
    free(words);
    free(c.results);
}
