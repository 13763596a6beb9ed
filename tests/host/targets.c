/* Every kernel file of the project compiles for NVIDIA's and AMD's cards, with neither at hand. */
#include "../examples/nbody/bodies.h"
#include "../examples/raytrace/scene.h"
#include "lang/lang.h"
#include "support/support.h"

#include <glob.h>

static void build_all(const char *target) {
    glob_t files;
    bool lacks_images = starts_with(target, "gfx94");
    open_named_target(target);
    if (glob(SOURCE_FOLDER
             "/{tests/kernels,bench/kernels,kernels/bench,examples,examples/*}/*.c[lu]",
             GLOB_BRACE, NULL, &files))
        cr_skip_test("the sources are not at " SOURCE_FOLDER);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        ag_program program;
        const ag_program_info *info;
        ag_program_desc desc =
            *AG_PROGRAM(.path = files.gl_pathv[i],
                        AG_DEFINES("UNIQUE=1", "TILE=128", "HAS_FP64=1", "MARBLES=9"),
                        AG_TYPES(Body, Physics, Sphere, View));
        if (!strstr(desc.path, "/nbody/") && !strstr(desc.path, "/raytrace/"))
            desc.types = NULL;
        const char *const instances[] = {"sample<float>", NULL};
        desc.instances = strstr(desc.path, "/shipped/") ? instances : NULL;
        ag_status status = ag_program_build(gpu, &desc, &program);
        if (status && lacks_images && strstr(ag_error_message(), "has no images"))
            continue;
        OK(status);
        OK(ag_program_inspect(program, &info));
        cr_expect(!strstr(info->log, "<generated") && (target[0] == 'g' || !*info->log), "%s",
                  info->log);
    }
    globfree(&files);
    close_device();
}

/* Debian 12's clang knows none of these. The lane gfx906 has a compiler for all but gfx1201. */
static void build_all_if_known(const char *target) {
    if (ag_context_create(AG_CONTEXT(.target = target), &gpu) == AG_ERROR_UNSUPPORTED)
        cr_skip_test("no compiler here knows %s", target);
    close_device();
    build_all(target);
}

Test(targets, sm_75) {
    build_all("sm_75");
}

Test(targets, sm_90) {
    build_all("sm_90");
}

Test(targets, gfx906) {
    build_all("gfx906");
}

Test(targets, gfx90a) {
    build_all("gfx90a");
}

Test(targets, gfx942) {
    build_all_if_known("gfx942");
}

Test(targets, gfx1030) {
    build_all("gfx1030");
}

Test(targets, gfx1100) {
    build_all_if_known("gfx1100");
}

Test(targets, gfx1201) {
    build_all_if_known("gfx1201");
}

Test(targets, amds_report_resources_errors_and_their_own_macros) {
    const ag_kernel_info *info;
    open_named_target("gfx906");
    const char *source =
        "#ifdef __AMDGCN__\nkernel void first() {}\n"
        "kernel void k(global int *x) { local int a[100]; volatile int b[50]; b[*x] = 1; a[x[1]] = b[x[2]];\n"
        "barrier(CLK_LOCAL_MEM_FENCE); *x = a[x[3]]; }\n#endif";
    OK(ag_kernel_inspect(kernel_from(source), &info));
    cr_assert(info->local_bytes == 400 && info->scratch_bytes >= 200 && info->registers > 0 &&
              info->max_group_items == 256);
    FAILS(try_build(AG_PROGRAM(.path = "a b.cl", .source = "\nkernel void k() { oops; }")),
          AG_ERROR_BUILD, "a b.cl:2:", "oops");
    close_device();
}

Test(targets, amds_with_images_say_so_to_the_source) {
    open_named_target("gfx906");
    kernel_from(
        "#if __IMAGE_SUPPORT__ == 1\n"
        "kernel void k(image2d_t i, global float4 *x) { *x = read_imagef(i, (int2)0); }\n#endif");
    close_device();
}

Test(targets, amds_name_a_translated_kernel_as_its_source_does) {
    open_named_target("gfx906");
    FAILS(try_build(AG_PROGRAM(.path = "large.cu",
                               .source =
                                   "__global__ void k2_large(int *x) { __shared__ int s[100000];\n"
                                   "s[*x] = 1; __syncthreads(); *x = s[x[1]]; }")),
          AG_ERROR_BUILD, "local memory", "'k2_large'");
    close_device();
}

Test(targets, amds_refuse_what_is_never_defined) {
    open_named_target("gfx906");
    FAILS(
        try_build(AG_PROGRAM(.source = "int f(int);\nkernel void k(global int *x) { *x = f(1); }")),
        AG_ERROR_BUILD, "'f' is declared, but never defined");
    FAILS(try_build(
              AG_PROGRAM(.source =
                             "extern constant int c;\nkernel void k(global int *x) { *x = c; }")),
          AG_ERROR_BUILD, "'c' is declared, but never defined");
    OK(try_build(AG_PROGRAM(.source = "int unused(int);\nconstant int c[] = {1, 5, 2};\n"
                                      "__attribute__((noinline)) int f(int i) { return c[i]; }\n"
                                      "kernel void k(global int *x) { *x = f(*x); }")));
    close_device();
}

/* ROCm's compiler aborts on an image instruction for such a card, even in an unused helper. */
Test(targets, a_card_with_no_images_leaves_out_the_kernels_that_take_them) {
    static const char source[] =
        "constant sampler_t s = CLK_FILTER_LINEAR;\n"
        "float4 load(image2d_t i) { return read_imagef(i, s, (float2)(1, 2)); }\n"
        "kernel void blur(global float4 *out,\nimage2d_t in) { *out = load(in); }\n"
        "kernel void plain(global int *blur) { *blur = 1; }\n";
    const ag_device_info card = {sizeof card, .name = "card", .max_group_items = 1024};
    const Target target = {AG_LANGUAGE_OPENCL_C, &card, 64};
    Translation out;
    cr_assert(!lang_translate(&(LangRequest){AG_PROGRAM(.source = source), &target}, &out));
    cr_expect(!strstr(out.source, "read_imagef") && !out.kernels.items[1].refusal);
    cr_expect(strstr(out.warnings, "blur is left out: <source>:4: card has no images"), "%s",
              out.warnings);
    lang_free(&out);
}

Test(targets, amds_refuse_a_launch_with_a_sampler_as_they_do_any) {
    open_named_target("gfx906");
    FAILS(AG_LAUNCH(kernel_from("kernel void k(sampler_t s) {}"), ag_items(1), (ag_sampler){0}),
          AG_ERROR_UNSUPPORTED, "only builds");
    close_device();
}
