"""Image files for tests."""

import random
import struct
import zlib

from support.commands import run
from support.environments import shared_environment


def write_pictures(folder, width=48, height=32):
    """Write one picture of seeded noise as PNG, JPEG and BMP."""
    rows = [random.Random(row).randbytes(3 * width) for row in range(height)]
    chunks = (
        b"IHDR" + struct.pack(">2I5B", width, height, 8, 2, 0, 0, 0),
        b"IDAT" + zlib.compress(b"".join(b"\0" + row for row in rows)),
        b"IEND",
    )
    framed = ((len(c) - 4).to_bytes(4) + c + zlib.crc32(c).to_bytes(4) for c in chunks)
    (folder / "picture.png").write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(framed))
    tools = shared_environment("libjpeg-turbo") / "bin"
    (folder / "source.ppm").write_bytes(b"P6 %d %d 255\n" % (width, height) + b"".join(rows))
    run(tools / "cjpeg", "-outfile", "picture.jpg", "source.ppm", cwd=folder)
    run(tools / "djpeg", "-bmp", "-outfile", "picture.bmp", "picture.jpg", cwd=folder)
