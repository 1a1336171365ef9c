"""The table of conda platforms, recipe/platforms.yaml."""

import platform
import sys
from collections.abc import Mapping
from functools import cache
from typing import Literal

from mxforge.config.tables import Row, named_rows
from mxforge.support.errors import MxforgeError


class Platform(Row, frozen=True):
    """What one platform calls its files and folders, and what compiles for it."""

    system: str
    processors: tuple[str, ...]
    """With `system`, how Python's `platform` module describes such a machine."""
    selector: str
    """What conda-build's selectors call it."""
    binary_format: Literal["elf", "pe"]
    toolchains: dict[str, Literal["gnu", "mingw", "msvc"]]
    """The platforms on which it can be built, and the compiler on each."""
    gnu_target: str
    """A pattern for what `g++ -dumpmachine` prints."""
    library: str
    """libmxnet, under the root."""
    cross_compiler: str = ""
    """The default for CXX on other platforms. It is in conda-forge's gxx_NAME."""
    root: str = ""
    """What comes before bin/, include/, lib/ and share/ in a prefix."""
    import_libraries: tuple[str, ...] = ()
    """The names under which linkers look for the one import library."""
    program_suffix: str = ""
    include_dirs: tuple[str, ...] = ()
    library_dirs: tuple[str, ...] = ()
    """Where other libraries may be, besides include/ and lib/."""
    flags: dict[str, dict[str, str]] = {}
    """The compiler's flag for a value of an option that concerns the processor."""
    manylinux: str = ""
    """The policy that its pip wheel meets, if it has one."""
    name: str = ""

    @property
    def is_windows(self) -> bool:
        return self.system == "Windows"

    @property
    def is_native(self) -> bool:
        """Whether this machine can load the platform's libraries and run its programs."""
        return platform.system() == self.system and platform.machine() in self.processors


@cache
def platforms() -> Mapping[str, Platform]:
    return dict(named_rows("platforms.yaml", Platform))


def host_platform() -> Platform:
    for row in platforms().values():
        if row.is_native:
            return row
    raise MxforgeError(
        f"mxforge cannot build on this machine, {platform.system() or sys.platform} on "
        f"{platform.machine()}. Use one of these, or a container of one: {', '.join(platforms())}."
    )
