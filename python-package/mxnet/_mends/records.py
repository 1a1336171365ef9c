"""Record files: sharing them among threads, copying them, and what they cannot hold."""

import ctypes
import errno
import functools
import os
import threading
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from mxnet.base import _LIB, check_call

_Result = TypeVar("_Result")


def exclusive(method: Callable[..., _Result]) -> Callable[..., _Result]:
    """Let one thread at a time use a record file's position and buffer."""

    @functools.wraps(method)
    def locked(file: Any, *args: Any, **kwargs: Any) -> _Result:
        # Each process has its own lock, since a fork may copy one that another thread holds.
        locks = vars(file).setdefault("_locks", {})
        with locks.setdefault(os.getpid(), threading.RLock()):
            return method(file, *args, **kwargs)

    return locked


def require_open(writer: Any) -> None:
    if not writer.is_open:
        raise RuntimeError(
            f"The writer of {writer.uri.value.decode()} is closed. So is any copy or pickle of a "
            "writer, because open() empties the file."
        )


def close_writer(writer: Any) -> None:
    """Close the file, and notice if its last bytes were lost, which the library does not."""
    written = ctypes.c_size_t()
    check_call(_LIB.MXRecordIOWriterTell(writer.handle, ctypes.byref(written)))
    check_call(_LIB.MXRecordIOWriterFree(writer.handle))
    writer.is_open = False
    path = Path(writer.uri.value.decode())
    if path.is_file() and (size := path.stat().st_size) < written.value:
        reason = f"Only {size} of {written.value} bytes were written. Is the disk full?"
        raise OSError(errno.EIO, reason, str(path))


def warn_of_lost_labels(label: Any) -> None:
    """Warn of whole numbers that float32 changes. Rounding a fraction surprises nobody."""
    given = np.asarray(label, np.float64).ravel()
    with np.errstate(over="ignore"):
        stored = given.astype(np.float32)
    is_lost = (given == np.floor(given)) & (given != stored)
    if is_lost.any():
        first = is_lost.argmax()
        warnings.warn(
            f"The label {given[first]:.0f} is stored as {stored[first]:.0f}: a record holds labels "
            f"as float32, which has every whole number only up to {2**24}. Put larger ones in "
            "the header's id or id2.",
            stacklevel=3,
        )
