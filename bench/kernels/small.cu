// The hand-written twin of small.cl.

struct Sample {
    float weight;
    int count;
};

extern "C" __global__ void small(Sample *out, const float *x, const float *y, float s) {
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    out[i].weight = sqrtf(x[i] * x[i] + y[i] * y[i]) * s + UNIQUE;
}
