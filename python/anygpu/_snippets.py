"""What an algorithm's snippets may name, as the members that their descriptors share."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np

from . import _complex, _dialect, _kinds, _native, _types
from ._arguments import number_arg, value_arg
from ._array import Array
from ._errors import ArgumentError, InvalidError, warn
from ._memory import to_host_layout
from ._native import encode
from ._program import Types, describe_all, names_in
from ._queue import Queue
from ._types import DType


def require_array(what: str, value: object, is_flat: bool = True) -> Array:
    if not isinstance(value, Array):
        raise ArgumentError(
            f"{what} must be an anygpu.Array, not {type(value).__name__}; Context.array makes one"
        )
    if is_flat and value.ndim != 1:
        raise InvalidError(
            f"{what} must have one axis, not the shape {value.shape}; reshape(-1) gives a flat view"
        )
    return value


@lru_cache(maxsize=1024)
def _words(code: str) -> frozenset[str]:
    """But for comments and members' names."""
    return frozenset(re.findall(r"//.*|/\*[\s\S]*?\*/|(?:\.|->)\s*\w+|(\w+)", code))


def mentions(name: str, *snippets: str | None) -> bool:
    return any(name in _words(code) for code in snippets if code)


# The names that each kind of snippet has for itself.
_OWN_NAMES = {
    "code": (),
    "map": ("x",),
    "where": ("x",),
    "combine": ("a", "b"),
    "same": ("a", "b"),
    "bin": ("x",),
}


class Snippets:
    def __init__(
        self,
        first: Array,
        queue: Queue | None,
        preamble: str | None,
        types: Types | None,
        variables: dict[str, Any],
    ) -> None:
        self.queue = queue
        self._names = names_in(types)
        self._kept: list[object] = []
        self._preamble = preamble or ""
        self._variables = variables
        self._has_complex = False
        self._functions: set[str] = set()  # that rewritten snippets call
        self._used = _words(self._preamble)  # by it, and by the snippets so far
        self.has_warned = False
        self._named = {name: self._name(name, value) for name, value in variables.items()}
        self._shared = {
            "queue": first.context._queue_id_of(queue),
            "types": _native.listed(_native.Word, describe_all(types).values()),
        }

    def members(self, **more: Any) -> dict[str, Any]:
        """With `more` variables. It comes after `prepare`, which may add to the preamble."""
        preamble = _dialect.with_cuda_names(self._preamble, self._used.difference(self._variables))
        if self._functions:  # They come first, where the preamble's macros can't reach them.
            preamble = "\n".join([*sorted(self._functions), '#line 1 "preamble"', preamble])
        named = self._named | {name: self._name(name, value) for name, value in more.items()}
        return self._shared | {
            "with": _native.listed(_native.Named, named.values()),
            "preamble": encode(preamble or None),
        }

    def type_of(self, dtype: DType) -> int:
        return _types.type_of(dtype, self._names)

    def view(self, array: Array) -> Array:
        return array._as_type(self.type_of(array.dtype)) if array.dtype.names else array

    def _name(self, name: str, value: Any) -> Any:
        if isinstance(value, Array):
            self._has_complex |= value.dtype.kind in "cV" and _kinds.has_complex(value.dtype)
            return _native.Named(encode(name), self.view(value)._as_arg())
        number = number_arg(value, name)
        if number is not None:
            is_typed = isinstance(value, np.generic | bool)
            return _native.Named(
                encode(name), number, self.type_of(np.asarray(value).dtype) if is_typed else 0
            )
        if not isinstance(value, np.generic | np.ndarray | complex) or np.ndim(value):
            require_array(name, value)
        host = to_host_layout(value)
        self._kept.append(host)
        self._has_complex |= _kinds.has_complex(host.dtype)
        return _native.Named(encode(name), value_arg(self.type_of(host.dtype), host))

    def prepare(
        self,
        member: str,
        snippet: str | None,
        own: DType | None = None,
        result: DType | None = None,
    ) -> bytes | None:
        """The snippet as the library is to get it. `own` is the dtype of its x, or its a and b."""
        self._used |= _words(snippet or "")
        for habit in _dialect.pythons_habits(snippet or ""):
            self._warn(f"{member}: {habit}")
        for name in _dialect.inverted_names(snippet or ""):
            is_own = name in _OWN_NAMES[member]
            if (own if is_own else getattr(self._variables.get(name), "dtype", None)) == np.bool_:
                self._warn(f"{member}: in OpenCL C, ~ of a bool is always true; write !{name}")
        given = [dtype for dtype in (own, result) if dtype is not None]
        if snippet is None or not (self._has_complex or any(map(_kinds.has_complex, given))):
            return encode(snippet)
        kinds = {
            name: _kinds.Pointer(_kinds.kind_of(value.dtype))
            if isinstance(value, Array)
            else _kinds.kind_of(to_host_layout(value).dtype)
            for name, value in self._variables.items()
        }
        kinds["i"] = _kinds.kind_of(np.dtype(np.uint64))
        if own is not None:
            kinds |= dict.fromkeys(_OWN_NAMES[member], _kinds.kind_of(own))
        rewritten = _complex.rewrite(
            snippet,
            tuple(kinds.items()),
            result if result is not None and result.kind == "c" else None,
            self._preamble,
            self._names,
        )
        self._functions |= rewritten.functions
        for doubt in rewritten.doubts:
            self._warn(f"{member}: {doubt}")
        return encode(rewritten.snippet)

    def _warn(self, message: str) -> None:
        self.has_warned = True
        warn(message)

    def warn_of_unused(self, snippets: Mapping[str, str | None], but: str | None = None) -> None:
        """A misspelled option, or one of NumPy's such as `keepdims`, ends up among the variables."""
        for name in self._variables:
            users = [member for member, code in snippets.items() if code and name in _words(code)]
            if name == but or any(name not in _OWN_NAMES[member] for member in users):
                continue
            if users:
                self._warn(
                    f"the keyword {name!r} has no effect: in `{users[0]}` that name is the algorithm's own"
                )
            elif name not in _words(self._preamble) and not re.search(
                r"include|##", self._preamble
            ):
                self._warn(
                    f"the keyword {name!r} has no effect: it is no option of this call, and no snippet uses it"
                )
