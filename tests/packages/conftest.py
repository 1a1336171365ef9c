import pytest

from support.packages import built_channel, installed


@pytest.fixture(scope="session")
def channel():
    return built_channel("cpu", "prebuilt")


@pytest.fixture(scope="session")
def dev_prefix(channel):
    return installed(channel, "mxnet-cpp-dev")
