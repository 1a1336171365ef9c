"""The export to ONNX, against ONNX Runtime. The checks themselves are in inside/."""

import pytest

FILES = [
    "check_onnx_operators.py",
    "check_onnx_sweep.py",
    "check_onnx_models.py",
    "check_onnx_families.py",
]
# Without --no-deps, GluonCV would bring the OpenCV that needs a desktop's libraries.
TOOLKITS = (
    "pytest onnx onnxruntime opencv-python-headless setuptools tqdm matplotlib portalocker pillow "
    "scipy yacs pandas pyyaml autocfg",
    "--no-deps gluoncv==0.10.5.post0 gluonnlp==0.10.0",
)


@pytest.mark.parametrize("file", FILES)
def test_with_todays_onnx(file, todays_tools):
    todays_tools.check(file, "-m", "not slow")


@pytest.mark.slow
@pytest.mark.parametrize("file", ["check_onnx_sweep.py", "check_onnx_models.py"])
def test_the_long_checks(file, todays_tools):
    todays_tools.check(file, "-m", "slow")


@pytest.mark.slow
@pytest.mark.parametrize("file", FILES)
def test_with_an_older_onnx(file, older_tools):
    older_tools.check(file, "-m", "not slow")


@pytest.mark.slow
@pytest.mark.parametrize("family", ["detection", "segmentation", "pose", "bert"])
def test_the_networks_of_gluoncv_and_gluonnlp(family, prefix_with):
    prefix_with("python=3.13", pip=TOOLKITS).check("check_onnx_toolkits.py", "-k", family)
