// The hand-written twins of wide.cl.

extern "C" __global__ void empty(float *a, float *b, float *c, float *d, float s, float t, float u,
                                 float v) {}

extern "C" __global__ void witness(float *a, float *b, float *c, float *d, float s, float t,
                                   float u, float v) {
    if (blockIdx.x == 0 && threadIdx.x == 0) {
        a[0] += s;
        b[1] += t;
        c[2] += u;
        d[3] += v;
    }
}
