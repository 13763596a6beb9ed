/* Bundles on the device. Where a target names it, they are built as on a machine that has none. */
#include "support/support.h"

#include <stdlib.h>

typedef struct {
    int32_t *cells;
    int32_t bias;
    float scale[2];
} Patch;
AG_DESCRIBE(Patch, AG_FIELD(cells), AG_FIELD(bias), AG_FIELD(scale));

static const char source[] =
    "typedef struct { GLOBAL int *cells; int bias; float scale[2]; } Patch;\n"
    "KERNEL void k(Patch p, GLOBAL const int *x, unsigned char step) {\n"
    "    p.cells[ITEM] = x[ITEM] * p.scale[1] + p.bias + step;\n"
    "}\n";

static const char *target;

/* Whatever is compiled from here on leaves an entry in the cache. */
static void set_up(void) {
    enter_folder();
    setenv("ANYGPU_CACHE_SIZE", "", 1);
    setenv("ANYGPU_CACHE_DIR", "cache", 1);
    open_device();
    target = formatted("%s", is_rocm() || equal(device->backend, "cuda") ? device->architecture
                                                                         : "native");
}

static void tear_down(void) {
    close_device();
    leave_folder();
}

TestSuite(bundles, .init = set_up, .fini = tear_down);

static uint64_t programs_compiled(void) {
    ag_cache_info cache = {sizeof cache};
    OK(ag_cache_inspect(&cache));
    return cache.entries;
}

static ag_program bundled(const ag_program_desc *desc) {
    ag_program program;
    OK(ag_bundle_build(AG_RECIPE(desc, AG_TARGETS(target), .groups = (ag_size[]){{1, {512}}, {0}},
                                 .omits_source = true, .out = "k.agb"),
                       NULL));
    OK(ag_program_load(gpu, AG_BUNDLE("k.agb"), &program));
    return program;
}

static ag_kernel kernel_in(ag_program program, const char *name) {
    ag_kernel kernel;
    OK(ag_kernel_get(program, name, &kernel));
    return kernel;
}

static void runs_the_patch(ag_program program) {
    ag_buffer cells = zeros(AG_I32, 3);
    Patch patch = {(int32_t *)ag_address(cells) + 1, 100, {0, 2}};
    OK(AG_LAUNCH(kernel_in(program, "k"), ag_items(2), AG_VALUE(Patch, &patch),
                 buffer_of(AG_I32, 2, (int32_t[]){5, 7}), 1));
    HOLDS(cells, int32_t, 0, 111, 115);
}

/* What each of a few wrong launches is told. */
static const char *refusals(ag_kernel k) {
    static const size_t two = 2;
    static const ag_field fields[] = {
        {"cells", 0, AG_POINTER_TO(AG_I32)}, {"bias", 8, AG_F32}, {"scale", 12, AG_F32, 1, &two}};
    static const ag_struct other = {0, 0, "Patch", sizeof(Patch), 8, 3, fields};
    ag_buffer x = zeros(AG_I32, 2);
    ag_buffer floats = zeros(AG_F32, 2);
    ag_arg good = AG_VALUE(Patch, &(Patch){ag_address(x)});
    Text said = {.arena = &scratch};
#define REFUSES(status, word, ...)                  \
    FAILS(AG_LAUNCH(k, __VA_ARGS__), status, word); \
    text_add(&said, ag_error_message())
    REFUSES(AG_ERROR_ARGUMENT, "'step' is missing", ag_items(1), good, x);
    REFUSES(AG_ERROR_ARGUMENT, "a buffer of f32", ag_items(1), good, floats, 1);
    REFUSES(AG_ERROR_ARGUMENT, "doesn't fit", ag_items(1), good, x, 256);
    REFUSES(AG_ERROR_LAYOUT, "bias", ag_items(1), ag_arg_value((ag_type)&other, good.data), x, 1);
    REFUSES(AG_ERROR_GRID, "the group is", ag_groups(1, 1 << 20), good, x, 1);
    FAILS(AG_LAUNCH(k, ag_items(1), AG_VALUE(Patch, &(Patch){ag_address(floats)}), x, 1),
          AG_ERROR_ARGUMENT, "p.cells");
    FAILS(ag_program_load(gpu, AG_BUNDLE("k.agb", .types = (ag_type[]){(ag_type)&other, NULL}),
                          &(ag_program){0}),
          AG_ERROR_LAYOUT, "k.agb was built with another Patch", "bias");
    return said.data;
}

Test(bundles, a_program_runs_from_a_file_or_memory_and_is_checked_as_if_built) {
    EACH_LANGUAGE(language) {
        const ag_program_desc *desc = in_language(language, AG_PROGRAM(.source = source));
        ag_program program = bundled(desc);
        runs_the_patch(program);
        Text file = read_file("k.agb");
        cr_assert_null(memmem(file.data, file.length, "p.scale[1]", 10));
        char *odd =
            memcpy((char *)arena_alloc(&scratch, file.length + 1) + 1, file.data, file.length);
        OK(ag_program_load(gpu, AG_BUNDLE(.data = odd, file.length, AG_TYPES(Patch)), &program));
        memset(odd, 0, file.length);
        runs_the_patch(program);
        cr_assert_eq(programs_compiled(), 0);
        cr_assert_str_eq(refusals(kernel_in(program, "k")), refusals(kernel_of(desc, "k")));
        OK(ag_cache_clear());
    }
}

/* On any NVIDIA card but sm_75, this is PTX. */
Test(bundles, one_that_version_1_1_wrote_still_runs) {
    const char *data = embedded_find(test_kernels, "format_1.agb");
    const ag_bundle_info *info;
    ag_bundle_desc bundle = *AG_BUNDLE(.data = data);
    memcpy(&bundle.bytes, data + 16, sizeof bundle.bytes);
    OK(ag_bundle_inspect(&bundle, &info));
    cr_assert_str_eq(info->program, "format_1.cl");
    ag_bundle_info_free(info);
    ag_program program;
    ag_status status = ag_program_load(gpu, &bundle, &program);
    if (!equal(device->backend, "cuda") && !equal(target, "gfx906")) {
        FAILS(status, AG_ERROR_UNSUPPORTED, device->name, "it covers sm_75, compute_75, gfx906");
        return;
    }
    OK(status);
    runs_the_patch(program);
    ag_buffer x = zeros(AG_I32, 1032);
    OK(AG_LAUNCH(kernel_in(program, "by_group"), ag_items(1031), x));
    OK(ag_buffer_slice(x, 1029, 3, NULL, &x));
    HOLDS(x, int32_t, 1030, 1031, 0);
}

Test(bundles, variants_instances_and_variables_need_no_compiler) {
    enum { PRIME = 1031, LARGE = 512 };
    ag_program program = bundled(
        AG_PROGRAM(.source =
                       "__constant__ int first[2] = {0, 30};\n"
                       "template <class T> __global__ void k(T *x) {\n"
                       "    x[blockIdx.x * blockDim.x + threadIdx.x] = first[1] + blockDim.x;\n"
                       "}",
                   AG_INSTANCES("k<int>", "k<float>")));
    ag_buffer x = zeros(AG_I32, PRIME);
    ag_buffer y = zeros(AG_F32, LARGE);
    ag_buffer first;
    ag_buffer last;
    OK(ag_buffer_slice(x, PRIME - 1, 1, NULL, &last));
    OK(AG_LAUNCH(kernel_in(program, "k<int>"), ag_items(PRIME), x));
    HOLDS(last, int32_t, 31);
    OK(ag_program_variable(program, "first", &first));
    OK(ag_buffer_write(first, 1, 1, &(int32_t){1000}));
    uint64_t group = device->max_group[0] < LARGE ? 2 : LARGE;
    OK(AG_LAUNCH(kernel_in(program, "k<float>"), ag_groups(1, group), y));
    HOLDS(y, float, (float)(1000 + group));
    if (is_rocm())
        FAILS(AG_LAUNCH(kernel_in(program, "k<float>"), ag_groups(1, 320), y), AG_ERROR_GRID,
              "no source", "group 320,1,1");
    FAILS(ag_kernel_get(program, "k<char>", &(ag_kernel){0}), AG_ERROR_NAME, "k<int>, k<float>");
    cr_assert_eq(programs_compiled(), 0);
}

Test(bundles, another_device_compiles_the_source_with_the_headers_of_every_branch) {
    write_file("src/k.cl", "#include \"value.h\"\n#include \"../inc/value.h\"\n"
                           "kernel void k(global int *x) { *x = value() + MORE; }");
    write_file("inc/value.h",
               "#pragma once\n#ifdef ON_CUDA\n#define VALUE 40\n#else\n"
               "#include \"deep/other.h\"\n#endif\nint value(void) { return VALUE; }");
    write_file("inc/deep/other.h", "#define VALUE 40\n");
    ag_status status = ag_bundle_build(
        AG_RECIPE(AG_PROGRAM("src/k.cl", AG_INCLUDES("inc"), AG_DEFINES("MORE=2"),
                             AG_OPTIONS({"cuda", "-DON_CUDA"})),
                  AG_TARGETS(equal(target, "sm_90") ? "sm_100a" : "sm_90a"), .out = "k.agb"),
        NULL);
    if (status == AG_ERROR_UNSUPPORTED)
        LACKS_A_TOOL("%s", ag_error_message());
    OK(status);
    SUCCEEDS("rm -r src inc");
    write_file("inc/deep/other.h", "#error this is not the bundle's");
    cr_assert_str_eq(SUCCEEDS("anygpu run k.agb --kernel k --items 1 x=zeros:1").out, "x = [42]\n");
    cr_assert_gt(programs_compiled(), 0);

    OK(ag_cache_clear());
    SUCCEEDS("anygpu build k.agb --target %s --no-source --out again", target);
    cr_assert_str_eq(SUCCEEDS("anygpu run again --kernel k --items 1 x=zeros:1").out, "x = [42]\n");
    cr_assert_eq(programs_compiled(), 0);
}

/* Element i starts as count - i. The largest of `x < 3 ? 0 : -x` is at the first that is below 3.
 */
static void use_algorithms(uint32_t count) {
    ag_buffer x = zeros(AG_I32, count);
    ag_buffer result = zeros(AG_U64, 1);
    OK(ag_map(AG_MAP(.code = "x[i] = count - i", AG_WITH(x, count))));
    OK(ag_reduce(AG_FOLD(x, result, AG_ARGMAX, .map = "x < 3 ? 0 : -x")));
    HOLDS(result, uint64_t, count - 2);
    OK(ag_scan_inclusive(AG_FOLD(x, x, AG_SUM)));
    HOLDS(x, int32_t, (int32_t)count, (int32_t)(2 * count - 1));
}

Test(bundles, recorded_algorithms_need_no_compiler_at_any_size) {
    OK(ag_algorithms_record("calls.agb"));
    use_algorithms(5);
    use_algorithms(7);
    OK(ag_algorithms_record(NULL));
    CONTAINS(SUCCEEDS("anygpu build calls.agb").out, ": 3 recorded calls\n");
    SUCCEEDS("anygpu build --algorithms calls.agb --target %s --out app.agb", target);
    close_device();
    OK(ag_cache_clear());
    OK(ag_context_create(AG_CONTEXT(.bundle = AG_BUNDLE("app.agb")), &gpu));
    use_algorithms(3);
    use_algorithms(getenv("ANYGPU_TEST_SMALL") ? 5001 : 60001);
    cr_assert_eq(programs_compiled(), 0);

    ag_buffer y = zeros(AG_I32, 1);
    OK(ag_map(AG_MAP(.code = "y[i] = 9", AG_WITH(y))));
    HOLDS(y, int32_t, 9);
    cr_assert_gt(programs_compiled(), 0);
    FAILS(ag_program_load(gpu, AG_BUNDLE("app.agb"), &(ag_program){0}), AG_ERROR_INVALID,
          "app.agb has no program");
}

Test(bundles, the_checked_mode_takes_the_source_and_else_guards_the_binary) {
    write_file("k.cl", "kernel void k(global int *x) {\n    x[get_global_id(0)] = 1; }");
    SUCCEEDS("export ANYGPU_CHECK=1; anygpu build k.cl --target %s --out k.agb && "
             "anygpu build k.cl --target %s --no-source --out bare.agb",
             target, target);
    EXITS("ANYGPU_CHECK=1 anygpu run k.agb --kernel k --items 5 x=zeros:4", 1, "k.cl:2",
          "element 4");
    EXITS("ANYGPU_CHECK=1 anygpu run bare.agb --kernel k --items 5 x=zeros:4", 1, "'x'",
          "element 4");
}
