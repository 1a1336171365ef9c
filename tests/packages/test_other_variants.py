"""The CUDA and MKL builds. `built_channel` has already run their package tests."""

import pytest

from support.commands import run
from support.consumers import PROGRAMS, configure_cmake, pkg_config
from support.packages import built_channel, installed, packages_in

pytestmark = pytest.mark.slow


def test_mkl_is_named_required_and_loaded():
    channel = built_channel("cpu", "mkl", "prebuilt")
    index = packages_in(channel)["libmxnet"].index
    assert index["build"].startswith("cpu_mkl_prebuilt_")
    names = {spec.split()[0] for spec in index["depends"]}
    assert "mkl" in names
    loaded = run("ldd", installed(channel, "libmxnet") / "lib/libmxnet.so").stdout
    assert "libmkl_rt" in loaded
    assert "openblas" not in f"{loaded} {names}"
    run(installed(channel, "mxnet") / "bin/python", PROGRAMS / "train.py")


def test_the_cuda_packages_hold_no_stub():
    packages = packages_in(built_channel("cuda11", "prebuilt"))
    assert not [file for each in packages.values() for file in each.files if "libcuda" in file]
    names = {spec.split()[0] for spec in packages["libmxnet"].index["depends"]}
    assert {"cudatoolkit", "cudnn", "nccl"} <= names


def test_cuda_consumers_link_without_a_driver(tmp_path):
    prefix = installed(built_channel("cuda11", "prebuilt"), "mxnet-cpp-dev")
    assert run("patchelf", "--print-rpath", prefix / "lib/libmxnet.so").stdout.count("/") <= 1
    configure_cmake(prefix, tmp_path, features="CUDA;CUDNN;NCCL")
    run("cmake", "--build", tmp_path)
    flags = pkg_config(prefix, "--cflags", "--libs", "mxnet")
    run("gcc", PROGRAMS / "predict.c", *flags, "-o", tmp_path / "by-pkg-config")
    with_driver = ["bash", PROGRAMS.parents[2] / "recipe/tests/with-driver.sh"]
    variables = {"PREFIX": prefix, "CC": "gcc", "NM": "nm"}
    assert run(*with_driver, tmp_path / "sum", env=variables).stdout == "5\n"
    assert run(*with_driver, tmp_path / "by-pkg-config", env=variables).stdout == "0 2\n"
