"""Unpacking archives that may be damaged or hostile."""

import stat
import zipfile
import zlib
from pathlib import Path, PureWindowsPath

from mxforge.errors import MxforgeError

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
