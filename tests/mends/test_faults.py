"""Each known fault: our library is free of it, and Apache's shows that the case is a real one."""

import ast
import re
import sys
from pathlib import Path

import pytest

from support.apache import apache_package
from support.commands import run
from support.cpp import link_flags
from support.library import mended_library

HERE = Path(__file__).parent
FAULTS = HERE / "faults.py"
CASES = [
    node.name
    for node in ast.parse(FAULTS.read_text()).body
    if isinstance(node, ast.FunctionDef) and not node.args.args
]
COUNT_THREADS = """
import ctypes, os, sys
ctypes.CDLL(sys.argv[1])
print(len(os.listdir("/proc/self/task")))
"""
TEAM_SIZE = """
import ctypes, sys
library = ctypes.CDLL(sys.argv[1])
library.MXNDArrayWaitAll()
print(library.omp_get_max_threads())
"""
# Whether oneDNN picks the layout at fault depends on the processor.
NEEDS_AVX512 = {"a_decoder_with_one_channel_trains"}


def test_our_library_gives_each_answer(ours):
    assert ours(FAULTS, *CASES).stdout.split() == CASES


@pytest.mark.slow
@pytest.mark.parametrize("case", sorted(set(CASES) - NEEDS_AVX512))
def test_apaches_library_does_not(apaches, case):
    assert apaches(FAULTS, case, check=False).returncode != 0


def client(folder, **options):
    headers = f"-I{apache_package() / 'include'}"
    source = ("-include", "stdbool.h", HERE / "client.c")
    run("gcc", headers, *source, "-o", folder / "client", *link_flags(**options))
    return folder / "client"


def test_a_c_program_gets_right_answers_whatever_errno_holds(tmp_path):
    right = "-3 10 -6 20 "
    program = client(tmp_path)
    assert run(program).stdout == run(program, "ERANGE").stdout == right
    program = client(tmp_path, unmended=True)
    assert run(program).stdout != right
    assert "Out of range" in run(program, "ERANGE").stdout


@pytest.fixture
def large_host(tmp_path):
    """The variables with which a process seems to be in a container on a large host."""
    preloaded = tmp_path / "large_host.so"
    run("gcc", "-shared", "-fPIC", HERE / "large_host.c", "-o", preloaded, "-ldl")
    return {"LD_PRELOAD": preloaded, "OPENBLAS_NUM_THREADS": "1", "OMP_WAIT_POLICY": "passive"}


@pytest.mark.parametrize(
    ("variables", "starts_threads"),
    [({}, False), ({"MXNET_USE_NUM_CORES_OPERATOR_TUNING": "2"}, True)],
)
def test_loading_times_openmp_only_if_asked(large_host, variables, starts_threads):
    variables = {**large_host, **variables}
    threads = run(sys.executable, "-c", COUNT_THREADS, mended_library(), env=variables).stdout
    assert (int(threads) > 1) == starts_threads


@pytest.mark.parametrize(("variables", "expected"), [({}, 3), ({"OMP_NUM_THREADS": "5"}, 5)])
def test_the_default_team_fits_the_containers_quota(tmp_path, large_host, variables, expected):
    (tmp_path / "cpu.max").write_text("250000 100000")
    variables = {
        **large_host,
        "OMP_NUM_THREADS": None,
        "CPU_MAX": tmp_path / "cpu.max",
        **variables,
    }
    team = run(sys.executable, "-c", TEAM_SIZE, mended_library(), env=variables).stdout
    assert int(team) == expected


def test_the_mends_export_two_names_and_suit_the_oldest_runtime_of_the_wheel():
    symbols = run("nm", "--dynamic", mended_library().with_name("libmxnet-mends.so")).stdout
    assert re.findall(r"^\w+ \w (\S+)", symbols, re.M) == ["MXForgeIsMended", "mxforge_after_mxnet"]
    assert max(map(int, re.findall(r"GLIBCXX_3\.4\.(\d+)", symbols))) <= 19
    assert max(map(int, re.findall(r"CXXABI_1\.3\.(\d+)", symbols))) <= 7
