"""`conda build` of the stand-in. Its packages are examined here and then thrown away."""

import lief
import pytest

from mxforge.support.paths import project_root
from standin import CPU_RESULTS, run_checks, shared_tree
from standin.builds import CLEAN
from standin.checks import CUDA_RESULTS, MENDED_RESULTS, OPENCV_RESULTS
from standin.cuda import gpu_code, run_cuda_checks
from support.commands import run
from support.environments import create_environment
from support.packages import NATIVE, PACKAGES, packages_in

pytestmark = pytest.mark.slow
RESULTS = CPU_RESULTS | MENDED_RESULTS | OPENCV_RESULTS
SONAMES = {"openblas": "libopenblas.so.0", "mkl": "libmkl_rt.so.2"}
each_blas = pytest.mark.parametrize("blas", SONAMES)


def build_and_install(folder, device, blas, **variables):
    variants, flavour = [device, "mkl"] if blas == "mkl" else [device], f"{device}_{blas}_source"
    channel, prefix = folder / "channel", folder / "my env"
    result = run(
        *("conda", "build", "recipe"),
        *(word for name in variants for word in ("-m", f"variants/{name}.yaml")),
        *("--zstd-compression-level", "1"),
        *("--output-folder", channel, "--croot", folder / "work"),
        cwd=project_root(),
        env={**CLEAN, "MXNET_SOURCE": shared_tree(real_sources=True), **variables},
    )
    assert "58 64" in result.stdout, "the package tests did not compute"
    packages = packages_in(channel)
    holders = []
    if device != "cpu":
        holders.append("libmxnet-gpu")
        needed = {spec.split()[0] for spec in packages["libmxnet"].index["depends"]}
        assert {"cudnn", "nccl", "libopencv"} <= needed
    if blas == "mkl":
        holders.append("libmxnet-mkl")
    assert set(packages) == {*PACKAGES, *holders}
    assert all(packages[name].index["build"].startswith(f"{flavour}_h") for name in NATIVE)
    assert sorted(packages["libmxnet"].files_but_licenses) == ["bin/im2rec", "lib/libmxnet.so"]
    assert "share/licenses/libmxnet/mxnet/LICENSE" in packages["libmxnet"].files
    assert "share/mxnet/src/lib_api.cc" in packages["mxnet-cpp-dev"].files
    assert {"include/mxnet-cpp/op.h", "include/dmlc/base.h"} <= set(packages["mxnet-cpp-dev"].files)
    assert "site-packages/mxnet/__init__.py" in packages["mxnet"].files
    assert packages["mxnet-cpp-examples"].files

    driver = {"CONDA_OVERRIDE_CUDA": "12.4"}
    create_environment(prefix, "libmxnet", channels=[channel.as_uri()], env=driver)
    assert not list(prefix.glob("conda-meta/qt*"))
    library = prefix / "lib/libmxnet.so"
    elf = lief.parse(library)
    linked = [name for name in elf.libraries if "mkl" in name or "openblas" in name]
    assert linked == [SONAMES[blas]]
    assert set(elf[lief.ELF.DynamicEntry.TAG.RPATH].paths) <= {"$ORIGIN", "$ORIGIN/."}
    assert bytes(folder) not in library.read_bytes()
    assert run(prefix / "bin/im2rec").stdout.startswith("Usage")
    return library


@each_blas
def test_cpu(tmp_path, blas):
    assert run_checks(build_and_install(tmp_path, "cpu", blas)) == RESULTS


@pytest.mark.parametrize(
    ("device", "blas"), [("cuda11", "openblas"), ("cuda11", "mkl"), ("cuda12", "openblas")]
)
def test_cuda_with_no_set_up(tmp_path, device, blas):
    library = build_and_install(tmp_path, device, blas)
    cubins = {f"sm_{n}.cubin" for n in (50, 60, 70, 80, 86, 90)}
    assert gpu_code(library) == cubins | {"sm_90.ptx"}
    expected = RESULTS | CUDA_RESULTS | {"nvrtc_major": [int(device[-2:])]}
    assert run_cuda_checks(library, tmp_path) == expected
