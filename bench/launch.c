/* Sustained launches of an empty kernel whose buffers and scalars change every time. */
#include "compare.h"

enum { LAUNCHES = 1000, SLOTS = 4, SITTINGS = 12, ROUNDS = 24 };

/* An empty kernel has no result, so the same series runs a kernel that adds up its arguments. */
static void check_arguments_arrive(const Runner *runner, Series series) {
    float expected[RING][SLOTS] = {{0}};
    for (size_t i = 0; i < series.launches; i++)
        for (size_t slot = 0; slot < (series.is_wide ? 4U : 3U); slot++)
            expected[(i + slot) % RING][slot] += (float)(i + (series.is_wide ? slot : 0));

    runner->run(&series);
    for (size_t buffer = 0; buffer < RING; buffer++) {
        float sums[SLOTS];
        runner->read(series.ring[buffer], sums, SLOTS);
        for (size_t slot = 0; slot < SLOTS; slot++)
            if (sums[slot] != expected[buffer][slot])
                fail("launch: through %s a sum is %g, not %g", runner->name, sums[slot],
                     expected[buffer][slot]);
    }
}

/* `indexed` may be null. */
static void sit(const Bench *bench, const char *stem, Figure *empty, Figure *indexed) {
    Series series[SIDES];
    for (size_t side = 0; side < SIDES; side++) {
        const Runner *runner = bench->runners[side];
        series[side] = (Series){
            build_kernel(runner, stem, "witness"), .turn = 1, LAUNCHES, .items = 32, .group = 32,
            .is_wide = equal(stem, "wide")};
        for (size_t buffer = 0; buffer < RING; buffer++)
            series[side].ring[buffer] = runner->create((float[SLOTS]){0}, SLOTS);
        check_arguments_arrive(runner, series[side]);
    }
    if (indexed)
        measure(bench, indexed, series, ROUNDS / 2);
    for (size_t side = 0; side < SIDES; side++)
        series[side].kernel = build_kernel(bench->runners[side], stem, "empty");
    measure(bench, empty, series, ROUNDS);
    for (size_t side = 0; side < SIDES; side++)
        for (size_t buffer = 0; buffer < RING; buffer++)
            bench->runners[side]->destroy(series[side].ring[buffer]);
}

void bench_launch(const Bench *bench) {
    Figure empty = {"launch", bench->runners[BARE]->name, "launches/s", .work = LAUNCHES};
    /* On CUDA, a translated kernel that asks for its index takes a hidden argument too. */
    Figure indexed = {"launch-indexed", bench->runners[BARE]->name, "launches/s", .work = LAUNCHES};
    Figure wide = {"struct-launch", bench->runners[BARE]->name, "launches/s", .work = LAUNCHES};
    /* Two bare contexts can differ by 2% for as long as they live, so the rounds span several. */
    for (size_t sitting = 0; sitting < (bench->is_trial ? 1 : SITTINGS); sitting++) {
        open_sides(bench, sitting);
        sit(bench, "spine", &empty, &indexed);
        sit(bench, "wide", &wide, NULL);
        close_sides(bench);
    }
    report(bench, &empty);
    report(bench, &indexed);
    report(bench, &wide);
}
