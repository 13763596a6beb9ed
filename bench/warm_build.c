/* Getting a kernel from the cache or from a bundle, against a build with every cache off. Each is
 * in a fresh process whose context is open. */
#include "base/os.h"
#include "compare.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* A process takes several times as long to open OpenCL. */
enum { ROUNDS = 3, CUDA_ROUNDS = 5 };

/* It lies in the cache's folder, which is how the child process finds it. */
static const char *bundle_path(void) {
    static char path[64];
    snprintf(path, sizeof path, "%s/spine.agb", getenv("ANYGPU_CACHE_DIR"));
    return path;
}

int time_one_build(const char *way, const char *backend) {
    bool is_warm = equal(way, "--warm");
    bool is_bundled = equal(way, "--bundle");
    const ag_program_desc spine = *AG_PROGRAM(.source = kernel_source(&anygpu_runner, "spine"));
    ag_context context;
    ag_program program;
    ag_kernel kernel;
    ag_buffer buffer;
    float sums[3] = {0};
    setenv("CUDA_CACHE_DISABLE", is_warm ? "0" : "1", 1);
    setenv("POCL_KERNEL_CACHE", is_warm ? "1" : "0", 1);
    setenv("ANYGPU_CACHE_SIZE", is_warm ? "" : "0", 1);
    setenv("ANYGPU_BACKEND", backend, 1);
    setenv("ANYGPU_DEVICE", "0", 1);
    if (is_bundled && access(bundle_path(), F_OK) != 0)
        require(ag_bundle_build(AG_RECIPE(&spine, .out = bundle_path()), NULL));
    require(ag_context_create(NULL, &context));
    double start = os_seconds();
    require(is_bundled ? ag_program_load(context, AG_BUNDLE(.path = bundle_path()), &program)
                       : ag_program_build(context, &spine, &program));
    require(ag_kernel_get(program, "witness", &kernel));
    double seconds = os_seconds() - start;
    require(ag_buffer_create(context, AG_F32, 3, sums, &buffer));
    require(AG_LAUNCH(kernel, ag_groups(1, 32), buffer, buffer, buffer, 3));
    require(ag_buffer_read(buffer, 0, 3, sums));
    if (sums[0] != 3 || sums[2] != 3)
        fail("the kernel gives wrong values");
    printf("%.9f\n", seconds);
    require(ag_context_destroy(context));
    return 0;
}

static double time_child(const Bench *bench, const char *way) {
    Text output = {0};
    Text errors = {0};
    const char *const arguments[] = {"/proc/self/exe", way, bench->device->backend, NULL};
    if (os_run(&(Command){arguments}, &output, &errors))
        fail("baselines %s: %s", way, text_string(&errors));
    double seconds = strtod(text_string(&output), NULL);
    text_free(&output);
    text_free(&errors);
    return seconds;
}

static void compare_with_cold(const Bench *bench, const char *name, const char *way) {
    size_t rounds = equal(bench->device->backend, "cuda") ? CUDA_ROUNDS : ROUNDS;
    Figure figure = {name, "a cold build with every cache off", "builds/s", .work = 1};
    char folder[] = "/tmp/anygpu-cache.XXXXXX";
    if (!mkdtemp(folder))
        fail("%s: can't make a folder in /tmp", name);
    setenv("ANYGPU_CACHE_DIR", folder, 1);
    time_child(bench, way); /* This one fills the cache, or writes the bundle. */
    for (; figure.rounds < (bench->is_trial ? 1 : rounds); figure.rounds++)
        for (size_t side = 0; side < SIDES; side++)
            figure.seconds[side][figure.rounds] = time_child(bench, side == OURS ? way : "--cold");
    os_file_remove(bundle_path());
    ag_cache_clear();
    rmdir(folder);
    report(bench, &figure);
}

void bench_warm_build(const Bench *bench) {
    compare_with_cold(bench, "warm-build", "--warm");
}

void bench_bundle_load(const Bench *bench) {
    compare_with_cold(bench, "bundle-load", "--bundle");
}
