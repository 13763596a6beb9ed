#include "base/os.h"
#include "standin_parts.h"

#include <elf.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    DEVICES = 2,
    MEMORY_BYTES = 1 << 30,
    INVALID_IMAGE = 200,
    NOT_FOUND = 500,
    MAX_FUNCTIONS = 16
};

#define MADE_UP (1ULL << 56)

struct CUfunc_st {
    StandinLaunch layout;
    unsigned shared_allowed;
};

struct CUmod_st {
    size_t function_count;
    struct CUfunc_st functions[MAX_FUNCTIONS];
    _Alignas(16) char variable[4096]; /* stands for all of them */
};

static Standin state;
static _Thread_local int pushed_here;

Standin *standin(void) {
    return &state;
}

CUresult admit(const char *function, bool needs_context) {
    const char *failing = state.failing;
    if (failing && equal(failing, function)) {
        state.failing = NULL;
        return state.failure;
    }
    bool frees = strstr(function, "Free") || strstr(function, "Destroy") ||
                 strstr(function, "Unload") || strstr(function, "Release") ||
                 strstr(function, "Pop");
    if (!frees && state.calls_to_failure > 0 && !--state.calls_to_failure)
        return CUDA_ERROR_OUT_OF_MEMORY;
    return needs_context && !pushed_here ? CUDA_ERROR_INVALID_CONTEXT : CUDA_SUCCESS;
}

CUresult create(const char *function, size_t bytes, void *out) {
    CUresult result = admit(function, true);
    void *memory = result || bytes > MEMORY_BYTES ? NULL : calloc(1, bytes);
    state.live += memory != NULL;
    memcpy(out, &memory, sizeof memory);
    return result ? result : memory ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult destroy(const char *function, void *memory) {
    CUresult result = admit(function, true);
    state.live -= !result;
    free(memory);
    return result;
}

static void *at(CUdeviceptr address) {
    return (void *)(uintptr_t)address;
}

/* ---- Devices and contexts ------------------------------------------------------------------- */

CUresult cuInit(unsigned flags) {
    const char *asked = getenv("STANDIN_VERSION");
    if (asked && equal(asked, "stub"))
        return CUDA_ERROR_STUB_LIBRARY;
    if (asked && equal(asked, "none"))
        return CUDA_ERROR_NO_DEVICE;
    return flags ? CUDA_ERROR_INVALID_VALUE : admit(__func__, false);
}

/* NVRTC asks any loaded driver for this, and does without it. */
CUresult cuGetExportTable(const void **table, const void *id);
CUresult cuGetExportTable(const void **table, const void *id) {
    *table = NULL;
    return id ? NOT_FOUND : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuDriverGetVersion(int *version) {
    const char *asked = getenv("STANDIN_VERSION");
    *version = asked ? (int)strtol(asked, NULL, 10) : 13000;
    return CUDA_SUCCESS;
}

CUresult cuGetErrorName(CUresult result, const char **name) {
    *name =
        result == CUDA_ERROR_ILLEGAL_ADDRESS ? "CUDA_ERROR_ILLEGAL_ADDRESS" : "CUDA_ERROR_OTHER";
    return CUDA_SUCCESS;
}

CUresult cuGetErrorString(CUresult result, const char **meaning) {
    *meaning = result ? "as the test asked" : "no error";
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int *count) {
    *count = DEVICES;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int index) {
    *device = index;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char *name, int room, CUdevice device) {
    snprintf(name, (size_t)room, "%s", device ? "Stand-in \"Beta\"" : "Stand-in Alpha");
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetPCIBusId(char *address, int room, CUdevice device) {
    snprintf(address, (size_t)room, "0000:%02X:00.0", 0x1a + device);
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device) {
    static const int h100[128] = {
        0, 1024, 1024, 1024, 64, INT32_MAX, 65535,
        65535, [10] = 32, [16] = 132, [75] = 9, [97] = 232448,
        /* Images. Their start is aligned as calloc's memory is. */
        [14] = 16, [24] = 16384, 16384, 16384, 32768, 32768, 2048, [51] = 32, [69] = 1 << 28,
        /* Constant memory, the clock in kHz, the L2 and unified addressing. */
        [9] = 65536, [13] = 1980000, [38] = 50 << 20, [41] = 1};
    const char *card = getenv("STANDIN_SM"); /* such as 86 */
    *value = h100[attribute % COUNT_OF(h100)];
    if (card && attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)
        *value = (int)strtol(card, NULL, 10) / 10;
    if (card && attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)
        *value = (int)strtol(card, NULL, 10) % 10;
    return device < DEVICES ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuDeviceTotalMem_v2(size_t *bytes, CUdevice device) {
    *bytes = (size_t)MEMORY_BYTES >> device;
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
    ADMIT(false);
    state.live++;
    state.opened_device = device;
    *context = (CUcontext)&state;
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease_v2(CUdevice device) {
    state.live -= device < DEVICES;
    return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent_v2(CUcontext context) {
    state.pushed += context != NULL;
    pushed_here += context != NULL;
    return context ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuCtxPopCurrent_v2(CUcontext *context) {
    ADMIT(true);
    *context = (CUcontext)&state;
    state.pushed--;
    pushed_here--;
    return CUDA_SUCCESS;
}

CUresult cuCtxGetCurrent(CUcontext *context) {
    *context = pushed_here ? (CUcontext)&state : NULL;
    return CUDA_SUCCESS;
}

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *mode) {
    static _Thread_local CUstreamCaptureMode current;
    CUstreamCaptureMode last = current;
    current = *mode;
    *mode = last;
    return CUDA_SUCCESS;
}

CUresult cuCtxGetDevice(CUdevice *device) {
    *device = state.opened_device;
    return admit(__func__, true);
}

CUresult cuCtxSynchronize(void) {
    return admit(__func__, true);
}

/* ---- Streams and events --------------------------------------------------------------------- */

CUresult cuStreamCreate(CUstream *stream, unsigned flags) {
    return flags == CU_STREAM_NON_BLOCKING ? create(__func__, 1, stream) : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuStreamDestroy_v2(CUstream stream) {
    return destroy(__func__, stream);
}

CUresult cuStreamGetCtx(CUstream stream, CUcontext *context) {
    *context = (CUcontext)&state;
    return stream ? admit(__func__, true) : CUDA_ERROR_INVALID_HANDLE;
}

CUresult cuStreamSynchronize(CUstream stream) {
    if (state.on_wait)
        state.on_wait(stream);
    return stream ? admit(__func__, true) : CUDA_ERROR_INVALID_HANDLE;
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags) {
    return stream && event && !flags ? admit(__func__, true) : CUDA_ERROR_INVALID_HANDLE;
}

CUresult cuEventCreate(CUevent *event, unsigned flags) {
    return flags ? CUDA_ERROR_INVALID_VALUE : create(__func__, sizeof(float), event);
}

CUresult cuEventDestroy_v2(CUevent event) {
    return destroy(__func__, event);
}

/* Each launch takes a millisecond. */
CUresult cuEventRecord(CUevent event, CUstream stream) {
    *(float *)event = (float)state.launch_count;
    state.events_recorded++;
    return stream ? admit(__func__, true) : CUDA_ERROR_INVALID_HANDLE;
}

CUresult cuEventQuery(CUevent event) {
    return event ? admit(__func__, true) : CUDA_ERROR_INVALID_HANDLE;
}

CUresult cuEventSynchronize(CUevent event) {
    return event ? admit(__func__, true) : CUDA_ERROR_INVALID_HANDLE;
}

CUresult cuEventElapsedTime(float *milliseconds, CUevent start, CUevent end) {
    *milliseconds = *(float *)end - *(float *)start;
    return admit(__func__, true);
}

/* ---- Memory --------------------------------------------------------------------------------- */

CUresult cuMemAlloc_v2(CUdeviceptr *address, size_t bytes) {
    static CUdeviceptr next_made_up = MADE_UP;
    if (state.on_move) {
        *address = next_made_up;
        next_made_up += (bytes / 4096 + 1) * 4096;
        return admit(__func__, true);
    }
    void *memory = NULL;
    CUresult result = create(__func__, bytes, (void *)&memory);
    *address = (uintptr_t)memory;
    state.last_allocation = memory;
    state.last_allocation_bytes = bytes;
    return result;
}

/* It knows the last allocation only. */
CUresult cuPointerGetAttribute(void *value, CUpointer_attribute attribute, CUdeviceptr address) {
    ADMIT(true);
    if (address - (uintptr_t)state.last_allocation >= state.last_allocation_bytes)
        return CUDA_ERROR_INVALID_VALUE;
    if (attribute == CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL)
        *(int *)value = state.opened_device;
    else if (attribute == CU_POINTER_ATTRIBUTE_RANGE_SIZE)
        *(size_t *)value = state.last_allocation_bytes;
    else
        *(CUdeviceptr *)value = (uintptr_t)state.last_allocation;
    return CUDA_SUCCESS;
}

CUresult cuMemFree_v2(CUdeviceptr address) {
    return address >= MADE_UP ? admit(__func__, true) : destroy(__func__, at(address));
}

CUresult cuMemHostAlloc(void **memory, size_t bytes, unsigned flags) {
    return flags ? CUDA_ERROR_INVALID_VALUE : create(__func__, bytes, memory);
}

CUresult cuMemFreeHost(void *memory) {
    return destroy(__func__, memory);
}

static CUresult copy(const char *function, char *to, const char *from, size_t bytes,
                     CUstream stream) {
    if (!stream || (to < from + bytes && from < to + bytes))
        return CUDA_ERROR_INVALID_VALUE;
    if (state.on_move)
        state.on_move(&(StandinMove){to, from, {bytes, 1, 1}});
    else
        memcpy(to, from, bytes);
    return admit(function, true);
}

CUresult cuMemcpyHtoDAsync_v2(CUdeviceptr to, const void *from, size_t bytes, CUstream stream) {
    return copy(__func__, at(to), from, bytes, stream);
}

CUresult cuMemcpyDtoHAsync_v2(void *to, CUdeviceptr from, size_t bytes, CUstream stream) {
    return copy(__func__, to, at(from), bytes, stream);
}

CUresult cuMemcpyDtoDAsync_v2(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
    return copy(__func__, at(to), at(from), bytes, stream);
}

CUresult cuMemcpy3DAsync_v2(const CUDA_MEMCPY3D *given, CUstream stream) {
    CUDA_MEMCPY3D flat = *given;
    const CUDA_MEMCPY3D *c = &flat;
    if (!flatten_arrays(&flat))
        return CUDA_ERROR_INVALID_VALUE;
    char *to = c->dstMemoryType == CU_MEMORYTYPE_HOST ? c->dstHost : at(c->dstDevice);
    const char *from = c->srcMemoryType == CU_MEMORYTYPE_HOST ? c->srcHost : at(c->srcDevice);
    if (c->Height > 1 && (c->srcPitch < c->WidthInBytes || c->dstPitch < c->WidthInBytes ||
                          c->srcHeight < c->Height || c->dstHeight < c->Height))
        return CUDA_ERROR_INVALID_VALUE;
    if (state.on_move)
        state.on_move(&(StandinMove){to,
                                     from,
                                     {c->WidthInBytes, c->Height, c->Depth},
                                     {c->dstPitch, c->dstPitch * c->dstHeight},
                                     {c->srcPitch, c->srcPitch * c->srcHeight}});
    for (size_t z = 0; z < c->Depth && !state.on_move; z++)
        for (size_t y = 0; y < c->Height; y++)
            memcpy(to + (z * c->dstHeight + y) * c->dstPitch,
                   from + (z * c->srcHeight + y) * c->srcPitch, c->WidthInBytes);
    return stream ? admit(__func__, true) : CUDA_ERROR_INVALID_HANDLE;
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t count, CUstream stream) {
    if (state.on_move)
        state.on_move(
            &(StandinMove){at(to), NULL, {count, 1, 1}, .pattern = {value, value, value, value}});
    else
        memset(at(to), value, count);
    return stream ? admit(__func__, true) : CUDA_ERROR_INVALID_HANDLE;
}

CUresult cuMemsetD32Async(CUdeviceptr to, unsigned value, size_t count, CUstream stream) {
    if (to % 4 || !stream)
        return CUDA_ERROR_INVALID_VALUE;
    StandinMove move = {at(to), NULL, {4 * count, 1, 1}};
    memcpy(move.pattern, &value, sizeof value);
    if (state.on_move)
        state.on_move(&move);
    for (size_t i = 0; i < count && !state.on_move; i++)
        ((unsigned *)at(to))[i] = value;
    return admit(__func__, true);
}

/* ---- Modules and launches ------------------------------------------------------------------- */

/* A kernel's .nv.info section is a list of attributes, and number 0x17 describes one parameter. */
static void read_parameters(const unsigned char *info, size_t bytes, StandinLaunch *layout) {
    for (const unsigned char *item = info; item < info + bytes;
         item += 4 + (item[0] == 4 ? item[2] | item[3] << 8 : 0)) {
        if (item[0] != 4 || item[1] != 0x17 || item[8] >= STANDIN_MAX_PARAMETERS)
            continue;
        layout->sizes[item[8]] = (size_t)(item[14] | item[15] << 8) >> 2;
        layout->parameter_count++;
    }
}

CUresult cuModuleLoadData(CUmodule *module, const void *image) {
    static const char prefix[] = ".nv.info.";
    const Elf64_Ehdr *elf = image;
    if (memcmp(elf->e_ident, ELFMAG, SELFMAG) != 0 || elf->e_machine != EM_CUDA)
        return INVALID_IMAGE;
    CUresult result = create(__func__, sizeof **module, module);
    const Elf64_Shdr *sections = (const Elf64_Shdr *)((const char *)image + elf->e_shoff);
    for (size_t i = 0; !result && i < elf->e_shnum && (*module)->function_count < MAX_FUNCTIONS;
         i++) {
        const char *name =
            (const char *)image + sections[elf->e_shstrndx].sh_offset + sections[i].sh_name;
        if (!starts_with(name, prefix))
            continue;
        CUfunction function = &(*module)->functions[(*module)->function_count++];
        function->shared_allowed = 48 << 10;
        snprintf(function->layout.kernel, sizeof function->layout.kernel, "%s",
                 name + strlen(prefix));
        read_parameters((const unsigned char *)image + sections[i].sh_offset, sections[i].sh_size,
                        &function->layout);
    }
    return result;
}

CUresult cuModuleUnload(CUmodule module) {
    return destroy(__func__, module);
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name) {
    ADMIT(true);
    for (*function = module->functions; *function < module->functions + module->function_count;
         ++*function)
        if (equal((*function)->layout.kernel, name))
            return CUDA_SUCCESS;
    return NOT_FOUND;
}

CUresult cuModuleGetGlobal_v2(CUdeviceptr *address, size_t *bytes, CUmodule module,
                              const char *name) {
    ADMIT(true);
    *address = (uintptr_t)module->variable;
    *bytes = sizeof module->variable;
    return *name ? CUDA_SUCCESS : NOT_FOUND;
}

CUresult cuFuncGetAttribute(int *value, CUfunction_attribute attribute, CUfunction function) {
    *value = attribute == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK ? 768
             : attribute == CU_FUNC_ATTRIBUTE_NUM_REGS            ? 80
                                                                  : 0;
    return function ? admit(__func__, true) : CUDA_ERROR_INVALID_HANDLE;
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
    ADMIT(true);
    if (attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)
        function->shared_allowed = (unsigned)(state.shared_opt_in = value);
    return CUDA_SUCCESS;
}

void take_parameters(StandinLaunch *launch, CUfunction function, void **parameters) {
    *launch = function->layout;
    for (size_t i = 0; i < launch->parameter_count && launch->sizes[i] <= sizeof launch->values[i];
         i++)
        memcpy(launch->values[i], parameters[i], launch->sizes[i]);
}

CUresult cuLaunchKernel(CUfunction function, unsigned gx, unsigned gy, unsigned gz, unsigned bx,
                        unsigned by, unsigned bz, unsigned shared_bytes, CUstream stream,
                        void **parameters, void **extra) {
    ADMIT(state.is_old_driver);
    if (extra || gy > 65535 || gz > 65535 || shared_bytes > function->shared_allowed ||
        state.is_refusing_launches)
        return CUDA_ERROR_INVALID_VALUE;
    size_t number = state.launch_count++;
    if (number >= STANDIN_MAX_LAUNCHES && !state.on_launch)
        return CUDA_SUCCESS;
    StandinLaunch unlisted;
    StandinLaunch *launch = number < STANDIN_MAX_LAUNCHES ? &state.launches[number] : &unlisted;
    take_parameters(launch, function, parameters);
    memcpy(launch->grid, (unsigned[]){gx, gy, gz}, sizeof launch->grid);
    memcpy(launch->block, (unsigned[]){bx, by, bz}, sizeof launch->block);
    launch->shared_bytes = shared_bytes;
    launch->stream = stream;
    launch->had_context = pushed_here;
    if (state.on_launch)
        state.on_launch(launch);
    return CUDA_SUCCESS;
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, CUfunction function, int threads,
                                                     size_t shared_bytes) {
    (void)function, (void)shared_bytes;
    ADMIT(true);
    *blocks = 2048 / threads;
    return CUDA_SUCCESS;
}

CUresult cuLaunchCooperativeKernel(CUfunction function, unsigned gx, unsigned gy, unsigned gz,
                                   unsigned bx, unsigned by, unsigned bz, unsigned shared_bytes,
                                   CUstream stream, void **parameters) {
    ADMIT(true);
    if (gx * gy * gz > 2048 / (bx * by * bz) * 132)
        return CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE;
    CUresult result =
        cuLaunchKernel(function, gx, gy, gz, bx, by, bz, shared_bytes, stream, parameters, NULL);
    if (!result && state.launch_count <= STANDIN_MAX_LAUNCHES)
        state.launches[state.launch_count - 1].is_cooperative = true;
    return result;
}

CUresult cuLaunchKernelEx(const CUlaunchConfig *c, CUfunction function, void **parameters,
                          void **extra) {
    if (c->attrs || c->numAttrs)
        return CUDA_ERROR_INVALID_VALUE;
    for (double end = state.launch_seconds > 0 ? os_seconds() + state.launch_seconds : 0;
         end > 0 && os_seconds() < end;)
        continue;
    return cuLaunchKernel(function, c->gridDimX, c->gridDimY, c->gridDimZ, c->blockDimX,
                          c->blockDimY, c->blockDimZ, c->sharedMemBytes, c->hStream, parameters,
                          extra);
}
