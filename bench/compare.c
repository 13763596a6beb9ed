#include "compare.h"

#include "base/embedded.h"
#include "base/os.h"

#include <stdio.h>
#include <stdlib.h>

enum { MAX_ROUNDS = 2001, WARM_UP_ROUNDS = 3 };

extern const EmbeddedFile kernel_files[];

Handle build_kernel(const Runner *runner, const char *stem, const char *name) {
    char file[64];
    snprintf(file, sizeof file, "%s.%s", stem, runner->extension);
    return runner->build(embedded_find(kernel_files, file), name);
}

float *allocate_floats(size_t count) {
    float *floats = calloc(count, sizeof *floats);
    if (!floats)
        fail("out of host memory");
    return floats;
}

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void report(const Bench *bench, Figure figure, const double *ratios,
                   const double speeds[SIDES]) {
    const char *const strings[][2] = {{"name", figure.name},
                                      {"backend", bench->device->backend},
                                      {"device", bench->device->name},
                                      {"baseline", figure.baseline},
                                      {"unit", figure.unit}};
    double median = ratios[figure.rounds / 2];
    double low = ratios[figure.rounds / 4];
    double high = ratios[figure.rounds - 1 - figure.rounds / 4];
    text_add(bench->json, bench->json->length ? ",\n  {" : "\n  {");
    for (size_t i = 0; i < COUNT_OF(strings); i++) {
        text_printf(bench->json, "\"%s\": ", strings[i][0]);
        text_add_json(bench->json, strings[i][1]);
        text_add(bench->json, ", ");
    }
    text_printf(
        bench->json,
        "\"ratio\": %.4f, \"spread\": [%.4f, %.4f], \"rounds\": %zu, \"speed\": %.5g, \"baseline_speed\": %.5g, \"format\": 1}",
        median, low, high, figure.rounds, speeds[OURS], speeds[BARE]);
    fprintf(stderr, "%-14s %-7s ratio %.3f (quartiles %.3f to %.3f): %.5g against %.5g %s, on %s\n",
            figure.name, bench->device->backend, median, low, high, speeds[OURS], speeds[BARE],
            figure.unit, bench->device->name);
}

void compare(const Bench *bench, Figure figure, const Series series[SIDES]) {
    static double seconds[SIDES][MAX_ROUNDS];
    static double ratios[MAX_ROUNDS];
    figure.rounds = bench->is_trial ? 3 : figure.rounds < MAX_ROUNDS ? figure.rounds : MAX_ROUNDS;
    for (size_t round = 0; round < WARM_UP_ROUNDS + figure.rounds; round++) {
        size_t slot = round < WARM_UP_ROUNDS ? 0 : round - WARM_UP_ROUNDS;
        for (size_t turn = 0; turn < SIDES; turn++) {
            size_t side = (round + turn) % SIDES; /* Neither always goes first. */
            /* One launch first, so that neither side pays for the device's switch between them. */
            Series one = series[side];
            one.launches = 1;
            bench->runners[side]->run(&one);
            double start = os_seconds();
            bench->runners[side]->run(&series[side]);
            seconds[side][slot] = os_seconds() - start;
        }
        ratios[slot] = seconds[BARE][slot] / seconds[OURS][slot];
    }
    double speeds[SIDES];
    for (size_t side = 0; side < SIDES; side++) {
        qsort(seconds[side], figure.rounds, sizeof(double), ascending);
        speeds[side] = figure.work / seconds[side][figure.rounds / 2];
    }
    qsort(ratios, figure.rounds, sizeof(double), ascending);
    report(bench, figure, ratios, speeds);
}
