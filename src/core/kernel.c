/* Makes a program's kernels, with everything that a launch needs allocated beforehand. */
#include "core/program.h"

#include <inttypes.h>
#include <stdlib.h>

/* NVIDIA's OpenCL reports a few bytes of local memory for kernels that declare none. */
enum { SMALLEST_REPORTED_ARRAY = 16 };

static void finalize_kernel(Object *object) {
    Kernel *kernel = (Kernel *)object;
    if (kernel->original)
        object->context->plugin->kernel_destroy(kernel->original);
    if (kernel->ungrouped)
        object->context->plugin->kernel_destroy(kernel->ungrouped);
    for (Sized *sized = kernel->sized, *next; sized; sized = next) {
        next = sized->next;
        object->context->plugin->kernel_destroy(sized->native);
        object->context->plugin->program_destroy(sized->program);
        free(sized);
    }
    object_release(kernel->program);
}

static void add_arg(Kernel *kernel, const void *value, size_t size) {
    kernel->values[kernel->arg_count] = value;
    kernel->sizes[kernel->arg_count++] = size;
}

/* Lays out the flat argument list as the kernel's convention has it. */
static void lay_out_args(Kernel *kernel, const Signature *signature, uint64_t *offsets) {
    size_t buffers = 0;
    bool is_opencl = kernel->convention == CONVENTION_OPENCL;
    for (size_t i = 0; i < kernel->param_count; i++) {
        const ag_param_info *info = kernel->info.params[i];
        bool is_local = info->kind == AG_PARAM_LOCAL;
        kernel->has_local_params |= is_local;
        add_arg(kernel, is_local && is_opencl ? NULL : &kernel->params[i].value,
                is_local                        ? sizeof(uint32_t)
                : info->kind == AG_PARAM_BUFFER ? sizeof(uint64_t)
                                                : info->size);
    }
    for (size_t i = 0; i < kernel->param_count && is_opencl; i++)
        for (size_t site = 0; site < kernel->params[i].site_count; site++)
            add_arg(kernel, &kernel->params[i].sites[site].memory, sizeof(uint64_t));
    kernel->changing_count = kernel->arg_count;
    for (size_t i = 0; i < kernel->param_count; i++)
        if (kernel->info.params[i]->kind == AG_PARAM_BUFFER)
            kernel->params[i].offset = &offsets[buffers++];
    if (is_opencl && buffers)
        add_arg(kernel, offsets, buffers * sizeof *offsets);
    for (Storage storage = 0; storage < STORAGE_COUNT; storage++) {
        const Buffer *buffer = kernel->program->storage[storage]; /* null if it only builds */
        if (signature->takes_storage[storage])
            add_arg(kernel, buffer ? &buffer->argument : NULL, sizeof(uint64_t));
    }
    if (signature->takes_grid)
        add_arg(kernel, &kernel->hidden_grid, sizeof kernel->hidden_grid);
    else if (signature->can_pad)
        add_arg(kernel, kernel->hidden_grid.items, sizeof kernel->hidden_grid.items);
    if (signature->takes_shared)
        add_arg(kernel, NULL, 0);
    kernel->takes_shared = signature->takes_shared;
    kernel->can_pad = signature->can_pad;
    kernel->offset_mask = is_opencl ? 0 : UINT64_MAX;
    kernel->launch = (ag_plugin_launch){sizeof(ag_plugin_launch), .values = kernel->values,
                                        .sizes = kernel->sizes};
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
    param->sites[param->site_count++] =
        (Site){site->offset, ag_type_alignment(site->target) - 1, site->target};
    return AG_OK;
}

static ag_status find_sites(Kernel *kernel, Param *param, const ag_param_info *info) {
    Arena *arena = &kernel->program->arena;
    size_t count = info->kind == AG_PARAM_VALUE ? type_pointer_count(info->type) : 0;
    if (!count || count > MAX_ARGUMENT_POINTERS)
        return AG_OK;
    param->sites = ARENA_ARRAY(arena, Site, count);
    if (kernel->convention == CONVENTION_OPENCL)
        param->rewritten = arena_alloc(arena, info->size);
    if (!param->sites || (kernel->convention == CONVENTION_OPENCL && !param->rewritten))
        return FAIL_MEMORY();
    return type_each_pointer(info->type, add_site, param);
}

static ag_status take_signature(Kernel *kernel, const Signature *signature) {
    Arena *arena = &kernel->program->arena;
    size_t count = kernel->param_count = signature->params.count;
    size_t most_args = count + STORAGE_COUNT + 2;
    kernel->params = ARENA_ARRAY(arena, Param, count);
    ag_param_info *infos = ARENA_ARRAY(arena, ag_param_info, count);
    const ag_param_info **listed = ARENA_ARRAY(arena, const ag_param_info *, count);
    kernel->unusable =
        signature->unusable ? program_keep(kernel->program, signature->unusable) : NULL;
    if (!kernel->params || !infos || !listed || !kernel->unusable != !signature->unusable)
        return FAIL_MEMORY();
    for (size_t i = 0; i < count; i++) {
        infos[i] = signature->params.items[i];
        infos[i].struct_size = sizeof *infos;
        infos[i].name = program_keep(kernel->program, infos[i].name);
        if (!infos[i].name)
            return FAIL_MEMORY();
        listed[i] = &infos[i];
        kernel->params[i] = make_param(&infos[i]);
        TRY(find_sites(kernel, &kernel->params[i], &infos[i]));
        most_args += kernel->params[i].site_count;
    }
    kernel->values = ARENA_ARRAY(arena, const void *, most_args);
    kernel->sizes = ARENA_ARRAY(arena, size_t, most_args);
    uint64_t *offsets = ARENA_ARRAY(arena, uint64_t, count);
    if (!kernel->values || !kernel->sizes || !offsets)
        return FAIL_MEMORY();
    kernel->info.struct_size = sizeof kernel->info;
    kernel->info.param_count = count;
    kernel->info.params = listed;
    memcpy(kernel->info.required_group, signature->required_group,
           sizeof signature->required_group);
    lay_out_args(kernel, signature, offsets);
    return AG_OK;
}

/* Drivers take more plain parameters than they state, so only a struct is held to the limit. */
static ag_status check_parameter_space(Kernel *kernel) {
    const ag_device_info *device = kernel->object.context->device;
    const ag_param_info *largest = NULL;
    uint64_t bytes = 0;
    size_t pointers = 0;
    for (size_t i = 0; i < kernel->arg_count; i++) {
        const ag_param_info *info = i < kernel->param_count ? kernel->info.params[i] : NULL;
        bool is_value = info && info->kind == AG_PARAM_VALUE;
        bytes = round_up(bytes, is_value ? info->alignment : sizeof(uint64_t)) + kernel->sizes[i];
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

/* Raw bytes may be cast to any of the program's structs. */
static bool may_hold_pointers(const ag_program_info *program, ag_type type) {
    for (size_t i = 0; i < program->struct_count && type_scalar(type) && ag_type_size(type) == 1;
         i++)
        if (type_pointer_count(program->structs[i]))
            return true;
    return type_pointer_count(type) || (ag_type_struct(type) && !ag_type_struct(type)->field_count);
}

static bool follows_pointers(const Kernel *kernel) {
    const ag_program_info *program = &kernel->program->info;
    bool follows = false;
    for (size_t i = 0; i < program->variable_count; i++)
        follows |= may_hold_pointers(program, program->variables[i]->type);
    for (size_t i = 0; i < kernel->param_count; i++) {
        follows |= kernel->info.params[i]->kind == AG_PARAM_BUFFER &&
                   may_hold_pointers(program, kernel->info.params[i]->type);
        for (size_t site = 0; site < kernel->params[i].site_count; site++)
            follows |= may_hold_pointers(program, kernel->params[i].sites[site].target);
    }
    return follows;
}

/* AMD's OpenCL states 256 work-items a group and 1024 a dimension, and takes the latter from a
 * kernel that requires its group. */
static void allow_larger_groups(Kernel *kernel) {
    const Context *context = kernel->object.context;
    const ag_device_info *device = context->device;
    kernel->most_unsized = kernel->info.max_group_items;
    if (kernel->convention == CONVENTION_OPENCL && context->default_queue.id &&
        !kernel->info.required_group[0] && kernel->most_unsized == device->max_group_items &&
        device->max_group[0] > device->max_group_items)
        kernel->info.max_group_items = device->max_group[0];
}

static ag_status open_native(Kernel *kernel, const Signature *signature) {
    Context *context = kernel->object.context;
    kernel->symbol = program_keep(kernel->program, signature->symbol);
    if (!kernel->symbol)
        return FAIL_MEMORY();
    TRY(context_note(context, context->plugin->kernel_create(kernel->program->native,
                                                             signature->symbol, kernel->arg_count,
                                                             &kernel->info, &kernel->original)));
    if (!kernel->info.local_bytes) /* PoCL 5 reports none */
        kernel->info.local_bytes = signature->local_bytes;
    kernel->needs_group = signature->local_use == LOCAL_USE_UNKNOWN
                              ? kernel->info.local_bytes >= SMALLEST_REPORTED_ARRAY
                              : signature->local_use == LOCAL_USE_FIXED;
    allow_larger_groups(kernel);
    kernel->follows_pointers = follows_pointers(kernel);
    kernel->can_ungroup = signature->can_ungroup && !kernel->has_local_params;
    return AG_OK;
}

ag_status kernel_create(Program *program, size_t index, const Signature *signature,
                        Convention convention) {
    Kernel *kernel = ARENA_NEW(&program->arena, Kernel);
    if (!kernel)
        return FAIL_MEMORY();
    object_init(&kernel->object, program->object.context, finalize_kernel);
    object_retain(program);
    kernel->program = program;
    kernel->convention = convention;
    kernel->info.name = program->info.kernel_names[index];
    ag_status status = take_signature(kernel, signature);
    if (!status)
        status = check_parameter_space(kernel);
    if (!status && !kernel->unusable)
        status = open_native(kernel, signature);
    if (status) {
        object_release(kernel);
        return status;
    }
    return object_publish(&kernel->object, KIND_KERNEL, &program->kernels[index].id);
}

static ag_status find_kernel(const Program *program, const char *name, ag_kernel *handle) {
    const ag_program_info *info = &program->info;
    for (size_t i = 0; i < info->kernel_count; i++) {
        if (!equal(info->kernel_names[i], name))
            continue;
        Kernel *kernel = NULL;
        TRY(object_acquire(program->kernels[i].id, KIND_KERNEL, &kernel));
        ag_status status =
            kernel->unusable ? FAIL(AG_ERROR_UNSUPPORTED, "%s", kernel->unusable) : AG_OK;
        object_release(kernel);
        handle->id = status ? 0 : program->kernels[i].id;
        return status;
    }
    Text why = {0};
    text_printf(&why, "the program has no kernel named '%s'; %s", name,
                info->kernel_count ? "its kernels are: " : "it has no kernels at all");
    for (size_t i = 0; i < info->kernel_count; i++)
        text_printf(&why, "%s%s", i ? ", " : "", info->kernel_names[i]);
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
    for (const Object *object = context->live[KIND_KERNEL]; object; object = object->next) {
        const Kernel *kernel = (const Kernel *)object;
        if (kernel->launched_after > context->waits) {
            text_printf(out, "%s%s", separator, kernel->info.name);
            separator = ", ";
        }
    }
}
