/* Images, samplers and textures. Include <anygpu/anygpu.h> instead of this file. Since 1.1.
 *
 * Sizes, positions and strides are in pixels. An array's layers are its last axis: the rows of an
 * array of 1D images, and the planes of an array of 2D ones. */
#ifndef ANYGPU_IMAGES_H
#define ANYGPU_IMAGES_H

#include "anygpu.h"

typedef enum ag_image_shape {
    AG_IMAGE_1D = 1,
    AG_IMAGE_2D = 2, /* with its own memory, or over a buffer */
    AG_IMAGE_3D = 3,
    AG_IMAGE_1D_ARRAY = 4,
    AG_IMAGE_2D_ARRAY = 5,
    AG_IMAGE_1D_BUFFER = 6 /* image1d_buffer_t, and what tex1Dfetch reads */
} ag_image_shape;

/* What kernels may do with an image. Copies may always do both. */
typedef enum ag_access { AG_READ_WRITE = 0, AG_READ_ONLY = 1, AG_WRITE_ONLY = 2 } ag_access;

typedef struct ag_image_desc {
    size_t struct_size;
    /* An integer of 8, 16 or 32 bits, f16 or f32; or a vector of 2 or 4 of them. */
    ag_type pixel;
    ag_size size;       /* width, height and depth; an array has one more length, for its layers */
    bool is_array;      /* of 1D or 2D images */
    bool is_normalized; /* kernels see 8- and 16-bit integers as floats up to 1 */
    ag_access access;
    /* A 1D or 2D image may lie over a buffer of its pixels, of their channels or of bytes. It
     * shares that memory and keeps it alive. ag_device_info has the alignments. */
    ag_buffer buffer;
    uint64_t row; /* in that buffer, from one row's start to the next; 0 for no gap */
} ag_image_desc;

typedef struct ag_image_info {
    size_t struct_size;
    ag_image_shape shape;
    ag_type pixel;
    ag_size size; /* with lengths of 1 past its `dims` */
    bool is_normalized;
    ag_access access;
} ag_image_info;

/* Copies `data`, whose rows have no gaps, before it returns. With null data the contents are
 * undefined, or the buffer's. AG_ERROR_UNSUPPORTED if the device has no such image. */
AG_API ag_status ag_image_create(ag_context context, const ag_image_desc *desc, const void *data,
                                 ag_image *image);

AG_API ag_status ag_image_destroy(ag_image image);

/* The info lasts as long as the image. */
AG_API ag_status ag_image_inspect(ag_image image, const ag_image_info **info);

/* The whole image, with no gaps in `host`. These block until the default queue has done it. */
AG_API ag_status ag_image_read(ag_image image, void *host);
AG_API ag_status ag_image_write(ag_image image, const void *host);

/* ---- On queues and in graphs ---------------------------------------------------------------- */

/* A box of an image's pixels. With no size it reaches the image's far corner, so zeros mean all. */
typedef struct ag_region {
    uint64_t origin[3];
    ag_size size;
} ag_region;

/* These two borrow `host` as ag_queue_read does. */
AG_API ag_status ag_queue_read_image(ag_queue queue, ag_image image, ag_region region, void *host,
                                     ag_strides in_host);
AG_API ag_status ag_queue_write_image(ag_queue queue, ag_image image, ag_region region,
                                      const void *host, ag_strides in_host);

/* Repeats one pixel, given as it is stored and copied at the call. Doesn't wait. */
AG_API ag_status ag_queue_fill_image(ag_queue queue, ag_image image, ag_region region,
                                     const void *pixel);

/* Copies between images of one pixel type and any shapes. The regions may overlap. A region with
 * no size takes the other's. Doesn't wait. */
AG_API ag_status ag_queue_copy_image(ag_queue queue, ag_image to, ag_region in_to, ag_image from,
                                     ag_region in_from);

/* The buffer holds the image's pixels, their channels or bytes. These two don't wait. */
AG_API ag_status ag_queue_copy_to_image(ag_queue queue, ag_image to, ag_region region,
                                        ag_buffer from, ag_strides in_from);
AG_API ag_status ag_queue_copy_from_image(ag_queue queue, ag_buffer to, ag_strides in_to,
                                          ag_image from, ag_region region);

/* ---- Samplers ------------------------------------------------------------------------------- */

typedef enum ag_filter { AG_FILTER_NEAREST = 0, AG_FILTER_LINEAR = 1 } ag_filter;

/* What lies beyond an image's edges. The last two need normalised coordinates. */
typedef enum ag_edge {
    AG_EDGE_CLAMP = 0,  /* the edge's pixels: CLK_ADDRESS_CLAMP_TO_EDGE, cudaAddressModeClamp */
    AG_EDGE_BORDER = 1, /* zeros: CLK_ADDRESS_CLAMP, cudaAddressModeBorder */
    AG_EDGE_REPEAT = 2,
    AG_EDGE_MIRROR = 3
} ag_edge;

/* A plain value, which needs no creating. A linear filter needs pixels that read as floats. */
typedef struct ag_sampler {
    ag_filter filter;
    ag_edge edge;
    bool is_normalized; /* coordinates run from 0 to 1 */
} ag_sampler;

/* ---- CUDA C++'s objects --------------------------------------------------------------------- */
/* Each is a number that is valid as long as the image is. A kernel takes it as a parameter, or as a
 * field of a by-value struct. For a parameter the image itself will do, with a zeroed sampler. */

/* A cudaTextureObject_t. */
AG_API ag_status ag_image_texture(ag_image image, ag_sampler sampler, uint64_t *texture);

/* A cudaSurfaceObject_t. An image over a buffer has none. */
AG_API ag_status ag_image_surface(ag_image image, uint64_t *surface);

/* ---- What a kernel does with an image ------------------------------------------------------- */

/* The flags of ag_param_info's image_uses. */
enum {
    AG_IMAGE_IS_READ = 1,
    AG_IMAGE_IS_WRITTEN = 2,
    /* How the kernel reads or writes it; none of them if that isn't known. */
    AG_IMAGE_AS_FLOAT = 4,
    AG_IMAGE_AS_SIGNED = 8,
    AG_IMAGE_AS_UNSIGNED = 16,
    /* The parameter is an AG_PARAM_VALUE of u64, which holds such an object. */
    AG_IMAGE_IS_TEXTURE = 32,
    AG_IMAGE_IS_SURFACE = 64,
    /* How many channels the kernel reads from a texture; none of them if that isn't known. */
    AG_IMAGE_AS_1_CHANNEL = 128,
    AG_IMAGE_AS_2_CHANNELS = 256,
    AG_IMAGE_AS_4_CHANNELS = 512
};

#endif
