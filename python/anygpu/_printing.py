"""An array's values as text, for which only those that are shown are read."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._errors import Error
from ._strides import Layout


def _edges(array: Any, kept: int) -> NDArray[Any]:
    """With only the first and the last elements of each long axis."""
    shape: list[int] = []
    strides: list[int] = []
    for length, stride in zip(array.shape, array.strides, strict=True):
        shape += [2, kept] if length > 2 * kept else [length]
        strides += [(length - kept) * stride, stride] if length > 2 * kept else [stride]
    host: NDArray[Any] = array._window(Layout(array._start, tuple(shape), tuple(strides))).get()
    return host.reshape([min(length, 2 * kept) for length in array.shape])


def values_of(array: Any, separator: str = " ", prefix: str = "") -> str:
    options = np.get_printoptions()
    if array.size <= options["threshold"]:
        host = array.get()
        return np.array2string(host, separator=separator, prefix=prefix) if host.ndim else str(host)
    # With one more than NumPy shows, it has something to leave out.
    edges = _edges(array, options["edgeitems"] + 1)
    return np.array2string(edges, separator=separator, prefix=prefix, threshold=0)


def represent(array: Any) -> str:
    try:
        values = values_of(array, ", ", "Array(")
    except Error:  # as on a device that is lost
        return str(array._describe())
    is_whole = 0 < array.size <= np.get_printoptions()["threshold"]
    shape = "" if is_whole else f", shape={array.shape}"
    return f"Array({values}{shape}, dtype={array.dtype}, device='{array.context.device}')"
