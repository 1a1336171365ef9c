"""What the dynamic loader reads from a 64-bit little-endian ELF file.

LIEF copies a whole file into memory, several times over, and a CUDA libmxnet is a gigabyte.
The few tables needed here are read through a memory map instead.
"""

import mmap
import os
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from mxforge.support.errors import MxforgeError

_PT_LOAD, _PT_DYNAMIC, _PT_INTERP = 1, 2, 3
_DT_NULL, _DT_NEEDED, _DT_STRTAB, _DT_SONAME, _DT_RPATH, _DT_RUNPATH = 0, 1, 5, 14, 15, 29


@dataclass(frozen=True)
class Linkage:
    machine: int
    program_loader: str | None
    soname: str | None
    needed: tuple[str, ...]
    rpath: tuple[str, ...]
    runpath: tuple[str, ...]


@dataclass(frozen=True)
class _Segment:
    kind: int
    offset: int
    address: int
    size: int


@contextmanager
def mapped(path: Path) -> Iterator[mmap.mmap]:
    """Map an ELF file. A read past its end within the block is reported as damage."""
    try:
        with (
            path.open("rb") as stream,
            mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as data,
        ):
            if data[:6] != b"\x7fELF\x02\x01":
                raise MxforgeError(f"{path} is not a 64-bit little-endian ELF file.")
            yield data
    except (struct.error, ValueError, LookupError, OverflowError):
        raise MxforgeError(f"{path} is cut off or damaged. Install or build it again.") from None


def read_linkage(path: Path) -> Linkage:
    with mapped(path) as data:
        segments = _segments(data)
        entries = [entry for s in segments if s.kind == _PT_DYNAMIC for entry in _dynamic(data, s)]
        table = _file_offset(segments, dict(entries)[_DT_STRTAB]) if entries else 0

        def strings(wanted: int) -> tuple[str, ...]:
            return tuple(_string(data, table + value) for tag, value in entries if tag == wanted)

        def folders(wanted: int) -> tuple[str, ...]:
            return tuple(folder for text in strings(wanted) for folder in text.split(":") if folder)

        loaders = (_string(data, s.offset) for s in segments if s.kind == _PT_INTERP)
        return Linkage(
            machine=struct.unpack_from("<H", data, 18)[0],
            program_loader=next(loaders, None),
            soname=next(iter(strings(_DT_SONAME)), None),
            needed=strings(_DT_NEEDED),
            rpath=folders(_DT_RPATH),
            runpath=folders(_DT_RUNPATH),
        )


def imported_symbols(path: Path) -> list[str]:
    with mapped(path) as data:
        found = sections(data)
        if ".dynsym" not in found:
            return []
        table, names = found[".dynsym"], found[".dynstr"].start
        symbols = struct.iter_unpack("<I2xH16x", data[table.start : table.stop])
        return [_string(data, names + name) for name, section in symbols if name and not section]


def sections(data: mmap.mmap) -> dict[str, range]:
    """Return the file offsets that each section covers."""
    start, entry_size, count, names_index = struct.unpack_from("<Q10xHHH", data, 40)
    rows = [struct.unpack_from("<I20xQQ", data, start + i * entry_size) for i in range(count)]
    return {
        _string(data, rows[names_index][1] + name): range(offset, offset + size)
        for name, offset, size in rows
    }


def _segments(data: mmap.mmap) -> list[_Segment]:
    start, entry_size, count = struct.unpack_from("<Q14xHH", data, 32)
    segments = [
        _Segment(*struct.unpack_from("<I4xQQ8xQ", data, start + i * entry_size))
        for i in range(count)
    ]
    if any(s.kind == _PT_LOAD and s.offset + s.size > len(data) for s in segments):
        raise ValueError("a segment ends after the file does")
    return segments


def _dynamic(data: mmap.mmap, segment: _Segment) -> Iterator[tuple[int, int]]:
    for offset in range(segment.offset, segment.offset + segment.size, 16):
        tag, value = struct.unpack_from("<qQ", data, offset)
        if tag == _DT_NULL:
            return
        yield tag, value


def _file_offset(segments: list[_Segment], address: int) -> int:
    for segment in segments:
        if segment.kind == _PT_LOAD and 0 <= address - segment.address < segment.size:
            return segment.offset + address - segment.address
    raise ValueError("an address lies in no segment")


def _string(data: mmap.mmap, offset: int) -> str:
    end = data.find(b"\0", offset)
    if end < offset:
        raise ValueError("a string has no end")
    return os.fsdecode(data[offset:end])
