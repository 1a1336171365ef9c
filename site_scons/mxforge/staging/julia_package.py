"""The files of `mxnet-julia`."""

import json
from pathlib import Path

from mxforge.opgen import Registry
from mxforge.opgen.julia import render_julia_operators
from mxforge.staging.stubs import ALIASES
from mxforge.support.files import files_under, write_if_changed
from mxforge.support.paths import project_root

PLATFORM = "linux-64"
"""The one platform that has both MXNet 1.9.1 and conda-forge's Julia."""

# activate.sh puts the parent of this folder on Julia's load path.
_PACKAGE = "share/mxnet-julia/MXNet"


def write_operators(registry: Registry, operators: Path) -> None:
    aliases = json.loads(ALIASES.read_text(encoding="utf-8"))
    write_if_changed(operators, render_julia_operators(registry, aliases))


def package_files(operators: Path) -> dict[str, Path]:
    """Each file's name in the prefix, and where it is now."""
    sources = files_under(project_root() / "julia-package")
    # conda runs these scripts in the order of their names, and ours must follow Julia's.
    files = {"etc/conda/activate.d/mxnet-julia.sh": sources.pop("activate.sh")}
    files |= {f"{_PACKAGE}/{name}": path for name, path in sources.items()}
    files[f"{_PACKAGE}/src/operators.jl"] = operators
    return files
