/* Sustained launches of an empty kernel whose buffers and scalars change every time. */
#include "compare.h"

enum { LAUNCHES = 1000, SLOTS = 4, SITTINGS = 12, ROUNDS = 24 };

Series open_witness(const Runner *runner, const char *stem, size_t launches) {
    Handle program = runner->build(kernel_source(runner, stem));
    Series series = {
        runner->kernel(program, "witness"), .turn = 1, launches, .items = 32, .group = 32,
        .is_wide = equal(stem, "wide"),     program};
    for (size_t buffer = 0; buffer < RING; buffer++)
        series.ring[buffer] = runner->create((float[SLOTS]){0}, SLOTS);
    return series;
}

void close_witness(const Runner *runner, const Series *series) {
    for (size_t buffer = 0; buffer < RING; buffer++)
        runner->destroy(series->ring[buffer]);
}

void check_witness(const Runner *runner, const Series *series, size_t times) {
    float expected[RING][SLOTS] = {{0}};
    for (size_t i = 0; i < series->launches; i++)
        for (size_t slot = 0; slot < (series->is_wide ? 4U : 3U); slot++)
            expected[(i + slot) % RING][slot] +=
                (float)(times * (i + (series->is_wide ? slot : 0)));

    for (size_t buffer = 0; buffer < RING; buffer++) {
        float sums[SLOTS];
        runner->read(series->ring[buffer], sums, SLOTS);
        for (size_t slot = 0; slot < SLOTS; slot++)
            if (sums[slot] != expected[buffer][slot])
                fail("launch: through %s a sum is %g, not %g", runner->name, sums[slot],
                     expected[buffer][slot]);
    }
}

/* An empty kernel has no result, so the witness runs first. `indexed` may be null. */
static void sit(const Bench *bench, const char *stem, bool takes_addresses, Figure *empty,
                Figure *indexed) {
    Series series[SIDES];
    for (size_t side = 0; side < SIDES; side++) {
        const Runner *runner = bench->runners[side];
        series[side] = open_witness(runner, stem, LAUNCHES);
        series[side].takes_addresses = takes_addresses;
        runner->run(&series[side]);
        check_witness(runner, &series[side], 1);
    }
    if (indexed)
        measure(bench, indexed, series, ROUNDS / 2);
    for (size_t side = 0; side < SIDES; side++)
        series[side].kernel = bench->runners[side]->kernel(series[side].program, "empty");
    measure(bench, empty, series, ROUNDS);
    for (size_t side = 0; side < SIDES; side++)
        close_witness(bench->runners[side], &series[side]);
}

void bench_launch(const Bench *bench) {
    Figure empty = {"launch", bench->runners[BARE]->name, "launches/s", .work = LAUNCHES};
    /* On CUDA, a translated kernel that asks for its index takes a hidden argument too. */
    Figure indexed = {"launch-indexed", bench->runners[BARE]->name, "launches/s", .work = LAUNCHES};
    Figure wide = {"struct-launch", bench->runners[BARE]->name, "launches/s", .work = LAUNCHES};
    Figure pointers = {"pointer-launch", bench->runners[BARE]->name, "launches/s",
                       .work = LAUNCHES};
    /* Two bare contexts can differ by 2% for as long as they live, so the rounds span several. */
    for (size_t sitting = 0; sitting < repeats_for(bench, SITTINGS); sitting++) {
        open_sides(bench, sitting);
        sit(bench, "spine", false, &empty, &indexed);
        sit(bench, "wide", false, &wide, NULL);
        sit(bench, "spine", true, &pointers, NULL);
        close_sides(bench);
    }
    report(bench, &empty);
    report(bench, &indexed);
    report(bench, &wide);
    report(bench, &pointers);
}
