"""Reading CXX, CXXFLAGS and their kin."""

import os
import re
import shlex
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

from mxforge.support.errors import MxforgeError

INCLUDE_VARIABLES = ("CPATH", "CPLUS_INCLUDE_PATH")
_TAKES_A_PATH = re.compile(r"(-I|-L|-isystem|-iquote|-idirafter|-include|-imacros)(.*)")
_FORCES_A_HEADER = ("-include", "-imacros")


def words(environment: Mapping[str, str], *names: str) -> list[str]:
    found = []
    for name in names:
        try:
            found += shlex.split(environment.get(name, ""))
        except ValueError:
            raise MxforgeError(f"{name} has an unclosed quote: {environment[name]}") from None
    return found


def compile_flags(environment: Mapping[str, str], library_dirs: Collection[Path]) -> list[str]:
    """Name each of `library_dirs` in one word, which lets the cache leave it out of its key."""
    flags = []
    for option, path in _options(environment):
        if path is not None and Path(path) in library_dirs:
            flags += [f"-isystem{path}"]
        elif option != "-L":
            flags += [option] if path is None else [option, path]
    return flags


def include_dirs(environment: Mapping[str, str], library_dirs: Collection[Path]) -> list[Path]:
    named = [path for flag, path in _options(environment) if flag not in ("-L", *_FORCES_A_HEADER)]
    for variable in INCLUDE_VARIABLES:
        named += environment.get(variable, "").split(os.pathsep)
    return [Path(path) for path in named if path and Path(path) not in library_dirs]


def forced_headers(environment: Mapping[str, str]) -> list[str]:
    return [path for flag, path in _options(environment) if path and flag in _FORCES_A_HEADER]


def _options(environment: Mapping[str, str]) -> Iterator[tuple[str, str | None]]:
    rest = iter(words(environment, "CPPFLAGS", "CXXFLAGS"))
    for word in rest:
        found = _TAKES_A_PATH.fullmatch(word)
        yield (found[1], found[2] or next(rest, "")) if found else (word, None)
