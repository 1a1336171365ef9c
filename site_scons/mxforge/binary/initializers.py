"""Having a linked 64-bit ELF library call one more function, after its own initializers.

The loader initializes what a library needs before the library itself, so a second library cannot
follow the first unless the first calls it. Nothing here moves or grows: the edit reuses two hooks
that GCC's start-up files put into every library, for gprof and for transactional memory.
"""

import mmap
from array import array
from pathlib import Path
from typing import Any

from mxforge.binary.elf import opened
from mxforge.support.errors import MxforgeError

_SPARE_IMPORT = "_ITM_registerTMCloneTable"
_POINTER_BYTES = 8
_DT_INIT = 12


def append_initializer(library: Path, function: str) -> None:
    """Edit `library` in place, so that it imports `function` and calls it last as it loads.

    The first initializer takes the place of gprof's hook, which runs just before the list. The
    others move down by one, and the freed last entry is bound to the spare import, renamed.
    """
    with opened(library) as elf:
        names, dynamic, relocations, initializers, symbols = (
            elf.get_section_by_name(name)
            for name in (".dynstr", ".dynamic", ".rela.dyn", ".init_array", ".dynsym")
        )
        numbered = enumerate(symbols.iter_symbols())
        found = next((pair for pair in numbered if pair[1].name == _SPARE_IMPORT), None)
    if not found or len(function) > len(_SPARE_IMPORT):
        raise MxforgeError(f"{library} has no spare import that could be renamed to {function}.")
    spare_index, spare = found
    first = initializers["sh_addr"]
    last = first + initializers["sh_size"] - _POINTER_BYTES

    with library.open("r+b") as stream, mmap.mmap(stream.fileno(), 0) as data:
        rows = _read_words(data, relocations)  # Each is an address, a symbol and type, and a value.
        for row in range(0, len(rows), 3):
            if rows[row + 1] >> 32 == spare_index:
                rows[row] = last
            elif rows[row] == first:
                _set_tag(data, dynamic, _DT_INIT, rows[row + 2])
                rows[row] = last  # The import's relocation comes later, and overwrites it.
            elif first < rows[row] <= last:
                rows[row] -= _POINTER_BYTES
        _write(data, relocations["sh_offset"], bytes(rows))
        _write(data, names["sh_offset"] + spare["st_name"], function.encode() + b"\0")


def _set_tag(data: mmap.mmap, dynamic: Any, tag: int, value: int) -> None:
    words = _read_words(data, dynamic)  # Tags and values take turns.
    words[2 * words[::2].index(tag) + 1] = value
    _write(data, dynamic["sh_offset"], bytes(words))


def _read_words(data: mmap.mmap, section: Any) -> "array[int]":
    return array("Q", data[section["sh_offset"] : section["sh_offset"] + section["sh_size"]])


def _write(data: mmap.mmap, offset: int, content: bytes) -> None:
    data[offset : offset + len(content)] = content
