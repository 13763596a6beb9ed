/* OpenCL C's images in kernels, against the model. */
#include "base/half.h"
#include "support/image_model.h"

#include <math.h>
#include <stdlib.h>

DEVICE_SUITE(images);

enum { SHAPES = 6, PLACES = 64 };

static const PixelFormat floats = {AG_VECTOR(AG_F32, 4)};

static ag_kernel image_kernel(const char *name) {
    require_images();
    return kernel_of(AG_PROGRAM(.source = embedded_find(test_kernels, "sampling.cl")), name);
}

/* The first arguments of `sample` and `paint`. */
static void add_blanks(ag_arg *args) {
    for (ag_image_shape shape = AG_IMAGE_1D; shape <= AG_IMAGE_1D_BUFFER; shape++) {
        ModelImage model = model_random(shape, floats, 2, 2, 2);
        args[shape - 1] = ag_arg_image(model_upload(&model));
    }
}

static void launch_on(ag_kernel kernel, uint64_t items, const ag_arg *given, size_t count,
                      const ModelImage *model, ag_image image) {
    ag_arg args[SHAPES + 5];
    unsigned reads_as = format_reads_as(model->format);
    memcpy(args, given, sizeof args);
    args[model->shape - 1] = ag_arg_image(image);
    args[SHAPES] = ag_arg_int(model->shape);
    args[SHAPES + 1] = ag_arg_int(reads_as == AG_IMAGE_AS_FLOAT    ? 0
                                  : reads_as == AG_IMAGE_AS_SIGNED ? 1
                                                                   : 2);
    OK(ag_launch(kernel, &AG_GRID(.items = ag_1d(items), .group = ag_1d(1)), args, count));
}

static double from_bits(PixelFormat format, uint32_t bits) {
    float single;
    memcpy(&single, &bits, sizeof single);
    unsigned reads_as = format_reads_as(format);
    return reads_as == AG_IMAGE_AS_FLOAT    ? (double)single
           : reads_as == AG_IMAGE_AS_SIGNED ? (double)(int32_t)bits
                                            : (double)bits;
}

/* ---- Reading -------------------------------------------------------------------------------- */

/* Up to a whole image beyond each edge, in odd 16ths of a pixel. Those are exact in a texture
 * unit's 8 fractional bits, and never on the line between two pixels. */
static void choose_places(const ModelImage *model, ag_sampler sampler, float places[][4]) {
    size_t layers = model->shape == AG_IMAGE_1D_ARRAY   ? 1
                    : model->shape == AG_IMAGE_2D_ARRAY ? 2
                                                        : 3;
    for (size_t i = 0; i < PLACES; i++)
        for (size_t axis = 0; axis < 3; axis++) {
            float length = (float)model->size[axis];
            float at = (float)(2 * random_below(24 * model->size[axis]) + 1) / 16 - length;
            places[i][axis] = model->shape == AG_IMAGE_1D_BUFFER        ? floorf((at + length) / 3)
                              : sampler.is_normalized && axis != layers ? at / length
                                                                        : at;
        }
}

static void check_samples(ag_kernel kernel, ag_arg *args, const ModelImage *model, ag_image image,
                          ag_sampler sampler) {
    float places[PLACES][4] = {{0}};
    uint32_t seen[PLACES][4];
    choose_places(model, sampler, places);
    OK(ag_buffer_write(args[SHAPES + 3].as.buffer, 0, PLACES, places));
    args[SHAPES + 2] = ag_arg_sampler(sampler);
    launch_on(kernel, PLACES, args, SHAPES + 5, model, image);
    OK(ag_buffer_read(args[SHAPES + 4].as.buffer, 0, PLACES, seen));
    /* Texture units filter halves and normalised integers in less than a float's precision. */
    double tolerance = sampler.filter ? 1.0 / 48 : model->format.is_normalized ? 1e-6 : 0;
    /* PoCL gives 0 for an alpha that the image lacks. */
    size_t channels = pocl_version() && ag_type_lanes(model->format.pixel) < 4 ? 3 : 4;
    for (size_t i = 0; i < PLACES; i++) {
        double wanted[4];
        model_sample(model, sampler, places[i], wanted);
        for (size_t c = 0; c < channels; c++)
            cr_assert_leq(
                fabs(from_bits(model->format, seen[i][c]) - wanted[c]), tolerance,
                "shape %d of %s (%d), sampler %d %d %d, at %g %g %g, channel %zu: %g, not %g",
                model->shape, ag_type_name(model->format.pixel), model->format.is_normalized,
                sampler.filter, sampler.edge, sampler.is_normalized, places[i][0], places[i][1],
                places[i][2], c, from_bits(model->format, seen[i][c]), wanted[c]);
    }
}

static bool suits(const ModelImage *model, ag_sampler sampler) {
    if (model->shape == AG_IMAGE_1D_BUFFER)
        return !sampler.filter && !sampler.edge && !sampler.is_normalized;
    /* An old PoCL normalises an array's layer too. */
    if (pocl_version() && pocl_version() < 7 && model->shape >= AG_IMAGE_1D_ARRAY &&
        sampler.is_normalized)
        return false;
    return (sampler.is_normalized || sampler.edge <= AG_EDGE_BORDER) &&
           (!sampler.filter || format_reads_as(model->format) == AG_IMAGE_AS_FLOAT);
}

Test(images, every_shape_format_and_sampler_reads_as_the_specification_says) {
    ag_kernel kernel = image_kernel("sample");
    ag_arg args[SHAPES + 5] = {[SHAPES + 3] = ag_arg_buffer(zeros(floats.pixel, PLACES)),
                               ag_arg_buffer(zeros(AG_VECTOR(AG_U32, 4), PLACES))};
    size_t step = getenv("ANYGPU_TEST_SMALL") ? 7 : 1;
    add_blanks(args);
    for (size_t i = 0; i < (size_t)SHAPES * PIXEL_FORMAT_COUNT; i += step) {
        ModelImage model =
            model_random(AG_IMAGE_1D + i % SHAPES, pixel_format(i / SHAPES), 1 + random_below(9),
                         1 + random_below(6), 2 + random_below(3));
        ag_image image = model_upload(&model);
        for (unsigned bits = 0; bits < 16 && image.id; bits++) {
            ag_sampler sampler = {bits & 1, bits >> 2, bits & 2};
            if (suits(&model, sampler))
                check_samples(kernel, args, &model, image, sampler);
        }
        OK(ag_image_destroy(image));
    }
}

/* ---- Writing -------------------------------------------------------------------------------- */

/* Floats that every format holds exactly or saturates, and integers of every size. */
static uint32_t random_value(PixelFormat format) {
    if (format_reads_as(format) != AG_IMAGE_AS_FLOAT)
        return (uint32_t)((int32_t)random_word() >> random_below(32));
    float value = (float)random_below(769) / 256 - 1.5F;
    double most = ag_type_size(ag_type_scalar(format.pixel)) == 1 ? 255 : 65535;
    bool is_signed =
        ag_type_scalar(format.pixel) == AG_I8 || ag_type_scalar(format.pixel) == AG_I16;
    if (format.is_normalized)
        value = (float)(rint(value * (is_signed ? floor(most / 2) : most)) /
                        (is_signed ? floor(most / 2) : most));
    uint32_t bits;
    /* Drivers differ on whether -1 or the integer below it is the lowest. */
    memcpy(&bits, &(float){is_signed ? fmaxf(value, -1) : value}, sizeof bits);
    return bits;
}

Test(images, every_shape_and_format_is_written_with_saturation) {
    enum { WIDTH = 5, HEIGHT = 3, DEPTH = 2, MOST = WIDTH * HEIGHT * DEPTH };
    ag_kernel kernel = image_kernel("paint");
    ag_buffer values = zeros(AG_VECTOR(AG_U32, 4), MOST);
    ag_arg args[SHAPES + 5] = {
        [SHAPES + 2] = ag_arg_int(WIDTH), ag_arg_int(HEIGHT), ag_arg_buffer(values)};
    add_blanks(args);
    for (size_t i = 0; i < (size_t)SHAPES * PIXEL_FORMAT_COUNT; i++) {
        ModelImage model =
            model_random(AG_IMAGE_1D + i % SHAPES, pixel_format(i / SHAPES), WIDTH, HEIGHT, DEPTH);
        ag_image image = model_upload(&model);
        size_t count = model.size[0] * model.size[1] * model.size[2];
        uint32_t bits[MOST][4];
        if (!image.id)
            continue;
        for (size_t at = 0; at < count; at++) {
            double value[4];
            for (size_t c = 0; c < 4; c++)
                value[c] = from_bits(model.format, bits[at][c] = random_value(model.format));
            model_write(&model, at % WIDTH, at / WIDTH % HEIGHT, at / WIDTH / HEIGHT, value);
        }
        OK(ag_buffer_write(values, 0, count, bits));
        launch_on(kernel, count, args, COUNT_OF(args), &model, image);
        MATCHES(image, &model);
        OK(ag_image_destroy(image));
    }
}

/* ---- Launches ------------------------------------------------------------------------------- */

static ag_image row_of(const float values[4], ag_access access) {
    ag_image image;
    OK(ag_image_create(gpu, AG_IMAGE(AG_F32, ag_2d(4, 1), .access = access), values, &image));
    return image;
}

static void expect_row(ag_image image, const float wanted[4]) {
    float seen[4];
    OK(ag_image_read(image, seen));
    for (size_t i = 0; i < 4; i++)
        cr_assert_eq(seen[i], wanted[i], "pixel %zu is %g", i, seen[i]);
}

Test(images, halves_are_read_and_written_with_or_without_the_extension) {
    const uint16_t given[] = {0x3c00, 0x3555, 0xc100, 0x6800}; /* 1, 1/3, -2.5 and 2048 */
    uint16_t seen[4];
    ag_image in;
    ag_image out;
    require_images();
    OK(ag_image_create(gpu, AG_IMAGE(AG_VECTOR(AG_F16, 4), ag_2d(1, 1)), given, &in));
    OK(ag_image_create(gpu, AG_IMAGE(AG_VECTOR(AG_F16, 4), ag_2d(1, 1)), NULL, &out));
    ag_kernel k =
        kernel_from("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
                    "kernel void k(read_only image2d_t in, write_only image2d_t out) {\n"
                    "    write_imageh(out, (int2)(0), read_imageh(in, (int2)(0)).wzyx + 1.0h); }");
    OK(AG_LAUNCH(k, ag_items(1), in, out));
    OK(ag_image_read(out, seen));
    for (size_t c = 0; c < 4; c++)
        cr_assert_eq(seen[c], half_from_double(half_to_double(given[3 - c]) + 1), "channel %zu", c);
}

Test(images, a_read_write_one_changes_in_place) {
    require_images();
    if (!equal(device->backend, "cuda") && !is_rocm())
        cr_skip_test("only CUDA and ROCm are known to have read_write images");
    ag_image image = row_of((float[]){1, 4, 9, 16}, AG_READ_WRITE);
    ag_kernel k = kernel_from("kernel void k(read_write image2d_t both) {\n"
                              "    int2 at = (int2)(get_global_id(0), 0);\n"
                              "    write_imagef(both, at, 2 * read_imagef(both, at) + at.x); }");
    OK(AG_LAUNCH(k, ag_items(4), image));
    expect_row(image, (float[]){2, 9, 20, 35});
}

Test(images, a_graph_keeps_its_images_and_takes_other_samplers) {
    ag_kernel slope = image_kernel("slope");
    ag_image in = row_of((float[]){1, 4, 9, 16}, AG_READ_ONLY);
    ag_image out = row_of(NULL, AG_WRITE_ONLY);
    ag_graph graph;
    ag_grid grid = AG_GRID(.items = ag_2d(4, 1));
    OK(ag_graph_create(gpu, &graph, &grid.queue));
    OK(AG_LAUNCH(slope, grid, in, (ag_sampler){0}, out));
    OK(ag_graph_replay(graph, default_queue()));
    expect_row(out, (float[]){3, 8, 12, 7});
    OK(AG_SET_ARGS(graph, 0, in, ((ag_sampler){.edge = AG_EDGE_BORDER}), out));
    OK(ag_image_destroy(in));
    OK(ag_graph_replay(graph, default_queue()));
    expect_row(out, (float[]){4, 8, 12, 7});
}

Test(images, a_kernel_may_name_its_images_and_samplers_by_typedefs) {
    require_images();
    ag_kernel k = kernel_from(
        "typedef image2d_t In; typedef write_only image2d_t Out; typedef sampler_t How;\n"
        "kernel void k(In, How, Out);\n"
        "kernel void k(In in, const How how, Out out) { int x = get_global_id(0);\n"
        "    write_imagef(out, (int2)(x, 0), read_imagef(in, how, (float2)(x, 0.5f))); }");
    ag_image out = row_of(NULL, AG_WRITE_ONLY);
    OK(AG_LAUNCH(k, AG_GRID(.items = ag_1d(4)), row_of((float[]){2, 4, 8, 16}, AG_READ_ONLY),
                 ((ag_sampler){AG_FILTER_LINEAR, AG_EDGE_BORDER}), out));
    expect_row(out, (float[]){1, 3, 6, 12});
}

Test(images, a_sampler_may_be_spelled_out_in_a_call) {
    require_images();
    ag_kernel kernel = kernel_from(
        "#define SMOOTH CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR\n"
        "float at(read_only image2d_t in, int flags, sampler_t s) { return read_imagef(in, s, (float2)(1, .5f)).x + flags; }\n"
        "kernel void k(read_only image2d_t in, global float *out) {\n"
        "    constant sampler_t own = SMOOTH;\n"
        "    out[4] = read_imagef(in, own, (float2)(1.25f, .5f)).x;\n"
        "    out[0] = read_imagef(in, SMOOTH, (float2)(1, .5f)).x;\n"
        "    out[1] = read_imagef(in, (sampler_t)(CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST), (int2)(-1, 0)).x;\n"
        "    out[2] = at(in, 1, (SMOOTH));\n"
        "    out[3] = at(in, 0, CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT | CLK_FILTER_NEAREST);\n"
        "}");
    ag_image image;
    OK(ag_image_create(gpu, AG_IMAGE(AG_VECTOR(AG_F32, 4), ag_2d(2, 1)), (float[8]){2, [4] = 6},
                       &image));
    ag_buffer out = zeros(AG_F32, 5);
    OK(AG_LAUNCH(kernel, ag_items(1), image, out));
    HOLDS(out, float, 4, 0, 5, 2, 5);
}

Test(images, one_over_a_buffer_may_be_destroyed_while_a_launch_waits) {
    require_images();
    ag_kernel k = kernel_from("kernel void k(image1d_buffer_t in, global float *out) {\n"
                              "    *out = read_imagef(in, 2).x; }");
    ag_buffer under = buffer_of(AG_F32, 4, (float[]){1, 2, 3, 4});
    ag_buffer other = zeros(AG_F32, 4);
    ag_buffer out = zeros(AG_F32, 1);
    ag_image image;
    OK(ag_image_create(gpu, AG_IMAGE(AG_F32, ag_1d(4), .buffer = under), NULL, &image));
    OK(AG_LAUNCH(slow_kernel(), AG_GRID(.items = ag_1d(1)), zeros(AG_U32, 1), SLOW_STEPS));
    OK(AG_LAUNCH(k, AG_GRID(.items = ag_1d(1)), image, out));
    OK(ag_image_destroy(image));
    for (size_t i = 0; i < 16; i++) /* These take the place of what the driver has freed. */
        OK(ag_image_create(gpu, AG_IMAGE(AG_F32, ag_1d(4), .buffer = other), NULL, &image));
    HOLDS(out, float, 3);
}

Test(images, a_launch_names_an_image_that_does_not_suit) {
    ag_kernel slope = image_kernel("slope");
    ag_image in = row_of(NULL, AG_READ_ONLY);
    ag_image out = row_of(NULL, AG_WRITE_ONLY);
    ModelImage line = model_random(AG_IMAGE_1D, floats, 4, 1, 1);
    ModelImage integers = model_random(AG_IMAGE_2D, (PixelFormat){AG_VECTOR(AG_U8, 4)}, 4, 1, 1);
    const ag_grid grid = AG_GRID(.items = ag_2d(4, 1));
    const ag_sampler plain = {0};
    const ag_sampler wraps = {.edge = AG_EDGE_REPEAT};
    FAILS(AG_LAUNCH(slope, grid, model_upload(&line), plain, out), AG_ERROR_ARGUMENT,
          "slope: argument 1 'in'", "takes a 2D image, and this is a 1D image of f32x4");
    FAILS(AG_LAUNCH(slope, grid, model_upload(&integers), plain, out), AG_ERROR_ARGUMENT,
          "reads floats, and this is a 2D image of u8x4");
    FAILS(AG_LAUNCH(slope, grid, in, plain, model_upload(&integers)), AG_ERROR_ARGUMENT, "'out'",
          "writes floats");
    FAILS(AG_LAUNCH(slope, grid, out, plain, out), AG_ERROR_ARGUMENT, "'in'", "write-only");
    FAILS(AG_LAUNCH(slope, grid, in, plain, in), AG_ERROR_ARGUMENT, "'out'", "read-only");
    FAILS(AG_LAUNCH(slope, grid, in, wraps, out), AG_ERROR_ARGUMENT, "'left'", "normalised");
    FAILS(AG_LAUNCH(slope, grid, in, 0, out), AG_ERROR_ARGUMENT,
          "expects a sampler, got the number");
    FAILS(AG_LAUNCH(slope, grid, zeros(AG_F32, 4), plain, out), AG_ERROR_ARGUMENT,
          "expects an image, got a buffer of f32");
    OK(ag_image_destroy(in));
    FAILS(AG_LAUNCH(slope, grid, in, plain, out), AG_ERROR_HANDLE, "'in'", "stale");
}
