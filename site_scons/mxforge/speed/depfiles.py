"""The make rule in which a compiler lists the files that it read."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

TARGET = "object"
_WORD = re.compile(r"(?:\\[ #]|\S)+")


def flags(depfile: Path) -> list[str]:
    return ["-MD", "-MT", TARGET, "-MF", str(depfile)]


def read(depfile: Path) -> list[str]:
    listing = os.fsdecode(depfile.read_bytes()).replace("\\\n", " ").partition(":")[2]
    names = (re.sub(r"\\([ #])", r"\1", word) for word in _WORD.findall(listing))
    return list(dict.fromkeys(name.replace("$$", "$") for name in names))


def write(depfile: Path, names: Iterable[str]) -> None:
    words = (re.sub(r"([ #])", r"\\\1", name).replace("$", "$$") for name in names)
    depfile.write_bytes(os.fsencode(f"{TARGET}: {' '.join(words)}\n"))
