"""Editors, im2rec.py and PyInstaller."""

import shutil
import sys
from importlib.metadata import distributions
from pathlib import Path

import pytest

from mxforge.staging.stubs import ALIASES
from support.apache import apache_package
from support.commands import assert_refused, run
from support.im2rec import assert_packs_pictures

PROGRAM = """
import mxnet as mx

net = mx.gluon.nn.Dense(1)
net.initialize(mx.init.One())
net.hybridize()
print(net(mx.nd.array([[1, 2, 3]])).asscalar(), mx.libinfo.find_lib_path()[0])
"""


def test_an_editor_offers_every_operator(todays_tools):
    todays_tools.check("check_editor.py")


def test_the_table_of_aliases_is_the_librarys():
    script = Path(__file__).with_name("aliases.py")
    listed = run(sys.executable, script, apache_package() / "libmxnet.so").stdout
    assert listed == ALIASES.read_text()


def test_im2rec_says_that_it_needs_opencv(newest):
    (distribution,) = distributions(name="mxnet", path=[str(newest.site_packages)])
    command = distribution.entry_points["im2rec.py"]
    launcher = f"from {command.module} import {command.attr} as main; main()"
    assert_refused(newest.python("-c", launcher, check=False), "needs OpenCV", "py-opencv")


@pytest.mark.slow
def test_im2rec_runs_as_a_module(prefix_with, tmp_path):
    prefix = prefix_with("python=3.13", pip=("pytest opencv-python-headless",))
    python = prefix.path / "bin/python"
    assert_packs_pictures(python, [python, "-m", "mxnet.tools.im2rec"], tmp_path)


@pytest.mark.slow
def test_im2rec_among_bad_input(prefix_with):
    prefix_with("python=3.13", pip=("pytest opencv-python-headless",)).check("check_im2rec.py")


@pytest.mark.slow
def test_a_frozen_program_runs_without_its_environment(prefix_with, tmp_path):
    prefix = prefix_with("python=3.13", pip=("numpy pyinstaller",))
    (tmp_path / "predict.py").write_text(PROGRAM)
    library = (prefix.path / "lib/libmxnet.so").resolve()
    freeze = ("-m", "PyInstaller", "--add-binary", f"{library}:mxnet", "predict.py")
    prefix.python(*freeze, cwd=tmp_path, env={"PYINSTALLER_CONFIG_DIR": tmp_path})
    moved = shutil.move(tmp_path / "dist/predict", tmp_path / "other machine")
    printed = run("env", "-i", f"{moved}/predict").stdout
    assert printed == f"6.0 {moved}/_internal/mxnet/libmxnet.so\n"
