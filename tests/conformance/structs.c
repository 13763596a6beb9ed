#include "support/support.h"

DEVICE_SUITE(structs);

typedef struct {
    float x, y, z;
} Vec3;
AG_DESCRIBE(Vec3, AG_FIELD(x), AG_FIELD(y), AG_FIELD(z));

typedef enum { IDLE, MOVING } State;

typedef struct { /* NOLINT(clang-analyzer-optin.performance.Padding): the padding is under test */
    char tag;
    int64_t id;
    bool alive;
    Vec3 path[2];
    uint16_t counts[3];
    State state;
    float colour[4];
    uint8_t last;
} Particle;
AG_DESCRIBE(Particle, AG_FIELD(tag), AG_FIELD(id), AG_FIELD(alive), AG_STRUCT(path, Vec3),
            AG_FIELD(counts), AG_FIELD(state), AG_VECTOR_FIELD(colour, 4), AG_FIELD(last));

typedef struct {
    int32_t count;
    float step;
} Pair;
AG_DESCRIBE(Pair, AG_FIELD(count), AG_FIELD(step));

typedef struct __attribute__((packed)) {
    uint8_t flag;
    int32_t value;
    int16_t small;
} Packed;
AG_DESCRIBE(Packed, AG_FIELD(flag), AG_FIELD(value), AG_FIELD(small));

typedef struct {
    _Alignas(32) int32_t first;
    void *host_only;
    int32_t second;
} Sparse;
AG_DESCRIBE(Sparse, AG_FIELD(second), AG_FIELD(first));

static const char use_pair[] =
    "kernel void k(global Pair *p, Pair q) { p->count += q.count; p->step += q.step; }";

Test(structs, every_field_crosses_by_value_and_in_a_buffer) {
    ag_kernel k = kernel_of(
        AG_PROGRAM(
                .source =
                    "kernel void k(global Particle *all, char pad, Particle add) {\n"
                    "    global Particle *p = all + get_global_id(0);\n"
                    "    p->tag += add.tag; p->id += add.id; p->alive = add.alive; p->path[1].z += add.path[0].y;\n"
                    "    p->counts[2] += add.counts[1]; p->state = add.state; p->colour += add.colour.wzyx; p->last += add.last + pad;\n"
                    "}",
                AG_TYPES(Particle)),
        "k");
    Particle all[2] = {
        {0}, {1, INT64_C(1) << 40, false, {{0}, {0, 0, 0.5F}}, {7, 8, 9}, IDLE, {1, 2, 3, 4}, 200}};
    Particle add = {2, 3, true, {{0, 4, 0}}, {0, 500, 0}, MOVING, {10, 20, 30, 40}, 50};
    ag_buffer buffer = buffer_of(AG_TYPE(Particle), 2, all);
    OK(AG_LAUNCH(k, ag_items(2), buffer, 1, AG_VALUE(Particle, &add)));
    add.id = -1; /* The launch has its copy. */
    OK(ag_buffer_read(buffer, 0, 2, all));
    const Particle *p = &all[1];
    cr_assert(p->tag == 3 && p->id == (INT64_C(1) << 40) + 3 && p->alive && p->path[1].z == 4.5F);
    cr_assert(p->counts[1] == 8 && p->counts[2] == 509 && p->state == MOVING && p->last == 251);
    cr_assert(p->colour[0] == 41 && p->colour[3] == 14 && all[0].id == 3);
}

Test(structs, packing_alignment_and_left_out_fields_keep_their_places) {
    ag_kernel k = kernel_of(
        AG_PROGRAM(
                .source =
                    "kernel void k(global Packed *p, global Sparse *s, Packed q, Sparse t) {\n"
                    "    p[1].value += q.value + t.second; p[1].small = q.small; s[1].second = p[1].flag + t.first;\n}",
                AG_TYPES(Packed, Sparse)),
        "k");
    Packed packed[2] = {{1, 2, 3}, {4, 5, 6}};
    Sparse sparse[2] = {{0}, {7, packed, 8}};
    ag_buffer p = buffer_of(AG_TYPE(Packed), 2, packed);
    ag_buffer s = buffer_of(AG_TYPE(Sparse), 2, sparse);
    OK(AG_LAUNCH(k, ag_items(1), p, s, AG_VALUE(Packed, &(Packed){0, 100, -9}),
                 AG_VALUE(Sparse, &(Sparse){20, NULL, 1000})));
    HOLDS(p, Packed, {1, 2, 3}, {4, 1105, -9});
    OK(ag_buffer_read(s, 0, 2, sparse));
    cr_assert(sparse[1].first == 7 && sparse[1].host_only == packed && sparse[1].second == 24);
}

static void check_pair_works(ag_kernel k) {
    ag_buffer p = buffer_of(AG_TYPE(Pair), 1, &(Pair){1, 2});
    OK(AG_LAUNCH(k, ag_items(1), p, AG_VALUE(Pair, &(Pair){10, 20})));
    HOLDS(p, Pair, {11, 22});
}

Test(structs, the_kernel_may_share_the_hosts_header) {
    const char *header =
        "#include <anygpu/anygpu.h>\ntypedef struct { int32_t count; float step; } Pair;\nAG_DESCRIBE(Pair, AG_FIELD(count), AG_FIELD(step));\n";
    const char *source = formatted("#include \"pair.h\"\n%s", use_pair);
    check_pair_works(kernel_of(
        AG_PROGRAM(.source = source, AG_HEADERS({"pair.h", header}), AG_TYPES(Pair)), "k"));
    check_pair_works(kernel_of(AG_PROGRAM(.source = source, AG_HEADERS({"pair.h", header})), "k"));
}

Test(structs, a_generated_one_may_hold_one_that_the_kernel_declares) {
    ag_kernel k = kernel_of(
        AG_PROGRAM(
                .source =
                    "struct Vec3 { float x, y, z; };\nkernel void k(global float *out, Particle p) { struct Vec3 v = p.path[1]; *out = v.y; }",
                AG_TYPES(Particle)),
        "k");
    ag_buffer out = zeros(AG_F32, 1);
    OK(AG_LAUNCH(k, ag_items(1), out, AG_VALUE(Particle, &(Particle){.path[1].y = 6})));
    HOLDS(out, float, 6);
}

static ag_status build_pair(const char *fields) {
    return try_build(
        AG_PROGRAM(.path = "pair.cl",
                   .source =
                       formatted("\ntypedef struct { %s } Pair;\nkernel void k(Pair p) {}", fields),
                   AG_TYPES(Pair)));
}

Test(structs, a_declaration_that_differs_is_refused_with_both_layouts) {
    FAILS(build_pair("float step; int count;"), AG_ERROR_LAYOUT, "pair.cl:2:",
          "Pair.count is i32 at offset 0 on the host, but i32 at offset 4 in the kernel", "host",
          "4  f32 step");
    FAILS(build_pair("uint count; float step;"), AG_ERROR_LAYOUT, "but u32");
    FAILS(build_pair("int number; float step;"), AG_ERROR_LAYOUT, "no field 'count'");
    FAILS(build_pair("int count; float step[1];"), AG_ERROR_LAYOUT, "f32[1]");
    FAILS(build_pair("int count; float step; char more;"), AG_ERROR_LAYOUT,
          "host's Pair has no field 'more'");
    FAILS(build_pair("int count __attribute__((aligned(16))); float step;"), AG_ERROR_LAYOUT,
          "8 bytes on the host, but 16");
    OK(build_pair("int count; float step;"));
}

Test(structs, one_that_the_program_was_not_given_is_compared_at_the_launch) {
    ag_kernel k =
        kernel_from(formatted("typedef struct { float step; int count; } Pair;\n%s", use_pair));
    FAILS(AG_LAUNCH(k, ag_items(1), zeros(AG_TYPE(Pair), 1), ag_arg_bytes(&(Pair){0}, 8)),
          AG_ERROR_LAYOUT, "argument 1 'p'", "Pair.count");
    FAILS(AG_LAUNCH(k, ag_items(1), zeros(AG_BYTES, 8), AG_VALUE(Pair, &(Pair){0})),
          AG_ERROR_LAYOUT, "argument 2 'q'");
}

Test(structs, another_type_or_size_is_refused) {
    ag_kernel k = kernel_of(AG_PROGRAM(.source = use_pair, AG_TYPES(Pair)), "k");
    ag_buffer p = zeros(AG_TYPE(Pair), 1);
    ag_arg q = AG_VALUE(Pair, &(Pair){1, 1});
    check_pair_works(k);
    FAILS(AG_LAUNCH(k, ag_items(1), zeros(AG_TYPE(Vec3), 1), q), AG_ERROR_ARGUMENT,
          "expects a buffer of Pair, got a buffer of Vec3");
    FAILS(AG_LAUNCH(k, ag_items(1), zeros(AG_I32, 2), q), AG_ERROR_ARGUMENT, "got a buffer of i32");
    FAILS(AG_LAUNCH(k, ag_items(1), p, AG_VALUE(Vec3, &(Vec3){0})), AG_ERROR_ARGUMENT,
          "got a value of Vec3");
    FAILS(AG_LAUNCH(k, ag_items(1), p, ag_arg_bytes(&(Vec3){0}, 12)), AG_ERROR_ARGUMENT,
          "12 bytes; the kernel's has 8");
    FAILS(AG_LAUNCH(k, ag_items(1), p, ag_arg_value(AG_TYPE(Pair), NULL)), AG_ERROR_ARGUMENT,
          "null address");
    FAILS(AG_LAUNCH(k, ag_items(1), p, 7), AG_ERROR_ARGUMENT, "got the number 7");
    OK(AG_LAUNCH(k, ag_items(1), p, ag_arg_bytes(&(Pair){3, 4}, 8)));
    HOLDS(p, Pair, {3, 4});
}

Test(structs, a_description_made_at_run_time_is_the_same_type) {
    ag_type type;
    ag_field fields[] = {{"step", 4, AG_F32}, {"count", 0, AG_I32}};
    OK(ag_type_define(
        &(ag_struct){.name = "Pair", .size = 8, .alignment = 4, .field_count = 2, .fields = fields},
        &type));
    memset(fields, 0, sizeof fields);
    check_pair_works(
        kernel_of(AG_PROGRAM(.source = use_pair, .types = (ag_type[]){type, NULL}), "k"));
}
