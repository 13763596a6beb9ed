/* cl_khr_fp16, whether the device has it or not. tests/kernels/half.cl has the language's rules. */
#include "support/halves.h"
#include "base/half.h"

#include <stdlib.h>

DEVICE_SUITE(halves);

Test(halves, operations_and_conversions_round_as_a_model_does) {
    size_t rows = getenv("ANYGPU_TEST_SMALL") ? 256 : 20000;
    ag_program program;
    ag_kernel kernel;
    ag_buffer buffer = zeros(AG_I32, rows * SWEEP_COLUMNS);
    int32_t *words = ARENA_ARRAY(&scratch, int32_t, rows * SWEEP_COLUMNS);
    OK(ag_program_build(gpu, half_sweep(rows, device->has_fp64), &program));
    OK(ag_kernel_get(program, "sweep", &kernel));
    OK(AG_LAUNCH(kernel, ag_groups(1, 8), buffer, 1));
    OK(ag_buffer_read(buffer, 0, rows * SWEEP_COLUMNS, words));
    check_half_sweep(words, rows, device->has_fp64);
}

Test(halves, parameters_and_structs_keep_their_bytes) {
    typedef struct {
        char tag;
        uint16_t scale;
    } Scale;
    ag_kernel kernel =
        kernel_from("typedef struct { char tag; half scale; } Scale;\n"
                    "kernel void k(global half *x, half step, half2 pair, Scale s) {\n"
                    "    x[get_global_id(0)] = get_global_id(0) * step * s.scale + pair.y; }");
    ag_buffer x = zeros(AG_F16, 3);
    const uint16_t pair[] = {0, 0x3c00};
    const Scale three = {1, 0x4200};
    OK(AG_LAUNCH(kernel, ag_items(3), x, 0.5, ag_arg_bytes(pair, sizeof pair),
                 ag_arg_bytes(&three, sizeof three)));
    HOLDS(x, uint16_t, 0x3c00, 0x4100, 0x4400);
}

Test(halves, a_source_with_a_fallback_takes_it_unless_the_driver_has_the_extension) {
    ag_kernel kernel = kernel_from(
        "#ifdef cl_khr_fp16\n#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
        "#define LOAD(p) *(p)\n#else\n#define LOAD(p) vload_half(0, p)\n"
        "constant float HALF_MAX = 65504;\n#endif\n"
        "kernel void k(global half *h, global int *size) { *size = sizeof(LOAD(&h[0]) + 1); }");
    ag_buffer size = zeros(AG_I32, 1);
    OK(AG_LAUNCH(kernel, ag_items(1), zeros(AG_F16, 1), size));
    HOLDS(size, int32_t, device->has_fp16 && !equal(device->backend, "cuda") ? 2 : 4);
}

Test(halves, a_source_that_demands_the_extension_gets_it) {
    ag_kernel kernel = kernel_from(
        "#ifndef cl_khr_fp16\n#error no halves\n#endif\n#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
        "kernel void k(global half *h) { *h -= 2; }");
    ag_buffer h = zeros(AG_F16, 1);
    OK(AG_LAUNCH(kernel, ag_items(1), h));
    HOLDS(h, uint16_t, 0xc000);
}

/* NVIDIA's OpenCL drops the text between a scalar and a later vector. */
Test(halves, print) {
    enter_folder();
    write_file(
        "k.cl",
        "kernel void k(int n) { half h = n; printf(\"%.2v2hf %.1f\\n\", (half2)(1, h) / 4, h + 0.5h); }");
    cr_assert_str_eq(SUCCEEDS("anygpu run k.cl --kernel k --items 1 n=-4").out,
                     "0.25,-1.00 -3.5\n");
    leave_folder();
}

Test(halves, group_functions_take_them) {
    ag_kernel kernel = kernel_from(
        "kernel void k(global half *h) { half x = get_local_id(0) + 0.5h;\n"
        "    h[get_local_id(0)] = work_group_scan_inclusive_add(x) - work_group_broadcast(x, 1) * sub_group_broadcast(2.0h, 0); }");
    ag_buffer h = zeros(AG_F16, 3);
    OK(AG_LAUNCH(kernel, ag_groups(1, 3), h));
    HOLDS(h, uint16_t, half_from_double(-2.5), half_from_double(-1), half_from_double(1.5));
}

Test(halves, what_cannot_be_computed_in_float_is_named) {
    if (device->has_fp16)
        cr_skip_test("the device has cl_khr_fp16");
    ag_program program;
    FAILS(ag_program_build(
              gpu,
              AG_PROGRAM(.path = "k.cl",
                         .source = "\nkernel void k(global half *h) { *h = *h * unheard_of(); }"),
              &program),
          AG_ERROR_BUILD, "has no cl_khr_fp16", "k.cl:2: the type of 'unheard_of' is unknown");
}

/* A sum in halves would stay at 2048. */
Test(halves, a_fold_rounds_each_result_once) {
    enum { COUNT = 9001 };
    const uint16_t one = 0x3c00;
    uint16_t *got = ARENA_ARRAY(&scratch, uint16_t, COUNT);
    ag_buffer ones = zeros(AG_F16, COUNT);
    ag_buffer sums = zeros(AG_F16, COUNT);
    ag_buffer total = zeros(AG_F16, 1);
    OK(ag_buffer_fill(ones, 0, COUNT, &one));
    OK(ag_reduce(AG_FOLD(.input = ones, .output = total, .op = AG_SUM)));
    HOLDS(total, uint16_t, half_from_double(COUNT));
    OK(ag_scan_exclusive(AG_FOLD(.input = ones, .output = sums, .op = AG_SUM, .initial = &one)));
    OK(ag_buffer_read(sums, 0, COUNT, got));
    for (size_t i = 0; i < COUNT; i++)
        if (got[i] != half_from_double((double)i + 1))
            cr_assert_fail("element %zu is %#x", i, got[i]);
}

typedef struct {
    uint16_t low, high;
} Ends;
AG_DESCRIBE(Ends, AG_FIELD_AS(low, AG_F16), AG_FIELD_AS(high, AG_F16));

Test(halves, folds_give_vectors_structs_and_identities) {
    ag_buffer pairs = zeros(AG_VECTOR(AG_F16, 2), 3);
    OK(ag_scan_exclusive(
        AG_FOLD(.input = buffer_of(AG_VECTOR(AG_I32, 2), 3, (int32_t[]){1, -2, 2, -4, 0, 0}),
                .output = pairs, .op = AG_MAX)));
    uint16_t got[6];
    OK(ag_buffer_read(pairs, 0, 3, got));
    cr_assert(
        !memcmp(got, (uint16_t[]){0xfc00, 0xfc00, 0x3c00, 0xc000, 0x4000, 0xc000}, sizeof got));
    ag_buffer ends = zeros(AG_TYPE(Ends), 1);
    OK(ag_reduce(
        AG_FOLD(.input = buffer_of(AG_TYPE(Ends), 2, got + 2), .output = ends, .op = AG_SUM)));
    OK(ag_buffer_read(ends, 0, 1, got));
    cr_assert(got[0] == 0x4200 && got[1] == 0xc400);
}
