"""Programs and their kernels."""

from __future__ import annotations

import ctypes
import itertools
import numbers
import os
import re
from collections.abc import Iterable, Mapping
from typing import Any, Literal, NoReturn, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from . import _core, _layout, _lenders, _native, _packers, _types
from ._arguments import Launch
from ._array import Array
from ._device import OpenDevice
from ._errors import (
    ArgumentError,
    BuildWarning,
    InvalidError,
    LayoutError,
    UnknownNameError,
    choose,
    warn,
)
from ._mirror import Mirror
from ._native import Destroyer, decode, encode, lib, listed, output, unsigned, word
from ._types import DType

Path: TypeAlias = str | os.PathLike[str]
Types: TypeAlias = "Mapping[str, DTypeLike | Mirror]"
Math: TypeAlias = Literal["default", "strict", "fast"]
Language: TypeAlias = Literal["opencl", "cuda"]

_MATH = {"default": 0, "strict": 1, "fast": 2}
_LANGUAGES = {None: 0, "opencl": 1, "cuda": 2}


def names_in(types: Types | None) -> _types.Names:
    names = tuple(
        (name, _types.native_dtype(t))
        for name, t in (types or {}).items()
        if not isinstance(t, Mirror)
    )
    for name, dtype in names:
        if not dtype.names:
            raise InvalidError(f"types names structs, but {name} is {dtype}; use defines for that")
    return names


def describe_all(types: Types | None) -> dict[str, int]:
    names = names_in(types)
    return {
        name: t._describe(name, names)
        if isinstance(t, Mirror)
        else _types.type_of(_types.native_dtype(t), names, name)
        for name, t in (types or {}).items()
    }


def declaration(name: str, dtype: DTypeLike | Mirror, language: Language = "opencl") -> str:
    """The struct as a kernel gets it from types={name: dtype}."""
    type = describe_all({name: dtype})[name]
    return decode(
        output(
            ctypes.c_char_p, lib.ag_type_declaration, type, choose("language", _LANGUAGES, language)
        ).value
    )


class _ProgramHandle:
    """Apart from Program, so that a program's kernels can hold it with no cycle."""

    _destroy = Destroyer(lib.ag_program_destroy)

    def __init__(self, context: OpenDevice, id: int) -> None:
        self.context = context
        self.id = id
        self.has_variables = False

    def __del__(self) -> None:
        self._destroy(self.id)

    def __reduce__(self) -> str:
        raise TypeError("a program can't be copied or pickled")


class Kernel(_core.Launcher):
    """Calling it checks the arguments and queues the kernel: kernel(x, 2.0, items=n).

    Give `items`, or `groups` and `group`, each as one to three numbers. `shared` is the bytes for
    CUDA C's extern __shared__, and `offset` is added to OpenCL C's global ids."""

    def __init__(self, program: _ProgramHandle, name: str) -> None:
        id = word(lib.ag_kernel_get, program.id, encode(name))
        _native.check(self._attach(id))
        info = output(ctypes.POINTER(_native.KernelInfo), lib.ag_kernel_inspect, id).contents
        self._program = program
        self._id = id
        self._default_queue = program.context._queue_id
        program.context._on_default_queue.add(self)
        self._params = [param.contents for param in info.params[: info.param_count]]
        self._packers: list[Any] = [None] * len(self._params)
        self._lender: _lenders.Lender | None = None
        self.name = name
        self.parameters = tuple(decode(param.name) for param in self._params)
        self.max_group_items: int = info.max_group_items
        self.local_bytes: int = info.local_bytes
        self.scratch_bytes: int = info.scratch_bytes
        self.registers: int = info.registers

    def __repr__(self) -> str:
        return f"<anygpu.Kernel {self.name}({', '.join(self.parameters)})>"

    def _move_to(self, default_queue: int) -> None:
        self._default_queue = default_queue

    def occupancy(self, group: int, shared: int = 0) -> int:
        """How many groups of that many work-items run at once on one compute unit."""
        sizes = unsigned("group", group, 64), unsigned("shared", shared, 64)
        return int(output(ctypes.c_uint32, lib.ag_kernel_occupancy, self._id, *sizes).value)

    def best_group(self, shared: int = 0, shared_per_item: int = 0) -> int:
        """The size of group with which a compute unit holds the most work-items."""
        sizes = unsigned("shared", shared, 64), unsigned("shared_per_item", shared_per_item, 64)
        return word(lib.ag_kernel_best_group, self._id, *sizes)

    def _fail(self, status: int, message: bytes) -> NoReturn:
        _native.fail(status, message)

    def _learn_packers(self, values: tuple[Any, ...]) -> bool:
        """Gives the extension short cuts for arguments like these. False if it had them already."""
        pointers = [
            at for at, param in enumerate(self._params) if param.kind == _native.PARAM_BUFFER
        ]
        tensors = [
            values[at] for at in pointers if not isinstance(values[at], Array | np.ndarray | None)
        ]
        lender = _lenders.lender_of(self._program.context, tensors) or self._lender
        if self._has_packers and lender is self._lender:
            return False
        if lender and self._program.has_variables:
            self._program.context._note_sharing()
        self._packers = [
            _packers.packer_for(param.type)
            if param.kind == _native.PARAM_VALUE
            else lender and lender.buffer_of
            if at in pointers
            else None
            for at, param in enumerate(self._params)
        ]
        self._lender, self._has_packers = lender, True
        return True

    def _launch_converted(self, values: tuple[Any, ...], options: dict[str, Any] | None) -> None:
        options = options or {}
        launch = Launch(self._program.context, options.get("queue"))
        if len(values) == len(self._params) and self._learn_packers(values):
            self(*values, **options)
            return
        args = (_native.Arg * (len(values) + 1))()
        # With a wrong count there is nothing to convert: the library refuses it.
        for at, param in enumerate(self._params if len(values) == len(self._params) else ()):
            args[at] = launch.convert(
                values[at], param, f"{self.name}: argument {at + 1} '{self.parameters[at]}'"
            )
        launch.prepare()
        self._launch_at(ctypes.addressof(args), len(values), options)
        launch.finish()


class Program:
    """From Context.build. Its kernels are its attributes, or program["scale<float>"]."""

    def __init__(self, context: OpenDevice, id: int) -> None:
        self._handle = _ProgramHandle(context, id)
        self._kernels: dict[str, Kernel] = {}
        info = output(ctypes.POINTER(_native.ProgramInfo), lib.ag_program_inspect, id).contents
        self.kernel_names = tuple(map(decode, info.kernel_names[: info.kernel_count]))
        self.build_log = decode(info.log)
        self._warnings = decode(info.warnings)
        self._handle.has_variables = bool(info.variable_count)

    def __repr__(self) -> str:
        return f"<anygpu.Program of {', '.join(self.kernel_names) or 'no kernels'} on {self._handle.context.device}>"

    def __getitem__(self, name: str) -> Kernel:
        if name not in self._kernels:
            self._kernels[name] = Kernel(self._handle, name)
        return self._kernels[name]

    def __getattr__(self, name: str) -> Kernel:
        if "_kernels" not in vars(self):
            raise AttributeError(name)
        try:
            kernel = vars(self)[name] = self[name]
        except UnknownNameError as error:
            raise AttributeError(str(error)) from None
        return kernel

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.kernel_names]

    def _struct(self, name: str) -> int:
        return word(lib.ag_program_struct, self._handle.id, encode(name))

    def dtype(self, name: str) -> DType:
        """The layout of one of the source's structs. Arrays of it need no repacking."""
        return _types.dtype_of(self._struct(name))

    def variable(self, name: str) -> Array:
        """A __device__ or __constant__ variable of CUDA C, as an array of its innermost elements."""
        id = word(lib.ag_program_variable, self._handle.id, encode(name))
        dtype, lanes = _types.split_subarray(_types.dtype_of(word(lib.ag_buffer_type, id)))
        whole = Array(self._handle.context, id, (word(lib.ag_buffer_count, id), *lanes), dtype)
        return whole._view(0, whole.shape, dtype, _types.type_of(dtype))


def _build_matching(context: OpenDevice, types: Types, members: dict[str, Any]) -> Program:
    """A struct that the source declares in its own way is matched by field name instead."""
    described = describe_all(types)
    listed_types = dict(described)
    while True:
        desc = _native.descriptor(
            _native.ProgramDesc, types=listed(_native.Word, listed_types.values()), **members
        )
        try:
            program = Program(context, word(lib.ag_program_build, context._id, desc))
            break
        except LayoutError as error:
            named = set(re.findall(r"\w+", str(error).partition("error:")[2].partition("\n")[0]))
            others = {
                name: type for name, type in listed_types.items() if not _mentions(type, named)
            }
            if others == listed_types:
                raise
            listed_types = others
    for name in described.keys() - listed_types.keys():
        if not isinstance(types[name], Mirror):
            _layout.repacking(described[name], program._struct(name), f"types[{name!r}]")
    return program


def _mentions(type: int, names: set[str]) -> bool:
    type = lib.ag_type_target(type) or type
    return _types.is_struct(type) and (
        _types.name_of(type) in names
        or any(_mentions(f.type, names) for f in _types.fields_of(type))
    )


def each_encoded(what: str, items: Iterable[Path]) -> list[bytes | None]:
    if isinstance(items, str | os.PathLike):
        raise InvalidError(f"{what} takes a list, not {items!r}")
    return [encode(item) for item in items]


def _macro_text(value: object) -> str:
    """A number as C spells its exact value."""
    if isinstance(value, np.ndarray | np.generic) and not value.ndim:
        value = value.item()
    if isinstance(value, bytes):
        return value.decode(errors="surrogateescape")
    if isinstance(value, numbers.Integral):  # It has no suffix, since the source may paste one on.
        whole = int(value)
        return f"({whole + 1} - 1)" if whole == -(1 << 63) else f"{whole}"
    if not isinstance(value, numbers.Real):
        return f"{value}"
    real = float(value)
    return (
        repr(real)
        if np.isfinite(real)
        else f"({0 if np.isnan(real) else int(np.sign(real))}.0f / 0.0f)"
    )


def _warn_of_unused(name: str | None, options: Iterable[str]) -> None:
    if name is not None:
        warn(f"name={name!r} has no effect, since the source is a file")
    backends = itertools.takewhile(bool, map(lib.ag_backend_name, itertools.count()))
    known = {"cuda", "opencl", *map(decode, backends)}
    for backend in options:
        if backend.lower() not in known:
            warn(
                f"the options for {backend!r} have no effect; the backends are {', '.join(sorted(known))}"
            )


def source_members(
    source: Path,
    name: str | None = None,
    defines: Mapping[str, object] | None = None,
    includes: Iterable[Path] = (),
    headers: Mapping[str, str] | None = None,
    instances: Iterable[str] = (),
    options: Mapping[str, Iterable[str]] | None = None,
    math: Math = "default",
    language: Language | None = None,
) -> dict[str, Any]:
    """Those of a program's descriptor, but for its types."""
    defines, headers, options = defines or {}, headers or {}, options or {}
    is_path = not isinstance(source, str) or re.fullmatch(r"[^\n;{}]*\.(cl|cu)", source)
    if not isinstance(options, Mapping):
        raise ArgumentError(
            f'options are listed by backend, as in {{"cuda": {options!r}}}; for macros use `defines`'
        )
    definitions = (
        key if value is None else f"{key}={_macro_text(value)}" for key, value in defines.items()
    )
    members = {
        "path": encode(source if is_path else name),
        "source": None if is_path else encode(source),
        "language": choose("language", _LANGUAGES, language),
        "math": choose("math", _MATH, math),
        "defines": listed(ctypes.c_char_p, map(encode, definitions)),
        "includes": listed(ctypes.c_char_p, each_encoded("includes", includes)),
        "instances": listed(ctypes.c_char_p, each_encoded("instances", instances)),
        "headers": listed(
            _native.Header, (_native.Header(encode(n), encode(t)) for n, t in headers.items())
        ),
        "options": listed(
            _native.Option,
            (
                _native.Option(encode(b), o)
                for b in options
                for o in each_encoded("options", options[b])
            ),
        ),
    }
    _warn_of_unused(name if is_path else None, options)
    return members


def build(context: OpenDevice, types: Types, members: dict[str, Any]) -> Program:
    program = _build_matching(context, types, members)
    if program._warnings:
        warn(program._warnings, BuildWarning)
    return program
