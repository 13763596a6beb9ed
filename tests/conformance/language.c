/* Runs the kernels of tests/kernels/, each of which checks its own results. A language's native
 * compiler shows that the expectations are right, and the other backend that translation keeps
 * them. */
#include "support/support.h"

DEVICE_SUITE(language);

static ag_program build_checks(const char *file) {
    ag_program program;
    OK(ag_program_build(gpu,
                        AG_PROGRAM(.path = file, .source = embedded_find(test_kernels, file),
                                   .headers = test_headers(),
                                   AG_DEFINES(device->has_fp64 ? "HAS_FP64=1" : "HAS_FP64=0")),
                        &program));
    return program;
}

static void run_in_group(ag_program program, ag_size group) {
    const ag_program_info *info;
    OK(ag_program_inspect(program, &info));
    cr_assert_gt(info->kernel_count, 0);
    for (size_t i = 0; i < info->kernel_count; i++) {
        ag_kernel kernel;
        int32_t report[2]; /* checks made, and the last line that failed */
        ag_buffer buffer = zeros(AG_I32, 256);
        OK(ag_kernel_get(program, info->kernel_names[i], &kernel));
        OK(AG_LAUNCH(kernel, AG_GRID(.groups = ag_1d(1), .group = group), buffer, 1));
        OK(ag_buffer_read(buffer, 0, 2, report));
        cr_expect(report[0] > 0 && !report[1],
                  "line %d fails in %s, after %d checks, in a group %d wide", report[1],
                  info->kernel_names[i], report[0], (int)group.length[0]);
    }
}

static void run_checks(const char *file) {
    run_in_group(build_checks(file), ag_1d(8));
}

Test(language, c99_that_is_not_cpp) {
    run_checks("c99.cl");
}

/* darktable's luminance does this. */
Test(language, an_unset_lane_spoils_no_dot_product_on_cuda) {
    if (!equal(device->backend, "cuda"))
        cr_skip_test("on OpenCL that is up to the driver");
    ag_kernel kernel =
        kernel_from("kernel void k(global float *out, float x) {\n"
                    "    float4 rgb; rgb.xyz = x; *out = dot(rgb, (float4)(1, 2, 4, 0)); }");
    ag_buffer out = zeros(AG_F32, 1);
    OK(AG_LAUNCH(kernel, ag_items(1), out, 3.0F));
    HOLDS(out, float, 21);
}

Test(language, a_restricted_pointer_sees_the_groups_writes) {
    ag_kernel kernel =
        kernel_from("typedef global int *restrict Own; kernel void k(Own x) {\n"
                    "    int before = x[0]; barrier(CLK_GLOBAL_MEM_FENCE);\n"
                    "    if (get_local_id(0) == 0) x[0] = 7;\n"
                    "    barrier(CLK_GLOBAL_MEM_FENCE); atomic_add(x + 1, x[0] - before); }");
    ag_buffer x = zeros(AG_I32, 2);
    OK(AG_LAUNCH(kernel, ag_groups(1, 64), x));
    HOLDS(x, int32_t, 7, 64 * 7);
}

Test(language, every_overload_sees_the_size_that_was_asked_for) {
    ag_kernel kernel = kernel_from(
        "int __attribute__((overloadable)) size(int x) { return x; }\n"
        "int __attribute__((overloadable)) size(float x) { return get_global_size(0); }\n"
        "kernel void k(global int *out) { if (get_global_id(0) == 0) *out = size(FLT_MAX); }");
    ag_buffer out = zeros(AG_I32, 1);
    OK(AG_LAUNCH(kernel, ag_items(1009), out));
    HOLDS(out, int32_t, 1009);
}

Test(language, volatile_parts_and_constant_addresses) {
    run_checks("qualified.cl");
}

Test(language, extensions_of_the_drivers) {
    run_checks("clang.cl");
}

Test(language, packed_and_flexible_layouts) {
    run_checks("layouts.cl");
}

Test(language, cuda_c) {
    run_checks("textbook.cu");
}

Test(language, vectors) {
    run_checks("vectors.cl");
}

Test(language, built_in_functions) {
    run_checks("builtins.cl");
}

Test(language, halves) {
    run_checks("half.cl");
}

Test(language, functions_of_opencl_c_2) {
    run_in_group(build_checks("opencl2.cl"), ag_3d(2, 3, 2));
}

Test(language, generic_pointers_in_opencl_c) {
    if (!device->has_generic_pointers)
        cr_skip_test("the device has none");
    run_checks("generic.cl");
}

Test(language, inline_ptx) {
    if (!strstr(device->vendor, "NVIDIA"))
        cr_skip_test("it needs an NVIDIA GPU");
    run_checks("ptx.cl");
}

Test(language, address_spaces_and_atomics) {
    run_checks("memory.cl");
}

Test(language, plain_cpp) {
    run_checks("plain_cpp.cu");
}

Test(language, the_cpp_library) {
    run_checks("std.cu");
}

Test(language, generic_pointers) {
    if (!device->has_generic_pointers)
        cr_skip_test("the device has none");
    run_checks("generic.cu");
}

static void check_library(const char *file) {
    ag_program program = build_checks(file);
    run_in_group(program, ag_3d(5, 7, 3));
    if (device->sub_group_width == 1) /* PoCL compiles each kernel again for each shape. */
        return;
    run_in_group(program, ag_1d(1));
    run_in_group(program, ag_1d(33));
    run_in_group(program, ag_1d(device->max_group_items < 1024 ? device->max_group_items : 1024));
}

Test(language, the_library_in_opencl_c) {
    check_library("library.cl");
}

Test(language, the_library_in_cuda_c) {
    check_library("library.cu");
}

Test(language, warps) {
    if (device->sub_group_width < 32)
        cr_skip_test("the device has none");
    run_in_group(build_checks("warps.cu"), ag_1d(96));
}

/* A warp runs on from one row of a block to the next. A driver whose sub-groups don't is refused.
 */
Test(language, warps_span_the_rows_of_a_block) {
    if (device->sub_group_width < 32)
        cr_skip_test("the device has none");
    ag_kernel kernel = kernel_from(
        "__global__ void k(int *x) { int i = threadIdx.y * blockDim.x + threadIdx.x, last = __shfl_sync(~0u, i, 31);\n"
        "    if (i % 32 == 0) x[i / 32] = last; }");
    ag_buffer x = zeros(AG_I32, 2);
    OK(AG_LAUNCH(kernel, AG_GRID(.groups = ag_1d(1), .group = ag_2d(32, 2)), x));
    HOLDS(x, int32_t, 31, 63);
    x = zeros(AG_I32, 2);
    ag_status status = AG_LAUNCH(kernel, AG_GRID(.groups = ag_1d(1), .group = ag_2d(8, 8)), x);
    if (device->type == AG_DEVICE_CPU && status)
        FAILS(status, AG_ERROR_GRID, "warps of 32 consecutive", "8 x 8 x 1");
    else
        HOLDS(x, int32_t, 31, 63);
}
