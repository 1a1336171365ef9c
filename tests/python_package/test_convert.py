"""mxnet-convert, as a command and as a function. Most checks are in inside/."""

import re
from pathlib import Path

import pytest

from mxforge.support.paths import project_root
from support.commands import assert_refused, run
from support.pytorch import pytorch_python

INSIDE = Path(__file__).with_name("inside")
PAGE = project_root() / "docs/converting.md"
SAVE = """
import mxnet as mx
net = mx.gluon.nn.Dense(2)
net.initialize()
net.hybridize()
net(mx.nd.ones((1, 3)))
net.export("model")
"""


@pytest.fixture(scope="module")
def converter(prefix_with):
    return prefix_with("python=3.13", pip=("pytest numpy onnx onnxruntime safetensors",))


def test_with_todays_packages(converter):
    converter.check("check_convert.py", "-m", "not slow")


@pytest.mark.slow
def test_the_model_zoo(converter):
    converter.check("check_convert.py", "-m", "slow")


@pytest.mark.slow
def test_with_older_packages(prefix_with):
    pins = "numpy==1.23.5 onnx==1.14.1 onnxruntime==1.16.3 safetensors==0.4.0"
    prefix_with("python=3.10", pip=(f"pytest {pins}",)).check("check_convert.py", "-m", "not slow")


def test_only_the_formats_that_need_a_package_ask_for_it(newest, tmp_path):
    newest.python("-c", SAVE, cwd=tmp_path)
    words = ("model", "--to", "onnx", "-o", "model.onnx", "--input", "data=1,3")
    result = newest.python("-m", "mxnet.convert", *words, cwd=tmp_path, check=False)
    assert_refused(result, "needs onnx and onnxruntime", "pip install onnx onnxruntime")
    assert not (tmp_path / "model.onnx").exists()

    words = ("model", "--to", "bfloat16", "-o", "small", "--input", "data=1,3")
    result = newest.python("-m", "mxnet.convert", *words, cwd=tmp_path, check=False)
    assert "Wrote small-0000.params" in result.stdout or "AVX-512" in result.stderr


@pytest.mark.slow
def test_pytorch_gets_mxnets_numbers(converter, tmp_path):
    converter.python(INSIDE / "torch_twins.py", "save", tmp_path)
    loaded = run(
        pytorch_python(), INSIDE / "torch_twins.py", "load", tmp_path, env={"PYTHONPATH": None}
    )
    assert loaded.stdout.split() == ["convolutional", "recurrent", "layers"]


@pytest.mark.slow
def test_the_page_of_the_manual(converter, tmp_path):
    """Its commands and programs run in order, each program where its imports are installed."""
    for language, text in re.findall(r"```(sh|python)\n(.*?)```", PAGE.read_text(), re.DOTALL):
        if language == "sh":
            for words in re.findall(r"^mxnet-convert (.*)", text, re.MULTILINE):
                if "bfloat16" not in words:  # Not every processor has it.
                    converter.python("-m", "mxnet.convert", *words.split(), cwd=tmp_path)
        elif "import torch" in text:
            run(pytorch_python(), "-c", text, cwd=tmp_path, env={"PYTHONPATH": None})
        else:
            converter.python("-c", text, cwd=tmp_path)
    assert (tmp_path / "model-int8-0000.params").exists()
