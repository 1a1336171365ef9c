"""The CUDA toolkit, and nvcc's command lines. Callers add `-o FILE`."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from mxforge.config import BuildConfig, Settings
from mxforge.support.errors import MxforgeError
from mxforge.toolchain import gnu
from mxforge.toolchain.architectures import Architecture, Version, dotted
from mxforge.toolchain.preprocessing import Preprocessing
from mxforge.toolchain.programs import output_of

GET_TOOLKIT = 'export CUDA_HOME="$(./run tools/get-cuda-toolkit)"'
UNSAFE_IN_PATHS = '$`"\\,'
"""nvcc splits its arguments at commas, and hands them to a shell."""
UNIT_HEADER = Path(__file__).with_name("cuda_unit.h")
# MXNet's public headers raise these dozens of times in every file: a sign change, a stray
# semicolon and a needless const.
_MUTED_WARNINGS = (68, 381, 815)
_DEFINITIONS = {
    "_FORCE_INLINES": "1",
    # Both would warn in every file that they prefer C++14.
    "THRUST_IGNORE_DEPRECATED_CPP_DIALECT": "1",
    "CUB_IGNORE_DEPRECATED_CPP_DIALECT": "1",
}


@dataclass(frozen=True)
class Toolkit:
    home: Path
    version: Version
    build: str
    """The full version, such as 11.8.89."""

    @property
    def nvcc(self) -> Path:
        return self.home / "bin/nvcc"


def wanted_version(config: BuildConfig) -> Version:
    major, minor = config.cuda_version.split(".")
    return int(major), int(minor)


def find_toolkit(config: BuildConfig, settings: Settings) -> Toolkit:
    """Use the toolkit that was named, or the prefix's. One on PATH is too often another CUDA."""
    home = settings.cuda_home or settings.prefix
    if not home or not (settings.cuda_home or (home / "bin/nvcc").exists()):
        raise MxforgeError(
            f"device={config.device} needs nvcc {config.cuda_version}, but CUDA_HOME is not set. "
            f"Point it at a toolkit; this gets 11.8: {GET_TOOLKIT}"
        )
    named = f"{home} ({settings.where['cuda_home' if settings.cuda_home else 'prefix']})"
    try:
        banner = output_of([str(home / "bin/nvcc"), "--version"])
    except MxforgeError as error:
        raise MxforgeError(
            f"bin/nvcc in {named} does not run: {error}. This gets a toolkit: {GET_TOOLKIT}"
        ) from None
    match = re.search(r"\bV((\d+)\.(\d+)\S*)", banner)
    if not match:
        raise MxforgeError(f"bin/nvcc in {named} gives no version. Try: {GET_TOOLKIT}")
    toolkit = Toolkit(home, (int(match[2]), int(match[3])), match[1])
    if toolkit.version[0] != wanted_version(config)[0]:
        raise MxforgeError(
            f"{named} is CUDA {dotted(toolkit.version)}, but MXNet {config.release.version} needs "
            f"CUDA 11: it calls functions that CUDA 12 removed. This gets 11.8: {GET_TOOLKIT}"
        )
    if toolkit.version != wanted_version(config):
        raise MxforgeError(
            f"{named} is CUDA {dotted(toolkit.version)}, but cuda_version is {config.cuda_version} "
            f"({config.where('cuda_version')}). Change one of the two."
        )
    return toolkit


def gencode_flags(architectures: Sequence[Architecture]) -> list[str]:
    return [
        f"-gencode=arch=compute_{architecture.number},code={kind}_{architecture.number}"
        for architecture in architectures
        for kind in (("sm", "compute") if architecture.ptx else ("sm",))
    ]


def compile_command(
    toolkit: Toolkit,
    architectures: Sequence[Architecture],
    host: gnu.Compiler,
    config: BuildConfig,
    preprocessing: Preprocessing,
) -> list[str]:
    host_flags = [
        *host.command[1:],
        *gnu.inherited_flags(host, config),
        "-fPIC",
        # Without it dmlc/omp.h defines omp_* functions of its own, which clash with the real ones.
        *(["-fopenmp"] if config.use_openmp else []),
        *([] if config.use_sse else ["-mno-sse3"]),
        *gnu.path_flags(host, preprocessing),
        f"-ffile-prefix-map={toolkit.home}=cuda",
    ]
    definitions = {**preprocessing.definitions, **_DEFINITIONS}
    return [
        *(str(toolkit.nvcc), "-ccbin", host.command[0], f"-std=c++{gnu.STANDARD}"),
        *gnu.preprocessor_flags(replace(preprocessing, definitions=definitions)),
        # Neither -g nor -G, and compressed: the link fails once the library passes 2 GB.
        "-O0" if config.debug else "-O3",
        "-Xfatbin=-compress-all",
        *gencode_flags(architectures),
        *(f"-Xcudafe=--diag_suppress={number}" for number in _MUTED_WARNINGS),
        *(f"-Xcompiler={_for_host(flag)}" for flag in host_flags),
        "-c",
    ]


def source_words(toolkit: Toolkit, source: Path) -> list[str]:
    """Name the file, so that its code is the same at any time and in any folder."""
    unit = f"mxforge_{hashlib.sha256(bytes(source)).hexdigest()[:16]}"
    words = ["-include", str(UNIT_HEADER), f"-DMXFORGE_CUDA_UNIT={unit}"]
    # Private names also hold a checksum of the absolute path. This override is undocumented, so
    # it goes only to the toolkit on which it is tested.
    if toolkit.version == (11, 8):
        words += [f"-X{stage}=--orig_src_path_name={unit}" for stage in ("cicc", "cudafe")]
    return [*words, str(source)]


def _for_host(flag: str) -> str:
    """Escape a word twice: for the shell that nvcc starts, and for nvcc's own list syntax."""
    for_shell = re.sub(r"([^\w@%+=:,./-])", r"\\\1", flag)
    return re.sub(r'([\\,"])', r"\\\1", for_shell)
