"""What the views of one allocation share, and host values on their way there."""

from __future__ import annotations

import ctypes
import math
import weakref
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _spellings, _types
from ._errors import InvalidError, OutOfMemoryError, warn
from ._strides import ShapeLike, read_shape
from ._types import DType


def _is_masked(values: Any) -> bool:
    if isinstance(values, list | tuple):  # NumPy itself objects to a masked number in a list.
        has_rows = bool(values) and isinstance(values[0], np.ndarray | list | tuple)
        return has_rows and any(map(_is_masked, values))
    is_subclass = isinstance(values, np.ndarray) and type(values) is not np.ndarray
    return is_subclass and bool(np.ravel(np.ma.getmask(values)).view(bool).any())


def warn_of_mask(values: Any) -> None:
    """Call it before NumPy converts host values, which drops a mask."""
    if _is_masked(values):
        warn(
            "a masked array loses its mask on the device, so the values under it count; pass its filled(...) or its data"
        )


def to_host_layout(values: ArrayLike, dtype: DTypeLike | None = None) -> NDArray[Any]:
    """In C order and the host's byte order. It copies only if it has to."""
    warn_of_mask(values)
    if isinstance(values, list) and values and isinstance(values[0], ctypes.Structure):
        values = np.stack(
            [_spellings.from_ctypes(record) for record in values], dtype=np.dtype(type(values[0]))
        )
    values = _spellings.from_ctypes(values)
    if dtype is not None:
        values = cast_by_name(values, np.dtype(dtype))
    array = np.asarray(values)
    return np.asarray(array, _types.native_dtype(array.dtype), order="C")


def cast_by_name(values: Any, dtype: DType) -> NDArray[Any]:
    """As np.asarray, but that would pair the fields of records by position."""
    given = getattr(values, "dtype", None)
    if not dtype.names or not isinstance(given, np.dtype) or not given.names or given == dtype:
        return np.asarray(values, dtype)
    if set(given.names) != set(dtype.names):
        raise InvalidError(
            f"can't put records of {', '.join(given.names)} into records of {', '.join(dtype.names)}"
        )
    result = np.zeros(np.shape(values), dtype)
    for name in dtype.names:
        result[name] = cast_by_name(values[name], dtype[name].base)
    return result


def shape_and_element(shape: ShapeLike, dtype: DTypeLike) -> tuple[tuple[int, ...], DType]:
    """Of a new array. A sub-array's axes join the shape."""
    element, inner = _types.split_subarray(_types.native_dtype(dtype))
    lengths = read_shape(shape) + inner
    if min(lengths, default=0) < 0:
        raise InvalidError(f"the shape {lengths} has a negative length")
    if math.prod(lengths) >> 64:
        raise OutOfMemoryError(f"the shape {lengths} has more than 2**64 elements")
    return lengths, element


def short_row(shape: tuple[int, ...], dtype: DType) -> int:
    """The length of rows of numbers that could be meant as vectors, else 0."""
    return shape[-1] if len(shape) > 1 and 1 < shape[-1] <= 16 and dtype.kind in "iuf" else 0


class MadeAtFirstUse:
    """An attribute that most results of operators never need."""

    def __init__(self, make: Any) -> None:
        self._make = make

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, array: object, owner: type) -> Any:
        return self if array is None else vars(array).setdefault(self._name, self._make())


class Memory:
    is_addressable = False
    has_host_data = False  # other than zeros, so it may hold addresses that nothing has checked
    records: Any  # an Array of all of it, if it is addressable and has records
    # Where its arrays' offsets count from, once its address is known outside. It may come back from there.
    shared_at: int | None = None
    copies_for_kernels = 0  # how often a launch had to copy it to another layout

    def __init__(self) -> None:
        self.checked: set[tuple[int, int, int]] = set()  # first byte, length and struct
        self._short_cuts: dict[int, weakref.ref[Any]] = {}

    def note_short_cut(self, array: Any) -> None:
        """The array skips the check of its addresses at a launch, until the next write."""
        key, short_cuts = id(array), self._short_cuts
        short_cuts[key] = weakref.ref(array, lambda _: short_cuts.pop(key, None))

    def note_write(self) -> None:
        self.has_host_data = True
        self.checked.clear()
        for reference in list(self._short_cuts.values()):
            if (array := reference()) is not None:
                array._remember_view(0, 0)

    def distance_to(self, other: Memory) -> int | None:
        """From this one's first byte to the other's, or None if they are surely apart."""
        if self is other:
            return 0
        if self.shared_at is None or other.shared_at is None:
            return None
        return other.shared_at - self.shared_at
