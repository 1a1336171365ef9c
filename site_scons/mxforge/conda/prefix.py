"""A conda prefix's own record of what it installed."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import msgspec

from mxforge.support.errors import MxforgeError
from mxforge.support.files import read_text

_MAX_RECORD_BYTES = 64 * 1024 * 1024


class Package(msgspec.Struct, frozen=True):
    """The part of a file in conda-meta/ that is of use here."""

    name: str
    build: str
    files: tuple[str, ...] = ()
    version: str | None = None
    license: str | None = None
    extracted_package_dir: str | None = None


@dataclass(frozen=True)
class Prefix:
    """An environment. `owners` has each file that conda installed, even if it is gone now."""

    root: Path
    owners: dict[str, Package]
    unreadable_records: tuple[Path, ...]

    def holds(self, path: Path) -> bool:
        return path.parent.resolve().is_relative_to(self.root)

    def owner(self, path: Path) -> Package | None:
        real = path.parent.resolve() / path.name
        return self.owners.get(real.relative_to(self.root).as_posix()) if self.holds(path) else None

    def lost(self, name: str) -> Package | None:
        """Return the package that installed a file called `name`, if that file is gone."""
        return next((self.owner(path) for path in self._named(name) if not path.exists()), None)

    def present(self, name: str) -> Path | None:
        return next((path for path in self._named(name) if path.exists()), None)

    def _named(self, name: str) -> Iterator[Path]:
        ending = f"/{name.lower()}"
        return (self.root / file for file in self.owners if f"/{file.lower()}".endswith(ending))


def enclosing_prefix(folder: Path) -> Prefix | None:
    real = folder.resolve()
    root = next((path for path in (real, *real.parents) if (path / "conda-meta").is_dir()), None)
    return _read_prefix(root) if root else None


def _read_prefix(root: Path) -> Prefix:
    owners: dict[str, Package] = {}
    unreadable = []
    for path in sorted(root.glob("conda-meta/*.json")):
        try:
            text = read_text(path, "package record", _MAX_RECORD_BYTES)
            package = msgspec.json.decode(text, type=Package)
            owners |= {name.replace("\\", "/"): package for name in package.files}
        except (MxforgeError, msgspec.DecodeError, RecursionError):
            unreadable.append(path)
    return Prefix(root, owners, tuple(unreadable))
