"""What a library's file name says about it."""

from fnmatch import fnmatchcase
from pathlib import Path

from mxforge.config.tables import load_table


class Names:
    """A set of file names, written as shell patterns. Letter case is ignored, as on Windows."""

    def __init__(self, patterns: str) -> None:
        self._patterns = patterns.split()

    def __contains__(self, name: str) -> bool:
        return any(fnmatchcase(name.lower(), pattern) for pattern in self._patterns)


_TABLE = load_table(Path(__file__).with_suffix(".yaml"), dict[str, dict[str, str]])
SYSTEM, DRIVERS, OPENMP, IN_APACHE_WHEELS, FROM_ARM = (
    Names(_TABLE["kinds"][kind])
    for kind in ("system", "drivers", "openmp", "in_apache_wheels", "from_arm")
)


def blas_name(name: str) -> str | None:
    return next((blas for blas, files in _TABLE["blas"].items() if name in Names(files)), None)


def conda_forge_package(name: str) -> str | None:
    return next((key for key, files in _TABLE["packages"].items() if name in Names(files)), None)
