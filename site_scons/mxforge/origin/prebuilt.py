"""libmxnet from the makers' Linux wheel, moved onto the libraries of a conda prefix."""

import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from mxforge.config import BuildConfig, Settings
from mxforge.origin.libmxnet import Libmxnet
from mxforge.support.errors import MxforgeError
from mxforge.support.files import files_under, replacing
from mxforge.support.paths import project_root

_BUNDLED_BLAS = "libopenblas.so.0"
# Only the bundled OpenBLAS used it: libmxnet imports none of its symbols.
_BUNDLED_FORTRAN = "libgfortran.so.3"
_BLAS_FILES = {"openblas": "libopenblas.so.[0-9]", "mkl": "libmkl_rt.so.[0-9]"}


def find_blas(config: BuildConfig, settings: Settings) -> Path:
    """Return the BLAS library under the name by which programs load it."""
    roots = [settings.mkl_root if config.blas == "mkl" else None, settings.prefix]
    folders = [root / lib for root in roots if root for lib in ("lib", "lib/intel64")]
    for folder in folders:
        if found := sorted(folder.glob(_BLAS_FILES[config.blas])):
            return found[-1]
    raise MxforgeError(
        f"blas={config.blas} ({config.where('blas')}) needs conda-forge's package {config.blas}, "
        f"which is not in the prefix ({settings.prefix or 'none given'}). "
        "Install it there, or name another environment with prefix=DIR."
    )


def describe(config: BuildConfig, settings: Settings, package: Path, blas: Path) -> Libmxnet:
    """Describe the library that `relink` will make of the wheel's `package` folder."""
    library_dirs = [blas.parent, *([settings.prefix / "lib"] if settings.prefix else [])]
    return Libmxnet(
        library=settings.build_dir / "lib/libmxnet.so",
        checked=settings.build_dir / "features.json",
        library_dirs=tuple(dict.fromkeys(library_dirs)),
        headers=files_under(package / "include"),
        include_dirs=(package / "include",),
        # The makers' compiler was GCC 4.8.
        definitions={**header_definitions(config), "_GLIBCXX_USE_CXX11_ABI": "0"},
        python_package=package,
        licenses=tuple(files_under(project_root() / "recipe/wheel-licenses").values()),
    )


def expected_features(config: BuildConfig) -> dict[str, bool]:
    return {
        "CUDA": config.use_cuda,
        "CUDNN": config.use_cudnn,
        "NCCL": config.use_nccl,
        "CUDA_RTC": config.use_cuda_rtc,
        "LAPACK": config.use_lapack,
        "OPENMP": config.use_openmp,
        "OPENCV": config.use_opencv,
        "MKLDNN": config.use_onednn,
        "F16C": config.use_f16c,
        "INT64_TENSOR_SIZE": config.int64_tensors,
        "DEBUG": config.debug,
    }


def relink(original: Path, library: Path, blas: Path, search_path: Sequence[Path]) -> None:
    """Copy the wheel's library, so that it loads `blas` and looks beside itself first."""
    edits = [
        ["--remove-needed", _BUNDLED_FORTRAN],
        # The CUDA wheel has none, and programs would record the path they were linked with.
        ["--set-soname", library.name],
        ["--force-rpath", "--set-rpath", ":".join(["$ORIGIN", *map(str, search_path)])],
    ]
    if blas.name != _BUNDLED_BLAS:
        edits.append(["--replace-needed", _BUNDLED_BLAS, blas.name])
    if not shutil.which("patchelf"):
        raise MxforgeError("found no patchelf on PATH. Use ./run, or install conda-forge's.")
    with replacing(library) as scratch:
        shutil.copyfile(original, scratch)
        scratch.chmod(0o755)
        # One edit a call: patchelf has corrupted files when asked for several at once.
        for edit in edits:
            result = subprocess.run(["patchelf", *edit, scratch], capture_output=True, text=True)
            if result.returncode != 0:
                raise MxforgeError(f"patchelf could not edit {original}: {result.stderr.strip()}")


def header_definitions(config: BuildConfig) -> dict[str, str]:
    switches = {
        # The makers compiled against OpenBLAS, whichever library serves those calls now.
        "MSHADOW_USE_CBLAS": True,
        "MSHADOW_USE_MKL": False,
        "MSHADOW_USE_CUDA": config.use_cuda,
        "MSHADOW_USE_CUDNN": config.use_cudnn,
        "MSHADOW_USE_SSE": config.use_sse,
        "MSHADOW_USE_F16C": config.use_f16c,
        "MSHADOW_INT64_TENSOR_SIZE": config.int64_tensors,
        "MXNET_ENABLE_CUDA_RTC": config.use_cuda_rtc,
        "MXNET_USE_MKLDNN": config.use_onednn,
        "DMLC_MODERN_THREAD_LOCAL": False,
        "DMLC_LOG_STACK_TRACE_SIZE": False,
    }
    return {name: str(int(is_on)) for name, is_on in switches.items()}
