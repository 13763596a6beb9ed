/* Large launches of CUDA C++ with textures and surfaces, which get a variant on OpenCL. */
#include "support/image_model.h"

#include <stdlib.h>

enum { LARGE = 1 << 20, GROUP = 64, PLACES = GROUP, SHAPES = AG_IMAGE_2D_ARRAY };

static const char source[] =
    "struct Textures { cudaTextureObject_t line, plane, volume, lines, planes; };\n"
    "__global__ void other(int *x) { *x = 1; }\n"
    "__global__ void k(Textures t, const float4 *places, cudaSurfaceObject_t out) {\n"
    "    if (blockIdx.x) return;\n"
    "    int i = threadIdx.x, layer = i % 7 - 1;\n"
    "    float4 p = places[i];\n"
    "    const unsigned seen[] = {tex1D<unsigned>(t.line, p.x), tex2D<unsigned>(t.plane, p.x, p.y),\n"
    "        tex3D<unsigned>(t.volume, p.x, p.y, p.z), tex1DLayered<unsigned>(t.lines, p.x, layer),\n"
    "        tex2DLayered<unsigned>(t.planes, p.x, p.y, layer)};\n"
    "    for (int row = 0; row < 5; row++) surf2Dwrite(seen[row], out, 4 * i, row);\n"
    "}\n";

static const ag_sampler clamping = {0};
static const ag_sampler bordering = {.edge = AG_EDGE_BORDER};
static const ag_sampler repeating = {.edge = AG_EDGE_REPEAT, .is_normalized = true};

static ModelImage models[SHAPES];
static ag_image images[SHAPES];
static float places[PLACES][4];
static ag_buffer place_buffer;

/* Whatever is compiled from here on leaves an entry in the cache. */
static void set_up(void) {
    enter_folder();
    setenv("ANYGPU_CACHE_SIZE", "", 1);
    setenv("ANYGPU_CACHE_DIR", "cache", 1);
    open_device();
}

static void tear_down(void) {
    close_device();
    leave_folder();
}

TestSuite(tailored, .init = set_up, .fini = tear_down);

/* The lengths are powers of two, so a normalised coordinate is scaled with no rounding. */
static void make_inputs(void) {
    require_images();
    if (getenv("ANYGPU_TEST_SMALL"))
        cr_skip_test("only a launch of a million work-items gets the variant");
    random_seed(3);
    for (size_t i = 0; i < SHAPES; i++) {
        models[i] = model_random(AG_IMAGE_1D + i, (PixelFormat){AG_U32}, 4, 4, 4);
        images[i] = model_upload(&models[i]);
        cr_assert(images[i].id);
    }
    for (size_t i = 0; i < PLACES; i++)
        for (int axis = 0; axis < 3; axis++)
            places[i][axis] = (float)random_below(6 * 16) / 16 - 1;
    places[0][0] = places[1][1] = -70000;
    places[2][0] = places[3][1] = 65537;
    places[4][0] = places[5][1] = 0x1p32F;
    place_buffer = buffer_of(AG_VECTOR(AG_F32, 4), PLACES, places);
}

static uint64_t programs_compiled(void) {
    ag_cache_info cache = {sizeof cache};
    OK(ag_cache_inspect(&cache));
    return cache.entries;
}

static uint64_t only_on_opencl(uint64_t count) {
    return equal(device->backend, "opencl") ? count : 0;
}

static ag_kernel built_kernel(void) {
    make_inputs();
    return kernel_of(AG_PROGRAM(.source = source), "k");
}

/* One launch's arguments, and what it must write. */
typedef struct Call {
    uint64_t textures[SHAPES];
    ag_image out;
    ModelImage wanted;
    ag_arg args[3];
} Call;

/* A layer of -1 is the last, as is any past that. */
static uint32_t model_pixel(const ModelImage *model, ag_sampler sampler, size_t place) {
    float at[3] = {places[place][0], places[place][1], places[place][2]};
    double pixel[4];
    if (model->shape >= AG_IMAGE_1D_ARRAY)
        at[model->shape == AG_IMAGE_1D_ARRAY ? 1 : 2] = (float)((unsigned)place % 7 - 1);
    model_sample(model, sampler, at, pixel);
    return (uint32_t)pixel[0];
}

/* The 2D texture gets `plane`, and the others `rest`. */
static void make_call(Call *call, ag_sampler plane, ag_sampler rest, PixelFormat format) {
    call->wanted = model_random(AG_IMAGE_2D, format, PLACES, SHAPES, 1);
    call->out = model_upload(&call->wanted);
    for (size_t i = 0; i < SHAPES; i++) {
        ag_sampler sampler = models[i].shape == AG_IMAGE_2D ? plane : rest;
        OK(ag_image_texture(images[i], sampler, &call->textures[i]));
        for (size_t place = 0; place < PLACES; place++)
            memcpy(model_at(&call->wanted, place, i, 0),
                   &(uint32_t){model_pixel(&models[i], sampler, place)}, sizeof(uint32_t));
    }
    call->args[0] = ag_arg_bytes(call->textures, sizeof call->textures);
    call->args[1] = ag_arg_buffer(place_buffer);
    call->args[2] = ag_arg_image(call->out);
}

static void launch(ag_kernel kernel, uint64_t items, ag_queue queue, const Call *call) {
    const ag_grid grid = AG_GRID(.items = ag_1d(items), .group = ag_1d(GROUP), .queue = queue);
    OK(ag_launch(kernel, &grid, call->args, COUNT_OF(call->args)));
}

/* Returns how many programs the launch compiled. */
static uint64_t check(ag_kernel kernel, uint64_t items, ag_sampler plane, ag_sampler rest,
                      PixelFormat format) {
    Call call;
    make_call(&call, plane, rest, format);
    uint64_t before = programs_compiled();
    launch(kernel, items, (ag_queue){0}, &call);
    MATCHES(call.out, &call.wanted);
    return programs_compiled() - before;
}

Test(tailored, the_first_four_settings_get_a_variant_and_all_give_the_models_values) {
    const PixelFormat words = {AG_U32};
    const PixelFormat normalized = {AG_VECTOR(AG_U8, 4), true};
    const PixelFormat signed_bytes = {AG_VECTOR(AG_I8, 4)};
    ag_kernel kernel = built_kernel();
    cr_assert_eq(check(kernel, LARGE - GROUP, clamping, clamping, words), 0);
    cr_assert_eq(check(kernel, LARGE, clamping, clamping, words), only_on_opencl(1));
    cr_assert_eq(check(kernel, LARGE, clamping, clamping, normalized), only_on_opencl(1));
    cr_assert_eq(check(kernel, LARGE, repeating, bordering, signed_bytes), only_on_opencl(1));
    cr_assert_eq(check(kernel, LARGE, clamping, clamping, words), 0);
    cr_assert_eq(check(kernel, LARGE, bordering, repeating, words), only_on_opencl(1));
    cr_assert_eq(check(kernel, LARGE, bordering, clamping, words), 0);
}

Test(tailored, a_graphs_step_may_get_other_settings) {
    ag_kernel kernel = built_kernel();
    Call calls[2];
    make_call(&calls[0], clamping, clamping, (PixelFormat){AG_U32});
    make_call(&calls[1], repeating, bordering, (PixelFormat){AG_VECTOR(AG_U8, 4), true});
    ag_graph graph;
    ag_queue recorder;
    ag_queue queue;
    OK(ag_context_queue(gpu, &queue));
    OK(ag_graph_create(gpu, &graph, &recorder));
    launch(kernel, LARGE, recorder, &calls[0]);
    launch(kernel, LARGE, recorder, &calls[0]);
    uint64_t before = programs_compiled();
    OK(ag_graph_set_args(graph, 1, calls[1].args, COUNT_OF(calls[1].args)));
    OK(ag_graph_replay(graph, queue));
    MATCHES(calls[0].out, &calls[0].wanted);
    MATCHES(calls[1].out, &calls[1].wanted);
    cr_assert_eq(programs_compiled(), before);
    launch(kernel, LARGE, queue, &calls[1]);
    cr_assert_eq(programs_compiled(), before + only_on_opencl(1));
}

Test(tailored, a_bundles_binary_needs_no_compiler) {
    ag_program program;
    ag_kernel kernel;
    make_inputs();
    OK(ag_bundle_build(AG_RECIPE(AG_PROGRAM(.source = source), .out = "k.agb"), NULL));
    OK(ag_program_load(gpu, AG_BUNDLE("k.agb"), &program));
    OK(ag_kernel_get(program, "k", &kernel));
    cr_assert_eq(check(kernel, LARGE, clamping, bordering, (PixelFormat){AG_U32}), 0);
}
