"""Queues, and the events that order them."""

from __future__ import annotations

import ctypes
import threading
from typing import Any

from . import _core
from ._errors import InvalidError
from ._native import Destroyer, lib, output, word

_WAIT_SECONDS = 0.02


def wait_in_steps(wait_for: Any, id: int) -> None:
    """Python sees Ctrl-C only between calls of the library, so none of them may take long."""
    is_complete = ctypes.c_bool()
    while not is_complete:
        wait_for(id, _WAIT_SECONDS, ctypes.byref(is_complete))


class Event:
    """A point in a queue's work, from Queue.record."""

    _destroy = lib.ag_event_destroy
    _id = 0

    def __init__(self, queue: Queue) -> None:
        self.context = queue.context
        self._id = word(lib.ag_event_record, queue._id)

    def __del__(self) -> None:
        self._destroy(self._id)

    def __reduce__(self) -> str:
        raise TypeError("an event can't be copied or pickled")

    def __repr__(self) -> str:
        return f"<anygpu.Event on {self.context.device}, {'complete' if self.is_complete else 'pending'}>"

    def wait(self) -> None:
        wait_in_steps(lib.ag_event_wait_for, self._id)
        lib.ag_event_wait(self._id)

    @property
    def is_complete(self) -> bool:
        return bool(output(ctypes.c_bool, lib.ag_event_poll, self._id))

    def seconds_since(self, start: Event) -> float:
        """Waits for both, and goes by the device's clock."""
        start.wait()
        self.wait()
        return float(output(ctypes.c_double, lib.ag_event_elapsed, start._id, self._id).value)

    @property
    def native(self) -> int:
        """The CUevent or cl_event."""
        return word(lib.ag_event_native, self._id)


class Queue(_core.QueueHandle):
    """Runs its work in order. Context.queue and Context.new_queue give one."""

    _destroy = Destroyer(lib.ag_queue_destroy)
    _records = False  # It is a graph's.

    def __init__(self, context: Any, id: int, is_owned: bool) -> None:
        self.context = context
        self._id = id
        self._is_owned = is_owned

    def __del__(self) -> None:
        if self._id and self._is_owned:
            self._destroy(self._id)

    def __repr__(self) -> str:
        kind = ", default" if self._id == self.context._queue_id else ""
        return f"<anygpu.Queue{kind} on {self.context.device}>"

    def wait(self) -> None:
        self.context._follow_lenders()
        wait_in_steps(lib.ag_queue_wait_for, self._id)
        lib.ag_queue_wait(self._id)

    def _copy_host(self, copy: Any, arguments: tuple[Any, ...], host: object, wait: bool) -> None:
        """`copy` is one of the library's reads or writes, and `host` the memory that it borrows."""
        if not wait:
            copy(self._id, *arguments)
            self._keep(host)
            return
        if self._records:
            raise InvalidError(
                "a graph can't wait for a copy; pass wait=False, and give an algorithm an `out`"
            )
        wait_in_steps(lib.ag_queue_wait_for, self._id)  # The copy itself may block.
        try:
            copy(self._id, *arguments)
        finally:  # `host` may be freed after any exception, even that of Ctrl-C.
            lib.ag_queue_wait(self._id)
        self.context._imports.sweep()

    def _check_source(self, given: object, host: Any, count: int) -> None:
        """`host` is what `given` has become, for a write of `count` elements."""

    def flush(self) -> None:
        """Gives gathered launches to the driver now. Doesn't wait."""
        lib.ag_queue_flush(self._id)

    def _move_to(self, default_queue: int) -> None:
        self._id = default_queue

    def _keep(self, value: object) -> None:
        """Alive, for as long as the present work may use it."""
        self.context._imports.retire([word(lib.ag_event_record, self._id)], value)

    def record(self) -> Event:
        """An event that completes once the present work has."""
        self.context._note_sharing()
        return Event(self)

    def after(self, event: Event) -> None:
        """Holds back later work until the event completes. Doesn't wait."""
        self.context._note_sharing()
        lib.ag_queue_await(self._id, event._id)

    @property
    def native(self) -> int:
        """The CUstream or cl_command_queue."""
        self.context._note_sharing()
        self.context._has_shown_stream |= self._id == self.context._queue_id
        return word(lib.ag_queue_native, self._id)


class Imports:
    """Host memory and other libraries' tensors that only queued work may still use."""

    def __init__(self) -> None:
        self._pending: list[tuple[list[int], object]] = []
        self._sweeping = threading.Lock()

    def retire(self, events: list[int], tensor: object) -> None:
        self._pending.append((events, tensor))
        self.sweep()

    def sweep(self) -> None:
        # It never waits for the lock, since a finaliser may come here from within a sweep.
        if not self._pending or not self._sweeping.acquire(blocking=False):
            return
        try:
            while self._pending and all(
                output(ctypes.c_bool, lib.ag_event_poll, event) for event in self._pending[0][0]
            ):
                for event in self._pending.pop(0)[0]:
                    lib.ag_event_destroy(event)
        finally:
            self._sweeping.release()
