"""The predictor on simulated GPUs, where Apache's CUDA library runs but no kernel does."""

from pathlib import Path

import pytest

from support.commands import run
from support.cpp import WARNINGS, compile_program
from support.gpus import DRIVER_TOO_OLD, simulated_gpus

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def lines(precompiled, tmp_path_factory):
    source = Path(__file__).parent / "programs/gpus.cpp"
    flags = (*WARNINGS, *precompiled, "-Wl,--no-as-needed", "-ldl")
    program = compile_program(source, tmp_path_factory.mktemp("gpus") / "gpus", *flags)

    def lines(scenario, count, **settings):
        variables = simulated_gpus(count, preload=True, **settings)
        return run(program, scenario, env=variables).stdout.splitlines()

    return lines


@pytest.mark.parametrize(
    ("count", "settings", "reason"),
    [
        (0, {}, "the driver says"),
        (1, {}, "there is only GPU 0"),
        (2, {"driver_error": DRIVER_TOO_OLD}, "driver version is insufficient"),
    ],
)
def test_an_absent_gpu_throws_and_the_cpu_still_serves(lines, count, settings, reason):
    with_weights, without_weights, on_the_cpu = lines("absent", count, **settings)
    assert reason in with_weights
    assert reason in without_weights
    assert on_the_cpu == "6"


def test_four_predictors_compute_on_four_gpus_at_once(lines):
    assert lines("side-by-side", 4, product_milliseconds=1500) == ["0 2 4 6 4"]


def test_inputs_and_outputs_may_be_on_any_device(lines):
    assert lines("arrays", 2) == ["1[6, ][6, ][6, ]"] * 3


def test_a_forked_child_gets_an_error_and_the_parent_goes_on(lines):
    inherited, new, on_the_cpu, parent = lines("forked", 1)
    assert "cannot run in a forked child" in inherited
    assert "the driver says: initialization error" in new
    assert (on_the_cpu, parent) == ("4", "0 6")
