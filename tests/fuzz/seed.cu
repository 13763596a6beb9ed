/* A seed for the fuzzer of bundles, with variables, objects, bit-fields and an instance. */
struct View {
    cudaTextureObject_t texture;
    float3 *out;
    unsigned mode : 3;
};

__constant__ float weights[2] = {1, 2};
__device__ int total;

template <class T> __global__ void k(View view, T n) {
    extern __shared__ float row[];
    view.out->x = tex2D<float>(view.texture, 0, 0) * weights[n] + row[total];
}
template __global__ void k<int>(View, int);
