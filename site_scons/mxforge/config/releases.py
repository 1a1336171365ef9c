"""The table of what can be built, recipe/releases.yaml."""

import itertools
from collections.abc import Mapping
from functools import cache

from mxforge.config.options import check_values
from mxforge.config.tables import Row, faulty, load_table

AXES = ("target_platform", "origin", "device", "blas")
"""The options that choose a release."""


class Archive(Row, frozen=True):
    """A source release."""

    url: str
    sha256: str


class Wheel(Row, frozen=True):
    """One file of a Python package index."""

    name: str
    version: str
    platform_tag: str
    sha256: str

    def __str__(self) -> str:
        return f"{self.name} {self.version} ({self.platform_tag})"

    @property
    def cache_name(self) -> str:
        return f"{self.name}-{self.version}-{self.sha256[:16]}"


class Release(Row, frozen=True):
    """One download, and the builds that can be made of it."""

    target_platform: str
    origin: str
    devices: tuple[str, ...]
    blas: tuple[str, ...]
    version: str
    patches: str
    """A folder under recipe/patches, for the Python package."""
    archive: Archive | None = None
    wheel: Wheel | None = None
    fixed: dict[str, str] = {}
    """The options that have one value, whatever is asked."""
    built_with: dict[str, str] = {}
    """The options that may differ from what the library was compiled with and reports."""
    unreported: tuple[str, ...] = ()
    """The features that its options imply, but that the library does not report."""
    linked_blas: str = ""
    """The name by which a Linux wheel's library asks for its BLAS."""
    unneeded: tuple[str, ...] = ()
    """What it asks for besides, and does not need once it has conda's BLAS."""
    limits: str = ""
    """Why the row offers no more. Refusals quote it."""
    native_only: str = ""
    """Why no other platform can build it."""
    registry: str = ""
    features: tuple[str, ...] = ()
    """With `registry`, what the library reports, saved for machines that cannot load it."""

    def __post_init__(self) -> None:
        is_source = self.origin == "source"
        if bool(self.archive) != is_source or bool(self.wheel) == is_source:
            raise ValueError("a source row needs an archive, and a prebuilt row a wheel")

    @property
    def download(self) -> Archive | Wheel:
        download = self.archive or self.wheel
        assert download
        return download


@cache
def releases() -> Mapping[tuple[str, ...], Release]:
    """Map each offered combination of values of `AXES` to its row."""
    table: dict[tuple[str, ...], Release] = {}
    for row in load_table("releases.yaml", dict[str, list[Release]])["releases"]:
        for axes in itertools.product([row.target_platform], [row.origin], row.devices, row.blas):
            if table.setdefault(axes, row) is not row:
                raise faulty("releases.yaml", f"two rows offer {' '.join(axes)}")
            named = (*zip(AXES, axes, strict=True), *row.fixed.items(), *row.built_with.items())
            check_values("releases.yaml", named)
    return table
