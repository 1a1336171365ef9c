"""The packages beside other conda-forge packages, in one prefix and one process."""

import pytest

from support.commands import mxforge, run
from support.consumers import PROGRAMS, output_of
from support.packages import built_channel, installed

NEIGHBOURS = ("scipy", "py-opencv=4=headless*", "py-xgboost=*=cpu*")
MODULES = ["mxnet", "scipy.linalg", "cv2", "xgboost"]
each_blas = pytest.mark.parametrize("overlays", [(), ("mkl",)], ids=str)


@pytest.mark.slow
@pytest.mark.parametrize("order", [MODULES, MODULES[::-1]], ids=["mxnet first", "mxnet last"])
@each_blas
def test_scipy_opencv_and_xgboost_share_one_openmp_runtime(overlays, order):
    prefix = installed(built_channel("cpu", *overlays, "prebuilt"), "mxnet", *NEIGHBOURS)
    runtimes = output_of(prefix / "bin/python", PROGRAMS / "neighbours.py", *order)
    assert len(runtimes.split()) == 1, runtimes


@pytest.mark.slow
@each_blas
def test_the_threads_of_the_blas_survive_forked_workers(overlays):
    prefix = installed(built_channel("cpu", *overlays, "prebuilt"), "mxnet", *NEIGHBOURS)
    printed = output_of("OMP_NUM_THREADS=2", prefix / "bin/python", PROGRAMS / "forked_workers.py")
    assert printed == "256 512 768 1024"


def test_activation_leaves_model_downloads_out_of_the_prefix(channel, tmp_path):
    prefix = installed(channel, "mxnet", *NEIGHBOURS)
    script = "import mxnet; print(mxnet.base.data_dir())"
    variables = {"HOME": tmp_path, "MXNET_HOME": None}
    result = run("micromamba", "run", "-p", prefix, "python", "-c", script, env=variables)
    assert result.stdout.strip() == str(tmp_path / ".mxnet")


def test_the_doctor_finds_an_installed_prefix_healthy(dev_prefix):
    assert "1.9.1" in mxforge("doctor", dev_prefix).stdout


@pytest.mark.slow
def test_julia_finds_and_calls_the_library(channel, tmp_path):
    prefix = installed(channel, "libmxnet", "julia")
    script = """
        using Libdl
        const library = Libdl.find_library(["libmxnet.so"])
        version = Ref{Cint}(0)
        @assert ccall((:MXGetVersion, library), Cint, (Ref{Cint},), version) == 0
        println(version[], " ", realpath(Libdl.dlpath(library)))
    """
    printed = output_of(f"HOME={tmp_path}", prefix / "bin/julia", "-e", script)
    assert printed == f"10901 {prefix}/lib/libmxnet.so"
