"""A folder of packages that conda clients install from. Publishing only ever adds to it."""

import json
import os
import shlex
import shutil
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from mxforge.conda.conda_build import find_conda_build
from mxforge.conda.package_info import copy_marked, read_info
from mxforge.support import process
from mxforge.support.console import note, warn
from mxforge.support.errors import MxforgeError
from mxforge.support.files import replacing

_HOLDERS = ("libmxnet-gpu", "libmxnet-mkl")


def check_writable(channel: Path) -> None:
    nearest = next(folder for folder in (channel, *channel.parents) if os.path.lexists(folder))
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise MxforgeError(
            f"cannot put packages in {channel}: {nearest} is not a writable folder. "
            "Choose another with --output-folder."
        )


def publish(built: Path, channel: Path, inputs: str) -> list[Path]:
    """Add the packages of the channel `built` to `channel`, and return their places there.

    Clients see a package only once it is indexed, and every package of a build needs that
    build's libmxnet. So the whole build appears at once, with the index that lists libmxnet.
    """
    # The next build number depends on the libmxnet packages, so that one is copied first.
    packages = sorted(built.glob("*/*.conda"), key=lambda package: package.name)
    places = {package: channel / package.relative_to(built) for package in packages}
    with _readable_by_all(), FileLock(channel / ".publishing.lock", mode=0o666):
        for leftover in channel.glob("*/.*.part"):
            leftover.unlink()
        new = [package for package in packages if not places[package].exists()]
        for package in packages:
            if package not in new:
                _check_same_build(package, places[package], inputs)
        for package in new:
            with replacing(places[package]) as scratch:
                copy_marked(package, scratch, inputs)
        if all(_is_indexed(place) for place in places.values()):
            note(f"{channel} already has these packages, and they stay as they are.")
        else:
            _index(channel, "noarch")
            for subdir in {package.parent.name for package in packages} - {"noarch"}:
                _index(channel, subdir)
        wheels = [_publish_wheel(wheel, channel) for wheel in built.glob("wheels/*.whl")]
    return [*places.values(), *wheels]


@contextmanager
def _readable_by_all() -> Iterator[None]:
    """Under a strict umask, a new index would shut out the channel's other users."""
    users_umask = os.umask(0o022)
    os.umask(users_umask & 0o022)
    try:
        yield
    finally:
        os.umask(users_umask)


def _check_same_build(package: Path, published: Path, inputs: str) -> None:
    """A published name keeps its bytes, so other contents must not pass for published."""
    earlier = read_info(published)
    if earlier.files == read_info(package).files:
        return
    if earlier.inputs != inputs:
        raise MxforgeError(
            f"{published} holds another build, and a published name keeps its bytes. "
            "Build again, with a higher MXFORGE_BUILD_NUMBER if this recurs."
        )
    warn(
        f"{published} has the same sources as this build but other files, perhaps from other "
        "tools, and it stays. To publish the new files, set MXFORGE_BUILD_NUMBER higher"
    )


def _is_indexed(package: Path) -> bool:
    try:
        index = json.loads(package.with_name("repodata.json").read_bytes())
    except (FileNotFoundError, ValueError):
        return False
    return package.name in index.get("packages.conda", {})


def _index(channel: Path, subdir: str) -> None:
    conda = find_conda_build().resolve().with_name("conda")
    process.output_of([conda, "index", "--subdir", subdir, channel])


def _publish_wheel(wheel: Path, channel: Path) -> Path:
    """A wheel's name has no build number, so one with other files replaces the earlier one."""
    place = channel / "wheels" / wheel.name
    if not zipfile.is_zipfile(place) or _checksums(place) != _checksums(wheel):
        with replacing(place) as scratch:
            shutil.copyfile(wheel, scratch)
    return place


def _checksums(wheel: Path) -> dict[str, int]:
    with zipfile.ZipFile(wheel) as archive:
        return {member.filename: member.CRC for member in archive.infolist()}


def install_command(channel: Path, packages: Sequence[Path]) -> str:
    """Return a command that installs exactly this build, and keeps updates on its flavour."""
    names = [package.stem.rsplit("-", 2) for package in packages]
    specs = ["=".join(parts) for parts in names if parts[0] == "mxnet-cpp-dev"]
    specs += [parts[0] for parts in names if parts[0] in _HOLDERS]
    return shlex.join(["conda", "install", "-c", channel.as_uri(), "-c", "conda-forge", *specs])
