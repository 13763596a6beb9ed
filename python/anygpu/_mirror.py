"""Scalars and NumPy arrays that a kernel takes as one struct."""

from __future__ import annotations

import weakref
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _aliasing, _layout, _packing, _types
from ._array import Array
from ._device import OpenDevice
from ._element import warn_of_attribute
from ._errors import ArgumentError, InvalidError, UnknownNameError, warn
from ._image import Region, Sampler
from ._layout import Bytes, Repacking
from ._memory import cast_by_name, to_host_layout
from ._native import FIELD_TO_CONST, lib, word
from ._queue import Queue
from ._types import Field


class _DeviceCopy:
    """A mirror's values on the device, in the layout of one kernel struct."""

    def __init__(self, context: OpenDevice, type: int, is_in_memory: bool, where: str) -> None:
        self.context = context
        self.type = type
        self.where = where
        self.fields = {field.name: field for field in _types.fields_of(type)}
        self.raw = np.zeros(_types.size_of(type), np.uint8)
        self.arrays: dict[str, Array] = {}  # of the pointer fields that NumPy arrays feed
        self.pointees: dict[str, object] = {}  # what the other fields' pointers need alive
        # Of NumPy arrays that overlap: their values at the last push or pull.
        self.synced: dict[str, NDArray[Any]] = {}
        self.is_raw_stale = False
        # Arrays that kernels may have written, though a `const` pointer leads there now.
        self.carried: set[str] = set()
        # The queues of the graphs that have recorded it in each way.
        self.by_pointer: weakref.WeakSet[Queue] = weakref.WeakSet()
        self.by_value: weakref.WeakSet[Queue] = weakref.WeakSet()
        self.was_recorded = False
        self.struct = None
        if is_in_memory:
            id = word(lib.ag_buffer_create, context._id, type, 1, self.raw.ctypes.data)
            self.struct = Array(context, id, (1,), _types.dtype_of(type))

    def may_have_changed(self) -> bool:
        """Of the struct on the device. A replay doesn't come by here."""
        return self.is_raw_stale or self.was_recorded

    def note_launch(self, queue: Queue | None, graphs: weakref.WeakSet[Queue]) -> None:
        if queue is not None and queue._records:
            graphs.add(queue)
            self.was_recorded |= graphs is self.by_pointer
            queue._keep((self, self.arrays, dict(self.pointees)))

    def refresh(self) -> None:
        """Reads the struct, and follows pointers that a kernel has swapped."""
        self.context.wait()
        if self.struct is not None and self.may_have_changed():
            self.raw = _layout.raw_bytes(self.struct.get())
            by_address = {array.address: array for array in self.arrays.values() if array.size}
            before = self.arrays
            self.arrays = {
                name: by_address.get(int(_packing.unpack_field(self.raw, self.fields[name])), array)
                for name, array in before.items()
            }
            self.pointees = {
                name: self._pointee(self.fields[name], value)
                for name, value in self.pointees.items()
            }
            self.carried |= {name for name in before if self.arrays[name] is not before[name]}
        self.is_raw_stale = False

    def _plan(self, field: Field, host: NDArray[Any]) -> Repacking | None:
        target = lib.ag_type_target(field.type)
        if not host.dtype.names or not _types.is_struct(target):
            return None
        return _layout.repacking(_types.type_of(host.dtype), target, f"{self.where}.{field.name}")

    def _upload(self, field: Field, value: NDArray[Any]) -> Array:
        host = to_host_layout(value)
        plan = self._plan(field, host)
        if plan:
            packed = np.zeros(host.shape, _types.dtype_of(lib.ag_type_target(field.type)))
            plan.pack(host, packed, f"{self.where}.{field.name}")
            host = packed
        return Array._upload(self.context, host, addressable=self.struct is not None)

    def _must_stay(self, name: str, fresh: Array) -> bool:
        """A graph has the address of the field's array, which the fresh values fit."""
        old = self.arrays.get(name)
        if old is None or not self.by_value:
            return False
        is_shared = sum(array is old for array in self.arrays.values()) > 1
        return not is_shared and (old.shape, old.dtype) == (fresh.shape, fresh.dtype)

    def push(self, values: Mapping[str, Any]) -> None:
        """Changes nothing unless every value fits."""
        self.refresh()
        raw = self.raw.copy()
        arrays = {name: array for name, array in self.arrays.items() if name not in values}
        uploaded: dict[object, Array] = {}
        refills: list[tuple[Array, Array]] = []
        for name, value in values.items():
            field = self.fields[name]
            if isinstance(value, np.ndarray) and lib.ag_type_target(field.type) and not field.shape:
                keys: list[object] = [(id(value), field.type)]
                if not field.flags & FIELD_TO_CONST:  # Equal views that are written are one array.
                    keys.append((_aliasing.view_key(value), field.type))
                known = [uploaded[key] for key in keys if key in uploaded]
                value = known[0] if known else self._upload(field, value)
                if not known and self._must_stay(name, value):
                    refills.append((self.arrays[name], value))
                    value = self.arrays[name]
                arrays[name] = value
                uploaded = dict.fromkeys(keys, value) | uploaded
            _packing.pack_field(raw, field, value, f"{self.where}.{name}")
        hosts = {name: values.get(name, self.pointees.get(name)) for name in arrays}
        shared = self._find_overlaps(hosts, arrays)
        if self.by_value and not np.array_equal(raw, self.raw):
            warn(
                f"a graph has recorded {self.where} by value, so its replays won't see the new {', '.join(values)}; record it again, or pass it by pointer"
            )
        for array, fresh in refills:
            array.set(fresh)
            self.context.wait()
        if self.struct is not None:
            lib.ag_buffer_write(self.struct._id, 0, 1, raw.ctypes.data)
        self.carried -= values.keys()
        self.raw, self.arrays = raw, arrays
        self.pointees.update(values)
        kept = {name: old for name, old in self.synced.items() if name not in values}
        self.synced = kept | {
            name: to_host_layout(hosts[name]).copy() for name in shared - kept.keys()
        }

    def _find_overlaps(self, hosts: Mapping[str, Any], arrays: Mapping[str, Array]) -> set[str]:
        shared = set()
        for a, b in _aliasing.overlapping(hosts):
            if (
                arrays[a] is not arrays[b]
                and not self.fields[a].flags & self.fields[b].flags & FIELD_TO_CONST
            ):
                warn(
                    f"{self.where}.{a} overlaps {b}, but each NumPy array gets its own copy: a pull keeps all writes, yet kernels can't see through one what they wrote through the other"
                )
                shared |= {a, b}
        return shared

    def _download(self, field: Field, host: NDArray[Any]) -> NDArray[Any]:
        """The array as it would be with the device's values."""
        found = self.arrays[field.name].get()
        if found.size != host.size:
            raise InvalidError(
                f"{self.where}.{field.name} has {found.size} elements on the device, and {host.size} on the host"
            )
        plan = self._plan(field, to_host_layout(host)) if host.dtype.names else None
        if not plan:
            return found.reshape(host.shape)
        merged = _layout.exact_copy(self.synced.get(field.name, to_host_layout(host)))
        plan.unpack(found, merged)
        return merged

    def _leads_to(self, field: Field, array: Array) -> bool:
        """Kernels can change a pointer only in a struct that is in memory."""
        if self.struct is None or not array.size:
            return True
        return int(_packing.unpack_field(self.raw, field)) == array.address

    def _pointee(self, field: Field, value: Any) -> Any:
        """A kernel may have swapped an Array for another of the mirror's."""
        if not isinstance(value, Array) or self._leads_to(field, value):
            return value
        others = (each for each in self.pointees.values() if isinstance(each, Array) and each.size)
        return next((other for other in others if self._leads_to(field, other)), value)

    def warn_of_moved_pointers(self, values: Mapping[str, Any], where: str) -> None:
        for name, value in values.items():
            array = self.arrays.get(name, value)
            if isinstance(array, Array) and not self._leads_to(self.fields[name], array):
                warn(
                    f"a kernel has changed the pointer {self.where}.{name}, but {where} takes the mirror in another layout, where it leads to its array's start again"
                )

    def read(self, name: str, value: Any) -> Any:
        """What the device has for a field whose value on the host is `value`."""
        field = self.fields[name]
        if name in self.arrays:
            return self._download(field, value)
        if lib.ag_type_target(field.type):
            return self._pointee(field, value)
        found = _packing.unpack_field(self.raw, field)
        if np.iscomplexobj(value):
            found = (found[..., 0] + 1j * found[..., 1])[()]
        if not isinstance(value, np.ndarray):
            return found
        return np.array(np.broadcast_to(cast_by_name(found, value.dtype), value.shape))

    def may_be_written(self, name: str) -> bool:
        return name in self.carried or not self.fields[name].flags & FIELD_TO_CONST

    def carry_over(self, name: str, value: Any) -> Any:
        """As `read`, but a number that no kernel has changed keeps the digits that its field lacks."""
        if isinstance(value, float | np.floating):
            pushed = self.raw.copy()
            _packing.pack_field(pushed, self.fields[name], value, f"{self.where}.{name}")
            if np.array_equal(pushed, self.raw):
                return value
        return self.read(name, value)

    def pull(self, name: str, value: Any) -> Any:
        """Gives the field's new value. A NumPy array is written in place, if it may be."""
        if not isinstance(value, np.ndarray):
            return self.read(name, value)
        if not self.may_be_written(name):
            return value
        found = self.read(name, value)
        if not value.flags.writeable:
            before = self.synced.get(name, to_host_layout(value, found.dtype))
            if _aliasing.differ(before, found):
                warn(
                    f"{self.where}.{name} is read-only, so what kernels wrote to it can't be pulled"
                )
        elif name in self.synced:
            _aliasing.copy_changes(value, self.synced[name], found)
            self.synced[name] = found
        else:
            np.copyto(value, found)
        return value


class Mirror(Mapping[str, Any]):
    """Named values that a kernel takes as one struct, from Context.mirror.

    The first launch copies them to the device, where they stay. `pull` brings back what kernels
    have changed. Assigning a field pushes it; a NumPy array that is changed in place needs `push`."""

    __eq__ = object.__eq__
    __hash__ = object.__hash__

    def __init__(self, context: OpenDevice, values: Mapping[str, Any]) -> None:
        self.context: Any = context
        self._values = dict(values)
        self._device: _DeviceCopy | None = None

    def __repr__(self) -> str:
        return f"<anygpu.Mirror {self._values!r}>"

    def __len__(self) -> int:
        return len(self._values)

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __getitem__(self, name: str) -> Any:
        return self._values[name]

    def __setitem__(self, name: str, value: Any) -> None:
        self._chosen((name,))
        if self._device:
            self._device.push({name: value})
        self._values[name] = value

    def __setattr__(self, name: str, value: Any) -> None:
        if not name.startswith("_"):
            warn_of_attribute(name, self.__dict__.get("_values"))
        super().__setattr__(name, value)

    def _chosen(self, names: tuple[str, ...]) -> dict[str, Any]:
        for name in names:
            if name not in self._values:
                raise UnknownNameError(
                    f"the mirror has no field {name!r}; its fields are: {', '.join(self)}"
                )
        return {name: self._values[name] for name in names or self._values}

    def push(self, *names: str) -> None:
        """Copies these fields, or all, to the device, after the context's present work."""
        chosen = self._chosen(names)
        if self._device:
            self._device.push(chosen)

    def pull(self, *names: str) -> Mirror:
        """Copies these fields, or all, back, after the context's present work."""
        chosen = self._chosen(names)
        if self._device:
            self._device.refresh()
            for name, value in chosen.items():
                self._values[name] = self._device.pull(name, value)
        return self

    def _describe(self, name: str, names: _types.Names) -> int:
        """Arrays become pointers, and all else lies in the struct as NumPy would store it."""
        fields = []
        end, alignment = 0, 1
        for key, value in self._values.items():
            if isinstance(value, np.ndarray | Array):
                is_const = isinstance(value, np.ndarray) and not value.flags.writeable
                pointer = _types.type_of(_types.native_dtype(value.dtype), names) + 1
                field, size = Field(key, 0, pointer, (), FIELD_TO_CONST * is_const), 8
            elif value is None or isinstance(value, Mapping | Region | Sampler):
                raise ArgumentError(
                    f"the type of {name}.{key} can't be told from {value!r}; declare the struct in the kernel"
                )
            else:
                host = to_host_layout(value)
                field, size = (
                    _types.field_for(key, 0, np.dtype((host.dtype, host.shape)), names),
                    host.nbytes,
                )
            step = lib.ag_type_alignment(field.type)
            fields.append(field._replace(offset=end + -end % step))
            end, alignment = fields[-1].offset + size, max(alignment, step)
        return _types.define(name, end + -end % alignment, fields)

    def _bind(self, type: int, is_in_memory: bool, where: str) -> _DeviceCopy:
        old = self._device
        if old and old.type == type and (old.struct is not None or not is_in_memory):
            return old
        _packing.check_names(type, self._values, where)
        values = self._values
        if old:  # The device's values carry over to the other layout.
            old.refresh()
            read: dict[int, Any] = {}  # so that one array under two names stays one
            values = {
                name: read.setdefault(id(old.arrays[name]), old.read(name, value))
                if name in old.arrays
                else old.carry_over(name, value)
                for name, value in values.items()
            }
            old.warn_of_moved_pointers(values, where)
        device = _DeviceCopy(self.context, type, is_in_memory, _types.name_of(type))
        device.push(values)
        if old:
            device.pointees, device.synced = old.pointees, old.synced
            self._values |= {name: new for name, new in values.items() if isinstance(new, Array)}
            device.carried = set(filter(old.may_be_written, old.arrays))
            if old.by_pointer or old.by_value:
                warn(
                    f"{where} takes the mirror in another layout than a graph has recorded, so that graph's replays now work on a copy of their own"
                )
        self._device = device
        return device

    def _as_buffer(self, type: int, is_written: bool, queue: Queue | None, where: str) -> Array:
        device = self._bind(type, True, where)
        device.note_launch(queue, device.by_pointer)
        if is_written and device.by_value:
            warn(
                f"{where} may change a mirror that a graph has recorded by value, and its replays won't see that"
            )
        device.is_raw_stale = True
        assert device.struct is not None
        return device.struct

    def _as_value(self, type: int, queue: Queue | None, where: str) -> Bytes:
        device = self._bind(type, False, where)
        if device.may_have_changed():
            device.refresh()
        device.note_launch(queue, device.by_value)
        if queue is not None and queue._records and device.by_pointer:
            warn(f"{where} is recorded by value, so replays won't see what kernels change in it")
        return device.raw
