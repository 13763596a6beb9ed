/* CUDA C++ as the host sees it. tests/cpp has the values that the language computes. */
#include "support/support.h"

#include <stdlib.h>

DEVICE_SUITE(cuda_cpp);

typedef struct {
    int16_t id;
    double weight;
    float scale;
} Scaled;
AG_DESCRIBE(Scaled, AG_FIELD(id), AG_FIELD(weight), AG_FIELD(scale));

#define WITH_SCALED(members) AG_PROGRAM(.source = scaled_source(members), AG_TYPES(Scaled))

static const char *scaled_source(const char *members) {
    return formatted(
        "struct Item { short id; double weight; __device__ double heavier(double by) const { return weight + by; } };\n"
        "struct Scaled : Item { %s static constexpr int STEP = 2;\n"
        "__device__ Scaled &operator+=(const Scaled &s) { weight = heavier(s.weight) * s.scale; id += STEP; return *this; } };\n"
        "__global__ void k(Scaled *all, Scaled by) { all[threadIdx.x] += by; }",
        members);
}

Test(cuda_cpp, a_class_passes_by_value_and_in_a_buffer) {
    Scaled all[] = {{1, 0.5, 7}, {2, 1.5, 8}};
    ag_buffer buffer = buffer_of(AG_TYPE(Scaled), 2, all);
    OK(AG_LAUNCH(kernel_of(WITH_SCALED("float scale;"), "k"), ag_items(2), buffer,
                 AG_VALUE(Scaled, &(Scaled){0, 2, 10})));
    OK(ag_buffer_read(buffer, 0, 2, all));
    cr_assert(all[0].id == 3 && all[0].weight == 25 && all[0].scale == 7);
    cr_assert(all[1].id == 4 && all[1].weight == 35 && all[1].scale == 8);
}

Test(cuda_cpp, a_class_has_its_layout_checked) {
    FAILS(try_build(WITH_SCALED("int scale;")), AG_ERROR_LAYOUT, "Scaled.scale");
    FAILS(try_build(WITH_SCALED("char first; float scale;")), AG_ERROR_LAYOUT, "Scaled");
}

Test(cuda_cpp, the_instances_that_a_file_names_are_built) {
    const ag_program_desc *desc =
        AG_PROGRAM(.source =
                       "template <class T, int N> __global__ void k(T *x) { *x = T(N) / 2; }\n"
                       "template __global__ void k<int, 7>(int *);\n"
                       "void run(float *x) { constexpr int N = 2 + 3; k<float, N><<<1, 1>>>(x); }");
    ag_buffer whole = zeros(AG_I32, 1);
    ag_buffer real = zeros(AG_F32, 1);
    OK(AG_LAUNCH(kernel_of(desc, "k<int, 7>"), ag_items(1), whole));
    OK(AG_LAUNCH(kernel_of(desc, "k<float, 5>"), ag_items(1), real));
    HOLDS(whole, int32_t, 3);
    HOLDS(real, float, 2.5F);
}

/* The helper is too large to be inlined twice. On a CPU, groups run on several threads at once. */
Test(cuda_cpp, each_block_has_its_own_shared_memory_in_a_helper) {
    enum { GROUP = 64, GROUPS = 512 };
    ag_kernel k = kernel_from(
        "__device__ int total(int x) { __shared__ int halves[2];\n"
        "for (int bit = 16; bit; bit /= 2) x += __shfl_xor_sync(~0u, x, bit);\n"
        "__syncthreads(); if (threadIdx.x % 32 == 0) halves[threadIdx.x / 32] = x; __syncthreads(); x = halves[0] + halves[1];\n"
        "for (int bit = 16; bit; bit /= 2) x = max(x, __shfl_xor_sync(~0u, x, bit));\n"
        "return x; }\n"
        "__global__ void k(int *x) { int sum = total(total(blockIdx.x) + 1); if (!threadIdx.x) x[blockIdx.x] = sum; }");
    int32_t sums[GROUPS];
    size_t groups = getenv("ANYGPU_TEST_SMALL") ? 4 : GROUPS;
    ag_buffer x = zeros(AG_I32, groups);
    OK(AG_LAUNCH(k, ag_groups(groups, GROUP), x));
    OK(ag_buffer_read(x, 0, groups, sums));
    for (size_t i = 0; i < groups; i++)
        cr_assert_eq(sums[i], (int32_t)(GROUP * (GROUP * i + 1)), "block %zu", i);
}

Test(cuda_cpp, a_refused_kernel_stops_no_other) {
    ag_program program;
    ag_kernel kernel;
    const ag_program_info *info;
    OK(ag_program_build(
        gpu,
        AG_PROGRAM(.path = "t.cu", .source = "__device__ void unused() { fopen(0, 0); }\n"
                                             "__global__ void bad(int *x) { *x = missing; }\n"
                                             "__global__ void good(int *x) { *x = 5; }"),
        &program));
    OK(ag_program_inspect(program, &info));
    CONTAINS(info->warnings, "the kernel bad is left out", "t.cu:2");
    FAILS(ag_kernel_get(program, "bad", &kernel), AG_ERROR_BUILD, "t.cu:2", "missing");
    ag_buffer x = zeros(AG_I32, 1);
    OK(ag_kernel_get(program, "good", &kernel));
    OK(AG_LAUNCH(kernel, ag_items(1), x));
    HOLDS(x, int32_t, 5);
}

Test(cuda_cpp, templates_and_constants_without_end_meet_a_limit) {
    static const char *const cases[][3] = {
        {"template <int N> struct A { enum { v = A<N + 1>::v }; };", "A<0>::v", "256 deep"},
        {"template <int N> __device__ int f() { return f<N + 1>(); }", "f<0>()", "256 deep"},
        {"template <int D, long N> struct A { enum { v = A<D - 1, 2 * N>::v + A<D - 1, 2 * N + 1>::v }; };"
         "template <long N> struct A<0, N> { enum { v = 1 }; };",
         "A<40, 1>::v", "65536 instances"},
        {"template <int... N> struct A { enum { v = A<N..., N...>::v }; };", "A<1>::v",
         "16384 arguments"},
        {"constexpr int f() { for (;;) {} } constexpr int v = f();", "v", "33554432 steps"},
        {"constexpr int f(int n) { return f(n + 1) + 1; } constexpr int v = f(0);", "v",
         "512 nested calls"},
        {"struct B { int a[1 << 28] = {1}; }; constexpr int v = B().a[5];", "v", "67108864 bytes"}};
    if (equal(device->backend, "cuda"))
        cr_skip_test("NVRTC has its own limits");
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        FAILS(try_build(AG_PROGRAM(.source = formatted("%s\n__global__ void k(int *x) { *x = %s; }",
                                                       cases[i][0], cases[i][1]))),
              AG_ERROR_BUILD, cases[i][2]);
}

Test(cuda_cpp, a_member_with_no_type_is_an_error) {
    const char *source = "struct S { int n; operator= __device__ S(int i) : n(i) {} };\n"
                         "__global__ void k(int *x) { *x = S(3).n; }";
    FAILS(try_build(AG_PROGRAM(.source = source)), AG_ERROR_BUILD, "constructor");
}

Test(cuda_cpp, a_specialisation_with_no_name_is_reported) {
    ag_program program;
    const ag_program_info *info;
    const char *source = "template <class T> __device__ int f(T x) { return 0; }\n"
                         "template <> __device__ int, f<int>(int x) { return 1; }\n"
                         "__global__ void k(int *x) { *x = f(*x); }";
    bool is_built = !ag_program_build(gpu, AG_PROGRAM(.path = "t.cu", .source = source), &program);
    if (is_built)
        OK(ag_program_inspect(program, &info));
    CONTAINS(is_built ? info->warnings : ag_error_message(), "t.cu:2");
}

/* On NVIDIA's OpenCL, such an array is one of numbers; see add_basic_types. */
Test(cuda_cpp, a_loop_may_keep_pointers_to_shared_memory_in_an_array) {
    ag_kernel kernel = kernel_from(
        "__global__ void k(const int *picks, int count, float4 *out) {\n"
        "    __shared__ float3 corners[4];\n"
        "    for (int i = 0; i < 4; i++) corners[i] = {1.0f * i, 10.0f * i, 100.0f * i};\n"
        "    __syncthreads();\n"
        "    for (int i = 0; i < count; i += 3) {\n"
        "        float3 *v[3];\n"
        "        v[0] = &corners[picks[i]], v[1] = &corners[picks[i + 1]], v[2] = &corners[picks[i + 2]];\n"
        "        if (picks[i] < 3) out[i / 3] = {v[0]->x, v[1]->y, v[2]->z, 0};\n"
        "    }\n"
        "}");
    ag_buffer out = zeros(AG_F32, 8);
    OK(AG_LAUNCH(kernel, ag_groups(1, 1), buffer_of(AG_I32, 6, (int32_t[]){1, 2, 3, 2, 0, 1}), 6,
                 out));
    HOLDS(out, float, 1, 20, 300, 0, 2, 0, 100, 0);
}
