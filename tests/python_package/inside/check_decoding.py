"""The operators that decode pictures, with Pillow as the oracle."""

import ctypes
import io
import random
import struct

import mxnet as mx
import numpy as np
import pytest
from PIL import Image, ImageOps

WIDTH, HEIGHT = 48, 32
NOISE = np.random.default_rng(1).integers(0, 256, (HEIGHT, WIDTH, 3), dtype=np.uint8)
ORIENTATION = 0x112
TRIALS = 100


def encoded(kind, mode="RGB", **options):
    file = io.BytesIO()
    Image.fromarray(NOISE).convert(mode).save(file, kind, **options)
    return file.getvalue()


DECODED = {
    "jpeg": encoded("JPEG"),
    "progressive": encoded("JPEG", progressive=True),
    "restarts": encoded("JPEG", restart_marker_blocks=1),
    "thumbnail": encoded("JPEG", exif=b"Exif\0\0" + encoded("JPEG", "L")),
    "png": encoded("PNG"),
    "palette": encoded("PNG", "P"),
    "bmp": encoded("BMP"),
    "tiff": encoded("TIFF"),
    "lzw": encoded("TIFF", compression="tiff_lzw"),
}
# Apache's OpenCV lacks the decoders of most of these, and that of a build from source has them.
MEASURED = {
    **DECODED,
    "big-endian tiff": encoded("TIFF", "I;16B"),
    "lossy webp": encoded("WEBP"),
    "lossless webp": encoded("WEBP", lossless=True),
    "extended webp": encoded("WEBP", xmp=b"<x/>"),
    "ppm": encoded("PPM").replace(b"P6\n", b"P6\n# 1 by 1\n", 1),
}


def decode(data, **options):
    array = mx.nd.array(np.frombuffer(data, np.uint8), dtype="uint8")
    return mx.nd._internal._cvimdecode(array, **options).asnumpy()


def by_pillow(data, upright=False):
    picture = Image.open(io.BytesIO(data))
    return np.asarray((ImageOps.exif_transpose(picture) if upright else picture).convert("RGB"))


def assert_close(ours, pillows):
    assert ours.shape == pillows.shape
    assert np.abs(ours.astype(int) - pillows).mean() < 2


@pytest.mark.parametrize("kind", DECODED)
def check_pictures_decode_from_memory_and_from_files(kind, tmp_path):
    (tmp_path / "é a").write_bytes(DECODED[kind] + b"\xff\xda as phones append a video")
    expected = by_pillow(DECODED[kind])
    assert_close(decode(DECODED[kind]), expected)
    assert_close(decode(DECODED[kind], to_rgb=False), expected[..., ::-1])
    assert_close(mx.image.imread(str(tmp_path / "é a")).asnumpy(), expected)
    assert decode(DECODED[kind], flag=0).shape == (HEIGHT, WIDTH, 1)


@pytest.mark.parametrize("kind", MEASURED)
def check_the_limit_on_pixels_holds_for_each_format(kind, monkeypatch, tmp_path):
    (tmp_path / "upload").write_bytes(MEASURED[kind])
    monkeypatch.setenv("MXNET_MAX_IMAGE_PIXELS", str(WIDTH * HEIGHT - 1))
    with pytest.raises(mx.MXNetError, match=r"48 by 32 pixels.*MXNET_MAX_IMAGE_PIXELS"):
        decode(MEASURED[kind])
    with pytest.raises(mx.MXNetError, match="upload: it has 48 by 32 pixels"):
        mx.image.imread(str(tmp_path / "upload"))
    for limit in (WIDTH * HEIGHT, 0) if kind in DECODED else ():
        monkeypatch.setenv("MXNET_MAX_IMAGE_PIXELS", str(limit))
        assert decode(MEASURED[kind]).shape == NOISE.shape


def claiming(data, old, new):
    assert old in data
    return data.replace(old, new, 1)


def check_small_files_cannot_claim_huge_pictures():
    png = claiming(DECODED["png"], struct.pack(">2I", 48, 32), struct.pack(">2I", 12000, 12000))
    bmp = claiming(DECODED["bmp"], struct.pack("<2i", 48, 32), struct.pack("<2i", 12000, -12000))
    for data in (png, bmp):
        with pytest.raises(mx.MXNetError, match=r"12000 by 12000 pixels.*134217728"):
            decode(data)
    jpeg = claiming(DECODED["jpeg"], struct.pack(">2H", 32, 48), struct.pack(">2H", 9000, 9000))
    with pytest.raises(mx.MXNetError, match="too little data"):
        decode(jpeg)


def check_the_smallest_honest_jpeg_decodes():
    file = io.BytesIO()
    Image.new("L", (2000, 2000), 128).save(file, "JPEG", progressive=True, optimize=True)
    assert (decode(file.getvalue(), flag=0) == 128).all()


def check_bad_settings_and_inputs_are_named(monkeypatch):
    with pytest.raises(mx.MXNetError, match="not a JPEG, PNG"):
        decode(b"<html>Not found</html>")
    with pytest.raises(mx.MXNetError, match="no parameter 'flags'"):
        decode(DECODED["png"], upright=True, flags=0)
    with pytest.raises(mx.MXNetError, match="not True"):
        decode(DECODED["png"], upright=True, flag=True)
    with pytest.raises(mx.MXNetError, match="uint8"):
        mx.nd._internal._cvimdecode(mx.nd.ones(9))
    monkeypatch.setenv("MXNET_MAX_IMAGE_PIXELS", "1e9")
    with pytest.raises(mx.MXNetError, match="MXNET_MAX_IMAGE_PIXELS is '1e9'"):
        decode(DECODED["png"])


@pytest.mark.parametrize("kind", DECODED)
def check_a_cut_off_file_is_refused(kind):
    data = DECODED[kind]
    # The rest of a compressed TIFF's directory can be spared.
    for size in range(1, len(data) - 150 * (kind == "lzw"), 37):
        with pytest.raises(mx.MXNetError, match="cannot decode the image"):
            decode(data[:size])


@pytest.mark.parametrize("kind", DECODED)
def check_a_damaged_file_never_shows_what_memory_held(kind, monkeypatch):
    """The same file must give the same answer, whatever was decoded and freed before it."""
    monkeypatch.setenv("MXNET_MAX_IMAGE_PIXELS", "100000")
    fill_new_memory = -6  # M_PERTURB

    def answer(data, filler):
        mx.nd.full(NOISE.shape, filler, dtype="uint8").wait_to_read()
        mx.nd.waitall()
        ctypes.CDLL(None).mallopt(fill_new_memory, filler)
        try:
            return decode(data).tobytes()
        except mx.MXNetError:
            return None
        finally:
            ctypes.CDLL(None).mallopt(fill_new_memory, 0)

    generator = random.Random(kind)
    for _ in range(TRIALS):
        data = bytearray(DECODED[kind])
        # Headers are at either end.
        place = generator.choice([range(200), range(-200, 0), range(len(data))])
        data[generator.choice(place)] = generator.choice([0, 1, 255, generator.randrange(256)])
        assert answer(data, 1) == answer(data, 2)


def oriented(orientation, **options):
    exif = Image.Exif()
    exif[ORIENTATION] = orientation
    return encoded("JPEG", exif=exif, **options)


@pytest.mark.parametrize("orientation", range(1, 9))
def check_upright_obeys_exif_once(orientation, tmp_path):
    jfif = oriented(orientation)
    from_a_camera = jfif[:2] + jfif[jfif.index(b"\xff\xe1") :]
    progressive = oriented(orientation, progressive=True)
    for data in (jfif, from_a_camera, progressive):
        expected = by_pillow(data, upright=True)
        (tmp_path / "photo").write_bytes(data)
        read = mx.nd._internal._cvimread(filename=str(tmp_path / "photo"), upright=True)
        assert_close(read.asnumpy(), expected)
        assert_close(decode(data, upright=True), expected)
        assert decode(data, upright=True, flag=0).shape == (*expected.shape[:2], 1)
        # As in Apache's library.
        assert_close(decode(data), by_pillow(data, upright=data is not jfif))
    assert decode(jfif, flag=0).shape == (HEIGHT, WIDTH, 1)
