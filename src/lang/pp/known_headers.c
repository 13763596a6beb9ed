/* The names of the headers that a whole .cu file includes from outside its own project. */
#include "lang/pp/preprocessor.h"

/* In these lists, a word that ends in * stands for all that start so. */
static const char toolkit[] =
    "cuda_fp* cuda_bf16* cuda_pipeline* cuda_awbarrier* cuda/* nv/* cooperative_groups* mma.h cuComplex.h "
    "math_constants.h curand_kernel.h curand_discrete* curand_globals.h curand_lognormal.h curand_mrg32k3a.h "
    "curand_mtgp32.h curand_mtgp32_kernel.h curand_normal* curand_philox* curand_poisson.h curand_precalc.h curand_uniform.h "
    "cub/block/* cub/warp/* cub/thread/* cub/iterator/* cub/version.cuh cub/config.cuh thrust/version.h";

static const char toolkit_for_host[] =
    "cuda.h cuda_runtime* cuda_profiler_api.h cuda_device_runtime_api.h cuda_occupancy.h cuda_stdint.h "
    "cuda_gl_* cuda_egl_* cuda_vdpau_* cuda_d3d* cuda_texture_types.h cuda_surface_types.h cudaGL* cudaEGL* "
    "cudaD3D* cudaVDPAU* cudaProfiler* cudaTypedefs.h cudart_platform.h crt/* builtin_types.h channel_descriptor.h "
    "common_functions.h device_atomic_functions.h device_double_functions.h device_functions.h "
    "device_launch_parameters.h device_types.h driver_functions.h driver_types.h host_config.h host_defines.h "
    "library_types.h math_functions.h sm_* surface_* texture_* vector_functions.h vector_types.h "
    "cublas* cudnn* cufft* cufile.h cupti* curand* cusolver* cusparse* cutensor* nccl* npp* nvToolsExt* nvtx3/* "
    "nvrtc.h nvml.h nvjpeg.h nvJitLink.h nvvm.h";

static const char c_library[] =
    "assert.h complex.h ctype.h errno.h fenv.h float.h inttypes.h iso646.h limits.h locale.h math.h setjmp.h "
    "signal.h stdalign.h stdarg.h stdatomic.h stdbool.h stddef.h stdint.h stdio.h stdlib.h stdnoreturn.h string.h "
    "tgmath.h threads.h time.h uchar.h wchar.h wctype.h";

static const char cpp_library[] =
    "algorithm any array atomic barrier bit bitset charconv chrono codecvt compare complex concepts "
    "condition_variable coroutine deque exception execution expected filesystem format forward_list fstream "
    "functional future initializer_list iomanip ios iosfwd iostream istream iterator latch limits list locale map "
    "mdspan memory memory_resource mutex new numbers numeric optional ostream print queue random ranges ratio regex "
    "scoped_allocator semaphore set shared_mutex source_location span sstream stack stdexcept stop_token streambuf "
    "string string_view strstream syncstream system_error thread tuple type_traits typeindex typeinfo "
    "unordered_map unordered_set utility valarray variant vector version cxxabi.h bits/* experimental/* ext/* tr1/*";

static const char systems[] =
    "sys/* linux/* asm/* arpa/* net/* netinet/* alloca.h byteswap.h dirent.h dlfcn.h endian.h err.h error.h "
    "execinfo.h fcntl.h features.h fnmatch.h getopt.h glob.h grp.h libgen.h malloc.h memory.h netdb.h poll.h "
    "pthread.h pwd.h regex.h sched.h search.h semaphore.h spawn.h strings.h sysexits.h syslog.h termios.h "
    "unistd.h values.h omp.h mpi.h cpuid.h arm_neon.h intrin.h immintrin.h x86intrin.h mmintrin.h xmmintrin.h "
    "emmintrin.h pmmintrin.h tmmintrin.h smmintrin.h nmmintrin.h windows.h Windows.h conio.h direct.h io.h "
    "process.h tchar.h GL/* GLES* GLUT/* EGL/* OpenGL/* X11/* vulkan/*";

bool is_listed(const char *name, const char *list) {
    for (size_t length; *list; list += length + (list[length] == ' ')) {
        length = strcspn(list, " ");
        bool is_prefix = list[length - 1] == '*';
        if (strncmp(name, list, length - is_prefix) == 0 && (is_prefix || !name[length]))
            return true;
    }
    return false;
}

/* As <cstdio> is C++'s <stdio.h>. */
static bool wraps_c_header(const char *name) {
    char plain[32];
    size_t length = strlen(name);
    if (name[0] != 'c' || length + sizeof ".h" > sizeof plain)
        return false;
    memcpy(plain, name + 1, length - 1);
    memcpy(plain + length - 1, ".h", sizeof ".h");
    return is_listed(plain, c_library);
}

HeaderKind header_kind(const char *name, ag_language language) {
    if (language != AG_LANGUAGE_CUDA_C)
        return is_listed(
                   name,
                   "stdio.h stdlib.h string.h assert.h stdbool.h cstdio cstdlib cstring cassert cstdbool")
                   ? HEADER_HOST
                   : HEADER_UNKNOWN;
    if (is_listed(name, toolkit))
        return HEADER_TOOLKIT;
    if (is_listed(name, "cub/* thrust/*"))
        return HEADER_MIXED;
    bool is_known = is_listed(name, c_library) || wraps_c_header(name) ||
                    is_listed(name, cpp_library) || is_listed(name, systems) ||
                    is_listed(name, toolkit_for_host);
    return is_known ? HEADER_HOST : HEADER_UNKNOWN;
}

/* ---- The macros of headers that are left out ------------------------------------------------ */

/* Those that conditions test, which are mostly versions. */
static const struct {
    const char *headers, *macros;
} libraries[LIBRARY_COUNT] = {
    {"cublas*", "CUBLAS_VER*"},
    {"cudnn*", "CUDNN_VERSION CUDNN_MAJOR CUDNN_MINOR CUDNN_PATCHLEVEL"},
    {"cufft*", "CUFFT_VER*"},
    {"curand*", "CURAND_VER*"},
    {"cusolver*", "CUSOLVER_VER*"},
    {"cusparse*", "CUSPARSE_VER*"},
    {"cutensor*", "CUTENSOR_VERSION CUTENSOR_MAJOR CUTENSOR_MINOR CUTENSOR_PATCH"},
    {"nccl*", "NCCL_VERSION* NCCL_MAJOR NCCL_MINOR NCCL_PATCH"},
    {"npp*", "NPP_VER*"},
    {"nvToolsExt* nvtx3/*", "NVTX_VERSION"},
    {"nvml.h", "NVML_API_VERSION"},
    {"nvjpeg.h", "NVJPEG_VER*"},
    {"thrust/*", "THRUST_VERSION THRUST_MAJOR_VERSION THRUST_MINOR_VERSION"},
    {"mpi.h", "MPI_VERSION MPI_SUBVERSION OPEN_MPI OMPI_* MPICH*"},
    {"*", "__GLIBC* _GLIBCXX_RELEASE _POSIX_VERSION LONG_BIT WORD_BIT SSIZE_MAX"},
};

void note_unread_header(Preprocessor *pp, const char *name) {
    for (size_t i = 0; i < LIBRARY_COUNT; i++)
        if (!pp->unread_headers[i] && is_listed(name, libraries[i].headers))
            pp->unread_headers[i] = name;
}

void warn_if_from_unread_header(Preprocessor *pp, const Token *macro) {
    for (size_t i = 0; i < LIBRARY_COUNT; i++)
        if (pp->unread_headers[i] && is_listed(spelling(macro), libraries[i].macros))
            warn_at(
                pp->unit, macro,
                "%s is taken for undefined, since <%s> is left out; define it if device code depends on it",
                spelling(macro), pp->unread_headers[i]);
}
