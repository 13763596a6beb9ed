/* The array algorithms beside CUB and Boost.Compute, which scripts/peers builds. */
#include "base/os.h"
#include "compare.h"
#include "opencl/discovery.h"
#include "peers/peer.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

AG_DESCRIBE(Particle, AG_FIELD(position), AG_FIELD(mass), AG_FIELD(velocity), AG_FIELD(id));
AG_DESCRIBE(Box, AG_FIELD(low), AG_FIELD(high));

static const char *const task_names[] = {"sum", "scan", "sort", "struct-reduce"};

typedef struct Contest {
    Task task;
    const Peer *peer;
    ag_context context;
    ag_buffer input, output;
    size_t count, times;
    bool commutes;
    const uint32_t *words; /* the input */
    uint32_t *results;
} Contest;

static const Peer *find_peer(const char *name) {
    Text path = {0};
    const Peer *peer = NULL;
    os_library_folder(ag_version(), &path);
    text_printf(&path, "/peers/%s.so", name);
    Text why = {0};
    void *library = os_library_open(text_string(&path), &why);
    if (!library || !os_library_bind(library, "peer", &peer))
        fprintf(stderr, "Skipped the comparisons with %s, which scripts/peers builds: %s\n", name,
                text_string(&why));
    text_free(&path);
    text_free(&why);
    return peer;
}

/* A row with another size or baseline stands for the plain one, but sort-pairs is not sort. */
bool is_algorithm_wanted(const Bench *bench, const char *row) {
    for (char *const *name = bench->names; *name; name++) {
        const char *rest = starts_with(*name, row) ? *name + strlen(row) : NULL;
        if (equal(*name, "algorithms") ||
            (rest && (!*rest || is_one_of(rest, "-2^22 -2^16 -boost -commutes"))))
            return true;
    }
    return !*bench->names;
}

static ag_status call_ours(const Contest *c, ag_buffer input) {
    switch (c->task) {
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

static void run(const Contest *c, size_t side, size_t times) {
    ag_buffer input;
    if (side == BARE) {
        c->peer->run(c->count, times);
        return;
    }
    require(ag_buffer_slice(c->input, 0, c->count, NULL, &input));
    for (size_t i = 0; i < times; i++)
        require(call_ours(c, input));
    require(ag_context_wait(c->context));
    require(ag_buffer_destroy(input));
}

static double time_side(const Runner *unused, size_t side, const void *user) {
    const Contest *c = user;
    (void)unused;
    run(c, side, 1);
    double start = os_seconds();
    run(c, side, c->times);
    return os_seconds() - start;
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
    for (size_t i = 0; i < c->count; i++) {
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

/* A sorted output has the input's keys if the sums of their hashes agree. */
static bool is_right(const Contest *c) {
    double sum = 0;
    uint64_t total = 0;
    bool holds = true;
    for (size_t i = 0; i < c->count && c->task == TASK_SUM; i++)
        sum += as_float(c->words[i]);
    for (size_t i = 0; i < c->count && c->task == TASK_SCAN; i++)
        holds &= c->results[i] == (uint32_t)(total += c->words[i]);
    for (size_t i = 0; i < c->count && c->task == TASK_SORT; i++) {
        total += mixed(c->words[i]) - mixed(c->results[i]);
        holds &= !i || c->results[i - 1] <= c->results[i];
    }
    return c->task == TASK_SUM      ? fabs(as_float(*c->results) - sum) < 1e-3 * sum
           : c->task == TASK_BOUNDS ? bounds_are_right(c)
                                    : holds && (c->task == TASK_SCAN || !total);
}

static size_t outputs_of(Task task, size_t count) {
    return task == TASK_SCAN || task == TASK_SORT ? count : 1;
}

static void compete(const Bench *bench, Contest *c, const char *name, size_t count) {
    static const char *const units[] = {"GB/s", "GB/s", "Gkeys/s", "GB/s"};
    static const double work[] = {4, 8, 1, sizeof(Particle)};
    size_t outputs = outputs_of(c->task, count);
    size_t bytes = c->task == TASK_BOUNDS ? sizeof(Box) : outputs * sizeof(uint32_t);
    c->count = count;
    c->times = count < 1 << 24 ? 20 : c->task == TASK_SORT ? 1 : 8;
    for (size_t side = 0; side < SIDES; side++) {
        run(c, side, 1);
        c->results[0] = c->results[outputs - 1] = UINT32_MAX;
        if (side == OURS)
            require(ag_buffer_read(c->output, 0, outputs, c->results));
        else
            c->peer->read(c->results, bytes);
        if (!is_right(c))
            fail("%s: %s gives a wrong result", name,
                 side == OURS ? "anygpu" : c->peer->baselines[c->task]);
    }
    Figure figure = {name, c->peer->baselines[c->task], units[c->task],
                     1e-9 * work[c->task] * (double)(count * c->times)};
    measure_calls(bench, &figure, time_side, c, 9);
    report(bench, &figure);
}

/* The first row has the most elements. */
static void meet(const Bench *bench, Contest *c, void *device, const char *suffix, size_t most) {
    char name[64];
    c->peer->load(device, c->task, c->words, most * (c->task == TASK_BOUNDS ? sizeof(Particle) : 4),
                  c->task == TASK_BOUNDS ? sizeof(Box) : 4 * outputs_of(c->task, most));
    snprintf(name, sizeof name, bench->power ? "%s%s-2^%d" : "%s%s", task_names[c->task], suffix,
             bench->power);
    compete(bench, c, name, most);
    for (int power = 22; power >= 16 && !*suffix && !bench->is_trial && !bench->power; power -= 6) {
        snprintf(name, sizeof name, "%s-2^%d", task_names[c->task], power);
        compete(bench, c, name, (size_t)1 << power);
    }
    c->commutes = c->task == TASK_BOUNDS && !bench->power;
    if (c->commutes)
        compete(bench, c, "struct-reduce-commutes", most);
    c->peer->unload();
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
    Contest c = {.words = words, (uint32_t *)allocate_floats(most)};
    c.context = open_context(device);
    for (c.task = TASK_SUM; c.task <= TASK_BOUNDS && (cub || boost); c.task++) {
        if (!is_algorithm_wanted(bench, task_names[c.task]))
            continue;
        bool has_structs = c.task == TASK_BOUNDS;
        ag_type type = has_structs ? AG_TYPE(Particle) : c.task == TASK_SUM ? AG_F32 : AG_U32;
        size_t count = has_structs ? structs : most;
        randomise(words, count * ag_type_size(type) / 4, type != AG_U32);
        require(ag_buffer_create(c.context, type, count, words, &c.input));
        require(ag_buffer_create(c.context, has_structs ? AG_TYPE(Box) : type,
                                 outputs_of(c.task, count), NULL, &c.output));
        if ((c.peer = cub))
            meet(bench, &c, (void *)(uintptr_t)device->index, "", count);
        if ((c.peer = boost) && boost->baselines[c.task])
            meet(bench, &c, opencl_discover(&(size_t){0})[device->index].device, "-boost", count);
        require(ag_buffer_destroy(c.input));
        require(ag_buffer_destroy(c.output));
    }
    if (cub)
        bench_keyed_algorithms(bench, cub, c.context);
    require(ag_context_destroy(c.context));
    free(words);
    free(c.results);
}
