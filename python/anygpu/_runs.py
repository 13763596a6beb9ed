"""Algorithms on runs of neighbours: those with the same key, or those of one segment.

They take what `reduce` and `scan` take. `same` tells whether the key `a` and the next, `b`, are the
same. `segments` has the index at which each starts, and where the last ends."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from . import _native
from ._array import Array
from ._dialect import takes_weak_numbers
from ._errors import InvalidError
from ._folds import Fold, Operator
from ._native import lib
from ._program import Types
from ._queue import Queue
from ._snippets import Snippets, require_array
from ._stand_ins import takes_views


def _divide(fold: Fold, keys: Array | None, same: str | None, segments: Array | None) -> None:
    if (keys is None) == (segments is None):
        raise InvalidError("give either `keys` or `segments`")
    fold.same = same
    if keys is not None:
        fold.members["keys"] = fold.snippets.view(require_array("keys", keys))._id
        fold.members["same"] = fold.snippets.prepare("same", same, keys.dtype)
    else:
        fold.members["segments"] = require_array("segments", segments)._id
        fold.members["same"] = _native.encode(same)


@takes_weak_numbers
@takes_views
def reduce_runs(
    array: Array,
    op: Operator | None = None,
    /,
    *,
    keys: Array | None = None,
    same: str | None = None,
    segments: Array | None = None,
    combine: str | None = None,
    map: str | None = None,
    initial: Any = None,
    dtype: DTypeLike | None = None,
    queue: Queue | None = None,
    preamble: str | None = None,
    types: Types | None = None,
    **variables: Any,
) -> Any:
    """Each segment's result. With `keys` it waits, and gives each run's first key and each result."""
    snippets = Snippets(require_array("the input", array), queue, preamble, types, variables)
    fold = Fold(lib.ag_reduce, array, snippets, op, combine, map, initial)
    _divide(fold, keys, same, segments)
    fold.runs = array.size if segments is None else max(segments.size - 1, 0)
    if keys is None:
        return fold.run(dtype, None)
    firsts = Array._create(array.context, keys.shape, keys.dtype)
    count = Array._create(array.context, 1, np.uint64)
    fold.members |= {"run_keys": snippets.view(firsts)._id, "count": count._id}
    results = fold.run(dtype, None)
    used = slice(int(count.get(queue=queue)[0]))
    return firsts._part(used), results._part(used)


@takes_weak_numbers
@takes_views
def scan_runs(
    array: Array,
    op: Operator | None = None,
    /,
    *,
    keys: Array | None = None,
    same: str | None = None,
    segments: Array | None = None,
    exclusive: bool = False,
    combine: str | None = None,
    map: str | None = None,
    initial: Any = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    repeatable: bool = False,
    queue: Queue | None = None,
    preamble: str | None = None,
    types: Types | None = None,
    **variables: Any,
) -> Array:
    """A scan that starts afresh in each run."""
    snippets = Snippets(require_array("the input", array), queue, preamble, types, variables)
    function = lib.ag_scan_exclusive if exclusive else lib.ag_scan_inclusive
    fold = Fold(function, array, snippets, op, combine, map, initial, {"is_repeatable": repeatable})
    _divide(fold, keys, same, segments)
    return fold.run(dtype, out)
