"""Makes a snippet's arithmetic on complex numbers complex.

OpenCL C sees one as a float2 or double2, which it multiplies lane by lane, and to both of whose lanes
it adds a real number. This reads just enough of a snippet's expressions to know which values are
complex, and rewrites those operations. What it can't read, it leaves as it is for the compiler."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple, TypeAlias

import numpy as np

from . import _types
from ._errors import InvalidError
from ._types import DType


@dataclass(frozen=True)
class Pointer:
    """Or an array."""

    target: "Kind"


# What a value is. Any real number is _REAL, and None is unknown.
Kind: TypeAlias = "DType | Pointer | str | None"
_REAL = "real"
_LANES = "lanes"  # as z.xy: a vector that is surely meant as one
_TRUTHS = "truths"  # what comparing complex numbers gives: one for each part

_FUNCTIONS = """
static inline T2 ag_multiply_T(T2 a, T2 b) {
    return (T2)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}
static inline T2 ag_divide_T(T2 a, T2 b) { /* Smith's method, which doesn't overflow early */
    if (fabs(b.x) < fabs(b.y)) {
        a = (T2)(a.y, -a.x);
        b = (T2)(b.y, -b.x);
    }
    T ratio = b.x == 0 ? 0 : b.y / b.x;
    return (T2)(a.x + a.y * ratio, a.y - a.x * ratio) / (b.x + b.y * ratio);
}
"""

# Each has the comments, directives and spaces before it. The last is empty.
_TOKEN = re.compile(
    r"""((?:\s|//.*|/\*[\s\S]*?\*/|\#(?:\\\n|.)*)*)
    (\.?\d(?:[eEpP][-+]|[\w.])*|\w+|"(?:\\.|[^"])*"|'(?:\\.|[^'])*'
    |->|\+\+|--|<<=?|>>=?|&&|\|\||[-+*/%&|^<>=!]=|.|\Z)""",
    re.VERBOSE,
)
_LEVELS = ("= += -= *= /= %= &= |= ^= <<= >>=", "?", "||", "&&", "|", "^", "&", "== !=")
_LEVELS_ABOVE = ("< > <= >=", "<< >>", "+ -", "* / %")
_PRECEDENCE = {
    operator: level
    for level, operators in enumerate(_LEVELS + _LEVELS_ABOVE)
    for operator in operators.split()
}
_SCALAR = r"bool|u?char|u?short|u?int|u?long|half|float|double|size_t|signed|unsigned"
_TYPE_WORD = re.compile(
    rf"({_SCALAR})\d*|const|volatile|restrict|struct|(__)?(global|local|constant|private)"
)
# The start of a cast to a typedef's name, which reads as a value in parentheses.
_MAY_BE_CAST = re.compile(r"(?<!\w )\( [A-Za-z_]\w*( \w+)*( \*)* \) *$")
_ELEMENTARY = re.compile(
    r"(native_|half_)?(a?(sin|cos|tan)h?|exp(2|10|m1)?|log(2|10|1p)?|r?sqrt|cbrt|pow[nr]?|recip|divide)"
)


class _Value(NamedTuple):
    text: str
    kind: Kind = None


def kind_of(dtype: DType) -> Kind:
    base, shape = _types.split_subarray(dtype)
    kind: Kind = base if base.kind == "c" or base.names else _REAL
    for _ in shape:
        kind = Pointer(kind)
    return kind


def has_complex(dtype: DType) -> bool:
    base = _types.split_subarray(dtype)[0]
    return base.kind == "c" or any(has_complex(base[name]) for name in base.names or ())


def _precision(kind: Kind) -> str | None:
    """None for what is not complex."""
    if isinstance(kind, np.dtype) and kind.kind == "c":
        return "float" if kind.itemsize == 8 else "double"
    return None


def _is(kind: Kind, name: str) -> bool:
    return isinstance(kind, str) and kind == name


def _on_one_line(text: str) -> str:
    return " ".join(token for _, token in _TOKEN.findall(text))


def _as_complex(value: _Value, like: Kind) -> str:
    """A real number gets an imaginary part, if `like` is complex."""
    precision = _precision(like)
    if precision and _is(value.kind, _REAL):
        return f" (({precision}2)(({precision})({value.text}), 0))"
    again = _on_one_line(value.text)
    if not precision or value.kind is not None or not value.text or _MAY_BE_CAST.search(again):
        return value.text
    # Only the compiler knows whether it is real.
    mask = f"({'int' if precision == 'float' else 'long'}2)(-1, vec_step(({again})) == 1 ? 0 : -1)"
    return f" select(({precision}2)(0), ({precision}2)(({value.text})), {mask})"


def _member(kind: Kind, name: str) -> Kind:
    if isinstance(kind, np.dtype) and kind.names:
        return kind_of(kind[name]) if name in kind.names else None
    if re.fullmatch(r"[xyzw]|s[0-9]", name):
        return _REAL if _precision(kind) else None
    return _LANES if _precision(kind) else None


class _Rewriter:
    def __init__(
        self, snippet: str, names: Mapping[str, Kind], result: Kind, preamble: str
    ) -> None:
        self._tokens: list[tuple[str, str]] = _TOKEN.findall(snippet)
        self._at = 0
        self._names = dict(names)
        self._result = result
        self._preamble = preamble
        self.precisions: set[str] = set()  # whose functions it calls
        self.doubts: dict[str, None] = {}

    def _peek(self, ahead: int = 0) -> str:
        return self._tokens[min(self._at + ahead, len(self._tokens) - 1)][1]

    def _take(self, wanted: str | None = None) -> str:
        if not self._peek() or wanted not in (None, self._peek()):
            return ""
        self._at += 1
        return "".join(self._tokens[self._at - 1])

    # Statements

    def snippet(self) -> str:
        is_expression = all(token != "return" for _, token in self._tokens)
        text = ""
        while self._peek():
            start, word = self._at, self._peek()
            if word == "return" or (is_expression and not start and self._result is not None):
                text += self._take("return") + _as_complex(self._expression(), self._result)
            elif word in ("if", "else", "for", "while", "do", "switch", "case"):
                text += self._take() + self._take("(")
            elif self._starts_declaration():
                text += self._declaration()
            else:
                text += self._expression().text
            text += self._take() if self._at == start or self._peek() == ")" else ""
        return text + "".join(spaces for spaces, _ in self._tokens[self._at :])

    def _starts_declaration(self) -> bool:
        return bool(_TYPE_WORD.fullmatch(self._peek())) or (
            self._peek().isidentifier()
            and self._peek(1).isidentifier()
            and self._peek() != "sizeof"
        )

    def _type(self) -> _Value:
        words, text = [], ""
        while self._starts_declaration() or (self._peek().isidentifier() and self._peek(1) == "*"):
            words.append(self._peek())
            text += self._take()
        return _Value(text, _REAL if any(re.fullmatch(_SCALAR, word) for word in words) else None)

    def _declaration(self) -> str:
        """A variable that is no plain number is what its initialiser is."""
        text, base = self._type()
        while True:
            kind = base
            while self._peek() == "*" or _TYPE_WORD.fullmatch(self._peek()):
                kind = Pointer(kind) if self._peek() == "*" else kind
                text += self._take()
            name = self._peek()
            text += self._take() if name.isidentifier() else ""
            while self._peek() == "[":
                kind = Pointer(kind)
                text += self._take() + self._expression().text + self._take("]")
            if self._peek() == "=":
                text += self._take()
                value = self._expression()
                text += value.text
                kind = kind if base is not None or _is(value.kind, _REAL) else value.kind
            self._names[name] = kind
            if self._peek() != ",":
                return text
            text += self._take()

    # Expressions

    def _expression(self, lowest: int = 0) -> _Value:
        left = self._unary()
        while left.text and (level := _PRECEDENCE.get(self._peek(), -1)) >= lowest:
            operator, spelled = self._peek(), self._take()
            if operator == "?":
                self._doubt_choice(left)
                left = self._choice(left.text + spelled)
            else:  # Assignments, at level 0, group from the right.
                left = self._binary(left, operator, spelled, self._expression(level and level + 1))
        return left

    def _doubt_choice(self, test: _Value) -> None:
        if _is(test.kind, _TRUTHS):
            self.doubts[
                f"'{test.text.strip()}' compares the two parts of a complex number separately, and so chooses each by itself; use all() or any(), or compare z.xy if that is meant"
            ] = None

    def _choice(self, start: str) -> _Value:
        yes, colon, no = self._expression(), self._take(":"), self._expression(1)
        kind = yes.kind if _precision(yes.kind) or _is(no.kind, _REAL) else no.kind
        return _Value(start + _as_complex(yes, kind) + colon + _as_complex(no, kind), kind)

    def _binary(self, a: _Value, operator: str, spelled: str, b: _Value) -> _Value:
        kind = a.kind if _precision(a.kind) else b.kind
        if _is(a.kind, _TRUTHS) or _is(b.kind, _TRUTHS):
            return _Value(a.text + spelled + b.text, _TRUTHS)
        if not _precision(kind):
            are_real = _is(a.kind, _REAL) and _is(b.kind, _REAL)
            keeps_left = are_real or (isinstance(a.kind, Pointer) and operator in "+-")
            return _Value(a.text + spelled + b.text, a.kind if keeps_left else None)
        if operator in ("*", "/", "*=", "/="):
            return self._product(a, operator, spelled, b, kind)
        if operator in ("+", "-"):
            return _Value(_as_complex(a, kind) + spelled + _as_complex(b, kind), kind)
        if operator in ("=", "+=", "-="):
            if a.kind is None and a.text.strip() in self._names:
                self._names[a.text.strip()] = kind
            return _Value(a.text + spelled + _as_complex(b, a.kind), kind)
        return _Value(a.text + spelled + b.text, _TRUTHS)

    def _product(self, a: _Value, operator: str, spelled: str, b: _Value, kind: Kind) -> _Value:
        plain = _Value(a.text + spelled + b.text, kind)
        if a.kind is None or b.kind is None:
            self.doubts[
                f"in '{plain.text.strip()}' one side is not known to be real or complex, so it is worked out lane by lane; write z.xy for a complex z if that is meant"
            ] = None
        if not _precision(b.kind) or not (
            _precision(a.kind) or (operator == "/" and _is(a.kind, _REAL))
        ):
            return plain
        precision = str(_precision(kind))
        self.precisions.add(precision)
        function = f"ag_{'multiply' if operator[0] == '*' else 'divide'}_{precision}"
        comma = spelled.removesuffix(operator) + ","
        if len(operator) == 1:
            return _Value(f" {function}({_as_complex(a, kind)}{comma}{b.text})", kind)
        if "++" in a.text or "--" in a.text:
            raise InvalidError(
                f"'{plain.text.strip()}' is complex, so its left side can't have ++ or --"
            )
        return _Value(f"{a.text} = {function}({_on_one_line(a.text)}{comma}{b.text})", kind)

    def _unary(self) -> _Value:
        token = self._peek()
        if token == "(" and _TYPE_WORD.fullmatch(self._peek(1)):
            return self._cast()
        if token not in ("-", "+", "!", "~", "*", "&", "++", "--", "sizeof"):
            return self._postfix(self._primary())
        start, (text, kind) = self._take(), self._unary()
        if token == "*":
            return _Value(start + text, kind.target if isinstance(kind, Pointer) else None)
        return _Value(
            start + text, Pointer(kind) if token == "&" else _REAL if token == "sizeof" else kind
        )

    def _cast(self) -> _Value:
        start, (text, kind) = self._take(), self._type()
        while self._peek() not in (")", ""):
            kind, text = Pointer(kind), text + self._take()
        text += self._take()
        return _Value(start + text + self._unary().text, kind)

    def _list(self, close: str) -> tuple[str, list[_Value]]:
        """From an opening bracket."""
        text, items = self._take(), []
        while self._peek() not in (close, ""):
            items.append(self._expression())
            text += items[-1].text + ("" if self._peek() == close else self._take())
        return text + self._take(), items

    def _primary(self) -> _Value:
        token = self._peek()
        if token == "(":
            text, items = self._list(")")
            return _Value(text, items[-1].kind if items else None)
        if re.match(r"\.?\d", token):
            return _Value(self._take(), _REAL)
        if not token.isidentifier():
            return _Value("")
        text = self._take()
        if self._peek() == "(":
            arguments, items = self._list(")")
            return _Value(text + arguments, self._call(token, [item.kind for item in items]))
        is_constant = re.fullmatch(r"(M|FLT|DBL)_\w+|INFINITY|NAN", token) or re.search(
            rf"#\s*define\s+{token}\s+\(?-?\.?\d[\w.+-]*\)?\s*$", self._preamble, re.MULTILINE
        )
        return _Value(text, self._names.get(token, _REAL if is_constant else None))

    def _postfix(self, value: _Value) -> _Value:
        while value.text and (token := self._peek()) in ("[", ".", "->", "++", "--"):
            text, kind = value
            target = kind.target if isinstance(kind, Pointer) else None
            if token == "[":
                value = _Value(text + self._list("]")[0], target)
            elif token in ("++", "--"):
                value = _Value(text + self._take(), kind)
            else:
                member = _member(kind if token == "." else target, self._peek(1))
                value = _Value(text + self._take() + self._take(), member)
        return value

    def _call(self, name: str, arguments: list[Kind]) -> Kind:
        complexes = [kind for kind in arguments if _precision(kind)]
        own = re.search(rf"(\w+)\s+{name}\s*\(", self._preamble)
        if own and own[1] == "define":
            macro = re.search(rf"define\s+{name}\(.*?\)((?:\\\n|.)*)", self._preamble)
            if (
                complexes
                and macro
                and re.search(r"(?<![.\w])\w+\)*\s*[*/]\s*\(*[a-zA-Z_]\w*\b(?!\)*\.)", macro[1])
            ):
                self.doubts[
                    f"the macro {name} multiplies or divides complex numbers lane by lane"
                ] = None
            return None
        if own:
            return _REAL if re.fullmatch(_SCALAR, own[1]) else complexes[0] if complexes else None
        if not complexes:
            is_real = all(_is(kind, _REAL) for kind in arguments) and not re.match(
                r"(as|convert)_\D+\d", name
            )
            return _REAL if is_real else None
        if _ELEMENTARY.fullmatch(name) or (
            name in ("fma", "mad") and all(map(_precision, arguments[:2]))
        ):
            raise InvalidError(
                f"{name}() would work on the two parts of a complex number separately; write it out with .x and .y, or pass z.xy for a complex z if that is meant"
            )
        if name in ("fabs", "fma", "mad"):
            self.doubts[f"{name}() works on the two parts of a complex number separately"] = None
        if re.fullmatch(r"dot|(fast_)?(length|distance)", name):
            return _REAL
        converted = re.match(r"convert_(float|double)2", name)
        return np.dtype("c8" if converted[1] == "float" else "c16") if converted else complexes[0]


class Rewritten(NamedTuple):
    snippet: str
    functions: frozenset[str]  # that it needs, as source
    doubts: tuple[str, ...]


@lru_cache(maxsize=1024)
def rewrite(
    snippet: str, names: tuple[tuple[str, Kind], ...], result: Kind, preamble: str
) -> Rewritten:
    """`result` is what the snippet is to give, if anything. It keeps its lines."""
    rewriter = _Rewriter(snippet, dict(names), result, preamble)
    text = rewriter.snippet()
    functions = (re.sub(r"T(?=2?\b)", precision, _FUNCTIONS) for precision in rewriter.precisions)
    return Rewritten(text, frozenset(functions), tuple(rewriter.doubts))
