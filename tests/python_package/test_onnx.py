"""ONNX export and import, against ONNX Runtime. The checks themselves are in inside/."""

import pytest

FILES = ["check_onnx_operators.py", "check_onnx_models.py", "check_onnx_import.py"]


@pytest.mark.parametrize("file", FILES)
def test_with_todays_onnx(file, todays_tools):
    todays_tools.check(file, "-m", "not slow")


@pytest.mark.slow
@pytest.mark.parametrize("file", ["check_onnx_models.py", "check_onnx_import.py"])
def test_the_large_networks_and_the_test_suite_of_onnx(file, todays_tools):
    todays_tools.check(file, "-m", "slow")


@pytest.mark.slow
@pytest.mark.parametrize("file", FILES)
def test_with_an_older_onnx(file, older_tools):
    older_tools.check(file, "-m", "not slow")
