"""Checks what a kernel will reach through a pointer: the array, and the addresses in its records.

A record has an address as a plain uint64, which only a kernel's struct shows to be a pointer. So the
library can't check it as it is written, and it is checked when the array next meets such a struct."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _layout, _types
from ._array import Array
from ._errors import ArgumentError, LayoutError, warn
from ._memory import Memory, short_row
from ._native import lib, word
from ._queue import Queue
from ._types import DType


def check_rows(shape: tuple[int, ...], dtype: DType, type: int, where: str) -> None:
    """Short rows of numbers look like vectors, and a pointer to other vectors would cut across them."""
    row, lanes = short_row(shape, dtype), lib.ag_type_lanes(type)
    if row % lanes:
        warn(
            f"{where} has rows of {row} numbers, and the kernel reads them {lanes} at a time as {_types.name_of(type)}; pad the rows, or flatten the array if that is meant"
        )


@cache
def has_pointers(type: int) -> bool:
    return bool(lib.ag_type_target(type)) or any(
        has_pointers(field.type) for field in _types.fields_of(type)
    )


def _pointer_fields(
    structs: NDArray[Any], type: int, path: str
) -> Iterator[tuple[str, int, NDArray[np.uint64]]]:
    """Each one's path, its target, and the addresses that it holds, in order and once each."""
    for field in _types.fields_of(type):
        if target := lib.ag_type_target(field.type):
            yield f"{path}.{field.name}", target, np.unique(structs[field.name])
        elif has_pointers(field.type):
            yield from _pointer_fields(structs[field.name], field.type, f"{path}.{field.name}")


def _any_within(addresses: NDArray[np.uint64], start: int, stop: int) -> bool:
    first, end = np.searchsorted(addresses, np.array([start, stop], np.uint64))
    return bool(first < end)


def require_layout(records: Array, target: int, where: str) -> Array:
    """The records as the struct that a pointer leads to. Nothing repacks those."""
    if not _layout.repacking(records._type, target, where).moves_nothing:
        raise LayoutError(
            f"{where} points to records of another layout; make them with program.dtype({_types.name_of(target)!r})"
        )
    return records._in_place(f"the pointer {where}")._as_type(target)


def _pointees(
    context: Any, addresses: NDArray[np.uint64], target: int, where: str
) -> Iterator[tuple[Memory, Array]]:
    """The addressable arrays of records that the addresses lead to, as the target struct."""
    for memory in list(context._addressable_records.values()):
        records = memory.records
        start = records.address
        if _any_within(addresses, start, start + records.nbytes) and _layout.matches(
            records._type, target
        ):
            structs = require_layout(records, target, where)
            _ = structs.address  # From now on the library lets pointers to the struct lead there.
            yield memory, structs


def _check_structs(structs: Array, where: str, queue: Queue | None) -> list[tuple[Memory, Array]]:
    """Gives the arrays of records that these lead to."""
    context, type = structs.context, structs._type
    host = structs.get(queue=queue).view(_types.dtype_of(type))
    made_up = context._made_up_addresses
    pointees: list[tuple[Memory, Array]] = []
    for path, target, addresses in _pointer_fields(host, type, _types.name_of(type)):
        if _any_within(addresses, made_up.start, made_up.stop):
            raise ArgumentError(
                f"{where}: {path} lies in device memory, so the array that it points to must be made with addressable=True"
            )
        if _types.fields_of(target):
            pointees += _pointees(context, addresses, target, f"{where}: {path}")
    try:  # The library checks the pointers of whatever is written to a buffer of structs.
        trial = word(lib.ag_buffer_create, context._id, type, host.size, host.ctypes.data)
        lib.ag_buffer_destroy(trial)
    except ArgumentError as error:
        problem = str(error).partition(": ")[2]
        problem = problem.replace(
            "come from ag_buffer_create_addressable", "be made with addressable=True"
        )
        warn(
            f"{where} has a doubtful pointer: {problem.replace('ag_address(buffer)', 'Array.address')}"
        )
    return pointees


def check_addresses(records: Array, structs: Array, where: str, queue: Queue | None = None) -> None:
    """`structs` is a view of the records, or a repacked copy. This waits, once after each write.

    Only an address that can't work is refused, since a kernel may never follow a doubtful one."""
    pending = [(records._memory, (records._start, records.nbytes, structs._type), structs)]
    seen: set[tuple[Memory, tuple[int, int, int]]] = set()
    while pending:
        memory, part, structs = pending.pop()
        is_due = memory.has_host_data and part not in memory.checked and (memory, part) not in seen
        if is_due and has_pointers(structs._type):
            seen.add((memory, part))
            pending += [
                (other, (0, whole.nbytes, whole._type), whole)
                for other, whole in _check_structs(structs, where, queue)
            ]
    for memory, part in seen:
        memory.checked.add(part)
