"""What a built stand-in must compute."""

import json
import sys
from pathlib import Path

from standin.assemble import SELF_REGISTERING, check_name
from support.commands import run

CPU_RESULTS = {
    **{check_name(path): [] for path in SELF_REGISTERING},
    "gemm": [39, 45, 87, 101],
    "solve": [1, 3],
    "openmp": [1 + 2 + 3],
    "openmp_dynamic": [0],
    "index_bytes": [4],
    "half": [0.333252],
    "failed_check_throws": [1],
    "cast_storage": [7],
    "tvm_bridge": [1],
}
"""With the default options, OpenCV aside."""
MENDED_RESULTS = {"masked_region": [7, 0, 7]}
"""With `real_sources`, which brings a registry for the mends to work on."""
OPENCV_RESULTS = {"image": [25]}
CUDA_RESULTS = {
    "cudnn_major": [8],
    "nccl_major": [2],
    "nvrtc_major": [11],
    "nvtx": [],
    "borrowed": [1, 7],
}
GPU_RESULTS = {
    "gpu_gemm": CPU_RESULTS["gemm"],
    "gpu_sum": [sum(range(32))],
    "gpu_row_sum": [sum(range(1, 33))],
    "gpu_driver": [0],
}


def run_checks(library, *, gpu=False, env=None):
    """Return each check's numbers or error. Without `gpu`, those that need one give None."""
    script = Path(__file__).with_name("run_checks.py")
    variables = {"LD_LIBRARY_PATH": None, **(env or {})}
    result = run(sys.executable, script, library, *(["--gpu"] if gpu else []), env=variables)
    return json.loads(result.stdout)
