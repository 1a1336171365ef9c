"""The models and programs that the predictor's tests share."""

import functools
from pathlib import Path

import pytest

from support.apache import apache_python
from support.commands import run
from support.cpp import WARNINGS, compile_program

HERE = Path(__file__).parent


@pytest.fixture(scope="session")
def export(tmp_path_factory):
    """A function that returns a folder with the fixed models and a number of random graphs."""

    @functools.cache
    def export(random_graphs):
        folder = tmp_path_factory.mktemp("models")
        python, variables = apache_python()
        plain = {"MXNET_SUBGRAPH_BACKEND": "NONE", "OMP_NUM_THREADS": "1"}
        run(python, HERE / "models.py", random_graphs, env=variables | plain, cwd=folder)
        return folder

    return export


@pytest.fixture(scope="session")
def models(export):
    return export(50)


@pytest.fixture(scope="session")
def program(tmp_path_factory):
    """A function that returns the named program, compiled on first use."""
    folder = tmp_path_factory.mktemp("programs")
    return functools.cache(
        lambda name: compile_program(HERE / f"programs/{name}.cpp", folder / name, *WARNINGS)
    )
