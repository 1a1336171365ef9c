import pytest

from mxforge.opgen import dump_registry
from support.commands import assert_refused, mxforge
from support.registries import registry_of

OLD = "// the old header\n"


@pytest.fixture
def header(tmp_path):
    path = tmp_path / "my headers/op.h"
    path.parent.mkdir()
    path.write_text(OLD)
    return path


@pytest.fixture
def saved(tmp_path):
    path = tmp_path / "registry.json"
    path.write_text(dump_registry(registry_of()))
    return path


def assert_kept(header, arguments, *fragments):
    assert_refused(mxforge("op-header", *arguments, "-o", header, check=False), *fragments)
    assert header.read_text() == OLD
    assert list(header.parent.iterdir()) == [header]


def test_an_unchanged_header_keeps_its_timestamp(saved, header):
    assert "Wrote" in mxforge("op-header", saved, "-o", header).stdout
    written = header.stat().st_mtime_ns
    assert "up to date" in mxforge("op-header", saved, "-o", header).stdout
    assert header.stat().st_mtime_ns == written


def test_a_registry_is_known_by_its_content(saved, header):
    renamed = saved.with_name("operators")
    renamed.write_text("\n" + saved.read_text(), encoding="utf-16", newline="\r\n")
    mxforge("op-header", renamed, "-o", header)
    assert "inline Symbol Example(" in header.read_text()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "The file is empty"),
        (b"\x00\x01 noise", "neither a shared library nor a saved registry"),
        (b"PK\x03\x04", "such as a wheel"),
        (b"!<arch>\n", "static or import library"),
        (b"\x7fELF\x01\x01" + bytes(100), "32-bit"),
        (b"MZ" + bytes(100), "is a Windows library"),
        (b'{"format": ', "not valid JSON at line 1"),
    ],
    ids=lambda value: ascii(value[:12]),
)
def test_a_file_that_is_no_library_is_refused(tmp_path, header, content, message):
    source = tmp_path / "libmxnet.so"
    source.write_bytes(content)
    assert_kept(header, [source], source, message)


def test_a_missing_file_and_a_folder_are_refused(tmp_path, header):
    assert_kept(header, [tmp_path / "absent.so"], "absent.so", "No such file")
    assert_kept(header, [tmp_path], "is a folder")
    assert_kept(header, [tmp_path, "--library-dir", "nowhere"], "nowhere is not a folder")


def test_an_unknown_type_stops_every_output(saved, header):
    saved.write_text(dump_registry(registry_of(size="quaternion, required")))
    arguments = [saved, "--save-registry", header.with_name("copy.json")]
    assert_kept(header, arguments, saved, "'size' of the operator 'Example'", "'quaternion'")


def test_an_output_that_cannot_be_written_stops_the_others(saved, header):
    assert_kept(header, [saved, "--ndarray-header", saved / "op_nd.h"], "cannot write")


def test_outputs_must_be_distinct_files(saved, header):
    assert_kept(header, [saved, "--ndarray-header", header], "also another output")
    assert_kept(header, [saved, "--save-registry", saved], "also the input")
    assert_kept(header, [saved, "--ndarray-header", header.parent], "is a folder")
    assert_refused(mxforge("op-header", saved, check=False), "nothing to write")
