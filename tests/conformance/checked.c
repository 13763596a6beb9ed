/* The checked mode. Each stray write here lands in a guard zone or in a slice's parent. */
#include "support/support.h"

#include <math.h>
#include <stdlib.h>

static void open_checked(void) {
    setenv("ANYGPU_CHECK", "1", 1);
    open_device();
}

TestSuite(checked, .init = open_checked, .fini = close_device);

/* It has no subscripts, so only the zones can show what it does. */
static const char shifted_copy[] = "KERNEL void k(GLOBAL const float *x, GLOBAL float *y, int by) {"
                                   " int i = ITEM; *(y + i + by) = *(x + i); }";

static ag_kernel shifted_copy_in(ag_language language) {
    return kernel_of(in_language(language, AG_PROGRAM(.source = shifted_copy)), "k");
}

static ag_buffer slice_of(ag_buffer parent, uint64_t first, uint64_t count) {
    ag_buffer slice;
    OK(ag_buffer_slice(parent, first, count, NULL, &slice));
    return slice;
}

Test(checked, an_overrun_names_the_kernel_the_parameter_and_the_element) {
    EACH_LANGUAGE(language) {
        ag_kernel k = shifted_copy_in(language);
        ag_buffer x = buffer_of(AG_F32, 100, (float[100]){1, 2});
        ag_buffer y = zeros(AG_F32, 100);
        FAILS(
            AG_LAUNCH(k, ag_groups(2, 64), x, y, 0), AG_ERROR_RANGE,
            "k: argument 2 'y' is written out of bounds, at element 100 and as far as 127; it has elements 0 to 99 of f32");
        for (int again = 0; again < 2; again++)
            FAILS(AG_LAUNCH(k, ag_items(100), x, y, 1), AG_ERROR_RANGE, "at element 100;");
        FAILS(AG_LAUNCH(k, ag_items(4), x, y, -3), AG_ERROR_RANGE, "element -1 and as far as -3;");
        FAILS(AG_LAUNCH(k, ag_items(1), x, y, 1100), AG_ERROR_RANGE, "at element 1100;");
        OK(AG_LAUNCH(k, ag_items(100), x, y, 0));
        HOLDS(y, float, 1, 2, 0);
    }
}

Test(checked, a_write_shows_even_if_it_follows_from_the_guard_zones) {
    ag_kernel k =
        kernel_from("kernel void k(global float *x, global float *y, global uchar *b, int how) {\n"
                    "    switch (how) {\n"
                    "    case 0: *(y + 3) += 1; break;\n"
                    "    case 1: *(y + 3) *= 2; break;\n"
                    "    case 2: *(y + 3) = fmax(*(y + 3), 0); break;\n"
                    "    case 3: *(y + 3) = *(x + 3); break;\n"
                    "    case 4: *(y + 3) = *(y + 4); break;\n"
                    "    case 5: *(y + 3) = NAN; break;\n"
                    "    case 6: *(b + 3) = 0; break;\n"
                    "    case 7: *(b + 3) = 255; } }");
    ag_buffer x = zeros(AG_F32, 3);
    ag_buffer y = zeros(AG_F32, 3);
    ag_buffer b = zeros(AG_U8, 3);
    for (int how = 0; how < 8; how++)
        FAILS(AG_LAUNCH(k, ag_items(1), x, y, b, how), AG_ERROR_RANGE, how < 6 ? "'y'" : "'b'",
              "at element 3;");
}

Test(checked, fresh_memory_and_a_stray_read_give_poison) {
    ag_buffer y = zeros(AG_F32, 3);
    float got[3];
    OK(ag_buffer_destroy(y));
    y = buffer_of(AG_F32, 3, NULL); /* The pool gives it the same memory. */
    OK(ag_buffer_read(y, 0, 3, got));
    cr_assert(isnan(got[0]) && isnan(got[2]));
    HOLDS(buffer_of(AG_I8, 3, NULL), int8_t, -1, -1, -1);
    OK(AG_LAUNCH(shifted_copy_in(AG_LANGUAGE_OPENCL_C), ag_items(3), zeros(AG_F32, 2), y, 0));
    OK(ag_buffer_read(y, 0, 3, got));
    cr_assert(got[0] == 0 && got[1] == 0 && isnan(got[2]));
}

Test(checked, a_slice_ends_at_its_own_bounds_and_an_address_at_its_buffers) {
    ag_kernel k = shifted_copy_in(AG_LANGUAGE_OPENCL_C);
    ag_buffer all = buffer_of(AG_F32, 8, (float[]){1, 2, 3, 4, 5, 6, 7, 8});
    ag_buffer x = slice_of(all, 0, 2);
    ag_buffer y = slice_of(all, 4, 2);
    float *at = ag_address(all);
    OK(AG_LAUNCH(k, ag_items(2), x, y, 0));
    FAILS(AG_LAUNCH(k, ag_items(2), x, y, 1), AG_ERROR_RANGE, "'y'", "at element 2;",
          "elements 0 to 1");
    FAILS(AG_LAUNCH(k, ag_items(1), x, y, -2), AG_ERROR_RANGE, "'y'", "at element -2;");
    OK(AG_LAUNCH(k, ag_items(2), at, at + 4, 2));
    FAILS(AG_LAUNCH(k, ag_items(2), at, at + 4, 3), AG_ERROR_RANGE, "'y'", "at element 4;",
          "elements -4 to 3");
    HOLDS(all, float, 1, 2, 1, 4, 1, 1, 1, 1);

    /* Another queue's work on the neighbours is not the kernel's. */
    OK(ag_queue_fill(new_queue(), all, 6, 2, &(float){9}));
    OK(AG_LAUNCH(k, ag_items(2), x, y, 0));
}

Test(checked, a_graphs_steps_are_examined_with_their_latest_arguments) {
    ag_kernel k = shifted_copy_in(AG_LANGUAGE_CUDA_C);
    ag_buffer x = buffer_of(AG_F32, 2, (float[]){1, 2});
    ag_buffer y = zeros(AG_F32, 2);
    ag_graph graph;
    ag_grid grid = ag_items(2);
    OK(ag_graph_create(gpu, &graph, &grid.queue));
    OK(ag_queue_fill(grid.queue, y, 0, 2, &(float){7}));
    OK(AG_LAUNCH(k, grid, x, y, 1));
    FAILS(ag_graph_replay(graph, default_queue()), AG_ERROR_RANGE, "step 1", "'y'", "element 2;");
    OK(AG_SET_ARGS(graph, 1, x, y, 0));
    OK(ag_graph_replay(graph, default_queue()));
    HOLDS(y, float, 1, 2);
}

Test(checked, a_buffer_on_the_host_has_guard_zones) {
    if (!device->has_host_buffers)
        cr_skip_test("the device has no buffers on the host");
    ag_buffer y;
    OK(ag_buffer_create_on_host(gpu, AG_F32, 2, NULL, &y));
    const float *at = ag_address(y);
    FAILS(AG_LAUNCH(shifted_copy_in(AG_LANGUAGE_OPENCL_C), ag_items(2),
                    buffer_of(AG_F32, 2, (float[]){1, 2}), y, 1),
          AG_ERROR_RANGE, "'y'", "element 2;");
    cr_assert(isnan(at[0]) && at[1] == 1);
}

typedef struct {
    int32_t count;
    int16_t *data;
} Row;
AG_DESCRIBE(Row, AG_FIELD(count), AG_COUNTED(AG_FIELD(data), count));

static ag_kernel row_kernel(const char *source) {
    return kernel_of(AG_PROGRAM(.source = source, AG_TYPES(Row)), "k");
}

Test(checked, a_pointer_in_a_struct_argument_is_named_by_its_field) {
    ag_kernel k = row_kernel("kernel void k(Row row) { row.data[row.count] = 1; }");
    Row row = {4, ag_address(zeros(AG_I16, 5))};
    OK(AG_LAUNCH(k, ag_items(1), AG_VALUE(Row, &row)));
    row.count = 5;
    FAILS(AG_LAUNCH(k, ag_items(1), AG_VALUE(Row, &row)), AG_ERROR_RANGE,
          "k: row.data of argument 1 'row' is written out of bounds, at element 5;");
}

Test(checked, pointers_in_device_memory_are_followed) {
    if (!device->has_addressable_buffers)
        cr_skip_test("the device has no addressable buffers");
    ag_kernel k = row_kernel("kernel void k(int i, global Row *row) { row->data[i] = 1; }");
    ag_buffer data, mirror;
    OK(ag_buffer_create_addressable(gpu, AG_I16, 5, NULL, &data));
    ag_buffer rows = buffer_of(AG_TYPE(Row), 1, &(Row){5, ag_address(data)});
    OK(AG_LAUNCH(k, ag_items(1), 4, rows));
    FAILS(AG_LAUNCH(k, ag_items(1), 5, rows), AG_ERROR_RANGE,
          "a buffer behind the pointers of argument 2 'row'", "at element 5;");

    Row row = {6, (int16_t[6]){0}};
    OK(ag_mirror_create(gpu, AG_TYPE(Row), 1, &row, &mirror));
    /* The array shrinks and grows within the same storage. */
    for (const int32_t *count = (const int32_t[]){6, 3, 5, 0}; *count; count++) {
        row.count = *count;
        OK(ag_mirror_push(mirror, &row, NULL));
        OK(AG_LAUNCH(k, ag_items(1), *count - 1, mirror));
        FAILS(AG_LAUNCH(k, ag_items(1), *count, mirror), AG_ERROR_RANGE,
              "an array of the field 'data' of argument 2 'row'",
              formatted("at element %d; it has elements 0 to %d of i16", *count, *count - 1));
    }
}

Test(checked, a_switch_is_0_or_1) {
    ag_context other;
    setenv("ANYGPU_CHECK", "yes", 1);
    FAILS(ag_context_create(NULL, &other), AG_ERROR_INVALID, "ANYGPU_CHECK is 'yes'");
    setenv("ANYGPU_CHECK", "0", 1);
    close_device();
    open_device();
    ag_buffer all = zeros(AG_F32, 2);
    OK(AG_LAUNCH(shifted_copy_in(AG_LANGUAGE_OPENCL_C), ag_items(1),
                 buffer_of(AG_F32, 1, &(float){3}), slice_of(all, 0, 1), 1));
    HOLDS(all, float, 0, 3);
}

Test(checked, a_program_with_line_information_gives_the_same_results) {
    setenv("ANYGPU_LINE_INFO", "1", 1);
    close_device();
    open_device();
    EACH_LANGUAGE(language) {
        ag_buffer y = zeros(AG_F32, 3);
        OK(AG_LAUNCH(shifted_copy_in(language), ag_items(2), buffer_of(AG_F32, 2, (float[]){1, 2}),
                     y, 1));
        HOLDS(y, float, 0, 1, 2);
    }
}
