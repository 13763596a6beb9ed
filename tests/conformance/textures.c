/* CUDA C++'s texture and surface objects, natively and on OpenCL. */
#include "support/image_model.h"

#include <math.h>
#include <stdlib.h>

DEVICE_SUITE(textures);

static ag_program build(const char *const *instances) {
    ag_program program;
    OK(ag_program_build(gpu,
                        AG_PROGRAM(.path = "textures.cu", .instances = instances,
                                   .source = embedded_find(test_kernels, "textures.cu")),
                        &program));
    return program;
}

static ag_kernel kernel_in(ag_program program, const char *name) {
    ag_kernel kernel;
    OK(ag_kernel_get(program, name, &kernel));
    return kernel;
}

static ag_kernel plain_kernel(const char *name) {
    require_images();
    return kernel_in(build(NULL), name);
}

static uint64_t texture_of(ag_image image, ag_sampler sampler) {
    uint64_t texture;
    OK(ag_image_texture(image, sampler, &texture));
    return texture;
}

/* Its one row has those pixels. */
static ag_image small_image(ag_image_shape shape, ag_type pixel, size_t width, const void *pixels) {
    ModelImage model = model_random(shape, (PixelFormat){pixel}, width, 1, 1);
    memcpy(model.bytes, pixels, model.byte_count);
    ag_image image = model_upload(&model);
    if (!image.id)
        cr_skip_test("the device has no images of %s", ag_type_name(pixel));
    return image;
}

/* A simulator gets each format in only some of the shapes. */
static bool is_left_out(size_t format, ag_image_shape shape) {
    return getenv("ANYGPU_TEST_SMALL") && (format + shape) % 5;
}

static bool is_layer(ag_image_shape shape, int axis) {
    return (shape == AG_IMAGE_1D_ARRAY && axis == 1) || (shape == AG_IMAGE_2D_ARRAY && axis == 2);
}

/* ---- Textures ------------------------------------------------------------------------------- */

enum { PLACES = 64 };

/* Up to two images' lengths outside. A normalised one keeps clear of the pixels' edges, where a
 * rounding would decide. */
static float random_coordinate(const ModelImage *model, ag_sampler sampler, int axis) {
    size_t length = model->size[axis];
    if (is_layer(model->shape, axis))
        return (float)random_below(length);
    size_t reach = random_below(3) ? 1 : 2 * length;
    float at = (float)random_below(4 * (length + 2 * reach)) / 4 - (float)reach;
    if (model->shape == AG_IMAGE_1D_BUFFER)
        return floorf(at);
    return sampler.is_normalized ? (at + 0.125F) / (float)length : at;
}

static double channel_value(unsigned reads_as, uint32_t word) {
    float real;
    memcpy(&real, &word, sizeof real);
    return reads_as == AG_IMAGE_AS_FLOAT    ? (double)real
           : reads_as == AG_IMAGE_AS_SIGNED ? (double)(int32_t)word
                                            : (double)word;
}

static void check_samples(ag_kernel kernel, const ModelImage *model, ag_image image,
                          ag_sampler sampler) {
    float places[PLACES][4] = {0};
    uint32_t seen[PLACES][4];
    for (size_t i = 0; i < PLACES; i++)
        for (int axis = 0; axis < 3; axis++)
            places[i][axis] = random_coordinate(model, sampler, axis);
    ag_buffer in = buffer_of(AG_VECTOR(AG_F32, 4), PLACES, places);
    ag_buffer out = zeros(AG_VECTOR(AG_U32, 4), PLACES);
    OK(AG_LAUNCH(kernel, ag_groups(1, PLACES), texture_of(image, sampler), (int)model->shape, in,
                 out));
    OK(ag_buffer_read(out, 0, PLACES, seen));
    OK(ag_buffer_destroy(in));
    OK(ag_buffer_destroy(out));
    /* A card's weights have 8 bits, and neighbouring pixels differ by up to 4. In a volume, the
     * products of three weights no longer fit those bits. */
    double roundings = model->shape == AG_IMAGE_3D ? 3 : 1;
    double tolerance = sampler.filter == AG_FILTER_LINEAR ? roundings * 4 / 256 : 1e-6;
    for (size_t i = 0; i < PLACES; i++) {
        double wanted[4];
        model_sample(model, sampler, places[i], wanted);
        for (size_t c = 0; c < ag_type_lanes(model->format.pixel); c++) {
            double value = channel_value(format_reads_as(model->format), seen[i][c]);
            cr_assert(
                fabs(value - wanted[c]) <= tolerance,
                "shape %d of %s, filter %d, edge %d: (%g, %g, %g) gives %g in channel %zu, not %g",
                model->shape, ag_type_name(model->format.pixel), sampler.filter, sampler.edge,
                places[i][0], places[i][1], places[i][2], value, c, wanted[c]);
        }
    }
}

static void check_samplers(ag_kernel kernel, const ModelImage *model, ag_image image) {
    /* Outside of linear memory, tex1Dfetch gives what a border would. */
    if (model->shape == AG_IMAGE_1D_BUFFER) {
        check_samples(kernel, model, image, (ag_sampler){.edge = AG_EDGE_BORDER});
        return;
    }
    for (ag_filter filter = 0; filter <= (format_reads_as(model->format) == AG_IMAGE_AS_FLOAT);
         filter++)
        for (ag_edge edge = 0; edge <= AG_EDGE_MIRROR; edge++)
            for (int is_normalized = edge >= AG_EDGE_REPEAT; is_normalized < 2; is_normalized++)
                check_samples(kernel, model, image, (ag_sampler){filter, edge, is_normalized});
}

Test(textures, each_shape_format_and_sampler_gives_the_models_values) {
    static const char *const names[] = {"sample<float4>", "sample<int4>", "sample<uint4>", NULL};
    require_images();
    ag_program program = build(names);
    size_t checked = 0;
    random_seed(1);
    for (size_t f = 0; f < PIXEL_FORMAT_COUNT; f++) {
        unsigned reads_as = format_reads_as(pixel_format(f));
        ag_kernel kernel = kernel_in(program, names[__builtin_ctz(reads_as / AG_IMAGE_AS_FLOAT)]);
        for (ag_image_shape shape = AG_IMAGE_1D; shape <= AG_IMAGE_1D_BUFFER; shape++) {
            ModelImage model = model_random(shape, pixel_format(f), 2 + random_below(8),
                                            2 + random_below(4), 2 + random_below(3));
            ag_image image = is_left_out(f, shape) ? (ag_image){0} : model_upload(&model);
            if (!image.id)
                continue;
            check_samplers(kernel, &model, image);
            OK(ag_image_destroy(image));
            checked++;
        }
    }
    cr_assert(checked >= 10);
}

static uint64_t pixel_texture(ag_type channel, const void *pixel) {
    return texture_of(small_image(AG_IMAGE_2D, AG_VECTOR(channel, 4), 1, pixel), (ag_sampler){0});
}

Test(textures, each_element_type_gets_its_channels) {
    ag_kernel kernel = plain_kernel("each_type");
    const uint64_t typed[] = {pixel_texture(AG_I8, (int8_t[]){-1, 2, -128, 127}),
                              pixel_texture(AG_U8, (uint8_t[]){255, 2, 128, 4}),
                              pixel_texture(AG_I16, (int16_t[]){-300, 2, -32768, 32767}),
                              pixel_texture(AG_U16, (uint16_t[]){65535, 2, 32768, 4}),
                              pixel_texture(AG_I32, (int32_t[]){-70000, 2, INT32_MIN, 4}),
                              pixel_texture(AG_U32, (uint32_t[]){3U << 30, 2, 70000, 4}),
                              pixel_texture(AG_F32, (float[]){-0.5F, 2, 1e30F, 4})};
    ag_buffer out = zeros(AG_F32, 57);
    OK(AG_LAUNCH(kernel, ag_groups(1, 1), ag_arg_bytes(typed, sizeof typed), out));
#define WIDTHS(x, z, w) x, x, x, 2, x, 2, z, w
    HOLDS(out, float, WIDTHS(-1, -128, 127), WIDTHS(255, 128, 4), WIDTHS(-300, -32768, 32767),
          WIDTHS(65535, 32768, 4), WIDTHS(-70000, -0x1p31F, 4), WIDTHS(0x3p30F, 70000, 4),
          WIDTHS(-0.5F, 1e30F, 4), -1);
}

/* ---- Surfaces ------------------------------------------------------------------------------- */

/* OpenCL has the same float for a normalised channel's two lowest values. */
static ModelImage random_surface(ag_image_shape shape, PixelFormat format, size_t width) {
    ModelImage model = model_random(shape, format, width, 3, 2);
    ag_type channel = ag_type_scalar(format.pixel);
    size_t bytes = ag_type_size(channel);
    bool has_twins = format.is_normalized && (channel == AG_I8 || channel == AG_I16);
    for (size_t at = 0; at < model.byte_count && has_twins; at += bytes)
        model.bytes[at] |= model.bytes[at + bytes - 1] == 0x80;
    return model;
}

typedef struct Places {
    int32_t items[128][4];
    size_t count;
} Places;

/* Every pixel, and a frame around them. */
static Places places_around(const ModelImage *model) {
    Places places = {0};
    int frame[3];
    for (int axis = 0; axis < 3; axis++)
        frame[axis] = model->size[axis] > 1 && !is_layer(model->shape, axis);
    for (int z = -frame[2]; z < (int)model->size[2] + frame[2]; z++)
        for (int y = -frame[1]; y < (int)model->size[1] + frame[1]; y++)
            for (int x = -1; x <= (int)model->size[0]; x++)
                memcpy(places.items[places.count++], (int32_t[]){x, y, z, 0}, sizeof *places.items);
    return places;
}

/* Null outside the image. */
static unsigned char *pixel_at(const ModelImage *model, const int32_t at[4], bool clamps) {
    uint64_t nearest[3];
    for (int axis = 0; axis < 3; axis++) {
        nearest[axis] = (uint64_t)fmin(fmax(at[axis], 0), (double)model->size[axis] - 1);
        if (!clamps && nearest[axis] != (uint64_t)at[axis])
            return NULL;
    }
    return model_at(model, nearest[0], nearest[1], nearest[2]);
}

/* Has the kernel and the model read or write a pixel at each place. */
static void check_moves(ag_kernel kernel, ModelImage *model, ag_image image, const Places *places,
                        bool writes, bool clamps) {
    size_t bytes = ag_type_size(model->format.pixel);
    unsigned char *pixels = random_surface(AG_IMAGE_1D, model->format, places->count).bytes;
    ag_buffer in = buffer_of(AG_VECTOR(AG_I32, 4), places->count, places->items);
    ag_buffer moved = buffer_of(AG_U8, places->count * bytes, pixels);
    OK(AG_LAUNCH(kernel, ag_groups(places->count, 1), image, (int)model->shape, (int)writes,
                 (int)clamps, in, moved));
    for (size_t i = 0; i < places->count; i++) {
        unsigned char *pixel = pixel_at(model, places->items[i], clamps);
        if (!writes)
            memcpy(pixels + i * bytes, pixel ? pixel : (unsigned char[16]){0}, bytes);
        else if (pixel)
            memcpy(pixel, pixels + i * bytes, bytes);
    }
    MATCHES(image, model);
    unsigned char seen[sizeof places->items];
    OK(ag_buffer_read(moved, 0, places->count * bytes, seen));
    for (size_t i = 0; i < places->count * bytes; i++)
        cr_assert(seen[i] == pixels[i], "in shape %d of %s, byte %zu is %u and not %u",
                  model->shape, ag_type_name(model->format.pixel), i, seen[i], pixels[i]);
    OK(ag_buffer_destroy(in));
    OK(ag_buffer_destroy(moved));
}

static void check_surface(ag_kernel kernel, ModelImage *model, ag_image image) {
    Places places = places_around(model);
    check_moves(kernel, model, image, &places, false, false);
    check_moves(kernel, model, image, &places, false, true);
    check_moves(kernel, model, image, &places, true, false);
    /* Only two corners, since clamped writes would meet. */
    memcpy(places.items[1], places.items[places.count - 1], sizeof *places.items);
    places.count = 2;
    check_moves(kernel, model, image, &places, true, true);
}

Test(textures, surfaces_move_the_bytes_of_each_shape_and_format) {
    static const char *const names[] = {"move_pixels<unsigned char>", "move_pixels<char2>",
                                        "move_pixels<uchar4>",        "move_pixels<float2>",
                                        "move_pixels<longlong2>",     NULL};
    require_images();
    ag_program program = build(names);
    size_t checked = 0;
    random_seed(2);
    for (size_t f = 0; f < PIXEL_FORMAT_COUNT; f++) {
        ag_kernel kernel =
            kernel_in(program, names[__builtin_ctzll(ag_type_size(pixel_format(f).pixel))]);
        for (ag_image_shape shape = AG_IMAGE_1D; shape <= AG_IMAGE_2D_ARRAY; shape++) {
            ModelImage model = random_surface(shape, pixel_format(f), 4);
            ag_image image = is_left_out(f, shape) ? (ag_image){0} : model_upload(&model);
            if (!image.id)
                continue;
            check_surface(kernel, &model, image);
            OK(ag_image_destroy(image));
            checked++;
        }
    }
    cr_assert(checked >= 10);
}

Test(textures, a_surface_changes_in_place_as_any_type_of_its_size) {
    ag_kernel kernel = plain_kernel("negate_in_place");
    uint16_t pixels[5][4] = {{1, 2, 3, 4}, {1, 2, 3, 4}, {1, 2, 3, 4}, {1, 2, 3, 4}, {0, 0, 3, 4}};
    static const uint16_t wanted[5][4] = {{1, 2, 3, 0xfffc},
                                          {1, 2, 0xfffd, 0xfffb},
                                          {1, 2, 3, 0x8004},
                                          {0xffff, 0xfffd, 0xfffc, 0xfffb},
                                          {0, 0, 0xfffd, 0xfffb}};
    ag_image image = small_image(AG_IMAGE_1D, AG_VECTOR(AG_U16, 4), 5, pixels);
    OK(AG_LAUNCH(kernel, ag_groups(1, 1), image));
    OK(ag_image_read(image, pixels));
    cr_assert(!memcmp(pixels, wanted, sizeof wanted));
}

/* ---- Objects -------------------------------------------------------------------------------- */

static uint64_t numbered(int32_t number) {
    return texture_of(small_image(AG_IMAGE_1D, AG_VECTOR(AG_I32, 4), 1, (int32_t[4]){number}),
                      (ag_sampler){0});
}

Test(textures, an_object_keeps_its_image_on_every_way_through_a_kernel) {
    typedef struct Named {
        char tag;
        uint64_t texture;
    } Named;
    ag_kernel kernel = plain_kernel("ways");
    struct {
        float scale;
        Named front;
        uint64_t levels[3];
        Named rows[2][2];
        void *choices;
    } scene = {.front.texture = numbered(3),
               {numbered(4), numbered(5), numbered(6)},
               {{{0, numbered(7)}, {0, numbered(8)}}, {{0, numbered(9)}, {0, numbered(10)}}}};
    OK(ag_buffer_address(buffer_of(AG_I32, 3, (int32_t[]){0, 1, 2}), &scene.choices));
    uint64_t b = numbered(2);
    ag_buffer out = zeros(AG_I32, 23);
    OK(AG_LAUNCH(kernel, ag_groups(1, 1), numbered(1), b, b, 0, ag_arg_bytes(&scene, sizeof scene),
                 out));
    HOLDS(out, int32_t, 1, 2, 3, 6, 5, 9, 2, 1, 1, 8, 3, 456, 2, 21, 1, 5, 3, 4, 1, -2, -3, 2, 10);
}

static ag_status launch_checked(ag_kernel kernel, ag_image picture, ag_image volume, ag_image to) {
    ag_image table = small_image(AG_IMAGE_1D_BUFFER, AG_VECTOR(AG_U8, 4), 1, (uint8_t[4]){20});
    const uint64_t pair[] = {0, texture_of(picture, (ag_sampler){0}),
                             texture_of(table, (ag_sampler){0})};
    return AG_LAUNCH(kernel, ag_groups(1, 1), ag_arg_bytes(pair, sizeof pair), volume, to, table);
}

Test(textures, a_launch_checks_each_image_against_its_use) {
    ag_kernel kernel = plain_kernel("checked");
    ag_image picture = small_image(AG_IMAGE_2D, AG_VECTOR(AG_F32, 4), 1, (float[4]){0.5F});
    ag_image volume = small_image(AG_IMAGE_3D, AG_VECTOR(AG_I16, 4), 1, (int16_t[4]){300});
    ag_image to = small_image(AG_IMAGE_2D, AG_VECTOR(AG_U8, 4), 1, (uint8_t[4]){0});
    float sum = 0;
    OK(launch_checked(kernel, picture, volume, to));
    OK(ag_image_read(to, &sum));
    cr_assert(sum == 320.5F);
    FAILS(launch_checked(kernel, to, volume, to), AG_ERROR_ARGUMENT, "'pair'", "reads floats");
    FAILS(launch_checked(kernel, picture, picture, to), AG_ERROR_ARGUMENT, "'volume'", "3D");
    FAILS(launch_checked(kernel, picture, volume, picture), AG_ERROR_ARGUMENT, "'to'",
          "pixels of 4 bytes");
}

Test(textures, a_device_without_images_refuses_only_the_kernels_that_need_them) {
    ag_program program = build(NULL);
    ag_buffer out = zeros(AG_I32, 1);
    OK(AG_LAUNCH(kernel_in(program, "is_null"), ag_groups(1, 1), 0, out));
    HOLDS(out, int32_t, 1);
    if (!device->max_image_2d[0])
        FAILS(ag_kernel_get(program, "ways", &(ag_kernel){0}), AG_ERROR_BUILD,
              "textures.cu:", "has no images");
}
