/* Creates a buffer, uses it in a kernel and destroys it, with a few alive at a time. */
#include "base/os.h"
#include "compare.h"

#include <math.h>

enum { BUFFERS = 200, ROUNDS = 15 };

typedef struct Contest {
    Series series[SIDES];
    size_t counts[BUFFERS];
} Contest;

static double time_churn(const Runner *runner, size_t side, const void *user) {
    const Contest *contest = user;
    const size_t sum = BUFFERS * (BUFFERS - 1) / 2;
    float sums[2];
    runner->write(contest->series[side].ring[1], (float[2]){0}, 2);
    double start = os_seconds();
    runner->churn(&contest->series[side], contest->counts);
    double seconds = os_seconds() - start;
    runner->read(contest->series[side].ring[1], sums, 2);
    if (sums[1] != (float)sum)
        fail("alloc: through %s a sum is %g, not %zu", runner->name, sums[1], sum);
    return seconds;
}

void bench_alloc(const Bench *bench) {
    bool is_cuda = bench->runners[BARE] == &cuda_runner;
    Figure figure = {"alloc", is_cuda ? "cuMemAllocAsync" : "clCreateBuffer", "buffers/s", BUFFERS};
    Contest contest;
    /* From 4 KiB to 256 MiB, evenly in the logarithm, and shuffled. */
    for (size_t i = 0; i < BUFFERS; i++)
        contest.counts[i] = (size_t)(1024 * exp2((bench->is_trial ? 6 : 16) *
                                                 (double)(i * 77 % BUFFERS) / (BUFFERS - 1)));
    open_sides(bench, 0);
    for (size_t side = 0; side < SIDES; side++)
        contest.series[side] = open_witness(bench->runners[side], "spine", BUFFERS);
    measure_calls(bench, &figure, time_churn, &contest, ROUNDS);
    for (size_t side = 0; side < SIDES; side++)
        close_witness(bench->runners[side], &contest.series[side]);
    close_sides(bench);
    report(bench, &figure);
}
