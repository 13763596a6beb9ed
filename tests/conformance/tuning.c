/* What a device and a kernel tell of themselves, and a host function among launches. */
#include "support/foreign.h"
#include "support/support.h"

DEVICE_SUITE(tuning);

Test(tuning, a_device_tells_its_hardware_and_free_memory) {
    bool is_nvidia = starts_with(device->vendor, "NVIDIA Corp");
    if (is_nvidia || is_rocm()) {
        cr_assert(starts_with(device->architecture, is_nvidia ? "sm_" : "gfx"));
        cr_assert(is_identifier(device->architecture));
        cr_assert(device->clock_hertz > 1e8 && device->clock_hertz < 1e10);
    }
    cr_assert_leq(64 << 10, device->max_constant_bytes); /* OpenCL's least, and CUDA's */

    enum { BYTES = 64 << 20 };
    uint64_t before, after;
    bool is_estimate;
    OK(ag_context_free_bytes(gpu, &before, &is_estimate));
    cr_assert(before > BYTES && before <= device->memory_bytes);
    cr_assert(!is_estimate || !(is_cuda() || is_rocm()));
    buffer_of(AG_BYTES, BYTES, NULL);
    OK(ag_context_free_bytes(gpu, &after, NULL));
    if (is_estimate) /* The real figure moves with other processes. */
        cr_assert_eq(before - after, BYTES);
}

static uint32_t occupancy(ag_kernel kernel, uint64_t items, uint64_t local_bytes) {
    uint32_t groups;
    OK(ag_kernel_occupancy(kernel, items, local_bytes, &groups));
    return groups;
}

static const char reversal[] =
    "__global__ void k(int *x) { extern __shared__ int s[]; int i = threadIdx.x;\n"
    "    s[i] = i; __syncthreads(); x[i] = s[blockDim.x - 1 - i]; }";

Test(tuning, occupancy_follows_the_group_and_its_local_memory) {
    ag_kernel k = kernel_from(reversal);
    uint64_t all = device->max_local_bytes;
    cr_assert_leq(1, occupancy(k, 64, all - 1024));
    cr_assert_leq(occupancy(k, 64, all - 1024), 4);
    cr_assert_eq(occupancy(k, 64, all + 1), 0);
    cr_assert_eq(occupancy(k, 1 << 20, 0), 0);
    if (is_rocm() || starts_with(device->vendor, "NVIDIA Corp")) {
        /* So small a kernel fills a unit, which has from 1,024 to 2,560 work-items on any card. */
        cr_assert(occupancy(k, 256, 0) >= 4 && occupancy(k, 256, 0) <= 10);
        cr_assert_gt(occupancy(k, 128, 0), occupancy(k, 256, 0));
        cr_assert_lt(occupancy(k, 128, all / 2), occupancy(k, 128, 0));
    }
    FAILS(ag_kernel_occupancy(k, 0, 0, &(uint32_t){0}), AG_ERROR_INVALID, "at least one");
}

Test(tuning, the_best_group_can_be_launched) {
    ag_kernel k = kernel_from(reversal);
    uint64_t items;
    OK(ag_kernel_best_group(k, 0, 4, &items));
    cr_assert_eq(items, 256);
    uint64_t each = device->max_local_bytes / 20;
    OK(ag_kernel_best_group(k, 0, each, &items));
    cr_assert(items >= 1 && items <= 20);
    ag_buffer x = zeros(AG_I32, items);
    ag_grid grid = ag_groups(1, items);
    grid.shared_bytes = each * items;
    OK(AG_LAUNCH(k, grid, x));
    HOLDS(x, int32_t, (int32_t)items - 1);
    FAILS(ag_kernel_best_group(k, device->max_local_bytes, 4, &items), AG_ERROR_GRID,
          "k: no group fits");
    k = kernel_from("kernel __attribute__((reqd_work_group_size(8, 5, 1))) void k() {}");
    OK(ag_kernel_best_group(k, 0, 0, &items));
    cr_assert(items == 40 && !occupancy(k, 64, 0));
}

Test(tuning, the_driver_knows_a_native_kernel_and_launches_go_on) {
    ag_kernel k = kernel_from("kernel void k(global int *x, global int *y) { *x += *y; }");
    ag_buffer x = buffer_of(AG_I32, 2, (int32_t[]){1, 2});
    int32_t *at = ag_address(x);
    void *context, *native;
    OK(ag_context_native(gpu, &context));
    OK(AG_LAUNCH(k, ag_items(1), at, at + 1));
    OK(ag_kernel_native(k, &native));
    foreign_tune(context, native);
    OK(AG_LAUNCH(k, ag_items(1), at, at + 1));
    HOLDS(x, int32_t, 5, 2);
}

typedef struct Watch {
    const uint32_t *word;
    uint32_t seen[40];
    size_t count;
} Watch;

static void look(void *user) {
    Watch *watch = user;
    watch->seen[watch->count++] = *watch->word;
}

/* With enough launches in a row that a backend may gather them. */
Test(tuning, a_host_function_sees_the_launches_before_it_and_none_after) {
    enum { LAUNCHES = 70, ROUNDS = 4 };
    if (!device->has_host_buffers)
        cr_skip_test("the device has no buffers on the host");
    ag_kernel k = kernel_from("kernel void k(global uint *x) { ++*x; }");
    ag_buffer x;
    OK(ag_buffer_create_on_host(gpu, AG_U32, 1, &(uint32_t){0}, &x));
    Watch watch = {ag_address(x)};
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < LAUNCHES; i++)
            OK(AG_LAUNCH(k, ag_items(1), x));
        OK(ag_queue_call(default_queue(), look, &watch));
    }
    OK(ag_context_wait(gpu));
    cr_assert_eq(watch.count, ROUNDS);
    for (uint32_t round = 0; round < ROUNDS; round++)
        cr_assert_eq(watch.seen[round], (round + 1) * LAUNCHES);
}
