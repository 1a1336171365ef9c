"""The patched package, on each Python and NumPy, against Apache's wheel on NumPy 1.23."""

import json
import sys
from pathlib import Path

import pytest

from mxforge.fetch.wheels import Wheel, unpacked
from support.commands import run
from support.tour import EXTRAS, TOUR, assert_same_tour, unpatched

AUDIT = Path(__file__).with_name("audit.py")
QUICK = ["python=3.10 numpy=1.23", "python=3.13 numpy"]
SLOW = [
    *("python=3.10 numpy=1.24", "python=3.10 numpy=2.2", "python=3.11 numpy=1.23"),
    *("python=3.11 numpy=1.25", "python=3.11 numpy=2.0", "python=3.12 numpy=2.3"),
    *("python=3.13 numpy=2.1", "python=3.13 numpy=2.4", "python=3.14 numpy"),
    "python=3.12 numpy=1.26",
]
every_environment = pytest.mark.parametrize(
    "specs", [*QUICK, *(pytest.param(specs, marks=pytest.mark.slow) for specs in SLOW)]
)


@pytest.fixture(scope="module")
def baseline(tmp_path_factory):
    folder = tmp_path_factory.mktemp("baseline")
    assert "NumPy 1.23" in unpatched(TOUR, "run", folder).stdout
    return folder


@every_environment
def test_values_dtypes_and_saved_files_match_the_wheel(specs, prefix_with, baseline, tmp_path):
    warnings = assert_same_tour(prefix_with(specs), baseline, tmp_path)
    assert unpatched(TOUR, "open", tmp_path).stdout.startswith("0 differences")
    # The tour asks for integers that wrap, which NumPy 1.24 to 1.26 remark on.
    assert [line for line in warnings if "out-of-bound" not in line] == []


@every_environment
def test_no_file_uses_a_removed_or_deprecated_name(specs, prefix_with):
    assert prefix_with(specs).python(AUDIT).stdout.startswith("0 findings")


@every_environment
def test_pip_check_passes_without_setuptools(specs, prefix_with):
    prefix = prefix_with(specs)
    assert "No module named" in prefix.python("-c", "import setuptools", check=False).stderr
    pip = (sys.executable, "-m", "pip", "--python", prefix.path / "bin/python")
    assert "No broken requirements" in run(*pip, "check", env={"PYTHONPATH": None}).stdout
    assert "mxnet==1.9.1" in run(*pip, "freeze").stdout


def test_the_windows_package_uses_no_removed_or_deprecated_name(newest, staged):
    report = newest.python("-B", AUDIT, env={"PYTHONPATH": staged("1.7.0")}).stdout
    assert report.startswith(f"0 findings in {staged('1.7.0')}")


def test_the_audit_sees_what_the_patches_mend(newest, tmp_path):
    (tmp_path / "mxnet").mkdir()
    (tmp_path / "mxnet/__init__.py").write_text(
        "import numpy as onp\nfrom distutils import version\ndef f(): onp.NaN, onp.core.numeric\n"
    )
    result = newest.python(AUDIT, env={"PYTHONPATH": tmp_path}, check=False)
    assert result.returncode == 1
    for finding in [":2: distutils.version is", ":3: numpy.NaN is missing", ":3: numpy.core"]:
        assert finding in result.stdout


def test_the_comparison_sees_a_value_a_dtype_and_a_gap(newest, baseline, tmp_path):
    results = json.loads((baseline / "results.json").read_text())
    results["ndarray"]["float32"]["0"]["values"][1] += 0.01
    results["metrics"]["mae float32"]["0"]["1"]["dtype"] = "float32"
    del results["sparse"]["kvstore"]
    (tmp_path / "results.json").write_text(json.dumps(results))
    result = newest.python(TOUR, "compare", baseline, tmp_path, check=False)
    assert result.returncode == 1
    assert result.stdout.splitlines()[-1].startswith("3 differences")


@pytest.mark.slow
def test_scipy_and_opencv_routes_match_the_wheel(prefix_with, baseline_with_extras, tmp_path):
    prefix = prefix_with(" ".join(["python=3.13", "numpy", *EXTRAS]))
    assert assert_same_tour(prefix, baseline_with_extras, tmp_path, "--extras") == []


@pytest.mark.slow
@pytest.mark.parametrize("specs", QUICK)
def test_the_windows_package_matches_its_version_on_linux(specs, prefix_with, tmp_path):
    digest = "bae3283eee4ee3c43b64856026e07000781d872d344b36025a40b7e57ddba648"
    linux = unpacked(Wheel("mxnet", "1.7.0.post2", "manylinux2014_x86_64", digest))
    ran = unpatched(TOUR, "run", tmp_path / "old", env={"PYTHONPATH": linux})
    assert "mxnet 1.7.0" in ran.stdout
    prefix = prefix_with(specs, "1.7.0", linux / "mxnet")
    assert_same_tour(prefix, tmp_path / "old", tmp_path / "new")
