"""Array's operators, and its side of NumPy's protocols. The modules that do the work need Array
themselves, so they enter it in a table here."""

from __future__ import annotations

import datetime
import inspect
import operator
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from . import _core, _element
from ._errors import InvalidError, UnsupportedError, warn
from ._strides import read_order
from ._types import DType

Function = TypeVar("Function", bound=Callable[..., Any])
Self = TypeVar("Self", bound="Operators")

# By NumPy's function. np.ufunc stands for all ufuncs, and operator's getitem and setitem for
# indexing by arrays. What gives NotImplemented is left to the host.
ON_DEVICE: dict[Any, Callable[..., Any]] = {}
_SIGNATURES: dict[Any, inspect.Signature] = {}

_OPERANDS = (int, float, complex, np.generic, np.ndarray, list, tuple, range)
_OF_COLUMNS = (str, bytes, datetime.date, datetime.timedelta)
_READS_NO_VALUES = {
    np.shape,
    np.ndim,
    np.size,
    np.result_type,
    np.can_cast,
    np.iscomplexobj,
    np.isrealobj,
}


def implements(*functions: Any) -> Callable[[Function], Function]:
    """A call with arguments that the implementation lacks is left to the host."""

    def enter(implementation: Function) -> Function:
        for function in functions:
            ON_DEVICE[function] = implementation
            _SIGNATURES[function] = inspect.signature(implementation)
        return implementation

    return enter


def _takes(function: Any, arguments: tuple[Any, ...], options: dict[str, Any]) -> bool:
    try:
        return bool(_SIGNATURES[function].bind(*arguments, **options))
    except (KeyError, TypeError):
        return False


def on_host(function: Any, arguments: tuple[Any, ...], options: dict[str, Any]) -> Any:
    """Calls NumPy with copies of the Arrays. Those that it changes, such as an `out`, go back,
    and so do later writes to a view of one."""
    copies: dict[int, tuple[Any, NDArray[Any], bytes]] = {}

    def fetch(value: Any) -> Any:
        if type(value) in (list, tuple):
            return type(value)(map(fetch, value))
        if not isinstance(value, Operators):
            return value
        if id(value) not in copies:
            host = np.asarray(value)
            copies[id(value)] = value, host, host.tobytes()
        return copies[id(value)][1]

    result = function(*fetch(arguments), **{name: fetch(value) for name, value in options.items()})
    for array, host, before in copies.values():
        if host.tobytes() != before:
            array.set(host)
    out = options.get("out")
    out = out[0] if isinstance(out, tuple) and len(out) == 1 else out
    if isinstance(out, Operators):
        return out
    for array, host, _ in copies.values():
        result = _element.linked_views(result, host, array)
    return result


def _accepts(other: object) -> bool:
    return isinstance(other, (Operators, *_OPERANDS, *_OF_COLUMNS))


# A context's _operators has the loop for a ufunc and its operands' dtypes, or a scalar's type.


def _unary(ufunc: Any) -> Callable[[Self], Self]:
    def method(self: Any) -> Any:
        loop = self.context._operators.get((ufunc, self._dtype))
        result = loop and loop._apply(None, self)
        return ufunc(self) if result is None else result

    return method


def _binary(ufunc: Any) -> Callable[[Self, Any], Self]:
    def method(self: Any, other: Any) -> Any:
        loop = self.context._operators.get(
            (ufunc, self._dtype, getattr(other, "_dtype", type(other)))
        )
        if loop and (result := loop._apply(None, self, other)) is not None:
            return result
        return ufunc(self, other) if _accepts(other) else NotImplemented

    return method


def _reflected(ufunc: Any) -> Callable[[Self, Any], Self]:
    def method(self: Any, other: Any) -> Any:
        loop = self.context._operators.get((ufunc, type(other), self._dtype))
        if loop and (result := loop._apply(None, other, self)) is not None:
            return result
        return ufunc(other, self) if _accepts(other) else NotImplemented

    return method


def _in_place(ufunc: Any) -> Callable[[Self, Any], Self]:
    def method(self: Any, other: Any) -> Any:
        loop = self.context._operators.get(
            (ufunc, self._dtype, getattr(other, "_dtype", type(other)))
        )
        if (
            loop
            and loop._dtype == self._dtype
            and (not isinstance(other, Operators) or not self._may_overlap(other))
            and loop._apply(self, self, other) is not None
        ):
            return self
        return ufunc(self, other, out=(self,)) if _accepts(other) else NotImplemented

    return method


def _arithmetic(ufunc: Any) -> tuple[Callable[[Self, Any], Self], ...]:
    return _binary(ufunc), _reflected(ufunc), _in_place(ufunc)


def _comparison(ufunc: Any) -> Callable[[Self, Any], Self]:
    elementwise: Any = _binary(ufunc)

    def method(self: Any, other: Any) -> Any:
        result = elementwise(self, other)
        if isinstance(result, Operators):
            result._is_comparison = True
        return result

    return method


def _equality(ufunc: Any, compare: Any) -> Callable[[Self, Any], Self]:
    elementwise: Any = _comparison(ufunc)

    def method(self: Any, other: Any) -> Any:
        if isinstance(other, Operators) and not self._can_meet(other):
            warn(
                f"{self._describe()} can't be compared with {other._describe()} element by element, so they count as unequal"
            )
            return NotImplemented
        if not _accepts(other):
            return NotImplemented
        if self._dtype.kind in "biufc" and not isinstance(other, _OF_COLUMNS):
            result = elementwise(self, other)
        else:  # Only the operator compares records, and takes any text.
            result = self._upload(self.context, on_host(compare, (self, other), {}))
        if isinstance(other, Operators):
            result._identity = compare(id(self), id(other))
        return result

    return method


def _method(function: Any) -> Callable[..., Any]:
    def method(self: Any, *arguments: Any, **options: Any) -> Any:
        return function(self, *arguments, **options)

    method.__doc__ = f"As numpy.{function.__name__}."
    return method


def _host_method(name: str) -> Callable[..., Any]:
    def method(self: Any, *arguments: Any, **options: Any) -> Any:
        return on_host(getattr(np.ndarray, name), (self, *arguments), options)

    method.__doc__ = f"As numpy.ndarray.{name}, by way of the host."
    return method


class Operators(_core.BufferHandle):
    """Every instance is an Array."""

    context: Any
    _shape: tuple[int, ...]
    _dtype: DType
    _identity: bool | None = None  # in the result of a == b, what `a is b` would give
    _is_comparison = False

    def _describe(self) -> str:
        return f"<anygpu.Array {self._shape} of {self._dtype} on {self.context.device.name}>"

    def _can_meet(self, other: Operators) -> bool:
        lengths = zip(self._shape[::-1], other._shape[::-1], strict=False)
        kinds = {dtype.names or dtype.kind in "biufc" for dtype in (self._dtype, other._dtype)}
        return (
            self.context is other.context
            and len(kinds) == 1
            and all(a == b or 1 in (a, b) for a, b in lengths)
        )

    def __array_ufunc__(self, ufunc: Any, method: str, /, *inputs: Any, **options: Any) -> Any:
        if method == "__call__" and not options:
            key = ufunc, *[getattr(value, "_dtype", type(value)) for value in inputs]
            loop = self.context._operators.get(key)
            if loop and (result := loop._apply(None, *inputs)) is not None:
                return result
        if method == "__call__":
            result = ON_DEVICE[np.ufunc](self.context, ufunc, inputs, options)
            if result is not NotImplemented:
                return result
        return on_host(getattr(ufunc, method), inputs, options)

    def __array_function__(self, function: Any, types: Any, arguments: Any, options: Any) -> Any:
        if function in _READS_NO_VALUES:
            return function._implementation(*arguments, **options)
        is_ours = function is np.copyto or all(issubclass(type, Operators) for type in types)
        if is_ours and _takes(function, arguments, options):
            result = ON_DEVICE[function](*arguments, **options)
            if result is not NotImplemented:
                return result
        # The implementation, since the function would come back here with Arrays in a deque, say.
        return on_host(getattr(function, "_implementation", function), arguments, options)

    __add__, __radd__, __iadd__ = _arithmetic(np.add)
    __sub__, __rsub__, __isub__ = _arithmetic(np.subtract)
    __mul__, __rmul__, __imul__ = _arithmetic(np.multiply)
    __truediv__, __rtruediv__, __itruediv__ = _arithmetic(np.true_divide)
    __floordiv__, __rfloordiv__, __ifloordiv__ = _arithmetic(np.floor_divide)
    __mod__, __rmod__, __imod__ = _arithmetic(np.remainder)
    __and__, __rand__, __iand__ = _arithmetic(np.bitwise_and)
    __or__, __ror__, __ior__ = _arithmetic(np.bitwise_or)
    __xor__, __rxor__, __ixor__ = _arithmetic(np.bitwise_xor)
    __lshift__, __rlshift__, __ilshift__ = _arithmetic(np.left_shift)
    __rshift__, __rrshift__, __irshift__ = _arithmetic(np.right_shift)
    _power, __rpow__, _power_in_place = _arithmetic(np.power)
    __divmod__: Callable[..., Any] = _binary(np.divmod)
    __rdivmod__: Callable[..., Any] = _reflected(np.divmod)
    __lt__ = _comparison(np.less)
    __le__ = _comparison(np.less_equal)
    __gt__ = _comparison(np.greater)
    __ge__ = _comparison(np.greater_equal)
    __eq__ = _equality(np.equal, operator.eq)  # type: ignore[assignment]
    __ne__ = _equality(np.not_equal, operator.ne)  # type: ignore[assignment]
    __hash__ = object.__hash__
    __neg__ = _unary(np.negative)
    __pos__ = _unary(np.positive)
    __abs__ = _unary(np.absolute)
    __invert__ = _unary(np.invert)

    def _short_power(self, exponent: object) -> Any:
        """The ufunc that NumPy's operator takes for this exponent, if any."""
        if type(exponent) is int and exponent == 2:
            return np.square
        if self._dtype.kind not in "fc" or type(exponent) not in (int, float):
            return None
        return {(int, -1): np.reciprocal, (float, 0.5): np.sqrt}.get((type(exponent), exponent))  # type: ignore[arg-type]

    def __pow__(self: Self, exponent: Any) -> Self:
        short = self._short_power(exponent)
        return short(self) if short else self._power(exponent)

    def __ipow__(self: Self, exponent: Any) -> Self:
        short = self._short_power(exponent)
        return short(self, out=self) if short else self._power_in_place(exponent)

    def __matmul__(self, other: Any) -> Any:
        if not isinstance(other, Operators):
            return NotImplemented
        if len(self._shape) != 1 or len(other._shape) != 1:
            raise UnsupportedError(
                "anygpu multiplies no matrices; np.matmul(a, b) does so on the host"
            )
        return self.dot(other)

    def __iter__(self: Any) -> Iterator[Any]:
        return (self[at] for at in range(len(self)))

    def __contains__(self, value: Any) -> bool:
        return bool(np.any(self == value))

    def __bool__(self) -> bool:
        if all(length == 1 for length in self._shape):
            return bool(np.asarray(self))
        doubt = f"the truth of an array of the shape {self._shape} is ambiguous"
        if self._identity is not None:  # as in `array in arrays`
            warn(
                f"{doubt}, so a comparison of two tells whether they are one object; use any() or all()"
            )
            return self._identity
        if self._is_comparison:
            raise InvalidError(f"{doubt}; use any() or all()")
        warn(f"{doubt}, so it tells whether it has a length; use any(), all() or len()")
        return self._shape[0] > 0

    def __format__(self, spec: str) -> str:
        return format(np.asarray(self), spec) if spec else str(self)

    def tobytes(self: Any, order: str = "C") -> bytes:
        return np.asarray(self).tobytes("F" if read_order(order, self.flags) == "F" else "C")

    def __int__(self) -> int:
        return int(self.item())

    def __float__(self) -> float:
        return float(self.item())

    def __complex__(self) -> complex:
        return complex(self.item())

    sum = _method(np.sum)
    prod = _method(np.prod)
    min = _method(np.min)
    max = _method(np.max)
    mean = _method(np.mean)
    any = _method(np.any)
    all = _method(np.all)
    argmin = _method(np.argmin)
    argmax = _method(np.argmax)
    cumsum = _method(np.cumsum)
    cumprod = _method(np.cumprod)
    dot = _method(np.dot)
    nonzero = _method(np.nonzero)
    take = _method(np.take)
    argsort = _method(np.argsort)
    searchsorted = _method(np.searchsorted)
    squeeze = _method(np.squeeze)
    swapaxes = _method(np.swapaxes)
    ravel = _method(np.ravel)
    item = _host_method("item")
    tolist = _host_method("tolist")
    round = _host_method("round")
    std = _host_method("std")
    var = _host_method("var")
    repeat = _host_method("repeat")
    diagonal = _host_method("diagonal")
    trace = _host_method("trace")

    def clip(self: Any, min: Any = None, max: Any = None, out: Any = None) -> Any:
        return np.clip(self, min, max, out=out)

    def conj(self: Any, out: Any = None) -> Any:
        return self if self._dtype.kind != "c" and out is None else np.conjugate(self, out=out)

    conjugate = conj

    def sort(self: Any, *arguments: Any, **options: Any) -> None:
        """In place."""
        self[...] = np.sort(self, *arguments, **options)
