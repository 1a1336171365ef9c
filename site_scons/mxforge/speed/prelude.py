"""Which files may start from a precompiled mxnet/base.h.

That header brings in mshadow, nnvm, dmlc and much of the standard library. A file gets it first
only if it would include it anyway, before any macro that could change its meaning.
"""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from mxforge.origin.source.jobs import Job

HEADER = "mxnet/base.h"
_COMMENT = re.compile(r"/\*.*?\*/|//[^\n]*", re.DOTALL)
_DIRECTIVE = re.compile(r"^[ \t]*#[ \t]*(\w+)[ \t]*(.*?)\s*$", re.MULTILINE)
_SWITCH = re.compile(r"\(?(\w+)(?: *== *1)?\)?")
_REACHED, _SPOILT = "reached", "spoilt"


def suits(job: Job) -> bool:
    # nvcc has no precompiled headers, and GCC's change the debug information.
    if job.kind != "c++" or any(re.match(r"-g(?!0)", word) for word in job.command):
        return False
    return next(_events(job, job.inputs[0], set()), None) == _REACHED


def _events(job: Job, file: Path, seen: set[Path]) -> Iterator[str]:
    """Follow the includes that are sure to happen, in the compiler's order."""
    if file in seen:
        return
    seen.add(file)
    if file.as_posix().endswith(f"/include/{HEADER}"):
        yield _REACHED
    # The public headers are made to be included in any order.
    is_public = not file.is_relative_to(job.folder / "src") and file != job.inputs[0]
    certain: list[bool] = []
    for name, text in _directives(file):
        if name in ("if", "ifdef", "ifndef"):
            switch = _SWITCH.fullmatch(text)
            certain.append(name != "ifndef" and bool(switch and f"-D{switch[1]}=1" in job.command))
        elif name == "guard":
            certain.append(True)
        elif name in ("else", "elif", "endif"):
            certain[-1:] = [] if name == "endif" else [False]
        elif name == "include":
            if all(certain) and (header := _find(text, file.parent, job.include_dirs)):
                yield from _events(job, header, seen)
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
def _find(spelling: str, beside: Path, include_dirs: tuple[Path, ...]) -> Path | None:
    folders = (beside, *include_dirs) if spelling.startswith('"') else include_dirs
    paths = (folder / spelling[1:-1] for folder in folders)
    return next((path.resolve() for path in paths if path.is_file()), None)
