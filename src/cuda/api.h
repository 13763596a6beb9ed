/* The parts of the CUDA driver API and of NVRTC that anygpu calls, so that it builds with no
 * toolkit. tests/cuda/declarations.c holds these tables against the toolkit's headers. */
#ifndef CUDA_API_H
#define CUDA_API_H

#include <stddef.h>

/* clang-format off */
#define CUDA_TYPES(X)                          \
    X(CUresult, unsigned)                      \
    X(CUdevice_attribute, unsigned)            \
    X(CUfunction_attribute, unsigned)          \
    X(CUpointer_attribute, unsigned)           \
    X(CUdevice, int)                           \
    X(CUdeviceptr, unsigned long long)         \
    X(CUcontext, struct CUctx_st *)            \
    X(CUstream, struct CUstream_st *)          \
    X(CUevent, struct CUevent_st *)            \
    X(CUmodule, struct CUmod_st *)             \
    X(CUfunction, struct CUfunc_st *)          \
    X(CUkernel, struct CUkern_st *)            \
    X(CUarray, struct CUarray_st *)            \
    X(CUarray_format, unsigned)                \
    X(CUresourcetype, unsigned)                \
    X(CUaddress_mode, unsigned)                \
    X(CUfilter_mode, unsigned)                 \
    X(CUtexObject, unsigned long long)         \
    X(CUsurfObject, unsigned long long)        \
    X(CUmemorytype, unsigned)                  \
    X(CUstreamCaptureMode, unsigned)           \
    X(CUDA_RESOURCE_VIEW_DESC, struct CUDA_RESOURCE_VIEW_DESC_st) \
    X(CUgraph, struct CUgraph_st *)            \
    X(CUgraphNode, struct CUgraphNode_st *)    \
    X(CUgraphExec, struct CUgraphExec_st *)    \
    X(nvrtcResult, unsigned)                   \
    X(nvrtcProgram, struct _nvrtcProgram *)

#define CUDA_CONSTANTS(X)                                        \
    X(CUDA_SUCCESS, 0)                                           \
    X(CUDA_ERROR_INVALID_VALUE, 1)                               \
    X(CUDA_ERROR_OUT_OF_MEMORY, 2)                               \
    X(CUDA_ERROR_STUB_LIBRARY, 34)                               \
    X(CUDA_ERROR_NO_DEVICE, 100)                                 \
    X(CUDA_ERROR_INVALID_CONTEXT, 201)                           \
    X(CUDA_ERROR_ECC_UNCORRECTABLE, 214)                         \
    X(CUDA_ERROR_INVALID_HANDLE, 400)                            \
    X(CUDA_ERROR_NOT_READY, 600)                                 \
    X(CUDA_ERROR_ILLEGAL_ADDRESS, 700)                           \
    X(CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES, 701)                   \
    X(CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE, 720)              \
    X(CUDA_ERROR_LAUNCH_TIMEOUT, 702)                            \
    X(CUDA_ERROR_ASSERT, 710)                                    \
    X(CUDA_ERROR_HARDWARE_STACK_ERROR, 714)                      \
    X(CUDA_ERROR_LAUNCH_FAILED, 719)                             \
    X(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 1)              \
    X(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X, 2)                    \
    X(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, 5)                     \
    X(CU_DEVICE_ATTRIBUTE_WARP_SIZE, 10)                         \
    X(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 16)              \
    X(CU_DEVICE_ATTRIBUTE_INTEGRATED, 18)                        \
    X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75)          \
    X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76)          \
    X(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 97) \
    X(CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY, 9)              \
    X(CU_DEVICE_ATTRIBUTE_CLOCK_RATE, 13)                        \
    X(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, 38)                     \
    X(CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING, 41)                \
    X(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 0)                \
    X(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, 1)                    \
    X(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, 3)                     \
    X(CU_FUNC_ATTRIBUTE_NUM_REGS, 4)                             \
    X(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 8)        \
    X(CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, 9)                    \
    X(CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, 11)                 \
    X(CU_POINTER_ATTRIBUTE_RANGE_SIZE, 12)                       \
    X(CU_STREAM_NON_BLOCKING, 1)                                 \
    X(CU_MEMORYTYPE_HOST, 1)                                     \
    X(CU_MEMORYTYPE_DEVICE, 2)                                   \
    X(CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT, 14)                 \
    X(CU_DEVICE_ATTRIBUTE_TEXTURE_PITCH_ALIGNMENT, 51)           \
    X(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_WIDTH, 24)           \
    X(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LAYERED_WIDTH, 27)   \
    X(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LAYERED_HEIGHT, 28)  \
    X(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LAYERED_LAYERS, 29)  \
    X(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_LINEAR_WIDTH, 69)    \
    X(CU_STREAM_CAPTURE_MODE_RELAXED, 2)                         \
    X(CU_MEMORYTYPE_ARRAY, 3)                                    \
    X(CU_AD_FORMAT_UNSIGNED_INT8, 1)                             \
    X(CU_AD_FORMAT_UNSIGNED_INT16, 2)                            \
    X(CU_AD_FORMAT_UNSIGNED_INT32, 3)                            \
    X(CU_AD_FORMAT_SIGNED_INT8, 8)                               \
    X(CU_AD_FORMAT_SIGNED_INT16, 9)                              \
    X(CU_AD_FORMAT_SIGNED_INT32, 10)                             \
    X(CU_AD_FORMAT_HALF, 16)                                     \
    X(CU_AD_FORMAT_FLOAT, 32)                                    \
    X(CUDA_ARRAY3D_LAYERED, 1)                                   \
    X(CUDA_ARRAY3D_SURFACE_LDST, 2)                              \
    X(CU_RESOURCE_TYPE_ARRAY, 0)                                 \
    X(CU_RESOURCE_TYPE_LINEAR, 2)                                \
    X(CU_RESOURCE_TYPE_PITCH2D, 3)                               \
    X(CU_TR_ADDRESS_MODE_WRAP, 0)                                \
    X(CU_TR_ADDRESS_MODE_CLAMP, 1)                               \
    X(CU_TR_ADDRESS_MODE_MIRROR, 2)                              \
    X(CU_TR_ADDRESS_MODE_BORDER, 3)                              \
    X(CU_TR_FILTER_MODE_POINT, 0)                                \
    X(CU_TR_FILTER_MODE_LINEAR, 1)                               \
    X(CU_TRSF_READ_AS_INTEGER, 1)                                \
    X(CU_TRSF_NORMALIZED_COORDINATES, 2)                         \
    X(NVRTC_SUCCESS, 0)                                          \
    X(NVRTC_ERROR_OUT_OF_MEMORY, 1)                              \
    X(NVRTC_ERROR_INVALID_OPTION, 5)

/* From CUDA 12 on. */
#define CLUSTER_CONSTANTS(X)                         \
    X(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH, 11)

/* From CUDA 12.3 on. */
#define EDGE_CONSTANTS(X)                        \
    X(CU_GRAPH_KERNEL_NODE_PORT_PROGRAMMATIC, 1) \
    X(CU_GRAPH_KERNEL_NODE_PORT_LAUNCH_ORDER, 2) \
    X(CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC, 1)

#define EDGE_FUNCTIONS(X)                                                                          \
    X(CUresult, cuGraphAddDependencies_v2, (CUgraph, const CUgraphNode *, const CUgraphNode *,     \
                                            const CUgraphEdgeData *, size_t))

#define CUgraphEdgeData_MEMBERS(X, S)                                                              \
    X(S, unsigned char, from_port) X(S, unsigned char, to_port) X(S, unsigned char, type)          \
    X(S, __typeof__(unsigned char[5]), reserved)

#define DRIVER_FUNCTIONS(X)                                                                        \
    X(CUresult, cuInit, (unsigned))                                                                \
    X(CUresult, cuDriverGetVersion, (int *))                                                       \
    X(CUresult, cuGetErrorName, (CUresult, const char **))                                         \
    X(CUresult, cuGetErrorString, (CUresult, const char **))                                       \
    X(CUresult, cuDeviceGetCount, (int *))                                                         \
    X(CUresult, cuDeviceGet, (CUdevice *, int))                                                    \
    X(CUresult, cuDeviceGetName, (char *, int, CUdevice))                                          \
    X(CUresult, cuDeviceGetPCIBusId, (char *, int, CUdevice))                                      \
    X(CUresult, cuDeviceGetAttribute, (int *, CUdevice_attribute, CUdevice))                       \
    X(CUresult, cuDeviceTotalMem_v2, (size_t *, CUdevice))                                         \
    X(CUresult, cuDevicePrimaryCtxRetain, (CUcontext *, CUdevice))                                 \
    X(CUresult, cuDevicePrimaryCtxRelease_v2, (CUdevice))                                          \
    X(CUresult, cuCtxPushCurrent_v2, (CUcontext))                                                  \
    X(CUresult, cuCtxPopCurrent_v2, (CUcontext *))                                                 \
    X(CUresult, cuCtxGetCurrent, (CUcontext *))                                                    \
    X(CUresult, cuCtxGetDevice, (CUdevice *))                                                      \
    X(CUresult, cuCtxSynchronize, (void))                                                          \
    X(CUresult, cuStreamCreate, (CUstream *, unsigned))                                            \
    X(CUresult, cuStreamDestroy_v2, (CUstream))                                                    \
    X(CUresult, cuStreamGetCtx, (CUstream, CUcontext *))                                           \
    X(CUresult, cuStreamSynchronize, (CUstream))                                                   \
    X(CUresult, cuStreamWaitEvent, (CUstream, CUevent, unsigned))                                  \
    X(CUresult, cuEventCreate, (CUevent *, unsigned))                                              \
    X(CUresult, cuEventDestroy_v2, (CUevent))                                                      \
    X(CUresult, cuEventRecord, (CUevent, CUstream))                                                \
    X(CUresult, cuEventQuery, (CUevent))                                                           \
    X(CUresult, cuEventSynchronize, (CUevent))                                                     \
    X(CUresult, cuEventElapsedTime, (float *, CUevent, CUevent))                                   \
    X(CUresult, cuMemAlloc_v2, (CUdeviceptr *, size_t))                                            \
    X(CUresult, cuMemFree_v2, (CUdeviceptr))                                                       \
    X(CUresult, cuPointerGetAttribute, (void *, CUpointer_attribute, CUdeviceptr))                 \
    X(CUresult, cuMemGetInfo_v2, (size_t *, size_t *))                                             \
    X(CUresult, cuLaunchHostFunc, (CUstream, void (*)(void *), void *))                            \
    X(CUresult, cuMemHostAlloc, (void **, size_t, unsigned))                                       \
    X(CUresult, cuMemFreeHost, (void *))                                                           \
    X(CUresult, cuMemcpyHtoDAsync_v2, (CUdeviceptr, const void *, size_t, CUstream))               \
    X(CUresult, cuMemcpyDtoHAsync_v2, (void *, CUdeviceptr, size_t, CUstream))                     \
    X(CUresult, cuMemcpyDtoDAsync_v2, (CUdeviceptr, CUdeviceptr, size_t, CUstream))                \
    X(CUresult, cuMemcpy3DAsync_v2, (const CUDA_MEMCPY3D *, CUstream))                             \
    X(CUresult, cuMemsetD8Async, (CUdeviceptr, unsigned char, size_t, CUstream))                   \
    X(CUresult, cuMemsetD32Async, (CUdeviceptr, unsigned, size_t, CUstream))                       \
    X(CUresult, cuArray3DCreate_v2, (CUarray *, const CUDA_ARRAY3D_DESCRIPTOR *))                  \
    X(CUresult, cuArrayDestroy, (CUarray))                                                         \
    X(CUresult, cuTexObjectCreate, (CUtexObject *, const CUDA_RESOURCE_DESC *,                     \
                                    const CUDA_TEXTURE_DESC *, const CUDA_RESOURCE_VIEW_DESC *))   \
    X(CUresult, cuTexObjectDestroy, (CUtexObject))                                                 \
    X(CUresult, cuSurfObjectCreate, (CUsurfObject *, const CUDA_RESOURCE_DESC *))                  \
    X(CUresult, cuSurfObjectDestroy, (CUsurfObject))                                               \
    X(CUresult, cuModuleLoadData, (CUmodule *, const void *))                                      \
    X(CUresult, cuModuleUnload, (CUmodule))                                                        \
    X(CUresult, cuModuleGetFunction, (CUfunction *, CUmodule, const char *))                       \
    X(CUresult, cuModuleGetGlobal_v2, (CUdeviceptr *, size_t *, CUmodule, const char *))           \
    X(CUresult, cuFuncGetAttribute, (int *, CUfunction_attribute, CUfunction))                     \
    X(CUresult, cuFuncSetAttribute, (CUfunction, CUfunction_attribute, int))                       \
    X(CUresult, cuLaunchKernel, (CUfunction, unsigned, unsigned, unsigned, unsigned, unsigned,     \
                                 unsigned, unsigned, CUstream, void **, void **))

/* Drivers older than CUDA 12 lack some of these. */
#define OPTIONAL_DRIVER_FUNCTIONS(X)                                                               \
    X(CUresult, cuLaunchKernelEx, (const CUlaunchConfig *, CUfunction, void **, void **))          \
    X(CUresult, cuLaunchCooperativeKernel, (CUfunction, unsigned, unsigned, unsigned, unsigned,    \
                                            unsigned, unsigned, unsigned, CUstream, void **))      \
    X(CUresult, cuOccupancyMaxActiveBlocksPerMultiprocessor, (int *, CUfunction, int, size_t))     \
    X(CUresult, cuThreadExchangeStreamCaptureMode, (CUstreamCaptureMode *))                        \
    X(CUresult, cuGraphCreate, (CUgraph *, unsigned))                                              \
    X(CUresult, cuGraphDestroy, (CUgraph))                                                         \
    X(CUresult, cuGraphAddKernelNode_v2, (CUgraphNode *, CUgraph, const CUgraphNode *, size_t,     \
                                          const CUDA_KERNEL_NODE_PARAMS *))                        \
    X(CUresult, cuGraphAddMemcpyNode, (CUgraphNode *, CUgraph, const CUgraphNode *, size_t,        \
                                       const CUDA_MEMCPY3D *, CUcontext))                          \
    X(CUresult, cuGraphAddMemsetNode, (CUgraphNode *, CUgraph, const CUgraphNode *, size_t,        \
                                       const CUDA_MEMSET_NODE_PARAMS *, CUcontext))                \
    X(CUresult, cuGraphInstantiateWithFlags, (CUgraphExec *, CUgraph, unsigned long long))         \
    X(CUresult, cuGraphExecKernelNodeSetParams_v2, (CUgraphExec, CUgraphNode,                      \
                                                    const CUDA_KERNEL_NODE_PARAMS *))              \
    X(CUresult, cuGraphExecMemcpyNodeSetParams, (CUgraphExec, CUgraphNode, const CUDA_MEMCPY3D *,  \
                                                 CUcontext))                                       \
    X(CUresult, cuGraphExecMemsetNodeSetParams, (CUgraphExec, CUgraphNode,                         \
                                                 const CUDA_MEMSET_NODE_PARAMS *, CUcontext))      \
    X(CUresult, cuGraphExecDestroy, (CUgraphExec))                                                 \
    X(CUresult, cuGraphLaunch, (CUgraphExec, CUstream))

#define LAUNCH_SIZE_MEMBERS(X, S)                                                                  \
    X(S, unsigned, gridDimX) X(S, unsigned, gridDimY) X(S, unsigned, gridDimZ)                     \
    X(S, unsigned, blockDimX) X(S, unsigned, blockDimY) X(S, unsigned, blockDimZ)                  \
    X(S, unsigned, sharedMemBytes)

#define CUlaunchConfig_MEMBERS(X, S)                                                               \
    LAUNCH_SIZE_MEMBERS(X, S) X(S, CUstream, hStream) X(S, void *, attrs) X(S, unsigned, numAttrs)

#define CUDA_KERNEL_NODE_PARAMS_MEMBERS(X, S)                                                      \
    X(S, CUfunction, func) LAUNCH_SIZE_MEMBERS(X, S) X(S, void **, kernelParams)                   \
    X(S, void **, extra) X(S, CUkernel, kern) X(S, CUcontext, ctx)

#define CUDA_MEMSET_NODE_PARAMS_MEMBERS(X, S)                                                      \
    X(S, CUdeviceptr, dst) X(S, size_t, pitch) X(S, unsigned, value) X(S, unsigned, elementSize)   \
    X(S, size_t, width) X(S, size_t, height)

#define COPY_END_MEMBERS(X, S, end, HostPointer, reserved)                                         \
    X(S, size_t, end##XInBytes) X(S, size_t, end##Y) X(S, size_t, end##Z) X(S, size_t, end##LOD)   \
    X(S, CUmemorytype, end##MemoryType) X(S, HostPointer, end##Host)                               \
    X(S, CUdeviceptr, end##Device) X(S, CUarray, end##Array) X(S, void *, reserved)                \
    X(S, size_t, end##Pitch) X(S, size_t, end##Height)

#define CUDA_MEMCPY3D_MEMBERS(X, S)                                                                \
    COPY_END_MEMBERS(X, S, src, const void *, reserved0)                                           \
    COPY_END_MEMBERS(X, S, dst, void *, reserved1)                                                 \
    X(S, size_t, WidthInBytes) X(S, size_t, Height) X(S, size_t, Depth)

#define CUDA_ARRAY3D_DESCRIPTOR_MEMBERS(X, S)                                                      \
    X(S, size_t, Width) X(S, size_t, Height) X(S, size_t, Depth) X(S, CUarray_format, Format)      \
    X(S, unsigned, NumChannels) X(S, unsigned, Flags)

#define CUDA_TEXTURE_DESC_MEMBERS(X, S)                                                            \
    X(S, __typeof__(CUaddress_mode[3]), addressMode) X(S, CUfilter_mode, filterMode)               \
    X(S, unsigned, flags) X(S, unsigned, maxAnisotropy) X(S, CUfilter_mode, mipmapFilterMode)      \
    X(S, float, mipmapLevelBias) X(S, float, minMipmapLevelClamp) X(S, float, maxMipmapLevelClamp) \
    X(S, __typeof__(float[4]), borderColor) X(S, __typeof__(int[12]), reserved)

typedef struct CudaLinear {
    unsigned long long devPtr;
    unsigned format, numChannels;
    size_t sizeInBytes;
} CudaLinear;

typedef struct CudaPitch2D {
    unsigned long long devPtr;
    unsigned format, numChannels;
    size_t width, height, pitchInBytes;
} CudaPitch2D;

typedef union CudaResource {
    struct { struct CUarray_st *hArray; } array;
    CudaLinear linear;
    CudaPitch2D pitch2D;
    int reserved[32];
} CudaResource;

#define CUDA_RESOURCE_DESC_MEMBERS(X, S)                                                           \
    X(S, CUresourcetype, resType) X(S, CudaResource, res) X(S, unsigned, flags)

#define CUDA_STRUCTS(X)                                                                            \
    X(CUlaunchConfig) X(CUDA_KERNEL_NODE_PARAMS) X(CUDA_MEMSET_NODE_PARAMS) X(CUDA_MEMCPY3D)       \
    X(CUDA_ARRAY3D_DESCRIPTOR) X(CUDA_TEXTURE_DESC) X(CUDA_RESOURCE_DESC)

#define NVRTC_FUNCTIONS(X)                                                                         \
    X(nvrtcResult, nvrtcVersion, (int *, int *))                                                   \
    X(const char *, nvrtcGetErrorString, (nvrtcResult))                                            \
    X(nvrtcResult, nvrtcCreateProgram, (nvrtcProgram *, const char *, const char *, int,           \
                                        const char *const *, const char *const *))                 \
    X(nvrtcResult, nvrtcDestroyProgram, (nvrtcProgram *))                                          \
    X(nvrtcResult, nvrtcAddNameExpression, (nvrtcProgram, const char *))                           \
    X(nvrtcResult, nvrtcCompileProgram, (nvrtcProgram, int, const char *const *))                  \
    X(nvrtcResult, nvrtcGetProgramLogSize, (nvrtcProgram, size_t *))                               \
    X(nvrtcResult, nvrtcGetProgramLog, (nvrtcProgram, char *))                                     \
    X(nvrtcResult, nvrtcGetPTXSize, (nvrtcProgram, size_t *))                                      \
    X(nvrtcResult, nvrtcGetPTX, (nvrtcProgram, char *))                                            \
    X(nvrtcResult, nvrtcGetCUBINSize, (nvrtcProgram, size_t *))                                    \
    X(nvrtcResult, nvrtcGetCUBIN, (nvrtcProgram, char *))                                          \
    X(nvrtcResult, nvrtcGetNumSupportedArchs, (int *))                                             \
    X(nvrtcResult, nvrtcGetSupportedArchs, (int *))                                                \
    X(nvrtcResult, nvrtcGetLoweredName, (nvrtcProgram, const char *, const char **))
/* clang-format on */

#ifndef CUDA_API_TABLES_ONLY
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are parts of declarations */
#define CUDA_TYPEDEF(name, type) typedef type name;
#define CUDA_ENUMERATOR(name, value) name = (value),
#define CUDA_POINTER(result, name, parameters) result(*name) parameters;
#define CUDA_MEMBER(S, type, name) type name;
#define CUDA_STRUCT(S)              \
    typedef struct {                \
        S##_MEMBERS(CUDA_MEMBER, S) \
    } S;
/* NOLINTEND(bugprone-macro-parentheses) */

CUDA_TYPES(CUDA_TYPEDEF)
enum {
    CUDA_CONSTANTS(CUDA_ENUMERATOR) CLUSTER_CONSTANTS(CUDA_ENUMERATOR)
        EDGE_CONSTANTS(CUDA_ENUMERATOR)
};

CUDA_STRUCTS(CUDA_STRUCT)
CUDA_STRUCT(CUgraphEdgeData)

typedef struct DriverApi {
    DRIVER_FUNCTIONS(CUDA_POINTER)
    OPTIONAL_DRIVER_FUNCTIONS(CUDA_POINTER)
    EDGE_FUNCTIONS(CUDA_POINTER)
} DriverApi;

typedef struct NvrtcApi {
    NVRTC_FUNCTIONS(CUDA_POINTER)
} NvrtcApi;
#endif

#endif
