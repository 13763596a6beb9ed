/* The built-in C++ library, against the host compiler's own: both must pass tests/kernels/std.cu.
 */
#include "lang/pp/preprocessor.h"
#include "support/support.h"

TestSuite(library, .init = enter_folder, .fini = leave_folder);

static const char start[] =
    "#define __host__\n#define __device__\n#define __global__\n#define __CUDACC__ 1\n#define __AG_LONG long\n"
    "static int atomicAdd(int *sum, int n) { return *sum += n; }\n";

static const char end[] =
    "\nint main() { int report[2] = {0, 0};\n"
    "traits(report, 1); limits(report, 1); math(report, 1); utilities(report, 1); arrays(report, 1); complex_numbers(report, 1);\n"
    "__builtin_printf(\"%d checks, line %d\", report[0], report[1]); }\n";

/* What NVRTC has built in, as far as the headers use it. */
static const char nvrtc[] =
    "#define ONE(n) extern \"C\" double n(double); extern \"C\" float n##f(float); inline float n(float x) { return n##f(x); }\n"
    "#define TWO(n) extern \"C\" double n(double, double); extern \"C\" float n##f(float, float); inline float n(float x, float y) { return n##f(x, y); }\n"
    "#define WHOLE(R, n) extern \"C\" R n(double), n##f(float); inline R n(float x) { return n##f(x); }\n"
    "#define TEST(n) inline int n(float x) { return __builtin_##n(x); } inline int n(double x) { return __builtin_##n(x); }\n"
    "#define NAMED(n) void n(void *), n##f(void *);\n"
    "ONE(acos) ONE(acosh) ONE(asin) ONE(asinh) ONE(atan) ONE(atanh) ONE(cbrt) ONE(ceil) ONE(cos) ONE(cosh) ONE(erf) ONE(erfc) ONE(exp)\n"
    "ONE(exp2) ONE(expm1) ONE(fabs) ONE(floor) ONE(lgamma) ONE(log) ONE(log10) ONE(log1p) ONE(log2) ONE(logb) ONE(nearbyint) ONE(rint)\n"
    "ONE(round) ONE(sin) ONE(sinh) ONE(sqrt) ONE(tan) ONE(tanh) ONE(tgamma) ONE(trunc)\n"
    "TWO(atan2) TWO(copysign) TWO(fdim) TWO(fmax) TWO(fmin) TWO(fmod) TWO(hypot) TWO(nextafter) TWO(remainder) TWO(pow)\n"
    "WHOLE(long, lround) WHOLE(long, lrint) WHOLE(long long, llround) WHOLE(long long, llrint) WHOLE(int, ilogb)\n"
    "TEST(isnan) TEST(isinf) TEST(isfinite) TEST(signbit)\n"
    "NAMED(frexp) NAMED(modf) NAMED(remquo) NAMED(scalbn) NAMED(nan) NAMED(labs) NAMED(llabs) NAMED(memcpy) NAMED(memset) NAMED(printf)\n"
    "extern \"C\" double ldexp(double, int), fma(double, double, double); float ldexpf(), fmaf(), fma(float, float, float);\n"
    "float pow(float, int); double pow(double, int);\n"
    "inline int abs(int x) { return x < 0 ? -x : x; } inline long abs(long x) { return x < 0 ? -x : x; }\n"
    "inline float abs(float x) { return fabs(x); } inline double abs(double x) { return fabs(x); }\n"
    "#undef TEST\n#include <initializer_list>\n"
    "#define __is_trivially_destructible __has_trivial_destructor\n"
    "namespace std { template <class T> T &&move(T &x) { return (T &&)x; } template <class T, class U> T &&forward(U &x) { return (T &&)x; } }\n";

static void write_preprocessed(void *user) {
    Unit *unit = user;
    const char *source = embedded_find(test_kernels, "std.cu");
    Tokens tokens = preprocess(unit, "std.cu", source, strlen(source));
    Text text = {.arena = &scratch};
    for (size_t i = 0; i < tokens.count; i++)
        text_printf(&text, "%s%c", spelling(&tokens.items[i]),
                    is(&tokens.items[i], ";") ? '\n' : ' ');
    write_file("ours.cpp", formatted("%s%s%s%s", start, nvrtc, text.data, end));
}

Test(library, agrees_with_the_host_compilers) {
    Unit unit;
    const LangRequest request = {AG_PROGRAM(.headers = test_headers()),
                                 &(Target){AG_LANGUAGE_CUDA_C, &(ag_device_info){0}}};
    unit_init(&unit, &request);
    unit.language = AG_LANGUAGE_CUDA_C;
    cr_assert(unit_try(&unit, write_preprocessed, &unit), "%s", text_string(&unit.message));
    arena_free(&unit.arena);
    write_file("check.h", embedded_find(test_kernels, "check.h"));
    write_file("theirs.cpp", formatted("%s#include <math.h>\n%s%s", start,
                                       embedded_find(test_kernels, "std.cu"), end));
    const char *theirs = SUCCEEDS("c++ -std=c++17 -w theirs.cpp -o theirs && ./theirs").out;
    cr_assert_str_eq(theirs, "42 checks, line 0");
    cr_assert_str_eq(SUCCEEDS("c++ -std=c++17 -w -fno-builtin ours.cpp -o ours && ./ours").out,
                     theirs);
}
