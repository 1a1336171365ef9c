"""Apache's own Python package over either library, so that only the library's mends are tested."""

import pytest

from support.apache import apache_package, apache_python
from support.commands import run
from support.library import mended_library


def python_over(library):
    interpreter, variables = apache_python()
    variables |= {"MXNET_LIBRARY_PATH": library, "OMP_NUM_THREADS": "1"}

    def python(*arguments, env=None, **options):
        return run(interpreter, *arguments, env={**variables, **(env or {})}, **options)

    return python


@pytest.fixture(scope="session")
def ours():
    return python_over(mended_library())


@pytest.fixture(scope="session")
def apaches():
    return python_over(apache_package() / "libmxnet.so")
