/* What the CUDA plugin asks of the driver for addresses, occupancy, facts and the checked mode. */
#include "cuda/api.h"
#include "cuda/standin.h"
#include "support/support.h"

#include <stdlib.h>

TestSuite(host, .init = open_standin, .fini = close_device);

Test(host, an_address_reaches_the_kernel_as_it_is) {
    ag_kernel k = kernel_from("extern \"C\" __global__ void k(float *a, float3 *b, int *c) {}");
    ag_buffer shared;
    OK(ag_buffer_create_on_host(gpu, AG_I32, 4, NULL, &shared));
    float *x = ag_address(zeros(AG_F32, 8));
    const void *given[] = {x + 3, x + 1, (int32_t *)ag_address(shared) + 2};
    OK(AG_LAUNCH(k, ag_groups(1, 32), given[0], given[1], given[2]));
    OK(ag_context_wait(gpu));
    for (size_t i = 0; i < COUNT_OF(given); i++)
        cr_assert_arr_eq(standin()->launches[0].values[i], &given[i], sizeof *given);
    FAILS(AG_LAUNCH(k, ag_groups(1, 32), x, ag_address(zeros(AG_VECTOR(AG_F32, 3), 2)), NULL),
          AG_ERROR_ARGUMENT, "'b'", "a buffer of f32x3");
}

Test(host, the_driver_tells_of_the_device) {
    uint64_t bytes;
    bool is_estimate;
    OK(ag_context_free_bytes(gpu, &bytes, &is_estimate));
    cr_assert(bytes == 768 << 20 && !is_estimate);
    cr_assert_str_eq(device->architecture, "sm_90");
    cr_assert(device->clock_hertz == 1980000000 && device->cache_bytes == 50 << 20 &&
              device->max_constant_bytes == 64 << 10);
    standin()->failing = "cuMemGetInfo_v2";
    standin()->failure = CUDA_ERROR_ILLEGAL_ADDRESS;
    FAILS(ag_context_free_bytes(gpu, &bytes, NULL), AG_ERROR_DEVICE_LOST, "destroy the context");
}

Test(host, occupancy_opts_in_to_the_shared_memory_that_it_asks_about) {
    ag_kernel k = kernel_from("extern \"C\" __global__ void k() {}");
    uint32_t groups;
    OK(ag_kernel_occupancy(k, 96, 100000, &groups));
    cr_assert(groups == 2048 / 96 && standin()->shared_opt_in == 100000);
    OK(ag_kernel_occupancy(k, 769, 0, &groups));
    cr_assert_eq(groups, 0);
}

Test(host, a_context_that_only_builds_has_no_occupancy) {
    close_device();
    open_target();
    cr_assert_str_eq(device->architecture, "sm_90");
    ag_kernel k = kernel_from("extern \"C\" __global__ void k() {}");
    FAILS(ag_kernel_best_group(k, 0, 0, &(uint64_t){0}), AG_ERROR_UNSUPPORTED, "only builds");
    FAILS(ag_kernel_native(k, &(void *){0}), AG_ERROR_UNSUPPORTED, "only builds");
}

static void reopen_with(const char *variable) {
    close_device();
    setenv(variable, "1", 1);
    open_standin();
}

static const char store[] = "#line 7 \"users_own_file\"\n"
                            "KERNEL void k(GLOBAL float *x) { x[ITEM] = 1; }";

Test(host, a_checked_launch_gives_nvrtcs_kernel_its_records_and_is_waited_for) {
    reopen_with("ANYGPU_CHECK");
    ag_buffer x = zeros(AG_F32, 8);
    const char *address = ag_address(x);
    cr_assert_eq(address, (const char *)standin()->last_allocation + 4096);
    EACH_LANGUAGE(language) {
        ag_kernel k = kernel_of(in_language(language, AG_PROGRAM(.source = store)), "k");
        standin()->launch_count = 0;
        OK(AG_LAUNCH(k, ag_groups(1, 8), x));
        const int64_t *record;
        cr_assert_arr_eq(standin()->launches[0].values[0], &address, sizeof address);
        memcpy(&record, standin()->launches[0].values[1], sizeof record);
        cr_assert_arr_eq(record, ((int64_t[]){0, 8, 4, 8}), 32);
        standin()->failing = "cuStreamSynchronize";
        standin()->failure = CUDA_ERROR_INVALID_VALUE;
        FAILS(AG_LAUNCH(k, ag_groups(1, 8), x), AG_ERROR_DRIVER, "cuStreamSynchronize");
    }
}

/* The cache's entries have the compiler's binaries. */
Test(host, line_information_names_the_users_file_in_either_language) {
    enter_folder();
    setenv("ANYGPU_CACHE_DIR", "cache", 1);
    setenv("ANYGPU_CACHE_SIZE", "", 1);
    for (int is_on = 0; is_on < 2; is_on++) {
        if (is_on)
            reopen_with("ANYGPU_LINE_INFO");
        EACH_LANGUAGE(language)
        OK(try_build(in_language(language, AG_PROGRAM(.source = store))));
        cr_assert_str_eq(shell("grep -rl users_own_file cache | wc -l").out, is_on ? "2\n" : "0\n");
    }
    leave_folder();
}
