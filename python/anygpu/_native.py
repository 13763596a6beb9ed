"""The C API through ctypes, which lets go of the GIL in every call. A failure raises."""

import atexit
import ctypes
import operator
import os
import sys
from collections.abc import Iterable
from ctypes import (
    POINTER,
    c_bool,
    c_char_p,
    c_double,
    c_int,
    c_size_t,
    c_uint32,
    c_uint64,
    c_void_p,
)
from typing import Any, NoReturn

from . import _core
from ._errors import BY_STATUS, Error, InvalidError

# Through the extension, so that both use one copy of the library.
lib = ctypes.CDLL(_core.__file__)

# A handle and an ag_type are both passed as a word.
Word = c_uint64

ARG_BUFFER, ARG_NULL, ARG_INT, ARG_UINT, ARG_FLOAT, ARG_VALUE, ARG_BYTES, ARG_LOCAL = range(1, 9)
ARG_IMAGE, ARG_SAMPLER = 9, 10
PARAM_VALUE, PARAM_BUFFER, PARAM_LOCAL, PARAM_IMAGE, PARAM_SAMPLER = range(1, 6)
IMAGE_IS_WRITTEN, IMAGE_AS_FLOAT, IMAGE_AS_1_CHANNEL = 2, 4, 128
FIELD_TO_CONST, FIELD_ENUM, FIELD_IN_UNION, FIELD_BITS = 1, 2, 4, 8

STRUCTS: dict[str, Any] = {}


def _struct(name: str, *groups: tuple[Any, str]) -> Any:
    fields = [(field, kind) for kind, names in groups for field in names.split()]
    STRUCTS[name] = type(name, (ctypes.Structure,), {"_fields_": fields})
    return STRUCTS[name]


_SIZED = (c_size_t, "struct_size")
_Strings = POINTER(c_char_p)

# fmt: off
Field = _struct("ag_field", (c_char_p, "name"), (c_size_t, "offset"), (Word, "type"), (c_size_t, "rank"),
                (POINTER(c_size_t), "shape"), (c_size_t, "size"), (c_uint32, "flags"), (c_char_p, "counted_by"))
Struct = _struct("ag_struct", _SIZED, (c_size_t, "field_size"), (c_char_p, "name"),
                 (c_size_t, "size alignment field_count"), (POINTER(Field), "fields"))
Run = _struct("ag_run", (c_size_t, "in_record in_struct bytes"))
Repacking = _struct("ag_repacking", _SIZED, (Word, "record_type struct_type"), (c_size_t, "run_count"),
                    (POINTER(Run), "runs"), (c_bool, "converts_bits moves_nothing"), (c_char_p, "spare unfilled mismatch"),
                    (POINTER(Field), "wanted given"))
DeviceInfo = _struct("ag_device_info", _SIZED, (c_char_p, "backend name vendor driver pci_address"),
                     (c_uint32, "index type compute_units sub_group_width"),
                     (c_uint64, "memory_bytes max_buffer_bytes max_local_bytes max_parameter_bytes max_group_items"),
                     (c_uint64 * 3, "max_group max_groups"),
                     (c_bool, "has_fp64 has_generic_pointers has_addressable_buffers shares_host_memory"),
                     (c_uint64, "max_launch_items"), (c_uint64 * 2, "max_image_2d"), (c_uint64 * 3, "max_image_3d"),
                     (c_uint64, "max_image_layers max_image_1d_buffer image_start_bytes image_row_pixels"),
                     (c_bool, "has_fp16 has_host_buffers"), (c_char_p, "architecture"),
                     (c_uint64, "clock_hertz cache_bytes max_constant_bytes"))
BundleDesc = _struct("ag_bundle_desc", _SIZED, (c_char_p, "path data"), (c_size_t, "bytes"), (POINTER(Word), "types"))
ContextDesc = _struct("ag_context_desc", _SIZED, (c_char_p, "backend device target"), (c_size_t, "copy_threads batch"),
                      (POINTER(BundleDesc), "bundle"))
Header = _struct("ag_header", (c_char_p, "name text"))
Option = _struct("ag_option", (c_char_p, "backend text"))
ProgramDesc = _struct("ag_program_desc", _SIZED, (c_char_p, "path source"), (c_int, "language math"),
                      (POINTER(Word), "types"), (_Strings, "defines includes"), (POINTER(Header), "headers"),
                      (_Strings, "instances"), (POINTER(Option), "options"))
ParamInfo = _struct("ag_param_info", _SIZED, (c_char_p, "name"), (c_int, "kind"), (c_bool, "is_const"),
                    (Word, "type"), (c_size_t, "size alignment"), (c_uint32, "image_uses image_shapes"))
_Params = POINTER(POINTER(ParamInfo))
ProgramInfo = _struct("ag_program_info", _SIZED, (c_int, "language"), (c_char_p, "source log"),
                      (c_size_t, "kernel_count"), (_Strings, "kernel_names"), (c_size_t, "variable_count"),
                      (_Params, "variables"), (c_size_t, "struct_count"), (POINTER(Word), "structs"),
                      (c_char_p, "warnings"))
KernelInfo = _struct("ag_kernel_info", _SIZED, (c_char_p, "name"), (c_size_t, "param_count"), (_Params, "params"),
                     (c_uint64, "max_group_items"), (c_uint64 * 3, "required_group"),
                     (c_uint64, "local_bytes scratch_bytes"), (c_uint32, "registers"))
Arg = _struct("ag_arg", (c_int, "kind"), (Word, "type"), (c_void_p, "data"), (c_uint64, "as"))
Named = _struct("ag_named", (c_char_p, "name"), (Arg, "arg"), (Word, "type"))
_SNIPPETS = (Word, "queue"), (POINTER(Named), "with"), (c_char_p, "preamble"), (POINTER(Word), "types")
MapDesc = _struct("ag_map_desc", _SIZED, (c_char_p, "code"), *_SNIPPETS)
FoldDesc = _struct("ag_fold_desc", _SIZED, (Word, "input output"), (c_int, "op"), (c_char_p, "combine map"),
                   (c_void_p, "initial"), (Word, "key_type"), (c_bool, "commutes is_repeatable"), *_SNIPPETS,
                   (Word, "keys"), (c_char_p, "same"), (Word, "run_keys count segments"))
SelectDesc = _struct("ag_select_desc", _SIZED, (Word, "input output count"), (c_char_p, "where"), *_SNIPPETS,
                     (c_char_p, "same"))
SortDesc = _struct("ag_sort_desc", _SIZED, (Word, "keys"), (c_char_p, "field"),
                   (Word, "values sorted_keys sorted_values"), (c_bool, "descending"), (Word, "queue"),
                   (c_uint32, "key_bits"))
SearchDesc = _struct("ag_search_desc", _SIZED, (Word, "sorted"), (c_char_p, "field"), (Word, "wanted output"),
                     (c_bool, "descending after_equals"), (Word, "queue"))
MoveDesc = _struct("ag_move_desc", _SIZED, (Word, "input indices output skipped queue"))
HistogramDesc = _struct("ag_histogram_desc", _SIZED, (Word, "input output"), (c_char_p, "bin"),
                        (c_double, "lowest highest"), (c_bool, "accumulates"), *_SNIPPETS)
RandomDesc = _struct("ag_random_desc", _SIZED, (Word, "output"), (c_int, "distribution"), (Word, "seed stream"),
                     (c_double, "low high mean deviation"), (Word, "queue"))
Size = _struct("ag_size", (c_size_t, "dims"), (c_uint64 * 3, "length"))
BundleRecipe = _struct("ag_bundle_recipe", _SIZED, (POINTER(ProgramDesc), "program"), (POINTER(BundleDesc), "bundle"),
                       (_Strings, "algorithms targets"), (POINTER(Size), "groups"), (c_bool, "omits_source"), (c_char_p, "out"))
BundleInfo = _struct("ag_bundle_info", _SIZED, (c_void_p, "data"), (c_size_t, "bytes"), (c_char_p, "version program"),
                     (c_bool, "has_source"), (c_size_t, "target_count"), (_Strings, "targets"),
                     (c_size_t, "algorithm_count call_count file_count"), (_Strings, "files"), (c_char_p, "warnings"))
Region = _struct("ag_region", (c_uint64 * 3, "origin"), (Size, "size"))
Strides = _struct("ag_strides", (c_uint64, "first row plane"))
Sampler = _struct("ag_sampler", (c_int, "filter edge"), (c_bool, "is_normalized"))
ImageDesc = _struct("ag_image_desc", _SIZED, (Word, "pixel"), (Size, "size"), (c_bool, "is_array is_normalized"),
                    (c_int, "access"), (Word, "buffer row"))

# Each function's parameters, a letter each.
LETTERS = {"w": Word, "p": c_void_p, "d": c_double, "r": Region, "s": Strides, "m": Sampler}
FALLIBLE = {
    "backend_devices": "ppp", "context_create": "pp", "context_device": "wp", "context_queue": "wp",
    "context_wait": "w", "context_native": "wp", "pool_trim": "ww",
    "buffer_create": "wwwpp", "buffer_create_addressable": "wwwpp", "buffer_slice": "wwwwp",
    "buffer_count": "wp", "buffer_type": "wp", "buffer_address": "wp", "buffer_read": "wwwp",
    "buffer_write": "wwwp", "buffer_transfer": "wwwww", "buffer_native": "wpp", "buffer_adopt": "wwwpwp",
    "queue_create": "wp", "queue_adopt": "wpp", "queue_native": "wp", "queue_wait": "w", "queue_await": "ww",
    "queue_read": "wwwwp", "queue_write": "wwwwp", "queue_copy": "wwwwww", "queue_fill": "wwwwp",
    "event_record": "wp", "event_wait": "w", "event_poll": "wp", "event_elapsed": "wwp", "event_native": "wp",
    "event_wait_for": "wdp", "queue_wait_for": "wdp", "context_wait_for": "wdp", "pinned_alloc": "wwp",
    "queue_flush": "w", "context_free_bytes": "wpp", "kernel_occupancy": "wwwp", "kernel_best_group": "wwwp",
    "buffer_create_on_host": "wwwpp", "buffer_at": "wpwwp", "program_load": "wpp", "bundle_build": "pp",
    "graph_create": "wpp", "graph_count": "wp", "graph_replay": "ww", "graph_seek": "ww",
    "type_define": "pp", "type_declaration": "wwp", "program_build": "wpp", "program_inspect": "wp",
    "program_struct": "wpp", "program_variable": "wpp", "kernel_get": "wpp", "kernel_inspect": "wp",
    "image_create": "wppp", "image_texture": "wmp", "image_surface": "wp", "queue_read_image": "wwrps",
    "queue_write_image": "wwrps", "queue_fill_image": "wwrp", "queue_copy_image": "wwrwr",
    "queue_copy_to_image": "wwrws", "queue_copy_from_image": "wwswr",
    "repacking_plan": "wwwp", "repack": "pwpp", "repack_back": "pwpp",
    "map": "p", "fold_map_type": "pp", "reduce": "p", "scan_inclusive": "p", "scan_exclusive": "p", "select": "p", "sort": "p",
    "unique": "p", "partition": "p", "argsort": "pw", "search": "p", "gather": "p", "scatter": "p", "histogram": "p", "random": "p",
}
# These raise nothing. Destroying is among them, since it happens in finalisers.
OTHERS: dict[str, tuple[Any, str]] = {
    "version": (c_char_p, ""), "error_message": (c_char_p, ""), "status_name": (c_char_p, "w"),
    "backend_name": (c_char_p, "w"), "type_name": (c_char_p, "w"), "type_size": (c_size_t, "w"),
    "type_alignment": (c_size_t, "w"), "type_lanes": (c_size_t, "w"), "type_scalar": (Word, "w"),
    "type_target": (Word, "w"), "type_struct": (POINTER(Struct), "w"),
    **{f"{kind}_destroy": (c_int, "w") for kind in ("context", "queue", "event", "buffer", "program", "image", "graph")},
    "pinned_free": (c_int, "wp"), "bundle_info_free": (None, "p"),
}
# fmt: on


def fail(status: int, message: bytes) -> NoReturn:
    raise BY_STATUS.get(lib.ag_status_name(status), Error)(decode(message))


def check(status: Any, *_call: Any) -> Any:
    if status:
        fail(status, lib.ag_error_message())


def _declare(name: str, result: Any, parameters: str) -> Any:
    function = getattr(lib, f"ag_{name}")
    function.restype = result
    function.argtypes = [LETTERS[letter] for letter in parameters]
    return function


for _name, _parameters in FALLIBLE.items():
    _declare(_name, c_int, _parameters).errcheck = check
for _name, (_result, _parameters) in OTHERS.items():
    _declare(_name, _result, _parameters)


class Destroyer:
    """For a finaliser, as an attribute of its class. Destroying may wait for a kernel, so it is left
    to the end of the process when Ctrl-C has ended the program."""

    is_skipped = False

    def __init__(self, function: Any) -> None:
        self._function = function

    def __call__(self, *handles: int) -> None:
        if not self.is_skipped:
            self._function(*handles)


@atexit.register
def _note_interruption() -> None:
    Destroyer.is_skipped = isinstance(getattr(sys, "last_value", None), KeyboardInterrupt)


def output(kind: Any, function: Any, *arguments: Any) -> Any:
    """Calls a function whose last parameter is its result."""
    result = kind()
    function(*arguments, ctypes.byref(result))
    return result


def word(function: Any, *arguments: Any) -> int:
    return int(output(Word, function, *arguments).value)


def unsigned(what: str, value: int, bits: int) -> int:
    """ctypes would wrap it round."""
    if not 0 <= operator.index(value) < 1 << bits:
        raise InvalidError(f"{what} is from 0 to below 2**{bits}, not {value}")
    return int(value)


def descriptor(kind: Any, **members: Any) -> Any:
    return ctypes.byref(kind(ctypes.sizeof(kind), **members))


def pointer(kind: Any, **members: Any) -> Any:
    """A descriptor within another."""
    return ctypes.pointer(kind(ctypes.sizeof(kind), **members))


def bundle_desc(bundle: str | os.PathLike[str] | bytes) -> Any:
    if isinstance(bundle, bytes):
        return pointer(BundleDesc, data=bundle, bytes=len(bundle))
    return pointer(BundleDesc, path=encode(bundle))


def listed(kind: Any, items: Iterable[Any]) -> Any:
    """An array that ends with a zeroed entry."""
    entries = list(items)
    return (kind * (len(entries) + 1))(*entries)


def encode(text: str | os.PathLike[str] | None) -> bytes | None:
    if text is None:
        return None
    encoded = text.encode(errors="surrogateescape") if isinstance(text, str) else os.fsencode(text)
    if b"\0" in encoded:
        raise InvalidError("a text can't hold a null character")
    return encoded


def decode(text: bytes) -> str:
    return text.decode(errors="replace")
