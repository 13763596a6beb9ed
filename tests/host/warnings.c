#include "core/programs/warnings.h"
#include "lang/lang.h"
#include "support/support.h"

Test(warnings, only_those_about_the_source_are_picked) {
    Text out = {.arena = &scratch};
    warnings_pick(
        "k.cu:1: warning: the pragma is ignored\n"
        "k.cl:2:7: warning: division by zero is undefined\n"
        "    puts(\"x: warning: y\");\n"
        "k.cl:2:7: warning: division by zero is undefined\n"
        "k.cl:9:1: warning: AVX vector argument without 'avx512f' enabled changes the ABI\n"
        "<anygpu prelude>:3:1: warning: unused function 'f'\n"
        "(): Warning: Function k is a kernel, so overriding noinline attribute.\n"
        "\nCompilation done\n3 warnings generated.\n"
        "k.cu:4: warning #177-D: variable \"n\" was declared but never referenced\n"
        "Remark: The warnings can be suppressed with \"-diag-suppress <warning-number>\"\n"
        "ptxas warning : Stack size for entry function 'k' cannot be statically determined",
        &out);
    cr_assert_str_eq(
        out.data,
        "k.cu:1: warning: the pragma is ignored\n"
        "k.cl:2:7: warning: division by zero is undefined\n"
        "k.cu:4: warning #177-D: variable \"n\" was declared but never referenced\n"
        "ptxas warning : Stack size for entry function 'k' cannot be statically determined");
}

static bool warns_of_padding(const char *vendor, const char *declaration) {
    const ag_device_info card = {.name = "card", .vendor = vendor, .max_group_items = 1024};
    const ag_program_desc *desc =
        AG_PROGRAM(.source = formatted("%s kernel void k(global int *x) {}", declaration));
    Translation translation;
    cr_assert(!lang_translate(&(LangRequest){desc, &(Target){AG_LANGUAGE_OPENCL_C, &card, 32}},
                              &translation),
              "%s", translation.error);
    bool warns = strstr(translation.warnings, "wrong values from this initialiser") != NULL;
    lang_free(&translation);
    return warns;
}

Test(warnings, name_the_tables_that_nvidias_opencl_misreads) {
    const char *const nvidia = "NVIDIA Corporation";
    const char *const threes = "constant int3 table[] = {(int3)(0, 1, 2), (int3)(3, 4, 5)};";
    cr_assert(warns_of_padding(nvidia, threes));
    cr_assert(warns_of_padding(nvidia, "constant struct { float3 v; int n; } table = {1, 2};"));
    cr_assert(warns_of_padding(nvidia, "void f() { float3 a[2] = {(float3)(1, 2, -3.5f)}; }"));
    cr_assert(warns_of_padding(nvidia, "int f(int i) { return ((int3[]){1, 2})[i].y; }"));
    cr_assert_not(warns_of_padding(nvidia, "void f(int3 v) { int3 a[2] = {v, 1}, b[2] = {0}; }"));
    cr_assert_not(warns_of_padding("Another", threes));
    cr_assert_not(warns_of_padding(nvidia, "constant int4 table[] = {(int4)(1), (int4)(2)};"));
    cr_assert_not(warns_of_padding(nvidia, "constant int3 table = (int3)(0, 1, 2);"));
}
