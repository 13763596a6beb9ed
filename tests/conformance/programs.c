#include "support/support.h"

#include <math.h>

static void set_up(void) {
    enter_folder();
    open_device();
}

static void tear_down(void) {
    close_device();
    leave_folder();
}

TestSuite(programs, .init = set_up, .fini = tear_down);

static int32_t result_of(const ag_program_desc *desc) {
    int32_t value = 0;
    ag_buffer out = zeros(AG_I32, 1);
    OK(AG_LAUNCH(kernel_of(desc, "k"), ag_items(1), out));
    OK(ag_buffer_read(out, 0, 1, &value));
    return value;
}

Test(programs, take_files_defines_and_include_folders) {
    write_file("my kernels/näh.h", "#define NEAR 1\n");
    write_file("far away/deep/far.h",
               "#pragma once\n#include \"sibling.h\"\nint far(void) { return SIBLING; }\n");
    write_file("far away/deep/sibling.h", "#define SIBLING 20\n");
    write_file(
        "my kernels/main.cl",
        "\xef\xbb\xbf// caf\xe9\r\n#include \"näh.h\"\r\n#include <deep/far.h>\r\n#include \"deep/far.h\"\r\n#include \"memory.h\"\r\n"
        "kernel void k(global int *x) { *x = NEAR + far() + SUM + TWICE(2000) + FLAG * 50000 + MEMORY + __LINE__; }");
    cr_assert_eq(
        result_of(AG_PROGRAM(.path = "my kernels/main.cl", AG_INCLUDES("nowhere", "far away"),
                             AG_DEFINES("SUM=(100 + 200)", "TWICE(x)=2 * x", "FLAG"),
                             AG_HEADERS({"memory.h", "#define MEMORY 600000"}))),
        654327);
}

Test(programs, see_the_compilers_own_macros) {
    const char *source =
        "#ifndef __OPENCL_VERSION__\n#error this is for OpenCL\n#endif\n"
        "#if __OPENCL_VERSION__ >= 120 && defined(FLT_MAX) && !defined(NO_SUCH_MACRO)\ntypedef int Out;\n#else\ntypedef float Out;\n#endif\n"
        "typedef struct { char bits[CHAR_BIT]; } Byte;\n"
        "kernel void k(global Out *x) { *x = sizeof(Byte); }";
    cr_assert_eq(result_of(AG_PROGRAM(.source = source)), 8);
}

Test(programs, errors_point_at_the_users_file_and_line) {
    write_file("dir é/broken.h", "\n\nint broken(void) {\n    return nonsense;\n}\n");
    write_file(
        "dir é/a.cl",
        "/* two\n   lines */\n#define LONG(x) \\\n    (x)\nkernel void k(global int *x) {\n    *x = LONG(1);\n\n    *x = unheard_of;\n}\n");
    write_file("dir é/b.cl",
               "#include \"broken.h\"\nkernel void k(global int *x) { *x = broken(); }\n");
    FAILS(try_build(AG_PROGRAM(.path = "dir é/a.cl")), AG_ERROR_BUILD,
          "dir é/a.cl:8:", "unheard_of");
    FAILS(try_build(AG_PROGRAM(.path = "dir é/b.cl")), AG_ERROR_BUILD,
          "dir é/broken.h:4:", "nonsense");
    FAILS(try_build(AG_PROGRAM(.source = "kernel void k(global int *x) {\n  *x = 1\n}")),
          AG_ERROR_BUILD, "<source>:2:", "';'");
    FAILS(try_build(AG_PROGRAM(.source = "kernel void k(global int *x) {\n  *x = 1;\n")),
          AG_ERROR_BUILD, "<source>:2:", "'}'");
    FAILS(try_build(AG_PROGRAM(.source = "kernel void k(global int *x) {  *x =  unheard_of; }")),
          AG_ERROR_BUILD, equal(device->backend, "cuda") ? "<source>:1:" : "<source>:1:39:");
    FAILS(try_build(AG_PROGRAM(.source = "\nkernel void k(global flaot *x) {}")), AG_ERROR_BUILD,
          "<source>:2:", "flaot");
    FAILS(try_build(AG_PROGRAM(.source = "kernel void k(int *x) {}")), AG_ERROR_BUILD,
          "<source>:1:", "global, local or constant");
    cr_assert_eq(result_of(AG_PROGRAM(.source = "kernel void k(global int *x) { *x = 5; }")), 5);
}

Test(programs, missing_things_are_named) {
    ag_program program;
    ag_kernel kernel;
    FAILS(try_build(AG_PROGRAM(.path = "absent.cl")), AG_ERROR_FILE, "absent.cl", "No such file");
    FAILS(try_build(AG_PROGRAM(.source = "\n#include \"absent.h\"")), AG_ERROR_FILE,
          "<source>:2:", "absent.h", "-I");
    FAILS(try_build(AG_PROGRAM(.math = AG_MATH_FAST)), AG_ERROR_INVALID, "a path or a source");
    OK(ag_program_build(
        gpu,
        AG_PROGRAM(
                .source =
                    "void helper(void) {} kernel_exec(4, float) void first() {} kernel void second(void) {}"),
        &program));
    FAILS(ag_kernel_get(program, "helper", &kernel), AG_ERROR_NAME, "'helper'",
          "its kernels are: first, second");
    OK(ag_kernel_get(program, "second", &kernel));
    OK(AG_LAUNCH(kernel, ag_items(1)));
}

Test(programs, report_their_kernels_parameters_and_limits) {
    const ag_kernel_info *info;
    OK(ag_kernel_inspect(
        kernel_from(
            "typedef struct { char c; float2 v[3]; } S;\n"
            "kernel __attribute__((reqd_work_group_size(4, 2, 1))) void k(constant S *in, global int *out, local ushort *tile, long n) {\n"
            "    local int fixed[100]; fixed[get_local_id(0)] = n; barrier(CLK_LOCAL_MEM_FENCE); *out = fixed[in->c]; }"),
        &info));
    const ag_param_info *const *p = info->params;
    cr_assert(info->param_count == 4 && info->required_group[0] == 4 &&
              info->required_group[1] == 2);
    cr_assert(info->local_bytes >= 400 && info->max_group_items >= 8);
    cr_assert(equal(p[0]->name, "in") && p[0]->kind == AG_PARAM_BUFFER && p[0]->is_const &&
              p[0]->size == 32);
    cr_assert(!p[1]->is_const && p[1]->type == AG_I32 && p[2]->kind == AG_PARAM_LOCAL &&
              p[2]->type == AG_U16);
    cr_assert(p[3]->kind == AG_PARAM_VALUE && p[3]->type == AG_I64);
    const ag_field *v = &ag_type_struct(p[0]->type)->fields[1];
    cr_assert(equal(v->name, "v") && v->offset == 8 && v->type == AG_VECTOR(AG_F32, 2) &&
              v->rank == 1 && v->shape[0] == 3);
}

Test(programs, options_reach_only_their_backend) {
    const char *source = "kernel void k(global int *x) { *x = 1; }";
    cr_assert_eq(
        result_of(AG_PROGRAM(.source = source, AG_OPTIONS({"another", "--no-such-option"}))), 1);
    FAILS(
        try_build(AG_PROGRAM(.source = source, AG_OPTIONS({device->backend, "--no-such-option"}))),
        AG_ERROR_BUILD, "no-such-option");
}

static const char arithmetic[] =
    "kernel void k(global float *x) { x[0] = x[0] * x[0] + x[1]; x[2] = x[2] / x[3]; x[4] = sqrt(x[4]); x[5] = x[5] * x[3]; }";

Test(programs, strict_math_rounds_every_operation) {
    const float input[] = {1 + 0x1p-12F, -1, 10, 3, 7.1F, 0x1p-140F};
    const ag_program_desc *descs[] = {
        AG_PROGRAM(.source = arithmetic, .math = AG_MATH_STRICT),
        AG_PROGRAM(.source = formatted("#pragma OPENCL FP_CONTRACT OFF\n%s", arithmetic)),
        AG_PROGRAM(.source = formatted("#pragma clang fp contract (off)\n%s", arithmetic))};
    for (size_t i = 0; i < COUNT_OF(descs); i++) {
        ag_buffer x = buffer_of(AG_F32, 6, input);
        OK(AG_LAUNCH(kernel_of(descs[i], "k"), ag_items(1), x));
        HOLDS(x, float, 0x1p-11F, -1, 10 / 3.0F, 3, sqrtf(7.1F), 0x3p-140F);
    }
}

Test(programs, fast_math_says_so) {
    const char *source =
        "kernel void k(global int *x) {\n#ifdef __FAST_RELAXED_MATH__\n*x = 1;\n#else\n*x = 2;\n#endif\n}";
    cr_assert_eq(result_of(AG_PROGRAM(.source = source, .math = AG_MATH_FAST)), 1);
    cr_assert_eq(result_of(AG_PROGRAM(.source = source)), 2);
}

Test(programs, fast_math_raises_negative_numbers_to_whole_powers) {
    const char *source =
        "kernel void k(global float *x) { x[0] = pow(x[0], 2.0f); x[1] = pow(x[1], x[5]); x[2] = pown(x[2], 4); x[3] = pow(x[3], x[4]); for (int i = 0; i < 4; i++) x[i] = rint(x[i]); }";
    ag_buffer x = buffer_of(AG_F32, 6, (float[]){-3, -2, -3, 16, 1.5F, 5});
    OK(AG_LAUNCH(kernel_of(AG_PROGRAM(.source = source, .math = AG_MATH_FAST), "k"), ag_items(1),
                 x));
    HOLDS(x, float, 9, -32, 81, 64, 1.5F, 5);
}
