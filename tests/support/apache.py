"""Apache's wheels, exactly as published."""

from mxforge.config.releases import Wheel
from mxforge.fetch.wheels import unpacked
from support.environments import shared_environment

_TABLE = """
1.9.1 mxnet 1.9.1 manylinux2014_x86_64
    65d5dac162c87a14d138d888b54494d515036d9047ae804ff51f770bd02197a6
1.9.1-cuda mxnet-cu112 1.9.1 manylinux2014_x86_64
    70137a60eef49241b1137231bbd6bdeedbb0eca83e136f864ead36998814bfe5
1.9.1-aarch64 mxnet 1.9.1 manylinux2014_aarch64
    5e51a0c05d99f8f1b3b5e7c02170be57af2e6edb3ad9af2cb9551ace3e22942c
1.9.0 mxnet 1.9.0 manylinux2014_x86_64
    ee5639b9e565bd621d3a011f6df2835ded439605ef41245d65b9ac20c2dddcc1
1.6.0 mxnet 1.6.0 any
    f18406c87a6dba2d1bc6b95dcab0a7e798079a392f85281143804ab897dec916
1.5.1 mxnet 1.5.1.post0 manylinux1_x86_64
    582860f3a9deaa5175049039f6de47e6dad6b975f294a8d5476766b68c4b8549
1.2.1 mxnet 1.2.1.post1 manylinux1_x86_64
    7cd50873df2f2e7b1d371a32ae0ecdb0a715cb833fc2c48a0c21a1e1e9eab6c1
1.4.1 mxnet 1.4.1 manylinux1_x86_64
    f21757354c25d2bff1e5693b86e35bd540bf420ba33580ffa32b72f4b04f6a14
1.3.1 mxnet 1.3.1 manylinux1_x86_64
    939575fddd45e8ba39177dd3d53ccce64dea312bc08f493392b1ecace9e1b117
1.1.0 mxnet 1.1.0.post0 manylinux1_x86_64
    475a854e62b54709813385987ee07b8ac8e255946b33d7efa1d1c81364af3db7
1.0.0 mxnet 1.0.0.post4 manylinux1_x86_64
    86b1c08feb510304f0bc914b824e63b79dff7077a66747dda1f3a8ce15effc73
1.7.0-windows mxnet 1.7.0.post2 win_amd64
    3a1e46a23b0106a718bfa54a75df49f889c63c8dba0751aed0a9989a775cdb3d
1.5.0-windows mxnet 1.5.0 win_amd64
    272435960a316c66c24f8774179344294618357be67d3ced8b3c87adbf41e121
1.5.0-windows-cuda mxnet-cu101 1.5.0 win_amd64
    e62560654e61538a4a561003b046a79e789c1baff2c08e621c2af4da71869208
"""
_ROWS = (row.split() for row in _TABLE.replace("\n    ", " ").strip().splitlines())
WHEELS = {key: Wheel(*fields) for key, *fields in _ROWS}


def apache_package(key="1.9.1"):
    """Return the wheel's `mxnet/` folder: the library, `include/` and the Python package."""
    return unpacked(WHEELS[key]) / "mxnet"


def apache_python():
    """Return an interpreter and the variables with which it imports the unpatched 1.9.1 wheel."""
    prefix = shared_environment("python=3.10", "numpy=1.23", "requests", "setuptools")
    variables = {"PYTHONPATH": apache_package().parent, "PYTHONDONTWRITEBYTECODE": "1"}
    return prefix / "bin/python", variables
