"""MXNet's Python package as conda ships it: patched, with no library or headers of its own."""

import base64
import csv
import hashlib
import re
from collections.abc import Sequence
from fnmatch import fnmatch
from pathlib import Path

from mxforge.fetch.patches import apply, plain_text
from mxforge.support.errors import MxforgeError
from mxforge.support.files import replacing_folder

REQUIRES_PYTHON = ">=3.10"
REQUIREMENTS = ("numpy>=1.23,<3", "requests")

# Paths inside the package. A wheel's packaging adds the first three; setup.py needs setuptools.
_LEFT_OUT_PATHS = ("include", "src", "tools", "cython", "_ffi/_cython", "onnx/setup.py")
_LEFT_OUT_NAMES = (
    *("*.so", "*.so.*", "*.dylib", "*.dll", "*.pyd", "*.lib", "*.a"),
    *("*.pyx", "*.pxd", "*.pxi"),
    *("__pycache__", "*.pyc", ".*", "*.orig", "*.rej", "README*"),
    # Stubs of one build's operators, which return (0,) for an operator that the library lacks.
    "gen_*.py",
)


def stage_python_package(
    package: Path, patches: Sequence[Path], version: str, site_packages: Path
) -> None:
    """Replace the folder `site_packages` with a patched copy of `package` and its metadata.

    `package` is a wheel's `mxnet/` or a source tree's `python/mxnet/`, and is only read.
    """
    _check_arguments(package, version, site_packages)
    with replacing_folder(site_packages) as scratch:
        _copy_package(package, scratch / "mxnet")
        apply(patches, scratch, package)
        _write_metadata(scratch, version)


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


def _write_metadata(site_packages: Path, version: str) -> None:
    """Tell pip and importlib.metadata what is installed, and that conda installed it."""
    fields = [
        "Metadata-Version: 2.1",
        "Name: mxnet",
        f"Version: {version}",
        "Summary: Apache MXNet's Python package, patched by mxforge for current Python and NumPy",
        "Home-page: https://mxnet.apache.org",
        "License: Apache-2.0",
        f"Requires-Python: {REQUIRES_PYTHON}",
        *(f"Requires-Dist: {requirement}" for requirement in REQUIREMENTS),
        "Provides-Extra: viz",
        'Requires-Dist: graphviz; extra == "viz"',
    ]
    wheel = [
        "Wheel-Version: 1.0",
        "Generator: mxforge",
        "Root-Is-Purelib: true",
        "Tag: py3-none-any",
    ]
    files = {"METADATA": fields, "WHEEL": wheel, "INSTALLER": ["conda"], "top_level.txt": ["mxnet"]}
    folder = site_packages / f"mxnet-{version}.dist-info"
    folder.mkdir()
    for name, lines in files.items():
        (folder / name).write_bytes("".join(f"{line}\n" for line in lines).encode())

    rows = [_record_row(path, site_packages) for path in site_packages.rglob("*") if path.is_file()]
    with (folder / "RECORD").open("w", encoding="utf-8", newline="") as record:
        csv.writer(record, lineterminator="\n").writerows(
            sorted([*rows, (f"{folder.name}/RECORD", "", "")])
        )


def _record_row(path: Path, site_packages: Path) -> tuple[str, str, str]:
    data = path.read_bytes()
    digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
    return path.relative_to(site_packages).as_posix(), f"sha256={digest}", str(len(data))
