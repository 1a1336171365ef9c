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
_NVIDIA, _BUILD = "pool/non-free/n/nvidia-cuda-toolkit", "11.8.89~11.8.0-5~deb12u1_amd64"
# From the signed index of Debian 12, the last release with CUDA 11.
PACKAGES = (
    debian.Package(
        "pool/main/c/cub/libcub-dev_1.17.2-2_all.deb",
        "4a45bb1201d1cb96606574a3175d7bbed8a18f502e5ec679a0684835b74239a0",
    ),
    debian.Package(
        "pool/main/libt/libthrust/libthrust-dev_1.17.2-2_all.deb",
        "6dfec6791b9e7de6fa556555c9295ccab79efbf02793f78330c818cd84c260ff",
    ),
    debian.Package(
        "pool/main/libc/libcudacxx/libcu++-dev_1.8.1-2_all.deb",
        "76b27664a8b8c67b660c23056fe838080a8c6bf8725154805676f12d672b31c0",
    ),
    debian.Package(
        f"{_NVIDIA}/libnvvm4_{_BUILD}.deb",
        "32147ac62a9c113ba4336949d03be31db3dd84a6849398383d88b12cf69b2187",
    ),
    debian.Package(
        f"{_NVIDIA}/nvidia-cuda-toolkit_{_BUILD}.deb",
        "d1156026e704fe0368b6295db06224ed00a727966fb13454f34e3f3102db0457",
    ),
    debian.Package(
        f"{_NVIDIA}/nvidia-cuda-dev_{_BUILD}.deb",
        "dc63bf2fb94aaaf903e9bad0c35f631266077d016b34329ec7af456bd7fed5ec",
    ),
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
    address = debian.find_mirror(mirror)
    # What a broken download has received stays beside this folder, for the next run.
    (cache_root() / "downloads").mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=cache_root() / "downloads") as scratch:
        files = [debian.download(package, address, Path(scratch)) for package in PACKAGES]
        note(f"Unpacking nvcc {VERSION}")
        for file in files:
            debian.unpack(file, into, _place)
    (into / "bin/nvcc.profile").write_text(_PROFILE)
