"""The libraries that libmxnet needs, and finding them without guessing."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from mxforge.config import BuildConfig, Settings
from mxforge.config.platforms import Platform
from mxforge.support.errors import MxforgeError

_INCLUDE_DIRS = ("include", "include/opencv4", "include/openblas", "include/mkl")


@dataclass(frozen=True)
class Requirement:
    """A library to look for, and what to tell the user who lacks it."""

    name: str
    fix: str
    headers: tuple[str, ...] = ()
    libraries: tuple[str, ...] = ()
    """File names. A later version, such as libx.so.2 for libx.so, serves too."""
    optional_libraries: tuple[str, ...] = ()
    import_libraries: tuple[str, ...] = ()
    """What stands for `libraries` on a platform that has import libraries, if they differ."""
    setting: str = ""
    """The setting that, when given, is the only place to look."""
    part_of_toolkit: bool = False
    """Looked for in the CUDA toolkit, and then in the prefix."""
    maybe_in_toolkit: bool = False
    """Looked for in the prefix, and then in the CUDA toolkit."""
    major_version: tuple[str, int] | None = None
    """A macro of the first header, and the value that it must have."""


@dataclass(frozen=True)
class Dependency:
    """Where a requirement was found."""

    include_dirs: tuple[Path, ...]
    headers: tuple[Path, ...]
    libraries: tuple[Path, ...]


OPENBLAS = Requirement(
    "OpenBLAS",
    "Install conda-forge's openblas in the prefix.",
    headers=("openblas_config.h", "cblas.h"),
    libraries=("libopenblas.so",),
    import_libraries=("openblas.lib",),
)
MKL = Requirement(
    "MKL",
    "Install conda-forge's mkl-devel in the prefix, or set MKLROOT.",
    headers=("mkl_version.h", "mkl_blas.h", "mkl_cblas.h", "mkl_vsl.h", "mkl_lapacke.h"),
    # NumPy loads MKL this way too, and two ways in one process clash.
    libraries=("libmkl_rt.so",),
    import_libraries=("mkl_rt.lib",),
    setting="mkl_root",
)
OPENCV = Requirement(
    "OpenCV",
    "Install conda-forge's libopencv 4 in the prefix, or set use_opencv=false.",
    headers=("opencv2/core/version.hpp", "opencv2/opencv.hpp"),
    libraries=("libopencv_imgcodecs.so", "libopencv_imgproc.so", "libopencv_core.so"),
    optional_libraries=("libopencv_highgui.so",),
    import_libraries=tuple(
        f"opencv_{part}4*" for part in ("highgui", "imgcodecs", "imgproc", "core")
    ),
    major_version=("CV_VERSION_MAJOR", 4),
)
_CUDA_HEADERS = Requirement(
    "CUDA",
    "Point CUDA_HOME at a whole toolkit, or leave it unset.",
    setting="cuda_home",
    part_of_toolkit=True,
)
DRIVER_STUB = Requirement(
    "the GPU driver's stub",
    "Point CUDA_HOME at a whole toolkit, or set use_cuda_rtc=false.",
    libraries=("stubs/libcuda.so",),
    import_libraries=("cuda.lib",),
    setting="cuda_home",
    part_of_toolkit=True,
)
CUDNN = Requirement(
    "cuDNN",
    "Install conda-forge's cudnn 8 in the prefix, set CUDNN_PATH, or set use_cudnn=false.",
    headers=("cudnn_version.h", "cudnn.h"),
    libraries=("libcudnn.so.8",),
    import_libraries=("cudnn.lib",),
    setting="cudnn_path",
    maybe_in_toolkit=True,
    # cuDNN 9 dropped the functions that MXNet's RNN operator calls.
    major_version=("CUDNN_MAJOR", 8),
)
NCCL = Requirement(
    "NCCL",
    "Install conda-forge's nccl in the prefix, or set use_nccl=false.",
    headers=("nccl.h",),
    libraries=("libnccl.so.2",),
    maybe_in_toolkit=True,
)
BLAS = {"openblas": OPENBLAS, "mkl": MKL}


def requirements(config: BuildConfig) -> list[Requirement]:
    wanted = {BLAS[config.blas]: True, OPENCV: config.use_opencv}
    if config.use_cuda:
        row = config.toolkit
        packages = ", ".join((*row.packages, *row.development_packages))
        fix = f"Install conda-forge's {packages.replace('VERSION', config.cuda_version)} there"
        if row.compiler == "nvidia":
            fix = "Point CUDA_PATH at a whole toolkit"
        runtime = Requirement("CUDA's runtime", f"{fix}.", (), row.libraries, part_of_toolkit=True)
        fix += ", or set use_cuda_rtc=false."
        nvrtc = Requirement("NVRTC", fix, ("nvrtc.h",), (row.nvrtc,), part_of_toolkit=True)
        headers = replace(_CUDA_HEADERS, headers=row.headers)
        wanted |= {CUDNN: config.use_cudnn, NCCL: config.use_nccl, headers: True}
        wanted |= {runtime: True, nvrtc: config.use_cuda_rtc, DRIVER_STUB: config.use_cuda_rtc}
    return [requirement for requirement, is_wanted in wanted.items() if is_wanted]


def locate(
    requirement: Requirement, platform: Platform, settings: Settings, toolkit: Path | None
) -> Dependency:
    if platform.import_libraries:
        libraries_there = requirement.import_libraries or requirement.libraries
        requirement = replace(requirement, libraries=libraries_there, optional_libraries=())
    roots = _roots(requirement, platform, settings, toolkit)
    places = " or ".join(f"{root} ({where})" for root, where in roots.items())
    include_dirs = [root / at for root in roots for at in (*_INCLUDE_DIRS, *platform.include_dirs)]
    library_dirs = [root / at for root in roots for at in ("lib", *platform.library_dirs)]
    headers = {name: _folder_with(name, include_dirs) for name in requirement.headers}
    libraries = {name: _library(name, library_dirs) for name in requirement.libraries}
    found_headers = [folder / name for name, folder in headers.items() if folder]
    if requirement.major_version and all(headers.values()):
        _check_version(requirement, found_headers[0], *requirement.major_version)
    if missing := [name for name, found in {**headers, **libraries}.items() if not found]:
        raise MxforgeError(
            f"{requirement.name} is missing: no {', '.join(missing)} in {places}. {requirement.fix}"
        )
    extras = [_library(name, library_dirs) for name in requirement.optional_libraries]
    return Dependency(
        include_dirs=tuple(dict.fromkeys(filter(None, headers.values()))),
        headers=tuple(found_headers),
        libraries=tuple(filter(None, [*libraries.values(), *extras])),
    )


def integer_macro(header: Path, name: str) -> int | None:
    match = re.search(rb"#\s*define\s+%b\s+(\d+)" % name.encode(), header.read_bytes())
    return int(match[1]) if match else None


def _roots(
    requirement: Requirement, platform: Platform, settings: Settings, toolkit: Path | None
) -> dict[Path, str]:
    """Return the folders to search, and how each was chosen."""
    if requirement.setting in settings.where:
        return {getattr(settings, requirement.setting): settings.where[requirement.setting]}
    root = settings.prefix / platform.root if settings.prefix else Path("/usr")
    prefix = {root: settings.where.get("prefix", "as no prefix is set")}
    cuda = {toolkit: "the CUDA toolkit"} if toolkit else {}
    if requirement.part_of_toolkit:
        return cuda | prefix
    return prefix | cuda if requirement.maybe_in_toolkit else prefix


def _folder_with(name: str, folders: Iterable[Path]) -> Path | None:
    return next((folder for folder in folders if (folder / name).is_file()), None)


def _library(name: str, folders: Sequence[Path]) -> Path | None:
    for folder in folders:
        for path in [folder / name, *sorted(folder.glob(f"{name}.*"))]:
            if path.is_file():
                return path
    return None


def _check_version(requirement: Requirement, header: Path, macro: str, wanted: int) -> None:
    if (found := integer_macro(header, macro)) != wanted:
        raise MxforgeError(
            f"{header} is of {requirement.name} {found}, but MXNet needs {requirement.name} "
            f"{wanted}. {requirement.fix}"
        )
