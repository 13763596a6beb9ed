"""Makes a snippet's arithmetic on complex numbers complex.

OpenCL C sees one as a float2 or double2, which it multiplies lane by lane, and to both of whose lanes
it adds a real number. This reads just enough of a snippet's expressions to know which values are
complex, and rewrites those operations. What it can't read, it leaves as it is for the compiler."""

import re
from collections import ChainMap
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ._errors import InvalidError
from ._kinds import (
    LANEWISE,
    PAIR,
    REAL,
    SCALAR,
    TRUTHS,
    UNSURE,
    Kind,
    Pointer,
    innermost,
    is_kind,
    is_lanes,
    kind_of_member,
    kind_of_type,
    may_be_pair,
    precision_of,
    with_innermost,
)
from ._preamble import Preamble, read_preamble
from ._types import DType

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
_TYPE_WORD = re.compile(
    rf"({SCALAR})\d*|const|volatile|restrict|struct|(__)?(global|local|constant|private)"
)
_OPERAND = re.compile(r"[\w({]|\.\d")
_ELEMENTARY = re.compile(
    r"(native_|half_)?(a?(sin|cos|tan)h?|exp(2|10|m1)?|log(2|10|1p)?|r?sqrt|cbrt|pow[nr]?|recip|divide)"
)


# Built-in functions whose first two arguments are alike, and those that give a real number.
_TAKES_TWO_ALIKE = re.compile(r"mix|is(not)?equal|(fast_)?distance")
_OTHER_BUILT_IN = re.compile(
    r"(as|convert|get|atomic|native|half)_\w+|is[a-z]+|abs(_diff)?|f?(min|max)|fabs|fma|mad|fmod|fdim"
    r"|clamp|sign|copysign|floor|ceil|trunc|round|rint|(smooth)?step|select|shuffle2?|mix|hypot|erfc?"
    r"|(fast_)?normalize|atan2|(sin|cos|tan)pi|[lt]gamma|degrees|radians|remainder|ldexp|vload\d+"
)
_GIVES_REAL = re.compile(r"all|any|dot|(fast_)?(length|distance)")


class _Value(NamedTuple):
    text: str
    kind: Kind = None
    declared_at: int | None = None  # the token that declares it, or the array that it is in


def _is_built_in(name: str) -> bool:
    """Also as CUDA spells it for floats."""
    return any(
        pattern.fullmatch(spelling)
        for pattern in (_ELEMENTARY, _OTHER_BUILT_IN)
        for spelling in (name, name.strip("_").removesuffix("f"))
    )


def _on_one_line(text: str) -> str:
    return " ".join(token for _, token in _TOKEN.findall(text))


def _as_complex(value: _Value, like: Kind) -> str:
    """A real number gets an imaginary part, if `like` is complex."""
    precision = precision_of(like)
    if precision and is_kind(value.kind, REAL):
        return f" (({precision}2)(({precision})({value.text}), 0))"
    again = _on_one_line(value.text)
    is_unknown = value.kind is None or is_kind(value.kind, UNSURE)
    if not precision or not is_unknown or not value.text:
        return value.text
    # Only the compiler knows whether it is real.
    mask = f"({'int' if precision == 'float' else 'long'}2)(-1, vec_step(({again})) == 1 ? 0 : -1)"
    return f" select(({precision}2)(0), ({precision}2)(({value.text})), {mask})"


def _joined(marks: list[str], items: list[_Value]) -> str:
    return marks[0] + "".join(item.text + mark for item, mark in zip(items, marks[1:], strict=True))


class _Rewriter:
    """One pass over a snippet. It adds to `held` what each pair that it declares turns out to hold,
    so that the next pass knows that from the declaration on."""

    def __init__(
        self,
        snippet: str,
        names: Mapping[str, Kind],
        result: Kind,
        preamble: Preamble,
        held: dict[int, Kind],
    ) -> None:
        self._tokens: list[tuple[str, str]] = _TOKEN.findall(snippet)
        self._at = 0
        self._names = ChainMap({name: _Value("", kind) for name, kind in names.items()})
        self._result = result
        self._preamble = preamble
        self._held = held
        self._loops = 0  # that are open; a `do` stays so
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
        text = ""
        if self._result is not None and all(token != "return" for _, token in self._tokens):
            text = _as_complex(self._expression(), self._result)
        while self._peek():
            text += self._statement()
        return text + "".join(spaces for spaces, _ in self._tokens[self._at :])

    def _statement(self) -> str:
        word = self._peek()
        if word in ("{", "if", "for", "while", "switch"):
            self._names = self._names.new_child()
            self._loops += word in ("for", "while")
            text = self._take() + self._take("(" if word != "{" else "")
            while self._peek() not in ("}" if word == "{" else ")", ""):
                text += self._statement()
            text += self._take() + (self._statement() if word != "{" else "")
            self._loops -= word in ("for", "while")
            self._names = self._names.parents
            return text
        start = self._at
        if word == "return":
            text = self._take() + _as_complex(self._expression(), self._result)
        elif word in ("else", "do", "case"):
            self._loops += word == "do"
            return self._take()
        else:
            text = self._declaration() if self._starts_declaration() else self._expression().text
        return text + self._take(None if self._at == start else ";")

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
        return _Value(text, kind_of_type(words, self._preamble))

    def _declaration(self) -> str:
        text, base, _ = self._type()
        while True:
            kind = base
            while self._peek() == "*" or _TYPE_WORD.fullmatch(self._peek()):
                kind = Pointer(kind) if self._peek() == "*" else kind
                text += self._take()
            name, at = self._peek(), self._at
            text += self._take() if name.isidentifier() else ""
            while self._peek() == "[":
                kind = Pointer(kind)
                text += self._take() + self._expression().text + self._take("]")
            kind = with_innermost(kind, self._held[at]) if at in self._held else kind
            self._names[name] = _Value("", kind, at)
            if self._peek() == "=":
                text += self._take() + self._initialiser(_Value(name, kind, at))
            if self._peek() != ",":
                return text
            text += self._take()

    def _initialiser(self, variable: _Value) -> str:
        if self._peek() == "{":
            return self._braces(variable)
        value = self._expression()
        self._note_held(variable, value)
        if is_lanes(innermost(value.kind)) and variable.declared_at is not None:
            self._held.setdefault(variable.declared_at, innermost(value.kind))
        self._doubt_splat(variable, value, f"{variable.text} = {value.text.strip()}")
        return _as_complex(value, variable.kind)

    def _braces(self, variable: _Value) -> str:
        text = self._take()
        target = variable.kind.target if isinstance(variable.kind, Pointer) else None
        element = variable._replace(kind=target)
        while self._peek() not in ("}", ""):
            if self._peek() == "{":
                text += self._braces(element)
            else:
                value = self._expression()
                if innermost(variable.kind) is not None:  # Else it may be a struct.
                    self._note_held(variable, value)
                self._doubt_splat(
                    element, value, f"{variable.text} = {{{value.text.strip()}, ...}}"
                )
                text += _as_complex(value, target)
            text += "" if self._peek() == "}" else self._take()
        return text + self._take()

    def _note_held(self, variable: _Value, value: _Value, replaces: bool = False) -> None:
        """A variable whose type doesn't tell is what it is given. That holds from its declaration
        on, unless the value `replaces` one that has nothing to do with it."""
        own, given, at = innermost(variable.kind), innermost(value.kind), variable.declared_at
        if at is None or not isinstance(given, np.dtype) or not (own is None or is_kind(own, PAIR)):
            return
        name = self._tokens[at][1]
        if not replaces or self._loops or name in re.findall(r"\w+", value.text):
            self._held[at] = given
            return
        scope = next(scope for scope in self._names.maps if name in scope)
        scope[name] = scope[name]._replace(kind=with_innermost(scope[name].kind, given))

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
        if is_kind(test.kind, TRUTHS):
            self.doubts[
                f"'{test.text.strip()}' compares the two parts of a complex number separately, and so chooses each by itself; use all() or any(), or compare z.xy if that is meant"
            ] = None

    def _choice(self, start: str) -> _Value:
        yes, colon, no = self._expression(), self._take(":"), self._expression(1)
        for one, other in (yes, no), (no, yes):
            self._doubt_splat(one, other, f"{yes.text.strip()} : {no.text.strip()}")
        kind = yes.kind if precision_of(yes.kind) or is_kind(no.kind, REAL) else no.kind
        return _Value(start + _as_complex(yes, kind) + colon + _as_complex(no, kind), kind)

    def _binary(self, a: _Value, operator: str, spelled: str, b: _Value) -> _Value:
        kind = a.kind if precision_of(a.kind) else b.kind
        plain = a.text + spelled + b.text
        if _PRECEDENCE[operator] == 0:
            self._note_held(a, b, replaces=operator == "=")
        if is_kind(a.kind, TRUTHS) or is_kind(b.kind, TRUTHS):
            return _Value(plain, TRUTHS)
        if not precision_of(kind):
            return _Value(plain, self._plain_kind(a, operator, b, plain.strip()))
        if operator in ("*", "/", "*=", "/="):
            return self._product(a, operator, spelled, b, kind)
        if operator in ("+", "-", "==", "!="):
            text = _as_complex(a, kind) + spelled + _as_complex(b, kind)
            return _Value(text, kind if operator in "+-" else TRUTHS)
        if operator in ("=", "+=", "-="):
            return _Value(a.text + spelled + _as_complex(b, a.kind), kind)
        return _Value(plain, TRUTHS)

    def _plain_kind(self, a: _Value, operator: str, b: _Value, text: str) -> Kind:
        """Of an operation with no side that is known to be complex."""
        if operator in ("+", "-") and isinstance(a.kind, Pointer) != isinstance(b.kind, Pointer):
            return a.kind if isinstance(a.kind, Pointer) else b.kind
        if is_kind(a.kind, REAL) and is_kind(b.kind, REAL):
            return REAL
        arithmetic = operator.removesuffix("=")
        if arithmetic not in ("", "+", "-", "*", "/"):
            return None
        if is_lanes(a.kind) or is_lanes(b.kind):
            return LANEWISE
        if arithmetic in ("", "+", "-"):
            self._doubt_splat(a, b, text)
            self._doubt_splat(b, a, text)
        elif may_be_pair(b.kind) and (may_be_pair(a.kind) or arithmetic == "/"):
            self._doubt_pair(text)
        if is_kind(a.kind, PAIR) or is_kind(b.kind, PAIR):
            return PAIR
        return UNSURE if may_be_pair(a.kind) or may_be_pair(b.kind) else None

    def _doubt_splat(self, pair: _Value, number: _Value, text: str) -> None:
        is_zero = re.fullmatch(r"\s*(0+\.?|\.0)0*f?", number.text)
        if may_be_pair(pair.kind) and is_kind(number.kind, REAL) and not is_zero:
            self._doubt_pair(text)

    def _doubt_pair(self, text: str) -> None:
        self.doubts[
            f"'{text}' is worked out lane by lane, since its vector isn't known to be complex; write v.xy for a vector v if that is meant"
        ] = None

    def _product(self, a: _Value, operator: str, spelled: str, b: _Value, kind: Kind) -> _Value:
        plain = _Value(a.text + spelled + b.text, kind)
        if any(k is None or may_be_pair(k) or is_kind(k, LANEWISE) for k in (a.kind, b.kind)):
            self.doubts[
                f"in '{plain.text.strip()}' one side is not known to be real or complex, so it is worked out lane by lane; write z.xy for a complex z if that is meant"
            ] = None
        if not precision_of(b.kind) or not (
            precision_of(a.kind) or (operator == "/" and is_kind(a.kind, REAL))
        ):
            return plain
        precision = str(precision_of(kind))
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
        if token == "(" and self._starts_cast():
            return self._cast()
        if token not in ("-", "+", "!", "~", "*", "&", "++", "--", "sizeof"):
            return self._postfix(self._primary())
        if token == "sizeof" and self._peek(1) == "(":
            return _Value(self._take() + _joined(*self._list(")")), REAL)
        start, (text, kind, declared_at) = self._take(), self._unary()
        if token == "*":
            target = kind.target if isinstance(kind, Pointer) else None
            return _Value(start + text, target, declared_at)
        return _Value(
            start + text, Pointer(kind) if token == "&" else REAL if token == "sizeof" else kind
        )

    def _starts_cast(self) -> bool:
        name, close = self._peek(1), 2
        if not name.isidentifier() or name in self._names:
            return False
        if _TYPE_WORD.fullmatch(name) or kind_of_type([name], self._preamble) is not None:
            return True
        while self._peek(close) == "*":
            close += 1
        after = self._peek(close + 1)
        may_be_type = self._preamble.has_includes or name in self._preamble.typedefs
        return self._peek(close) == ")" and bool(
            close > 2 or _OPERAND.match(after) or (may_be_type and after in ("-", "+", "*", "&"))
        )

    def _cast(self) -> _Value:
        """A cast to a pair, or to a pointer to pairs, leaves a complex number complex."""
        text, words = self._take(), []
        while self._peek() not in (")", ""):
            words.append(self._peek())
            text += self._take()
        text += self._take()
        kind = kind_of_type(words, self._preamble)
        value = _Value(self._braces(_Value(""))) if self._peek() == "{" else self._unary()
        given = innermost(value.kind)
        if is_kind(innermost(kind), PAIR) and (precision_of(given) or is_lanes(given)):
            kind = with_innermost(kind, given)
        return self._postfix(_Value(text + value.text, kind))

    def _list(self, close: str) -> tuple[list[str], list[_Value]]:
        """From an opening bracket: the brackets and commas, and what lies between them."""
        marks, items = [self._take()], []
        while self._peek() not in (close, ""):
            items.append(self._expression())
            marks.append("" if self._peek() == close else self._take())
        marks[-1] += self._take()
        return marks, items

    def _primary(self) -> _Value:
        token = self._peek()
        if token == "(":
            marks, items = self._list(")")
            text = _joined(marks, items)
            return items[-1]._replace(text=text) if items else _Value(text)
        if re.match(r"\.?\d", token):
            return _Value(self._take(), REAL)
        if not token.isidentifier():
            return _Value("")
        text = self._take()
        if self._peek() == "(":
            marks, items = self._list(")")
            kind = self._call(token, [item.kind for item in items])
            return _Value(text + _joined(marks, self._as_arguments(token, items)), kind)
        if token in self._names:
            return self._names[token]._replace(text=text)
        if token in self._preamble.macros:
            return _Value(text, self._expansion(token, []))
        if re.fullmatch(r"(M|FLT|DBL)_\w+|INFINITY|NAN", token):
            return _Value(text, REAL)
        return _Value(text, kind_of_type(self._preamble.constants.get(token, []), self._preamble))

    def _postfix(self, value: _Value) -> _Value:
        while value.text and (token := self._peek()) in ("[", ".", "->", "++", "--"):
            text, kind, declared_at = value
            target = kind.target if isinstance(kind, Pointer) else None
            if token == "[":
                value = _Value(text + _joined(*self._list("]")), target, declared_at)
            elif token in ("++", "--"):
                value = _Value(text + self._take(), kind)
            else:
                whole = kind if token == "." else target
                member = kind_of_member(whole, self._peek(1), self._preamble)
                value = _Value(text + self._take() + self._take(), member)
        return value

    # Calls

    def _as_arguments(self, name: str, values: list[_Value]) -> list[_Value]:
        """Beside a complex argument, a real one that stands for a pair has no imaginary part. But
        the preamble's functions work on plain vectors, and may count on getting it in both."""
        like = next((value.kind for value in values if precision_of(value.kind)), None)
        if function := self._preamble.functions.get(name):
            for words, value in zip(
                function.parameters if like is not None else (), values, strict=False
            ):
                parameter = _Value("", kind_of_type(words, self._preamble))
                self._doubt_splat(parameter, value, f"{name}(... {value.text.strip()} ...)")
            return values
        alike = 2 if _TAKES_TWO_ALIKE.fullmatch(name) else 0
        return [
            _Value(_as_complex(value, like)) if at < alike and is_kind(value.kind, REAL) else value
            for at, value in enumerate(values)
        ]

    def _expansion(self, name: str, arguments: list[Kind]) -> Kind:
        """A macro isn't rewritten, so this warns if it would have to be."""
        macros = dict(self._preamble.macros)
        macro = macros.pop(name)
        names = {name: value.kind for name, value in self._names.items()}
        names |= dict(zip(macro.parameters or (), arguments, strict=False))
        inner = _Rewriter(macro.body, names, None, self._preamble._replace(macros=macros), {})
        value = inner._expression()
        rest = inner.snippet()
        if inner.doubts or _on_one_line(value.text + rest) != _on_one_line(macro.body):
            self.doubts[f"the macro {name} works on complex numbers lane by lane"] = None
        return None if rest.strip() else value.kind

    def _call(self, name: str, arguments: list[Kind]) -> Kind:
        complexes = [kind for kind in arguments if precision_of(kind)]
        if name in self._preamble.macros or name in self._preamble.functions:
            if function := self._preamble.functions.get(name):
                kind = kind_of_type(function.result, self._preamble)
            elif self._preamble.macros[name].parameters is None:
                return None
            else:
                kind = self._expansion(name, arguments)
            if complexes and (kind is None or is_kind(kind, PAIR)):
                return UNSURE if kind is None else complexes[0]
            return kind
        if re.fullmatch(r"(make|as)_(float|double)2", name):
            return PAIR
        if _GIVES_REAL.fullmatch(name):
            return REAL
        may_be_unread = self._preamble.has_includes or any(
            "{" in macro.body for macro in self._preamble.macros.values()
        )
        if may_be_unread and not _is_built_in(name):
            return UNSURE
        if not complexes:
            is_real = all(is_kind(kind, REAL) for kind in arguments) and not re.match(
                r"(as|convert)_\D+\d", name
            )
            return REAL if is_real else None
        if _ELEMENTARY.fullmatch(name) or (
            name in ("fma", "mad") and all(map(precision_of, arguments[:2]))
        ):
            raise InvalidError(
                f"{name}() would work on the two parts of a complex number separately; write it out with .x and .y, or pass z.xy for a complex z if that is meant"
            )
        if name in ("fabs", "fma", "mad"):
            self.doubts[f"{name}() works on the two parts of a complex number separately"] = None
        if converted := re.match(r"convert_(float|double)2", name):
            return np.dtype("c8" if converted[1] == "float" else "c16")
        is_bound = re.fullmatch(r"f?(min|max)|clamp", name) and any(map(may_be_pair, arguments))
        return LANEWISE if is_bound or name.startswith(("convert_", "as_")) else complexes[0]


class Rewritten(NamedTuple):
    snippet: str
    functions: frozenset[str]  # that it needs, as source
    doubts: tuple[str, ...]


@lru_cache(maxsize=1024)
def rewrite(
    snippet: str,
    names: tuple[tuple[str, Kind], ...],
    result: Kind,
    preamble: str,
    records: tuple[tuple[str, DType], ...],
) -> Rewritten:
    """`result` is what the snippet is to give, if anything. It keeps its lines."""
    held: dict[int, Kind] = {}
    declared = read_preamble("\n".join([preamble, *re.findall(r"#(?:\\\n|.)*", snippet)]))
    declared = declared._replace(records=dict(records))
    known = None
    while known != len(held):
        known = len(held)
        rewriter = _Rewriter(snippet, dict(names), result, declared, held)
        text = rewriter.snippet()
    functions = (re.sub(r"T(?=2?\b)", precision, _FUNCTIONS) for precision in rewriter.precisions)
    return Rewritten(text, frozenset(functions), tuple(rewriter.doubts))
