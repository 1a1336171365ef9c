"""The same cases on Apache's other Linux binaries, which other compilers and options made."""

import pytest

from mends.test_faults import CASES, FAULTS
from support import arm
from support.commands import scons
from support.gpus import simulated_gpus
from support.library import mended_library

pytestmark = pytest.mark.slow


def test_the_cuda_library_on_the_cpu(ours):
    variables = simulated_gpus(1, library=mended_library("device=cuda11"))
    assert ours(FAULTS, *CASES, env=variables).stdout.split() == CASES


def test_the_arm_library_under_qemu(tmp_path):
    specs = ("python=3.13", "numpy", "requests", "openblas", "libgomp")
    prefix = arm.create_arm_environment(tmp_path / "env", *specs)
    build, stage = tmp_path / "build", tmp_path / "stage"
    settings = (f"prefix={prefix}", f"build_dir={build}", f"stage_dir={stage}")
    scons("variant=prebuilt,aarch64", *settings, stage / "mxnet", env=arm.with_cross_tools())
    variables = {
        "MXNET_LIBRARY_PATH": build / "lib/libmxnet.so",
        "PYTHONPATH": stage / "mxnet/site-packages",
    }
    result = arm.under_qemu(prefix / "bin/python3.13", FAULTS, *CASES, env=variables)
    assert result.stdout.split() == CASES
