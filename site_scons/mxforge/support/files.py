"""Reading files as people save them, and writing outputs whole or not at all."""

import codecs
import hashlib
import os
import shutil
import tempfile
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from mxforge.support.errors import MxforgeError


def read_text(path: Path, what: str, max_bytes: int) -> str:
    """Read UTF-8, or UTF-16 with a byte-order mark. `what` names the file's role in errors."""
    try:
        with path.open("rb") as stream:
            data = stream.read(max_bytes + 1)
    except OSError as error:
        raise MxforgeError(f"cannot read the {what} {path}: {error.strerror}.") from None
    if len(data) > max_bytes:
        raise MxforgeError(
            f"the {what} {path} is over the limit of {max_bytes:,} bytes. Is it the right file?"
        )
    is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        return data.decode("utf-16" if is_utf16 else "utf-8-sig")
    except UnicodeDecodeError as error:
        raise MxforgeError(
            f"the {what} {path} is not UTF-8 text (byte {error.start}). Save it as UTF-8."
        ) from None


def sha256_of(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that becomes the file `path` only if the block succeeds."""
    scratch = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield scratch
            scratch.replace(path)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise MxforgeError(f"cannot write {path}: {error.strerror or error}.") from None


def write_if_changed(path: Path, content: str | bytes) -> bool:
    """Replace `path` atomically, leaving an identical file and its timestamp alone."""
    data = content.encode() if isinstance(content, str) else content
    if os.access(path, os.R_OK) and path.is_file() and path.read_bytes() == data:
        return False
    with replacing(path) as scratch:
        scratch.write_bytes(data)
    return True


def cached_folder(
    folder: Path, fill: Callable[[Path], object], is_whole: Callable[[Path], bool] = Path.is_dir
) -> Path:
    """Return `folder`, after calling `fill` on an empty scratch folder unless it `is_whole`.

    The folder appears only when complete, and parallel callers fill it once.
    """
    if is_whole(folder):
        return folder
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_name(f"{folder.name}.lock")):
        if not is_whole(folder):
            scratch = folder.with_name(f"{folder.name}.part")
            shutil.rmtree(scratch, ignore_errors=True)
            scratch.mkdir()
            try:
                fill(scratch)
                shutil.rmtree(folder, ignore_errors=True)
                scratch.rename(folder)
            finally:
                shutil.rmtree(scratch, ignore_errors=True)
    return folder


@contextmanager
def replacing_folder(folder: Path) -> Iterator[Path]:
    """Yield an empty folder that takes the place of `folder` only if the block succeeds."""
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=f".{folder.name}.", dir=folder.parent) as scratch:
            new, old = Path(scratch, "new"), Path(scratch, "old")
            new.mkdir()
            yield new
            try:
                if folder.is_dir():
                    folder.rename(old)
                new.rename(folder)
            finally:
                if old.exists() and not folder.exists():
                    old.rename(folder)
    except OSError as error:
        raise MxforgeError(f"cannot write {folder}: {error.strerror or error}.") from None


def files_under(folder: Path) -> dict[str, Path]:
    """Map the sorted, relative names of a folder's files to their paths.

    Hidden files are left out, and so is bytecode, which pip adds to an mxforge that it installs.
    """
    names = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*")}
    return {
        name: path
        for name, path in sorted(names.items())
        if path.is_file() and "/." not in f"/{name}" and path.parent.name != "__pycache__"
    }
