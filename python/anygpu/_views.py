"""NumPy's functions that give views of an array. Writing to what they give writes the device."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import as_strided

from ._array import Array
from ._errors import InvalidError
from ._operators import implements
from ._strides import Layout, ShapeLike, read_axes, read_axis, read_order, read_shape


def _in_memory_order(a: Array) -> Array:
    """The axes go from the longest stride to the shortest.

    As in NumPy, an axis passes a broadcast one only on its way behind a longer stride.
    """
    steps = [abs(stride) * (length > 1) for stride, length in zip(a.strides, a.shape, strict=True)]
    axes: list[int] = []
    for axis in reversed(range(a.ndim)):
        longer = [at + 1 for at, other in enumerate(axes) if 0 < steps[axis] < steps[other]]
        axes.insert(max(longer, default=0), axis)
    return a.transpose(axes)


@implements(np.reshape)
def _reshape(a: Array, /, shape: ShapeLike, order: str = "C") -> Any:
    order = read_order(order, a.flags)
    return a.reshape(shape, order=order) if order in "CF" else NotImplemented


@implements(np.ravel)
def _ravel(a: Array, order: str = "C") -> Any:
    order = read_order(order, a.flags)
    if order == "K":
        return _ravel(_in_memory_order(a))
    if order not in "CF":
        return NotImplemented
    a = a.T if order == "F" else a
    return (a if a.flags.c_contiguous else a.copy()).reshape(-1)


@implements(np.transpose)
def _transpose(a: Array, axes: ShapeLike | None = None) -> Array:
    return a.transpose(axes)


@implements(np.swapaxes)
def _swapaxes(a: Array, axis1: int, axis2: int) -> Array:
    order = list(range(a.ndim))
    first, second = read_axis(axis1, a.ndim), read_axis(axis2, a.ndim)
    order[first], order[second] = second, first
    return a.transpose(order)


@implements(np.flip)
def _flip(m: Array, axis: ShapeLike | None = None) -> Array:
    flipped = read_axes(axis, m.ndim)
    return m._part(tuple(slice(None, None, -1 if at in flipped else 1) for at in range(m.ndim)))


@implements(np.shares_memory, np.may_share_memory)
def _shares_memory(a: Any, b: Any, /) -> bool:
    return isinstance(a, Array) and isinstance(b, Array) and a._overlaps(b)


@implements(np.squeeze)
def _squeeze(a: Array, axis: ShapeLike | None = None) -> Array:
    dropped = [at for at in read_axes(axis, a.ndim) if axis is not None or a.shape[at] == 1]
    if any(a.shape[at] != 1 for at in dropped):
        raise InvalidError(f"can't squeeze the axis {axis} out of the shape {a.shape}")
    return a._window(a._layout.permuted(at for at in range(a.ndim) if at not in dropped))


@implements(np.expand_dims)
def expand_dims(a: Array, axis: ShapeLike) -> Array:
    rank = a.ndim + len(read_shape(axis))
    added = read_axes(axis, rank)
    return a._part(tuple(None if at in added else slice(None) for at in range(rank)))


@implements(np.broadcast_to)
def _broadcast_to(array: Array, shape: ShapeLike) -> Array:
    lengths = np.broadcast_shapes(read_shape(shape))
    return array._window(array._layout.broadcast(lengths), is_read_only=True)


@implements(np.real)
def _real(val: Array) -> Array:
    return val.real


@implements(np.imag)
def _imag(val: Array) -> Array:
    return val.imag


def _numpys_views(function: Any, array: Any, *arguments: Any, **options: Any) -> Any:
    """For a function that looks at no element. NumPy gets an array that has only the layout."""
    others = *arguments, *options.values()
    if not isinstance(array, Array) or any(isinstance(each, Array) for each in others):
        return NotImplemented
    ghost = as_strided(np.empty(1, "u1"), array.shape, array.strides, writeable=False)

    def window(view: Any) -> Array:
        start = array._start + (view.ctypes.data - ghost.ctypes.data if view.size else 0)
        return array._window(Layout(start, view.shape, view.strides))

    result = function(ghost, *arguments, **options)
    return [*map(window, result)] if isinstance(result, list) else window(result)


def _as_numpy_lays_out(*functions: Any) -> None:
    for function in functions:
        implements(function)(partial(_numpys_views, function))


_as_numpy_lays_out(np.moveaxis, np.rollaxis, np.flipud, np.fliplr, np.rot90)
_as_numpy_lays_out(np.split, np.array_split, np.hsplit, np.vsplit, np.dsplit)


@implements(getattr(np, "matrix_transpose", None), getattr(np.linalg, "matrix_transpose", None))
def _matrix_transpose(x: Array, /) -> Any:
    return _swapaxes(x, -1, -2) if x.ndim > 1 else NotImplemented


@implements(getattr(np, "unstack", None))
def _unstack(x: Array, /, *, axis: int = 0) -> Any:
    return tuple(_numpys_views(np.moveaxis, x, axis, 0)) if x.ndim > 1 else NotImplemented
