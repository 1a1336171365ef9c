"""The conda platforms, and what each calls its files and folders."""

import sys
from dataclasses import dataclass

NATIVE = "win-64" if sys.platform == "win32" else "linux-64"


@dataclass(frozen=True)
class Platform:
    name: str
    root: str
    """What comes before bin/, include/, lib/ and share/ in a prefix."""
    library: str
    """libmxnet, under the root."""
    import_libraries: tuple[str, ...] = ()
    """The names under which linkers look for the one import library."""
    program_suffix: str = ""

    @property
    def is_windows(self) -> bool:
        return self.name == "win-64"

    @property
    def is_native(self) -> bool:
        """Whether this machine can load the platform's libraries and run its programs."""
        return self.name == NATIVE


LINUX = Platform("linux-64", root="", library="lib/libmxnet.so")
WINDOWS = Platform(
    "win-64",
    root="Library/",
    library="bin/libmxnet.dll",
    # MXNet's own name, the one that its examples ask MSVC for, and MinGW's for -lmxnet.
    import_libraries=("lib/libmxnet.lib", "lib/mxnet.lib", "lib/libmxnet.dll.a"),
    program_suffix=".exe",
)
PLATFORMS = {platform.name: platform for platform in (LINUX, WINDOWS)}
