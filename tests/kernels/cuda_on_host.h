// As much of CUDA as translated OpenCL C uses, for a host C++ compiler. A block's threads are
// threads of the host's, and one block runs at a time. tests/host/emitted.c replaces the inline
// PTX.
// clang-format off
#include <fenv.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define __device__
#define __global__
#define __constant__
#define __forceinline__ inline
#define __launch_bounds__(threads)
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __shared__ static
#define static_assert(...) // NVRTC confirms the layouts.

struct uint3 { unsigned x, y, z; };
struct uint4 { unsigned x, y, z, w; };
struct ulong3 { unsigned long x, y, z; };

static thread_local uint3 threadIdx;
static uint3 blockIdx, blockDim = {1, 1, 1};
static pthread_barrier_t block_barrier;

inline void __syncthreads() { pthread_barrier_wait(&block_barrier); }
inline void __threadfence() { __sync_synchronize(); }
inline void __threadfence_block() { __sync_synchronize(); }

// Buffers are on the heap, above the program's own data.
extern "C" char end;
inline bool __isShared(const void *p) { return p < &end; }
// A thread's own variables are on its stack.
inline bool __isLocal(const void *p) { return labs((const char *)p - (const char *)&p) < 1 << 16; }
inline bool __isGlobal(const void *p) { return !__isShared(p) && !__isLocal(p); }

template <class To, class From> To from_bits(From from) { To to; memcpy(&to, &from, sizeof to); return to; }
inline float __int_as_float(int x) { return from_bits<float>(x); }
inline float __uint_as_float(unsigned x) { return from_bits<float>(x); }
inline double __longlong_as_double(long long x) { return from_bits<double>(x); }

template <class To, class From> To rounded(From x, int mode) {
    volatile From from = x;
    fesetround(mode);
    volatile To to = from;
    fesetround(FE_TONEAREST);
    return to;
}
#define ROUNDED(name, To, From) \
    inline To name##_rz(From x) { return rounded<To>(x, FE_TOWARDZERO); } \
    inline To name##_ru(From x) { return rounded<To>(x, FE_UPWARD); } \
    inline To name##_rd(From x) { return rounded<To>(x, FE_DOWNWARD); }
ROUNDED(__double2float, float, double)
ROUNDED(__ll2float, float, long long)
ROUNDED(__ull2float, float, unsigned long long)
ROUNDED(__ll2double, double, long long)
ROUNDED(__ull2double, double, unsigned long long)

inline unsigned short to_half(double x, const char *mode) {
    int direction = mode[1] == 'z' ? FE_TOWARDZERO : mode[1] == 'p' ? FE_UPWARD : mode[1] == 'm' ? FE_DOWNWARD : FE_TONEAREST;
    return from_bits<unsigned short>(rounded<_Float16>(x, direction));
}

// PTX's instructions for a half, or for the two in a word.
inline unsigned short half_ptx(const char *name, unsigned short a, unsigned short b, unsigned short c = 0) {
    long double x = from_bits<_Float16>(a), y = from_bits<_Float16>(b), z = from_bits<_Float16>(c);
    auto is = [&](const char *start) { return !strncmp(name, start, strlen(start)); };
    return from_bits<unsigned short>(_Float16(is("add.") ? x + y : is("sub.") ? x - y : is("mul.") ? x * y : is("fma.rn.") ? x * y + z
                                              : is("min.") ? fminl(x, y) : is("max.") ? fmaxl(x, y) : NAN));
}
inline unsigned half_ptx(const char *name, unsigned a, unsigned b, unsigned c = 0) {
    auto lane = [&](int shift) { return (unsigned)half_ptx(name, (unsigned short)(a >> shift), (unsigned short)(b >> shift), (unsigned short)(c >> shift)) << shift; };
    return strstr(name, ".f16x2") ? lane(0) | lane(16) : 0;
}
inline int half_setp(const char *test, unsigned short a, unsigned short b) {
    _Float16 x = from_bits<_Float16>(a), y = from_bits<_Float16>(b);
    auto is = [&](const char *name) { return !strcmp(test, name); };
    return is("eq") ? x == y : is("neu") ? x != y : is("lt") ? x < y : is("le") ? x <= y : is("gt") ? x > y : is("ge") && x >= y;
}

inline int __dp4a(int a, int b, int c) { for (int i = 0; i < 32; i += 8) c += (signed char)(a >> i) * (signed char)(b >> i); return c; }
inline unsigned __dp4a(unsigned a, unsigned b, unsigned c) { for (int i = 0; i < 32; i += 8) c += (a >> i & 255) * (b >> i & 255); return c; }
inline int __clz(unsigned x) { return x ? __builtin_clz(x) : 32; }
inline int __clzll(unsigned long long x) { return x ? __builtin_clzll(x) : 64; }
inline int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
inline int __mulhi(int a, int b) { return (long)a * b >> 32; }
inline unsigned __sad(int a, int b, unsigned c) { return labs((long)a - b) + c; }
inline unsigned __umulhi(unsigned a, unsigned b) { return (unsigned long)a * b >> 32; }
inline long long __mul64hi(long long a, long long b) { return (__int128)a * b >> 64; }
inline unsigned long long __umul64hi(unsigned long long a, unsigned long long b) { return (unsigned __int128)a * b >> 64; }

#define BOTH(name, ...) inline double name(double x) { return __VA_ARGS__; } inline float name##f(float x) { return name(x); }
BOTH(rsqrt, 1 / sqrt(x))
BOTH(sinpi, x == floor(x) ? copysign(0, x) : sinl(M_PIl * fmod(x, 2)))
BOTH(cospi, fabs(fmod(x, 1)) == 0.5 ? 0 : cosl(M_PIl * fmod(x, 2)))
inline void sincos(float x, float *sine, float *cosine) { sincosf(x, sine, cosine); }
#define __cosf cosf
#define __sinf sinf
#define __tanf tanf
#define __expf expf
#define __exp10f exp10f
#define __logf logf
#define __log2f log2f
#define __log10f log10f
#define __powf powf
inline float __fdividef(float a, float b) { return a / b; }

#define ATOMIC(name, ...) \
    template <class T, class U> T name(T *p, U given) { \
        T value = given, old = *(volatile T *)p, next; \
        do next = __VA_ARGS__; while (!__atomic_compare_exchange(p, &old, &next, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)); \
        return old; \
    }
ATOMIC(atomicAdd, old + value)
ATOMIC(atomicAnd, old & value)
ATOMIC(atomicOr, old | value)
ATOMIC(atomicXor, old ^ value)
ATOMIC(atomicMin, value < old ? value : old)
ATOMIC(atomicMax, value > old ? value : old)
ATOMIC(atomicExch, value)
template <class T> T atomicCAS(T *p, T expected, T value) { return __sync_val_compare_and_swap(p, expected, value); }

// Runs a kernel of (int *, int) as one group, and prints the first `count` words.
template <class... Grid> void launch(void (*kernel)(int *, int, Grid...), unsigned threads, size_t count) {
    struct Thread { pthread_t id; unsigned x; void (*kernel)(int *, int, Grid...); int *words; } all[32];
    int *words = new int[count + 256]();
    blockDim.x = threads;
    pthread_barrier_init(&block_barrier, nullptr, threads);
    for (unsigned x = 0; x < threads; x++) {
        all[x] = {{}, x, kernel, words};
        pthread_create(&all[x].id, nullptr, [](void *user) -> void * {
            Thread *self = (Thread *)user;
            threadIdx.x = self->x;
            self->kernel(self->words, 1, Grid{1, 1, {}, {}, {}, {1, 1, 1}, {blockDim.x, 1, 1}}...);
            return nullptr;
        }, &all[x]);
    }
    for (unsigned x = 0; x < threads; x++)
        pthread_join(all[x].id, nullptr);
    for (size_t i = 0; i < count; i++)
        printf("%d\n", words[i]);
}
