"""The GPU architectures in a library, from the headers of the fat binaries that nvcc embeds.

A fat binary is a header followed by images, each with a header of its own. Stepping from header to
header reads a few pages of a section that may be half a gigabyte.
"""

import mmap
import struct
from collections.abc import Iterator, Mapping
from pathlib import Path

_SECTIONS = (".nv_fatbin", ".nv_fatb")  # PE cuts names to eight letters.
_MAGIC = (0xBA55ED50).to_bytes(4, "little")
_HEADER = struct.Struct("<6xHQ")  # header size, size of the images
_IMAGE = struct.Struct("<H2xIQ12xI")  # kind, header size, payload size, architecture
_PREFIXES = {2: "sm", 1: "compute"}  # machine code, PTX


def gpu_architectures(library: Path, sections: Mapping[str, range]) -> list[str] | None:
    """Return names such as sm_86 for machine code, then such as compute_86 for PTX.

    Return None if there is GPU code with no readable header, as when it is packed with LZMA.
    """
    extents = [sections[name] for name in _SECTIONS if name in sections]
    with library.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        if hasattr(mmap, "MADV_RANDOM"):
            data.madvise(mmap.MADV_RANDOM)  # Reading ahead would fetch the whole section.
        found = {image for extent in extents for image in _images(data, extent)}
    names = [f"{_PREFIXES[kind]}_{sm}" for kind, sm in sorted(found, key=lambda i: (-i[0], i[1]))]
    return None if extents and not names else names


def _images(data: mmap.mmap, extent: range) -> Iterator[tuple[int, int]]:
    position, stop = extent.start, min(extent.stop, len(data))
    while position < stop and (start := data.find(_MAGIC, position, stop - _HEADER.size)) >= 0:
        header_size, size = _HEADER.unpack_from(data, start)
        image = start + max(header_size, _HEADER.size)
        position = min(image + size, stop)
        while image + _IMAGE.size <= position:
            kind, header_size, size, architecture = _IMAGE.unpack_from(data, image)
            if header_size < _IMAGE.size:
                break
            if kind in _PREFIXES:
                yield kind, architecture
            image += header_size + size
