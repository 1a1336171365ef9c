"""A built package's info/ folder: what it was made from, and nothing of who made it or where."""

import io
import json
import tarfile
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import zstandard

from mxforge.support.errors import MxforgeError

_ABOUT = "info/about.json"
_INPUTS = "mxforge_inputs"
_DAMAGE = (zipfile.BadZipFile, zstandard.ZstdError, tarfile.TarError, LookupError, ValueError)


@dataclass(frozen=True)
class PackageInfo:
    """What tells two builds of a package apart."""

    variant: Mapping[str, str]
    """The keys that conda-build hashed into its name."""
    inputs: str
    """The digest that `copy_marked` recorded. It is empty if plain conda-build made the package."""
    files: Mapping[str, str]
    """The SHA-256 of each file that it installs."""


def read_info(package: Path) -> PackageInfo:
    try:
        contents = _info_files(package)
        paths = json.loads(contents["info/paths.json"])["paths"]
        return PackageInfo(
            variant=json.loads(contents["info/hash_input.json"]),
            inputs=json.loads(contents[_ABOUT]).get("extra", {}).get(_INPUTS, ""),
            files={entry["_path"]: entry.get("sha256", "") for entry in paths},
        )
    except _DAMAGE:
        raise MxforgeError(f"{package} is damaged. Delete it, and run this again.") from None


def copy_marked(package: Path, copy: Path, inputs: str) -> None:
    """Copy a package, with `inputs` recorded in it and the traces of its builder taken out."""
    contents = _info_files(package)
    about = json.loads(contents[_ABOUT])
    about["extra"][_INPUTS] = inputs
    # These are the recipe's folder, and the builder's own channels and environment.
    del about["extra"]["parent_recipe"]["path"]
    del about["channels"]
    del about["root_pkgs"]
    contents[_ABOUT] = json.dumps(about, indent=2, sort_keys=True).encode()

    with zipfile.ZipFile(package) as original, zipfile.ZipFile(copy, "w") as result:
        for part in original.infolist():
            if part.filename == _info_part(package):
                result.writestr(part, zstandard.compress(_readable_tar(contents)))
            else:
                result.writestr(part, original.read(part))


def _info_part(package: Path) -> str:
    return f"info-{package.stem}.tar.zst"


def _info_files(package: Path) -> dict[str, bytes]:
    contents = {}
    with (
        zipfile.ZipFile(package) as outer,
        zstandard.open(io.BytesIO(outer.read(_info_part(package)))) as unpacked,
        tarfile.open(fileobj=unpacked, mode="r|") as info,
    ):
        for member in info:
            if member.isfile() and (stream := info.extractfile(member)):
                contents[member.name] = stream.read()
    return contents


def _readable_tar(contents: Mapping[str, bytes]) -> bytes:
    """Return an archive whose files everyone may read, whatever the builder's umask."""
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w") as tar:
        for name, data in sorted(contents.items()):
            member = tarfile.TarInfo(name)
            member.size = len(data)
            member.mode = 0o644
            tar.addfile(member, io.BytesIO(data))
    return archive.getvalue()
