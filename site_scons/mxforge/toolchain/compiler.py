"""What the graph may ask of a compiler, whichever it is."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from mxforge.config import BuildConfig
from mxforge.support import process
from mxforge.support.errors import MxforgeError

OWN_HEADERS = Path(__file__).with_name("include")


@dataclass(frozen=True)
class Preprocessing:
    """What any compiler must be told about a group of source files."""

    definitions: Mapping[str, str]
    include_dirs: tuple[Path, ...]
    """The source tree's folders, relative to its root, where compilers run."""
    outside_dirs: tuple[Path, ...] = ()
    """Other folders. Their paths must not reach the outputs."""
    forced_headers: tuple[str, ...] = ()


@dataclass(frozen=True)
class Toolchain(ABC):
    """A compiler and linker for one build. Commands lack their last words, which `output` gives."""

    config: BuildConfig
    command: tuple[str, ...]
    """The compiler's path, and any words that CXX has after it."""
    version: str
    steering: tuple[str, ...] = ()
    """The variables that it reads by itself, as NAME=VALUE."""
    compile_flags: tuple[str, ...] = ()
    users_include_dirs: tuple[Path, ...] = ()
    users_headers: tuple[str, ...] = ()
    """Where the user's flags and variables add headers, and those that they force."""
    relocatable: bool = False
    """Whether programs may name no folder of this machine in their search path."""

    @classmethod
    @abstractmethod
    def find(cls, config: BuildConfig, prefix: Path | None, environment: Mapping[str, str]) -> Self:
        """Return the user's compiler, or say why it is unfit."""

    @abstractmethod
    def compile(self, preprocessing: Preprocessing, source: Path, root: Path) -> list[str]:
        """Compile one of libmxnet's files, in the folder `root`."""

    @abstractmethod
    def link(
        self, inputs: Sequence[Path], search_path: Sequence[str] = (), library: str = ""
    ) -> list[str]:
        """Link a program or, given its name, a library."""

    @abstractmethod
    def compile_example(
        self, include_dirs: Sequence[Path], source: Path, light: bool = False
    ) -> list[str]:
        """Compile an example's file. A `light` one only sets work up, so it is hardly optimised."""

    def link_example(self, inputs: Sequence[Path], library_dirs: Sequence[Path]) -> list[str]:
        return self.link(inputs)

    def output(self, path: Path, linked: bool = False) -> list[str]:
        return ["-o", str(path)]

    @abstractmethod
    def under_nvcc(self, preprocessing: Preprocessing, toolkit: Path) -> list[str]:
        """Return nvcc's flags that choose and steer this compiler."""

    def shortened(self, command: Sequence[str], scratch: Path) -> Sequence[str]:
        """Return a command that the system accepts, with any file that it needs in `scratch`."""
        return command

    def run_time_dirs(self, library_dirs: Iterable[Path]) -> list[Path]:
        """Return where to load the libraries from that were linked from `library_dirs`."""
        return list(library_dirs)


def variables(environment: Mapping[str, str], *names: str) -> tuple[str, ...]:
    return tuple(f"{name}={environment[name]}" for name in names if environment.get(name))


def ask(command: process.Command, folder: Path | None = None) -> str:
    """Run a compiler briefly. If it fails, the error's text is its most telling line."""
    result = process.run(command, cwd=folder, env={**os.environ, "LC_ALL": "C"})
    if result.returncode == 0:
        return result.stdout
    lines = [line.strip() for line in (result.stderr + result.stdout).splitlines() if line.strip()]
    telling = [line for line in lines if "error" in line or "undefined" in line]
    raise MxforgeError((telling or lines or [f"exit status {result.returncode}"])[0].rstrip("."))
