"""A predictor in a long-lived process with many threads."""

import pytest

from support.commands import run
from support.cpp import include_flags, link_flags

MIB = 1024


@pytest.fixture
def server(program, models):
    return lambda *arguments: run(program("server"), *arguments, cwd=models).stdout


# "small" is planned, and "mask" goes the general way.
@pytest.mark.parametrize("setup", ["small", "mask", "small lowest-latency"])
def test_ten_thousand_threads_leave_little_behind(server, setup):
    # The C API itself keeps 1 KiB for each thread that has asked an array for its shape.
    assert int(server("thread-per-request", *setup.split())) < 16 * MIB


@pytest.mark.parametrize("model", ["any-size", pytest.param("lstm", marks=pytest.mark.slow)])
def test_memory_is_flat_over_a_thousand_shapes(server, model):
    assert int(server("many-shapes", model)) < 8 * MIB


@pytest.mark.parametrize("setup", ["small", "mask", "small lowest-latency"])
def test_fork_beside_predicting_threads(server, setup):
    server("fork", *setup.split())


@pytest.mark.parametrize("setup", ["resnet18_v2", "resnet18_v2 lowest-latency"])
def test_lanes_that_start_together_get_the_serial_results(server, setup):
    server("race-to-start", *setup.split())


@pytest.mark.parametrize("model", ["any-size", "upsampling"])
def test_lanes_make_and_free_plans_at_once_without_deadlock_or_wrong_results(server, model):
    server("replan", model)


def test_the_threads_option_sizes_the_team(server):
    assert int(server("count-threads", "small")) == 3


def test_a_call_does_not_queue_behind_the_programs_own_work(server):
    server("beside-other-work", "small")


def test_lowest_latency_is_refused_once_the_engine_runs(server):
    assert "MXNET_ENGINE_TYPE=NaiveEngine" in server("too-late", "small")


@pytest.mark.parametrize("model", ["small", "mask"])
def test_a_global_predictor_ends_cleanly(server, model):
    server("global", model)


def test_the_plain_link_line_needs_no_pthread_flag(models, tmp_path):
    source = """
        #include <mxnet-cpp/predictor.h>
        using namespace mxnet::cpp;
        int main() {
          const NDArray input(std::vector<float>(432), Shape(1, 3, 12, 12), Context::cpu());
          std::cout << inference::Predictor("small").Predict(input).Size();
        }
    """
    plain = [flag for flag in link_flags() if flag != "-pthread"]
    run("g++", *include_flags(), "-xc++", "-", "-o", tmp_path / "main", *plain, input=source)
    assert run(tmp_path / "main", cwd=models).stdout == "10"
