"""The installed package, as a user meets it."""

import os
import re

import pytest

from mxforge.support.paths import project_root
from support.debian import fashion_mnist
from support.environments import create_environment
from support.gpus import DRIVER_TOO_OLD, simulated_gpus
from support.packages import installed

pytestmark = pytest.mark.slow

FIRST_WORDS = ("julia", "-e", "using MXNet; print(mx.gpu())")
# root may write anywhere until it gives up this capability.
AS_A_USER = ("setpriv", "--bounding-set=-dac_override") if os.geteuid() == 0 else ()
FIRST_PROGRAM, LOAD_PATH_LINE, _ = re.findall(
    r"```julia\n(.*?)```", (project_root() / "docs/julia.md").read_text("utf-8"), re.DOTALL
)


def test_using_needs_no_other_step(activated, tmp_path):
    assert activated(*FIRST_WORDS).stdout == "GPU0"
    assert not (tmp_path / ".julia").exists()


def test_a_read_only_environment_works(activated, channel, tmp_path):
    prefix = tmp_path / "env"
    create_environment(prefix, "mxnet-julia", channels=[channel.as_uri()])
    activated("find", prefix / "share", "-type", "d", "-exec", "chmod", "a-w", "{}", "+")
    try:
        words = (*AS_A_USER, "micromamba", "run", "--prefix", prefix, *FIRST_WORDS)
        assert activated(*words).stdout == "GPU0"
    finally:
        activated("find", prefix / "share", "-type", "d", "-exec", "chmod", "u+w", "{}", "+")
    assert list(tmp_path.glob(".julia/compiled/*/MXNet/*.ji"))


def test_deactivating_restores_the_variables(activated, prefix):
    script = """
        eval "$(micromamba shell hook --shell bash)"
        micromamba deactivate
        export JULIA_LOAD_PATH=mine
        micromamba activate "$0"
        printenv JULIA_LOAD_PATH
        micromamba deactivate
        printenv JULIA_LOAD_PATH
    """
    active, afterwards = activated("bash", "-c", script, prefix).stdout.splitlines()
    assert active.endswith("share/mxnet-julia")
    assert afterwards == "mine"


@pytest.mark.parametrize("specs", [("mxnet",), ("julia=1.10",)], ids=["newest", "oldest"])
def test_the_package_passes_its_own_tests(activated, channel, specs):
    prefix = installed(channel, "mxnet-julia", *specs)
    tests = prefix / "share/mxnet-julia/MXNet/test/runtests.jl"
    assert "Pass" in activated("julia", "-O0", "--threads=2", tests, prefix=prefix).stdout


def test_the_manuals_program_prints_what_it_says(activated, tmp_path):
    (tmp_path / "clusters.jl").write_text(FIRST_PROGRAM)
    printed = activated("julia", "clusters.jl").stdout
    assert printed.splitlines() == re.findall("# Prints (.*)", FIRST_PROGRAM)


def test_the_manuals_line_finds_the_package_without_activation(activated):
    script = LOAD_PATH_LINE + "using MXNet; print(copy(mx.ones(1)))"
    result = activated("env", "-u", "JULIA_LOAD_PATH", "julia", "-e", script)
    assert result.stdout == "Float32[1.0]"


@pytest.mark.debian
def test_the_tutorial_reaches_82_percent_on_fashion_mnist(activated):
    program = project_root() / "benchmarks/programs/perceptron.jl"
    assert float(activated("julia", program, fashion_mnist(), 4).stdout) >= 0.82


@pytest.mark.parametrize(("ending", "status"), [("", 0), ("exit(3)", 3), ("error()", 1)])
def test_the_process_ends_cleanly_with_work_and_an_error_queued(activated, ending, status):
    script = """
        atexit(() -> print(copy(mx.ones(1) .+ 1)))
        using MXNet
        x = mx.ones(300, 300)
        mx.take(x, mx.NDArray([999.0f0]), mode=:raise)
        foreach(_ -> mx.FullyConnected(x * x, x, num_hidden=300, no_bias=true), 1:50)
    """
    result = activated("julia", "-e", script + ending, env={"MALLOC_PERTURB_": 165}, check=False)
    assert (result.returncode, result.stdout) == (status, "Float32[2.0]"), result.stderr


@pytest.mark.parametrize("device", [0, 1])
def test_the_process_ends_cleanly_while_a_worker_frees_a_large_array(activated, device):
    """C's exit() sleeps after destroying the library's objects, so that a late worker shows."""
    script = f"""
        @ccall __cxa_atexit(cglobal(:sleep)::Ptr{{Cvoid}}, 1::Int, C_NULL::Ptr{{Cvoid}})::Cint
        using MXNet
        finalize(mx.zeros((20000, 10000), mx.cpu({device})))
    """
    assert activated("julia", "-e", script, check=False).returncode == 0


def test_the_process_ends_cleanly_while_another_thread_computes(activated):
    script = """
        using MXNet
        started = Base.Event()
        Threads.@spawn while true
            copy(mx.ones(100, 100) .+ 1)
            notify(started)
            yield()
        end
        wait(started)
    """
    assert activated("julia", "--threads=2", "-e", script, check=False).returncode == 0


def test_a_failed_save_keeps_the_earlier_checkpoint(activated, tmp_path):
    def saving(units):
        return f"""
            using MXNet
            network = mx.FullyConnected(mx.Variable(:data), name=:fc, num_hidden={units})
            mx.save_checkpoint(network, Dict(:fc_bias => mx.ones({units})), Dict(), "out/model", 1)
        """

    (folder := tmp_path / "out").mkdir()
    activated("julia", "-e", saving(1))
    before = {path.name: path.read_bytes() for path in folder.iterdir()}
    # Files may have 4 KiB. Only the last bytes of the first go past that, and most of the second.
    limited = ("bash", "-c", 'trap "" XFSZ; ulimit -f 4; exec "$@"', "bash")
    for units in (1020, 100_000):
        result = activated(*limited, "julia", "-e", saving(units), check=False)
        assert result.returncode == 1
        assert re.search("model-0001.params.*File too large", result.stderr)
        assert {path.name: path.read_bytes() for path in folder.iterdir()} == before


def test_a_library_that_does_not_load_is_named(activated):
    activated(*FIRST_WORDS)
    result = activated(*FIRST_WORDS, env={"MXNET_LIBRARY_PATH": "/absent.so"}, check=False)
    assert result.returncode == 1
    assert "/absent.so" in result.stderr
    assert "Check MXNET_LIBRARY_PATH" in result.stderr


@pytest.mark.parametrize("count", [0, 2])
def test_an_absent_gpu_is_an_exception_in_the_cuda_library(activated, count):
    """The GPUs are simulated, and compute only copies and matrix products."""
    script = """
        using MXNet, Test
        count = parse(Int, ARGS[1])
        @test mx.num_gpus() == count
        x, w = rand(Float32, 3, 5), rand(Float32, 3, 2)
        network = mx.FullyConnected(mx.Variable(:data), name=:fc, num_hidden=2, no_bias=true)
        mx.save_checkpoint(network, Dict(:fc_weight => mx.NDArray(w)), Dict(), "model", 0)
        function predict(context)
            model = mx.load_checkpoint("model", 0, mx.FeedForward; context)
            return mx.predict(model, mx.ArrayDataProvider(x, batch_size=2))
        end
        @test_throws mx.MXError mx.zeros((2, 3), mx.gpu(count))
        @test_throws mx.MXError predict(mx.gpu(count))
        for context in [mx.cpu(); mx.gpu.(0:(count - 1))]
            @test copy(mx.NDArray(x, context)) == x
            @test predict(context) ≈ w' * x
        end
        print("done")
    """
    assert activated("julia", "-e", script, count, env=simulated_gpus(count)).stdout == "done"


def test_a_gpu_that_the_driver_refuses_gives_the_drivers_reason(activated):
    variables = simulated_gpus(1, driver_error=DRIVER_TOO_OLD)
    script = "using MXNet; mx.ones((2,), mx.gpu())"
    result = activated("julia", "-e", script, env=variables, check=False)
    assert result.returncode == 1
    assert re.search("cannot use GPU0.*driver version is insufficient", result.stderr)
