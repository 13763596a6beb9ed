"""Views in launches and algorithms, single records, and what stays NumPy's."""

import pickle
import warnings

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import anygpu as ag

STAR = np.dtype(
    [
        ("name", "U4"),
        ("seen", "M8[D]"),
        ("B-V", "f4"),
        ("at", [("x", "f4"), ("y", "f4")]),
        ("spin", "f4", 2),
        ("mass", "f4"),
    ]
)
STARS = np.array(
    [
        ("Vega", "2001-02-03", 0.5, (1, 2), (3, 4), 2),
        ("Sol", "NaT", 0.25, (5, 6), (7, 8), 1),
        ("Rana", "1999-01-01", 1, (0, 0), (0, 0), 3),
    ],
    STAR,
)
ADD = "kernel void add(global float *to, global const float *x) { to[get_global_id(0)] += x[get_global_id(0)]; }"


@pytest.fixture(scope="module")
def add(gpu):
    return gpu.build(ADD).add


def test_a_kernel_reads_and_writes_views(gpu, add):
    stars, host = gpu.array(STARS), STARS.copy()
    add(stars["at"]["x"][::-1], stars["spin"][:, 1], items=3)
    host["at"]["x"][::-1] += host["spin"][:, 1]
    assert stars.tobytes() == host.tobytes()
    grid = gpu.array([[1, 2], [3, 4]], "f4")
    add(grid.T, gpu.array([10, 20, 30, 40], "f4"), items=4)
    assert grid.tolist() == [[11, 32], [23, 44]]


def test_a_view_beside_its_own_array_keeps_both_writes(gpu):
    kernel = gpu.build(
        "kernel void k(global float *all, global float *even) { all[2] = 1; even[0] = 2; }"
    ).k
    array = gpu.zeros(4, "f4")
    with pytest.warns(ag.UsageWarning, match="overlaps"):
        kernel(array, array[::2], items=1)
    assert array.tolist() == [2, 0, 1, 0]


def test_a_read_only_view_stays_as_it_is(gpu, add):
    one = gpu.ones(1, "f4")
    with pytest.warns(ag.UsageWarning, match="read-only"):
        add(np.broadcast_to(one, 3), np.broadcast_to(one, 3), items=3)
    with pytest.raises(ValueError, match="read-only"):
        ag.fill_uniform(np.broadcast_to(one, 3), seed=1)
    assert one[0] == 1


def test_copies_at_every_launch_draw_one_warning_with_the_cure(gpu, add):
    program = gpu.build(
        "typedef struct { float mass; } Star; kernel void k(global Star *s) { s->mass++; }"
    )
    stars, alike, masses = (
        gpu.array(STARS),
        gpu.zeros(1, program.dtype("Star")),
        gpu.array(STARS)["mass"],
    )
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for _ in range(8):
            program.k(stars, items=1), program.k(alike, items=1), program.k(STARS.copy(), items=1)
            add(masses, alike["mass"], items=1)
    assert [each.category for each in caught] == [ag.SpeedWarning] * 2
    assert "program.dtype" in str(caught[0].message)
    assert "copy()" in str(caught[1].message)
    assert stars[0].tolist() == ("Vega", *STARS[0].tolist()[1:4], pytest.approx([3, 4]), 10)


def test_algorithms_take_views(gpu):
    stars = gpu.array(STARS)
    assert ag.reduce(stars["spin"]) == 22
    ag.map("mass[i] += y[i]", mass=stars["mass"], y=stars["at"]["y"])
    assert stars["mass"].tolist() == [4, 7, 3]
    column = stars["mass"]
    assert ag.sort(column, in_place=True) is column
    assert (stars["mass"].tolist(), stars["name"].tolist()) == ([3, 4, 7], ["Vega", "Sol", "Rana"])
    assert ag.reduce(stars["spin"], axis=0).tolist() == [10, 12]
    assert ag.reduce(stars["mass"], map="x * axis", axis=2) == 28


def test_an_image_copies_to_and_from_views(gpu):
    grid = gpu.array([[1, 2, 3], [4, 5, 6]], "f4")
    gpu.image(grid.T[:2]).to_array(grid[:, 1:])
    assert grid.tolist() == [[1, 1, 4], [4, 2, 5]]


def test_one_record_writes_through(gpu):
    stars = gpu.array(STARS)
    stars[0]["mass"] = 9
    stars[1]["at"]["y"] += 1
    stars[2]["spin"][1] = 5
    stars[2]["spin"] *= 2
    (stars[0]["spin"] + 1)[0] = 99
    assert (stars["mass"][0], stars["at"]["y"][1], stars["spin"].tolist()) == (
        9,
        7,
        [[3, 4], [7, 8], [0, 10]],
    )


@pytest.mark.parametrize(
    "change",
    [
        lambda field: field.fill(7),
        lambda field: field.sort(),
        lambda field: np.put(field, 1, 7),
        lambda field: np.copyto(field, 7),
        lambda field: np.fill_diagonal(field, 7),
        lambda field: field.T[2].fill(7),
        lambda field: field[::-1].T.__setitem__((2, 0), 7),
        lambda field: field.reshape(-1)[1::2].__imul__(2),
        lambda field: field.copy().T.fill(7),
        lambda field: field[:, [0, 1]].fill(7),
    ],
)
def test_one_records_sub_array_changes_as_numpys_does(gpu, change):
    host = np.zeros(2, [("id", "u2"), ("grid", "f4", (2, 3))])
    host["grid"] = np.arange(12, 0, -1).reshape(2, 2, 3)
    records = gpu.array(host)
    change(records[1]["grid"])
    change(host[1]["grid"])
    assert_array_equal(records.get(), host)


def test_a_kernel_writes_one_records_sub_array(gpu, add):
    stars = gpu.array(STARS)
    add(stars[1]["spin"], stars[0]["spin"], items=2)
    assert stars["spin"].tolist() == [[3, 4], [10, 12], [0, 0]]


def test_records_are_seen_as_rows(gpu):
    at = gpu.array(STARS)["at"]
    assert_array_equal(at.view(("f4", 2)).get(), STARS["at"].view(("f4", 2)), strict=True)
    assert gpu.array([1, 2, 3, 4], "f4").view(("f4", 2)).tolist() == [[1, 2], [3, 4]]


def test_an_assignment_drops_first_axes_of_one_element(gpu):
    grid = gpu.zeros((2, 2), "i4")
    grid[0] = [[1, 2]]
    assert grid.tolist() == [[1, 2], [0, 0]]


def test_an_array_with_no_axes_has_no_items(gpu):
    assert list(gpu.array([1, 2])) == [1, 2]
    with pytest.raises(TypeError, match="no axes"):
        list(gpu.array(1))


def test_some_fields_leave_the_others_alone(gpu):
    stars = gpu.array(STARS)
    stars[["B-V", "mass"]][1:] = (6, 7)
    stars[["B-V", "mass"]][[0]] = (8, 9)
    assert stars[["name", "B-V", "mass"]].tolist() == [
        ("Vega", 8, 9),
        ("Sol", 6, 7),
        ("Rana", 6, 7),
    ]


def test_text_and_dates_come_along(gpu):
    stars = gpu.array(STARS)
    assert stars[stars["name"] == "Sol"]["mass"].tolist() == [1]
    assert stars[stars["seen"] < np.datetime64("2000")]["name"].tolist() == ["Rana"]
    with pytest.raises(ag.ArgumentError, match="U4"):
        gpu.build(ADD).add(stars["name"], stars["mass"], items=1)


def test_what_the_device_lacks_is_left_to_numpy(gpu):
    host = np.array([[4.0, 1], [2, 3]])
    array = gpu.array(host)
    for function in (
        np.linalg.inv,
        np.median,
        np.fft.fft,
        np.unique,
        np.add.reduce,
        host.__add__,
        host.__matmul__,
    ):
        found = function(array)
        assert not isinstance(found, ag.Array)
        assert_array_equal(found, function(host))
    np.fill_diagonal(array, 0)
    assert array.tolist() == [[0, 1], [2, 0]]
    assert {array: 1}[array] == 1
    assert (array == None) is False  # noqa: E711


def test_numpy_can_tell_which_views_share_memory(gpu):
    stars = gpu.array(STARS)
    assert np.shares_memory(np.flip(stars)[:1], stars["mass"][2:])
    assert not np.shares_memory(np.flip(stars)[:1], stars["mass"][:2])
    assert not np.shares_memory(stars["mass"], stars["spin"])


def test_new_arrays(gpu):
    like = gpu.empty((2, 1), "f4")
    for found, wanted in [
        (gpu.ones(2, "c8"), np.ones(2, "c8")),
        (gpu.full((2, 2), [1, 2]), np.full((2, 2), [1, 2])),
        (gpu.arange(3), np.arange(3)),
        (np.zeros_like(like), np.zeros((2, 1), "f4")),
        (np.ones_like(like, "u1"), np.ones((2, 1), "u1")),
        (np.full_like(like, 7, shape=3), np.full(3, 7, "f4")),
    ]:
        assert_array_equal(found.get(), wanted, strict=True)
    by_columns = np.zeros_like(like, order="F", shape=(2, 3))
    assert (by_columns.strides, by_columns.tolist()) == ((4, 8), [[0] * 3] * 2)


def test_arrays_print_their_values_and_other_objects_what_they_are(gpu):
    assert (
        repr(gpu.array([1.5, 2], "f4"))
        == f"Array([1.5, 2. ], dtype=float32, device='{gpu.device}')"
    )
    for host in np.arange(6000).reshape(3, 2000), STARS, np.float32(3):
        assert str(gpu.array(host)) == str(host)
    others = (
        gpu.queue,
        gpu.queue.record(),
        gpu.new_graph(),
        gpu.build(ADD),
        gpu.empty_image((2, 2), "f4")[1:],
    )
    assert all(repr(each).startswith("<anygpu.") and " at 0x" not in repr(each) for each in others)


def test_arrays_pickle(gpu, python):
    pair = gpu.array(STARS), gpu.array([1, 2, 3])[::-1]
    stars, numbers = pickle.loads(pickle.dumps(pair))
    assert stars.context is gpu
    assert (stars.tobytes(), numbers.tolist()) == (STARS.tobytes(), [3, 2, 1])
    script = f"import pickle; a, b = pickle.loads({pickle.dumps(pair)!r}); print(b, a.context is b.context, b.context.device)"
    assert python(script) == f"[3 2 1] True {gpu.device}\n"


VIEWS = {
    "moveaxis": lambda a: np.moveaxis(a, 0, -1)[1],
    "rollaxis": lambda a: np.rollaxis(a, 2)[1],
    "split": lambda a: np.split(a, 2)[1],
    "array_split": lambda a: np.array_split(a, [1, 3], axis=2)[1],
    "hsplit": lambda a: np.hsplit(a, [2])[0],
    "flipud": lambda a: np.flipud(a)[0],
    "rot90": lambda a: np.rot90(a[:, 1:, ::2])[0],
    "atleast_3d": lambda a: np.atleast_3d(a[1])[2],
    "einsum": lambda a: np.einsum("ii->i", a.reshape(-1)[4:20].reshape(4, 4)),
    "trim_zeros": lambda a: np.trim_zeros(a.reshape(-1))[:2],
}


@pytest.mark.parametrize("name", VIEWS)
def test_a_write_to_numpys_views_reaches_the_device(gpu, name):
    host = np.arange(24, dtype="f4").reshape(2, 3, 4)
    x = gpu.array(host)
    assert_array_equal(VIEWS[name](x), VIEWS[name](host))
    VIEWS[name](x)[...] = VIEWS[name](host)[...] = -1
    assert_array_equal(x.get(), host)


def test_a_kernels_write_to_numpys_view_reaches_the_device(gpu):
    add = gpu.build(ADD).add
    x, stars, ones = gpu.zeros(2, "f4"), gpu.array(STARS), gpu.ones(2, "f4")
    for _ in range(2):
        add(np.atleast_2d(x), ones, items=2)
        add(stars[1]["spin"], ones, items=2)
    assert x.tolist() == [2, 2]
    assert stars["spin"][1].tolist() == [9, 10]


def test_a_write_that_is_lost_warns(gpu):
    stars, state = gpu.array(STARS), gpu.mirror(mass=1.0)
    for holder in (stars, stars[1:], stars[0], state):
        with pytest.warns(ag.UsageWarning, match=r"assign to \['mass'\]"):
            holder.mass = 3
    with pytest.warns(ag.UsageWarning, match="only a copy on the host"):
        np.atleast_2d(stars["mass"])[0][1] = 7
    assert_array_equal(stars["mass"], STARS["mass"])


def test_assigning_to_flat_repeats_the_values(gpu):
    x = gpu.zeros((2, 3), "i4")
    x.T.flat = [1, 2, 3, 4]
    assert x.get().tolist() == [[1, 3, 1], [2, 4, 2]]
