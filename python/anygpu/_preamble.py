"""What a snippet's preamble declares, as far as its text tells without a compiler."""

import re
from collections.abc import Mapping
from functools import lru_cache
from types import MappingProxyType
from typing import NamedTuple, TypeVar

from ._types import DType

Entry = TypeVar("Entry")

_COMMENT = re.compile(r"//.*|/\*[\s\S]*?\*/")
_MACRO = re.compile(r"#\s*define\s+(\w+)(?:\(([^)]*)\))?(.*)")
_STRUCT_BODY = re.compile(r"\b(?:struct|union)\b[\w\s]*\{([^{}]*)\}")
_INNERMOST_BRACES = re.compile(r"\{[^{}]*\}")


class Macro(NamedTuple):
    parameters: list[str] | None  # None if it takes no arguments
    body: str

    def as_type(self) -> list[str]:
        """No words if it can't stand for one."""
        return _words(self.body) if re.fullmatch(r"[\w\s]+\**\s*", self.body) else []


class Function(NamedTuple):
    """Each type is its words, with a star for a pointer."""

    result: list[str]
    parameters: list[list[str]]


class Preamble(NamedTuple):
    macros: dict[str, Macro]
    functions: dict[str, Function]
    typedefs: dict[str, list[str]]
    constants: dict[str, list[str]]
    members: dict[str, list[str]]  # of all its structs
    has_includes: bool
    records: Mapping[str, DType] = MappingProxyType({})  # the structs that are declared before it


def _words(text: str) -> list[str]:
    return re.findall(r"\w+|\*", re.sub(r"(\w+)\s*\[[^]]*\]", r"* \1", text))


def _enter(table: dict[str, Entry], name: str, entry: Entry, unknown: Entry) -> None:
    """A name may have two meanings, as under an #if or with overloads."""
    table[name] = entry if table.get(name, entry) == entry else unknown


def _variables(declaration: str) -> tuple[list[str], list[str]]:
    """Its type, and its names."""
    *type, name = _words(re.split(r"[=,]", declaration)[0]) or [""]
    return type, [name, *re.findall(r",\s*(\w+)\s*(?==|,|$)", declaration)] if type else []


@lru_cache(maxsize=256)
def read_preamble(source: str) -> Preamble:
    text = _COMMENT.sub(" ", source).replace("\\\n", " ")
    preamble = Preamble({}, {}, {}, {}, {}, bool(re.search(r"#\s*include", text)))
    for found in _MACRO.finditer(text):
        parameters = None if found[2] is None else re.findall(r"\w+", found[2])
        _enter(preamble.macros, found[1], Macro(parameters, found[3]), Macro(parameters, ""))
    text = re.sub(r"#.*|__attribute__\s*\(\(.*?\)\)", "", text)
    for member in ";".join(_STRUCT_BODY.findall(text)).split(";"):
        type, names = _variables(member)
        for name in names:
            _enter(preamble.members, name, type, [])
    while (shorter := _INNERMOST_BRACES.sub(";", text)) != text:
        text = shorter
    for declaration in text.split(";"):
        head, bracket, rest = declaration.partition("(")
        if bracket and "=" not in head:
            *result, name = _words(head) or [""]
            function = Function(result, [_words(each)[:-1] for each in rest.split(",")])
            _enter(preamble.functions, name, function, Function([], []))
            continue
        type, names = _variables(declaration)
        for name in names:
            _enter(preamble.typedefs if "typedef" in type else preamble.constants, name, type, [])
    return preamble


def macros_reach(name: str, snippet: str, preamble: str) -> bool:
    """Whether the snippet's macros, at any depth, use a name that they don't declare."""
    macros = dict(read_preamble(preamble).macros)
    pending = re.findall(r"\w+", snippet)
    while pending:
        if macro := macros.pop(pending.pop(), None):
            words = set(re.findall(r"(?<![.\w])\w+", macro.body)).difference(macro.parameters or ())
            if name in words and not re.search(rf"\w\s+{name}\s*=", macro.body):
                return True
            pending += words
    return False
