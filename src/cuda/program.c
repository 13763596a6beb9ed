/* Compiles with NVRTC to a cubin, and launches its kernels. */
#include "base/os.h"
#include "base/ptxas.h"
#include "cuda/plugin.h"

#include <stdlib.h>

struct ag_plugin_program {
    ag_plugin_context *context;
    nvrtcProgram compiled; /* kept for its mangled names */
    CUmodule module;
    char *raw_log;
    Text log;
};

struct ag_plugin_kernel {
    CUfunction function;
    uint64_t shared_allowed; /* dynamic bytes that need no further opt-in */
    bool needs_current_context;
};

enum { DEFAULT_SHARED_BYTES = 48 << 10, OWN_OPTIONS = 9 };

static ag_status fail_nvrtc(nvrtcResult result) {
    int major = 0;
    int minor = 0;
    nvrtc.nvrtcVersion(&major, &minor);
    return host->fail(result == NVRTC_ERROR_OUT_OF_MEMORY ? AG_ERROR_MEMORY : AG_ERROR_BUILD,
                      "NVRTC %d.%d in %s: %s", major, minor, nvrtc_folder(),
                      nvrtc.nvrtcGetErrorString(result));
}

static const char *joined(Arena *arena, const char *first, const char *second, const char *third) {
    Text text = {.arena = arena};
    text_printf(&text, "%s%s%s", first, second, third);
    return text.data;
}

static nvrtcResult compile(ag_plugin_program *program, const ag_plugin_build *build, Arena *arena) {
    const char **options = ARENA_ARRAY(arena, const char *, OWN_OPTIONS + build->option_count);
    if (!options)
        return NVRTC_ERROR_OUT_OF_MEMORY;
    size_t count = 0;
    bool has_standard = false;
    bool has_architecture = false;
    for (; count < build->option_count; count++) {
        const char *option = options[count] = build->options[count];
        has_standard |= starts_with(option, "-std") || starts_with(option, "--std");
        has_architecture |= starts_with(option, "-arch") || starts_with(option, "--gpu-arch");
    }
    if (!has_architecture)
        options[count++] = joined(arena, "--gpu-architecture=", program->context->architecture, "");
    if (build->has_misaligned_words)
        options[count++] = "--ptxas-options=-O" PTXAS_SAFE_LEVEL;
    if (!has_standard)
        options[count++] = "--std=c++17";
    options[count++] = joined(arena, "--include-path=", nvrtc_folder(), "/../include");
    options[count++] = joined(arena, "--include-path=", nvrtc_folder(), "/../include/cccl");
    if (build->math != AG_MATH_DEFAULT)
        options[count++] = build->math == AG_MATH_FAST ? "--use_fast_math" : "--fmad=false";
    if (!program->context->primary)
        options[count++] = "--ptxas-options=-v";

    nvrtcResult result =
        nvrtc.nvrtcCreateProgram(&program->compiled, build->source, "anygpu", 0, NULL, NULL);
    for (size_t i = 0; i < count && !result; i++)
        result = options[i] ? NVRTC_SUCCESS : NVRTC_ERROR_OUT_OF_MEMORY;
    for (size_t i = 0; i < build->expression_count && !result; i++)
        result = nvrtc.nvrtcAddNameExpression(program->compiled, build->expressions[i]);
    return result ? result : nvrtc.nvrtcCompileProgram(program->compiled, (int)count, options);
}

static void take_log(ag_plugin_program *program) {
    size_t size = 0;
    if (!program->compiled || nvrtc.nvrtcGetProgramLogSize(program->compiled, &size))
        return;
    program->raw_log = calloc(1, size + 1);
    if (program->raw_log && !nvrtc.nvrtcGetProgramLog(program->compiled, program->raw_log))
        ptxas_strip(program->raw_log, &program->log);
}

static ag_status load(ag_plugin_program *program, Arena *arena) {
    size_t size = 0;
    nvrtcResult result = nvrtc.nvrtcGetCUBINSize(program->compiled, &size);
    char *cubin = result ? NULL : arena_alloc(arena, size);
    if (!result)
        result = cubin ? nvrtc.nvrtcGetCUBIN(program->compiled, cubin) : NVRTC_ERROR_OUT_OF_MEMORY;
    if (result)
        return fail_nvrtc(result);
    if (!size)
        return host->fail(AG_ERROR_INVALID,
                          "the options made NVRTC give no cubin; name an architecture like sm_90");
    return CHECKED(program->context, cuModuleLoadData, &program->module, cubin);
}

ag_status cuda_program_build(ag_plugin_context *context, const ag_plugin_build *build,
                             ag_plugin_program **program) {
    ag_plugin_program *fresh = calloc(1, sizeof *fresh);
    if (!fresh)
        return cuda_fail_memory();
    fresh->context = context;
    Arena arena = {0};
    nvrtcResult result = compile(fresh, build, &arena);
    take_log(fresh);
    if (result == NVRTC_ERROR_INVALID_OPTION)
        text_printf(&fresh->log,
                    "(the NVRTC in %s was building for %s; ANYGPU_NVRTC chooses another)\n",
                    nvrtc_folder(), context->architecture);
    ag_status status = result ? fail_nvrtc(result) : context->primary ? load(fresh, &arena) : AG_OK;
    arena_free(&arena);
    if (status && status != AG_ERROR_BUILD)
        cuda_program_destroy(fresh);
    else
        *program = fresh;
    return status;
}

void cuda_program_destroy(ag_plugin_program *program) {
    if (program->module) {
        (void)IN_CONTEXT(program->context, cuCtxSynchronize());
        (void)IN_CONTEXT(program->context, cuModuleUnload(program->module));
    }
    if (program->compiled)
        nvrtc.nvrtcDestroyProgram(&program->compiled);
    text_free(&program->log);
    free(program->raw_log);
    free(program);
}

const char *cuda_program_log(ag_plugin_program *program) {
    return text_string(&program->log);
}

const char *cuda_program_symbol(ag_plugin_program *program, const char *expression) {
    const char *symbol = NULL;
    return nvrtc.nvrtcGetLoweredName(program->compiled, expression, &symbol) ? NULL : symbol;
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
    PtxasReport report = {0};
    ptxas_report(program->raw_log ? program->raw_log : "", symbol, &report);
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
    fresh->needs_current_context = !driver.cuLaunchKernelEx;
    fresh->shared_allowed = DEFAULT_SHARED_BYTES - info->local_bytes;

    *kernel = fresh;
    return AG_OK;
}

void cuda_kernel_destroy(ag_plugin_kernel *kernel) {
    free(kernel);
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
    if (launch->shared_bytes > kernel->shared_allowed) {
        ag_status status =
            CHECKED(queue->context, cuFuncSetAttribute, kernel->function,
                    CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, (int)launch->shared_bytes);
        if (status)
            return status;
        kernel->shared_allowed = launch->shared_bytes;
    }
    CUlaunchConfig c = configure(queue, launch);
    return CHECKED(queue->context, cuLaunchKernel, kernel->function, c.gridDimX, c.gridDimY,
                   c.gridDimZ, c.blockDimX, c.blockDimY, c.blockDimZ, c.sharedMemBytes, c.hStream,
                   (void **)launch->values, NULL);
}

/* Recent drivers take the context from the stream, which saves the 3% that a push and a pop cost.
 * An older one refuses, and from then on gets them. */
ag_status cuda_launch(ag_plugin_queue *queue, ag_plugin_kernel *kernel,
                      const ag_plugin_launch *launch) {
    if (UNLIKELY(kernel->needs_current_context || launch->shared_bytes > kernel->shared_allowed))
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
