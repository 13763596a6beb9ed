/* Any body under a right head is refused, or is a bundle whose kernels can be made and bound. */
#include "base/crc32.h"

#include <anygpu/anygpu.h>
#include <stdlib.h>
#include <string.h>

enum { HEAD_BYTES = 24, MOST_ARGS = 16 };

/* A context that only builds checks a launch's arguments and its grid, and then refuses it. */
static void launch_with_zeros(ag_kernel kernel) {
    static const char zeros[4096];
    const ag_kernel_info *info;
    ag_arg args[MOST_ARGS];
    if (ag_kernel_inspect(kernel, &info) || info->param_count > MOST_ARGS)
        return;
    for (size_t i = 0; i < info->param_count; i++) {
        const ag_param_info *param = info->params[i];
        args[i] = param->kind == AG_PARAM_VALUE && param->size <= sizeof zeros
                      ? ag_arg_bytes(zeros, param->size)
                  : param->kind == AG_PARAM_LOCAL ? ag_arg_local(4)
                                                  : ag_arg_null();
    }
    if (!ag_launch(kernel, (const ag_grid[]){ag_items(1031)}, args, info->param_count))
        abort();
}

static void load(ag_context context, const ag_bundle_desc *bundle) {
    ag_program program;
    ag_kernel kernel;
    const ag_program_info *info;
    if (ag_program_load(context, bundle, &program) || ag_program_inspect(program, &info))
        return;
    for (size_t i = 0; i < info->kernel_count; i++)
        if (!ag_kernel_get(program, info->kernel_names[i], &kernel))
            launch_with_zeros(kernel);
    ag_program_destroy(program);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const targets[] = {"sm_90", "gfx906"};
    static ag_context contexts[2];
    for (size_t i = 0; i < 2; i++)
        if (!contexts[i].id && ag_context_create(AG_CONTEXT(.target = targets[i]), &contexts[i]))
            abort();
    char *file = malloc(size + !size);
    if (!file)
        return 0;
    memcpy(file, data, size);
    if (size >= HEAD_BYTES) {
        memcpy(file + 12, &(uint32_t){crc32_of(file + HEAD_BYTES, size - HEAD_BYTES)}, 4);
        memcpy(file + 16, &(uint64_t){size}, 8);
    }
    const ag_bundle_info *info;
    const ag_bundle_desc *bundle = AG_BUNDLE(.data = file, size);
    /* A source would go to the compiler, and has a fuzzer of its own. */
    if (!ag_bundle_inspect(bundle, &info) && !info->has_source)
        for (size_t i = 0; i < 2; i++)
            load(contexts[i], bundle);
    ag_bundle_info_free(info);
    free(file);
    return 0;
}
