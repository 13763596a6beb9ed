/* Builds for an AMD card that isn't there, with ROCm's own compiler or else with clang. */
#include "base/os.h"
#include "opencl/comgr.h"
#include "opencl/plugin.h"

#include <stdlib.h>

enum { OWN_ARGUMENTS = 18 };

struct AmdTarget {
    Device device;
    char name[16];
    const char *clang; /* null if comgr compiles */
    Text libraries;    /* as clang's option */
};

static bool take_libraries(const char *path, void *option) {
    text_printf(option, "--rocm-device-lib-path=%.*s", (int)(strrchr(path, '/') - path), path);
    return true;
}

static bool can_compile(const AmdTarget *target) {
    const ag_plugin_build trial = {.source =
                                       "kernel void k(global uint *x) { x[get_local_id(0)] = 0; }"};
    Text ignored = {0};
    bool works = !amd_compile(target, &trial, &ignored, &ignored);
    text_free(&ignored);
    return works;
}

/* A compiler must know the card, and be at least as new as the one that wrote the device libraries.
 * So each is tried. */
static bool find_compiler(AmdTarget *target) {
    static const char *const clangs[] = {"/opt/rocm/llvm/bin/clang", "clang-15", "clang-17",
                                         "clang-19", "clang"};
    if (comgr_load() && can_compile(target))
        return true;
    if (!os_find("/opt", "rocm/amdgcn/bitcode/opencl.bc", take_libraries, &target->libraries) &&
        !os_find("/usr/lib", "*/amdgcn/bitcode/opencl.bc", take_libraries, &target->libraries) &&
        !os_find("/usr/lib", "llvm-*/lib/clang/*/amdgcn/bitcode/opencl.bc", take_libraries,
                 &target->libraries))
        return false;
    for (size_t i = 0; i < COUNT_OF(clangs); i++) {
        target->clang = clangs[i];
        if (can_compile(target))
            return true;
    }
    return false;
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
    memcpy(target->name, name, strlen(name) + 1);
    target->device.target_name = target->name;
    if (!find_compiler(target)) {
        opencl_context_destroy(fresh);
        return host->fail(
            AG_ERROR_UNSUPPORTED,
            "no compiler here knows that card; it needs a recent enough ROCm's comgr, or clang with ROCm's device libraries, which Debian 12 calls clang-15 and rocm-device-libs");
    }
    target->device.info = (ag_device_info){
        .struct_size = sizeof(ag_device_info),
        .backend = "opencl",
        .name = target->name,
        .vendor = "Advanced Micro Devices, Inc.",
        .driver = target->clang ? target->clang : comgr_version(),
        .pci_address = "",
        .type = AG_DEVICE_GPU,
        .sub_group_width = strlen(name) > strlen("gfx906") ? 32 : 64,
        .max_local_bytes = 64 << 10,
        .max_parameter_bytes = 1024,
        .max_group_items = 256,
        .max_group = {1024, 1024, 1024},
        .max_groups = {UINT32_MAX, UINT32_MAX, UINT32_MAX},
        .has_fp64 = true,
        .has_fp16 = true,
        .has_generic_pointers = true,
        .has_addressable_buffers = true,
        .max_launch_items = UINT32_MAX,
        .architecture = target->name,
    };
    /* The MI300 and its successors have no image instructions. */
    if (!starts_with(name, "gfx94") && !starts_with(name, "gfx95"))
        target->device.info.max_image_2d[0] = target->device.info.max_image_2d[1] = 16384;
    *device = &target->device.info;
    *context = fresh;
    return AG_OK;
}

void amd_target_destroy(AmdTarget *target) {
    if (target)
        text_free(&target->libraries);
    free(target);
}

static const char *math_option(const ag_plugin_build *build) {
    return build->math == AG_MATH_FAST ? "-cl-fast-relaxed-math"
                                       : "-cl-fp32-correctly-rounded-divide-sqrt";
}

/* Each of these puts its own options before those that `arguments` points to. */
static bool run_comgr(const AmdTarget *target, const ag_plugin_build *build, const char **arguments,
                      bool links, Text *output, Text *log) {
    *--arguments = math_option(build);
    *--arguments = "-O3";
    bool has_compiled = comgr_compile(
        &(ComgrJob){target->name, build->source, build->has_generic_pointers, arguments, links},
        output, log);
    if (!has_compiled && !build->has_generic_pointers && amd_misses_image_functions(log)) {
        text_clear(log);
        has_compiled = comgr_compile(
            &(ComgrJob){target->name, build->source, true, arguments, links}, output, log);
    }
    amd_explain_log(log);
    return has_compiled;
}

static bool run_clang(const AmdTarget *target, const ag_plugin_build *build, const char **arguments,
                      bool links, Text *output, Text *log) {
    char processor[sizeof "-mcpu=" + sizeof target->name];
    stpcpy(stpcpy(processor, "-mcpu="), target->name);
    const char *const own[] = {target->clang, "-xcl",
                               /* Without the header, an overload would hide a built-in function. */
                               "-cl-no-stdinc", "-Xclang", "-finclude-default-header",
                               build->has_generic_pointers ? "-cl-std=CL2.0" : "-cl-std=CL1.2",
                               "--target=amdgcn-amd-amdhsa", processor,
                               text_string(&target->libraries), "-O3",
                               links ? "-Wl,--no-undefined" : "-S", "-o-", "-", math_option(build)};
    arguments = memcpy(arguments - COUNT_OF(own), own, sizeof own);
    return os_run(&(Command){arguments, build->source}, output, log) == 0;
}

static ag_status run_compiler(const AmdTarget *target, const ag_plugin_build *build, bool links,
                              Text *output, Text *log) {
    const char **arguments = calloc(OWN_ARGUMENTS + build->option_count + 1, sizeof *arguments);
    if (!arguments)
        return opencl_fail_memory();
    for (size_t i = 0; i < build->option_count; i++)
        arguments[OWN_ARGUMENTS + i] = build->options[i];
    const char **first = arguments + OWN_ARGUMENTS;
    *--first = "-D__OPENCL_VERSION__=200"; /* The runtime defines these, and not the compiler. */
    if (target->device.info.max_image_2d[0])
        *--first = "-D__IMAGE_SUPPORT__=1";
    bool has_compiled =
        (target->clang ? run_clang : run_comgr)(target, build, first, links, output, log);
    free(arguments);
    return output->failed ? opencl_fail_memory()
           : has_compiled
               ? AG_OK
               : host->fail(AG_ERROR_BUILD, "%s failed", target->clang ? target->clang : "comgr");
}

ag_status amd_compile(const AmdTarget *target, const ag_plugin_build *build, Text *assembly,
                      Text *log) {
    return run_compiler(target, build, false, assembly, log);
}

ag_status amd_link(const AmdTarget *target, const ag_plugin_build *build, Text *code, Text *log) {
    Text said = {0}; /* On success it repeats what amd_compile said. */
    ag_status status = run_compiler(target, build, true, code, &said);
    if (status == AG_ERROR_BUILD)
        text_printf(log, "%s%s", text_string(&said),
                    target->clang
                        ? "(A bundle also needs the linker ld.lld, which Debian calls lld.)\n"
                        : "");
    text_free(&said);
    return status;
}

bool amd_misses_image_functions(const Text *log) {
    return strstr(text_string(log), "undeclared identifier 'read_image") ||
           strstr(text_string(log), "undeclared identifier 'write_image") ||
           strstr(text_string(log), "undeclared identifier 'get_image_");
}

/* Its precompiled header refers to one of clang's, on whose package Debian 13's doesn't depend. */
void amd_explain_log(Text *log) {
    static const char folder[] = "/usr/lib/llvm-";
    const char *damage = strstr(text_string(log), "malformed or corrupted AST file");
    const char *path = damage ? strstr(damage, folder) : NULL;
    if (path)
        text_printf(
            log,
            "ROCm's compiler lacks a header of its own. Fix: sudo apt install libclang-common-%ld-dev\n",
            strtol(path + strlen(folder), NULL, 10));
    else if (damage)
        text_add(log, "ROCm's compiler lacks a header of its own. Fix: install its comgr again\n");
}

static uint64_t number_after(const char *text, const char *label) {
    const char *at = text ? strstr(text, label) : NULL;
    return at ? strtoull(at + strlen(label), NULL, 10) : 0;
}

/* The assembly ends with each kernel's metadata, whose keys are in alphabetical order. */
void amd_describe(const char *assembly, const char *symbol, ag_kernel_info *info) {
    const uint64_t *required = info->required_group;
    info->max_group_items = required[0] ? required[0] * required[1] * required[2] : 256;
    for (const char *at = assembly; (at = strstr(at, ".group_segment_fixed_size:")); at++) {
        const char *name = strstr(at, ".symbol:");
        name = name ? name + strlen(".symbol:") : "";
        name += strspn(name, " '");
        if (!starts_with(name, symbol) || !starts_with(name + strlen(symbol), ".kd"))
            continue;
        info->local_bytes = number_after(at, ".group_segment_fixed_size:");
        info->scratch_bytes = number_after(at, ".private_segment_fixed_size:");
        info->registers = (uint32_t)number_after(at, ".vgpr_count:");
    }
}
