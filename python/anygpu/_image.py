"""Images, and the samplers that kernels read them with."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _loops, _native, _types
from ._array import Array
from ._device import OpenDevice
from ._errors import ArgumentError, InvalidError, choose, warn
from ._memory import to_host_layout
from ._native import Arg, Destroyer, lib, word
from ._queue import Queue
from ._strides import ShapeLike, read_shape

Kind: TypeAlias = Literal["1d", "2d", "3d", "1d-array", "2d-array", "1d-buffer"]
Access: TypeAlias = Literal["read-write", "read", "write"]

# In the order of ag_image_shape, each with its count of axes.
_AXES: dict[Kind, int] = {"1d": 1, "2d": 2, "3d": 3, "1d-array": 2, "2d-array": 3, "1d-buffer": 1}
_ACCESS = {"read-write": 0, "read": 1, "write": 2}
_FILTERS = {"nearest": 0, "linear": 1}
_EDGES = {"clamp": 0, "border": 1, "repeat": 2, "mirror": 3}
_PACKED = _native.Strides()


@dataclass(frozen=True)
class Sampler:
    """How a kernel reads an image. `normalized` coordinates run from 0 to 1."""

    filter: Literal["nearest", "linear"] = "nearest"
    edge: Literal["clamp", "border", "repeat", "mirror"] = "clamp"
    normalized: bool = False

    def __post_init__(self) -> None:
        self._as_struct()

    def _as_struct(self) -> Any:
        return _native.Sampler(
            choose("filter", _FILTERS, self.filter),
            choose("edge", _EDGES, self.edge),
            self.normalized,
        )

    def _as_arg(self) -> Any:
        s = self._as_struct()
        return Arg(_native.ARG_SAMPLER, 0, None, s.filter << 32 | s.edge << 16 | s.is_normalized)


class ImageObject(int):
    """A cudaTextureObject_t or cudaSurfaceObject_t: a number that keeps its image alive."""

    image: Image


class Region:
    """A box of an image's pixels, such as image[10:20, :5]. Its axes are a NumPy array's, so the
    width comes last, before any channels. Reads and writes block, and fills and copies don't."""

    def __init__(self, image: Image, spans: tuple[range, ...]) -> None:
        self._owner = None if image is self else image  # so that there is no cycle
        self._spans = spans
        self.dtype: np.dtype[Any] = image.dtype
        self.shape: tuple[int, ...] = (*map(len, spans), *image._channels)

    def __repr__(self) -> str:
        spans = ", ".join(f"{span.start}:{span.stop}" for span in self._spans)
        return f"{self._image!r}[{spans}]"

    @property
    def _image(self) -> Any:
        return self._owner or self

    def _as_region(self) -> Any:
        spans = self._spans[::-1]
        size = _native.Size(len(spans), tuple(map(len, spans)))
        return _native.Region(tuple(span.start for span in spans), size)

    def _queue_id(self, queue: Queue | None) -> int:
        return int(self._image.context._queue_id_of(queue))

    def _copy_host(self, copy: Any, host: NDArray[Any], queue: Queue | None) -> None:
        arguments = self._image._id, self._as_region(), host.ctypes.data, _PACKED
        self._image.context._queue_of(queue)._copy_host(copy, arguments, host, wait=True)

    def _check_alike(self, other: Array | Region) -> None:
        if (other.shape, other.dtype) != (self.shape, self.dtype):
            raise InvalidError(
                f"can't copy between {self.shape} of {self.dtype} and {other.shape} of {other.dtype}"
            )

    def get(self, *, queue: Queue | None = None) -> NDArray[Any]:
        """A NumPy array with the pixels as they are stored."""
        host = np.empty(self.shape, self.dtype)
        self._copy_host(lib.ag_queue_read_image, host, queue)
        return host

    def set(self, values: ArrayLike | Array | Region, *, queue: Queue | None = None) -> None:
        """Takes host values, converted and broadcast as by NumPy, or an Array or pixels of this shape and dtype."""
        if not isinstance(values, Array | Region):
            host = np.broadcast_to(to_host_layout(values, self.dtype), self.shape)
            self._copy_host(lib.ag_queue_write_image, np.ascontiguousarray(host), queue)
            return
        self._check_alike(values)
        to = self._queue_id(queue), self._image._id, self._as_region()
        if isinstance(values, Array):
            whole = values._packed(queue)
            lib.ag_queue_copy_to_image(*to, whole._id, _PACKED)
        else:
            lib.ag_queue_copy_image(*to, values._image._id, values._as_region())

    def fill(self, pixel: ArrayLike, *, queue: Queue | None = None) -> None:
        """With one number for each channel, or one for all."""
        host = np.broadcast_to(to_host_layout(pixel, self.dtype), self._image._channels).copy()
        lib.ag_queue_fill_image(
            self._queue_id(queue), self._image._id, self._as_region(), host.ctypes.data
        )

    def to_array(self, out: Array | None = None, *, queue: Queue | None = None) -> Array:
        """Copies the pixels to a new Array, or to `out`."""
        out = Array._create(self._image.context, self.shape, self.dtype) if out is None else out
        self._check_alike(out)
        if not out._id:
            out.set(self.to_array(queue=queue), queue=queue)
            return out
        lib.ag_queue_copy_from_image(
            self._queue_id(queue), out._id, _PACKED, self._image._id, self._as_region()
        )
        return out

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("an image reaches the host only as a copy")
        return to_host_layout(self.get(), dtype)

    def __getitem__(self, key: slice | tuple[slice, ...]) -> Region:
        keys = key if isinstance(key, tuple) else (key,)
        if len(keys) > len(self._spans) or any(
            not isinstance(k, slice) or k.step not in (None, 1) for k in keys
        ):
            raise InvalidError(
                f"this image takes up to {len(self._spans)} slices with no step, not {key!r}"
            )
        cut = tuple(span[k] for span, k in zip(self._spans, keys, strict=False))
        return Region(self._image, cut + self._spans[len(keys) :])

    def __setitem__(
        self, key: slice | tuple[slice, ...], values: ArrayLike | Array | Region
    ) -> None:
        self[key].set(values)


class Image(Region):
    """Pixels that kernels read through samplers, from Context.image, empty_image or image_over."""

    _destroy = Destroyer(lib.ag_image_destroy)
    _id = 0

    def __init__(
        self,
        context: OpenDevice,
        shape: ShapeLike,
        dtype: DTypeLike,
        kind: Kind,
        normalized: bool,
        access: Access,
        over: Array | None = None,
    ) -> None:
        lengths = read_shape(shape)
        axes = choose("kind", _AXES, kind)
        self.context: Any = context
        self.dtype = _types.native_dtype(dtype)
        self.kind = kind
        self.normalized = normalized
        self._channels = lengths[axes:]
        if len(lengths) < axes or self._channels not in ((), (1,), (2,), (4,)):
            raise InvalidError(
                f"a {kind} image has {axes} axes, or one more with 1, 2 or 4 channels; got the shape {lengths}"
            )
        if self.dtype.kind not in "iuf" or not all(0 <= n < 1 << 64 for n in lengths):
            raise InvalidError(
                f"an image can't have the shape {lengths} and the dtype {self.dtype}"
            )
        if over is None and kind == "1d-buffer":
            over = Array._create(context, lengths, self.dtype)
        if over is not None:
            if access != "read":
                over._require_writable()
            over = over._in_place("an image over it")
        self._over = over
        lanes = math.prod(self._channels)
        desc = _native.descriptor(
            _native.ImageDesc,
            pixel=_types.type_of(self.dtype) + (128 * lanes if lanes > 1 else 0),  # AG_VECTOR
            size=_native.Size(axes, lengths[:axes][::-1]),
            is_array=kind.endswith("array"),
            is_normalized=normalized,
            access=choose("access", _ACCESS, access),
            buffer=0 if over is None else over._id,
        )
        self._id = word(lib.ag_image_create, context._id, desc, None)
        super().__init__(self, tuple(map(range, lengths[:axes])))

    def __del__(self) -> None:
        self._destroy(self._id)

    def __reduce__(self) -> str:
        raise TypeError("an image can't be copied or pickled")

    def __repr__(self) -> str:
        return (
            f"<anygpu.Image {self.kind} {self.shape} of {self.dtype} on {self.context.device.name}>"
        )

    def _as_arg(self) -> Any:
        return Arg(_native.ARG_IMAGE, 0, None, self._id)

    def _object(self, number: int) -> ImageObject:
        self.context._note_sharing()
        result = ImageObject(number)
        result.image = self
        return result

    def texture(self, sampler: Sampler | None = None) -> ImageObject:
        """For a cudaTextureObject_t parameter or field."""
        if not isinstance(sampler, Sampler | None):
            raise InvalidError(f"a texture takes an anygpu.Sampler, not {sampler!r}")
        return self._object(
            word(lib.ag_image_texture, self._id, (sampler or Sampler())._as_struct())
        )

    def surface(self) -> ImageObject:
        """For a cudaSurfaceObject_t parameter or field."""
        return self._object(word(lib.ag_image_surface, self._id))


def _likeliest(kinds: list[Kind], shape: tuple[int, ...]) -> Kind:
    """The first with the array's count of axes. A short last one of three or more is channels."""
    axes = len(shape) - (len(shape) > 2 and shape[-1] <= 4)
    return next((kind for kind in kinds if _AXES[kind] == axes), kinds[0])


def _check_channels(image: Image, uses: int, where: str) -> None:
    """An array's shape is only a guess at its pixels, as with floats that are meant as float4s."""
    read = [count for count in (1, 2, 4) if uses & count * _native.IMAGE_AS_1_CHANNEL]
    given = math.prod(image._channels)
    if read and given not in read:
        warn(
            f"{where} is read as pixels of {read[-1]} channel(s), and the shape {image.shape} gives pixels of {given}; reshape it, or pass an anygpu.Image"
        )


def stand_in(
    context: OpenDevice, values: NDArray[Any] | Array, param: Any, where: str, queue: Queue | None
) -> Image:
    """An image with those values, of the kind that a kernel's parameter takes."""
    kinds = [kind for at, kind in enumerate(_AXES, 1) if param.image_shapes >> at & 1]
    normalized = (
        values.dtype.kind in "iu"
        and values.dtype.itemsize < 4
        and bool(param.image_uses & _native.IMAGE_AS_FLOAT)
    )
    kind = _likeliest(kinds or list(_AXES), values.shape)
    try:
        image = Image(context, values.shape, values.dtype, kind, normalized, "read-write")
    except InvalidError as error:
        raise ArgumentError(f"{where}: {error}") from None
    _check_channels(image, param.image_uses, where)
    image.set(values, queue=queue)
    return image


class Painted:
    """An image that a launch writes in an array's stead."""

    def __init__(self, image: Image, array: Array, queue: Queue | None) -> None:
        self.array = array
        self._image = image
        self._queue = queue
        self._before: Array | None = None

    def return_only_changes(self) -> None:
        """For an array whose memory the launch may also write in another way."""
        self._before = self._image.to_array(queue=self._queue)

    def finish(self) -> None:
        if self._before is None:
            self._image.to_array(self.array, queue=self._queue)
            return
        arrays = self.array, self._before, self._image.to_array(queue=self._queue)
        target, before, after = (array._place() for array in arrays)
        context = self.array.context
        _loops.copy_changes(context, target, before, after, context._queue_id_of(self._queue))
