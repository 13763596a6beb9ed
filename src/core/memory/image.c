/* Makes images. commands/create.c adds the first contents. */
#include "core/memory/image.h"

#include "core/memory/image_desc.h"
#include "types/type.h"

#include <inttypes.h>
#include <stdlib.h>

/* All contexts share this counter, so one context's made-up object is never valid in another. */
static _Atomic uint64_t next_made_up = UINT64_C(0x7e) << 48;

static void finalize_image(Object *object) {
    Image *image = (Image *)object;
    Context *context = object->context;
    if (!context_lock(context)) {
        for (size_t i = 0; i < SAMPLER_COUNT; i++)
            ranges_remove(&context->textures, &image->textures[i].listed);
        ranges_remove(&context->surfaces, &image->surface.listed);
        context_unlock(context);
    }
    if (image->native && image->buffer)
        context_wait(context); /* For a queued kernel, PoCL holds on to the buffer alone. */
    gathering_flush(&context->gathering);
    if (image->native)
        context->plugin->image_destroy(image->native);
    object_release(image->buffer);
    free(image);
}

/* ---- Memory --------------------------------------------------------------------------------- */

static ag_status lay_over(Image *image, const ag_image_desc *desc) {
    const Context *context = image->object.context;
    const uint64_t *length = image->info.size.length;
    TRY(object_acquire_from(context, desc->buffer.id, KIND_BUFFER, &image->buffer));
    const Buffer *buffer = image->buffer;
    TRY(buffer_check_holds_pixels(buffer, desc->pixel));
    uint64_t row = desc->row && image->info.shape == AG_IMAGE_2D ? desc->row : length[0];
    uint64_t pixels = buffer_bytes(buffer) / image->pixel_bytes;
    if (row > pixels / length[1])
        return FAIL(AG_ERROR_RANGE,
                    "the image needs %" PRIu64 " by %" PRIu64
                    " pixels, and its buffer has room for %" PRIu64,
                    row, length[1], pixels);
    image->row_pitch = row * image->pixel_bytes;
    uint64_t start =
        buffer->place.offset + (context->target.has_real_addresses ? buffer->argument : 0);
    if (start % context->device->image_start_bytes)
        return FAIL(AG_ERROR_UNSUPPORTED,
                    "on %s an image starts at a multiple of %" PRIu64
                    " bytes, and its buffer is %" PRIu64 " past one",
                    context->device->name, context->device->image_start_bytes,
                    start % context->device->image_start_bytes);
    image->hidden.address = context->target.has_real_addresses ? start : 0;
    image->hidden.row_bytes = (uint32_t)image->row_pitch;
    return AG_OK;
}

static ag_status create_native(Image *image) {
    Context *context = image->object.context;
    ag_plugin_image_desc desc = image_plugin_desc(&image->info);
    desc.place = image->buffer ? image->buffer->place : desc.place;
    desc.row_pitch = image->row_pitch;
    image->hidden.format = (HiddenFormat){desc.channel_type, desc.channels};
    return context_note(context, context->plugin->image_create(context->native, &desc,
                                                               &image->native, &image->argument));
}

static ag_status explain(const Image *image, ag_status status) {
    const uint64_t *length = image->info.size.length;
    Text why = {0};
    text_add(&why, "can't make ");
    image_describe(&image->info, &why);
    for (size_t axis = 0; axis < image->info.size.dims; axis++)
        text_printf(&why, "%s%" PRIu64, axis ? " by " : ", ", length[axis]);
    text_printf(&why, ", on %s: %s", image->object.context->device->name, ag_error_message());
    return error_take(status, &why);
}

/* ---- Texture and surface objects ------------------------------------------------------------ */

/* The sampler that has the same effect on this image, and stands for all such. */
static ag_sampler simplest(const Image *image, ag_sampler sampler) {
    if (image->info.shape == AG_IMAGE_1D_BUFFER)
        return (ag_sampler){0};
    if (image->reads_as != AG_IMAGE_AS_FLOAT)
        sampler.filter = AG_FILTER_NEAREST;
    return sampler;
}

static ag_status add_texture(Image *image, ag_sampler sampler) {
    Context *context = image->object.context;
    unsigned index = sampler_index(sampler);
    unsigned twin = sampler_index(simplest(image, sampler));
    uint64_t *number = &image->hidden.textures[index];
    if (twin != index) {
        *number = image->hidden.textures[twin];
        return AG_OK;
    }
    if (context->target.has_real_addresses)
        TRY(context_note(context, context->plugin->sampler_create(context->native, image->native,
                                                                  sampler, number)));
    else
        *number = next_made_up++;
    image->textures[index] = (ImageObject){{*number}, image, sampler};
    return AG_OK;
}

static ag_status add_objects(Image *image) {
    Context *context = image->object.context;
    for (ag_filter filter = AG_FILTER_NEAREST; filter <= AG_FILTER_LINEAR; filter++) {
        for (ag_edge edge = AG_EDGE_CLAMP; edge <= AG_EDGE_BORDER; edge++)
            TRY(add_texture(image, (ag_sampler){filter, edge, false}));
        for (ag_edge edge = AG_EDGE_CLAMP; edge <= AG_EDGE_MIRROR; edge++)
            TRY(add_texture(image, (ag_sampler){filter, edge, true}));
    }
    if (!image->buffer && image->info.access != AG_READ_ONLY) {
        image->hidden.surface =
            context->target.has_real_addresses ? image->argument : next_made_up++;
        image->surface = (ImageObject){{image->hidden.surface}, image};
    }
    TRY(context_lock(context));
    for (size_t i = 0; i < SAMPLER_COUNT; i++)
        if (image->textures[i].image)
            ranges_add(&context->textures, &image->textures[i].listed);
    if (image->surface.image)
        ranges_add(&context->surfaces, &image->surface.listed);
    context_unlock(context);
    return AG_OK;
}

const ImageObject *image_object_find(Range *set, uint64_t number) {
    const Range *found = ranges_first_from(set, number);
    return found && found->start == number ? HOLDER_OF(found, ImageObject, listed) : NULL;
}

ag_status image_texture(const Image *image, ag_sampler sampler, uint64_t *texture) {
    TRY(sampler_check(sampler));
    if (image->info.access == AG_WRITE_ONLY)
        return FAIL(AG_ERROR_INVALID, "a write-only image has no texture");
    if (image->info.shape == AG_IMAGE_1D_BUFFER && (sampler.filter || sampler.is_normalized))
        return FAIL(
            AG_ERROR_INVALID,
            "a 1D image over a buffer is read by index, so it takes no filter and no normalised coordinates");
    if (sampler.filter == AG_FILTER_LINEAR && image->reads_as != AG_IMAGE_AS_FLOAT)
        return FAIL(AG_ERROR_INVALID,
                    "a linear filter needs floats or normalised integers, and the image holds %s",
                    ag_type_name(image->info.pixel));
    *texture = image->hidden.textures[sampler_index(sampler)];
    return AG_OK;
}

ag_status image_surface(const Image *image, uint64_t *surface) {
    if (!image->surface.image)
        return FAIL(AG_ERROR_INVALID, "%s has no surface",
                    image->buffer ? "an image over a buffer" : "a read-only image");
    *surface = image->hidden.surface;
    return AG_OK;
}

/* ---- Images --------------------------------------------------------------------------------- */

static ag_status set_up(Image *image, const ag_image_desc *desc) {
    const ag_image_info *info = &image->info;
    Scalar scalar = type_scalar(info->pixel);
    image->pixel_bytes = ag_type_size(info->pixel);
    image->reads_as = info->is_normalized || scalar_is_float(scalar) ? AG_IMAGE_AS_FLOAT
                      : scalar_is_signed_integer(scalar)             ? AG_IMAGE_AS_SIGNED
                                                                     : AG_IMAGE_AS_UNSIGNED;
    for (size_t axis = 0; axis < 3; axis++)
        image->hidden.size[axis] = (uint32_t)info->size.length[axis];
    if (desc->buffer.id)
        TRY(lay_over(image, desc));
    ag_status status = create_native(image);
    if (pool_relieves(image->object.context, status))
        status = create_native(image);
    if (!status)
        status = add_objects(image);
    return status ? explain(image, status) : AG_OK;
}

ag_status image_new(Context *context, const ag_image_desc *desc, Image **image) {
    ag_image_info info;
    TRY(image_desc_check(context, desc, &info));
    Image *fresh = calloc(1, sizeof *fresh);
    if (!fresh)
        return FAIL_MEMORY();
    object_init(&fresh->object, context, finalize_image);
    fresh->info = info;
    ag_status status = set_up(fresh, desc);
    if (status)
        object_release(fresh);
    else
        *image = fresh;
    return status;
}

ag_status ag_image_destroy(ag_image image) {
    return object_destroy(image.id, KIND_IMAGE);
}

ag_status ag_image_inspect(ag_image image, const ag_image_info **info) {
    REQUIRE(info);
    Image *self = NULL;
    TRY(object_acquire_from(NULL, image.id, KIND_IMAGE, &self));
    *info = &self->info;
    object_release(self);
    return AG_OK;
}

ag_status ag_image_texture(ag_image image, ag_sampler sampler, uint64_t *texture) {
    REQUIRE(texture);
    *texture = 0;
    Image *self = NULL;
    TRY(object_acquire(image.id, KIND_IMAGE, &self));
    ag_status status = image_texture(self, sampler, texture);
    object_release(self);
    return status;
}

ag_status ag_image_surface(ag_image image, uint64_t *surface) {
    REQUIRE(surface);
    *surface = 0;
    Image *self = NULL;
    TRY(object_acquire(image.id, KIND_IMAGE, &self));
    ag_status status = image_surface(self, surface);
    object_release(self);
    return status;
}
