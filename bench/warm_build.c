/* A build that the cache answers against one with every cache off, each in a fresh process whose
 * context is open. */
#include "base/os.h"
#include "compare.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { ROUNDS = 3 };

int time_one_build(const char *backend, bool is_warm) {
    const ag_device_info *const *devices;
    size_t count;
    setenv("CUDA_CACHE_DISABLE", is_warm ? "0" : "1", 1);
    setenv("POCL_KERNEL_CACHE", is_warm ? "1" : "0", 1);
    setenv("ANYGPU_CACHE_SIZE", is_warm ? "" : "0", 1);
    if (ag_backend_devices(backend, &devices, &count))
        fail("%s", ag_error_message());
    anygpu_runner.open(devices[0]);
    double start = os_seconds();
    Series series = {build_kernel(&anygpu_runner, "spine", "witness"), .launches = 3, .items = 32,
                     .group = 32};
    double seconds = os_seconds() - start;
    float sums[3] = {0};
    series.ring[0] = series.ring[1] = series.ring[2] = anygpu_runner.create(sums, 3);
    anygpu_runner.run(&series);
    anygpu_runner.read(series.ring[0], sums, 3);
    if (sums[0] != 3 || sums[2] != 3)
        fail("warm-build: the kernel gives wrong values");
    printf("%.9f\n", seconds);
    anygpu_runner.close();
    return 0;
}

static double time_child(const Bench *bench, size_t side) {
    Text output = {0};
    Text errors = {0};
    const char *const arguments[] = {"/proc/self/exe", side == OURS ? "--warm" : "--cold",
                                     bench->device->backend, NULL};
    if (os_run(&(Command){arguments}, &output, &errors))
        fail("warm-build: %s", text_string(&errors));
    double seconds = strtod(text_string(&output), NULL);
    text_free(&output);
    text_free(&errors);
    return seconds;
}

void bench_warm_build(const Bench *bench) {
    Figure figure = {"warm-build", "a cold build with every cache off", "builds/s", .work = 1};
    char folder[] = "/tmp/anygpu-cache.XXXXXX";
    if (!mkdtemp(folder))
        fail("warm-build: can't make a folder in /tmp");
    setenv("ANYGPU_CACHE_DIR", folder, 1);
    time_child(bench, OURS);
    for (; figure.rounds < (bench->is_trial ? 1 : ROUNDS); figure.rounds++)
        for (size_t side = 0; side < SIDES; side++)
            figure.seconds[side][figure.rounds] = time_child(bench, side);
    ag_cache_clear();
    rmdir(folder);
    report(bench, &figure);
}
