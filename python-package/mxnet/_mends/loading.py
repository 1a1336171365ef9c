"""Loading arrays that were saved on a GPU which this machine lacks.

libmxnet puts them on the CPU only if the machine has no GPU at all. Otherwise it ends the process.
So we find each array's device in the bytes, and write the CPU in place of an absent GPU.
"""

import math
import mmap
import shutil
import struct
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import mxnet as mx
import numpy as np
from mxnet._mends.devices import has_gpu
from mxnet._mends.files import PathName

_Bytes = bytes | bytearray | mmap.mmap

# An array begins with one of these marks. The oldest have their rank in that place.
_DENSE_ONLY, _CLASSIC, _NUMPY = 0xF993FAC8, 0xF993FAC9, 0xF993FACA
_DENSE, _ROW_SPARSE, _CSR = 0, 1, 2
_INDEX_LISTS = {_DENSE: 0, _ROW_SPARSE: 1, _CSR: 2}
_GPU_TYPE = 2
_CPU = struct.pack("=ii", 1, 0)


@contextmanager
def loadable_file(path: PathName) -> Iterator[PathName]:
    """Yield `path`, or a copy of the file if it names an absent GPU."""
    places = _absent_gpus_in_file(Path(path))
    if not places:
        yield path
        return
    with tempfile.TemporaryDirectory() as folder:
        copy = shutil.copyfile(path, Path(folder, "arrays"))
        with copy.open("r+b") as stream:
            for place in places:
                stream.seek(place)
                stream.write(_CPU)
        yield copy


def loadable_buffer(data: bytes) -> bytes:
    """As `loadable_file`, for the contents of a file."""
    places = _Reader(data).absent_gpus_in_list() if isinstance(data, bytes) else []
    return bytes(_on_the_cpu(data, places)) if places else data


def loadable_array(data: bytearray) -> bytearray:
    """As `loadable_file`, for the one array in a pickle."""
    places = _Reader(data).absent_gpus(1)
    return _on_the_cpu(data, places) if places else data


def _on_the_cpu(data: _Bytes, places: list[int]) -> bytearray:
    copy = bytearray(data)
    for place in places:
        copy[place : place + len(_CPU)] = _CPU
    return copy


def _absent_gpus_in_file(path: Path) -> list[int]:
    # Looking into a pipe would use up its bytes. The library reports a file that cannot be read.
    with suppress(OSError, ValueError):
        if path.is_file():
            with (
                path.open("rb") as file,
                mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data,
            ):
                return _Reader(data).absent_gpus_in_list()
    return []


class _Reader:
    """Finds where absent GPUs are named. It stops at any damage, which the library reports."""

    def __init__(self, data: _Bytes) -> None:
        self._data = data
        self._position = 0
        self._places: list[int] = []

    def absent_gpus_in_list(self) -> list[int]:
        try:
            _mark, _reserved, count = self._take("QQQ")
        except struct.error:
            return []
        return self.absent_gpus(count)

    def absent_gpus(self, count: int) -> list[int]:
        with suppress(struct.error, KeyError, OverflowError):
            for _ in range(count):
                self._visit_array()
        return self._places

    def _visit_array(self) -> None:
        (mark,) = self._take("I")
        storage = self._take("i")[0] if mark in (_CLASSIC, _NUMPY) else _DENSE
        if storage != _DENSE:
            # This shape of the stored values is empty if they were still being computed.
            self._take_shape()
        is_oldest = mark not in (_DENSE_ONLY, _CLASSIC, _NUMPY)
        shape = self._take(f"{mark}I") if is_oldest else self._take_shape()
        if shape is None or (not shape and mark != _NUMPY):
            return
        self._visit_device()
        width = self._take_width()
        index_bytes = length = 0
        for _ in range(_INDEX_LISTS[storage]):
            index_width = self._take_width()
            length = math.prod(self._take_shape() or ())
            index_bytes += index_width * length
        # The last list has one index for each stored row, or for each stored value.
        stored_shape = {_DENSE: shape, _ROW_SPARSE: (length, *shape[1:]), _CSR: (length,)}[storage]
        self._position += max(width * math.prod(stored_shape) + index_bytes, 0)

    def _visit_device(self) -> None:
        place = self._position
        kind, number = self._take("ii")
        if kind == _GPU_TYPE and not has_gpu(number):
            self._places.append(place)

    def _take_shape(self) -> tuple[int, ...] | None:
        (rank,) = self._take("i")
        return self._take(f"{rank}q") if rank >= 0 else None

    def _take_width(self) -> int:
        (code,) = self._take("i")
        return int(np.dtype(mx.nd.ndarray._DTYPE_MX_TO_NP[code]).itemsize)

    def _take(self, layout: str) -> tuple[int, ...]:
        numbers = struct.unpack_from(f"={layout}", self._data, self._position)
        self._position += struct.calcsize(f"={layout}")
        return numbers
