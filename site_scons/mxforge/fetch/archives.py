"""Unpacking archives that may be damaged or hostile."""

import json
import lzma
import os
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path, PureWindowsPath

from mxforge.support.console import warn
from mxforge.support.errors import MxforgeError
from mxforge.support.files import cached_folder
from mxforge.support.paths import cache_root

MAX_UNPACKED_BYTES = 8 * 2**30
MAX_MEMBERS = 200_000
_MANIFEST = ".manifest.json"


def unpacked(name: str, unpack: Callable[[Path], object]) -> Path:
    """Return a folder in the cache that holds just what `unpack` writes, even after edits."""

    def fill(into: Path) -> None:
        unpack(into)
        (into / _MANIFEST).write_text(_listing(into))

    def is_whole(folder: Path) -> bool:
        manifest = folder / _MANIFEST
        if not manifest.is_file():
            return False
        if not (same := manifest.read_text() == _listing(folder)):
            warn(f"files in {folder} were changed or deleted, so it is unpacked again")
        return same

    return cached_folder(cache_root() / "unpacked" / name, fill, is_whole)


def _listing(folder: Path) -> str:
    states = {}
    for parent, folders, names in os.walk(folder):
        folders[:] = set(folders) - {"__pycache__"}
        for path in (Path(parent, name) for name in names if name != _MANIFEST):
            state = path.lstat()
            states[path.relative_to(folder).as_posix()] = state.st_size, int(state.st_mtime)
    return json.dumps(states, sort_keys=True)


def _check_size(archive: Path, members: int, unpacked_bytes: int) -> None:
    if members > MAX_MEMBERS or unpacked_bytes > MAX_UNPACKED_BYTES:
        raise MxforgeError(
            f"{archive} is over the limit of {MAX_MEMBERS:,} files or "
            f"{MAX_UNPACKED_BYTES // 2**30} GiB unpacked. Is it the right file?"
        )


def unpack_zip(archive: Path, destination: Path) -> None:
    """Unpack plain files and folders, refusing links and names that leave `destination`."""
    try:
        with zipfile.ZipFile(archive) as contents:
            members = contents.infolist()
            _check_size(archive, len(members), sum(member.file_size for member in members))
            for member in members:
                # Windows rules know both separators and drives, so they are the stricter ones.
                name = PureWindowsPath(member.filename)
                if name.anchor or ".." in name.parts or stat.S_ISLNK(member.external_attr >> 16):
                    raise MxforgeError(
                        f"{archive} holds '{member.filename}', which is a link or lies outside "
                        "the archive's folder. Get the file again from its authors."
                    )
            contents.extractall(destination)
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise MxforgeError(f"{archive} is damaged ({error}). Download it again.") from None


def unpack_tar(archive: Path, destination: Path) -> None:
    """Unpack files, folders and inner links, refusing devices and names that leave `destination`.

    Links that point outside are left out: source archives have strays that no build reads.
    """
    members = unpacked_bytes = 0

    def admit(member: tarfile.TarInfo, folder: str) -> tarfile.TarInfo | None:
        nonlocal members, unpacked_bytes
        members += 1
        unpacked_bytes += member.size
        _check_size(archive, members, unpacked_bytes)
        try:
            return tarfile.data_filter(member, folder)
        except (tarfile.AbsoluteLinkError, tarfile.LinkOutsideDestinationError):
            return None

    try:
        with tarfile.open(archive) as contents:
            contents.extractall(destination, filter=admit)
    except tarfile.FilterError as error:
        raise MxforgeError(
            f"{archive} holds '{error.tarinfo.name}', which is a device or lies outside the "
            "archive's folder. Get the file again from its authors."
        ) from None
    except (tarfile.TarError, zlib.error, lzma.LZMAError, EOFError):
        raise MxforgeError(
            f"{archive} is damaged or is not a tar archive. Get it again, or unpack it yourself."
        ) from None
