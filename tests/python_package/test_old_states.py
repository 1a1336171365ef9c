"""Training that one of Apache's older wheels began goes on here as it would have there."""

import json
from pathlib import Path

import pytest

from support.apache import apache_package
from support.commands import run
from support.environments import shared_environment

PROGRAM = Path(__file__).with_name("inside") / "resume_training.py"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("release", "python"),
    [
        ("1.0.0", "2.7"),
        ("1.1.0", "3.6"),
        ("1.2.1", "2.7"),
        ("1.3.1", "3.6"),
        ("1.4.1", "3.6"),
        ("1.5.1", "3.6"),
        ("1.6.0", "3.6"),
    ],
)
def test_training_resumes(release, python, newest, tmp_path):
    old = shared_environment(f"python={python}", "numpy", "requests") / "bin/python"
    variables = {"PYTHONPATH": apache_package(release).parent, "OMP_NUM_THREADS": "1"}
    wanted = json.loads(run(old, "-B", PROGRAM, "save", env=variables, cwd=tmp_path).stdout)
    actual = json.loads(newest.python(PROGRAM, "load", cwd=tmp_path).stdout)
    if release < "1.2":
        # Its NAG inherited SGD's update by mistake, so it would have gone on with another formula.
        del wanted["nag"], actual["nag"]
    assert actual == {name: pytest.approx(values, rel=1e-4) for name, values in wanted.items()}
