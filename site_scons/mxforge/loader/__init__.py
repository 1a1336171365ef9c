"""Loading any libmxnet in a child process, so that its crashes and threads stay there."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from mxforge.loader.driver_stub import DRIVER, write_driver_stub
from mxforge.loader.launch import Interpreter, LoadError, ask

__all__ = [
    "DRIVER",
    "Interpreter",
    "LibraryInfo",
    "LoadError",
    "ask",
    "dotted_version",
    "probe",
    "write_driver_stub",
]


@dataclass(frozen=True)
class LibraryInfo:
    """A libmxnet's version (10901 is 1.9.1) and features, of which it reports none before 1.5."""

    version: int
    features: Mapping[str, bool]


def probe(
    library: Path, library_dirs: Sequence[Path] = (), *, interpreter: Interpreter | None = None
) -> LibraryInfo:
    """Load `library`, with `library_dirs` on the loader's path, and ask what it is."""
    answers = ask(library, ("version", "features"), library_dirs, interpreter=interpreter)
    return LibraryInfo(answers["version"], answers["features"])


def dotted_version(version: int) -> str:
    return f"{version // 10000}.{version // 100 % 100}.{version % 100}"
