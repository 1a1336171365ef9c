import pytest

from mxforge.support.errors import MxforgeError
from mxforge.support.files import replacing, replacing_folder, write_if_changed


def test_an_identical_file_is_left_alone(tmp_path):
    path = tmp_path / "new/file"
    assert write_if_changed(path, "text")
    inode = path.stat().st_ino
    assert not write_if_changed(path, b"text")
    assert path.stat().st_ino == inode


def test_an_interrupted_write_keeps_the_old_file(tmp_path):
    path = tmp_path / "file"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), replacing(path) as scratch:
        scratch.write_text("half")
        raise KeyboardInterrupt
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_a_folder_is_replaced_whole_or_not_at_all(tmp_path):
    folder = tmp_path / "folder"
    with replacing_folder(folder) as scratch:
        (scratch / "first").touch()
    with pytest.raises(MxforgeError, match="cannot write"), replacing_folder(folder) as scratch:
        (scratch / "no/such").touch()
    assert list(tmp_path.rglob("*")) == [folder, folder / "first"]
    with replacing_folder(folder) as scratch:
        (scratch / "second").touch()
    assert list(tmp_path.rglob("*")) == [folder, folder / "second"]
