"""Devices, and the contexts in which arrays and programs live."""

from __future__ import annotations

import ctypes
import itertools
import operator
import weakref
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _dlpack, _native, _program
from ._array import Array, ShapeLike, to_host_layout
from ._errors import NoDeviceError
from ._mirror import Mirror
from ._native import encode, lib, output, word
from ._program import Language, Math, Path, Program, Types
from ._queue import Queue, queue_id


@dataclass(frozen=True)
class Device:
    backend: str
    index: int
    name: str
    vendor: str
    type: str  # "gpu" or "cpu"
    driver: str
    pci_address: str
    compute_units: int
    sub_group_width: int
    memory_bytes: int
    max_local_bytes: int
    max_group_items: int
    has_fp64: bool
    has_addressable_buffers: bool

    def __str__(self) -> str:
        return f"{self.backend}:{self.index}"


def _read_device(info: Any) -> Device:
    values = {field.name: getattr(info, field.name) for field in fields(Device)}
    values["type"] = "gpu" if info.type == 1 else "cpu"
    for name, value in values.items():
        values[name] = _native.decode(value) if isinstance(value, bytes) else value
    return Device(**values)


def devices() -> list[Device]:
    """Every backend's, best first. 'anygpu doctor' says why one is missing."""
    found: list[Device] = []
    for backend in itertools.takewhile(bool, map(lib.ag_backend_name, itertools.count())):
        infos = ctypes.POINTER(ctypes.POINTER(_native.DeviceInfo))()
        try:
            count = word(lib.ag_backend_devices, backend, ctypes.byref(infos))
        except NoDeviceError:
            continue
        found += (_read_device(infos[at].contents) for at in range(count))
    return found


class Context:
    """An open device, which lasts as long as anything that was made in it.

    `device` and `backend` take what ANYGPU_DEVICE and ANYGPU_BACKEND take, and win over them."""

    _destroy = lib.ag_context_destroy
    _id = 0

    def __init__(
        self, device: Device | str | int | None = None, *, backend: str | None = None
    ) -> None:
        desc = _native.descriptor(
            _native.ContextDesc,
            backend=encode(backend),
            device=encode(None if device is None else str(device)),
        )
        self._id = word(lib.ag_context_create, desc)
        self._queue_id = word(lib.ag_context_queue, self._id)
        self._queues: weakref.WeakSet[Queue] = weakref.WeakSet()
        self._imports = _dlpack.Imports()
        self.device = _read_device(
            output(ctypes.POINTER(_native.DeviceInfo), lib.ag_context_device, self._id).contents
        )

    def __del__(self) -> None:
        self._destroy(self._id)

    def __reduce__(self) -> str:
        raise TypeError("a context can't be copied or pickled")

    def __repr__(self) -> str:
        return f"<anygpu.Context on {self.device}, {self.device.name}>"

    @property
    def native(self) -> int:
        """The CUcontext or cl_context."""
        return word(lib.ag_context_native, self._id)

    def wait(self) -> None:
        """Blocks until every queue has finished its present work."""
        lib.ag_context_wait(self._id)
        self._imports.sweep()

    def trim(self) -> None:
        """Gives the memory of dead arrays back to the driver, for other libraries to use."""
        self.wait()
        lib.ag_pool_trim(self._id, 0)

    @property
    def queue(self) -> Queue:
        """The default one."""
        return Queue(self, self._queue_id, is_owned=False)

    def new_queue(self, native: int | None = None) -> Queue:
        """A new queue, or one over another library's CUDA stream or cl_command_queue.

        Its work follows the default queue's present work."""
        if native is None:
            id = word(lib.ag_queue_create, self._id)
        else:
            id = word(lib.ag_queue_adopt, self._id, operator.index(native))
        queue = Queue(self, id, is_owned=True)
        queue.after(self.queue.record())
        self._queues.add(queue)
        return queue

    def _all_queues(self) -> list[Queue]:
        return [self.queue, *self._queues]

    def empty(self, shape: ShapeLike, dtype: DTypeLike, *, addressable: bool = False) -> Array:
        """Pointers in device memory may point only to an addressable array."""
        return Array._create(self, shape, dtype, addressable)

    def zeros(self, shape: ShapeLike, dtype: DTypeLike, *, addressable: bool = False) -> Array:
        array = self.empty(shape, dtype, addressable=addressable)
        array.reshape(-1).view(np.uint8).fill(0)
        if self._queues:
            self.queue.wait()  # Another may be the first to use it.
        return array

    def array(
        self, values: ArrayLike, dtype: DTypeLike | None = None, *, addressable: bool = False
    ) -> Array:
        """A copy of host values, whatever their strides and byte order."""
        host = to_host_layout(values, dtype)
        array = self.empty(host.shape, host.dtype, addressable=addressable)
        lib.ag_buffer_write(array._id, 0, array.size, host.ctypes.data)
        return array

    def from_dlpack(self, tensor: object, *, queue: Queue | None = None) -> Array:
        """Shares a CUDA tensor's memory. The queue's later work follows the producer's present work."""
        queue_id(self, queue)
        return Array(self, *_dlpack.adopt(self, tensor, queue or self.queue))

    def mirror(self, values: Mapping[str, Any] | None = None, /, **more: Any) -> Mirror:
        """Scalars and NumPy arrays that a kernel takes as one struct."""
        return Mirror(self, {**(values or {}), **more})

    def build(
        self,
        source: Path,
        *,
        name: str | None = None,
        types: Types | None = None,
        defines: Mapping[str, object] | None = None,
        includes: Iterable[Path] = (),
        headers: Mapping[str, str] | None = None,
        instances: Iterable[str] = (),
        options: Mapping[str, Iterable[str]] | None = None,
        math: Math = "default",
        language: Language | None = None,
    ) -> Program:
        """Compiles OpenCL C or CUDA C, from its text, a path object, or a name that ends in .cl or .cu.

        `types` declares a struct for each dtype or mirror. `name` stands for the text in messages,
        and `options` lists compiler options by backend."""
        return _program.build(
            self,
            source,
            name,
            types or {},
            defines or {},
            includes,
            headers or {},
            instances,
            options or {},
            math,
            language,
        )
