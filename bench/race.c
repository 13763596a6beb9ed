#include "race.h"

#include "base/os.h"

#include <stdio.h>

const Peer *find_peer(const char *name) {
    Text path = {0};
    const Peer *peer = NULL;
    os_library_folder(ag_version(), &path);
    text_printf(&path, "/peers/%s.so", name);
    Text why = {0};
    void *library = os_library_open(text_string(&path), &why);
    if (!library || !os_library_bind(library, "peer", &peer))
        fprintf(stderr, "Skipped the comparisons with %s, which scripts/peers builds: %s\n", name,
                text_string(&why));
    text_free(&path);
    text_free(&why);
    return peer;
}

/* A row with another size, input or baseline stands for the plain one, but sort-pairs is not sort.
 */
static bool stands_for(const char *name, const char *row) {
    static const char endings[] = "-2^22 -2^16 -boost -commutes -sparse -dense "
                                  "-2^22-sparse -2^22-dense -2^16-sparse -2^16-dense";
    return equal(name, row) || (starts_with(name, row) && is_one_of(name + strlen(row), endings));
}

bool is_algorithm_wanted(const Bench *bench, const char *row) {
    for (char *const *name = bench->names; *name; name++)
        if (equal(*name, "algorithms") || stands_for(*name, row))
            return true;
    return !*bench->names;
}

void run_side(const Race *race, size_t side, size_t times) {
    if (side == BARE) {
        race->peer->run(race->count, times);
        return;
    }
    for (size_t i = 0; i < times; i++)
        require(race->call_ours(race));
    require(ag_context_wait(race->context));
}

static double time_side(const Runner *unused, size_t side, const void *user) {
    const Race *race = user;
    (void)unused;
    run_side(race, side, 1);
    double start = os_seconds();
    run_side(race, side, race->times);
    return os_seconds() - start;
}

/* A short series is cheap and noisy, so it gets more rounds. */
double run_race(const Bench *bench, const Race *race, const char *name, const char *unit,
                double work) {
    Figure figure = {name, race->peer->baselines[race->task], unit,
                     1e-9 * work * (double)(race->count * race->times)};
    measure_calls(bench, &figure, time_side, race, race->count < 1 << 24 ? 27 : 9);
    return report(bench, &figure);
}
