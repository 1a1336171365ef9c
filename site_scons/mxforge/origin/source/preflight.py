"""Finds in seconds, and all at once, what would otherwise stop a build after an hour."""

import shutil
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from mxforge.config import BuildConfig, Settings
from mxforge.config.releases import Archive
from mxforge.origin.source import acquire, tree
from mxforge.origin.source.findings import Findings
from mxforge.origin.source.machine import Machine, survey
from mxforge.origin.source.tree_checks import tree_findings
from mxforge.support.files import files_under

# Estimates, with the library's share: the largest objects on record are about 20 MB.
_BYTES_PER_OBJECT = 6 * 2**20
_BYTES_PER_ARCHITECTURE = 2 * 2**20
_DEBUG_FACTOR = 5
_RELEASE_FILE_COUNTS = 550, 300
"""Roughly how many .cc and .cu files the release has."""


@dataclass(frozen=True)
class Build:
    """A build that has passed the preflight."""

    config: BuildConfig
    settings: Settings
    machine: Machine
    root: Path
    sources: tree.Sources


def preflight(config: BuildConfig, settings: Settings, environment: Mapping[str, str]) -> Build:
    findings = Findings()
    machine = survey(config, settings, environment, findings)
    if settings.source:
        shown = f"{settings.source} ({settings.where['source']})"
        with findings.noting():
            root = acquire.local_tree(settings.source)
            sources = tree.discover(root)
            findings += tree_findings(root, config, shown)
            counts = len(sources.mxnet + sources.nnvm + sources.dmlc), len(sources.cuda)
            findings += _disk_findings(config, settings.build_dir, machine, *counts)
    else:
        findings += _disk_findings(config, settings.build_dir, machine, *_RELEASE_FILE_COUNTS)
        findings.raise_if_any()
        assert isinstance(config.release.download, Archive)
        root = acquire.release_tree(config.release.download)
        sources = tree.discover(root)
        findings += tree_findings(root, config, f"the release in {root}")
    findings.raise_if_any()
    assert machine
    return Build(config, settings, machine, root, sources)


def _disk_findings(
    config: BuildConfig, build_dir: Path, machine: Machine | None, cc_files: int, cu_files: int
) -> Iterator[str]:
    architectures = len(machine.architectures) if machine else 0
    cu_files *= config.use_cuda
    needed = (cc_files + cu_files) * _BYTES_PER_OBJECT * (_DEBUG_FACTOR if config.debug else 1)
    needed += cu_files * architectures * _BYTES_PER_ARCHITECTURE
    free = shutil.disk_usage(next(p for p in (build_dir, *build_dir.parents) if p.exists())).free
    # A resumed build has part of its space already.
    if free < needed and free < needed - _size_of(build_dir):
        yield (
            f"the disk of {build_dir} has {free / 2**30:.1f} GiB free, and this build needs about "
            f"{needed / 2**30:.1f} GiB. Free some, or choose another with build_dir= or "
            "MXFORGE_CACHE."
        )


def _size_of(folder: Path) -> int:
    return sum(path.stat().st_size for path in files_under(folder).values())
