/* Images, as CUDA arrays or over linear memory, with their texture and surface objects. */
#include "cuda/plugin.h"

#include <inttypes.h>
#include <stdlib.h>

struct ag_plugin_image {
    ag_plugin_context *context;
    const ag_image_info *info;
    CUDA_RESOURCE_DESC resource;
    CUarray array; /* null over a buffer */
    bool reads_integers;
    CUsurfObject surface;
    CUtexObject textures[AG_PLUGIN_SAMPLERS];
    size_t texture_count;
};

/* 0 for what is no integer. */
static CUarray_format integer_format(ag_type channel) {
    return channel == AG_U8    ? CU_AD_FORMAT_UNSIGNED_INT8
           : channel == AG_U16 ? CU_AD_FORMAT_UNSIGNED_INT16
           : channel == AG_U32 ? CU_AD_FORMAT_UNSIGNED_INT32
           : channel == AG_I8  ? CU_AD_FORMAT_SIGNED_INT8
           : channel == AG_I16 ? CU_AD_FORMAT_SIGNED_INT16
           : channel == AG_I32 ? CU_AD_FORMAT_SIGNED_INT32
                               : 0;
}

static CUarray_format format_of(ag_type channel) {
    return channel == AG_F16   ? CU_AD_FORMAT_HALF
           : channel == AG_F32 ? CU_AD_FORMAT_FLOAT
                               : integer_format(channel);
}

void cuda_image_destroy(ag_plugin_image *image) {
    (void)IN_CONTEXT(image->context, cuCtxSynchronize());
    for (size_t i = 0; i < image->texture_count; i++)
        (void)IN_CONTEXT(image->context, cuTexObjectDestroy(image->textures[i]));
    if (image->surface)
        (void)IN_CONTEXT(image->context, cuSurfObjectDestroy(image->surface));
    if (image->array)
        (void)IN_CONTEXT(image->context, cuArrayDestroy(image->array));
    free(image);
}

static ag_status lay_over(ag_plugin_image *image, const ag_plugin_image_desc *desc) {
    const uint64_t *length = desc->info->size.length;
    CUDA_RESOURCE_DESC *resource = &image->resource;
    if (desc->info->shape == AG_IMAGE_1D_BUFFER) {
        resource->resType = CU_RESOURCE_TYPE_LINEAR;
        resource->res.linear = (CudaLinear){address_of(desc->place), format_of(desc->channel),
                                            desc->channels, length[0] * desc->pixel_bytes};
        return AG_OK;
    }
    int multiple = 1;
    driver.cuDeviceGetAttribute(&multiple, CU_DEVICE_ATTRIBUTE_TEXTURE_PITCH_ALIGNMENT,
                                image->context->device);
    if (desc->row_pitch % (uint64_t)multiple)
        return host->fail(AG_ERROR_UNSUPPORTED,
                          "its rows must be a multiple of %d bytes apart, and are %" PRIu64,
                          multiple, desc->row_pitch);
    resource->resType = CU_RESOURCE_TYPE_PITCH2D;
    resource->res.pitch2D = (CudaPitch2D){
        address_of(desc->place), format_of(desc->channel), desc->channels, length[0], length[1],
        desc->row_pitch};
    return AG_OK;
}

/* A length of 0 is an axis that the array lacks. Layers are always its depth. */
static CUDA_ARRAY3D_DESCRIPTOR describe_array(const ag_plugin_image_desc *desc) {
    const uint64_t *length = desc->info->size.length;
    CUDA_ARRAY3D_DESCRIPTOR array = {length[0], .Format = format_of(desc->channel), desc->channels};
    switch (desc->info->shape) {
    case AG_IMAGE_1D_ARRAY:
        array.Depth = length[1];
        array.Flags = CUDA_ARRAY3D_LAYERED;
        break;
    case AG_IMAGE_2D_ARRAY: array.Flags = CUDA_ARRAY3D_LAYERED; /* fall through */
    case AG_IMAGE_3D: array.Depth = length[2];                  /* fall through */
    case AG_IMAGE_2D: array.Height = length[1]; break;
    default: break;
    }
    if (desc->info->access != AG_READ_ONLY)
        array.Flags |= CUDA_ARRAY3D_SURFACE_LDST;
    return array;
}

static ag_status allocate(ag_plugin_image *image, const ag_plugin_image_desc *desc) {
    const CUDA_ARRAY3D_DESCRIPTOR array = describe_array(desc);
    ag_status status = CHECKED(image->context, cuArray3DCreate_v2, &image->array, &array);
    image->resource.resType = CU_RESOURCE_TYPE_ARRAY;
    image->resource.res.array.hArray = image->array;
    return status || !(array.Flags & CUDA_ARRAY3D_SURFACE_LDST)
               ? status
               : CHECKED(image->context, cuSurfObjectCreate, &image->surface, &image->resource);
}

ag_status cuda_image_create(ag_plugin_context *context, const ag_plugin_image_desc *desc,
                            ag_plugin_image **image, uint64_t *argument) {
    ag_plugin_image *fresh = calloc(1, sizeof *fresh);
    if (!fresh)
        return cuda_fail_memory();
    fresh->context = context;
    fresh->info = desc->info;
    fresh->reads_integers = integer_format(desc->channel) && !desc->info->is_normalized;
    ag_status status = desc->place.memory ? lay_over(fresh, desc) : allocate(fresh, desc);
    if (status) {
        cuda_image_destroy(fresh);
        return status;
    }
    *argument = fresh->surface;
    *image = fresh;
    return AG_OK;
}

ag_status cuda_sampler_create(ag_plugin_context *context, ag_plugin_image *image,
                              ag_sampler sampler, uint64_t *argument) {
    static const CUaddress_mode modes[] = {CU_TR_ADDRESS_MODE_CLAMP, CU_TR_ADDRESS_MODE_BORDER,
                                           CU_TR_ADDRESS_MODE_WRAP, CU_TR_ADDRESS_MODE_MIRROR};
    CUaddress_mode mode = modes[sampler.edge];
    /* The card takes a line for a plane of one row, and would blend in a border above it. */
    bool is_line = image->info->shape == AG_IMAGE_1D || image->info->shape == AG_IMAGE_1D_ARRAY;
    CUaddress_mode down = is_line ? CU_TR_ADDRESS_MODE_CLAMP : mode;
    CUaddress_mode deep = image->info->shape == AG_IMAGE_3D ? mode : CU_TR_ADDRESS_MODE_CLAMP;
    const CUDA_TEXTURE_DESC desc = {
        {mode, down, deep},
        sampler.filter == AG_FILTER_LINEAR ? CU_TR_FILTER_MODE_LINEAR : CU_TR_FILTER_MODE_POINT,
        (image->reads_integers ? CU_TRSF_READ_AS_INTEGER : 0U) |
            (sampler.is_normalized ? CU_TRSF_NORMALIZED_COORDINATES : 0U)};
    CUtexObject *texture = &image->textures[image->texture_count];
    ag_status status = CHECKED(context, cuTexObjectCreate, texture, &image->resource, &desc, NULL);
    image->texture_count += !status;
    *argument = *texture;
    return status;
}

void cuda_aim_at_images(const ag_plugin_command *command, CUDA_MEMCPY3D *copy) {
    const ag_plugin_corner *from = &command->from_image;
    const ag_plugin_corner *to = &command->to_image;
    /* The layers of 1D images are the core's rows, and CUDA's planes. */
    bool rows_are_planes = (from->image ? from : to)->image->info->shape == AG_IMAGE_1D_ARRAY;
    size_t y = rows_are_planes ? 2 : 1;
    size_t z = rows_are_planes ? 1 : 2;
    copy->Height = command->size[y];
    copy->Depth = command->size[z];
    if (rows_are_planes)
        copy->srcHeight = copy->dstHeight = 1;
    if (from->image) {
        copy->srcMemoryType = CU_MEMORYTYPE_ARRAY;
        copy->srcArray = from->image->array;
        copy->srcXInBytes = from->origin[0];
        copy->srcY = from->origin[y];
        copy->srcZ = from->origin[z];
    }
    if (to->image) {
        copy->dstMemoryType = CU_MEMORYTYPE_ARRAY;
        copy->dstArray = to->image->array;
        copy->dstXInBytes = to->origin[0];
        copy->dstY = to->origin[y];
        copy->dstZ = to->origin[z];
    }
}
