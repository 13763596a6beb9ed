/* Compares anygpu with the bare drivers on each backend's first GPU, and prints the results as
 * JSON. */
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

static void bench_backend(const char *backend, const Runner *bare, bool is_trial, Text *json) {
    const ag_device_info *const *devices;
    size_t count;
    if (ag_backend_devices(backend, &devices, &count)) {
        fprintf(stderr, "Skipped %s\n", ag_error_message());
        return;
    }
    if (devices[0]->type != AG_DEVICE_GPU && !is_trial) {
        fprintf(stderr, "Skipped %s: it has no GPU\n", backend);
        return;
    }
    Bench bench = {devices[0], {[OURS] = &anygpu_runner, [BARE] = bare}, is_trial, json};

    bench_launch(&bench);
    bench_triad(&bench);
    bench_translated(&bench);
    if (bare == &cuda_runner)
        bench_compile(&bench);
}

int main(int argc, char **argv) {
    bool is_trial = argc == 2 && equal(argv[1], "--trial");
    if (argc > 1 && !is_trial) {
        fprintf(
            stderr,
            "usage: %s [--trial]\n--trial checks the benchmarks at a small size, on CPU devices too.\n",
            argv[0]);
        return 2;
    }
    setenv("CUDA_CACHE_DISABLE", "1", 1); /* NVRTC would reuse an earlier run's builds. */
    Text json = {0};
    bench_backend("cuda", &cuda_runner, is_trial, &json);
    bench_backend("opencl", &opencl_runner, is_trial, &json);
    if (!json.length || json.failed)
        fail("%s", json.failed ? "out of host memory" : "There is no GPU to measure.");
    printf("[%s\n]\n", json.data);
    text_free(&json);
    return fflush(stdout) != 0;
}
