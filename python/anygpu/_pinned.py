"""NumPy arrays in host memory that the library has allocated."""

import math
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _types
from ._device import OpenDevice
from ._memory import shape_and_element
from ._native import Destroyer, lib, unsigned, word
from ._strides import ShapeLike
from ._types import DType


class _Block:
    _free = Destroyer(lib.ag_pinned_free)
    _address = 0

    def __init__(self, context: OpenDevice, size: int) -> None:
        self._context = context
        self._address = word(lib.ag_pinned_alloc, context._id, max(size, 1))

    def __del__(self) -> None:
        self._free(self._context._id, self._address)


def empty(context: OpenDevice, shape: ShapeLike, dtype: DTypeLike) -> NDArray[Any]:
    lengths, element = shape_and_element(shape, dtype)
    _types.storage_type(element)
    size = unsigned("the size in bytes", math.prod(lengths) * element.itemsize, 63)
    block = _Block(context, size)
    return over(block._address, lengths, element, block)


def over(address: int, shape: tuple[int, ...], dtype: DType, owner: object) -> NDArray[Any]:
    """The array and its views keep the owner alive."""
    size = math.prod(shape) * dtype.itemsize
    if not size:
        return np.empty(shape, dtype)
    interface = {"version": 3, "data": (address, False), "shape": (size,), "typestr": "|u1"}
    raw = np.asarray(SimpleNamespace(__array_interface__=interface, owner=owner))
    return np.ndarray(shape, dtype, raw.data)
