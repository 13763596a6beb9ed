/* anygpu build */
#include "cli/picture.h"

#include <inttypes.h>
#include <stdio.h>

ag_program_desc program_of(const Options *options) {
    return *AG_PROGRAM(.path = options->file, .math = options->math,
                       .defines = options->defines.items, .includes = options->includes.items,
                       .instances = options->instances.items);
}

ag_status build_file(ag_context context, const Options *options, ag_program *program) {
    const ag_program_info *info;
    const ag_bundle_desc *bundle = bundle_of(options);
    const ag_program_desc desc = program_of(options);
    ag_status status = bundle ? ag_program_load(context, bundle, program)
                              : ag_program_build(context, &desc, program);
    if (!status && !ag_program_inspect(*program, &info) && *info->warnings)
        fprintf(stderr, "%s\n", info->warnings);
    return status;
}

static void describe_kernel(ag_program program, const char *name) {
    ag_kernel kernel;
    const ag_kernel_info *info;
    ag_status status = ag_kernel_get(program, name, &kernel);
    if (status == AG_ERROR_BUILD) /* The log has told of it. */
        return;
    if (status) {
        printf("%s\n", ag_error_message());
        return;
    }
    check(ag_kernel_inspect(kernel, &info));
    printf("%s(", name);
    for (size_t i = 0; i < info->param_count; i++) {
        const ag_param_info *param = info->params[i];
        const char *picture = picture_type_name(param);
        if (picture)
            printf("%s%s %s", i ? ", " : "", picture, param->name);
        else
            printf("%s%s%s%s %s%s", i ? ", " : "", param->kind == AG_PARAM_LOCAL ? "local " : "",
                   param->is_const ? "const " : "", ag_type_name(param->type),
                   param->kind == AG_PARAM_VALUE ? "" : "*", param->name);
    }
    printf(")\n    ");
    if (info->registers)
        printf("%" PRIu32 " registers, ", info->registers);
    printf("%" PRIu64 " bytes of scratch, %" PRIu64 " bytes of local memory, groups up to %" PRIu64
           "\n",
           info->scratch_bytes, info->local_bytes, info->max_group_items);
}

static void describe_struct(const ag_struct *type) {
    printf("struct %s, %zu bytes aligned to %zu\n", type->name, type->size, type->alignment);
    for (const ag_field *field = type->fields; field < type->fields + type->field_count; field++) {
        printf("%7zu  %s%s %s", field->offset, field->flags & AG_FIELD_TO_CONST ? "const " : "",
               ag_type_name(field->type), field->name);
        for (size_t axis = 0; axis < field->rank; axis++)
            printf("[%zu]", field->shape[axis]);
        if (AG_BIT_WIDTH(field->flags))
            printf(" : %u, from bit %u", AG_BIT_WIDTH(field->flags), AG_FIRST_BIT(field->flags));
        if (field->flags & AG_FIELD_BITS && !AG_BIT_WIDTH(field->flags))
            printf(", a bit-field somewhere in these");
        else if (field->flags & AG_FIELD_IN_UNION)
            printf(", in a union");
        printf("\n");
    }
}

static void describe_program(const Options *options, const char *target) {
    const ag_bundle_desc *bundle = bundle_of(options);
    ag_context context;
    const ag_device_info *device;
    const ag_program_info *info;
    check(ag_context_create(AG_CONTEXT(.target = target, .bundle = bundle), &context));
    check(ag_context_device(context, &device));
    ag_program program;
    check(build_file(context, options, &program));
    check(ag_program_inspect(program, &info));
    if (options->show_source)
        fputs(info->source, stdout);
    for (size_t i = 0; i < info->kernel_count && !options->show_source; i++)
        describe_kernel(program, info->kernel_names[i]);
    for (size_t i = 0; i < info->variable_count && !options->show_source; i++)
        printf("%s %s, of %s\n", info->variables[i]->is_const ? "__constant__" : "__device__",
               info->variables[i]->name, ag_type_name(info->variables[i]->type));
    for (size_t i = 0; i < info->struct_count && !options->show_source; i++)
        describe_struct(ag_type_struct(info->structs[i]));
    fflush(stdout);
    size_t built = 0;
    for (size_t i = 0; i < info->kernel_count; i++)
        built += ag_kernel_get(program, info->kernel_names[i], &(ag_kernel){0}) != AG_ERROR_BUILD;
    fprintf(stderr, "%s %s%zu kernel%s for %s (%s).\n", bundle ? "Loaded" : "Built",
            built < info->kernel_count ? arena_printf(&memory, "%zu of ", built) : "",
            info->kernel_count, info->kernel_count == 1 ? "" : "s", device->name, device->backend);
    check(ag_context_destroy(context));
}

/* Returns whether it has a program to describe too. */
static bool describe_bundle(const Options *options, const ag_bundle_desc *bundle) {
    const ag_bundle_info *info;
    check(ag_bundle_inspect(bundle, &info));
    if (options->show_source && !info->has_source)
        fail("%s has no source to show", options->file);
    if (!options->show_source)
        printf("A bundle of anygpu %s: %s\n", printable(info->version), bundle_summary(info));
    bool has_program = info->program != NULL;
    ag_bundle_info_free(info);
    return has_program;
}

void command_build(const Options *options) {
    if (options->out) {
        write_bundle(options);
        return;
    }
    if (options->no_source || options->depfile || *options->algorithms.items ||
        options->groups.items->dims)
        fail_usage(
            "--no-source, --algorithms, --group and --depfile are for a bundle, which needs --out");
    const ag_bundle_desc *bundle = bundle_of(options);
    size_t count = options->targets.count - 1;
    const char *target = options->targets.items[count ? count - 1 : 0];
    if (count > 1)
        warn("without --out, only the last target is built");
    if (!bundle || describe_bundle(options, bundle))
        describe_program(options, target && equal(target, "native") ? NULL : target);
}
