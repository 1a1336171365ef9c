"""The licence texts of a file, from the conda package that installed it."""

from pathlib import Path

from mxforge.conda.prefix import Package, enclosing_prefix
from mxforge.support.files import files_under


def package_and_licenses(file: Path) -> tuple[Package | None, dict[str, Path]]:
    """Return the file's package, if any, and the names and places of its licence texts.

    Few packages install theirs. Those of the others are in conda's cache, until that is cleaned.
    """
    real = file.resolve()
    prefix = enclosing_prefix(real.parent)
    if not prefix or not (package := prefix.owner(real)):
        return None, {}
    installed = {
        name.partition("share/licenses/")[2].removeprefix(f"{package.name}/"): prefix.root / name
        for name in package.files
        if "share/licenses/" in name and (prefix.root / name).is_file()
    }
    if installed or not package.extracted_package_dir:
        return package, installed
    return package, files_under(Path(package.extracted_package_dir, "info/licenses"))
