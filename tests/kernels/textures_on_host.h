// CUDA's texture and surface functions for a host C++ compiler, after cuda_on_host.h. They follow
// "Texture Fetching" in NVIDIA's programming guide, and the PTX manual. What those leave open gives
// a wrong value or ends the process, so that translated code can't rely on it.
// clang-format off

// What a texture or surface object points to here. A C test makes these.
typedef struct HostTexture {
    char *pixels;
    unsigned size[3]; // an array's layers are its last axis
    unsigned row_bytes, channels, channel_bytes;
    unsigned kind; // 'f', 'i' or 'u'
    unsigned reads_normalized, is_linear, has_normalized_coordinates;
    unsigned address_mode; // 'c'lamp, 'b'order, 'w'rap or 'm'irror
} HostTexture;

#ifdef __cplusplus
#include <stdlib.h>
#include <utility>

struct uint2 { unsigned x, y; };
struct int4 { int x, y, z, w; };
struct float4 { float x, y, z, w; };

template <class T> T min(T a, T b) { return a < b ? a : b; }
template <class T> T max(T a, T b) { return a > b ? a : b; }
inline int __float2int_rn(float x) { return x != x ? 0 : fmin(fmax(rint(double(x)), -0x1p31), 0x1p31 - 1); }

#define REQUIRE(condition) ((condition) ? (void)0 : (fprintf(stderr, "not so: %s\n", #condition), abort()))

// `x` counts bytes.
inline char *byte_at(const HostTexture &t, unsigned x, unsigned y, unsigned z) {
    REQUIRE(x < t.size[0] * t.channels * t.channel_bytes && y < t.size[1] && z < t.size[2]);
    return t.pixels + (size_t(z) * t.size[1] + y) * t.row_bytes + x;
}

inline double channel_at(const HostTexture &t, const long (&at)[3], unsigned channel) {
    unsigned word = 0, spare = 32 - 8 * t.channel_bytes;
    memcpy(&word, byte_at(t, (at[0] * t.channels + channel) * t.channel_bytes, at[1], at[2]), t.channel_bytes);
    if (t.kind == 'f')
        return spare ? float(from_bits<_Float16>((unsigned short)word)) : from_bits<float>(word);
    double value = t.kind == 'i' ? double(int(word << spare) >> spare) : word;
    if (!t.reads_normalized)
        return value;
    return fmax(value / (~0u >> (spare + (t.kind == 'i'))), -1);
}

// False in the border.
inline bool address(const HostTexture &t, long &i, long length) {
    long turn = (i % (2 * length) + 2 * length) % (2 * length);
    if (t.address_mode == 'b')
        return i >= 0 && i < length;
    REQUIRE(t.address_mode == 'c' || t.has_normalized_coordinates);
    i = t.address_mode == 'c' ? min(max(i, 0L), length - 1)
        : t.address_mode == 'w' ? turn % length : min(turn, 2 * length - 1 - turn);
    return true;
}

// The first `axes` coordinates are filtered, with weights of 8 bits. The next is a layer.
inline double filtered(const HostTexture &t, int axes, const float (&place)[3], int layer, unsigned channel) {
    double sum = -0.0;
    for (int corner = 0; corner < (t.is_linear ? 1 << axes : 1); corner++) {
        long at[3] = {0, axes == 1 ? layer : 0, axes == 2 ? layer : 0};
        double weight = 1;
        bool is_inside = true;
        for (int i = 0; i < axes; i++) {
            double x = double(place[i]) * (t.has_normalized_coordinates ? t.size[i] : 1) - 0.5 * t.is_linear;
            double fraction = t.is_linear ? rint((x - floor(x)) * 256) / 256 : 0;
            at[i] = long(floor(x)) + (corner >> i & 1);
            weight *= corner >> i & 1 ? fraction : 1 - fraction;
            is_inside &= address(t, at[i], t.size[i]);
        }
        sum += is_inside ? weight * channel_at(t, at, channel) : 0;
    }
    return sum;
}

template <class Texel> Texel fetch(unsigned long long texture, int axes, const float (&place)[3], int layer = 0) {
    const HostTexture &t = *(const HostTexture *)texture;
    using Channel = decltype(Texel::x);
    REQUIRE((Channel(0.5) != 0) == (t.kind == 'f' || t.reads_normalized));
    REQUIRE(!t.is_linear || Channel(0.5) != 0);
    Channel texel[4] = {77, 77, 77, 77};
    for (unsigned channel = 0; channel < t.channels; channel++)
        texel[channel] = filtered(t, axes, place, layer, channel);
    return {texel[0], texel[1], texel[2], texel[3]};
}

template <class T> T tex1Dfetch(unsigned long long t, int x) { return fetch<T>(t, 1, {float(x)}); }
template <class T> T tex1D(unsigned long long t, float x) { return fetch<T>(t, 1, {x}); }
template <class T> T tex2D(unsigned long long t, float x, float y) { return fetch<T>(t, 2, {x, y}); }
template <class T> T tex3D(unsigned long long t, float x, float y, float z) { return fetch<T>(t, 3, {x, y, z}); }
template <class T> T tex1DLayered(unsigned long long t, float x, int layer) { return fetch<T>(t, 1, {x}, layer); }
template <class T> T tex2DLayered(unsigned long long t, float x, float y, int layer) { return fetch<T>(t, 2, {x, y}, layer); }

// Carries out a tex with integer coordinates, which knows no address mode.
template <class T> T tex(const char *instruction, unsigned long long texture, const int (&at)[3]) {
    int axes = strstr(instruction, ".3d") ? 3 : 2;
    REQUIRE(strstr(instruction, axes == 3 ? "{%5, %6, %7, %7}" : "{%5, %6}"));
    REQUIRE(!strstr(instruction, ".f32") == (decltype(T::x)(0.5) == 0));
    for (int i = 0; i < axes; i++)
        REQUIRE(unsigned(at[i]) < ((const HostTexture *)texture)->size[i]);
    return fetch<T>(texture, axes, {float(at[0]), float(at[1]), float(at[2])});
}

inline char *pixel_at(unsigned long long surface, size_t bytes, int x, int y, int z) {
    const HostTexture *t = (const HostTexture *)surface;
    REQUIRE(t && bytes == t->channels * t->channel_bytes && x % bytes == 0);
    return byte_at(*t, x, y, z);
}

template <class T> void surf3Dwrite(T value, unsigned long long s, int x, int y, int z) { memcpy(pixel_at(s, sizeof value, x, y, z), &value, sizeof value); }
template <class T> void surf1Dwrite(T value, unsigned long long s, int x) { surf3Dwrite(value, s, x, 0, 0); }
template <class T> void surf2Dwrite(T value, unsigned long long s, int x, int y) { surf3Dwrite(value, s, x, y, 0); }
template <class T> void surf1DLayeredwrite(T value, unsigned long long s, int x, int layer) { surf3Dwrite(value, s, x, layer, 0); }
template <class T> void surf2DLayeredwrite(T value, unsigned long long s, int x, int y, int layer) { surf3Dwrite(value, s, x, y, layer); }

// Carries out a suld.b whose operands are the words of `raw`, the surface, and `inputs` from %5 on.
inline void suld(const char *instruction, uint4 &raw, unsigned long long surface, const unsigned (&inputs)[3]) {
    unsigned at[4] = {}, count = 0;
    for (const char *operand = strstr(instruction, "[%4,") + 2; (operand = strchr(operand, '%')); operand++)
        at[count++] = inputs[operand[1] - '5'];
    REQUIRE(count == (strstr(instruction, ".1d") ? 1 : strstr(instruction, ".2d") || strstr(instruction, ".a1d") ? 2 : 4));
    size_t bytes = atoi(strrchr(instruction, 'b') + 1) / 8 * (strstr(instruction, ".v4") ? 4 : strstr(instruction, ".v2") ? 2 : 1);
    const char *pixel = strstr(instruction, ".a1d")   ? pixel_at(surface, bytes, at[1], at[0], 0)
                        : strstr(instruction, ".a2d") ? pixel_at(surface, bytes, at[1], at[2], at[0])
                                                      : pixel_at(surface, bytes, at[0], at[1], at[2]);
    memset(&raw, 0xA5, 4); // A register may be wider than what is loaded into it.
    memcpy(&raw, pixel, bytes);
}

// Calls a kernel as cuLaunchKernel takes it: with the address of each argument.
template <class... P, size_t... I> void call(void (*kernel)(P...), void **arguments, std::index_sequence<I...>) { kernel(*(P *)arguments[I]...); }
template <class... P> void call(void (*kernel)(P...), void **arguments) { call(kernel, arguments, std::index_sequence_for<P...>()); }
#endif
