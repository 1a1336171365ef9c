"""Looking into a stand-in that was built with CUDA."""

import re
import shutil

from mxforge.config.toolkits import toolkits
from mxforge.loader import DRIVER
from mxforge.toolchain.debian_toolkit import debian_toolkit
from standin.checks import GPU_RESULTS, run_checks
from support.commands import run
from support.environments import shared_environment

_PACKAGES = {
    "cuda11": ("cudatoolkit 11.8.*", "cudnn 8.*"),
    "cuda12": (
        *("cuda-version 12.4.*", "cuda-nvcc-impl", "cudnn 8.9.*"),
        *toolkits()["cuda12"].development_packages,
    ),
}


def cuda_prefix(device):
    """Return a prefix with the libraries of that device's build."""
    common = ("openblas", "libopencv 4.10.* headless*", "nccl 2.*")
    return shared_environment(*common, *_PACKAGES[device])


def gpu_code(library):
    """Return what cuobjdump lists, as names such as sm_80.cubin and sm_86.ptx."""
    listing = run(debian_toolkit() / "bin/cuobjdump", "--list-elf", "--list-ptx", library).stdout
    return set(re.findall(r"sm_\d+\.\w+", listing))


def run_cuda_checks(library, scratch):
    """Assert that the kernels are right if there is a GPU, and return the other results."""
    has_gpu = shutil.which("nvidia-smi") and "GPU 0" in run("nvidia-smi", "-L", check=False).stdout
    if not has_gpu:
        shutil.copy(debian_toolkit() / "lib64/stubs/libcuda.so", scratch / DRIVER)
    results = run_checks(library, gpu=has_gpu, env={"LD_LIBRARY_PATH": scratch})
    kernels = {name: results.pop(name) for name in GPU_RESULTS}
    assert kernels == (GPU_RESULTS if has_gpu else dict.fromkeys(GPU_RESULTS))
    return results
