"""Environments with mxnet-julia, installed and activated as a user's are."""

import pytest

from support.commands import run
from support.packages import built_channel, installed


@pytest.fixture(scope="session")
def channel():
    return built_channel("cpu", "prebuilt")


@pytest.fixture(scope="session")
def prefix(channel):
    return installed(channel, "mxnet-julia", "mxnet")


@pytest.fixture
def activated(prefix, tmp_path):
    """Return a function that runs a command in the environment, with `tmp_path` as its folder."""

    def run_activated(*command, prefix=prefix, env=None, **options):
        variables = {
            "HOME": tmp_path,
            "OMP_NUM_THREADS": 1,
            "OPENBLAS_NUM_THREADS": 1,
            **(env or {}),
        }
        words = ("micromamba", "run", "--prefix", prefix, *command)
        return run(*words, env=variables, cwd=tmp_path, **options)

    return run_activated
