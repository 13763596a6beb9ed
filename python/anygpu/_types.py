"""NumPy's dtypes as the library's types, and back. A type is an int, and lasts as long as the process."""

import ctypes
import hashlib
import math
import re
from functools import cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from . import _native
from ._errors import InvalidError
from ._native import FIELD_BITS, FIELD_IN_UNION, lib

DType: TypeAlias = "np.dtype[Any]"

# Struct names that the user has given to dtypes.
Names: TypeAlias = tuple[tuple[str, DType], ...]

BYTES, BOOL, U64 = 4, 8, 40
_VECTOR_STEP = 128
_KEYWORDS = re.compile(
    "auto|break|case|char|const|continue|default|do|double|else|enum|extern|float|for|goto|if|inline|int|long"
    "|register|return|short|signed|sizeof|static|struct|switch|typedef|union|unsigned|void|volatile|while"
)
_CODES = ["?", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8"]
_SCALAR_DTYPES = {BOOL + 4 * at: np.dtype(code) for at, code in enumerate(_CODES)}
_SCALARS: dict[DType, int] = {dtype: scalar for scalar, dtype in _SCALAR_DTYPES.items()}
_SCALARS[np.dtype("c8")] = _SCALARS[np.dtype("f4")] + 2 * _VECTOR_STEP
_SCALARS[np.dtype("c16")] = _SCALARS[np.dtype("f8")] + 2 * _VECTOR_STEP


class Field(NamedTuple):
    name: str
    offset: int
    type: int
    shape: tuple[int, ...] = ()
    flags: int = 0

    @property
    def is_optional(self) -> bool:
        """A bit-field, or a member of an unnamed union."""
        return bool(self.flags & (FIELD_BITS | FIELD_IN_UNION))

    @property
    def width(self) -> int:
        """0 unless it is a bit-field whose place is known."""
        return self.flags >> 16 & 0xFF

    @property
    def bits(self) -> range:
        """Those that it has of its struct's."""
        first = 8 * self.offset + (self.flags >> 8 & 0xFF)
        return range(first, first + (self.width or 8 * size_of(self.type) * math.prod(self.shape)))

    def overlaps(self, other: "Field") -> bool:
        return self.bits.start < other.bits.stop and other.bits.start < self.bits.stop


def native_dtype(dtype: DTypeLike) -> DType:
    """The same in the host's byte order, which is the device's."""
    given = np.dtype(dtype)
    return given if given.isbuiltin == 1 else given.newbyteorder("=")


def name_of(type: int) -> str:
    return _native.decode(lib.ag_type_name(type))


def size_of(type: int) -> int:
    return int(lib.ag_type_size(type))


def split_subarray(dtype: DType) -> tuple[DType, tuple[int, ...]]:
    shape: tuple[int, ...] = ()
    while dtype.shape:
        shape, dtype = shape + dtype.shape, dtype.base
    return dtype, shape


def define(name: str, size: int, fields: list[Field]) -> int:
    # A dtype has no say in this, so it is the best that each element of an array can have.
    alignment = min(max((lib.ag_type_alignment(f.type) for f in fields), default=1), size & -size)
    array = _native.listed(
        _native.Field,
        (
            _native.Field(
                _native.encode(f.name),
                f.offset,
                f.type,
                len(f.shape),
                _native.listed(ctypes.c_size_t, f.shape),
                len(f.bits) // 8,  # With a size, fields may overlap.
                f.flags,
            )
            for f in fields
        ),
    )
    description = _native.descriptor(
        _native.Struct,
        field_size=ctypes.sizeof(_native.Field),
        name=_native.encode(name),
        size=size,
        alignment=alignment,
        field_count=len(fields),
        fields=array,
    )
    return _native.word(lib.ag_type_define, description)


def field_for(name: str, offset: int, dtype: DType, names: Names) -> Field:
    dtype, shape = split_subarray(dtype)
    if dtype.kind in "SV" and not dtype.names:
        return Field(name, offset, BYTES, (*shape, dtype.itemsize))
    if dtype.kind in "mM":  # A kernel that does look at a date sees its count of units.
        return Field(name, offset, type_of(np.dtype("i8")), shape)
    if dtype.kind == "U" or (dtype.kind in "fc" and dtype not in _SCALARS):
        return Field(name, offset, BYTES, (*shape, dtype.itemsize))
    return Field(name, offset, type_of(dtype, names), shape)


def _name_in_c(name: str, names: tuple[str, ...]) -> str:
    """A column such as "B-V" or "long" goes by its position, since no kernel could name it."""
    if re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII) and not _KEYWORDS.fullmatch(name):
        return name
    spelled = f"column_{names.index(name)}"
    while spelled in names:
        spelled += "_"
    return spelled


def path_in_c(dtype: DType, path: str | None) -> str | None:
    """A field such as "position.z" or "ranks[2]", as the library knows it."""
    names = dtype.base.names or ()
    for name in sorted(names, key=len, reverse=True):
        if path is not None and (
            match := re.fullmatch(rf"{re.escape(name)}((?:\[\d+\])*)(?:\.(.+))?", path)
        ):
            rest = f".{path_in_c(dtype.base[name], match[2])}" if match[2] else ""
            return _name_in_c(name, names) + match[1] + rest
    return path


@cache
def type_of(dtype: DType, names: Names = (), name: str | None = None) -> int:
    """A record that `names` lacks is named after its layout."""
    if dtype in _SCALARS:
        return _SCALARS[dtype]
    if dtype == np.dtype("V1"):
        return BYTES
    if not dtype.names or not dtype.fields:
        raise InvalidError(
            f"a kernel can't take the dtype {dtype}; it takes numbers, bools and records of them"
        )
    name = name or next((known for known, other in names if other == dtype), None)
    fields = [
        field_for(_name_in_c(field, dtype.names), dtype.fields[field][1], dtype[field], names)
        for field in dtype.names
    ]
    layout = repr(
        [dtype.itemsize, *(f._replace(type=0) for f in fields), *(name_of(f.type) for f in fields)]
    )
    return define(
        name or f"Record_{hashlib.sha256(layout.encode()).hexdigest()[:8]}", dtype.itemsize, fields
    )


@cache
def storage_type(dtype: DType) -> int:
    """As type_of, but for a column of text or dates too, which only NumPy reads."""
    if dtype.kind not in "SUVmM" or dtype.names or not dtype.itemsize or dtype == np.dtype("V1"):
        return type_of(dtype)
    field = Field("bytes", 0, BYTES, (dtype.itemsize,))
    return define(
        re.sub(r"\W+", "_", f"NumPy_{dtype.str[1:]}").rstrip("_"), dtype.itemsize, [field]
    )


@cache
def alignment_of(dtype: DType) -> int:
    return int(lib.ag_type_alignment(storage_type(dtype)))


def is_struct(type: int) -> bool:
    return bool(lib.ag_type_struct(type))


@cache
def fields_of(type: int) -> tuple[Field, ...]:
    """Empty for what is no struct, or one whose fields are unknown."""
    if not is_struct(type):
        return ()
    struct = lib.ag_type_struct(type).contents
    return tuple(
        Field(f.name.decode(), f.offset, f.type, tuple(f.shape[: f.rank]), f.flags)
        for f in struct.fields[: struct.field_count]
    )


def scalar_dtype(type: int) -> DType:
    """Of a number, a vector's lane or a pointer."""
    return _SCALAR_DTYPES.get(lib.ag_type_scalar(type) or U64, np.dtype("u1"))


def _field_dtype(field: Field) -> DType:
    lanes = lib.ag_type_lanes(field.type)
    if lanes == 3 and not field.shape:
        return np.dtype((scalar_dtype(field.type), (3,)))
    base, shape = split_subarray(dtype_of(field.type))
    return np.dtype((base, field.shape + shape))


def _bit_field_storage(fields: tuple[Field, ...]) -> list[Field]:
    """NumPy has no bit-fields. Their bytes are plain fields, such as level_bits after the first."""
    plain = [field for field in fields if not field.flags & FIELD_BITS]
    spans: list[tuple[str, int, int]] = []
    for field in fields:
        bits = field.bits
        if any(other.bits.start <= bits.start and bits.stop <= other.bits.stop for other in plain):
            continue
        name, start, stop = f"{field.name}_bits", bits.start // 8, -(-bits.stop // 8)
        while any(other.name == name for other in fields):
            name += "_"
        if spans and start <= spans[-1][2]:
            name, start, earlier_stop = spans.pop()
            stop = max(stop, earlier_stop)
        spans.append((name, start, stop))
    return [
        Field(name, start, _SCALARS[np.dtype(f"u{stop - start}")])
        if stop - start in (1, 2, 4, 8)
        else Field(name, start, BYTES, (stop - start,))
        for name, start, stop in spans
    ]


@cache
def dtype_of(type: int) -> DType:
    """A pointer is a uint64, and a vector a sub-array, which in an array has a 3-vector's padding."""
    if is_struct(type):
        fields = [field for field in fields_of(type) if not field.flags & FIELD_BITS]
        if len(fields) < len(fields_of(type)):
            fields = sorted(fields + _bit_field_storage(fields_of(type)), key=lambda f: f.offset)
        return np.dtype(
            {
                "names": [f.name for f in fields],
                "formats": [_field_dtype(f) for f in fields],
                "offsets": [f.offset for f in fields],
                "itemsize": size_of(type),
            }
        )
    scalar = scalar_dtype(type)
    lanes = size_of(type) // scalar.itemsize
    return scalar if lanes == 1 else np.dtype((scalar, (lanes,)))
