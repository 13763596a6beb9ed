/* a = b + s * c over three arrays of 1 GiB: one OpenCL C kernel against each backend's own. */
#include "compare.h"

#include <stdio.h>
#include <stdlib.h>

enum { ARRAYS = 3, LAUNCHES = 10, ROUNDS = 60 };

/* Scattered whole numbers, small enough that the triad is exact whether or not it is fused. */
static float input(size_t array, size_t i) {
    return (float)((uint32_t)(ARRAYS * i + array) * 2654435761U >> 16);
}

/* Only the first `items` vectors of the `count` floats may change. */
static Series prepare(const Runner *runner, const char *kernel, float *host, size_t count,
                      size_t items) {
    Series series = {build_kernel(runner, "spine", kernel), .launches = LAUNCHES, .items = items,
                     .group = 256};
    for (size_t array = 0; array < ARRAYS; array++) {
        for (size_t i = 0; i < count; i++)
            host[i] = array ? input(array, i) : -1;
        series.ring[array] = runner->create(host, count);
    }
    runner->run(&series);
    runner->read(series.ring[0], host, count);
    for (size_t i = 0; i < count; i++)
        if (host[i] != (i / 4 < items ? input(1, i) + (LAUNCHES - 1) * input(2, i) : -1))
            fail("triad: through %s, element %zu is wrong", runner->name, i);
    return series;
}

static void compare(const Bench *bench, const char *name, const char *kernel, const char *baseline,
                    size_t shortfall) {
    size_t count = bench->is_trial ? 1 << 18 : 1 << 28;
    float *host = allocate_floats(count);
    Series series[SIDES];
    for (size_t side = 0; side < SIDES; side++)
        series[side] = prepare(bench->runners[side], kernel, host, count,
                               count / 4 - (side == OURS ? shortfall : 0));
    free(host);
    Figure figure = {name, baseline, "GB/s",
                     .work = 1e-9 * LAUNCHES * ARRAYS * sizeof(float) * (double)count};
    measure(bench, &figure, series, ROUNDS);
    report(bench, &figure);
    for (size_t side = 0; side < SIDES; side++)
        for (size_t array = 0; array < ARRAYS; array++)
            bench->runners[side]->destroy(series[side].ring[array]);
}

void bench_triad(const Bench *bench) {
    char baseline[96];
    snprintf(baseline, sizeof baseline, "a native kernel through %s", bench->runners[BARE]->name);
    open_sides(bench, OURS);
    compare(bench, "triad", "triad", baseline, 0);
    const char *round = "the same triad through anygpu over a power of two";
    size_t shortfall = bench->is_trial ? 15 : 5; /* 2^16 - 15 and 2^26 - 5 are prime. */
    Runner own = anygpu_runner;
    Bench alone = *bench;
    alone.runners[OURS] = alone.runners[BARE] = &own;
    compare(&alone, "prime-items", "triad", round, shortfall);
    compare(&alone, "prime-items-by-group", "triad_by_group", round, shortfall);
    own.extension = "cu";
    compare(&alone, "prime-items-cuda-c", "triad", round, shortfall);
    close_sides(bench);
}
