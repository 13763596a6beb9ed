/* Makes a program's kernels, with everything that a launch needs allocated beforehand. */
#include "core/programs/kernel.h"

#include <inttypes.h>
#include <stdlib.h>

/* NVIDIA's OpenCL reports a few bytes of local memory for kernels that declare none. */
enum { SMALLEST_REPORTED_ARRAY = 16 };

static void destroy_native(Context *context, ag_plugin_kernel *native) {
    if (!native)
        return;
    gathering_forget_kernel(&context->gathering, native);
    context->plugin->kernel_destroy(native);
}

static void finalize_kernel(Object *object) {
    Kernel *kernel = (Kernel *)object;
    destroy_native(object->context, kernel->variants.original);
    destroy_native(object->context, kernel->variants.ungrouped);
    for (Sized *sized = kernel->variants.sized, *next; sized; sized = next) {
        next = sized->next;
        destroy_native(object->context, sized->native);
        object->context->plugin->program_destroy(sized->program);
        free(sized);
    }
    for (size_t i = 0; i < kernel->variants.tailored_count; i++) {
        const Tailored *tailored = &kernel->variants.tailored[i];
        destroy_native(object->context, tailored->native);
        if (tailored->program)
            object->context->plugin->program_destroy(tailored->program);
    }
    object_release(kernel->program);
}

/* A HiddenImage stays in its image, so each launch points the slot there. */
static const void *image_value(ImageArg *image, const ArgSlot *slot) {
    if (slot->kind == SLOT_IMAGE_FORMAT)
        return &image->surface;
    if (slot->kind == SLOT_IMAGE_WIDTH)
        return &image->width;
    if (slot->kind == SLOT_TEXTURE_SAMPLER) {
        image->has_sampler = true;
        return &image->sampler;
    }
    if (slot->bytes == sizeof(HiddenImage))
        return NULL;
    image->slot_shapes |= 1U << slot->shape;
    return &image->handles[slot->shape];
}

/* Where a slot's bytes are kept, or null if it has only a size. */
static const void *value_for(Kernel *kernel, const ArgSlot *slot, const uint64_t *offsets) {
    const Buffer *storage = NULL;
    switch (slot->kind) {
    case SLOT_VALUE:
    case SLOT_BUFFER:
    case SLOT_SAMPLER:
    case SLOT_LOCAL_OFFSET: return &kernel->args.params[slot->index].value;
    case SLOT_IMAGE:
    case SLOT_TEXTURE_SAMPLER:
    case SLOT_IMAGE_WIDTH:
    case SLOT_IMAGE_FORMAT: return image_value(&kernel->images[slot->index], slot);
    case SLOT_OFFSETS: return offsets;
    case SLOT_STORAGE:
        storage = kernel->program->storage[slot->index]; /* null if the context only builds */
        return storage ? &storage->argument : NULL;
    case SLOT_GRID: return &kernel->prepared.hidden_grid;
    case SLOT_ITEMS: return kernel->prepared.hidden_grid.items;
    default: return NULL;
    }
}

/* A struct's pointer memories are in the order of its sites. */
static ag_status link_pointer_memories(Kernel *kernel, const ArgSlot *first, const void **values) {
    Param *param = &kernel->args.params[first->index];
    for (size_t i = 0; i < param->site_count; i++)
        values[i] = &param->sites[i].memory;
    param->rewritten = arena_alloc(&kernel->program->arena, kernel->args.sizes[first->index]);
    return param->rewritten ? AG_OK : FAIL_MEMORY();
}

/* Points each slot at the place where launches will store it. */
static ag_status link_slots(Kernel *kernel, const Signature *signature) {
    Arena *arena = &kernel->program->arena;
    Arguments *args = &kernel->args;
    uint64_t *offsets = ARENA_ARRAY(arena, uint64_t, args->param_count);
    args->slot_count = signature->slots.count;
    args->values = ARENA_ARRAY(arena, const void *, args->slot_count);
    args->sizes = ARENA_ARRAY(arena, size_t, args->slot_count);
    if (!args->values || !args->sizes || !offsets)
        return FAIL_MEMORY();
    for (size_t i = 0, buffers = 0; i < args->slot_count; i++) {
        const ArgSlot *slot = &signature->slots.items[i];
        args->sizes[i] = slot->bytes;
        if (slot->kind != SLOT_POINTER_MEMORY)
            args->values[i] = value_for(kernel, slot, offsets);
        else if (!args->values[i])
            TRY(link_pointer_memories(kernel, slot, &args->values[i]));
        if (slot->kind == SLOT_BUFFER)
            args->params[i].offset = &offsets[buffers++];
        if (slot->kind == SLOT_SHARED)
            kernel->traits.shared_size = &args->sizes[i];
        if (slot->kind <= SLOT_POINTER_MEMORY)
            args->changing_count = i + 1;
    }
    args->offset_mask = kernel->object.context->target.has_real_addresses ? UINT64_MAX : 0;
    kernel->prepared.launch =
        (ag_plugin_launch){sizeof(ag_plugin_launch), .values = args->values, .sizes = args->sizes,
                           .arg_count = args->slot_count};
    return AG_OK;
}

static Param make_param(const ag_param_info *info) {
    if (info->kind != AG_PARAM_VALUE)
        return (Param){info->kind == AG_PARAM_BUFFER ? BIND_BUFFER : BIND_OTHER,
                       (uint32_t)info->alignment - 1, .accepted = NULL};
    Scalar scalar = type_scalar(info->type);
    if (!scalar || scalar_is_float(scalar) || ag_type_lanes(info->type) > 1)
        return (Param){.binder = !scalar                ? BIND_STRUCT
                                 : info->type == AG_F32 ? BIND_F32
                                                        : BIND_OTHER};
    uint64_t range = scalar == SCALAR_BOOL ? 1 : UINT64_MAX >> (64 - 8 * info->size);
    return (Param){.binder = BIND_INTEGER,
                   .lowest = scalar_is_signed_integer(scalar) ? ~(range / 2) : 0,
                   .range = range};
}

static ag_status add_site(void *user, const PointerSite *site) {
    Param *param = user;
    param->sites[param->site_count++] = (Site){site->offset, ag_type_alignment(site->target) - 1,
                                               site->target, .is_pitched = site_is_pitched(site)};
    return AG_OK;
}

static ag_status add_address_site(Arena *arena, Param *param, const ag_param_info *info) {
    param->address = ARENA_NEW(arena, Site);
    if (!param->address)
        return FAIL_MEMORY();
    /* CUDA C's 3-vectors are not padded, so they lie among their scalars. */
    bool is_packed = ag_type_lanes(info->type) == 3 && ag_type_size(info->type) != info->size;
    *param->address =
        (Site){0, param->alignment_mask, is_packed ? ag_type_scalar(info->type) : info->type};
    return AG_OK;
}

static ag_status find_sites(Kernel *kernel, Param *param, const ag_param_info *info) {
    Arena *arena = &kernel->program->arena;
    if (info->kind == AG_PARAM_BUFFER)
        return add_address_site(arena, param, info);
    size_t count = info->kind == AG_PARAM_VALUE ? type_pointer_count(info->type) : 0;
    if (!count || count > MAX_ARGUMENT_POINTERS)
        return AG_OK;
    param->sites = ARENA_ARRAY(arena, Site, count);
    if (!param->sites)
        return FAIL_MEMORY();
    return type_each_pointer(info->type, add_site, param);
}

/* Such a parameter has no short cut, since each launch looks its images up. */
static ag_status take_images(Kernel *kernel, const Signature *signature, ag_param_info *infos) {
    kernel->images = ARENA_ARRAY(&kernel->program->arena, ImageArg, signature->images.count);
    if (!kernel->images)
        return FAIL_MEMORY();
    kernel->image_count = signature->images.count;
    for (size_t i = 0; i < signature->images.count; i++) {
        const ImageUse *use = &signature->images.items[i];
        Param *param = &kernel->args.params[use->parameter];
        kernel->images[i].use = *use;
        param->images = param->images ? param->images : &kernel->images[i];
        param->image_count++;
        param->binder = BIND_OTHER;
        if (!ag_type_struct(infos[use->parameter].type)) {
            infos[use->parameter].image_uses = use->flags;
            infos[use->parameter].image_shapes = use->shapes;
        }
    }
    return AG_OK;
}

static ag_status take_signature(Kernel *kernel, const Signature *signature) {
    Arena *arena = &kernel->program->arena;
    size_t count = kernel->args.param_count = signature->params.count;
    kernel->args.params = ARENA_ARRAY(arena, Param, count);
    ag_param_info *infos = ARENA_ARRAY(arena, ag_param_info, count);
    const ag_param_info **listed = ARENA_ARRAY(arena, const ag_param_info *, count);
    const char *why = signature->refusal ? signature->refusal : signature->unusable;
    kernel->unusable = why ? program_keep(kernel->program, why) : NULL;
    kernel->is_refused = signature->refusal != NULL;
    if (!kernel->args.params || !infos || !listed || !kernel->unusable != !why)
        return FAIL_MEMORY();
    for (size_t i = 0; i < count; i++) {
        infos[i] = signature->params.items[i];
        infos[i].struct_size = sizeof *infos;
        infos[i].name = program_keep(kernel->program, infos[i].name);
        if (!infos[i].name)
            return FAIL_MEMORY();
        listed[i] = &infos[i];
        kernel->args.params[i] = make_param(&infos[i]);
        TRY(find_sites(kernel, &kernel->args.params[i], &infos[i]));
        kernel->traits.has_local_params |= infos[i].kind == AG_PARAM_LOCAL;
    }
    kernel->info.struct_size = sizeof kernel->info;
    kernel->info.param_count = count;
    kernel->info.params = listed;
    memcpy(kernel->info.required_group, signature->required_group,
           sizeof signature->required_group);
    kernel->traits.can_pad = signature->can_pad;
    kernel->traits.can_go_in_parts = signature->can_go_in_parts;
    kernel->traits.needs_original = signature->needs_original;
    TRY(take_images(kernel, signature, infos));
    return link_slots(kernel, signature);
}

/* Drivers accept more plain parameters than their stated limit. So only a kernel with a by-value
 * struct is held to that limit. */
static ag_status check_parameter_space(Kernel *kernel) {
    const ag_device_info *device = kernel->object.context->device;
    const ag_param_info *largest = NULL;
    uint64_t bytes = 0;
    size_t pointers = 0;
    for (size_t i = 0; i < kernel->args.slot_count; i++) {
        const ag_param_info *info = i < kernel->args.param_count ? kernel->info.params[i] : NULL;
        bool is_value = info && info->kind == AG_PARAM_VALUE;
        bytes =
            round_up(bytes, is_value ? info->alignment : sizeof(uint64_t)) + kernel->args.sizes[i];
        if (is_value && ag_type_struct(info->type) && (!largest || info->size > largest->size))
            largest = info;
        if (is_value && type_pointer_count(info->type) > pointers)
            pointers = type_pointer_count(info->type);
    }
    if (!largest || kernel->unusable ||
        (bytes <= device->max_parameter_bytes && pointers <= MAX_ARGUMENT_POINTERS))
        return AG_OK;
    Text why = {.arena = &kernel->program->arena};
    text_printf(&why, "%s can't be launched: ", kernel->info.name);
    if (bytes > device->max_parameter_bytes)
        text_printf(&why,
                    "its parameters, hidden ones included, take %" PRIu64
                    " bytes, and the limit is %" PRIu64 " on %s",
                    bytes, device->max_parameter_bytes, device->name);
    else
        text_printf(&why, "an argument has %zu pointers, and the limit is %d", pointers,
                    MAX_ARGUMENT_POINTERS);
    text_printf(&why, "; pass '%s' in a buffer or a mirror", largest->name);
    kernel->unusable = why.data;
    return why.failed ? FAIL_MEMORY() : AG_OK;
}

static bool follows_pointers(const Kernel *kernel) {
    const Program *program = kernel->program;
    bool follows = program->has_variable_with_pointers;
    for (size_t i = 0; i < kernel->args.param_count; i++) {
        follows |= kernel->info.params[i]->kind == AG_PARAM_BUFFER &&
                   may_hold_pointers(program, kernel->info.params[i]->type);
        for (size_t site = 0; site < kernel->args.params[i].site_count; site++)
            follows |= may_hold_pointers(program, kernel->args.params[i].sites[site].target);
    }
    return follows;
}

/* AMD's OpenCL states 256 work-items a group and 1024 a dimension, and takes the latter from a
 * kernel that requires its group. */
static void allow_larger_groups(Kernel *kernel, const Signature *signature) {
    const Context *context = kernel->object.context;
    const ag_device_info *device = context->device;
    kernel->variants.most_unsized = kernel->info.max_group_items;
    if (signature->can_require_group && context->default_queue.id &&
        kernel->variants.most_unsized == device->max_group_items &&
        device->max_group[0] > device->max_group_items)
        kernel->info.max_group_items = device->max_group[0];
}

/* A bundle's binary is there to spare the compiler, so it runs as it is. */
static ag_status allow_tailoring(Kernel *kernel) {
    Program *program = kernel->program;
    if (!kernel->image_count || program->is_imported ||
        program->info.language != AG_LANGUAGE_CUDA_C ||
        kernel->object.context->target.language != AG_LANGUAGE_OPENCL_C)
        return AG_OK;
    Tailored *all = ARENA_ARRAY(&program->arena, Tailored, MOST_TAILORED);
    uint32_t *settings =
        ARENA_ARRAY(&program->arena, uint32_t, MOST_TAILORED * kernel->image_count);
    if (!all || !settings)
        return FAIL_MEMORY();
    for (size_t i = 0; i < MOST_TAILORED; i++)
        all[i].settings = settings + i * kernel->image_count;
    kernel->variants.tailored = all;
    return AG_OK;
}

static ag_status open_native(Kernel *kernel, const Signature *signature) {
    Context *context = kernel->object.context;
    kernel->symbol = program_keep(kernel->program, signature->symbol);
    if (!kernel->symbol)
        return FAIL_MEMORY();
    ag_status status = context->plugin->kernel_create(kernel->program->native, signature->symbol,
                                                      kernel->args.slot_count, &kernel->info,
                                                      &kernel->variants.original);
    if (status)
        return context_note(context, FAIL(status, "the driver can't make the kernel %s: %s",
                                          kernel->info.name, ag_error_message()));
    if (!kernel->info.local_bytes) /* PoCL 5 reports none */
        kernel->info.local_bytes = signature->local_bytes;
    kernel->traits.needs_group = signature->local_use == LOCAL_USE_UNKNOWN
                                     ? kernel->info.local_bytes >= SMALLEST_REPORTED_ARRAY
                                     : signature->local_use == LOCAL_USE_FIXED;
    allow_larger_groups(kernel, signature);
    kernel->traits.follows_pointers = follows_pointers(kernel);
    kernel->variants.can_ungroup = signature->can_ungroup && !kernel->traits.has_local_params;
    return allow_tailoring(kernel);
}

ag_status kernel_create(Program *program, size_t index, const Signature *signature) {
    Kernel *kernel = ARENA_NEW(&program->arena, Kernel);
    if (!kernel)
        return FAIL_MEMORY();
    object_init(&kernel->object, program->object.context, finalize_kernel);
    object_retain(program);
    kernel->program = program;
    kernel->info.name = program->info.kernel_names[index];
    const Signature refused = {.refusal = signature->refusal};
    ag_status status = take_signature(kernel, signature->refusal ? &refused : signature);
    if (!status)
        status = check_parameter_space(kernel);
    if (!status && !kernel->unusable)
        status = open_native(kernel, signature);
    if (status) {
        object_release(kernel);
        return status;
    }
    if (program->records)
        kernel_hide_records(kernel);
    return object_publish(&kernel->object, KIND_KERNEL, &program->kernels[index].id);
}

static ag_status find_kernel(const Program *program, const char *name, ag_kernel *handle) {
    const ag_program_info *info = &program->info;
    size_t index = 0;
    /* A template's instance may be spelled otherwise than it was built. */
    if (!name_index_find(&program->kernel_names, name, &index))
        while (index < info->kernel_count && !lang_same_name(info->kernel_names[index], name))
            index++;
    if (index < info->kernel_count) {
        Kernel *kernel = NULL;
        TRY(object_acquire(program->kernels[index].id, KIND_KERNEL, &kernel));
        ag_status status = kernel->unusable
                               ? FAIL(kernel->is_refused ? AG_ERROR_BUILD : AG_ERROR_UNSUPPORTED,
                                      "%s", kernel->unusable)
                               : AG_OK;
        object_release(kernel);
        handle->id = status ? 0 : program->kernels[index].id;
        return status;
    }
    Text why = {0};
    text_printf(&why, "the program has no kernel named '%s'; %s", name,
                info->kernel_count ? "its kernels are: " : "it has no kernels at all");
    for (size_t i = 0; i < info->kernel_count; i++)
        text_printf(&why, "%s%s", i ? ", " : "", info->kernel_names[i]);
    if (program->templates)
        text_printf(
            &why,
            "; a template kernel (%s) needs its instance, such as k<float>, among the program's instances",
            program->templates);
    return error_take(AG_ERROR_NAME, &why);
}

ag_status ag_kernel_get(ag_program program, const char *name, ag_kernel *kernel) {
    REQUIRE(kernel);
    *kernel = (ag_kernel){0};
    REQUIRE(name);
    Program *self = NULL;
    TRY(object_acquire(program.id, KIND_PROGRAM, &self));
    ag_status status = find_kernel(self, name, kernel);
    object_release(self);
    return status;
}

ag_status ag_kernel_inspect(ag_kernel kernel, const ag_kernel_info **info) {
    REQUIRE(info);
    Kernel *self = NULL;
    TRY(object_acquire_from(NULL, kernel.id, KIND_KERNEL, &self));
    *info = &self->info;
    object_release(self);
    return AG_OK;
}

void add_recent_kernels(const Context *context, Text *out) {
    const char *separator = "; launched since the last wait: ";
    for (const Object *object = context->owner.live[KIND_KERNEL]; object; object = object->next) {
        const Kernel *kernel = (const Kernel *)object;
        if (kernel->launched_after > context->waits) {
            text_printf(out, "%s%s", separator, kernel->info.name);
            separator = ", ";
        }
    }
}
