"""Running Windows programs on Linux, in a Wine prefix of mxforge's own."""

import os
import shutil
from pathlib import Path

from mxforge.loader import Interpreter
from mxforge.support import process
from mxforge.support.errors import MxforgeError
from mxforge.support.files import cached_folder
from mxforge.support.paths import cache_root, package_cache_for

_OVERRIDES = (
    # Otherwise Wine offers to download Mono and Gecko, and adds entries to the user's menus.
    "mscoree,mshtml,winemenubuilder.exe=",
    # A crash would wait in the debugger, and Python's WMI queries crash Wine 8.
    "winedbg.exe,wbemprox=",
    # Windows has no OpenMP runtime of its own, so Wine's would hide a missing one.
    "vcomp140=n",
    # Wine's C runtime lacks functions that NumPy 2 calls. conda's ucrt package has the real one.
    "ucrtbase=n,b",
)
_PYTHON = ("python=3.13", "vcomp14")


def variables() -> dict[str, str]:
    """Return the environment variables for `wine`, after setting up its prefix on first use."""
    if not shutil.which("wine"):
        raise MxforgeError(
            "found no wine on PATH. Install it; on Debian: apt-get install wine wine64"
        )
    return _variables_for(cached_folder(cache_root() / "wine/prefix", _set_up))


def python() -> Interpreter:
    """Return conda-forge's Python for Windows, with Microsoft's runtimes, as Wine runs it."""
    environment = variables()
    prefix = cached_folder(cache_root() / "wine/python", _install_python) / "env"
    return Interpreter(("wine", prefix / "python.exe"), environment)


def _variables_for(prefix: Path) -> dict[str, str]:
    return {
        "WINEPREFIX": str(prefix),
        "WINEARCH": "win64",
        "WINEDEBUG": "-all",
        "WINEDLLOVERRIDES": ";".join(_OVERRIDES),
    }


def _set_up(prefix: Path) -> None:
    env = {**os.environ, **_variables_for(prefix), "DISPLAY": "", "WAYLAND_DISPLAY": ""}
    process.output_of(["wine", "winecfg", "-v", "win10"], env=env)
    # The server saves the registry as it ends, which must be before the folder moves.
    process.output_of(["wineserver", "--wait"], env=env)
    # Disabled but present, it would end the search before PATH is reached.
    (prefix / "drive_c/windows/system32/vcomp140.dll").unlink(missing_ok=True)


def _install_python(folder: Path) -> None:
    client = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
    if not client:
        raise MxforgeError("found no conda client on PATH to install Python for Windows with.")
    env = {"CONDA_SUBDIR": "win-64", "CONDA_OVERRIDE_WIN": "10", **package_cache_for("win-64")}
    words = ("create", "--yes", "--override-channels", "--channel", "conda-forge", *_PYTHON)
    process.output_of([client, *words, "--prefix", folder / "env"], env=os.environ | env)
