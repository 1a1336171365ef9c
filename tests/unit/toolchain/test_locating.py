"""Finding libraries and the toolkit, in folders that hold only what a case needs."""

import pytest

from mxforge.config import Choice, resolve
from mxforge.config.libraries import LIBRARIES
from mxforge.config.settings import resolve_settings
from mxforge.support.errors import MxforgeError
from mxforge.toolchain import dependencies, nvcc

CUDA = resolve([Choice("device", "cuda11", "in a test")])
CUDNN, MKL, OPENBLAS = (LIBRARIES[name] for name in ("cuDNN", "MKL", "OpenBLAS"))


def install(root, *names, text=""):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
        (root / name).chmod(0o755)
    return root


def install_cudnn(root, major, lib="lib"):
    names = ("include/cudnn.h", "include/cudnn_version.h", f"{lib}/libcudnn.so.{major}")
    return install(root, *names, text=f"#define CUDNN_MAJOR {major}\r\n")


def install_nvcc(root, version):
    return install(root, "bin/nvcc", text=f"#!/bin/sh\necho 'release {version}, V{version}.89'\n")


def settings(start, **variables):
    return resolve_settings(CUDA, {}, {name: str(path) for name, path in variables.items()}, start)


def locate(requirement, chosen, toolkit):
    return dependencies.locate(requirement, CUDA.platform, chosen, toolkit)


def find_toolkit(config, chosen):
    return nvcc.examine(config, *nvcc.installed_home(chosen, {}), {})


def test_cudnn_path_wins_over_the_prefix(tmp_path):
    prefix, own = install_cudnn(tmp_path / "env", 8), install_cudnn(tmp_path / "my dnn", 8, "lib64")
    found = locate(CUDNN, settings(tmp_path, CONDA_PREFIX=prefix, CUDNN_PATH=own), None)
    assert found.libraries == (own / "lib64/libcudnn.so.8",)
    assert found.include_dirs == (own / "include",)


def test_a_wrong_setting_does_not_fall_back_on_the_prefix(tmp_path):
    chosen = settings(tmp_path, CONDA_PREFIX=install_cudnn(tmp_path / "env", 8), CUDNN_PATH="typo")
    with pytest.raises(MxforgeError, match=r"no cudnn_version.h.* in .*typo \(CUDNN_PATH\)"):
        locate(CUDNN, chosen, None)


def test_cudnn_may_be_in_the_toolkit(tmp_path):
    toolkit = install_cudnn(tmp_path / "cuda", 8, "lib64")
    found = locate(CUDNN, settings(tmp_path, CONDA_PREFIX="env"), toolkit)
    assert found.libraries == (toolkit / "lib64/libcudnn.so.8",)


def test_cudnn_9_is_refused(tmp_path):
    with pytest.raises(MxforgeError, match="is of cuDNN 9, but MXNet needs cuDNN 8"):
        locate(CUDNN, settings(tmp_path, CONDA_PREFIX=install_cudnn(tmp_path, 9)), None)


def test_intels_layout_of_mkl(tmp_path):
    install(tmp_path, *(f"include/{name}" for name in MKL.headers), "lib/intel64/libmkl_rt.so.2")
    found = locate(MKL, settings(tmp_path, MKLROOT=tmp_path), None)
    assert found.libraries == (tmp_path / "lib/intel64/libmkl_rt.so.2",)


def test_openblas_headers_in_a_folder_of_their_own(tmp_path):
    install(tmp_path, *(f"include/openblas/{n}" for n in OPENBLAS.headers), "lib64/libopenblas.so")
    found = locate(OPENBLAS, settings(tmp_path, CONDA_PREFIX=tmp_path), None)
    assert found.include_dirs == (tmp_path / "include/openblas",)


@pytest.mark.parametrize("variable", ["CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX"])
def test_each_way_to_name_the_toolkit(tmp_path, variable):
    toolkit = find_toolkit(CUDA, settings(tmp_path, **{variable: install_nvcc(tmp_path, "11.8")}))
    assert (toolkit.home, toolkit.version) == (tmp_path, "11.8.89")


def test_an_nvcc_on_path_is_not_picked_up(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(install_nvcc(tmp_path / "cuda", "11.8") / "bin"))
    assert nvcc.installed_home(settings(tmp_path, CONDA_PREFIX="env"), {}) is None


@pytest.mark.parametrize(
    ("variables", "obstacle"),
    [({"MXFORGE_GET_CUDA": "no"}, "MXFORGE_GET_CUDA forbids"), ({}, "need dpkg-deb")],
)
def test_where_nvcc_cannot_be_got_one_message_gives_the_ways_on(
    tmp_path, monkeypatch, variables, obstacle
):
    monkeypatch.setenv("MXFORGE_CACHE", str(tmp_path))
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(MxforgeError, match=f"{obstacle}.*set CUDA_HOME.*cuda12.*prebuilt"):
        nvcc.check_obtainable(CUDA, settings(tmp_path, **variables))


@pytest.mark.parametrize(
    ("version", "message"),
    [("12.4", "the variant cuda12"), ("11.2", r"cuda_version=11.8 \(the default\)")],
)
def test_another_cuda_is_refused(tmp_path, version, message):
    with pytest.raises(MxforgeError, match=rf"\(CUDA_HOME\) is CUDA {version}, but .*{message}"):
        find_toolkit(CUDA, settings(tmp_path, CUDA_HOME=install_nvcc(tmp_path, version)))
