"""Matches a record's fields to a kernel's struct by name, and works out where each byte goes."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _types
from ._errors import LayoutError
from ._native import FIELD_ENUM, lib
from ._types import Field

Offsets: TypeAlias = NDArray[np.int64]
Bytes: TypeAlias = NDArray[np.uint8]


def offsets_of(field: Field, base: Offsets | int = 0) -> Offsets:
    """Of each of the field's elements, or of their lanes, in structs that start at `base`."""
    within = np.arange(math.prod(field.shape)).reshape(field.shape) * _types.size_of(field.type)
    lanes = lib.ag_type_lanes(field.type)
    if lanes > 1:
        within = np.add.outer(within, np.arange(lanes) * _types.scalar_dtype(field.type).itemsize)
    return np.asarray(np.add.outer(base, within + field.offset), np.int64)


def bytes_at(offsets: Offsets, size: int) -> Offsets:
    return np.asarray(np.add.outer(offsets, np.arange(size)), np.int64).ravel()


def describe(field: Field) -> str:
    return _types.name_of(field.type) + "".join(f"[{length}]" for length in field.shape)


def _numbers_agree(ours: Field, theirs: Field, sources: Offsets, targets: Offsets) -> bool:
    if _types.is_struct(ours.type) or _types.is_struct(theirs.type):
        return False
    given, wanted = _types.scalar_dtype(ours.type), _types.scalar_dtype(theirs.type)
    is_loose = _types.BYTES in (ours.type, theirs.type) or theirs.flags & FIELD_ENUM
    if is_loose and given.kind in "iu" and wanted.kind in "iu":
        return given.itemsize == wanted.itemsize and sources.shape == targets.shape
    return given == wanted and sources.shape == targets.shape


def _match(
    ours: int, theirs: int, bases: tuple[Offsets, Offsets], path: str
) -> Iterator[tuple[Offsets, Offsets]]:
    given = {field.name: field for field in _types.fields_of(ours)}
    for wanted in _types.fields_of(theirs):
        where = f"{path}.{wanted.name}"
        field = given.get(wanted.name)
        if field is None:
            raise LayoutError(
                f"the kernel has {where}, but the dtype has only {', '.join(given)} there"
            )
        sources, targets = offsets_of(field, bases[0]), offsets_of(wanted, bases[1])
        if (
            _types.is_struct(field.type)
            and _types.fields_of(wanted.type)
            and field.shape == wanted.shape
        ):
            yield from _match(field.type, wanted.type, (sources, targets), where)
        elif _numbers_agree(field, wanted, sources, targets):
            size = _types.scalar_dtype(wanted.type).itemsize
            yield bytes_at(sources, size), bytes_at(targets, size)
        else:
            got = (
                "a record" + describe(field).removeprefix(_types.name_of(field.type))
                if _types.is_struct(field.type)
                else describe(field)
            )
            raise LayoutError(
                f"{where} is {got} in the dtype, but {describe(wanted)} in the kernel"
            )


@dataclass(frozen=True)
class Repacking:
    """Byte sources[i] of a record is byte targets[i] of the other layout."""

    sources: Offsets
    targets: Offsets
    source_size: int
    target_size: int

    @property
    def moves_nothing(self) -> bool:
        return self.source_size == self.target_size and np.array_equal(self.sources, self.targets)

    def reversed(self) -> "Repacking":
        return Repacking(self.targets, self.sources, self.target_size, self.source_size)

    def apply(self, target: NDArray[Any], source: NDArray[Any]) -> None:
        """Both are in C order. Bytes of the target that no field matches stay as they are."""
        rows = raw_bytes(source).reshape(-1, self.source_size)
        raw_bytes(target).reshape(-1, self.target_size)[:, self.targets] = rows[:, self.sources]


def raw_bytes(array: NDArray[Any]) -> Bytes:
    return array.reshape(-1).view(np.uint8)


@cache
def repacking(ours: int, theirs: int) -> Repacking:
    """The dtype may have fields that the kernel lacks, and in another order."""
    origin = np.zeros((), np.int64)
    pairs = list(_match(ours, theirs, (origin, origin), _types.name_of(theirs)))
    if not pairs:
        raise LayoutError(
            f"the fields of the kernel's {_types.name_of(theirs)} are unknown; list its dtype in the program's types"
        )
    sources, targets = (np.concatenate(side) for side in zip(*pairs, strict=True))
    return Repacking(sources, targets, _types.size_of(ours), _types.size_of(theirs))
