"""A predictor in a long-lived process with many threads."""

from pathlib import Path

import pytest

from support.commands import run
from support.cpp import compile_program, include_flags, link_flags

PROGRAMS = Path(__file__).parent / "programs"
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


# "upsampling" ends in a convolution, whose output is in oneDNN's layout.
@pytest.mark.parametrize("model", ["small", "upsampling", "int8-uncalibrated"])
def test_a_call_does_not_queue_behind_the_programs_own_work(server, model):
    server("beside-other-work", model)


@pytest.mark.parametrize("model", ["small", "mask"])
def test_a_call_does_not_wait_for_another_model(server, model):
    server("beside-another-model", model)


@pytest.mark.parametrize("model", ["small", "mask"])
def test_refused_calls_leak_nothing(server, model):
    assert int(server("refused-calls", model)) < 100


def test_one_plan_serves_every_batch_size(server):
    # A plan for each would take 130 MiB.
    assert int(server("many-batch-sizes", "residual")) < 16 * MIB


@pytest.mark.parametrize("setup", ["small", "residual", "mask", "small lowest-latency"])
def test_exit_beside_predicting_threads(program, models, setup):
    # glibc then overwrites what is freed, so that a late use fails nearly every time.
    variables = {"MALLOC_PERTURB_": 165}
    for _ in range(2):
        run(program("server"), "exit-while-predicting", *setup.split(), cwd=models, env=variables)


def test_a_destructor_may_join_a_predicting_thread_at_exit(server):
    server("join-at-exit", "small")


def test_the_kernel_caches_are_bounded_unless_the_user_has_chosen(program):
    command = (program("server"), "environment", "")
    assert run(*command).stdout == "256\n"
    assert run(*command, env={"MXNET_MKLDNN_CACHE_NUM": 7}).stdout == "7\n"


def test_a_plugin_is_loaded_and_closed_at_no_lasting_cost(precompiled, models, tmp_path):
    """The plugin also forbids the predictor to set variables, which the host checks."""
    (tmp_path / "exports").write_text("{ global: Predict; local: *; };")
    flags = ("-shared", "-fPIC", f"-Wl,--version-script={tmp_path / 'exports'}", *precompiled)
    plugin = compile_program(PROGRAMS / "plugin.cpp", tmp_path / "plugin.so", *flags)
    run("g++", PROGRAMS / "host.cpp", "-o", tmp_path / "host", "-ldl", "-pthread")
    threads, kibibytes, variable = run(tmp_path / "host", plugin, cwd=models).stdout.split()
    assert (int(threads), variable) == (0, "unset")
    assert int(kibibytes) < 4 * MIB


def test_threadsanitizer_finds_no_race(models, tmp_path):
    program = compile_program(
        PROGRAMS / "races.cpp", tmp_path / "races", "-fsanitize=thread", "-g1"
    )
    # libmxnet is not instrumented, so the sanitizer cannot see how its threads are ordered.
    variables = {"TSAN_OPTIONS": "ignore_noninstrumented_modules=1", "OMP_NUM_THREADS": 1}
    # GCC 11's sanitizer cannot cope with the address randomisation of recent kernels.
    result = run("setarch", "-R", program, cwd=models, env=variables)
    assert result.stdout == "finished\n"
    assert "ThreadSanitizer" not in result.stderr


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
