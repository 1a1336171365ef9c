"""The graph for win-64 on Linux, with no Wine."""

import shutil

from mxforge.binary.pe import read_dll
from support.commands import assert_refused, scons
from support.windows import shared_windows_environment


def build(tmp_path, *words, prefix=None, **options):
    prefix = prefix or shared_windows_environment("libopenblas", "vcomp14")
    settings = (f"prefix={prefix}", f"build_dir={tmp_path / 'a build'}")
    return scons("variant=cpu,prebuilt,win64", *settings, *words, **options)


def test_op_h_needs_neither_wine_nor_a_compiler_but_the_examples_need_mingw(tmp_path):
    assert "without loading it" in build(tmp_path, "op.h").stdout
    assert "FullyConnected(" in (tmp_path / "a build/generated/mxnet-cpp/op.h").read_text()
    imports = read_dll(tmp_path / "a build/bin/libmxnet.dll").imports
    assert set(imports) == {"openblas.dll", "KERNEL32.dll", "USER32.dll", "VCOMP140.DLL"}
    result = build(tmp_path, "examples", env={"CXX": "g++"}, check=False)
    assert_refused(result, "'g++' (CXX)", "not for Windows", "gxx_win-64")


def test_a_prefix_for_linux_is_refused(tmp_path):
    assert_refused(build(tmp_path, prefix=tmp_path, check=False), "--platform win-64")


def test_a_blas_without_the_functions_is_refused(tmp_path):
    real = shared_windows_environment("libopenblas", "vcomp14") / "Library/bin/vcomp140.dll"
    (tmp_path / "Library/bin").mkdir(parents=True)
    for name in ("openblas.dll", "vcomp140.dll"):
        shutil.copy(real, tmp_path / "Library/bin" / name)
    result = build(tmp_path, "libmxnet", prefix=tmp_path, check=False)
    assert_refused(result, "openblas.dll lacks the function cblas_")
