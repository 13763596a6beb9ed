"""Maps, reductions, scans, selections and sorts, with snippets of OpenCL C.

Further keywords are the variables that snippets see: arrays, numbers and records. A Python int is a
long there and a float a double, unless the snippets only compile with the arrays' types.
 `types` gives record dtypes the names that snippets use."""

from __future__ import annotations

from typing import Any, overload

import numpy as np
from numpy.typing import DTypeLike

from . import _core, _native
from ._array import Array
from ._creation import deliver
from ._dialect import takes_weak_numbers
from ._errors import ArgumentError, InvalidError, warn
from ._folds import Fold, Operator
from ._native import encode, lib, unsigned
from ._preamble import macros_reach
from ._program import Types
from ._queue import Queue
from ._rows import Rows
from ._runs import reduce_runs
from ._snippets import Snippets, mentions, require_array
from ._stand_ins import call_with_stand_ins, takes_views
from ._strides import read_axes
from ._types import path_in_c

_MOST_MAP_PLANS = 1024


def map(
    code: str,
    /,
    *,
    queue: Queue | None = None,
    preamble: str | None = None,
    types: Types | None = None,
    **variables: Any,
) -> None:
    """Runs the code for each flat index `i` of the first array: map("y[i] += a * x[i]", y=y, x=x, a=2)."""
    for first in variables.values():
        if isinstance(first, Array):
            break
    else:
        raise ArgumentError(
            "map needs an anygpu.Array among its variables; Context.array makes one"
        )
    context = first.context
    queue_id = context._queue_id if queue is None else context._queue_id_of(queue)
    plans = context._maps if types is None else {}
    key = _core.repeat_map(plans, code, preamble, variables, queue_id)
    if key is None:
        return
    options = {"queue": queue, "preamble": preamble, "types": types} | variables
    plan = call_with_stand_ins(_map, [code], options, variables.values())
    if plan and len(plans) < _MOST_MAP_PLANS:
        plans[key] = plan


@takes_weak_numbers
def _map(
    code: str,
    /,
    *,
    queue: Queue | None,
    preamble: str | None,
    types: Types | None,
    **variables: Any,
) -> Any:
    """Gives the plan with which the extension can run it again, unless it has to warn again."""
    first = next(name for name, value in variables.items() if isinstance(value, Array))
    snippets = Snippets(variables[first], queue, preamble, types, variables)
    snippets.warn_of_unused({"code": code}, but=first)
    prepared, members = snippets.prepare("code", code), snippets.members()
    lib.ag_map(_native.descriptor(_native.MapDesc, code=prepared, **members))
    named = (part for each in members["with"][:-1] for part in (each.name, each.type))
    return None if snippets.has_warned else (prepared, members["preamble"], *named)


def _reduce_along(
    array: Array, op: Operator | None, axis: Any, out: Array | None, **options: Any
) -> Any:
    if options["queue"] is not None or mentions("i", options["map"]):
        raise InvalidError(
            "a reduction along an axis runs on the default queue, and its `map` has no `i`"
        )
    if macros_reach("i", options["map"] or "", options["preamble"] or ""):
        warn("along an axis, the `i` in a macro of `map` is no index into the array")
    rows, is_index = Rows(array, axis), op in ("argmin", "argmax")
    if out is not None and options["dtype"] is None and not is_index:
        options["dtype"] = out.dtype
    result = reduce_runs(rows.flat, op, segments=rows.starts(), **options).reshape(rows.shape)
    return deliver(result % rows.length if is_index and rows.length else result, out)


@takes_weak_numbers
@takes_views
def reduce(
    array: Array,
    op: Operator | None = None,
    /,
    *,
    combine: str | None = None,
    map: str | None = None,
    initial: Any = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    commutes: bool = False,
    queue: Queue | None = None,
    preamble: str | None = None,
    types: Types | None = None,
    **variables: Any,
) -> Any:
    """Joins all elements with `op`, by default a sum, or with `combine` of the terms `a` and `b`.

    `map` makes a term from the element `x` at index `i`. Terms have `dtype`, or else one that holds
    them. The call waits and gives a NumPy scalar, unless it has an array `out` to write.
    An `axis` is NumPy's, unless a snippet has a variable of that name."""
    require_array("the input", array, is_flat=False)
    if "axis" in variables and not mentions("axis", map, combine, preamble):
        axis = variables.pop("axis")
        if len(read_axes(axis, array.ndim)) < array.ndim:
            how = {
                "combine": combine,
                "map": map,
                "initial": initial,
                "dtype": dtype,
                "queue": queue,
            }
            return _reduce_along(
                array, op, axis, out, preamble=preamble, types=types, **how, **variables
            )
    snippets = Snippets(array, queue, preamble, types, variables)
    fold = Fold(lib.ag_reduce, array, snippets, op, combine, map, initial, {"commutes": commutes})
    result = fold.run(dtype, out)
    return result.get(queue=queue)[0] if out is None else out


@takes_weak_numbers
@takes_views
def scan(
    array: Array,
    op: Operator | None = None,
    /,
    *,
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
    """The running results of what `reduce` would do. `out` may be the input."""
    snippets = Snippets(require_array("the input", array), queue, preamble, types, variables)
    function = lib.ag_scan_exclusive if exclusive else lib.ag_scan_inclusive
    flags = {"is_repeatable": repeatable}
    return Fold(function, array, snippets, op, combine, map, initial, flags).run(dtype, out)


def _choose(
    function: Any, array: Array, snippets: Snippets, member: str, snippet: str | None
) -> tuple[Array, int]:
    snippets.warn_of_unused({member: snippet})
    out = Array._create(array.context, array.shape, array.dtype)
    count = Array._create(array.context, 1, np.uint64)
    function(
        _native.descriptor(
            _native.SelectDesc,
            input=snippets.view(array)._id,
            output=snippets.view(out)._id,
            count=count._id,
            **{member: snippets.prepare(member, snippet, array.dtype)},
            **snippets.members(),
        )
    )
    return out, int(count.get(queue=snippets.queue)[0])


@takes_weak_numbers
@takes_views
def select(
    array: Array,
    where: str,
    /,
    *,
    queue: Queue | None = None,
    preamble: str | None = None,
    types: Types | None = None,
    **variables: Any,
) -> Array:
    """The elements `x`, at index `i`, for which `where` holds, in order. It waits for their count."""
    snippets = Snippets(require_array("the input", array), queue, preamble, types, variables)
    out, chosen = _choose(lib.ag_select, array, snippets, "where", where)
    return out._part(slice(chosen))


@takes_weak_numbers
@takes_views
def partition(
    array: Array,
    where: str,
    /,
    *,
    queue: Queue | None = None,
    preamble: str | None = None,
    types: Types | None = None,
    **variables: Any,
) -> tuple[Array, Array]:
    """What `select` gives, and the other elements in order. They are two views of one array."""
    snippets = Snippets(require_array("the input", array), queue, preamble, types, variables)
    out, chosen = _choose(lib.ag_partition, array, snippets, "where", where)
    return out._part(slice(chosen)), out._part(slice(chosen, None))


@takes_weak_numbers
@takes_views
def unique(
    array: Array,
    /,
    *,
    same: str | None = None,
    queue: Queue | None = None,
    preamble: str | None = None,
    types: Types | None = None,
    **variables: Any,
) -> Array:
    """The first of each run of neighbours `a` and `b` that are equal, or `same`. It doesn't sort."""
    snippets = Snippets(require_array("the input", array), queue, preamble, types, variables)
    out, chosen = _choose(lib.ag_unique, array, snippets, "same", same)
    return out._part(slice(chosen))


@overload
def sort(
    keys: Array,
    /,
    *,
    field: str | None = None,
    descending: bool = False,
    in_place: bool = False,
    key_bits: int = 0,
    queue: Queue | None = None,
) -> Array: ...
@overload
def sort(
    keys: Array,
    values: Array,
    /,
    *,
    field: str | None = None,
    descending: bool = False,
    in_place: bool = False,
    key_bits: int = 0,
    queue: Queue | None = None,
) -> tuple[Array, Array]: ...
@takes_views
def sort(
    keys: Array,
    values: Array | None = None,
    /,
    *,
    field: str | None = None,
    descending: bool = False,
    in_place: bool = False,
    key_bits: int = 0,
    queue: Queue | None = None,
) -> Array | tuple[Array, Array]:
    """A stable sort of numbers, or of records by a `field` such as "position.z". Values move with their keys."""
    given = [require_array("the keys", keys)]
    given += [] if values is None else [require_array("the values", values)]
    results = (
        given if in_place else [keys.context.empty(array.shape, array.dtype) for array in given]
    )
    members = {name: array._id for name, array in zip(("keys", "values"), given, strict=False)}
    if not in_place:
        members |= {
            name: array._id
            for name, array in zip(("sorted_keys", "sorted_values"), results, strict=False)
        }
    lib.ag_sort(
        _native.descriptor(
            _native.SortDesc,
            field=encode(path_in_c(keys.dtype, field)),
            descending=descending,
            key_bits=unsigned("key_bits", key_bits, 32),
            queue=keys.context._queue_id_of(queue),
            **members,
        )
    )
    return results[0] if values is None else (results[0], results[1])
