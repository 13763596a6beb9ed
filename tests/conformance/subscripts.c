/* The checked mode's tests of each p[i] in a kernel's body. */
#include "support/support.h"

#include <stdlib.h>

static void open_checked(void) {
    setenv("ANYGPU_CHECK", "1", 1);
    open_device();
}

TestSuite(subscripts, .init = open_checked, .fini = close_device);

static ag_kernel kernel_in(ag_language language, const char *source) {
    return kernel_of(in_language(language, AG_PROGRAM(.source = source)), "k");
}

static const char gather[] =
    "KERNEL void k(GLOBAL const int *x, GLOBAL int *y, long from, long to) {\n"
    "    int i = ITEM;\n"
    "#line 40 \"mine\"\n"
    "    int got = x[from + i];\n"
    "    y[to + i] = got; }";

Test(subscripts, a_bad_one_names_its_line_however_far_it_goes) {
    EACH_LANGUAGE(language) {
        ag_kernel k = kernel_in(language, gather);
        ag_buffer x = buffer_of(AG_I32, 3, (int32_t[]){1, 2, 3});
        ag_buffer y = zeros(AG_I32, 4);
        FAILS(
            AG_LAUNCH(k, ag_items(4), x, y, 1, 0), AG_ERROR_RANGE,
            "k: argument 1 'x' is read out of bounds in mine:40, at element 3 and as far as 4; it has elements 0 to 2 of i32");
        HOLDS(y, int32_t, 2, 3, -1, -1);
        FAILS(AG_LAUNCH(k, ag_items(4), x, y, 0, 1), AG_ERROR_RANGE,
              "'y' is written out of bounds in mine:41, at element 4;");
        FAILS(AG_LAUNCH(k, ag_items(1), x, y, 0, 2000000000), AG_ERROR_RANGE,
              "at element 2000000000;");
        FAILS(AG_LAUNCH(k, ag_items(3), x, y, -2, 0), AG_ERROR_RANGE, "-1 and as far as -2;");
        FAILS(AG_LAUNCH(k, ag_items(1), x, y, INT64_MIN, 0), AG_ERROR_RANGE, "or beyond;");
        OK(AG_LAUNCH(k, ag_items(3), x, y, 0, 1));
        HOLDS(y, int32_t, -1, 1, 2, 3);
    }
}

Test(subscripts, have_the_bounds_of_a_slice_or_an_address_in_a_graph_too) {
    ag_kernel k = kernel_in(AG_LANGUAGE_OPENCL_C, gather);
    ag_buffer all = buffer_of(AG_I32, 4, (int32_t[]){1, 2, 3, 4});
    ag_buffer y;
    OK(ag_buffer_slice(all, 1, 1, NULL, &y));
    const int32_t *x = (int32_t *)ag_address(all) + 2;
    ag_graph graph;
    ag_grid grid = ag_items(1);
    OK(ag_graph_create(gpu, &graph, &grid.queue));
    OK(AG_LAUNCH(k, grid, x, y, -2, 1));
    FAILS(ag_graph_replay(graph, default_queue()), AG_ERROR_RANGE, "mine:41, at element 1;");
    OK(AG_SET_ARGS(graph, 0, x, y, 2, 0));
    FAILS(ag_graph_replay(graph, default_queue()), AG_ERROR_RANGE, "element 2;", "-2 to 1");
    OK(AG_SET_ARGS(graph, 0, x, y, -2, 0));
    OK(ag_graph_replay(graph, default_queue()));
    HOLDS(all, int32_t, 1, 1, 3, 4);
}

Test(subscripts, the_kernel_shows_only_its_own_parameters) {
    ag_kernel k = kernel_in(AG_LANGUAGE_CUDA_C, gather);
    const ag_kernel_info *info;
    OK(ag_kernel_inspect(k, &info));
    cr_assert_eq(info->param_count, 4);
    FAILS(AG_LAUNCH(k, ag_items(1), NULL, NULL, 0, 0, NULL), AG_ERROR_ARGUMENT, "4 arguments");
}

typedef struct Form {
    const char *statement, *verb;
} Form;

Test(subscripts, tell_a_write_from_a_read) {
    static const Form forms[] = {{"++(p[9]).x", "written"},    {"(p)[9].y *= 2", "written"},
                                 {"ADD(&n[9], 1)", "written"}, {"if (n[9]) ++sum", "read"},
                                 {"sum = 1 & n[9]", "read"},   {"n[n[9] & 0] = 1", "read"}};
    EACH_LANGUAGE(language) {
        Text source = {.arena = &scratch};
        text_printf(&source, "#define ADD %s\n",
                    language == AG_LANGUAGE_CUDA_C ? "atomicAdd" : "atomic_add");
        text_add(&source, "KERNEL void k(GLOBAL int2 *p, GLOBAL int n[], int form) { int sum = 0;\n"
                          "#line 1 \"forms\"\n");
        for (size_t i = 0; i < COUNT_OF(forms); i++)
            text_printf(&source, "if (form == %zu) { %s; }\n", i, forms[i].statement);
        text_add(&source, "n[0] = sum; }");
        ag_kernel k = kernel_in(language, source.data);
        for (size_t i = 0; i < COUNT_OF(forms); i++)
            FAILS(
                AG_LAUNCH(k, ag_items(1), zeros(AG_I32, 2), zeros(AG_I32, 2), i), AG_ERROR_RANGE,
                formatted("is %s out of bounds in forms:%zu, at element 9;", forms[i].verb, i + 1));
    }
}

/* Each writes element 1 of its own parameter, by an index that is out of the argument's bounds. */
Test(subscripts, of_a_pointer_that_moves_or_is_hidden_are_left_alone) {
    static const char common[] =
        "typedef struct { GLOBAL int *e; } Holder;\n"
        "KERNEL void k(GLOBAL int *a, GLOBAL int *b, GLOBAL int *c, GLOBAL int *d, GLOBAL int *e,\n"
        "              GLOBAL int *f, GLOBAL int *g) {\n"
        "    a += 2; a[-1] = 1;\n"
        "    if (a) (b)++; if (a) ++(b); b[-1] = 2;\n"
        "    { GLOBAL int *end = c + 2; { GLOBAL int *c = end; c[-1] = 3; } }\n"
        "    d[1] = 1; (&d[2])[-1] += 3;\n"
        "    Holder h = {e + 2}; h.e[-1] = 5;\n"
        "    int other = 0; { int f[9]; f[8] = 6; other = f[8]; } f[1] = other;\n"
        "    MOVE(g); g[-1] = 7; }";
    EACH_LANGUAGE(language) {
        const char *move = language == AG_LANGUAGE_CUDA_C
                               ? "__device__ void MOVE(int *&p) { p += 2; }\n"
                               : "#define MOVE(p) *&(p) += 2\n";
        ag_kernel k = kernel_in(language, formatted("%s%s", move, common));
        ag_buffer x[7];
        for (size_t i = 0; i < COUNT_OF(x); i++)
            x[i] = zeros(AG_I32, 2);
        OK(AG_LAUNCH(k, ag_items(1), x[0], x[1], x[2], x[3], x[4], x[5], x[6]));
        for (int32_t i = 0; i < 7; i++)
            HOLDS(x[i], int32_t, 0, i + 1);
        /* The kernel's other subscripts are still tested. */
        FAILS(AG_LAUNCH(k, ag_items(1), x[0], x[1], x[2], zeros(AG_I32, 1), x[4], x[5], x[6]),
              AG_ERROR_RANGE, "'d' is written out of bounds in");
    }
}

Test(subscripts, a_later_declarator_hides_only_its_own_parameter) {
    EACH_LANGUAGE(language) {
        ag_kernel k =
            kernel_in(language, "KERNEL void k(GLOBAL int *a, GLOBAL int *b) {\n"
                                "    { int first[1] = {3}, a[9]; a[8] = first[0]; b[0] = a[8]; }\n"
                                "    int list[] = {0, b[1]}; a[0] = list[1]; }");
        ag_buffer b = zeros(AG_I32, 1);
        FAILS(AG_LAUNCH(k, ag_items(1), zeros(AG_I32, 1), b), AG_ERROR_RANGE,
              "'b' is read out of bounds in");
        HOLDS(b, int32_t, 3);
    }
}

Test(subscripts, a_write_through_the_bare_pointer_does_not_move_it) {
    EACH_LANGUAGE(language) {
        ag_kernel k = kernel_in(language, "KERNEL void k(GLOBAL int *a, GLOBAL int *b, int far) {\n"
                                          "    *a = 1; if (far > (1)) *a += 2; a[far] = *a;\n"
                                          "    *b++ = 4; *b++ = 5; b[-1] += 1; }");
        ag_buffer b = zeros(AG_I32, 2);
        OK(AG_LAUNCH(k, ag_items(1), zeros(AG_I32, 1), b, 0));
        HOLDS(b, int32_t, 4, 6);
        FAILS(AG_LAUNCH(k, ag_items(1), zeros(AG_I32, 1), b, 9), AG_ERROR_RANGE,
              ":2, at element 9;");
    }
}

Test(subscripts, an_array_member_without_an_index_is_only_an_address) {
    EACH_LANGUAGE(language) {
        ag_kernel k =
            kernel_in(language, "typedef struct { int first[1], second[1]; } Row;\n"
                                "KERNEL void k(GLOBAL Row *rows, int count, int last) {\n"
                                "    GLOBAL int *end = rows[count].second;\n"
                                "    rows[last].first[0] = (int)(end - rows[0].first); }");
        ag_buffer numbers = zeros(AG_I32, 4);
        ag_buffer rows;
        OK(ag_buffer_slice(numbers, 0, 4 * sizeof(int32_t), AG_BYTES, &rows));
        OK(AG_LAUNCH(k, ag_items(1), rows, 2, 1));
        HOLDS(numbers, int32_t, 0, 0, 5, 0);
        FAILS(AG_LAUNCH(k, ag_items(1), rows, 2, 2), AG_ERROR_RANGE, ":4, at element 2;");
    }
}

Test(subscripts, a_template_and_a_lambda_are_tested_beside_host_code) {
    ag_kernel k = kernel_of(
        AG_PROGRAM(.instances = (const char *[]){"k<short>", NULL},
                   .source = "template <class T> __global__ void __launch_bounds__(64) k(T *x) {\n"
                             "    auto set = [&](int i) { x[i] = 1; }; set(threadIdx.x);\n"
                             "    T &unused = x[99]; if (x + 1 > &x[99]) unused = 2; }\n"
                             "int main() { k<short><<<1, 1>>>(nullptr); }"),
        "k<short>");
    OK(AG_LAUNCH(k, ag_groups(1, 2), zeros(AG_I16, 2)));
    FAILS(AG_LAUNCH(k, ag_groups(1, 3), zeros(AG_I16, 2)), AG_ERROR_RANGE, ":2, at element 2;");
}

Test(subscripts, a_kernel_that_can_not_take_the_tests_keeps_its_guard_zones) {
    const char *sources[] = {
        "kernel void k(global int *x) { x[2] = 1; } kernel void other(global int *x) { k(x); }",
        "__global__ void k(int *x) { [x](int i) { x[i] = 1; }(2); }",
        "kernel void k(global int *x) { int __ag_subscript = 1; x[2] = __ag_subscript; }"};
    for (size_t i = 0; i < COUNT_OF(sources); i++)
        FAILS(AG_LAUNCH(kernel_from(sources[i]), ag_items(1), zeros(AG_I32, 2)), AG_ERROR_RANGE,
              "'x' is written out of bounds, at element 2;");
}
