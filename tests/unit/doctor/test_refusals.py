import pytest

from support.commands import assert_refused, mxforge


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"text", "not a shared library"),
        (b"", "The file is empty"),
        (b"PK\3\4", "zip archive"),
        (b"\x7fELF\2\1", "cut off or damaged"),
        (b"MZ" + bytes(100), "cut off or damaged"),
    ],
)
def test_what_is_no_library_is_refused(tmp_path, content, message):
    (tmp_path / "libmxnet.so").write_bytes(content)
    assert_refused(mxforge("doctor", tmp_path, check=False), tmp_path / "libmxnet.so", message)


@pytest.mark.parametrize(("name", "message"), [("", "found no libmxnet"), ("x", "No such file")])
def test_a_place_without_a_library_is_refused(tmp_path, name, message):
    assert_refused(mxforge("doctor", tmp_path / name, check=False), tmp_path / name, message)
