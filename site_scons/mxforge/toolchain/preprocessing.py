"""What any compiler must be told about a group of source files."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Preprocessing:
    definitions: Mapping[str, str]
    include_dirs: tuple[Path, ...]
    """The source tree's folders, relative to its root, where compilers run."""
    outside_dirs: tuple[Path, ...] = ()
    """Other folders. Their paths must not reach the outputs."""
