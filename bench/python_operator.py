"""a * x + y on 1,000 elements, against CuPy."""

from typing import Any

import against_cupy
import cupy
import numpy as np
from against_cupy import Row, Work

import anygpu as ag


def side(library: Any, count: int, calls: int) -> Work:
    host = (np.arange(count) % 1001).astype("f4")
    x, y = library.array(host), library.array(host[::-1].copy())
    scalars = [float(i) for i in range(calls)]

    def run() -> Any:
        for a in scalars:
            result = a * x + y
        return result

    against_cupy.require(np.array_equal(run().get(), scalars[-1] * host + host[::-1]), "a * x + y")
    return run


def measure(gpu: ag.Context, count: int = 1000, calls: int = 500) -> Row:
    return against_cupy.compare(gpu, side(gpu, count, calls), side(cupy, count, calls), calls)


if __name__ == "__main__":
    against_cupy.main("python-operator", "CuPy", "expressions/s", measure)
