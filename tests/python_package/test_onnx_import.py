"""The import from ONNX, against ONNX Runtime and PyTorch. The checks themselves are in inside/."""

from pathlib import Path

import pytest

from support.commands import run
from support.pytorch import pytorch_python

FILES = ["check_onnx_import.py", "check_onnx_import_sweep.py"]
EXPORTS = Path(__file__).with_name("inside") / "torch_exports.py"
DOWNLOAD = """
import shutil, sys
from huggingface_hub import hf_hub_download
shutil.copy(hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"), sys.argv[1])
"""


def test_with_todays_onnx(todays_tools):
    todays_tools.check(FILES[0], EXPORTS.with_name(FILES[1]), "-m", "not slow")


@pytest.mark.slow
@pytest.mark.parametrize("file", [*FILES, "check_onnx_backend.py"])
def test_the_long_checks(file, todays_tools):
    todays_tools.check(file, "-m", "slow")


@pytest.mark.slow
def test_with_an_older_onnx(older_tools):
    """The sweep is left out, as that ONNX Runtime departs from the standard in its corners."""
    older_tools.check("check_onnx_import.py", "-m", "not slow")


@pytest.mark.slow
def test_what_pytorch_exports(todays_tools, tmp_path, monkeypatch):
    run(pytorch_python(), EXPORTS, tmp_path, env={"PYTHONPATH": None, "OMP_NUM_THREADS": 1})
    monkeypatch.setenv("ONNX_MODELS", str(tmp_path))
    todays_tools.check("check_onnx_import_models.py", "-k", "pytorch")


@pytest.mark.slow
def test_a_sentence_encoder_as_it_is_downloaded(todays_tools, tmp_path, monkeypatch):
    run(pytorch_python(), "-c", DOWNLOAD, tmp_path / "minilm.onnx", env={"PYTHONPATH": None})
    monkeypatch.setenv("ONNX_MODELS", str(tmp_path))
    todays_tools.check("check_onnx_import_models.py", "-k", "minilm")
