/* The OpenCL 1.2 functions that anygpu calls, taken at run time from the ICD loader or a driver. */
#ifndef OPENCL_LOADER_H
#define OPENCL_LOADER_H

#include "base/text.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

/* clang-format off */
#define OPENCL_FUNCTIONS(X)                                                                   \
    X(clGetPlatformInfo) X(clGetDeviceIDs) X(clGetDeviceInfo)                                 \
    X(clCreateContext) X(clReleaseContext) X(clCreateCommandQueue) X(clReleaseCommandQueue)   \
    X(clFlush) X(clFinish) X(clEnqueueMarkerWithWaitList) X(clEnqueueBarrierWithWaitList)     \
    X(clWaitForEvents) X(clGetEventInfo) X(clGetEventProfilingInfo) X(clReleaseEvent)         \
    X(clCreateBuffer) X(clReleaseMemObject) X(clEnqueueMigrateMemObjects)                     \
    X(clEnqueueMapBuffer) X(clEnqueueUnmapMemObject) X(clEnqueueReadBuffer)                   \
    X(clEnqueueWriteBuffer) X(clEnqueueCopyBuffer) X(clEnqueueFillBuffer)                     \
    X(clCreateProgramWithSource) X(clBuildProgram) X(clGetProgramBuildInfo)                   \
    X(clReleaseProgram) X(clCreateKernel) X(clReleaseKernel) X(clGetKernelInfo)               \
    X(clGetKernelWorkGroupInfo) X(clSetKernelArg) X(clEnqueueNDRangeKernel)                   \
    X(clGetProgramInfo) X(clCreateProgramWithBinary) X(clEnqueueCopyBufferRect)               \
    X(clEnqueueReadBufferRect) X(clEnqueueWriteBufferRect) X(clCreateSubBuffer)         \
    X(clGetMemObjectInfo)

#define OPENCL_IMAGE_FUNCTIONS(X)                                                             \
    X(clCreateImage) X(clCreateSampler) X(clReleaseSampler) X(clEnqueueReadImage)             \
    X(clEnqueueWriteImage) X(clEnqueueCopyImage) X(clEnqueueCopyImageToBuffer)                \
    X(clEnqueueCopyBufferToImage)

#define OPENCL_CALLBACK_FUNCTIONS(X)                                                          \
    X(clCreateUserEvent) X(clSetUserEventStatus) X(clSetEventCallback) X(clRetainEvent)       \
    X(clGetCommandQueueInfo)
/* clang-format on */

#define OPENCL_POINTER(name) __typeof__(name) *name; /* NOLINT(bugprone-macro-parentheses) */

typedef struct OpenClApi {
    OPENCL_FUNCTIONS(OPENCL_POINTER)

    /* A driver with no images may lack these, and then clCreateImage is null. */
    OPENCL_IMAGE_FUNCTIONS(OPENCL_POINTER)

    /* Likewise for host functions, and clCreateUserEvent. */
    OPENCL_CALLBACK_FUNCTIONS(OPENCL_POINTER)

    /* OpenCL 2's shared virtual memory. clSVMAlloc is null without it. */
    void *(*clSVMAlloc)(cl_context context, cl_bitfield flags, size_t bytes, cl_uint alignment);
    void (*clSVMFree)(cl_context context, void *address);
    cl_int (*clSetKernelExecInfo)(cl_kernel kernel, cl_uint name, size_t size, const void *value);

    /* OpenCL 2.1's, or null. */
    cl_int (*clGetKernelSubGroupInfo)(cl_kernel kernel, cl_device_id device, cl_uint name,
                                      size_t input_size, const void *input, size_t size,
                                      void *value, size_t *real_size);
} OpenClApi;

enum { MAX_PLATFORMS = 32 };

typedef struct Platforms {
    cl_uint count;
    cl_platform_id ids[MAX_PLATFORMS];
} Platforms;

/* Each returns false, and says why, if the library doesn't load or isn't what it should be. */
bool loader_open(OpenClApi *cl, Platforms *platforms, const char **file, Text *why);
bool driver_open(const char *library, Platforms *platforms, Text *why);

/* Takes a platform's functions from its driver. Returns the first that it lacks, or null. */
const char *platform_bind(cl_platform_id platform, OpenClApi *cl);

/* Works on a platform of any version. */
bool platform_has_devices(cl_platform_id platform);

/* One of the platform's extension functions, or null. */
void *platform_extension(cl_platform_id platform, const char *name);

/* The file of the platform's driver, or "". */
const char *platform_file(cl_platform_id platform);

/* Such as "CL_INVALID_VALUE". */
const char *opencl_error_name(cl_int error);

#endif
