#include "core/launches/image_args.h"

#include "core/launches/grid.h"
#include "core/memory/image.h"
#include "core/memory/image_desc.h"
#include "core/memory/stock.h"

#include <inttypes.h>

enum {
    AS_ANYTHING = AG_IMAGE_AS_FLOAT | AG_IMAGE_AS_SIGNED | AG_IMAGE_AS_UNSIGNED,
    IS_OBJECT = AG_IMAGE_IS_TEXTURE | AG_IMAGE_IS_SURFACE
};

/* ---- Checking ------------------------------------------------------------------------------- */

static void add_shapes(Text *why, unsigned shapes) {
    for (ag_image_shape shape = AG_IMAGE_1D; shape <= AG_IMAGE_1D_BUFFER; shape++)
        if (shapes & 1U << shape)
            text_printf(why, "%s%s", image_shape_name(shape), shapes >> shape > 1 ? " or " : "");
}

static const char *numbers_name(unsigned flags) {
    return flags & AG_IMAGE_AS_FLOAT    ? "floats"
           : flags & AG_IMAGE_AS_SIGNED ? "signed integers"
                                        : "unsigned integers";
}

static ag_status check_use(const ImageUse *use, const Image *image) {
    const ag_image_info *info = &image->info;
    bool is_written = use->flags & AG_IMAGE_IS_WRITTEN;
    Text why = {0};
    if (use->shapes && !(use->shapes & 1U << info->shape)) {
        text_add(&why, "the kernel takes ");
        add_shapes(&why, use->shapes);
    } else if (use->flags & AS_ANYTHING && !(use->flags & image->reads_as)) {
        text_printf(&why, "the kernel %s %s", is_written ? "writes" : "reads",
                    numbers_name(use->flags));
    } else if (use->pixel_bytes && use->pixel_bytes != image->pixel_bytes) {
        text_printf(&why, "the kernel takes pixels of %u bytes", use->pixel_bytes);
    } else if (is_written && info->access == AG_READ_ONLY) {
        return FAIL(AG_ERROR_ARGUMENT, "the kernel may write it, and the image is read-only");
    } else if (use->flags & AG_IMAGE_IS_READ && info->access == AG_WRITE_ONLY) {
        return FAIL(AG_ERROR_ARGUMENT, "the kernel may read it, and the image is write-only");
    } else {
        return AG_OK;
    }
    text_add(&why, ", and this is ");
    image_describe(info, &why);
    return error_take(AG_ERROR_ARGUMENT, &why);
}

/* ---- Storing -------------------------------------------------------------------------------- */

static HiddenSurface as_surface(const HiddenImage *image) {
    return (HiddenSurface){{image->size[0], image->size[1], image->size[2]},
                           image->format.channels << 16 | image->format.channel_type};
}

static uint32_t setting_of(const ImageArg *arg, ag_sampler sampler) {
    if (!arg->image || !arg->slot_shapes)
        return 0;
    if (arg->use.flags & AG_IMAGE_IS_SURFACE)
        return arg->surface.format;
    if (!arg->has_sampler || sampler.filter != AG_FILTER_NEAREST || sampler.is_normalized)
        return 0;
    if (sampler.edge == AG_EDGE_CLAMP)
        return SAMPLER_CLAMP_TO_EDGE;
    /* With a border built in, NVIDIA's OpenCL has one past the last layer too. */
    ag_image_shape shape = arg->image->info.shape;
    return shape == AG_IMAGE_1D_ARRAY || shape == AG_IMAGE_2D_ARRAY ? 0 : SAMPLER_CLAMP;
}

/* The image is null for an object of 0. */
static ag_status store(Kernel *kernel, ImageArg *arg, Image *image, ag_sampler sampler) {
    Context *context = kernel->object.context;
    arg->image = image;
    arg->surface = image ? as_surface(&image->hidden) : (HiddenSurface){0};
    uint32_t setting = setting_of(arg, sampler);
    if (setting != arg->setting)
        grid_forget(kernel);
    arg->setting = setting;
    arg->width = image && image->info.shape == AG_IMAGE_1D_BUFFER ? image->hidden.size[0] : 0;
    for (unsigned shapes = arg->slot_shapes; shapes; shapes &= shapes - 1) {
        ag_image_shape shape = (ag_image_shape)__builtin_ctz(shapes);
        if (image && image->info.shape == shape)
            arg->handles[shape] = image->argument;
        else
            TRY(stock_blank(context, shape, &arg->handles[shape]));
    }
    return arg->has_sampler ? stock_sampler(context, sampler, &arg->sampler) : AG_OK;
}

ag_status image_arg_bind(Kernel *kernel, ImageArg *arg, ag_image handle) {
    Context *context = kernel->object.context;
    const ImageUse *use = &arg->use;
    uint64_t *number = &kernel->args.params[use->parameter].value.word;
    Image *image = NULL;
    TRY(object_peek(context, handle.id, KIND_IMAGE, &image));
    TRY(check_use(use, image));
    if (use->flags & IS_OBJECT) {
        if (use->flags & AG_IMAGE_IS_TEXTURE ? image_texture(image, (ag_sampler){0}, number)
                                             : image_surface(image, number))
            return AG_ERROR_ARGUMENT;
    } else if (!arg->slot_shapes) {
        kernel->args.values[use->parameter] = &image->hidden;
    }
    return store(kernel, arg, image, (ag_sampler){0});
}

ag_status image_arg_bind_object(Kernel *kernel, ImageArg *arg, uint64_t number) {
    Context *context = kernel->object.context;
    bool is_texture = arg->use.flags & AG_IMAGE_IS_TEXTURE;
    const ImageObject *object =
        image_object_find(is_texture ? context->textures : context->surfaces, number);
    if (object) {
        TRY(check_use(&arg->use, object->image));
        return store(kernel, arg, object->image, object->sampler);
    }
    /* On CUDA it may be one that the application made itself. */
    if (!number || context->target.has_real_addresses)
        return store(kernel, arg, NULL, (ag_sampler){0});
    return FAIL(AG_ERROR_ARGUMENT, "%#" PRIx64 " is the %s object of no live image of this context",
                number, is_texture ? "texture" : "surface");
}

ag_status sampler_arg_bind(Context *context, uint64_t packed, uint64_t *slot) {
    static const unsigned edges[] = {SAMPLER_CLAMP_TO_EDGE, SAMPLER_CLAMP, SAMPLER_REPEAT,
                                     SAMPLER_MIRRORED_REPEAT};
    ag_sampler sampler = {(uint16_t)(packed >> 32), (uint16_t)(packed >> 16), packed & 1};
    if (sampler_check(sampler))
        return AG_ERROR_ARGUMENT;
    if (context->target.language == AG_LANGUAGE_OPENCL_C)
        return stock_sampler(context, sampler, slot);
    *slot = (sampler.filter == AG_FILTER_LINEAR ? SAMPLER_LINEAR : SAMPLER_NEAREST) |
            edges[sampler.edge] | (sampler.is_normalized ? SAMPLER_NORMALIZED : 0);
    return AG_OK;
}
