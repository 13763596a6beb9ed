import copy
import gc
import pickle
import weakref

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import anygpu as ag

GRID = np.arange(24, dtype="f4").reshape(4, 6)
ODD_LAYOUTS = {
    "strided": lambda a: a[::2, 1::2],
    "reversed": lambda a: a[::-1, ::-1],
    "fortran": np.asfortranarray,
    "transposed": lambda a: a.T,
    "swapped": lambda a: a.astype(">f4"),
    "swapped-fortran-strided": lambda a: np.asfortranarray(a.astype(">f4"))[1:],
    "misaligned": lambda a: np.frombuffer(bytearray(b"." + a.tobytes()), "f4", offset=1),
}


@pytest.mark.parametrize(
    "dtype", ["?", "i1", "u2", "i4", "u8", "f2", "f4", "f8", "c8", "c16", ">i4", ">c8"]
)
@pytest.mark.parametrize("shape", [(), (0,), (2, 0), (5,), (2, 3)])
def test_every_dtype_and_shape_comes_back(gpu, dtype, shape):
    host = (np.arange(np.prod(shape, dtype=int)) + 3).reshape(shape).astype(dtype)
    array = gpu.array(host)
    assert (array.shape, array.dtype) == (shape, host.dtype.newbyteorder("="))
    assert_array_equal(np.asarray(array), host)
    assert_array_equal(gpu.zeros(shape, dtype).get(), np.zeros(shape))


@pytest.mark.parametrize("arrange", ODD_LAYOUTS.values(), ids=ODD_LAYOUTS)
def test_a_kernel_sees_c_order_whatever_the_hosts_layout(gpu, arrange):
    kernel = gpu.build(
        "kernel void k(global float *x) { x[get_global_id(0)] += 100 * get_global_id(0); }"
    ).k
    host = arrange(GRID.copy())
    wanted = host + 100 * np.arange(host.size).reshape(host.shape)
    array = gpu.array(host)
    kernel(array, items=host.size)
    assert_array_equal(array.get(), wanted)
    array.set(host)
    assert_array_equal(array.get(), host)
    kernel(host, items=host.size)
    assert_array_equal(host, wanted)


def test_slices_and_views_share_memory(gpu):
    array = gpu.array(GRID)
    array[1:3].fill(-1)
    array[-1][2] = 7
    array[0] = [5, 4, 3, 2, 1, 0]
    assert_array_equal(array.reshape(-1)[4:8].get(), [1, 0, -1, -1])
    assert (array[3][2], len(array), array[9:].shape, array[3:1].shape) == (7, 4, (0, 6), (0, 6))
    assert_array_equal(array.view("u2").get(), array.get().view("u2"))
    assert list(array[0]) == [5, 4, 3, 2, 1, 0]


def test_copies_are_apart_and_may_cross_contexts(gpu):
    array = gpu.array([1, 2], "i4")
    copies = [
        array.copy(),
        copy.copy(array),
        copy.deepcopy(array),
        ag.Context(gpu.device).empty(2, "i4"),
    ]
    copies[-1].set(array)
    array.fill(9)
    assert [list(each) for each in copies] == [[1, 2]] * 4


def test_records_are_cast_by_name(gpu):
    array = gpu.zeros(1, [("a", "i4"), ("b", "f4")])
    array.set(np.array([(2.5, 7)], [("b", ">f8"), ("a", "u1")]))
    assert array.get().tolist() == [(7, 2.5)]
    with pytest.raises(ValueError, match="records of c, a"):
        array.set(np.zeros(1, [("c", "i4"), ("a", "f4")]))


@pytest.mark.parametrize(
    ("action", "error", "message"),
    [
        (
            lambda gpu: ag.map("x[i] = x[i]", x=gpu.zeros(1, "i4"), y=np.str_("text")),
            ValueError,
            "can't take the dtype",
        ),
        (lambda gpu: gpu.array([object()]), ValueError, "can't take the dtype"),
        (lambda gpu: gpu.zeros(1, [("a", "O")]), ValueError, "can't take the dtype"),
        (lambda gpu: gpu.zeros(1, np.longdouble), ValueError, "can't take the dtype"),
        (lambda gpu: ag.declaration("a b", [("a", "i4")]), ValueError, "no C identifier"),
        (lambda gpu: gpu.empty((-1, -1), "f4"), ValueError, "negative"),
        (lambda gpu: gpu.empty((1 << 32, 1 << 32), "f4"), MemoryError, "2\\*\\*64"),
        (lambda gpu: gpu.empty(1 << 50, "f4"), MemoryError, "can't allocate"),
        (lambda gpu: gpu.empty(4, "f4")[4], IndexError, "outside a length of 4"),
        (lambda gpu: gpu.empty(4, "f4")[::0], ValueError, "step"),
        (lambda gpu: gpu.empty(4, "f4")[::2].address, ValueError, "C order"),
        (lambda gpu: gpu.empty(4, "f4")[[1, 4]], IndexError, "outside"),
        (lambda gpu: gpu.empty(4, "f4")[[True]], IndexError, "mask of the shape"),
        (lambda gpu: gpu.empty(4, "f4")[1.5], IndexError, "not of float64"),
        (lambda gpu: gpu.empty(4, [("a", "i4")])["b"], ValueError, "no field 'b', only a"),
        (lambda gpu: gpu.empty(4, "f4") + gpu.empty(3, "f4"), ValueError, "broadcast"),
        (
            lambda gpu: gpu.empty(4, "f4") + ag.Context(gpu.device).empty(4, "f4"),
            ValueError,
            "another context",
        ),
        (lambda gpu: bool(gpu.zeros(4, "f4") < 1), ValueError, "any"),
        (lambda gpu: bool(gpu.zeros(4, "f4") == 1), ValueError, "any"),
        (lambda gpu: gpu.empty(0, "f4").max(), ValueError, "no elements"),
        (
            lambda gpu: gpu.empty((2, 2), "f4") @ gpu.empty(2, "f4"),
            ag.UnsupportedError,
            "no matrices",
        ),
        (lambda gpu: np.broadcast_to(gpu.empty(1, "f4"), 3).fill(0), ValueError, "read-only"),
        (lambda gpu: gpu.empty(4, "f4").get(out=np.empty(4)), ValueError, "out must be"),
        (lambda gpu: gpu.pinned(-1, "f4"), ValueError, "shape"),
        (lambda gpu: gpu.build("", options=["-DA"]), TypeError, "options are listed by backend"),
        (lambda gpu: gpu.empty((2, 2), "f4")[0, 1, 1], IndexError, "too many indices"),
        (lambda gpu: gpu.empty(4, "f4").reshape(3), ValueError, "reshape"),
        (lambda gpu: gpu.empty(3, "f4").view("f8"), ValueError, "12 bytes"),
        (lambda gpu: gpu.empty(4, "f4").set([1, 2]), ValueError, "broadcast"),
        (lambda gpu: gpu.empty(4, "f4").set(gpu.empty(4, "i4")), ValueError, "can't copy"),
        (lambda gpu: pickle.dumps(gpu), TypeError, "pickle"),
        (copy.copy, TypeError, "can't be copied"),
        (lambda gpu: copy.copy(gpu.queue.record()), TypeError, "can't be copied"),
        (
            lambda gpu: ag.Context("no such card"),
            ag.NoDeviceError,
            "no device matches 'no such card'",
        ),
    ],
)
def test_bad_input_says_what_is_wrong(gpu, action, error, message):
    with pytest.raises(error, match=message):
        action(gpu)


def test_a_context_ends_with_its_last_child_and_needs_no_collector(gpu):
    gc.disable()
    try:
        context = ag.Context(gpu.device)
        seen = weakref.ref(context)
        kernel = context.build(
            "typedef struct { int a; } S; kernel void k(global S *s) { s->a = 4; }"
        ).k
        array = context.zeros(1, [("a", "i4")])
        queue = context.new_queue()
        del context
        kernel(array, items=1, queue=queue)
        assert array.get(queue=queue)["a"] == 4
        del kernel, array, queue
        assert seen() is None
    finally:
        gc.enable()


@pytest.mark.parametrize("dtype", ["?", "f4"])
def test_the_truth_of_many_elements_is_their_length_with_a_warning(gpu, dtype):
    with pytest.warns(ag.UsageWarning, match="ambiguous"):
        assert gpu.zeros(4, dtype)
    with pytest.warns(ag.UsageWarning, match="ambiguous"):
        assert not gpu.zeros(0, dtype)


MASK_LOSERS = {
    "array": lambda x, m: x.context.array(m[::-1]),
    "rows": lambda x, m: x.context.array([m, m]),
    "records": lambda x, m: x.context.array(m.view([("a", "f4"), ("b", "f4")])),
    "set": lambda x, m: x.set(m),
    "fill": lambda x, m: x.fill(m[1:2]),
    "flat": lambda x, m: setattr(x, "flat", m),
    "copyto": np.copyto,
    "operand": lambda x, m: x.__iadd__(m),
    "scalar": lambda x, m: x + m[1:2].reshape(()),
    "index": lambda x, m: x[m.astype("i4")],
    "argument": lambda x, m: x.context.build(TAKES_VECTOR).k(m, m.data, items=1),
    "vector": lambda x, m: x.context.build(TAKES_VECTOR).k(x, m, items=1),
}
TAKES_VECTOR = "kernel void k(global float *x, float4 v) { *x = v.y; }"


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("use", MASK_LOSERS.values(), ids=MASK_LOSERS)
def test_a_mask_that_is_lost_gets_a_warning(gpu, use):
    use(gpu.zeros(4, "f4"), np.ma.array([0, 1, 2, 3], "f4", mask=False))
    with pytest.warns(ag.UsageWarning, match="loses its mask"):
        use(gpu.zeros(4, "f4"), np.ma.array([0, 1, 2, 3], "f4", mask=[0, 1, 0, 0]))


@pytest.mark.filterwarnings("error")
def test_an_operator_that_numpy_runs_keeps_the_mask(gpu):
    masked = np.ma.array(GRID, mask=GRID > 20)
    assert (gpu.array(GRID) + masked).tolist() == (GRID + masked).tolist()
    assert (masked * gpu.array(GRID)).tolist() == (masked * GRID).tolist()
