"""usage: python_launch.py RESULTS

Compares launches from Python on CUDA with CuPy's RawKernel, and adds the row to that JSON array."""

import json
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path

import cupy
import numpy as np

import anygpu as ag

SOURCE = """
extern "C" __global__ void empty(float *a, float *b, float *c, float x) {}
extern "C" __global__ void add(float *a, float *b, float *c, float x) { *a += x; *b += 1; *c += 2; }
"""
LAUNCHES, ROUNDS, WARM_UP_ROUNDS = 3000, 61, 3

# Both sides get scalars that are made beforehand, in the type that CuPy needs.
SCALARS = [np.float32(i) for i in range(LAUNCHES)]

# Runs the launches and waits for them, then gives the seconds and each buffer's value.
Side = Callable[[], tuple[float, list[float]]]


def anygpu_side(gpu: ag.Context, name: str) -> Side:
    kernel = gpu.build(SOURCE)[name]
    arrays = [gpu.zeros(1, "f4") for _ in range(3)]

    def run() -> tuple[float, list[float]]:
        a, b, c = arrays
        start = time.perf_counter()
        for x in SCALARS:
            kernel(a, b, c, x, groups=1, group=1)
            a, b, c = b, c, a
        gpu.wait()
        return time.perf_counter() - start, [float(array[0]) for array in arrays]

    return run


def cupy_side(name: str) -> Side:
    kernel = cupy.RawKernel(SOURCE, name)
    arrays = [cupy.zeros(1, "f4") for _ in range(3)]

    def run() -> tuple[float, list[float]]:
        a, b, c = arrays
        start = time.perf_counter()
        for x in SCALARS:
            kernel((1,), (1,), (a, b, c, x))
            a, b, c = b, c, a
        cupy.cuda.get_current_stream().synchronize()
        return time.perf_counter() - start, [float(array[0]) for array in arrays]

    return run


def measure(gpu: ag.Context) -> dict[str, object]:
    wanted = [sum(range(first, LAUNCHES, 3)) + LAUNCHES for first in range(3)]
    for side in anygpu_side(gpu, "add"), cupy_side("add"):
        if side()[1] != wanted:
            sys.exit("python-launch: a kernel got the wrong arguments")

    # CuPy runs on its default stream and on one of its own. The faster is the baseline.
    streams = [cupy.cuda.Stream.null, cupy.cuda.Stream(non_blocking=True)]
    sides = [anygpu_side(gpu, "empty"), cupy_side("empty"), cupy_side("empty")]
    seconds: list[list[float]] = [[] for _ in sides]
    for round in range(WARM_UP_ROUNDS + ROUNDS):
        for turn in range(len(sides)):
            at = (round + turn) % len(sides)
            with streams[at == 2]:
                seconds[at].append(sides[at]()[0])
    ours, *baselines = (times[WARM_UP_ROUNDS:] for times in seconds)
    theirs = min(baselines, key=statistics.median)
    low, ratio, high = statistics.quantiles(b / a for a, b in zip(ours, theirs, strict=True))
    speed, baseline_speed = (LAUNCHES / statistics.median(times) for times in (ours, theirs))
    print(
        f"python-launch        cuda   on {gpu.device.name}: ratio {ratio:.3f} ({low:.3f} to {high:.3f}): {speed:.5g} against {baseline_speed:.5g} launches/s",
        file=sys.stderr,
    )
    return {
        "name": "python-launch",
        "backend": "cuda",
        "device": gpu.device.name,
        "baseline": "CuPy's RawKernel",
        "ratio": ratio,
        "spread": [low, high],
        "format": 1,
        "rounds": ROUNDS,
        "speed": speed,
        "baseline_speed": baseline_speed,
        "unit": "launches/s",
    }


def main() -> None:
    if len(sys.argv) != 2:
        print(__doc__, file=sys.stderr)
        sys.exit(2)
    path = Path(sys.argv[1])
    rows = json.loads(path.read_text()) if path.exists() else []
    rows.append(measure(ag.Context("cuda:0")))
    path.write_text("[\n" + ",\n".join(f"  {json.dumps(row)}" for row in rows) + "\n]\n")


if __name__ == "__main__":
    main()
