"""What a library's file name says about it."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase

_SYSTEM = """
    ld-linux*.so.* libc.so.* libdl.so.* libm.so.* libmvec.so.* libnsl.so.* libpthread.so.*
    libresolv.so.* librt.so.* libutil.so.*
    advapi32.dll api-ms-win-* bcrypt.dll cfgmgr32.dll comctl32.dll comdlg32.dll crypt32.dll
    d3d11.dll dbghelp.dll dxgi.dll ext-ms-win-* gdi32.dll imagehlp.dll iphlpapi.dll kernel32.dll
    mf.dll mfplat.dll mfreadwrite.dll msvcrt.dll ntdll.dll ole32.dll oleaut32.dll psapi.dll
    rpcrt4.dll secur32.dll setupapi.dll shell32.dll shlwapi.dll ucrtbase.dll user32.dll
    userenv.dll version.dll winmm.dll ws2_32.dll wsock32.dll
"""
_DRIVER = "libcuda.so.* libnvidia-*.so* nvcuda.dll nvml.dll"
_OPENMP = "libgomp*.so* libomp*.so* libiomp5*.so* libgomp*.dll libomp*.dll libiomp5*.dll vcomp*.dll"
_BLAS = {
    "MKL": "libmkl_rt.so* libmklml_*.so mkl_rt*.dll mklml.dll",
    "OpenBLAS": "libopenblas*.so* libopenblas*.dll openblas.dll",
    "BLIS": "libblis*.so* libblis*.dll",
    "CBLAS": "libcblas.so* libcblas.dll",
}
_PACKAGES = {
    "cudatoolkit": """
        libcublas*.so.* libcudart.so.* libcufft.so.* libcurand.so.* libcusolver.so.*
        libcusparse.so.* libnvrtc*.so.* libnvtoolsext.so.* cublas*.dll cudart64_*.dll cufft64_*.dll
        curand64_*.dll cusolver64_*.dll cusparse64_*.dll nvrtc*.dll nvtoolsext64_*.dll
    """,
    "cudnn": "libcudnn*.so.* cudnn*.dll",
    "libblas": "libblas.so.* libblas.dll",
    "libcblas": "libcblas.so.* libcblas.dll",
    "libgcc": "libgcc_s.so.* libquadmath.so.* libatomic.so.*",
    "libgfortran5": "libgfortran.so.5*",
    "libgomp": "libgomp.so.*",
    "liblapack": "liblapack.so.* liblapack.dll",
    "libopenblas": "libopenblas*.so* openblas.dll",
    "libopencv": "libopencv_*.so* opencv_*.dll",
    "libstdcxx": "libstdc++.so.*",
    "libzlib": "libz.so.* zlib.dll",
    "llvm-openmp": "libomp.so libiomp5.so libomp.dll libiomp5md.dll",
    "mkl": "libmkl_*.so* mkl_*.dll",
    "nccl": "libnccl.so.*",
    "vc14_runtime": "concrt140.dll msvcp140*.dll vcruntime140*.dll",
    "vcomp14": "vcomp140.dll",
}
# The newest release of these packages has other file names. All of CUDA 11 calls its runtime 11.0.
_RELEASE_IN_NAME = {
    "cudatoolkit": r"libcudart\.so\.(11|\d+\.\d+)",
    "cudnn": r"(?:libcudnn\.so\.|cudnn64_)(\d+)",
}
_IN_MAKERS_WHEELS = """
    libgfortran.so.3 libmkldnn.so.0 libmklml_intel.so
    libgcc_s_seh-1.dll libgfortran-3.dll libopenblas.dll libquadmath-0.dll
"""


def is_system(name: str) -> bool:
    return _matches(name, _SYSTEM)


def is_driver(name: str) -> bool:
    return _matches(name, _DRIVER)


def is_openmp(name: str) -> bool:
    return _matches(name, _OPENMP)


def is_in_makers_wheels(name: str) -> bool:
    return _matches(name, _IN_MAKERS_WHEELS)


def blas_name(name: str) -> str | None:
    return _look_up(name, _BLAS)


def conda_forge_package(name: str) -> str | None:
    return _look_up(name, _PACKAGES)


def install_spec(package: str, needed: Iterable[str]) -> str:
    """Return `package` with the version that the needed libraries' names call for, if they do."""
    pattern = _RELEASE_IN_NAME.get(package)
    releases = [match[1] for name in needed if pattern and (match := re.match(pattern, name))]
    return f"{package}={releases[0]}" if releases else package


def _look_up(name: str, table: dict[str, str]) -> str | None:
    return next((key for key, patterns in table.items() if _matches(name, patterns)), None)


def _matches(name: str, patterns: str) -> bool:
    return any(fnmatchcase(name.lower(), pattern) for pattern in patterns.split())
