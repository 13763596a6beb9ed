/* Builds for an AMD card that isn't there, with clang and ROCm's device libraries. */
#include "base/os.h"
#include "opencl/plugin.h"

#include <stdlib.h>

enum { OWN_ARGUMENTS = 16 };

struct AmdTarget {
    Device device;
    char name[16];
    const char *compiler;
    Text libraries; /* as clang's option */
};

static bool take_libraries(const char *path, void *option) {
    text_printf(option, "--rocm-device-lib-path=%.*s", (int)(strrchr(path, '/') - path), path);
    return true;
}

/* Bitcode is only read by a clang at least as new as the one that wrote it, so each is tried. */
static bool find_tools(AmdTarget *target) {
    static const char *const compilers[] = {"/opt/rocm/llvm/bin/clang", "clang-15", "clang-17",
                                            "clang-19", "clang"};
    if (!os_find("/opt", "rocm/amdgcn/bitcode/opencl.bc", take_libraries, &target->libraries) &&
        !os_find("/usr/lib", "*/amdgcn/bitcode/opencl.bc", take_libraries, &target->libraries) &&
        !os_find("/usr/lib", "llvm-*/lib/clang/*/amdgcn/bitcode/opencl.bc", take_libraries,
                 &target->libraries))
        return false;
    for (size_t i = 0; i < COUNT_OF(compilers) && !target->compiler; i++) {
        Text ignored = {0};
        const char *arguments[] = {compilers[i],
                                   "-xcl",
                                   "--target=amdgcn-amd-amdhsa",
                                   "-mcpu=gfx906",
                                   text_string(&target->libraries),
                                   "-S",
                                   "-emit-llvm",
                                   "-o-",
                                   "-",
                                   NULL};
        if (os_run(&(Command){arguments}, &ignored, &ignored) == 0)
            target->compiler = compilers[i];
        text_free(&ignored);
    }
    return target->compiler != NULL;
}

ag_status amd_target_create(const char *name, const ag_device_info **device,
                            ag_plugin_context **context) {
    if (!starts_with(name, "gfx") || !is_identifier(name) ||
        strlen(name) >= sizeof((AmdTarget *)0)->name)
        return host->fail(AG_ERROR_NO_DEVICE, "its targets are named like gfx906");
    ag_plugin_context *fresh = calloc(1, sizeof *fresh);
    AmdTarget *target = fresh ? calloc(1, sizeof *target) : NULL;
    if (!target) {
        free(fresh);
        return opencl_fail_memory();
    }
    fresh->target = target;
    fresh->device = &target->device;
    if (!find_tools(target)) {
        opencl_context_destroy(fresh);
        return host->fail(
            AG_ERROR_UNSUPPORTED,
            "it needs clang and ROCm's device libraries, which Debian 12 calls clang-15 and rocm-device-libs");
    }
    memcpy(target->name, name, strlen(name) + 1);
    target->device.info = (ag_device_info){
        .struct_size = sizeof(ag_device_info),
        .backend = "opencl",
        .name = target->name,
        .vendor = "Advanced Micro Devices, Inc.",
        .driver = "",
        .pci_address = "",
        .type = AG_DEVICE_GPU,
        .sub_group_width = strlen(name) > strlen("gfx906") ? 32 : 64,
        .max_local_bytes = 64 << 10,
        .max_parameter_bytes = 1024,
        .max_group_items = 256,
        .max_group = {1024, 1024, 1024},
        .max_groups = {UINT32_MAX, UINT32_MAX, UINT32_MAX},
        .has_fp64 = true,
        .has_generic_pointers = true,
        .has_addressable_buffers = true,
    };
    *device = &target->device.info;
    *context = fresh;
    return AG_OK;
}

void amd_target_destroy(AmdTarget *target) {
    if (target)
        text_free(&target->libraries);
    free(target);
}

ag_status amd_compile(const AmdTarget *target, const ag_plugin_build *build, Text *assembly,
                      Text *log) {
    const char **arguments = calloc(OWN_ARGUMENTS + build->option_count, sizeof *arguments);
    Text processor = {0};
    text_printf(&processor, "-mcpu=%s", target->name);
    const char *const own[] = {target->compiler,
                               "-xcl",
                               build->has_generic_pointers ? "-cl-std=CL2.0" : "-cl-std=CL1.2",
                               "--target=amdgcn-amd-amdhsa",
                               processor.data,
                               text_string(&target->libraries),
                               "-O3",
                               "-S",
                               "-o-",
                               "-",
                               build->math == AG_MATH_FAST
                                   ? "-cl-fast-relaxed-math"
                                   : "-cl-fp32-correctly-rounded-divide-sqrt"};
    for (size_t i = 0; arguments && i < COUNT_OF(own) + build->option_count; i++)
        arguments[i] = i < COUNT_OF(own) ? own[i] : build->options[i - COUNT_OF(own)];
    ag_status status = !arguments || processor.failed ? opencl_fail_memory()
                       : os_run(&(Command){arguments, build->source}, assembly, log)
                           ? host->fail(AG_ERROR_BUILD, "%s failed", target->compiler)
                           : AG_OK;
    text_free(&processor);
    free(arguments);
    return status;
}

static uint64_t number_after(const char *text, const char *label) {
    const char *at = text ? strstr(text, label) : NULL;
    return at ? strtoull(at + strlen(label), NULL, 10) : 0;
}

void amd_describe(const char *assembly, const char *symbol, ag_kernel_info *info) {
    Text mark = {0};
    text_printf(&mark, ".amdhsa_kernel %s\n", symbol);
    const char *kernel = strstr(assembly, text_string(&mark));
    text_free(&mark);
    const uint64_t *required = info->required_group;
    info->registers = (uint32_t)number_after(kernel, "; NumVgprs:");
    info->scratch_bytes = number_after(kernel, "; ScratchSize:");
    info->local_bytes = number_after(kernel, "; LDSByteSize:");
    info->max_group_items = required[0] ? required[0] * required[1] * required[2] : 256;
}
