"""Finding the libraries that libmxnet needs, without guessing."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from mxforge.config import Settings
from mxforge.config.libraries import Library
from mxforge.config.platforms import Platform
from mxforge.support.errors import MxforgeError

_INCLUDE_DIRS = ("include", "include/opencv4", "include/openblas", "include/mkl")


@dataclass(frozen=True)
class Dependency:
    """Where a library was found."""

    row: Library
    include_dirs: tuple[Path, ...]
    headers: tuple[Path, ...]
    libraries: tuple[Path, ...]


def locate(
    row: Library, platform: Platform, settings: Settings, toolkit: Path | None
) -> Dependency:
    needed, optional = row.libraries, row.optional_libraries
    if platform.import_libraries:
        needed, optional = row.import_libraries or needed, ()
    roots = _roots(row, platform, settings, toolkit)
    include_dirs = [root / at for root in roots for at in (*_INCLUDE_DIRS, *platform.include_dirs)]
    library_dirs = [root / at for root in roots for at in ("lib", *platform.library_dirs)]
    folders = {name: _folder_with(name, include_dirs) for name in row.headers}
    headers = tuple(folder / name for name, folder in folders.items() if folder)
    libraries = {name: _library(name, library_dirs) for name in (*needed, *optional)}
    if row.major_version and all(folders.values()):
        macro, wanted = row.major_version
        if (found := integer_macro(headers[0], macro)) != wanted:
            raise MxforgeError(
                f"{headers[0]} is of {row.name} {found}, but MXNet needs {row.name} {wanted}. "
                + row.fix
            )
    if missing := [name for name in (*row.headers, *needed) if not (folders | libraries)[name]]:
        places = " or ".join(f"{root} ({where})" for root, where in roots.items())
        raise MxforgeError(f"{row.name} is missing: no {', '.join(missing)} in {places}. {row.fix}")
    found_in = tuple(dict.fromkeys(filter(None, folders.values())))
    return Dependency(row, found_in, headers, tuple(filter(None, libraries.values())))


def integer_macro(header: Path, name: str) -> int | None:
    match = re.search(rb"#\s*define\s+%b\s+(\d+)" % name.encode(), header.read_bytes())
    return int(match[1]) if match else None


def _roots(
    row: Library, platform: Platform, settings: Settings, toolkit: Path | None
) -> dict[Path, str]:
    """Return the folders to search, and how each was chosen."""
    if row.setting in settings.where:
        return {getattr(settings, row.setting): settings.where[row.setting]}
    root = settings.prefix / platform.root if settings.prefix else Path("/usr")
    prefix = {root: settings.where.get("prefix", "as no prefix is set")}
    cuda = {toolkit: "the CUDA toolkit"} if toolkit else {}
    if row.part_of_toolkit:
        return cuda | prefix
    return prefix | cuda if row.maybe_in_toolkit else prefix


def _folder_with(name: str, folders: Iterable[Path]) -> Path | None:
    return next((folder for folder in folders if (folder / name).is_file()), None)


def _library(name: str, folders: Sequence[Path]) -> Path | None:
    for folder in folders:
        for path in [folder / name, *sorted(folder.glob(f"{name}.*"))]:
            if path.is_file():
                return path
    return None
