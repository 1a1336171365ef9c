"""Record files that threads and processes share."""

import copy
import io
import pickle
from concurrent.futures import ThreadPoolExecutor

import mxnet as mx
import numpy as np
import pytest
from matplotlib.image import imsave
from mxnet.gluon import data

COUNT = 2000


def record(number):
    return np.full(300 + number % 400, number, "int32").tobytes()


def number_in(raw):
    number = int(np.frombuffer(raw, "int32")[0])
    assert raw == record(number)
    return number


def in_threads(function, items):
    with ThreadPoolExecutor(4) as pool:
        return list(pool.map(function, items))


def indexed(stem, mode):
    return mx.recordio.MXIndexedRecordIO(f"{stem}.idx", f"{stem}.rec", mode)


@pytest.fixture
def stem(tmp_path):
    writer = indexed(tmp_path / "numbers", "w")
    in_threads(lambda number: writer.write_idx(number, record(number)), range(COUNT))
    writer.close()
    return tmp_path / "numbers"


@pytest.mark.parametrize("thread_pool", [True, False])
def check_a_loader_while_the_program_reads_too(thread_pool, stem):
    numbers = data.RecordFileDataset(f"{stem}.rec").transform(number_in)
    seen = []
    for batch in data.DataLoader(numbers, 10, num_workers=4, thread_pool=thread_pool):
        seen += batch.asnumpy().tolist()
        assert numbers[len(seen) - 1] == seen[-1]
    assert seen == indexed(stem, "r").keys


def check_reading_by_key(stem):
    assert in_threads(indexed(stem, "r").read_idx, range(COUNT)) == list(map(record, range(COUNT)))


def check_reading_in_sequence_gives_each_record_once(stem):
    reader = mx.recordio.MXRecordIO(f"{stem}.rec", "r")
    numbers = in_threads(lambda _: number_in(reader.read()), range(COUNT))
    assert sorted(numbers) == list(range(COUNT))


def check_a_reader_can_still_be_copied(stem):
    reader = indexed(stem, "r")
    for other in (pickle.loads(pickle.dumps(reader)), reader, copy.deepcopy(reader), reader):
        assert other.read_idx(7) == record(7)


COPIES = [copy.copy, copy.deepcopy, lambda file: pickle.loads(pickle.dumps(file))]


@pytest.mark.parametrize("duplicate", COPIES)
def check_copying_a_reader_leaves_its_position(duplicate, tmp_path):
    writer = mx.recordio.MXRecordIO(tmp_path / "two.rec", "w")
    writer.write(b"one")
    writer.write(b"two")
    writer.close()
    reader = mx.recordio.MXRecordIO(tmp_path / "two.rec", "r")
    assert [reader.read(), duplicate(reader).read(), reader.read()] == [b"one", b"one", b"two"]


@pytest.mark.parametrize("duplicate", COPIES)
def check_copying_a_writer_leaves_its_file(duplicate, tmp_path):
    writer = indexed(tmp_path / "set", "w")
    writer.write_idx(0, b"before")
    other = duplicate(writer)
    with pytest.raises(RuntimeError, match="closed"):
        other.write_idx(2, b"from the copy")
    del other
    writer.write_idx(1, b"after")
    writer.close()
    reader = indexed(tmp_path / "set", "r")
    assert list(map(reader.read_idx, reader.keys)) == [b"before", b"after"]


@pytest.mark.parametrize(
    "label", [2**24 + 1, -(2.0**24) - 1, np.int64(2**24 + 1), [0.5, 2**24 + 1]]
)
def check_a_label_that_a_record_cannot_hold_warns(label):
    with pytest.warns(UserWarning, match="16777217 is stored as -?16777216"):
        mx.recordio.pack((0, label, 0, 0), b"")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("label", [2**24, 2**24 + 2, 0.1, np.inf, np.nan, [1, 0.3], np.eye(2)])
def check_other_labels_do_not_warn(label):
    header, _ = mx.recordio.unpack(mx.recordio.pack((0, label, 0, 0), b""))
    np.testing.assert_array_equal(np.ravel(header.label), np.float32(label).ravel())


def check_pictures_keep_their_labels(tmp_path):
    writer = indexed(tmp_path / "pictures", "w")
    for number in range(1000):
        imsave(picture := io.BytesIO(), np.full((8, 8, 3), number % 256, "uint8"))
        writer.write_idx(number, mx.recordio.pack((0, number, number, 0), picture.getvalue()))
    writer.close()
    pictures = data.vision.ImageRecordDataset(str(tmp_path / "pictures.rec"))
    loader = data.DataLoader(pictures, 5, num_workers=4, thread_pool=True)
    pixels, labels = map(np.concatenate, zip(*loader, strict=True))
    assert labels.tolist() == list(range(1000))
    assert (labels % 256 == pixels.reshape(1000, -1).T).all()
