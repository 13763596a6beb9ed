"""Folds along axes. The elements that are to be joined come side by side, and each such row is a segment."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from ._array import Array
from ._creation import arange, clear
from ._strides import read_axes


class Rows:
    def __init__(self, array: Array, axis: Any, keepdims: bool = False) -> None:
        joined = sorted(read_axes(axis, array.ndim))
        kept = [at for at in range(array.ndim) if at not in joined]
        self.order = kept + joined
        self.length = math.prod(array.shape[at] for at in joined)
        self.count = math.prod(array.shape[at] for at in kept)
        self.shape = tuple(
            n if at in kept else 1 for at, n in enumerate(array.shape) if keepdims or at in kept
        )
        self.flat = array.transpose(self.order)._packed().reshape(-1)

    def starts(self) -> Array:
        if not self.length:
            return clear(Array._create(self.flat.context, self.count + 1, np.int64))
        return arange(self.flat.context, 0, self.flat.size + 1, self.length, np.int64)
