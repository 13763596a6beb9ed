/* a = b + s * c over three arrays of 1 GiB: one OpenCL C kernel against each backend's own. */
#include "compare.h"

#include <stdio.h>
#include <stdlib.h>

enum { ARRAYS = 3, LAUNCHES = 10, ROUNDS = 60 };

/* Scattered whole numbers, small enough that the triad is exact whether or not it is fused. */
static float input(size_t array, size_t i) {
    return (float)((uint32_t)(ARRAYS * i + array) * 2654435761U >> 16);
}

static Series prepare(const Runner *runner, float *host, size_t count) {
    Series series = {build_kernel(runner, "spine", "triad"), .launches = LAUNCHES,
                     .items = count / 4, .group = 256};
    for (size_t array = 0; array < ARRAYS; array++) {
        for (size_t i = 0; i < count; i++)
            host[i] = array ? input(array, i) : -1;
        series.ring[array] = runner->create(host, count);
    }
    runner->run(&series);
    runner->read(series.ring[0], host, count);
    for (size_t i = 0; i < count; i++)
        if (host[i] != input(1, i) + (LAUNCHES - 1) * input(2, i))
            fail("triad: through %s, element %zu is wrong", runner->name, i);
    return series;
}

void bench_triad(const Bench *bench) {
    size_t count = bench->is_trial ? 1 << 16 : 1 << 28;
    float *host = allocate_floats(count);
    Series series[SIDES];
    open_sides(bench, OURS);
    for (size_t side = 0; side < SIDES; side++)
        series[side] = prepare(bench->runners[side], host, count);
    free(host);
    char baseline[96];
    snprintf(baseline, sizeof baseline, "a native kernel through %s", bench->runners[BARE]->name);
    Figure figure = {"triad", baseline, "GB/s",
                     .work = 1e-9 * LAUNCHES * ARRAYS * sizeof(float) * (double)count};
    measure(bench, &figure, series, ROUNDS);
    report(bench, &figure);
    for (size_t side = 0; side < SIDES; side++)
        for (size_t array = 0; array < ARRAYS; array++)
            bench->runners[side]->destroy(series[side].ring[array]);
    close_sides(bench);
}
