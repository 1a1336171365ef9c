"""The table of what can be built, recipe/releases.yaml."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

from mxforge.config.options import load_table
from mxforge.fetch.wheels import Wheel


@dataclass(frozen=True)
class Archive:
    url: str
    sha256: str


@dataclass(frozen=True)
class Release:
    target_platform: str
    origin: str
    devices: tuple[str, ...]
    blas: tuple[str, ...]
    version: str
    patches: str
    download: Archive | Wheel
    fixed: Mapping[str, str]
    limits: str = ""
    registry: str = ""
    features: tuple[str, ...] = ()


@cache
def releases() -> tuple[Release, ...]:
    return tuple(
        Release(
            target_platform=row["target_platform"],
            origin=row["origin"],
            devices=tuple(row["devices"]),
            blas=tuple(row["blas"]),
            version=row["version"],
            patches=row["patches"],
            download=Wheel(**row["wheel"]) if "wheel" in row else Archive(**row["archive"]),
            fixed=row.get("fixed", {}),
            limits=row.get("limits", ""),
            registry=row.get("registry", ""),
            features=tuple(row.get("features", ())),
        )
        for row in load_table("releases.yaml")["releases"]
    )
