"""Replacing a file so that a failure leaves the old one whole.

The new contents go to a draft beside the file, which is then renamed over it. Where that cannot be
done, the finished draft is copied into the file, which survives a full disk but not a kill.
"""

import errno
import os
import secrets
import shutil
import stat
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

PathName = str | os.PathLike[str]
Writer = Callable[[BinaryIO], object]

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT)
_CLOSED_FOLDER = (errno.EACCES, errno.EPERM, errno.EROFS)


def write_bytes(path: PathName, data: bytes) -> None:
    write_with(path, lambda stream: stream.write(data))


def write_with(path: PathName, write: Writer) -> None:
    """Replace the file with what `write` gives to its stream. It may be called twice."""
    with written_after(path, write):
        pass


@contextmanager
def written_after(path: PathName, write: Writer) -> Iterator[None]:
    """Write the draft now, and replace the file if the block ends without an error."""
    if _is_pipe_or_device(Path(path)):
        with _errors_naming(path), Path(path).open("wb") as stream:
            write(stream)
        yield
    else:
        with _replacement(path, write):
            yield


@contextmanager
def draft_of(path: PathName) -> Iterator[Path]:
    """Yield the name of a draft to write, which replaces the file if the block ends well."""
    if _is_pipe_or_device(Path(path)):
        yield Path(path)
    else:
        with _replacement(path, lambda stream: None) as draft:
            yield draft


@contextmanager
def _replacement(path: PathName, write: Writer) -> Iterator[Path]:
    target = Path(path).resolve()
    with _errors_naming(path):
        draft = _write_draft(target, write)
    try:
        yield draft
        with _errors_naming(path):
            _publish(draft, target)
    finally:
        draft.unlink(missing_ok=True)


def _is_pipe_or_device(path: Path) -> bool:
    """Whether the name leads to something that is only written to, and never replaced."""
    # /dev/stdout and /dev/fd/3 stand for a descriptor, even if that leads to a regular file.
    folder = path.absolute().parent.resolve()
    is_descriptor = folder == Path("/dev") or folder.is_relative_to("/proc")
    return path.exists() and (is_descriptor or not path.is_file())


def _write_draft(target: Path, write: Writer) -> Path:
    if not target.exists():
        return _write_new_file(target.parent, 0o666, write)
    # A rename would pass over the protection of a read-only file.
    os.close(os.open(target, os.O_WRONLY))
    try:
        return _write_new_file(target.parent, 0o600, write)
    except OSError as error:
        if error.errno in (*_NO_ROOM, *_CLOSED_FOLDER):
            with suppress(OSError):
                return _write_new_file(Path(tempfile.gettempdir()), 0o600, write)
        raise


def _write_new_file(folder: Path, mode: int, write: Writer) -> Path:
    draft = folder / f".mxnet-{secrets.token_hex(8)}.draft"
    draft.touch(mode, exist_ok=False)
    try:
        with draft.open("wb") as stream:
            write(stream)
    except BaseException:
        draft.unlink()
        raise
    return draft


def _publish(draft: Path, target: Path) -> None:
    # Some file systems report a full disk only now.
    with draft.open("r+b") as stream:
        os.fsync(stream.fileno())
    if not target.exists():
        draft.replace(target)
        return
    old = target.stat()
    # An empty file is often a NamedTemporaryFile, whose owner goes on to read the open stream.
    if old.st_size == 0 or draft.parent != target.parent:
        _overwrite(target, draft)
        return
    _inherit_access(draft, old)
    try:
        draft.replace(target)
    except OSError:
        # The file is mounted into a container, or is another user's, or Windows has it open.
        _overwrite(target, draft)


def _inherit_access(draft: Path, old: os.stat_result) -> None:
    """Give the draft the old file's group, owner and mode, as far as this user may."""
    if hasattr(os, "chown"):
        with suppress(OSError):
            os.chown(draft, -1, old.st_gid)
            os.chown(draft, old.st_uid, -1)
    with suppress(OSError):
        draft.chmod(stat.S_IMODE(old.st_mode))


def _overwrite(target: Path, draft: Path) -> None:
    """Copy the draft into the target. Its end goes first, so that a full disk harms no old byte."""
    old_size = target.stat().st_size
    try:
        _copy_from(old_size, draft, target)
    except OSError:
        os.truncate(target, old_size)
        raise
    if old_size == 0:
        return
    try:
        _copy_from(0, draft, target)
        os.truncate(target, draft.stat().st_size)
    except OSError as error:
        # A file system that copies on writing needs room even to overwrite.
        rescued = draft.rename(draft.with_suffix(".rescued"))
        reason = f"{error.strerror}, part of the way through. The whole new file is {rescued}"
        raise OSError(error.errno, reason) from None


def _copy_from(position: int, draft: Path, target: Path) -> None:
    with draft.open("rb") as source, target.open("r+b") as destination:
        source.seek(position)
        destination.seek(position)
        shutil.copyfileobj(source, destination)
        destination.flush()
        os.fsync(destination.fileno())


@contextmanager
def _errors_naming(path: PathName) -> Iterator[None]:
    """Make errors name the user's file, and not its draft."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None
