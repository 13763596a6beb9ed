"""Kernels and algorithms take elements in C order, so a view with gaps goes to them as a copy."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Iterable
from typing import Any, TypeVar, cast

from . import _aliasing, _loops
from ._array import Array
from ._errors import SpeedWarning, warn
from ._queue import Queue

Function = TypeVar("Function", bound=Callable[..., Any])

_COPIES_BEFORE_WARNING = 3


def note_copy(array: Array, where: str, cure: str) -> None:
    """Warns once for an allocation that launches copy again and again."""
    array._memory.copies_for_kernels += 1
    if array._memory.copies_for_kernels == _COPIES_BEFORE_WARNING:
        warn(
            f"{where} is copied to another layout at every launch, which may take longer than the kernel; {cure}",
            SpeedWarning,
        )


class StandIn:
    """A whole array with a view's values, for the length of one call."""

    def __init__(self, view: Array, is_written: bool, where: str, queue: Queue | None) -> None:
        self.records = view
        self.where = where
        self.is_written = is_written and not view._is_read_only
        self._must_stay = is_written and view._is_read_only and not (queue and queue._records)
        self.array = view.copy(queue=queue) if is_written else view._packed(queue)
        self._queue = queue
        self._before: Array | None = None

    def return_only_changes(self) -> None:
        """For a view whose memory the call may also write in another way."""
        if self.is_written and self._before is None:
            self._before = self.array.copy(queue=self._queue)

    def finish(self) -> None:
        if self._before is not None:
            self._copy_changes(self.records, self._before, self.array)
        elif self.is_written:
            self.records._copy_from(self.array, self._queue)
        elif self._must_stay and _aliasing.differ(
            *(each.get(queue=self._queue) for each in (self.records, self.array))
        ):
            warn(f"{self.where} is read-only, so what the kernel wrote to it is lost")

    def _copy_changes(self, *arrays: Array) -> None:
        context, names = arrays[0].context, arrays[0].dtype.names
        for name in names or ():
            self._copy_changes(*(array[name] for array in arrays))
        if not names:
            target, before, after = (array._place() for array in arrays)
            _loops.copy_changes(context, target, before, after, context._queue_id_of(self._queue))


def call_with_stand_ins(
    function: Callable[..., Any],
    arguments: Iterable[Any],
    options: dict[str, Any],
    written: Iterable[Any],
) -> Any:
    """Where the function gives a stand-in back, this gives its view."""
    values = [*arguments, *options.values()]
    arrays = {id(value): value for value in values if isinstance(value, Array)}
    changing = {id(value) for value in written}
    stand_ins = {
        key: StandIn(array, key in changing, array._describe(), options.get("queue"))
        for key, array in arrays.items()
        if not array._id
    }
    for each in stand_ins.values():
        if any(
            other is not each.records and each.records._overlaps(other) for other in arrays.values()
        ):
            each.return_only_changes()
    values = [stand_ins[id(value)].array if id(value) in stand_ins else value for value in values]
    count = len(values) - len(options)
    try:
        result = function(*values[:count], **dict(zip(options, values[count:], strict=True)))
    finally:  # A scatter raises after it has written.
        for each in stand_ins.values():
            each.finish()
    views = {id(each.array): each.records for each in stand_ins.values()}
    if stand_ins and isinstance(result, tuple):
        return tuple(views.get(id(each), each) for each in result)
    return views.get(id(result), result)


def takes_views(function: Function) -> Function:
    """For an algorithm that writes its `out`, or with in_place=True its positional arguments."""
    names = list(inspect.signature(function).parameters)

    @functools.wraps(function)
    def wrapper(*arguments: Any, **options: Any) -> Any:
        for value in (*arguments, *options.values()):
            if isinstance(value, Array) and not value._id:
                break
        else:
            return function(*arguments, **options)
        out = (dict(zip(names, arguments, strict=False)) | options).get("out")
        written = [
            each
            for each in (arguments if options.get("in_place") else [out])
            if isinstance(each, Array)
        ]
        for array in written:
            array._require_writable()
        return call_with_stand_ins(function, arguments, options, written)

    return cast(Function, wrapper)
