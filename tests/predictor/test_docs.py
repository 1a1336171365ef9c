"""The programs in docs/inference.md do what the page says, and its benchmark runs."""

import re
import sys
from xml.etree import ElementTree

import pytest

from mxforge.support.paths import project_root
from support.apache import apache_python
from support.commands import run
from support.cpp import WARNINGS, compile_program

PAGE = (project_root() / "docs/inference.md").read_text(encoding="utf-8")
PROGRAMS = re.findall(r"```cpp\n(.*?)```", PAGE, re.DOTALL)
(QUANTIZE,) = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
EXPORT = """
import mxnet as mx
net = mx.gluon.nn.HybridSequential()
net.add(mx.gluon.nn.Conv2D(16, 3, activation="relu"), mx.gluon.nn.Dense(10))
net.initialize()
net.hybridize()
samples = mx.nd.random.uniform(shape=(16, 1, 28, 28))
outputs = net(samples)
net.export("model")
mx.nd.save("samples.nd", samples)
mx.nd.save("model-int8-calls.params", {"0/in/data": samples, "0/out/0": outputs})
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    python, variables = apache_python()
    run(python, "-c", EXPORT + QUANTIZE, env=variables, cwd=folder)
    return folder


@pytest.mark.parametrize("source", PROGRAMS, ids=["first", "options"])
def test_program_prints_what_it_says(source, folder, tmp_path):
    (tmp_path / "main.cpp").write_text(source)
    program = compile_program(tmp_path / "main.cpp", tmp_path / "main", *WARNINGS)
    assert run(program, cwd=folder).stdout.splitlines() == re.findall("// Prints (.*)", source)


def test_the_int8_recipe_gives_a_model_near_the_original(program, folder):
    _, route, error = run(program("compare"), "default", "model-int8", cwd=folder).stdout.split(
        "\t"
    )
    assert route == "planned"
    assert 1e-5 < float(error) < 0.1


def test_the_benchmark_writes_the_page_and_the_chart(tmp_path):
    command = (sys.executable, "-m", "benchmarks.inference", "--tiny", "--output", tmp_path)
    figures = run(*command, cwd=project_root()).stdout
    assert "| Perceptron | 1 | 1 |" in figures
    assert figures in (tmp_path / "inference.md").read_text(encoding="utf-8")
    assert "Perceptron" in ElementTree.parse(tmp_path / "inference.svg").getroot().itertext()
