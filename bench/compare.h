/* Times anygpu beside a baseline. */
#ifndef BENCH_COMPARE_H
#define BENCH_COMPARE_H

#include "base/text.h"
#include "runner.h"

enum { OURS, BARE, SIDES };

typedef struct Bench {
    const ag_device_info *device;
    const Runner *runners[SIDES];
    bool is_trial; /* small and short, to show that the benchmarks work; its figures mean nothing */
    bool is_quick; /* at full size, with fewer rounds */
    int power;     /* of two: the one size for the algorithms, or 0 */
    char *const *names; /* the groups and rows that were asked for, then null; none means all */
    Text *json;
} Bench;

enum { MAX_ROUNDS = 1024 };

typedef struct Figure {
    const char *name;
    const char *baseline;
    const char *unit;
    double work; /* of one series, in that unit times seconds */
    size_t rounds;
    double seconds[SIDES][MAX_ROUNDS];
} Figure;

/* How many rounds or sittings this run has, where a full one has `in_full`. */
size_t repeats_for(const Bench *bench, size_t in_full);

/* Whether the whole group was asked for, or a row whose name starts with `stem`. */
bool is_wanted(const Bench *bench, const char *group, const char *stem);

/* Gives each side a fresh context, `first` before the other. */
void open_sides(const Bench *bench, size_t first);
void close_sides(const Bench *bench);

/* Adds rounds to the figure. In each, the two series run in turn. */
void measure(const Bench *bench, Figure *figure, const Series series[SIDES], size_t rounds);

/* The same for any work. `time` does one side's, and returns the seconds that it took. */
void measure_calls(const Bench *bench, Figure *figure,
                   double (*time)(const Runner *runner, size_t side, const void *user),
                   const void *user, size_t rounds);

/* Reports the median of the rounds' ratios, and returns it. */
double report(const Bench *bench, Figure *figure);

/* Reports the geometric mean of several figures' ratios. */
void report_mean(const Bench *bench, const char *name, const char *baseline, const double *ratios,
                 size_t count);

/* Starts a JSON entry and a line of progress, which the caller ends. `ratios` are low, middle and
 * high. */
void add_result(const Bench *bench, const char *name, const char *baseline, const double ratios[3]);

/* A kernel of kernels/STEM.cl or, for the bare CUDA driver, of kernels/STEM.cu. */
const char *kernel_source(const Runner *runner, const char *stem);
Handle build_kernel(const Runner *runner, const char *stem, const char *name);

float *allocate_floats(size_t count);

/* Random-looking bits. */
static inline uint64_t mixed(uint64_t x) {
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
    x = (x ^ x >> 27) * 0x94d049bb133111eb;
    return x ^ x >> 31;
}

/* launch.c: a series of the kernel "witness", which adds up its arguments, on new buffers. */
Series open_witness(const Runner *runner, const char *stem, size_t launches);
void close_witness(const Runner *runner, const Series *series);

/* Fails unless the buffers show that the series has run this often, and nothing else. */
void check_witness(const Runner *runner, const Series *series, size_t times);

/* loops.c: adds rounds to these two rows of the group "launch", on the open sides. */
void sit_loops(const Bench *bench, Figure *solver, Figure *waited);

void bench_launch(const Bench *bench);
void bench_triad(const Bench *bench);
void bench_graph(const Bench *bench);
void bench_alloc(const Bench *bench);
void bench_copies(const Bench *bench);
void bench_algorithms(const Bench *bench);
void bench_translated(const Bench *bench);
void bench_translated_cpp(const Bench *bench);
void bench_translated_images(const Bench *bench);
void bench_translated_half(const Bench *bench);
void bench_warm_build(const Bench *bench);
void bench_bundle_load(const Bench *bench);
int time_one_build(const char *way, const char *backend); /* their child process */
void bench_compile(const Bench *bench);                   /* CUDA only */

#endif
