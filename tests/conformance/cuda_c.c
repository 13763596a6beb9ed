/* CUDA C on its own backend. */
#include "support/support.h"

static void set_up(void) {
    open_device();
    if (!equal(device->backend, "cuda"))
        cr_skip_test("CUDA C runs on CUDA only");
}

TestSuite(cuda_c, .init = set_up, .fini = close_device);

typedef struct {
    int16_t shift;
    double scale;
} Affine;
AG_DESCRIBE(Affine, AG_FIELD(shift), AG_FIELD(scale));

Test(cuda_c, a_whole_file_runs_with_its_host_code_left_out) {
    ag_kernel k = kernel_from(
        "#include <cstdio>\n#include <vector>\n#include <stdint.h>\n#include <math.h>\n#include <cuda_runtime.h>\nusing namespace std;\n"
        "const int OFFSET = 2;\nstatic std::vector<int> host_data;\n"
        "__global__ void k(float *x, uint32_t n) { unsigned i = blockIdx.x * blockDim.x + threadIdx.x; if (i < n) x[i] = floorf(M_PI * i) + OFFSET; }\n"
        "int main() { float *x; cudaMalloc(&x, 16); k<<<1, 4>>>(x, 4); printf(\"done\\n\"); }\n");
    ag_buffer x = zeros(AG_F32, 4);
    OK(AG_LAUNCH(k, ag_items(4), x, 3));
    HOLDS(x, float, 2, 5, 8, 0);
    FAILS(AG_LAUNCH(k, AG_GRID(.items = ag_1d(4), .offset = ag_1d(1)), x, 3), AG_ERROR_GRID,
          "no global offset");
}

Test(cuda_c, templates_are_instantiated_and_structs_declared) {
    const ag_program_desc *desc = AG_PROGRAM(
            .source =
                "template <class T, int N> __global__ void apply(T *x, Affine a) { x[N] = a.scale * x[N] + a.shift; }",
            AG_TYPES(Affine), AG_INSTANCES("apply<int, 1>", "apply<double, 0>"));
    ag_kernel k = kernel_of(desc, "apply<int, 1>");
    ag_buffer x = buffer_of(AG_I32, 2, (int32_t[]){1, 2});
    OK(AG_LAUNCH(k, ag_items(1), x, AG_VALUE(Affine, &(Affine){-3, 10})));
    HOLDS(x, int32_t, 1, 17);
    FAILS(AG_LAUNCH(kernel_of(desc, "apply<double, 0>"), ag_items(1), x,
                    AG_VALUE(Affine, &(Affine){0})),
          AG_ERROR_ARGUMENT, "'x' expects a buffer of f64");
}

Test(cuda_c, dynamic_shared_memory_goes_up_to_the_cards_limit) {
    ag_kernel k = kernel_from(
        "__global__ void k(int *x, int last) { __shared__ int fixed[256]; extern __shared__ int tile[];\n"
        "tile[last - threadIdx.x] = threadIdx.x; fixed[threadIdx.x] = 10; __syncthreads(); x[threadIdx.x] = tile[last - 3 + threadIdx.x] + fixed[last & 3]; }");
    ag_buffer x = zeros(AG_I32, 4);
    uint64_t most = device->max_local_bytes - 1024;
    OK(AG_LAUNCH(k, AG_GRID(.groups = ag_1d(1), .group = ag_1d(4), .shared_bytes = most), x,
                 most / 4 - 1));
    HOLDS(x, int32_t, 13, 12, 11, 10);
    FAILS(AG_LAUNCH(k, AG_GRID(.groups = ag_1d(1), .group = ag_1d(4), .shared_bytes = most + 4), x,
                    3),
          AG_ERROR_GRID, "1024 fixed");
    FAILS(AG_LAUNCH(k, ag_items(4), x, 3), AG_ERROR_GRID, "needs a group size");
}

Test(cuda_c, float3_is_three_floats) {
    ag_kernel k = kernel_from("__global__ void k(float3 *v, float3 w) { v[1] = w; }");
    ag_buffer x = zeros(AG_F32, 7);
    ag_arg w = ag_arg_value(AG_VECTOR(AG_F32, 3), (float[]){1, 2, 3});
    OK(AG_LAUNCH(k, ag_items(1), x, w));
    HOLDS(x, float, 0, 0, 0, 1, 2, 3, 0);
    FAILS(AG_LAUNCH(k, ag_items(1), zeros(AG_VECTOR(AG_F32, 3), 2), w), AG_ERROR_ARGUMENT,
          "12 bytes apart");
}
