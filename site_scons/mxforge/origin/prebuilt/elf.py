"""libmxnet from one of Apache's Linux wheels."""

import shutil
from pathlib import Path

from mxforge.binary.elf import read_linkage
from mxforge.binary.exports import hide_foreign_symbols, remove_signal_handler
from mxforge.binary.initializers import append_initializer
from mxforge.config import BuildConfig, Settings
from mxforge.config.releases import Release
from mxforge.origin.features import header_definitions
from mxforge.origin.libmxnet import Libmxnet
from mxforge.origin.prebuilt import mends
from mxforge.support import process
from mxforge.support.errors import MxforgeError
from mxforge.support.files import files_under, replacing
from mxforge.support.paths import project_root

_BLAS_FILES = {"openblas": "libopenblas.so.[0-9]", "mkl": "libmkl_rt.so.[0-9]"}


def find_blas(config: BuildConfig, settings: Settings) -> Path:
    """Return the BLAS library under the name by which programs load it."""
    roots = [settings.mkl_root if config.blas == "mkl" else None, settings.prefix]
    folders = [root / lib for root in roots if root for lib in ("lib", "lib/intel64")]
    for folder in folders:
        if found := sorted(folder.glob(_BLAS_FILES[config.blas])):
            if read_linkage(found[-1]).is_native == config.platform.is_native:
                return found[-1]
            raise MxforgeError(
                f"{found[-1]} is not for {config.shown('target_platform')}. With prefix=DIR, name "
                f"an environment that was created with --platform {config.target_platform}."
            )
    raise MxforgeError(
        f"{config.shown('blas')} needs conda-forge's package {config.blas}, "
        f"which is not in the prefix ({settings.prefix or 'none given'}). "
        "Install it there, or name another environment with prefix=DIR."
    )


def describe(config: BuildConfig, settings: Settings, package: Path, blas: Path) -> Libmxnet:
    """Describe the library that `relink` will make of the wheel's `package` folder."""
    library_dirs = [blas.parent, *([settings.prefix / "lib"] if settings.prefix else [])]
    library = settings.build_dir / config.platform.library
    return Libmxnet(
        library=library,
        companions=(library.with_name(mends.LIBRARY),),
        checked=settings.build_dir / "features.json",
        library_dirs=tuple(dict.fromkeys(library_dirs)),
        headers=files_under(package / "include"),
        include_dirs=(package / "include",),
        # Apache compiled it with GCC 4.8.
        definitions={**header_definitions(config), "_GLIBCXX_USE_CXX11_ABI": "0"},
        python_package=package,
        lib_api_source=package / "src/lib_api.cc",
        licenses=tuple(files_under(project_root() / "recipe/wheel-licenses").values()),
    )


def relink(
    original: Path, release: Release, libmxnet: Libmxnet, blas: Path, relocatable: bool
) -> None:
    """Copy the wheel's library, so that it loads `blas` and our mends, from beside itself first."""
    search_path = ["$ORIGIN", *(() if relocatable else map(str, libmxnet.library_dirs))]
    edits = [
        *(["--remove-needed", name] for name in release.unneeded),
        ["--add-needed", mends.LIBRARY],
        # The CUDA wheel has none, and programs would record the path they were linked with.
        ["--set-soname", libmxnet.library.name],
        ["--force-rpath", "--set-rpath", ":".join(search_path)],
    ]
    if blas.name != release.linked_blas:
        edits.append(["--replace-needed", release.linked_blas, blas.name])
    with replacing(libmxnet.library) as scratch:
        shutil.copyfile(original, scratch)
        scratch.chmod(0o755)
        hide_foreign_symbols(scratch)
        remove_signal_handler(scratch)
        append_initializer(scratch, mends.ENTRY_POINT)
        # One edit a call: patchelf has corrupted files when asked for several at once.
        for edit in edits:
            process.output_of(["patchelf", *edit, scratch])
