/* Images and samplers. */
#include "base/numbers.h"
#include "opencl/plugin.h"

#include <inttypes.h>
#include <stdlib.h>

/* Queries of cl_khr_image2d_from_buffer, which OpenCL 1.2's headers lack. Both count pixels. */
enum { IMAGE_PITCH_ALIGNMENT = 0x104A, IMAGE_BASE_ADDRESS_ALIGNMENT = 0x104B };

enum { LARGEST_PIXEL_BYTES = 16 };

struct ag_plugin_image {
    const OpenClApi *cl;
    const ag_image_info *info;
    size_t pixel_bytes;
    const ag_plugin_context *context;
    cl_image_format format;
    cl_mem image;
    cl_mem window; /* the sub-buffer that it lies over, or null */
};

void opencl_describe_images(const FoundDevice *id, ag_device_info *info) {
    if (!id->cl->clCreateImage || !device_number(id, CL_DEVICE_IMAGE_SUPPORT))
        return;
    info->max_image_2d[0] = device_number(id, CL_DEVICE_IMAGE2D_MAX_WIDTH);
    info->max_image_2d[1] = device_number(id, CL_DEVICE_IMAGE2D_MAX_HEIGHT);
    for (cl_device_info axis = 0; axis < 3; axis++)
        info->max_image_3d[axis] = device_number(id, CL_DEVICE_IMAGE3D_MAX_WIDTH + axis);
    info->max_image_layers = device_number(id, CL_DEVICE_IMAGE_MAX_ARRAY_SIZE);
    /* Kernels index it with an int. */
    info->max_image_1d_buffer =
        smaller(device_number(id, CL_DEVICE_IMAGE_MAX_BUFFER_SIZE), INT32_MAX);
    info->image_row_pixels = device_number(id, IMAGE_PITCH_ALIGNMENT);
    info->image_start_bytes =
        larger(device_number(id, CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8,
               larger(1, device_number(id, IMAGE_BASE_ADDRESS_ALIGNMENT)) * LARGEST_PIXEL_BYTES);
}

/* ---- Making --------------------------------------------------------------------------------- */

void opencl_image_destroy(ag_plugin_image *image) {
    if (image->image)
        image->cl->clReleaseMemObject(image->image);
    if (image->window)
        image->cl->clReleaseMemObject(image->window);
    free(image);
}

static cl_image_desc describe(const ag_image_info *info) {
    static const cl_mem_object_type types[] = {[AG_IMAGE_1D] = CL_MEM_OBJECT_IMAGE1D,
                                               [AG_IMAGE_2D] = CL_MEM_OBJECT_IMAGE2D,
                                               [AG_IMAGE_3D] = CL_MEM_OBJECT_IMAGE3D,
                                               [AG_IMAGE_1D_ARRAY] = CL_MEM_OBJECT_IMAGE1D_ARRAY,
                                               [AG_IMAGE_2D_ARRAY] = CL_MEM_OBJECT_IMAGE2D_ARRAY,
                                               [AG_IMAGE_1D_BUFFER] = CL_MEM_OBJECT_IMAGE1D_BUFFER};
    const uint64_t *length = info->size.length;
    cl_image_desc desc = {types[info->shape], length[0]};
    if (info->shape == AG_IMAGE_1D_ARRAY)
        desc.image_array_size = length[1];
    else if (info->shape != AG_IMAGE_1D && info->shape != AG_IMAGE_1D_BUFFER)
        desc.image_height = length[1];
    if (info->shape == AG_IMAGE_2D_ARRAY)
        desc.image_array_size = length[2];
    else if (info->shape == AG_IMAGE_3D)
        desc.image_depth = length[2];
    return desc;
}

static ag_status lay_over(ag_plugin_image *image, const ag_plugin_image_desc *desc,
                          cl_image_desc *native) {
    const ag_device_info *device = &desc->place.memory->context->device->info;
    uint64_t row = desc->row_pitch / image->pixel_bytes;
    if (image->info->shape == AG_IMAGE_2D) {
        if (row % device->image_row_pixels)
            return host->fail(AG_ERROR_UNSUPPORTED,
                              "its rows must be a multiple of %" PRIu64
                              " pixels apart, and are %" PRIu64,
                              device->image_row_pixels, row);
        native->image_row_pitch = desc->row_pitch;
    }
    native->buffer = desc->place.memory->buffer;
    if (!desc->place.offset)
        return AG_OK;
    cl_buffer_region region = {desc->place.offset, desc->row_pitch * image->info->size.length[1]};
    cl_int error = CL_SUCCESS;
    native->buffer = image->window = image->cl->clCreateSubBuffer(
        native->buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &error);
    return opencl_check(error, "clCreateSubBuffer");
}

/* PoCL 3.1 offers one-channel halves, and reads and writes them as something else. 7.1 is right. */
static bool is_garbled(const Device *device, const ag_plugin_image_desc *desc) {
    return device->pocl && device->pocl < 7 && desc->info->pixel == AG_F16;
}

static ag_status refuse_format(void) {
    return host->fail(AG_ERROR_UNSUPPORTED, "the device doesn't have that format");
}

static ag_status create(ag_plugin_context *context, const ag_plugin_image_desc *desc,
                        ag_plugin_image *image) {
    static const cl_mem_flags access[] = {[AG_READ_WRITE] = CL_MEM_READ_WRITE,
                                          [AG_READ_ONLY] = CL_MEM_READ_ONLY,
                                          [AG_WRITE_ONLY] = CL_MEM_WRITE_ONLY};
    static const cl_channel_order orders[] = {[1] = CL_R, [2] = CL_RG, [4] = CL_RGBA};
    const OpenClApi *cl = context->cl;
    const uint64_t *length = desc->info->size.length;
    image->format = (cl_image_format){orders[desc->channels], desc->channel_type};
    cl_image_desc native = describe(desc->info);
    if (is_garbled(context->device, desc))
        return refuse_format();
    ag_status status = desc->place.memory
                           ? lay_over(image, desc, &native)
                           : opencl_check_room(context->device, length[0] * length[1] * length[2] *
                                                                    image->pixel_bytes);
    if (status)
        return status;
    cl_int error = CL_SUCCESS;
    image->image = cl->clCreateImage(context->context, access[desc->info->access], &image->format,
                                     &native, NULL, &error);
    if (error == CL_INVALID_MEM_OBJECT && image->window)
        return host->fail(
            AG_ERROR_UNSUPPORTED,
            "the driver has no images over the middle of a buffer, or over an addressable one");
    /* The last is PoCL's answer. */
    if (error == CL_IMAGE_FORMAT_NOT_SUPPORTED || error == CL_INVALID_IMAGE_FORMAT_DESCRIPTOR ||
        error == CL_INVALID_OPERATION)
        return refuse_format();
    if (error == CL_INVALID_IMAGE_SIZE)
        return host->fail(AG_ERROR_UNSUPPORTED, "the driver refuses that size");
    if (error)
        return opencl_check(error, "clCreateImage");
    return desc->place.memory ? AG_OK : opencl_commit(context, image->image);
}

ag_status opencl_image_create(ag_plugin_context *context, const ag_plugin_image_desc *desc,
                              ag_plugin_image **image, uint64_t *argument) {
    ag_plugin_image *fresh = malloc(sizeof *fresh);
    if (!fresh)
        return opencl_fail_memory();
    *fresh = (ag_plugin_image){context->cl, desc->info, desc->pixel_bytes, context};
    ag_status status = create(context, desc, fresh);
    if (status) {
        opencl_image_destroy(fresh);
        return status;
    }
    *argument = (uintptr_t)fresh->image;
    *image = fresh;
    return AG_OK;
}

ag_status opencl_sampler_create(ag_plugin_context *context, ag_plugin_image *image,
                                ag_sampler sampler, uint64_t *argument) {
    static const cl_addressing_mode modes[] = {CL_ADDRESS_CLAMP_TO_EDGE, CL_ADDRESS_CLAMP,
                                               CL_ADDRESS_REPEAT, CL_ADDRESS_MIRRORED_REPEAT};
    (void)image;
    cl_int error = CL_SUCCESS;
    cl_sampler made = context->cl->clCreateSampler(
        context->context, sampler.is_normalized, modes[sampler.edge],
        sampler.filter == AG_FILTER_LINEAR ? CL_FILTER_LINEAR : CL_FILTER_NEAREST, &error);
    if (!error)
        *argument = (uintptr_t)(context->samplers[context->sampler_count++] = made);
    return opencl_check(error, "clCreateSampler");
}

/* ---- Copying -------------------------------------------------------------------------------- */

/* ROCm garbles such a copy in silence. It rounds the host's address down to a word. And where it
 * can't pin the memory, which may be read-only or end before a last row's gap, it takes the image's
 * tiles for rows. Its copies between a buffer and the host have neither fault. */
bool opencl_images_reach_host(ag_plugin_context *context) {
    return !context->device->is_amd;
}

typedef struct Triple {
    size_t of[3];
} Triple;

static Triple in_pixels(const ag_plugin_image *image, const uint64_t bytes_rows_planes[3]) {
    return (Triple){
        {bytes_rows_planes[0] / image->pixel_bytes, bytes_rows_planes[1], bytes_rows_planes[2]}};
}

/* The layers of 1D images are the core's rows, and OpenCL's slices. Other images that have no
 * planes must give a pitch of 0 for them. */
static size_t slice_pitch(const ag_plugin_image *image, const ag_plugin_side *side) {
    switch (image->info->shape) {
    case AG_IMAGE_1D_ARRAY: return side->row_pitch;
    case AG_IMAGE_2D_ARRAY:
    case AG_IMAGE_3D: return side->plane_pitch;
    default: return 0;
    }
}

/* Moves one layer's pixels to or from the buffer, by way of the only layer of `spare`. */
static ag_status relay_layer(ag_plugin_queue *queue, const ag_plugin_command *c, cl_mem spare,
                             size_t layer) {
    const ag_plugin_corner *corner = c->from_image.image ? &c->from_image : &c->to_image;
    const ag_plugin_image *image = corner->image;
    const size_t start[3] = {0};
    const size_t line[3] = {c->size[0] / image->pixel_bytes, 1, 1};
    size_t offset = layer * c->size[0];
    Triple origin = in_pixels(image, corner->origin);
    origin.of[1] += layer;
    if (c->from_image.image) {
        ag_status status = CHECKED_ENQUEUE(queue, clEnqueueCopyImage, image->image, spare,
                                           origin.of, start, line, 0, NULL, NULL);
        return status ? status
                      : CHECKED_ENQUEUE(queue, clEnqueueCopyImageToBuffer, spare,
                                        c->to.place.memory->buffer, start, line,
                                        c->to.place.offset + offset, 0, NULL, NULL);
    }
    ag_status status =
        CHECKED_ENQUEUE(queue, clEnqueueCopyBufferToImage, c->from.place.memory->buffer, spare,
                        c->from.place.offset + offset, start, line, 0, NULL, NULL);
    return status ? status
                  : CHECKED_ENQUEUE(queue, clEnqueueCopyImage, spare, image->image, start,
                                    origin.of, line, 0, NULL, NULL);
}

/* Between a buffer and an array of 1D images, NVIDIA's driver copies only the first layer. */
static ag_status relay_layers(ag_plugin_queue *queue, const ag_plugin_command *c,
                              const ag_plugin_image *image) {
    cl_image_desc native = describe(image->info);
    native.image_array_size = 1;
    cl_int error = CL_SUCCESS;
    cl_mem spare = image->cl->clCreateImage(image->context->context, CL_MEM_READ_WRITE,
                                            &image->format, &native, NULL, &error);
    if (error)
        return opencl_check(error, "clCreateImage");
    ag_status status = AG_OK;
    for (size_t layer = 0; layer < c->size[1] && !status; layer++)
        status = relay_layer(queue, c, spare, layer);
    image->cl->clReleaseMemObject(spare); /* The driver keeps it for the queued copies. */
    return status;
}

ag_status opencl_copy_image(ag_plugin_queue *queue, const ag_plugin_command *c) {
    const ag_plugin_corner *corner = c->from_image.image ? &c->from_image : &c->to_image;
    const ag_plugin_image *image = corner->image;
    const Triple origin = in_pixels(image, corner->origin);
    const Triple region = in_pixels(image, c->size);
    if (c->to_image.image && c->from_image.image) {
        const Triple target = in_pixels(image, c->to_image.origin);
        return CHECKED_ENQUEUE(queue, clEnqueueCopyImage, image->image, c->to_image.image->image,
                               origin.of, target.of, region.of, 0, NULL, NULL);
    }
    if (c->to.host)
        return CHECKED_ENQUEUE(queue, clEnqueueReadImage, image->image, CL_FALSE, origin.of,
                               region.of, c->to.row_pitch, slice_pitch(image, &c->to), c->to.host,
                               0, NULL, NULL);
    if (c->from.host)
        return CHECKED_ENQUEUE(queue, clEnqueueWriteImage, image->image, CL_FALSE, origin.of,
                               region.of, c->from.row_pitch, slice_pitch(image, &c->from),
                               c->from.host, 0, NULL, NULL);
    if (image->info->shape == AG_IMAGE_1D_ARRAY && image->context->device->is_nvidia)
        return relay_layers(queue, c, image);
    if (c->to.place.memory)
        return CHECKED_ENQUEUE(queue, clEnqueueCopyImageToBuffer, image->image,
                               c->to.place.memory->buffer, origin.of, region.of, c->to.place.offset,
                               0, NULL, NULL);
    return CHECKED_ENQUEUE(queue, clEnqueueCopyBufferToImage, c->from.place.memory->buffer,
                           image->image, c->from.place.offset, origin.of, region.of, 0, NULL, NULL);
}
