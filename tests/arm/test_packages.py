"""The linux-aarch64 packages, built on x86-64, installed, and run under qemu."""

import json
import re
import shlex
import shutil
from pathlib import Path

import pytest

from frontend.test_suite import oracle, write_comma_locale
from mxforge.support.paths import project_root
from standin import CPU_RESULTS, shared_tree
from support import arm
from support.commands import assert_refused, mxforge, run
from support.consumers import PROGRAMS, pkg_config
from support.environments import shared_environment
from support.packages import NATIVE, built_channel, packages_in, scratch_root
from support.pictures import write_pictures

pytestmark = pytest.mark.slow

PACKAGE_TESTS = project_root() / "recipe/tests"
SUITE = Path(__file__).parents[1] / "frontend/suite"
SUITES = sorted(path.stem for path in SUITE.glob("*.cpp") if "TEST_CASE(" in path.read_text())


@pytest.fixture(scope="module")
def channel():
    return built_channel("cpu", "prebuilt", "aarch64")


@pytest.fixture(scope="module")
def prefix(channel):
    specs = (*NATIVE, "mxnet", "python=3.13")
    return arm.create_arm_environment(scratch_root() / "arm", *specs, channels=[channel.as_uri()])


def test_the_packages_are_for_arm_and_fit_any_page_size(channel, prefix):
    packages = packages_in(channel)
    assert {packages[name].index["subdir"] for name in NATIVE} == {"linux-aarch64"}
    assert not [need for need in packages["libmxnet"].index["depends"] if "python" in need]
    for file in (prefix / "lib/libmxnet.so", *prefix.glob("bin/mxnet-example-*")):
        assert arm.segment_alignments(file) == {2**16}
    assert "-DMSHADOW_USE_SSE=0" in pkg_config(prefix, "--cflags", "mxnet-internal")


def script(path, *lines):
    path.write_text("\n".join(["#!/bin/sh -e", *lines, ""]))
    path.chmod(0o755)
    return path


@pytest.mark.parametrize(
    "test", ["libmxnet.sh openblas", "mxnet-cpp-dev.sh", "mxnet-cpp-examples.sh mxforge"]
)
def test_the_package_tests_pass(prefix, tmp_path, test):
    """Scripts stand for each Arm program, as this kernel is not set up to start qemu by itself."""
    view, qemu = tmp_path / "view", shlex.join(map(str, arm.qemu()))
    (view / "bin").mkdir(parents=True)
    (view / "lib").symlink_to(prefix / "lib")
    (view / "include").symlink_to(prefix / "include")
    for program in prefix.glob("bin/mxnet-example-*"):
        script(view / "bin" / program.name, f'exec {qemu} "{program}" "$@"')
    script(view / "bin/ldd", f'exec {qemu} {arm.qemu()[-1]}/lib/ld-linux-aarch64.so.1 --list "$1"')
    starter = script(tmp_path / "starter", f"exec {qemu} ./compiled")
    compiling = f'{arm.cross_compiler()} "$@"', "mv compute compiled", f"cp {starter} compute"
    shutil.copytree(PACKAGE_TESTS, tmp_path / "tests")
    variables = {"PREFIX": view, "CXX": script(tmp_path / "cxx", *compiling), "OMP_NUM_THREADS": 1}
    variables["PATH"] = f"{view / 'bin'}:/usr/bin:/bin"
    run("bash", *f"tests/{test}".split(), env=variables, cwd=tmp_path)


def test_python_trains(prefix):
    arm.under_qemu(prefix / "bin/python", PACKAGE_TESTS / "compute.py")
    arm.under_qemu(prefix / "bin/python", PROGRAMS / "train.py")


@pytest.fixture(scope="module")
def frontend_suite(prefix, tmp_path_factory):
    folder = tmp_path_factory.mktemp("suite")
    write_comma_locale(folder / "comma")
    write_pictures(folder)
    oracle(folder, "write")
    includes = "".join(f'#include "{SUITE / name}.cpp"\n' for name in SUITES)
    (folder / "all.cpp").write_text(f"#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN\n{includes}")
    run(
        *(arm.cross_compiler(), "-std=c++11", "-pthread", "-DDOCTEST_CONFIG_SUPER_FAST_ASSERTS"),
        *("-isystem", prefix / "include", f"-L{prefix / 'lib'}", f"-Wl,-rpath,{prefix / 'lib'}"),
        *("-idirafter", shared_environment("doctest", "glog") / "include"),
        *(folder / "all.cpp", "-o", folder / "suite", "-lmxnet", "-ldl"),
    )
    return folder / "suite"


@pytest.mark.parametrize("name", SUITES)
def test_the_frontends_suite_passes(frontend_suite, name):
    folder, cases = frontend_suite.parent, (SUITE / f"{name}.cpp").read_text().count("TEST_CASE(")
    command = (frontend_suite, f"--test-suite={name}")
    variables = {"LOCPATH": folder, "MXNET_SUBGRAPH_VERBOSE": 0}
    report = arm.under_qemu(*command, env=variables, cwd=folder, timeout=900).stdout
    assert re.search(rf"test cases: +{cases} \| +{cases} passed", report), report


def test_doctor_finds_no_fault_until_the_blas_is_removed(prefix, tmp_path):
    report = json.loads(mxforge("doctor", "--json", prefix).stdout)
    assert (report["faults"], report["blas"]["name"]) == ([], "OpenBLAS")
    run("cp", "-al", prefix, tmp_path / "damaged")
    (tmp_path / "damaged/lib/libopenblas.so.0").unlink()
    result = mxforge("doctor", tmp_path / "damaged", check=False)
    assert_refused(result, "--force-reinstall libopenblas")


def test_op_header_reads_the_installed_library(prefix, tmp_path):
    words = ("op-header", prefix / "lib/libmxnet.so", "-o", tmp_path / "op.h")
    mxforge(*words, env=arm.with_cross_tools())
    assert (tmp_path / "op.h").read_text() == (prefix / "include/mxnet-cpp/op.h").read_text()


def test_a_bundled_example_trains(prefix, tmp_path):
    mxforge("bundle", prefix / "bin/mxnet-example-mlp", "-o", tmp_path / "bundle")
    program = tmp_path / "bundle/mxnet-example-mlp"
    assert "accuracy" in arm.under_qemu(program).stdout
    assert str(prefix) not in arm.under_qemu("-E", "LD_TRACE_LOADED_OBJECTS=1", program).stdout


def test_the_recipe_builds_the_stand_in_from_source(tmp_path):
    variant, channel = tmp_path / "lean.yaml", tmp_path / "channel"
    variant.write_text("use_opencv:\n  - false\n")
    words = ("build", "cpu", "aarch64", variant, "--output-folder", channel)
    mxforge(*words, env={"MXNET_SOURCE": shared_tree()})
    specs = ("libmxnet=*=cpu_openblas_source_*", "python=3.13")
    prefix = arm.create_arm_environment(tmp_path / "env", *specs, channels=[channel.as_uri()])
    checks = (project_root() / "tests/standin/run_checks.py", prefix / "lib/libmxnet.so")
    assert json.loads(arm.under_qemu(prefix / "bin/python", *checks).stdout) == CPU_RESULTS
