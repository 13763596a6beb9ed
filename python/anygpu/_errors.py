"""The C library's statuses as exceptions, and the package's warnings."""

import inspect
import warnings
from collections.abc import Mapping
from typing import Any


class Error(Exception):
    """Any failure of anygpu's. Its text is the library's message."""

    __module__ = "anygpu"

    def __init_subclass__(cls) -> None:
        if cls.__module__ == __name__:
            cls.__module__ = "anygpu"  # for tracebacks


class InvalidError(Error, ValueError):
    """A value or a launch size that the call doesn't take."""


class RangeError(Error, IndexError):
    """Elements outside an array."""


class OutOfMemoryError(Error, MemoryError):
    """The host or the device is out of memory."""


class NoDeviceError(Error):
    """No usable device or backend matches."""


class FileError(Error, OSError):
    """A file can't be read."""


class BuildError(Error):
    """Kernel source doesn't compile or can't be translated."""


class LayoutError(Error, TypeError):
    """Host and kernel disagree on a struct."""


class UnknownNameError(Error, LookupError):
    """No kernel, variable, struct or field has that name."""


class ArgumentError(Error, TypeError):
    """An argument doesn't fit the kernel's signature."""


class UnsupportedError(Error):
    """This device can't do that."""


class DeviceLostError(Error):
    """The device faulted, and its context is of no more use."""


class BuildWarning(UserWarning):
    """The warnings of a build that succeeded."""

    __module__ = "anygpu"


class UsageWarning(UserWarning):
    """A call went ahead, but may not do what was meant."""

    __module__ = "anygpu"


class SpeedWarning(UserWarning):
    """A call gives the right result, but much more slowly than it could."""

    __module__ = "anygpu"


def warn(message: str, category: type[Warning] = UsageWarning) -> None:
    """Points at the first caller outside the package."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)


BY_STATUS: dict[bytes, type[Error]] = {
    b"AG_ERROR_INVALID": InvalidError,
    b"AG_ERROR_HANDLE": InvalidError,
    b"AG_ERROR_GRID": InvalidError,
    b"AG_ERROR_RANGE": RangeError,
    b"AG_ERROR_MEMORY": OutOfMemoryError,
    b"AG_ERROR_BACKEND": NoDeviceError,
    b"AG_ERROR_NO_DEVICE": NoDeviceError,
    b"AG_ERROR_FILE": FileError,
    b"AG_ERROR_BUILD": BuildError,
    b"AG_ERROR_LAYOUT": LayoutError,
    b"AG_ERROR_NAME": UnknownNameError,
    b"AG_ERROR_ARGUMENT": ArgumentError,
    b"AG_ERROR_UNSUPPORTED": UnsupportedError,
    b"AG_ERROR_DEVICE_LOST": DeviceLostError,
}


def choose(what: str, choices: Mapping[Any, int], given: object) -> int:
    if given not in choices:
        raise InvalidError(
            f"{what} is one of {', '.join(repr(c) for c in choices if c)}, not {given!r}"
        )
    return choices[given]
