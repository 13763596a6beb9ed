/* cuBLAS on anygpu's stream and buffers. */
#include "blas.h"

#include <cublas_v2.h>
#include <cuda_runtime_api.h>

const char blas_backend[] = "cuda";

static float *pointer_of(ag_buffer buffer) {
    void *pointer;
    uint64_t offset; /* always 0 on CUDA */
    check(ag_buffer_native(buffer, &pointer, &offset));
    return pointer;
}

void multiply(ag_context gpu, ag_queue queue, int n, ag_buffer a, ag_buffer b, ag_buffer c) {
    static cublasHandle_t blas;
    const ag_device_info *device;
    void *stream;
    check(ag_context_device(gpu, &device));
    check(ag_queue_native(queue, &stream));

    /* anygpu works in the device's primary context, as the runtime does. cuBLAS takes column order,
     * in which the factors change places. */
    if (cudaSetDevice((int)device->index) || (!blas && cublasCreate(&blas)) ||
        cublasSetStream(blas, stream) ||
        cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &(float){1}, pointer_of(b), n,
                    pointer_of(a), n, &(float){0}, pointer_of(c), n)) {
        fprintf(stderr, "cuBLAS failed\n");
        exit(1);
    }
}
