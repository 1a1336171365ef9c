"""MinGW, with which Linux compiles the examples for Windows."""

from collections.abc import Sequence
from pathlib import Path

from mxforge.toolchain.gnu import Gnu


class Mingw(Gnu):
    """GCC for Windows."""

    def link_example(self, inputs: Sequence[Path], library_dirs: Sequence[Path]) -> list[str]:
        return [*self.command, "-pthread", "-s", "-Wl,--no-insert-timestamp", *map(str, inputs)]
