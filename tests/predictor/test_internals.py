"""Runs the C++ tests of the predictor's parts, on Apache's own library."""

import os
import re
from pathlib import Path

import pytest

from mxforge.support.paths import project_root
from support.commands import run
from support.cpp import WARNINGS, include_flags, link_flags
from support.environments import shared_environment

PROGRAMS = Path(__file__).parent / "programs"
VARIABLES = {
    "passes": {},
    "assumptions": {},
    "system": {"OMP_PROC_BIND": "true", "PROCESSORS": len(os.sched_getaffinity(0))},
}


@pytest.fixture(scope="module")
def internals(tmp_path_factory):
    # One translation unit, since each would spend most of its time on the same headers.
    lines = [
        "#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN",
        "#define DOCTEST_CONFIG_SUPER_FAST_ASSERTS",
        *(f'#include "{name}.cpp"' for name in VARIABLES),
    ]
    folders = (f"-I{PROGRAMS}", f"-I{project_root() / 'cpp-package/src'}", *include_flags())
    doctest = ("-idirafter", shared_environment("doctest", "glog") / "include")
    # The public calls are not needed, and this leaves their definitions out.
    flags = ("-std=c++11", "-DMXNET_CPP_PRECOMPILED", *WARNINGS, *folders, *doctest)
    program = tmp_path_factory.mktemp("internals") / "internals"
    linking = ("-o", program, *link_flags(unmended=True))
    run("g++", *flags, "-xc++", "-", *linking, input="\n".join(lines))
    return program


@pytest.mark.parametrize("name", VARIABLES)
def test_suite_passes(internals, tmp_path, name):
    variables = {"OMP_NUM_THREADS": 1, "MXNET_USE_OPERATOR_TUNING": 0, **VARIABLES[name]}
    report = run(internals, f"--test-suite={name}", env=variables, cwd=tmp_path).stdout
    cases = (PROGRAMS / f"{name}.cpp").read_text().count("TEST_CASE(")
    assert re.search(rf"test cases: +{cases} \| +{cases} passed", report), report
