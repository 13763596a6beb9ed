"""Launches on CuPy's and PyTorch's own arrays, with no wait.

The kernel is ordered with the library's current stream, as one of the library's own would be. If
it can't depend on anygpu's queues it simply runs on that stream, and else events order the two."""

from __future__ import annotations

import ctypes
import sys
from typing import Any, NamedTuple

import numpy as np

from . import _core, _types
from ._device import OpenDevice
from ._memory import short_row
from ._native import lib, word
from ._strides import Layout

_MOST_BUFFERS, _MOST_STREAMS = 256, 16


class _Stream(NamedTuple):
    id: int  # of the queue over it
    keeper: object


class Lender:
    """What the extension calls. Whatever raises sends the launch the slow way, through DLPack.

    The context owns this, and the library's queues and buffers in it."""

    # The collector finalises a cycle's objects in any order, and would end a stream before the
    # context that waits for it. So each stream has a reference that the collector doesn't know of.
    _hold = ctypes.PYFUNCTYPE(None, ctypes.py_object)(("Py_IncRef", ctypes.pythonapi))
    _release = ctypes.PYFUNCTYPE(None, ctypes.py_object)(("Py_DecRef", ctypes.pythonapi))

    def __init__(self, context: OpenDevice) -> None:
        self._context_id = context._id
        self._device = context.device.index
        self._is_sharing = context._is_sharing
        self._queues: dict[int, _Stream] = {}
        self._routes: dict[int, tuple[int, bool]] = {}
        # A buffer is only an address and a length. It is right whenever a live tensor has those.
        self._buffers: dict[Any, _core.BufferHandle] = {}

    def buffer_of(self, tensor: Any) -> _core.BufferHandle:
        raise NotImplementedError

    def route(self) -> tuple[int, bool]:
        """The queue over the current stream, and whether our queues' work can't bear on it."""
        raise NotImplementedError

    def order_before(self, queue: int) -> int:
        """Gives a status."""
        statuses = (_core.order_queues(stream.id, queue) for stream in list(self._queues.values()))
        return next(filter(None, statuses), 0)

    def note_sharing(self) -> None:
        self._is_sharing = True
        self._routes.clear()

    def release_streams(self) -> None:
        """For when the context is destroyed."""
        while self._queues:
            self._release(self._queues.popitem()[1].keeper)

    def _new_route(self, native: int, keeper: object) -> tuple[int, bool]:
        if native not in self._queues:
            if len(self._queues) == _MOST_STREAMS:
                raise LookupError("too many streams")
            self._queues[native] = _Stream(
                word(lib.ag_queue_adopt, self._context_id, native), keeper
            )
            self._hold(keeper)
        route = self._queues[native].id, not self._is_sharing
        return self._routes.setdefault(native, route)

    def _new_buffer(self, key: Any, tensor: Any, device: int) -> _core.BufferHandle:
        interface = tensor.__cuda_array_interface__
        (address, _), shape = interface["data"], tuple(interface["shape"])
        dtype, strides = np.dtype(interface["typestr"]), interface.get("strides")
        is_in_c_order = not strides or Layout(0, shape, strides).is_in_c_order(dtype.itemsize)
        if (
            device != self._device
            or not is_in_c_order
            or dtype.kind not in "biufc"
            or address % dtype.itemsize
        ):
            raise LookupError("it is no plain buffer")
        buffer = _core.BufferHandle()
        count = int(np.prod(shape))
        buffer._id = word(
            lib.ag_buffer_adopt, self._context_id, _types.type_of(dtype), count, address, 0
        )
        buffer._short_row = short_row(shape, dtype)
        if len(self._buffers) >= _MOST_BUFFERS:
            self._buffers.clear()
        return self._buffers.setdefault(key, buffer)


class _Cupy(Lender):
    def __init__(self, context: OpenDevice) -> None:
        super().__init__(context)
        self._module = sys.modules["cupy"]
        self._array_type, self._current_stream = (
            self._module.ndarray,
            self._module.cuda.get_current_stream,
        )

    def buffer_of(self, tensor: Any) -> _core.BufferHandle:
        if type(tensor) is not self._array_type:
            raise TypeError
        data = tensor.data
        key = data.ptr, data.device_id, tensor.shape, tensor.strides, tensor.dtype
        return self._buffers.get(key) or self._new_buffer(key, tensor, data.device_id)

    def route(self) -> tuple[int, bool]:
        stream = self._current_stream(self._device)
        if stream.ptr in self._routes:
            return self._routes[stream.ptr]
        if type(stream) is not self._module.cuda.Stream:
            raise LookupError("the stream may end before the context does")
        return self._new_route(stream.ptr, stream)


class _Torch(Lender):
    def __init__(self, context: OpenDevice) -> None:
        super().__init__(context)
        self._module = sys.modules["torch"]

    def buffer_of(self, tensor: Any) -> _core.BufferHandle:
        if (
            type(tensor) is not self._module.Tensor
            or tensor.requires_grad
            or tensor.is_conj()
            or tensor.is_neg()
        ):
            raise TypeError
        key = tensor.data_ptr(), tensor.get_device(), tensor.shape, tensor.stride(), tensor.dtype
        return self._buffers.get(key) or self._new_buffer(key, tensor, tensor.get_device())

    def route(self) -> tuple[int, bool]:
        if self._module.cuda.current_stream(self._device).cuda_stream:
            raise LookupError("PyTorch doesn't tell who owns any stream but the default one")
        return self._routes.get(0) or self._new_route(0, None)


_KINDS = {"cupy": _Cupy, "torch": _Torch}


def lender_of(context: OpenDevice, tensors: list[Any]) -> Lender | None:
    """None unless they are all of one library that this knows."""
    libraries = {type(tensor).__module__.partition(".")[0] for tensor in tensors}
    if (
        len(libraries) != 1
        or (name := libraries.pop()) not in _KINDS
        or context.device.backend != "cuda"
    ):
        return None
    if name not in context._lenders:
        context._lenders.setdefault(name, _KINDS[name](context))
    lender: Lender = context._lenders[name]
    return lender
