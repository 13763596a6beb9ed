"""Launches of an empty kernel from Python on CUDA, against CuPy's RawKernel."""

from typing import Any

import against_cupy
import cupy
import numpy as np
from against_cupy import Row, Work

import anygpu as ag

SOURCE = """
extern "C" __global__ void empty(float *a, float *b, float *c, float x) {}
extern "C" __global__ void add(float *a, float *b, float *c, float x) { *a += x; *b += 1; *c += 2; }
"""
LAUNCHES = 3000

# Both sides get scalars that are made beforehand, in the type that CuPy needs.
SCALARS = [np.float32(i) for i in range(LAUNCHES)]


def anygpu_side(gpu: ag.Context, name: str, arrays: list[Any]) -> Work:
    kernel = gpu.build(SOURCE)[name]

    def run() -> None:
        a, b, c = arrays
        for x in SCALARS:
            kernel(a, b, c, x, groups=1, group=1)
            a, b, c = b, c, a

    return run


def cupy_side(name: str, arrays: list[Any]) -> Work:
    kernel = cupy.RawKernel(SOURCE, name)

    def run() -> None:
        a, b, c = arrays
        for x in SCALARS:
            kernel((1,), (1,), (a, b, c, x))
            a, b, c = b, c, a

    return run


def measure(gpu: ag.Context, owner: Any = None) -> Row:
    """`owner` makes the arrays for anygpu's launches."""
    ours, theirs = ([maker.zeros(1, "f4") for _ in range(3)] for maker in (owner or gpu, cupy))
    anygpu_side(gpu, "add", ours)()
    cupy_side("add", theirs)()
    wanted = [sum(range(first, LAUNCHES, 3)) + LAUNCHES for first in range(3)]
    against_cupy.require(
        [float(array[0]) for array in ours + theirs] == wanted * 2, "a kernel's sum"
    )
    return against_cupy.compare(
        gpu, anygpu_side(gpu, "empty", ours), cupy_side("empty", theirs), LAUNCHES
    )


if __name__ == "__main__":
    against_cupy.main("python-launch", "CuPy's RawKernel", "launches/s", measure, batch=None)
