"""Simulated GPUs: Apache's real CUDA library over a CUDA runtime in host memory.

The library's engine, storage, copies, streams and errors are real. No kernel runs, so the only
values that mean anything are those of copies and of float32 matrix products. The wheel takes
1.4 GB of the cache, so a test that uses it is marked `slow`.
"""

import atexit
import functools
import re
import shutil
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from mxforge.binary.elf import read_linkage
from support.apache import apache_package
from support.commands import run

DRIVER_TOO_OLD = 35

_RUNTIME = Path(__file__).with_name("simulated_cuda.cpp")
_NVIDIA_LIBRARY = re.compile(r"lib(cu|nv|nccl)")
_NVIDIA_FUNCTION = re.compile(r"(__)?(cu|nv|nccl)")


def cuda_library():
    return apache_package("1.9.1-cuda") / "libmxnet.so"


def simulated_gpus(count, *, product_milliseconds=0, driver_error=0, preload=False, library=None):
    """Return the variables with which a process that loads a CUDA libmxnet finds `count` GPUs.

    Python loads `library`, or else `cuda_library()`, because of them. With `preload`, so does a
    program that was linked with another libmxnet. With `driver_error`, the runtime answers every
    call with that status.
    """
    library = library or cuda_library()
    folders = (library.parent, simulated_runtime(), Path(sys.prefix, "lib"))
    return {
        "LD_LIBRARY_PATH": ":".join(map(str, folders)),
        "MXNET_LIBRARY_PATH": str(library),
        "MXNET_CUDA_LIB_CHECKING": "0",
        "MXNET_CUDNN_LIB_CHECKING": "0",
        "SIMULATED_GPUS": str(count),
        "SIMULATED_PRODUCT_MILLISECONDS": str(product_milliseconds),
        "SIMULATED_DRIVER_ERROR": str(driver_error),
        **({"LD_PRELOAD": str(library)} if preload else {}),
    }


@functools.cache
def simulated_runtime():
    """Return a folder in which one library goes by the name of each of NVIDIA's."""
    folder = Path(tempfile.mkdtemp(prefix="mxforge-simulated-cuda-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    imports = _nvidia_imports()
    stubs = [
        f'extern "C" __attribute__((weak)) int {name}() {{ return 0; }}\n'
        for names in imports.values()
        for name in names
    ]
    versions = [
        f"{version} {{ {'; '.join(names)}; }};\n" for version, names in imports.items() if version
    ]
    (folder / "stubs.cpp").write_text("".join(stubs))
    (folder / "versions").write_text("".join(versions))
    flags = ("-std=c++17", "-O2", "-shared", "-fPIC", "-pthread", "-Wl,--version-script=versions")
    run("g++", *flags, _RUNTIME, "stubs.cpp", "-o", "simulated.so", cwd=folder)
    for name in read_linkage(cuda_library()).needed:
        if _NVIDIA_LIBRARY.match(name):
            (folder / name).symlink_to("simulated.so")
    return folder


def _nvidia_imports():
    """Return the functions that libmxnet wants of NVIDIA's libraries, by their symbol version."""
    listing = run("nm", "--dynamic", "--undefined-only", "--just-symbols", cuda_library()).stdout
    imports = defaultdict(list)
    for symbol in listing.split():
        name, _, version = symbol.partition("@")
        if _NVIDIA_FUNCTION.match(name):
            imports[version].append(name)
    return imports
