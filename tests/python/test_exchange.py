import gc
import os
import weakref

import numpy as np
import pytest

import anygpu as ag

SLOW = """extern "C" __global__ void k(int *x, long long cycles) {
    for (long long start = clock64(); clock64() - start < cycles;) {}
    x[threadIdx.x] += 1; }"""
CYCLES = 200_000_000
PAIR = np.dtype([("a", "i4"), ("b", "i4")])


@pytest.fixture(scope="module")
def cuda():
    if not any(device.backend == "cuda" for device in ag.devices()):
        pytest.skip("there is no CUDA device")
    return ag.Context("cuda:0")


class WithCupy:
    def __init__(self):
        self.module = pytest.importorskip("cupy")
        self.side_stream = lambda: self.module.cuda.Stream(non_blocking=True)
        self.zeros = lambda *shape: self.module.zeros(shape, "i4")
        self.address = lambda tensor: tensor.data.ptr
        self.stream = lambda: self.module.cuda.get_current_stream().ptr
        self.slow = self.module.RawKernel(SLOW, "k")

    def add_one_slowly(self, tensor):
        self.slow((1,), (4,), (tensor, np.int64(CYCLES)))


class WithTorch:
    def __init__(self):
        self.module = torch = pytest.importorskip("torch")
        self.side_stream = lambda: torch.cuda.stream(torch.cuda.Stream())
        self.zeros = lambda *shape: torch.zeros(shape, dtype=torch.int32, device="cuda")
        self.address = lambda tensor: tensor.data_ptr()
        self.stream = lambda: torch.cuda.current_stream().cuda_stream

    def add_one_slowly(self, tensor):
        self.module.cuda._sleep(CYCLES)
        tensor += 1


@pytest.fixture(
    params=[(WithCupy, False), (WithCupy, True), (WithTorch, False), (WithTorch, True)],
    ids=["cupy", "cupy-side", "torch", "torch-side"],
)
def other(request, cuda):
    """Warmed up, since a library's first use of a kernel would order everything by itself."""
    kind, has_side_stream = request.param
    library = kind()
    library.add_one_slowly(library.zeros(4))
    (library.zeros(4) + 0).tolist()
    if has_side_stream:
        with library.side_stream():
            (library.zeros(4) + 0).tolist()
            yield library
    else:
        yield library


def test_their_stream_follows_our_work_on_any_queue(cuda, other):
    kernel = cuda.build(SLOW).k
    for queue in None, cuda.new_queue():
        array = cuda.zeros(6, "i4")[2:]
        address, _ = array.native
        kernel(array, CYCLES, groups=1, group=4, queue=queue)
        tensor = other.module.from_dlpack(array)
        assert (tensor + 0).tolist() == [1] * 4
        assert other.address(tensor) == address


def test_our_queue_follows_their_work(cuda, other):
    tensor = other.zeros(6)[2:]
    other.add_one_slowly(tensor)
    array = cuda.from_dlpack(tensor)
    assert list(array.get()) == [1] * 4
    assert array.native == (other.address(tensor), 0)


def test_a_tensor_is_an_argument_and_a_stream_a_queue(cuda, other):
    kernel = cuda.build(SLOW).k
    tensor = other.zeros(4)
    other.add_one_slowly(tensor)
    kernel(tensor, CYCLES, groups=1, group=4)
    assert tensor.tolist() == [2] * 4
    queue = cuda.new_queue(other.stream())
    array = cuda.from_dlpack(tensor, queue=queue)
    kernel(array, CYCLES, groups=1, group=4, queue=queue)
    assert tensor.tolist() == [3] * 4


def test_memory_outlives_whichever_side_lets_go_first(cuda, other):
    array = cuda.array([[1, 2], [3, 4]], "i4")
    alive = weakref.ref(array)
    tensor = other.module.from_dlpack(array)
    del array
    assert tensor.tolist() == [[1, 2], [3, 4]]
    del tensor
    assert alive() is None

    cuda.build(SLOW).k(cuda.from_dlpack(other.zeros(4)), CYCLES, groups=1, group=4)
    successor = other.zeros(4)
    cuda.wait()
    assert successor.tolist() == [0] * 4


def test_strides_are_shared(cuda, other):
    assert cuda.from_dlpack(other.zeros(1, 3).T).shape == (3, 1)
    assert cuda.from_dlpack(other.zeros(0, 3)).shape == (0, 3)
    assert tuple(other.module.from_dlpack(cuda.zeros((0, 3), "f4")).shape) == (0, 3)
    tensor = other.zeros(2, 4)
    cuda.from_dlpack(tensor.T[1::2])[...] = [[1, 2], [3, 4]]
    cuda.wait()
    cuda.build(SLOW).k(tensor[:, ::2], 0, groups=1, group=4)
    assert tensor.tolist() == [[1, 1, 1, 3], [1, 2, 1, 4]]
    pairs = cuda.array([(1, 2), (3, 4)], PAIR)
    assert other.module.from_dlpack(pairs["b"]).tolist() == [2, 4]


def test_repeated_launches_on_their_arrays_keep_both_orders(other):
    """In a context that has shared nothing, they run on the other library's stream."""
    gpu = ag.Context("cuda:0")
    source = 'extern "C" __global__ void add(int *to, const int *x) { to[threadIdx.x] += x[threadIdx.x]; }'
    program = gpu.build(SLOW + source)
    tensor, ours = other.zeros(4), gpu.zeros(4, "i4")
    for count in 1, 2, 3:
        other.add_one_slowly(tensor)
        program.k(tensor, CYCLES // 4, groups=1, group=4)
        assert (tensor + 0).tolist() == [2 * count] * 4
    for total in 7, 14:
        program.k(ours, CYCLES // 4, groups=1, group=4)
        program.add(tensor, ours, groups=1, group=4)
        assert (tensor + 0).tolist() == [total] * 4
        program.k(tensor, CYCLES // 4, groups=1, group=4)
        program.add(ours, tensor, groups=1, group=4)
        ours.set(ours - 4)
    shared = gpu.from_dlpack(tensor)
    program.k(shared, CYCLES // 4, groups=1, group=4)
    program.add(tensor, tensor, groups=1, group=4)
    assert shared.tolist() == [32] * 4
    with pytest.raises(ag.ArgumentError, match="expects a buffer of i32"):
        program.k(tensor * 0.5, 0, groups=1, group=4)


def test_their_stream_ends_after_a_context_that_dies_in_a_cycle(cuda):
    cupy, gpu, seen = WithCupy(), ag.Context("cuda:0"), []
    kernel, tensor, stream, id = gpu.build(SLOW).k, cupy.zeros(4), cupy.side_stream(), gpu._id
    with stream:
        for _ in range(3):
            kernel(tensor, 0, groups=1, group=4)

    def look_for_context():
        try:
            ag._native.lib.ag_context_wait(id)
            seen.append("alive")
        except ag.Error:
            seen.append("destroyed")

    weakref.finalize(stream, look_for_context)
    cycle = [gpu, kernel]
    cycle.append(cycle)
    del gpu, kernel, stream
    assert not seen
    del cycle
    gc.collect()
    assert seen == ["destroyed"]


def test_a_graph_keeps_their_array_alive(cuda, other):
    graph, kernel = cuda.new_graph(), cuda.build(SLOW).k
    kernel(other.zeros(4), 0, groups=1, group=4, queue=graph.queue)
    cuda.wait()
    successor = other.zeros(4)
    successor.tolist()
    graph.replay()
    cuda.wait()
    assert (successor.tolist(), len(graph)) == ([0] * 4, 1)


def test_after_the_array_interface_both_sides_stay_in_order(cuda):
    cupy, gpu = WithCupy(), ag.Context("cuda:0")
    kernel, array, queue = gpu.build(SLOW).k, gpu.zeros(4, "i4"), gpu.queue
    array += 0
    tensor = cupy.module.asarray(array)
    for count in 0, 4, 8:
        cupy.add_one_slowly(tensor)
        array += 1
        kernel(array, CYCLES // 4, groups=1, group=4)
        kernel(array, CYCLES // 4, groups=1, group=4, queue=queue)
        assert tensor.tolist() == [count + 4] * 4
    cupy.add_one_slowly(tensor)
    assert array.tolist() == [13] * 4


def test_cupy_and_torch_take_the_array_interface(cuda):
    cupy, torch = pytest.importorskip("cupy"), pytest.importorskip("torch")
    kernel, array = cuda.build(SLOW).k, cuda.zeros((2, 4), "i4")
    for count, take in enumerate(
        [cupy.asarray, lambda a: torch.as_tensor(a, device="cuda")] * 2, 1
    ):
        kernel(array, CYCLES, groups=1, group=8)
        tensor = take(array[:, 1::2])
        assert (tensor + 0).tolist() == [[count] * 2] * 2
    cupy.asarray(array[1])[...] = 7
    cupy.ElementwiseKernel("int32 x", "int32 y", "y = 2 * x")(array[1], cupy.asarray(array[0]))
    assert array.tolist() == [[14] * 4, [7] * 4]


@pytest.fixture
def numba(cuda):
    return pytest.importorskip("numba.cuda")


@pytest.mark.filterwarnings("ignore:.*under-utilization")
def test_numbas_kernels_take_a_field_in_order(numba, monkeypatch):
    # numba-cuda 0.30 looks for this name, which the newest NumPy has dropped.
    monkeypatch.setattr(np, "row_stack", np.vstack, raising=False)

    @numba.jit
    def double(x):
        x[numba.threadIdx.x] *= 2

    try:
        double[1, 2](numba.to_device(np.zeros(2, "i4")))
    except AttributeError as error:
        pytest.skip(f"this Numba can't compile a kernel even for its own array: {error}")
    gpu = ag.Context("cuda:0")
    slow, pairs = gpu.build(SLOW).k, gpu.array([(1, 2), (3, 4)], PAIR)
    for wanted in [(2, 6), (4, 10)], [(3, 14), (5, 22)]:
        slow(pairs.view("i4"), CYCLES, groups=1, group=4)
        double[1, 2](pairs["b"])
        assert pairs.tolist() == wanted


def test_numba_shares_records_both_ways(cuda, numba):
    host = np.array([(1, 2), (3, 4)], PAIR)
    assert numba.as_cuda_array(cuda.array(host)).copy_to_host().tobytes() == host.tobytes()
    theirs = numba.to_device(host)
    cuda.from_dlpack(theirs)["a"] += 10
    assert theirs.copy_to_host().tolist() == [(11, 2), (13, 4)]
    numbers = numba.to_device(np.arange(4, dtype="i4"))
    cuda.build(SLOW).k(numbers, CYCLES, groups=1, group=4)
    assert numbers.copy_to_host().tolist() == [1, 2, 3, 4]


def test_opencl_says_what_to_do_instead():
    with pytest.raises(BufferError, match="needs the cuda backend"):
        ag.Context("opencl:0").zeros(1, "f4").__dlpack__()
    assert not hasattr(ag.Context("opencl:0").zeros(1, "f4"), "__cuda_array_interface__")


def test_capsules_on_a_stand_in_for_the_driver(python):
    folder = os.environ.get("ANYGPU_TEST_STANDIN")
    if not folder:
        pytest.skip("ANYGPU_TEST_STANDIN names no folder with the stand-in")
    script = """if True:
        import weakref, numpy as np, pytest, anygpu as ag
        class Old:
            def __init__(self, array): self.array = array
            def __dlpack_device__(self): return self.array.__dlpack_device__()
            def __dlpack__(self, stream): return self.array.__dlpack__(stream=stream)
        ours, theirs = ag.Context("cuda:0"), ag.Context("cuda:0")
        for wrap in Old, lambda array: array:
            array = theirs.array(np.arange(6).reshape(3, 2), "c8")[1:]
            alive = weakref.ref(array)
            array.__dlpack__(), array.__dlpack__(max_version=(1, 3), stream=-1)
            view = ours.from_dlpack(wrap(array))[1:]
            view.fill(1j)
            assert array.get().tolist() == [[2, 3], [1j, 1j]]
            del array
            assert alive()
            del view
            assert not alive()
        with pytest.raises(BufferError, match="not on cuda:0"):
            ours.from_dlpack(np.zeros(1))
        with pytest.raises(BufferError, match="DLPack has no"):
            ours.zeros(1, [("a", "i4")]).__dlpack__()
        grid = theirs.array(np.arange(6).reshape(3, 2), "i2")
        assert ours.from_dlpack(grid.T[:, ::-2]).tolist() == [[4, 0], [5, 1]]
        class Described:
            def __init__(self, array): self.array, self.__cuda_array_interface__ = array, array.__cuda_array_interface__
        for wrap in Described, lambda array: array:
            fixed = ours.from_dlpack(wrap(np.broadcast_to(grid[1], (2, 2))))
            assert (fixed.tolist(), fixed.flags.writeable) == ([[2, 3], [2, 3]], False)
            with pytest.raises(ValueError, match="read-only"):
                fixed[0] = 1
        with pytest.raises(BufferError, match="read-only"):
            fixed.__dlpack__()
        pairs = theirs.array([(1, 2)], np.dtype([("a", "u1"), ("b", "f4")], align=True))
        assert ours.from_dlpack(Described(pairs))["b"].tolist() == [2]
        kept_to_the_end = ours.from_dlpack(theirs.zeros(1, "f4"))
        print(ours.device.name)
    """
    path = f"{folder}:{os.environ.get('LD_LIBRARY_PATH', '')}"
    assert python(script, LD_LIBRARY_PATH=path) == "Stand-in Alpha\n"
