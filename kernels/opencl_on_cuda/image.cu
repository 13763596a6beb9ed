// Images. Reads go through the texture units, which filter and convert. Writes, and the reads of a
// read_write image, move raw pixels through a surface or the buffer's memory, and convert here.

// ag_image_shape, ag_access, and OpenCL's CLK_ channel types.
struct __cl_shape {
    enum { line = 1, plane, volume, lines, planes, buffer };
};

struct __cl_access {
    enum { read_write, read_only, write_only };
};

struct __cl_channel {
    enum : unsigned {
        snorm8 = 0x10D0,
        snorm16,
        unorm8,
        unorm16,
        int8 = 0x10D7,
        int16,
        int32,
        uint8,
        uint16,
        uint32,
        float16,
        float32
    };
};

// Matches HiddenImage in src/lang/images.h.
struct __cl_hidden_image {
    unsigned long long textures[12], surface;
    char *address;
    unsigned size[3], row_bytes, channel_type, channels;
};

template <int Shape, int Access> struct __cl_image : __cl_hidden_image {};

// Lets a kernel hand a parameter's address to a function, with no copy in local memory.
#if defined(__grid_constant__) && __CUDA_ARCH__ >= 700
#define __cl_in_place __grid_constant__
#else
#define __cl_in_place
#endif

// An array's layers are its last axis.
template <int Shape>
constexpr int __cl_axes = Shape == __cl_shape::line || Shape == __cl_shape::buffer   ? 1
                          : Shape == __cl_shape::plane || Shape == __cl_shape::lines ? 2
                                                                                     : 3;

// ---- Queries ------------------------------------------------------------------------------------

__CL_INLINE int __cl_get_image_width(const __cl_hidden_image &image) {
    return image.size[0];
}

__CL_INLINE int __cl_get_image_height(const __cl_hidden_image &image) {
    return image.size[1];
}

__CL_INLINE int __cl_get_image_depth(const __cl_hidden_image &image) {
    return image.size[2];
}

template <int Shape, int Access>
__CL_INLINE auto __cl_get_image_dim(const __cl_image<Shape, Access> &image) {
    if constexpr (Shape == __cl_shape::volume)
        return __cl_vec<int, 4>{{int(image.size[0]), int(image.size[1]), int(image.size[2]), 0}};
    else
        return __cl_vec<int, 2>{{int(image.size[0]), int(image.size[1])}};
}

template <int Shape, int Access>
__CL_INLINE size_t __cl_get_image_array_size(const __cl_image<Shape, Access> &image) {
    return image.size[__cl_axes<Shape> - 1];
}

__CL_INLINE int __cl_get_image_channel_data_type(const __cl_hidden_image &image) {
    return image.channel_type;
}

// CLK_R, CLK_RG or CLK_RGBA.
__CL_INLINE int __cl_get_image_channel_order(const __cl_hidden_image &image) {
    return image.channels == 1 ? 0x10B0 : image.channels == 2 ? 0x10B2 : 0x10B5;
}

// ---- Colors -------------------------------------------------------------------------------------

// What the hardware gives for a kernel's type of color. Half goes by way of float.
template <class Color> struct __cl_texel { using type = float4; };

template <> struct __cl_texel<__cl_vec<int, 4>> { using type = int4; };

template <> struct __cl_texel<__cl_vec<unsigned, 4>> { using type = uint4; };

template <class To, class From> __CL_INLINE To __cl_channel_as(From value) {
    if constexpr (sizeof(To) == 2)
        return __cl_to_half<'e'>(value);
    else if constexpr (sizeof(From) == 2)
        return __cl_from_half(value);
    else
        return value;
}

// A texel as OpenCL defines it: missing channels are 0 and a missing alpha is 1, also in the
// border.
template <class Color, class Texel>
__CL_INLINE Color __cl_color(const __cl_hidden_image &image, Texel texel) {
    using Channel = decltype(texel.x);
    Channel channels[] = {texel.x, image.channels > 1 ? texel.y : 0,
                          image.channels > 2 ? texel.z : 0, image.channels > 2 ? texel.w : 1};
    Color color;
    for (int i = 0; i < 4; i++)
        color.s[i] = __cl_channel_as<decltype(__cl_same(color.s[0]))>(channels[i]);
    return color;
}

// ---- Through textures ---------------------------------------------------------------------------

// As sampler_index in src/lang/images.h, from CLK_ bits. What OpenCL leaves undefined is clamped.
__CL_INLINE unsigned __cl_sampler_index(unsigned sampler) {
    unsigned address = sampler >> 1 & 7;
    unsigned edge = address >= 1 && address <= 4 ? address - 1 : 0;
    return (sampler & 0x20 ? 6 : 0) + (sampler & 1 ? 2 + edge : edge == 1);
}

template <class T> __CL_INLINE int __cl_layer(T coordinate, unsigned layers) {
    if constexpr (__cl_is_float<T>)
        return __cl_layer(__float2int_rn(coordinate), layers);
    else
        return min(max(coordinate, 0), int(layers) - 1);
}

template <class Texel, int Shape, class Place>
__CL_INLINE Texel __cl_fetch_texel(const __cl_hidden_image &image, unsigned long long texture,
                                   Place at) {
    if constexpr (Shape == __cl_shape::buffer)
        return tex1Dfetch<Texel>(texture, at);
    else if constexpr (Shape == __cl_shape::line)
        return tex1D<Texel>(texture, at);
    else if constexpr (Shape == __cl_shape::plane)
        return tex2D<Texel>(texture, at.s[0], at.s[1]);
    else if constexpr (Shape == __cl_shape::volume)
        return tex3D<Texel>(texture, at.s[0], at.s[1], at.s[2]);
    else if constexpr (Shape == __cl_shape::lines)
        return tex1DLayered<Texel>(texture, at.s[0], __cl_layer(at.s[1], image.size[1]));
    else
        return tex2DLayered<Texel>(texture, at.s[0], at.s[1], __cl_layer(at.s[2], image.size[2]));
}

// The texture units give a pixel by its index quicker than by a place, but then ignore the sampler.
#define __cl_tex(instruction, kind)                                                  \
    asm(instruction                                                                  \
        : "=" kind(texel.x), "=" kind(texel.y), "=" kind(texel.z), "=" kind(texel.w) \
        : "l"(texture), "r"(at[0]), "r"(at[1]), "r"(at[2]))

#define __cl_tex_typed(geometry, place)                                                  \
    if constexpr (__cl_is_float<decltype(texel.x)>)                                      \
        __cl_tex("tex." geometry ".v4.f32.s32 {%0, %1, %2, %3}, [%4, " place "];", "f"); \
    else                                                                                 \
        __cl_tex("tex." geometry ".v4.u32.s32 {%0, %1, %2, %3}, [%4, " place "];", "r")

template <class Texel, int Shape, class Place>
__CL_INLINE Texel __cl_index_texel(const __cl_hidden_image &image, bool has_border, Place place) {
    unsigned long long texture = image.textures[0];
    int at[3] = {};
    bool is_inside = true;
    for (int i = 0; i < __cl_axes<Shape>; i++) {
        at[i] = min(max(place.s[i], 0), int(image.size[i]) - 1);
        is_inside &= at[i] == place.s[i];
    }
    Texel texel;
    if constexpr (Shape == __cl_shape::plane) {
        __cl_tex_typed("2d", "{%5, %6}");
    } else {
        __cl_tex_typed("3d", "{%5, %6, %7, %7}");
    }
    return has_border && !is_inside ? Texel{} : texel;
}

// Integer coordinates name one pixel, so of their sampler only the address mode counts.
template <class Color, int Shape, int Access, class Place>
__CL_INLINE Color __cl_sample_image(const __cl_image<Shape, Access> &image, unsigned sampler,
                                    Place at) {
    constexpr bool has_fractions = __cl_is_float<decltype(__cl_same(__cl_lane(at, 0)))>;
    using Texel = typename __cl_texel<Color>::type;
    unsigned index = __cl_sampler_index(has_fractions ? sampler : sampler & 0xE);
    if constexpr (!has_fractions && (Shape == __cl_shape::plane || Shape == __cl_shape::volume))
        return __cl_color<Color>(image, __cl_index_texel<Texel, Shape>(image, index == 1, at));
    else
        return __cl_color<Color>(image,
                                 __cl_fetch_texel<Texel, Shape>(image, image.textures[index], at));
}

// ---- Stored channels ----------------------------------------------------------------------------

__CL_INLINE unsigned __cl_channel_bits(unsigned type) {
    using is = __cl_channel;
    constexpr auto place = [](unsigned of) { return of % 16 * 2; };
    constexpr unsigned doublings = // two bits for each type, which is quicker than comparing
        1 << place(is::snorm16) | 1 << place(is::unorm16) | 1 << place(is::int16) |
        1 << place(is::uint16) | 1 << place(is::float16) | 2 << place(is::int32) |
        2 << place(is::uint32) | 2 << place(is::float32);
    return 8 << (doublings >> place(type) & 3);
}

// The highest integer that a channel holds.
__CL_INLINE unsigned __cl_channel_limit(unsigned type, bool is_signed) {
    return ~0u >> (32 - __cl_channel_bits(type) + is_signed);
}

// A channel as it is stored, in the low bits. What doesn't fit saturates.
__CL_INLINE unsigned __cl_encode(unsigned value, unsigned type) {
    return min(value, __cl_channel_limit(type, false));
}

__CL_INLINE unsigned __cl_encode(int value, unsigned type) {
    int highest = __cl_channel_limit(type, true);
    return min(max(value, ~highest), highest);
}

// A NaN becomes the integer 0.
__CL_INLINE unsigned __cl_encode(float value, unsigned type) {
    bool is_signed = type <= __cl_channel::snorm16;
    int highest = __cl_channel_limit(type, is_signed);
    unsigned normalised =
        min(max(__float2int_rn(value * highest), is_signed ? ~highest : 0), highest);
    unsigned half = __cl_as<unsigned short>(__cl_to_half<'e'>(value));
    return type == __cl_channel::float16 ? half : normalised;
}

// The other way. `stored` has the channel in its low bits, and anything above them.
template <class Channel> __CL_INLINE Channel __cl_decode(unsigned stored, unsigned type) {
    unsigned spare = 32 - __cl_channel_bits(type);
    if constexpr (!__cl_is_float<Channel>)
        return Channel(stored << spare) >> spare;
    else if (type == __cl_channel::float32)
        return __uint_as_float(stored);
    else if (type == __cl_channel::float16)
        return __cl_from_half(__cl_as<__cl_half>((unsigned short)stored));
    else if (type <= __cl_channel::snorm16)
        return ::fmaxf(float(__cl_decode<int>(stored, type)) / __cl_channel_limit(type, true), -1);
    else
        return float(__cl_decode<unsigned>(stored, type)) / __cl_channel_limit(type, false);
}

// A pixel's bytes, from the first on.
template <class Channel> __CL_INLINE uint4 __cl_pack(const Channel (&channels)[4], unsigned type) {
    unsigned bits = __cl_channel_bits(type), stored[4];
    if (bits == 32)
        return {__cl_as<unsigned>(channels[0]), __cl_as<unsigned>(channels[1]),
                __cl_as<unsigned>(channels[2]), __cl_as<unsigned>(channels[3])};
    for (int i = 0; i < 4; i++)
        stored[i] = __cl_encode(channels[i], type) & __cl_channel_limit(type, false);
    if (bits == 16)
        return {stored[0] | stored[1] << 16, stored[2] | stored[3] << 16};
    return {stored[0] | stored[1] << 8 | stored[2] << 16 | stored[3] << 24};
}

template <class Texel> __CL_INLINE Texel __cl_unpack(uint4 pixel, unsigned type) {
    using Channel = decltype(Texel::x);
    unsigned bits = __cl_channel_bits(type);
    uint4 stored = bits == 32   ? pixel
                   : bits == 16 ? uint4{pixel.x, pixel.x >> 16, pixel.y, pixel.y >> 16}
                                : uint4{pixel.x, pixel.x >> 8, pixel.x >> 16, pixel.x >> 24};
    return {__cl_decode<Channel>(stored.x, type), __cl_decode<Channel>(stored.y, type),
            __cl_decode<Channel>(stored.z, type), __cl_decode<Channel>(stored.w, type)};
}

// ---- Raw pixels ---------------------------------------------------------------------------------

__CL_INLINE unsigned __cl_pixel_bytes(const __cl_hidden_image &image) {
    return __cl_channel_bits(image.channel_type) / 8 * image.channels;
}

// False for a place outside the image.
template <int Shape, class Place>
__CL_INLINE bool __cl_locate(const __cl_hidden_image &image, Place place, uint3 &at) {
    unsigned axes[3] = {};
    bool is_inside = true;
    for (int i = 0; i < __cl_axes<Shape>; i++) {
        axes[i] = __cl_lane(place, i);
        is_inside &= axes[i] < image.size[i];
    }
    at = {axes[0], axes[1], axes[2]};
    return is_inside;
}

template <int Shape> __CL_INLINE bool __cl_is_over_buffer(const __cl_hidden_image &image) {
    return Shape == __cl_shape::buffer || (Shape == __cl_shape::plane && image.address);
}

template <class Pixel> __CL_INLINE Pixel &__cl_in_buffer(const __cl_hidden_image &image, uint3 at) {
    return ((Pixel *)(image.address + size_t(at.y) * image.row_bytes))[at.x];
}

// A surface's first coordinate counts bytes.
template <int Shape, class Pixel>
__CL_INLINE void __cl_store_pixel(const __cl_hidden_image &image, uint3 at, Pixel pixel) {
    int x = at.x * sizeof pixel;
    if (__cl_is_over_buffer<Shape>(image))
        __cl_in_buffer<Pixel>(image, at) = pixel;
    else if constexpr (Shape == __cl_shape::line)
        surf1Dwrite(pixel, image.surface, x);
    else if constexpr (Shape == __cl_shape::plane)
        surf2Dwrite(pixel, image.surface, x, at.y);
    else if constexpr (Shape == __cl_shape::volume)
        surf3Dwrite(pixel, image.surface, x, at.y, at.z);
    else if constexpr (Shape == __cl_shape::lines)
        surf1DLayeredwrite(pixel, image.surface, x, at.y);
    else if constexpr (Shape == __cl_shape::planes)
        surf2DLayeredwrite(pixel, image.surface, x, at.y, at.z);
}

// surf2Dread and its kin may give a cached pixel that this kernel has since written. With .cv, the
// instruction fetches it again.
#define __cl_suld(instruction)                                        \
    asm volatile(instruction                                          \
                 : "+r"(raw.x), "+r"(raw.y), "+r"(raw.z), "+r"(raw.w) \
                 : "l"(image.surface), "r"(x), "r"(at.y), "r"(at.z)   \
                 : "memory")

#define __cl_suld_sized(geometry, place)                                                    \
    if constexpr (sizeof(Pixel) == 16)                                                      \
        __cl_suld("suld.b." geometry ".cv.v4.b32.trap {%0, %1, %2, %3}, [%4, " place "];"); \
    else if constexpr (sizeof(Pixel) == 8)                                                  \
        __cl_suld("suld.b." geometry ".cv.v2.b32.trap {%0, %1}, [%4, " place "];");         \
    else if constexpr (sizeof(Pixel) == 4)                                                  \
        __cl_suld("suld.b." geometry ".cv.b32.trap {%0}, [%4, " place "];");                \
    else if constexpr (sizeof(Pixel) == 2)                                                  \
        __cl_suld("suld.b." geometry ".cv.b16.trap {%0}, [%4, " place "];");                \
    else                                                                                    \
        __cl_suld("suld.b." geometry ".cv.b8.trap {%0}, [%4, " place "];")

template <int Shape, class Pixel>
__CL_INLINE uint4 __cl_load_pixel(const __cl_hidden_image &image, uint3 at) {
    uint4 raw = {};
    int x = at.x * sizeof(Pixel);
    if (__cl_is_over_buffer<Shape>(image)) {
        Pixel pixel = __cl_in_buffer<Pixel>(image, at);
        memcpy(&raw, &pixel, sizeof pixel);
    } else if constexpr (Shape == __cl_shape::line) {
        __cl_suld_sized("1d", "{%5}");
    } else if constexpr (Shape == __cl_shape::plane) {
        __cl_suld_sized("2d", "{%5, %6}");
    } else if constexpr (Shape == __cl_shape::volume) {
        __cl_suld_sized("3d", "{%5, %6, %7, %7}");
    } else if constexpr (Shape == __cl_shape::lines) {
        __cl_suld_sized("a1d", "{%6, %5}");
    } else if constexpr (Shape == __cl_shape::planes) {
        __cl_suld_sized("a2d", "{%7, %5, %6, %6}");
    }
    return raw;
}

template <int Shape> __CL_INLINE uint4 __cl_load_raw(const __cl_hidden_image &image, uint3 at) {
    unsigned bytes = __cl_pixel_bytes(image);
    return bytes == 16  ? __cl_load_pixel<Shape, uint4>(image, at)
           : bytes == 8 ? __cl_load_pixel<Shape, uint2>(image, at)
           : bytes == 4 ? __cl_load_pixel<Shape, unsigned>(image, at)
           : bytes == 2 ? __cl_load_pixel<Shape, unsigned short>(image, at)
                        : __cl_load_pixel<Shape, unsigned char>(image, at);
}

template <int Shape>
__CL_INLINE void __cl_store_raw(const __cl_hidden_image &image, uint3 at, uint4 raw) {
    unsigned bytes = __cl_pixel_bytes(image);
    if (bytes == 16)
        __cl_store_pixel<Shape>(image, at, raw);
    else if (bytes == 8)
        __cl_store_pixel<Shape>(image, at, uint2{raw.x, raw.y});
    else if (bytes == 4)
        __cl_store_pixel<Shape>(image, at, raw.x);
    else if (bytes == 2)
        __cl_store_pixel<Shape>(image, at, (unsigned short)raw.x);
    else
        __cl_store_pixel<Shape>(image, at, (unsigned char)raw.x);
}

// ---- With no sampler ----------------------------------------------------------------------------

// OpenCL leaves a read outside the image undefined. Here it is harmless.
template <class Color, int Shape, int Access, class Place>
__CL_INLINE Color __cl_read_image(const __cl_image<Shape, Access> &image, Place place) {
    if constexpr (Access == __cl_access::read_only) {
        return __cl_sample_image<Color>(image, 0, place);
    } else {
        uint3 at;
        uint4 raw =
            __cl_locate<Shape>(image, place, at) ? __cl_load_raw<Shape>(image, at) : uint4{};
        return __cl_color<Color>(
            image, __cl_unpack<typename __cl_texel<Color>::type>(raw, image.channel_type));
    }
}

// A write outside the image does nothing.
template <int Shape, int Access, class Place, class Color>
__CL_INLINE void __cl_write_image(const __cl_image<Shape, Access> &image, Place place,
                                  Color color) {
    using Channel = decltype(__cl_texel<Color>::type::x);
    Channel channels[4];
    for (int i = 0; i < 4; i++)
        channels[i] = __cl_channel_as<Channel>(color.s[i]);
    uint3 at;
    if (__cl_locate<Shape>(image, place, at))
        __cl_store_raw<Shape>(image, at, __cl_pack(channels, image.channel_type));
}
