#include "support/support.h"

#include <complex.h>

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

typedef struct {
    float _Complex wave;
    uint16_t small;
    double _Complex phases[2];
    int8_t cube[2][3][4];
    float rows[2][4];
    union {
        int32_t i;
        float f;
    } either;
    size_t size;
    long long big;
    State state;
    Vec3 grid[2][2];
} Assorted;
AG_DESCRIBE(Assorted, AG_FIELD(wave), AG_FIELD_AS(small, AG_F16), AG_FIELD(phases), AG_FIELD(cube),
            AG_VECTOR_FIELD(rows, 4), AG_OPAQUE(either), AG_FIELD(size), AG_FIELD(big),
            AG_FIELD(state), AG_STRUCT(grid, Vec3));

Test(structs, complex_numbers_halves_unions_and_higher_ranks_cross) {
    Assorted in = {
        1 + 2 * I, 0x3c00, {0, 3 + 4 * I}, .cube[1][2][3] = -5, .rows[1][3] = 6, .either.i = 7,
        8,         -9,     MOVING,         .grid[1][0].z = 10};
    EACH_LANGUAGE(language) {
        ag_buffer out = zeros(AG_F64, 9);
        ag_kernel k = kernel_of(
            in_language(
                language,
                AG_PROGRAM(
                    AG_TYPES(Assorted),
                    .source =
                        "KERNEL void k(GLOBAL double *out, GLOBAL Assorted *all, Assorted a) {\n"
                        "out[0] = a.wave.y; out[1] = *(GLOBAL unsigned short *)&all[1].small; out[2] = all[1].phases[1].x; out[3] = a.cube[1][2][3];\n"
                        "out[4] = all[1].rows[1].w; out[5] = a.either[0]; out[6] = a.size + a.state; out[7] = a.big; out[8] = a.grid[1][0].z; }")),
            "k");
        OK(AG_LAUNCH(k, ag_items(1), out, buffer_of(AG_TYPE(Assorted), 2, (Assorted[]){{0}, in}),
                     AG_VALUE(Assorted, &in)));
        HOLDS(out, double, 2, 0x3c00, 3, -5, 6, 7, 9, -9, 10);
    }
}

typedef struct {
    bool on;
    State state;
    size_t size;
} Flags;
AG_DESCRIBE(Flags, AG_FIELD(on), AG_FIELD(state), AG_FIELD(size));

Test(structs, bool_enum_and_size_t_agree_with_the_kernels_own_in_both_languages) {
    const char *source =
        "#include <stdbool.h>\ntypedef enum { IDLE, MOVING } State; typedef struct { bool on; State state; size_t size; } Flags;\n"
        "KERNEL void k(GLOBAL int *out, Flags f) { *out = f.on + 10 * (f.state == MOVING) + (f.size >> 33); }";
    EACH_LANGUAGE(language) {
        for (int is_listed = 0; is_listed < 2; is_listed++) {
            ag_buffer out = zeros(AG_I32, 1);
            ag_kernel k = kernel_of(
                in_language(
                    language,
                    AG_PROGRAM(.source = source,
                               .types = (ag_type[]){is_listed ? AG_TYPE(Flags) : NULL, NULL})),
                "k");
            OK(AG_LAUNCH(k, ag_items(1), out,
                         AG_VALUE(Flags, &(Flags){true, MOVING, (size_t)100 << 33})));
            HOLDS(out, int32_t, 111);
        }
    }
}

Test(structs, a_program_tells_the_layout_of_any_of_its_own) {
    EACH_LANGUAGE(language) {
        ag_program program;
        ag_type type;
        ag_type by_tag;
        OK(ag_program_build(
            gpu,
            in_language(
                language,
                AG_PROGRAM(
                    AG_TYPES(Pair),
                    .source =
                        "typedef struct item { char tag; const GLOBAL double *data; short grid[2][3]; Pair pair; } Item;\n"
                        "HELPER int tag_of(Item i) { return i.tag; } KERNEL void k() {}")),
            &program));
        OK(ag_program_struct(program, "Item", &type));
        OK(ag_program_struct(program, "item", &by_tag));
        const ag_field *f = ag_type_struct(type)->fields;
        cr_assert(type == by_tag && ag_type_size(type) == 40 &&
                  ag_type_struct(type)->field_count == 4);
        cr_assert(equal(f[1].name, "data") && f[1].offset == 8 &&
                  f[1].type == AG_POINTER_TO(AG_F64) && f[1].flags == AG_FIELD_TO_CONST);
        cr_assert(f[2].type == AG_I16 && f[2].rank == 2 && f[2].shape[1] == 3 && f[3].offset == 28);
        OK(ag_program_struct(program, "Pair", &type));
        cr_assert_eq(type, f[3].type);
        FAILS(ag_program_struct(program, "Other", &type), AG_ERROR_NAME, "'Other'", "Item");
    }
}

Test(structs, one_past_the_parameter_space_is_refused_with_the_limit) {
    EACH_LANGUAGE(language) {
        for (uint64_t bytes = device->max_parameter_bytes + 8; bytes < 1 << 20; bytes *= 64) {
            ag_program program;
            const char *source = formatted(
                "typedef struct { char c[%d]; } Big; KERNEL void k(GLOBAL char *x, Big big) { *x = big.c[5]; }",
                (int)bytes);
            ag_status status = ag_program_build(
                gpu, in_language(language, AG_PROGRAM(.source = source)), &program);
            if (status) { /* NVIDIA's compilers stop first, and name their own limit. */
                FAILS(status, AG_ERROR_BUILD, "parameter space", " max");
                continue;
            }
            FAILS(ag_kernel_get(program, "k", &(ag_kernel){0}), AG_ERROR_UNSUPPORTED,
                  formatted("limit is %d", (int)device->max_parameter_bytes), "'big' in a buffer");
            const ag_program_info *info;
            OK(ag_program_inspect(program, &info));
            cr_assert(!strstr(info->log, "inline"), "%s", info->log);
        }
    }
}

Test(structs, packed_doubles_are_read_right_by_value_and_in_memory) {
    struct __attribute__((packed)) {
        int16_t first[3];
        double a, b;
        int16_t last;
    } __attribute__((aligned(2))) values[] = {{{1}, 1.5, 2.5}, {{2}, -3e100, 4e-100}};
    EACH_LANGUAGE(language) {
        ag_buffer out = zeros(AG_F64, 4);
        ag_kernel k = kernel_of(
            in_language(
                language,
                AG_PROGRAM(
                        .source =
                            "typedef struct __attribute__((packed)) { double a, b; } Inner; typedef struct { short first[3]; Inner in; short last; } Outer;\n"
                            "KERNEL void k(char pad, const Outer o, GLOBAL Outer *all, GLOBAL double *out) {\n"
                            "out[0] = o.in.a; out[1] = o.in.b; out[2] = all[1].in.a; out[3] = all[1].in.b; all[0] = o; }")),
            "k");
        OK(AG_LAUNCH(k, ag_items(1), 0, ag_arg_bytes(values, sizeof *values),
                     buffer_of(AG_BYTES, sizeof values, values), out));
        HOLDS(out, double, 1.5, 2.5, -3e100, 4e-100);
    }
}
