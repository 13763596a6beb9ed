"""Habits from CUDA C and from NumPy that a snippet of OpenCL C may keep."""

from __future__ import annotations

import functools
import inspect
import itertools
import re
from collections.abc import Callable, Iterator
from typing import Any, TypeVar, cast

import numpy as np

from ._array import Array
from ._errors import BuildError, UnsupportedError
from ._loops import device_code
from ._types import DType

Function = TypeVar("Function", bound=Callable[..., Any])

# OpenCL C's functions that have a twin with an f, by their count of arguments.
_OF_FLOATS = {
    1: "sqrt rsqrt cbrt exp exp2 exp10 expm1 log log2 log10 log1p logb sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh sinpi cospi erf erfc tgamma lgamma fabs floor ceil trunc round rint",
    2: "pow atan2 hypot fmin fmax fmod fdim remainder copysign nextafter",
    3: "fma",
}
_LANE_TYPES = "char uchar short ushort int uint long ulong float double"


@functools.cache
def _definitions() -> dict[str, str]:
    found = {
        match[1]: match[0]
        for match in re.finditer(r"#define (\w+).*", device_code("cuda_names.cl"))
    }

    def define(name: str, applied: str, type: str, count: int) -> None:
        converted = ", ".join(f"({type})({each})" for each in "xyzw"[:count])
        found[name] = f"#define {name}({', '.join('xyzw'[:count])}) ({applied}({converted}))"

    for count, names in _OF_FLOATS.items():
        for name in names.split():
            define(f"{name}f", name, "float", count)
    for type in _LANE_TYPES.split():
        for lanes in 2, 3, 4:
            define(f"make_{type}{lanes}", f"({type}{lanes})", type, lanes)
    return found


def _declares(preamble: str, name: str) -> bool:
    as_function = rf"\b(?!return\b|else\b)\w+\s+{name}\s*\([^()]*\)\s*[{{;]"
    return bool(
        re.search(
            rf"#\s*define\s+{name}\b|typedef[^;]*\b{name}\s*;|^[^#\n]*{as_function}",
            preamble,
            re.MULTILINE,
        )
    )


@functools.lru_cache(maxsize=1024)
def with_cuda_names(preamble: str, words: frozenset[str]) -> str:
    """The preamble, after macros for those of the words that are CUDA's and that it leaves free."""
    if re.search(r"#\s*include", preamble):  # The file may declare any.
        return preamble
    used = sorted(words & _definitions().keys())
    lines = [_definitions()[name] for name in used if not _declares(preamble, name)]
    return "\n".join([*lines, '#line 1 "preamble"', preamble]) if lines else preamble


_MOST_NUMBERS_TRIED = 3  # Each choice of them may cost a build.
_NO_CODE = re.compile(r'#.*|//.*|/\*[\s\S]*?\*/|"(?:\\.|[^"])*"')
# A comment right after an operand, which starts with a number, an element or a name of the algorithm's.
_LIKE_FLOOR_DIVISION = re.compile(
    r"[\w)\]][ \t]*//[ \t(-]*(\d[\w.]*|[xabi]|\w+\[.*)[ \t]*($|[-+*/%)<>=!;])", re.MULTILINE
)
_ORDER = r"(?<![<>-])(?:<=?|>=?)(?![<>])"
_CHAINED_COMPARISON = re.compile(rf"{_ORDER}(?:[\w\s.+*/-]|\[\w*\]|\(\w*\))+{_ORDER}")
_ABS_IN_DIFFERENCE = re.compile(
    r"-\s*abs\s*\(|(?<![\w)])abs\s*\((?:[^()]|\([^()]*\))*\)\s*(-|[*/]\s*-\s*\d+(?![\w.]))"
)


@functools.lru_cache(maxsize=1024)
def pythons_habits(snippet: str) -> tuple[str, ...]:
    """A warning for each that is valid OpenCL C too, with another meaning."""
    found = []
    if _LIKE_FLOOR_DIVISION.search(snippet):
        found.append("// starts a comment in OpenCL C; for a quotient write /")
    code = _NO_CODE.sub("", snippet).replace("->", ".")
    if _ABS_IN_DIFFERENCE.search(code):
        found.append(
            "in OpenCL C, abs gives an unsigned number, which wraps round below 0; write (long)abs(x)"
        )
    if _CHAINED_COMPARISON.search(code):
        found.append(
            "in OpenCL C, a < x < b compares the 0 or 1 of a < x with b; write a < x && x < b"
        )
    return tuple(found)


@functools.lru_cache(maxsize=1024)
def inverted_names(snippet: str) -> frozenset[str]:
    """Those that come after a ~."""
    return frozenset(re.findall(r"~\s*(\w+)", _NO_CODE.sub("", snippet)))


def _leaves(dtype: DType) -> Iterator[DType]:
    if dtype.base.names:
        for name in dtype.base.names:
            yield from _leaves(dtype.base[name])
    elif dtype.base.kind in "iufc":
        yield np.promote_types(
            dtype.base.type(0).real.dtype,
            np.int32 if dtype.base.kind in "iu" and dtype.base.itemsize < 4 else np.uint8,
        )


def _narrowings(arrays: list[Array]) -> list[dict[type, Any]]:
    """What Python's floats and ints could be instead, to suit the arrays' numbers."""
    dtypes = dict.fromkeys(leaf.type for array in arrays for leaf in _leaves(array.dtype))
    floats: list[dict[type, Any]] = (
        [{float: np.float32}] if dtypes.keys() & {np.float16, np.float32} else []
    )
    ints: list[dict[type, Any]] = [
        {int: np.float32 if kind is np.float16 else kind} for kind in dtypes
    ]
    return floats + ints + [each | others for each in floats for others in ints]


def _in_calls(code: str) -> set[str]:
    """The words that stand somewhere in a call's arguments."""
    words: set[str] = set()
    are_calls: list[bool] = []
    for word, bracket in re.findall(r"(\w*)\s*([()]?)", _NO_CODE.sub("", code)):
        if any(are_calls):
            words.add(word)
        if bracket == "(":
            are_calls.append(word not in ("", "if", "for", "while", "switch", "return"))
        elif bracket and are_calls:
            are_calls.pop()
    return words


def _choices(names: list[str]) -> list[list[str]]:
    """Some of them, the fewest first."""
    counts = range(1, len(names) + 1) if len(names) <= _MOST_NUMBERS_TRIED else [len(names)]
    return [list(some) for count in counts for some in itertools.combinations(names, count)]


def _stages(numbers: dict[str, Any], texts: list[str]) -> list[list[str]]:
    """The names to narrow, in turn. They are as few as may be, since a float would lose digits,
    and an int that became a float would give `i / width` a fraction."""
    in_calls = _in_calls(" ".join(texts))
    floats = [name for name, value in numbers.items() if type(value) is float]
    passed = [name for name in floats if name in in_calls]
    ints = _choices([name for name in numbers if name in in_calls and name not in floats])
    stages = [
        *_choices(passed),
        *(passed + some for some in ints),
        *(floats + some for some in [[], *ints]),
        list(numbers),
    ]
    return [list(names) for names in dict.fromkeys(map(tuple, stages)) if names]


def _narrowed(variables: dict[str, Any], narrowing: dict[type, Any]) -> dict[str, Any]:
    changed = {
        name: narrowing[type(value)](value)
        for name, value in variables.items()
        if type(value) in narrowing
    }
    if any(
        isinstance(number, np.integer) and number != variables[name]
        for name, number in changed.items()
    ):
        raise OverflowError(f"one of {', '.join(changed)} doesn't fit the arrays' type")
    return changed


def takes_weak_numbers(function: Function) -> Function:
    """A Python float is a double and an int a long. But OpenCL C has no max(float, double), so where
    a snippet doesn't compile with those, they take the arrays' types as they do in NumPy."""
    own_names = inspect.signature(function).parameters.keys()

    @functools.wraps(function)
    def wrapper(*arguments: Any, **options: Any) -> Any:
        numbers = {
            name: value
            for name, value in options.items()
            if type(value) in (int, float) and name not in own_names
        }
        arrays = [value for value in (*arguments, *options.values()) if isinstance(value, Array)]
        if not numbers or not arrays:
            return function(*arguments, **options)
        known = arrays[0].context._narrowings
        parts = (
            v if isinstance(v, str) else v.dtype if isinstance(v, Array) else type(v)
            for v in (*arguments, *options.values())
        )
        key = function, *options, *parts

        def call(names: list[str], narrowing: dict[type, Any]) -> Any:
            chosen = {name: numbers[name] for name in names}
            return function(*arguments, **options | _narrowed(chosen, narrowing))

        if key in known:
            return call(*known[key])
        try:
            return function(*arguments, **options)
        except (BuildError, UnsupportedError):
            texts = [v for v in (*arguments, *options.values()) if isinstance(v, str)]
            for names in _stages(numbers, texts):
                kinds = {type(numbers[name]) for name in names}
                for narrowing in (each for each in _narrowings(arrays) if each.keys() <= kinds):
                    try:
                        result = call(names, narrowing)
                    except (BuildError, UnsupportedError, OverflowError):
                        continue
                    known[key] = names, narrowing
                    return result
            raise

    return cast(Function, wrapper)
