/* Blocking copies from and to memory from malloc. */
#include "base/os.h"
#include "compare.h"

#include <stdlib.h>

typedef struct Contest {
    Handle buffers[SIDES];
    float *sent, *received;
    size_t count, repeats;
} Contest;

static double time_upload(const Runner *runner, size_t side, const void *user) {
    const Contest *contest = user;
    double start = os_seconds();
    for (size_t i = 0; i < contest->repeats; i++)
        runner->write(contest->buffers[side], contest->sent, contest->count);
    return os_seconds() - start;
}

static double time_download(const Runner *runner, size_t side, const void *user) {
    const Contest *contest = user;
    double start = os_seconds();
    for (size_t i = 0; i < contest->repeats; i++)
        runner->read(contest->buffers[side], contest->received, contest->count);
    return os_seconds() - start;
}

static void check_round_trip(const Runner *runner, size_t side, const Contest *contest) {
    memset(contest->received, 0, contest->count * sizeof(float));
    time_upload(runner, side, contest);
    time_download(runner, side, contest);
    for (size_t i = 0; i < contest->count; i++)
        if (contest->received[i] != contest->sent[i])
            fail("copies: through %s, float %zu of %zu comes back changed", runner->name, i,
                 contest->count);
}

void bench_copies(const Bench *bench) {
    /* The middle size is the smallest that is staged. */
    static const struct {
        const char *names[2];
        size_t bytes, repeats, rounds;
    } sizes[] = {{{"upload", "download"}, 256 << 20, 1, 9},
                 {{"upload-8MiB", "download-8MiB"}, 8 << 20, 1, 41},
                 {{"upload-4KiB", "download-4KiB"}, 4 << 10, 100, 101}};
    size_t most = bench->is_trial ? 1 << 12 : sizes[0].bytes / sizeof(float);
    Contest contest = {.sent = allocate_floats(most), allocate_floats(most)};
    open_sides(bench, 0);
    for (size_t side = 0; side < SIDES; side++)
        contest.buffers[side] = bench->runners[side]->create(contest.received, most);
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        contest.count =
            sizes[i].bytes / sizeof(float) < most ? sizes[i].bytes / sizeof(float) : most;
        contest.repeats = sizes[i].repeats;
        for (size_t at = 0; at < contest.count; at++)
            contest.sent[at] = (float)(at % 1000003 + i + 1);
        for (size_t side = 0; side < SIDES; side++)
            check_round_trip(bench->runners[side], side, &contest);
        for (size_t way = 0; way < 2; way++) {
            Figure figure = {sizes[i].names[way], bench->runners[BARE]->name, "GB/s",
                             1e-9 * (double)(contest.count * sizeof(float) * contest.repeats)};
            measure_calls(bench, &figure, way ? time_download : time_upload, &contest,
                          sizes[i].rounds);
            report(bench, &figure);
        }
    }
    for (size_t side = 0; side < SIDES; side++)
        bench->runners[side]->destroy(contest.buffers[side]);
    close_sides(bench);
    free(contest.sent);
    free(contest.received);
}
