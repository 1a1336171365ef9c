"""The models and programs that the predictor's tests share."""

import functools
from pathlib import Path

import pytest

from mxforge.support.paths import project_root
from support.apache import apache_python
from support.commands import run
from support.cpp import WARNINGS, include_flags, link_flags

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
def precompiled(tmp_path_factory):
    """What to add to a compiler's command, so that it does not compile the predictor again."""
    made = tmp_path_factory.mktemp("predictor") / "predictor.o"
    source = project_root() / "cpp-package/src/predictor.cpp"
    run("g++", "-std=c++11", "-fPIC", *WARNINGS, *include_flags(), "-c", source, "-o", made)
    return ("-DMXNET_CPP_PRECOMPILED", made)


@pytest.fixture(scope="session")
def program(precompiled, tmp_path_factory):
    """A function that returns the named program, on our library or on Apache's `unmended` one."""
    folder = tmp_path_factory.mktemp("programs")
    definition, predictor = precompiled

    @functools.cache
    def compiled(name):
        source, made = HERE / f"programs/{name}.cpp", folder / f"{name}.o"
        run("g++", "-std=c++11", definition, *WARNINGS, *include_flags(), "-c", source, "-o", made)
        return made

    @functools.cache
    def program(name, unmended=False):
        linked = folder / (f"{name}-unmended" if unmended else name)
        run("g++", compiled(name), predictor, "-o", linked, *link_flags(unmended))
        return linked

    return program
