/* Pointers in by-value structs and in device memory. */
#include "support/support.h"

DEVICE_SUITE(pointers);

typedef struct {
    int32_t length;
    float *data;
} Row;
AG_DESCRIBE(Row, AG_FIELD(length), AG_FIELD(data));

typedef struct {
    char tag;
    Row rows[2];
    const float *optional;
    int32_t *count;
} Job;
AG_DESCRIBE(Job, AG_FIELD(tag), AG_STRUCT(rows, Row), AG_FIELD(optional), AG_FIELD(count));

typedef struct Node {
    int32_t key;
    struct Node *children[2];
} Node;
AG_DESCRIBE(Node, AG_FIELD(key), AG_POINTER(children, Node));

static const char add_rows[] =
    "HELPER float at(Row row, int i) { return i < row.length ? row.data[i] : 0; }\n"
    "HELPER void note(const Job *job) { if (ITEM == 0) *job->count += job->tag; }\n"
    "KERNEL void k(float scale, const Job job, GLOBAL float *spare) { int i = ITEM;\n"
    "    job.rows[0].data[i] += scale * at(job.rows[1], i) + (job.optional ? job.optional[-1] : 0); note(&job); }";

static ag_buffer floats(void) {
    return buffer_of(AG_F32, 8, (float[]){0, 1, 2, 3, 4, 5, 6, 7});
}

static ag_buffer addressable(ag_type type, uint64_t count, const void *data) {
    ag_buffer buffer;
    if (!device->has_addressable_buffers)
        cr_skip_test("the device has no addressable buffers");
    OK(ag_buffer_create_addressable(gpu, type, count, data, &buffer));
    return buffer;
}

static void check_job(ag_kernel k) {
    ag_buffer x = floats();
    ag_buffer count = zeros(AG_I32, 2);
    ag_buffer tail;
    OK(ag_buffer_slice(x, 5, 3, NULL, &tail));
    Job job = {3,
               {{3, (float *)ag_address(x) + 1}, {2, ag_address(tail)}},
               NULL,
               (int32_t *)ag_address(count) + 1};
    OK(AG_LAUNCH(k, ag_items(3), 10, AG_VALUE(Job, &job), ag_arg_null()));
    HOLDS(x, float, 0, 51, 62, 3, 4);
    job.optional = (float *)ag_address(floats()) + 8; /* one past the end */
    job.rows[1] = (Row){0, NULL};
    OK(AG_LAUNCH(k, ag_items(3), 10, ag_arg_bytes(&job, sizeof job), tail));
    HOLDS(x, float, 0, 58, 69, 10, 4);
    HOLDS(count, int32_t, 0, 6);
}

Test(pointers, in_a_struct_argument_may_be_nested_null_or_into_one_buffer) {
    EACH_LANGUAGE(language) {
        check_job(
            kernel_of(in_language(language, AG_PROGRAM(.source = add_rows, AG_TYPES(Job))), "k"));
    }
}

Test(pointers, with_no_address_space_are_global_so_that_a_header_can_be_shared) {
    const char *header =
        "#include <anygpu/anygpu.h>\ntypedef float *Floats;\n"
        "typedef struct { int32_t length; Floats data; } Row;\n"
        "typedef struct { char tag; Row rows[2]; const float *const optional; int *count; } Job;\n"
        "AG_DESCRIBE(Row, AG_FIELD(length), AG_COUNTED(AG_FIELD(data), length));\n";
    EACH_LANGUAGE(language) {
        ag_program_desc *desc = in_language(
            language, AG_PROGRAM(.source = formatted("#include \"job.h\"\n%s", add_rows),
                                 AG_HEADERS({"job.h", header}), AG_TYPES(Job)));
        check_job(kernel_of(desc, "k"));
        desc->types = NULL;
        check_job(kernel_of(desc, "k"));
    }
}

Test(pointers, may_lead_to_a_struct_that_is_never_defined) {
    ag_buffer x = floats();
    struct {
        void *unknown;
        float *x;
    } value = {NULL, ag_address(x)};
    OK(AG_LAUNCH(
        kernel_from(
            "struct S { struct Unknown *unknown; float *x; }; kernel void k(struct S s) { *s.x = s.unknown ? 8 : 9; }"),
        ag_items(1), ag_arg_bytes(&value, sizeof value)));
    HOLDS(x, float, 9, 1);
}

Test(pointers, may_share_a_declaration_with_numbers_and_leave_other_structs_private) {
    struct {
        float *a, scale, *b;
    } value = {NULL, 2, NULL};
    ag_buffer x = floats();
    value.a = ag_address(x);
    value.b = value.a + 7;
    OK(AG_LAUNCH(
        kernel_from(
            "struct S { float *a, scale, (*b)[1]; }; struct Own { float *p; };\n"
            "kernel void k(struct S S, struct S unused) { float t = S.scale; struct Own own = {&t}; *S.a = *own.p * **S.b; }"),
        ag_items(1), ag_arg_bytes(&value, sizeof value), ag_arg_bytes(&value, sizeof value)));
    HOLDS(x, float, 14, 1);
}

static ag_status launch_row(ag_kernel k, void *pointer) {
    return AG_LAUNCH(k, ag_items(1), AG_VALUE(Job, &(Job){.rows[1].data = pointer}));
}

Test(pointers, that_lead_nowhere_are_refused_before_the_launch) {
    float on_host[2] = {0};
    ag_context other;
    ag_buffer foreign;
    OK(ag_context_create(NULL, &other));
    OK(ag_buffer_create(other, AG_F32, 2, NULL, &foreign));
    EACH_LANGUAGE(language) {
        ag_kernel k = kernel_of(
            in_language(language,
                        AG_PROGRAM(.source = "KERNEL void k(Job job) { job.rows[1].data[0]++; }",
                                   AG_TYPES(Job))),
            "k");
        ag_buffer x = floats();
        ag_buffer gone = zeros(AG_F32, 128);
        float *freed = ag_address(gone);
        OK(launch_row(k, freed));
        ag_buffer integers = zeros(AG_I32, 4);
        ag_buffer padded = zeros(AG_VECTOR(AG_F32, 3), 4);
        OK(ag_buffer_destroy(gone));
        FAILS(launch_row(k, on_host), AG_ERROR_ARGUMENT, "k: argument 1 'job'",
              "job.rows[1].data is 0x", "host pointer");
        FAILS(launch_row(k, freed), AG_ERROR_ARGUMENT, "no live buffer");
        FAILS(launch_row(k, ag_address(foreign)), AG_ERROR_ARGUMENT, "no live buffer");
        FAILS(launch_row(k, (float *)ag_address(x) + 9), AG_ERROR_ARGUMENT, "no live buffer");
        FAILS(launch_row(k, (float *)ag_address(gone) + 5), AG_ERROR_ARGUMENT, "stale");
        FAILS(launch_row(k, ag_address(integers)), AG_ERROR_ARGUMENT, "points to f32",
              "buffer of i32");
        FAILS(launch_row(k, ag_address(padded)), AG_ERROR_ARGUMENT, "buffer of f32x3");
        FAILS(launch_row(k, (char *)ag_address(x) + 2), AG_ERROR_ARGUMENT, "multiple of 4");
        OK(launch_row(k, ag_address(x)));
        HOLDS(x, float, 1, 1);
    }
    OK(ag_context_destroy(other));
}

typedef struct {
    int32_t id;
    float mass;
} Body;
AG_DESCRIBE(Body, AG_FIELD(id), AG_FIELD(mass));

Test(pointers, may_lead_to_a_field_of_their_type_or_through_a_retyped_slice) {
    ag_kernel k = kernel_of(
        AG_PROGRAM(.source = "kernel void k(Job job) { job.rows[1].data[0]++; }", AG_TYPES(Job)),
        "k");
    ag_buffer bodies = zeros(AG_TYPE(Body), 2);
    ag_buffer integers = zeros(AG_I32, 2);
    ag_buffer retyped;
    OK(launch_row(k, &((Body *)ag_address(bodies))[1].mass));
    FAILS(launch_row(k, &((Body *)ag_address(bodies))[1].id), AG_ERROR_ARGUMENT,
          "byte 8 of a buffer of Body");
    HOLDS(bodies, Body, {0, 0}, {0, 1});
    OK(ag_buffer_slice(integers, 1, 1, AG_F32, &retyped));
    OK(ag_buffer_destroy(integers));
    OK(launch_row(k, ag_address(retyped)));
    HOLDS(retyped, float, 1);
}

Test(pointers, a_declaration_with_another_target_is_refused) {
    static const char *const cases[][2] = {{"GLOBAL int *data", "but i32*"},
                                           {"long data", "but i64"},
                                           {"GLOBAL float4 *data", "but f32x4*"},
                                           {"GLOBAL void *data", "but bytes*"}};
    EACH_LANGUAGE(language) {
        for (size_t i = 0; i < COUNT_OF(cases); i++)
            FAILS(try_build(in_language(
                      language,
                      AG_PROGRAM(
                              .source = formatted(
                                  "typedef struct { int length; %s; } Row; KERNEL void k(Row r) {}",
                                  cases[i][0]),
                              AG_TYPES(Row)))),
                  AG_ERROR_LAYOUT, "Row.data is f32* at offset 8 on the host", cases[i][1]);
    }
}

Test(pointers, in_device_memory_make_ragged_arrays) {
    EACH_LANGUAGE(language) {
        ag_kernel k = kernel_of(
            in_language(
                language,
                AG_PROGRAM(
                    AG_TYPES(Row),
                    .source =
                        "KERNEL void k(GLOBAL Row *rows) { Row row = rows[ITEM]; for (int i = 0; i < row.length; i++) row.data[i] *= 2; }")),
            "k");
        ag_buffer small = addressable(AG_F32, 3, (float[]){1, 2, 3});
        ag_buffer rows = buffer_of(
            AG_TYPE(Row), 3, (Row[]){{2, (float *)ag_address(small) + 1}, {0, NULL}, {0, NULL}});
        OK(AG_LAUNCH(k, ag_items(3), rows));
        /* This one needs a new slab, which the kernel must learn of. */
        ag_buffer large = addressable(AG_F32, 1 << 20, NULL);
        OK(ag_buffer_fill(large, 0, 1 << 20, &(float){5}));
        OK(ag_buffer_write(rows, 2, 1, &(Row){2, ag_address(large)}));
        OK(AG_LAUNCH(k, ag_items(3), rows));
        HOLDS(large, float, 10, 10, 5);
        OK(ag_buffer_destroy(large));
        OK(AG_LAUNCH(k, ag_items(2), rows));
        HOLDS(small, float, 1, 16, 24);
    }
}

Test(pointers, in_device_memory_make_a_tree_and_an_array_of_rows) {
    EACH_LANGUAGE(language) {
        ag_buffer pool = addressable(AG_TYPE(Node), 3, NULL);
        ag_buffer leaf = addressable(AG_TYPE(Node), 1, &(Node){9});
        ag_buffer found = addressable(AG_I32, 4, (int32_t[4]){0});
        Node *nodes = ag_address(pool);
        int32_t *answers = ag_address(found);
        OK(ag_buffer_write(pool, 0, 3,
                           (Node[]){{2}, {7, {NULL, ag_address(leaf)}}, {5, {nodes, nodes + 1}}}));
        ag_kernel k = kernel_of(
            in_language(
                language,
                AG_PROGRAM(
                    AG_TYPES(Node),
                    .source =
                        "KERNEL void k(Node top, GLOBAL int *GLOBAL *out) { int key = 2 + 7 * ITEM, depth = 0;\n"
                        "    for (GLOBAL Node *n = top.children[0]; n->key != key; n = n->children[key > n->key]) depth++;\n"
                        "    out[ITEM][1] = depth; }")),
            "k");
        OK(AG_LAUNCH(k, ag_items(2), AG_VALUE(Node, &(Node){0, {nodes + 2}}),
                     buffer_of(AG_POINTER_TO(AG_I32), 2, (int32_t *[]){answers, answers + 2})));
        HOLDS(found, int32_t, 0, 1, 0, 2);
        FAILS(
            AG_LAUNCH(k, ag_items(2), AG_VALUE(Node, &(Node){0}), zeros(AG_POINTER_TO(AG_F32), 2)),
            AG_ERROR_ARGUMENT, "a buffer of i32*, got a buffer of f32*");
    }
}

Test(pointers, for_device_memory_are_checked_when_they_are_written) {
    float on_host = 0;
    ag_buffer rows = zeros(AG_TYPE(Row), 3);
    ag_buffer refused;
    FAILS(ag_buffer_write(rows, 1, 2, (Row[]){{7, NULL}, {1, &on_host}}), AG_ERROR_ARGUMENT,
          "buffer of Row: [2].data", "host pointer");
    FAILS(ag_buffer_fill(rows, 0, 3, &(Row){1, ag_address(floats())}), AG_ERROR_ARGUMENT,
          "ag_buffer_create_addressable");
    FAILS(ag_buffer_create(gpu, AG_TYPE(Row), 1, &(Row){1, &on_host}, &refused), AG_ERROR_ARGUMENT,
          "[0].data");
    HOLDS(rows, int64_t, 0, 0, 0, 0, 0, 0);
    if (!device->has_addressable_buffers)
        FAILS(ag_buffer_create_addressable(gpu, AG_F32, 1, NULL, &refused), AG_ERROR_UNSUPPORTED,
              "shared virtual memory");
}

Test(pointers, addressable_buffers_come_and_go_without_touching_each_other) {
    enum { LIVE = 200 };
    struct {
        ag_buffer buffer;
        uint32_t count, mark;
    } all[LIVE] = {0};
    ag_buffer holder = zeros(AG_POINTER_TO(AG_U32), 1);
    random_seed(1);
    for (uint32_t step = 1; step < 1500; step++) {
        size_t i = random_below(LIVE);
        if (all[i].buffer.id) {
            uint32_t ends[2];
            uint32_t *end = (uint32_t *)ag_address(all[i].buffer) + all[i].count;
            OK(ag_buffer_read(all[i].buffer, 0, 1, &ends[0]));
            OK(ag_buffer_read(all[i].buffer, all[i].count - 1, 1, &ends[1]));
            cr_assert(ends[0] == all[i].mark && ends[1] == all[i].mark);
            OK(ag_buffer_write(holder, 0, 1, &end));
            OK(ag_buffer_destroy(all[i].buffer));
            FAILS(ag_buffer_write(holder, 0, 1, &end), AG_ERROR_ARGUMENT, "no live buffer");
        }
        all[i].count = 32U << random_below(14);
        all[i].mark = step;
        all[i].buffer = addressable(AG_U32, all[i].count, NULL);
        OK(ag_buffer_fill(all[i].buffer, 0, all[i].count, &step));
    }
}
