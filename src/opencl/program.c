/* Builds OpenCL programs, and launches their kernels. */
#include "base/diagnostics.h"
#include "base/numbers.h"
#include "base/os.h"
#include "base/ptxas.h"
#include "opencl/plugin.h"

#include <stdlib.h>

struct ag_plugin_program {
    const Device *device;
    cl_program program;
    char *raw_log;
    Text log;
    Arena arena;
    NameIndex reports; /* NVIDIA's, in the raw log */
    Text assembly;     /* instead of `program`, for a target */
    Text code;         /* a target's, for export */
    bool counts_on_warps;
};

/* The first line of a binary's notes has this word if it applies. The rest is the compiler's report
 * on the kernels: NVIDIA's, or for an AMD target the end of the assembly. */
#define WARPS_MARK "warps"

/* Oclgrind ignores #line, as NVIDIA does, but has another name for the source. */
static void rename_source(char *log) {
    static const char name[8] = {'<', 'k', 'e', 'r', 'n', 'e', 'l', '>'};
    for (char *at = log; (at = strstr(at, "input.cl:")); at++)
        if (at == log || at[-1] == '\n')
            memcpy(at, name, sizeof name);
}

static void take_log(ag_plugin_program *program) {
    const OpenClApi *cl = program->device->ids.cl;
    cl_device_id device = program->device->ids.device;
    size_t size = 0;
    if (cl->clGetProgramBuildInfo(program->program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size))
        return;
    free(program->raw_log);
    text_clear(&program->log);
    program->raw_log = calloc(1, size + 1);
    if (program->raw_log &&
        !cl->clGetProgramBuildInfo(program->program, device, CL_PROGRAM_BUILD_LOG, size,
                                   program->raw_log, NULL)) {
        rename_source(program->raw_log);
        ptxas_strip(program->raw_log, &program->log);
        amd_explain_log(&program->log);
    }
}

/* `shapes_log` adds the options that change only what the compiler says. */
static cl_int run_compiler(const ag_plugin_program *program, const ag_plugin_build *build,
                           bool shapes_log) {
    const OpenClApi *cl = program->device->ids.cl;
    Text options = {0};
    if (build->math == AG_MATH_FAST)
        text_join(&options, " ", "-cl-fast-relaxed-math");
    else if (program->device->rounds_division)
        text_join(&options, " ", "-cl-fp32-correctly-rounded-divide-sqrt");
    if (build->has_generic_pointers && program->device->generic_option)
        text_join(&options, " ", program->device->generic_option);
    else if (program->device->sub_groups.option &&
             source_uses_sub_groups(program->device, build->source))
        text_join(&options, " ", program->device->sub_groups.option);
    if (program->device->sm) /* kernels/library/ picks instructions by it. */
        text_printf(&options, " -D__CL_SM=%u", program->device->sm);
    if (program->device->pocl) /* kernels/cuda_on_opencl/images.cl works around an old one. */
        text_printf(&options, " -D__CL_POCL=%u", program->device->pocl);
    /* It can't run the intrinsic that LLVM leaves where it has inlined a function with a restrict
     * parameter or a struct result. */
    if (program->device->is_oclgrind)
        text_join(&options, " ", "-Dalways_inline=noinline");
    if (shapes_log && program->device->is_nvidia)
        text_join(&options, " ", "-cl-nv-verbose");
    if (shapes_log && program->device->quiet_option)
        text_join(&options, " ", program->device->quiet_option);
    if (program->device->is_nvidia && build->has_misaligned_words)
        text_join(&options, " ", "-cl-nv-opt-level=" PTXAS_SAFE_LEVEL);
    for (size_t i = 0; i < build->option_count; i++)
        text_join(&options, " ", build->options[i]);
    cl_int error = options.failed
                       ? CL_OUT_OF_HOST_MEMORY
                       : cl->clBuildProgram(program->program, 1, &program->device->ids.device,
                                            text_string(&options), NULL, NULL);
    text_free(&options);
    return error;
}

/* Whether the options that shape the log may be why it failed, or why the log doesn't tell.
 * NVIDIA's assembler can lose its error among its report. */
static bool deserves_plain_run(const ag_plugin_program *program, cl_int error) {
    if (program->device->is_nvidia)
        return error && error != CL_OUT_OF_HOST_MEMORY &&
               !diagnostics_first_error(text_string(&program->log));
    return error == CL_INVALID_BUILD_OPTIONS && program->device->quiet_option;
}

/* Drivers disagree on the code. NVIDIA reports what its assembler refuses as an invalid binary, a
 * lack of resources or a fault. */
static bool is_programs_fault(const ag_plugin_program *program, cl_int error) {
    return error == CL_BUILD_PROGRAM_FAILURE || error == CL_COMPILE_PROGRAM_FAILURE ||
           error == CL_LINK_PROGRAM_FAILURE || error == CL_INVALID_BUILD_OPTIONS ||
           error == CL_INVALID_COMPILER_OPTIONS || error == CL_INVALID_LINKER_OPTIONS ||
           error == CL_INVALID_BINARY ||
           (error && diagnostics_first_error(text_string(&program->log)));
}

/* ROCm and rusticl don't say which option they refuse. */
static void name_options(const ag_plugin_build *build, Text *log) {
    if (log->length || !build->option_count)
        return;
    text_add(log, "error: the driver refuses one of these options:");
    for (size_t i = 0; i < build->option_count; i++)
        text_printf(log, " %s", build->options[i]);
}

static ag_status compile(ag_plugin_program *program, const ag_plugin_build *build) {
    bool has_saved_log = program->raw_log != NULL;
    cl_int error = run_compiler(program, build, true);
    if (!has_saved_log)
        take_log(program);
    if (deserves_plain_run(program, error)) {
        error = run_compiler(program, build, false);
        if (!has_saved_log)
            take_log(program);
    }
    if (error && program->device->is_amd && !build->has_generic_pointers &&
        amd_misses_image_functions(&program->log)) {
        ag_plugin_build as_version_2 = *build;
        as_version_2.has_generic_pointers = true;
        error = run_compiler(program, &as_version_2, true);
        take_log(program);
    }
    if (!error && program->raw_log &&
        !ptxas_index(program->raw_log, &program->arena, &program->reports))
        return opencl_fail_memory();
    if (error == CL_INVALID_BUILD_OPTIONS || error == CL_INVALID_COMPILER_OPTIONS)
        name_options(build, &program->log);
    program->counts_on_warps = source_counts_on_warps(program->device, build->source);
    return is_programs_fault(program, error)
               ? host->fail(AG_ERROR_BUILD, "clBuildProgram failed with %s",
                            opencl_error_name(error))
               : opencl_check(error, "clBuildProgram");
}

static ag_status compile_source(ag_plugin_context *context, ag_plugin_program *program,
                                const ag_plugin_build *build) {
    Text source = {0};
    cl_int error = CL_OUT_OF_HOST_MEMORY;
    add_sub_group_prefix(context->device, build->source, &source);
    text_add(&source, build->source);
    if (!source.failed)
        program->program = context->cl->clCreateProgramWithSource(
            context->context, 1, &(const char *){text_string(&source)}, NULL, &error);
    text_free(&source);
    return error ? opencl_check(error, "clCreateProgramWithSource") : compile(program, build);
}

ag_status opencl_program_build(ag_plugin_context *context, const ag_plugin_build *build,
                               ag_plugin_program **program) {
    ag_plugin_program *fresh = calloc(1, sizeof *fresh);
    if (!fresh)
        return opencl_fail_memory();
    fresh->device = context->device;
    ag_status status = context->target
                           ? amd_compile(context->target, build, &fresh->assembly, &fresh->log)
                           : compile_source(context, fresh, build);
    if (!status && context->target)
        status = amd_check_references(text_string(&fresh->assembly), &fresh->log);
    if (!status && context->target && build->is_for_export)
        status = amd_link(context->target, build, &fresh->code, &fresh->log);
    if (status && status != AG_ERROR_BUILD)
        opencl_program_destroy(fresh);
    else
        *program = fresh;
    return status;
}

/* The log with its null, and then the driver's binary. */
ag_status opencl_program_save(ag_plugin_program *program, void **bytes, size_t *size) {
    const OpenClApi *cl = program->device->ids.cl;
    const char *log = program->raw_log ? program->raw_log : "";
    size_t binary_bytes = 0;
    ag_status status = CHECKED(clGetProgramInfo, program->program, CL_PROGRAM_BINARY_SIZES,
                               sizeof binary_bytes, &binary_bytes, NULL);
    if (status || !binary_bytes)
        return status ? status : host->fail(AG_ERROR_UNSUPPORTED, "the driver gives no binary");
    *size = strlen(log) + 1 + binary_bytes;
    char *saved = calloc(1, *size);
    if (!saved)
        return opencl_fail_memory();
    char *binary = stpcpy(saved, log) + 1;
    status = CHECKED(clGetProgramInfo, program->program, CL_PROGRAM_BINARIES, sizeof binary,
                     &binary, NULL);
    if (status)
        free(saved);
    else
        *bytes = saved;
    return status;
}

static ag_status load(ag_plugin_context *context, const ag_plugin_build *build, const char *log,
                      const unsigned char *binary, size_t size, ag_plugin_program **program) {
    ag_plugin_program *fresh = calloc(1, sizeof *fresh);
    if (!fresh)
        return opencl_fail_memory();
    cl_int error = CL_OUT_OF_HOST_MEMORY;
    fresh->device = context->device;
    fresh->raw_log = strdup(log);
    ptxas_strip(log, &fresh->log);
    if (fresh->raw_log)
        fresh->program = context->cl->clCreateProgramWithBinary(
            context->context, 1, &context->device->ids.device, &size, &binary, NULL, &error);
    ag_status status =
        error ? opencl_check(error, "clCreateProgramWithBinary") : compile(fresh, build);
    if (status)
        opencl_program_destroy(fresh);
    else
        *program = fresh;
    return status;
}

ag_status opencl_program_load(ag_plugin_context *context, const ag_plugin_build *build,
                              const void *bytes, size_t size, ag_plugin_program **program) {
    size_t log_bytes = strlen(bytes) + 1;
    return load(context, build, bytes, (const unsigned char *)bytes + log_bytes, size - log_bytes,
                program);
}

static ag_status take_drivers_code(ag_plugin_program *program) {
    void *saved = NULL;
    size_t size = 0;
    ag_status status = opencl_program_save(program, &saved, &size);
    if (saved)
        text_append(&program->code, (char *)saved + strlen(saved) + 1, size - strlen(saved) - 1);
    free(saved);
    return status;
}

ag_status opencl_program_export(ag_plugin_program *program, size_t index,
                                ag_plugin_binary *binary) {
    if (index)
        return AG_OK;
    ag_status status = program->code.length ? AG_OK : take_drivers_code(program);
    if (status)
        return status;
    const char *metadata = strstr(text_string(&program->assembly), ".amdgpu_metadata");
    Text notes = {.arena = &program->arena};
    text_printf(&notes, "%s\n%s", program->counts_on_warps ? WARPS_MARK : "",
                metadata ? metadata : "");
    ptxas_keep_report(program->raw_log ? program->raw_log : "", &notes);
    *binary = (ag_plugin_binary){sizeof *binary, program->device->target_name, notes.data,
                                 program->code.data, program->code.length};
    return notes.failed || program->code.failed ? opencl_fail_memory() : AG_OK;
}

ag_status opencl_program_import(ag_plugin_context *context, const ag_plugin_build *build,
                                const ag_plugin_binary *binary, ag_plugin_program **program) {
    const char *report = binary->notes + strcspn(binary->notes, "\n");
    if (!context->target) {
        ag_status status = load(context, build, report, binary->code, binary->code_bytes, program);
        if (!status)
            (*program)->counts_on_warps = starts_with(binary->notes, WARPS_MARK);
        return status;
    }
    ag_plugin_program *fresh = calloc(1, sizeof *fresh);
    if (!fresh)
        return opencl_fail_memory();
    fresh->device = context->device;
    text_add(&fresh->assembly, report);
    *program = fresh;
    return AG_OK;
}

void opencl_program_destroy(ag_plugin_program *program) {
    const OpenClApi *cl = program->device->ids.cl;
    if (program->program)
        cl->clReleaseProgram(program->program);
    text_free(&program->log);
    text_free(&program->assembly);
    text_free(&program->code);
    arena_free(&program->arena);
    free(program->raw_log);
    free(program);
}

const char *opencl_program_log(ag_plugin_program *program) {
    return text_string(&program->log);
}

static ag_status describe(const ag_plugin_program *program, const char *symbol, size_t arg_count,
                          ag_plugin_kernel *kernel, ag_kernel_info *info) {
    const OpenClApi *cl = program->device->ids.cl;
    cl_device_id device = program->device->ids.device;
    cl_uint real_count = 0;
    cl->clGetKernelWorkGroupInfo(kernel->kernel, device, CL_KERNEL_LOCAL_MEM_SIZE, sizeof(cl_ulong),
                                 &info->local_bytes, NULL);
    /* NVIDIA counts a few bytes of its own, yet launches arrays that take all the memory. */
    uint64_t most = program->device->info.max_local_bytes;
    if (program->device->is_nvidia && info->local_bytes > most && info->local_bytes <= most + 16)
        info->local_bytes = most;
    cl->clGetKernelWorkGroupInfo(kernel->kernel, device, CL_KERNEL_PRIVATE_MEM_SIZE,
                                 sizeof(cl_ulong), &info->scratch_bytes, NULL);
    ag_status status =
        CHECKED(clGetKernelWorkGroupInfo, kernel->kernel, device, CL_KERNEL_WORK_GROUP_SIZE,
                sizeof(size_t), &kernel->stated_max_group, NULL);
    if (!status)
        status = CHECKED(clGetKernelInfo, kernel->kernel, CL_KERNEL_NUM_ARGS, sizeof real_count,
                         &real_count, NULL);
    if (!status && real_count != arg_count)
        return host->fail(AG_ERROR_DRIVER, "the driver sees %u parameters in %s, and anygpu %zu",
                          real_count, symbol, arg_count);
    info->max_group_items = kernel->stated_max_group;
    if (program->device->is_nvidia) {
        /* This driver states 256 for every kernel. The real limit follows from the registers, which
         * a build from its cache doesn't report; then only a launch can find a lower one. */
        PtxasReport report = ptxas_report(program->raw_log, &program->reports, symbol);
        info->registers = report.registers;
        info->max_group_items = ptxas_max_threads(report.registers);
    }
    return status;
}

ag_status opencl_kernel_create(ag_plugin_program *program, const char *symbol, size_t arg_count,
                               ag_kernel_info *info, ag_plugin_kernel **kernel) {
    const OpenClApi *cl = program->device->ids.cl;
    ag_plugin_kernel *fresh = calloc(1, sizeof *fresh);
    if (!fresh)
        return opencl_fail_memory();
    if (!program->program) {
        amd_describe(text_string(&program->assembly), symbol, info);
        *kernel = fresh;
        return AG_OK;
    }
    cl_int error = CL_SUCCESS;
    fresh->cl = cl;
    fresh->arg_count = arg_count;
    fresh->warps_device = program->counts_on_warps ? program->device : NULL;
    fresh->kernel = cl->clCreateKernel(program->program, symbol, &error);
    if (error ==
        CL_INVALID_KERNEL_NAME) { /* PoCL renames one that is named like a built-in function. */
        Text renamed = {0};
        text_printf(&renamed, "_cl_%s", symbol);
        fresh->kernel = cl->clCreateKernel(program->program, text_string(&renamed), &error);
        text_free(&renamed);
    }
    ag_status status = error ? opencl_check(error, "clCreateKernel")
                             : describe(program, symbol, arg_count, fresh, info);
    if (status)
        opencl_kernel_destroy(fresh);
    else
        *kernel = fresh;
    return status;
}

void opencl_kernel_destroy(ag_plugin_kernel *kernel) {
    const OpenClApi *cl = kernel->cl;
    if (kernel->kernel)
        cl->clReleaseKernel(kernel->kernel);
    free(kernel);
}

ag_status opencl_kernel_reach(ag_plugin_kernel *kernel, const uint64_t *addresses, size_t count) {
    const OpenClApi *cl = kernel->cl;
    enum { SVM_POINTERS = 0x11B6 };
    return CHECKED(clSetKernelExecInfo, kernel->kernel, SVM_POINTERS, count * sizeof *addresses,
                   addresses);
}

__attribute__((cold, noinline)) static ag_status
fail_launch(const ag_plugin_kernel *kernel, const ag_plugin_launch *launch, cl_int error) {
    size_t group_items = launch->group[0] * launch->group[1] * launch->group[2];
    if ((error == CL_OUT_OF_RESOURCES || error == CL_INVALID_WORK_GROUP_SIZE) &&
        group_items > kernel->stated_max_group)
        return host->fail(
            AG_ERROR_GRID,
            "the driver refuses a group of %zu work-items; the limit it states for this kernel is %zu",
            group_items, kernel->stated_max_group);
    return opencl_check(error, "clEnqueueNDRangeKernel");
}

ag_status opencl_launch(ag_plugin_queue *queue, ag_plugin_kernel *kernel,
                        const ag_plugin_launch *launch) {
    const OpenClApi *cl = kernel->cl;
    if (UNLIKELY(kernel->warps_device) &&
        memcmp(kernel->checked_group, launch->group, sizeof launch->group) != 0) {
        ag_status status = check_warps(kernel->warps_device, kernel->kernel, launch->group);
        if (status)
            return status;
        memcpy(kernel->checked_group, launch->group, sizeof launch->group);
    }
    size_t count = larger(launch->changed_count, kernel->always_set);
    for (cl_uint i = 0; i < count; i++) {
        cl_int error = cl->clSetKernelArg(kernel->kernel, i, launch->sizes[i], launch->values[i]);
        if (UNLIKELY(error))
            return opencl_check(error, "clSetKernelArg");
    }
    bool has_offset = launch->offset[0] | launch->offset[1] | launch->offset[2];
    cl_int error =
        ENQUEUE(queue, clEnqueueNDRangeKernel, kernel->kernel, launch->dims,
                has_offset ? launch->offset : NULL, launch->items, launch->group, 0, NULL, NULL);
    return UNLIKELY(error) ? fail_launch(kernel, launch, error) : AG_OK;
}
