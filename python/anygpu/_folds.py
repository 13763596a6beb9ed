"""Reductions and scans, and the choice of a dtype that keeps their terms whole."""

from __future__ import annotations

import contextlib
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from . import _native, _packing, _types
from ._array import Array
from ._errors import BuildError, InvalidError, choose, warn
from ._native import lib, word
from ._snippets import Snippets, require_array
from ._types import DType

Operator: TypeAlias = Literal["sum", "min", "max", "argmin", "argmax"]

_OPERATORS = {None: 0, "sum": 1, "min": 2, "max": 3, "argmin": 4, "argmax": 5}
_I64, _U64, _F32, _F64 = map(np.dtype, ("i8", "u8", "f4", "f8"))


def _limits(dtype: DType) -> range:
    """The integers that it holds, with no gaps between them."""
    if dtype.kind == "f":
        largest = 2 << np.finfo(dtype).nmant
        return range(-largest, largest + 1)
    return range(2) if dtype.kind == "b" else range(np.iinfo(dtype).min, np.iinfo(dtype).max + 1)


@dataclass
class Fold:
    """One call of reduce or scan."""

    function: Any
    array: Array
    snippets: Snippets
    op: Operator | None
    combine: str | None
    map: str | None
    initial: Any = None
    members: dict[str, Any] = field(default_factory=dict)  # further ones of the descriptor
    same: str | None = None
    runs: int | None = None  # the most results of a reduction by runs

    def run(self, dtype: DTypeLike | None, out: Array | None) -> Array:
        self.op = "sum" if self.op is None and self.combine is None else self.op
        choose("op", _OPERATORS, self.op)
        self.snippets.warn_of_unused({"map": self.map, "combine": self.combine, "same": self.same})
        given = None if dtype is None else _types.native_dtype(dtype)
        if out is not None:
            require_array("out", out, is_flat=False)
        if self.op in ("argmin", "argmax"):
            return self._queue(_U64, out, key=given)
        if given is not None:
            return self._queue(given, out)
        if out is None:
            return self._run_whole()
        if (
            out.dtype.kind in "biu"
            and (terms := self._map_dtype()) is not None
            and terms.kind == "f"
        ):
            warn(
                f"each term loses its fraction, since `out` is of {out.dtype}; pass that as `dtype` too if it is meant"
            )
        return self._queue(out.dtype, out)

    def _run_whole(self) -> Array:
        """With no dtype to go by, terms have the usual one for the input if that holds them."""
        usual = self._usual_dtype()
        if usual.kind == "f":
            return self._run_of_floats(usual)
        terms = self._map_dtype() if self.map is not None else None
        is_integer = usual.kind in "biu"
        if not is_integer and terms is None:
            return self._queue(usual, None)
        has_fractions = terms is not None and terms.kind == "f"
        if not is_integer or has_fractions or self._combines_to_floats(usual):
            # A complex input or a record gives plain numbers here, and an integer gives floats.
            with contextlib.suppress(BuildError):  # `combine` may only take the usual dtype.
                return self._queue(
                    self._widest(_F32 if terms is None or is_integer else terms), None
                )
            result = self._queue(usual, None)
            warn(f"each term is converted to {usual}, since `combine` only compiles for that")
            return result
        if terms is None or np.can_cast(terms, usual) or (terms, usual) == (_U64, _I64):
            return self._queue(usual, None)
        # With the index `i`, signed arithmetic wraps round to ulong.
        wide = _U64 if terms.kind == "u" and usual.kind != "i" else _I64
        return self._run_of_integers(wide, usual)

    def _run_of_floats(self, usual: DType) -> Array:
        """`map` may give integers, such as counts or indices, which a float would round."""
        can_wait = self.snippets.queue is None or not self.snippets.queue._records
        keeps_infinity = self.runs is not None and self.op != "sum"  # for an empty segment
        is_plain = self.map is not None and self.combine is None and can_wait and not keeps_infinity
        terms = self._map_dtype() if is_plain else None
        if terms is None or terms.kind == "f":
            return self._queue(usual, None)
        wide = _U64 if terms == _U64 else _I64
        starts_whole = self.initial is None or (
            isinstance(self.initial, int | np.integer) and int(self.initial) in _limits(wide)
        )
        may_wrap = self.op == "sum" and terms.itemsize == wide.itemsize
        if not starts_whole or (may_wrap and not self._terms_fit(wide, wide, self.array.size)):
            return self._queue(usual, None)
        return self._run_of_integers(wide, usual)

    def _run_of_integers(self, wide: DType, usual: DType) -> Array:
        is_one_result = self.function is lib.ag_reduce and self.runs is None
        if is_one_result and self.combine is None and self.array.size:
            return self._narrowed(self._queue(wide, None), usual)
        count = self.array.size if self.op == "sum" and usual.kind == "f" else 1
        return self._queue(usual if self._terms_fit(wide, usual, count) else wide, None)

    def _usual_dtype(self) -> DType:
        dtype = self.array.dtype
        if self.op == "sum" and dtype.kind in "biu":  # as in NumPy
            return _U64 if dtype.kind == "u" else _I64
        return _F32 if dtype == np.float16 else dtype

    def _widest(self, terms: DType) -> DType:
        if terms.kind != "f":
            return _U64 if terms == _U64 else _I64
        is_of_integers = self.array.dtype.kind in "biu"  # which a float32 would round
        return _F64 if is_of_integers and self.array.context.device.has_fp64 else terms

    def _dtype_given_by(self, snippet: bytes | None, **more: Any) -> DType | None:
        """None for what is not one real number."""
        desc = _native.descriptor(
            _native.FoldDesc,
            input=self.snippets.view(self.array)._id,
            map=snippet,
            **self.snippets.members(**more),
        )
        type = word(lib.ag_fold_map_type, desc)
        return _types.dtype_of(type) if type else None

    def _map_dtype(self) -> DType | None:
        return self._dtype_given_by(self.snippets.prepare("map", self.map, self.array.dtype))

    def _combines_to_floats(self, term: DType) -> bool:
        if self.combine is None:
            return False
        snippet = self.snippets.prepare("combine", self.combine, term)
        joined = self._dtype_given_by(snippet, a=term.type(0), b=term.type(0))
        return joined is not None and joined.kind == "f"

    def _value_of(self, result: Array) -> int:
        return int(result.get(queue=self.snippets.queue)[0])

    def _narrowed(self, result: Array, usual: DType) -> Array:
        """A reduction's result lies in its first bytes, as a narrower integer too."""
        value = self._value_of(result)
        if value not in _limits(usual):
            return result
        if usual.kind == "f":
            return Array._upload(result.context, [value], usual)
        return result.view(usual)._part(slice(1))

    def _terms_fit(self, wide: DType, usual: DType, count: int) -> bool:
        """Whether any `count` of them do together. This waits."""
        limits = _limits(usual)
        ends: list[Operator] = ["min"] if wide.kind == "i" else []
        ends += ["max"] if _limits(wide).stop * count > limits.stop else []
        return not self.array.size or all(
            count
            * self._value_of(
                Fold(lib.ag_reduce, self.array, self.snippets, op, None, self.map)._queue(
                    wide, None
                )
            )
            in limits
            for op in ends
        )

    def _queue(self, term: DType, out: Array | None, key: DType | None = None) -> Array:
        snippets = self.snippets
        if out is not None and out.dtype != term:
            raise InvalidError(f"out is of {out.dtype}, and the result of {term}")
        if out is None:
            count = 1 if self.function is lib.ag_reduce else self.array.size
            out = Array._create(self.array.context, count if self.runs is None else self.runs, term)
        if self.op in ("min", "max") and term.kind == "c":
            warn(f"{self.op!r} takes the real and the imaginary parts separately, unlike NumPy")
        first = None
        if self.initial is not None:
            is_plain = term.names and isinstance(self.initial, tuple)
            value = np.array(self.initial, term) if is_plain else self.initial
            first = _packing.pack(snippets.type_of(term), value, "initial")
        self.function(
            _native.descriptor(
                _native.FoldDesc,
                input=snippets.view(self.array)._id,
                output=snippets.view(out)._id,
                op=_OPERATORS[self.op],
                combine=snippets.prepare("combine", self.combine, term, term),
                map=snippets.prepare("map", self.map, self.array.dtype, term),
                initial=None if first is None else first.ctypes.data,
                key_type=0 if key is None else snippets.type_of(key),
                **self.members,
                **snippets.members(),
            )
        )
        return out
