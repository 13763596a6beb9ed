/* anygpu run */
#include "base/os.h"
#include "cli/bindings.h"
#include "cli/numbers.h"

#include <inttypes.h>
#include <stdio.h>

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
        if (binding->count > 1 && binding->plan.count != binding->count)
            fail("%s expects %" PRIu64 " of %s, and '%s' has %" PRIu64, binding->subject,
                 binding->count, ag_type_name(param->type), binding->text, binding->plan.count);
        if (binding->count == 1 &&
            (binding->plan.count != 1 || starts_with(binding->text, "zeros:")))
            fail("%s expects one value of %s, got the buffer '%s'", binding->subject,
                 ag_type_name(param->type), binding->text);
        return ag_arg_bytes(binding->packed, param->size);
    }
    if (!ag_type_scalar(param->type))
        fail(
            "%s expects a struct %s, as a structured .npy file with one element or as %s.FIELD=VALUE for each field, got '%s'",
            binding->subject, ag_type_name(param->type), param->name, binding->text);
    return ag_arg_value(
        param->type, parse_numbers(binding->subject, binding->text, param->type, binding->count));
}

static ag_arg make_argument(ag_context context, Binding *binding) {
    const ag_param_info *param = binding->param;
    if (!binding->text)
        return ag_arg_bytes(binding->packed, param->size);
    if (param->kind == AG_PARAM_BUFFER && equal(binding->text, "null"))
        return ag_arg_null();
    if (starts_with(binding->text, "local:") && !binding->place)
        return ag_arg_local(count_after(binding, "local:"));
    if (param->kind == AG_PARAM_LOCAL)
        fail("%s expects local memory, as local:BYTES, got '%s'", binding->subject, binding->text);
    if (param->kind == AG_PARAM_VALUE)
        return value_argument(binding);
    if (!names_array(binding->text))
        fail("%s expects a buffer of %s, as a .npy file or zeros:COUNT, got '%s'", binding->subject,
             ag_type_name(param->type), binding->text);
    load_array(binding);
    /* With its type, a buffer has its pointers checked. */
    ag_buffer whole;
    uint64_t bytes = binding->plan.count * param->size;
    ag_type type = ag_type_scalar(param->type) ? AG_BYTES : param->type;
    check(ag_buffer_create(context, type, bytes / ag_type_size(type), binding->packed, &whole));
    check(ag_buffer_slice(whole, 0, bytes, AG_BYTES, &binding->buffer));
    return ag_arg_buffer(binding->buffer);
}

static void set_field(ag_context context, Binding *binding) {
    ag_arg arg = make_argument(context, binding);
    void *address = arg.kind == AG_ARG_BUFFER ? ag_address(arg.as.buffer) : NULL;
    if (binding->param->kind == AG_PARAM_BUFFER)
        memcpy(binding->place, &address, sizeof address);
    else if (arg.data)
        memcpy(binding->place, arg.data, binding->count * binding->param->size);
}

/* The value may be shorter than the variable, as with cudaMemcpyToSymbol. */
static void set_variable(ag_program program, Binding *binding) {
    const ag_param_info *param = binding->param;
    ag_buffer whole;
    ag_type type;
    uint64_t room;
    check(ag_program_variable(program, param->name, &whole));
    check(ag_buffer_type(whole, &type));
    check(ag_buffer_count(whole, &room));
    room = room * ag_type_size(type) / param->size;
    if (names_array(binding->text)) {
        load_array(binding);
    } else {
        uint64_t numbers = list_length(binding->text);
        binding->count = (numbers + ag_type_lanes(param->type) - 1) / ag_type_lanes(param->type);
        if (param->size != ag_type_size(param->type) && binding->count > 1)
            fail("%s takes several 3-vectors as a .npy file only", binding->subject);
        binding->array = zeros_for(binding->subject, param, binding->count);
        binding->plan = plan_repacking(binding->subject, &binding->array, param);
        binding->packed = (char *)value_argument(binding).data;
    }
    if (binding->plan.count > room)
        fail("%s has %" PRIu64 " elements, and '%s' has %" PRIu64, binding->subject, room,
             binding->text, binding->plan.count);
    check(ag_buffer_slice(whole, 0, binding->plan.count * param->size, AG_BYTES, &binding->buffer));
    check(ag_buffer_write(binding->buffer, 0, binding->plan.count * param->size, binding->packed));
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
    ag_program program = build_file(context, options);
    const ag_program_info *program_info;
    check(ag_program_inspect(program, &program_info));
    check(ag_kernel_get(program, options->kernel, &kernel));
    check(ag_kernel_inspect(kernel, &info));

    Bindings bindings = match_names(program_info, info, options->assignments);
    ag_arg *args = ARENA_ARRAY(&memory, ag_arg, info->param_count);
    for (size_t i = 0; i < bindings.count; i++) {
        if (i < info->param_count)
            args[i] = make_argument(context, &bindings.items[i]);
        else if (bindings.items[i].place)
            set_field(context, &bindings.items[i]);
        else if (bindings.items[i].text)
            set_variable(program, &bindings.items[i]);
    }
    int error = options->out ? os_make_folder(options->out) : 0;
    if (error)
        fail("can't write to the folder %s: %s", options->out, strerror(error));

    check(ag_launch(kernel, &options->grid, args, info->param_count));
    check(ag_context_wait(context));
    fprintf(stderr, "Ran %s on %s (%s).\n", info->name, device->name, device->backend);
    for (size_t i = 0; i < bindings.count; i++)
        if (bindings.items[i].buffer.id && !bindings.items[i].param->is_const)
            deliver(&bindings.items[i], options->out);
    check(ag_context_destroy(context));
}
