"""What a snippet's preamble declares, as far as its text tells without a compiler."""

import re
from functools import lru_cache
from typing import NamedTuple

_COMMENT = re.compile(r"//.*|/\*[\s\S]*?\*/")
_MACRO = re.compile(r"#\s*define\s+(\w+)(?:\(([^)]*)\))?(.*)")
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
    has_includes: bool


def _words(text: str) -> list[str]:
    return re.findall(r"\w+|\*", re.sub(r"(\w+)\s*\[[^]]*\]", r"* \1", text))


@lru_cache(maxsize=256)
def read_preamble(source: str) -> Preamble:
    text = _COMMENT.sub(" ", source).replace("\\\n", " ")
    macros = {
        found[1]: Macro(None if found[2] is None else re.findall(r"\w+", found[2]), found[3])
        for found in _MACRO.finditer(text)
    }
    preamble = Preamble(macros, {}, {}, {}, bool(re.search(r"#\s*include", text)))
    text = re.sub(r"#.*|__attribute__\s*\(\(.*?\)\)", "", text)
    while (shorter := _INNERMOST_BRACES.sub(";", text)) != text:
        text = shorter
    for declaration in text.split(";"):
        head, bracket, rest = declaration.partition("(")
        if bracket and "=" not in head:
            *result, name = _words(head) or [""]
            parameters = [_words(each)[:-1] for each in rest.split(",")]
            preamble.functions[name] = Function(result, parameters)
            continue
        *type, name = _words(re.split(r"[=,]", declaration)[0]) or [""]
        names = [name, *re.findall(r",\s*(\w+)\s*=", declaration)]
        if type:
            table = preamble.typedefs if "typedef" in type else preamble.constants
            table.update(dict.fromkeys(names, type))
    return preamble
