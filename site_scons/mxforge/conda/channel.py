"""A folder of packages that conda clients can install from."""

import os
import shlex
import shutil
from collections.abc import Sequence
from pathlib import Path

from mxforge.conda.conda_build import find_conda_build
from mxforge.support import process
from mxforge.support.errors import MxforgeError
from mxforge.support.files import replacing


def check_writable(channel: Path) -> None:
    nearest = next(folder for folder in (channel, *channel.parents) if folder.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise MxforgeError(
            f"cannot put packages in {channel}: {nearest} is not a writable folder. "
            "Choose another with --output-folder."
        )


def publish(built: Path, channel: Path) -> list[Path]:
    """Add the packages of the channel `built` to `channel`, and index it."""
    packages = []
    for package in [*sorted(built.glob("*/*.conda")), *built.glob("wheels/*.whl")]:
        packages.append(channel / package.relative_to(built))
        with replacing(packages[-1]) as scratch:
            shutil.move(package, scratch)
    conda = find_conda_build().resolve().with_name("conda")
    result = process.run([conda, "index", channel])
    if result.returncode != 0:
        reason = result.stderr.strip().rpartition("\n")[2]
        raise MxforgeError(f"the packages are in {channel}, but `conda index` failed: {reason}")
    return packages


def install_command(channel: Path, packages: Sequence[Path]) -> str:
    """Return a command that installs exactly this build of mxnet-cpp-dev."""
    names = (package.stem.rsplit("-", 2) for package in packages)
    spec = next("=".join(parts) for parts in names if parts[0] == "mxnet-cpp-dev")
    return shlex.join(["conda", "install", "-c", channel.as_uri(), "-c", "conda-forge", spec])
