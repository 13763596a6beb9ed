"""Algorithms that give indices or take them, and random fills."""

from __future__ import annotations

import operator
from typing import Any, Literal

import numpy as np

from . import _native
from ._array import Array
from ._dialect import takes_weak_numbers
from ._errors import InvalidError, RangeError, choose
from ._native import encode, lib, unsigned
from ._program import Types
from ._queue import Queue
from ._snippets import Snippets, require_array
from ._stand_ins import takes_views
from ._types import path_in_c


def _call(function: Any, kind: Any, first: Array, queue: Queue | None, **members: Any) -> None:
    function(_native.descriptor(kind, queue=first.context._queue_id_of(queue), **members))


@takes_views
def argsort(
    keys: Array,
    /,
    *,
    field: str | None = None,
    descending: bool = False,
    key_bits: int = 0,
    queue: Queue | None = None,
) -> Array:
    """The indices, as int64, that `sort` would put in order."""
    indices = Array._create(require_array("the keys", keys).context, keys.shape, np.int64)
    _call(
        lambda desc: lib.ag_argsort(desc, indices._id),
        _native.SortDesc,
        keys,
        queue,
        keys=keys._id,
        field=encode(path_in_c(keys.dtype, field)),
        descending=descending,
        key_bits=unsigned("key_bits", key_bits, 32),
    )
    return indices


@takes_views
def search(
    sorted: Array,
    wanted: Array,
    /,
    *,
    field: str | None = None,
    descending: bool = False,
    side: Literal["left", "right"] = "left",
    queue: Queue | None = None,
) -> Array:
    """As np.searchsorted, in what `sort` gave. `wanted` has the keys' dtype, or the records'."""
    require_array("the sorted array", sorted)
    require_array("the wanted keys", wanted, is_flat=False)
    out = Array._create(sorted.context, wanted.shape, np.int64)
    like = wanted._as_type(sorted._type) if wanted.dtype == sorted.dtype else wanted
    _call(
        lib.ag_search,
        _native.SearchDesc,
        sorted,
        queue,
        sorted=sorted._id,
        field=encode(path_in_c(sorted.dtype, field)),
        wanted=like._id,
        output=out._id,
        descending=descending,
        after_equals=choose("side", {"left": 0, "right": 1}, side),
    )
    return out


def _move(function: Any, array: Array, indices: Array, out: Array, queue: Queue | None) -> Array:
    if out.dtype != array.dtype:
        raise InvalidError(f"out is of {out.dtype}, and the input of {array.dtype}")
    skipped = Array._create(array.context, 1, np.uint64)
    members = {"indices": indices._id, "output": out._as_type(array._type)._id}
    _call(function, _native.MoveDesc, array, queue, input=array._id, skipped=skipped._id, **members)
    if array._memory.has_host_data:
        out._memory.note_write()
    if count := int(skipped.get(queue=queue)[0]):
        length = len(array if function is lib.ag_gather else out)
        raise RangeError(f"{count} of the indices are not from 0 to below {length}")
    return out


@takes_views
def gather(array: Array, indices: Array, /, *, queue: Queue | None = None) -> Array:
    """array[indices]. It waits, to raise if an index is negative or too large."""
    require_array("the input", array)
    shape = require_array("the indices", indices, is_flat=False).shape
    return _move(
        lib.ag_gather, array, indices, Array._create(array.context, shape, array.dtype), queue
    )


@takes_views
def scatter(array: Array, indices: Array, out: Array, /, *, queue: Queue | None = None) -> Array:
    """out[indices] = array. It waits likewise, and the good indices have then been written."""
    given = zip(("the input", "the indices", "out"), (array, indices, out), strict=True)
    for what, value in given:
        require_array(what, value)
    return _move(lib.ag_scatter, array, indices, out, queue)


@takes_weak_numbers
@takes_views
def histogram(
    array: Array,
    bins: int,
    /,
    *,
    range: tuple[float, float] | None = None,
    bin: str | None = None,
    queue: Queue | None = None,
    preamble: str | None = None,
    types: Types | None = None,
    **variables: Any,
) -> Array:
    """Counts, as int64, in even bins over `range`, or by the snippet `bin` of the element `x` at
    index `i`. With neither, each integer is its own bin. What is in no bin isn't counted."""
    require_array("the input", array, is_flat=False)
    snippets = Snippets(array, queue, preamble, types, variables)
    snippets.warn_of_unused({"bin": bin})
    lowest, highest = range or (0, 0)
    if range is not None and not lowest < highest:
        raise InvalidError(f"{range} is no range for bins")
    out = Array._create(array.context, operator.index(bins), np.int64)
    lib.ag_histogram(
        _native.descriptor(
            _native.HistogramDesc,
            input=snippets.view(array)._id,
            output=out._id,
            bin=snippets.prepare("bin", bin, array.dtype),
            lowest=lowest,
            highest=highest,
            **snippets.members(),
        )
    )
    return out


def _fill(out: Array, seed: int, stream: int, queue: Queue | None, **members: Any) -> Array:
    require_array("out", out, is_flat=False)
    sequence = {"seed": unsigned("seed", seed, 64), "stream": unsigned("stream", stream, 64)}
    _call(lib.ag_random, _native.RandomDesc, out, queue, output=out._id, **sequence, **members)
    return out


@takes_views
def fill_uniform(
    out: Array,
    low: float = 0,
    high: float = 1,
    /,
    *,
    seed: int,
    stream: int = 0,
    queue: Queue | None = None,
) -> Array:
    """Numbers from `low` to below `high`. Each seed and stream gives its own, on every device alike."""
    if not low < high or (float(low), float(high)) != (low, high):
        raise InvalidError(f"{low} to {high} is no range, or has an end that a float64 can't hold")
    return _fill(out, seed, stream, queue, low=low, high=high)


@takes_views
def fill_normal(
    out: Array,
    mean: float = 0,
    deviation: float = 1,
    /,
    *,
    seed: int,
    stream: int = 0,
    queue: Queue | None = None,
) -> Array:
    """Floats from a normal distribution."""
    if not deviation > 0:
        raise InvalidError(f"the deviation must be above 0, and is {deviation}")
    return _fill(out, seed, stream, queue, distribution=1, mean=mean, deviation=deviation)
