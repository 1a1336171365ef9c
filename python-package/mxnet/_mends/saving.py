"""Saving arrays and networks.

libmxnet empties the old file before it writes, and does not notice if the last bytes do not fit on
the disk. So it only serialises here, and Python writes the same bytes.
"""

import ctypes
import os
import struct
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, BinaryIO

from mxnet._mends.files import PathName, write_with, written_after
from mxnet.base import _LIB, MXNetError, c_str, check_call

_ARRAY_FILE_MAGIC = 0x112


class SaveError(OSError, MXNetError):  # type: ignore[misc]
    """A file could not be written. MXNet raised MXNetError for that, and Python raises OSError."""


def save_arrays(path: PathName, handles: Sequence[int], names: Sequence[bytes] | None) -> None:
    """Do what MXNDArraySave does, with its ctypes arguments."""
    if _is_for_the_library(path):
        check_call(_LIB.MXNDArraySave(c_str(path), len(handles), handles, names))
        return

    def write(stream: BinaryIO) -> None:
        _write_numbers(stream, _ARRAY_FILE_MAGIC, 0, len(handles))
        for handle in handles:
            stream.write(_serialised(handle))
        _write_numbers(stream, len(names or ()))
        for name in names or ():
            _write_numbers(stream, len(name))
            stream.write(name)

    with _as_save_error():
        write_with(_local_name(path), write)


def save_symbol(path: PathName, symbol: Any, remove_amp_cast: bool) -> None:
    with symbol_saved_after(path, symbol, remove_amp_cast):
        pass


@contextmanager
def symbol_saved_after(path: PathName, symbol: Any, remove_amp_cast: bool) -> Iterator[None]:
    """Save a network around a block that saves its weights, so that a failure changes neither."""
    if symbol is None:
        yield
        return
    text = symbol.tojson(remove_amp_cast=remove_amp_cast)
    if _is_for_the_library(path):
        yield
        _save_through_the_library(path, text)
        return
    with text_saved_after(path, text):
        yield


@contextmanager
def text_saved_after(path: PathName, text: str) -> Iterator[None]:
    data = text.encode()
    with _as_save_error(), written_after(_local_name(path), lambda stream: stream.write(data)):
        yield


def _is_for_the_library(path: PathName) -> bool:
    """Whether only libmxnet can open this name, such as s3://bucket/model."""
    name = os.fspath(path)
    return name == "stdout" or ("://" in name and not name.startswith("file://"))


def _save_through_the_library(path: PathName, symbol_json: str) -> None:
    handle = ctypes.c_void_p()
    check_call(_LIB.MXSymbolCreateFromJSON(c_str(symbol_json), ctypes.byref(handle)))
    try:
        check_call(_LIB.MXSymbolSaveToFile(handle, c_str(path)))
    finally:
        check_call(_LIB.MXSymbolFree(handle))


def _local_name(path: PathName) -> str:
    return os.fspath(path).removeprefix("file://")


@contextmanager
def _as_save_error() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise SaveError(error.errno, error.strerror, error.filename) from None


def _serialised(handle: int) -> memoryview:
    """The bytes of one array, which last until this thread next calls the library."""
    size, address = ctypes.c_size_t(), ctypes.c_void_p()
    array = ctypes.c_void_p(handle)
    # The library notes a sparse array's size before it waits, so the bytes would depend on timing.
    check_call(_LIB.MXNDArrayWaitToRead(array))
    check_call(_LIB.MXNDArraySaveRawBytes(array, ctypes.byref(size), ctypes.byref(address)))
    return memoryview((ctypes.c_char * size.value).from_address(address.value or 0))


def _write_numbers(stream: BinaryIO, *numbers: int) -> None:
    stream.write(struct.pack(f"={len(numbers)}Q", *numbers))
