/* Makes a program's kernels, with everything that a launch needs allocated beforehand. */
#include "core/program.h"

/* NVIDIA's OpenCL reports a few bytes of local memory for kernels that declare none. */
enum { SMALLEST_REPORTED_ARRAY = 16 };

static void finalize_kernel(Object *object) {
    Kernel *kernel = (Kernel *)object;
    if (kernel->native)
        object->context->plugin->kernel_destroy(kernel->native);
    object_release(kernel->program);
}

static const char *keep(Arena *arena, const char *string) {
    return arena_string(arena, string, strlen(string));
}

static void add_value_arg(Kernel *kernel, const void *data, size_t size) {
    kernel->args[kernel->arg_count++] = (ag_plugin_arg){AG_PLUGIN_ARG_VALUE, size, data, {0}};
}

/* Lays out the flat argument list as the kernel's convention has it. */
static void lay_out_args(Kernel *kernel, const Signature *signature) {
    size_t count = kernel->info.param_count;
    for (size_t i = 0; i < count; i++) {
        Param *param = &kernel->params[i];
        param->arg = &kernel->args[i];
        add_value_arg(kernel, &param->value, param->info.size);
        if (param->info.kind == AG_PARAM_BUFFER)
            *param->arg = (ag_plugin_arg){.kind = AG_PLUGIN_ARG_BUFFER, .size = sizeof(uint64_t)};
        else if (param->info.kind == AG_PARAM_LOCAL && kernel->convention == CONVENTION_OPENCL)
            *param->arg = (ag_plugin_arg){.kind = AG_PLUGIN_ARG_LOCAL};
        else if (param->info.kind == AG_PARAM_LOCAL)
            param->arg->size = sizeof(uint32_t);
    }
    for (size_t i = 0; i < count && kernel->convention == CONVENTION_OPENCL; i++)
        if (kernel->params[i].info.kind == AG_PARAM_BUFFER)
            add_value_arg(kernel, &kernel->params[i].offset, sizeof(uint64_t));
    if (signature->takes_grid)
        add_value_arg(kernel, &kernel->hidden_grid, sizeof kernel->hidden_grid);
}

static ag_status take_signature(Kernel *kernel, const Signature *signature) {
    Arena *arena = &kernel->program->arena;
    size_t count = signature->params.count;
    const ag_param_info **infos = ARENA_ARRAY(arena, const ag_param_info *, count);
    kernel->params = ARENA_ARRAY(arena, Param, count);
    kernel->args = ARENA_ARRAY(arena, ag_plugin_arg, 2 * count + 1);
    kernel->unusable = signature->unusable ? keep(arena, signature->unusable) : NULL;
    if (!infos || !kernel->params || !kernel->args || !kernel->unusable != !signature->unusable)
        return FAIL_MEMORY();
    for (size_t i = 0; i < count; i++) {
        Param *param = &kernel->params[i];
        param->info = signature->params.items[i];
        param->info.name = keep(arena, param->info.name);
        if (!param->info.name)
            return FAIL_MEMORY();
        if (param->info.kind == AG_PARAM_VALUE && ag_type_lanes(param->info.type) == 1)
            param->scalar = type_scalar(param->info.type);
        infos[i] = &param->info;
    }
    kernel->info.struct_size = sizeof kernel->info;
    kernel->info.param_count = count;
    kernel->info.params = infos;
    memcpy(kernel->info.required_group, signature->required_group,
           sizeof signature->required_group);
    lay_out_args(kernel, signature);
    kernel->launch = (ag_plugin_launch){sizeof(ag_plugin_launch), .arg_count = kernel->arg_count,
                                        .args = kernel->args};
    return AG_OK;
}

static ag_status open_native(Kernel *kernel, const Signature *signature) {
    Context *context = kernel->object.context;
    TRY(context_note(context, context->plugin->kernel_create(kernel->program->native,
                                                             signature->symbol, kernel->arg_count,
                                                             &kernel->info, &kernel->native)));
    kernel->needs_group = signature->local_use == LOCAL_USE_UNKNOWN
                              ? kernel->info.local_bytes >= SMALLEST_REPORTED_ARRAY
                              : signature->local_use == LOCAL_USE_FIXED;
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
    return error_take(AG_ERROR_NO_KERNEL, &why);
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
