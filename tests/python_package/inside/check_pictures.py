"""The ways to the decoder that check_decoding.py leaves: NumPy mode, datasets and iterators."""

import io
import struct

import mxnet as mx
import numpy as np
import pytest
from mxnet.gluon.data.vision import ImageFolderDataset, ImageRecordDataset
from PIL import ExifTags, Image, ImageOps

PIXELS = np.kron(np.arange(6).reshape(2, 3) * 50, np.ones((8, 8))).astype("uint8")


def jpeg(orientation=1):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    Image.fromarray(PIXELS).save(file := io.BytesIO(), "JPEG", exif=exif, quality=100)
    return file.getvalue()


def turned(data):
    return np.asarray(ImageOps.exif_transpose(Image.open(io.BytesIO(data))))


def assert_shows(picture, wanted):
    np.testing.assert_allclose(picture.asnumpy()[..., 0].astype(int), wanted, atol=2)


@pytest.fixture(params=["imdecode", "imread"])
def decode(request, tmp_path):
    def through_a_file(data, **options):
        (tmp_path / "upload").write_bytes(data)
        return mx.image.imread(tmp_path / "upload", **options)

    with mx.util.np_shape(), mx.util.np_array():
        yield through_a_file if request.param == "imread" else mx.image.imdecode


def check_a_refused_file_raises_and_never_shows_an_earlier_one(decode):
    good = jpeg()
    first_count = good.index(b"\xff\xc4") + 5
    broken_table = good[:first_count] + b"\x64" + good[first_count + 1 :]
    assert_shows(decode(good), PIXELS)
    with pytest.raises(mx.MXNetError, match="Decoding failed"):
        decode(broken_table).asnumpy()


def check_pixels_have_a_limit(decode, monkeypatch):
    good = jpeg()
    size = good.index(b"\xff\xc0") + 5
    with pytest.raises(mx.MXNetError, match="cannot decode"):
        decode(good[:size] + struct.pack(">HH", 15000, 15000) + good[size + 4 :])
    monkeypatch.setenv("MXNET_MAX_IMAGE_PIXELS", str(PIXELS.size - 1))
    with pytest.raises(mx.MXNetError, match="MXNET_MAX_IMAGE_PIXELS"):
        decode(good)


def check_the_orientation_is_obeyed_only_on_request(decode):
    for data in map(jpeg, range(1, 9)):
        assert_shows(decode(data), PIXELS)
        assert_shows(decode(data, upright=False), PIXELS)
        assert_shows(decode(data, upright=True), turned(data))
        assert_shows(decode(data, flag=0, upright=True), turned(data))


@pytest.mark.parametrize("upright", [False, True])
def check_datasets_and_iterators_pass_the_request_on(upright, tmp_path):
    data = jpeg(6)
    wanted = turned(data) if upright else PIXELS
    (tmp_path / "folder/class").mkdir(parents=True)
    (tmp_path / "folder/class/a.jpg").write_bytes(data)
    writer = mx.recordio.MXIndexedRecordIO(tmp_path / "set.idx", tmp_path / "set.rec", "w")
    writer.write_idx(0, mx.recordio.pack((0, 0, 0, 0), data))
    writer.close()
    assert_shows(ImageFolderDataset(tmp_path / "folder", upright=upright)[0][0], wanted)
    assert_shows(ImageRecordDataset(tmp_path / "set.rec", upright=upright)[0][0], wanted)
    options = {"path_imgrec": tmp_path / "set.rec", "aug_list": [], "upright": upright}
    batch = next(mx.image.ImageIter(1, (3, *wanted.shape), **options))
    assert_shows(batch.data[0][0].transpose((1, 2, 0)), wanted)
