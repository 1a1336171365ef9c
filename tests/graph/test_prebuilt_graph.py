"""The graph alone, on Apache's library."""

import pytest

from support.commands import assert_refused, run, scons


def test_op_h_is_built_once_in_a_folder_with_awkward_characters(tmp_path):
    build = tmp_path / "a b$c'd"
    arguments = ["variant=cpu,prebuilt", f"build_dir={build}", "op.h"]
    assert "Generating op.h" in scons(*arguments).stdout
    assert "is up to date" in scons(*arguments).stdout
    needed = run("patchelf", "--print-needed", build / "lib/libmxnet.so").stdout
    assert "libopenblas.so.0" in needed
    assert "gfortran" not in needed


def test_an_example_waits_for_op_h(tmp_path):
    example = tmp_path / "bin/mxnet-example-mlp"
    steps = scons("variant=prebuilt", f"build_dir={tmp_path}", "--dry-run", example).stdout
    assert steps.index("Generating op.h") < steps.index("Compiling the example mlp.cpp")


def test_a_library_that_does_not_load_stops_the_build_and_keeps_op_h(tmp_path):
    arguments = ["variant=prebuilt", f"build_dir={tmp_path / 'build'}", "op.h"]
    scons(*arguments)
    header = tmp_path / "build/generated/mxnet-cpp/op.h"
    before = header.read_bytes()
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib/libopenblas.so.0").write_text("not a library")
    assert_refused(scons(*arguments, f"prefix={tmp_path}", check=False), "libopenblas.so.0")
    assert header.read_bytes() == before


@pytest.mark.parametrize(
    ("argument", "message"),
    [
        ("blass=mkl", "Did you mean 'blas'"),
        ("instal", "Did you mean 'install'"),
        ("debug=yes", "debug=true (on the command line) cannot be honoured"),
        ("blas=mkl", "needs conda-forge's package mkl"),
    ],
)
def test_bad_arguments(tmp_path, argument, message):
    result = scons("variant=prebuilt", f"build_dir={tmp_path}", argument, check=False)
    assert_refused(result, message)
