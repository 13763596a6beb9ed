/* Loads cubins, and launches their kernels. */
#include "base/os.h"
#include "base/ptxas.h"
#include "cuda/plugin.h"

#include <stdlib.h>

struct ag_plugin_program {
    ag_plugin_context *context;
    Text image; /* from cuda_compile_image, so it starts with the raw log */
    CUmodule module;
    Text log;
    Arena arena;
    NameIndex reports, early_starters, cooperative,
        expressions; /* the last with their symbols' offsets */
    size_t cubin_offset;
    Text ptx;         /* only for export */
    bool is_imported; /* PTX may then stand in place of the cubin */
    bool needs_safe_level;
};

enum { DEFAULT_SHARED_BYTES = 48 << 10 };

static const char *next_string(const char *string) {
    return string + strlen(string) + 1;
}

static ag_status read_image(ag_plugin_program *program) {
    const char *image = program->image.data;
    const char *at = next_string(image);
    for (size_t length; (length = strcspn(at, " ")); at += length + (at[length] == ' ')) {
        size_t mark = starts_with(at, COOPERATIVE_MARK) ? strlen(COOPERATIVE_MARK) : 0;
        name_index_add(mark ? &program->cooperative : &program->early_starters, &program->arena,
                       at + mark, length - mark, 0);
    }
    for (at = next_string(at); *at; at = next_string(next_string(at)))
        name_index_add(&program->expressions, &program->arena, at, strlen(at),
                       (size_t)(next_string(at) - image));
    program->cubin_offset = (size_t)(at - image) / 8 * 8 + 8;
    return name_index_sort(&program->early_starters) && name_index_sort(&program->cooperative) &&
                   name_index_sort(&program->expressions) &&
                   ptxas_index(image, &program->arena, &program->reports)
               ? AG_OK
               : cuda_fail_memory();
}

static ag_status load(ag_plugin_program *program) {
    const char *image = program->image.data;
    size_t start = program->cubin_offset;
    if (start == program->image.length)
        return host->fail(AG_ERROR_INVALID,
                          "the options made NVRTC give no cubin; name an architecture like sm_90");
    CUresult result =
        IN_CONTEXT(program->context, cuModuleLoadData(&program->module, image + start));
    ag_status status = cuda_check(result, "cuModuleLoadData");
    if (status != AG_ERROR_DRIVER || program->is_imported)
        return status;
    Text meaning = {0};
    driver_describe(result, &meaning);
    host->fail(
        status,
        "cuModuleLoadData failed with %s. The driver is for %s, and the compiler is %s; if that is newer, update the driver or name an older one in ANYGPU_NVRTC",
        text_string(&meaning), cuda_driver_version(), program->context->nvrtc->file);
    text_free(&meaning);
    return status;
}

static ag_status finish(ag_plugin_program *fresh, ag_status status, ag_plugin_program **program) {
    ptxas_strip(text_string(&fresh->image), &fresh->log);
    if (!status)
        status = read_image(fresh);
    if (!status && fresh->context->handle)
        status = load(fresh);
    if (status && status != AG_ERROR_BUILD)
        cuda_program_destroy(fresh);
    else
        *program = fresh;
    return status;
}

ag_status cuda_program_build(ag_plugin_context *context, const ag_plugin_build *build,
                             ag_plugin_program **program) {
    ag_plugin_program *fresh = calloc(1, sizeof *fresh);
    if (!fresh)
        return cuda_fail_memory();
    fresh->context = context;
    fresh->needs_safe_level = build->has_misaligned_words;
    return finish(fresh, cuda_compile_image(context, build, &fresh->image, &fresh->ptx), program);
}

ag_status cuda_program_load(ag_plugin_context *context, const ag_plugin_build *build,
                            const void *bytes, size_t size, ag_plugin_program **program) {
    (void)build;
    ag_plugin_program *fresh = calloc(1, sizeof *fresh);
    if (!fresh)
        return cuda_fail_memory();
    fresh->context = context;
    text_append(&fresh->image, bytes, size);
    return finish(fresh, fresh->image.failed ? cuda_fail_memory() : AG_OK, program);
}

ag_status cuda_program_save(ag_plugin_program *program, void **bytes, size_t *size) {
    *size = program->image.length;
    *bytes = malloc(*size);
    if (!*bytes)
        return cuda_fail_memory();
    memcpy(*bytes, program->image.data, *size);
    return AG_OK;
}

/* The notes are the list of kernels' marks on one line, and then ptxas's report. The driver would
 * compile PTX at any level, so a program that needs PTXAS_SAFE_LEVEL has none. */
ag_status cuda_program_export(ag_plugin_program *program, size_t index, ag_plugin_binary *binary) {
    const Text *image = &program->image;
    const char *targets[2];
    Text notes = {.arena = &program->arena};
    text_printf(&notes, "%s\n", next_string(image->data));
    ptxas_keep_report(image->data, &notes);
    if (notes.failed ||
        !cuda_name_binaries(text_string(&program->ptx), &program->arena, targets, targets + 1))
        return cuda_fail_memory();
    if (index == 0)
        *binary = (ag_plugin_binary){sizeof *binary, targets[0], notes.data,
                                     image->data + program->cubin_offset,
                                     image->length - program->cubin_offset};
    if (index == 1 && targets[1] && !program->needs_safe_level)
        *binary = (ag_plugin_binary){sizeof *binary, targets[1], notes.data, program->ptx.data,
                                     program->ptx.length};
    return AG_OK;
}

ag_status cuda_program_import(ag_plugin_context *context, const ag_plugin_build *build,
                              const ag_plugin_binary *binary, ag_plugin_program **program) {
    (void)build;
    ag_plugin_program *fresh = calloc(1, sizeof *fresh);
    if (!fresh)
        return cuda_fail_memory();
    Text *image = &fresh->image;
    size_t marks = strcspn(binary->notes, "\n");
    fresh->context = context;
    fresh->is_imported = true;
    text_append(image, binary->notes + marks, strlen(binary->notes + marks) + 1);
    text_append(image, binary->notes, marks);
    text_append(image, "", 1);
    text_append(image, (char[8]){0}, 8 - image->length % 8);
    text_append(image, binary->code, binary->code_bytes);
    return finish(fresh, image->failed ? cuda_fail_memory() : AG_OK, program);
}

void cuda_program_destroy(ag_plugin_program *program) {
    if (program->module) {
        (void)IN_CONTEXT(program->context, cuCtxSynchronize());
        (void)IN_CONTEXT(program->context, cuModuleUnload(program->module));
    }
    text_free(&program->log);
    text_free(&program->image);
    text_free(&program->ptx);
    arena_free(&program->arena);
    free(program);
}

const char *cuda_program_log(ag_plugin_program *program) {
    return text_string(&program->log);
}

const char *cuda_program_symbol(ag_plugin_program *program, const char *expression) {
    size_t offset = 0;
    return name_index_find(&program->expressions, expression, &offset)
               ? program->image.data + offset
               : NULL;
}

ag_status cuda_program_variable(ag_plugin_program *program, const char *symbol,
                                ag_plugin_memory **memory, uint64_t *argument) {
    CUdeviceptr address = 0;
    size_t bytes = 0;
    ag_status status =
        CHECKED(program->context, cuModuleGetGlobal_v2, &address, &bytes, program->module, symbol);
    if (status)
        return status;
    *memory = calloc(1, sizeof **memory);
    if (!*memory)
        return cuda_fail_memory();
    **memory = (ag_plugin_memory){program->context, address, .is_borrowed = true};
    *argument = address;
    return AG_OK;
}

static ag_status open_function(const ag_plugin_program *program, const char *symbol,
                               ag_kernel_info *info, CUfunction *function) {
    static const unsigned wanted[] = {
        CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES,
        CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, CU_FUNC_ATTRIBUTE_NUM_REGS};
    int values[COUNT_OF(wanted)] = {0};
    ag_status status =
        CHECKED(program->context, cuModuleGetFunction, function, program->module, symbol);
    for (size_t i = 0; i < COUNT_OF(wanted) && !status; i++)
        status = CHECKED(program->context, cuFuncGetAttribute, &values[i], wanted[i], *function);
    info->max_group_items = (uint64_t)values[0];
    info->local_bytes = (uint64_t)values[1];
    info->scratch_bytes = (uint64_t)values[2];
    info->registers = (uint32_t)values[3];
    return status;
}

static void read_report(const ag_plugin_program *program, const char *symbol,
                        ag_kernel_info *info) {
    PtxasReport report = ptxas_report(program->image.data, &program->reports, symbol);
    info->max_group_items = ptxas_max_threads(report.registers);
    info->local_bytes = report.shared_bytes;
    info->scratch_bytes = report.stack_bytes;
    info->registers = report.registers;
}

ag_status cuda_kernel_create(ag_plugin_program *program, const char *symbol, size_t arg_count,
                             ag_kernel_info *info, ag_plugin_kernel **kernel) {
    (void)arg_count;
    CUfunction function = NULL;
    ag_status status = program->module ? open_function(program, symbol, info, &function) : AG_OK;
    if (status)
        return status;
    if (!program->module)
        read_report(program, symbol, info);
    ag_plugin_kernel *fresh = calloc(1, sizeof *fresh);
    if (!fresh)
        return cuda_fail_memory();
    fresh->function = function;
    fresh->is_cooperative = name_index_find(&program->cooperative, symbol, &(size_t){0});
    fresh->needs_current_context = !driver.cuLaunchKernelEx || fresh->is_cooperative;
    fresh->may_start_early = name_index_find(&program->early_starters, symbol, &(size_t){0});
    fresh->shared_allowed = DEFAULT_SHARED_BYTES - info->local_bytes;

    *kernel = fresh;
    return AG_OK;
}

void cuda_kernel_destroy(ag_plugin_kernel *kernel) {
    free(kernel);
}

ag_status cuda_allow_shared(const ag_plugin_context *context, ag_plugin_kernel *kernel,
                            uint64_t bytes) {
    if (bytes <= kernel->shared_allowed)
        return AG_OK;
    ag_status status = CHECKED(context, cuFuncSetAttribute, kernel->function,
                               CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, (int)bytes);
    if (!status)
        kernel->shared_allowed = bytes;
    return status;
}

static inline CUlaunchConfig configure(const ag_plugin_queue *queue, const ag_plugin_launch *l) {
    return (CUlaunchConfig){(unsigned)l->groups[0],
                            (unsigned)l->groups[1],
                            (unsigned)l->groups[2],
                            (unsigned)l->group[0],
                            (unsigned)l->group[1],
                            (unsigned)l->group[2],
                            (unsigned)l->shared_bytes,
                            queue->stream,
                            NULL,
                            0};
}

__attribute__((cold, noinline)) static ag_status launch_in_context(const ag_plugin_queue *queue,
                                                                   ag_plugin_kernel *kernel,
                                                                   const ag_plugin_launch *launch) {
    ag_status status = cuda_allow_shared(queue->context, kernel, launch->shared_bytes);
    if (status)
        return status;
    if (kernel->is_cooperative)
        return cuda_launch_cooperative(queue, kernel, launch);
    CUlaunchConfig c = configure(queue, launch);
    return CHECKED(queue->context, cuLaunchKernel, kernel->function, c.gridDimX, c.gridDimY,
                   c.gridDimZ, c.blockDimX, c.blockDimY, c.blockDimZ, c.sharedMemBytes, c.hStream,
                   (void **)launch->values, NULL);
}

/* Recent drivers take the context from the stream, which saves the 3% that a push and a pop cost.
 * An older one refuses, and from then on gets them. */
ag_status cuda_launch(ag_plugin_queue *queue, ag_plugin_kernel *kernel,
                      const ag_plugin_launch *launch) {
    if (UNLIKELY(kernel->needs_current_context || queue->needs_current_context ||
                 launch->shared_bytes > kernel->shared_allowed))
        return launch_in_context(queue, kernel, launch);
    CUlaunchConfig config = configure(queue, launch);
    CUresult result =
        driver.cuLaunchKernelEx(&config, kernel->function, (void **)launch->values, NULL);
    if (LIKELY(!result))
        return AG_OK;
    kernel->needs_current_context =
        result == CUDA_ERROR_INVALID_CONTEXT || result == CUDA_ERROR_INVALID_HANDLE;
    return kernel->needs_current_context ? launch_in_context(queue, kernel, launch)
                                         : cuda_fail(result, "cuLaunchKernelEx");
}
