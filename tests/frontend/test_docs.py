"""The programs in the pages on the frontend print what their comments say."""

import re

import pytest

from mxforge.support.paths import project_root
from support.apache import apache_python
from support.commands import run
from support.cpp import WARNINGS, compile_program
from support.pictures import write_pictures

PAGES = [project_root() / f"docs/{name}.md" for name in ("cpp", "training", "operators")]
TEXT = "".join(page.read_text(encoding="utf-8") for page in PAGES)
PROGRAMS = re.findall(r"```cpp\n(.*?)```", TEXT, re.DOTALL)
EXPORT = """
import mxnet as mx
net = mx.gluon.nn.Dense(10)
net.initialize()
net.hybridize()
net(mx.nd.zeros((1, 1, 28, 28)))
net.export("model")
"""


@pytest.mark.parametrize("source", PROGRAMS, ids=lambda text: re.search(r"/(\w+)\.h", text)[1])
def test_program_prints_what_it_says(source, tmp_path):
    if '"model"' in source:
        python, variables = apache_python()
        run(python, "-c", EXPORT, env=variables, cwd=tmp_path)
    if "picture.jpg" in source:
        write_pictures(tmp_path)
    (tmp_path / "main.cpp").write_text(source)
    program = compile_program(tmp_path / "main.cpp", tmp_path / "main", *WARNINGS)
    assert run(program, cwd=tmp_path).stdout.splitlines() == re.findall("// Prints (.*)", source)
