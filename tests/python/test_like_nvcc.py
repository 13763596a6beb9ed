"""CUDA C++ that tests/cpp can't hold against the host's compiler: what needs
the toolkit's headers there, and the corners that get a warning on OpenCL."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

import anygpu as ag

TOOLKIT = Path(os.environ.get("CUDA_HOME", "/usr/local/cuda")) / "include"

MEMBERS = {
    "cudaExtent": "width height depth",
    "cudaPos": "x y z",
    "cudaPitchedPtr": "ptr pitch xsize ysize",
    "cudaChannelFormatDesc": "x y z w f",
    "cudaResourceDesc": "resType res res.array.array res.mipmap.mipmap res.linear.devPtr "
    "res.linear.desc res.linear.sizeInBytes res.pitch2D.devPtr res.pitch2D.desc "
    "res.pitch2D.width res.pitch2D.height res.pitch2D.pitchInBytes",
    "cudaTextureDesc": "addressMode filterMode readMode sRGB borderColor normalizedCoords "
    "maxAnisotropy mipmapFilterMode mipmapLevelBias minMipmapLevelClamp maxMipmapLevelClamp "
    "disableTrilinearOptimization seamlessCubemap",
    "dim3": "x y z",
}
ENUMERATORS = {
    "cudaChannelFormatKind": "Signed Unsigned Float None",
    "cudaResourceType": "Array MipmappedArray Linear Pitch2D",
    "cudaAddressMode": "Wrap Clamp Mirror Border",
    "cudaFilterMode": "Point Linear",
    "cudaReadMode": "ElementType NormalizedFloat",
}


def facts():
    for struct, members in MEMBERS.items():
        yield from (f"sizeof({struct})", f"alignof({struct})")
        for member in members.split():
            yield from (f"offsetof({struct}, {member})", f"sizeof((({struct} *)0)->{member})")
    for prefix, names in ENUMERATORS.items():
        yield from (prefix + name for name in names.split())


def test_the_runtimes_structs_are_the_toolkits(gpu, tmp_path):
    if not (TOOLKIT / "crt/host_defines.h").exists():
        pytest.skip("the CUDA Toolkit's headers were not found")
    names = list(facts())
    values = f"unsigned long values[] = {{{', '.join(names)}}};"
    (tmp_path / "host.cpp").write_text(
        f"#include <cstdio>\n#include <texture_types.h>\n{values}\n"
        'int main() { for (auto value : values) printf("%lu ", value); }'
    )
    subprocess.run(["c++", f"-I{TOOLKIT}", "host.cpp", "-o", "host"], cwd=tmp_path, check=True)
    expected = map(int, subprocess.check_output([tmp_path / "host"]).split())
    program = gpu.build(f"__device__ {values} __global__ void k() {{ ++*values; }}")
    seen = program.variable("values").get().tolist()
    assert dict(zip(names, seen, strict=True)) == dict(zip(names, expected, strict=True))


LIBRARIES = """#include <cuda/std/tuple>
#include <cuda/std/type_traits>
#include <cuda/std/utility>
#include <thrust/complex.h>
__global__ void k(char *raw, double *out) {
    auto &[a, b, c] = *(cuda::std::tuple<char, char, int> *)raw;
    static_assert(cuda::std::is_trivially_copyable_v<cuda::std::pair<int, char>>);
    thrust::complex<float> z(a, b);
    out[0] = c, out[1] = (z * 0.1).real(), out[2] = (0.1 - z).real(), out[3] = (z / 10).imag();
    out[4] = (thrust::complex<int>(c, 0) * 2.5).real(), out[5] = thrust::complex<float>(.1f) == 0.1;
}"""

LATE = """struct V { int x; };
__device__ int operator+(V, long) { return 1; }
template <class T> __device__ int sum() { %s v = {}; return v + 1; }
__device__ int operator+(V, int) { return 2; }
__global__ void k(int *o) { *o = sum<%s>(); }"""

# Each test is false to nvcc and g++ in a plain function, and true in a template's.
TRIED = """struct S;
template <class T, class = void> struct Has { static constexpr int value = 0; };
template <class T> struct Has<T, decltype(void(%s))> { static constexpr int value = 1; };
%s __device__ int ask(%s *) { return Has<%s>::value; }
struct S { static const int n = 1; }; __device__ void visit(S *) {}
__global__ void k(int *o) { *o = ask((S *)o); }"""
TESTS = ["sizeof(T)", "T::n", "visit((T *)0)"]

NOEXCEPT = """__device__ int f() noexcept { return 1; }
template <class T> constexpr int kind = 0;
%s
__global__ void k(int *o) { *o = kind<%s> + f(); }"""


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (LATE % ("V", "int"), r":3: .*'operator\+' of line 4, which is declared after"),
        (NOEXCEPT % ("", "decltype(&f)"), ":4: .*noexcept is no part"),
        (NOEXCEPT % ("using F = int() noexcept;", "F"), ":3: .*noexcept is no part"),
        ("__global__ void k(int *o) { *o = reinterpret_cast<int>(.5f); }", ":1: .*CUDA refuses"),
        (LIBRARIES + "std::tuple<int> t;", ":6: .*cuda::std::tuple has that one's layout"),
        *((TRIED % (test, "", "S", "S"), ":4: .*:5, which comes later") for test in TESTS),
    ],
    ids=["late", "decltype", "alias", "cast", "tuples", "size", "member", "overload"],
)
def test_a_corner_that_may_differ_gets_a_warning(gpu, source, words):
    if gpu.device.backend == "cuda":
        pytest.skip("nothing is translated there")
    with pytest.warns(ag.BuildWarning, match=words):
        gpu.build(source)


PACKED = """#pragma pack(%s)
struct Empty {}; struct Wide { int a; char b; };
struct %s { char c; %s char z; };
__global__ void k(int *o) { *o = sizeof(S); }"""


@pytest.mark.parametrize(
    ("parts", "to_gcc", "to_nvcc"),
    [
        (("", "[[gnu::packed]] S : Wide", ""), 12, 10),
        (("", "[[gnu::packed]] S", "int : 0;"), 5, 2),
        (("", "S", "int x : 3 __attribute__((aligned(2)));"), 4, 8),
        (("1", "S", "alignas(8) int x;"), 6, 16),
        (("2", "S", "int : 5;"), 3, 4),
        (("", "[[gnu::packed]] S : Empty", "Wide w; int x : 30, : 4;"), 15, 15),
        (("1", "S : Wide", "int x : 30, : 4;"), 12, 12),
        (("8", "S", "alignas(8) int x;"), 16, 16),
    ],
)
def test_packing_gets_a_warning_where_the_compilers_disagree(gpu, recwarn, parts, to_gcc, to_nvcc):
    if gpu.device.backend == "cuda":
        pytest.skip("nothing is translated there")
    out = gpu.zeros(1, "i4")
    gpu.build(PACKED % parts).k(out, items=1)
    assert out.get()[0] == to_gcc
    assert any(":3: warning: nvcc may pack" in str(w.message) for w in recwarn) == (
        to_gcc != to_nvcc
    )


def test_a_destructor_outside_a_class_is_refused(gpu):
    with pytest.raises(ag.BuildError, match=":1"):
        gpu.build("__global__ void ~k() {}")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("use", ["A b(a)", "A b = a", "A b{a}", "[a] {}()"])
def test_a_copy_constructor_that_takes_a_value_is_refused(gpu, use):
    source = f"""struct A {{ A() = default; __device__ A(const A other) {{}} }};
        __global__ void k() {{ A a; {use}; }}"""
    with pytest.raises(ag.BuildError, match="copy constructor"):
        gpu.build(source)


def test_a_dependent_operand_finds_a_later_overload_with_no_warning(gpu):
    out = gpu.zeros(1, "i4")
    gpu.build(LATE % ("T", "V")).k(out, items=1)
    assert out.get()[0] == 2


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("test", TESTS)
def test_a_templates_body_sees_the_whole_file_with_no_warning(gpu, test):
    out = gpu.zeros(1, "i4")
    gpu.build(TRIED % (test, "template <class U>", "U", "U")).k(out, items=1)
    assert out.get()[0] == 1


def test_cudas_libraries_keep_their_layouts_and_promotions(gpu):
    record = np.array([(3, 7, 500)], np.dtype("i1, i1, i4", align=True))
    out = gpu.zeros(6, "f8")
    gpu.build(LIBRARIES).k(gpu.array(record.view("i1")), out, items=1)
    assert out.get().tolist() == [500, 3 * 0.1, 0.1 - 3, np.float32(7) / np.float32(10), 1250, 0]


POINTING = """__device__ int cells[2] = {7, 8};
__device__ int *first = cells, *both[] = {cells + 1, cells};
__global__ void reads(int *o) { o[0] = ++*first, o[1] = *both[o[1]]; }
__global__ void writes() { both[0] = first; }"""


def test_a_variable_that_starts_as_a_pointer_can_be_read(gpu):
    if gpu.device.backend == "cuda":
        pytest.skip("nothing is translated there")
    with pytest.warns(ag.BuildWarning, match="the host can't reach 'first'"):
        program = gpu.build(POINTING)
    out = gpu.array(np.array([0, 1], "i4"))
    program.reads(out, items=1)
    assert out.get().tolist() == [8, 8]
    with pytest.raises(ag.Error, match=r":4: .*'both' has a pointer in its initialiser"):
        program.writes(items=1)


FORGETFUL = """#include <cuda_fp16.h>
struct A { int x; A() : x(5) {} }; struct B { int x; B(int v) : x(2 * v) {} }; struct C { A a; };
struct Empty { int x; Empty() {} }; struct Plain { int x; Plain() = default; Plain(int v) : x(v) {} };
__constant__ Empty fixed;
__global__ void k(int *o, half *h) { %s; }"""


@pytest.mark.parametrize(
    ("body", "warning"),
    [
        ("A a; *o = a.x", "the constructor of A is for the host only"),
        ("C c[2] = {}; *o = c[1].a.x", "the constructor of A"),
        ("C c; *o = c.a.x", "the constructor of A"),
        ("B b{3}; *o = b.x", "the constructor of B"),
        ("*o = *h * 1e-8f", r"refuses this '\*' as ambiguous; here the float is first converted"),
        ("*o = 0.1 < *h", "refuses this '<' as ambiguous"),
        ("*o *= *h", "the __half is first converted to int"),
    ],
)
def test_what_nvcc_refuses_gets_a_warning_on_opencl(gpu, body, warning):
    if gpu.device.backend == "cuda":
        pytest.skip("nothing is translated there")
    with pytest.warns(ag.BuildWarning, match=":5: .*" + warning):
        gpu.build(FORGETFUL % body)


@pytest.mark.parametrize("variable", ["__constant__ A v[1]", "__device__ A v[2]"])
def test_a_variable_that_needs_the_hosts_constructor_gets_a_warning(gpu, variable):
    with pytest.warns(ag.BuildWarning, match=":4: .*the constructor of A is for the host only"):
        gpu.build(FORGETFUL.replace("__constant__ Empty fixed", variable) % "*o = v->x")


@pytest.mark.filterwarnings("error")
def test_what_nvcc_takes_of_those_gets_none(gpu):
    body = """__shared__ Empty s; Plain p, q{}; A a = *(A *)o;
        s.x = a.x, p.x = fixed.x, *h *= 2.0f, *o = s.x + p.x + q.x + (*h * *h > half(1))"""
    gpu.build(FORGETFUL % body)
