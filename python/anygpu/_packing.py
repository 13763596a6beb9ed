"""Writes Python values as the bytes of a kernel's type, and refuses what would change them."""

import itertools
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _layout, _pointers, _spellings, _types
from ._array import Array
from ._errors import ArgumentError, warn
from ._image import Region, Sampler
from ._layout import Bytes
from ._memory import to_host_layout, warn_of_mask
from ._native import lib
from ._types import DType, Field


def is_record(value: object) -> bool:
    return isinstance(value, np.ndarray | np.void) and bool(value.dtype.names)


def convert(value: Any, dtype: DType, where: str) -> NDArray[Any]:
    """As a launch converts numbers: one that doesn't fit, or a float for an integer, is refused."""
    warn_of_mask(value)
    given = np.asarray(value)
    if given.dtype.kind not in {"c": "biufc", "f": "biuf"}.get(dtype.kind, "biu"):
        raise ArgumentError(f"{where} expects {dtype}, got {value!r}")
    with np.errstate(over="ignore"):
        result = given.astype(dtype, order="C")
    if dtype.kind in "fc":
        fits = np.array_equal(np.isinf(result), np.isinf(given))
    else:
        fits = np.array_equal(result.astype(object), given.astype(object))
    if not fits:
        raise ArgumentError(f"{where} expects {dtype}, got {value!r}, which doesn't fit")
    return result


def _address(value: object, target: int, where: str) -> int:
    if value is None:
        return 0
    if not isinstance(value, Array):
        raise ArgumentError(
            f"{where} is a pointer, which takes an anygpu.Array or None; a NumPy array needs a mirror"
        )
    _pointers.check_rows(value.shape, value.dtype, target, where)
    if not value.dtype.names or not _types.is_struct(target):
        return value.address
    structs = _pointers.require_layout(value, target, where)
    _pointers.check_addresses(value, structs, where)
    return structs.address


def _bytes_around(raw: Bytes, field: Field) -> Bytes:
    return raw[field.offset : -(-field.bits.stop // 8)]


def _signed_offset(field: Field) -> int:
    """How far below zero a bit-field's values reach."""
    return 1 << field.width - 1 if _types.scalar_dtype(field.type).kind == "i" else 0


def _pack_bits(raw: Bytes, field: Field, value: Any, where: str) -> None:
    number = convert(value, _types.scalar_dtype(field.type), where)
    if number.ndim or (int(number) + _signed_offset(field)) >> field.width:
        raise ArgumentError(f"{where} has {field.width} bits, in which {value!r} doesn't fit")
    around = _bytes_around(raw, field)
    mask = (1 << field.width) - 1 << field.bits.start % 8
    word = (
        int.from_bytes(around.tobytes(), "little") & ~mask
        | int(number) << field.bits.start % 8 & mask
    )
    around[:] = list(word.to_bytes(around.size, "little"))


def _unpack_bits(raw: Bytes, field: Field) -> Any:
    word = int.from_bytes(_bytes_around(raw, field).tobytes(), "little") >> field.bits.start % 8
    offset = _signed_offset(field)
    return _types.scalar_dtype(field.type).type((word + offset) % (1 << field.width) - offset)


def _pack_numbers(raw: Bytes, field: Field, value: Any, where: str) -> None:
    offsets = _layout.offsets_of(field)
    dtype = _types.scalar_dtype(field.type)
    if isinstance(value, bytes) and dtype.itemsize == 1 and offsets.ndim == 1:
        value = np.frombuffer(value.ljust(offsets.size, b"\0"), dtype)
    elif lib.ag_type_lanes(field.type) > 1 and (is_record(value) or isinstance(value, Mapping)):
        value = _spellings.lanes_of(value, field.type, where)
    elif np.iscomplexobj(value) and lib.ag_type_lanes(field.type) == 2:
        value = np.stack([np.real(value), np.imag(value)], axis=-1)
    numbers = convert(value, dtype, where)
    if numbers.shape != offsets.shape:
        raise ArgumentError(
            f"{where} expects {_layout.describe(field)}, got the shape {numbers.shape}"
        )
    raw[_layout.bytes_at(offsets, dtype.itemsize)] = _layout.raw_bytes(numbers)


def check_names(type: int, names: Mapping[str, Any], where: str) -> list[Field]:
    """Gives the fields that are named. A union takes one of its members."""
    fields = _types.fields_of(type)
    wanted = [field.name for field in fields]
    missing = [field for field in fields if field.name not in names]
    given = [field for field in fields if field.name in names]
    optional = [field for field in given if field.is_optional]
    problems = [f"{field.name!r} is missing" for field in missing if not field.is_optional]
    problems += [f"{name!r} is not one of them" for name in names if name not in wanted]
    problems += [
        f"{a.name!r} and {b.name!r} share their bytes, so give only one of them"
        for a, b in itertools.combinations(optional, 2)
        if a.overlaps(b)
    ]
    if problems:
        raise ArgumentError(f"{where} has the fields {', '.join(wanted)}; {problems[0]}")
    if unset := [field.name for field in missing if not any(map(field.overlaps, optional))]:
        warn(f"{where} lacks {', '.join(unset)}, so the kernel gets zeros there")
    return given


def _pack_struct(raw: Bytes, type: int, value: Any, where: str) -> None:
    if is_record(value) and value.size == 1:
        record = to_host_layout(value)
        _layout.repacking(_types.type_of(record.dtype), type, where).pack(record, raw, where)
    elif isinstance(value, int | float | complex | np.number) and (
        dtype := _spellings.complex_dtype(type)
    ):
        raw[:] = _layout.raw_bytes(convert(value, dtype, where))
    elif isinstance(value, Mapping):
        for field in check_names(type, value, where):
            pack_field(raw, field, value[field.name], f"{where}.{field.name}")
    else:
        raise ArgumentError(
            f"{where} expects one {_types.name_of(type)}, as a record or a dict, got {value!r}"
        )


def pack_field(raw: Bytes, field: Field, value: Any, where: str) -> None:
    target = lib.ag_type_target(field.type)
    size = _types.size_of(field.type)
    value = _spellings.from_ctypes(value)
    if isinstance(value, Region | Sampler):
        raise ArgumentError(
            f"{where} got {value!r}, which only a parameter of the kernel's own can be. "
            "In CUDA C++, a cudaTextureObject_t field takes image.texture(sampler), and a cudaSurfaceObject_t image.surface()"
        )
    if field.width:
        _pack_bits(raw, field, value, where)
    elif not target and not _types.is_struct(field.type):
        _pack_numbers(raw, field, value, where)
    elif field.shape:
        if not isinstance(value, list | tuple | np.ndarray) or len(value) != field.shape[0]:
            raise ArgumentError(f"{where} expects {_layout.describe(field)}, got {value!r}")
        for at, offset in enumerate(_layout.offsets_of(field).reshape(len(value), -1)[:, 0]):
            pack_field(
                raw,
                field._replace(offset=int(offset), shape=field.shape[1:]),
                value[at],
                f"{where}[{at}]",
            )
    elif target:
        raw[field.offset : field.offset + size] = _layout.raw_bytes(
            np.array(_address(value, target, where), np.uint64)
        )
    else:
        _pack_struct(raw[field.offset : field.offset + size], field.type, value, where)


def pack(type: int, value: Any, where: str) -> Bytes:
    raw = np.zeros(_types.size_of(type), np.uint8)
    pack_field(raw, Field("", 0, type), value, where)
    return raw


def unpack_field(raw: Bytes, field: Field) -> Any:
    if field.width:
        return _unpack_bits(raw, field)
    offsets = _layout.offsets_of(field)
    dtype = (
        _types.dtype_of(field.type)
        if _types.is_struct(field.type)
        else _types.scalar_dtype(field.type)
    )
    return raw[_layout.bytes_at(offsets, dtype.itemsize)].view(dtype).reshape(offsets.shape)[()]
