/* What the preprocessor shares with the device's compiler. */
#include "support/support.h"

DEVICE_SUITE(macros);

static int32_t value_of(ag_language language, const char *head, const char *expression,
                        const ag_option *options) {
    const char *source =
        formatted("%s\nKERNEL void k(GLOBAL int *o) { *o = %s; }", head, expression);
    ag_buffer o = zeros(AG_I32, 1);
    int32_t value;
    OK(AG_LAUNCH(
        kernel_of(in_language(language, AG_PROGRAM(.source = source, .options = options)), "k"),
        ag_items(1), o));
    OK(ag_buffer_read(o, 0, 1, &value));
    return value;
}

#define OPTIONS(...)      \
    (const ag_option[]) { \
        __VA_ARGS__, {    \
            0             \
        }                 \
    }

Test(macros, a_backends_options_define_and_undefine) {
    const char *head = "#ifndef N\n#define N 1\n#endif\n#ifndef T\n#define T 10\n#endif";
    const char *backend = device->backend;
    EACH_LANGUAGE(language) {
        cr_assert_eq(
            value_of(language, head, "N + T", OPTIONS({backend, "-DN=3"}, {"other", "-DT=0"})), 13);
        cr_assert_eq(value_of(language, head, "N + T",
                              OPTIONS({backend, "-D"}, {backend, "N=3"}, {backend, "-D T=20"})),
                     23);
        cr_assert_eq(value_of(language, head, "N + T",
                              OPTIONS({backend, "-DN=3"}, {backend, "-DT=4"}, {backend, "-UN"})),
                     5);
    }
    if (equal(backend, "opencl"))
        cr_assert_eq(value_of(AG_LANGUAGE_OPENCL_C, head, "N + T",
                              OPTIONS({backend, "-DN=3 -cl-mad-enable  -D T=5"})),
                     8);
    FAILS(try_build(AG_PROGRAM(.source = "", .options = OPTIONS({backend, "-D"}))),
          AG_ERROR_INVALID, "-D needs a value");
}

Test(macros, a_backends_options_name_folders) {
    enter_folder();
    SUCCEEDS("mkdir a b");
    write_file("a/n.h", "#include_next <n.h>\n#define N (M + 1)\n");
    write_file("b/n.h", "#define M 6\n");
    EACH_LANGUAGE(language)
    cr_assert_eq(value_of(language, "#include <n.h>", "N",
                          OPTIONS({device->backend, "-Ia"}, {device->backend, "-I b"})),
                 7);
    leave_folder();
}

Test(macros, no_define_breaks_generated_code) {
    const char *backend = device->backend;
    const ag_option *options =
        OPTIONS({backend, "-Dx=1"}, {backend, "-Dv=+"}, {backend, "-Ds=]"}, {backend, "-DT=3"},
                {backend, "-DN"}, {backend, "-Dwords=0"}, {backend, "-Dmin=max"},
                {backend, "-Dfloat=double"}, {backend, "-Dtype=7"});
    EACH_LANGUAGE(language)
    cr_assert_eq(value_of(language, "#include <anygpu/philox.h>",
                          "sub_group_broadcast(T, 0) + x + (ag_uniform(0) < 1)", options),
                 5);
}

Test(macros, the_compiler_answers_what_it_has) {
    const char *head =
        "#if __has_attribute(aligned) && !__has_attribute(no_such) && __has_builtin(__builtin_expect) && !__has_builtin(__no_such)\n"
        "#define N 1\n#endif";
    EACH_LANGUAGE(language)
    cr_assert_eq(value_of(language, head, "N", NULL), 1);
}

Test(macros, warnings_reach_the_log) {
    EACH_LANGUAGE(language) {
        ag_program program;
        const ag_program_info *info;
        OK(ag_program_build(
            gpu,
            in_language(language, AG_PROGRAM(.path = "t",
                                             .source = "#warning slow path\nKERNEL void k() {}")),
            &program));
        OK(ag_program_inspect(program, &info));
        cr_assert(starts_with(info->log, "t:1: warning: #warning slow path"), "%s", info->log);
    }
}

Test(macros, printf_takes_a_long_long) {
    enter_folder();
    write_file(
        "k.cl",
        "kernel void k(long long a) { printf(\"%%ll %12lld\" \" %llx\\n\", 2 * a, 255ULL); }");
    CONTAINS(SUCCEEDS("anygpu run k.cl --kernel k --items 1 a=5000000000").out,
             "%ll  10000000000 ff");
    leave_folder();
}

Test(macros, an_error_shows_no_generated_code) {
    EACH_LANGUAGE(language) {
        FAILS(
            try_build(in_language(
                language,
                AG_PROGRAM(
                        .path = "t",
                        .source =
                            "KERNEL void k(GLOBAL float4 *o) { *o = work_group_reduce_add(*o); }"))),
            AG_ERROR_BUILD, "t:1:");
        for (const char *const *mark =
                 (const char *[]){"__cl", "__CL", "__ag", "__AG", "<anygpu", NULL};
             *mark; mark++)
            cr_assert(!strstr(ag_error_message(), *mark), "%s", ag_error_message());
    }
}

Test(macros, an_error_in_a_built_in_call_names_its_line_and_the_function) {
    FAILS(try_build(AG_PROGRAM(.path = "t.cl",
                               .source = "kernel void k(global int *x) {\n*x = max(*x, 1, 2); }")),
          AG_ERROR_BUILD, "t.cl:2:", "max");
    cr_assert(!strstr(ag_error_message(), "_cl_") && !strstr(ag_error_message(), "Spelling"), "%s",
              ag_error_message());
}

Test(macros, learning_the_compilers_prints_nothing) {
    enter_folder();
    write_file(
        "k.cl",
        "#if __OPENCL_VERSION__ >= CL_VERSION_1_2 && CHAR_BIT == 8\nkernel void right() {}\n#else\nkernel void wrong() { oops; }\n#endif\n");
    Outcome outcome = SUCCEEDS("ANYGPU_CACHE_SIZE=0 POCL_KERNEL_CACHE=0 anygpu build k.cl");
    CONTAINS(outcome.out, "right()");
    cr_assert(starts_with(outcome.err, "Built 1 kernel"), "%s", outcome.err);
    leave_folder();
}
