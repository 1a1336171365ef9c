"""mxforge installed by pip carries all that a build needs."""

import shutil
import sys
from pathlib import Path

import pytest

from mxforge.support.paths import project_root
from support.commands import run
from support.packages import snapshot_of_project
from support.recipe import assert_finds_the_graph, render

PIP_OFFLINE = ("--no-deps", "--no-index", "--no-build-isolation")


def install(requirement, folder):
    """Install into a virtual environment that borrows the tool environment's libraries."""
    run(sys.executable, "-m", "venv", "--system-site-packages", "--without-pip", folder)
    run(folder / "bin/python", "-m", "pip", "install", *PIP_OFFLINE, requirement)
    return folder


def root_of(venv):
    script = "from mxforge.support.paths import project_root; print(project_root())"
    return Path(run(venv / "bin/python", "-c", script, cwd=venv).stdout.strip())


@pytest.fixture(scope="module")
def from_wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("from-wheel")
    run(sys.executable, "-m", "pip", "wheel", *PIP_OFFLINE, "--wheel-dir", folder, project_root())
    return install(next(folder.glob("*.whl")), folder / "venv")


@pytest.fixture(scope="module")
def from_git(tmp_path_factory):
    folder = tmp_path_factory.mktemp("from-git")
    repository = snapshot_of_project(folder / "repository")
    return install(f"git+{repository.as_uri()}", folder / "venv")


@pytest.mark.parametrize("route", ["from_wheel", "from_git"])
def test_the_installed_recipe_finds_the_graph(request, tmp_path, route):
    venv = request.getfixturevalue(route)
    root = root_of(venv)
    assert root.is_relative_to(venv)
    assert "cuda12, mkl, prebuilt" in " ".join(
        run(venv / "bin/mxforge", "build", "--help", cwd=tmp_path).stdout.split()
    )
    assert_finds_the_graph(render(recipe=root / "recipe", scratch=tmp_path))


@pytest.mark.slow
def test_it_builds_the_same_files_as_a_checkout(from_wheel, channel, tmp_path):
    shutil.copytree(channel, tmp_path / "dist")
    # None of what ./run sets may be needed.
    variables = dict.fromkeys(["CONDARC", "CONDA_BLD_PATH", "CONDA_PREFIX"])
    result = run(from_wheel / "bin/mxforge", "build", cwd=tmp_path, env=variables)
    assert "already has these packages" in result.stderr
    assert "other files" not in result.stderr
    assert f"conda install -c {(tmp_path / 'dist').as_uri()}" in result.stdout
