"""One record of an array, read to the host. Assigning to its fields writes the device too, so that
bodies[0]["mass"] = 9 means what it does in NumPy."""

from __future__ import annotations

from collections.abc import Container
from typing import Any

import numpy as np

from ._errors import warn
from ._strides import Layout

_WRITE_FIRST_ARGUMENT = {np.copyto, np.putmask, np.place, np.fill_diagonal}


def linked(value: Any, place: Any, key: Any) -> Any:
    """`value` is the host's copy of place[key], where `place` is an Array or None."""
    is_record = isinstance(value, np.void) and value.dtype.names
    is_view = isinstance(value, np.ndarray) and value.base is not None and not _has_arrays(key)
    if place is None or not (is_record or is_view):
        return value
    if is_record:
        value = np.asarray(value).view(np.dtype((Record, value.dtype)))[()]
    else:
        value = value.view(SubArray)
    value._link = place, key
    return value


def linked_views(result: Any, host: Any, array: Any) -> Any:
    """`host` is a copy of the Array, and `result` what one of NumPy's functions made of that."""
    if type(result) in (list, tuple) and result and isinstance(result[0], np.ndarray):
        return type(result)(linked_views(each, host, array) for each in result)
    if type(result) is not np.ndarray or not np.may_share_memory(result, host):
        return result
    view = result.view(SubArray)
    if array.flags.c_contiguous:
        view._viewed = linked(host[...], array, ...)
    else:  # Its strides tell nothing of the device's.
        view._is_adrift = True
    return view


def warn_of_attribute(name: str, fields: Container[str] | None) -> None:
    if name in (fields or ()):
        warn(f"this sets an attribute, and leaves the field as it is; assign to [{name!r}]")


def _has_arrays(key: Any) -> bool:
    keys = key if isinstance(key, tuple) else (key,)
    return any(isinstance(each, list | np.ndarray) for each in keys)


def _place_of(value: Any) -> Any:
    """The view of the device's memory is made only when it is needed."""
    if value._link is not None:
        return value._link[0]._part(value._link[1])
    viewed = getattr(value, "_viewed", None)
    if viewed is None or not np.may_share_memory(value, viewed):
        return None
    place = _place_of(viewed)  # A record is laid out alike on both sides.
    start = place._start + value.ctypes.data - viewed.ctypes.data
    return place._window(Layout(start, value.shape, value.strides), value.dtype)


def _written_place(value: SubArray) -> Any:
    if value._is_adrift:
        warn("this writes only a copy on the host, which NumPy made of an Array with gaps")
    return _place_of(value)


def _push(value: Any) -> None:
    if isinstance(value, SubArray) and (place := _written_place(value)) is not None:
        place.set(np.asarray(value))


def _pushing(method: Any) -> Any:
    def in_place(self: Any, *arguments: Any, **options: Any) -> None:
        method(self, *arguments, **options)
        _push(self)

    return in_place


class SubArray(np.ndarray[Any, Any]):
    """A record's field that is an array, or a view that NumPy made on the host. What is computed from one has no link to the device."""

    _link: tuple[Any, Any] | None = None
    _viewed: SubArray | None = None  # the linked one, in a view such as its T
    _is_adrift = False  # It would be a view of an Array, but can't be linked.

    fill = _pushing(np.ndarray.fill)
    partition = _pushing(np.ndarray.partition)
    put = _pushing(np.ndarray.put)
    sort = _pushing(np.ndarray.sort)

    def __array_finalize__(self, parent: Any) -> None:
        if isinstance(parent, SubArray) and self.base is not None:
            self._viewed = parent if parent._link else parent._viewed
            self._is_adrift = parent._is_adrift and np.may_share_memory(self, parent)

    def __getitem__(self, key: Any) -> Any:
        return linked(super().__getitem__(key), _place_of(self), key)

    def __setitem__(self, key: Any, value: Any) -> None:
        super().__setitem__(key, value)
        if (place := _written_place(self)) is not None:
            place[key] = np.asarray(self)[key]

    def __array_function__(self, function: Any, types: Any, arguments: Any, options: Any) -> Any:
        result = super().__array_function__(function, types, arguments, options)
        if function in _WRITE_FIRST_ARGUMENT and arguments and result is not NotImplemented:
            _push(arguments[0])
        return result

    def __array_ufunc__(self, ufunc: Any, method: Any, *inputs: Any, **options: Any) -> Any:
        def plain(values: tuple[Any, ...]) -> tuple[Any, ...]:
            return tuple(np.asarray(v) if isinstance(v, SubArray) else v for v in values)

        outs = options.get("out", ())
        result = getattr(ufunc, method)(
            *plain(inputs), **options | ({"out": plain(outs)} if outs else {})
        )
        for changed in inputs[:1] if method == "at" else outs:
            _push(changed)
        return outs[0] if len(outs) == 1 else result

    def __repr__(self) -> str:
        return repr(np.asarray(self))

    def __str__(self) -> str:
        return str(np.asarray(self))


class Record(np.void):  # type: ignore[misc]
    _link: tuple[Any, Any] | None = None

    def _plain(self) -> Any:
        return np.asarray(self).view(np.dtype((np.void, self.dtype)))[()]

    def _named(self, key: Any) -> Any:
        return (self.dtype.names or ())[key] if isinstance(key, int | np.integer) else key

    def __getitem__(self, key: Any) -> Any:
        return linked(super().__getitem__(key), _place_of(self), self._named(key))

    def __setitem__(self, key: Any, value: Any) -> None:
        super().__setitem__(key, value)
        if self._link:
            _place_of(self)[self._named(key)] = super().__getitem__(key)

    def __setattr__(self, name: str, value: Any) -> None:
        warn_of_attribute(name, self.dtype.names)
        super().__setattr__(name, value)

    def __repr__(self) -> str:
        return repr(self._plain())

    def __reduce__(self) -> Any:
        return self._plain().__reduce__()
