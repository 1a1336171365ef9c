"""The GPU architectures in a library, from the headers of the fat binaries that nvcc embeds.

A fat binary is a header followed by images, each with a header of its own. Stepping from header to
header reads a few pages of a section that may be half a gigabyte.
"""

import lzma
import struct
from collections.abc import Iterator, Mapping
from contextlib import suppress
from io import SEEK_CUR, BufferedIOBase, BytesIO
from pathlib import Path

_SECTIONS = (".nv_fatbin", ".nv_fatb")  # PE cuts names to eight letters.
_MAGIC = 0xBA55ED50
_START = struct.Struct("<I2xH")  # magic, header size
_SIZE = struct.Struct("<Q")  # of the images
_IMAGE = struct.Struct("<H2xIQ12xI")  # kind, header size, payload size, architecture
_PREFIXES = {2: "sm", 1: "compute"}  # machine code, PTX
# Apache's CUDA wheels for Windows pack the whole section, and unpack it as the DLL loads.
_PACKED = struct.Struct("<8xI4x5s")  # unpacked size, LZMA's properties


def gpu_architectures(library: Path, sections: Mapping[str, range]) -> list[str] | None:
    """Return names such as sm_86 for machine code, then such as compute_86 for PTX.

    Return None if there is GPU code that cannot be read to its end.
    """
    extent = next((sections[name] for name in _SECTIONS if name in sections), range(0))
    with library.open("rb") as file:
        for reader in (_plain_images, _packed_images):
            file.seek(extent.start)
            with suppress(ValueError, EOFError, OSError, struct.error, lzma.LZMAError):
                found = sorted(set(reader(file, extent.stop)), key=lambda i: (-i[0], i[1]))
                return [f"{_PREFIXES[kind]}_{sm}" for kind, sm in found if kind in _PREFIXES]
    return None


def _plain_images(stream: BufferedIOBase, stop: int) -> Iterator[tuple[int, int]]:
    while stream.tell() + _START.size <= stop:
        magic, header_size = _START.unpack(stream.read(_START.size))
        if magic == 0:  # Padding.
            continue
        (size,) = _SIZE.unpack(stream.read(_SIZE.size))
        end = stream.seek(max(header_size - _START.size - _SIZE.size, 0), SEEK_CUR) + size
        if magic != _MAGIC or end > stop:
            raise ValueError
        while stream.tell() < end:
            kind, header_size, size, architecture = _IMAGE.unpack(stream.read(_IMAGE.size))
            if header_size < _IMAGE.size or stream.tell() + size > end:
                raise ValueError
            yield kind, architecture
            stream.seek(header_size - _IMAGE.size + size, SEEK_CUR)


def _packed_images(stream: BufferedIOBase, stop: int) -> Iterator[tuple[int, int]]:
    size, properties = _PACKED.unpack(stream.read(_PACKED.size))
    packed = BytesIO(properties + _SIZE.pack(size) + stream.read(max(stop - stream.tell(), 0)))
    return _plain_images(lzma.LZMAFile(packed, format=lzma.FORMAT_ALONE), size)
