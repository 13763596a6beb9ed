
#include "core/launches/arguments.h"

#include "base/half.h"
#include "core/launches/image_args.h"

#include <inttypes.h>
#include <math.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "a narrow integer is a word's first bytes");

/* ---- Messages ------------------------------------------------------------------------------- */

static void add_position(Text *why, const Kernel *kernel, const Param *param) {
    text_printf(why, "%s: argument %zu '%s' ", kernel->info.name,
                (size_t)(param - kernel->args.params) + 1, param_info(kernel, param)->name);
}

static void add_expected(Text *why, const ag_param_info *info) {
    static const char *const kinds[] = {[AG_PARAM_VALUE] = "a value of ",
                                        [AG_PARAM_BUFFER] = "a buffer of ",
                                        [AG_PARAM_LOCAL] = "local memory for ",
                                        [AG_PARAM_IMAGE] = "an image",
                                        [AG_PARAM_SAMPLER] = "a sampler"};
    if (info->image_uses & (AG_IMAGE_IS_TEXTURE | AG_IMAGE_IS_SURFACE))
        text_printf(why, "expects an image or its %s object, got ",
                    info->image_uses & AG_IMAGE_IS_TEXTURE ? "texture" : "surface");
    else
        text_printf(why, "expects %s%s, got ", kinds[info->kind],
                    info->kind < AG_PARAM_IMAGE ? ag_type_name(info->type) : "");
}

static void add_given(Text *why, const Kernel *kernel, const ag_arg *arg) {
    const Buffer *buffer = NULL;
    switch (arg->kind) {
    case AG_ARG_BUFFER:
        if (object_peek(kernel->object.context, arg->as.buffer.id, KIND_BUFFER, &buffer))
            text_add(why, "a buffer");
        else
            text_printf(why, "a buffer of %s", ag_type_name(buffer->type));
        break;
    case AG_ARG_NULL: text_add(why, "a null pointer"); break;
    case AG_ARG_INT: text_printf(why, "the number %" PRId64, arg->as.i); break;
    case AG_ARG_UINT: text_printf(why, "the number %" PRIu64, arg->as.u); break;
    case AG_ARG_FLOAT: text_printf(why, "the floating-point number %g", arg->as.f); break;
    case AG_ARG_VALUE: text_printf(why, "a value of %s", ag_type_name(arg->type)); break;
    case AG_ARG_BYTES: text_printf(why, "a value of %" PRIu64 " bytes", arg->as.bytes); break;
    case AG_ARG_LOCAL: text_printf(why, "%" PRIu64 " bytes of local memory", arg->as.bytes); break;
    case AG_ARG_IMAGE: text_add(why, "an image"); break;
    case AG_ARG_SAMPLER: text_add(why, "a sampler"); break;
    case AG_ARG_ADDRESS: text_add(why, arg->data ? "a pointer" : "a null pointer"); break;
    default: text_printf(why, "an ag_arg of unknown kind %d", arg->kind); break;
    }
}

/* `format` may be null. */
static ag_status refuse(const Kernel *kernel, const Param *param, const ag_arg *arg,
                        const char *format, ...) PRINTF_LIKE(4);
static ag_status refuse(const Kernel *kernel, const Param *param, const ag_arg *arg,
                        const char *format, ...) {
    Text why = {0};
    add_position(&why, kernel, param);
    add_expected(&why, param_info(kernel, param));
    add_given(&why, kernel, arg);
    if (format) {
        va_list arguments;
        va_start(arguments, format);
        text_vprintf(&why, format, arguments);
        va_end(arguments);
    }
    error_take(AG_ERROR_ARGUMENT, &why);
    return AG_ERROR_ARGUMENT;
}

static ag_status locate_error(ag_status status, const Kernel *kernel, const Param *param) {
    Text why = {0};
    add_position(&why, kernel, param);
    text_printf(&why, "is unusable: %s", ag_error_message());
    return error_take(status, &why);
}

ag_status kernel_refuse_count(const Kernel *kernel, size_t count) {
    size_t wanted = kernel->info.param_count;
    Text why = {0};
    text_printf(&why, "%s: expects %zu argument%s (", kernel->info.name, wanted,
                wanted == 1 ? "" : "s");
    for (size_t i = 0; i < wanted; i++)
        text_printf(&why, "%s%s", i ? ", " : "", kernel->info.params[i]->name);
    text_printf(&why, "), got %zu", count);
    if (count < wanted)
        text_printf(&why, "; '%s' is missing", kernel->info.params[count]->name);
    return error_take(AG_ERROR_ARGUMENT, &why);
}

/* ---- Types ---------------------------------------------------------------------------------- */

static ag_status check_struct(const Kernel *kernel, const Param *param, const ag_arg *arg,
                              ag_type given) {
    const ag_struct *ours = ag_type_struct(given);
    const ag_struct *theirs = ag_type_struct(param_info(kernel, param)->type);
    if (ours && theirs && !theirs->field_count && ours != theirs)
        return refuse(kernel, param, arg,
                      "; to have the two compared, list the description in the program's types");
    if (!ours || !theirs || !equal(ours->name, theirs->name))
        return refuse(kernel, param, arg, NULL);
    Text why = {0};
    add_position(&why, kernel, param);
    text_printf(&why, "got another %s than the kernel's: ", ours->name);
    return error_take(layouts_agree(ours, theirs, &why) ? AG_OK : AG_ERROR_LAYOUT, &why);
}

static ag_status check_elements(const Kernel *kernel, const Param *param, const ag_arg *arg,
                                ag_type given) {
    ag_type wanted = param_info(kernel, param)->type;
    if (given == AG_BYTES || wanted == AG_BYTES)
        return AG_OK;
    if (type_depth(wanted) || type_depth(given))
        return type_depth(given) && type_has_at(given, 0, wanted)
                   ? AG_OK
                   : refuse(kernel, param, arg, NULL);
    if (ag_type_struct(wanted) || ag_type_struct(given))
        return check_struct(kernel, param, arg, given);
    if (given != wanted && given != ag_type_scalar(wanted))
        return refuse(kernel, param, arg, NULL);
    size_t stride = ag_type_size(given) * (given == wanted ? 1 : ag_type_lanes(wanted));
    if (stride != param_info(kernel, param)->size)
        return refuse(kernel, param, arg,
                      "; the kernel's 3-vectors lie %zu bytes apart, and the buffer's %zu",
                      param_info(kernel, param)->size, stride);
    return AG_OK;
}

/* ---- Binding -------------------------------------------------------------------------------- */

/* Has the site remember a pointer that may be followed. Otherwise `problem` gets a sentence's end.
 */
static bool accept(const Context *context, Site *site, uint64_t pointer, Text *problem) {
    const Buffer *root = address_find(context, pointer);
    if (!pointer || is_accepted(site, root, pointer))
        return true;
    if (!address_is_sound(context, pointer, site->target, false, problem))
        return false;
    site->accepted = root->pointee;
    site->period = ag_type_struct(root->pointee) ? ag_type_size(root->pointee) : 0;
    site->phase = site->period ? (pointer - root->address) % site->period : 0;
    return true;
}

static ag_status bind_address(Kernel *kernel, Param *param, const ag_arg *arg) {
    uint64_t pointer = (uintptr_t)arg->data;
    const Buffer *root = address_find(kernel->object.context, pointer);
    const ag_struct *wanted = ag_type_struct(param->address->target);
    const ag_struct *given = root ? ag_type_struct(root->pointee) : NULL;
    if (wanted && given && (!wanted->field_count || equal(wanted->name, given->name)))
        TRY(check_struct(kernel, param, arg, root->pointee)); /* It says how they differ. */
    Text problem = {0};
    if (!accept(kernel->object.context, param->address, pointer, &problem)) {
        Text why = {0};
        add_position(&why, kernel, param);
        text_add(&why, text_string(&problem));
        text_free(&problem);
        return error_take(AG_ERROR_ARGUMENT, &why);
    }
    return store_address(kernel, param, pointer)
               ? AG_OK
               : refuse(kernel, param, arg, " that is not at a multiple of %zu bytes",
                        param_info(kernel, param)->alignment);
}

static ag_status bind_buffer(Kernel *kernel, Param *param, const ag_arg *arg) {
    static const Buffer null = {0};
    const Buffer *buffer = &null;
    if (arg->kind == AG_ARG_ADDRESS && arg->data)
        return bind_address(kernel, param, arg);
    if (arg->kind == AG_ARG_BUFFER) {
        ag_status status =
            object_peek(kernel->object.context, arg->as.buffer.id, KIND_BUFFER, &buffer);
        if (status)
            return locate_error(status, kernel, param);
        if (buffer->type != param->accepted)
            TRY(check_elements(kernel, param, arg, buffer->type));
        param->accepted = buffer->type;
    } else if (arg->kind != AG_ARG_NULL && arg->kind != AG_ARG_ADDRESS) {
        return refuse(kernel, param, arg, NULL);
    }
    if (buffer->place.offset & param->alignment_mask)
        return refuse(kernel, param, arg,
                      " that starts at byte %" PRIu64 ", not at a multiple of %zu",
                      buffer->place.offset, param_info(kernel, param)->alignment);
    store_buffer(kernel, param, buffer);
    return AG_OK;
}

static ag_status bind_local(Kernel *kernel, Param *param, const ag_arg *arg) {
    if (arg->kind != AG_ARG_LOCAL)
        return refuse(kernel, param, arg, "; pass ag_arg_local(bytes)");
    uint64_t limit = kernel->object.context->device->max_local_bytes;
    if (arg->as.bytes > limit)
        return refuse(kernel, param, arg, "; the device has %" PRIu64, limit);
    uint64_t bytes = arg->as.bytes ? arg->as.bytes : 1; /* OpenCL refuses zero. */
    param->value.word = round_up(kernel->args.local_bytes, (param->alignment_mask | 15) + 1);
    kernel->args.local_bytes = param->value.word + bytes;
    if (!kernel->args.values[param - kernel->args.params]) /* a SLOT_LOCAL */
        kernel->args.sizes[param - kernel->args.params] = bytes;
    return AG_OK;
}

/* Returns whether the number fits. */
static bool store_float(Param *param, ag_type type, const ag_arg *arg) {
    double wide = arg->kind == AG_ARG_FLOAT ? arg->as.f
                  : arg->kind == AG_ARG_INT ? (double)arg->as.i
                                            : (double)arg->as.u;
    if (type == AG_F32) {
        /* Integers round once, as they do in C. */
        float narrow = arg->kind == AG_ARG_FLOAT ? (float)wide
                       : arg->kind == AG_ARG_INT ? (float)arg->as.i
                                                 : (float)arg->as.u;
        memcpy(&param->value, &narrow, sizeof narrow);
        return !isinf(narrow) || isinf(wide);
    }
    if (type == AG_F16) {
        param->value.word = half_from_double(wide);
        return !isinf(half_to_double((uint16_t)param->value.word)) || isinf(wide);
    }
    memcpy(&param->value, &wide, sizeof wide);
    return true;
}

static ag_status bind_number(const Kernel *kernel, Param *param, const ag_arg *arg) {
    ag_type type = param_info(kernel, param)->type;
    bool is_integer = !scalar_is_float(type_scalar(type));
    if (type != ag_type_scalar(type))
        return refuse(kernel, param, arg, NULL);
    if (is_integer && arg->kind == AG_ARG_FLOAT)
        return refuse(kernel, param, arg, "; convert it to an integer first");
    return (is_integer ? store_integer(param, arg) : store_float(param, type, arg))
               ? AG_OK
               : refuse(kernel, param, arg, ", which doesn't fit");
}

static ag_status check_typed(const Kernel *kernel, Param *param, const ag_arg *arg) {
    if (type_scalar(param_info(kernel, param)->type))
        return arg->type == param_info(kernel, param)->type ? AG_OK
                                                            : refuse(kernel, param, arg, NULL);
    if (arg->type && arg->type == param->accepted)
        return AG_OK;
    ag_type given = arg->type;
    ag_status status =
        ag_type_struct(given) ? ag_type_define(ag_type_struct(given), &given) : AG_OK;
    if (status)
        return locate_error(status, kernel, param);
    TRY(check_struct(kernel, param, arg, given));
    param->accepted = arg->type;
    return AG_OK;
}

static ag_status accept_pointer(const Kernel *kernel, const Param *param, Site *site,
                                uint64_t pointer) {
    Text problem = {0};
    if ((site->is_pitched && kernel->object.context->target.has_real_addresses) ||
        accept(kernel->object.context, site, pointer, &problem))
        return AG_OK;
    Text why = {0};
    add_position(&why, kernel, param);
    text_printf(&why, "has a bad pointer: %s", param_info(kernel, param)->name);
    type_add_path(param_info(kernel, param)->type, site->offset, &why);
    text_printf(&why, " %s", text_string(&problem));
    text_free(&problem);
    return error_take(AG_ERROR_ARGUMENT, &why);
}

static ag_status bind_struct(Kernel *kernel, Param *param, const void *data) {
    for (Site *site = param->sites; site < param->sites + param->site_count; site++)
        TRY(accept_pointer(kernel, param, site, load_pointer(data, site->offset)));
    store_struct(kernel, (size_t)(param - kernel->args.params), data);
    return AG_OK;
}

static ag_status bind_value(Kernel *kernel, Param *param, const ag_arg *arg) {
    size_t size = param_info(kernel, param)->size;
    if (arg->kind == AG_ARG_INT || arg->kind == AG_ARG_UINT || arg->kind == AG_ARG_FLOAT)
        return bind_number(kernel, param, arg);
    if (arg->kind == AG_ARG_IMAGE && param_info(kernel, param)->type == AG_U64)
        return refuse(kernel, param, arg, "; pass the image's texture or surface object");
    if (arg->kind != AG_ARG_VALUE && arg->kind != AG_ARG_BYTES)
        return refuse(kernel, param, arg, NULL);
    if (!arg->data)
        return refuse(kernel, param, arg, " at a null address");
    if (arg->kind == AG_ARG_VALUE)
        TRY(check_typed(kernel, param, arg));
    else if (arg->as.bytes != size)
        return refuse(kernel, param, arg, "; the kernel's has %zu", size);
    /* The caller may have just three lanes of a vector, while the driver reads four. */
    if (arg->kind == AG_ARG_VALUE && ag_type_lanes(arg->type) == 3)
        size = ag_type_size(arg->type) / 4 * 3;
    if (!type_scalar(param_info(kernel, param)->type))
        return bind_struct(kernel, param, arg->data);
    if (param_info(kernel, param)->size > sizeof param->value)
        kernel->args.values[param - kernel->args.params] = arg->data;
    else
        memcpy(&param->value, arg->data, size);
    return AG_OK;
}

static ag_status bind_sampler(Kernel *kernel, Param *param, const ag_arg *arg) {
    if (arg->kind != AG_ARG_SAMPLER)
        return refuse(kernel, param, arg, NULL);
    ag_status status = sampler_arg_bind(kernel->object.context, arg->as.u, &param->value.word);
    return status ? locate_error(status, kernel, param) : AG_OK;
}

/* An image parameter, or a texture or a surface that is given as its image. */
static ag_status bind_image(Kernel *kernel, Param *param, const ag_arg *arg) {
    if (arg->kind != AG_ARG_IMAGE)
        return refuse(kernel, param, arg, NULL);
    ag_status status = image_arg_bind(kernel, param->images, (ag_image){arg->as.u});
    return status ? locate_error(status, kernel, param) : AG_OK;
}

/* A number or a struct that holds texture or surface objects. */
static ag_status bind_objects(Kernel *kernel, Param *param, const ag_arg *arg) {
    const ag_param_info *info = param_info(kernel, param);
    if (arg->kind == AG_ARG_IMAGE && info->image_uses)
        return bind_image(kernel, param, arg);
    TRY(bind_value(kernel, param, arg));
    const void *bytes = kernel->args.values[param - kernel->args.params];
    for (ImageArg *image = param->images; image < param->images + param->image_count; image++) {
        ag_status status =
            image_arg_bind_object(kernel, image, load_pointer(bytes, image->use.offset));
        if (status && info->image_uses)
            return locate_error(status, kernel, param);
        if (status) {
            Text why = {0};
            add_position(&why, kernel, param);
            text_printf(&why, "has a bad field, %s", info->name);
            type_add_path(info->type, image->use.offset, &why);
            text_printf(&why, ": %s", ag_error_message());
            return error_take(status, &why);
        }
    }
    return AG_OK;
}

ag_status kernel_bind(Kernel *kernel, size_t index, const ag_arg *arg) {
    Param *param = &kernel->args.params[index];
    switch (kernel->info.params[index]->kind) {
    case AG_PARAM_BUFFER: return bind_buffer(kernel, param, arg);
    case AG_PARAM_LOCAL: return bind_local(kernel, param, arg);
    case AG_PARAM_IMAGE: return bind_image(kernel, param, arg);
    case AG_PARAM_SAMPLER: return bind_sampler(kernel, param, arg);
    default: return (param->images ? bind_objects : bind_value)(kernel, param, arg);
    }
}
