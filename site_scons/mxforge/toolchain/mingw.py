"""MinGW, with which Linux compiles the examples for Windows."""

from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar

from mxforge.toolchain.gnu import Gnu


class Mingw(Gnu):
    """GCC for Windows."""

    DEFAULT: ClassVar = "x86_64-w64-mingw32-g++"
    FIX: ClassVar = f"Install conda-forge's gxx_win-64, and set CXX to its {DEFAULT}."

    def link_example(self, inputs: Sequence[Path], library_dirs: Sequence[Path]) -> list[str]:
        return [*self.command, "-pthread", "-s", "-Wl,--no-insert-timestamp", *map(str, inputs)]
