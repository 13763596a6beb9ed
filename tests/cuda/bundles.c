/* Bundles on a machine that has NVIDIA's driver and no NVRTC. */
#include "support/support.h"

#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

/* A process keeps the NVRTC that it has found, so the tests leave their builds to others. */
static void set_up(void) {
    enter_folder();
    clear_choice();
    write_file("k.cl", "kernel void k(global int *x) { x[get_group_id(0)] = 1; }");
    Outcome outcome = shell("anygpu build k.cl --target sm_80");
    if (outcome.status)
        LACKS_A_TOOL("%s", outcome.err);
}

TestSuite(bundles_for_cuda, .init = set_up, .fini = leave_folder);

static ag_status open_without_nvrtc(const char *card, const char *backend, const char *bundle) {
    setenv("ANYGPU_NVRTC", "/absent.so", 1);
    setenv("STANDIN_SM", card, 1);
    ag_status status = ag_context_create(
        AG_CONTEXT(.backend = backend, .bundle = bundle ? AG_BUNDLE(bundle) : NULL), &gpu);
    return status ? status : ag_context_device(gpu, &device);
}

Test(bundles_for_cuda, a_covered_card_is_chosen_and_gets_its_familys_cubin) {
    ag_program program;
    ag_kernel kernel;
    SUCCEEDS("anygpu build k.cl --target sm_80 --target sm_90 --no-source --out k.agb");
    FAILS(open_without_nvrtc("86", "cuda", NULL), AG_ERROR_NO_DEVICE, "ANYGPU_NVRTC");
    OK(open_without_nvrtc("86", "opencl", NULL));
    FAILS(ag_program_load(gpu, AG_BUNDLE("k.agb"), &program), AG_ERROR_UNSUPPORTED,
          "sm_80, compute_80, sm_90, compute_90", "give the bundle in the context's descriptor");
    close_device();

    OK(open_without_nvrtc("86", NULL, "k.agb"));
    cr_assert_str_eq(device->name, "Stand-in Alpha");
    OK(ag_program_load(gpu, AG_BUNDLE("k.agb"), &program));
    OK(ag_kernel_get(program, "k", &kernel));
    OK(AG_LAUNCH(kernel, ag_items(1031), zeros(AG_I32, 1031)));
    OK(ag_context_wait(gpu));
    cr_assert_eq(standin()->launches[0].block[0], 256, "this is the ungrouped variant's group");
    FAILS(try_build(AG_PROGRAM("k.cl")), AG_ERROR_UNSUPPORTED, "ANYGPU_NVRTC");
    close_device();
    cr_assert_eq(standin()->live, 0);
}

Test(bundles_for_cuda, an_older_card_is_told_what_is_covered) {
    SUCCEEDS("anygpu build k.cl --target sm_80 --out k.agb");
    FAILS(open_without_nvrtc("75", "cuda", "k.agb"), AG_ERROR_NO_DEVICE, "ANYGPU_NVRTC",
          "k.agb has no binary for Stand-in Alpha", "sm_75", "sm_80, compute_80");
    OK(open_without_nvrtc("75", NULL, "k.agb"));
    cr_assert_str_eq(device->backend, "opencl");
    close_device();
}

/* The stand-in compiles no PTX. */
Test(bundles_for_cuda, a_newer_card_gets_ptx_and_the_source_if_its_driver_refuses_that) {
    SUCCEEDS("anygpu build k.cl --target sm_80 --out k.agb");
    SUCCEEDS("anygpu build k.agb --target sm_80 --no-source --out bare.agb");
    open_standin();
    FAILS(ag_program_load(gpu, AG_BUNDLE("bare.agb"), &(ag_program){0}), AG_ERROR_DRIVER,
          "refuses the bundle's binary for compute_80", "cuModuleLoadData");
    OK(ag_program_load(gpu, AG_BUNDLE("k.agb"), &(ag_program){0}));
    close_device();
}

/* On slices that start at `first`. */
static void call_each(uint64_t count, uint64_t first) {
    ag_buffer all[4];
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        OK(ag_buffer_create(gpu, i < 2 ? AG_U32 : AG_F32, count + first, NULL, &all[i]));
        OK(ag_buffer_slice(all[i], first, count, NULL, &all[i]));
    }
    const ag_buffer keys = all[0];
    const ag_buffer words = all[1];
    const ag_buffer x = all[2];
    const ag_buffer out = all[3];
    ag_buffer total = zeros(AG_U64, 1);
    OK(ag_random(AG_RANDOM(x, AG_NORMAL, .seed = count, .mean = (double)count + 1)));
    OK(ag_reduce(AG_FOLD(x, out, AG_SUM, .initial = &(float){1})));
    OK(ag_scan_exclusive(AG_FOLD(keys, words, AG_SUM)));
    OK(ag_reduce(AG_FOLD(x, out, AG_MAX, .segments = keys)));
    OK(ag_select(AG_SELECT(x, out, total, "x > first", AG_WITH(first))));
    OK(ag_histogram(AG_HISTOGRAM(x, zeros(AG_U32, 5000), .highest = (double)count)));
    OK(ag_gather(AG_MOVE(x, keys, out, total)));
    OK(ag_search(AG_SEARCH(x, NULL, out, words)));
    OK(ag_argsort(AG_SORT(keys), words));
}

static void record_in_child(void) {
    int status;
    pid_t child = fork();
    if (!child) {
        setenv("ANYGPU_RECORD", "calls.agb", 1);
        setenv("STANDIN_SM", "90", 1);
        open_standin();
        call_each(1000, 4);
        _exit(0);
    }
    cr_assert(waitpid(child, &status, 0) == child && !status);
}

static void ignore(const StandinMove *move) {
    (void)move;
}

Test(bundles_for_cuda, recorded_algorithms_run_at_any_size_on_another_card) {
    record_in_child();
    SUCCEEDS("anygpu build --algorithms calls.agb --target sm_80 --no-source --out app.agb");
    standin()->on_move = ignore;
    OK(open_without_nvrtc("89", NULL, "app.agb"));
    for (uint64_t count = 1; count < INT32_MAX; count = 3 * count + 1)
        call_each(count, 1 + count % 4);
    FAILS(ag_sort(AG_SORT(zeros(AG_I16, 9))), AG_ERROR_UNSUPPORTED,
          "app.agb doesn't carry this call", "ANYGPU_RECORD");
    close_device();
}
