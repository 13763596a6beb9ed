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

/* On CUDA, a translated kernel that asks for its index takes a hidden argument too: INDEXED. */
enum { EMPTY, INDEXED, WIDE, POINTERS, LOOP, WAITED, UNBATCHED, WIDE_UNBATCHED, FIGURES };

static void sit_unbatched(const Bench *bench, Figure figures[FIGURES]) {
    anygpu_runner.close();
    open_unbatched(bench->device);
    sit(bench, "spine", false, &figures[UNBATCHED], NULL);
    sit(bench, "wide", false, &figures[WIDE_UNBATCHED], NULL);
}

void bench_launch(const Bench *bench) {
    static const char *const names[FIGURES] = {
        "launch",      "launch-indexed",  "struct-launch",    "pointer-launch",
        "launch-loop", "launch-and-wait", "launch-unbatched", "struct-launch-unbatched"};
    Figure figures[FIGURES];
    for (size_t i = 0; i < FIGURES; i++)
        figures[i] = (Figure){names[i], bench->runners[BARE]->name, "launches/s", LAUNCHES};
    /* Two bare contexts can differ by 2% for as long as they live, so the rounds span several. */
    for (size_t sitting = 0; sitting < repeats_for(bench, SITTINGS); sitting++) {
        open_sides(bench, sitting);
        sit(bench, "spine", false, &figures[EMPTY], &figures[INDEXED]);
        sit(bench, "wide", false, &figures[WIDE], NULL);
        if (sitting % 3 == 0) /* The solver takes a while to compile. */
            sit_loops(bench, &figures[LOOP], &figures[WAITED]);
        if (bench->runners[BARE] == &cuda_runner) /* Nothing is gathered on OpenCL. */
            sit_unbatched(bench, figures);
        sit(bench, "spine", true, &figures[POINTERS], NULL); /* still unbatched */
        close_sides(bench);
    }
    for (size_t i = 0; i < FIGURES && figures[i].rounds; i++)
        report(bench, &figures[i]);
}
