import sys

import pytest

from mxforge.opgen import dump_registry, render_ndarray_header, render_symbol_header
from mxforge.support.paths import project_root
from support.commands import assert_refused, mxforge, run
from support.cpp import check_syntax, makers_registry
from support.environments import shared_environment
from support.makers import makers_package
from support.mock_library import build_library

OLD = "// the old header\n"


@pytest.fixture
def header(tmp_path):
    path = tmp_path / "my headers/op.h"
    path.parent.mkdir()
    path.write_text(OLD)
    return path


@pytest.fixture
def saved(tmp_path, registry_of):
    path = tmp_path / "registry.json"
    path.write_text(dump_registry(registry_of()))
    return path


def with_no_environment(*arguments):
    return run("env", "-i", sys.executable, project_root() / "bin/mxforge", "op-header", *arguments)


def assert_kept(header, arguments, *fragments):
    assert_refused(mxforge("op-header", *arguments, "-o", header, check=False), *fragments)
    assert header.read_text() == OLD
    assert list(header.parent.iterdir()) == [header]


def test_a_saved_registry_gives_the_same_bytes_as_the_library(tmp_path):
    def generate(source, folder):
        files = [folder / name for name in ("op.h", "op_nd.h", "registry.json")]
        options = zip(("-o", "--ndarray-header", "--save-registry"), files, strict=True)
        with_no_environment(source, *(word for pair in options for word in pair))
        return [file.read_bytes() for file in files]

    live = generate(makers_package() / "libmxnet.so", tmp_path / "live")
    assert generate(tmp_path / "live/registry.json", tmp_path / "saved") == live
    renderers = (render_symbol_header, render_ndarray_header, dump_registry)
    assert live == [render(makers_registry()).encode() for render in renderers]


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
        (b"\x7fELF\x01\x01" + bytes(100), "not a 64-bit"),
        (b"MZ" + bytes(100), "is a Windows library"),
        (b'{"format": ', "not valid JSON at line 1"),
    ],
)
def test_a_file_that_is_no_library_is_refused(tmp_path, header, content, message):
    source = tmp_path / "libmxnet.so"
    source.write_bytes(content)
    assert_kept(header, [source], source, message)


def test_a_missing_file_and_a_folder_are_refused(tmp_path, header):
    assert_kept(header, [tmp_path / "absent.so"], "absent.so", "No such file")
    assert_kept(header, [tmp_path], "is a folder")
    assert_kept(header, [tmp_path, "--library-dir", "nowhere"], "nowhere is not a folder")


def test_a_cut_off_library_is_refused(tmp_path, header):
    with (makers_package() / "libmxnet.so").open("rb") as whole:
        (tmp_path / "libmxnet.so").write_bytes(whole.read(1_000_000))
    assert_kept(header, [tmp_path / "libmxnet.so"], "cut off")


def test_a_library_that_does_not_load_gives_the_loaders_reason(tmp_path, header):
    dependency = build_library(tmp_path / "away/libneeded.so.1", "int marker;")
    library = build_library(tmp_path / "libmxnet.so", needs=[dependency])
    assert_kept(header, [library], "libneeded.so.1: cannot open shared object file")
    arguments = [library, "--library-dir", dependency.parent]
    assert_kept(header, arguments, "no function MXSymbolListAtomicSymbolCreators")


def test_an_unknown_type_stops_every_output(saved, header, registry_of):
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


@pytest.mark.slow
def test_the_cuda_library_is_read_without_a_driver(tmp_path):
    cuda = shared_environment("cudatoolkit=11.8", "cudnn=8", "nccl=2")
    with_no_environment(
        *(makers_package("1.9.1-cuda") / "libmxnet.so", "--library-dir", cuda / "lib"),
        *("-o", tmp_path / "mxnet-cpp/op.h", "--ndarray-header", tmp_path / "mxnet-cpp/op_nd.h"),
    )
    assert "inline Symbol CuDNNBatchNorm(" in (tmp_path / "mxnet-cpp/op.h").read_text()
    check_syntax('#include "mxnet-cpp/op_nd.h"', tmp_path)
