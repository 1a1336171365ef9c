"""Runs the C++ tests in suite/, under AddressSanitizer and UndefinedBehaviorSanitizer."""

import functools
import re
import struct
from pathlib import Path

import pytest

from support.apache import apache_python
from support.commands import run
from support.cpp import WARNINGS, compile_program
from support.environments import shared_environment
from support.pictures import write_pictures

HERE = Path(__file__).parent
SUITES = [
    "arrays",
    "graphs",
    "operators",
    "training",
    "predictor",
    "oracle",
    "typed",
    "learning",
    "files",
]
# Statics hold these: the arrays of InitTensorRTParams, and the state of the store's optimizer.
LEFT_AT_EXIT = {"graphs": 2, "training": 2}
SANITIZERS = ("-fsanitize=address,undefined", "-fno-sanitize-recover=all")


def write_comma_locale(folder):
    """Write glibc's LC_NUMERIC for a decimal comma: a bare machine has no such locale."""
    items = [b",\0\0\0", b".\0\0\0", b"\3\0\0\0", b",\0\0\0", b".\0\0\0", b"ANSI_X3.4-1968\0"]
    offsets = [32 + 4 * index for index in range(len(items))]
    folder.mkdir()
    header = struct.pack("=8I", 0x20031114, len(items), *offsets)
    (folder / "LC_NUMERIC").write_bytes(header + b"".join(items))


def oracle(folder, *arguments):
    python, variables = apache_python()
    return run(python, HERE / "oracle.py", *arguments, env=variables, cwd=folder)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("suite")
    write_comma_locale(folder / "comma")
    write_pictures(folder)
    oracle(folder, "write")
    return folder


@pytest.fixture(scope="module")
def run_suite(folder):
    # One translation unit, since each would spend most of its time on the same headers.
    unity = folder / "all.cpp"
    lines = [
        "#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN",
        "#define DOCTEST_CONFIG_SUPER_FAST_ASSERTS",
    ]
    unity.write_text("\n".join([*lines, *(f'#include "{name}.cpp"' for name in SUITES)]))
    ledger = HERE / "suite/ledger.cpp"
    wrapped = re.findall(r"^(?:WRAP|FREES|CREATES)\((MX\w+)", ledger.read_text(), re.MULTILINE)
    program = compile_program(
        [unity, ledger],
        folder / "suite",
        *WARNINGS,
        *SANITIZERS,
        f"-I{HERE / 'suite'}",
        *("-idirafter", shared_environment("doctest", "glog") / "include"),
        *(f"-Wl,--wrap={name}" for name in wrapped),
    )

    @functools.cache
    def run_suite(name):
        # The library leaks by itself, so the ledger takes the place of LeakSanitizer.
        variables = {
            "LOCPATH": folder,
            "ASAN_OPTIONS": "detect_leaks=0",
            "MXNET_SUBGRAPH_VERBOSE": 0,
        }
        return run(program, f"--test-suite={name}", env=variables, cwd=folder, timeout=600).stdout

    return run_suite


@pytest.mark.parametrize("name", SUITES)
def test_suite_passes_and_frees_every_handle(run_suite, name):
    report = run_suite(name)
    cases = (HERE / f"suite/{name}.cpp").read_text().count("TEST_CASE(")
    assert re.search(rf"test cases: +{cases} \| +{cases} passed", report), report
    created, freed = map(
        int, re.search(r"created (\d+), freed (\d+), unknown 0\n", report).groups()
    )
    assert 0 < freed == created - LEFT_AT_EXIT.get(name, 0), report


def test_python_loads_models_saved_by_cpp(run_suite, folder):
    run_suite("oracle")
    for name in ("convolutional", "recurrent"):
        assert "same outputs" in oracle(folder, "read", name).stdout


def test_python_loads_numpy_models_saved_by_cpp(run_suite, folder):
    run_suite("files")
    assert "same outputs" in oracle(folder, "read_numpy").stdout
