"""Branches and loops around barriers in both languages, against the host's compiler."""

import os

import numpy as np
import pytest
from random_flow import (
    PARAMETERS,
    SPELLINGS,
    random_flow,
    results_on_device,
    results_on_host,
)

FIRST_SEED = int(os.environ.get("ANYGPU_TEST_SEED", "1"))
PROGRAMS = int(os.environ.get("ANYGPU_TEST_PROGRAMS", "1"))

HELPERS = """
typedef struct { unsigned low, high; } Pair;
typedef enum { ODD = 1, EVEN } Parity;
HELPER unsigned next(LOCAL unsigned *slots, unsigned x) {
    slots[ITEM] = x; SYNC; x = slots[(ITEM + 1) & 31]; SYNC;
    return x;
}
HELPER unsigned char narrowed(LOCAL unsigned *slots, unsigned x, unsigned a) {
    if (a & 1) { x = next(slots, x); if (x & 2) return x++, x * 7; x += 3; }
    if (x & 4) return x > 99 ? x * 300 : x;
    return x + 1;
}
HELPER Pair halves(LOCAL unsigned *slots, unsigned x) {
    Pair pair = {next(slots, x), x};
    if (x & 1) return pair;
    pair.high = 9;
    return pair;
}
HELPER Parity parity(LOCAL unsigned *slots, unsigned x) {
    if (next(slots, x) & 1) return ODD;
    return EVEN;
}
HELPER bool has_bits(LOCAL unsigned *slots, unsigned x) { return next(slots, x) & 0x300; }
static HELPER __attribute__((noinline)) void put(LOCAL unsigned *slots, unsigned x) { slots[ITEM] = x; }
HELPER void add(GLOBAL unsigned *to, LOCAL unsigned *slots, unsigned x, unsigned a) {
    if (a & 1) return;
    x = next(slots, x);
    if (x & 1) return;
    if (x & 2) *to += x;
}
"""
CHAIN = " else ".join(f"if (a % 293 == {i}) x += {i};" for i in range(290))
BODIES = {
    "results": """x = narrowed(slots, x, a); Pair pair = halves(slots, x);
        x += pair.low * pair.high + parity(slots, x); x += has_bits(slots, x); add(to, slots, x, b);""",
    "dangling": """if (a & 1) if (a & 2) x = next(slots, x); else x += 5;
        if (b & 1) for (int i = 0; i < 2; i++) if (b & 2) SYNC; else x++; else do x = next(slots, x); while (0);""",
    "choice": """int way = 0; if (a & 1) { x = next(slots, x); way = x & 2 ? 1 : 2; }
        if (way == 1) *to = 7; else x += 3;""",
    "labels": """if (a & 1) goto once; if (b & 1) once: x = next(slots, x);
        switch (a >> 1 & 3) case 1 ? 2 : 3: case 0: x = next(slots, x);""",
    "pragmas": """_Pragma("STDC FP_CONTRACT OFF")
        if (a & 1) _Pragma("unroll") for (int i = 0; i < 3; i++) { _Pragma("STDC FP_CONTRACT OFF")
            x = next(slots, x); }""",
    "value": "x += ({ unsigned y = next(slots, x); if (y & 1) y *= 3; y; });",
    "chain": f"{CHAIN} else SYNC; x = next(slots, x);",
    "continues": """for (unsigned i = 0; i < (a & 7); i++) {
            if (i == (b & 3)) continue;
            if (b >> i & 4) { x = next(slots, x); if (x & 8) continue; x += 11; }
            switch (x & 3) { case 0: continue; case 1: break; default: x *= 3; }
            x++;
        }""",
    "returns": """if (a & 1) { *to = 1; return; }
        if (a & 2) { x = next(slots, x); for (unsigned i = 0; i < t; i++) if ((x >> i & 7) == 7) return; }
        if (t > b % 32) { *to = x; return; }
        if (t > 2 && x & 6) x++;""",
    "either": """if (a & 1) x = next(slots, x); else { *to = 3; return; }
        if (t > 16) { *to = x; return; }""",
    "tests": """if (a & 1 && next(slots, x) & 2) *to = 7; else x += 3;
        if (a & 2 || next(slots, x) & 4 && t > 3 || t == 1) *to += 9;
        x = a & 8 ? next(slots, x) : next(slots, x + 1) >> 1; if (x % 7 < 3) *to ^= 5;
        b & 1 ? (void)(next(slots, x) & 1 ? *to += 2 : 0) : (void)0;
        if (a & 4) x++; else if (next(slots, x) & 2) *to += 1; else if (x & 4) return;""",
    "leaves": """switch (a & 3) { case 0: x = next(slots, x); if (x & 1) return; break;
        case 1: x = next(slots, x + 1); if (x & 2) return; }""",
    "cases": """if (b & 1) switch (next(slots, x) & 3) { case 0: *to = 1; break; case 1: return; default: x++; }""",
    "once": "do { if (a & 1) { x = next(slots, x); if (x & 1) break; *to = 1; } *to += 2; } while (0);",
    "attributes": """switch (a & 1) { case 0: x = next(slots, x); __attribute__((fallthrough)); case 1: x++; }
        if (b & 1) { __label__ on; x = next(slots, x); if (a & 2) goto on; x += 5; on: __attribute__((unused)) x++; }""",
    "unmet": """for (unsigned i = 0; i <= (b & 1); i++) { if ((a & 3) < i) return; if (t == 0) *to += 5; }
        SYNC;""",
    "indexed": """struct { unsigned a, b[6]; } own = {1, {1, 1, 1, 1, 1, 1}};
        own.b[t % 6] = x; SYNC; x = own.b[a % 6];""",
    "part_of_own": """struct { unsigned k, m[3]; } q = {a, {1, 2, 3}};
        q.m[x % 3] += x; for (unsigned i = 0; i <= b % 3; i++) SYNC;
        x = q.m[0] + 13 * q.m[1] + 17 * q.m[2];""",
    "member_of_own": """struct { unsigned k; Pair pair; } q = {a, {1, 2}};
        ((unsigned *)&q.pair)[x & 1] += x; for (unsigned i = 0; i <= b % 3; i++) SYNC;
        x = q.pair.low + 13 * q.pair.high;""",
    "static_helper": "put(slots, x + GROUP); SYNC; x = slots[(t + 1) & 31];",
    "flag": """changed = 0; SYNC; if (t == a % 32) changed = 1; SYNC; x += changed;""",
    "guarded": """x = next(slots, x);
        if (t < 20 && x & 2) for (unsigned i = 0; i < (a & 7); i++) x += x >> 3;""",
}


def assert_same(gpu, language, source, names, folder):
    expected = results_on_host(source, names, folder)
    program = gpu.build(SPELLINGS[language] + source, language=language)
    assert all(values.any() for values in expected.values())
    assert not [n for n in names if (results_on_device(gpu, program[n]) != expected[n]).any()]


def test_written(gpu, tmp_path):
    start = "SHARED unsigned slots[32], changed; unsigned t = ITEM, x = t * 77 + 1; GLOBAL unsigned *to = out + GROUP * 32 + t;"
    kernels = [
        f"KERNEL void {name}({PARAMETERS}) {{ {start} {{\n{body}\n}} *to += x; }}\n"
        for name, body in BODIES.items()
    ]
    source = HELPERS + "".join(kernels)
    if gpu.device.backend == "cuda":  # The translation has no local labels.
        source = source.replace("__label__ on;", "")
    assert_same(gpu, "opencl", source, list(BODIES), tmp_path)


OWN_NAMES = {
    "barrier": """HELPER unsigned barrier(unsigned x, unsigned limit) { return x < limit ? x : limit; }
        HELPER unsigned helped(LOCAL unsigned *slots, unsigned x) { return barrier(x & 63, 40); }""",
    "get_local_id": """HELPER void wait(LOCAL unsigned *slots, unsigned get_local_id) {
            slots[get_local_id & 31] = get_local_id; if (get_local_id < 999) SYNC; }
        HELPER unsigned helped(LOCAL unsigned *slots, unsigned x) {
            wait(slots, ITEM); return slots[x & 31]; }""",
}


@pytest.mark.parametrize("name", OWN_NAMES)
def test_a_program_may_use_the_names_that_marks_need(gpu, name, tmp_path):
    kernel = f"""KERNEL void k({PARAMETERS}) {{ SHARED unsigned slots[32];
        out[GROUP * 32 + ITEM] = helped(slots, a + ITEM); }}"""
    if name == "barrier" and "NVIDIA" in gpu.device.name and gpu.device.backend == "opencl":
        pytest.skip("that driver refuses a second function of this name")
    assert_same(gpu, "opencl", OWN_NAMES[name] + kernel, ["k"], tmp_path)


@pytest.mark.parametrize("group", [(1, 4), (1, 1, 4), (1, 2, 2)])
def test_each_item_of_a_narrow_group_runs_once(gpu, group):
    source = """kernel void k(global int *x, int a) {
        local int s[4];
        int t = get_local_id(1) + get_local_id(2) * get_local_size(1), step = 1;
        if (a) { s[t] = t; barrier(CLK_LOCAL_MEM_FENCE); step = s[3]; }
        x[t] += step; }"""
    x = gpu.zeros(4, "i4")
    gpu.build(source, language="opencl").k(x, 0, items=group, group=group)
    assert x.get().tolist() == [1, 1, 1, 1]


def test_a_loop_that_might_never_end_may_come_before_a_barrier(gpu):
    source = """__global__ void k(int *x) {
        for (unsigned j = threadIdx.y; j < 1; j += blockDim.y) if (threadIdx.x < 5) x[threadIdx.x] += 2;
        __syncthreads();
        if (threadIdx.y == 3) x[threadIdx.x]++; }"""
    x = gpu.zeros(8, "i4")
    gpu.build(source, language="cuda").k(x, groups=1, group=(8, 4))
    assert x.get().tolist() == [3] * 5 + [1] * 3


@pytest.mark.parametrize(
    "change", ["add(&p.a)", "add(p.b)", "add(&(p).b[0])", "p.b[i] += 1", "(p.b[i])++", "++p.b[i]"]
)
def test_each_item_has_its_own_struct_argument(gpu, change):
    source = f"""typedef struct {{ int a, b[6]; }} P;
        __attribute__((noinline)) void add(int *x) {{ ++*x; }}
        kernel void k(global int *x, P p, int i) {{ {change}; x[get_global_id(0)] = p.a + p.b[i]; }}"""
    x = gpu.zeros(16, "i4")
    p = np.array((1, [2] * 6), [("a", "i4"), ("b", "i4", 6)])[()]
    gpu.build(source, language="opencl").k(x, p, 0, groups=2, group=8)
    assert x.get().tolist() == [4] * 16


@pytest.mark.parametrize("version", ["1.1", "1.2"])
def test_mended_functions_suit_an_older_language(gpu, version):
    if version == "1.1" and "NVIDIA" in gpu.device.name and gpu.device.backend == "opencl":
        pytest.skip("anygpu's own additions for that driver need OpenCL C 1.2")
    source = "kernel void k(global float *x) { x[0] = sin(x[0]) + abs((int)x[1]); }"
    x = gpu.array([1, -2], "f4")
    gpu.build(source, options={"opencl": [f"-cl-std=CL{version}"]}).k(x, items=1)
    assert np.isclose(x[0], np.sin(1) + 2)


def test_a_pragma_may_open_a_kernel(gpu):
    source = """kernel void k(global float *x) {
        #pragma OPENCL FP_CONTRACT OFF
        x[0] = x[0] * x[0] - x[1]; }"""
    x = gpu.array([1 + 2**-12, 1 + 2**-11], "f4")
    gpu.build(source, language="opencl").k(x, items=1)
    assert x.get()[0] == 0  # Fused, it would be 2**-24.


@pytest.mark.parametrize("seed", range(FIRST_SEED, FIRST_SEED + PROGRAMS))
@pytest.mark.parametrize("has_barriers", [True, False])
@pytest.mark.parametrize("language", SPELLINGS)
def test_generated(gpu, language, has_barriers, seed, tmp_path):
    assert_same(gpu, language, *random_flow(seed, 8, has_barriers), tmp_path)
