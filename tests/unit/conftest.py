"""Rules for the tests that call mxforge in this process."""

import pytest

from mxforge.support.console import warn


@pytest.fixture(autouse=True)
def _warnings_are_new():
    """A warning is printed once, and pytest gives the next case a passed one's folder."""
    warn.cache_clear()
