// The hand-written twins of spine.cl.

extern "C" __global__ void empty(float *a, float *b, float *c, float s) {}

extern "C" __global__ void witness(float *a, float *b, float *c, float s) {
    if (blockIdx.x == 0 && threadIdx.x == 0) {
        a[0] += s;
        b[1] += s;
        c[2] += s;
    }
}

extern "C" __global__ void triad(float4 *__restrict__ a, const float4 *__restrict__ b,
                                 const float4 *__restrict__ c, float s) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    float4 x = b[i], y = c[i];
    a[i] = make_float4(x.x + s * y.x, x.y + s * y.y, x.z + s * y.z, x.w + s * y.w);
}
