/* What a launch hands the CUDA driver for images, samplers and objects. */
#include "lang/images.h"
#include "cuda/api.h"
#include "support/image_model.h"

static void close_and_count(void) {
    close_device();
    cr_assert_eq(standin()->live, 0);
}

TestSuite(image_arguments, .init = open_standin, .fini = close_and_count);

static const void *parameter(size_t index) {
    return standin()->launches[standin()->launch_count - 1].values[index];
}

static StandinTexture texture_at(const void *number) {
    const StandinTexture *texture;
    memcpy(&texture, number, sizeof(void *));
    return *texture;
}

static ag_image image_of(ag_image_shape shape, ag_type pixel, bool is_normalized) {
    ModelImage model = model_random(shape, (PixelFormat){pixel, is_normalized}, 5, 3, 2);
    return model_upload(&model);
}

Test(image_arguments, opencl_c_gets_a_texture_for_each_sampler) {
    static const unsigned modes[] = {CU_TR_ADDRESS_MODE_CLAMP, CU_TR_ADDRESS_MODE_BORDER,
                                     CU_TR_ADDRESS_MODE_WRAP, CU_TR_ADDRESS_MODE_MIRROR};
    ag_kernel k =
        kernel_from("kernel void k(image2d_array_t a, image1d_buffer_t b, sampler_t s) {}");
    const ag_sampler smooth = {AG_FILTER_LINEAR, AG_EDGE_MIRROR, true};
    OK(AG_LAUNCH(k, ag_items(1), image_of(AG_IMAGE_2D_ARRAY, AG_VECTOR(AG_I16, 2), true),
                 image_of(AG_IMAGE_1D_BUFFER, AG_U8, false), smooth));
    const HiddenImage *layers = parameter(0);
    const HiddenImage *run = parameter(1);
    cr_assert_arr_eq(layers->size, ((uint32_t[]){5, 3, 2}), sizeof layers->size);
    cr_assert(layers->format.channel_type == 0x10D1 && layers->format.channels == 2);
    cr_assert(layers->surface && !layers->address && !run->surface && run->address);
    cr_assert_eq(*(const uint32_t *)parameter(2), 0x29);
    for (unsigned i = 0; i < SAMPLER_COUNT; i++) {
        StandinTexture texture = texture_at(&layers->textures[i]);
        bool is_normalized = i % 6 >= 2;
        cr_assert_eq(texture.is_linear, i >= 6);
        cr_assert_eq(texture.address_mode, modes[is_normalized ? i % 6 - 2 : i % 6]);
        cr_assert_eq(texture.flags, is_normalized ? CU_TRSF_NORMALIZED_COORDINATES : 0);
        texture = texture_at(&run->textures[i]);
        cr_assert(texture.resource_type == CU_RESOURCE_TYPE_LINEAR &&
                  texture.flags == CU_TRSF_READ_AS_INTEGER);
    }
}

Test(image_arguments, a_line_has_no_border_above_and_below) {
    ag_kernel k = kernel_from("kernel void k(image1d_t a, image1d_array_t b, image2d_t c) {}");
    OK(AG_LAUNCH(k, ag_items(1), image_of(AG_IMAGE_1D, AG_F32, false),
                 image_of(AG_IMAGE_1D_ARRAY, AG_F32, false), image_of(AG_IMAGE_2D, AG_F32, false)));
    unsigned index = sampler_index((ag_sampler){AG_FILTER_LINEAR, AG_EDGE_BORDER});
    for (size_t i = 0; i < 3; i++) {
        StandinTexture texture = texture_at(&((const HiddenImage *)parameter(i))->textures[index]);
        cr_assert_eq(texture.address_mode, CU_TR_ADDRESS_MODE_BORDER);
        cr_assert_eq(texture.address_mode_down,
                     i < 2 ? CU_TR_ADDRESS_MODE_CLAMP : CU_TR_ADDRESS_MODE_BORDER);
    }
}

Test(image_arguments, cuda_cpp_takes_our_objects_checked_and_the_applications_unchecked) {
    ag_kernel k = kernel_from("__global__ void k(cudaTextureObject_t t, cudaSurfaceObject_t s) {"
                              "  surf2Dwrite(tex2D<float>(t, 0, 0), s, 0, 0); }");
    ag_image floats = image_of(AG_IMAGE_2D, AG_F32, false);
    uint64_t texture;
    uint64_t surface;
    OK(ag_image_surface(floats, &surface));
    OK(AG_LAUNCH(k, ag_items(1), floats, floats));
    cr_assert_eq(texture_at(parameter(0)).address_mode, CU_TR_ADDRESS_MODE_CLAMP);
    cr_assert_eq(*(const uint64_t *)parameter(1), surface);
    OK(AG_LAUNCH(k, ag_items(1), 77, surface));
    cr_assert_eq(*(const uint64_t *)parameter(0), 77);
    OK(ag_image_texture(image_of(AG_IMAGE_3D, AG_F32, false), (ag_sampler){0}, &texture));
    FAILS(AG_LAUNCH(k, ag_items(1), texture, surface), AG_ERROR_ARGUMENT, "'t'", "a 3D image");
}

Test(image_arguments, a_failed_texture_leaves_nothing_behind) {
    int live = standin()->live;
    standin()->failing = "cuTexObjectCreate";
    standin()->failure = CUDA_ERROR_OUT_OF_MEMORY;
    FAILS(ag_image_create(gpu, AG_IMAGE(AG_F32, ag_2d(4, 3)), NULL, &(ag_image){0}),
          AG_ERROR_MEMORY, "can't make a 2D image of f32, 4 by 3");
    cr_assert_eq(standin()->live, live);
}
