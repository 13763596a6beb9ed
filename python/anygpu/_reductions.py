"""NumPy's reductions, scans and sorts on the library's algorithms. Along an axis, each row is a segment."""

from __future__ import annotations

from typing import Any

import numpy as np

from ._algorithms import reduce, scan, sort
from ._array import Array
from ._creation import deliver
from ._elementwise import as_operand
from ._errors import InvalidError
from ._formulas import STORED
from ._indices import argsort, search
from ._operators import implements
from ._rows import Rows
from ._runs import reduce_runs, scan_runs
from ._strides import read_axis
from ._types import DType

_BOOL, _I64, _U64, _F32, _F64 = map(np.dtype, ("?", "i8", "u8", "f4", "f8"))


class _Rows(Rows):
    def fold(self, name: str, dtype: DType, identity: Any, op: Any = None, **how: Any) -> Array:
        """`how` has the options of `reduce`."""
        if not self.length and identity is None:
            raise InvalidError(f"{name} of no elements has no result")
        if self.count > 1 and self.length:
            how |= {"initial": np.asarray(identity, dtype)[()]} if "combine" in how else {}
            folded: Array = reduce_runs(
                self.flat, op, segments=self.starts(), **how, **_terms(op, dtype)
            )
            return folded.reshape(self.shape)
        result = Array._create(self.flat.context, self.shape, dtype)
        if self.flat.size:
            reduce(self.flat, op, out=result, commutes=True, **how, **_terms(op, dtype))
        elif result.size:
            result.fill(identity)
        return result


def _terms(op: str | None, dtype: DType) -> dict[str, Any]:
    return {} if op in ("argmin", "argmax") else {"dtype": dtype}


def _finish(result: Array, out: Array | None) -> Any:
    """A single number is read to the host, as a single element is."""
    return result[()] if out is None and not result.ndim else deliver(result, out)


def _as_terms(a: Array, dtype: Any, out: Array | None) -> tuple[Array, DType]:
    """For a sum or a product: an array that the library converts rightly, and the result's dtype."""
    usual = {"b": _I64, "i": _I64, "u": _U64}.get(a.dtype.kind, a.dtype)
    if out is not None:  # As in NumPy, only the result loses its fraction or its last digits.
        common = np.result_type(a.dtype, out.dtype)
        are_whole = a.dtype.kind in "biu" and out.dtype.kind in "iu"
        is_missing = common == _F64 and not a.context.device.has_fp64
        usual = out.dtype if are_whole or is_missing else common
    wanted = usual if dtype is None else np.dtype(dtype)
    is_plain = wanted.kind != "c" and wanted != np.float16 and np.can_cast(a.dtype, wanted)
    return a if is_plain else a.astype(wanted, copy=False), wanted


def _is_of_numbers(a: Any, *dtypes: Any) -> bool:
    return isinstance(a, Array) and all(
        each is None or np.dtype(each) in STORED for each in (a.dtype, *dtypes)
    )


def _operator(name: str, dtype: DType) -> dict[str, Any]:
    if dtype == _BOOL:
        return {"op": "max" if name == "sum" else "min"}
    if name == "sum":
        return {"op": "sum"}
    return {"combine": "(ulong)a * (ulong)b" if dtype.kind in "iu" else "a * b"}


def _total(name: str, a: Array, axis: Any, dtype: Any, out: Array | None, keepdims: bool) -> Array:
    terms, wanted = _as_terms(a, dtype, out)
    return _Rows(terms, axis, keepdims).fold(
        name, wanted, int(name == "prod"), **_operator(name, wanted)
    )


def _running(name: str, a: Array, axis: Any, dtype: Any, out: Array | None) -> Array:
    terms, wanted = _as_terms(a.reshape(-1) if axis is None else a, dtype, out)
    rows = _Rows(terms, read_axis(axis or 0, terms.ndim))
    result = Array._create(a.context, rows.flat.size, wanted)
    how: dict[str, Any] = _operator(name, wanted) | {"out": result, "dtype": wanted}
    op = how.pop("op", None)
    if result.size and rows.count == 1:
        scan(rows.flat, op, **how)
    elif result.size:
        scan_runs(rows.flat, op, segments=rows.starts(), **how)
    result = result.reshape([terms.shape[at] for at in rows.order])
    return deliver(result.transpose(np.argsort(rows.order).tolist())._packed(), out)


def _enter_totals(name: str, total: Any, running: Any) -> None:
    @implements(total)
    def _(
        a: Array,
        axis: Any = None,
        dtype: Any = None,
        out: Array | None = None,
        keepdims: bool = False,
    ) -> Any:
        if not _is_of_numbers(a, dtype):
            return NotImplemented
        return _finish(_total(name, a, axis, dtype, out, keepdims), out)

    @implements(running)
    def _(a: Array, axis: Any = None, dtype: Any = None, out: Array | None = None) -> Any:
        return (
            _running(name, a, axis, dtype, out)
            if _is_of_numbers(a, dtype) and a.ndim
            else NotImplemented
        )


def _ordered_bits(dtype: DType, name: str) -> str:
    """Makes floats into integers in the same order, among which a NaN wins."""
    type = "long" if dtype == _F64 else "int"
    return f"isnan(x) ? {type.upper()}_{name.upper()} : x < 0 ? -as_{type}(-x) : as_{type}(fabs(x))"


def _enter_extremes(
    name: str, sign: str, extremes: tuple[Any, ...], index: Any, truth: Any
) -> None:
    @implements(*extremes)
    def _(a: Array, axis: Any = None, out: Array | None = None, keepdims: bool = False) -> Any:
        if not _is_of_numbers(a) or a.dtype.kind == "c":
            return NotImplemented
        rows = _Rows(a, axis, keepdims)
        if a.dtype.kind != "f" or not rows.length:
            return _finish(rows.fold(name, a.dtype, None, name), out)
        # In the library's own operators a NaN loses.
        combine = f"a {sign} b || isnan(a) ? a : b"
        return _finish(
            rows.fold(name, a.dtype, np.inf if name == "min" else -np.inf, combine=combine), out
        )

    @implements(index)
    def _(a: Array, axis: Any = None, out: Array | None = None, *, keepdims: bool = False) -> Any:
        if not _is_of_numbers(a) or a.dtype.kind == "c":
            return NotImplemented
        rows = _Rows(a, None if axis is None else read_axis(axis, a.ndim), keepdims)
        key = _ordered_bits(a.dtype, name) if a.dtype.kind == "f" else None
        found = rows.fold(f"arg{name}", _U64, None, f"arg{name}", map=key).view(_I64)
        return _finish(found % rows.length if rows.count > 1 else found, out)

    @implements(truth)
    def _(a: Array, axis: Any = None, out: Array | None = None, keepdims: bool = False) -> Any:
        if not _is_of_numbers(a):
            return NotImplemented
        rows = _Rows(a.astype(bool, copy=False), axis, keepdims)
        return _finish(rows.fold(name, _BOOL, name == "min", name), out)


_enter_totals("sum", np.sum, np.cumsum)
_enter_totals("prod", np.prod, np.cumprod)
_enter_extremes("min", "<", (np.min, np.amin), np.argmin, np.all)
_enter_extremes("max", ">", (np.max, np.amax), np.argmax, np.any)


@implements(np.mean)
def _mean(
    a: Array, axis: Any = None, dtype: Any = None, out: Array | None = None, keepdims: bool = False
) -> Any:
    if not _is_of_numbers(a, dtype) or not a.size:
        return NotImplemented
    wanted = np.dtype(dtype) if dtype is not None else _F64 if a.dtype.kind in "biu" else a.dtype
    is_half = dtype is None and wanted == np.float16
    sums = _total("sum", a, axis, _F32 if is_half else wanted, None, keepdims)
    count = a.size // sums.size
    if not sums.ndim and out is None:
        return wanted.type(sums[()] / np.float64(count))
    return deliver((sums / count).astype(wanted, copy=False), out)


@implements(np.count_nonzero)
def _count_nonzero(a: Array, axis: Any = None, *, keepdims: bool = False) -> Any:
    return (
        a.astype(bool, copy=False).sum(axis, keepdims=keepdims)
        if _is_of_numbers(a)
        else NotImplemented
    )


def _are_vectors(a: Any, b: Any) -> bool:
    return _is_of_numbers(a) and _is_of_numbers(b) and a.ndim == 1 and a.shape == b.shape


@implements(np.dot)
def _dot(a: Array, b: Array) -> Any:
    if not _are_vectors(a, b):
        return NotImplemented
    dtype = np.result_type(a.dtype, b.dtype)
    if dtype.kind != "f":
        return (a * b).sum(dtype=dtype)
    terms = np.promote_types(dtype, _F32)
    a, b = (each.astype(terms, copy=False)._packed() for each in (a, b))
    return dtype.type(reduce(a, "sum", map="x * y[i]", y=b, dtype=terms))


@implements(np.vdot)
def _vdot(a: Array, b: Array, /) -> Any:
    return _dot(a.conj(), b) if _are_vectors(a, b) else NotImplemented


def _are_keys(a: Any, axis: Any = -1) -> bool:
    return _is_of_numbers(a) and a.dtype.kind in "iuf" and a.ndim == 1 and axis in (0, -1, None)


@implements(np.sort)
def _sort(a: Array, axis: Any = -1, kind: Any = None, *, stable: Any = None) -> Any:
    return sort(a) if _are_keys(a, axis) else NotImplemented


@implements(np.argsort)
def _argsort(a: Array, axis: Any = -1, kind: Any = None, *, stable: Any = None) -> Any:
    return argsort(a) if _are_keys(a, axis) else NotImplemented


@implements(np.searchsorted)
def _searchsorted(a: Array, v: Any, side: Any = "left") -> Any:
    if not _are_keys(a) or not isinstance(v, Array) or v.dtype != a.dtype:
        return NotImplemented
    return _finish(search(a, as_operand(a.context, v), side=side), None)
