"""The licence texts of a file, from the conda package that installed it."""

from pathlib import Path

from mxforge.conda.prefix import Package, Prefix, enclosing_prefix
from mxforge.support.files import files_under
from mxforge.support.paths import project_root

# conda-forge's packages of GCC's runtime hold no text but the exception.
_OWED_FOR_GCC = (
    "wheel-licenses/GPL-3.0",
    "runtime-licenses/LGPL-2.1",
    "runtime-licenses/GCC-exception-3.1",
    "runtime-licenses/GCC-SOURCE",
)


def package_and_licenses(file: Path) -> tuple[Package | None, dict[str, Path]]:
    """Return the file's package, if any, and the names and places of its licence texts."""
    real = file.resolve()
    prefix = enclosing_prefix(real.parent)
    if not prefix or not (package := prefix.owner(real)):
        return None, {}
    texts = _own_texts(prefix, package)
    if "GCC-exception" in (package.license or ""):
        owed = [project_root() / "recipe" / name for name in _OWED_FOR_GCC]
        texts = {path.name: path for path in owed} | texts
    return package, texts


def _own_texts(prefix: Prefix, package: Package) -> dict[str, Path]:
    """Few packages install their texts. The others' are in conda's cache, until that is cleaned."""
    installed = {
        name.partition("share/licenses/")[2].removeprefix(f"{package.name}/"): prefix.root / name
        for name in package.files
        if "share/licenses/" in name and (prefix.root / name).is_file()
    }
    if installed or not package.extracted_package_dir:
        return installed
    return files_under(Path(package.extracted_package_dir, "info/licenses"))
