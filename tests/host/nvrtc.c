/* Both languages through the real NVRTC, with no device. */
#include "support/support.h"

TestSuite(nvrtc, .init = open_target, .fini = close_device);

typedef enum { OFF, ON } Switch;

typedef struct {
    int32_t count;
    float step[2];
    Switch state;
} Pair;
AG_DESCRIBE(Pair, AG_FIELD(count), AG_FIELD(step), AG_FIELD(state));

static const char *signature_of(const ag_program_desc *desc, const char *name) {
    const ag_kernel_info *info;
    Text text = {.arena = &scratch};
    OK(ag_kernel_inspect(kernel_of(desc, name), &info));
    for (size_t i = 0; i < info->param_count; i++) {
        const ag_param_info *p = info->params[i];
        text_join(&text, ", ",
                  formatted("%s%s/%zu %s%s", p->is_const ? "const " : "", ag_type_name(p->type),
                            p->size, p->kind == AG_PARAM_BUFFER ? "*" : "", p->name));
    }
    return text_string(&text);
}

Test(nvrtc, a_translation_has_only_the_prelude_that_it_uses) {
    ag_program program;
    const ag_program_info *info;
    OK(ag_program_build(
        gpu, AG_PROGRAM(.source = "kernel void k(global float *x) { *x = tanpi(*x); }"), &program));
    OK(ag_program_inspect(program, &info));
    CONTAINS(info->source, "__cl_tanpi", "__cl_sinpi");
    cr_assert(!strstr(info->source, "__cl_vec") && !strstr(info->source, "__cl_erf") &&
              info->language == AG_LANGUAGE_OPENCL_C);
}

Test(nvrtc, what_cannot_be_translated_is_refused_by_name) {
    static const char *const cases[][2] = {
        {"kernel void k(read_only image2d_depth_t i) {}", "image2d_depth_t"},
        {"kernel void k(read_only pipe int p) {}", "a pipe"},
        {"kernel void k(image2d_t i) { write_imagef(i, 0, 0); }",
         "(read_only image2d_t, int, int)"},
        {"kernel void k(write_only image1d_t i) { read_imagef(i, 0); }", "write_only image1d_t"},
        {"kernel void k(image2d_t i) { get_image_depth(i); }", "no form of 'get_image_depth'"},
        {"kernel void k(global half *h) { atomic_add(h, *h); }", "no form of 'atomic_add'"},
        {"kernel void k(constant int *c) { asm(\"\" :: \"l\"(c)); }", "a constant pointer"},
        {"kernel void k(int n) { int a[n]; }", "integer constant"},
        {"kernel void k(int n) { int x = ({ if (n) return; 1; }); }", "return can't leave"},
        {"kernel void k(int n) { for (;;) n = ({ switch (n) default: continue; 1; }); }",
         "continue can't leave"},
        {"kernel void k(int n) { n = ({ ({ goto end; }); 1; }); end:; }", "goto can't leave"},
        {"constant int x = ({ 1; });", "inside a function"},
        {"kernel void k() { get_default_queue(); }", "'get_default_queue' is not declared"},
        {"kernel void k() { int4 i = (int4)(float4)(1); }", "convert_"},
        {"kernel void k() { int2 i = 0; i = i * 0.5f; }", "int2 and float"},
        {"kernel void k() { float2 f; f.z = 1; }", "no components 'z'"},
        {"kernel void k() { float2 f; f.xx = f; }", "assigned"},
        {"kernel void k() { float4 f = (float4)(1, 2); }", "4 components"},
        {"void f() { local int x; }", "in a kernel"},
        {"int f(int); kernel void k() { f(1); }", "never defined"},
        {"extern constant int a; constant int *constant p = &a; constant int a = 1;",
         "define 'a' before"},
        {"struct S { int a : 3; };", "bit-fields"},
        {"_Pragma(\"OPENCL SELECT_ROUNDING_MODE rtz\") kernel void k() {}", "SELECT_ROUNDING_MODE"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        FAILS(try_build(AG_PROGRAM(.path = "t.cl", .source = formatted("\n%s", cases[i][0]))),
              AG_ERROR_BUILD, "t.cl:2: error:", cases[i][1]);
}

Test(nvrtc, a_source_may_do_without_halves) {
    const char *source = "#ifdef cl_khr_fp16\n#error it is defined\n#endif\n"
                         "constant float HALF_MAX = 65504;\nkernel void k() {}";
    OK(try_build(AG_PROGRAM(.source = source)));
    FAILS(try_build(AG_PROGRAM(.source = source, AG_DEFINES("cl_khr_fp16"))), AG_ERROR_BUILD,
          "it is defined");
}

/* The names of the kernels of a source that has `with` under cl_khr_fp16, and else `without`. */
static const char *kernels_chosen(const char *with, const char *without, const char *option) {
    ag_program program;
    const ag_program_info *info;
    const char *source =
        formatted("kernel void a() {}\n#if cl_khr_fp16\n%s\n#else\n%s\n#endif\nkernel void z() {}",
                  with, without);
    OK(ag_program_build(gpu,
                        AG_PROGRAM(.source = source,
                                   .options = (ag_option[]){{option ? "cuda" : NULL, option}, {0}}),
                        &program));
    OK(ag_program_inspect(program, &info));
    const char *names = "";
    for (size_t i = 0; i < info->kernel_count; i++)
        names = formatted("%s%s", names, info->kernel_names[i]);
    return names;
}

Test(nvrtc, the_macro_for_halves_never_displaces_a_fallback) {
    const char *halves = "kernel void h(global half *x) { *x += 1; }";
    const char *floats = "kernel void f(global float *x) { *x += 1; }";
    cr_assert_str_eq(kernels_chosen(halves, floats, NULL), "afz");
    cr_assert_str_eq(kernels_chosen(halves, floats, "-Dcl_khr_fp16"), "ahz");
    cr_assert_str_eq(kernels_chosen(halves, "", NULL), "ahz");
    cr_assert_str_eq(kernels_chosen(halves, "", "-Ucl_khr_fp16"), "az");
    cr_assert_str_eq(kernels_chosen(halves, "#error no halves", NULL), "ahz");
    cr_assert_str_eq(kernels_chosen("kernel void y() {}", "kernel void n() {}", NULL), "ayz");
}

Test(nvrtc, only_a_sub_group_of_another_size_is_worth_a_warning) {
    ag_program program;
    const ag_program_info *info;
    OK(ag_program_build(
        gpu,
        AG_PROGRAM(
                .path = "t.cl",
                .source =
                    "__attribute__((intel_reqd_sub_group_size(32), qcom_wave_pair_mode(1))) kernel void a() {}\n"
                    "__attribute__((intel_reqd_sub_group_size(16))) kernel void b(global float2 *v) { *v = sub_group_broadcast(*v, 0); }"),
        &program));
    OK(ag_program_inspect(program, &info));
    cr_assert_str_eq(
        info->log,
        "t.cl:2: warning: the attribute intel_reqd_sub_group_size is left out: a sub-group has 32 work-items here");
}

Test(nvrtc, what_a_translation_leaves_out_is_a_warning) {
    ag_program program;
    const ag_program_info *info;
    OK(ag_program_build(
        gpu,
        AG_PROGRAM(.path = "t.cl",
                   .source = "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n#pragma acme fast\n"
                             "__attribute__((acme_lanes(4), always_inline)) kernel void k() {}"),
        &program));
    OK(ag_program_inspect(program, &info));
    cr_assert_str_eq(
        info->log,
        "t.cl:3: warning: the pragma before this line is unknown, and is left out: #pragma acme fast\n"
        "t.cl:3: warning: the attribute acme_lanes is unknown, and is left out");
}

Test(nvrtc, deep_nesting_meets_a_limit) {
    static const char *const pairs[][2] = {{"(", ")"},       {"{", "}"},  {"-", ""},
                                           {"if (1)", ""},   {"x =", ""}, {"x ? x :", ""},
                                           {"struct {", "}"}};
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        Text source = {.arena = &scratch};
        text_add(&source, "kernel void k(int x) { ");
        for (int depth = 0; depth < 200000; depth++)
            text_printf(&source, "%s ", pairs[i][depth >= 100000]);
        text_add(&source, "}");
        FAILS(try_build(AG_PROGRAM(.source = source.data)), AG_ERROR_BUILD, "nests more than 256");
    }
}

Test(nvrtc, a_constant_that_doubles_at_each_step_meets_a_limit) {
    Text source = {.arena = &scratch};
    text_add(&source, "constant float a0 = 1.5f;\n");
    for (int i = 0; i < 40; i++)
        text_printf(&source, "constant float a%d = a%d + a%d;\n", i + 1, i, i);
    text_add(&source, "kernel void k(global float *x) { *x = a40; }");
    FAILS(try_build(AG_PROGRAM(.source = source.data)), AG_ERROR_BUILD, "more than 256 uses");
}

Test(nvrtc, cuda_c_signatures_are_the_compilers_own) {
    const char *source =
        "#include <cstdint>\n#if __CUDA_ARCH__ == 900\nusing real = double;\n#else\nusing real = float;\n#endif\n"
        "template <class T, int N> struct Box { T v[N]; };\nstruct Hidden;\n"
        "namespace outer { extern \"C\" { __global__ void __launch_bounds__(64) k(const real *__restrict__ x, Box<short, 3> box, float3 *v,\n"
        "    uint8_t (*rows)[4], volatile long long *const counter, const void *raw, Hidden *h, Pair *pairs, bool) {} } }";
    cr_assert_str_eq(
        signature_of(AG_PROGRAM(.source = source, AG_TYPES(Pair)), "outer::k"),
        "const f64/8 *x, Box/6 box, f32x3/12 *v, u8/1 *rows, i64/8 *counter, const bytes/1 *raw, bytes/1 *h, Pair/16 *pairs, bool/1 arg9");
    cr_assert_str_eq(
        signature_of(AG_PROGRAM(.source = "template <class... T> __global__ void k(T... all) {}",
                                AG_INSTANCES("k<int, float *>")),
                     "k<int, float *>"),
        "i32/4 all, f32/4 *arg2");
}

Test(nvrtc, cuda_c_keeps_the_toolkits_headers_and_their_macros) {
    ag_status status =
        try_build(AG_PROGRAM(.path = "t.cu",
                             .source = "#include <cuda_fp16.h>\n__global__ void k(half *h) {}"));
    if (status && strstr(ag_error_message(), "was not found beside NVRTC"))
        cr_skip_test("this NVRTC has no headers beside it");
    const char *source =
        "#include <cuda_fp16.h>\n#ifdef __CUDA_FP16_H__\n__global__ void k(half *h) { asm(\"\"); *h = __hadd(*h, *h); }\n#endif\n";
    cr_assert_str_eq(signature_of(AG_PROGRAM(.source = source), "k"), "f16/2 *h");
}

Test(nvrtc, cuda_c_errors_have_their_line) {
    FAILS(try_build(AG_PROGRAM(.path = "my é.cu",
                               .source = "int main() {\n}\n__global__ void k() {\n  oops;\n}",
                               AG_TYPES(Pair))),
          AG_ERROR_BUILD, "my é.cu:4: error", "oops");
    FAILS(try_build(AG_PROGRAM(.source = "template <int N> __global__ void k() {}",
                               AG_INSTANCES("j<1>"))),
          AG_ERROR_NAME, "'j<1>'", "has k");
}

static ag_status build_pair(const char *fields) {
    return try_build(AG_PROGRAM(
            .source = formatted(
                "enum Switch { OFF, ON };\nstruct Pair { %s };\n__global__ void k(Pair p) {}",
                fields),
            AG_TYPES(Pair)));
}

Test(nvrtc, confirms_a_cuda_c_structs_fields) {
    OK(build_pair("int count; float step[2]; Switch state;"));
    FAILS(build_pair("float step[2]; int count; Switch state;"), AG_ERROR_LAYOUT,
          "Pair.count is i32 at offset 0 on the host, but i32 at offset 8", "0  f32[2] step");
    FAILS(build_pair("unsigned count; float step[2]; Switch state;"), AG_ERROR_LAYOUT, "but u32");
    FAILS(build_pair("int count; float step[2]; Switch state; char more;"), AG_ERROR_LAYOUT,
          "host's Pair has no field 'more'");
    FAILS(build_pair("int number; float step[2]; Switch state;"), AG_ERROR_LAYOUT, "count");
}

Test(nvrtc, a_target_reports_resources_and_has_no_device) {
    const ag_kernel_info *info;
    ag_kernel k = kernel_from(
        "kernel void k(global int *x) { local int a[100]; a[*x] = 1; barrier(CLK_LOCAL_MEM_FENCE); *x = a[x[1]]; }");
    OK(ag_kernel_inspect(k, &info));
    cr_assert(info->local_bytes == 400 && info->registers > 0 && info->max_group_items == 1024);
    FAILS(AG_LAUNCH(k, ag_groups(1, 1), ag_arg_null()), AG_ERROR_UNSUPPORTED,
          "only builds for sm_90");
    FAILS(ag_buffer_create(gpu, AG_I32, 1, NULL, &(ag_buffer){0}), AG_ERROR_UNSUPPORTED,
          "no device");
    FAILS(ag_context_create(AG_CONTEXT(.target = "z80"), &(ag_context){0}), AG_ERROR_NO_DEVICE,
          "'z80'", "sm_90");
}

Test(nvrtc, a_struct_with_a_base_is_confirmed_by_the_compiler) {
    const char *rest =
        "struct Pair : Base { float step[2]; unsigned state; }; __global__ void k(Pair p) {}";
    OK(try_build(
        AG_PROGRAM(.source = formatted("struct Base { int count; }; %s", rest), AG_TYPES(Pair))));
    FAILS(try_build(AG_PROGRAM(.source = formatted("struct Base { float count; }; %s", rest),
                               AG_TYPES(Pair))),
          AG_ERROR_LAYOUT, "Pair.count is not i32 at offset 0");
}

Test(nvrtc, any_cpp_struct_builds_whether_or_not_its_fields_can_be_seen) {
    const ag_program_desc *desc = AG_PROGRAM(
            .source =
                "namespace n { struct Plain { static const int N = 2; using T = short; T v[N][3]; int bits : 3;\n"
                "    struct { float x; } inner, *link; struct Named { char c; }; Named named; union { int i; float f; } u;\n"
                "    const float *__restrict__ data; void (*call)(int); __device__ int size() const { return N; } int last = 1; }; }\n"
                "struct Held { int &r; }; class Hidden { int a; public: int b; }; struct Empty {};\n"
                "struct Virtual { int a; __device__ virtual void f() {} }; typedef struct { int a; } *Handle, Row[2];\n"
                "struct stat { int n; }; __device__ int stat(struct stat s) { return s.n; }\n"
                "__global__ void k(n::Plain p, Held *h, Hidden *i, Empty e, Virtual *v, Handle a, Row *r) {}");
    const ag_kernel_info *info;
    Text fields = {.arena = &scratch};
    OK(ag_kernel_inspect(kernel_of(desc, "k"), &info));
    const ag_struct *plain = ag_type_struct(info->params[0]->type);
    for (const ag_field *f = plain->fields; f < plain->fields + plain->field_count; f++)
        text_join(&fields, ", ",
                  formatted("%zu %s/%zu %s", f->offset, ag_type_name(f->type), f->rank, f->name));
    cr_assert_str_eq(
        text_string(&fields),
        "0 i16/2 v, 12 i32/0 bits, 16 unnamed/0 inner, 24 unnamed*/0 link, 32 Named/0 named, 36 bytes/1 u, 40 f32*/0 data, 48 bytes*/0 call, 56 i32/0 last");
    cr_assert_eq(ag_type_struct(info->params[2]->type)->field_count, 0);
}

Test(nvrtc, a_struct_parameter_with_packing_is_aligned) {
    const char *source =
        "typedef struct __attribute__((packed)) { double d; } In; typedef struct { short s; In in; } Out; typedef int Count;\n"
        "KERNEL void k(char c, const Out o, Count n, GLOBAL Out *p);\nKERNEL void k(char c, const Out o, Count n, GLOBAL Out *p) { p[n] = o; }";
    EACH_LANGUAGE(language) {
        ag_program program;
        const ag_program_info *info;
        const ag_program_desc *desc = in_language(language, AG_PROGRAM(.source = source));
        OK(ag_program_build(gpu, desc, &program));
        OK(ag_program_inspect(program, &info));
        CONTAINS(info->source, "__cl_aligned");
        cr_assert_str_eq(signature_of(desc, "k"), "i8/1 c, Out/10 o, i32/4 n, Out/10 *p");
    }
}
