"""The frontend, an example and `doctor` on the packaged CUDA library, over simulated GPUs."""

import json
import re
import struct
from pathlib import Path

import pytest

from mxforge.support.paths import project_root
from support.commands import assert_refused, mxforge, run
from support.cpp import WARNINGS, compile_program
from support.environments import shared_environment
from support.gpus import DRIVER_TOO_OLD, simulated_gpus
from support.library import mended_library

pytestmark = pytest.mark.slow

NO_DEVICE = "the driver says: no CUDA-capable device is detected"
TOO_OLD = "the driver says: CUDA driver version is insufficient for CUDA runtime version"
MACHINES = pytest.mark.parametrize(
    ("count", "driver_error", "reason"),
    [
        (0, 0, NO_DEVICE),
        (1, DRIVER_TOO_OLD, TOO_OLD),
        (1, 0, "there is only GPU 0"),
        (4, 0, "there are only GPUs 0 to 3"),
    ],
    ids=["none", "old driver", "one", "four"],
)


def packaged_library():
    return mended_library("device=cuda11")


def machine(count, driver_error=0):
    library = packaged_library()
    return simulated_gpus(count, driver_error=driver_error, preload=True, library=library)


@pytest.fixture(scope="module")
def run_suite(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gpu")
    program = compile_program(
        Path(__file__).with_name("frontend.cpp"),
        folder / "frontend",
        *WARNINGS,
        f"-I{project_root() / 'tests/frontend/suite'}",
        *("-idirafter", shared_environment("doctest", "glog") / "include"),
    )

    def run_suite(name, variables):
        report = run(program, f"--test-suite={name}", env=variables, cwd=folder, timeout=300).stdout
        assert re.search(r"test cases: +([1-9]\d*) \| +\1 passed", report), report

    run_suite("save", machine(4))
    return run_suite


@MACHINES
def test_an_absent_gpu_throws_with_the_reason(run_suite, count, driver_error, reason):
    run_suite("absent", {**machine(count, driver_error), "REASON": reason})


def test_the_cpu_library_gives_its_own_reason(run_suite):
    run_suite("absent", {"REASON": "this libmxnet was built without CUDA"})


@pytest.mark.parametrize("engine", ["ThreadedEnginePerDevice", "NaiveEngine"])
@pytest.mark.parametrize("count", [1, 4])
def test_the_frontend_works_on_gpus(run_suite, count, engine):
    run_suite("present", {**machine(count), "MXNET_ENGINE_TYPE": engine})


@pytest.fixture(scope="module")
def mlp_gpu(tmp_path_factory):
    """The example, in a folder with twenty blank pictures of each part of MNIST."""
    folder = tmp_path_factory.mktemp("example")
    for part in ("train", "t10k"):
        images = struct.pack(">4I", 0x803, 20, 28, 28) + bytes(20 * 28 * 28)
        labels = struct.pack(">2I", 0x801, 20) + bytes(20)
        (folder / f"{part}-images-idx3-ubyte").write_bytes(images)
        (folder / f"{part}-labels-idx1-ubyte").write_bytes(labels)
    return compile_program(project_root() / "cpp-package/example/mlp_gpu.cpp", folder / "mlp_gpu")


@MACHINES
def test_mlp_gpu_names_the_reason(mlp_gpu, count, driver_error, reason):
    result = run(mlp_gpu, "--device=gpu:4", env=machine(count, driver_error), check=False)
    assert_refused(result, f"found no GPU number 4: {reason}", "--device cpu")


@pytest.mark.parametrize("count", [1, 4])
def test_mlp_gpu_runs_to_its_end_and_saves(mlp_gpu, count, tmp_path):
    options = ("--data", mlp_gpu.parent, "--batch-size=10", "--epochs=2", "--save=model")
    result = run(mlp_gpu, f"--device=gpu:{count - 1}", *options, env=machine(count), cwd=tmp_path)
    assert result.stdout.count("test accuracy") == 2
    assert (tmp_path / "model-0000.params").stat().st_size > 4 * 784 * 128


@MACHINES
def test_doctor_counts_the_gpus_or_says_why_there_are_none(count, driver_error, reason):
    variables = {**machine(count, driver_error), "LD_PRELOAD": None}
    report = json.loads(mxforge("doctor", "--json", packaged_library(), env=variables).stdout)
    usable = 0 if driver_error else count
    assert (report["loads"], report["faults"], report["gpu_count"]) == (True, [], usable)
    warning = f"Only the CPU can be used. {reason[0].upper()}{reason[1:]}."
    assert report["warnings"] == ([] if usable else [warning])


def test_doctor_shows_the_count():
    variables = {**machine(4), "LD_PRELOAD": None}
    assert "\nGPUs      4\n" in mxforge("doctor", packaged_library(), env=variables).stdout
