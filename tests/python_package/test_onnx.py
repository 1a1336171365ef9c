"""ONNX export and import, against ONNX Runtime. The checks themselves are in inside/."""

import pytest

FILES = ["check_onnx_operators.py", "check_onnx_models.py"]


@pytest.mark.parametrize("file", FILES)
def test_with_todays_onnx(file, todays_tools):
    todays_tools.check(file, "-m", "not slow")


@pytest.mark.slow
def test_the_large_networks_of_the_model_zoo(todays_tools):
    todays_tools.check("check_onnx_models.py", "-m", "slow")


@pytest.mark.slow
@pytest.mark.parametrize("file", FILES)
def test_with_an_older_onnx(file, older_tools):
    older_tools.check(file, "-m", "not slow")
