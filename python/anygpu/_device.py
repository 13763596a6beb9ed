"""Devices, and the part of a context that arrays and programs are built on."""

from __future__ import annotations

import ctypes
import itertools
import operator
import os
import uuid
import weakref
from dataclasses import dataclass, fields
from typing import Any, ClassVar

from . import _core, _native
from ._errors import Error, InvalidError, NoDeviceError, choose
from ._native import Destroyer, encode, lib, output, word
from ._queue import Imports, Queue, wait_in_steps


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
    has_images: bool = False
    has_fp16: bool = False
    has_host_buffers: bool = False
    architecture: str = ""  # such as "sm_90". Here and below, nothing means that it isn't known.
    clock_hertz: int = 0
    cache_bytes: int = 0
    max_constant_bytes: int = 0

    def __str__(self) -> str:
        return f"{self.backend}:{self.index}"


def _read_device(info: Any) -> Device:
    # An old plugin's info ends sooner.
    present = {
        name for name, _ in info._fields_ if getattr(type(info), name).offset < info.struct_size
    }
    values = {
        f.name: getattr(info, f.name)
        for f in fields(Device)
        if f.name in present and getattr(info, f.name) is not None
    }
    values["has_images"] = "max_image_2d" in present and bool(info.max_image_2d[0])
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


PICKLE_FORMAT = 1


class OpenDevice:
    """A context's handle and queues. Context adds the methods that make arrays and programs.

    Every instance is a Context. Modules below that one can't name it, so they annotate the
    `context` that they show to users as Any."""

    _destroy = Destroyer(lib.ag_context_destroy)
    _id = 0
    _by_token: ClassVar[weakref.WeakValueDictionary[str, Any]] = weakref.WeakValueDictionary()

    def __init__(
        self,
        device: Device | str | int | None = None,
        *,
        backend: str | None = None,
        batch: bool | None = None,
        bundle: str | os.PathLike[str] | bytes | None = None,
    ) -> None:
        desc = _native.descriptor(
            _native.ContextDesc,
            backend=encode(backend),
            bundle=None if bundle is None else _native.bundle_desc(bundle),
            batch=choose("batch", {None: 0, False: 1, True: 2}, batch),
            device=encode(None if device is None else str(device)),
        )
        self._id = word(lib.ag_context_create, desc)
        self._queue_id = word(lib.ag_context_queue, self._id)
        self._queues: weakref.WeakSet[Queue] = weakref.WeakSet()
        self._graphs: weakref.WeakSet[Any] = weakref.WeakSet()  # their queues
        self._imports = Imports()
        # What the modules above keep for calls that come again. None of it refers to the context.
        self._loops: dict[Any, Any] = {}
        self._operators: dict[Any, Any] = {}
        self._narrowings: dict[Any, Any] = {}
        self._maps: dict[Any, Any] = {}
        self._lenders: dict[str, Any] = {}
        self._is_sharing = False
        self._on_default_queue: weakref.WeakSet[Any] = weakref.WeakSet()  # Each has its id.
        self._is_on_legacy_stream = False
        self._has_shown_stream = False  # the default queue's
        # For the check of addresses in records: the Memory of each addressable array of records,
        # and what OpenCL has made up for other arrays, which no kernel can follow.
        self._addressable_records: weakref.WeakValueDictionary[int, Any] = (
            weakref.WeakValueDictionary()
        )
        self._made_up_addresses = range(0)
        self.device = _read_device(
            output(ctypes.POINTER(_native.DeviceInfo), lib.ag_context_device, self._id).contents
        )
        token = uuid.uuid4().hex
        self._by_token[token] = self
        self._identity = PICKLE_FORMAT, str(self.device), token  # in its arrays' pickles

    def __del__(self) -> None:
        self._destroy(self._id)
        for lender in getattr(self, "_lenders", {}).values():
            lender.release_streams()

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
        wait_in_steps(lib.ag_context_wait_for, self._id)
        lib.ag_context_wait(self._id)
        self._imports.sweep()

    def free_bytes(self) -> int:
        """The device's free memory, or an estimate where the driver doesn't tell. `trim` may add to it."""
        free = _native.Word()
        lib.ag_context_free_bytes(self._id, ctypes.byref(free), None)
        return free.value

    def trim(self) -> None:
        """Gives the memory of dead arrays back to the driver, for other libraries to use."""
        self.wait()
        lib.ag_pool_trim(self._id, 0)

    @property
    def queue(self) -> Queue:
        """The default one."""
        queue = Queue(self, self._queue_id, is_owned=False)
        self._on_default_queue.add(queue)
        return queue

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

    def _follow_lenders(self) -> None:
        """Holds back the default queue for the launches that have run on other libraries' streams."""
        for lender in self._lenders.values():
            _native.check(lender.order_before(self._queue_id))

    def _note_sharing(self) -> None:
        """From now on a launch on another library's arrays may depend on the work of our queues."""
        if not self._is_sharing:
            self._is_sharing = True
            self._follow_lenders()
            for lender in self._lenders.values():
                lender.note_sharing()

    def _move_to_legacy_stream(self) -> None:
        """A hand-over doesn't tell when the other side's work ends. But CuPy, Numba and
        PyTorch work on CUDA's legacy stream by default, so on that one all is in order."""
        self._note_sharing()
        if self._is_on_legacy_stream or self._has_shown_stream:
            return
        self._is_on_legacy_stream = True
        legacy = word(lib.ag_queue_adopt, self._id, None)
        _native.check(_core.order_queues(self._queue_id, legacy))
        self._queue_id = legacy
        for user in self._on_default_queue:
            user._move_to(legacy)

    def _queue_of(self, queue: Queue | None) -> Queue:
        self._queue_id_of(queue)
        return queue or self.queue

    def _queue_id_of(self, queue: Queue | None) -> int:
        if queue is None:
            return self._queue_id
        if not isinstance(queue, Queue) or queue.context is not self:
            raise InvalidError(f"queue takes an anygpu.Queue of the same context, not {queue!r}")
        return queue._id


def retire(
    context: OpenDevice, value: object, failures: Any = (Error, AttributeError, TypeError)
) -> None:
    """Keeps the value alive for the present work of every queue. It is for finalisers."""
    try:
        events = [word(lib.ag_event_record, queue._id) for queue in context._all_queues()]
        context._imports.retire(events, value)
    except failures:
        pass  # The context or Python is ending, and no more work runs.
