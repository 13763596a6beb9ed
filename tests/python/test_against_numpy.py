"""Array against NumPy, on inputs that Hypothesis draws.

A kernel depends on a function and its dtypes but on no shape, and each costs a compile. So the tests
name those, and Hypothesis draws shapes, views and values. ANYGPU_TEST_DTYPES=all has every pair."""

import operator
import os

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import anygpu as ag
from anygpu._formulas import EXPRESSIONS

hypothesis = pytest.importorskip("hypothesis")
st = pytest.importorskip("hypothesis.strategies")
npst = pytest.importorskip("hypothesis.extra.numpy")

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

SEED = int(os.environ.get("ANYGPU_TEST_SEED", "1"))
IS_FULL = os.environ.get("ANYGPU_TEST_DTYPES") == "all"
NUMBERS = ["?", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8", "c8", "c16"]
POINT = np.dtype([("x", "f4"), ("y", "f4")])
BODY = np.dtype(
    [("id", "u1"), ("at", POINT), ("spin", "f4", (2, 3)), ("name", "U2"), ("mass", "f8")]
)
SHAPES = npst.array_shapes(min_dims=0, max_dims=4, min_side=0, max_side=4)
FULL_SHAPES = npst.array_shapes(min_dims=1, max_dims=3, min_side=1, max_side=5)


def drawn(examples):
    def decorate(test):
        settings = hypothesis.settings(
            max_examples=examples,
            deadline=None,
            database=None,
            phases=[hypothesis.Phase.generate],  # Shrinking could compile hundreds of times.
            suppress_health_check=list(hypothesis.HealthCheck),
        )
        return hypothesis.seed(SEED)(settings(hypothesis.given(data=st.data())(test)))

    return decorate


def counted(shape, dtype, first=0):
    """Each number differs from its neighbours."""
    array = np.zeros(shape, dtype)
    for at, name in enumerate(array.dtype.names or ()):
        array[name] = counted(array[name].shape, array[name].dtype, first + at)
    if not array.dtype.names:
        array[...] = ((np.arange(array.size) + first) % 97).reshape(array.shape).astype(dtype)
    return array


def view_of(gpu, data, host):
    """An Array with those values, whose axes may be reversed, spread out and in any order."""
    if not data.draw(st.booleans()):
        return gpu.array(host)
    order = data.draw(st.permutations(range(host.ndim)))
    steps = [data.draw(st.sampled_from([1, -1, 2, -3])) for _ in order]
    large = np.zeros(
        [host.shape[axis] * abs(step) for axis, step in zip(order, steps, strict=True)], host.dtype
    )
    key = (*(slice(None, None, step) for step in steps), ...)
    large[key] = host.transpose(order)
    return gpu.array(large)[key].transpose(np.argsort(order).tolist())


def assert_same(found, wanted):
    assert_array_equal(np.asarray(found), wanted, strict=not wanted.dtype.names)
    assert np.shape(found) == wanted.shape


def assert_close(found, wanted, slack=8):
    found, wanted = np.asarray(found), np.asarray(wanted)
    assert (found.dtype, found.shape) == (wanted.dtype, wanted.shape)
    if wanted.dtype.kind not in "fc":
        assert_array_equal(found, wanted)
        return
    limits = np.finfo(wanted.dtype)
    wide = np.promote_types(wanted.dtype, "f8")
    assert_allclose(
        found.astype(wide),
        wanted.astype(wide),
        slack * float(limits.eps),
        slack * float(limits.smallest_subnormal),
    )


# Views and indices


@pytest.mark.parametrize("dtype", ["u1", "f4", "c16", BODY], ids=["u1", "f4", "c16", "body"])
@drawn(60)
def test_views_read_and_write_what_numpys_do(gpu, dtype, data):
    host = counted(data.draw(SHAPES), dtype)
    array = gpu.array(host)
    ours, theirs = array, host
    for _ in range(data.draw(st.integers(1, 4))):
        how = data.draw(st.sampled_from(["index", "transpose", "field"]))
        if how == "field" and theirs.dtype.names:
            name = data.draw(st.sampled_from(theirs.dtype.names))
            ours, theirs = ours[name], theirs[name]
        elif how == "transpose":
            order = data.draw(st.permutations(range(theirs.ndim)))
            ours, theirs = ours.transpose(order), theirs.transpose(order)
        else:
            key = data.draw(
                npst.basic_indices(theirs.shape, allow_newaxis=True, allow_ellipsis=False)
            )
            key = (*(key if isinstance(key, tuple) else (key,)), ...)
            ours, theirs = ours[key], theirs[key]
    assert_same(ours, theirs)
    assert_same(ours.copy(), theirs)
    assert_same(ours.reshape(-1), theirs.reshape(-1))
    assert_same(ours.ravel("K"), theirs.ravel("K"))
    assert_same(ours.ravel("A"), theirs.ravel("A"))
    assert_same(np.reshape(ours, -1, order="A"), np.reshape(theirs, -1, order="A"))
    assert theirs.dtype.names or ours.tobytes("A") == theirs.tobytes("A")
    values = counted(theirs.shape[data.draw(st.integers(0, theirs.ndim)) :], theirs.dtype, 50)
    ours[...] = view_of(gpu, data, values) if data.draw(st.booleans()) else values
    theirs[...] = values
    assert_same(array, host)


@drawn(40)
def test_an_assignment_may_overlap_its_source(gpu, data):
    host = counted(12, "f4")
    array = gpu.array(host)
    to, source = data.draw(st.slices(12)), data.draw(st.slices(12))
    count = min(len(host[to]), len(host[source]))
    for each in array, host:
        each[to][:count] = each[source][:count].copy() if each is host else each[source][:count]
        each[to][:count] += each[source][:count]
    assert_same(array, host)


@st.composite
def keys_with_arrays(draw, shape):
    keys, axis = [], 0
    index_shape = draw(npst.array_shapes(max_dims=2, min_side=0, max_side=3))
    while axis < len(shape):
        how = draw(st.sampled_from(["indices", "mask", "slice", "number", "new"]))
        numbers = st.integers(-shape[axis], shape[axis] - 1)
        if how == "mask":
            rank = draw(st.integers(1, len(shape) - axis))
            keys.append(draw(npst.arrays(bool, shape[axis : axis + rank])))
            axis += rank
            continue
        choices = {
            "indices": npst.arrays("i8", index_shape, elements=numbers),
            "slice": st.slices(shape[axis]),
            "number": numbers,
            "new": st.none(),
        }
        keys.append(draw(choices[how]))
        axis += how != "new"
    hypothesis.assume(any(isinstance(key, np.ndarray) for key in keys))
    return tuple(keys)


@pytest.mark.parametrize("dtype", ["f4", BODY], ids=["f4", "body"])
@drawn(80)
def test_masks_and_indices_choose_what_numpys_do(gpu, dtype, data):
    host = counted(data.draw(FULL_SHAPES), dtype)
    array, key = view_of(gpu, data, host), data.draw(keys_with_arrays(host.shape))
    ours = tuple(
        gpu.array(each) if isinstance(each, np.ndarray) and data.draw(st.booleans()) else each
        for each in key
    )
    try:
        wanted = host[key]
    except IndexError:
        with pytest.raises(IndexError):
            array[ours]
        return
    assert_same(array[ours], wanted)
    values = counted(wanted.shape if data.draw(st.booleans()) else (), dtype, 50)
    array[ours], host[key] = values, values
    assert_same(array, host)


@drawn(25)
def test_concatenation_follows_numpy(gpu, data):
    shape = data.draw(FULL_SHAPES)
    axis = data.draw(st.integers(0, len(shape) - 1))
    lengths = data.draw(st.lists(st.integers(0, 3), min_size=1, max_size=3))
    hosts = [
        counted((*shape[:axis], length, *shape[axis + 1 :]), "f4", length) for length in lengths
    ]
    arrays = [view_of(gpu, data, host) for host in hosts]
    assert_same(np.concatenate(arrays, axis).get(), np.concatenate(hosts, axis))
    assert_same(np.stack(arrays[:1] * 2, axis).get(), np.stack(hosts[:1] * 2, axis))


@pytest.mark.parametrize("dtype", ["i8", "f4"])
@drawn(25)
def test_arange_follows_numpy(gpu, dtype, data):
    numbers = st.integers(-50, 50) if dtype == "i8" else st.floats(-50, 50)
    start, stop, step = (
        data.draw(numbers),
        data.draw(numbers),
        data.draw(numbers.filter(lambda step: abs(step) > 0.1)),
    )
    assert_same(gpu.arange(start, stop, step, dtype).get(), np.arange(start, stop, step, dtype))


# Elementwise functions


def values_of(dtype, shape):
    """Any at all. But the infinities of complex products are whatever a formula makes of them."""
    if np.dtype(dtype).kind != "c":
        return npst.arrays(dtype, shape)
    parts = st.integers(-80, 80).map(lambda quarters: quarters / 4)
    return npst.arrays(dtype, shape, elements=st.builds(complex, parts, parts))


def has_loop(name, dtype):
    try:
        getattr(np, name).resolve_dtypes(
            (np.dtype(dtype),) * getattr(np, name).nin + (None,) * getattr(np, name).nout
        )
    except (AttributeError, TypeError):
        return False
    return np.dtype(dtype).kind in "".join(EXPRESSIONS[name])


def ufunc_cases():
    """In the short run each formula with a helper has one dtype, and the plain ones take turns."""
    if IS_FULL:
        return [(name, dtype) for name in EXPRESSIONS for dtype in NUMBERS if has_loop(name, dtype)]
    chosen = {
        "i1": "floor_divide left_shift absolute",
        "i8": "divmod lcm",
        "u4": "power",
        "f2": "multiply",
        "f4": "divmod maximum sqrt logaddexp",
        "f8": "arctan2 sign",
        "c8": "divide sqrt",
        "c16": "power",
    }
    return [(name, dtype) for dtype, names in chosen.items() for name in names.split()]


@pytest.mark.parametrize(("name", "dtype"), ufunc_cases())
@drawn(20)
def test_ufuncs_follow_numpy(gpu, name, dtype, data):
    ufunc = getattr(np, name)
    shapes = data.draw(
        npst.mutually_broadcastable_shapes(num_shapes=ufunc.nin, min_dims=1, max_dims=3, max_side=6)
    ).input_shapes
    hosts = [data.draw(values_of(dtype, shape)) for shape in shapes]
    if name == "power" and hosts[1].dtype.kind == "i":
        hosts[1] &= 127
    if "power" in name and hosts[1].dtype.kind == "c":
        hosts[1] /= 4
    found, wanted = ufunc(*(view_of(gpu, data, host) for host in hosts)), ufunc(*hosts)
    for ours, theirs in zip(found, wanted, strict=True) if ufunc.nout > 1 else [(found, wanted)]:
        assert isinstance(ours, ag.Array)
        if "logaddexp" in name:  # Its two terms may cancel.
            assert_allclose(ours.get(), theirs, *[8 * float(np.finfo(dtype).eps)] * 2)
        else:
            assert_close(ours, theirs, 200 if "power" in name else 16)


PAIRS = [(a, b) for a in NUMBERS for b in NUMBERS]


@pytest.mark.parametrize(
    ("first", "second"), PAIRS if IS_FULL else [("u8", "i1"), ("i4", "c8"), ("?", "f2")]
)
@drawn(10)
def test_two_dtypes_meet_as_in_numpy(gpu, first, second, data):
    a, b = (data.draw(values_of(dtype, 9)) for dtype in (first, second))
    for apply in operator.add, operator.eq:
        assert_close(apply(gpu.array(a), gpu.array(b)).get(), apply(a, b), 0)


@pytest.mark.filterwarnings("ignore::numpy.exceptions.ComplexWarning")
@pytest.mark.parametrize(
    ("first", "second"), PAIRS if IS_FULL else [("f8", "f2"), ("f4", "i2"), ("c8", "?")]
)
@drawn(10)
def test_casts_follow_numpy(gpu, first, second, data):
    host = data.draw(values_of(first, 9))
    if host.dtype.kind in "fc" and np.dtype(second).kind in "iu":  # What doesn't fit is undefined.
        host = np.abs(np.nan_to_num(host).real).clip(0, 127).astype(first)
    assert_close(view_of(gpu, data, host).astype(second).get(), host.astype(second), 0)


@pytest.mark.parametrize("dtype", NUMBERS if IS_FULL else ["u1", "f4"])
@drawn(40)
def test_pythons_numbers_are_weak(gpu, dtype, data):
    host = data.draw(values_of(dtype, 5))
    number = data.draw(st.integers(-300, 300) | st.integers() | st.floats())
    array = gpu.array(host)
    for apply in (
        (lambda x: number * x),
        (lambda x: x < number),
        (lambda x: operator.iadd(x, number)),
    ):
        try:
            wanted = apply(host)
        except (OverflowError, TypeError) as error:
            with pytest.raises(OverflowError if isinstance(error, OverflowError) else TypeError):
                apply(array)
        else:
            if host.dtype.kind != "c" or abs(number) < 1e30:
                assert_close(apply(array).get(), wanted, 0)
            else:
                array.set(host)


@drawn(25)
def test_where_follows_numpy(gpu, data):
    shapes = data.draw(npst.mutually_broadcastable_shapes(num_shapes=2, min_dims=1)).input_shapes
    mask, host = data.draw(npst.arrays(bool, shapes[0])), data.draw(values_of("f4", shapes[1]))
    assert_same(
        np.where(view_of(gpu, data, mask), view_of(gpu, data, host), 2).get(),
        np.where(mask, host, 2),
    )


# Reductions

REDUCTIONS = [
    "sum",
    "prod",
    "min",
    "max",
    "mean",
    "any",
    "all",
    "argmin",
    "argmax",
    "cumsum",
    "cumprod",
]
SOME_REDUCTIONS = [
    ("sum", "i1"),
    ("mean", "f4"),
    ("max", "f4"),
    ("argmin", "f4"),
    ("any", "?"),
    ("cumsum", "i1"),
]


@pytest.mark.parametrize(
    ("name", "dtype"), [(n, d) for n in REDUCTIONS for d in NUMBERS] if IS_FULL else SOME_REDUCTIONS
)
@drawn(25)
def test_reductions_follow_numpy(gpu, name, dtype, data):
    shape, kind = (
        data.draw(SHAPES if "prod" not in name else npst.array_shapes(max_dims=2, max_side=3)),
        np.dtype(dtype).kind,
    )
    # Sums of these are exact in any order.
    odd_ones = [np.nan, np.inf, -0.0] if kind == "f" else [1j] if kind == "c" else []
    host = data.draw(
        npst.arrays(
            dtype,
            shape,
            elements=st.sampled_from([0, 1, 2, -1, *odd_ones]) if kind in "fc" else None,
        )
    )
    axes = st.none() | st.integers(-len(shape), len(shape) - 1) if shape else st.none()
    options = {
        "axis": data.draw(
            axes if name.startswith(("arg", "cum")) else axes | npst.valid_tuple_axes(len(shape))
        )
    }
    if not name.startswith("cum"):
        options["keepdims"] = data.draw(st.booleans())
    array = view_of(gpu, data, host)
    try:
        wanted = getattr(host, name)(**options)
    except ValueError:
        with pytest.raises(ValueError, match=r"no elements|zero-size|empty"):
            getattr(array, name)(**options)
        return
    if name == "mean" and kind in "iu" and host.size:
        assert_allclose(array.mean(**options), wanted, atol=1e-14 * np.abs(host.astype("f8")).max())
    else:
        assert_close(getattr(array, name)(**options), wanted, 2)


@pytest.mark.parametrize("dtype", NUMBERS if IS_FULL else ["f4"])
@drawn(10)
def test_dot_follows_numpy(gpu, dtype, data):
    a, b = data.draw(
        npst.arrays("u1", (2, data.draw(st.integers(0, 40))), elements=st.integers(0, 7))
    ).astype(dtype)
    assert_close(view_of(gpu, data, a) @ view_of(gpu, data, b), a @ b, 0)


@pytest.mark.parametrize("name", ["sum", "cumsum", "argmax", "count_nonzero"])
def test_any_byte_but_zero_of_a_bool_counts_as_one(gpu, name):
    mask = np.array([0, 2, 255, 0, 1] * 40, "u1")
    assert_same(getattr(np, name)(gpu.array(mask).view(bool)), getattr(np, name)(mask != 0))


@pytest.mark.parametrize("axes", [(2, 1, 0), (1, 2, 0), (2, 0, 1)])
def test_the_order_of_memory_passes_over_a_broadcast_axis(gpu, axes):
    x = np.arange(8, dtype="i4").reshape(2, 1, 4)
    ours, theirs = (np.broadcast_to(a, (2, 3, 4)).transpose(axes) for a in (gpu.array(x), x))
    assert_same(ours.ravel("K"), theirs.ravel("K"))
