"""What the benchmarks from Python share. Each takes the path of a JSON array, and adds its row."""

import json
import statistics
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import cupy

import anygpu as ag

ROUNDS, WARM_UP_ROUNDS = 61, 3

# Queues one round's calls.
Work: TypeAlias = Callable[[], object]
Row: TypeAlias = dict[str, Any]


def require(is_right: object, what: str) -> None:
    if not is_right:
        sys.exit(f"{Path(sys.argv[0]).name}: {what} is wrong")


def _seconds(work: Work, wait: Work) -> float:
    start = time.perf_counter()
    work()
    wait()
    return time.perf_counter() - start


def compare(gpu: ag.Context, ours: Work, theirs: Work, calls: int, rounds: int = ROUNDS) -> Row:
    """CuPy runs on its default stream and on one of its own. The faster is the baseline."""
    default, own = cupy.cuda.Stream.null, cupy.cuda.Stream(non_blocking=True)
    sides = [
        (ours, gpu.wait, default),
        (theirs, default.synchronize, default),
        (theirs, own.synchronize, own),
    ]
    seconds: list[list[float]] = [[] for _ in sides]
    for round in range(WARM_UP_ROUNDS + rounds):
        for turn in range(len(sides)):
            at = (round + turn) % len(sides)
            work, wait, stream = sides[at]
            with stream:
                seconds[at].append(_seconds(work, wait))
    our_times, *baselines = (times[WARM_UP_ROUNDS:] for times in seconds)
    their_times = min(baselines, key=statistics.median)
    low, ratio, high = statistics.quantiles(
        b / a for a, b in zip(our_times, their_times, strict=True)
    )
    speed, baseline_speed = (calls / statistics.median(times) for times in (our_times, their_times))
    return {
        "ratio": ratio,
        "spread": [low, high],
        "format": 1,
        "rounds": rounds,
        "speed": speed,
        "baseline_speed": baseline_speed,
    }


def lowest(rows: Sequence[Row]) -> Row:
    return min(rows, key=lambda row: float(row["ratio"]))


def main(
    name: str,
    baseline: str,
    unit: str,
    measure: Callable[[ag.Context], Row],
    batch: bool | None = False,
) -> None:
    """With launches gathered, a row would hide what Python's side of one costs."""
    if len(sys.argv) != 2:
        print(f"usage: {Path(sys.argv[0]).name} RESULTS", file=sys.stderr)
        sys.exit(2)
    gpu = ag.Context("cuda:0", batch=batch)
    row: Row = (
        {"name": name, "backend": "cuda", "device": gpu.device.name, "baseline": baseline}
        | measure(gpu)
        | {"unit": unit}
    )
    low, high = row["spread"]
    print(
        f"{name:20} cuda   on {gpu.device.name}: ratio {row['ratio']:.3f} ({low:.3f} to {high:.3f}): {row['speed']:.5g} against {row['baseline_speed']:.5g} {unit}",
        file=sys.stderr,
    )
    path = Path(sys.argv[1])
    rows = [*(json.loads(path.read_text()) if path.exists() else []), row]
    path.write_text("[\n" + ",\n".join(f"  {json.dumps(each)}" for each in rows) + "\n]\n")
