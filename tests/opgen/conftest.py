import pytest

from mxforge.opgen import Registry
from mxforge.opgen.registry import RawArgument, RawOperator


@pytest.fixture(scope="session")
def registry_of():
    """Make a registry of one operator, with an input and the given argument types."""

    def make(name="Example", description="", **types):
        arguments = {"data": "NDArray-or-Symbol", **types}
        raw = tuple(RawArgument(key, text, description) for key, text in arguments.items())
        return Registry(10901, (RawOperator(name, description, "", raw),))

    return make
