"""Bundles: programs that are compiled ahead, so that the machine which runs them needs no compiler."""

from __future__ import annotations

import ctypes
from collections.abc import Iterable, Sequence
from typing import Any

from . import _native, _program
from ._errors import BuildWarning, InvalidError, warn
from ._native import decode, lib, listed, output, unsigned
from ._program import Path, Types


def _size(group: int | Sequence[int]) -> Any:
    lengths = tuple(
        unsigned("a group's length", each, 64)
        for each in (group if isinstance(group, Sequence) else [group])
    )
    if not 1 <= len(lengths) <= 3:
        raise InvalidError(f"a group has one to three lengths, not {group!r}")
    return _native.Size(len(lengths), lengths)


def build_bundle(
    source: Path | None,
    targets: Iterable[str] = ("native",),
    *,
    with_source: bool = True,
    algorithms: Iterable[Path] = (),
    groups: Iterable[int | Sequence[int]] | None = None,
    types: Types | None = None,
    **as_for_build: Any,
) -> bytes:
    """Compiles for cards such as "sm_90" and "gfx942", which need not be present.

    `algorithms` lists files that ANYGPU_RECORD wrote. Further keywords are those of Context.build."""
    members = {
        "targets": listed(ctypes.c_char_p, _program.each_encoded("targets", targets)),
        "algorithms": listed(ctypes.c_char_p, _program.each_encoded("algorithms", algorithms)),
        "groups": None if groups is None else listed(_native.Size, map(_size, groups)),
    }
    if source is not None:
        structs = listed(_native.Word, _program.describe_all(types).values())
        members["program"] = _native.pointer(
            _native.ProgramDesc, types=structs, **_program.source_members(source, **as_for_build)
        )
    elif types or as_for_build:
        raise InvalidError("the options of a build need a source")
    recipe = _native.descriptor(_native.BundleRecipe, omits_source=not with_source, **members)
    info = output(ctypes.POINTER(_native.BundleInfo), lib.ag_bundle_build, recipe)
    bundle, warnings = (
        ctypes.string_at(info.contents.data, info.contents.bytes),
        info.contents.warnings,
    )
    lib.ag_bundle_info_free(info)
    if warnings:
        warn(decode(warnings), BuildWarning)
    return bundle
