/* The bare OpenCL API, with the kernel's source as it is. */
#include "opencl/discovery.h"
#include "runner.h"

#define CHECK(call) check(call, #call)

static const OpenClApi *cl;
static cl_device_id device;
static cl_context context;
static cl_command_queue queue;
static cl_kernel kernels[16];
static cl_program programs[16];
static size_t kernel_count, program_count;

static void check(cl_int error, const char *call) {
    if (error)
        fail("%s failed with %s (%d)", call, opencl_error_name(error), error);
}

static void open_device(const ag_device_info *info) {
    size_t count = 0;
    const FoundDevice *found = opencl_discover(&count);
    cl_int error = CL_SUCCESS;
    if (count <= info->index)
        fail("the bare API doesn't show %s", info->name);
    cl = found[info->index].cl;
    device = found[info->index].device;
    context = cl->clCreateContext(
        (cl_context_properties[]){CL_CONTEXT_PLATFORM,
                                  (cl_context_properties)found[info->index].platform, 0},
        1, &device, NULL, NULL, &error);
    check(error, "clCreateContext");
    queue = cl->clCreateCommandQueue(context, device, 0, &error);
    check(error, "clCreateCommandQueue");
}

static void close_device(void) {
    while (kernel_count)
        CHECK(cl->clReleaseKernel(kernels[--kernel_count]));
    while (program_count)
        CHECK(cl->clReleaseProgram(programs[--program_count]));
    CHECK(cl->clReleaseCommandQueue(queue));
    CHECK(cl->clReleaseContext(context));
}

static Handle build(const char *source) {
    cl_int error = CL_SUCCESS;
    cl_program program = cl->clCreateProgramWithSource(context, 1, &source, NULL, &error);
    check(error, "clCreateProgramWithSource");
    CHECK(cl->clBuildProgram(program, 1, &device, "", NULL, NULL));
    if (program_count < COUNT_OF(programs))
        programs[program_count++] = program;
    return (Handle){.pointer = program};
}

static Handle get_kernel(Handle program, const char *name) {
    cl_int error = CL_SUCCESS;
    cl_kernel kernel = cl->clCreateKernel(program.pointer, name, &error);
    check(error, "clCreateKernel");
    if (kernel_count < COUNT_OF(kernels))
        kernels[kernel_count++] = kernel;
    return (Handle){.pointer = kernel};
}

static Handle allocate(size_t count) {
    cl_int error = CL_SUCCESS;
    cl_mem buffer = cl->clCreateBuffer(context, 0, count * sizeof(float), NULL, &error);
    check(error, "clCreateBuffer");
    return (Handle){.pointer = buffer};
}

static void write_buffer(Handle buffer, const float *data, size_t count) {
    CHECK(cl->clEnqueueWriteBuffer(queue, buffer.pointer, CL_TRUE, 0, count * sizeof *data, data, 0,
                                   NULL, NULL));
}

static Handle create(const float *data, size_t count) {
    Handle buffer = allocate(count);
    write_buffer(buffer, data, count);
    return buffer;
}

static void read_buffer(Handle buffer, float *data, size_t count) {
    CHECK(cl->clEnqueueReadBuffer(queue, buffer.pointer, CL_TRUE, 0, count * sizeof *data, data, 0,
                                  NULL, NULL));
}

static void destroy(Handle buffer) {
    CHECK(cl->clReleaseMemObject(buffer.pointer));
}

static void launch_wide(const Series *s) {
    cl_kernel kernel = s->kernel.pointer;
    for (size_t i = 0, at = 0; i < s->launches; i++, at += s->turn) {
        for (cl_uint argument = 0; argument < RING; argument++) {
            float scalar = (float)(i + argument);
            CHECK(cl->clSetKernelArg(kernel, argument, sizeof(cl_mem),
                                     &s->ring[(at + argument) % RING]));
            CHECK(cl->clSetKernelArg(kernel, RING + argument, sizeof scalar, &scalar));
        }
        CHECK(cl->clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &s->items, &s->group, 0, NULL,
                                         NULL));
    }
}

static void run(const Series *s) {
    cl_kernel kernel = s->kernel.pointer;
    if (s->is_wide)
        launch_wide(s);
    for (size_t i = 0, at = 0; !s->is_wide && i < s->launches; i++, at += s->turn) {
        float scalar = (float)i;
        for (cl_uint argument = 0; argument < 3; argument++)
            CHECK(cl->clSetKernelArg(kernel, argument, sizeof(cl_mem),
                                     &s->ring[(at + argument) % RING]));
        CHECK(cl->clSetKernelArg(kernel, 3, sizeof scalar, &scalar));
        CHECK(cl->clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &s->items, &s->group, 0, NULL,
                                         NULL));
    }
    CHECK(cl->clFinish(queue));
}

static void churn(const Series *s, const size_t *counts) {
    cl_kernel kernel = s->kernel.pointer;
    Handle live[RING] = {0};
    for (size_t i = 0; i < s->launches + RING; i++) {
        if (i >= RING)
            destroy(live[i % RING]);
        if (i >= s->launches)
            continue;
        live[i % RING] = allocate(counts[i]);
        for (cl_uint argument = 0; argument < 3; argument++)
            CHECK(cl->clSetKernelArg(kernel, argument, sizeof(cl_mem),
                                     argument ? &s->ring[argument] : &live[i % RING]));
        CHECK(cl->clSetKernelArg(kernel, 3, sizeof(float), &(float){(float)i}));
        CHECK(cl->clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &s->items, &s->group, 0, NULL,
                                         NULL));
    }
    CHECK(cl->clFinish(queue));
}

static void loop(const Loop *l) {
    for (size_t n = l->first, end = n + l->launches; n < end;) {
        for (size_t pause = n + l->launches_per_pause; n < pause; n++) {
            cl_kernel kernel = l->kernels[n % STAGES].pointer;
            for (cl_uint argument = 0; argument < 3; argument++)
                CHECK(cl->clSetKernelArg(kernel, argument, sizeof(cl_mem),
                                         &l->ring[(n + argument) % RING]));
            CHECK(cl->clSetKernelArg(kernel, 3, sizeof(float), &(float){scalar_of(n)}));
            CHECK(cl->clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &l->items, &l->group, 0, NULL,
                                             NULL));
        }
        if (l->reads)
            read_buffer(l->ring[0], &(float){0}, 1);
        else
            CHECK(cl->clFinish(queue));
    }
}

const Runner opencl_runner = {
    "the OpenCL API", "cl",         open_device, close_device, build, get_kernel, create,
    read_buffer,      write_buffer, destroy,     run,          churn, loop};
