/* Compares anygpu with the bare drivers on each backend's first GPU, and prints the results as
 * JSON. */
#include "base/os.h"
#include "compare.h"

#include <stdio.h>
#include <stdlib.h>

noreturn void fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputs("\n", stderr);
    exit(1);
}

static const struct {
    const char *name;
    void (*run)(const Bench *bench);
} groups[] = {{"launch", bench_launch},         {"graph", bench_graph},
              {"alloc", bench_alloc},           {"copies", bench_copies},
              {"algorithms", bench_algorithms}, {"triad", bench_triad},
              {"translated", bench_translated}, {"compile", bench_compile},
              {"warm-build", bench_warm_build}};

static const char *only; /* the one group to run, or null */

static void bench_backend(const char *backend, const Runner *bare, bool is_trial, Text *json) {
    const ag_device_info *const *devices;
    size_t count;
    if (ag_backend_devices(backend, &devices, &count)) {
        fprintf(stderr, "Skipped %s\n", ag_error_message());
        return;
    }
    if (devices[0]->type != AG_DEVICE_GPU && !is_trial && !(only && equal(only, "copies"))) {
        fprintf(stderr, "Skipped %s: it has no GPU\n", backend);
        return;
    }
    Bench bench = {devices[0], {[OURS] = &anygpu_runner, [BARE] = bare}, is_trial, json};

    for (size_t i = 0; i < COUNT_OF(groups); i++) {
        double start = os_seconds();
        if ((only && !equal(only, groups[i].name)) ||
            (groups[i].run == bench_compile && bare != &cuda_runner))
            continue;
        groups[i].run(&bench);
        fprintf(stderr, "The %s group took %.0f s.\n", groups[i].name, os_seconds() - start);
    }
}

int main(int argc, char **argv) {
    if (argc == 3 && is_one_of(argv[1], "--warm --cold"))
        return time_one_build(argv[2], equal(argv[1], "--warm"));
    bool is_trial = argc == 2 && equal(argv[1], "--trial");
    for (size_t i = 0; argc == 2 && i < COUNT_OF(groups); i++)
        only = equal(argv[1], groups[i].name) ? argv[1] : only;
    if (argc > 1 && !is_trial && !only) {
        fprintf(
            stderr,
            "usage: %s [--trial | launch | graph | alloc | copies | algorithms | triad | translated | compile | warm-build]\n--trial checks the benchmarks at a small size, on CPU devices too. copies runs on those as well.\n",
            argv[0]);
        return 2;
    }
    setenv("CUDA_CACHE_DISABLE", "1", 1); /* NVRTC would reuse an earlier run's builds. */
    setenv("ANYGPU_CACHE_SIZE", "0", 1);
    Text json = {0};
    bench_backend("cuda", &cuda_runner, is_trial, &json);
    bench_backend("opencl", &opencl_runner, is_trial, &json);
    if (!json.length || json.failed)
        fail("%s", json.failed ? "out of host memory" : "There is no GPU to measure.");
    printf("[%s\n]\n", json.data);
    text_free(&json);
    return fflush(stdout) != 0;
}
