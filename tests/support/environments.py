"""Conda environments for tests."""

import hashlib
import shutil

from filelock import FileLock

from mxforge.support.paths import cache_root
from support.commands import run


def create_environment(prefix, *specs, channels=(), options=(), **run_options):
    """Install `specs` from `channels` and conda-forge into a new prefix."""
    sources = [word for channel in (*channels, "conda-forge") for word in ("--channel", channel)]
    return run(
        *("micromamba", "create", "--yes", "--override-channels", "--prefix", prefix),
        *sources,
        *options,
        *specs,
        **run_options,
    )


def shared_environment(*specs):
    """Return a prefix with conda-forge's `specs`, kept between runs. Never write there."""
    name = hashlib.sha256("\n".join(sorted(specs)).encode()).hexdigest()[:12]
    prefix = cache_root() / "test-environments" / name
    prefix.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{prefix}.lock"):
        if not (prefix / ".complete").exists():
            shutil.rmtree(prefix, ignore_errors=True)
            create_environment(prefix, *specs)
            (prefix / ".complete").touch()
    return prefix
