"""What an examination found. The fields are the keys of `mxforge doctor --json`."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from mxforge.binary.dependency import Dependency

FORMAT_VERSION = 1
UNREADABLE_GPU_CODE = "The GPU architectures cannot be read: the GPU code has an unknown format."


@dataclass(frozen=True)
class Blas:
    """The library that serves matrix products."""

    name: str
    path: Path
    description: str


@dataclass
class Report:
    """One library's facts. `loads` is None if nothing is missing but this system cannot try."""

    library: Path
    file_format: str
    prefix: Path | None
    dependencies: Dependency
    gpu_architectures: list[str]
    loads: bool | None = None
    version: str | None = None
    features: dict[str, bool] | None = None
    blas: Blas | None = None
    openmp: list[Path] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    gpu_count: int | None = None

    def as_json(self) -> str:
        return json.dumps({"format_version": FORMAT_VERSION, **asdict(self)}, indent=2, default=str)
