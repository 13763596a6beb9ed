/* CUDA C as people write it for nvcc, through the real NVRTC. A static_assert holds each meaning.
 */
#include "support/support.h"

#include <glob.h>

TestSuite(whole_files, .init = open_target, .fini = close_device);

static ag_program program;
static const ag_program_info *info;

/* The kernels that can be had, with a space between each two. */
static const char *kernels_of(const ag_program_desc *desc) {
    Text names = {.arena = &scratch};
    OK(ag_program_build(gpu, desc, &program));
    OK(ag_program_inspect(program, &info));
    for (size_t i = 0; i < info->kernel_count; i++)
        if (!ag_kernel_get(program, info->kernel_names[i], &(ag_kernel){0}))
            text_join(&names, " ", info->kernel_names[i]);
    return text_string(&names);
}

#define FILE_OF(text, ...) AG_PROGRAM(.path = "t.cu", .source = text, __VA_ARGS__)
#define GIVES(text, names)                                                                  \
    cr_assert_str_eq(kernels_of(AG_PROGRAM(.path = "t.cu", .source = (text))), names, "%s", \
                     info->log)
#define K "\n__global__ void k(int *o) "

static void require_toolkit(void) {
    if (try_build(
            AG_PROGRAM(.source =
                           "#if !__has_include(<cub/block/block_reduce.cuh>)\n#error\n#endif" K
                           "{}")))
        cr_skip_test("this NVRTC has no headers beside it");
}

Test(whole_files, see_what_nvcc_gives_unasked) {
    GIVES(
        "#include <iostream>\n#if !defined __linux__ || defined FLT_MAX || defined CUDA_VERSION || CUDART_VERSION < 11000\n#error\n#endif\n"
        "#include <cuda.h>\n#include <cfloat>\n#if CUDA_VERSION != CUDART_VERSION || !defined FLT_MAX\n#error\n#endif\n"
        "static_assert(std::is_same<int64_t, long>::value && sizeof(ushort) == 2 && INT_MAX + UINT32_MAX && M_PI > 3 && sizeof(CUdeviceptr) == 8);" K
        "{ *o = sqrt(*o) + pow(0.5f, 2.0) + std::min<uint>(*o, 1) + DBL_MAX; }",
        "k");
    GIVES(
        "static_assert(__INT_MAX__ == INT_MAX && __FLT_MAX__ > 3e38f && 1 + __DBL_EPSILON__ > 1);" K
        "{}",
        "k");
    GIVES("#define NDEBUG\n#include <cassert>" K "{ assert(undeclared); }", "k");
}

Test(whole_files, may_ask_whether_cudas_words_are_macros) {
    GIVES(
        "#if !defined __global__ || !defined __device__\n#error\n#endif\n__device__ int f() { return 1; }" K
        "{ *o = f(); }",
        "k");
}

Test(whole_files, may_declare_what_nvrtc_lacks) {
    GIVES(
        "typedef unsigned long long uint64_t, ulong; using int32_t = long; const float M_PI = 3.f; constexpr int FLT_MAX = 1;\n"
        "template <class T> __device__ T round(T x) { return x; }\n"
        "namespace std { template <class A, class B> struct is_same { static const int value = 7; }; }\n"
        "static_assert(std::is_same<int, int>::value == 7 && sizeof(int32_t) == 8 && sizeof M_PI == 4);" K
        "{ uint64_t *p = (unsigned long long *)o; *o = round(*o) + FLT_MAX; static_assert(sizeof round(1) == 4); }",
        "k");
    GIVES("#include <stdint.h>\n__global__ void k(uint64_t *o) { atomicAdd(o, 1); }", "k");
    cr_assert_str_eq(
        kernels_of(FILE_OF("using namespace std;" K "{ *o = isnan(sqrt(1.0f * *o)) + max(*o, 1); }",
                           .options = (ag_option[]){{"cuda", "-std=c++14"}, {0}})),
        "k");
}

Test(whole_files, give_a_specialisation_to_the_device_with_its_template) {
    GIVES(
        "template <class T> __device__ auto f(T) { return 'a'; } template <> auto f<float>(float) { return 1.0; } template <> auto f(long) { return 1; }\n"
        "template <class T> void show(T) {} template <> void show(int x) { std::cout << x; }" K
        "{ static_assert(sizeof f(1) == 1 && sizeof f(1.f) == 8 && sizeof f(1L) == 4); }",
        "k");
}

Test(whole_files, lose_no_member_that_looks_like_a_method) {
    GIVES(
        "struct S { int (a); float (b)[2], (c); int (f)(int); }; static_assert(sizeof(S) == 16);" K
        "{ *o = S{1}.a; }",
        "k");
    GIVES("struct S { int a, f(), b; };\n__global__ void sized(int *o) { *o = sizeof(S); }" K "{}",
          "k");
}

Test(whole_files, keep_the_layout_that_the_hosts_constructors_cause) {
    GIVES(
        "struct A { int a; char b; A() {} }; struct B { int a; char b; ~B() {} }; struct P { int a; char b; void show(); };\n"
        "struct C { int a; char b; C() = default; C(int); }; template <class T> struct M { T a; char b; M(std::string); };\n"
        "template <class Base> struct D : Base { char c; }; __constant__ A a;\n"
        "struct E { int a; char b; E &operator=(const E &); }; struct F { int a; char b; void operator=(int); };\n"
        "static_assert(sizeof(D<E>) == 8 && sizeof(D<F>) == 12 && E{1, 2}.b == 2); __device__ void copy(E *e) { e[0] = e[1] = E{}; }\n"
        "static_assert(sizeof(D<A>) == 8 && sizeof(D<B>) == 8 && sizeof(D<C>) == 8 && sizeof(D<M<int>>) == 8 && sizeof(D<P>) == 12);\n"
        "__global__ void k(D<A> d, C c, int *o) { C same = c; *o = d.c + a.b + same.b; copy((E *)o); }",
        "k");
}

Test(whole_files, lend_the_device_what_nvcc_does) {
    GIVES(
        "constexpr int twice(int x) { return 2 * x; } template <class T> [[nodiscard]] constexpr int words() { return sizeof(T) / 4; }\n"
        "struct S { int n; constexpr S(int k) : n(twice(k)) {} __device__ int get() const; static int made; void show() const; virtual void log() { made++; } };\n"
        "int S::get() const { return n; } void S::show() const { std::cout << n; } int S::made = 0;\n"
        "__device__ int later(const int *p); int later(float f) { return rand(); } __global__ void k(int *o, int stale);\n"
        "const int factor = twice(words<double>()); struct Timer { int t; } timer; using namespace cv; using std::vector;" K
        "{ int vector = later(o);\n#pragma unroll factor\nfor (Timer i = {0}; i.t < 8; i.t++) *o += S(vector).get(); } int later(const int *q) { return *q; }",
        "k");
}

Test(whole_files, may_use_gnu_forms) {
    GIVES(
        "constexpr int first(int a, int b) { return a ?: b ?: 9; } constexpr int square(int x) { return ({ int y = x; if (y < 0) { y = -y; } y * y; }); }\n"
        "constexpr int kind(char c) { switch (c) { case 'a' ... 'z': return 1; case -2 ... 2: return 2; } return 0; }\n"
        "static_assert(first(2, 3) == 2 && first(0, 3) == 3 && first(0, 0) == 9 && square(-3) == 9 && kind('q') == 1 && kind(-1) == 2 && !kind('A'));\n"
        "struct P { int a, b; }; static_assert((P){1, 2}.b == 2 && P{.b = 3}.a == 0 && __builtin_offsetof(P, b) == 4);" K
        "{ register __typeof__(*o) n = __builtin_popcount(*o); typeof(unsigned char) c = n; static_assert(sizeof n + sizeof c == 5); *o = (__int128)n >> 70; }",
        "k");
    FAILS(try_build(FILE_OF(K "{ *o = ({ if (*o) return; 1; }); }", .math = AG_MATH_DEFAULT)),
          AG_ERROR_BUILD, "t.cu:2:", "statement expression");
}

Test(whole_files, a_literal_keeps_its_suffix_through_a_macro) {
    GIVES("constexpr size_t operator\"\"_size(const char *, size_t n) { return n; }\n"
          "#define IS(x, n) static_assert(x == n)" K "{ IS(\"abc\"_size, 3); }",
          "k");
}

Test(whole_files, keep_a_nested_class_that_is_defined_outside) {
    GIVES(
        "template <class T> struct A { struct B { enum { N = 1 }; }; }; template <> struct A<int>::B { enum { N = 2 }; };" K
        "{ static_assert(A<int>::B::N == 2); }",
        "k");
}

Test(whole_files, tell_the_layout_of_a_struct_that_only_an_unused_function_has) {
    ag_type type;
    GIVES(
        "typedef struct { char tag; double x; } Item; __device__ int tag_of(Item i) { return i.tag; }" K
        "{}",
        "k");
    OK(ag_program_struct(program, "Item", &type));
    cr_assert_eq(ag_type_size(type), 16);
}

Test(whole_files, have_halves_in_a_described_struct_through_cublas) {
    static const ag_field weight[] = {{"weight", 0, AG_F16}};
    static const ag_struct item = {.struct_size = sizeof item,
                                   .name = "Item",
                                   .size = 2,
                                   .alignment = 2,
                                   .field_count = 1,
                                   .fields = weight};
    require_toolkit();
    cr_assert_str_eq(
        kernels_of(FILE_OF(
            "#include <cublas_v2.h>\n__global__ void k(Item *i, half h) { i->weight += h; }",
            .types = (const ag_type[]){(ag_type)&item, NULL})),
        "k");
}

Test(whole_files, may_have_generic_lambdas) {
    GIVES(
        K
        "{ auto twice = [](const auto &x) { return 2 * x; }; *o = twice(*o); static_assert(sizeof twice(1.0) == 8); }",
        "k");
}

Test(whole_files, define_an_extern_variable_by_its_initialiser) {
    GIVES("extern __device__ int defined = 1;\nextern __device__ int elsewhere;" K
          "{ *o = defined; }",
          "k");
    cr_assert(info->variable_count == 1 && equal(info->variables[0]->name, "defined"));
}

Test(whole_files, may_name_a_variable_like_one_of_our_constants) {
    GIVES(
        K
        "{ const int n = 1, memory_order_relaxed = 7; static_assert(memory_order_relaxed == 7); char memory_scope_device[n]; }",
        "k");
}

/* Their values on CUDA need a GPU. Here each case is a kernel, so that none goes unread. */
Test(whole_files, the_programs_of_the_comparison_with_the_host_build) {
    glob_t files;
    if (glob(SOURCE_FOLDER "/tests/cpp/*.cu", 0, NULL, &files))
        cr_skip_test("the sources are not at " SOURCE_FOLDER);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        const char *text = read_file(files.gl_pathv[i]).data;
        if (!strstr(text, "#include \"see.h\"")) /* It needs the toolkit's headers. */
            continue;
        kernels_of(
            AG_PROGRAM(.path = files.gl_pathv[i], AG_DEFINES("CASE(name)=__global__ void name()")));
        cr_expect(info->kernel_count && !strstr(info->log, "is left out"), "%s", info->log);
    }
    globfree(&files);
}

Test(whole_files, code_that_no_kernel_reaches_stops_nothing) {
    GIVES(
        "__device__ void complain(int e) { printf(\"%s\", cudaGetErrorString(e)); }\n"
        "struct Box { int n;\ntypedef std::string Name;\n__host__ __device__ void save() { fopen(0, 0); }\n__device__ int get() { return n; } };\n"
        "struct Log { std::ofstream file; };\nconst std::string o = \"o\";\n__host__ __device__ bool operator<(Log &a, Log &b) { return a.file < b.file; }\n"
        "static_assert(sizeof(Log) > 8);\nnamespace std { template <> struct hash<Box> {}; }" K
        "{ *o = Box{*o}.get(); }",
        "k");
    cr_assert(starts_with(info->log, "t.cu:9: warning: this static_assert is not checked") &&
                  !strstr(info->log + 10, "t.cu:"),
              "%s", info->log);
    GIVES(
        "namespace lib { template <class T> struct hash; template <> struct hash<std::string> {}; }\n"
        "__device__ int hash(int n) { return n; }" K "{ *o = hash(*o); }",
        "k");
    FAILS(try_build(FILE_OF("static_assert(sizeof(int) == 2, \"too wide\");" K "{}",
                            .math = AG_MATH_DEFAULT)),
          AG_ERROR_BUILD, "t.cu:1: error", "too wide");
}

Test(whole_files, a_class_with_a_member_for_the_host_keeps_its_constants_and_types) {
    ag_type layer;
    GIVES(
        "struct Model { static constexpr int N = 4; enum { M = 5 }; std::vector<int> rows; enum Mode { SLOW, FAST } mode;\n"
        "struct Layer { char tag; float w[N]; }; std::string name; int count; using Real = double;\n"
        "__device__ int operator[](int) { return count; } static __device__ constexpr int twice() { return 2 * N; } };\n"
        "struct Net : Model { static const int K = N + 2; }; template <class T> struct Box { std::list<T> all; using Item = T; };\n"
        "namespace n { struct Far { std::string s; enum { Q = 1 }; __device__ int size() const; }; } using n::Far; __device__ int Far::size() const { return s.size(); }\n"
        "__global__ void far(int *o) { *o = Far::Q; }\n__global__ void whole(int *o) { *o = sizeof(Far); }\n"
        "typedef Model Alias; struct Holder { Model model; };\n"
        "__global__ void sized(int *o) { *o = sizeof(Model); }\n__global__ void aliased(int *o) { *o = sizeof(Alias); }\n"
        "__global__ void derived(Net net) {}\n__global__ void held(Holder *h) { h[1] = h[0]; }\n"
        "template <class T> __global__ void t(T *x) { x[1] = x[0]; } void f() { t<Model><<<1, 1>>>(0); t<Model::Layer><<<1, 1>>>(0); }\n"
        "__global__ void k(Model::Layer *l, Model::Mode) { static_assert(Model::M + Model::FAST + Model::twice() + Net::K + sizeof(Model::Real) + sizeof(Box<char>::Item) == 29); }",
        "far k t<Model::Layer>");
    FAILS(ag_kernel_get(program, "sized", &(ag_kernel){0}), AG_ERROR_BUILD, "t.cu:1:", "vector");
    cr_assert(ag_program_struct(program, "Model", &layer));
}

Test(whole_files, define_a_device_function_in_other_words_than_its_declaration) {
    GIVES(
        "typedef float real; struct S { __device__ S(int); S(); __device__ ~S(); __device__ S operator+(const S &) const;\n"
        "__device__ int f(real, int v[], unsigned int = 2); struct In {}; __device__ operator int() const; __device__ int g(In); int g(std::string); };\n"
        "struct Host { int f(real, int v[], unsigned int); }; int Host::f(real, int v[], unsigned int) { return rand(); }\n"
        "S::S(int) {} S::S() { rand(); } S::~S() {} S S::operator+(S const &) const { return 1; } S::operator int() const { return 1; }\n"
        "int S::f(float, int *, unsigned) { return 1; } int S::g(S::In) { return 1; } int S::g(std::string) { return rand(); }\n"
        "template <class T> struct B { __device__ T get(T); }; template <class V> V B<V>::get(V a) { return a; }\n"
        "__device__ int free_one(real); int free_one(float) { return 1; }" K
        "{ S s(1); *o = s + s; *o += s.f(1, o) + s.g(S::In()) + B<int>().get(1) + free_one(1); }",
        "k");
}

Test(whole_files, may_have_structs_and_kernels_of_one_name_in_several_namespaces) {
    ag_type type;
    GIVES(
        "namespace a { struct P { char x; }; __device__ int n; __global__ void k(P *) {} } struct P { double y; }; __device__ int n;\n"
        "namespace { struct Q { short q; }; __global__ void j(Q *) {} } struct Q { int q; }; using namespace a;\n"
        "__global__ void k(::P *, ::Q *) {}",
        "a::k j k");
    OK(ag_program_struct(program, "P", &type));
    cr_assert_eq(ag_type_size(type), 8);
}

Test(whole_files, warn_where_what_is_left_out_might_change_the_meaning) {
    GIVES(
        "#include <cublas_v2.h>\n#include <cudnn.h>\n#if CUBLAS_VER_MAJOR >= 11 || defined CUDNN_MAJOR || defined CUBLAS_CHECK || NCCL_MAJOR\n#endif\n"
        "struct S { S(const S &); void resize(int); };\n"
        "template <class T> __device__ auto grows(T *s) -> decltype(s->resize(1), 1); __device__ char grows(...);" K
        "{ *o = sizeof grows((S *)o) + std::is_trivially_copyable<S>::value; }",
        "k");
    CONTAINS(info->log,
             "t.cu:3: warning: CUBLAS_VER_MAJOR is taken for undefined, since <cublas_v2.h>",
             "CUDNN_MAJOR", "t.cu:6: warning: 'resize' is declared for the host only",
             "t.cu:7: warning: is_trivially_copyable doesn't see");
    cr_assert(!strstr(info->log, "CUBLAS_CHECK") && !strstr(info->log, "NCCL"), "%s", info->log);
}

/* nvcc refuses the first source, and takes the second. */
Test(whole_files, warn_of_a_constructor_that_only_the_host_has) {
    GIVES("struct A { int x; A() : x(5) {} }; struct B { int x; B(int v) : x(2 * v) {} };" K "{\n"
          "    A a;\n"
          "    B b = {3}; *o = a.x + b.x; }",
          "k");
    CONTAINS(info->warnings, "t.cu:3: warning: the constructor of A is for the host only",
             "t.cu:4: warning: the constructor of B");
    GIVES("struct A { int x; A() { x = 5; } }; struct B { int x; B(int v = 1) : x(2 * v) {} };\n"
          "__constant__ A a;\n"
          "__device__ B b[2];" K "{ *o = a.x + b[1].x; }",
          "k");
    CONTAINS(info->warnings, "t.cu:2: warning: the constructor of A",
             "t.cu:3: warning: the constructor of B");
    GIVES("struct A { int x; A() { x = 5; } };" K "{ extern __shared__ A s[]; *o = s->x; }", "k");
    cr_assert_str_eq(info->warnings, "");
    GIVES("struct A { int x; A() {} A(int v) : x(v) {} }; __constant__ A fixed;"
          "struct B { int x; B() = default; B(int v) : x(v) {} };" K
          "{ __shared__ A s; A a = *(A *)o, *p = &s; B b; *p = a, b.x = s.x + fixed.x, *o = b.x; }",
          "k");
    cr_assert_str_eq(info->warnings, "");
}

Test(whole_files, warn_where_nvrtc_departs_from_nvcc) {
    GIVES("__device__ double y; enum E { A };\n"
          "namespace n { char y[3]; __device__ int size() { return sizeof y; } }\n"
          "struct Base { double x; }; struct __align__(4) Weak : Base {};\n"
          "#pragma pack(2)\n"
          "struct Bits { char a; int b : 30; }; struct Grain { short id; float mass; };\n"
          "#pragma pack()" K "{\n"
          "    Grain g = *(Grain *)o;\n"
          "    __underlying_type(E) e = sizeof \"\\u00e9\";\n"
          "    *o = n::size() + sizeof(Weak) + sizeof(Bits) + g.mass + e; }",
          "k");
    CONTAINS(info->warnings, "t.cu:2: warning: 'y' is declared for the host only",
             "t.cu:3: warning: if this alignment is weaker",
             "t.cu:5: warning: under this #pragma pack, NVRTC may place the bit-fields of Bits",
             "t.cu:8: warning: in a copy of Grain", "t.cu:9: warning: to NVRTC an enum",
             "t.cu:9: warning: NVRTC doesn't encode");
    GIVES("struct __align__(4) Bits { unsigned a : 3; };\n"
          "#pragma pack(2)\nstruct Grain { short id; float mass; char a : 3; };\n#pragma pack()" K
          "{ const Grain &g = *(Grain *)o; *o = g.mass + sizeof(Bits) + (o == NULL); }",
          "k");
    cr_assert_str_eq(info->warnings, "");
}

/* To nvcc these have 16, 16, 4, 4, 8 and 16 bytes, and to NVRTC 6, 3, 5, 3, 7 and 14. */
Test(whole_files, warn_of_packing_that_nvrtc_reads_otherwise) {
    GIVES("#pragma pack(1)\n"
          "struct A { char c; int x __attribute__((aligned(8))); char z; };\n"
          "struct B { char c; int x : 3 __attribute__((aligned(8))); char z; };\n"
          "struct C { char c; unsigned char x : 5, y : 5; char w : 5; char z; };\n"
          "#pragma pack(2)\n"
          "struct D { char c; int : 5; char z; };\n"
          "struct __attribute__((packed)) E { char c; int x : 30, y : 10; char z; };\n"
          "#pragma pack(4)\n"
          "struct __align__(2) F { char c; long x; char z; };\n"
          "#pragma pack()" K "{ *o = 0; }",
          "k");
    CONTAINS(info->warnings, "t.cu:2: warning: with this packing", "t.cu:3: warning: with this",
             "t.cu:4: warning: with this", "t.cu:6: warning: with this",
             "t.cu:7: warning: with this", "t.cu:9: warning: with this");
    GIVES("#pragma pack(1)\n"
          "struct Header { unsigned char a : 4, b : 4, c : 3, : 5; short d : 9, e : 7; };\n"
          "#pragma pack(4)\n"
          "class __align__(8) Open { public: int x; private: char y; };\n"
          "#pragma pack()" K "{ *o = sizeof(Header) + sizeof(Open); }",
          "k");
    cr_assert_str_eq(info->warnings, "");
}

/* To nvcc the comparison is true, and in C++20 it is false. */
Test(whole_files, warn_of_comparisons_that_designators_may_change) {
    const char *source =
        "struct P { int a, b; }; __device__ bool operator==(P, long) { return true; }\n"
        "__device__ bool operator==(int, P) { return false; }" K "{ *o = P{%s} == 1; }";
    GIVES(formatted(source, ".b = 1"), "k");
    CONTAINS(info->warnings, "t.cu:1: warning: designated initialisers make this source C++20");
    kernels_of(FILE_OF(formatted(source, ".b = 1"),
                       .options = (ag_option[]){{"cuda", "--std=c++20"}, {0}}));
    cr_assert_str_empty(info->warnings);
    GIVES(formatted(source, "0, 1"), "k");
    cr_assert_str_empty(info->warnings);
    GIVES("#include <utility>\nstruct P { int a, b; }; bool operator==(P, P);" K
          "{ *o = std::make_pair(P{.b = 1}.b, 2).first; }",
          "k");
    cr_assert_str_empty(info->warnings);
}

/* The numbers are nvcc's and g++'s. */
Test(whole_files, a_weak_alignment_lowers_no_wide_number) {
    GIVES(
        "struct __align__(8) A { long double x; }; struct __align__(8) B { char c; unsigned __int128 x; };\n"
        "struct C { char c; __align__(8) double long x; char d; __align__(8) unsigned __int128 y; };\n"
        "static_assert(alignof(A) == 16 && alignof(B) == 16 && sizeof(B) == 32);\n"
        "static_assert(offsetof(C, x) == 16 && offsetof(C, y) == 48);" K "{}",
        "k");
    cr_assert_str_empty(info->warnings);
}

Test(whole_files, a_struct_with_an_alignment_may_have_a_flexible_member) {
    GIVES(
        "struct __align__(4) List { char n; double items[]; }; static_assert(alignof(List) == 8);" K
        "{ *o = ((List *)o)->items[1]; }",
        "k");
    cr_assert_str_eq(info->warnings, "");
}

/* nvcc finds the call ambiguous, and NVRTC doesn't. */
Test(whole_files, null_stays_an_int_where_a_call_needs_that) {
    GIVES("__device__ int f(int) { return 1; } __device__ int f(void *) { return 2; }" K
          "{ *o = f(NULL); }",
          "k");
    CONTAINS(info->warnings, "t.cu:2: warning: NULL is an int here");
    GIVES("struct H { __device__ void operator=(int) {} __device__ void operator=(char *) {} };"
          "__global__ void k() { H() = NULL; }",
          "k");
    CONTAINS(info->warnings, "t.cu:1: warning: NULL is an int here");
}

Test(whole_files, a_table_of_functions_has_its_name) {
    GIVES("__device__ int f() { return 1; } __device__ int (*table[2][1])() = {f, f};" K
          "{ *o = table[*o][0](); }",
          "k");
    cr_assert(info->variable_count == 1 && equal(info->variables[0]->name, "table"));
}

Test(whole_files, a_bad_kernel_stops_no_other) {
    GIVES("struct Table { std::vector<int> rows; };\n"
          "__device__ int pick(double x) { return 1; }\n"
          "__device__ int pick(float x) { return rand(); }\n"
          "int host_only() { return 1; } __device__ int elsewhere();\n"
          "__global__ void typed(Table t) {}\n"
          "__global__ void overloaded(int *o) { *o = pick(1.0f); }\n"
          "__global__ void hosted(int *o) { *o = host_only(); }\n"
          "__global__ void parent(int *o) { hosted<<<1, 1>>>(o); }\n"
          "__global__ void linked(int *o) { *o = elsewhere(); }\n"
          "__global__ void large(int *o) { __shared__ int s[1 << 20]; s[*o] = 1; *o = s[o[1]]; }\n"
          "__global__ void typo(int *o) { *o = 1 }" K "{}",
          "k");
    static const char *const refusals[][3] = {{"typed", "t.cu:1:", "vector"},
                                              {"overloaded", "t.cu:3:", "rand"},
                                              {"hosted", "t.cu:7:", "for the host only"},
                                              {"parent", "t.cu:8:", "launch"},
                                              {"linked", "t.cu:4:", "doesn't define"},
                                              {"large", "t.cu:10:", "shared"},
                                              {"typo", "t.cu:11:", "\";\""}};
    for (size_t i = 0; i < COUNT_OF(refusals); i++) {
        FAILS(ag_kernel_get(program, refusals[i][0], &(ag_kernel){0}), AG_ERROR_BUILD,
              refusals[i][1], refusals[i][2]);
        cr_assert(!strstr(ag_error_message(), "__AG") && !strstr(ag_error_message(), "__ag"), "%s",
                  ag_error_message());
        CONTAINS(info->log, formatted("warning: the kernel %s is left out: %s", refusals[i][0],
                                      refusals[i][1]));
    }
    GIVES(
        "template <class T> __global__ void j(T *x) { x->y = 1; }\nvoid f() { j<float2><<<1, 1>>>(0); j<int><<<1, 1>>>(0); }",
        "j<float2>");
}

Test(whole_files, an_unknown_macro_hides_no_kernel) {
    GIVES("#include <app/export.h>\nEXPORT(k)" K "{}\ntypedef float &(Domain::*Member)(int);", "k");
}

Test(whole_files, the_first_message_is_the_cause) {
    FAILS(try_build(FILE_OF("const std::string o;\ntypedef Missing Real;\nstruct S { Real r; };" K
                            "{ S s; s.r = 1; }",
                            .math = AG_MATH_DEFAULT)),
          AG_ERROR_BUILD, "Missing");
    cr_assert(starts_with(ag_error_message(), "t.cu:2: error:"), "%s", ag_error_message());
    FAILS(try_build(FILE_OF("struct S { Missing m; };\n__global__ void k(S *s, int *o) {}",
                            .math = AG_MATH_DEFAULT)),
          AG_ERROR_BUILD, "Missing");
    cr_assert(starts_with(ag_error_message(), "t.cu:1: error:"), "%s", ag_error_message());
}

Test(whole_files, get_the_parts_of_the_toolkit_that_they_name) {
    require_toolkit();
    GIVES(
        "#include <cublas_v2.h>\n#include <cufft.h>\n__global__ void k(half *h, __nv_bfloat16 *b, cufftComplex *z) { *h = 1; *b = 2; *z = cuCmulf(*z, *z); }",
        "k");
    GIVES(
        "#include <cub/cub.cuh>\n#include <thrust/sort.h>\n#if CUB_VERSION < 100000 || THRUST_VERSION < 100000\n#error\n#endif" K
        "{ *o = cub::Log2<8>::VALUE; }",
        "k");
    GIVES(
        "#include <cuda/std/tuple>" K
        "{ auto [a, b] = std::make_pair(1, 2); auto [c] = cuda::std::make_tuple(3); *o = a + b + c; }",
        "k");
    GIVES(
        "#include <cub/cub.cuh>\n#include \"thrust/sort.h\"\n#include <thrust/complex.h>\n#include <cuda/std/cstdint>\n"
        "static_assert(std::is_same<cuda::std::int64_t, long>::value && std::is_same<int64_t, long>::value && alignof(thrust::complex<float>) == 8);\n"
        "__global__ void sorts(int *o) { thrust::sort(thrust::seq, o, o + 4); }" K
        "{ using Scan = cub::BlockScan<int, 64, cub::BLOCK_SCAN_RAKING>; __shared__ Scan::TempStorage s; Scan(s).InclusiveScan(*o, *o, thrust::maximum<int>()); *o = thrust::min(*o, 1); }",
        "k");
    CONTAINS(info->log, "t.cu:6: NVRTC can't compile thrust::sort");
}

Test(whole_files, template_kernels_are_built_for_their_instances) {
    const char *source =
        "#define real float\nnamespace n { template <class T, int N = 2> __global__ void k(T *x) { x[N] = 1; } }\n"
        "template <> __global__ void n::k<char, 1>(char *x) {}\nvoid f() { n::k<int><<<1, 1>>>(0); }";
    cr_assert_str_eq(kernels_of(FILE_OF(source, AG_INSTANCES("n::k<real,3>", "n::k< int >"))),
                     "n::k<real,3> n::k< int > n::k<char, 1>");
    OK(ag_kernel_get(program, " n :: k<char,1 > ", &(ag_kernel){0}));
    FAILS(ag_kernel_get(program, "n::k", &(ag_kernel){0}), AG_ERROR_NAME,
          "a template kernel (n::k) needs its instance");
    GIVES("template <int N> __global__ void k() {}", "");
    CONTAINS(info->log, "t.cu:1: warning: the source's kernels (k) are all templates");
}

/* An include guard looks like one of the toolkit's settings. */
Test(whole_files, a_macro_before_a_toolkit_header_draws_no_warning) {
    require_toolkit();
    GIVES("#define _MY_KERNELS_H_\n#include <cuda_fp16.h>" K "{ *o = 1; }", "k");
    cr_assert_str_eq(info->warnings, "");
}
