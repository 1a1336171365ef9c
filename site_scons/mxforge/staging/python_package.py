"""MXNet's Python package as conda ships it: patched, with no library or headers of its own."""

import re
from collections.abc import Mapping, Sequence
from fnmatch import fnmatch
from pathlib import Path

from mxforge.fetch.patches import apply, plain_text
from mxforge.opgen import Registry
from mxforge.staging.dist_info import write_dist_info
from mxforge.staging.stubs import render_stubs
from mxforge.support.errors import MxforgeError
from mxforge.support.files import files_under, replacing_folder, write_if_changed
from mxforge.support.paths import project_root

# Paths inside the package. A wheel's packaging adds the first three; setup.py needs setuptools.
_LEFT_OUT_PATHS = ("include", "src", "tools", "cython", "_ffi/_cython", "onnx/setup.py")
_LEFT_OUT_NAMES = (
    *("*.so", "*.so.*", "*.dylib", "*.dll", "*.pyd", "*.lib", "*.a"),
    *("*.pyx", "*.pxd", "*.pxi"),
    *("__pycache__", "*.pyc", ".*", "*.orig", "*.rej", "README*"),
    # These stubs run, and return (0,) for an operator that the library lacks.
    "gen_*.py",
)
# Our own tools/im2rec.py builds on it.
_APACHE_IM2REC = "tools/_apache_im2rec.py"


def stage_python_package(
    package: Path,
    patches: Sequence[Path],
    version: str,
    site_packages: Path,
    additions: Mapping[str, str] | None = None,
) -> None:
    """Replace the folder `site_packages` with a patched copy of `package`, and its metadata.

    `package` is a wheel's `mxnet/` or a source tree's `python/mxnet/`, and is only read.
    `additions` holds the text of further files, by their names inside the package.
    """
    _check_arguments(package, version, site_packages)
    with replacing_folder(site_packages) as scratch:
        _copy_package(package, scratch / "mxnet")
        apply(patches, scratch, package)
        if script := find_im2rec(package):
            write_if_changed(scratch / "mxnet" / _APACHE_IM2REC, plain_text(script.read_bytes()))
        for name, text in (additions or {}).items():
            write_if_changed(scratch / "mxnet" / name, text)
        write_dist_info(scratch, version, "py3-none-any", {"INSTALLER": b"conda\n"})


def own_modules(package: Path) -> dict[str, Path]:
    """Our modules for `package`, by their names in it. MXNet 1.7.0 has no `onnx` to extend."""
    return {
        name: path
        for name, path in files_under(project_root() / "python-package/mxnet").items()
        if path.suffix == ".py" and (not name.startswith("onnx/") or (package / "onnx").is_dir())
    }


def additions_to(package: Path, registry: Registry) -> dict[str, str]:
    """Our modules, and the stubs that show the registry's operators to an editor."""
    modules = {name: path.read_text("utf-8") for name, path in own_modules(package).items()}
    return {**modules, **render_stubs(registry)}


def find_im2rec(package: Path) -> Path | None:
    """A wheel has the script in the package's tools/, and a source tree in its own."""
    roots = (package, package.parent.parent)
    return next(filter(Path.is_file, (root / "tools/im2rec.py" for root in roots)), None)


def _check_arguments(package: Path, version: str, site_packages: Path) -> None:
    if not (package / "__init__.py").is_file():
        raise MxforgeError(
            f"{package} is not MXNet's Python package: it has no __init__.py. "
            "Name a complete source tree, which has it in python/mxnet."
        )
    if not re.fullmatch(r"[0-9]+(\.[0-9]+)*((a|b|rc)[0-9]+)?(\.post[0-9]+)?", version):
        raise MxforgeError(f"'{version}' is not a version for a Python package, such as 1.9.1.")
    source, destination = package.resolve(), site_packages.resolve()
    if source.is_relative_to(destination) or destination.is_relative_to(source):
        raise MxforgeError(
            f"cannot stage {package} in {site_packages}, as one holds the other. "
            "Choose a separate folder."
        )
    for installed in sorted(site_packages.glob("*.dist-info")):
        if not installed.name.startswith("mxnet-"):
            raise MxforgeError(
                f"staging replaces the whole of {site_packages}, which holds {installed.name}. "
                "Choose a folder that no environment uses."
            )


def _copy_package(package: Path, destination: Path) -> None:
    def is_shipped(path: Path) -> bool:
        return path.relative_to(package).as_posix() not in _LEFT_OUT_PATHS and not any(
            fnmatch(path.name, pattern) for pattern in _LEFT_OUT_NAMES
        )

    def copy_folder(folder: Path) -> None:
        for path in filter(is_shipped, folder.iterdir()):
            if path.is_dir():
                copy_folder(path)
                continue
            data = path.read_bytes()
            copy = destination / path.relative_to(package)
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(plain_text(data) if path.suffix == ".py" else data)

    try:
        copy_folder(package)
    except OSError as error:
        raise MxforgeError(
            f"cannot copy the Python package {package}: {error.strerror}: {error.filename}."
        ) from None
