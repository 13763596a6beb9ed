"""Shares CUDA memory with other libraries through DLPack and __cuda_array_interface__, in the right stream order."""

from __future__ import annotations

import ctypes
from functools import cache
from typing import Any

import numpy as np

from . import _core
from ._device import OpenDevice, retire
from ._native import lib, word
from ._queue import Queue
from ._strides import Layout, c_strides
from ._types import DType

_CUDA, _CUDA_MANAGED = 2, 13
_LEGACY_STREAM, _NO_ORDER = 1, -1
_IS_READ_ONLY, _IS_COPIED = 1, 2
_KINDS = {"i": 0, "u": 1, "f": 2, "c": 5, "b": 6}


def device_of(context: OpenDevice) -> tuple[int, int]:
    if context.device.backend != "cuda":
        raise BufferError(
            f"sharing memory needs the cuda backend, and this context's is {context.device.backend}; copy through NumPy instead"
        )
    return _CUDA, context.device.index


@cache
def _driver() -> ctypes.CDLL:
    return ctypes.CDLL("libcuda.so.1")


def _call_driver(context: OpenDevice, function: str, stream: int, *more: Any) -> None:
    """Adopting the stream would do too, but letting go of it again would block."""
    driver = _driver()
    result = driver.cuCtxPushCurrent_v2(ctypes.c_void_p(context.native))
    if not result:
        result = getattr(driver, function)(ctypes.c_void_p(stream), *more)
        driver.cuCtxPopCurrent_v2(ctypes.byref(ctypes.c_void_p()))
    if result:
        raise BufferError(f"{function} fails on the stream {stream:#x}: CUDA error {result}")


def _hold_back(stream: int, context: OpenDevice) -> None:
    for event in [queue.record() for queue in context._all_queues()]:
        _call_driver(context, "cuStreamWaitEvent", stream, ctypes.c_void_p(event.native), 0)


def export(
    context: OpenDevice, array: Any, stream: int | None, is_versioned: bool, is_copied: bool
) -> object:
    """The capsule keeps `array`, an Array, alive."""
    _, device = device_of(context)
    if array.dtype.kind not in _KINDS:
        raise BufferError(f"DLPack has no {array.dtype}; share array.view(numpy.uint8) instead")
    if any(stride % array.itemsize for _, stride in array._layout.long_axes()):
        raise BufferError(
            f"DLPack's strides are whole elements, and {array.strides} bytes are not; share a copy()"
        )
    if array._is_read_only and not is_versioned:
        raise BufferError("only DLPack 1.0 and later can share a read-only array; share a copy()")
    address, _ = array.native
    if not stream:  # Numba takes its kernels' arguments so, and hands nothing back.
        context._move_to_legacy_stream()
    if stream != _NO_ORDER:
        _hold_back(stream or _LEGACY_STREAM, context)
    kind, bits = _KINDS[array.dtype.kind], 8 * array.dtype.itemsize
    strides = tuple(stride // array.itemsize for stride in array.strides)
    flags = _IS_COPIED * is_copied | _IS_READ_ONLY * array._is_read_only
    return _core.export_tensor(
        array, address, device, kind, bits, array.shape, strides, is_versioned, flags
    )


def describe(context: OpenDevice, array: Any) -> dict[str, Any]:
    """An Array's __cuda_array_interface__."""
    if context.device.backend != "cuda":
        raise AttributeError(
            f"__cuda_array_interface__ needs the cuda backend, and this context's is {context.device.backend}"
        )
    address, _ = array.native
    context._move_to_legacy_stream()
    if context._queues or not context._is_on_legacy_stream:
        _hold_back(_LEGACY_STREAM, context)
    return {
        "version": 3,
        "data": (address if array.size else 0, array._is_read_only),
        "shape": array.shape,
        "strides": None if array.flags.c_contiguous else array.strides,
        "typestr": array.dtype.str,
        "descr": array.dtype.descr,
        "stream": _LEGACY_STREAM,
    }


class Loan:
    """Keeps a producer's tensor from its allocator while any view of it lives, or a graph may use it."""

    _retire = staticmethod(retire)

    def __init__(
        self, context: OpenDevice, tensor: object, layout: Layout, dtype: DType, is_read_only: bool
    ) -> None:
        self.layout = layout  # whose start is an address
        self.dtype = dtype
        self.is_read_only = is_read_only
        self._context = context
        self._tensor = tensor
        self._graphs = {graph._id: graph._progress() for graph in context._graphs}

    def __del__(self) -> None:
        for graph in self._context._graphs:
            if graph._progress() != self._graphs.get(graph._id):
                graph._keep(self._tensor)
        self._retire(self._context, self._tensor)


def _dtype_of(kind: int, bits: int, lanes: int) -> DType:
    for code in "? i1 u1 i2 u2 i4 u4 i8 u8 f2 f4 f8 c8 c16".split():  # noqa: SIM905
        dtype = np.dtype(code)
        if (_KINDS[dtype.kind], 8 * dtype.itemsize, 1) == (kind, bits, lanes):
            return dtype
    raise BufferError(
        f"NumPy has no dtype for DLPack's kind {kind} of {bits} bits; share a view as integers"
    )


def _borrow_by_dlpack(context: OpenDevice, producer: Any, queue: Queue) -> Loan:
    _, ours = device_of(context)
    kind, index = map(int, producer.__dlpack_device__())
    if kind not in (_CUDA, _CUDA_MANAGED) or index != ours:
        raise BufferError(
            f"the tensor is not on cuda:{ours}, but on DLPack's device {(kind, index)}; Context.array copies from the host"
        )
    stream = word(lib.ag_queue_native, queue._id)
    try:
        capsule = producer.__dlpack__(stream=stream, max_version=(1, 0))
    except TypeError:
        capsule = producer.__dlpack__(stream=stream)
    tensor, address, element, shape, steps, flags = _core.import_tensor(capsule)
    dtype = _dtype_of(*element)
    strides = tuple(step * dtype.itemsize for step in steps or c_strides(shape, 1))
    return Loan(
        context, tensor, Layout(address, shape, strides), dtype, bool(flags & _IS_READ_ONLY)
    )


def _described_dtype(producer: Any, interface: dict[str, Any]) -> DType:
    dtype: DType = np.dtype(interface["typestr"])
    if dtype.kind == "V" and isinstance(getattr(producer, "dtype", None), np.dtype):
        dtype = producer.dtype  # Numba's interface has no fields.
    elif dtype.kind == "V" and "descr" in interface:
        dtype = np.lib.format.descr_to_dtype(interface["descr"])
    return dtype


def _borrow_by_interface(context: OpenDevice, producer: Any) -> Loan:
    interface = producer.__cuda_array_interface__
    dtype, shape = _described_dtype(producer, interface), tuple(interface["shape"])
    if interface.get("mask") is not None or not dtype.isnative:
        raise BufferError("an array with a mask, or in another byte order, can't be shared")
    # With no stream the producer promises nothing pending, but Numba means its default one.
    _call_driver(context, "cuStreamSynchronize", interface.get("stream") or _LEGACY_STREAM)
    context._move_to_legacy_stream()
    address, is_read_only = interface["data"]
    strides = tuple(interface.get("strides") or c_strides(shape, dtype.itemsize))
    return Loan(context, producer, Layout(address or 0, shape, strides), dtype, bool(is_read_only))


def is_tensor(value: object) -> bool:
    """Another library's array, perhaps on the host."""
    return hasattr(value, "__dlpack__") or hasattr(value, "__cuda_array_interface__")


def borrow(context: OpenDevice, producer: Any, queue: Queue) -> Loan:
    """The queue's later work follows the producer's present work."""
    device_of(context)
    if not is_tensor(producer):
        raise BufferError(
            f"a {type(producer).__name__} has neither __dlpack__ nor __cuda_array_interface__"
        )
    context._imports.sweep()
    is_of_records = getattr(getattr(producer, "dtype", None), "kind", None) == "V"
    if not hasattr(producer, "__dlpack__") or (
        is_of_records and hasattr(producer, "__cuda_array_interface__")
    ):
        return _borrow_by_interface(context, producer)
    return _borrow_by_dlpack(context, producer, queue)
