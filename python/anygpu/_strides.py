"""Where the elements of a view lie. Offsets and strides are in bytes, as NumPy's."""

from __future__ import annotations

import math
import operator
from collections.abc import Iterable, Sequence
from functools import lru_cache
from types import SimpleNamespace
from typing import Any, NamedTuple, SupportsIndex, TypeAlias

import numpy as np

from ._errors import InvalidError, RangeError

Shape: TypeAlias = tuple[int, ...]
ShapeLike: TypeAlias = SupportsIndex | Sequence[SupportsIndex]

_MAX_WORK: Any = 1 << 16  # An exact answer on overlap can take exponential time.


def read_shape(shape: ShapeLike) -> Shape:
    is_several = isinstance(shape, Sequence) or (isinstance(shape, np.ndarray) and shape.ndim > 0)
    lengths: Any = shape if is_several else (shape,)
    return tuple(map(operator.index, lengths))


def read_axis(axis: SupportsIndex, rank: int) -> int:
    if not -rank <= operator.index(axis) < rank:
        raise getattr(np, "exceptions", np).AxisError(operator.index(axis), rank)
    return operator.index(axis) % rank


def read_axes(axes: ShapeLike | None, rank: int) -> Shape:
    """None is all of them."""
    if axes is None:
        return tuple(range(rank))
    found = tuple(read_axis(axis, rank) for axis in read_shape(axes))
    if len(set(found)) < len(found):
        raise InvalidError(f"the axes {axes} name one twice")
    return found


@lru_cache(maxsize=1024)
def c_strides(shape: Shape, itemsize: int) -> Shape:
    return tuple(itemsize * math.prod(shape[axis + 1 :]) for axis in range(len(shape)))


class Flags(NamedTuple):
    c_contiguous: bool
    f_contiguous: bool
    writeable: bool


def read_order(order: str | None, flags: Flags) -> str:
    """Settles NumPy's order "A". It follows the layout, which a copy on the host doesn't keep."""
    order = (order or "C").upper()
    return order if order != "A" else "F" if flags.f_contiguous > flags.c_contiguous else "C"


class Layout(NamedTuple):
    start: int  # of the element whose indices are all 0
    shape: Shape
    strides: Shape

    def is_in_c_order(self, itemsize: int) -> bool:
        wanted = c_strides(self.shape, itemsize)
        return (
            self.strides == wanted
            or 0 in self.shape
            or all(
                n == 1 or a == b for n, a, b in zip(self.shape, self.strides, wanted, strict=True)
            )
        )

    def alignment(self) -> int:
        """What every element's offset is a multiple of; 0 for anything."""
        return math.gcd(self.start, *(s for _, s in self.long_axes()))

    def long_axes(self) -> list[tuple[int, int]]:
        """The length and the stride of each that has several elements."""
        return [(n, s) for n, s in zip(self.shape, self.strides, strict=True) if n > 1]

    def span(self, itemsize: int) -> range:
        """From the lowest byte to the highest."""
        if 0 in self.shape:
            return range(self.start, self.start)
        reaches = [(n - 1) * s for n, s in self.long_axes()]
        return range(
            self.start + sum(reach for reach in reaches if reach < 0),
            self.start + sum(reach for reach in reaches if reach > 0) + itemsize,
        )

    def seen_as(self, element: np.dtype[Any], itemsize: int) -> Layout:
        """The same bytes as `element`s, where its own elements have `itemsize` bytes."""
        if element.itemsize == itemsize:
            return self
        start, shape, strides = self
        row = math.prod(shape[-1:]) * itemsize
        if row % element.itemsize or not shape:
            raise InvalidError(f"rows of {row} bytes can't be seen as {element}")
        if 0 not in shape and shape[-1] > 1 and strides[-1] != itemsize:
            raise InvalidError(f"to be seen as {element}, the last axis must have no gaps")
        return Layout(
            start, (*shape[:-1], row // element.itemsize), (*strides[:-1], element.itemsize)
        )

    def permuted(self, axes: Iterable[int]) -> Layout:
        """Axes that aren't named are dropped."""
        order = list(axes)
        return Layout(
            self.start, tuple(self.shape[a] for a in order), tuple(self.strides[a] for a in order)
        )

    def broadcast(self, shape: Shape) -> Layout:
        if shape == self.shape:
            return self
        extra = len(shape) - len(self.shape)
        if extra < 0 or any(
            n not in (1, m) for n, m in zip(self.shape, shape[extra:], strict=True)
        ):
            raise InvalidError(f"can't broadcast the shape {self.shape} to {shape}")
        kept = (0 if n == 1 else s for n, s in zip(self.shape, self.strides, strict=True))
        return Layout(self.start, shape, (0,) * extra + tuple(kept))

    def reshaped(self, shape: Shape) -> Layout | None:
        """None if that takes a copy. There is at least one element."""
        runs = merge_axes(self.shape, [self.strides])
        strides = []
        left, stride = 1, 0
        for length in reversed(shape):
            if left == 1 and runs:
                left, (stride,) = runs.pop()
            if left % length:
                return None
            strides.append(stride)
            left, stride = left // length, stride * length
        return Layout(self.start, shape, tuple(reversed(strides)))

    def indexed(self, keys: Sequence[Any]) -> Layout:
        """By integers, slices, None and one Ellipsis."""
        start, shape, strides = self.start, [], []
        axes = zip(self.shape, self.strides, strict=True)
        for key in without_ellipsis(keys, len(self.shape), sum(k is not None for k in keys)):
            length, stride = (1, 0) if key is None else next(axes)
            if key is None or isinstance(key, slice):
                chosen = range(length)[key or slice(None)]
                start += chosen.start * stride if chosen else 0
                shape.append(len(chosen))
                strides.append(stride * chosen.step if len(chosen) > 1 else stride)
            elif -length <= operator.index(key) < length:
                start += operator.index(key) % length * stride
            else:
                raise RangeError(f"the index {key} is outside a length of {length}")
        return Layout(start, tuple(shape), tuple(strides))


def _is_basic(key: Any) -> bool:
    if key is None or key is Ellipsis or isinstance(key, slice):
        return True
    return hasattr(key, "__index__") and not isinstance(key, bool | np.bool_) and not np.ndim(key)


def names_fields(key: object) -> bool:
    return isinstance(key, list) and bool(key) and all(isinstance(name, str) for name in key)


def gives_view(key: object) -> bool:
    """Indexing by it does, as it has no mask or array of indices."""
    keys = key if isinstance(key, tuple) else (key,)
    return isinstance(key, str) or names_fields(key) or all(map(_is_basic, keys))


def without_ellipsis(keys: Sequence[Any], rank: int, used: int) -> list[Any]:
    """With whole slices in its place, or at the end. `used` counts the keys' axes, and it as one."""
    places = [at for at, key in enumerate(keys) if key is Ellipsis]
    if len(places) > 1:
        raise RangeError("an index can have only one ellipsis")
    spare = rank - used + len(places)
    if spare < 0:
        raise RangeError(f"there are too many indices for an array of {rank} axes")
    at = places[0] if places else len(keys)
    return [*keys[:at], *[slice(None)] * spare, *keys[at + 1 :]]


def merge_axes(shape: Shape, strides: Sequence[Shape]) -> list[tuple[int, Shape]]:
    """The fewest axes that walk several arrays in C order: each one's length, and the arrays' strides."""
    axes: list[tuple[int, Shape]] = []
    for length, steps in zip(shape, zip(*strides, strict=True), strict=True):
        if axes and axes[-1][1] == tuple(step * length for step in steps):
            axes[-1] = axes[-1][0] * length, steps
        elif length != 1:
            axes.append((length, steps))
    return axes


def _unreadable(layout: Layout, itemsize: int) -> Any:
    """A NumPy array at a made-up address. Only its layout may be used."""
    interface = {
        "data": ((1 << 40) + layout.start, True),
        "shape": layout.shape,
        "strides": layout.strides,
        "typestr": f"|V{itemsize}",
        "version": 3,
    }
    return np.asarray(SimpleNamespace(__array_interface__=interface))


def overlap(a: Layout, a_itemsize: int, b: Layout, b_itemsize: int) -> bool:
    """Two fields of the same records don't. Where it is too hard to tell, they do."""
    first, second = a.span(a_itemsize), b.span(b_itemsize)
    return max(first.start, second.start) < min(first.stop, second.stop) and bool(
        np.may_share_memory(_unreadable(a, a_itemsize), _unreadable(b, b_itemsize), _MAX_WORK)
    )
