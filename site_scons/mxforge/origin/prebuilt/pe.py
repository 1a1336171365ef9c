"""libmxnet from Apache's Windows wheel."""

import struct
from pathlib import Path

from mxforge.config import BuildConfig, Settings
from mxforge.config.releases import Release
from mxforge.origin.features import header_definitions
from mxforge.origin.libmxnet import Libmxnet
from mxforge.support.errors import MxforgeError
from mxforge.support.files import files_under, write_if_changed
from mxforge.support.paths import project_root

# The wheel's OpenBLAS brings three DLLs of an old MinGW, two under names that conda-forge's own.
_BUNDLED_BLAS = b"libopenblas.dll"
_BLAS = b"openblas.dll"
_PACKAGES = {_BLAS.decode(): "libopenblas", "vcomp140.dll": "vcomp14"}
_LICENSES = (
    "windows/NOTICE",
    *(f"windows/licenses/{name}" for name in ("JasPer", "OpenEXR", "libwebp")),
    *(f"wheel-licenses/{name}" for name in ("Apache-2.0", "ConcurrentQueue", "OpenCV")),
    *(f"wheel-licenses/{name}" for name in ("IJG", "libpng", "libtiff", "zlib")),
)
_PE_HEADER_POINTER, _CHECKSUM_IN_PE_HEADER = 0x3C, 88


def describe(config: BuildConfig, settings: Settings, package: Path, blas: Path) -> Libmxnet:
    """Describe the library that `relink` will make of the wheel's `package` folder."""
    recipe = project_root() / "recipe"
    headers = files_under(package / "include")
    return Libmxnet(
        library=settings.build_dir / config.platform.library,
        import_library=package / "libmxnet.lib",
        saved_registry=None if config.platform.is_native else recipe / config.release.registry,
        checked=settings.build_dir / "features.json",
        library_dirs=(blas.parent,),
        # The wheel has oneDNN's headers, though its library was built without oneDNN.
        headers={name: path for name, path in headers.items() if not name.startswith("mkldnn/")},
        include_dirs=(package / "include",),
        definitions=header_definitions(config),
        python_package=package,
        licenses=tuple(recipe / name for name in _LICENSES),
    )


def relink(
    original: Path, release: Release, libmxnet: Libmxnet, blas: Path, relocatable: bool
) -> None:
    """Copy the wheel's DLL, so that it imports conda-forge's OpenBLAS."""
    image = bytearray(original.read_bytes())
    old = _BUNDLED_BLAS + b"\0"
    if image.count(old) != 1:
        raise MxforgeError(f"{original} does not import {_BUNDLED_BLAS.decode()} exactly once.")
    # The new name is the shorter, so nothing else in the file moves.
    image = image.replace(old, _BLAS.ljust(len(old), b"\0"))
    (header,) = struct.unpack_from("<I", image, _PE_HEADER_POINTER)
    struct.pack_into("<I", image, header + _CHECKSUM_IN_PE_HEADER, 0)  # Zero means none.
    write_if_changed(libmxnet.library, bytes(image))


def find_blas(config: BuildConfig, settings: Settings) -> Path:
    folder = settings.prefix / "Library/bin" if settings.prefix else None
    missing = [name for name in _PACKAGES if not (folder and (folder / name).is_file())]
    if missing or not folder:
        raise MxforgeError(
            f"the Windows library needs {' and '.join(missing)}, which the prefix "
            f"({settings.prefix or 'none given'}) lacks. Name a win-64 environment with "
            "prefix=DIR; this makes one: micromamba create --platform win-64 -c conda-forge "
            f"-p DIR {' '.join(_PACKAGES.values())}"
        )
    return folder / _BLAS.decode()
