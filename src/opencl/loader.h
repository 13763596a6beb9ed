/* The OpenCL 1.2 functions that anygpu calls, taken from the ICD loader at run time. */
#ifndef OPENCL_LOADER_H
#define OPENCL_LOADER_H

#include "base/text.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

/* clang-format off */
#define OPENCL_FUNCTIONS(X)                                                                   \
    X(clGetPlatformIDs) X(clGetPlatformInfo) X(clGetDeviceIDs) X(clGetDeviceInfo)             \
    X(clCreateContext) X(clReleaseContext) X(clCreateCommandQueue) X(clReleaseCommandQueue)   \
    X(clFlush) X(clFinish) X(clEnqueueMarkerWithWaitList) X(clEnqueueBarrierWithWaitList)     \
    X(clWaitForEvents) X(clGetEventInfo) X(clGetEventProfilingInfo) X(clReleaseEvent)         \
    X(clCreateBuffer) X(clReleaseMemObject) X(clEnqueueMigrateMemObjects)                     \
    X(clEnqueueMapBuffer) X(clEnqueueUnmapMemObject) X(clEnqueueReadBuffer)                   \
    X(clEnqueueWriteBuffer) X(clEnqueueCopyBuffer) X(clEnqueueFillBuffer)                     \
    X(clCreateProgramWithSource) X(clBuildProgram) X(clGetProgramBuildInfo)                   \
    X(clReleaseProgram) X(clCreateKernel) X(clReleaseKernel) X(clGetKernelInfo)               \
    X(clGetKernelWorkGroupInfo) X(clSetKernelArg) X(clEnqueueNDRangeKernel)
/* clang-format on */

#define OPENCL_POINTER(name) __typeof__(name) *name; /* NOLINT(bugprone-macro-parentheses) */

typedef struct OpenClApi {
    OPENCL_FUNCTIONS(OPENCL_POINTER)

    /* OpenCL 2's shared virtual memory. clSVMAlloc is null with an older loader. */
    void *(*clSVMAlloc)(cl_context context, cl_bitfield flags, size_t bytes, cl_uint alignment);
    void (*clSVMFree)(cl_context context, void *address);
    cl_int (*clSetKernelExecInfo)(cl_kernel kernel, cl_uint name, size_t size, const void *value);
} OpenClApi;

__attribute__((visibility("hidden"))) extern OpenClApi cl;

typedef struct FoundDevice {
    cl_platform_id platform;
    cl_device_id device;
} FoundDevice;

/* Loads the loader and stores up to `room` devices: discrete GPUs, then other GPUs, then the rest.
 * Returns how many, and with none says why. Not for two threads at once. */
size_t opencl_find_devices(FoundDevice *devices, size_t room, Text *why);

/* A CPU, or a simulator that claims to be every kind of device. */
bool opencl_is_cpu(cl_device_id device);

/* Such as "CL_INVALID_VALUE". */
const char *opencl_error_name(cl_int error);

#endif
