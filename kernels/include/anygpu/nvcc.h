/* What nvcc gives every file unasked, through its own headers and the host compiler's. */
#include <anygpu/gnu_builtins.h>
#include <anygpu/integer_types.h>
#include <assert.h>
#include <limits.h>
#include <math.h>
#include <stddef.h>

#define __NVCC__ 1
#define __GNUC__ 12
#define __GNUG__ 12
#define __GNUC_MINOR__ 2
#define __GNUC_PATCHLEVEL__ 0
#define __linux__ 1
#define __linux 1
#define __gnu_linux__ 1
#define __unix__ 1
#define __unix 1
#define __ELF__ 1
#define __LP64__ 1
#define _LP64 1
#define __CHAR_BIT__ 8
#define __SIZEOF_SHORT__ 2
#define __SIZEOF_INT__ 4
#define __SIZEOF_FLOAT__ 4
#define __SIZEOF_DOUBLE__ 8
#define __SIZEOF_LONG__ 8
#define __SIZEOF_LONG_LONG__ 8
#define __SIZEOF_POINTER__ 8
#define __SIZEOF_SIZE_T__ 8
#define __SHRT_MAX__ 0x7fff
#define __INT_MAX__ 0x7fffffff
#define __LONG_MAX__ 0x7fffffffffffffffL
#define __LONG_LONG_MAX__ 0x7fffffffffffffffLL
#define __FLT_MAX__ 0x1.fffffep127f
#define __FLT_MIN__ 0x1p-126f
#define __FLT_EPSILON__ 0x1p-23f
#define __DBL_MAX__ 0x1.fffffffffffffp1023
#define __DBL_MIN__ 0x1p-1022
#define __DBL_EPSILON__ 0x1p-52
#define __FLT_RADIX__ 2
#define __FLT_MANT_DIG__ 24
#define __DBL_MANT_DIG__ 53
#define __FLT_MAX_EXP__ 128
#define __DBL_MAX_EXP__ 1024
#define __FLT_MIN_EXP__ (-125)
#define __DBL_MIN_EXP__ (-1021)
#define __FLT_DIG__ 6
#define __DBL_DIG__ 15
#define __FLT_HAS_INFINITY__ 1
#define __DBL_HAS_INFINITY__ 1
#define __FLT_HAS_QUIET_NAN__ 1
#define __DBL_HAS_QUIET_NAN__ 1
#define __FLT_EVAL_METHOD__ 0
#define __STDC_IEC_559__ 1
#define __SIZEOF_PTRDIFF_T__ 8
#define __SIZEOF_WCHAR_T__ 4
#define __SCHAR_MAX__ 0x7f
#define __INT32_MAX__ 0x7fffffff
#define __UINT32_MAX__ 0xffffffffU
#define __INT64_MAX__ 0x7fffffffffffffffL
#define __UINT64_MAX__ 0xffffffffffffffffUL
#define __INTPTR_MAX__ __INT64_MAX__
#define __UINTPTR_MAX__ __UINT64_MAX__
#define __PTRDIFF_MAX__ __INT64_MAX__
#define __SIZE_MAX__ __UINT64_MAX__
#define __LONG_LONG_WIDTH__ 64
#define __SIZE_WIDTH__ 64
#define __INT_WIDTH__ 32
#define __LONG_WIDTH__ 64
#define __WORDSIZE 64
#define __SIZE_TYPE__ unsigned long
#define __PTRDIFF_TYPE__ long
#define __ORDER_LITTLE_ENDIAN__ 1234
#define __ORDER_BIG_ENDIAN__ 4321
#define __BYTE_ORDER__ __ORDER_LITTLE_ENDIAN__
#define __LITTLE_ENDIAN 1234
#define __BIG_ENDIAN 4321
#define __BYTE_ORDER __LITTLE_ENDIAN
#define __FLOAT_WORD_ORDER__ __BYTE_ORDER__
/* There is no BIG_ENDIAN, since a source for NVRTC may take its being defined for the answer. */
#define LITTLE_ENDIAN __LITTLE_ENDIAN
#define BYTE_ORDER __BYTE_ORDER

/* These are macros under nvcc, and a source may define away those that it finds missing. Here they
 * stay the words that the front end knows. */
#define __host__ __host__
#define __device__ __device__
#define __global__ __global__
#define __shared__ __shared__
#define __constant__ __constant__
#define __forceinline__ __forceinline__
#define __align__ __align__
#define __builtin_align__ __builtin_align__
#define __launch_bounds__ __launch_bounds__
#define __grid_constant__ __grid_constant__

/* The host reaches every variable through ag_program_variable, so these need no shared pages. */
#define __managed__ __device__

#define __const__ const
#define __signed__ signed

#define EOF (-1)
#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1
#define RAND_MAX 2147483647

typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;
typedef unsigned char u_char;
typedef unsigned short u_short;
typedef unsigned int u_int;
typedef unsigned long u_long;
typedef unsigned char u_int8_t;
typedef unsigned short u_int16_t;
typedef unsigned int u_int32_t;
typedef unsigned long u_int64_t;
typedef long ssize_t;
typedef long off_t;
typedef long time_t;
typedef float float_t;
typedef double double_t;

/* With the size that it has on x86-64. */
typedef struct {
    alignas(16) long long __words[4];
} max_align_t;

#ifdef __ANYGPU_CUDA_ON_OPENCL__
#include <anygpu/nvrtc.h>
#endif
