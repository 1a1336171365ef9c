"""Telling this machine's folders from what decides a compiler's output."""

import hashlib
import os
import re
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from mxforge.toolchain.gnu import Compiler
from mxforge.toolchain.nvcc import UNIT_HEADER
from mxforge.toolchain.programs import output_of

_PREFIX_MAP = re.compile(r"-f(?:file|debug)-prefix-map=(.*)=[^=]*")


@cache
def machine_folders(flags: tuple[str, ...]) -> tuple[str, ...]:
    """Return the folders that the flags keep out of the output: the compiler's and libraries'."""
    return tuple(found[1] for word in flags if (found := _PREFIX_MAP.fullmatch(_plain(word))))


def portable_flags(flags: Sequence[str], library_dirs: Iterable[Path]) -> list[str]:
    """Drop the words that only say where those folders and `library_dirs` are."""
    folders = (*machine_folders(tuple(flags)), *map(str, library_dirs))
    kept: list[str] = []
    for word in flags:
        option = _plain(kept[-1]) if kept else ""
        if (option == "-isystem" and _plain(word) in folders) or word == str(UNIT_HEADER):
            kept.pop()
        elif not _PREFIX_MAP.fullmatch(_plain(word)):
            kept.append(word)
    return kept


def toolchain_digest(compiler: Compiler) -> str:
    """The macros tell the C and C++ libraries' versions, and what -march=native means here."""
    listing = ("-dM", "-E", "-xc++", "-include", "cstdlib", os.devnull)
    macros = output_of([*compiler.command, *compiler.compile_flags, *listing]).splitlines()
    return hashlib.sha256(repr((compiler.version, sorted(macros))).encode()).hexdigest()


def _plain(word: str) -> str:
    """Undo the wrapping of a word that nvcc passes on to the host compiler."""
    prefix = "-Xcompiler="
    return word.removeprefix(prefix).replace("\\", "") if word.startswith(prefix) else word
