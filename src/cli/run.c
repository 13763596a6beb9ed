/* anygpu run */
#include "base/os.h"
#include "cli/numbers.h"
#include "cli/repack.h"

#include <stdio.h>

/* One of the kernel's parameters, and what the command line gives it. */
typedef struct Binding {
    const ag_param_info *param;
    const char *subject; /* how messages name it */
    const char *text;
    NpyArray array;
    Repacking plan;
    char *packed;
    ag_buffer buffer;
} Binding;

static const char *parameter_list(const ag_kernel_info *kernel) {
    Text names = {.arena = &memory};
    for (size_t i = 0; i < kernel->param_count; i++)
        text_join(&names, ", ", kernel->params[i]->name);
    return kernel->param_count ? names.data : "none";
}

static void assign(const ag_kernel_info *kernel, Binding *bindings, const char *assignment) {
    const char *name = arena_string(&memory, assignment, strcspn(assignment, "="));
    for (size_t i = 0; i < kernel->param_count; i++) {
        if (!equal(kernel->params[i]->name, name))
            continue;
        if (bindings[i].text)
            fail_usage("'%s' is given twice", name);
        bindings[i].text = assignment + strlen(name) + 1;
        return;
    }
    fail("%s has no parameter '%s'; its parameters are: %s", kernel->name, name,
         parameter_list(kernel));
}

static Binding *match_parameters(const ag_kernel_info *kernel, const Options *options) {
    Binding *bindings = ARENA_ARRAY(&memory, Binding, kernel->param_count);
    for (size_t i = 0; i < options->assignments.count; i++)
        assign(kernel, bindings, options->assignments.items[i]);
    for (size_t i = 0; i < kernel->param_count; i++) {
        Text subject = {.arena = &memory};
        text_printf(&subject, "%s: argument %zu '%s'", kernel->name, i + 1,
                    kernel->params[i]->name);
        bindings[i].param = kernel->params[i];
        bindings[i].subject = subject.data;
        if (!bindings[i].text)
            fail("%s is missing; give it as %s=VALUE", subject.data, kernel->params[i]->name);
    }
    return bindings;
}

static uint64_t count_after(const Binding *binding, const char *prefix) {
    uint64_t count;
    if (!parse_count(binding->text + strlen(prefix), &count))
        fail("%s needs a whole number after '%s', not '%s'", binding->subject, prefix,
             binding->text + strlen(prefix));
    return count;
}

static bool names_array(const char *text) {
    size_t length = strlen(text);
    return starts_with(text, "zeros:") || strchr(text, '/') ||
           (length > 4 && equal_ignoring_case(text + length - 4, ".npy"));
}

static void load_array(Binding *binding) {
    if (starts_with(binding->text, "zeros:")) {
        binding->array =
            zeros_for(binding->subject, binding->param, count_after(binding, "zeros:"));
    } else {
        Text bytes = {.arena = &memory};
        int error = os_read_file(binding->text, SIZE_MAX / 4, &bytes);
        const char *problem =
            error ? strerror(error) : npy_parse(&memory, bytes.data, bytes.length, &binding->array);
        if (problem)
            fail("%s: can't read %s: %s", binding->subject, binding->text, problem);
    }
    binding->plan = plan_repacking(binding->subject, &binding->array, binding->param);
    binding->packed = repack_for_kernel(&binding->plan, &binding->array);
}

static ag_arg value_argument(Binding *binding) {
    const ag_param_info *param = binding->param;
    if (names_array(binding->text)) {
        load_array(binding);
        if (binding->plan.count != 1 || starts_with(binding->text, "zeros:"))
            fail("%s expects one value of %s, got the buffer '%s'", binding->subject,
                 ag_type_name(param->type), binding->text);
        return ag_arg_bytes(binding->packed, param->size);
    }
    if (ag_type_struct(param->type))
        fail("%s expects a struct %s, as a structured .npy file with one element, got '%s'",
             binding->subject, ag_type_name(param->type), binding->text);
    return ag_arg_value(param->type, parse_numbers(binding->subject, binding->text, param->type));
}

static ag_arg make_argument(ag_context context, Binding *binding) {
    const ag_param_info *param = binding->param;
    if (starts_with(binding->text, "local:"))
        return ag_arg_local(count_after(binding, "local:"));
    if (param->kind == AG_PARAM_LOCAL)
        fail("%s expects local memory, as local:BYTES, got '%s'", binding->subject, binding->text);
    if (param->kind == AG_PARAM_VALUE)
        return value_argument(binding);
    if (!names_array(binding->text))
        fail("%s expects a buffer of %s, as a .npy file or zeros:COUNT, got '%s'", binding->subject,
             ag_type_name(param->type), binding->text);
    load_array(binding);
    check(ag_buffer_create(context, AG_BYTES, binding->plan.count * param->size, binding->packed,
                           &binding->buffer));
    return ag_arg_buffer(binding->buffer);
}

static void deliver(Binding *binding, const char *folder) {
    NpyArray *array = &binding->array;
    check(ag_buffer_read(binding->buffer, 0, binding->plan.count * binding->param->size,
                         binding->packed));
    repack_from_kernel(&binding->plan, binding->packed, array);
    if (!folder) {
        printf("%s = ", binding->param->name);
        print_preview(array);
        return;
    }
    Text path = {.arena = &memory};
    Text header = {.arena = &memory};
    text_printf(&path, "%s/%s.npy", folder, binding->param->name);
    npy_add_header(array, &header);
    int error =
        os_write_file(path.data, &header, array->data, array->shape.count * array->type.size);
    if (error)
        fail("can't write %s: %s", path.data, strerror(error));
}

static void check_usage(const Options *options) {
    const ag_grid *grid = &options->grid;
    if (!options->kernel)
        fail_usage("run needs --kernel NAME; 'anygpu build FILE' lists the kernels");
    if (!grid->items.dims == !grid->groups.dims)
        fail_usage("run needs either --items or --groups");
}

void command_run(const Options *options) {
    ag_context context;
    ag_kernel kernel;
    const ag_device_info *device;
    const ag_kernel_info *info;
    check_usage(options);
    check(ag_context_create(NULL, &context));
    check(ag_context_device(context, &device));
    check(ag_kernel_get(build_file(context, options), options->kernel, &kernel));
    check(ag_kernel_inspect(kernel, &info));

    Binding *bindings = match_parameters(info, options);
    ag_arg *args = ARENA_ARRAY(&memory, ag_arg, info->param_count);
    for (size_t i = 0; i < info->param_count; i++)
        args[i] = make_argument(context, &bindings[i]);
    int error = options->out ? os_make_folder(options->out) : 0;
    if (error)
        fail("can't write to the folder %s: %s", options->out, strerror(error));

    check(ag_launch(kernel, &options->grid, args, info->param_count));
    check(ag_context_wait(context));
    fprintf(stderr, "Ran %s on %s (%s).\n", info->name, device->name, device->backend);
    for (size_t i = 0; i < info->param_count; i++)
        if (bindings[i].buffer.id && !bindings[i].param->is_const)
            deliver(&bindings[i], options->out);
    check(ag_context_destroy(context));
}
