import re
import shutil
import sys
from types import SimpleNamespace

import pytest

from mxforge.config import Choice, resolve
from mxforge.config.settings import resolve_settings
from mxforge.origin.source.preflight import preflight
from mxforge.support.errors import MxforgeError
from standin import build, compiled, shared_tree
from support.commands import assert_refused


@pytest.fixture
def tree(tmp_path):
    return shutil.copytree(shared_tree(), tmp_path / "tree", symlinks=True)


@pytest.fixture
def refusal(tmp_path):
    def refusal(source, environment=(), relocatable=False, build_dir="build", **values):
        values = {"use_opencv": "false", **values}
        config = resolve(Choice(key, value, "in a test") for key, value in values.items())
        arguments = {"source": str(source), "prefix": sys.prefix, "build_dir": build_dir}
        settings = resolve_settings(config, arguments, {}, tmp_path, relocatable)
        with pytest.raises(MxforgeError) as caught:
            preflight(config, settings, dict(environment))
        return str(caught.value)

    return refusal


def test_one_run_reports_everything_and_compiles_nothing(tree, tmp_path):
    for submodule in ("3rdparty/tvm", "3rdparty/dlpack"):
        shutil.rmtree(tree / submodule)
        (tree / submodule).mkdir()
    shutil.rmtree(tree / "cpp-package/example")
    header = tree / "include/mxnet/base.h"
    header.write_text(header.read_text().replace("MXNET_MAJOR 1", "MXNET_MAJOR 2"))
    (tree / "include/mshadow").unlink()
    (tree / "include/mshadow").write_text("../3rdparty/mshadow/mshadow")
    (tree / "include/stray").symlink_to("nowhere")

    words = ["variant=cuda11", "cuda_home=nowhere", "use_opencv=true", "cpp_package=upstream"]
    result = build(tree, tmp_path / "build", *words, f"prefix={tmp_path}", check=False)

    assert_refused(
        result,
        "9 problems",
        "nowhere (cuda_home=) does not run",
        "OpenBLAS is missing: no openblas_config.h, cblas.h, libopenblas.so",
        "OpenCV is missing",
        "cuDNN is missing",
        "NCCL is missing",
        f"{tree} (source=) is MXNet 2.9.1",
        "submodules 3rdparty/dlpack, 3rdparty/tvm, as GitHub's tag archives do",
        "has no cpp-package/example/*.cpp",
        "has broken links: include/mshadow, include/stray.",
    )
    assert not compiled(result)


def test_a_folder_that_is_not_mxnet(refusal):
    assert "is not an MXNet source tree" in refusal(shared_tree() / "src")


def test_onednn_needs_its_submodule(tree, refusal):
    shutil.rmtree(tree / "3rdparty/mkldnn")
    assert "submodules 3rdparty/mkldnn," in refusal(tree, use_onednn="true")


def test_a_build_folder_inside_the_tree_is_refused_before_it_exists(tree):
    assert_refused(build(tree, tree / "build", check=False), f"{tree / 'build'}", "inside")
    assert not (tree / "build").exists()


def test_too_little_disk(refusal, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=0))
    assert "has 0 bytes free, and this build needs about 140 MiB" in refusal(shared_tree())


@pytest.mark.parametrize(
    ("environment", "message"),
    [
        ({"CXX": "no-such-c++"}, "'no-such-c++' (CXX) does not run"),
        ({"CXXFLAGS": "-fno-such-flag"}, "unrecognized command-line option '-fno-such-flag'"),
        ({"CXXFLAGS": "-march=native"}, "would tie the packages to this machine's processor"),
    ],
)
def test_an_unfit_compiler_or_flag(refusal, environment, message):
    assert message in refusal(shared_tree(), environment, relocatable=True)


@pytest.mark.parametrize(
    ("name", "patch"),
    [("python/mxnet/libinfo.py", "0001-find-library"), ("include/dmlc/logging.h", "0003-private")],
)
def test_a_patch_that_will_not_apply_stops_a_package_build_at_once(tree, tmp_path, name, patch):
    (tree / name).write_text("# 1\n")
    result = build(tree, tmp_path / "build", "install", check=False)
    assert_refused(result, patch, f"{name.split('/', 1)[1]} differs near line")
    assert not compiled(result)
    assert "`install` will fail" in build(tree, tmp_path / "build", "-n", "libmxnet").stderr


def test_a_forks_files_that_are_not_compiled_are_named(tree, tmp_path):
    for name in ("src/operator/mine.cpp", "src/io/decoder.c", "src/operator/notes.md"):
        (tree / name).touch()
    (tree / "src/operator/linked").symlink_to(tree / "plugin")
    warnings = build(tree, tmp_path / "build", "-n", "libmxnet").stderr
    assert sorted(re.findall(r"warning: (\S+) in .* is not compiled", warnings)) == [
        "src/io/decoder.c",
        "src/operator/linked",
        "src/operator/mine.cpp",
    ]
