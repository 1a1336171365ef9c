"""Programs built against an installed mxnet-cpp-dev, whose prefix has a space in its path."""

from pathlib import Path

import pytest

from support.commands import assert_refused, run
from support.consumers import PROGRAMS, configure_cmake, output_of, pkg_config
from support.environments import shared_environment
from support.packages import installed, packages_in


@pytest.mark.parametrize(("name", "expected"), [("sum", "5"), ("own_checks", "1000 refused")])
def test_a_bare_compiler_line(dev_prefix, tmp_path, name, expected):
    lib = dev_prefix / "lib"
    flags = [f"-I{dev_prefix}/include", f"-L{lib}", "-lmxnet", f"-Wl,-rpath,{lib}"]
    run("g++", PROGRAMS / f"{name}.cpp", *flags, "-o", tmp_path / name)
    assert output_of(tmp_path / name) == expected


def test_the_installed_packages_train_and_have_their_commands(channel):
    prefix = installed(channel, "mxnet", "mxnet-cpp-examples")
    assert "accuracy" in output_of(prefix / "bin/mxnet-example-mlp").lower()
    run(prefix / "bin/python", PROGRAMS / "train.py")
    assert "--to" in output_of(prefix / "bin/mxnet-convert", "--help")


def test_cmake(dev_prefix, tmp_path):
    result = configure_cmake(dev_prefix, tmp_path, version="1.9", features="LAPACK;OPENCV")
    assert "MXNet 1.9.1 with BLAS_OPEN;" in result.stdout
    run("cmake", "--build", tmp_path)
    assert output_of(tmp_path / "sum") == "5"
    assert output_of(tmp_path / "predict") == "0 2"


@pytest.mark.parametrize(
    ("request_", "message"),
    [
        ({"features": "CUDA"}, "lacks CUDA"),
        ({"version": "2.0"}, "version: 1.9.1"),
        ({"version": "1.5...<1.9.1"}, "version: 1.9.1"),
    ],
)
def test_cmake_refuses_what_the_package_is_not(dev_prefix, tmp_path, request_, message):
    assert_refused(configure_cmake(dev_prefix, tmp_path, check=False, **request_), message)


def test_pkg_config_and_the_predict_api_from_c(dev_prefix, tmp_path):
    flags = pkg_config(dev_prefix, "--cflags", "--libs", "mxnet >= 1.9")
    strict = ["-std=c99", "-Wall", "-Werror"]
    run("gcc", *strict, PROGRAMS / "predict.c", *flags, "-o", tmp_path / "predict")
    assert output_of(tmp_path / "predict") == "0 2"
    assert "LAPACK" in pkg_config(dev_prefix, "--variable=features", "mxnet")


def test_pkg_config_keeps_the_internal_include_folders_whole(dev_prefix):
    flags = pkg_config(dev_prefix, "--cflags-only-I", "mxnet-internal")
    folders = {Path(flag.removeprefix("-I")).resolve() for flag in flags}
    assert folders == {dev_prefix / "include", dev_prefix / "include/mkldnn"}


def test_scons(dev_prefix, tmp_path):
    (tmp_path / "predict.c").write_bytes((PROGRAMS / "predict.c").read_bytes())
    (tmp_path / "SConstruct").write_text(
        "import os\n"
        "prefix = Dir(os.environ['CONDA_PREFIX'])\n"
        "env = Environment(ENV=os.environ, CPPPATH=[prefix.Dir('include')], LIBS=['mxnet'],\n"
        "                  LIBPATH=[prefix.Dir('lib')], RPATH=[prefix.Dir('lib')])\n"
        "env.Program('predict.c')\n"
    )
    run("scons", cwd=tmp_path, env={"CONDA_PREFIX": dev_prefix})
    assert output_of(tmp_path / "predict") == "0 2"


@pytest.mark.parametrize("header", ["mxnet/c_api.h", "mxnet/c_predict_api.h", "nnvm/c_api.h"])
def test_each_c_header_compiles_alone(dev_prefix, header):
    flags = ["-fsyntax-only", "-Wall", "-Werror", *pkg_config(dev_prefix, "--cflags", "mxnet")]
    assert run("gcc", *flags, "-xc", "-", input=f"#include <{header}>").stderr == ""


def blas_headers():
    return shared_environment("openblas") / "include"


def test_internal_headers_match_the_library_under_the_published_flags(dev_prefix, tmp_path):
    configure_cmake(dev_prefix, tmp_path, f"-DCMAKE_CXX_FLAGS=-I{blas_headers()}")
    run("cmake", "--build", tmp_path, "--target", "internal")
    assert output_of(tmp_path / "internal") == "6"


@pytest.mark.slow
def test_each_internal_header_compiles_alone(dev_prefix):
    flags = [*pkg_config(dev_prefix, "--cflags", "mxnet-internal"), f"-I{blas_headers()}"]
    failing = [
        header.name
        for header in sorted(dev_prefix.glob("include/mxnet/*.h"))
        if run(
            *("g++", "-fsyntax-only", *flags, "-xc++", "-"),
            input=f"#include <mxnet/{header.name}>",
            check=False,
        ).returncode
    ]
    # It includes a file from src/, which no package has.
    assert failing == ["kvstore.h"]


@pytest.mark.slow
def test_a_downstream_recipe_gets_its_run_dependency(channel, tmp_path):
    run(
        *("conda", "build", PROGRAMS / "recipe", "--channel", channel.as_uri()),
        *("--croot", tmp_path / "build", "--output-folder", tmp_path / "out"),
    )
    depends = packages_in(tmp_path / "out")["consumer"].index["depends"]
    assert "libmxnet >=1.9.1,<1.10.0a0" in depends


def test_cmake_links_the_compiled_predictor(dev_prefix, tmp_path):
    configure_cmake(dev_prefix, tmp_path)
    run("cmake", "--build", tmp_path, "--target", "no_model")
    assert "absent-symbol.json" in output_of(tmp_path / "no_model")
