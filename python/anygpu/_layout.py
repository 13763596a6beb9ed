"""Where a struct's bytes lie, and the library's plans for filling one from a record."""

import ctypes
import math
from functools import cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _native, _spellings, _types
from ._errors import ArgumentError, LayoutError, RangeError, warn
from ._native import lib, output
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


def raw_bytes(array: NDArray[Any]) -> Bytes:
    return array.reshape(-1).view(np.uint8)


def exact_copy(array: NDArray[Any]) -> NDArray[Any]:
    """Of an array in C order, with its records' padding."""
    return raw_bytes(array).copy().view(array.dtype).reshape(array.shape)


class Repacking:
    """How records fill a kernel's struct, whose fields they have by name."""

    def __init__(self, record: int, struct: int) -> None:
        if not _types.fields_of(struct):
            raise LayoutError(
                f"the fields of the kernel's {_types.name_of(struct)} are unknown; list its dtype in the program's types"
            )
        try:
            self._plan = output(
                ctypes.POINTER(_native.Repacking),
                lib.ag_repacking_plan,
                _spellings.respelled(record, struct),
                struct,
                0,
            )
        except LayoutError as error:
            raise LayoutError(str(error).replace("the host's type", "the dtype")) from None
        plan = self._plan.contents
        self.struct = struct
        self.moves_nothing: bool = plan.moves_nothing
        self.converts_bits: bool = plan.converts_bits
        self.has_spare_fields = bool(plan.spare)
        self.unfilled = _native.decode(plan.unfilled or b"")
        # Each row is where a run of bytes starts in the record and in the struct, and its length.
        self.runs = [(r.in_record, r.in_struct, r.bytes) for r in plan.runs[: plan.run_count]]

    def pack(self, records: NDArray[Any], structs: NDArray[Any], where: str) -> None:
        """Both are in C order. Bytes that no field matches stay as they are."""
        try:
            lib.ag_repack(self._plan, records.size, records.ctypes.data, structs.ctypes.data)
        except RangeError as error:
            raise ArgumentError(f"{where}: {error}") from None

    def unpack(self, structs: NDArray[Any], records: NDArray[Any]) -> None:
        lib.ag_repack_back(self._plan, records.size, structs.ctypes.data, records.ctypes.data)


plan = cache(Repacking)


def matches(record: int, struct: int) -> bool:
    try:
        return bool(plan(record, struct))
    except LayoutError:
        return False


def repacking(record: int, struct: int, where: str) -> Repacking:
    try:
        found = plan(record, struct)
    except LayoutError as error:
        raise LayoutError(f"{where}: {error}") from None
    if found.unfilled:
        warn(
            f"{where} lacks some or all of {_types.name_of(struct)}.{found.unfilled}, so the kernel gets no value there and what it writes is lost"
        )
    return found
