/* What both routes of CUDA C++ tell of texture and surface objects, and what OpenCL refuses. */
#include "lang/lang.h"
#include "support/support.h"

enum {
    FLOATS = AG_IMAGE_IS_TEXTURE | AG_IMAGE_IS_READ | AG_IMAGE_AS_FLOAT | AG_IMAGE_AS_1_CHANNEL,
    SIGNED = AG_IMAGE_IS_TEXTURE | AG_IMAGE_IS_READ | AG_IMAGE_AS_SIGNED | AG_IMAGE_AS_1_CHANNEL,
    UNSIGNED =
        AG_IMAGE_IS_TEXTURE | AG_IMAGE_IS_READ | AG_IMAGE_AS_UNSIGNED | AG_IMAGE_AS_2_CHANNELS,
    WRITTEN = AG_IMAGE_IS_SURFACE | AG_IMAGE_IS_WRITTEN
};

/* For OpenCL. It lasts until the next call. */
static const Translation *translated(const char *source, ag_status wanted) {
    static const ag_device_info card = {.name = "card", .has_fp64 = true, .max_image_2d = {8, 8}};
    static const Target target = {AG_LANGUAGE_OPENCL_C, &card, 32};
    static Translation translation;
    lang_free(&translation);
    ag_status status = lang_translate(
        &(LangRequest){AG_PROGRAM(.path = "t.cu", .source = source), &target}, &translation);
    cr_assert_eq(status, wanted, "%s: %s", source, translation.error);
    return &translation;
}

Test(texture_objects, each_has_only_its_own_uses) {
    static const ImageUse wanted[] = {
        {0, 8, 1 << AG_IMAGE_2D, FLOATS},
        {0, 24, 1 << AG_IMAGE_2D, SIGNED},
        {1, 0, 1 << AG_IMAGE_1D_BUFFER | 1 << AG_IMAGE_3D, FLOATS | UNSIGNED},
        {2, 0, 1 << AG_IMAGE_1D_ARRAY, WRITTEN, 8},
        {3, 0, 0, AG_IMAGE_IS_SURFACE},
        {5, 0, 1 << AG_IMAGE_2D, FLOATS},
        {7, 0, 0, AG_IMAGE_IS_TEXTURE},
    };
    const Signature *k =
        translated(
            "#include <array>\ntypedef cudaSurfaceObject_t Surface;\n"
            "struct S { int n; std::array<cudaTextureObject_t, 3> t; };\n"
            "template <class T> __device__ T same(T t) { return t; }\n"
            "template <class T> __device__ T at(const cudaTextureObject_t &t) { return tex2D<T>(same(t), 0, 0); }\n"
            "__global__ void k(S s, cudaTextureObject_t b, cudaSurfaceObject_t c, Surface const idle,\n"
            "                  unsigned long long n, long long plain, float *x, cudaTextureObject_t) {\n"
            "    x[same(n)] = at<float>(s.t[0]) + at<short>(s.t[2]) + at<float>(plain);\n"
            "    *x = s.n ? tex1Dfetch<uchar2>(b, 0).x : tex3D<float>(b, 0, 0, 0);\n"
            "    surf1DLayeredwrite(float2{}, c, 0, 0); }",
            AG_OK)
            ->kernels.items;
    cr_assert_eq(k->images.count, COUNT_OF(wanted));
    for (size_t i = 0; i < COUNT_OF(wanted); i++) {
        const ImageUse *use = &k->images.items[i];
        cr_expect(use->parameter == wanted[i].parameter && use->offset == wanted[i].offset &&
                      use->shapes == wanted[i].shapes && use->flags == wanted[i].flags &&
                      use->pixel_bytes == wanted[i].pixel_bytes,
                  "object %zu has the shapes %u and the flags %u", i, use->shapes, use->flags);
    }
    cr_assert(!k->params.items[0].image_uses && k->params.items[2].image_uses == WRITTEN);
}

Test(texture_objects, a_plain_fetch_chooses_nothing_at_run_time) {
    static const char format[] =
        "__device__ float at(cudaTextureObject_t t) { return tex2D<float>(t, 0, 0); }\n"
        "__global__ void k(cudaTextureObject_t a, cudaTextureObject_t b, float *x) { *x = %s; }";
    cr_assert(
        !strstr(translated(formatted(format, "at(a) - at(b)"), AG_OK)->source, "__ag_object"));
    CONTAINS(translated(formatted(format, "at(*x ? a : b)"), AG_OK)->source, "__ag_object");
}

Test(texture_objects, what_opencl_lacks_is_refused_by_name) {
    static const char memory[] = "may come from device memory or a device variable";
    static const char unknown[] = "may be computed, or pass through memory that can't be followed";
    static const char *const cases[][2] = {
        {"at(all[0])", memory},
        {"at(fixed)", memory},
        {"at(*x ? t : changing.t)", memory},
        {"(t = all[1], at(t))", memory},
        {"(get(&t, all), at(t))", memory},
        {"at(((Holder *)s.p)->t)", memory},
        {"at(t + 1)", unknown},
        {"at(7)", unknown},
        {"at((unsigned)t)", unknown},
        {"at(__shfl_sync(~0u, t, 0))", unknown},
        {"(((char *)&t)[(int)*x] = 1, at(t))", unknown},
        {"(*(int *)&t = 1, at(t))", unknown},
        {"(*(Texture *)((size_t)&t & ~7) = all[0], at(t))", unknown},
        {"(all[0] = (size_t)&s, at(s.t))", unknown},
        {"at((Texture)all)", "an argument of another type"},
        {"at((Texture)s.p)", "an argument of another type"},
        {"at(t) + surf1Dread<float>(t, 0)", "both as a texture and as a surface"},
        {"surf1Dread<float>(t, 0) + surf1Dread<short>(t, 0)", "pixels of 4 bytes and of 2"},
        {"tex2DLod<float>(t, 0, 0, 0)", "mipmaps ('tex2DLod')"},
        {"tex1DGrad<float>(t, 0, 0, 0)", "mipmaps ('tex1DGrad')"},
        {"texCubemap<float>(t, 0, 0, 0)", "cubemaps ('texCubemap')"},
        {"surfCubemapread<float>(t, 0, 0, 0)", "cubemaps ('surfCubemapread')"},
        {"tex2Dgather<float4>(t, 0, 0).x", "('tex2Dgather')"},
        {"tex2D<float>(t, 0, 0, (bool *)x)", "sparse textures"},
        {"(tex3D(x, t, 0, 0, 0, (bool *)x), 0)", "sparse textures"},
        {"tex2D(old, 0, 0)", "CUDA 12 has dropped them too"},
        {"tex1D<long long>(t, 0)", "integers of up to 32 bits"},
        {"tex1D<float3>(t, 0).x", "1, 2 or 4 floats"},
        {"surf1Dread<double>(t, 0)", "a surface holds"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *source = formatted(
            "typedef cudaTextureObject_t Texture; struct Holder { Texture t; void *p; };"
            "__constant__ Texture fixed; __device__ Holder changing; texture<float, 2> old;"
            "__device__ float at(Texture t) { return tex1D<float>(t, 0); }"
            "__device__ void get(Texture *to, Texture *from) { *to = *from; }"
            "__global__ void k(Texture t, Texture *all, Holder s, float *x) { *x = %s; }",
            cases[i][0]);
        CONTAINS(translated(source, AG_ERROR_BUILD)->error, "t.cu:1: error:", cases[i][1]);
    }
}

Test(texture_objects, cuda_12_refuses_a_reference_by_name) {
    open_target();
    ag_status status = try_build(AG_PROGRAM(
            .path = "t.cu",
            .source =
                "texture<float, 2> t;\n__global__ void k(float *x) { *x = tex2D(t, 0, 0); }"));
    if (!status)
        cr_skip_test("this NVRTC still has texture references");
    FAILS(status, AG_ERROR_BUILD, "t.cu:1: error: CUDA 12 has dropped texture references");
    close_device();
}

static void expect_uses(const char *body, unsigned flags, unsigned shapes) {
    const ag_kernel_info *info;
    OK(ag_kernel_inspect(
        kernel_from(formatted("typedef cudaTextureObject_t Plain; using Texture = Plain;\n"
                              "__global__ void k(Texture t, float *x) {\n%s\n}",
                              body)),
        &info));
    cr_expect(info->params[0]->image_uses == flags && info->params[0]->image_shapes == shapes,
              "%s has the flags %u and the shapes %u", body, info->params[0]->image_uses,
              info->params[0]->image_shapes);
}

Test(texture_objects, on_cuda_a_use_is_listed_only_if_it_is_certain) {
    open_target();
    expect_uses("*x = [=] { return tex2D<short>(t, 0, 0); }();", SIGNED, 1 << AG_IMAGE_2D);
    expect_uses("#if __CUDA_ARCH__ >= 800 && !defined __ANYGPU_CUDA_ON_OPENCL__\n"
                "*x = tex1D<float>(t, 0);\n#else\n*x = tex2D<int>(t, 0, 0);\n#endif",
                FLOATS, 1 << AG_IMAGE_1D);
    expect_uses("if constexpr (__CUDA_ARCH__ < 800) *x = tex2D<int>(t, 0, 0);", AG_IMAGE_IS_TEXTURE,
                0);
    expect_uses("*x = tex2D<int>(t, 0, 0) + tex2DLod<float>(t, 0, 0, 0);", AG_IMAGE_IS_TEXTURE, 0);
    expect_uses("", AG_IMAGE_IS_TEXTURE, 0);
    close_device();
}
