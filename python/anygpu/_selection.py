"""Indexing by masks and by arrays of indices.

The indices become one array of offsets in bytes, and a loop then moves the elements at those."""

from __future__ import annotations

import math
import operator
from typing import Any

import numpy as np

from . import _loops
from ._algorithms import select
from ._array import Array
from ._creation import arange, clear
from ._elementwise import as_array, broadcast_shape, copy_where
from ._errors import InvalidError, RangeError
from ._formulas import STORED
from ._loops import WORDS, Formula, Place
from ._memory import warn_of_mask
from ._operators import implements
from ._strides import Layout, c_strides, gives_view, read_axis, without_ellipsis

_ADD_INDEX = """long at = (long)index + ((long)index < 0 ? length : 0);
    if (at < 0 || at >= length) *bad = 1; else offset += at * stride; sum = offset""".replace(
    "\n", ""
)


@implements(np.flatnonzero)
def _flatnonzero(a: Array) -> Any:
    if a.dtype not in STORED:
        return NotImplemented
    everywhere = arange(a.context, 0, a.size, 1, np.int64)
    return select(everywhere, "mask[i]", mask=a.astype(bool, copy=False))


@implements(np.nonzero)
def _nonzero(a: Array) -> Any:
    if a.dtype not in STORED or not a.ndim:
        return NotImplemented
    indices = [_flatnonzero(a)]
    for length in a.shape[:0:-1]:
        indices[:1] = divmod(indices[0], length)
    return tuple(indices)


def _read_key(context: Any, key: Any) -> Any:
    """An Array for a mask or for indices, and an int, a slice, None or Ellipsis as it is."""
    if gives_view((key,)):
        return key
    if not isinstance(key, Array):
        warn_of_mask(key)
        given, key = key, np.asarray(key)
        key = key.astype(np.int64) if not key.size and not isinstance(given, np.ndarray) else key
    if key.dtype.kind not in "biu":
        raise RangeError(
            f"an index is an integer, a slice, a field's name, or an array of integers or bools, and not of {key.dtype}"
        )
    return as_array(context, key)


def _is_mask(key: Any) -> bool:
    return isinstance(key, Array) and key.dtype.kind == "b"


def _check_mask(mask: Array, shape: tuple[int, ...]) -> None:
    if mask.shape != shape:
        raise RangeError(
            f"a mask of the shape {mask.shape} can't index axes of the lengths {shape}"
        )


def _axes_of(key: Any) -> int:
    return key.ndim if _is_mask(key) else int(key is not None)


class _Selection:
    """`view` is the array after the slices, and each of its `axes` has an array among `indices`."""

    def __init__(self, array: Array, keys: list[Any]) -> None:
        self.context = array.context
        self.may_be_bad = any(isinstance(key, Array) and not _is_mask(key) for key in keys)
        self.axes: list[int] = []
        self.indices: list[Array] = []
        basic: list[Any] = []
        used = rank = 0  # of the array's axes, and of the view's
        first = None
        for key in without_ellipsis(keys, array.ndim, sum(map(_axes_of, keys))):
            first = rank if first is None and not isinstance(key, slice | None) else first
            if isinstance(key, Array):
                found = self._indices_of(key, array.shape[used : used + key.ndim])
                self.axes += range(rank, rank + len(found))
                self.indices += found
                basic += [slice(None)] * _axes_of(key) or [None]
                rank += len(found)
            else:
                basic.append(key)
                rank += isinstance(key, slice | None)
            used += _axes_of(key)
        self.view = array._part(tuple(basic))
        # As in NumPy, the indices' axes take the place of neighbouring keys, and else come first.
        places = [
            at
            for at, key in enumerate(keys)
            if not isinstance(key, slice | None) and key is not Ellipsis
        ]
        self._position = first or 0 if places[-1] - places[0] < len(places) else 0
        try:
            self.index_shape = broadcast_shape(*self.indices)
        except ValueError:
            raise RangeError(
                f"indices of the shapes {[each.shape for each in self.indices]} can't be broadcast together"
            ) from None
        self._rest = [at for at in range(self.view.ndim) if at not in self.axes]
        self.shape = self._spliced([self.view.shape[at] for at in self._rest], self.index_shape)

    def _indices_of(self, key: Array, lengths: tuple[int, ...]) -> tuple[Array, ...]:
        if not _is_mask(key):
            return (key if key._id else key.copy(),)
        _check_mask(key, lengths)
        found: tuple[Array, ...] = _nonzero(key if key.ndim else key.reshape(1))
        return found

    def _spliced(self, others: Any, of_indices: Any) -> tuple[int, ...]:
        return (*others[: self._position], *of_indices, *others[self._position :])

    def offsets(self, strides: Any = None) -> Array:
        """It waits, to raise for a bad index. `strides` stand for those of the indexed axes."""
        total = clear(Array._create(self.context, self.index_shape, np.int64))
        bad = clear(Array._create(self.context, (), np.int32))
        strides = strides or [self.view.strides[axis] for axis in self.axes]
        for axis, index, stride in zip(self.axes, self.indices, strides, strict=True):
            arrays = (
                ("in", STORED[index.dtype], "index"),
                ("in", "long", "offset"),
                ("out", "long", "sum"),
            )
            values = (
                ("value", "long", "length"),
                ("value", "long", "stride"),
                ("value", "global int *", "bad"),
            )
            places = index._place(total.shape), total._place(), total._place()
            loop = _loops.loop_for(self.context, Formula(_ADD_INDEX, arrays + values))
            loop.run(total.shape, [*places, self.view.shape[axis], stride, bad])
        if self.may_be_bad and bad.get():
            raise RangeError(
                f"an index is outside the lengths {[self.view.shape[axis] for axis in self.axes]}"
            )
        return total

    def keep_last(self, offsets: Array) -> None:
        """Where indices repeat, the last one wins, as in NumPy. The others' offsets become LONG_MIN."""
        lengths = tuple(self.view.shape[axis] for axis in self.axes)
        if offsets.size >> 32:
            raise InvalidError("an assignment takes fewer than 2**32 indices")
        self.may_be_bad = False
        cells = self.offsets(c_strides(lengths, 1))
        last = Array._create(self.context, math.prod(lengths), np.uint32)
        arrays = ("in", "long", "cell"), ("near", "long", "offset")
        parameters = (*arrays, ("value", "global uint *", "last"), ("value", "int", "stage"))
        code = "if (stage == 0) atomic_xchg(last + cell, 0u); else if (stage == 1) atomic_max(last + cell, (uint)i); else if (last[cell] != i) *offset = LONG_MIN"
        loop = _loops.loop_for(self.context, Formula(code, parameters))
        for stage in range(3):
            loop.run(cells.shape, [cells._place(), offsets._place(), last, stage])

    def move(self, view: Array, offsets: Array, other: Array, writes_view: bool) -> None:
        """`view` is this one's or a field of that, and `other` has the selection's shape likewise."""
        inner = range(self.view.ndim, view.ndim)
        near, far = view._place(), other._place()
        size = _loops.word_size(near, far)
        strides = self._spliced(
            [view.strides[at] for at in (*self._rest, *inner)], [0] * offsets.ndim
        )
        near = near._replace(layout=Layout(near.layout.start, other.shape, strides))
        steps = self._spliced([0] * (len(self._rest) + len(inner)), offsets.strides)
        spread = Place(offsets, Layout(0, (*other.shape, view.itemsize // size), (*steps, 0)), 8)
        type = WORDS[size]
        element = f"*(global {type} *)((global uchar *)near + offset)"
        code = f"if (offset != LONG_MIN) {element} = far" if writes_view else f"far = {element}"
        roles = (
            ("in", "long", "offset"),
            ("near", type, "near"),
            ("in" if writes_view else "out", type, "far"),
        )
        places = [spread, _loops.in_words(near, size), _loops.in_words(far, size)]
        _loops.loop_for(self.context, Formula(code, roles)).run(spread.layout.shape, places)


def _read_keys(array: Array, key: Any) -> list[Any]:
    return [_read_key(array.context, each) for each in (key if isinstance(key, tuple) else (key,))]


@implements(operator.getitem)
def _get(array: Array, key: Any) -> Any:
    selection = _Selection(array, _read_keys(array, key))
    result = Array._create(array.context, selection.shape, array.dtype)
    selection.move(selection.view, selection.offsets(), result, writes_view=False)
    if array._memory.has_host_data:
        result._memory.note_write()
    return result if result.ndim else result.get()[()]


@implements(operator.setitem)
def _set(array: Array, key: Any, values: Any) -> None:
    keys = _read_keys(array, key)
    source = as_array(array.context, values, array.dtype).astype(array.dtype, copy=False)
    if len(keys) == 1 and _is_mask(mask := keys[0]) and not source.ndim:  # This needs no wait.
        _check_mask(mask, array.shape[: mask.ndim])
        copy_where(array, source, mask._part((..., *[None] * (array.ndim - mask.ndim))))
        return
    selection = _Selection(array, keys)
    is_one_value = source.size == 1
    source = (source.copy() if source._overlaps(array) else source)._broadcast(selection.shape)
    offsets = selection.offsets()
    if selection.may_be_bad and offsets.size > 1 and not is_one_value:
        selection.keep_last(offsets)
    if source._memory.has_host_data:
        array._memory.note_write()
    for name in array.dtype.names or () if array._has_holes else [...]:
        selection.move(selection.view._part(name), offsets, source._part(name), writes_view=True)


@implements(np.take)
def _take(a: Array, indices: Any, axis: int | None = None) -> Any:
    if not isinstance(a, Array) or _is_mask(key := _read_key(a.context, indices)) or not a.ndim:
        return NotImplemented
    a, axis = (a.reshape(-1), 0) if axis is None else (a, read_axis(axis, a.ndim))
    return _get(a, (*[slice(None)] * axis, as_array(a.context, key)))
