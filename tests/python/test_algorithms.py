import warnings

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import anygpu as ag

POINT = np.dtype([("x", "f4"), ("y", "f4")])
PARTICLE = np.dtype([("id", "u2"), ("at", POINT), ("alive", "?")])


@pytest.fixture
def host():
    random = np.random.default_rng(1)
    particles = np.zeros(5003, PARTICLE)
    particles["id"] = np.arange(particles.size)
    particles["at"]["x"], particles["at"]["y"] = random.integers(-50, 50, (2, particles.size))
    particles["alive"] = random.random(particles.size) < 0.5
    return particles


def test_map_sees_arrays_numbers_and_records(gpu, host):
    particles = gpu.array(host)
    ag.map(
        "p[i].at.x += a * shift.y + (sizeof a == 4) + n",
        p=particles,
        a=np.float32(2),
        shift=np.array((0, 3), POINT),
        n=10,
    )
    host["at"]["x"] += 17
    assert_array_equal(particles.get(), host)


def test_reductions_follow_numpy(gpu):
    small = np.array([[100, 127], [-3, 120]], "i1")
    array = gpu.array(small)
    assert [ag.reduce(array, op) for op in ("sum", "min", "max", "argmin", "argmax")] == [
        344,
        -3,
        127,
        2,
        1,
    ]
    assert ag.reduce(array, "argmax", map="-x * w", dtype="f4", w=0.5) == 2
    assert ag.reduce(gpu.array([1 + 2j, 3 + 4j], "c8"), initial=1j) == 4 + 7j
    assert ag.reduce(gpu.zeros(0, "f2")) == 0
    out = gpu.empty(1, "f4")
    assert ag.reduce(array, out=out)[0] == 344


def test_records_reduce_to_named_records(gpu, host):
    box = np.dtype([("low", POINT), ("high", POINT)])
    found = ag.reduce(
        gpu.array(host),
        map="(Box){x.at, x.at}",
        dtype=box,
        types={"Box": box},
        initial=((0, 0), (0, 99)),
        combine="(Box){{min(a.low.x, b.low.x), min(a.low.y, b.low.y)}, {max(a.high.x, b.high.x), max(a.high.y, b.high.y)}}",
    )
    assert found.tolist() == ((-50, -50), (49, 99))


def test_scans_of_records_and_of_their_fields(gpu, host):
    points = gpu.array(host["at"])
    assert_array_equal(ag.scan(points, out=points).get()["y"], np.cumsum(host["at"]["y"]))
    starts = ag.scan(gpu.array(host), map="x.alive", dtype="u4", exclusive=True)
    assert_array_equal(starts.get(), np.cumsum(host["alive"]) - host["alive"])


def test_select_and_sort_records(gpu, host):
    queue = gpu.new_queue()
    alive = ag.select(gpu.array(host), "x.alive && x.at.x > least", least=-10, queue=queue)
    wanted = host[host["alive"] & (host["at"]["x"] > -10)]
    assert_array_equal(
        ag.sort(alive, field="at.y", descending=True).get(),
        wanted[np.argsort(-wanted["at"]["y"], kind="stable")],
    )
    assert_array_equal(alive.get(), wanted)
    assert ag.select(alive, "false").shape == (0,)


def test_values_move_with_their_keys(gpu):
    keys, values = gpu.array([3.0, np.nan, -1]), gpu.array([0, 1, 2], "u1")
    assert list(ag.sort(keys, values)[1]) == [2, 0, 1]
    ag.sort(keys, values, in_place=True)
    assert (keys[0], list(values)) == (-1, [2, 0, 1])


@pytest.mark.parametrize(
    ("action", "error", "message"),
    [
        (lambda x: ag.reduce(x, combine="a +\n nonsense"), ag.BuildError, "combine:2"),
        (lambda x: ag.reduce(x, "mean"), ValueError, "not 'mean'"),
        (lambda x: ag.reduce(x, initial=0.5), TypeError, "initial expects int64"),
        (lambda x: ag.reduce(x.get()), TypeError, "anygpu.Array, not ndarray"),
        (lambda x: ag.map("x[i] = y[i]", x=x, y=x.get()), TypeError, "y must be an anygpu.Array"),
        (lambda x: ag.map("", n=1), TypeError, "needs an anygpu.Array"),
        (lambda x: ag.sort(x.reshape(2, 2)), ValueError, "one axis"),
        (lambda x: ag.scan(x, out=x[1:]), ag.Error, "3"),
        (lambda x: ag.sort(x.view(POINT), field="z"), ag.Error, "z"),
    ],
)
def test_bad_input_says_what_is_wrong(gpu, action, error, message):
    with pytest.raises(error, match=message):
        action(gpu.zeros(4, "i4"))


SIGNED = np.array([100, -3, 127, 50, -128], "i1")
UNSIGNED = np.array([1, 200, 3, 0], "u1")
WIDE = np.array([2**24 + 1, 3, -(2**30)], "i4")


@pytest.mark.parametrize(
    ("host", "op", "options", "terms"),
    [
        (
            WIDE,
            "sum",
            {"map": "x * w", "w": np.float32(0.5)},
            lambda x: (x.astype("f4") / 2).astype("f8"),
        ),
        (
            SIGNED,
            "sum",
            {"map": "if (x < 0) return 0; // return\nreturn x / 4.0;"},
            lambda x: x.clip(0) / 4,
        ),
        (SIGNED, "max", {"map": "TERM", "preamble": "#define TERM x * 1000"}, lambda x: x * 1000),
        (SIGNED, "min", {"map": "x * i * 1000"}, lambda x: x * np.arange(5) * 1000),
        (UNSIGNED, "sum", {"map": "x - 100"}, lambda x: x - 100),
        (UNSIGNED > 2, "min", {"map": "x ? 7 : -9"}, lambda x: np.where(x, 7, -9)),
        (WIDE, "argmin", {"map": "x * 4096L"}, lambda x: x * 4096),
    ],
    ids=["float", "statements", "macro", "index", "negative", "bool", "long"],
)
def test_terms_are_not_cut_to_the_inputs_type(gpu, host, op, options, terms):
    assert ag.reduce(gpu.array(host), op, **options) == getattr(np, op)(terms(host.astype("i8")))


def test_a_scans_terms_are_not_cut_either(gpu):
    found = ag.scan(gpu.array(UNSIGNED), map="x - 100").get()
    assert_array_equal(found, np.cumsum(UNSIGNED.astype("i8") - 100), strict=True)


def test_integers_that_come_from_floats_are_not_rounded(gpu):
    host, ids = np.array([0, 2, 0.5, 3], "f4"), np.array([1, 123456789, 2, 5])
    x, terms = gpu.array(host), np.where(host > 1, ids, 0)
    how = {"map": "x > 1 ? id[i] : 0", "id": gpu.array(ids)}
    assert ag.reduce(x, "max", **how).item() == terms.max()
    assert ag.scan(x, **how).tolist() == terms.cumsum().tolist()
    assert ag.reduce(x, "min", map="x > 1 ? i : ULONG_MAX") == 1
    assert ag.reduce(x, map="x > 1", initial=np.array(0.5)) == 2.5
    assert ag.reduce(x, map="(long)(x * 0x1p61f)") == host.sum() * 2.0**61
    count, offsets = ag.reduce(x, map="x > 1"), ag.scan(x, map="x > 1")
    assert (count, offsets.tolist()) == (2, [0, 1, 1, 2])
    assert count.dtype == offsets.dtype == host.dtype


@pytest.mark.parametrize("function", [np.sum, np.prod, np.cumsum])
@pytest.mark.parametrize(
    ("given", "dtype"), [("f8", "i8"), ("f8", "f2"), ("f4", "?"), ("f2", "i4")]
)
def test_only_a_result_is_cut_to_the_dtype_of_out(gpu, function, given, dtype):
    host = np.array([[0.75, 2.5, 2048], [-0.75, 1.5, 1], [1.5, 0.5, 1]], given)
    wanted = function(host, axis=0, out=np.zeros_like(function(host, axis=0), dtype))
    found = function(gpu.array(host), axis=0, out=gpu.zeros(wanted.shape, dtype))
    assert found.tolist() == wanted.tolist()


def test_terms_that_fit_keep_the_usual_dtype(gpu):
    array = gpu.array(UNSIGNED)
    for result, wanted in [
        (ag.scan(array, map="x > 2").get(), np.cumsum(UNSIGNED > 2, dtype="u8")),
        (ag.reduce(array, "max", map="x / 2"), np.uint8(100)),
        (ag.reduce(array[:0], "min", map="x / 2"), np.uint8(255)),
        (ag.reduce(array, map="x + 1", combine="a + b"), (UNSIGNED + 1).sum(dtype="u1")),
        (ag.reduce(array, map="x * 0.5f", dtype="i4"), (UNSIGNED * 0.5).sum(dtype="i4")),
    ]:
        assert_array_equal(result, wanted, strict=True)


def test_fractions_survive_a_combine_or_draw_a_warning(gpu):
    array = gpu.array([3, 4, 12, 1], "i4")
    assert ag.reduce(array, map="x * 0.25f", combine="a + b") == 5
    assert ag.reduce(array, combine="hypot((float)a, (float)b)") == pytest.approx(np.sqrt(170))
    assert ag.reduce(array, map="x * 1000000000L", combine="max(a, b)") == 12e9
    with pytest.warns(ag.UsageWarning, match="converted to int32"):
        assert ag.reduce(array, map="x * 0.5f", combine="a | b") == 1 | 2 | 6 | 0
    with pytest.warns(ag.UsageWarning, match="loses its fraction"):
        assert ag.reduce(array, map="x * 0.5f", out=gpu.empty(1, "i4"))[0] == 9


def test_records_and_complex_numbers_may_give_plain_terms(gpu, host):
    assert ag.reduce(gpu.array(host), map="x.id") == host["id"].sum()
    assert ag.reduce(gpu.array([3 + 4j, 5 + 12j], "c8"), map="length(x)") == 18


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (lambda x: ag.reduce(x, keepdims=True), "'keepdims' has no effect: it is no option"),
        (lambda x: ag.reduce(x, exclusive=True), "'exclusive' has no effect"),
        (lambda x: ag.reduce(x, map="x /* n */", n=1), "'n' has no effect"),
        (lambda x: ag.reduce(x, map="x", x=7), "in `map` that name is the algorithm's own"),
        (lambda x: ag.scan(x, combine="a + b", a=7), "in `combine`"),
        (lambda x: ag.select(x, "x > 0", x=x), "in `where`"),
        (lambda x: ag.map("x[i] = ((int2)(1)).y", x=x, y=2), "'y' has no effect"),
    ],
)
def test_a_keyword_that_nothing_uses_draws_a_warning(gpu, action, message):
    with pytest.warns(ag.UsageWarning, match=message):
        action(gpu.zeros(4, "i4"))


def test_keywords_that_are_used_in_any_way_draw_none(gpu):
    x, out = gpu.array([1, 2], "i4"), gpu.zeros(3, "i4")
    assert (
        ag.reduce(x, map="a * x + MORE", combine="a + b", preamble="#define MORE n", a=2, n=5) == 16
    )
    ag.map("out[i] = 1", sets_the_range=x, out=out)
    assert list(out) == [1, 1, 0]


def test_a_difference_with_the_unsigned_abs_warns(gpu):
    x = gpu.array([-5, 1], "i4")
    with pytest.warns(ag.UsageWarning, match="abs gives an unsigned"):
        ag.reduce(x, "sum", map="abs(x) - 10")
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert ag.reduce(x, "sum", map="(long)abs(x) - 10 + (abs(x - 1) > 9)") == -14


def test_pythons_operators_in_a_snippet_warn(gpu):
    x = gpu.array([2, 9], "i4")
    with pytest.warns(ag.UsageWarning, match="starts a comment"):
        ag.map("x[i] = x[i] // 2", x=x)
    with pytest.warns(ag.UsageWarning, match="a < x && x < b"):
        ag.map("x[i] += 0 < x[i] <= 5", x=x)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        ag.map("x[i] = 0 < x[i] && x[i] < 5 ? x[i] << 2 >> 1 : x[i] < i >> 1 // not 0 < x < 5", x=x)
    assert x.get().tolist() == [6, 0]


def test_a_preambles_macros_reach_only_the_snippets(gpu):
    host = np.arange(1.0, 7)
    words = ["k", "count", "first", "lane", "items", "a", "ratio"]
    preamble = "#define double float\n" + "".join(f"#define {word} 2\n" for word in words)
    found = ag.scan(gpu.array(host), map="x * k + sizeof(double)", preamble=preamble)
    assert_array_equal(found.get(), (host * 2 + 4).cumsum(), strict=True)
    assert ag.reduce(gpu.array(host, "c8"), map="x * x", preamble=preamble) == host @ host
    preamble = "#undef min\n#define min(a, b) ((a) < (b) ? (a) : (b))"
    assert ag.reduce(gpu.array(host), "min", map="min(x, 0.5)", preamble=preamble) == 0.5
    with pytest.raises(ag.BuildError):
        ag.reduce(gpu.array(host), map="x * N", N=np.int32(2), preamble="#define N 3")
    preamble = "#define AT i\n#define F(x) (x * AT)"
    with pytest.warns(ag.UsageWarning, match="no index into the array"):
        ag.reduce(gpu.zeros((2, 2), "f4"), axis=0, map="F(x)", preamble=preamble)


def test_a_pragma_may_open_a_snippet(gpu):
    host = np.array([1 + 2**-12, 1 + 2**-11], "f4")
    x = gpu.array(host)
    ag.map("#pragma OPENCL FP_CONTRACT OFF\nif (!i) x[0] = x[0] * x[0] - x[1]", x=x)
    assert x[0] == host[0] * host[0] - host[1]
