"""The other ways in which people spell a kernel's types: a vector as a record of x, y, z and w, a
complex number for a class such as complex<float>, and ctypes' structures."""

from __future__ import annotations

import ctypes
import re
from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np

from . import _types
from ._errors import ArgumentError
from ._native import lib
from ._types import DType, Field

_LANES = "xyzw"
_COMPLEX_PARTS = re.compile(r"_*(m_)?re?(al)?_* _*(m_)?im?(ag)?(inary)?_*", re.IGNORECASE)


def from_ctypes(value: Any) -> Any:
    """A NumPy array over the same memory, or a number. Any other value stays as it is."""
    if isinstance(value, ctypes._SimpleCData):
        return value.value
    if not isinstance(value, ctypes.Structure | ctypes.Union | ctypes.Array):
        return value
    try:
        dtype = np.dtype(type(value))
    except TypeError as error:
        raise ArgumentError(f"NumPy can't describe {type(value).__name__}: {error}") from None
    element, shape = _types.split_subarray(dtype)
    return np.ndarray(shape, element, memoryview(value))


def lanes_of(value: Any, vector: int, where: str) -> Any:
    """The numbers of a dict or of records, with the lanes as the last axis."""
    given = list(value if isinstance(value, Mapping) else value.dtype.names)
    wanted = _LANES[: lib.ag_type_lanes(vector)]
    if set(given) != set(wanted) or lib.ag_type_lanes(vector) > len(_LANES):
        raise ArgumentError(
            f"{where} expects {_types.name_of(vector)}, got the fields {', '.join(map(str, given))}"
        )
    return np.stack([value[name] for name in wanted], axis=-1)


def _lane_fields(scalar: int, lanes: int) -> list[Field]:
    return [Field(_LANES[at], at * _types.size_of(scalar), scalar) for at in range(lanes)]


@cache
def vector_as_struct(vector: int, size: int) -> int:
    """0 unless it has two to four lanes. `size` is the kernel's, since only OpenCL C pads a 3-vector."""
    lanes, scalar = lib.ag_type_lanes(vector), lib.ag_type_scalar(vector)
    if not 1 < lanes <= len(_LANES):
        return 0
    return _types.define(_types.name_of(vector), size, _lane_fields(scalar, lanes))


@cache
def complex_dtype(type: int) -> DType | None:
    """That of a struct which is a complex number, going by its name or its fields' names."""
    size, name, fields = _types.size_of(type), _types.name_of(type), _types.fields_of(type)
    if not _types.is_struct(type) or size not in (8, 16):
        return None
    part, is_named = np.dtype(f"f{size // 2}"), "complex" in name.lower()
    if fields:
        has_parts = all(lib.ag_type_scalar(field.type) == _types.type_of(part) for field in fields)
        names = " ".join(field.name for field in fields)
        is_named = bool(_COMPLEX_PARTS.fullmatch(names)) or (
            is_named and "im" not in fields[0].name
        )
    else:  # Of a template's instance, NVRTC tells only the name and the size.
        has_parts = "<" not in name or ("float" if size == 8 else "double") in name
    return np.dtype(f"c{size}") if has_parts and is_named else None


def _as_lanes(given: Field, wanted: Field) -> Field:
    """A record of x, y and z becomes an array of three numbers, if they lie as those would. CUDA C's
    float3 is such an array in its struct."""
    fields, scalar = _types.fields_of(given.type), lib.ag_type_scalar(wanted.type)
    wanted_lanes = lib.ag_type_lanes(wanted.type), *wanted.shape[-1:]
    if (
        not scalar
        or len(fields) not in {2, 3, 4}.intersection(wanted_lanes)
        or list(fields) != _lane_fields(scalar, len(fields))
    ):
        return given
    lanes, rest = divmod(_types.size_of(given.type), _types.size_of(scalar))
    if not given.shape or (lanes == len(fields) and not rest):
        return given._replace(type=scalar, shape=(*given.shape, len(fields)))
    is_padded = lanes == 4 and not rest and lib.ag_type_lanes(wanted.type) == len(fields)
    return given._replace(type=wanted.type) if is_padded else given


def _respelled_field(given: Field, wanted: Field) -> Field:
    if _types.is_struct(given.type):
        if _types.is_struct(wanted.type):
            return given._replace(type=respelled(given.type, wanted.type))
        return _as_lanes(given, wanted)
    if (dtype := complex_dtype(wanted.type)) and given.type == _types.type_of(dtype):
        return given._replace(type=wanted.type)
    if given.type == _types.BYTES and given.shape == (*wanted.shape, 1) and wanted.shape:
        return given._replace(shape=wanted.shape)  # ctypes' c_char * 8
    return given


@cache
def respelled(record: int, struct: int) -> int:
    """The record's bytes, with each field spelled as the struct's namesake is."""
    wanted = {field.name: field for field in _types.fields_of(struct)}
    given = list(_types.fields_of(record))
    fields = [_respelled_field(f, wanted[f.name]) if f.name in wanted else f for f in given]
    if fields == given:
        return record
    return _types.define(_types.name_of(record), _types.size_of(record), fields)
