"""Telling kinds of library apart by their first bytes."""

import sys
from enum import Enum
from pathlib import Path

from mxforge.support.errors import MxforgeError


class Format(Enum):
    """A kind of program or library, as the bytes that it starts with."""

    ELF = b"\x7fELF"
    PE = b"MZ"
    MACH_O = b"\xcf\xfa\xed\xfe"


NATIVE_FORMAT = {"win32": Format.PE, "darwin": Format.MACH_O}.get(sys.platform, Format.ELF)


def first_bytes(path: Path, count: int) -> bytes:
    if path.exists() and not path.is_file():
        kind = "a folder" if path.is_dir() else "not a regular file"
        raise MxforgeError(f"{path} is {kind}. Name a program or a library.")
    try:
        with path.open("rb") as stream:
            return stream.read(count)
    except OSError as error:
        raise MxforgeError(f"cannot read {path}: {error.strerror}.") from None


def format_of(path: Path) -> Format | None:
    start = first_bytes(path, 4)
    return next((kind for kind in Format if start.startswith(kind.value)), None)


def library_format(path: Path) -> Format:
    if kind := format_of(path):
        return kind
    raise MxforgeError(f"{path} is not a shared library. {what_it_is_instead(path)}")


def damaged(path: Path) -> MxforgeError:
    return MxforgeError(f"{path} is cut off or damaged. Install or build it again.")


def what_it_is_instead(path: Path) -> str:
    """Name the files that people take for the library, and the way from each to the real one."""
    start = first_bytes(path, 8)
    if not start:
        return "The file is empty; install or build it again."
    if start.startswith(b"PK"):
        return "It is a zip archive, such as a wheel; unpack it and name the library inside."
    if start == b"!<arch>\n":
        return "It is a static or import library; name libmxnet.so or libmxnet.dll."
    return "Name libmxnet.so or libmxnet.dll."
