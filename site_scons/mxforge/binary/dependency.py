"""The tree of libraries that a file needs. The fields are keys of `mxforge doctor --json`."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path


class Status(StrEnum):
    """What the search for a library came to. The system's, and the GPU driver, need no package."""

    FOUND = "found"
    SYSTEM = "system"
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

    def walk(self) -> Iterator["Dependency"]:
        yield self
        for dependency in self.needs:
            yield from dependency.walk()

    def found(self) -> dict[str, Path]:
        return {n.name: n.path for n in self.walk() if n.status is Status.FOUND and n.path}

    def broken(self) -> list["Dependency"]:
        return [node for node in self.walk() if node.status in (Status.MISSING, Status.UNUSABLE)]
