"""Arrays in device memory, and their views."""

from __future__ import annotations

import ctypes
import math
import operator
from types import EllipsisType
from typing import Any, SupportsIndex, overload

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _element, _exchange, _loops, _printing, _strides, _types
from ._device import OpenDevice
from ._errors import InvalidError
from ._loops import Place
from ._memory import MadeAtFirstUse, Memory, shape_and_element, short_row, to_host_layout
from ._native import ARG_BUFFER, Arg, Word, lib, word
from ._operators import ON_DEVICE, Operators
from ._queue import Queue
from ._strides import (
    Flags,
    Layout,
    ShapeLike,
    c_strides,
    gives_view,
    names_fields,
    read_axes,
    read_shape,
)
from ._types import DType

# A view that reaches over no more bytes than this is read with its gaps, which takes no kernel.
_SHORT_SPAN = 1 << 14


class Array(Operators):
    """Elements on a device, from Context.array and its kin. It is indexed and computes as NumPy's does.

    Reads and writes block. Work on the device doesn't."""

    # An array is whole or a window. A whole one is a buffer of the library's: in C order, aligned and
    # writable. Any other view is a window on its `_base`, which is whole, and its `_id` is 0. The
    # extension makes whole arrays with only a context, a shape and a dtype, so the rest has defaults.
    _base: Array | None = None
    _strides: tuple[int, ...] | None = None
    _start = 0  # of the first element, in bytes within the memory
    _keeper: object = None  # of memory that isn't ours
    _is_read_only = False
    _has_holes = False  # It shows some of its records' fields, and must not write the others.
    _memory: Any = MadeAtFirstUse(Memory)
    _views: Any = MadeAtFirstUse(dict)

    def __init__(
        self,
        context: OpenDevice,
        id: int,
        shape: tuple[int, ...],
        dtype: DType,
        keeper: object = None,
        memory: Memory | None = None,
        start: int = 0,
    ) -> None:
        self._id = id
        self._is_records = bool(dtype.names)
        self.context: Any = context
        self._shape = shape
        self._dtype = dtype
        self._short_row = short_row(shape, dtype)
        if memory:
            self._keeper, self._memory, self._start = keeper, memory, start
        if dtype.names and type(self) is Array:
            self.__class__ = _Records

    @classmethod
    def _create(
        cls, context: OpenDevice, shape: ShapeLike, dtype: DTypeLike, addressable: bool = False
    ) -> Array:
        lengths, element = shape_and_element(shape, dtype)
        create = lib.ag_buffer_create_addressable if addressable else lib.ag_buffer_create
        id = word(create, context._id, _types.storage_type(element), math.prod(lengths), None)
        array = cls(context, id, lengths, element)
        if addressable:
            array._memory.is_addressable = True
        if addressable and element.names:
            array._memory.records = whole = array.reshape(-1)
            whole._memory = Memory()  # so that there is no cycle
            whole._memory.is_addressable = True
            context._addressable_records[id] = array._memory
        return array

    @classmethod
    def _upload(
        cls,
        context: OpenDevice,
        values: ArrayLike,
        dtype: DTypeLike | None = None,
        addressable: bool = False,
    ) -> Array:
        host = to_host_layout(values, dtype)
        array = cls._create(context, host.shape, host.dtype, addressable)
        array._write(host, None)
        return array

    @classmethod
    def _adopt(cls, context: OpenDevice, tensor: object, queue: Queue | None) -> Array:
        loan = _exchange.borrow(context, tensor, context._queue_of(queue))
        span = loan.layout.span(loan.dtype.itemsize)
        id = word(lib.ag_buffer_adopt, context._id, _types.BYTES, len(span), span.start, 0)
        memory = Memory()
        memory.shared_at = 0
        base = cls(context, id, (len(span),), np.dtype("V1"), loan, memory, span.start)
        return base._window(loan.layout, loan.dtype, is_read_only=loan.is_read_only)

    def __repr__(self) -> str:
        return _printing.represent(self)

    def __str__(self) -> str:
        return _printing.values_of(self)

    def __reduce__(self) -> Any:
        return self.context._unpickle, (*self.context._identity, self.get())

    @property
    def shape(self) -> tuple[int, ...]:
        return self._shape

    @property
    def dtype(self) -> DType:
        return self._dtype

    @property
    def ndim(self) -> int:
        return len(self._shape)

    @property
    def size(self) -> int:
        return math.prod(self._shape)

    @property
    def itemsize(self) -> int:
        return self._dtype.itemsize

    @property
    def nbytes(self) -> int:
        return self.size * self._dtype.itemsize

    @property
    def strides(self) -> tuple[int, ...]:
        """In bytes."""
        return self._strides or c_strides(self._shape, self._dtype.itemsize)

    @property
    def flags(self) -> Flags:
        layouts = self._layout, self._layout.permuted(reversed(range(self.ndim)))
        in_c, in_f = (layout.is_in_c_order(self.itemsize) for layout in layouts)
        return Flags(in_c, in_f, not self._is_read_only)

    def __len__(self) -> int:
        if not self._shape:
            raise TypeError("an array with no axes has no length")
        return self._shape[0]

    @property
    def address(self) -> int:
        """What a pointer field holds. The host can't read through it."""
        if self._base is not None:
            return self._in_place("a pointer to it").address
        self.context._note_sharing()
        address = word(lib.ag_buffer_address, self._id)
        if address:
            self._memory.shared_at = address - self._start
        if address and not self._memory.is_addressable and self.context.device.backend == "opencl":
            start, stop = address - self._start, address + self.nbytes
            known = self.context._made_up_addresses or range(start, stop)
            self.context._made_up_addresses = range(min(known.start, start), max(known.stop, stop))
        return address

    @property
    def native(self) -> tuple[int, int]:
        """The device pointer or cl_mem, and the first element's offset from it in bytes."""
        whole, memory = self._whole, Word()
        offset = word(lib.ag_buffer_native, whole._id, ctypes.byref(memory))
        self.context._note_sharing()
        if self.context.device.backend != "cuda":
            return memory.value, offset + self._start - whole._start
        if memory.value and self._memory.shared_at is None:
            self._memory.shared_at = memory.value - whole._start
        return memory.value + self._start - whole._start, offset

    @property
    def _type(self) -> int:
        return word(lib.ag_buffer_type, self._id) if self._id else _types.storage_type(self.dtype)

    def _as_arg(self) -> Any:
        return Arg(ARG_BUFFER, 0, None, self._id)

    @property
    def _whole(self) -> Array:
        return self if self._base is None else self._base

    @property
    def _layout(self) -> Layout:
        return Layout(self._start, self._shape, self.strides)

    def _place(self, shape: tuple[int, ...] | None = None) -> Place:
        """For a loop, to whose shape it is broadcast."""
        whole = self._whole
        layout = Layout(self._start - whole._start, self._shape, self.strides)
        layout = layout if shape is None else layout.broadcast(shape)
        return Place(whole, layout, self.itemsize, whole._start)

    def _may_overlap(self, other: Array) -> bool:
        """A first, quick test."""
        return self._memory.distance_to(other._memory) is not None

    def _overlaps(self, other: Array) -> bool:
        distance = self._memory.distance_to(other._memory)
        return distance is not None and _strides.overlap(
            self._layout,
            self.itemsize,
            other._layout._replace(start=other._start + distance),
            other.itemsize,
        )

    def _require_writable(self) -> None:
        if self._is_read_only:
            raise InvalidError(f"{self._describe()} is read-only")

    # Copies

    def get(
        self, *, out: NDArray[Any] | None = None, queue: Queue | None = None, wait: bool = True
    ) -> NDArray[Any]:
        """A NumPy array with the contents, after the queue's present work.

        With wait=False they are there once the queue has come that far. Only a copy to pinned
        memory surely doesn't block."""
        host = np.empty(self.shape, self.dtype) if out is None else out
        if not isinstance(host, np.ndarray) or (host.shape, host.dtype) != (self.shape, self.dtype):
            raise InvalidError(
                f"out must be a NumPy array of the shape {self.shape} and of {self.dtype}"
            )
        if not host.flags.writeable or not (wait or host.flags.c_contiguous):
            raise InvalidError("out must be writable, and with wait=False in C order")
        if wait and self._base is not None and len(self._layout.span(self.itemsize)) <= _SHORT_SPAN:
            np.copyto(host, self._read_with_gaps(queue))
        elif not host.flags.c_contiguous or (self._has_holes and out is not None and wait):
            np.copyto(host, self.get(queue=queue))
        else:
            whole = self._packed(queue)
            whole._copy_host(lib.ag_queue_read, host, queue, wait)
        return host

    def _read_with_gaps(self, queue: Queue | None) -> NDArray[Any]:
        if not self.size:
            return np.empty(self.shape, self.dtype)
        span = self._layout.span(self.itemsize)
        raw = self._whole._slice(span.start, (len(span),), np.dtype("u1")).get(queue=queue)
        return np.ndarray(self.shape, self.dtype, raw.data, self._start - span.start, self.strides)

    def set(
        self, values: ArrayLike | Array, *, queue: Queue | None = None, wait: bool = True
    ) -> None:
        """Takes host values, converted and broadcast as by NumPy, or an Array of this shape and dtype.

        With wait=False they must stay as they are until the queue has come that far."""
        self._require_writable()
        if isinstance(values, Array):
            if (values.shape, values.dtype) != (self.shape, self.dtype):
                raise InvalidError(f"can't copy {values._describe()} to {self._describe()}")
            self._copy_from(values, queue)
            return
        host = to_host_layout(values, self.dtype)
        while host.ndim > self.ndim and len(host) == 1:
            host = host[0, ...]
        self.context._queue_of(queue)._check_source(values, host, self.size)
        if not host.ndim:
            self.fill(host, queue=queue)
        elif self._base is None:
            self._write(np.asarray(np.broadcast_to(host, self.shape), order="C"), queue, wait)
        else:
            source = self._create(self.context, host.shape, host.dtype)
            source._write(host, queue, wait)
            self._copy_from(source._broadcast(self.shape), queue)

    def _write(self, host: NDArray[Any], queue: Queue | None, wait: bool = True) -> None:
        self._copy_host(lib.ag_queue_write, host, queue, wait)
        self._memory.note_write()

    def _copy_host(self, copy: Any, host: NDArray[Any], queue: Queue | None, wait: bool) -> None:
        arguments = self._id, 0, host.size, host.ctypes.data
        self.context._queue_of(queue)._copy_host(copy, arguments, host, wait)

    def _copy_from(self, other: Array, queue: Queue | None) -> None:
        """It has this shape and dtype, and may overlap."""
        if other._memory.has_host_data:
            self._memory.note_write()
        if other.context is not self.context:
            self._transfer_from(other._packed(None), queue)
        elif self._id and other._id:
            source = other._as_type(self._type)
            lib.ag_queue_copy(
                self.context._queue_id_of(queue), self._id, 0, source._id, 0, self.size
            )
        elif self._overlaps(other):
            if self._memory is not other._memory or self._layout != other._layout:
                self._copy_from(other.copy(queue=queue), queue)
        elif self._has_holes:
            for name in self.dtype.names or ():
                self[name]._copy_from(other[name], queue)
        elif self.size:
            _loops.copy(
                self.context, self._place(), other._place(), self.context._queue_id_of(queue)
            )

    def _transfer_from(self, other: Array, queue: Queue | None) -> None:
        target = self if self._id else self._create(self.context, self.shape, self.dtype)
        self.context.wait()
        other.context.wait()
        lib.ag_buffer_transfer(target._id, 0, other._as_type(target._type)._id, 0, self.size)
        if target is not self:
            self._copy_from(target, queue)

    def fill(self, value: Any, *, queue: Queue | None = None) -> None:
        self._require_writable()
        element = to_host_layout(value, self.dtype)
        if element.size != 1:
            raise InvalidError(f"a fill takes one element, not {element.size}")
        if self._base is not None:
            source = self._create(self.context, (), self.dtype)
            source.fill(element, queue=queue)
            self._copy_from(source._broadcast(self.shape), queue)
            return
        if any(element.tobytes()):
            self._memory.note_write()
        lib.ag_queue_fill(
            self.context._queue_id_of(queue), self._id, 0, self.size, element.ctypes.data
        )

    def copy(self, *, queue: Queue | None = None) -> Array:
        """In C order."""
        result = self._create(self.context, self.shape, self.dtype)
        result._copy_from(self, queue)
        return result

    def flatten(self) -> Array:
        return self.copy().reshape(-1)

    def astype(self, dtype: DTypeLike, *, casting: Any = "unsafe", copy: bool = True) -> Array:
        wanted = _types.native_dtype(dtype)
        if wanted == self.dtype:
            return self.copy() if copy else self
        if not np.can_cast(self.dtype, wanted, casting):
            raise TypeError(f"can't cast {self.dtype} to {wanted} by the rule {casting!r}")
        if wanted.kind not in "biufc" and not wanted.names:
            return self._upload(self.context, self.get().astype(wanted))
        result = self._create(self.context, self.shape, wanted)
        result[...] = self
        return result

    def _packed(self, queue: Queue | None = None) -> Array:
        """A whole array with these values, only to be read."""
        if self._base is None:
            return self
        return (
            self._in_place("")
            if self._could_be_whole(self._layout, self.dtype)
            else self.copy(queue=queue)
        )

    def _in_place(self, use: str) -> Array:
        """The same memory as a whole array."""
        if self._base is None:
            return self
        if not self._could_be_whole(self._layout, self.dtype):
            raise InvalidError(
                f"{self._describe()} has the strides {self.strides}, and {use} needs aligned elements in C order; use its copy()"
            )
        return self._base._slice(self._start, self.shape, self.dtype)

    def __copy__(self) -> Array:
        return self.copy()

    def __deepcopy__(self, memo: object) -> Array:
        return self.copy()

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("a device array reaches the host only as a copy")
        return to_host_layout(self.get(), dtype)

    # Views

    def _view(self, first: int, shape: tuple[int, ...], dtype: DType, type: int) -> Array:
        id = word(lib.ag_buffer_slice, self._id, first, math.prod(shape), type)
        start = self._start + first * self._dtype.itemsize
        return Array(self.context, id, shape, dtype, self._keeper, self._memory, start)

    def _as_type(self, type: int) -> Array:
        """A whole array's elements as another type of their size, such as a kernel's struct."""
        if type not in self._views:
            self._views.setdefault(type, self._view(0, self.shape, self.dtype, type))
        view: Array = self._views[type]
        return view

    def _slice(self, start: int, shape: tuple[int, ...], dtype: DType) -> Array:
        """A whole array that starts at any byte of this whole one."""
        first, rest = divmod(start - self._start if 0 not in shape else 0, self.itemsize)
        if rest:
            return self._view(0, (self.nbytes,), np.dtype("V1"), _types.BYTES)._slice(
                start, shape, dtype
            )
        return self._view(first, shape, dtype, _types.storage_type(dtype))

    @staticmethod
    def _could_be_whole(layout: Layout, dtype: DType) -> bool:
        is_aligned = 0 in layout.shape or not layout.start % _types.alignment_of(dtype)
        return is_aligned and layout.is_in_c_order(dtype.itemsize)

    def _window(
        self,
        layout: Layout,
        dtype: DType | None = None,
        *,
        is_read_only: bool = False,
        has_holes: bool | None = None,
    ) -> Array:
        """Any view, which is whole if it can be."""
        dtype = self.dtype if dtype is None else dtype
        is_read_only |= self._is_read_only
        has_holes = self._has_holes if has_holes is None else has_holes
        if not is_read_only and not has_holes and self._could_be_whole(layout, dtype):
            return self._whole._slice(layout.start, layout.shape, dtype)
        view = Array(self.context, 0, layout.shape, dtype, self._keeper, self._memory, layout.start)
        view._base, view._strides = self._whole, layout.strides
        view._is_read_only, view._has_holes = is_read_only, has_holes
        return view

    def _broadcast(self, shape: tuple[int, ...]) -> Array:
        """As for an assignment, which also drops first axes of one element."""
        layout, extra = self._layout, max(self.ndim - len(shape), 0)
        if self.shape[:extra] == (1,) * extra:
            layout = layout.permuted(range(extra, self.ndim))
        return (
            self
            if self.shape == shape
            else self._window(layout.broadcast(shape), is_read_only=True)
        )

    def reshape(self, *shape: ShapeLike, order: str = "C") -> Array:
        """A view if the strides allow one, and else a copy. One length may be -1."""
        lengths = tuple(length for part in shape for length in read_shape(part))
        if order == "F":
            return self.T.reshape(lengths[::-1]).T
        if order != "C":
            raise InvalidError(f"a reshape takes the order 'C' or 'F', not {order!r}")
        lengths = np.broadcast_to(np.False_, self.size).reshape(lengths).shape
        if self._base is None:
            return self._view(0, lengths, self.dtype, 0)
        layout = self._layout.reshaped(lengths) if self.size else None
        return self.copy().reshape(lengths) if layout is None else self._window(layout)

    def transpose(self, *axes: ShapeLike | None) -> Array:
        given = [axis for part in axes if part is not None for axis in read_shape(part)]
        order = read_axes(given or range(self.ndim)[::-1], self.ndim)
        if len(order) != self.ndim:
            raise InvalidError(f"{given} is no order of {self.ndim} axes")
        return self._window(self._layout.permuted(order))

    @property
    def T(self) -> Array:
        return self.transpose()

    def view(self, dtype: DTypeLike | None = None) -> Array:
        """The same bytes as another dtype, which changes the last axis's length."""
        element = self.dtype if dtype is None else np.dtype(dtype)
        if element == self.dtype:
            return self._window(self._layout)
        _types.storage_type(element.base)
        if element.shape:
            return self.view(f"V{element.itemsize}")._field(element, 0)
        layout = self._layout.seen_as(element, self.itemsize)
        return self._window(layout, element, has_holes=False)

    def _field(self, dtype: DType, offset: int) -> Array:
        element, inner = _types.split_subarray(dtype)
        strides = self.strides + c_strides(inner, element.itemsize)
        return self._window(
            Layout(self._start + offset, self.shape + inner, strides), element, has_holes=False
        )

    def _complex_part(self, index: int) -> Array:
        return self._field(np.dtype(f"f{self.itemsize // 2}"), index * self.itemsize // 2)

    @property
    def real(self) -> Array:
        return self._complex_part(0) if self.dtype.kind == "c" else self

    @real.setter
    def real(self, values: Any) -> None:
        self.real[...] = values

    @property
    def imag(self) -> Array:
        if self.dtype.kind == "c":
            return self._complex_part(1)
        zero = self._upload(self.context, np.zeros((), self.dtype))
        return zero._window(zero._layout.broadcast(self.shape), is_read_only=True)

    @imag.setter
    def imag(self, values: Any) -> None:
        self.imag[...] = values

    def _set_flat(self, values: Any) -> None:
        self.set(np.resize(to_host_layout(values, self.dtype), self.shape))

    flat = property(fset=_set_flat)

    def _part(self, key: Any) -> Array:
        """The view for a key without arrays."""
        if not isinstance(key, str) and not names_fields(key):
            return self._window(self._layout.indexed(key if isinstance(key, tuple) else (key,)))
        fields: Any = self.dtype.fields or {}
        for name in [key] if isinstance(key, str) else key:
            if name not in fields:
                known = (
                    f"only {', '.join(self.dtype.names)}" if self.dtype.names else "or any other"
                )
                raise InvalidError(f"{self._describe()} has no field {name!r}, {known}")
        if isinstance(key, str):
            return self._field(*fields[key][:2])
        return self._window(self._layout, self.dtype[key], has_holes=True)

    @overload
    def __getitem__(self, key: Array | NDArray[Any] | list[Any]) -> Array: ...
    @overload
    def __getitem__(self, key: str | slice | EllipsisType | None) -> Array: ...
    @overload
    def __getitem__(self, key: tuple[slice | EllipsisType | None, ...]) -> Array: ...
    @overload
    def __getitem__(
        self, key: tuple[slice, SupportsIndex] | tuple[SupportsIndex, slice]
    ) -> Array: ...
    @overload
    def __getitem__(self, key: SupportsIndex | tuple[Any, ...]) -> Any: ...
    def __getitem__(self, key: Any) -> Any:
        """As in NumPy: a view, or for a mask or indices a copy. A single element is read to the host."""
        if not gives_view(key):
            return ON_DEVICE[operator.getitem](self, key)
        part = self._part(key)
        keys = key if isinstance(key, tuple) else (key,)
        if part.ndim or any(each is Ellipsis or isinstance(each, str | list) for each in keys):
            return part
        return _element.linked(part.get()[()], part, ...)

    def __setitem__(self, key: Any, values: Any) -> None:
        self._require_writable()
        if not gives_view(key):
            ON_DEVICE[operator.setitem](self, key, values)
        elif isinstance(values, Array):
            ON_DEVICE[np.copyto](self._part(key), values, "unsafe")
        else:
            self._part(key).set(values)

    # Other libraries

    def __dlpack_device__(self) -> tuple[int, int]:
        return _exchange.device_of(self.context)

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object:
        if dl_device is not None and tuple(dl_device) != self.__dlpack_device__():
            raise BufferError(
                "an Array is shared on its own device only; get() copies it to the host"
            )
        is_versioned = max_version is not None and max_version[0] >= 1
        shared = self.copy() if copy else self
        return _exchange.export(self.context, shared, stream, is_versioned, bool(copy))

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        return _exchange.describe(self.context, self)


class _Records(Array):
    """Only these watch their attributes, which would slow the making of every array."""

    def __setattr__(self, name: str, value: Any) -> None:
        if name != "context" and not name.startswith("_"):
            _element.warn_of_attribute(name, self._dtype.names)
        super().__setattr__(name, value)
