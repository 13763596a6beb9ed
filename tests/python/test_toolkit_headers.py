"""What the toolkit's headers promise beyond tests/cpp: their types on the host, fast math, and
idioms on which drivers' compilers differ."""

import warnings

import numpy as np
import pytest

HALVES = """
#include <cublas_v2.h>
__global__ void k(half *h, Item *items, half scale, unsigned short *bits) {
    __nv_bfloat16 *brains = (__nv_bfloat16 *)bits;
    int i = threadIdx.x;
    items[i].weight = h[i] * scale + items[i].weight;
    h[i] = __half(brains[i]);
    brains[i] = __nv_bfloat16(items[i].weight);
}
"""

NAMED_ROUNDING = """
__global__ void k(const float *a, const float *b, float *out) {
    int i = threadIdx.x;
    out[i] = __fdiv_rn(a[i], b[i]);
    out[i + 256] = __fsqrt_rn(a[i]);
    out[i + 512] = __fsub_rn(__fadd_rn(a[i], b[i]), b[i]);
    out[i + 768] = __fadd_rn(__fmul_rn(a[i], b[i]), -a[i]);
}
"""


def warnings_of(gpu, source):
    with warnings.catch_warnings(record=True) as said:
        warnings.simplefilter("always")
        gpu.build(source, language="cuda")
    return "\n".join(str(warning.message) for warning in said)


def test_halves_pass_in_buffers_structs_and_values(gpu):
    item = np.dtype([("id", "i2"), ("weight", "f2")])
    h = np.arange(4, dtype="f2")
    items = np.array([(7, 0.5)] * 4, item)
    brains = (np.array([1, -2, 0.25, 96], "f4").view("u4") >> 16).astype("u2")
    program = gpu.build(HALVES, language="cuda", types={"Item": item})
    program.k(h, items, 1.5, brains, groups=1, group=4)
    assert items.tolist() == [(7, 0.5), (7, 2), (7, 3.5), (7, 5)]
    assert h.tolist() == [1, -2, 0.25, 96]
    assert (brains.astype("u4") << 16).view("f4").tolist() == [0.5, 2, 3.5, 5]


def test_named_rounding_holds_under_fast_math(gpu):
    a, b = np.random.default_rng(1).random((2, 256), "f4") * np.array([[1], [999]], "f4")
    out = np.zeros((4, 256), "f4")
    gpu.build(NAMED_ROUNDING, language="cuda", math="fast").k(a, b, out, groups=1, group=256)
    np.testing.assert_array_equal(out, [a / b, np.sqrt(a), (a + b) - b, a * b - a])


@pytest.mark.parametrize(
    ("test", "expected"),
    [
        ("x[i] == -INFINITY", [1, 0, 0]),
        ("x[i] == -CUDART_INF_F", [1, 0, 0]),
        ("x[i] != x[i]", [0, 1, 0]),
        ("std::isfinite(x[i])", [0, 0, 1]),
    ],
)
def test_fast_math_keeps_infinities_and_nans(gpu, test, expected):
    source = f"""
    #include <cmath>
    #include <math_constants.h>
    __global__ void k(const float *x, int *holds, float *y) {{
        int i = threadIdx.x;
        holds[i] = {test};
        y[i] = expf(x[i]) / 3;
    }}"""
    x, holds, y = np.array([-np.inf, np.nan, 2], "f4"), np.zeros(3, "i4"), np.zeros(3, "f4")
    gpu.build(source, language="cuda", math="fast").k(x, holds, y, groups=1, group=3)
    assert holds.tolist() == expected
    np.testing.assert_allclose(y, np.exp(x) / 3, rtol=1e-3)


def test_fast_math_keeps_the_order_of_sums_and_leaves_doubles_exact(gpu):
    source = """
    __global__ void k(const float *x, const double *d, double *out) {
        int i = threadIdx.x;
        float sum = 1e8f + x[i];
        out[i] = (x[i] + 12582912.0f) - 12582912.0f;
        out[64 + i] = x[i] - (sum - 1e8f);
        out[128 + i] = d[i] / 49;
        out[192 + i] = x[i] / x[0] * 0 == 0;
    }"""
    x, d, out = np.arange(64, dtype="f4") * np.float32(0.7), np.arange(64.0) * 49, np.zeros((4, 64))
    gpu.build(source, language="cuda", math="fast").k(x, d, out, groups=1, group=64)
    large = np.float32(1e8)
    np.testing.assert_array_equal(out, [np.rint(x), x - (large + x - large), d / 49, 0 * x])


@pytest.mark.parametrize("math", ["default", "fast"])
def test_approximations_keep_most_of_a_floats_digits(gpu, math):
    source = """
    __global__ void k(const float *in, float *out) {
        int i = threadIdx.x, n = 0;
        float x = in[i], s, c;
        sincosf(x, &s, &c);
        float all[] = {__expf(x), expf(x), __exp10f(x), __fdividef(3, x), 3 / x, rsqrtf(x), s, c,
                       tanf(x), __powf(x, 1.5f), powf(x, 1.5f), powf(x, 2.0f)};
        for (float y : all) out[64 * n++ + i] = y;
    }"""
    x, out = np.linspace(0.5, 1.2, 64, dtype="f4"), np.zeros((12, 64), "f4")
    gpu.build(source, language="cuda", math=math).k(x, out, groups=1, group=64)
    powers = [np.exp(x), np.exp(x), 10**x, 3 / x, 3 / x, x**-0.5]
    expected = [*powers, np.sin(x), np.cos(x), np.tan(x), x**1.5, x**1.5, x * x]
    np.testing.assert_allclose(out, expected, rtol=4e-6)


def test_floats_saturate_as_they_become_integers(gpu):
    source = """
    __global__ void k(float x, long long *out) {
        float far = 1e10f, low = -INFINITY;
        out[0] = (unsigned)x, out[1] = (unsigned long long)x, out[2] = (long long)(x * x * 1e20f);
        out[3] = (int)far, out[4] = (int)low, out[5] = (unsigned long long)(double)x;
        out[6] = (int)sqrtf(x);
    }"""
    out = np.ones(7, "i8")
    gpu.build(source, language="cuda").k(-3.5, out, groups=1, group=1)
    assert out.tolist() == [0, 0, 2**63 - 1, 2**31 - 1, -(2**31), 0, 0]


def test_small_powers_of_whole_numbers_are_exact(gpu):
    source = """
    __global__ void k(const int *x, const int *n, int *out) {
        int i = threadIdx.x, count = blockDim.x;
        out[i] = powf(x[i], n[i]);
        out[count + i] = pow((double)x[i], n[i]);
    }"""
    pairs = [(2, n) for n in range(23)] + [(x, 2) for x in range(23)] + [(10, 3), (10, 6), (7, 3)]
    x, n = np.array(pairs, "i4").T.copy()
    out = np.zeros((2, len(x)), "i4")
    gpu.build(source, language="cuda").k(x, n, out, groups=1, group=len(x))
    np.testing.assert_array_equal(out, [x**n, x**n])


def test_a_pointer_steps_down_past_a_shared_array(gpu):
    source = """
    __global__ void k(int step, long *out) {
        __shared__ int all[8];
        int count = 0, *p = all + 7;
        for (; p >= all && count < 8; p -= step) *p = count++;
        out[0] = p < all, out[1] = p - all, out[2] = all[step];
    }"""
    out = np.zeros(3, "i8")
    gpu.build(source, language="cuda").k(1, out, groups=1, group=1)
    assert out.tolist() == [1, -1, 6]


def test_members_serve_as_an_array(gpu):
    source = """
    struct Vector {
        float x, y, z;
        __device__ float &operator[](int axis) { return (&x)[axis]; }
    };
    __global__ void k(int axis, float *out) {
        Vector v = {out[0], out[1], out[2]};
        v.y *= 2;
        out[0] = v[axis];
        v[axis + 1] = 7;
        out[1] = v.z;
    }"""
    out = np.array([1, 2, 3], "f4")
    gpu.build(source, language="cuda").k(1, out, groups=1, group=1)
    assert out.tolist() == [4, 7, 3]


@pytest.mark.parametrize(("test", "warns"), [("warp == 0", True), ("blockIdx.x == 0", False)])
def test_barriers_in_both_branches_warn_if_threads_may_part(gpu, test, warns):
    source = f"""
    __device__ void meet() {{ __syncthreads(); }}
    __global__ void k(int *x) {{
        int warp = threadIdx.x / 32;
        if ({test}) {{ meet(); x[1] = x[0]; }} else {{ x[0] = 1; __syncthreads(); }}
    }}"""
    is_said = ":5: warning: if a block's threads take" in warnings_of(gpu, source)
    assert is_said == (warns and gpu.device.backend == "opencl")


@pytest.mark.parametrize(("value", "warns"), [("threadIdx.x / 32", True), ("blockIdx.x", False)])
def test_barriers_in_two_cases_warn_if_threads_may_part(gpu, value, warns):
    source = f"""
    __global__ void k(int *x) {{
        switch ({value}) {{
        case 0: x[0] = 1; __syncthreads(); break;
        default: __syncthreads(); x[1] = x[0];
        }}
    }}"""
    is_said = ":3: warning: if a block's threads take" in warnings_of(gpu, source)
    assert is_said == (warns and gpu.device.backend == "opencl")


@pytest.mark.parametrize(
    ("test", "mask", "warns"),
    [
        ("lane < 16", "0xffffffff", True),
        ("i & 1", "-1", True),
        ("threadIdx.x == 0", "~0u", True),
        ("lane < 16", "__activemask()", False),
        ("i < 32", "~0u", False),
        ("i / 32 % 2", "~0u", False),
        ("threadIdx.y == 0", "~0u", False),
        ("i - lane == 0", "~0u", False),
    ],
)
def test_shuffles_in_both_branches_warn_if_a_whole_warp_must_meet(gpu, test, mask, warns):
    source = f"""
    __device__ int swapped(int x) {{ return __shfl_xor_sync({mask}, x, 1); }}
    __global__ void k(int *x) {{
        int i = blockIdx.x * blockDim.x + threadIdx.x, lane = i % 32;
        if ({test}) x[i] = swapped(x[i]); else x[i] = __shfl_xor_sync({mask}, -x[i], 1);
    }}"""
    is_said = ":5: warning: if a warp's threads take" in warnings_of(gpu, source)
    assert is_said == (warns and gpu.device.backend == "opencl")


def test_any_byte_but_zero_is_true(gpu):
    source = """
    struct Cell { bool is_set; };
    __global__ void k(const bool *flags, int *out) {
        int i = threadIdx.x;
        Cell copy = ((const Cell *)flags)[i];
        out[i] = !flags[i];
        out[4 + i] = flags[i] && flags[3];
        out[8 + i] = !copy.is_set;
        out[12 + i] = !((const volatile bool *)flags)[i];
    }"""
    raw, out = np.array([0, 1, 2, 255], "u1"), np.zeros((4, 4), "i4")
    gpu.build(source, language="cuda").k(raw.view(bool), out, groups=1, group=4)
    np.testing.assert_array_equal(out, [raw == 0, raw != 0, raw == 0, raw == 0])


def test_a_kernel_for_newer_cards_warns_that_it_is_empty(gpu):
    source = """
    __global__ void idle(int *x) {}
    __global__ void newer(int *x) {
    #if __CUDA_ARCH__ >= 700
        *x = 1;
    #endif
    }"""
    said = warnings_of(gpu, source)
    assert ("'newer' does nothing" in said) == (gpu.device.backend == "opencl")
    assert "'idle'" not in said


def test_the_clock_advances(gpu):
    source = """
    __global__ void k(long long *ticks, volatile int *work) {
        ticks[0] = clock64();
        for (int i = 0; i < 100000; i++) *work += i % 2;
        ticks[1] = clock64();
    }"""
    ticks = np.zeros(2, "i8")
    gpu.build(source, language="cuda").k(ticks, np.zeros(1, "i4"), groups=1, group=1)
    assert ticks[1] - ticks[0] > 1000


def test_a_struct_may_hold_the_toolkits_handles(gpu):
    source = """
    #include <cublas_v2.h>
    #include <cufft.h>
    struct Plan { cudaStream_t stream; cudaEvent_t done; cublasHandle_t blas; cufftHandle fft; int n; };
    __global__ void k(const long *words, int *out) { *out = ((const Plan *)words)->n + sizeof(Plan); }"""
    out = np.zeros(1, "i4")
    gpu.build(source, language="cuda").k(np.arange(4, dtype="i8") << 32, out, groups=1, group=1)
    assert out[0] == 3 + 32


def test_printf_gives_the_count_of_its_values(gpu):
    source = '__global__ void k(int *n) { n[0] = printf("%s", ""), n[1] = printf("%s%s", "", ""); }'
    counts = np.zeros(2, "i4")
    gpu.build(source, language="cuda").k(counts, groups=1, group=1)
    assert counts.tolist() == [1, 2]


def test_printf_on_opencl_converts_each_argument_as_its_format_says(python):
    """CUDA's own compiles this too, but reads the later arguments from the wrong places."""
    script = r"""
import anygpu as ag
source = r'__global__ void k(size_t n) { printf("%d %u %.1f %zu %lld\n", n, n, 1.5f, n, -1LL, 9); }'
gpu = ag.Context(backend="opencl")
gpu.build(source, language="cuda").k(2**33 - 1, groups=1, group=1)
gpu.wait()
"""
    assert python(script) == "-1 4294967295 1.5 8589934591 -1\n"


# Each leaves the sum of a warp's 32 numbers in its first element.
IN_STEP = {
    "tree": "for (int d = 16; d; d /= 2) if (lane < d) s[i] += s[i + d];",
    "tree in a while": "int d = 16; while (d) { if (lane < d) s[i] = plus(s[i], s[d + i]); d = d >> 1; }",
    "scan": "for (int d = 1; d < 32; d *= 2) if (lane >= d) s[i] += s[i - d]; __syncwarp(); if (!lane) s[i] = s[i | 31];",
    "butterfly": "__syncwarp(); for (int d = 1; d < 32; d *= 2) { s[i] += s[i ^ d]; __syncwarp(); } if (!lane) s[i] = s[i | 31];",
    "fences": "__threadfence_block(); int sum = 0; if (!lane) for (int n = 0; n < 32; n++) sum += s[i | n]; if (!lane) s[i] = sum;",
    "permutation": "__shared__ int to[64]; to[i] = i ^ 31; s[to[i]] = s[i]; __syncwarp(); if (!lane) for (int n = 1; n < 32; n++) s[i] += s[i | n];",
    "handover": "int own = __shfl_xor_sync(~0u, s[i], 1); x[i] = own; own = 0; if (!lane) for (int n = 0; n < 32; n++) own += x[i | n]; s[i] = own;",
    "tree beside a count": "int n = 2; while (n--) atomicAdd(&s[64 + i], 1); for (int d = 16; d; d /= 2) if (lane < d) s[i] += s[i + d];",
    "global": "volatile int *v = x; STEP(16); STEP(8); STEP(4); STEP(2); STEP(1); s[i] = v[i];",
}


def in_step(body):
    return f"""
    #define STEP(d) v[i] += v[i ^ d]
    __device__ int plus(const int &a, const int &b) {{ return a + b; }}
    __global__ void k(int *x) {{
        __shared__ int s[128];
        int i = threadIdx.x, lane = i % 32;
        if (i >= 64) return;
        s[i] = x[i];
        {body}
        if (!lane) x[i] = s[i];
    }}"""


@pytest.mark.parametrize("name", IN_STEP)
def test_a_warps_threads_run_in_step(gpu, name):
    if gpu.device.backend == "cuda" and name.startswith(("tree", "scan")):
        pytest.skip("NVRTC may unroll the loop and read ahead")
    x = np.arange(64, dtype="i4") ** 2
    sums = x.reshape(2, 32).sum(axis=1)
    gpu.build(in_step(IN_STEP[name]), language="cuda").k(x, groups=1, group=96)
    assert x[::32].tolist() == sums.tolist()


def test_a_thread_that_holds_a_lock_waits_for_no_other(gpu):
    source = """
    __global__ void k(volatile int *v, int *lock) {
        __shared__ int unused;
        int i = threadIdx.x % 64;
        if (i) return;
        while (atomicCAS(lock, 0, 1)) {}
        v[i] += v[i + 1];
        __threadfence_block();
        atomicExch(lock, 0);
    }"""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        program = gpu.build(source, language="cuda")
    warns = any("running in step" in str(warning.message) for warning in caught)
    assert warns or gpu.device.type == "gpu"
    x = np.array([0, 3], "i4")
    program.k(x, np.zeros(1, "i4"), groups=1, group=128)
    assert x[0] == 6


# In each, thread i waits for its turn, and leaves i + 1 in x[i].
WAITS = {
    "ticket": "i = atomicAdd(&next, 1); while (atomicAdd(&turn, 0) != i) {} WORK atomicAdd(&turn, 1);",
    "bit": "for (;;) if (!atomicOr(&turn, 1)) break; i = atomicAdd(&next, 1); WORK atomicAnd(&turn, 0);",
    "helper": "int seen, tries = 0; do seen = peek(&turn), tries++; while (seen != i); WORK atomicAdd(&turn, 1);",
    "neighbour": "while (i && !x[i - 1]) {} x[i] = i ? x[i - 1] + 1 : 1;",
}


@pytest.mark.parametrize("name", WAITS)
def test_a_thread_that_others_wait_for_waits_for_none(gpu, python, name):
    if gpu.device.type != "cpu":
        pytest.skip("only a CPU runs a warp's threads one after the other")
    source = f"""
    #define WORK x[i] = i + 1; __threadfence_block();
    __device__ int peek(volatile int *p) {{ return *p; }}
    __global__ void k(volatile int *x) {{
        __shared__ int next, turn;
        int i = threadIdx.x;
        if (!i) next = turn = 0;
        __syncthreads();
        {WAITS[name]}
    }}"""
    script = f"""
import signal, warnings
import anygpu as ag
warnings.simplefilter("ignore")
gpu = ag.Context("{gpu.device}")
x = gpu.zeros(3, "i4")
kernel = gpu.build({source!r}).k
signal.alarm(60)
kernel(x, groups=1, group=3)
print(x.get())
"""
    assert python(script) == "[1 2 3]\n"


def test_a_barrier_that_the_source_lacks_needs_no_group_size(gpu):
    source = """
    __global__ void k(volatile int *v, int n) {
        for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
            v[i] += v[i + n];
    }"""
    x = np.arange(600, dtype="i4")
    gpu.build(source, language="cuda").k(x, 300, items=128)
    assert x[:300].tolist() == list(range(300, 900, 2))


def test_shared_arrays_may_take_all_of_48_kib(gpu):
    if gpu.device.max_local_bytes < 48 << 10:
        pytest.skip("the device has less")
    source = """
    __global__ void k(int *out) {
        __shared__ int all[12288];
        for (int i = threadIdx.x; i < 12288; i += blockDim.x) all[i] = i;
        __syncthreads();
        out[threadIdx.x] = all[12287 - threadIdx.x];
    }"""
    out = np.zeros(32, "i4")
    gpu.build(source, language="cuda").k(out, groups=1, group=32)
    assert out.tolist() == list(range(12287, 12255, -1))
