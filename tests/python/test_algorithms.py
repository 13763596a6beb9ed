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
