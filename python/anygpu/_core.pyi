from collections.abc import Sequence
from typing import Any, SupportsIndex, TypeAlias

_Size: TypeAlias = SupportsIndex | Sequence[SupportsIndex] | None

class QueueHandle:
    _id: int

class BufferHandle:
    _id: int
    _is_records: bool
    _short_row: int
    _view_type: int
    def _remember_view(self, type: int, id: int, /) -> None: ...

class Launcher:
    _has_packers: bool
    _default_queue: int
    def __call__(
        self,
        *arguments: Any,
        items: _Size = None,
        groups: _Size = None,
        group: _Size = None,
        offset: _Size = None,
        shared: SupportsIndex | None = None,
        queue: QueueHandle | None = None,
    ) -> None: ...
    def _attach(self, id: int, /) -> int: ...
    def _launch_at(self, args: int, count: int, options: dict[str, Any], /) -> None: ...

class LoopHandle:
    _context: int
    _default_queue: int
    _flat: int
    _strided: int
    _group: int
    _rows: int
    _result_type: int
    _gives_reals: bool
    def _run(self, is_strided: bool, count: int, queue: int, *arguments: Any) -> None: ...
    # Gives the result, which is `out` or a new array, or None for what it leaves to the caller.
    def _apply(self, out: Any, *operands: Any) -> Any: ...

# Holds back the second queue for the first one's present work, and gives a status.
def order_queues(first: int, second: int, /) -> int: ...

# Runs a map by its plan, and gives None. If it can't, it gives the key for that plan.
def repeat_map(
    plans: dict[Any, Any], code: str, preamble: str | None, variables: dict[str, Any], queue: int, /
) -> object: ...
def export_tensor(
    owner: object,
    address: int,
    device: int,
    kind: int,
    bits: int,
    shape: tuple[int, ...],
    strides: tuple[int, ...],
    is_versioned: bool,
    flags: int,
    /,
) -> object: ...

# Gives what keeps the tensor alive, its address, (kind, bits, lanes), its shape, strides and flags.
def import_tensor(
    capsule: object, /
) -> tuple[object, int, tuple[int, int, int], tuple[int, ...], tuple[int, ...] | None, int]: ...
