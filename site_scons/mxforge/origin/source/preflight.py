"""Finds in seconds, and all at once, what would otherwise stop a build after an hour."""

import shutil
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from mxforge.config import BuildConfig, Settings
from mxforge.fetch import patches
from mxforge.origin.source import acquire, tree
from mxforge.origin.source.survey import Machine, survey
from mxforge.origin.source.tree_checks import tree_findings
from mxforge.support.capacity import MIB
from mxforge.support.console import shown, warn
from mxforge.support.errors import Findings
from mxforge.support.files import files_under

# The code of Apache's CUDA library, per file, is there three times: in the objects, the library
# and the staged copy. Objects also keep templates that the linker merges, hence the margin.
_BYTES_PER_OBJECT = 4 * MIB
_BYTES_PER_ARCHITECTURE = 2 * MIB
_DEBUG_FACTOR = 5
_RELEASE_FILE_COUNTS = 550, 198
"""The release's .cc files, roughly, and the .cu files that Apache's library shows."""


@dataclass(frozen=True)
class Build:
    """A build that has passed the preflight."""

    config: BuildConfig
    settings: Settings
    machine: Machine
    root: Path
    sources: tree.Sources


def preflight(
    config: BuildConfig, settings: Settings, environment: Mapping[str, str], stages: bool = True
) -> Build:
    """Without `stages`, no package is asked for, so a patch that will not apply only warns."""
    findings = Findings()
    if settings.source:
        with findings.noting():
            root = acquire.local_tree(settings.source)
            sources = tree.discover(root)
            named = f"{settings.source} ({settings.where['source']})"
            findings += _tree_findings(config, root, named, stages)
            counts = len(sources.mxnet + sources.nnvm + sources.dmlc), len(sources.cuda)
            findings += _disk_findings(config, settings.build_dir, *counts)
        machine = survey(config, settings, environment, findings)
    else:
        findings += _disk_findings(config, settings.build_dir, *_RELEASE_FILE_COUNTS)
        machine = survey(config, settings, environment, findings)
        findings.raise_if_any()
        assert config.release.archive
        root = acquire.release_tree(config.release.archive, settings.dry_run)
        sources = tree.discover(root)
        findings += _tree_findings(config, root, f"the release in {root}", stages)
    findings.raise_if_any()
    assert machine
    return Build(config, settings, machine, root, sources)


def _tree_findings(config: BuildConfig, root: Path, named: str, stages: bool) -> list[str]:
    if faults := list(tree_findings(root, config, named)):
        return faults
    misfits = Findings()
    package = root / "python/mxnet"
    with misfits.noting():
        files = {f"mxnet/{name}": path for name, path in files_under(package).items()}
        patches.try_out(patches.patch_files(config.release.patches), files, package)
    with misfits.noting():
        patches.try_out(patches.header_patches(), tree.public_headers(root), root / "include")
    for misfit in () if stages else misfits:
        warn(f"{misfit} Until then, the target `install` will fail")
    return misfits if stages else []


def _disk_findings(
    config: BuildConfig, build_dir: Path, cc_files: int, cu_files: int
) -> Iterator[str]:
    cu_files *= config.use_cuda
    needed = (cc_files + cu_files) * _BYTES_PER_OBJECT * (_DEBUG_FACTOR if config.debug else 1)
    needed += cu_files * len(config.architectures) * _BYTES_PER_ARCHITECTURE
    free = shutil.disk_usage(next(p for p in (build_dir, *build_dir.parents) if p.exists())).free
    # A resumed build has part of its space already.
    if free < needed and free < needed - _size_of(build_dir):
        yield (
            f"the disk of {build_dir} has {shown(free)} free, and this build needs about "
            f"{shown(needed)}. Free some, or choose another with build_dir= or MXFORGE_CACHE."
        )


def _size_of(folder: Path) -> int:
    return sum(path.stat().st_size for path in files_under(folder).values())
