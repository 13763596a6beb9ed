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

static const char usage[] =
    "usage: baselines [--trial] [--quick] [--list] [--power=N] [GROUP | ROW]...\n"
    "--trial checks the benchmarks at a small size, on CPU devices too. copies, if named, runs on those as well.\n"
    "--quick runs a third of the rounds, and unless some are named, only the shorter groups.\n"
    "--list prints the groups, each with its rows, and runs nothing.\n"
    "--power=N runs the algorithms at 2^N elements alone, and lets them use the cache of builds.\n";

typedef struct Group {
    const char *name;
    void (*run)(const Bench *bench);
    const char *rows;
    bool is_quick; /* --quick runs it unasked */
} Group;

/* The rows of one algorithm, each after a space. */
#define SIZES(row, input) " " row input " " row "-2^22" input " " row "-2^16" input
#define INPUTS(row) SIZES(row, "") SIZES(row, "-sparse") SIZES(row, "-dense")

static const Group groups[] = {
    {"launch", bench_launch,
     "launch launch-indexed struct-launch pointer-launch launch-loop launch-and-wait "
     "launch-unbatched struct-launch-unbatched",
     .is_quick = true},
    {"graph", bench_graph, "graph graph-indexed graph-native graph-changed", .is_quick = true},
    {"alloc", bench_alloc, "alloc"},
    {"copies", bench_copies, "upload download upload-8MiB download-8MiB upload-4KiB download-4KiB"},
    {"algorithms", bench_algorithms,
     "sum sum-2^22 sum-2^16 sum-boost scan scan-2^22 scan-2^16 scan-boost "
     "sort sort-2^22 sort-2^16 sort-boost "
     "struct-reduce struct-reduce-2^22 struct-reduce-2^16 struct-reduce-commutes" SIZES(
         "sort-pairs", "") SIZES("sort-pairs-u64", "") SIZES("sort-u64", "") SIZES("sort-cells", "")
         INPUTS("select") INPUTS("argmax") INPUTS("histogram") INPUTS("reduce-by-key")
             INPUTS("unique")},
    {"triad", bench_triad, "triad prime-items prime-items-by-group prime-items-cuda-c"},
    {"translated", bench_translated,
     "translated translated-gemm translated-nbody translated-stencil translated-histogram "
     "translated-transpose translated-spmv",
     .is_quick = true},
    {"translated-cpp", bench_translated_cpp,
     "translated-cpp translated-cpp-gemm translated-cpp-softmax translated-cpp-layernorm "
     "translated-cpp-filter translated-cpp-gelu translated-cpp-rays translated-cpp-scan"},
    {"translated-images", bench_translated_images,
     "translated-images translated-images-warp translated-images-convolution translated-images-lookup"},
    {"translated-half", bench_translated_half, "translated-half"},
    {"compile", bench_compile, "compile", .is_quick = true},
    {"bundle-load", bench_bundle_load, "bundle-load"},
    {"warm-build", bench_warm_build, "warm-build"}};

static bool answers_to(const Group *group, const char *name) {
    return equal(name, group->name) || is_one_of(name, group->rows);
}

static bool is_chosen(const Bench *bench, const Group *group) {
    for (char *const *name = bench->names; *name; name++)
        if (answers_to(group, *name))
            return true;
    return !*bench->names && (group->is_quick || !bench->is_quick);
}

static bool is_known(const char *name) {
    for (size_t i = 0; i < COUNT_OF(groups); i++)
        if (answers_to(&groups[i], name))
            return true;
    return false;
}

static void list_groups(const Bench *bench, FILE *stream) {
    for (size_t i = 0; i < COUNT_OF(groups); i++)
        if (is_chosen(bench, &groups[i]))
            fprintf(stream, "%s: %s\n", groups[i].name, groups[i].rows);
}

/* `bench` has the options, and gets the rest here. */
static void bench_backend(Bench bench, const char *backend, const Runner *bare) {
    const ag_device_info *const *devices;
    size_t count;
    if (ag_backend_devices(backend, &devices, &count)) {
        fprintf(stderr, "Skipped %s\n", ag_error_message());
        return;
    }
    bench.device = devices[0];
    bench.runners[OURS] = &anygpu_runner;
    bench.runners[BARE] = bare;
    for (const Group *group = groups; group < groups + COUNT_OF(groups); group++) {
        if (!is_chosen(&bench, group) || (group->run == bench_compile && bare != &cuda_runner))
            continue;
        bool suits_a_cpu = bench.is_trial || (group->run == bench_copies && *bench.names);
        if (bench.device->type != AG_DEVICE_GPU && !suits_a_cpu) {
            fprintf(stderr, "Skipped %s on %s: it has no GPU\n", group->name, backend);
            continue;
        }
        double start = os_seconds();
        group->run(&bench);
        fprintf(stderr, "The %s group took %.0f s.\n", group->name, os_seconds() - start);
    }
}

static bool take_power(const char *word, int *power) {
    if (!starts_with(word, "--power="))
        return false;
    char *end;
    long value = strtol(strchr(word, '=') + 1, &end, 10);
    if (*end || value < 10 || value > 28)
        fail("--power takes a number from 10 to 28.");
    *power = (int)value;
    return true;
}

int main(int argc, char **argv) {
    if (argc == 3 && is_one_of(argv[1], "--warm --cold --bundle"))
        return time_one_build(argv[1], argv[2]);
    Text json = {0};
    Bench bench = {.names = argv + 1, .json = &json};
    bool only_lists = false;
    for (; *bench.names && (is_one_of(*bench.names, "--trial --quick --list") ||
                            take_power(*bench.names, &bench.power));
         bench.names++) {
        bench.is_trial |= equal(*bench.names, "--trial");
        bench.is_quick |= equal(*bench.names, "--quick");
        only_lists |= equal(*bench.names, "--list");
    }
    for (char *const *name = bench.names; *name; name++) {
        if (!is_known(*name)) {
            fprintf(stderr, "There is no group or row '%s'.\n%s", *name, usage);
            list_groups(&(Bench){.names = argv + argc}, stderr);
            return 2;
        }
    }
    if (only_lists) {
        list_groups(&bench, stdout);
        return fflush(stdout) != 0;
    }
    if (!bench.power) {
        setenv("CUDA_CACHE_DISABLE", "1", 1); /* NVRTC would reuse an earlier run's builds. */
        setenv("ANYGPU_CACHE_SIZE", "0", 1);
    }
    bench_backend(bench, "cuda", &cuda_runner);
    bench_backend(bench, "opencl", &opencl_runner);
    if (!json.length || json.failed)
        fail("%s", json.failed ? "out of host memory" : "There is nothing here to measure.");
    printf("[%s\n]\n", json.data);
    text_free(&json);
    return fflush(stdout) != 0;
}
