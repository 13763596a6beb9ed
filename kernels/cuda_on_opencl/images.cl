/* What CUDA's texture and surface functions come down to; see include/anygpu/builtin/textures.h.
 * `shape` is the middle of an image type's name, and a pixel comes and goes as four words. */

#define __IMAGE_FUNCTION static inline __attribute__((always_inline, unused))

/* What a tailored variant has built in for that hidden argument, or else `otherwise`. Its macro
 * starts with a comma; see lang_tailor_image. */
#define __image_setting(slot, otherwise) __image_second(__setting##slot, otherwise, )
#define __image_second(...) __image_second_of(__VA_ARGS__)
#define __image_second_of(first, second, ...) (second)

/* The part of a vector that is a place in such an image. */
#define __image_place_1d(at) (at).x
#define __image_place_2d(at) (at).xy
#define __image_place_3d(at) (at)
#define __image_place_1d_array(at) (at).xy
#define __image_place_2d_array(at) (at)

/* ---- Textures: `kind` is f, i or ui ---- */

/* PoCL 3 takes a layer for normalised too, if the sampler's lowest bit says that x and y are. */
#if defined(__CL_POCL) && __CL_POCL <= 3
#define __image_layer(image, sampler, layer) \
    (__builtin_astype(sampler, size_t) & 1 ? (layer + 0.25f) / get_image_array_size(image) : layer)
#else
#define __image_layer(image, sampler, layer) layer
#endif

/* The runtimes for CPUs take a NaN, or a coordinate past an int's range, for a negative one. */
#if defined(__NV_CL_C_VERSION) || defined(__AMDGCN__)
#define __image_axis(at) at
#else
#define __image_axis(at) (isnan(at) ? 0 : fmin(at, 0x1p30f))
#endif

#define __image_point_1d(image, sampler, x, y, z) x
#define __image_point_2d(image, sampler, x, y, z) (float2)(x, y)
#define __image_point_3d(image, sampler, x, y, z) (float4)(x, y, z, 0)
#define __image_point_1d_array(image, sampler, x, y, z) \
    (float2)(x, __image_layer(image, sampler, y))
#define __image_point_2d_array(image, sampler, x, y, z) \
    (float4)(x, y, __image_layer(image, sampler, z), 0)

__constant sampler_t __image_clamping = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
__constant sampler_t __image_bordering = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;

/* A texture's settings. On some of AMD's cards, the border of a constant sampler is opaque. */
#define __IMAGE_CLAMPS 2
#ifdef __AMDGCN__
#define __IMAGE_HAS_BORDER -1
#else
#define __IMAGE_HAS_BORDER 4
#endif

/* The pixel that a coordinate lies in. To NVIDIA's texture units, a subnormal is 0. */
__IMAGE_FUNCTION int __image_floor(float at) {
#ifdef __NV_CL_C_VERSION
    int whole;
    __asm__("cvt.rmi.ftz.s32.f32 %0, %1;" : "=r"(whole) : "f"(at));
    return whole;
#else
    return convert_int_sat_rtn(at);
#endif
}

#define __image_nearest(shape, kind, image, sampler, x, y, z) \
    read_image##kind(                                         \
        image, sampler,                                       \
        __image_place_##shape((int4)(__image_floor(x), __image_floor(y), __image_floor(z), 0)))

/* Given integers and a constant sampler, NVIDIA's cards load the pixel, which is quicker than
 * sampling it. */
#define __image_sample(shape, kind, image, sampler, x, y, z, words)                                \
    vstore4(                                                                                       \
        as_uint4(__image_setting(sampler, 0) == __IMAGE_CLAMPS                                     \
                     ? __image_nearest(shape, kind, image, __image_clamping, x, y, z)              \
                 : __image_setting(sampler, 0) == __IMAGE_HAS_BORDER                               \
                     ? __image_nearest(shape, kind, image, __image_bordering, x, y, z)             \
                     : read_image##kind(image, sampler,                                            \
                                        __image_point_##shape(image, sampler, __image_axis(x),     \
                                                              __image_axis(y), __image_axis(z)))), \
        0, words)

#define __image_fetch(shape, kind, image, width, x, words) \
    vstore4((uint)x < width ? as_uint4(read_image##kind(image, x)) : (uint4)0, 0, words)

/* ---- Surfaces ---- */
/* CUDA moves a pixel's bytes, where OpenCL converts its channels. So these undo that conversion.
 * `surface` is a HiddenSurface of src/lang/images.h. */

__IMAGE_FUNCTION bool __image_is_signed(uint type) {
    return type == CLK_SIGNED_INT8 || type == CLK_SIGNED_INT16 || type == CLK_SIGNED_INT32;
}

__IMAGE_FUNCTION bool __image_is_unsigned(uint type) {
    return type == CLK_UNSIGNED_INT8 || type == CLK_UNSIGNED_INT16 || type == CLK_UNSIGNED_INT32;
}

/* The integer that a normalised channel has for 1.0. */
__IMAGE_FUNCTION float __image_one(uint type) {
    return type == CLK_UNORM_INT8    ? 255.0f
           : type == CLK_SNORM_INT8  ? 127.0f
           : type == CLK_UNORM_INT16 ? 65535.0f
                                     : 32767.0f;
}

typedef ushort4 __attribute__((may_alias)) __image_halves;

/* The bits of channels that read as floats, and the other way round. */
__IMAGE_FUNCTION uint4 __image_bits_of(uint type, float4 values) {
    __image_halves halves;
    if (type == CLK_FLOAT)
        return as_uint4(values);
    if (type != CLK_HALF_FLOAT)
        return as_uint4(convert_int4(rint(values * __image_one(type))));
    vstore_half4(values, 0, (__private half *)&halves);
    return convert_uint4(halves);
}

__IMAGE_FUNCTION float4 __image_values_of(uint type, uint4 bits, int4 extended) {
    __image_halves halves = convert_ushort4(bits);
    if (type == CLK_HALF_FLOAT)
        return vload_half4(0, (const __private half *)&halves);
    bool has_sign = type == CLK_SNORM_INT8 || type == CLK_SNORM_INT16;
    return convert_float4(has_sign ? extended : as_int4(bits)) * (1 / __image_one(type));
}

/* Between a pixel's words and its channels. */
__IMAGE_FUNCTION uint4 __image_pack(uint4 channels, uint count, uint bytes) {
    return bytes == count       ? (uint4)(as_uint(convert_uchar4(channels)), 0, 0, 0)
           : bytes == 2 * count ? (uint4)(as_uint2(convert_ushort4(channels)), 0, 0)
                                : channels;
}

__IMAGE_FUNCTION uint4 __image_unpack(uint4 words, uint count, uint bytes) {
    return bytes == count       ? convert_uint4(as_uchar4(words.x))
           : bytes == 2 * count ? convert_uint4(as_ushort4(words.xy))
                                : words;
}

__IMAGE_FUNCTION int4 __image_unpack_signed(uint4 words, uint count, uint bytes) {
    return bytes == count       ? convert_int4(as_char4(words.x))
           : bytes == 2 * count ? convert_int4(as_short4(words.xy))
                                : as_int4(words);
}

__IMAGE_FUNCTION bool __image_reaches(__private int4 *at, uint4 surface, bool clamps) {
    *at = clamps ? clamp(*at, (int4)0, (int4)(as_int4(surface).xyz - 1, 0)) : *at;
    return (uint)(*at).x < surface.x && (uint)(*at).y < surface.y && (uint)(*at).z < surface.z;
}

#define __IMAGE_DEFINE_LOAD(shape)                                                              \
    __IMAGE_FUNCTION bool __image_load_##shape(uint bytes, __read_only image##shape##_t image,  \
                                               uint4 surface, int x, int y, int z, bool clamps, \
                                               __private uint *words) {                         \
        int4 at = (int4)(x, y, z, 0);                                                           \
        if (!__image_reaches(&at, surface, clamps))                                             \
            return false;                                                                       \
        uint type = surface.w & 0xffff, count = surface.w >> 16;                                \
        uint4 channels;                                                                         \
        if (__image_is_unsigned(type))                                                          \
            channels = read_imageui(image, __image_place_##shape(at));                          \
        else if (__image_is_signed(type))                                                       \
            channels = as_uint4(read_imagei(image, __image_place_##shape(at)));                 \
        else                                                                                    \
            channels = __image_bits_of(type, read_imagef(image, __image_place_##shape(at)));    \
        vstore4(__image_pack(channels, count, bytes), 0, words);                                \
        return true;                                                                            \
    }

#define __IMAGE_DEFINE_STORE(shape)                                                              \
    __IMAGE_FUNCTION bool __image_store_##shape(uint bytes, __write_only image##shape##_t image, \
                                                uint4 surface, int x, int y, int z, bool clamps, \
                                                __private uint *words) {                         \
        int4 at = (int4)(x, y, z, 0);                                                            \
        if (!__image_reaches(&at, surface, clamps))                                              \
            return false;                                                                        \
        uint type = surface.w & 0xffff, count = surface.w >> 16;                                 \
        uint4 bits = __image_unpack(vload4(0, words), count, bytes);                             \
        int4 extended = __image_unpack_signed(vload4(0, words), count, bytes);                   \
        if (bytes >= 4 && type == CLK_FLOAT) /* the commonest, and it needs no unpacking */      \
            write_imagef(image, __image_place_##shape(at), as_float4(vload4(0, words)));         \
        else if (__image_is_unsigned(type))                                                      \
            write_imageui(image, __image_place_##shape(at), bits);                               \
        else if (__image_is_signed(type))                                                        \
            write_imagei(image, __image_place_##shape(at), extended);                            \
        else                                                                                     \
            write_imagef(image, __image_place_##shape(at),                                       \
                         __image_values_of(type, bits, extended));                               \
        return true;                                                                             \
    }

__IMAGE_DEFINE_LOAD(1d)
__IMAGE_DEFINE_LOAD(2d)
__IMAGE_DEFINE_LOAD(3d)
__IMAGE_DEFINE_LOAD(1d_array)
__IMAGE_DEFINE_LOAD(2d_array)
__IMAGE_DEFINE_STORE(1d)
__IMAGE_DEFINE_STORE(2d)
__IMAGE_DEFINE_STORE(1d_array)
__IMAGE_DEFINE_STORE(2d_array)

/* Without this extension, the compiler refuses the kernel's parameter and names it. */
#ifdef cl_khr_3d_image_writes
#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable
__IMAGE_DEFINE_STORE(3d)
#endif

#define __image_surface(surface) (uint4)(surface.xyz, __image_setting(surface, surface.w))
#define __image_load(shape, bytes, image, surface, ...) \
    __image_load_##shape(bytes, image, __image_surface(surface), __VA_ARGS__)
#define __image_store(shape, bytes, image, surface, ...) \
    __image_store_##shape(bytes, image, __image_surface(surface), __VA_ARGS__)
