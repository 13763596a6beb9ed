/* Compiles with NVRTC to a cubin. */
#include "base/diagnostics.h"
#include "base/os.h"
#include "base/ptxas.h"
#include "cuda/plugin.h"

#include <stdlib.h>

/* Where the toolkit's headers are, from NVRTC's folder. CUDA 11's and 12's wheels each have their
 * own. */
static const char *const header_folders[] = {"../include", "../include/cccl",
                                             "../../cuda_runtime/include",
                                             "../../cuda_cccl/include", "../../cuda_nvcc/include"};

enum { OWN_OPTIONS = 7 + COUNT_OF(header_folders) };

typedef struct Compilation {
    Arena arena;
    const ag_plugin_context *context;
    const NvrtcApi *api;
    const ag_plugin_build *build;
    nvrtcProgram program;
    Text *ptx;       /* gets it, for export */
    bool has_report; /* ptxas was asked to report on each kernel */
} Compilation;

static const char *architecture(Compilation *c) {
    const ag_plugin_context *context = c->context;
    int best = context->handle ? nvrtc_architecture_for(context->nvrtc, context->card) : 0;
    return best ? arena_printf(&c->arena, "sm_%d", best) : context->architecture;
}

/* While it parses, NVRTC has its own handler for SIGINT and SIGTERM, which ends the process. */
static nvrtcResult run_nvrtc(const Compilation *c, const char *const *options, size_t count) {
    unsigned held = os_signals_hold_stops();
    os_signals_guard();
    nvrtcResult result = c->api->nvrtcCompileProgram(c->program, (int)count, options);
    os_signals_reclaim(&host);
    os_signals_release_stops(held);
    return result;
}

/* How many options, from the first on, ask for ptxas's report: 0, 1 or 2. */
static size_t count_report_options(const char *const *options, size_t count) {
    static const char *const names[] = {"-Xptxas", "--ptxas-options"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (!starts_with(options[0], names[i]))
            continue;
        const char *rest = options[0] + strlen(names[i]);
        const char *value = *rest ? rest + 1 : count > 1 ? options[1] : "";
        if (is_one_of(value, "-v --verbose"))
            return *rest ? 1 : 2;
    }
    return 0;
}

/* Notes whether the options ask for ptxas's report, and returns how many of them are left. */
static size_t sift_report_options(Compilation *c, const char **options, size_t count, bool keeps) {
    size_t left = 0;
    for (size_t i = 0; i < count;) {
        size_t asking = count_report_options(options + i, count - i);
        c->has_report |= asking != 0;
        if (asking && !keeps)
            i += asking;
        else
            options[left++] = options[i++];
    }
    return left;
}

/* From 12.9 on, NVRTC has a cache wherever there is a driver. A hit has no report from ptxas. */
static bool has_own_cache(const Compilation *c) {
    int major = 0;
    int minor = 0;
    c->api->nvrtcVersion(&major, &minor);
    return major > 12 || (major == 12 && minor >= 9);
}

static nvrtcResult compile(Compilation *c, bool allows_report) {
    const ag_plugin_build *build = c->build;
    const char **options = ARENA_ARRAY(&c->arena, const char *, OWN_OPTIONS + build->option_count);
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
        options[count++] = arena_printf(&c->arena, "--gpu-architecture=%s", architecture(c));
    if (build->has_misaligned_words)
        options[count++] = "--ptxas-options=-O" PTXAS_SAFE_LEVEL;
    if (!has_standard)
        options[count++] = "--std=c++17";
    for (size_t i = 0; i < COUNT_OF(header_folders); i++)
        options[count++] = arena_printf(&c->arena, "--include-path=%s/%s",
                                        c->context->nvrtc->folder, header_folders[i]);
    if (build->math != AG_MATH_DEFAULT)
        options[count++] = build->math == AG_MATH_FAST ? "--use_fast_math" : "--fmad=false";
    if (!c->context->handle)
        options[count++] = "--ptxas-options=-v";

    nvrtcResult result =
        c->api->nvrtcCreateProgram(&c->program, build->source, "anygpu", 0, NULL, NULL);
    for (size_t i = build->option_count; i < count && !result; i++)
        result = *options[i] ? NVRTC_SUCCESS : NVRTC_ERROR_OUT_OF_MEMORY;
    for (size_t i = 0; i < build->expression_count && !result; i++)
        result = c->api->nvrtcAddNameExpression(c->program, build->expressions[i]);
    if (result)
        return result;
    count = sift_report_options(c, options, count, allows_report);
    if (c->has_report && has_own_cache(c))
        options[count++] = "--no-cache";
    return run_nvrtc(c, options, count);
}

static void add_log(Compilation *c, nvrtcResult result, Text *image) {
    size_t size = 0;
    int major = 0;
    int minor = 0;
    char *log = c->program && !c->api->nvrtcGetProgramLogSize(c->program, &size)
                    ? arena_alloc(&c->arena, size + 1)
                    : NULL;
    if (log && !c->api->nvrtcGetProgramLog(c->program, log))
        text_add(image, log);
    c->api->nvrtcVersion(&major, &minor);
    if (result == NVRTC_ERROR_INVALID_OPTION)
        text_printf(
            image,
            "(NVRTC %d.%d in %s was building for %s; if it doesn't know that card, install another version and name it in ANYGPU_NVRTC)\n",
            major, minor, c->context->nvrtc->folder, c->context->architecture);
    else if (result && strstr(text_string(image), "libnvrtc-builtins"))
        text_printf(image, "(install NVRTC %d.%d again: its builtins library belongs in %s)\n",
                    major, minor, c->context->nvrtc->folder);
    text_append(image, "", 1);
}

static void add_early_starters(Compilation *c, Text *image) {
    size_t size = 0;
    char *ptx =
        c->api->nvrtcGetPTXSize(c->program, &size) ? NULL : arena_alloc(&c->arena, size + 1);
    image->failed |= size && !ptx;
    if (ptx && !c->api->nvrtcGetPTX(c->program, ptx)) {
        cuda_list_early_starters(ptx, image);
        cuda_list_cooperative(ptx, &c->arena, image);
        if (c->build->is_for_export)
            text_add(c->ptx, ptx);
    }
    text_append(image, "", 1);
}

static nvrtcResult add_results(Compilation *c, Text *image) {
    add_early_starters(c, image);
    for (size_t i = 0; i < c->build->expression_count; i++) {
        const char *symbol = NULL;
        if (c->api->nvrtcGetLoweredName(c->program, c->build->expressions[i], &symbol))
            continue;
        text_append(image, c->build->expressions[i], strlen(c->build->expressions[i]) + 1);
        text_append(image, symbol, strlen(symbol) + 1);
    }
    text_append(image, (char[8]){0}, 8 - image->length % 8);
    size_t size = 0;
    nvrtcResult result = c->api->nvrtcGetCUBINSize(c->program, &size);
    char *cubin = result ? NULL : arena_alloc(&c->arena, size);
    if (!result)
        result = cubin ? c->api->nvrtcGetCUBIN(c->program, cubin) : NVRTC_ERROR_OUT_OF_MEMORY;
    if (!result)
        text_append(image, cubin, size);
    return result;
}

ag_status cuda_require_compiler(const ag_plugin_context *context) {
    if (!context->nvrtc)
        return host->fail(AG_ERROR_UNSUPPORTED, "it must be compiled: %s", cuda_missing_compiler());
    Text why = {0};
    bool is_ready = (!context->handle || nvrtc_knows(context->nvrtc, context->card, &why)) &&
                    nvrtc_load(context->nvrtc, &why);
    ag_status status = is_ready ? AG_OK : host->fail(AG_ERROR_UNSUPPORTED, "%s", text_string(&why));
    text_free(&why);
    return status;
}

ag_status cuda_compile_image(const ag_plugin_context *context, const ag_plugin_build *build,
                             Text *image, Text *ptx) {
    ag_status status = cuda_require_compiler(context);
    if (status)
        return status;
    Compilation c = {.context = context, .api = &context->nvrtc->api, .build = build, .ptx = ptx};
    nvrtcResult result = compile(&c, true);
    add_log(&c, result, image);
    /* With the report, NVRTC 13 loses some of ptxas's errors. */
    if (result && c.has_report && !diagnostics_first_error(text_string(image))) {
        c.api->nvrtcDestroyProgram(&c.program);
        text_clear(image);
        result = compile(&c, false);
        add_log(&c, result, image);
    }
    if (!result)
        result = add_results(&c, image);
    if (c.program)
        c.api->nvrtcDestroyProgram(&c.program);
    arena_free(&c.arena);
    if (image->failed || ptx->failed || result == NVRTC_ERROR_OUT_OF_MEMORY)
        return cuda_fail_memory();
    return result ? host->fail(AG_ERROR_BUILD, "%s: %s", context->nvrtc->file,
                               c.api->nvrtcGetErrorString(result))
                  : AG_OK;
}
