/* The stand-in's arrays, textures and surfaces. An object's number is its record's address. */
#include "standin_parts.h"

struct CUarray_st {
    CUDA_ARRAY3D_DESCRIPTOR desc;
    size_t row_bytes, rows, planes;
    char bytes[];
};

static size_t pixel_bytes(CUarray_format format, unsigned channels) {
    size_t size = format == CU_AD_FORMAT_UNSIGNED_INT8 || format == CU_AD_FORMAT_SIGNED_INT8 ? 1
                  : format == CU_AD_FORMAT_UNSIGNED_INT16 || format == CU_AD_FORMAT_SIGNED_INT16 ||
                          format == CU_AD_FORMAT_HALF
                      ? 2
                      : 4;
    return size * channels;
}

CUresult cuArray3DCreate_v2(CUarray *array, const CUDA_ARRAY3D_DESCRIPTOR *desc) {
    bool is_layered = desc->Flags & CUDA_ARRAY3D_LAYERED;
    if (!desc->Width || (is_layered ? !desc->Depth : desc->Depth && !desc->Height))
        return CUDA_ERROR_INVALID_VALUE;
    const struct CUarray_st shape = {
        *desc, desc->Width * pixel_bytes(desc->Format, desc->NumChannels),
        desc->Height ? desc->Height : 1, desc->Depth ? desc->Depth : 1};
    CUresult result =
        create(__func__, sizeof shape + shape.row_bytes * shape.rows * shape.planes, array);
    if (!result)
        **array = shape;
    return result;
}

CUresult cuArrayDestroy(CUarray array) {
    return destroy(__func__, array);
}

/* Rewrites one end as device memory. False if the box leaves the array. */
static bool flatten(CUarray array, const size_t origin[3], const CUDA_MEMCPY3D *box,
                    CUdeviceptr *start, size_t *pitch, size_t *height) {
    *pitch = array->row_bytes;
    *height = array->rows;
    *start = (uintptr_t)array->bytes + (origin[2] * *height + origin[1]) * *pitch + origin[0];
    return origin[0] + box->WidthInBytes <= *pitch && origin[1] + box->Height <= *height &&
           origin[2] + box->Depth <= array->planes;
}

bool flatten_arrays(CUDA_MEMCPY3D *c) {
    return (c->srcMemoryType != CU_MEMORYTYPE_ARRAY ||
            flatten(c->srcArray, (size_t[]){c->srcXInBytes, c->srcY, c->srcZ}, c, &c->srcDevice,
                    &c->srcPitch, &c->srcHeight)) &&
           (c->dstMemoryType != CU_MEMORYTYPE_ARRAY ||
            flatten(c->dstArray, (size_t[]){c->dstXInBytes, c->dstY, c->dstZ}, c, &c->dstDevice,
                    &c->dstPitch, &c->dstHeight));
}

CUresult cuTexObjectCreate(CUtexObject *texture, const CUDA_RESOURCE_DESC *resource,
                           const CUDA_TEXTURE_DESC *desc, const CUDA_RESOURCE_VIEW_DESC *view) {
    bool is_linear = desc->filterMode == CU_TR_FILTER_MODE_LINEAR;
    if (view || (is_linear && desc->flags & CU_TRSF_READ_AS_INTEGER))
        return CUDA_ERROR_INVALID_VALUE;
    StandinTexture *made = NULL;
    CUresult result = create(__func__, sizeof *made, &made);
    if (!result)
        *made = (StandinTexture){resource->resType, desc->addressMode[0], desc->addressMode[1],
                                 desc->flags, is_linear};
    *texture = (uintptr_t)made;
    return result;
}

CUresult cuTexObjectDestroy(CUtexObject texture) {
    return destroy(__func__, (void *)(uintptr_t)texture);
}

CUresult cuSurfObjectCreate(CUsurfObject *surface, const CUDA_RESOURCE_DESC *resource) {
    if (resource->resType != CU_RESOURCE_TYPE_ARRAY ||
        !(resource->res.array.hArray->desc.Flags & CUDA_ARRAY3D_SURFACE_LDST))
        return CUDA_ERROR_INVALID_VALUE;
    return create(__func__, 1, surface);
}

CUresult cuSurfObjectDestroy(CUsurfObject surface) {
    return destroy(__func__, (void *)(uintptr_t)surface);
}
