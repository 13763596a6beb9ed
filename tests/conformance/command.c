/* The anygpu command and the examples, run as a user runs them. */
#include "support/support.h"

#include <stdlib.h>

TestSuite(command, .init = enter_folder, .fini = leave_folder);

static void expect_npy(const char *path, const char *header, const void *data, size_t bytes) {
    Text file = read_file(path);
    CONTAINS(file.data + 10, header);
    cr_assert(file.length > bytes && (file.length - bytes) % 64 == 0, "%s has %zu bytes", path,
              file.length);
    cr_assert_arr_eq(file.data + file.length - bytes, data, bytes, "%s has other data", path);
}

Test(command, run_reads_and_writes_npy_files) {
    write_file("inc/op.h", "#define OP(a, b) ((a) + (b))\n");
    write_file(
        "k.cl",
        "#include <op.h>\nkernel void axpy(global float *y, global const float *x, float a, int2 shift) {\n"
        "size_t i = get_global_id(1) * get_global_size(0) + get_global_id(0); y[i] = OP(a * x[i], y[i]) + shift.y * SCALE; }");
    write_npy("x.npy", "'<f4'", "(4,)", (float[]){1, 2, 3, 4}, 16);
    write_npy("y.npy", "'<f4'", "(2, 2)", (float[]){10, 20, 30, 40}, 16);
    Outcome run = SUCCEEDS(
        "anygpu run k.cl --kernel axpy --items 2,2 -D SCALE=100 -Iinc --out 'new/o u t' shift=0,-1 a=0.5 x=x.npy y=y.npy");
    cr_assert_str_empty(run.out);
    expect_npy("new/o u t/y.npy", "{'descr': '<f4', 'fortran_order': False, 'shape': (2, 2), }",
               (float[]){-89.5F, -79, -68.5F, -58}, 16);
    cr_assert_str_eq(SUCCEEDS("ls new/*").out, "y.npy\n");
    run = SUCCEEDS(
        "anygpu run k.cl --kernel=axpy --groups 2 --group 2 -DSCALE=0 -I inc shift=0,0 a=2 x=x.npy y=zeros:4");
    cr_assert_str_eq(run.out, "y = [2, 4, 6, 8]\n");
}

Test(command, run_takes_vectors_as_their_scalars_and_sizes_local_memory) {
    write_file(
        "k.cl",
        "kernel void k(global float3 *v, global int2 *w, local int *l) { int i = get_global_id(0);\n"
        "l[i] = i + 1; barrier(CLK_LOCAL_MEM_FENCE); v[i] = v[i].zyx; w[i] = (int2)(l[1 - i], 7); }");
    write_npy("v.npy", "'<f4'", "(2, 3)", (float[]){1, 2, 3, 4, 5, 6}, 24);
    SUCCEEDS("anygpu run k.cl --kernel k --items 2 --group 2 --out . v=v.npy w=zeros:2 l=local:8");
    expect_npy("v.npy", "(2, 3)", (float[]){3, 2, 1, 6, 5, 4}, 24);
    expect_npy("w.npy", "'<i4', 'fortran_order': False, 'shape': (4,)", (int32_t[]){2, 7, 1, 7},
               16);
}

typedef struct __attribute__((packed)) {
    int64_t id;
    float position[3];
    int8_t flag;
} Record;

Test(command, run_repacks_records_by_field_name) {
    static const char descr[] = "[('id', '<i8'), ('position', '<f4', (3,)), ('flag', '|i1')]";
    write_file(
        "k.cl",
        "typedef struct { char flag; float3 position; long id; } P;\n"
        "kernel void k(global P *all, P add, global P *fresh) { int i = get_global_id(0); all[i].position += add.position; all[i].id += add.flag; fresh[i] = add; }");
    write_npy("all.npy", descr, "(2,)", (Record[]){{1, {1, 2, 3}, 4}, {5, {6, 7, 8}, 9}},
              2 * sizeof(Record));
    write_npy("add.npy", descr, "()", &(Record){0, {10, 20, 30}, 100}, sizeof(Record));
    SUCCEEDS(
        "anygpu run k.cl --kernel k --items 2 --out out all=all.npy add=add.npy fresh=zeros:2");
    expect_npy("out/all.npy", descr, (Record[]){{101, {11, 22, 33}, 4}, {105, {16, 27, 38}, 9}},
               2 * sizeof(Record));
    Text fresh = read_file("out/fresh.npy");
    CONTAINS(fresh.data + 10, "[('flag', '|i1'), ('position', '<f4', (3,)), ('id', '<i8')]");

    write_npy("bad.npy", "[('id', '<i8'), ('position', '<f4', (3,)), ('flags', '|i1')]", "()",
              &(Record){0}, sizeof(Record));
    EXITS("anygpu run k.cl --kernel k --items 2 all=bad.npy add=add.npy fresh=zeros:2", 1, "'all'",
          "lacks its field 'flag'");
    write_npy("bad.npy", "[('id', '<f8'), ('position', '<f4', (3,)), ('flag', '|i1')]", "()",
              &(Record){0}, sizeof(Record));
    EXITS("anygpu run k.cl --kernel k --items 2 all=all.npy add=bad.npy fresh=zeros:2", 1,
          "field 'id', expects i64, got f64");
    EXITS("anygpu run k.cl --kernel k --items 2 all=all.npy add=all.npy fresh=zeros:2", 1,
          "expects one value of P");
}

Test(command, run_takes_either_sign_for_an_enum_and_a_flat_array_for_a_matrix) {
    const char *types =
        "typedef enum { SMALL, LARGE } Kind; typedef struct { Kind kinds[2]; } Inner;\n"
        "typedef struct { Kind kind; Inner inner; int grid[2][2]; } Item;\n";
    const char *body =
        "{ item->grid[1][0] += item->kind + item->inner.kinds[1]; item->kind = SMALL; }";
    write_file("k.cl", formatted("%skernel void k(global Item *item) %s", types, body));
    write_file("k.cu", formatted("%s__global__ void k(Item *item) %s", types, body));
    for (const char *sign = "iu"; *sign; sign++) {
        const char *descr = formatted(
            "[('grid', '<i4', (4,)), ('inner', [('kinds', '<%c4', (2,))]), ('kind', '<%c4')]",
            *sign, *sign);
        write_npy("in.npy", descr, "(1,)", (int32_t[]){1, 2, 3, 4, 0, 1, 1}, 28);
        for (const char *last = "lu"; *last; last++) {
            SUCCEEDS("anygpu run k.c%c --kernel k --items 1 --out %c item=in.npy", *last, *last);
            expect_npy(formatted("%c/item.npy", *last), descr, (int32_t[]){1, 2, 5, 4, 0, 1, 0},
                       28);
        }
    }
}

Test(command, run_names_the_field_that_does_not_match) {
    static const char *const cases[][2] = {
        {"[('a', '<i4', (2,)), ('b', '<i4'), ('c', '<i4')]", "S, which has no field 'c'"},
        {"[('a', '<i4', (2,)), ('b', '<i4'), ('B-V', '<i4')]", "S, which has no field 'B-V'"},
        {"[('a', '<i4', (2,)), ('b', '<i4'), ('b', '<i4')]", "two fields named 'b'"},
        {"[('a', '<i4', (3,)), ('b', '<i4')]", "field 'a', expects 2 of i32, got 3 of i32"},
        {"[('a', '<i4', (2,)), ('b', [('x', '<i8')])]", "field 'b', expects i32, got records"}};
    write_file("k.cl", "typedef struct { int a[2], b; } S; kernel void k(global S *s) {}");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_npy("s.npy", cases[i][0], "(1,)", (int32_t[4]){0}, 16);
        EXITS("anygpu run k.cl --kernel k --items 1 s=s.npy", 1, cases[i][1]);
    }
}

Test(command, run_refuses_wrong_arguments_and_writes_nothing) {
    static const char *const cases[][2] = {
        {"x=zeros:1", "argument 2 'n' is missing"},
        {"x=zeros:1 n=1 m=2", "no parameter 'm'; its parameters are: x, n"},
        {"x=zeros:1 n=1.5", "'n' expects u8, and '1.5' is no integer"},
        {"x=zeros:1 n=256", "'256' doesn't fit"},
        {"x=3 n=1", "'x' expects a buffer of f32"},
        {"x=doubles.npy n=1", "'x' expects f32, got f64"},
        {"x=short.npy n=1", "short.npy: its header promises 16 bytes of data, and it has 8"},
        {"x=absent.npy n=1", "absent.npy: No such file"},
    };
    write_file("k.cl", "kernel void k(global float *x, uchar n) { *x = n; }");
    write_npy("doubles.npy", "'<f8'", "(1,)", &(double){1}, 8);
    write_npy("short.npy", "'<f4'", "(4,)", (float[]){1, 2}, 8);
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        EXITS(formatted("anygpu run k.cl --kernel k --items 1 --out out %s", cases[i][0]), 1,
              cases[i][1]);
    EXITS("anygpu run k.cl --kernel j --items 1", 1, "its kernels are: k");
    SUCCEEDS("test ! -e out");
}

/* NVIDIA's OpenCL drops the text between a scalar and a later vector, so the vector comes first. */
Test(command, kernels_print) {
    write_file(
        "k.cl",
        "kernel void k(int n) { printf(\"%v2hlf %s %d%% %5.2f %lu %#x\\n\", (float2)(1, 2), \"n\", n, 1.5f, 1UL << 40, 255); }");
    cr_assert_str_eq(SUCCEEDS("anygpu run k.cl --kernel k --items 1 n=-4").out,
                     "1.000000,2.000000 n -4%  1.50 1099511627776 0xff\n");
}

Test(command, a_width_may_be_an_argument_of_printf) {
    open_device();
    if (equal(device->backend, "cuda"))
        cr_skip_test("NVIDIA's own printf takes no '*' for a precision");
    close_device();
    write_file("k.cu",
               "__global__ void k(int n) { printf(\"%*d %% %.*f %lld\\n\", 4, n, 1, 2.5, 7LL); }");
    cr_assert_str_eq(SUCCEEDS("anygpu run k.cu --kernel k --items 1 n=-4").out, "  -4 % 2.5 7\n");
}

Test(command, cuda_prints_all_the_digits_of_a_double) {
    open_device();
    if (!device->has_fp64)
        cr_skip_test("the device has no fp64");
    close_device();
    write_file(
        "k.cu",
        "__global__ void k(int n) { printf(\"%.12f %.3le %.9f\\n\", 0.1 * n, 1e100 * n, 0.1f * n); }");
    cr_assert_str_eq(SUCCEEDS("anygpu run k.cu --kernel k --items 1 n=1").out,
                     formatted("%.12f %.3e %.9f\n", 0.1, 1e100, 0.1F));
}

Test(command, build_lists_kernels_or_shows_the_source) {
    write_file("k.cl",
               "kernel void scale(global const float4 *x, uint n) { int distinctive = 0; }");
    CONTAINS(SUCCEEDS("anygpu build k.cl").out, "scale(const f32x4 *x, u32 n)");
    CONTAINS(SUCCEEDS("anygpu build k.cl --show-source").out, "distinctive", "#line 1 \"k.cl\"");
    write_file("k.cl", "\n\nkernel void k() { oops; }");
    EXITS("anygpu build k.cl", 1, "k.cl:3:", "oops");
}

Test(command, build_and_run_show_each_warning_in_one_line) {
    static const char *const heads[] = {"__global__ void k(", "kernel void k(global"};
    open_device();
    /* On CUDA, the compiler's warnings about translated OpenCL C are off. */
    size_t languages = equal(device->backend, "cuda") ? 1 : 2;
    close_device();
    for (size_t i = 0; i < 2 * languages; i++) {
        const char *file = i / 2 ? "k.cl" : "k.cu";
        /* NVIDIA's OpenCL has no warnings for a source that it has seen before. */
        write_file(file, formatted("%s int *x) {\n if (*x) *x = *x / 0 + 1%s; }", heads[i / 2],
                                   SUCCEEDS("date +%%N | tr -d '\\n'").out));
        const char *out =
            i % 2 ? SUCCEEDS("anygpu run %s --kernel k --items 1 x=zeros:1 2>&1", file).out
                  : SUCCEEDS("anygpu build %s 2>&1 | grep -A1 ^k.c", file).out;
        CONTAINS(out, formatted("%s:2:", file), "warning", "by zero");
        cr_assert_null(strchr(out, '^'), "%s", out);
    }
}

Test(command, the_first_example_prints_its_line) {
    cr_assert_str_eq(SUCCEEDS("first").out, "15 25 35 45\n");
}

/* The figures are those of the same simulation in double precision. */
Test(command, the_nbody_example_collapses_and_conserves_energy) {
    Outcome run = SUCCEEDS("nbody 300 200");
    CONTAINS(run.out, "Mean radius: 0.736 to 0.684", "Energy: -0.5523");
    cr_assert_lt(strtod(strstr(run.out, "drift ") + 6, NULL), 1e-4);
}

Test(command, the_ray_tracer_writes_its_scene_as_a_png) {
    enum {
        WIDTH = 160,
        HEIGHT = 90,
        ROW = 5 + 1 + 4 * WIDTH,
        FIRST_PIXEL = 8 + 25 + 8 + 2 + 5 + 1
    };
    static const int samples[][5] = {{5, 3, 231, 239, 254},
                                     {80, 22, 139, 173, 239},
                                     {63, 62, 202, 118, 131},
                                     {102, 60, 211, 173, 100},
                                     {124, 48, 194, 219, 98}}; /* x, y, red, green, blue */
    SUCCEEDS("raytrace scene.png %d %d", WIDTH, HEIGHT);
    Text png = read_file("scene.png");
    cr_assert_eq(png.length, FIRST_PIXEL - 6 + HEIGHT * ROW + 4 + 4 + 12);
    cr_assert_arr_eq(png.data, "\x89PNG\r\n\x1a\n", 8);
    cr_assert_arr_eq(png.data + png.length - 8, "IEND\xae\x42\x60\x82", 8);
    for (size_t i = 0; i < COUNT_OF(samples); i++)
        for (int channel = 0; channel < 3; channel++)
            cr_expect_leq(
                abs((unsigned char)
                        png.data[FIRST_PIXEL + samples[i][1] * ROW + 4 * samples[i][0] + channel] -
                    samples[i][2 + channel]),
                2, "sample %zu", i);
}

Test(command, run_sets_and_shows_variables) {
    write_file(
        "k.cu",
        "__constant__ float scale, taps[4]; __device__ int total[2];\n"
        "__global__ void k(float *x) { x[threadIdx.x] = scale * taps[threadIdx.x]; atomicAdd(total, 2); }");
    write_npy("taps.npy", "'<f4'", "(2,)", (float[]){3, 5}, 8);
    cr_assert_str_eq(
        SUCCEEDS("anygpu run k.cu --kernel k --items 3 x=zeros:3 scale=2 taps=taps.npy total=10")
            .out,
        "x = [6, 10, 0]\ntotal = [16]\n");
    EXITS("anygpu run k.cu --kernel k --items 3 x=zeros:3 total=zeros:3", 1,
          "'total' has 2 elements");
    CONTAINS(SUCCEEDS("anygpu build k.cu").out, "__constant__ taps, of f32",
             "__device__ total, of i32");
}

Test(command, run_packs_structs_by_field_name_in_both_languages) {
    open_device();
    if (!device->has_fp64)
        cr_skip_test("the device has no fp64");
    close_device();
    const char *types =
        "typedef struct { short id; double mass; } Body;\n"
        "typedef struct { float dt; struct { int n[2]; } size; Body *bodies; const float *v[2]; } Step;\n";
    const char *body =
        "void k(Step s) { s.bodies[1].mass = s.dt * s.v[1][s.size.n[1]] + s.bodies[1].id + !s.v[0]; }";
    const struct __attribute__((packed)) {
        double mass;
        int16_t id;
    } bodies[] = {{1, 2}, {3, 100}}, wanted[] = {{1, 2}, {111, 100}};
    write_file("k.cl", formatted("%skernel %s", types, body));
    write_file("k.cu", formatted("%s__global__ %s", types, body));
    write_npy("b.npy", "[('mass', '<f8'), ('id', '<i2')]", "(2,)", bodies, sizeof bodies);
    write_npy("v.npy", "'<f4'", "(2,)", (float[]){10, 20}, 8);
    for (const char *last = "lu"; *last; last++) {
        const char *run = formatted(
            "anygpu run k.c%c --kernel k --items 1 --out %c s.size.n=0,1 s.bodies=b.npy 's.v[0]=null' 's.v[1]=v.npy'",
            *last, *last);
        SUCCEEDS("%s s.dt=0.5", run);
        expect_npy(formatted("%c/s.bodies.npy", *last), "[('mass', '<f8'), ('id', '<i2')]", wanted,
                   sizeof wanted);
        EXITS(run, 1, "'s.dt' is missing");
        EXITS(formatted("%s s.td=1", run), 1, "no parameter 's.td'",
              "s.dt, s.size.n, s.bodies, s.v[0], s.v[1]");
        CONTAINS(SUCCEEDS("anygpu build k.c%c", *last).out, "struct Step, 40 bytes",
                 "24  const f32* v[2]");
    }
}

Test(command, the_examples_with_pointers_give_their_results) {
    Outcome ragged = shell("ragged");
    if (strstr(ragged.err, "has no shared virtual memory"))
        cr_skip_test("the device has no addressable buffers");
    cr_assert_eq(ragged.status, 0, "%s", ragged.err);
    CONTAINS(ragged.out, "\n2\n22 24 26\n42 44 46 48 50\n62 64 66 68 70 72 74\n");
    /* Of the speeds from 3 to 10, those up to 5 land within a second, and the first twice. */
    CONTAINS(SUCCEEDS("fountain 8").out, "After 128 steps: 8 balls, 4 bounces",
             "After 512 steps: 32 balls");
}

Test(command, the_particles_are_bounded_filtered_and_sorted) {
    CONTAINS(SUCCEEDS("particles 1000").out,
             "from (0.00, 0.00, 0.00) to (1.00, 1.99, 3.99)\n253 are alive\n",
             "farthest is number 739, at a depth of 4.986",
             "nearest is number 421, at a depth of 1.007");
}
