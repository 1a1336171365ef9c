"""What an examination found. The fields are the keys of `mxforge doctor --json`."""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from pathlib import Path

FORMAT_VERSION = 1


class Status(StrEnum):
    FOUND = "found"
    SYSTEM = "system"
    """Part of the operating system or the GPU driver, so no package has to supply it."""
    MISSING = "missing"
    UNUSABLE = "unusable"


@dataclass
class Dependency:
    """A library in the tree. One that several need appears once, under the first to load it."""

    name: str
    status: Status
    path: Path | None = None
    package: str | None = None
    problem: str | None = None
    needs: list["Dependency"] = field(default_factory=list)

    @property
    def is_broken(self) -> bool:
        return self.status in (Status.MISSING, Status.UNUSABLE)

    def walk(self) -> Iterator["Dependency"]:
        yield self
        for dependency in self.needs:
            yield from dependency.walk()


@dataclass(frozen=True)
class Blas:
    name: str
    path: Path
    description: str


@dataclass
class Report:
    library: Path
    file_format: str
    prefix: Path | None
    dependencies: Dependency
    gpu_architectures: list[str]
    loads: bool | None = None
    """None if nothing is missing but this system cannot try."""
    version: str | None = None
    features: dict[str, bool] | None = None
    blas: Blas | None = None
    openmp: list[Path] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def as_json(self) -> str:
        return json.dumps({"format_version": FORMAT_VERSION, **asdict(self)}, indent=2, default=str)
