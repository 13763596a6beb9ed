"""GPU kernels in OpenCL C or CUDA C, on CUDA or OpenCL, with NumPy records as structs."""

from . import _reductions, _selection  # noqa: F401  They enter their functions in the table of Array's.
from ._algorithms import map, partition, reduce, scan, select, sort, unique
from ._arguments import Local
from ._array import Array
from ._bundles import build_bundle
from ._context import Context
from ._device import Device, devices
from ._errors import (
    ArgumentError,
    BuildError,
    BuildWarning,
    DeviceLostError,
    Error,
    FileError,
    InvalidError,
    LayoutError,
    NoDeviceError,
    OutOfMemoryError,
    RangeError,
    SpeedWarning,
    UnknownNameError,
    UnsupportedError,
    UsageWarning,
)
from ._graph import Graph
from ._image import Image, Sampler
from ._indices import argsort, fill_normal, fill_uniform, gather, histogram, scatter, search
from ._mirror import Mirror
from ._native import lib as _lib
from ._program import Kernel, Program, declaration
from ._queue import Event, Queue
from ._runs import reduce_runs, scan_runs

__version__: str = _lib.ag_version().decode()

__all__ = [
    "ArgumentError",
    "Array",
    "BuildError",
    "BuildWarning",
    "Context",
    "Device",
    "DeviceLostError",
    "Error",
    "Event",
    "FileError",
    "Graph",
    "Image",
    "InvalidError",
    "Kernel",
    "LayoutError",
    "Local",
    "Mirror",
    "NoDeviceError",
    "OutOfMemoryError",
    "Program",
    "Queue",
    "RangeError",
    "Sampler",
    "SpeedWarning",
    "UnknownNameError",
    "UnsupportedError",
    "UsageWarning",
    "argsort",
    "build_bundle",
    "declaration",
    "devices",
    "fill_normal",
    "fill_uniform",
    "gather",
    "histogram",
    "map",
    "partition",
    "reduce",
    "reduce_runs",
    "scan",
    "scan_runs",
    "scatter",
    "search",
    "select",
    "sort",
    "unique",
]
