#include "support/support.h"

#include <stdlib.h>

DEVICE_SUITE(grids);

static const char count_visits[] =
    "kernel void k(global uint *visits) {\n"
    "    size_t x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);\n"
    "    atomic_inc(visits + (z * get_global_size(1) + y) * get_global_size(0) + x);\n"
    "}";

static const char reverse[] =
    "kernel void k(global int *x) {\n"
    "    local int tile[8];\n"
    "    tile[get_local_id(0)] = x[get_global_id(0)];\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    x[get_global_id(0)] = tile[get_local_size(0) - 1 - get_local_id(0)];\n"
    "}";

static void check_each_runs_once(ag_kernel kernel, ag_grid grid, size_t total) {
    enum { GUARD = 1024 };
    uint32_t *wanted = ARENA_ARRAY(&scratch, uint32_t, total + GUARD);
    ag_buffer visits = zeros(AG_U32, total + GUARD);
    for (size_t i = 0; i < total; i++)
        wanted[i] = 1;
    OK(AG_LAUNCH(kernel, grid, visits));
    expect_contents(formatted("%zu items", total), __LINE__, visits, wanted,
                    (total + GUARD) * sizeof *wanted);
}

Test(grids, exactly_the_items_asked_for_run) {
    static const size_t counts[] = {0, 1, 33, 256, 1000, 100003};
    ag_kernel kernel = kernel_from(count_visits);
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        check_each_runs_once(kernel, ag_items(counts[i]), counts[i]);
    check_each_runs_once(kernel, AG_GRID(.items = ag_2d(48, 35)), 1680);
    check_each_runs_once(kernel, AG_GRID(.items = ag_2d(1009, 16)), 16144);
    check_each_runs_once(kernel, AG_GRID(.items = ag_2d(64, 1009)), 64576);
    check_each_runs_once(kernel, AG_GRID(.items = ag_3d(2, 2, 1009)), 4036);
    check_each_runs_once(kernel, AG_GRID(.items = ag_3d(3, 5, 259)), 3885);
    check_each_runs_once(kernel, AG_GRID(.items = ag_3d(4, 0, 4)), 0);
    check_each_runs_once(kernel, AG_GRID(.groups = ag_2d(3, 2), .group = ag_3d(4, 2, 2)), 96);
    check_each_runs_once(kernel, ag_groups(ag_groups_for(1000, 64), 64), 1024);
}

Test(grids, a_prime_count_is_exact_however_the_kernel_finds_its_work) {
    static const char *const sources[] = {
        "kernel void k(global uint *v) { for (size_t i = get_global_id(0); i < 5000; i += get_global_size(0)) atomic_inc(v + i); }",
        "size_t stride(void) { return get_global_size(0); }\n"
        "kernel void k(global uint *v) { for (size_t i = get_global_id(0); i < 5000; i += stride()) atomic_inc(v + i); }",
        "kernel void k(global uint *v) { for (size_t i = get_group_id(0) * get_local_size(0) + get_local_id(0); i < 5000;\n"
        "                                     i += get_num_groups(0) * get_local_size(0)) atomic_inc(v + i); }",
        "kernel void inner(global uint *v) { for (size_t i = get_global_id(0); i < 5000; i += get_global_size(0)) atomic_inc(v + i); }\n"
        "kernel void k(global uint *v) { inner(v); }",
    };
    for (size_t i = 0; i < COUNT_OF(sources); i++)
        check_each_runs_once(kernel_from(sources[i]), ag_items(1009), 5000);
    check_each_runs_once(
        kernel_from("kernel void k(global uint *v) { atomic_inc(v + get_global_id(0) - 7); }"),
        AG_GRID(.items = ag_1d(1009), .offset = ag_1d(7)), 1009);
    OK(AG_LAUNCH(kernel_from("kernel void k(void) { get_global_id(0); }"), ag_items(1009)));
}

Test(grids, may_pass_cudas_limit_of_65535_groups) {
    ag_kernel kernel = kernel_from(count_visits);
    check_each_runs_once(kernel, AG_GRID(.groups = ag_3d(1, 70001, 2), .group = ag_2d(1, 2)),
                         280004);
    check_each_runs_once(kernel, AG_GRID(.items = ag_3d(2, 1, 131101)), 262202);
}

Test(grids, work_item_functions_describe_the_launch) {
    ag_kernel kernel = kernel_from(
        "void describe(global ulong *out, uint d) {\n"
        "    ulong all[] = {get_global_id(d), get_local_id(d), get_group_id(d), get_global_size(d),\n"
        "                   get_local_size(d), get_num_groups(d), get_global_offset(d), get_work_dim()};\n"
        "    for (int i = 0; i < 8; i++) out[8 * d + i] = all[i];\n"
        "}\n"
        "kernel void k(global ulong *out) {\n"
        "    if (get_global_id(0) == 109 && get_global_id(1) == 24)\n"
        "        for (uint d = 0; d < 3; d++) describe(out, d);\n"
        "}");
    ag_buffer out = zeros(AG_U64, 24);
    OK(AG_LAUNCH(kernel,
                 AG_GRID(.items = ag_2d(12, 6), .group = ag_2d(4, 3), .offset = ag_2d(100, 20)),
                 out));
    HOLDS(out, uint64_t, 109, 1, 2, 12, 4, 3, 100, 2, 24, 1, 1, 6, 3, 2, 20, 2, 0, 0, 0, 1, 1, 1, 0,
          2);
}

Test(grids, counts_pass_32_bits) {
    if (device->type != AG_DEVICE_GPU)
        cr_skip_test("too slow on a CPU device");
    uint64_t count = (UINT64_C(1) << 32) + 4096;
    ag_buffer bytes;
    if (getenv("ANYGPU_TEST_SMALL"))
        cr_skip_test("too large for ANYGPU_TEST_SMALL");
    ag_status status = ag_buffer_create(gpu, AG_U8, count, NULL, &bytes);
    if (status == AG_ERROR_MEMORY)
        cr_skip_test("this needs 4 GiB of free device memory");
    OK(status);
    ag_buffer tail;
    OK(ag_buffer_fill(bytes, 0, count, &(uint8_t){1}));
    OK(AG_LAUNCH(
        kernel_from(
            "kernel void k(global uchar *x) { size_t i = get_global_id(0); x[i] += 1 + (i >> 32); }"),
        ag_items(count), bytes));
    OK(ag_buffer_slice(bytes, count - 4098, 4, NULL, &tail));
    HOLDS(tail, uint8_t, 2, 2, 3, 3);
}

/* ROCm takes fewer in one launch. The last work-item reports, and the others do nothing. */
Test(grids, work_item_functions_describe_a_launch_past_32_bits) {
    enum { GROUP = 256, GROUPS = (1 << 24) + 3, OFFSET = 100 };
    const uint64_t items = (uint64_t)GROUP * GROUPS;
    if (device->type != AG_DEVICE_GPU)
        cr_skip_test("too slow on a CPU device");
    ag_buffer out = zeros(AG_U64, 6);
    OK(AG_LAUNCH(
        kernel_from(
            "kernel void k(global ulong *out, uint last) {\n"
            "    if ((uint)get_group_id(0) != last || get_local_id(0) != 255) return;\n"
            "    out[0] = get_global_id(0); out[1] = get_group_id(0); out[2] = get_num_groups(0);\n"
            "    out[3] = get_global_size(0); out[4] = get_global_offset(0); out[5]++;\n"
            "}"),
        AG_GRID(.groups = ag_1d(GROUPS), .group = ag_1d(GROUP), .offset = ag_1d(OFFSET)), out,
        GROUPS - 1));
    HOLDS(out, uint64_t, OFFSET + items - 1, GROUPS - 1, GROUPS, items, OFFSET, 1);
}

Test(grids, and_so_do_the_indices_of_cuda_c) {
    enum { BLOCKS = (1 << 24) + 3 };
    if (device->type != AG_DEVICE_GPU)
        cr_skip_test("too slow on a CPU device");
    ag_kernel kernel =
        kernel_from("__device__ unsigned calls;\n"
                    "__global__ void k(unsigned *out, unsigned last) {\n"
                    "    if (blockIdx.x != last || threadIdx.x != 255) return;\n"
                    "    out[0] = blockIdx.x; out[1] = gridDim.x; out[2] = ++calls;\n"
                    "}");
    ag_buffer out = zeros(AG_U32, 3);
    OK(AG_LAUNCH(kernel, ag_groups(1, 256), out, 0));
    OK(AG_LAUNCH(kernel, ag_groups(BLOCKS, 256), out, BLOCKS - 1));
    HOLDS(out, uint32_t, BLOCKS - 1, BLOCKS, 2);
}

Test(grids, impossible_ones_are_refused) {
    ag_kernel kernel = kernel_from(count_visits);
    ag_buffer x = zeros(AG_U32, 16);
    const ag_kernel_info *info;
    OK(ag_kernel_inspect(kernel, &info));
    FAILS(AG_LAUNCH(kernel, AG_GRID(.items = ag_1d(100), .group = ag_1d(64)), x), AG_ERROR_GRID,
          "64 don't divide 100", "`groups`", "2 cover");
    FAILS(AG_LAUNCH(kernel, AG_GRID(.groups = ag_1d(2)), x), AG_ERROR_GRID, "needs a group size");
    FAILS(AG_LAUNCH(kernel, AG_GRID(.group = ag_1d(2)), x), AG_ERROR_GRID, "neither");
    FAILS(AG_LAUNCH(kernel, AG_GRID(.items = ag_1d(2), .groups = ag_1d(2)), x), AG_ERROR_GRID,
          "both");
    FAILS(AG_LAUNCH(kernel, AG_GRID(.items = {4, {1, 1, 1}}), x), AG_ERROR_GRID, "4 dimensions");
    FAILS(AG_LAUNCH(kernel, ag_groups(1, 0), x), AG_ERROR_GRID, "from 1 to");
    FAILS(AG_LAUNCH(kernel, ag_groups(UINT64_MAX / 2, 4), x), AG_ERROR_GRID, "64 bits");
    FAILS(
        AG_LAUNCH(kernel, AG_GRID(.groups = ag_1d(1), .group = ag_2d(info->max_group_items, 2)), x),
        AG_ERROR_GRID, formatted("limit is %llu", (unsigned long long)info->max_group_items));
    FAILS(AG_LAUNCH(kernel, AG_GRID(.items = ag_1d(1), .shared_bytes = 16), x), AG_ERROR_GRID,
          "`local` pointer");
    HOLDS(x, uint32_t, 0, 0);
    check_each_runs_once(kernel, ag_groups(2, info->max_group_items), 2 * info->max_group_items);
}

Test(grids, fixed_local_memory_needs_a_group_size) {
    ag_buffer x = buffer_of(AG_I32, 8, (int32_t[]){0, 1, 2, 3, 4, 5, 6, 7});
    ag_kernel kernel = kernel_from(reverse);
    FAILS(AG_LAUNCH(kernel, ag_items(8), x), AG_ERROR_GRID, "fixed-size local memory");
    OK(AG_LAUNCH(kernel, ag_groups(2, 4), x));
    HOLDS(x, int32_t, 3, 2, 1, 0, 7, 6, 5, 4);

    kernel = kernel_from(formatted("__attribute__((reqd_work_group_size(2, 1, 1))) %s", reverse));
    FAILS(AG_LAUNCH(kernel, ag_groups(2, 4), x), AG_ERROR_GRID, "requires 2 x 1 x 1");
    OK(AG_LAUNCH(kernel, ag_items(8), x));
    HOLDS(x, int32_t, 2, 3, 0, 1, 6, 7, 4, 5);
}

Test(grids, local_arguments_get_memory_of_their_own) {
    ag_kernel kernel = kernel_from(
        "kernel void k(local char *a, global int *out, local int4 *b, int last) {\n"
        "    local int fixed[4];\n"
        "    int i = get_local_id(0);\n"
        "    a[i] = i + 1; b[last - i] = (int4)(10 * (i + 1)); fixed[i] = 100 * (i + 1);\n"
        "    barrier(CLK_LOCAL_MEM_FENCE);\n"
        "    out[i] = a[2 - i] + b[last - 2 + i].w + fixed[2 - i];\n"
        "}");
    ag_buffer out = zeros(AG_I32, 3);
    OK(AG_LAUNCH(kernel, ag_groups(1, 3), ag_arg_local(3), out, ag_arg_local(48), 2));
    HOLDS(out, int32_t, 333, 222, 111);

    uint64_t most = device->max_local_bytes - 1024; /* past 48 KiB on CUDA */
    out = zeros(AG_I32, 3);
    OK(AG_LAUNCH(kernel, ag_groups(1, 3), ag_arg_local(3), out, ag_arg_local(most), most / 16 - 1));
    HOLDS(out, int32_t, 333, 222, 111);
    FAILS(AG_LAUNCH(kernel, ag_groups(1, 3), ag_arg_local(2048), out, ag_arg_local(most), 2),
          AG_ERROR_GRID, formatted("limit is %llu", (unsigned long long)device->max_local_bytes));
}

/* Whatever group such a kernel is told of, its ids must agree with it and cover the count. */
Test(grids, kernels_that_ask_for_their_group_take_prime_counts) {
    static const char *const sources[] = {
        "__device__ size_t row() { return blockIdx.y * blockDim.y + threadIdx.y; }\n"
        "__global__ void k(unsigned *x) { size_t width = gridDim.x * blockDim.x, height = gridDim.y * blockDim.y;\n"
        "atomicAdd(x + ((blockIdx.z * blockDim.z + threadIdx.z) * height + row()) * width + blockIdx.x * blockDim.x + threadIdx.x, 1); }",
        "size_t id(uint d) { return get_group_id(d) * get_local_size(d) + get_local_id(d); }\n"
        "kernel void k(global uint *x) { size_t width = get_num_groups(0) * get_local_size(0);\n"
        "atomic_add(x + (id(2) * get_global_size(1) + id(1)) * width + id(0), id(1) + get_global_offset(1) == get_global_id(1)); }"};
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        ag_kernel kernel = kernel_from(sources[i]);
        check_each_runs_once(kernel, ag_items(65521), 65521);
        check_each_runs_once(kernel, ag_items(4096), 4096);
        check_each_runs_once(kernel, AG_GRID(.items = ag_2d(263, 269)), 263UL * 269);
        check_each_runs_once(kernel, AG_GRID(.items = ag_3d(3, 37, 41)), 3UL * 37 * 41);
        if (i)
            check_each_runs_once(kernel, AG_GRID(.items = ag_2d(257, 5), .offset = ag_2d(1, 9)),
                                 257UL * 5);
    }
}
