// Texture and surface objects.

typedef unsigned long long cudaTextureObject_t;
typedef unsigned long long cudaSurfaceObject_t;

enum cudaSurfaceBoundaryMode { cudaBoundaryModeZero, cudaBoundaryModeClamp, cudaBoundaryModeTrap };

// These have the values of ag_image_shape and of the AG_IMAGE_ flags.
enum { __CU_1D = 1, __CU_2D, __CU_3D, __CU_1D_LAYERED, __CU_2D_LAYERED, __CU_LINEAR_MEMORY };
enum {
    __CU_READS = 1,
    __CU_WRITES = 2,
    __CU_FLOATS = 4,
    __CU_SIGNED = 8,
    __CU_UNSIGNED = 16,
    __CU_TEXTURE = 32,
    __CU_SURFACE = 64,
    __CU_EACH_CHANNEL = 128
};

// Each of these starts with the object and with three constants, which say how it is used. The
// translation finds the image behind the object, and calls a macro of cuda_on_opencl/images.cl.
#define __CU_USE unsigned long long object, int shape, int flags, int pixel_bytes
void __cu_sample(__CU_USE, float x, float y, float z, unsigned *words) asm("__image_sample");
void __cu_fetch(__CU_USE, int x, unsigned *words) asm("__image_fetch");
// These two return whether the place is inside the surface.
bool __cu_read(__CU_USE, int x, int y, int z, bool clamps, unsigned *words) asm("__image_load");
bool __cu_write(__CU_USE, int x, int y, int z, bool clamps, unsigned *words) asm("__image_store");

// ---- Pixels ----

// `lanes` is 0 for a scalar.
template <class T> struct __cu_pixel {
    using channel = T;
    static constexpr bool exists = false;
};

#define __CU_PIXEL(T, Channel, count, kind)            \
    template <> struct __cu_pixel<T> {                 \
        using channel = Channel;                       \
        static constexpr bool exists = true;           \
        static constexpr int lanes = count, as = kind; \
    }
#define __CU_NARROW_PIXELS(Channel, name, kind) \
    __CU_PIXEL(Channel, Channel, 0, kind);      \
    __CU_PIXEL(name##1, Channel, 1, kind);      \
    __CU_PIXEL(name##2, Channel, 2, kind)
#define __CU_PIXELS(Channel, name, kind)     \
    __CU_NARROW_PIXELS(Channel, name, kind); \
    __CU_PIXEL(name##4, Channel, 4, kind)

__CU_PIXEL(char, char, 0, __CU_SIGNED);
__CU_PIXELS(signed char, char, __CU_SIGNED);
__CU_PIXELS(unsigned char, uchar, __CU_UNSIGNED);
__CU_PIXELS(short, short, __CU_SIGNED);
__CU_PIXELS(unsigned short, ushort, __CU_UNSIGNED);
__CU_PIXELS(int, int, __CU_SIGNED);
__CU_PIXELS(unsigned, uint, __CU_UNSIGNED);
__CU_PIXELS(float, float, __CU_FLOATS);
// Only surfaces have these.
__CU_NARROW_PIXELS(long long, longlong, 0);
__CU_NARROW_PIXELS(unsigned long long, ulonglong, 0);

template <class T> constexpr int __cu_texture_use() {
    static_assert(__cu_pixel<T>::exists && sizeof(typename __cu_pixel<T>::channel) <= 4,
                  "a texture gives 1, 2 or 4 floats, or integers of up to 32 bits");
    constexpr int channels = sizeof(T) / sizeof(typename __cu_pixel<T>::channel);
    return __CU_TEXTURE | __CU_READS | __cu_pixel<T>::as | channels * __CU_EACH_CHANNEL;
}

// The channel that starts `at` bytes into the words.
template <class Channel> Channel __cu_get_channel(const unsigned *words, int at) {
    if constexpr (__cu_pixel<Channel>::as == __CU_FLOATS)
        return __uint_as_float(words[at / 4]);
    else if constexpr (sizeof(Channel) == 8)
        return words[at / 4] | (unsigned long long)words[at / 4 + 1] << 32;
    else
        return words[at / 4] >> at % 4 * 8;
}

template <class Channel> void __cu_put_channel(unsigned *words, int at, Channel value) {
    if constexpr (__cu_pixel<Channel>::as == __CU_FLOATS)
        words[at / 4] = __float_as_uint(value);
    else
        words[at / 4] |= ((unsigned)value & ~0u >> (sizeof value < 4 ? 32 - 8 * sizeof value : 0))
                         << at % 4 * 8;
    if constexpr (sizeof(Channel) == 8)
        words[at / 4 + 1] = value >> 32;
}

// The channels lie `step` bytes apart.
template <class T> T __cu_get_pixel(const unsigned *words, int step) {
    using Channel = typename __cu_pixel<T>::channel;
    Channel x = __cu_get_channel<Channel>(words, 0);
    if constexpr (__cu_pixel<T>::lanes < 2)
        return T{x};
    else if constexpr (__cu_pixel<T>::lanes == 2)
        return {x, __cu_get_channel<Channel>(words, step)};
    else
        return {x, __cu_get_channel<Channel>(words, step),
                __cu_get_channel<Channel>(words, 2 * step),
                __cu_get_channel<Channel>(words, 3 * step)};
}

template <class T> void __cu_put_pixel(unsigned *words, T pixel) {
    if constexpr (__cu_pixel<T>::lanes == 0)
        __cu_put_channel(words, 0, pixel);
    else
        __cu_put_channel(words, 0, pixel.x);
    if constexpr (__cu_pixel<T>::lanes >= 2)
        __cu_put_channel(words, sizeof pixel.x, pixel.y);
    if constexpr (__cu_pixel<T>::lanes == 4) {
        __cu_put_channel(words, 2 * sizeof pixel.x, pixel.z);
        __cu_put_channel(words, 3 * sizeof pixel.x, pixel.w);
    }
}

// ---- Textures ----

template <class T> T tex1Dfetch(cudaTextureObject_t texture, int x) {
    constexpr int use = __cu_texture_use<T>();
    unsigned words[4] = {};
    __cu_fetch(texture, __CU_LINEAR_MEMORY, use, 0, x, words);
    return __cu_get_pixel<T>(words, 4);
}
template <class T> void tex1Dfetch(T *to, cudaTextureObject_t texture, int x) {
    *to = tex1Dfetch<T>(texture, x);
}

template <class T, int shape>
T __cu_texel(cudaTextureObject_t texture, float x, float y = 0, float z = 0) {
    constexpr int use = __cu_texture_use<T>();
    unsigned words[4] = {};
    __cu_sample(texture, shape, use, 0, x, y, z, words);
    return __cu_get_pixel<T>(words, 4);
}

#define __CU_LIST(...) __VA_ARGS__
#define __CU_TEXTURE_FUNCTIONS(name, shape, parameters, coordinates)                         \
    template <class T> T name(cudaTextureObject_t texture, __CU_LIST parameters) {           \
        return __cu_texel<T, shape>(texture, __CU_LIST coordinates);                         \
    }                                                                                        \
    template <class T> void name(T *to, cudaTextureObject_t texture, __CU_LIST parameters) { \
        *to = __cu_texel<T, shape>(texture, __CU_LIST coordinates);                          \
    }

// A card takes a layer for unsigned, so a negative one is the last.
inline float __cu_layer(unsigned layer) {
    return layer < 0xffff ? layer : 0xffff;
}

__CU_TEXTURE_FUNCTIONS(tex1D, __CU_1D, (float x), (x))
__CU_TEXTURE_FUNCTIONS(tex2D, __CU_2D, (float x, float y), (x, y))
__CU_TEXTURE_FUNCTIONS(tex3D, __CU_3D, (float x, float y, float z), (x, y, z))
__CU_TEXTURE_FUNCTIONS(tex1DLayered, __CU_1D_LAYERED, (float x, int layer), (x, __cu_layer(layer)))
__CU_TEXTURE_FUNCTIONS(tex2DLayered, __CU_2D_LAYERED, (float x, float y, int layer),
                       (x, y, __cu_layer(layer)))

// The forms that tell whether a pixel is resident.
template <class T> T __cu_sparse_texel() {
    static_assert(!sizeof(T),
                  "sparse textures can't be translated to OpenCL; the kernel runs on CUDA only");
}

#define __CU_SPARSE_FUNCTIONS(name, ...)                                            \
    template <class T> T name(cudaTextureObject_t, __VA_ARGS__, bool *) {           \
        return __cu_sparse_texel<T>();                                              \
    }                                                                               \
    template <class T> void name(T *to, cudaTextureObject_t, __VA_ARGS__, bool *) { \
        *to = __cu_sparse_texel<T>();                                               \
    }

__CU_SPARSE_FUNCTIONS(tex2D, float, float)
__CU_SPARSE_FUNCTIONS(tex3D, float, float, float)
__CU_SPARSE_FUNCTIONS(tex2DLayered, float, float, int)

// ---- Surfaces ----

// `x` counts bytes.
template <class T, int shape, int access>
void __cu_move(unsigned *words, cudaSurfaceObject_t surface, cudaSurfaceBoundaryMode mode, int x,
               int y = 0, int z = 0) {
    static_assert(__cu_pixel<T>::exists,
                  "a surface holds 1, 2 or 4 floats or integers, of up to 16 bytes in all");
    int pixel = (x & -(int)sizeof(T)) / (int)sizeof(T);
    bool clamps = mode == cudaBoundaryModeClamp, is_inside;
    if constexpr (access == __CU_READS)
        is_inside =
            __cu_read(surface, shape, __CU_SURFACE | access, sizeof(T), pixel, y, z, clamps, words);
    else
        is_inside = __cu_write(surface, shape, __CU_SURFACE | access, sizeof(T), pixel, y, z,
                               clamps, words);
    if (!is_inside && mode == cudaBoundaryModeTrap)
        __trap();
}

#define __CU_MODE cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap
#define __CU_SURFACE_FUNCTIONS(name, shape, parameters, coordinates)                          \
    template <class T>                                                                        \
    T name##read(cudaSurfaceObject_t surface, __CU_LIST parameters, __CU_MODE) {              \
        unsigned words[4] = {};                                                               \
        __cu_move<T, shape, __CU_READS>(words, surface, mode, __CU_LIST coordinates);         \
        return __cu_get_pixel<T>(words, sizeof(typename __cu_pixel<T>::channel));             \
    }                                                                                         \
    template <class T>                                                                        \
    void name##read(T *to, cudaSurfaceObject_t surface, __CU_LIST parameters, __CU_MODE) {    \
        *to = name##read<T>(surface, __CU_LIST coordinates, mode);                            \
    }                                                                                         \
    template <class T>                                                                        \
    void name##write(T pixel, cudaSurfaceObject_t surface, __CU_LIST parameters, __CU_MODE) { \
        unsigned words[4] = {};                                                               \
        if constexpr (__cu_pixel<T>::exists)                                                  \
            __cu_put_pixel(words, pixel);                                                     \
        __cu_move<T, shape, __CU_WRITES>(words, surface, mode, __CU_LIST coordinates);        \
    }

__CU_SURFACE_FUNCTIONS(surf1D, __CU_1D, (int x), (x))
__CU_SURFACE_FUNCTIONS(surf2D, __CU_2D, (int x, int y), (x, y))
__CU_SURFACE_FUNCTIONS(surf3D, __CU_3D, (int x, int y, int z), (x, y, z))
__CU_SURFACE_FUNCTIONS(surf1DLayered, __CU_1D_LAYERED, (int x, int layer), (x, layer))
__CU_SURFACE_FUNCTIONS(surf2DLayered, __CU_2D_LAYERED, (int x, int y, int layer), (x, y, layer))
