/* The bare CUDA driver API, with hand-written CUDA C. */
#include "cuda/libraries.h"
#include "runner.h"

#include <stdio.h>
#include <stdlib.h>

#define CHECK(call) check(call, #call)

static CUdevice device;
static CUcontext context;
static CUstream stream;
static char architecture[64];

static void check(unsigned result, const char *call) {
    if (result)
        fail("%s failed with %u", call, result);
}

/* The context is current only during this runner's calls, so that anygpu gains nothing from it. */
static void enter(void) {
    CHECK(driver.cuCtxPushCurrent_v2(context));
}

static void leave(void) {
    CHECK(driver.cuCtxPopCurrent_v2(&(CUcontext){NULL}));
}

static void open_device(const ag_device_info *info) {
    Text why = {0};
    int version = 0;
    int major = 0;
    int minor = 0;
    if (!driver_load(&why) || driver.cuDriverGetVersion(&version) ||
        !nvrtc_load(version / 1000, &why))
        fail("%s", text_string(&why));
    CHECK(driver.cuDeviceGet(&device, (int)info->index));
    CHECK(
        driver.cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device));
    CHECK(
        driver.cuDeviceGetAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device));
    snprintf(architecture, sizeof architecture, "--gpu-architecture=sm_%d%d", major, minor);
    CHECK(driver.cuDevicePrimaryCtxRetain(&context, device));
    enter();
    CHECK(driver.cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
    leave();
}

static void close_device(void) {
    CHECK(driver.cuDevicePrimaryCtxRelease_v2(device));
}

char *cuda_compile(const char *source) {
    nvrtcProgram program;
    size_t size = 0;
    CHECK(nvrtc.nvrtcCreateProgram(&program, source, "baseline.cu", 0, NULL, NULL));
    CHECK(nvrtc.nvrtcCompileProgram(program, 1, (const char *[]){architecture}));
    CHECK(nvrtc.nvrtcGetCUBINSize(program, &size));
    char *cubin = malloc(size + 1);
    if (!cubin)
        fail("out of host memory");
    CHECK(nvrtc.nvrtcGetCUBIN(program, cubin));
    CHECK(nvrtc.nvrtcDestroyProgram(&program));
    return cubin;
}

static Handle build(const char *source, const char *name) {
    char *cubin = cuda_compile(source);
    CUmodule module;
    CUfunction function;
    enter();
    CHECK(driver.cuModuleLoadData(&module, cubin));
    CHECK(driver.cuModuleGetFunction(&function, module, name));
    leave();
    free(cubin);
    return (Handle){.pointer = function};
}

static Handle create(const float *data, size_t count) {
    CUdeviceptr address;
    enter();
    CHECK(driver.cuMemAlloc_v2(&address, count * sizeof *data));
    CHECK(driver.cuMemcpyHtoDAsync_v2(address, data, count * sizeof *data, stream));
    CHECK(driver.cuStreamSynchronize(stream));
    leave();
    return (Handle){.number = address};
}

static void read_buffer(Handle buffer, float *data, size_t count) {
    enter();
    CHECK(driver.cuMemcpyDtoHAsync_v2(data, buffer.number, count * sizeof *data, stream));
    CHECK(driver.cuStreamSynchronize(stream));
    leave();
}

static void destroy(Handle buffer) {
    enter();
    CHECK(driver.cuMemFree_v2(buffer.number));
    leave();
}

static void launch_wide(const Series *s) {
    Handle *ring = (Handle *)s->ring;
    unsigned groups = (unsigned)(s->items / s->group);
    for (size_t i = 0, at = 0; i < s->launches; i++, at += s->turn) {
        float x[] = {(float)i, (float)i + 1, (float)i + 2, (float)i + 3};
        void *arguments[] = {&ring[at % RING],
                             &ring[(at + 1) % RING],
                             &ring[(at + 2) % RING],
                             &ring[(at + 3) % RING],
                             &x[0],
                             &x[1],
                             &x[2],
                             &x[3]};
        CHECK(driver.cuLaunchKernel(s->kernel.pointer, groups, 1, 1, (unsigned)s->group, 1, 1, 0,
                                    stream, arguments, NULL));
    }
}

static void run(const Series *s) {
    Handle *ring = (Handle *)s->ring;
    unsigned groups = (unsigned)(s->items / s->group);
    enter();
    if (s->is_wide)
        launch_wide(s);
    for (size_t i = 0, at = 0; !s->is_wide && i < s->launches; i++, at += s->turn) {
        float scalar = (float)i;
        void *arguments[] = {&ring[at % RING], &ring[(at + 1) % RING], &ring[(at + 2) % RING],
                             &scalar};
        CHECK(driver.cuLaunchKernel(s->kernel.pointer, groups, 1, 1, (unsigned)s->group, 1, 1, 0,
                                    stream, arguments, NULL));
    }
    CHECK(driver.cuStreamSynchronize(stream));
    leave();
}

const Runner cuda_runner = {"the CUDA driver API", "cu",    open_device,
                            close_device,          build,   create,
                            read_buffer,           destroy, run};
