"""Finding libmxnet in a folder, and reading a conda prefix's record of what it installed."""

import json
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

from mxforge.support.errors import MxforgeError
from mxforge.support.files import read_text

_LIBRARY_PLACES = (
    "lib/libmxnet.so",
    "Library/bin/libmxnet.dll",
    "libmxnet.so",
    "libmxnet.dll",
    "mxnet/libmxnet.so",
    "mxnet/libmxnet.dll",
    "lib/python*/site-packages/mxnet/libmxnet.so",
    "Lib/site-packages/mxnet/libmxnet.dll",
)
_MAX_RECORD_BYTES = 64 * 1024 * 1024


@dataclass(frozen=True)
class InstalledFile:
    path: Path
    package: str
    build: str


@dataclass(frozen=True)
class Prefix:
    root: Path
    libraries: tuple[InstalledFile, ...]
    """The shared libraries that conda installed, whether or not they are still there."""
    unreadable_records: tuple[Path, ...]

    def owner(self, path: Path) -> InstalledFile | None:
        real = path.parent.resolve() / path.name
        return next((file for file in self.libraries if file.path == real), None)

    def removed(self, name: str) -> InstalledFile | None:
        return next((file for file in self._named(name) if not file.path.exists()), None)

    def present(self, name: str) -> InstalledFile | None:
        return next((file for file in self._named(name) if file.path.exists()), None)

    def holds(self, path: Path) -> bool:
        return path.parent.resolve().is_relative_to(self.root)

    def _named(self, name: str) -> list[InstalledFile]:
        return [file for file in self.libraries if file.path.name.lower() == name.lower()]


def enclosing_prefix(path: Path) -> Prefix | None:
    for folder in (path, *path.parents):
        if (folder / "conda-meta").is_dir():
            return _read_prefix(folder.resolve())
    return None


def find_libraries(target: Path, prefix: Prefix | None) -> list[Path]:
    """Return the library that `target` names, then any other copies in that folder."""
    if not target.is_dir():
        return [target]
    found: dict[Path, Path] = {}
    for place in _LIBRARY_PLACES:
        for path in sorted(target.glob(place)):
            if path.is_file():
                found.setdefault(path.resolve(), path)
    if found:
        return list(found.values())
    if prefix and (lost := prefix.removed("libmxnet.so") or prefix.removed("libmxnet.dll")):
        raise MxforgeError(f"{lost.path} was removed. Reinstall the package {lost.package}.")
    raise MxforgeError(
        f"found no libmxnet in {target}. Install the package libmxnet there, or name the library."
    )


def _read_prefix(root: Path) -> Prefix:
    libraries: list[InstalledFile] = []
    unreadable = []
    for path in sorted(root.glob("conda-meta/*.json")):
        try:
            record = json.loads(read_text(path, "package record", _MAX_RECORD_BYTES))
            package, build = str(record["name"]), str(record["build"])
            libraries += [
                InstalledFile(root / PureWindowsPath(name).as_posix(), package, build)
                for name in record.get("files", [])
                if ".so" in name or name.lower().endswith(".dll")
            ]
        except (MxforgeError, ValueError, KeyError, TypeError, AttributeError, RecursionError):
            unreadable.append(path)
    return Prefix(root, tuple(libraries), tuple(unreadable))
