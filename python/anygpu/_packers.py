"""Quick ways to a struct's or a vector's bytes, for the extension's launches.

A packer takes only values that are plainly right, and raises for any other. The launch then goes
by way of _packing, which takes more and has the messages."""

import operator
import struct
from collections.abc import Callable
from functools import cache
from typing import Any, TypeAlias

import numpy as np

from . import _layout, _spellings, _types
from ._array import Array
from ._image import ImageObject
from ._native import lib
from ._types import DType, Field

Packer: TypeAlias = Callable[[Any], bytes]

_CODES = {np.dtype(code): code for code in "bBhHiIqQefd"}
# The struct module refuses a float for an integer and a number that doesn't fit, as a launch does.
_are_plain = frozenset(
    {int, float, bool, bytes, ImageObject, np.int64, np.uint64, *(d.type for d in _CODES)}
).issuperset
_SEQUENCES = frozenset({tuple, list, np.ndarray})
_BOOLS = {(kind, value): bytes([value]) for kind in (bool, int, np.bool_) for value in (0, 1)}


class _NotPlainError(Exception):
    pass


def _refuse(value: Any) -> bytes:
    raise _NotPlainError


def _getter(keys: list[Any]) -> Callable[[Any], Any]:
    """It always gives a tuple."""
    return operator.itemgetter(*keys) if len(keys) > 1 else lambda value: (value[keys[0]],)


def _joiner(parts: list[tuple[int, str]], size: int) -> Callable[..., bytes]:
    """For parts in order, each with its offset and its code in the struct module."""
    text, end = "<", 0
    for offset, code in parts:
        text += f"{offset - end}x{code}"
        end = offset + struct.calcsize(f"<{code}")
    return struct.Struct(f"{text}{size - end}x").pack


@cache
def _record_packer(dtype: DType, wanted: int) -> Packer:
    """It takes a record's bytes."""
    if dtype != _types.native_dtype(dtype):
        return _refuse
    plan = _layout.plan(_types.type_of(dtype), wanted)
    if plan.unfilled or plan.converts_bits:
        return _refuse
    runs = sorted(plan.runs, key=operator.itemgetter(1))
    if runs == [(0, 0, dtype.itemsize)] and plan.moves_nothing:
        return bytes
    cut = _getter([slice(start, start + length) for start, _, length in runs])
    join = _joiner([(place, f"{length}s") for _, place, length in runs], _types.size_of(wanted))
    return lambda raw: join(*cut(raw))


def _pack_record(value: Any, wanted: int) -> bytes:
    if isinstance(value, np.void):  # Joining is ten times as fast as its tobytes.
        record: Any = value
        return _record_packer(value.dtype, wanted)(b"".join((record,)))
    value = _spellings.from_ctypes(value)
    if type(value) is not np.ndarray or value.size != 1:
        raise _NotPlainError
    return _record_packer(value.dtype, wanted)(value.tobytes())


def _pack_bool(value: Any) -> bytes:
    return _BOOLS[type(value), value]


def _pack_address(value: Any) -> bytes:
    if value is not None and (
        type(value) is not Array or value._is_records or value._short_row or not value._id
    ):
        raise _NotPlainError
    return struct.pack("<Q", 0 if value is None else value.address)


def _numbers_packer(scalar: DType, count: int, size: int) -> Packer:
    join = _joiner([(0, f"{count}{_CODES[scalar]}")], size)

    def pack(value: Any) -> bytes:
        numbers = value.tolist() if type(value) is np.ndarray else value
        if type(value) not in _SEQUENCES or not _are_plain(map(type, numbers)):
            raise _NotPlainError
        return join(*numbers)

    return pack


def _vector_packer(vector: int) -> Packer:
    lanes, size = lib.ag_type_lanes(vector), _types.size_of(vector)
    from_numbers = _numbers_packer(_types.scalar_dtype(vector), lanes, size)
    as_struct = _spellings.vector_as_struct(vector, size)
    from_fields = _struct_packer(as_struct)

    def pack(value: Any) -> bytes:
        if type(value) is tuple:
            return from_numbers(value)
        if isinstance(value, complex | np.complexfloating):
            return from_numbers((value.real, value.imag))
        names = value if type(value) is dict else getattr(value, "dtype", np.dtype(int)).names
        return from_fields(value) if names and len(names) == lanes else from_numbers(value)

    return pack


def _field_packer(field: Field) -> Packer | None:
    """None for one number, which the struct's own packer takes."""
    scalar = _types.scalar_dtype(field.type)
    is_number = _types.type_of(scalar) == field.type and scalar in _CODES
    if len(field.shape) == 1 and is_number:
        return _numbers_packer(scalar, field.shape[0], len(field.bits) // 8)
    if field.shape:
        return _refuse
    if lib.ag_type_target(field.type):
        return _pack_address
    return (
        None
        if is_number
        else _pack_bool
        if field.type == _types.BOOL
        else packer_for(field.type) or _refuse
    )


def _struct_packer(wanted: int) -> Packer:
    fields = sorted(_types.fields_of(wanted), key=operator.attrgetter("offset")) if wanted else []
    if not fields or any(field.is_optional for field in fields):
        return lambda value: _pack_record(value, wanted) if fields else _refuse(value)
    inner = {at: packer for at, field in enumerate(fields) if (packer := _field_packer(field))}
    codes = (
        f"{len(f.bits) // 8}s" if at in inner else _CODES[_types.scalar_dtype(f.type)]
        for at, f in enumerate(fields)
    )
    join = _joiner(
        [(f.offset, code) for f, code in zip(fields, codes, strict=True)], _types.size_of(wanted)
    )
    take, nested, count = _getter([field.name for field in fields]), inner.items(), len(fields)

    def pack(value: Any) -> bytes:
        if type(value) is not dict:
            return _pack_record(value, wanted)
        items = list(take(value))
        for at, packer in nested:
            items[at] = packer(items[at])
        if len(value) != count or not _are_plain(map(type, items)):
            raise _NotPlainError
        return join(*items)

    return pack


@cache
def packer_for(type: int) -> Packer | None:
    if _types.is_struct(type):
        return _struct_packer(type)
    is_vector = lib.ag_type_lanes(type) > 1 and not lib.ag_type_target(type)
    return _vector_packer(type) if is_vector else None
