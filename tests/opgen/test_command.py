import sys

import pytest

from mxforge.opgen import dump_registry, render_ndarray_header, render_symbol_header
from mxforge.support.paths import project_root
from support.apache import apache_package
from support.commands import assert_refused, mxforge, run
from support.cpp import apache_registry, check_syntax
from support.environments import shared_environment
from support.mock_library import build_library


def with_no_environment(*arguments):
    return run("env", "-i", sys.executable, project_root() / "bin/mxforge", "op-header", *arguments)


def assert_nothing_written(folder, arguments, *fragments):
    result = mxforge("op-header", *arguments, "-o", folder / "op.h", check=False)
    assert_refused(result, *fragments)
    assert not (folder / "op.h").exists()


def test_a_saved_registry_gives_the_same_bytes_as_the_library(tmp_path):
    def generate(source, folder):
        files = [folder / name for name in ("op.h", "op_nd.h", "registry.json")]
        options = zip(("-o", "--ndarray-header", "--save-registry"), files, strict=True)
        with_no_environment(source, *(word for pair in options for word in pair))
        return [file.read_bytes() for file in files]

    live = generate(apache_package() / "libmxnet.so", tmp_path / "live")
    assert generate(tmp_path / "live/registry.json", tmp_path / "saved") == live
    renderers = (render_symbol_header, render_ndarray_header, dump_registry)
    assert live == [render(apache_registry()).encode() for render in renderers]


def test_a_cut_off_library_is_refused(tmp_path):
    with (apache_package() / "libmxnet.so").open("rb") as whole:
        (tmp_path / "libmxnet.so").write_bytes(whole.read(1_000_000))
    assert_nothing_written(tmp_path, [tmp_path / "libmxnet.so"], "cut off")


def test_a_library_that_does_not_load_gives_the_loaders_reason(tmp_path):
    dependency = build_library(tmp_path / "away/libneeded.so.1", "int marker;")
    library = build_library(tmp_path / "libmxnet.so", needs=[dependency])
    assert_nothing_written(tmp_path, [library], "libneeded.so.1: cannot open shared object file")
    arguments = [library, "--library-dir", dependency.parent]
    assert_nothing_written(tmp_path, arguments, "no function MXSymbolListAtomicSymbolCreators")


@pytest.mark.slow
def test_the_cuda_library_is_read_without_a_driver(tmp_path):
    cuda = shared_environment("cudatoolkit=11.8", "cudnn=8", "nccl=2")
    with_no_environment(
        *(apache_package("1.9.1-cuda") / "libmxnet.so", "--library-dir", cuda / "lib"),
        *("-o", tmp_path / "mxnet-cpp/op.h", "--ndarray-header", tmp_path / "mxnet-cpp/op_nd.h"),
    )
    assert "inline Symbol CuDNNBatchNorm(" in (tmp_path / "mxnet-cpp/op.h").read_text()
    check_syntax('#include "mxnet-cpp/op_nd.h"', tmp_path)
