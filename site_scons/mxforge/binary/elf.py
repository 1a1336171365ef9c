"""What the dynamic loader reads from an ELF file of any processor, without running it.

pyelftools reads only what it is asked for. LIEF would copy a CUDA libmxnet's whole gigabyte.
"""

import mmap
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from elftools.elf.elffile import ELFFile

from mxforge.binary.formats import NATIVE_FORMAT, Format, damaged

_CLASS, _64_BIT = 4, 2
_SECTION_TABLE, _SECTION_COUNT, _SECTION_NAMES = slice(40, 48), slice(60, 62), slice(62, 64)


@dataclass(frozen=True)
class Linkage:
    """Where an ELF file can run, what it needs, and where it looks for that."""

    machine: str
    program_loader: str | None
    soname: str | None
    needed: tuple[str, ...]
    rpath: tuple[str, ...]
    runpath: tuple[str, ...]
    sections: dict[str, range]

    @property
    def is_native(self) -> bool:
        python = Path(sys.executable)
        return NATIVE_FORMAT is Format.ELF and self.machine == read_linkage(python).machine


@contextmanager
def opened(path: Path) -> Iterator[Any]:
    """Yield an `ELFFile`. It is parsed lazily, so a failure within the block counts as damage."""
    with path.open("rb") as stream:
        try:
            with mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_COPY) as image:
                # A packer, as on MXNet 1.6.0, removes the sections but still points to their table.
                if image[_CLASS] == _64_BIT and not any(image[_SECTION_COUNT]):
                    image[_SECTION_TABLE], image[_SECTION_NAMES] = bytes(8), bytes(2)
                yield ELFFile(image)  # type: ignore[no-untyped-call]
        except Exception as error:  # pyelftools meets damage with exceptions of every kind.
            raise damaged(path) from error


def read_linkage(path: Path) -> Linkage:
    with opened(path) as elf:
        if any(s["p_offset"] + s["p_filesz"] > elf.stream_len for s in elf.iter_segments()):
            raise EOFError
        tags = [tag for segment in elf.iter_segments("PT_DYNAMIC") for tag in segment.iter_tags()]

        def texts(kind: str) -> list[str]:
            return [getattr(tag, kind) for tag in tags if hasattr(tag, kind)]

        return Linkage(
            machine=f"{elf.elfclass}-bit {elf.get_machine_arch()}",
            program_loader=next(
                (s.get_interp_name() for s in elf.iter_segments("PT_INTERP")), None
            ),
            soname=next(iter(texts("soname")), None),
            needed=tuple(texts("needed")),
            rpath=tuple(filter(None, ":".join(texts("rpath")).split(":"))),
            runpath=tuple(filter(None, ":".join(texts("runpath")).split(":"))),
            sections={
                s.name: range(s["sh_offset"], s["sh_offset"] + s["sh_size"])
                for s in elf.iter_sections()
            },
        )


def imported_symbols(path: Path) -> list[str]:
    with opened(path) as elf:
        symbols = (s for table in elf.iter_sections("SHT_DYNSYM") for s in table.iter_symbols())
        return [s.name for s in symbols if s.name and s["st_shndx"] == "SHN_UNDEF"]
