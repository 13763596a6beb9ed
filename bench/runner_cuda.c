/* The bare CUDA driver API, with hand-written CUDA C. */
#include "base/os.h"
#include "cuda/libraries.h"
#include "runner.h"

#include <stdio.h>
#include <stdlib.h>

#define CHECK(call) check(call, #call)

static NvrtcApi nvrtc;
static CUdevice device;
static CUcontext context;
static CUstream stream;
static char architecture[64];

typedef struct Graph {
    CUgraph graph;
    CUgraphExec executable;
    CUgraphNode first;
} Graph;

static Graph graphs[4];
static size_t graph_count;

/* The stream-ordered allocator, which only this baseline uses. */
static struct {
    CUresult (*default_pool)(void **pool, CUdevice device);
    CUresult (*set_attribute)(void *pool, unsigned attribute, void *value);
    CUresult (*allocate)(CUdeviceptr *address, size_t bytes, CUstream stream);
    CUresult (*release)(CUdeviceptr address, CUstream stream);
} ordered;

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
    if (!driver_load(&why) || driver.cuDriverGetVersion(&version))
        fail("%s", text_string(&why));
    CHECK(driver.cuDeviceGet(&device, (int)info->index));
    CHECK(
        driver.cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device));
    CHECK(
        driver.cuDeviceGetAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device));
    Nvrtc *found = nvrtc_find(10 * major + minor, version / 1000, &why);
    if (!found || !nvrtc_load(found, &why))
        fail("%s", text_string(&why));
    nvrtc = found->api;
    snprintf(architecture, sizeof architecture, "--gpu-architecture=sm_%d%d", major, minor);
    CHECK(driver.cuDevicePrimaryCtxRetain(&context, device));
    enter();
    CHECK(driver.cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
    leave();
}

static void close_device(void) {
    for (; graph_count; graph_count--) {
        CHECK(driver.cuGraphExecDestroy(graphs[graph_count - 1].executable));
        CHECK(driver.cuGraphDestroy(graphs[graph_count - 1].graph));
    }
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

static Handle build(const char *source) {
    char *cubin = cuda_compile(source);
    CUmodule module;
    enter();
    CHECK(driver.cuModuleLoadData(&module, cubin));
    leave();
    free(cubin);
    return (Handle){.pointer = module};
}

static Handle get_kernel(Handle program, const char *name) {
    CUfunction function;
    enter();
    CHECK(driver.cuModuleGetFunction(&function, program.pointer, name));
    leave();
    return (Handle){.pointer = function};
}

static void write_buffer(Handle buffer, const float *data, size_t count) {
    enter();
    CHECK(driver.cuMemcpyHtoDAsync_v2(buffer.number, data, count * sizeof *data, stream));
    CHECK(driver.cuStreamSynchronize(stream));
    leave();
}

static Handle create(const float *data, size_t count) {
    CUdeviceptr address;
    enter();
    CHECK(driver.cuMemAlloc_v2(&address, count * sizeof *data));
    leave();
    write_buffer((Handle){.number = address}, data, count);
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

static void open_allocator(void) {
    enum { RELEASE_THRESHOLD = 4 };
    void *library = os_library_open("libcuda.so.1", NULL);
    void *pool = NULL;
    if (!os_library_bind(library, "cuDeviceGetDefaultMemPool", &ordered.default_pool) ||
        !os_library_bind(library, "cuMemPoolSetAttribute", &ordered.set_attribute) ||
        !os_library_bind(library, "cuMemAllocAsync", &ordered.allocate) ||
        !os_library_bind(library, "cuMemFreeAsync", &ordered.release))
        fail("this driver has no cuMemAllocAsync");
    CHECK(ordered.default_pool(&pool, device));
    CHECK(ordered.set_attribute(pool, RELEASE_THRESHOLD, &(uint64_t){UINT64_MAX}));
}

static void churn(const Series *s, const size_t *counts) {
    Handle *ring = (Handle *)s->ring;
    CUdeviceptr live[RING] = {0};
    enter();
    if (!ordered.allocate)
        open_allocator();
    for (size_t i = 0; i < s->launches + RING; i++) {
        if (i >= RING)
            CHECK(ordered.release(live[i % RING], stream));
        if (i >= s->launches)
            continue;
        CHECK(ordered.allocate(&live[i % RING], counts[i] * sizeof(float), stream));
        void *arguments[] = {&live[i % RING], &ring[1], &ring[2], &(float){(float)i}};
        CHECK(driver.cuLaunchKernel(s->kernel.pointer, (unsigned)(s->items / s->group), 1, 1,
                                    (unsigned)s->group, 1, 1, 0, stream, arguments, NULL));
    }
    CHECK(driver.cuStreamSynchronize(stream));
    leave();
}

static void loop(const Loop *l) {
    Handle *ring = (Handle *)l->ring;
    unsigned groups = (unsigned)(l->items / l->group);
    float reading;
    enter();
    for (size_t n = l->first, end = n + l->launches; n < end;) {
        for (size_t pause = n + l->launches_per_pause; n < pause; n++) {
            void *arguments[] = {&ring[n % RING], &ring[(n + 1) % RING], &ring[(n + 2) % RING],
                                 &(float){scalar_of(n)}};
            CHECK(driver.cuLaunchKernel(l->kernels[n % STAGES].pointer, groups, 1, 1,
                                        (unsigned)l->group, 1, 1, 0, stream, arguments, NULL));
        }
        if (l->reads)
            CHECK(driver.cuMemcpyDtoHAsync_v2(&reading, ring[0].number, sizeof reading, stream));
        CHECK(driver.cuStreamSynchronize(stream));
    }
    leave();
}

static CUDA_KERNEL_NODE_PARAMS node_for(const Series *s, void **arguments) {
    return (CUDA_KERNEL_NODE_PARAMS){
        s->kernel.pointer, (unsigned)(s->items / s->group), 1, 1, (unsigned)s->group, 1, 1, 0,
        arguments};
}

static Handle record(const Series *s) {
    if (!driver.cuGraphAddKernelNode_v2 || graph_count == COUNT_OF(graphs))
        fail("a bare graph needs a driver for CUDA 12 or newer");
    Graph *graph = &graphs[graph_count++];
    Handle *ring = (Handle *)s->ring;
    CUgraphNode last = NULL;
    enter();
    CHECK(driver.cuGraphCreate(&graph->graph, 0));
    for (size_t i = 0, at = 0; i < s->launches; i++, at += s->turn) {
        void *arguments[] = {&ring[at % RING], &ring[(at + 1) % RING], &ring[(at + 2) % RING],
                             &(float){(float)i}};
        CUDA_KERNEL_NODE_PARAMS node = node_for(s, arguments);
        CHECK(driver.cuGraphAddKernelNode_v2(&last, graph->graph, &(CUgraphNode){last}, i != 0,
                                             &node));
        graph->first = i ? graph->first : last;
    }
    CHECK(driver.cuGraphInstantiateWithFlags(&graph->executable, graph->graph, 0));
    leave();
    return (Handle){.pointer = graph};
}

static void replay(Handle handle, const Series *s, size_t times, bool changes) {
    const Graph *graph = handle.pointer;
    Handle *ring = (Handle *)s->ring;
    enter();
    for (size_t i = 0; i < times; i++) {
        void *arguments[] = {&ring[0], &ring[1], &ring[2], &(float){(float)i}};
        CUDA_KERNEL_NODE_PARAMS node = node_for(s, arguments);
        if (changes)
            CHECK(driver.cuGraphExecKernelNodeSetParams_v2(graph->executable, graph->first, &node));
        CHECK(driver.cuGraphLaunch(graph->executable, stream));
    }
    CHECK(driver.cuStreamSynchronize(stream));
    leave();
}

const Runner cuda_runner = {"the CUDA driver API",
                            "cu",
                            open_device,
                            close_device,
                            build,
                            get_kernel,
                            create,
                            read_buffer,
                            write_buffer,
                            destroy,
                            run,
                            churn,
                            loop,
                            record,
                            replay};
