"""New arrays, and NumPy's functions that make one."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from . import _loops, _types
from ._array import Array
from ._device import OpenDevice
from ._elementwise import as_array, context_among
from ._errors import InvalidError
from ._formulas import STORED
from ._loops import Formula
from ._operators import ON_DEVICE, implements
from ._strides import read_axis, read_shape
from ._views import expand_dims


def clear(array: Array) -> Array:
    """Of a whole array, with any padding."""
    array._slice(array._start, (array.nbytes,), np.dtype("u1")).fill(0)
    return array


def arange(context: OpenDevice, start: Any, stop: Any, step: Any, dtype: Any) -> Array:
    given = np.result_type(np.int64, *map(np.asarray, (start, stop, step)))
    element = given if dtype is None else _types.native_dtype(dtype)
    if given.kind not in "iuf" or element.kind not in "iuf" or element == np.float16 or not step:
        return Array._upload(context, np.arange(start, stop, step, dtype=dtype))
    span = (stop - start) / step
    result = Array._create(context, max(math.ceil(span), 0), element)
    # As in NumPy, the first two elements decide the rest. Integers wrap round.
    first, second = np.array([start, start + step if len(result) > 1 else start], element)
    type = STORED[element]
    wide = type if element.kind == "f" else "ulong"
    code = f"to = i == 0 ? first : i == 1 ? second : ({type})(({wide})first + ({wide})i * (({wide})second - ({wide})first))"
    formula = Formula(
        code, (("value", type, "first"), ("value", type, "second"), ("out", type, "to"))
    )
    _loops.loop_for(context, formula).run(
        result.shape, [first.tobytes(), second.tobytes(), result._place()]
    )
    return result


@implements(np.empty_like)
def _empty_like(
    a: Array, /, dtype: Any = None, order: Any = "K", subok: bool = True, shape: Any = None
) -> Array:
    lengths, element = (
        a.shape if shape is None else read_shape(shape),
        a.dtype if dtype is None else dtype,
    )
    if order == "F":
        return Array._create(a.context, lengths[::-1], element).T
    return Array._create(a.context, lengths, element)


@implements(np.zeros_like)
def _zeros_like(
    a: Array, dtype: Any = None, order: Any = "K", subok: bool = True, shape: Any = None
) -> Array:
    result = _empty_like(a, dtype, order, shape=shape)
    clear(result._whole)
    return result


@implements(np.full_like)
def _full_like(
    a: Array,
    fill_value: Any,
    dtype: Any = None,
    order: Any = "K",
    subok: bool = True,
    shape: Any = None,
) -> Array:
    result = _empty_like(a, dtype, order, shape=shape)
    ON_DEVICE[np.copyto](result, fill_value, "unsafe")
    return result


@implements(np.ones_like)
def _ones_like(
    a: Array, dtype: Any = None, order: Any = "K", subok: bool = True, shape: Any = None
) -> Array:
    return _full_like(a, 1, dtype, order, shape=shape)


@implements(np.copy)
def _copy(a: Array) -> Array:
    return a.copy()


@implements(getattr(np, "astype", None))
def _astype(x: Array, dtype: DTypeLike, /, *, copy: bool = True) -> Array:
    return x.astype(dtype, copy=copy)


@implements(np.concatenate)
def _concatenate(
    arrays: Sequence[Any], /, axis: Any = 0, out: Array | None = None, *, dtype: Any = None
) -> Any:
    context = arrays.context if isinstance(arrays, Array) else context_among(*arrays, out)
    parts = [as_array(context, array) for array in arrays]
    if axis is None:
        parts, axis = [part.reshape(-1) for part in parts], 0
    if not all(part.ndim for part in parts):
        raise InvalidError("arrays with no axes can't be concatenated")
    axis = read_axis(axis, parts[0].ndim)
    if len({(part.ndim, part.shape[:axis], part.shape[axis + 1 :]) for part in parts}) > 1:
        raise InvalidError(
            f"the shapes {[part.shape for part in parts]} differ in more than axis {axis}"
        )
    shape = list(parts[0].shape)
    shape[axis] = sum(part.shape[axis] for part in parts)
    dtypes = {part.dtype for part in parts}
    if out is not None:
        dtype = out.dtype
    elif dtype is None:  # One dtype of records keeps its layout, which a kernel may rely on.
        dtype = dtypes.pop() if len(dtypes) == 1 else np.result_type(*dtypes)
    result, start = Array._create(context, shape, dtype), 0
    for part in parts:
        stop = start + part.shape[axis]
        np.copyto(result[(*[slice(None)] * axis, slice(start, stop))], part)
        start = stop
    return deliver(result, out)


def deliver(result: Array, out: Array | None) -> Array:
    if out is None:
        return result
    if out.shape != result.shape:
        raise InvalidError(f"out has the shape {out.shape}, and the result {result.shape}")
    out[...] = result
    return out


@implements(np.stack)
def _stack(
    arrays: Sequence[Any], axis: int = 0, out: Array | None = None, *, dtype: Any = None
) -> Any:
    if isinstance(arrays, Array):
        return NotImplemented
    parts = [as_array(context_among(*arrays, out), array) for array in arrays]
    if len({part.shape for part in parts}) > 1:
        raise InvalidError(f"the shapes {[part.shape for part in parts]} must be the same")
    return _concatenate([expand_dims(part, axis) for part in parts], axis, out, dtype=dtype)


@implements(np.diff)
def _diff(a: Array, n: int = 1, axis: int = -1) -> Any:
    if n < 0 or not a.ndim:
        return NotImplemented
    before = [slice(None)] * read_axis(axis, a.ndim)
    difference: Any = np.not_equal if a.dtype == bool else np.subtract
    for _ in range(n):
        a = difference(a[(*before, slice(1, None))], a[(*before, slice(-1))])
    return a
