"""nvcc 11.8, which conda-forge lacks, from Debian's packages and laid out as NVIDIA does."""

import tempfile
from fnmatch import fnmatchcase
from pathlib import Path

from mxforge.fetch import debian
from mxforge.fetch.downloads import NotDownloaded
from mxforge.support.console import note
from mxforge.support.errors import MxforgeError
from mxforge.support.files import cached_folder
from mxforge.support.paths import cache_root

VERSION = "11.8"
PACKAGES = (
    *("nvidia-cuda-toolkit", "nvidia-cuda-dev", "libnvvm4"),
    *("libcub-dev", "libthrust-dev", "libcu++-dev"),
)
# Debian's folder, the files to take from it and their new folder. The 3 GB of static libraries
# stay behind, and conda's cudatoolkit supplies the shared ones.
_PLACES = (
    ("usr/include/", "*", "include/"),
    ("usr/bin/", "nvcc", None),
    ("usr/bin/", "*", "bin/"),
    ("usr/lib/nvidia-cuda-toolkit/bin/", "nvcc", "bin/"),
    ("usr/lib/nvidia-cuda-toolkit/bin/", "crt/*", "bin/"),
    ("usr/lib/nvidia-cuda-toolkit/bin/", "cicc", "nvvm/bin/"),
    ("usr/lib/nvidia-cuda-toolkit/libdevice/", "*", "nvvm/libdevice/"),
    ("usr/lib/x86_64-linux-gnu/", "libnvvm.so.*", "nvvm/lib64/"),
    ("usr/lib/x86_64-linux-gnu/stubs/", "libcuda.so", "lib64/stubs/"),
    ("usr/share/doc/", "*/copyright", "licenses/"),
)
_PROFILE = """\
TOP = $(_HERE_)/..
NVVMIR_LIBRARY_DIR = $(TOP)/nvvm/libdevice
PATH += $(TOP)/nvvm/bin:$(_HERE_):
INCLUDES += "-I$(TOP)/include" $(_SPACE_)
"""


def folder() -> Path:
    return cache_root() / f"cuda-{VERSION}"


def obstacle(mirror: str) -> str:
    """Say why this machine cannot get the toolkit, if it cannot."""
    try:
        debian.find_mirror(mirror)
    except MxforgeError as error:
        return f"It cannot be downloaded: {str(error).rstrip('.')}"
    return ""


def debian_toolkit(mirror: str | None = None, dry_run: bool = False) -> Path:
    """Return a folder in the cache that serves as CUDA_HOME."""
    if dry_run and not folder().is_dir():
        raise NotDownloaded(f"nvcc {VERSION}")
    return cached_folder(folder(), lambda into: _assemble(into, mirror))


def _place(path: str) -> str | None:
    for folder, pattern, new_folder in _PLACES:
        name = path.removeprefix(folder)
        if name != path and fnmatchcase(name, pattern):
            return new_folder and new_folder + name
    return None


def _assemble(into: Path, mirror: str | None) -> None:
    note(
        f"Getting nvcc {VERSION} (870 MB) from Debian's non-free packages, under the licence of "
        f"NVIDIA's CUDA Toolkit, whose text will be in {folder() / 'licenses'}. "
        "MXFORGE_GET_CUDA=false forbids this."
    )
    with tempfile.TemporaryDirectory(dir=into) as downloads:
        debian.download(PACKAGES, Path(downloads), mirror=mirror)
        for package in Path(downloads).glob("*.deb"):
            debian.unpack(package, into, _place)
    (into / "bin/nvcc.profile").write_text(_PROFILE)
