/* What `anygpu bench` runs, and the right results. */
#ifndef CLI_BENCH_WORKLOADS_H
#define CLI_BENCH_WORKLOADS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { GROUP_ITEMS = 256 };

typedef enum Style { KERNEL, KERNEL_AND_WAIT, UPLOAD, DOWNLOAD, SUM, SCAN, SORT } Style;

/* One run at one size. A copy moves `outputs` floats. */
typedef struct Job {
    uint64_t items;
    uint64_t inputs[2], outputs; /* of 4 bytes each */
    int32_t n;
    double work; /* a billion of which a second is one of the unit; 0 for a time */
} Job;

typedef struct Workload {
    const char *name, *unit, *summary;
    const char *kernel;
    uint64_t sizes[2]; /* on a CPU, and on a GPU */
    Job (*job)(uint64_t size);
    double (*expected)(const Job *job, uint64_t index);
    Style style;
    float tolerance; /* relative, for results past 1 */
    bool is_pinned, needs_fp64;
    bool counts; /* it works on integers, and its outputs start at 0 */
} Workload;

extern const Workload workloads[];
extern const size_t workload_count;

/* Or null. */
const Workload *workload_named(const char *name);

/* What the kernel `pattern` writes to an input, with that input's seed. */
uint32_t seed_of(size_t input);
float input_at(size_t input, uint64_t index);

#endif
