"""What a value in a snippet is, as far as complex arithmetic has to know."""

import re
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from . import _types
from ._preamble import Preamble
from ._types import DType


@dataclass(frozen=True)
class Pointer:
    """Or an array."""

    target: "Kind"


# What a value is. Any real number is REAL, and None is unknown.
Kind: TypeAlias = "DType | Pointer | str | None"
REAL = "real"
PAIR = "pair"  # a float2 or double2, which may or may not be meant as complex
UNSURE = "unsure"  # a pair or a real number, as from a function that can't be read
LANEWISE = "lanewise"  # what arithmetic on the next kind gives
LANES = "lanes"  # as z.xy: a vector that is surely meant as one
TRUTHS = "truths"  # what comparing complex numbers gives: one for each part

SCALAR = r"bool|u?char|u?short|u?int|u?long|half|float|double|size_t|signed|unsigned"


def kind_of(dtype: DType) -> Kind:
    base, shape = _types.split_subarray(dtype)
    kind: Kind = base if base.kind == "c" or base.names else REAL
    for _ in shape:
        kind = Pointer(kind)
    return kind


def has_complex(dtype: DType) -> bool:
    base = _types.split_subarray(dtype)[0]
    return base.kind == "c" or any(has_complex(base[name]) for name in base.names or ())


def precision_of(kind: Kind) -> str | None:
    """None for what is not complex."""
    if isinstance(kind, np.dtype) and kind.kind == "c":
        return "float" if kind.itemsize == 8 else "double"
    return None


def is_kind(kind: Kind, name: str) -> bool:
    return isinstance(kind, str) and kind == name


def is_lanes(kind: Kind) -> bool:
    return is_kind(kind, LANES) or is_kind(kind, LANEWISE)


def may_be_pair(kind: Kind) -> bool:
    return is_kind(kind, PAIR) or is_kind(kind, UNSURE)


def kind_of_member(kind: Kind, name: str, preamble: Preamble) -> Kind:
    if isinstance(kind, np.dtype) and kind.names:
        return kind_of(kind[name]) if name in kind.names else None
    if kind is None or is_kind(kind, UNSURE):
        if name in preamble.members:
            return kind_of_type(preamble.members[name], preamble)
        return UNSURE if re.fullmatch(r"lo|hi|even|odd|[xyzw]{2}|s\d\d", name) else None
    return REAL if re.fullmatch(r"[xyzw]|s[0-9]", name) else LANES


def innermost(kind: Kind) -> Kind:
    return innermost(kind.target) if isinstance(kind, Pointer) else kind


def with_innermost(kind: Kind, element: Kind) -> Kind:
    if isinstance(kind, Pointer):
        return Pointer(with_innermost(kind.target, element))
    return element


def kind_of_type(words: list[str], preamble: Preamble, within: tuple[str, ...] = ()) -> Kind:
    kind: Kind = None
    for word in words:
        macro = preamble.macros.get(word)
        meaning = macro.as_type() if macro else preamble.typedefs.get(word)
        if word == "*":
            kind = Pointer(kind)
        elif word in preamble.records:
            kind = preamble.records[word]
        elif meaning and word not in within:
            named = kind_of_type(meaning, preamble, (*within, word))
            kind = kind if innermost(named) is None else named
        elif re.fullmatch(rf"{SCALAR}|float2|double2", word):
            kind = PAIR if word.endswith("2") else REAL
    return kind
