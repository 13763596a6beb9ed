/* What the front ends and the core agree on about images. */
#ifndef LANG_IMAGES_H
#define LANG_IMAGES_H

#include <anygpu/plugin.h>

/* An image that a kernel takes: an image parameter of OpenCL C, or a texture or surface object of
 * CUDA C++, which may be a field of a by-value struct. A launch checks the image against it. */
typedef struct ImageUse {
    size_t parameter;
    uint64_t offset;      /* of the object in a struct, else 0 */
    unsigned shapes;      /* 1 << ag_image_shape for each that suits; 0 if any does */
    unsigned flags;       /* as ag_param_info's image_uses */
    unsigned pixel_bytes; /* that the kernel takes a surface's pixels to have; 0 if unknown */
} ImageUse;

/* OpenCL's CLK_ constants, which a sampler_t holds on CUDA. */
enum {
    SAMPLER_NORMALIZED = 1,
    SAMPLER_CLAMP_TO_EDGE = 2,
    SAMPLER_CLAMP = 4,
    SAMPLER_REPEAT = 6,
    SAMPLER_MIRRORED_REPEAT = 8,
    SAMPLER_NEAREST = 0x10,
    SAMPLER_LINEAR = 0x20
};

/* CUDA ties a sampler to its image, so an image has a texture object for each sampler there is. */
enum { SAMPLER_COUNT = AG_PLUGIN_SAMPLERS };

static inline unsigned sampler_index(ag_sampler sampler) {
    return (sampler.filter == AG_FILTER_LINEAR ? 6U : 0U) + (sampler.is_normalized ? 2U : 0U) +
           sampler.edge;
}

/* How an image's pixels are stored. */
typedef struct HiddenFormat {
    uint32_t channel_type; /* OpenCL's, such as 0x10D2 for CLK_UNORM_INT8 */
    uint32_t channels;     /* 1, 2 or 4 */
} HiddenFormat;

/* Goes with a surface of CUDA C on OpenCL, as a uint4. Asking an image for its size is slow there.
 */
typedef struct HiddenSurface {
    uint32_t size[3]; /* as in ag_image_info */
    uint32_t format;  /* the count of channels, above the 16 bits of their type */
} HiddenSurface;

/* What an image parameter of OpenCL C is on CUDA. */
typedef struct HiddenImage {
    /* By sampler_index. For pixels that read as integers, the linear ones are nearest too. Those
     * of an AG_IMAGE_1D_BUFFER are all one, for tex1Dfetch. */
    uint64_t textures[SAMPLER_COUNT];
    uint64_t surface;   /* 0 for an image over a buffer, and for one that is AG_READ_ONLY */
    uint64_t address;   /* of the first pixel of an image over a buffer, else 0 */
    uint32_t size[3];   /* as in ag_image_info: an array's layers are its last axis */
    uint32_t row_bytes; /* over a buffer */
    HiddenFormat format;
} HiddenImage;

#endif
