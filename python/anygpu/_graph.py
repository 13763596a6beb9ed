"""Graphs: work that is checked once and replayed."""

from __future__ import annotations

import array
import ctypes
import operator
from typing import Any

import numpy as np

from ._device import OpenDevice, retire
from ._errors import RangeError, warn
from ._native import Destroyer, Word, lib, word
from ._queue import Queue


class Graph:
    """From Context.new_graph. Each launch, algorithm, copy or fill that is given its `queue` becomes
    steps, and doesn't run. The graph keeps their arrays alive."""

    def __init__(self, context: OpenDevice) -> None:
        graph = Word()
        recorder = word(lib.ag_graph_create, context._id, ctypes.byref(graph))
        self.context = context
        self.queue = _Recorder(context, recorder, graph.value)
        self._id = graph.value

    def __repr__(self) -> str:
        return f"<anygpu.Graph of {len(self)} steps on {self.context.device}>"

    def __reduce__(self) -> str:
        raise TypeError("a graph can't be copied or pickled")

    def __len__(self) -> int:
        return word(lib.ag_graph_count, self._id)

    def replay(self, *, queue: Queue | None = None) -> None:
        """Queues all the steps. Doesn't wait."""
        lib.ag_graph_replay(self._id, self.context._queue_id_of(queue))

    def seek(self, step: int) -> None:
        """What is recorded next replaces the steps from this one on, and after the last is appended."""
        if not 0 <= operator.index(step) <= len(self):
            raise RangeError(f"the graph has {len(self)} steps, so it can't seek to {step}")
        lib.ag_graph_seek(self._id, step)
        self.queue._seeks += 1


class _Recorder(Queue):
    """It owns the graph, so that it stays valid while anyone holds it."""

    _destroy_graph = Destroyer(lib.ag_graph_destroy)
    _retire = staticmethod(retire)
    _records = True

    def __init__(self, context: OpenDevice, id: int, graph: int) -> None:
        super().__init__(context, id, is_owned=False)
        self._graph = graph
        self._kept: list[object] = []  # host memory, and other libraries' tensors
        self._seeks = 0
        context._graphs.add(self)

    def __repr__(self) -> str:
        return f"<anygpu.Queue of a graph on {self.context.device}>"

    def _progress(self) -> tuple[int, int]:
        """It changes whenever a step may have been recorded."""
        return self._seeks, word(lib.ag_graph_count, self._graph)

    def __del__(self) -> None:
        self._destroy_graph(self._graph)
        if self._kept:
            self._retire(self.context, self._kept)

    def _check_source(self, given: object, host: Any, count: int) -> None:
        if isinstance(given, np.ndarray | array.array | memoryview) and not (
            host.ndim and host.size == count and (np.may_share_memory(given, host) or not count)
        ):
            warn(
                "the graph keeps a copy of this array, so replays won't see changes to it; they see those of one with the target's dtype and shape, an axis, and no gaps"
            )

    def _keep(self, value: object) -> None:
        self._kept.append(value)
