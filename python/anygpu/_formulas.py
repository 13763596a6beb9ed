"""NumPy's elementwise functions and casts, as OpenCL C."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np

from ._loops import Formula, device_code
from ._types import DType

# How each dtype lies in memory.
STORED: dict[DType, str] = {
    np.dtype(code): name
    for code, name in zip(
        ("?", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8", "c8", "c16"),
        "uchar char uchar short ushort int uint long ulong ushort float double float2 double2".split(),  # noqa: SIM905
        strict=True,
    )
}
COMPARISONS = {
    "equal": "==",
    "not_equal": "!=",
    "less": "<",
    "less_equal": "<=",
    "greater": ">",
    "greater_equal": ">=",
}
_RENAMED = {f"arc{name}": f"a{name}" for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")}
_SAME_NAME = "sin cos tan sinh cosh tanh exp exp2 expm1 log log2 log10 log1p sqrt cbrt fabs floor ceil trunc rint"
_TO_RADIANS = {"f": f"a * (T){np.pi / 180!r}K"}
_TO_DEGREES = {"f": f"a * (T){180 / np.pi!r}K"}
_PARTS = "({0}(a.x) {1} {0}(a.y))"

# By the kinds of dtype that each is for. The operands are a, b and c, of the type T, or for complex
# numbers Z. kernels/arrays/ has U and the np_ functions. K ends a constant of T's precision.
EXPRESSIONS: dict[str, dict[str, str | tuple[str, ...]]] = {
    "add": {"b": "a | b", "iu": "(U)a + (U)b", "fc": "a + b"},
    "subtract": {"iu": "(U)a - (U)b", "fc": "a - b"},
    "multiply": {"b": "a & b", "iu": "(U)a * (U)b", "f": "a * b", "c": "np_multiply(a, b)"},
    "divide": {"f": "a / b", "c": "np_divide(a, b)"},
    "floor_divide": {"iuf": "np_floor_divide(a, b)"},
    "remainder": {"iuf": "np_remainder(a, b)"},
    "divmod": {"iuf": ("np_floor_divide(a, b)", "np_remainder(a, b)")},
    "fmod": {"iu": "np_fmod(a, b)", "f": "fmod(a, b)"},
    "power": {"iuc": "np_power(a, b)", "f": "pow(a, b)"},
    "float_power": {"c": "np_power(a, b)", "f": "pow(a, b)"},
    "square": {"iu": "(U)a * (U)a", "f": "a * a", "c": "np_multiply(a, a)"},
    "reciprocal": {"f": "1 / a"},
    "negative": {"iu": "0 - (U)a", "fc": "-a"},
    "positive": {"iufc": "a"},
    "conjugate": {"iuf": "a", "c": "(Z)(a.x, -a.y)"},
    "absolute": {"bu": "a", "i": "np_magnitude(a)", "f": "fabs(a)", "c": "hypot(a.x, a.y)"},
    "sign": {"u": "a > 0", "i": "(a > 0) - (a < 0)", "f": "isnan(a) ? a : (T)((a > 0) - (a < 0))"},
    "heaviside": {"f": "isnan(a) ? a : a == 0 ? b : (T)(a > 0)"},
    "maximum": {"biu": "a > b ? a : b", "f": "a > b || isnan(a) ? a : b"},
    "minimum": {"biu": "a < b ? a : b", "f": "a < b || isnan(a) ? a : b"},
    "fmax": {"biu": "a > b ? a : b", "f": "a > b || isnan(b) ? a : b"},
    "fmin": {"biu": "a < b ? a : b", "f": "a < b || isnan(b) ? a : b"},
    "gcd": {"iu": "np_gcd(a, b)"},
    "lcm": {"iu": "np_lcm(a, b)"},
    "bitwise_and": {"biu": "a & b"},
    "bitwise_or": {"biu": "a | b"},
    "bitwise_xor": {"biu": "a ^ b"},
    "invert": {"b": "!a", "iu": "~a"},
    "bitwise_count": {"iu": "popcount(np_magnitude(a))"},
    "left_shift": {"iu": "np_left_shift(a, b)"},
    "right_shift": {"iu": "np_right_shift(a, b)"},
    "logical_and": {"biuf": "a != 0 && b != 0", "c": "any(a != (T)0) && any(b != (T)0)"},
    "logical_or": {"biuf": "a != 0 || b != 0", "c": "any(a != (T)0) || any(b != (T)0)"},
    "logical_xor": {"biuf": "(a != 0) != (b != 0)", "c": "any(a != (T)0) != any(b != (T)0)"},
    "logical_not": {"biuf": "a == 0", "c": "a.x == 0 && a.y == 0"},
    **{name: {"biuf": f"a {sign} b"} for name, sign in COMPARISONS.items()},
    "isnan": {"biu": "0", "f": "isnan(a)", "c": _PARTS.format("isnan", "||")},
    "isinf": {"biu": "0", "f": "isinf(a)", "c": _PARTS.format("isinf", "||")},
    "isfinite": {"biu": "1", "f": "isfinite(a)", "c": _PARTS.format("isfinite", "&&")},
    "signbit": {"f": "signbit(a)"},
    **{name: {"f": f"{name}(a)"} for name in _SAME_NAME.split()},
    **{name: {"f": f"{theirs}(a)"} for name, theirs in _RENAMED.items()},
    "arctan2": {"f": "atan2(a, b)"},
    "hypot": {"f": "hypot(a, b)"},
    "copysign": {"f": "copysign(a, b)"},
    "logaddexp": {"f": "np_logaddexp(a, b)"},
    "logaddexp2": {"f": "np_logaddexp2(a, b)"},
    "modf": {"f": ("copysign(isinf(a) ? 0 : a - trunc(a), a)", "trunc(a)")},
    **{name: {**_TO_RADIANS} for name in ("radians", "deg2rad")},
    **{name: {**_TO_DEGREES} for name in ("degrees", "rad2deg")},
}
EXPRESSIONS["equal"]["c"] = "a.x == b.x && a.y == b.y"
EXPRESSIONS["not_equal"]["c"] = "a.x != b.x || a.y != b.y"
for _name in ("floor", "ceil", "trunc"):
    EXPRESSIONS[_name]["biu"] = "a"
for _name in ("sqrt", "exp", "log"):
    EXPRESSIONS[_name]["c"] = f"np_{_name}(a)"


def expressions_for(name: str, operands: Sequence[DType]) -> tuple[str, ...] | None:
    """One for each of the ufunc's results, if the device has it for those dtypes."""
    if not all(dtype in STORED for dtype in operands):
        return None
    kinds = "".join(dtype.kind for dtype in operands)
    if name in COMPARISONS and kinds in ("iu", "ui"):  # No type holds both an int64 and a uint64.
        sign = COMPARISONS[name]
        negative = f"a < 0 ? 0 {sign} 1" if kinds == "iu" else f"b < 0 ? 1 {sign} 0"
        return (f"{negative} : (ulong)a {sign} (ulong)b",)
    for choice, found in EXPRESSIONS[name].items():
        if kinds[0] in choice and len(set(operands)) == 1:
            return (found,) if isinstance(found, str) else found
    return None


def _real_type(dtype: DType) -> str:
    """In which it is computed, or its parts are."""
    return "float" if dtype == np.float16 else STORED[dtype].removesuffix("2")


def _computed_type(dtype: DType) -> str:
    return STORED[dtype] if dtype.kind == "c" else _real_type(dtype)


def _loaded(text: str, dtype: DType) -> str:
    return (
        f"from_half({text})"
        if dtype == np.float16
        else f"({text} != 0)"
        if dtype.kind == "b"
        else text
    )


def _stored(text: str, dtype: DType) -> str:
    return f"half_of_float({text})" if dtype == np.float16 else text


def _whole(text: str, target: DType) -> str:
    """A float that doesn't fit gives what it does on x86, so that all devices agree."""
    if target == np.uint64:
        return f"({text} >= 0x1p63f ? ({text} < 0x1p64f ? (ulong){text} : 0) : (ulong){_whole(text, np.dtype('i8'))})"
    if target in (np.dtype("i8"), np.dtype("u4")):
        return f"(fabs({text}) < 0x1p63f ? (long){text} : LONG_MIN)"
    return f"(fabs({text}) < 0x1p31f ? (int){text} : INT_MIN)"


def cast(text: str, given: DType, target: DType) -> str:
    """Of a computed value, whose text needs no brackets."""
    if given == target:
        return text
    real = _real_type(target)
    if given.kind == "c":
        if target.kind == "c":
            return f"convert_{real}2({text})"
        if target.kind == "b":
            return f"({text}.x != 0 || {text}.y != 0)"
        return cast(f"{text}.x", np.dtype(f"f{given.itemsize // 2}"), target)
    if target.kind == "b":
        return f"({text} != 0)"
    if target.kind == "c":
        return f"(({real}2)(({real}){text}, ({real})0))"
    if target == np.float16:
        return f"from_half(half_of_{'double' if given == np.float64 else 'float'}({text}))"
    return f"(({real}){_whole(text, target) if given.kind == 'f' and target.kind != 'f' else text})"


def _preamble(code: str, dtype: DType) -> str:
    real = _real_type(dtype)
    text = f"typedef {real} T;\n"
    if dtype.kind in "iu":
        text += f"typedef {'ulong' if dtype.itemsize == 8 else 'uint'} U;\n"
    elif dtype.kind == "c":
        text += f"typedef {real}2 Z;\n"
    if "half" in code:
        text += f"#define HAS_DOUBLES {int('of_double' in code)}\n{device_code('halves.cl')}"
    if "np_" in code:
        text += device_code({"f": "floats.cl", "c": "complex.cl"}.get(dtype.kind, "integers.cl"))
    return text


def formula(
    expressions: Sequence[str],
    operands: Sequence[tuple[DType | None, DType]],
    results: Sequence[tuple[DType, DType]],
) -> Formula:
    """An operand is cast from its array's dtype to the second, and a scalar, with None, comes as the
    second. A result is computed in its first dtype, and cast to its array's."""
    parameters, statements = [], []
    for name, (given, wanted) in zip("abc", operands, strict=False):
        stored = wanted if given is None else given
        parameters.append(("value" if given is None else "in", STORED[stored], f"{name}_given"))
        value = cast(_loaded(f"{name}_given", stored), stored, wanted)
        statements.append(f"{_computed_type(wanted)} {name} = {value}")
    for name, text, (computed, target) in zip("rs", expressions, results, strict=False):
        parameters.append(("out", STORED[target], f"{name}_stored"))
        text = f"({text}) != 0" if computed.kind == "b" else text
        if computed == np.float16 != target:
            text = f"from_half(half_of_float({text}))"
        statements.append(f"{_computed_type(computed)} {name} = {text}")
        statements.append(f"{name}_stored = {_stored(cast(name, computed, target), target)}")
    main = operands[-1][1]
    code = re.sub(r"(?<=\d)K\b", "f" * (_real_type(main) == "float"), "; ".join(statements))
    return Formula(code, tuple(parameters), _preamble(code, main))
