"""The ways in which people spell types and snippets."""

import contextlib
import ctypes
import warnings

import numpy as np
import pytest

import anygpu as ag

XYZ = np.dtype([("x", "f4"), ("y", "f4"), ("z", "f4")])


@pytest.mark.filterwarnings("ignore::anygpu.SpeedWarning")
def test_a_record_of_x_y_and_z_is_a_vector(gpu, build):
    kernel = build("""typedef struct { int id; float3 at; } Body;
        KERNEL void k(GLOBAL float3 *points, GLOBAL Body *bodies, float3 step) {
            points[ITEM].z += step.y + bodies[ITEM].at.y; bodies[ITEM].at.x = points[ITEM].x; }""").k
    points = gpu.array([(1, 2, 3), (4, 5, 6)], XYZ)
    bodies = np.array([(0, (0, 100, 0)), (1, (0, 200, 0))], [("id", "i4"), ("at", XYZ)])
    backwards = np.array((30, 20, 10), [("z", "f4"), ("y", "f4"), ("x", "f4")])[()]
    kernel(points, bodies, backwards, groups=1, group=2)
    kernel(points, bodies, {"x": 0, "y": 1, "z": 0}, groups=1, group=2)
    assert points.tolist() == [(1, 2, 224), (4, 5, 427)]
    assert bodies["at"]["x"].tolist() == [1, 4]
    with pytest.raises(ag.ArgumentError, match="got the fields x, y"):
        kernel(points, bodies, {"x": 0, "y": 1}, groups=1, group=2)
    with pytest.raises(ag.LayoutError, match="z"):
        kernel(np.zeros(3, XYZ.descr[:2]), bodies, (0, 0, 0), groups=1, group=2)


def test_a_complex_number_is_a_complex_class(gpu):
    program = gpu.build("""template <class T> struct complex { T re, im; };
        struct Wave { int id; complex<double> height; };
        struct Point { float x, y; };
        __global__ void k(complex<float> *z, complex<float> by, Wave *w) { z->im += by.im; w->height.im += z->re; }
        __global__ void other(Point *p) {}""")
    z, waves = gpu.array([1 + 2j], "c8"), np.array([(0, 5j)], [("id", "i4"), ("height", "c16")])
    program.k(z, 10j, waves, groups=1, group=1)
    assert (z[0], waves["height"][0]) == (1 + 12j, 6j)
    for kernel, arguments in (program.k, (gpu.zeros(1, "c16"), 0j, waves)), (program.other, (z,)):
        with pytest.raises(ag.ArgumentError):
            kernel(*arguments, groups=1, group=1)


class Settings(ctypes.Structure):
    _fields_ = (("n", ctypes.c_int), ("scale", ctypes.c_double), ("tag", ctypes.c_char * 3))


def test_ctypes_structures_are_records(gpu):
    kernel = gpu.build("""typedef struct { int n; double scale; char tag[3]; } S;
        kernel void k(S s, global S *all, int more) { all[1].scale = s.n * s.scale + s.tag[1] + more; }""").k
    several = (Settings * 2)()
    kernel(Settings(3, 2.5, b"ab"), several, ctypes.c_int(1000), items=1)
    assert several[1].scale == 1105.5
    assert gpu.array(several)["scale"].tolist() == [0, 1105.5]
    listed = gpu.array(list(several))
    assert (listed.dtype, listed["scale"].tolist()) == (np.dtype(Settings), [0, 1105.5])


SETTINGS = """typedef struct { uchar level; bool on; float2 at; short steps[2]; struct { double g; } inner; global double *out; } S;
    kernel void k(S s) { *s.out = s.level + s.on + s.at.y + s.steps[1] + s.inner.g; }"""


def test_a_repeated_launch_checks_a_struct_as_the_first_does(gpu):
    kernel, out = gpu.build(SETTINGS).k, gpu.zeros(1, "f8")
    good = {
        "level": 1,
        "on": True,
        "at": (0, 0.5),
        "steps": [0, -20],
        "inner": {"g": 300},
        "out": out,
    }
    for change, total in [
        ({}, 282.5),
        ({"at": 4j, "on": 0}, 285),
        ({"level": np.int8(2), "steps": np.array([0, 0])}, 303.5),
    ] * 2:
        kernel(good | change, items=1)
        assert out[0] == total
    changes = [
        {"level": 256},
        {"level": 1.0},
        {"on": 2},
        {"at": (0, 1e39)},
        {"at": (np.complex64(1j), 0)},
        {"steps": (1,)},
    ]
    for change in [
        *changes,
        {"inner": {}},
        {"more": 1},
        {"out": gpu.zeros(1, "i8")},
        {"at": b"12345678"},
    ]:
        with pytest.raises(ag.ArgumentError):
            kernel(good | change, items=1)
    with pytest.raises(ag.ArgumentError, match=r"'s'\.out got <anygpu.Image.*image.texture"):
        kernel(good | {"out": gpu.empty_image((1, 1), "f4")}, items=1)


@pytest.mark.parametrize("order", ["<", ">"])
def test_a_repeated_launch_repacks_a_record(gpu, order):
    kernel = gpu.build(
        "typedef struct { char a; double b; } S; kernel void k(S s, global double *o) { *o += s.a * s.b; }"
    ).k
    out = gpu.zeros(1, "f8")
    for record in np.array(
        [(1.5, "x", 2), (10, "y", 3), (100, "z", -1)],
        [("b", f"{order}f8"), ("note", "U1"), ("a", "i1")],
    ):
        kernel(record, out, items=1)
    assert out[0] == -67


def test_snippets_take_cudas_names(gpu):
    x, total = gpu.array([4, 9], "f4"), gpu.zeros(1, "f4")
    preamble = (
        "__device__ float root(float v) { return sqrtf(v); }\nint make_int2(int v) { return 100; }"
    )
    ag.map(
        "x[i] = fmaxf(root(x[i]), 2.5) + make_float2(0, make_int2(1)).y; atomicAdd(total, __popc(7));",
        x=x,
        total=total,
        preamble=preamble,
    )
    assert (x.tolist(), total[0]) == ([102.5, 103], 6)
    with pytest.raises(ag.BuildError, match="preamble:2"):
        ag.map("x[i] = sqrtf(1)", x=x, preamble="\nnonsense")


def test_a_snippet_may_end_with_a_directive(gpu):
    x = gpu.zeros(1, "i4")
    ag.map("x[i] = 1\n#ifdef MORE\n + 1\n#endif\n;", x=x, preamble="#define MORE")
    assert x[0] == 2


def test_columns_may_have_any_name(gpu):
    places = gpu.array([(1, 30, 0.5), (2, 10, 0.25)], [("id", "i4"), ("long", "i4"), ("B-V", "f4")])
    ag.map("p[i].id *= 2", p=places)
    assert ag.search(places[::-1], gpu.array([20], "i4"), field="long")[0] == 1
    assert ag.search(places[::-1], gpu.array([1], "f4"), field="B-V")[0] == 2
    assert places.tolist() == [(2, 30, 0.5), (4, 10, 0.25)]


def test_pythons_numbers_suit_the_arrays_where_a_snippet_needs_it(gpu):
    x = gpu.array([0, 1], "f4")
    for lowest in 0.25, 0.5:
        ag.map("x[i] = max(x[i], lowest)", x=x, lowest=lowest)
    assert x.tolist() == [0.5, 1]
    counts = gpu.array([1, 7], "i4")
    ag.map("n[i] = min(n[i], most)", n=counts, most=5)
    assert counts.tolist() == [1, 5]
    with contextlib.suppress(OverflowError):  # CUDA has a min of an int and a long.
        ag.map("n[i] = min(n[i], most)", n=counts, most=1 << 40)
    assert counts.tolist() == [1, 5]


def test_a_float_that_needs_no_other_type_keeps_its_digits(gpu):
    host = np.array([0, 0.5, 3], "f4")
    x, late, early = gpu.array(host), 1.7e9 + 1.5, 1.7e9
    ag.map("x[i] = max(x[i], low) + fabs(late - early)", x=x, low=1.0, late=late, early=early)
    assert x.tolist() == (np.maximum(host, 1.0) + (late - early)).tolist()


@pytest.mark.parametrize(
    "code",
    [
        "x[i] = min(x[i], most) + i / width",
        "if (width) x[i] = min(x[i], most * 1) + i / width",
        "x[i] = min(x[i], most) + min((long)i / width, 9L)",
    ],
)
def test_an_int_that_needs_no_other_type_stays_whole(gpu, code):
    host = np.linspace(-2, 3, 7, dtype="f4")
    for width in 3, 2:
        x = gpu.array(host)
        ag.map(code, x=x, most=2, width=width)
        assert np.allclose(x.get(), np.minimum(host, 2) + np.arange(7) // width)


@pytest.mark.parametrize("space", [" ", "\t", "\n"])
def test_any_number_but_zero_makes_a_true_bool(gpu, space):
    host = np.array([0, 0.5, 256, 4], "f4")
    x, mask = gpu.array(host), gpu.zeros(4, bool)
    ag.map(f"mask[i]{space}= x[i]", mask=mask, x=x)
    assert mask.get().tobytes() == host.astype(bool).tobytes()
    assert ag.reduce(x[:3], "max", map="x", dtype=bool) == host[:3].any()


def test_inverting_a_bool_in_a_snippet_warns(gpu):
    mask, x = gpu.array([True, False]), gpu.array([1, 2], "i4")
    with pytest.warns(ag.UsageWarning, match="write !mask"):
        ag.select(x, "~mask[i]", mask=mask)
    assert ag.select(x, "~x & 1").tolist() == [2]


def test_a_repeated_map_takes_new_values_and_types(gpu):
    x = gpu.zeros(2, "f8")
    for a, size in (0.1, 8), (0.2, 8), (np.float32(3), 4), (np.float32(4), 4):
        ag.map("x[i] = a + sizeof a", x=x, a=a)
        assert x[1] == a + size
    ag.map("x[i] = a + sizeof a", x=x[::-1][:1], a=1.0)
    assert x.tolist() == [8, 9]


@pytest.mark.parametrize("use", ["S s = {1, 2}", "S all[1] = {{1, 2}}, s = all[0]"])
def test_values_that_would_land_in_generated_padding_warn(build, use):
    spaced = np.dtype({"names": ["a", "b"], "formats": ["i4", "i4"], "offsets": [0, 12]})
    source = "KERNEL void k(GLOBAL int *out) { %s; *out = s.b; }"
    with pytest.warns(ag.BuildWarning, match="padding between its fields"):
        build(source % use, types={"S": spaced})
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        build(source % "S s = {0}; s.b = 2", types={"S": spaced})
        build(source % use, types={"S": np.dtype([("a", "i4"), ("b", "i4")])})
