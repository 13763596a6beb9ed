/* The stand-in's host functions and free memory. Its streams never have work waiting. */
#include "standin_parts.h"

CUresult cuLaunchHostFunc(CUstream stream, void (*function)(void *), void *user) {
    ADMIT(true);
    if (!stream)
        return CUDA_ERROR_INVALID_HANDLE;
    function(user);
    return CUDA_SUCCESS;
}

/* Three quarters are free. */
CUresult cuMemGetInfo_v2(size_t *free_bytes, size_t *total_bytes) {
    ADMIT(true);
    CUresult result = cuDeviceTotalMem_v2(total_bytes, standin()->opened_device);
    *free_bytes = *total_bytes / 4 * 3;
    return result;
}
