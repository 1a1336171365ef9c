"""im2rec.py among bad pictures and wrong arguments."""

import sys

import cv2
import mxnet as mx
import numpy as np
import pytest
from mxnet.tools import im2rec, run_im2rec

pytestmark = pytest.mark.filterwarnings("ignore:.*found in sys.modules")


@pytest.fixture
def pack(tmp_path, monkeypatch):
    """Return a function that runs the command, beside a list of three good and three bad files."""
    monkeypatch.chdir(tmp_path)
    for number in (0, 2, 5):
        cv2.imwrite(f"{number}.jpg", np.full((8, 8, 3), number, "uint8"))
    (tmp_path / "1.jpg").touch()
    (tmp_path / "3.jpg").write_text("Not found")
    (tmp_path / "set.lst").write_text("".join(f"{n}\t{n}\t{n}.jpg\n" for n in range(6)))
    (tmp_path / "empty").mkdir()

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["im2rec.py", *arguments])
        run_im2rec()

    return run


@pytest.mark.parametrize("options", [[], ["--num-thread", "3"], ["--pass-through"]])
def check_bad_pictures_are_named_and_skipped(options, pack, capsys):
    pack(*options, "set", ".")
    samples = mx.gluon.data.vision.ImageRecordDataset("set.rec")
    assert [(x.max().asscalar(), label) for x, label in samples] == [(0, 0), (2, 2), (5, 5)]
    printed = capsys.readouterr().out
    assert all(words in printed for words in ("1.jpg", "3.jpg", "4.jpg", "Packed 3 and skipped 3"))


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("set empty", "no readable picture"),
        ("--num-thread 2 set empty", "no readable picture"),
        ("set absent", "no folder"),
        ("absent .", "no list"),
        ("--list set empty", "--recursive"),
    ],
)
def check_a_run_that_finds_nothing_fails_and_changes_nothing(arguments, words, pack, tmp_path):
    def files():
        return {path: path.read_bytes() for path in tmp_path.iterdir() if path.is_file()}

    pack("set", ".")
    before = files()
    with pytest.raises(SystemExit, match=words):
        pack(*arguments.split())
    assert files() == before


def check_the_functions_of_apaches_script_can_be_imported(pack):
    assert next(im2rec.read_list("set.lst")) == [0, "0.jpg", 0]
