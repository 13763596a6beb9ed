/* a = b + s * c over three arrays of 1 GiB: one OpenCL C kernel against each backend's own. */
#include "compare.h"

#include <stdio.h>
#include <stdlib.h>

enum { ARRAYS = 3, LAUNCHES = 10, ROUNDS = 60 };

/* Scattered whole numbers, small enough that the triad is exact whether or not it is fused. */
static float input(size_t array, size_t i) {
    return (float)((uint32_t)(ARRAYS * i + array) * 2654435761U >> 16);
}

/* Each side's two inputs, and host memory for one array. */
typedef struct Arrays {
    size_t count;
    float *host;
    Handle inputs[SIDES][ARRAYS];
} Arrays;

/* Only the first `items` vectors of the floats may change. */
static Series prepare(const Runner *runner, const char *kernel, const Arrays *arrays,
                      const Handle *inputs, size_t items) {
    float *host = arrays->host;
    for (size_t i = 0; i < arrays->count; i++)
        host[i] = -1;
    Series series = {build_kernel(runner, "spine", kernel),
                     {runner->create(host, arrays->count), inputs[1], inputs[2]},
                     .launches = LAUNCHES,
                     .items = items,
                     .group = 256};
    runner->run(&series);
    runner->read(series.ring[0], host, arrays->count);
    for (size_t i = 0; i < arrays->count; i++)
        if (host[i] != (i / 4 < items ? input(1, i) + (LAUNCHES - 1) * input(2, i) : -1))
            fail("triad: through %s, element %zu is wrong", runner->name, i);
    return series;
}

/* With a shortfall, both sides are anygpu's. */
static void compare(const Bench *bench, const Arrays *arrays, Figure *figure, const char *kernel,
                    size_t shortfall) {
    Series series[SIDES];
    for (size_t side = 0; side < SIDES; side++)
        series[side] =
            prepare(bench->runners[side], kernel, arrays, arrays->inputs[shortfall ? OURS : side],
                    arrays->count / 4 - (side == OURS ? shortfall : 0));
    figure->unit = "GB/s";
    figure->work = 1e-9 * LAUNCHES * ARRAYS * sizeof(float) * (double)arrays->count;
    measure(bench, figure, series, ROUNDS);
    report(bench, figure);
    for (size_t side = 0; side < SIDES; side++)
        bench->runners[side]->destroy(series[side].ring[0]);
}

static void compare_primes(const Bench *bench, const Arrays *arrays) {
    const char *round = "the same triad through anygpu over a power of two";
    size_t shortfall = bench->is_trial ? 15 : 5; /* 2^16 - 15 and 2^26 - 5 are prime. */
    Runner own = anygpu_runner;
    Bench alone = *bench;
    alone.runners[OURS] = alone.runners[BARE] = &own;
    compare(&alone, arrays, &(Figure){"prime-items", round}, "triad", shortfall);
    compare(&alone, arrays, &(Figure){"prime-items-by-group", round}, "triad_by_group", shortfall);
    own.extension = "cu";
    compare(&alone, arrays, &(Figure){"prime-items-cuda-c", round}, "triad", shortfall);
}

void bench_triad(const Bench *bench) {
    char baseline[96];
    Arrays arrays = {bench->is_trial ? 1 << 18 : 1 << 28};
    snprintf(baseline, sizeof baseline, "a native kernel through %s", bench->runners[BARE]->name);
    arrays.host = allocate_floats(arrays.count);
    open_sides(bench, OURS);
    for (size_t array = 1; array < ARRAYS; array++) {
        for (size_t i = 0; i < arrays.count; i++)
            arrays.host[i] = input(array, i);
        for (size_t side = 0; side < SIDES; side++)
            arrays.inputs[side][array] = bench->runners[side]->create(arrays.host, arrays.count);
    }
    compare(bench, &arrays, &(Figure){"triad", baseline}, "triad", 0);
    compare_primes(bench, &arrays);
    for (size_t array = 1; array < ARRAYS; array++)
        for (size_t side = 0; side < SIDES; side++)
            bench->runners[side]->destroy(arrays.inputs[side][array]);
    close_sides(bench);
    free(arrays.host);
}
