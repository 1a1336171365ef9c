"""The programs in docs/serving.md do what the page says, and the benchmark runs."""

import re
import sys
from xml.etree import ElementTree

import pytest

from mxforge.support.paths import project_root
from support.apache import apache_python
from support.commands import run
from support.cpp import WARNINGS, compile_program, include_flags, link_flags

PAGE = (project_root() / "docs/serving.md").read_text(encoding="utf-8")
PROGRAMS = re.findall(r"```cpp\n(.*?)```", PAGE, re.DOTALL)
(IN_C,) = re.findall(r"```c\n(.*?)```", PAGE, re.DOTALL)
EXPORT = """
import mxnet as mx
net = mx.gluon.nn.HybridSequential()
net.add(mx.gluon.nn.Conv2D(16, 3, activation="relu"), mx.gluon.nn.Dense(10))
net.initialize()
net.hybridize()
net(mx.nd.zeros((1, 1, 28, 28))).wait_to_read()
net.export("model")
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    python, variables = apache_python()
    run(python, "-c", EXPORT, env=variables, cwd=folder)
    return folder


@pytest.mark.parametrize("source", PROGRAMS, ids=["first", "options"])
def test_program_prints_what_it_says(source, precompiled, folder, tmp_path):
    (tmp_path / "main.cpp").write_text(source)
    program = compile_program(tmp_path / "main.cpp", tmp_path / "main", *WARNINGS, *precompiled)
    assert run(program, cwd=folder).stdout.splitlines() == re.findall("// Prints (.*)", source)


def test_the_c_program_runs(folder, tmp_path):
    # The packaged header has the includes that Apache's lacks.
    flags = ("-include", "stdint.h", "-include", "stdbool.h", *include_flags())
    run("gcc", *flags, "-xc", "-", "-o", tmp_path / "main", *link_flags(), input=IN_C)
    assert run(tmp_path / "main", cwd=folder).stdout == "done\n"


def test_the_benchmark_writes_the_page_and_the_chart(tmp_path):
    command = (sys.executable, "-m", "benchmarks.inference", "--tiny", "--output", tmp_path)
    figures = run(*command, cwd=project_root()).stdout
    assert "| Perceptron | 1 | 1 |" in figures
    assert figures in (tmp_path / "benchmarks.md").read_text(encoding="utf-8")
    assert "Perceptron" in ElementTree.parse(tmp_path / "inference.svg").getroot().itertext()
