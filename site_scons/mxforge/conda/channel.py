"""A folder of packages that conda clients can install from."""

import hashlib
import os
import shlex
import shutil
from collections.abc import Sequence
from pathlib import Path

from mxforge.conda import package_info
from mxforge.conda.conda_build import find_conda_build
from mxforge.support import process
from mxforge.support.errors import MxforgeError
from mxforge.support.files import files_under, replacing, sha256_of
from mxforge.support.paths import project_root

NUMBERS_PER_RANK = 50
"""A package's build number is its rank, a multiple of this, plus the recipe's own number."""
_INPUTS = ("cpp-package", "julia-package", "mends", "python-package", "recipe", "site_scons")
_HOLDERS = ("libmxnet-gpu", "libmxnet-mkl")


def check_writable(channel: Path) -> None:
    nearest = next(folder for folder in (channel, *channel.parents) if folder.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise MxforgeError(
            f"cannot put packages in {channel}: {nearest} is not a writable folder. "
            "Choose another with --output-folder."
        )


def inputs_digest(source: Path | None) -> str:
    """Changes with the project's files, and with a source tree of the user's."""
    digest = hashlib.sha256()
    for root in (*(project_root() / name for name in _INPUTS), *([source] if source else [])):
        for name, path in (files_under(root) if root.is_dir() else {"": root}).items():
            if "__pycache__" not in name:
                digest.update(os.fsencode(f"{name} {sha256_of(path)}\n"))
    return digest.hexdigest()


def least_build_number(channel: Path, inputs: str) -> int:
    """Return a number with which packages made from `inputs` update those in the channel."""
    numbers = {
        package: int(package.stem.rpartition("_")[2]) % NUMBERS_PER_RANK
        for package in channel.glob("*/libmxnet-[0-9]*_h*_[0-9]*.conda")
    }
    newest = max(numbers.values(), default=0)
    made_from = {package_info.inputs_of(path) for path in numbers if numbers[path] == newest}
    number = newest + bool(made_from - {inputs})
    if number == NUMBERS_PER_RANK:
        raise MxforgeError(
            f"{channel} has used all {NUMBERS_PER_RANK} build numbers. "
            "Start a new channel with --output-folder."
        )
    return number


def publish(built: Path, channel: Path, inputs: str) -> list[Path]:
    """Add the packages of the channel `built` to `channel`, and index it."""
    packages = []
    for package in [*sorted(built.glob("*/*.conda")), *built.glob("wheels/*.whl")]:
        packages.append(channel / package.relative_to(built))
        with replacing(packages[-1]) as scratch:
            if package.suffix == ".whl":
                shutil.move(package, scratch)
            else:
                package_info.copy_marked(package, scratch, inputs)
    result = process.run([find_conda_build().resolve().with_name("conda"), "index", channel])
    if result.returncode != 0:
        reason = result.stderr.strip().rpartition("\n")[2]
        raise MxforgeError(f"the packages are in {channel}, but `conda index` failed: {reason}")
    return packages


def install_command(channel: Path, packages: Sequence[Path]) -> str:
    """Return a command that installs exactly this build, and keeps updates on its flavour."""
    names = [package.stem.rsplit("-", 2) for package in packages]
    specs = ["=".join(parts) for parts in names if parts[0] == "mxnet-cpp-dev"]
    specs += [parts[0] for parts in names if parts[0] in _HOLDERS]
    return shlex.join(["conda", "install", "-c", channel.as_uri(), "-c", "conda-forge", *specs])
