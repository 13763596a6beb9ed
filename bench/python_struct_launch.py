"""Launches with a record, a dict or a float4, against CuPy's RawKernel with a record. The lowest counts."""

from typing import Any

import against_cupy
import cupy
import numpy as np
from against_cupy import Row, Work

import anygpu as ag

SOURCE = """
struct Settings { int steps; float dt; double scale; float gravity[3]; };
extern "C" __global__ void with_struct(double *sum, Settings s) { *sum += s.steps + s.dt + s.scale + s.gravity[2]; }
extern "C" __global__ void with_vector(double *sum, float4 v) { *sum += v.x + v.y + v.z + v.w; }
"""
SETTINGS = np.dtype(
    [("steps", "i4"), ("dt", "f4"), ("scale", "f8"), ("gravity", "f4", 3)], align=True
)
LAUNCHES, ROUNDS = 1000, 41

# All of them add up alike, and are made beforehand.
DICTS = [
    {"steps": i, "dt": 0.5, "scale": 2.0, "gravity": (0.0, 0.0, -9.0)} for i in range(LAUNCHES)
]
RECORDS = list(np.array([tuple(each.values()) for each in DICTS], SETTINGS))
VECTORS = [(float(i), 0.5, 2.0, -9.0) for i in range(LAUNCHES)]
SUM = sum(map(sum, VECTORS))


def anygpu_side(gpu: ag.Context, kernel: ag.Kernel, values: list[Any]) -> Work:
    total = gpu.zeros(1, "f8")

    def run() -> None:
        for value in values:
            kernel(total, value, groups=1, group=1)

    run()
    against_cupy.require(total[0] == SUM, "anygpu's sum")
    return run


def cupy_side() -> Work:
    kernel, total = cupy.RawKernel(SOURCE, "with_struct"), cupy.zeros(1, "f8")

    def run() -> None:
        for record in RECORDS:
            kernel((1,), (1,), (total, record))

    run()
    against_cupy.require(float(total[0]) == SUM, "CuPy's sum")
    return run


def measure(gpu: ag.Context) -> Row:
    program, theirs = gpu.build(SOURCE), cupy_side()
    ways: list[tuple[ag.Kernel, list[Any]]] = [
        (program.with_struct, RECORDS),
        (program.with_struct, DICTS),
        (program.with_vector, VECTORS),
    ]
    return against_cupy.lowest(
        [
            against_cupy.compare(gpu, anygpu_side(gpu, *way), theirs, LAUNCHES, ROUNDS)
            for way in ways
        ]
    )


if __name__ == "__main__":
    against_cupy.main(
        "python-struct-launch", "CuPy's RawKernel with a record", "launches/s", measure
    )
