import numpy as np
import pytest
from numpy.testing import assert_array_equal

import anygpu as ag

SCALARS = ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f4", "f8"]
C_NAMES = dict(
    zip(
        SCALARS,
        [
            "signed char",
            "unsigned char",
            "short",
            "unsigned short",
            "int",
            "unsigned",
            "long",
            "unsigned long",
            "float",
            "double",
        ],
        strict=True,
    )
)


def random_dtype(random, depth=0):
    fields = []
    for at in range(random.integers(1, 5)):
        is_nested = depth < 2 and random.random() < 0.3
        element = (
            random_dtype(random, depth + 1)
            if is_nested
            else random.choice(["<", ">"]) + random.choice(SCALARS)
        )
        fields.append(
            (f"f{at}", element, tuple(random.integers(1, 4, random.choice([0, 0, 1, 2]))))
        )
    return np.dtype(fields, align=bool(random.integers(2)))


def leaves(dtype, path=()):
    for name in dtype.names:
        for index in np.ndindex(dtype[name].shape):
            here = (*path, (name, index))
            yield from leaves(dtype[name].base, here) if dtype[name].base.names else [here]


def leaf_of(array, path):
    for name, index in path:
        array = array[name][(slice(None), *index)]
    return array


def spell(path):
    return "".join(f".{name}" + "".join(f"[{i}]" for i in index) for name, index in path)


def declare_shuffled(random, dtype, name):
    """The same fields in another order."""
    before, body = "", ""
    for field in random.permutation(dtype.names):
        base = dtype[field].base
        if base.names:
            before += declare_shuffled(random, base, f"{name}_{field}")
        body += f"{f'{name}_{field}' if base.names else C_NAMES[base.str[1:]]} {field}"
        body += "".join(f"[{n}]" for n in dtype[field].shape) + "; "
    return f"{before}typedef struct {{ {body}}} {name};\n"


@pytest.mark.parametrize("is_generated", [True, False], ids=["generated", "repacked"])
@pytest.mark.parametrize("seed", range(8))
def test_every_field_of_a_random_dtype_round_trips(gpu, build, seed, is_generated):
    random = np.random.default_rng(seed)
    dtype = random_dtype(random)
    paths = list(leaves(dtype))
    host = np.zeros(4, dtype)
    for path in paths:
        leaf_of(host, path)[:] = random.integers(0, 60, 4)
    source = "" if is_generated else declare_shuffled(random, dtype, "R")
    source += (
        "KERNEL void k(GLOBAL R *r, R add) {"
        + "".join(f"r[ITEM]{spell(p)} += add{spell(p)};" for p in paths)
        + "}"
    )
    array = gpu.array(host)
    build(source, types={"R": dtype} if is_generated else {}).k(array[1:], host[0], items=3)
    found = array.get()
    for path in paths:
        assert_array_equal(
            leaf_of(found, path),
            leaf_of(host, path) + leaf_of(host, path)[0] * np.array([0, 1, 1, 1]),
        )


BODY = np.dtype(
    [("id", "u1"), ("pos", "f4", 3), ("z", "c8"), ("name", "S3"), ("kind", "u4"), ("note", "i2")]
)
OWN = """enum Kind { ROCK, GAS }; typedef struct { float2 z; float3 pos; char name[3]; enum Kind kind; unsigned char id; } Body;
KERNEL void k(GLOBAL Body *b) { b[ITEM].pos.z += b[ITEM].z.y + b[ITEM].id + b[ITEM].kind; b[ITEM].name[0] = 'X'; }"""


@pytest.mark.parametrize("types", [{}, {"Body": BODY}], ids=["alone", "listed"])
def test_vectors_text_and_enums_match_and_spare_fields_stay(build, types):
    host = np.array([(1, (2, 3, 4), 5 + 10j, b"abc", 1, 77)] * 2, BODY)
    build(OWN, types=types).k(host[::-1], items=2)
    assert_array_equal(host, np.array([(1, (2, 3, 16), 5 + 10j, b"Xbc", 1, 77)] * 2, BODY))


def test_the_programs_own_dtype_needs_no_repacking(gpu, build):
    program = build(OWN)
    bodies = gpu.zeros(1, program.dtype("Body"))
    for _ in range(2):  # The second launch takes the short cut.
        bodies.set(np.ones(1, bodies.dtype))
        program.k(bodies, items=1)
        assert list(bodies[0]["pos"]) == [1, 1, 4]


def test_one_array_serves_structs_of_several_names(gpu):
    program = gpu.build("""typedef struct { int a, b; } P; typedef struct { int b, a; } Q; typedef struct { int a, b; } R;
        kernel void p(global P *s) { s->a += 1; } kernel void q(global Q *s, global Q *t) { s->a += 10; t->b += 5; }
        kernel void r(global R *s) { s->a += 100; }""")
    array = gpu.zeros(1, [("a", "i4"), ("b", "i4")])
    queue = gpu.new_queue()
    for _ in range(2):
        program.p(array, items=1, queue=queue)
        program.q(array, array, items=1, queue=queue)
        program.r(array, items=1, queue=queue)
    assert array.get(queue=queue).tolist() == [(222, 10)]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ([("a", "i4")], "the kernel has S.b, but the dtype has only a"),
        ([("a", "u4"), ("b", "f4", 2)], "S.a is u32 in the dtype, but i32 in the kernel"),
        ([("a", "i4"), ("b", "f8", 2)], r"S.b is f64\[2\] in the dtype, but f32\[2\]"),
        ([("a", "i4"), ("b", "f4", 3)], r"f32\[3\] in the dtype"),
        ([("a", [("x", "i4")]), ("b", "f4", 2)], "S.a is a record in the dtype"),
    ],
)
def test_a_dtype_that_differs_is_refused(gpu, fields, message):
    source = "typedef struct { int a; float b[2]; } S; kernel void k(global S *s) {} kernel void v(S s) {}"
    program = gpu.build(source)
    for attempt in (
        lambda: program.k(gpu.zeros(1, fields), items=1),
        lambda: program.v(np.zeros((), fields), items=1),
        lambda: gpu.build(source, types={"S": fields}),
    ):
        with pytest.raises(ag.LayoutError, match=message):
            attempt()


def test_a_dict_is_a_struct_and_its_arrays_are_pointers(gpu, build):
    kernel = build("""typedef struct { short n; } Inner; typedef struct { float a; Inner inner[2]; float *x; Inner *more; int *none; } S;
        KERNEL void k(S s) { s.x[ITEM] = s.a * s.inner[1].n + s.more->n + !s.none; }""").k
    x = gpu.zeros(3, "f4")
    value = {
        "a": 0.5,
        "inner": [{"n": 0}, {"n": 8}],
        "x": x[1:],
        "more": gpu.array(np.array([(20,)], [("n", "i2")])),
        "none": None,
    }
    kernel(value, items=2)
    assert list(x) == [0, 25, 25]
    for change, message in [
        ({"b": 1}, "'b' is not one of them"),
        ({"inner": [{}, {}]}, "'n' is missing"),
        ({"inner": [{"n": 0}]}, r"expects Inner\[2\]"),
        (
            {"inner": [{"n": 0}, {"n": 1 << 15}]},
            r"inner\[1\].n expects int16, got 32768, which doesn't fit",
        ),
        ({"a": 1e39}, "doesn't fit"),
        ({"x": np.zeros(2, "f4")}, "needs a mirror"),
        ({"x": gpu.zeros(2, "i4")}, "a buffer of i32"),
        ({"more": gpu.zeros(1, [("pad", "i2"), ("n", "i2")])}, "another layout"),
    ]:
        with pytest.raises(TypeError, match=message):
            kernel(value | change, items=1)


def test_nested_dtypes_take_the_names_that_they_are_given(gpu):
    point = np.dtype([("x", "f4"), ("y", "f4")])
    line = np.dtype([("ends", point, 2)])
    lines = np.zeros(1, line)
    gpu.build(
        "kernel void k(global Line *l) { l->ends[1] = (Point){3, 4}; }",
        types={"Line": line, "Point": point},
    ).k(lines, items=1)
    assert lines["ends"][0, 1].tolist() == (3, 4)
    assert "float y;" in ag.declaration("Point", point)


def test_the_programs_own_dtype_matches_with_an_array_of_3_vectors(build):
    program = build(
        "typedef struct { float3 v[2]; } S; KERNEL void k(GLOBAL S *s) { s->v[1].z = s->v[0].y; }"
    )
    for dtype in program.dtype("S"), [("v", "f4", (2, 3))]:
        host = np.zeros(1, dtype)
        host["v"][0, 0, 1] = 7
        program.k(host, items=1)
        assert host["v"][0, :, :3].tolist() == [[0, 7, 0], [0, 0, 7]]


RUNTIME_STRUCTS = """struct Box { cudaExtent size; dim3 step; };
    __global__ void k(cudaPitchedPtr rows, cudaExtent size, cudaPos at, dim3 step, Box box) {
        int *row = (int *)((char *)rows.ptr + at.y * rows.pitch) + at.x;
        row[0] = 100 * size.width + 10 * size.height + size.depth;
        row[1] = 100 * step.x + 10 * step.y + step.z;
        row[2] = 10 * box.size.height + box.step.z;
    }"""


@pytest.mark.parametrize(
    "box",
    [
        {"size": {"width": 0, "height": 7, "depth": 0}, "step": (0, 0, 8)},
        np.array([((0, 7, 0), (0, 0, 8))], [("size", "u8", 3), ("step", "u4", 3)])[0],
        np.array([0, 7, 0, 0, 8], "u8").view([("size", "V24"), ("step", "V12"), ("gap", "u4")])[0],
    ],
)
def test_the_cuda_runtimes_structs_have_their_fields(gpu, box):
    rows = gpu.zeros((2, 4), "i4")
    gpu.build(RUNTIME_STRUCTS).k(
        {"ptr": rows, "pitch": 16, "xsize": 4, "ysize": 2},
        {"width": 1, "height": 2, "depth": 3},
        {"x": 1, "y": 1, "z": 0},
        (4, 5, 6),
        box,
        items=1,
    )
    assert_array_equal(rows.get(), [[0, 0, 0, 0], [0, 123, 456, 78]])
