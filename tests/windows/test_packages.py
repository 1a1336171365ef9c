"""The win-64 packages, built on Linux, installed, and run under Wine with no file copied."""

import json
import re
from pathlib import Path

import pytest

from mxforge.support.paths import project_root
from support.apache import apache_python
from support.commands import assert_refused, mxforge, run
from support.consumers import PROGRAMS, configure_cmake, pkg_config
from support.debian import fashion_mnist
from support.environments import create_environment, shared_environment
from support.packages import built_channel, packages_in, scratch_root
from support.pictures import write_pictures
from support.windows import create_windows_environment, mingw, under_wine, windows_path

pytestmark = [pytest.mark.slow, pytest.mark.debian]

PACKAGE_TESTS = project_root() / "recipe/tests"
SUITE = Path(__file__).parents[1] / "frontend/suite"
# The suite "files" is about links, pipes and owners, and compiles only for POSIX.
SUITES = sorted(
    {path.stem for path in SUITE.glob("*.cpp") if "TEST_CASE(" in path.read_text()} - {"files"}
)
# Cases that need more than Apache's 1.7.0 library or Windows has, and what each then reports.
BEYOND_THE_DLL = {
    "symbols are saved and loaded": "MKLDNN is not found",
    "InferShape replaces its results": "Error in operator bn",
    "a recurrent network agrees": "grad.first := lstm_parameters",
    "options choose the route": "planned == planned and fused",
    "a wrong input is named": "but the model expects float32",
    "declared inputs make a model fail": "First input must have specified type",
    "inputs and outputs tell their shapes": "First input must have specified type",
    "a photograph that was taken sideways": "Cannot find argument 'upright'",
    "images agree with Python": "name := picture.jpg",
    "what is no image is refused": "cannot read python: Permission denied",
}
LEFT_OUT = (*BEYOND_THE_DLL, "a checkpoint that cannot be written")


@pytest.fixture(scope="module")
def channel():
    return built_channel("cpu", "prebuilt", "win64")


def install(channel, name, *specs):
    return create_windows_environment(scratch_root() / name, *specs, channels=[channel.as_uri()])


@pytest.fixture(scope="module")
def prefix(channel):
    return install(channel, "my windows env", "mxnet-cpp-dev", "mxnet-cpp-examples")


def compile_against(prefix, output, *words):
    folders = ("-isystem", prefix / "Library/include", f"-L{prefix / 'Library/lib'}")
    run(mingw(), "-std=c++11", *folders, *words, "-o", output, "-lmxnet")
    return output


def test_the_packages_have_condas_windows_layout(channel):
    packages = packages_in(channel)
    assert {package.index["version"] for package in packages.values()} == {"1.7.0"}
    assert packages["libmxnet"].files_but_licenses == ["Library/bin/libmxnet.dll"]
    assert b"Windows wheel" in packages["libmxnet"].info["licenses/stage/licenses/mxnet/NOTICE"]
    development = packages["mxnet-cpp-dev"].files
    assert all(name.startswith("Library/") for name in development)
    for name in ("libmxnet.lib", "mxnet.lib", "libmxnet.dll.a", "cmake/MXNet/MXNetConfig.cmake"):
        assert f"Library/lib/{name}" in development
    assert "Library/bin/mxnet-example-mlp_cpu.exe" in packages["mxnet-cpp-examples"].files
    assert all(name.startswith("site-packages/") for name in packages["mxnet"].files)


@pytest.mark.parametrize(("platform", "version"), [("win-64", "1.7.0"), ("linux-64", "1.9.1")])
def test_each_platform_solves_to_its_own_python_package(channel, tmp_path, platform, version):
    shared = tmp_path / "channel"
    shared.mkdir()
    for built in (channel, built_channel("cpu", "prebuilt")):
        run("cp", "-r", f"{built}/.", shared)
    run("conda", "index", shared)
    result = create_environment(
        *(tmp_path / "env", "mxnet"),
        channels=[shared.as_uri()],
        options=("--platform", platform, "--dry-run", "--json"),
        env={"CONDA_OVERRIDE_WIN": "10" if platform == "win-64" else None},
    )
    versions = {row["name"]: row["version"] for row in json.loads(result.stdout)["actions"]["LINK"]}
    assert (versions["mxnet"], versions["libmxnet"]) == (version, version)


def test_mlp_cpu_trains(prefix):
    program = prefix / "Library/bin/mxnet-example-mlp_cpu.exe"
    output = under_wine(program, "--data", windows_path(fashion_mnist()), prefix=prefix).stdout
    assert float(re.findall(r"accuracy:? ([\d.]+)", output)[-1]) > 0.8, output


def test_one_include_folder_and_one_library_are_enough(prefix, tmp_path):
    program = compile_against(prefix, tmp_path / "a.exe", PROGRAMS / "regression.cpp")
    assert "y = 2 a" in under_wine(program, prefix=prefix).stdout


@pytest.fixture(scope="module")
def frontend_suite(prefix, tmp_path_factory):
    folder = tmp_path_factory.mktemp("suite")
    write_pictures(folder)
    python, variables = apache_python()
    run(python, SUITE.parent / "oracle.py", "write", env=variables, cwd=folder)
    includes = "".join(f'#include "{SUITE / name}.cpp"\n' for name in SUITES)
    (folder / "all.cpp").write_text(f"#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN\n{includes}")
    doctest = ("-idirafter", shared_environment("doctest", "glog") / "include")
    flags = ("-Wa,-mbig-obj", "-DDOCTEST_CONFIG_SUPER_FAST_ASSERTS", *doctest)
    flags += ("-I", Path(__file__).with_name("include"))
    return compile_against(prefix, folder / "suite.exe", folder / "all.cpp", *flags)


@pytest.mark.parametrize(("case", "cause"), BEYOND_THE_DLL.items())
def test_what_the_dll_cannot_do_fails_for_the_known_cause(prefix, frontend_suite, case, cause):
    command = (frontend_suite, f"--test-case={case}*")
    assert (
        cause in under_wine(*command, prefix=prefix, cwd=frontend_suite.parent, check=False).stdout
    )


@pytest.mark.parametrize("name", SUITES)
def test_the_rest_of_the_frontends_suite_passes(prefix, frontend_suite, name):
    left_out = ",".join(f"{case}*" for case in LEFT_OUT)
    command = (frontend_suite, f"--test-suite={name}", f"--test-case-exclude={left_out}")
    report = under_wine(*command, prefix=prefix, cwd=frontend_suite.parent).stdout
    titles = re.findall(r'TEST_CASE\("(.*)', (SUITE / f"{name}.cpp").read_text())
    cases = sum(not title.startswith(LEFT_OUT) for title in titles)
    assert re.search(rf"test cases: +{cases} \| +{cases} passed", report), report


def test_cmake_and_pkg_config_find_the_import_library(prefix, tmp_path):
    compilers = (f"-DCMAKE_C_COMPILER={mingw('gcc')}", f"-DCMAKE_CXX_COMPILER={mingw()}")
    configure_cmake(
        *(prefix / "Library", tmp_path, "-DCMAKE_SYSTEM_NAME=Windows", *compilers),
        version="1.7",
        features="LAPACK",
    )
    run("cmake", "--build", tmp_path, "--parallel", "1")
    assert under_wine(tmp_path / "sum.exe", prefix=prefix).stdout.strip()
    assert "-lmxnet" in pkg_config(prefix / "Library", "--libs", "mxnet")


@pytest.mark.parametrize(("python", "numpy"), [("3.10", "1.23"), ("3.13", "2")])
def test_python_trains(channel, python, numpy):
    prefix = install(channel, f"numpy {numpy}", "mxnet", f"python={python}", f"numpy={numpy}")
    for script in (*sorted(PACKAGE_TESTS.glob("*.py")), PROGRAMS / "train.py"):
        under_wine(prefix / "python.exe", script, prefix=prefix, env={"PKG_VERSION": "1.7.0"})


@pytest.mark.parametrize(
    ("dll", "package"), [("vcomp140.dll", "vcomp14"), ("openblas.dll", "libopenblas")]
)
def test_doctor_names_a_removed_dll_without_which_nothing_starts(prefix, tmp_path, dll, package):
    damaged = tmp_path / "damaged"
    run("cp", "-al", prefix, damaged)
    program = damaged / "Library/bin/mxnet-example-mlp.exe"
    under_wine(program, "--help", prefix=damaged)
    mxforge("doctor", damaged)
    for copy in damaged.rglob(dll):
        copy.unlink()
    assert under_wine(program, "--help", prefix=damaged, check=False).returncode != 0
    result = mxforge("doctor", damaged, check=False)
    assert_refused(result, f"--force-reinstall {package}")
    assert dll in result.stdout.lower()
