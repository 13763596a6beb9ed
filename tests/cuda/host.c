/* What the CUDA plugin asks of the driver for addresses, occupancy and a device's facts. */
#include "cuda/api.h"
#include "cuda/standin.h"
#include "support/support.h"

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
