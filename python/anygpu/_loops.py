"""Builds and runs kernels/arrays/loop.cl, which works out a formula for each element of any views.

A kernel depends on the formula and its types, and never on a shape or a stride."""

from __future__ import annotations

import math
import struct
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

from . import _core, _native
from ._device import OpenDevice
from ._native import lib, word
from ._strides import Layout, Shape, merge_axes
from ._types import DType

_MAX_RANK = 5
_OPENCL_C, _STRICT_MATH = 1, 1


@cache
def device_code(name: str) -> str:
    text = (Path(_core.__file__).parent / "kernels" / name).read_text()
    return f'#line 1 "<anygpu {name}>"\n{text}'


class Formula(NamedTuple):
    """`parameters` are such as ("in", "float", "a"). An array is "in", "out" or "near", for which
    the code gets a pointer to the element. Anything else is a "value"."""

    code: str
    parameters: tuple[tuple[str, str, str], ...]
    preamble: str = ""


class Place(NamedTuple):
    """An array for a loop. Its layout counts from the buffer's start."""

    buffer: _core.BufferHandle
    layout: Layout
    itemsize: int
    buffer_start: int = 0  # within its memory, for the alignment


def _source(formula: Formula, group: int, rows: int) -> str:
    arrays = [parameter for parameter in formula.parameters if parameter[0] != "value"]
    listed = {
        wanted: " ".join(
            f"X({name}, {type}, {at})"
            for at, (role, type, name) in enumerate(arrays)
            if role == wanted
        )
        for wanted in ("in", "out", "near")
    }
    macros = {
        "PARAMETERS": "".join(
            f", {type} {name}" if role == "value" else f", global void *{name}_memory"
            for role, type, name in formula.parameters
        ),
        "INPUTS(X)": listed["in"],
        "RESULTS(X)": listed["out"],
        "POINTERS(X)": listed["near"],
        "FORMULA": formula.code,
        "ARRAYS": len(arrays),
        "MAX_RANK": _MAX_RANK,
        "GROUP": group,
        "ROWS": rows,
    }
    definitions = "".join(f"#define {name} {text}\n" for name, text in macros.items())
    return formula.preamble + definitions + device_code("loop.cl")


@lru_cache(maxsize=1024)
def _walk(shape: Shape, strides: tuple[Shape, ...]) -> bytes | None:
    """The axes of the kernel's Walk, or None if there are too many."""
    axes = merge_axes(shape, strides)
    if len(axes) > _MAX_RANK:
        return None
    numbers = [number for length, steps in reversed(axes) for number in (length, *steps)]
    return struct.pack(f"{len(numbers)}q", *numbers).ljust(
        8 * _MAX_RANK * (1 + len(strides)), b"\0"
    )


class Loop(_core.LoopHandle):
    """Its context keeps it, and owns its program."""

    _dtype: DType  # of the results that _apply makes

    def __init__(self, context: OpenDevice, formula: Formula) -> None:
        self._context, self._default_queue = context._id, context._queue_id
        context._on_default_queue.add(self)
        self._group = min(context.device.max_group_items, 256)
        self._rows = 4 if context.device.type == "gpu" else 1
        desc = _native.descriptor(
            _native.ProgramDesc,
            path=b"array operation",
            source=_source(formula, self._group, self._rows).encode(),
            language=_OPENCL_C,
            math=_STRICT_MATH,
        )
        program = word(lib.ag_program_build, context._id, desc)
        self._flat = word(lib.ag_kernel_get, program, b"flat")
        self._strided = word(lib.ag_kernel_get, program, b"strided")

    def _move_to(self, default_queue: int) -> None:
        self._default_queue = default_queue

    def _fail(self, status: int, message: bytes) -> NoReturn:
        _native.fail(status, message)

    def run(self, shape: Shape, arguments: Sequence[Any], queue: int = 0) -> None:
        """Takes a Place of that shape for each array, and bytes, numbers or buffers for values."""
        count = math.prod(shape)
        if not count:
            return
        places = [each for each in arguments if isinstance(each, Place)]
        values = [each.buffer if isinstance(each, Place) else each for each in arguments]
        if all(not p.layout.start and p.layout.is_in_c_order(p.itemsize) for p in places):
            self._run(False, count, queue, *values)
        elif axes := _walk(shape, tuple(place.layout.strides for place in places)):
            starts = struct.pack(f"{len(places)}q", *(place.layout.start for place in places))
            self._run(True, count, queue, starts + axes, *values)
        else:  # A formula that uses `i` has arrays in C order, which never come here.
            for row in range(shape[0]):
                rows = [
                    p._replace(layout=p.layout.indexed([row])) if isinstance(p, Place) else p
                    for p in arguments
                ]
                self.run(shape[1:], rows, queue)


def loop_for(context: OpenDevice, formula: Formula) -> Loop:
    if formula not in context._loops:
        context._loops[formula] = Loop(context, formula)
    loop: Loop = context._loops[formula]
    return loop


WORDS = {1: "uchar", 2: "ushort", 4: "uint", 8: "ulong"}


def word_size(*places: Place) -> int:
    """The widest in which their elements can be moved."""
    return math.gcd(
        8, *(math.gcd(p.itemsize, p.buffer_start, p.layout.alignment()) for p in places)
    )


def in_words(place: Place, size: int) -> Place:
    """With a last axis over each element's words."""
    start, shape, strides = place.layout
    return Place(
        place.buffer, Layout(start, (*shape, place.itemsize // size), (*strides, size)), size
    )


def copy(context: OpenDevice, target: Place, source: Place, queue: int) -> None:
    """Moves the bytes of elements of any dtype. The two have one shape, and don't overlap."""
    size = word_size(target, source)
    formula = Formula("to = from", (("in", WORDS[size], "from"), ("out", WORDS[size], "to")))
    places = in_words(source, size), in_words(target, size)
    loop_for(context, formula).run(places[0].layout.shape, places, queue)


def copy_where(context: OpenDevice, target: Place, source: Place, mask: Place) -> None:
    size = word_size(target, source)
    arrays = ("in", "uchar", "mask"), ("in", WORDS[size], "from"), ("near", WORDS[size], "to")
    words = in_words(target, size)
    shape = words.layout.shape
    spread = mask._replace(layout=Layout(mask.layout.start, shape, (*mask.layout.strides, 0)))
    loop = loop_for(context, Formula("if (mask) *to = from", arrays))
    loop.run(shape, [spread, in_words(source, size), words])


def copy_changes(
    context: OpenDevice, target: Place, before: Place, after: Place, queue: int
) -> None:
    """Moves only the words that differ. A word is no wider than the elements."""
    size = word_size(target, before, after)
    parameters = tuple(("in", WORDS[size], name) for name in ("old", "before", "after"))
    formula = Formula(
        "to = before == after ? old : after", (*parameters, ("out", WORDS[size], "to"))
    )
    places = [in_words(place, size) for place in (target, before, after, target)]
    loop_for(context, formula).run(places[0].layout.shape, places, queue)
