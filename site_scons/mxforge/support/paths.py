"""Where the project's own files and its caches are."""

import errno
import os
from pathlib import Path

from mxforge.support.errors import MxforgeError


def project_root() -> Path:
    """Return the folder that holds SConstruct, recipe/ and variants/, installed or checked out."""
    package = Path(__file__).resolve().parents[1]
    installed = package / "_project"
    return installed if installed.is_dir() else package.parents[1]


def cache_root() -> Path:
    """Return the folder for downloads and build trees. Deleting it loses only time."""
    if chosen := os.environ.get("MXFORGE_CACHE"):
        return Path(chosen).absolute()
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "mxforge"


def real_path(path: Path) -> Path:
    """Resolve a path of the user's, which need not exist, and refuse a loop of links."""
    try:
        path.stat()
    except OSError as error:
        if error.errno == errno.ELOOP:
            raise MxforgeError(
                f"{path} leads into a loop of symbolic links. Correct them, or name another path."
            ) from None
    return path.resolve()


def package_cache_for(platform: str) -> dict[str, str]:
    """Return the variable that gives another platform's conda packages a cache of their own.

    Clients file packages by name alone, and some of win-64's are named like linux-64's. In one
    cache they would replace each other under a build that is running.
    """
    return {"CONDA_PKGS_DIRS": str(cache_root() / f"pkgs-{platform}")}
