"""The context, in which arrays, mirrors and programs are made."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _creation, _pinned, _program, _types
from ._array import Array
from ._device import PICKLE_FORMAT, OpenDevice
from ._errors import InvalidError, NoDeviceError
from ._graph import Graph
from ._image import Access, Image, Kind
from ._memory import Memory, shape_and_element, to_host_layout
from ._mirror import Mirror
from ._native import bundle_desc, lib, unsigned, word
from ._program import Language, Math, Path, Program, Types
from ._queue import Queue
from ._strides import ShapeLike

_MOST_ALIGNMENT = 128


class Context(OpenDevice):
    """An open device, which lasts as long as anything that was made in it.

    `device` and `backend` take what ANYGPU_DEVICE and ANYGPU_BACKEND take, and win over them.
    `batch` forces the gathering of launches on or off. A card that the `bundle` covers needs no
    compiler, and the context takes its algorithms."""

    def empty(self, shape: ShapeLike, dtype: DTypeLike, *, addressable: bool = False) -> Array:
        """Pointers in device memory may point only to an addressable array."""
        return Array._create(self, shape, dtype, addressable)

    def zeros(self, shape: ShapeLike, dtype: DTypeLike, *, addressable: bool = False) -> Array:
        return self._settled(_creation.clear(self.empty(shape, dtype, addressable=addressable)))

    def ones(self, shape: ShapeLike, dtype: DTypeLike) -> Array:
        return self.full(shape, np.ones((), np.dtype(dtype).base), dtype)

    def full(self, shape: ShapeLike, value: ArrayLike, dtype: DTypeLike | None = None) -> Array:
        """The value is broadcast, and without a dtype it gives its own."""
        array = self.empty(shape, np.asarray(value).dtype if dtype is None else dtype)
        array[...] = value
        return self._settled(array)

    def arange(
        self, start: Any, stop: Any = None, step: Any = 1, dtype: DTypeLike | None = None
    ) -> Array:
        """As np.arange, made on the device."""
        start, stop = (0, start) if stop is None else (start, stop)
        return self._settled(_creation.arange(self, start, stop, step, dtype))

    def _settled(self, array: Array) -> Array:
        if self._queues:
            self.queue.wait()  # Another may be the first to use it.
        return array

    def pinned(self, shape: ShapeLike, dtype: DTypeLike) -> NDArray[Any]:
        """An empty NumPy array in pinned host memory, which copies at full speed and need not block."""
        return _pinned.empty(self, shape, dtype)

    def empty_on_host(self, shape: ShapeLike, dtype: DTypeLike) -> tuple[Array, NDArray[Any]]:
        """Host memory that kernels read and write in place, as an Array and as a NumPy array. A
        kernel sees what the host wrote before its launch, and the host what it wrote after a wait."""
        lengths, element = shape_and_element(shape, dtype)
        id = word(
            lib.ag_buffer_create_on_host,
            self._id,
            _types.storage_type(element),
            math.prod(lengths),
            None,
        )
        array = Array(self, id, lengths, element)
        array._memory.is_addressable = True
        return array, _pinned.over(array.address, lengths, element, array)

    def array_at(self, address: int, shape: ShapeLike, dtype: DTypeLike) -> Array:
        """A view of the elements at an address within a live array, such as a pointer field holds."""
        lengths, element = shape_and_element(shape, dtype)
        address = unsigned("an address", address, 64)
        id = word(
            lib.ag_buffer_at, self._id, address, _types.storage_type(element), math.prod(lengths)
        )
        memory, start = Memory(), address % _MOST_ALIGNMENT
        memory.shared_at = address - start
        memory.is_addressable = True  # If it isn't, that was noted when its address was taken.
        return Array(self, id, lengths, element, None, memory, start)

    def new_graph(self) -> Graph:
        return Graph(self)

    @staticmethod
    def _unpickle(format: int, device: str, token: str, host: NDArray[Any]) -> Array:
        """An array returns to its context. In another process, arrays that shared one share one again."""
        if format != PICKLE_FORMAT:
            raise InvalidError(
                f"the array was pickled in format {format}, and this anygpu reads {PICKLE_FORMAT}"
            )
        context = Context._by_token.get(token)
        if context is None:
            try:
                context = Context(device)
            except NoDeviceError:
                context = Context()
            Context._by_token[token], context._identity = (
                context,
                (format, str(context.device), token),
            )
        return Array._upload(context, host)

    def array(
        self, values: ArrayLike, dtype: DTypeLike | None = None, *, addressable: bool = False
    ) -> Array:
        """A copy of host values, whatever their strides and byte order."""
        return Array._upload(self, values, dtype, addressable)

    def from_dlpack(self, tensor: object, *, queue: Queue | None = None) -> Array:
        """Shares a CUDA tensor's memory, by DLPack or else by __cuda_array_interface__. The queue's
        later work follows the producer's present work."""
        self._note_sharing()
        return Array._adopt(self, tensor, queue)

    def empty_image(
        self,
        shape: ShapeLike,
        dtype: DTypeLike,
        kind: Kind = "2d",
        *,
        normalized: bool = False,
        access: Access = "read-write",
    ) -> Image:
        """`shape` is a NumPy array's, such as (height, width) or (height, width, 4). Kernels see the
        integers of a `normalized` image as floats up to 1."""
        return Image(self, shape, dtype, kind, normalized, access)

    def image(
        self,
        values: ArrayLike | Array,
        kind: Kind = "2d",
        *,
        normalized: bool = False,
        access: Access = "read-write",
    ) -> Image:
        """The same with a copy of those pixels."""
        pixels = values if isinstance(values, Array) else to_host_layout(values)
        image = Image(self, pixels.shape, pixels.dtype, kind, normalized, access)
        image.set(pixels)
        if self._queues:
            self.queue.wait()  # Another may be the first to use it.
        return image

    def image_over(
        self,
        array: Array,
        kind: Literal["1d-buffer", "2d"] = "1d-buffer",
        *,
        normalized: bool = False,
        access: Access = "read-write",
    ) -> Image:
        """An image that shares the array's memory."""
        if kind not in ("1d-buffer", "2d") or not isinstance(array, Array):
            raise InvalidError("image_over takes an anygpu.Array, and the kind '1d-buffer' or '2d'")
        return Image(self, array.shape, array.dtype, kind, normalized, access, array)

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
        members = _program.source_members(
            source, name, defines, includes, headers, instances, options, math, language
        )
        return _program.build(self, types or {}, members)

    def load(self, bundle: Path | bytes) -> Program:
        """The program of a bundle, from its path or its bytes. It needs no compiler if it covers the device."""
        return Program(self, word(lib.ag_program_load, self._id, bundle_desc(bundle)))
