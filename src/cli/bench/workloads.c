#include "cli/bench/workloads.h"

#include "base/text.h"

#include <math.h>

enum { COUNTERS = 65536, KI = 1 << 10, MI = 1 << 20 };

uint32_t seed_of(size_t input) {
    return (uint32_t)input << 31;
}

float input_at(size_t input, uint64_t index) {
    uint32_t hash = ((uint32_t)index + seed_of(input)) * 2654435761U;
    return (float)((hash ^ hash >> 15) * 2246822519U >> 24) / 256;
}

static double first_input(const Job *job, uint64_t index) {
    (void)job;
    return input_at(0, index);
}

static Job launch_job(uint64_t items) {
    return (Job){items, {0}, items, 7};
}

static double launch_result(const Job *job, uint64_t index) {
    (void)index;
    return job->n;
}

static Job copy_job(uint64_t bytes) {
    return (Job){0, {bytes / 4}, bytes / 4, 0, (double)bytes};
}

static Job read_job(uint64_t bytes) {
    return (Job){bytes / 256, {bytes / 4}, bytes / 256, 0, (double)bytes};
}

static double read_result(const Job *job, uint64_t index) {
    double sum = 0;
    (void)job;
    for (uint64_t i = 0; i < 64; i++)
        sum += input_at(
            0,
            4 * ((index / GROUP_ITEMS * 16 + i / 4) * GROUP_ITEMS + index % GROUP_ITEMS) + i % 4);
    return sum;
}

static Job triad_job(uint64_t bytes) {
    return (Job){bytes / 16, {bytes / 4, bytes / 4}, bytes / 4, 0, 3 * (double)bytes};
}

static double triad_result(const Job *job, uint64_t index) {
    return first_input(job, index) + 3 * input_at(1, index);
}

static Job rate_job(uint64_t items) {
    return (Job){items, {1}, items, 1024, 2 * 32 * 1024 * (double)items};
}

static double rate_result(const Job *job, uint64_t index) {
    return 32 * (15.5 + job->n + (double)(index % GROUP_ITEMS));
}

static Job local_job(uint64_t items) {
    return (Job){items, {4096}, items, 200, 200 * 64 * (double)items};
}

static double local_result(const Job *job, uint64_t index) {
    double sum = 0;
    for (uint64_t i = 0; i < 16 * (uint64_t)job->n; i++)
        sum += input_at(0, 4 * ((index + i / 16) % 256 + i / 4 % 4 * 256) + i % 4);
    return sum;
}

static Job atomics_job(uint64_t items) {
    return (Job){items, {0}, COUNTERS, 16, 16 * (double)items};
}

static double atomics_result(const Job *job, uint64_t index) {
    (void)index;
    return (double)job->items / COUNTERS * job->n * (job->n + 1) / 2;
}

static Job gemm_job(uint64_t n) {
    return (Job){n * n / 16, {n * n, n * n}, n * n, (int32_t)n, 2 * (double)(n * n * n)};
}

static double gemm_result(const Job *job, uint64_t index) {
    uint64_t n = (uint64_t)job->n;
    double sum = 0;
    for (uint64_t k = 0; k < n; k++)
        sum += (double)input_at(0, index / n * n + k) * input_at(1, k * n + index % n);
    return sum;
}

static Job stencil_job(uint64_t n) {
    return (Job){n * n, {n * n}, n * n, (int32_t)n, (double)(n * n)};
}

static double stencil_result(const Job *job, uint64_t index) {
    uint64_t n = (uint64_t)job->n;
    uint64_t x = index % n;
    uint64_t y = index / n;
    return 0.5 * input_at(0, index) +
           0.125 * (input_at(0, y * n + (x + n - 1) % n) + input_at(0, y * n + (x + 1) % n) +
                    input_at(0, (y + n - 1) % n * n + x) + input_at(0, (y + 1) % n * n + x));
}

static Job nbody_job(uint64_t n) {
    return (Job){n, {4 * n}, 4 * n, (int32_t)n, (double)(n * n)};
}

static double nbody_result(const Job *job, uint64_t index) {
    double pull = 0;
    for (uint64_t other = 0; other < job->items && index % 4 < 3; other++) {
        double way[3];
        double squared = 0.01;
        for (uint64_t axis = 0; axis < 3; axis++) {
            way[axis] = input_at(0, 4 * other + axis) - input_at(0, index / 4 * 4 + axis);
            squared += way[axis] * way[axis];
        }
        pull += way[index % 4] * input_at(0, 4 * other + 3) / (squared * sqrt(squared));
    }
    return pull / job->n;
}

static Job sum_job(uint64_t count) {
    return (Job){0, {count}, 1, 0, 4 * (double)count};
}

static double sum_result(const Job *job, uint64_t index) {
    double sum = 0;
    for (; index < job->inputs[0]; index++)
        sum += input_at(0, index);
    return sum;
}

static Job scan_job(uint64_t count) {
    return (Job){0, {count}, count, 0, 8 * (double)count};
}

/* What the kernel `jumble` makes of a key's rank. */
static double sorted_key(const Job *job, uint64_t rank) {
    uint32_t step = (uint32_t)((UINT64_C(1) << 32) / job->inputs[0]);
    return (uint32_t)rank * step + ((uint32_t)rank * 2654435761U >> 12) % step;
}

static uint32_t key_at(const Job *job, uint64_t index) {
    uint32_t rank = (uint32_t)index;
    for (int round = 0; round < 3; round++) {
        rank = rank * 2246822519U & (uint32_t)(job->inputs[0] - 1);
        rank ^= rank >> 11;
    }
    return (uint32_t)sorted_key(job, rank);
}

/* Indices come in order from 0, so it goes on from the last. */
static double scan_result(const Job *job, uint64_t index) {
    static uint64_t summed;
    static uint32_t sum;
    if (!index)
        summed = sum = 0;
    for (; summed <= index; summed++)
        sum += key_at(job, summed);
    return sum;
}

static Job sort_job(uint64_t count) {
    return (Job){0, {count}, count, 0, (double)count};
}

/* clang-format off */
const Workload workloads[] = {
    {"launch", "us", "One of many small kernels in a row", "mark", {256, 256}, launch_job, launch_result},
    {"launch-and-wait", "us", "A small kernel and the wait for it", "mark", {256, 256}, launch_job, launch_result, KERNEL_AND_WAIT},
    {"upload", "GB/s", "From ordinary host memory", NULL, {64UL * MI, 256UL * MI}, copy_job, first_input, UPLOAD},
    {"download", "GB/s", "To ordinary host memory", NULL, {64UL * MI, 256UL * MI}, copy_job, first_input, DOWNLOAD},
    {"upload-pinned", "GB/s", "From pinned host memory", NULL, {64UL * MI, 256UL * MI}, copy_job, first_input, UPLOAD, .is_pinned = true},
    {"download-pinned", "GB/s", "To pinned host memory", NULL, {64UL * MI, 256UL * MI}, copy_job, first_input, DOWNLOAD, .is_pinned = true},
    {"memory-read", "GB/s", "Reading device memory", "read_memory", {256UL * MI, 2048UL * MI}, read_job, read_result},
    {"memory-triad", "GB/s", "Two reads and a write in device memory", "triad", {64UL * MI, 512UL * MI}, triad_job, triad_result},
    {"fp32", "GFLOP/s", "Multiply-adds of floats, each counted as two", "fp32", {16UL * KI, 2UL * MI}, rate_job, rate_result},
    {"fp64", "GFLOP/s", "Multiply-adds of doubles, each counted as two", "fp64", {16UL * KI, MI}, rate_job, rate_result, .needs_fp64 = true},
    {"local-memory", "GB/s", "Reading local (shared) memory", "local_memory", {32UL * KI, 4UL * MI}, local_job, local_result},
    {"atomics", "Gop/s", "Integer adds to 65,536 counters in device memory", "atomics", {64UL * KI, 16UL * MI}, atomics_job, atomics_result, .counts = true},
    {"gemm", "GFLOP/s", "A tiled product of square float matrices", "gemm", {512, 4096}, gemm_job, gemm_result, .tolerance = 2e-5F},
    {"stencil", "Gcell/s", "Five-point diffusion on a square", "stencil", {2048, 8192}, stencil_job, stencil_result},
    {"nbody", "Gpair/s", "Gravity between all pairs of bodies", "nbody", {4UL * KI, 256UL * KI}, nbody_job, nbody_result, .tolerance = 2e-4F},
    {"sum", "GB/s", "ag_reduce: the sum of floats", NULL, {16UL * MI, 256UL * MI}, sum_job, sum_result, SUM, 1e-4F},
    {"scan", "GB/s", "ag_scan_inclusive of integers, read and written", NULL, {4UL * MI, 64UL * MI}, scan_job, scan_result, SCAN, .counts = true},
    {"sort", "Gkeys/s", "ag_sort of random 32-bit keys", NULL, {MI, 64UL * MI}, sort_job, sorted_key, SORT, .counts = true},
};
/* clang-format on */

const size_t workload_count = COUNT_OF(workloads);

const Workload *workload_named(const char *name) {
    for (size_t i = 0; i < workload_count; i++)
        if (equal(workloads[i].name, name))
            return &workloads[i];
    return NULL;
}
