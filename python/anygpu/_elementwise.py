"""Ufuncs, casts and assignments on the device. NumPy itself chooses the dtypes."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from . import _formulas, _loops, _types
from ._array import Array
from ._device import OpenDevice
from ._errors import InvalidError, warn
from ._formulas import STORED
from ._loops import Loop
from ._memory import to_host_layout, warn_of_mask
from ._operators import implements, on_host
from ._types import DType

_WEAK = (int, float, complex)  # They take the other operand's precision.
_BOOL = np.dtype(bool)
_HAS_NUMPY_2 = int(np.__version__.partition(".")[0]) >= 2
_formula = lru_cache(maxsize=1024)(_formulas.formula)


def as_array(context: OpenDevice, value: Any, dtype: DType | None = None) -> Array:
    """Host values are converted to `dtype`. One alone doesn't wait for the queue."""
    if isinstance(value, Array):
        if value.context is not context:
            raise InvalidError(
                f"{value._describe()} belongs to another context; set() copies between two"
            )
        return value
    host = to_host_layout(value, dtype)
    if host.ndim:
        return Array._upload(context, host)
    array = Array._create(context, (), host.dtype)
    array.fill(host)
    return array


def as_operand(context: OpenDevice, value: Any) -> Any:
    """An Array or a scalar."""
    if type(value) in _WEAK or isinstance(value, np.generic):
        return value
    if np.ndim(value) or isinstance(value, Array):
        return as_array(context, value)
    warn_of_mask(value)
    return np.asarray(value)[()]


def _is_aligned(array: Array) -> bool:
    return not array._layout.alignment() % array.itemsize


def _is_safe_beside(array: Array, out: Array) -> bool:
    """Whether no element is written before another reads it."""
    if not array._overlaps(out):
        return True
    distance = array._memory.distance_to(out._memory)
    ours = array._layout.broadcast(out.shape)
    return (ours.start, ours.long_axes(), array.itemsize) == (
        out._start + distance,
        out._layout.long_axes(),
        out.itemsize,
    )


def compute(
    expressions: tuple[str, ...],
    operands: Sequence[tuple[Any, DType]],
    results: Sequence[tuple[DType, Array]],
) -> Loop:
    """Each operand is an Array or a scalar, with the dtype that the expressions see it in."""
    context, shape = results[0][1].context, results[0][1].shape
    outs = [
        out if _is_aligned(out) else Array._create(context, shape, out.dtype) for _, out in results
    ]
    arguments: list[Any] = []
    for value, dtype in operands:
        if not isinstance(value, Array):
            arguments.append(np.asarray(value, dtype).tobytes())
            continue
        is_usable = _is_aligned(value) and all(_is_safe_beside(value, out) for out in outs)
        arguments.append((value if is_usable else value.copy())._place(shape))
    formula = _formula(
        expressions,
        tuple(
            (value.dtype if isinstance(value, Array) else None, dtype) for value, dtype in operands
        ),
        tuple((dtype, out.dtype) for dtype, out in results),
    )
    loop = _loops.loop_for(context, formula)
    loop.run(shape, [*arguments, *(out._place() for out in outs)])
    for (_, out), written in zip(results, outs, strict=True):
        if written is not out:
            out._copy_from(written, None)
    return loop


def broadcast_shape(*values: Any) -> tuple[int, ...]:
    shapes = {value.shape for value in values if isinstance(value, Array)}
    return shapes.pop() if len(shapes) == 1 else np.broadcast_shapes(*shapes)


def _remember(loop: Loop, ufunc: Any, operands: Sequence[tuple[Any, DType]], out: Array) -> None:
    """From now on the extension runs the loop alone, if it converts the scalars as NumPy does."""
    for value, dtype in operands:
        is_exact = dtype.kind in "iu" or dtype in (np.float32, np.float64)
        if not isinstance(value, Array) and not (
            is_exact and np.asarray(value).dtype.kind in "iuf"
        ):
            return
    loop._dtype, loop._result_type = out.dtype, _types.type_of(out.dtype)
    loop._gives_reals = out.dtype.kind in "iuf"
    out.context._operators[
        (ufunc, *(getattr(value, "_dtype", type(value)) for value, _ in operands))
    ] = loop


def _dtypes_for(
    ufunc: Any, operands: Sequence[Any], outs: Sequence[Any], options: dict[str, Any]
) -> Any:
    given = [type(value) if type(value) in _WEAK else value.dtype for value in operands]
    rules = {"casting": options.get("casting", "same_kind")}
    if options.get("dtype") is not None:
        rules["signature"] = (None,) * ufunc.nin + (np.dtype(options["dtype"]),) * ufunc.nout
    return ufunc.resolve_dtypes(
        (*given, *(None if out is None else out.dtype for out in outs)), **rules
    )


def _is_beyond(value: Any, dtype: DType) -> bool:
    return (
        type(value) is int
        and dtype.kind in "iu"
        and not np.iinfo(dtype).min <= value <= np.iinfo(dtype).max
    )


def _result(context: OpenDevice, out: Array | None, shape: tuple[int, ...], dtype: DType) -> Array:
    if out is None:
        return Array._create(context, shape, dtype)
    as_array(context, out)._require_writable()
    if out.shape != shape:
        raise InvalidError(f"out has the shape {out.shape}, and the result {shape}")
    return out


def _by_way_of_host(context: OpenDevice, ufunc: Any, inputs: Any, options: dict[str, Any]) -> Any:
    """For dtypes that the device lacks it in, such as dates. The results are Arrays all the same."""
    results = on_host(ufunc, inputs, options)
    several = results if isinstance(results, tuple) else (results,)
    arrays = [each if each.dtype.hasobject else as_array(context, each) for each in several]
    return tuple(arrays) if isinstance(results, tuple) else arrays[0]


def _is_for_host(
    ufunc: Any, inputs: Sequence[Any], outs: Sequence[Any], options: dict[str, Any]
) -> bool:
    is_known = ufunc.__name__ in _formulas.EXPRESSIONS and ufunc is getattr(np, ufunc.__name__)
    if not is_known or options.keys() - {"out", "dtype", "casting", "where"}:
        return True
    if any(out is not None for out in outs):
        return not all(isinstance(out, Array | None) for out in outs)
    return "where" in options or not all(
        isinstance(value, Array | list | tuple | range) or not np.ndim(value) for value in inputs
    )


@implements(np.ufunc)
def _call(context: OpenDevice, ufunc: Any, inputs: Sequence[Any], options: dict[str, Any]) -> Any:
    outs = options.get("out") or (None,) * ufunc.nout
    if _is_for_host(ufunc, inputs, outs, options):
        return NotImplemented
    hosts = (
        value if isinstance(value, Array) else np.asarray(value)
        for value in inputs
        if type(value) not in _WEAK
    )
    if not _HAS_NUMPY_2 or not all(
        _types.native_dtype(each.dtype) in STORED
        for each in (*hosts, *(out for out in outs if out is not None))
    ):
        return _by_way_of_host(context, ufunc, inputs, options)
    values = [as_operand(context, value) for value in inputs]
    dtypes = _dtypes_for(ufunc, values, outs, options)
    operands = list(zip(values, dtypes, strict=False))
    expressions = _formulas.expressions_for(ufunc.__name__, dtypes[: ufunc.nin])
    # NumPy compares with any integer, and refuses one that doesn't fit for the rest.
    if expressions is None or any(_is_beyond(*operand) for operand in operands):
        return _by_way_of_host(context, ufunc, inputs, options)
    checks_values = ufunc is np.power and dtypes[1].kind == "i"
    if checks_values and np.size(values[0]) and np.any(values[1] < 0):
        raise InvalidError("integers to negative integer powers are not allowed")
    mask = None if options.get("where", True) is True else as_array(context, options["where"])
    shape = broadcast_shape(*values, *outs, mask)
    results = [
        _result(context, out, shape, dtype)
        for out, dtype in zip(outs, dtypes[ufunc.nin :], strict=True)
    ]
    written = results if mask is None else [Array._create(context, shape, r.dtype) for r in results]
    loop = compute(expressions, operands, list(zip(dtypes[ufunc.nin :], written, strict=True)))
    if mask is not None:
        for result, computed in zip(results, written, strict=True):
            copy_where(result, computed, mask)
    elif (
        ufunc.nout == 1
        and not options.keys() - {"out"}
        and results[0].dtype == dtypes[-1]
        and not checks_values
    ):
        _remember(loop, ufunc, operands, results[0])
    return results[0] if ufunc.nout == 1 else tuple(results)


def copy_where(target: Array, source: Array, mask: Array) -> None:
    """The source has the target's dtype. It and the mask are broadcast."""
    if mask.dtype != _BOOL:
        raise TypeError(f"a mask is of bool, not of {mask.dtype}")
    source, mask = (each.copy() if each._overlaps(target) else each for each in (source, mask))
    if source._memory.has_host_data:
        target._memory.note_write()
    if not target._has_holes:
        places = (
            each._place()
            for each in (target, source._broadcast(target.shape), mask._broadcast(target.shape))
        )
        _loops.copy_where(target.context, *places)
        return
    for name in target.dtype.names or ():
        inner = (None,) * (target[name].ndim - target.ndim)
        copy_where(target[name], source[name], mask[(..., *inner)])


def _assign_fields(target: Array, source: Array) -> None:
    """Pairs them by position, as NumPy does. Host records are paired by name."""
    ours, theirs = target.dtype.names or (), source.dtype.names or ()
    if theirs and (len(ours) != len(theirs) or (ours != theirs and set(ours) == set(theirs))):
        raise InvalidError(
            f"can't put records of {', '.join(theirs)} into records of {', '.join(ours)}; assign one field at a time"
        )
    source = source.copy() if source._overlaps(target) else source
    for at, name in enumerate(ours):
        field, given = target[name], source[theirs[at]] if theirs else source
        missing = (None,) * (field.ndim - given.ndim)
        _assign(field, given[(*[slice(None)] * source.ndim, *missing, ...)])


def _assign(target: Array, source: Array) -> None:
    """They have one shape, or the source can be broadcast."""
    if source.dtype == target.dtype:
        target._copy_from(source._broadcast(target.shape), None)
    elif source.context is not target.context or not (
        target.dtype.names or (source.dtype in STORED and target.dtype in STORED)
    ):
        target.set(source.get().astype(target.dtype))
    elif target.dtype.names:
        _assign_fields(target, source._broadcast(target.shape))
    else:
        if source.dtype.kind == "c" and target.dtype.kind not in "bc":
            warn(
                "casting complex values to real discards the imaginary part",
                getattr(np, "exceptions", np).ComplexWarning,
            )
        compute(("a",), [(source._broadcast(target.shape), target.dtype)], [(target.dtype, target)])


@implements(np.copyto)
def _copyto(dst: Any, src: Any, casting: Any = "same_kind", where: Any = True) -> Any:
    if not isinstance(dst, Array):
        return NotImplemented
    dst._require_writable()
    if not isinstance(src, Array):
        warn_of_mask(src)
        host = np.empty(np.shape(src), dst.dtype)
        np.copyto(host, src, casting)
        src = as_array(dst.context, host)
    elif casting != "unsafe" and not np.can_cast(src.dtype, dst.dtype, casting):
        raise TypeError(f"can't cast {src.dtype} to {dst.dtype} by the rule {casting!r}")
    if where is True:
        _assign(dst, src)
    else:
        source = as_array(dst.context, src).astype(dst.dtype, copy=False)
        copy_where(dst, source, as_array(dst.context, where))
    return None


def context_among(*values: Any) -> Any:
    return next(value.context for value in values if isinstance(value, Array))


@implements(np.where)
def _where(condition: Any, /, *choices: Any) -> Any:
    if not choices:
        return np.nonzero(condition)
    if len(choices) != 2 or not _HAS_NUMPY_2:
        return NotImplemented
    context = context_among(condition, *choices)
    if any(
        not isinstance(value, Array) and np.asarray(value).dtype not in STORED
        for value in (condition, *choices)
    ):
        return NotImplemented
    test, *values = (as_operand(context, value) for value in (condition, *choices))
    # NumPy chooses the dtype, and converts the scalars in its own way.
    samples = [np.zeros((), value.dtype) if isinstance(value, Array) else value for value in values]
    converted = np.where([True, False], *samples)
    values = [
        value if isinstance(value, Array) else converted[at] for at, value in enumerate(values)
    ]
    result = Array._create(context, broadcast_shape(test, *values), converted.dtype)
    if all(each.dtype in STORED for each in (test, *values) if isinstance(each, Array)):
        operands = [(test, _BOOL), *((value, result.dtype) for value in values)]
        compute(("a ? b : c",), operands, [(result.dtype, result)])
    else:
        _copyto(result, values[1])
        _copyto(result, values[0], where=as_array(context, test).astype(bool, copy=False))
    return result


@implements(np.clip)
def _clip(
    a: Any,
    a_min: Any = None,
    a_max: Any = None,
    out: Any = None,
    *,
    min: Any = None,
    max: Any = None,
) -> Any:
    low, high = (min, max) if a_min is None and a_max is None else (a_min, a_max)
    given = [value for value in (a, low, high) if value is not None]
    if (
        not isinstance(a, Array)
        or a.dtype.kind not in "biuf"
        or len(given) == 1
        or not _HAS_NUMPY_2
    ):
        return NotImplemented
    values = [as_operand(a.context, value) for value in given]
    dtype = np.result_type(
        *(value.dtype if isinstance(value, Array) else value for value in values)
    )
    if dtype.kind == "c" or any(_is_beyond(value, dtype) for value in values):
        return NotImplemented
    if low is None or high is None:
        return (np.minimum if low is None else np.maximum)(a, values[1], out=out)
    return np.minimum(np.maximum(a, values[1], dtype=dtype), values[2], out=out, dtype=dtype)
