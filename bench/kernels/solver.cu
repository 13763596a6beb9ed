// The hand-written twins of solver.cl.

__device__ float wrap(float x) {
    return x - 1024 * floorf(x * (1.0f / 1024));
}

extern "C" __global__ void laplace(float *a, const float *b, const float *c, float s) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, last = gridDim.x * blockDim.x - 1;
    a[i] = wrap(a[i] + b[max(i - 1, 0)] + b[min(i + 1, last)] - 2 * c[i] + s);
}

extern "C" __global__ void axpy(float *a, const float *b, const float *c, float s) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    a[i] = wrap(a[i] + s * b[i] + c[i]);
}

extern "C" __global__ void product(float *a, const float *b, const float *c, float s) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    a[i] = wrap(a[i] + b[i] * c[i] + s);
}

extern "C" __global__ void residual(float *a, const float *b, const float *c, float s) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    a[i] = wrap(a[i] + fabsf(b[i] - c[i]) - s);
}

extern "C" __global__ void refine(float *a, const float *b, const float *c, float s) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    a[i] = wrap(a[i] + b[i / 2] + fminf(c[i], s));
}
