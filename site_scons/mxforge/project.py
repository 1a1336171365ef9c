"""Where the project's own files and its caches are."""

import os
from pathlib import Path


def project_root() -> Path:
    """Return the folder that holds SConstruct, recipe/ and variants/, installed or checked out."""
    package = Path(__file__).resolve().parent
    installed = package / "_project"
    return installed if installed.is_dir() else package.parents[1]


def cache_root() -> Path:
    """Return the folder for downloads and build trees. Deleting it loses only time."""
    if chosen := os.environ.get("MXFORGE_CACHE"):
        return Path(chosen).absolute()
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "mxforge"
