"""ag.map on 1,000 elements, against CuPy's ElementwiseKernel."""

import against_cupy
import cupy
import numpy as np
from against_cupy import Row

import anygpu as ag

CALLS = 1000
SCALARS = [np.float32(i % 7) for i in range(CALLS)]
HOST = np.arange(1000, dtype="f4")


def measure(gpu: ag.Context) -> Row:
    x, y = gpu.array(HOST), gpu.zeros(HOST.size, "f4")
    their_x, their_y = cupy.asarray(HOST), cupy.zeros(HOST.size, "f4")
    kernel = cupy.ElementwiseKernel("float32 a, float32 x", "float32 y", "y += a * x")

    def ours() -> None:
        for a in SCALARS:
            ag.map("y[i] += a * x[i]", y=y, x=x, a=a)

    def theirs() -> None:
        for a in SCALARS:
            kernel(a, their_x, their_y)

    for work, result in (ours, y), (theirs, their_y):
        work()
        against_cupy.require(np.array_equal(result.get(), sum(SCALARS) * HOST), "a sum")
    return against_cupy.compare(gpu, ours, theirs, CALLS)


if __name__ == "__main__":
    against_cupy.main("python-map", "CuPy's ElementwiseKernel", "calls/s", measure)
