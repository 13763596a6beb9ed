/* Launches with pauses between them: a solver's loop that reads a number now and then, and launches
 * that are each waited for. */
#include "base/os.h"
#include "compare.h"

#include <stdlib.h>

enum { ITEMS = 4096, GROUP = 256, STEPS_PER_READ = 50, READS = 4, WAITS = 200, ROUNDS = 24 };

static const char *const stage_names[STAGES] = {"laplace", "axpy", "product", "residual", "refine"};

typedef struct Solver {
    Loop *loops; /* one for each side */
} Solver;

/* The bare API has had the same launches, and so shows what the arrays must hold. */
static void check_solver(const Bench *bench, const Loop loops[SIDES], const float *initial) {
    for (size_t buffer = 0; buffer < RING; buffer++) {
        float got[SIDES][ITEMS];
        size_t unchanged = 0;
        for (size_t side = 0; side < SIDES; side++)
            bench->runners[side]->read(loops[side].ring[buffer], got[side], ITEMS);
        for (size_t i = 0; i < ITEMS; i++) {
            unchanged += got[BARE][i] == initial[buffer * ITEMS + i];
            if (got[OURS][i] != got[BARE][i])
                fail("launch-loop: an element is %g, and through the bare API %g", got[OURS][i],
                     got[BARE][i]);
        }
        if (unchanged > ITEMS / 2)
            fail("launch-loop: the kernels left most of an array as it was");
    }
}

/* Each run goes on from the last, so no launch repeats the arguments of the run before. */
static double time_loop(const Runner *runner, size_t side, const void *user) {
    Loop *loop = &((const Solver *)user)->loops[side];
    float first_element;
    runner->read(loop->ring[0], &first_element, 1); /* as time_series launches once */
    double start = os_seconds();
    runner->loop(loop);
    double seconds = os_seconds() - start;
    loop->first += loop->launches;
    return seconds;
}

static Loop open_solver(const Runner *runner, const float *arrays) {
    Handle program = runner->build(kernel_source(runner, "solver"));
    Loop loop = {.items = ITEMS, .group = GROUP};
    for (size_t stage = 0; stage < STAGES; stage++)
        loop.kernels[stage] = runner->kernel(program, stage_names[stage]);
    for (size_t buffer = 0; buffer < RING; buffer++)
        loop.ring[buffer] = runner->create(arrays + buffer * ITEMS, ITEMS);
    return loop;
}

static void measure_loops(const Bench *bench, Figure *figure, Loop loops[SIDES], size_t pauses,
                          size_t launches_per_pause) {
    for (size_t side = 0; side < SIDES; side++) {
        loops[side].launches = pauses * launches_per_pause;
        loops[side].launches_per_pause = launches_per_pause;
        loops[side].reads = launches_per_pause > 1;
    }
    figure->work = (double)loops[OURS].launches;
    measure_calls(bench, figure, time_loop, &(Solver){loops}, ROUNDS);
}

void sit_loops(const Bench *bench, Figure *solver, Figure *waited) {
    float *arrays = allocate_floats((size_t)RING * ITEMS);
    Loop loops[SIDES];
    for (size_t i = 0; i < (size_t)RING * ITEMS; i++)
        arrays[i] = (float)(mixed(i) % 1024);
    for (size_t side = 0; side < SIDES; side++)
        loops[side] = open_solver(bench->runners[side], arrays);
    measure_loops(bench, solver, loops, bench->is_trial ? 1 : READS,
                  (size_t)STEPS_PER_READ * STAGES);
    measure_loops(bench, waited, loops, WAITS, 1);
    check_solver(bench, loops, arrays);
    for (size_t side = 0; side < SIDES; side++)
        for (size_t buffer = 0; buffer < RING; buffer++)
            bench->runners[side]->destroy(loops[side].ring[buffer]);
    free(arrays);
}
