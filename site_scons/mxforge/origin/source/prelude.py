"""Which files may start from a precompiled mxnet/base.h.

That header brings in mshadow, nnvm, dmlc and much of the standard library. A file gets it first
only if it would include it anyway, before it defines or tests a macro that the header knows.
"""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from mxforge.toolchain.compiler import Preprocessing

HEADER = "mxnet/base.h"
_COMMENT = re.compile(r"/\*.*?\*/|//[^\n]*", re.DOTALL)
_DIRECTIVE = re.compile(r"^[ \t]*#[ \t]*(\w+)[ \t]*(.*?)\s*$", re.MULTILINE)
_SWITCH = re.compile(r"\(?(\w+)(?: *== *1)?\)?")
_REACHED, _SPOILT = "reached", "spoilt"


def suits(source: Path, root: Path, preprocessing: Preprocessing) -> bool:
    return next(_events(root / source, root, preprocessing, set()), None) == _REACHED


def _events(file: Path, root: Path, given: Preprocessing, seen: set[Path]) -> Iterator[str]:
    """Follow the includes that are sure to happen, in the compiler's order."""
    if file in seen:
        return
    seen.add(file)
    if file.as_posix().endswith(f"/include/{HEADER}"):
        yield _REACHED
    # The public headers are made to be included in any order.
    is_public = not file.is_relative_to(root / "src") and len(seen) > 1
    certain: list[bool] = []
    for name, text in _directives(file):
        if name in ("if", "ifdef", "ifndef"):
            switch = _SWITCH.fullmatch(text)
            value = given.definitions.get(switch[1]) if switch else None
            # The header defines macros such as MXNET_USE_CUDNN, which would flip this test.
            if value is None and not is_public:
                yield _SPOILT
            certain.append(name != "ifndef" and value == "1")
        elif name == "guard":
            certain.append(True)
        elif name in ("else", "endif"):
            certain[-1:] = [] if name == "endif" else [False]
        elif name == "elif" and is_public:
            certain[-1:] = [False]
        elif name == "include":
            if all(certain) and (header := _find(text, file.parent, root, given.include_dirs)):
                yield from _events(header, root, given, seen)
        elif not is_public and (name, text) != ("pragma", "once"):
            yield _SPOILT


@cache
def _directives(file: Path) -> list[tuple[str, str]]:
    try:
        text = file.read_text(encoding="utf-8-sig", errors="replace")
    except OSError:
        return []
    found = _DIRECTIVE.findall(_COMMENT.sub("", text))
    if len(found) > 1 and found[0][0] == "ifndef" and found[1] == ("define", found[0][1]):
        found[:2] = [("guard", "")]
    return found


@cache
def _find(spelling: str, beside: Path, root: Path, include_dirs: tuple[Path, ...]) -> Path | None:
    folders = [beside] * spelling.startswith('"') + [root / folder for folder in include_dirs]
    paths = (folder / spelling[1:-1] for folder in folders)
    return next((path.resolve() for path in paths if path.is_file()), None)
