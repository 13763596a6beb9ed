"""Turns any Python value into a launch's argument. The extension has a short cut for the everyday ones."""

from __future__ import annotations

import operator
import struct
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _aliasing, _exchange, _layout, _native, _packing, _pointers, _spellings, _types
from ._array import Array
from ._device import OpenDevice
from ._errors import ArgumentError, InvalidError, warn
from ._image import Image, Painted, Region, Sampler, stand_in
from ._memory import to_host_layout
from ._mirror import Mirror
from ._native import Arg
from ._queue import Queue
from ._repacked import Repacked
from ._stand_ins import StandIn, note_copy


@dataclass(frozen=True)
class Local:
    """This many bytes for a `local` pointer parameter of OpenCL C."""

    bytes: int

    def __post_init__(self) -> None:
        if not 0 <= operator.index(self.bytes) < 1 << 64:
            raise InvalidError(f"local memory can't have {self.bytes} bytes")


def value_arg(type: int, raw: NDArray[Any]) -> Any:
    """The caller keeps `raw` alive."""
    return Arg(_native.ARG_VALUE, type, raw.ctypes.data, 0)


def number_arg(value: object, where: str) -> Any:
    """None for what is no number."""
    if isinstance(value, float | np.floating):
        return Arg(_native.ARG_FLOAT, 0, None, int.from_bytes(struct.pack("<d", value), "little"))
    if not isinstance(value, int | np.integer | np.bool_):
        return None
    if not -(1 << 63) <= int(value) < 1 << 64:
        raise ArgumentError(f"{where} got the number {value}, which doesn't fit in 64 bits")
    return Arg(_native.ARG_UINT if int(value) >> 63 > 0 else _native.ARG_INT, 0, None, int(value))


class _HostArray:
    """A NumPy array's copy on the device, for the length of one launch."""

    def __init__(self, context: OpenDevice, host: NDArray[Any], where: str) -> None:
        self.host = host
        self.where = where
        self.array = Array._upload(context, host)
        self.is_written = False
        self._before: NDArray[Any] | None = None

    def return_only_changes(self) -> None:
        if self.is_written and self._before is None:
            self._before = to_host_layout(self.host).copy()

    def finish(self, queue: Queue | None) -> bool:
        """False if the kernel has changed an array that is read-only."""
        if not self.is_written:
            return True
        after = self.array.get(queue=queue)
        if not self.host.flags.writeable:
            before = to_host_layout(self.host) if self._before is None else self._before
            return not _aliasing.differ(before, after)
        if self._before is None:
            np.copyto(self.host, after)
        else:
            _aliasing.copy_changes(self.host, self._before, after)
        return True


def _arrays_in(value: object) -> Iterator[Array]:
    """Those that a struct's pointers lead to."""
    if isinstance(value, Array):
        yield value
    elif isinstance(value, Mapping | list | tuple):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _arrays_in(item)


def _as_vectors(structs: Array, param: Any) -> Array:
    """The view lives as long as the structs do. CUDA C's 3-vectors have no type but their numbers'."""
    if param.size == _types.size_of(param.type):
        return structs._as_type(param.type)
    numbers = structs.reshape(-1).view(_types.scalar_dtype(param.type))
    view: Array = structs._views.setdefault(param.type, numbers)
    return view


def _warn_of_overlap(first: str, second: str, reason: str) -> None:
    warn(
        f"{first} overlaps {second.partition(': ')[2]}, but {reason}: all writes are kept, yet the kernel can't see through one what it wrote through the other"
    )


class Launch:
    """One launch's converted arguments, and what has to follow it.

    An array that is passed twice gets one stand-in, and so do two equal views that may both be
    written. Any others get their own, which is what a `const` view of an output wants."""

    def __init__(self, context: OpenDevice, queue: Queue | None) -> None:
        context._queue_id_of(queue)
        self._context = context
        self._queue = queue
        self._kept: list[object] = []
        self._hosts: dict[object, _HostArray] = {}
        self._tensors: dict[int, Array] = {}
        self._repacked: dict[object, Repacked] = {}
        self._stand_ins: dict[object, StandIn] = {}
        self._is_recorded = queue is not None and queue._records
        self._painted: list[Painted] = []
        self._in_place: list[tuple[object, bool, str]] = []  # value, whether it is written, where

    def prepare(self) -> None:
        """Deals with arguments that overlap. It comes after all conversions."""
        hosts = {copy: copy.host for copy in self._hosts.values()}
        for copy in hosts:
            if (
                copy.is_written
                and copy.host.flags.writeable
                and _aliasing.overlaps_itself(copy.host)
            ):
                warn(f"{copy.where} has elements that share memory, which they don't on the device")
                copy.return_only_changes()
        for a, b in _aliasing.overlapping(hosts):
            if any(copy.is_written and copy.host.flags.writeable for copy in (a, b)):
                _warn_of_overlap(a.where, b.where, "each NumPy array gets its own copy")
                a.return_only_changes()
                b.return_only_changes()
        copies = self._device_copies()
        for packed in copies:
            others = [(o.records, o.is_written, o.where) for o in copies if o is not packed]
            others += [
                (array, is_written, where)
                for value, is_written, where in self._in_place
                for array in _arrays_in(value)
            ]
            for array, is_written, where in others:
                if (is_written or packed.is_written) and packed.records._overlaps(array):
                    _warn_of_overlap(packed.where, where, "it is repacked into a copy")
                    packed.return_only_changes()
        for painted in self._painted:
            if any(painted.array._overlaps(array) for array in self._written_beside(painted)):
                painted.return_only_changes()

    def _written_beside(self, painted: Painted) -> Iterator[Array]:
        yield from (other.array for other in self._painted if other is not painted)
        yield from (copy.records for copy in self._device_copies() if copy.is_written)
        yield from _arrays_in([value for value, is_written, _ in self._in_place if is_written])

    def _device_copies(self) -> list[Repacked | StandIn]:
        """In the order in which they go back, since a stand-in may be repacked in turn."""
        return [*dict.fromkeys(self._repacked.values()), *self._stand_ins.values()]

    def finish(self) -> None:
        for packed in self._device_copies():
            packed.finish()
        for painted in self._painted:
            painted.finish()
        if (
            self._tensors and not self._is_recorded
        ):  # The producer's stream knows nothing of this launch.
            self._context._queue_of(self._queue).wait()
        lost = [
            copy for copy in dict.fromkeys(self._hosts.values()) if not copy.finish(self._queue)
        ]
        for copy in lost:
            warn(f"{copy.where} is read-only, so what the kernel wrote to it is lost")

    def convert(self, value: Any, param: Any, where: str) -> Any:
        value = _spellings.from_ctypes(value)
        if value is None:
            return Arg(_native.ARG_NULL)
        if isinstance(value, Local):
            return Arg(_native.ARG_LOCAL, 0, None, value.bytes)
        if isinstance(value, Image | Sampler):
            return value._as_arg()
        if isinstance(value, Region):
            raise ArgumentError(f"{where} got part of an image, and a kernel takes a whole one")
        if param.image_uses and isinstance(value, np.ndarray | Array) and value.ndim:
            return self._as_image(value, param, where)
        if param.kind >= _native.PARAM_IMAGE:
            wanted = "Image or an array" if param.kind == _native.PARAM_IMAGE else "Sampler"
            raise ArgumentError(f"{where} expects an anygpu.{wanted}, got {type(value).__name__}")
        if isinstance(value, Mapping):
            self._in_place.append((value, True, where))
        if isinstance(value, Mirror):
            return self._mirror(value, param, where)
        if not isinstance(value, Array) and (
            param.kind == _native.PARAM_BUFFER or np.isscalar(value)
        ):
            number = number_arg(value, where)
            if number is not None:
                return number
        if isinstance(value, Array) or param.kind == _native.PARAM_BUFFER:
            return self._in_kernels_layout(
                self._on_device(value, param, where), param, where
            )._as_arg()
        if param.kind == _native.PARAM_LOCAL:
            raise ArgumentError(f"{where} expects local memory; pass anygpu.Local(bytes)")
        raw = _packing.pack(param.type, value, where)
        self._kept.append(raw)
        return value_arg(param.type, raw)

    def _as_image(self, values: NDArray[Any] | Array, param: Any, where: str) -> Any:
        image = stand_in(self._context, values, param, where, self._queue)
        self._kept.append(image)
        if param.image_uses & _native.IMAGE_IS_WRITTEN:
            if not values.flags.writeable:
                raise ArgumentError(f"{where} is written, and got a read-only array")
            # The pixels go back by way of a device copy, which other arguments may share.
            array = values if isinstance(values, Array) else self._host_copy(values, True, where)
            self._painted.append(Painted(image, array.reshape(values.shape), self._queue))
        return image._as_arg()

    def _mirror(self, mirror: Mirror, param: Any, where: str) -> Any:
        if mirror.context is not self._context:
            raise InvalidError(f"{where} got a mirror of another context")
        if param.kind == _native.PARAM_LOCAL or not _types.fields_of(param.type):
            raise ArgumentError(f"{where} expects {_types.name_of(param.type)}, got a mirror")
        if param.kind == _native.PARAM_BUFFER:
            return mirror._as_buffer(param.type, not param.is_const, self._queue, where)._as_arg()
        return value_arg(param.type, mirror._as_value(param.type, self._queue, where))

    def _on_device(self, value: Any, param: Any, where: str) -> Array:
        if isinstance(value, np.ndarray):
            if self._is_recorded:
                raise ArgumentError(
                    f"{where} got a NumPy array, which a graph can't copy back; pass an anygpu.Array"
                )
            array = self._host_copy(value, not param.is_const, where)
        elif isinstance(value, Array):
            array = value
        elif _exchange.is_tensor(value):
            if id(value) not in self._tensors:
                queue = None if self._is_recorded else self._queue
                self._tensors[id(value)] = Array._adopt(self._context, value, queue)
            array = self._tensors[id(value)]
        else:
            raise ArgumentError(
                f"{where} expects an array of {_types.name_of(param.type)}, got {type(value).__name__}"
            )
        if param.kind == _native.PARAM_BUFFER:
            shape = value.shape if isinstance(value, np.ndarray) else array.shape
            _pointers.check_rows(shape, array.dtype, param.type, where)
        return array if array._id else self._stand_in(array, not param.is_const, where)

    def _stand_in(self, view: Array, is_written: bool, where: str) -> Array:
        if not is_written and view._could_be_whole(view._layout, view.dtype):
            self._in_place.append((view, False, where))
            return view._packed()
        key = view._memory, view._layout, view.dtype, is_written
        if key not in self._stand_ins:
            cure = (
                "make the pointer const"
                if view.flags.c_contiguous and view._is_read_only
                else "keep a copy() of the view, or pass the whole array"
            )
            note_copy(view, where, cure)
            self._stand_ins[key] = StandIn(view, is_written, where, self._queue)
        return self._stand_ins[key].array

    def _host_copy(self, host: NDArray[Any], is_written: bool, where: str) -> Array:
        keys = [id(host), _aliasing.view_key(host)] if is_written else [id(host)]
        known = next((self._hosts[key] for key in keys if key in self._hosts), None)
        copy = known or _HostArray(self._context, host, where)
        copy.is_written |= is_written
        for key in keys:
            self._hosts.setdefault(key, copy)
        return copy.array

    def _in_kernels_layout(self, array: Array, param: Any, where: str) -> Array:
        self._kept.append(array)
        is_written, is_pointer = not param.is_const, param.kind == _native.PARAM_BUFFER
        if array.dtype.names and is_pointer and _types.is_struct(param.type):
            return self._as_structs(array, param.type, is_written, where)
        vector = _spellings.vector_as_struct(param.type, param.size) if is_pointer else 0
        if vector and "x" in (array.dtype.names or ()):
            numbers = _as_vectors(self._as_structs(array, vector, is_written, where), param)
            if array._view_type == vector:
                array._remember_view(param.type, numbers._id)
            return numbers
        self._in_place.append((array, is_written, where))
        if (
            is_pointer
            and array.dtype.kind == "c"
            and _spellings.complex_dtype(param.type) == array.dtype
        ):
            return array._as_type(param.type)
        return array

    def _as_structs(self, array: Array, type: int, is_written: bool, where: str) -> Array:
        plan = _layout.repacking(array._type, type, where)
        has_pointers = _pointers.has_pointers(type)
        # A kernel may overwrite padding, where spare fields would lie. But records with pointers
        # may lead to each other, and a copy's would lead to the originals.
        is_safe = has_pointers or not plan.has_spare_fields
        if not plan.moves_nothing or (is_written and not is_safe):
            structs = self._repacked_copy(array, plan, is_written, where)
            _pointers.check_addresses(array, structs, where, self._queue)
            return structs
        self._in_place.append((array, is_written, where))
        structs = array._as_type(type)
        if has_pointers:
            _pointers.check_addresses(array, structs, where, self._queue)
            array._memory.note_short_cut(array)
        if is_safe:
            array._remember_view(type, structs._id)
        return structs

    def _repacked_copy(
        self, array: Array, plan: _layout.Repacking, is_written: bool, where: str
    ) -> Array:
        keys: list[object] = [(id(array), plan)]
        keys += [(array._memory, array._start, array.nbytes, plan)] if is_written else []
        known = next((self._repacked[key] for key in keys if key in self._repacked), None)
        if not known:
            note_copy(
                array,
                where,
                f"make it with the kernel's layout, as program.dtype gives that of a struct: {_types.dtype_of(plan.struct)}",
            )
        copy = known or Repacked(array, plan, where, self._queue)
        copy.is_written |= is_written
        for key in keys:
            self._repacked.setdefault(key, copy)
        return copy.structs
