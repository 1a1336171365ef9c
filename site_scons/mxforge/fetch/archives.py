"""Unpacking archives that may be damaged or hostile."""

import lzma
import stat
import tarfile
import zipfile
import zlib
from pathlib import Path, PureWindowsPath

from mxforge.support.errors import MxforgeError

MAX_UNPACKED_BYTES = 8 * 2**30
MAX_MEMBERS = 200_000


def check_size(archive: Path, members: int, unpacked_bytes: int) -> None:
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
            check_size(archive, len(members), sum(member.file_size for member in members))
            for member in members:
                # Windows rules know both separators and drives, so they are the stricter ones.
                name = PureWindowsPath(member.filename)
                if name.anchor or ".." in name.parts or stat.S_ISLNK(member.external_attr >> 16):
                    raise MxforgeError(
                        f"{archive} holds '{member.filename}', which is a link or lies outside "
                        "the archive's folder. Get the file again from its makers."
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
        check_size(archive, members, unpacked_bytes)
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
            "archive's folder. Get the file again from its makers."
        ) from None
    except (tarfile.TarError, zlib.error, lzma.LZMAError, EOFError):
        raise MxforgeError(
            f"{archive} is damaged or is not a tar archive. Get it again, or unpack it yourself."
        ) from None
