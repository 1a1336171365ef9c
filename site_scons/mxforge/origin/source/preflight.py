"""Finds in seconds, and all at once, what would otherwise stop a build after an hour."""

import shutil
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from mxforge.config import BuildConfig, Settings
from mxforge.config.releases import Archive
from mxforge.origin.source import acquire, tree
from mxforge.origin.source.findings import Findings
from mxforge.origin.source.jobs import object_path
from mxforge.origin.source.machine import Machine, survey
from mxforge.origin.source.tree_checks import tree_findings

# Estimates, with the library's share: the largest objects on record are about 20 MB.
_BYTES_PER_OBJECT = 6 * 2**20
_BYTES_PER_ARCHITECTURE = 2 * 2**20
_DEBUG_FACTOR = 5
_RELEASE_CC_FILES, _RELEASE_CU_FILES = 550, 300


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
    root = None
    if settings.source:
        shown = f"{settings.source} ({settings.where['source']})"
        if settings.build_dir.is_relative_to(settings.source):
            findings.append(f"the build folder {settings.build_dir} is inside {shown}. Move it.")
            findings.raise_if_any()
        with findings.noting():
            root = acquire.local_tree(settings.source)
    machine = survey(config, settings, environment, findings)
    architectures = len(machine.architectures) if machine else 0
    if not settings.source:
        findings += _disk_findings(
            config, settings, _RELEASE_CC_FILES, _RELEASE_CU_FILES * config.use_cuda, architectures
        )
        findings.raise_if_any()
        assert isinstance(config.release.download, Archive)
        root = acquire.release_tree(config.release.download)
        shown = f"the release, unpacked in {root},"
    if root:
        findings += tree_findings(root, config, shown)
        sources = tree.discover(root)
        cc_files, cu_files = (
            sum(not object_path(settings.build_dir, source).exists() for source in group)
            for group in (sources.mxnet + sources.nnvm + sources.dmlc, sources.cuda)
        )
        findings += _disk_findings(
            config, settings, cc_files, cu_files * config.use_cuda, architectures
        )
    findings.raise_if_any()
    assert machine and root
    return Build(config, settings, machine, root, sources)


def _disk_findings(
    config: BuildConfig, settings: Settings, cc_files: int, cu_files: int, architectures: int
) -> Iterator[str]:
    needed = (cc_files + cu_files) * _BYTES_PER_OBJECT * (_DEBUG_FACTOR if config.debug else 1)
    needed += cu_files * architectures * _BYTES_PER_ARCHITECTURE
    folder = settings.build_dir
    free = shutil.disk_usage(next(p for p in (folder, *folder.parents) if p.exists())).free
    if free < needed:
        yield (
            f"the disk of {folder} has {free / 2**30:.1f} GiB free, and this build needs about "
            f"{needed / 2**30:.1f} GiB. Free some, or choose another with build_dir= or "
            "MXFORGE_CACHE."
        )
