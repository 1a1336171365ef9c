"""Editing the exported symbols of a linked 64-bit little-endian ELF library, in place.

LIEF would rebuild the whole file in memory, and patchelf can only rename a symbol.
"""

import mmap
import struct
from array import array
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from enum import IntEnum
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from mxforge.binary.elf import opened
from mxforge.support.errors import MxforgeError

_SYMBOL = struct.Struct("<IBBHQQ")
_LOCAL, _GLOBAL, _TYPE_BITS = 0, 1, 0xF
_RETURN = {"EM_X86_64": b"\xc3", "EM_AARCH64": b"\xc0\x03\x5f\xd6"}


class Visibility(IntEnum):
    """Who can bind to a symbol. A protected one is exported, but its library always uses it."""

    DEFAULT = 0
    HIDDEN = 2
    PROTECTED = 3


class _Symbol(NamedTuple):
    """A row of .dynsym. `info` holds the binding above the type."""

    name_offset: int
    info: int
    visibility: int
    section: int
    address: int
    size: int


class SymbolTable:
    """The dynamic symbols of a library that `editing` has opened."""

    def __init__(self, path: Path, data: mmap.mmap) -> None:
        self._path, self._data = path, data
        with opened(path) as elf:
            self._elf = elf
            self._headers = [section.header for section in elf.iter_sections()]
            (self._table,) = self._sections("SHT_DYNSYM")
            strings = self._headers[self._table.sh_link].sh_offset
            self._symbols = [*map(_Symbol._make, _SYMBOL.iter_unpack(self._read(self._table)))]
            starts = (strings + symbol.name_offset for symbol in self._symbols)
            self._names = [data[at : data.find(b"\0", at)].decode("latin-1") for at in starts]

    def empty_function(self, name: str) -> None:
        """Make a function that has no result return at once."""
        rows = zip(self._names, self._symbols, strict=True)
        symbol = next((row for its_name, row in rows if its_name == name and row.section), None)
        code = _RETURN.get(self._elf["e_machine"])
        if not symbol or not code:
            raise MxforgeError(f"{self._path} has no x86-64 or AArch64 function {name}.")
        section = self._headers[symbol.section]
        at = symbol.address - section.sh_addr + section.sh_offset
        self._data[at : at + len(code)] = code

    def set_visibility(self, choose: Callable[[str, bool], Visibility]) -> None:
        """Give each exported symbol the visibility `choose(name, is_inline)`, as a linker would.

        A hidden symbol keeps its row, to which the library's own relocations refer, but loses its
        name and becomes local. ELF wants local symbols first, so the rows move, and every table
        that refers to a row follows.
        """
        for i, (name, row) in enumerate(zip(self._names, self._symbols, strict=True)):
            binding = row.info >> 4
            if row.section and binding != _LOCAL and (chosen := choose(name, binding != _GLOBAL)):
                if chosen is Visibility.HIDDEN:
                    row = row._replace(name_offset=0, info=row.info & _TYPE_BITS)
                self._symbols[i] = row._replace(visibility=chosen)
        is_global = [row.info >> 4 != _LOCAL for row in self._symbols]
        order = sorted(range(len(is_global)), key=is_global.__getitem__)
        moved = sorted(range(len(order)), key=order.__getitem__)
        self._symbols = [self._symbols[i] for i in order]
        self._names = [self._names[i] for i in order]
        self._write(self._table, b"".join(_SYMBOL.pack(*row) for row in self._symbols))
        self._set(self._table, sh_info=is_global.count(False))

        for section in self._sections("SHT_GNU_versym"):
            versions = array("H", self._read(section))
            self._write(section, array("H", (versions[i] * is_global[i] for i in order)))
        for section in self._sections("SHT_RELA"):
            if self._headers[section.sh_link] is self._table:
                words = array("I", self._read(section))  # The fourth of six names the symbol.
                words[3::6] = array("I", (moved[i] for i in words[3::6]))
                self._write(section, words)
        for section in self._sections("SHT_HASH"):
            words = array("I", self._read(section))
            buckets, chains = words[2 : 2 + words[0]], words[2 + words[0] :]
            words[2:] = array("I", (moved[i] for i in (*buckets, *(chains[i] for i in order))))
            self._write(section, words)
        for section in self._sections("SHT_GNU_HASH"):
            table = _thinned_gnu_hash(array("I", self._read(section)), is_global, moved)
            self._write(section, table.tobytes().ljust(section.sh_size, b"\0"))
            self._set(section, sh_size=len(table) * table.itemsize)

    def _sections(self, kind: str) -> list[Any]:
        return [header for header in self._headers if header.sh_type == kind]

    def _read(self, section: Any) -> bytes:
        return self._data[section.sh_offset : section.sh_offset + section.sh_size]

    def _write(self, section: Any, content: "bytes | array[int]") -> None:
        self._data[section.sh_offset : section.sh_offset + section.sh_size] = bytes(content)

    def _set(self, section: Any, **fields: int) -> None:
        section.update(fields)
        header = self._elf.structs.Elf_Shdr.build(section)
        at = self._elf["e_shoff"] + self._headers.index(section) * len(header)
        self._data[at : at + len(header)] = header


@contextmanager
def editing(library: Path) -> Iterator[SymbolTable]:
    """Open `library` for changes. They are not atomic, so give this a scratch copy."""
    with library.open("r+b") as stream, mmap.mmap(stream.fileno(), 0) as data:
        yield SymbolTable(library, data)


def _thinned_gnu_hash(
    words: "array[int]", is_global: Sequence[bool], moved: Sequence[int]
) -> "array[int]":
    """Return the table without the local symbols. Its Bloom filter may say yes too often."""
    bucket_count, first_hashed, bloom_size = words[:3]
    buckets_at = 4 + 2 * bloom_size
    hashes = words[buckets_at + bucket_count :]
    table = words[: buckets_at + bucket_count]
    # A bucket's symbols are neighbours, and the hash of its last one is odd.
    starts = [(i, words[i]) for i in range(buckets_at, len(table)) if words[i]]
    for (bucket, start), (_, stop) in pairwise([*starts, (0, len(moved))]):
        kept = [i for i in range(start, stop) if is_global[i]]
        table[bucket] = moved[kept[0]] if kept else 0
        table.extend(hashes[i - first_hashed] & ~1 | (i == kept[-1]) for i in kept)
    table[1] = len(moved) - (len(table) - buckets_at - bucket_count)
    return table
