"""Finds in seconds, and all at once, what would otherwise stop a build after an hour.

Each download waits until everything cheaper has passed: first the machine, then the release
archive, and last nvcc.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from mxforge.config import BuildConfig, Settings
from mxforge.fetch import patches
from mxforge.origin.source import acquire, tree
from mxforge.origin.source.disk import disk_findings
from mxforge.origin.source.survey import Machine, survey
from mxforge.origin.source.tree_checks import tree_findings
from mxforge.support.console import warn
from mxforge.support.errors import Findings
from mxforge.support.files import files_under
from mxforge.toolchain import nvcc
from mxforge.toolchain.debian_toolkit import debian_toolkit


@dataclass(frozen=True)
class Build:
    """A build that has passed the preflight."""

    config: BuildConfig
    settings: Settings
    machine: Machine
    sources: tree.Sources

    @property
    def root(self) -> Path:
        return self.sources.root


def preflight(
    config: BuildConfig, settings: Settings, environment: Mapping[str, str], stages: bool = True
) -> Build:
    """Without `stages`, no package is asked for, so a patch that will not apply only warns."""
    findings = Findings()
    machine = survey(config, settings, environment, findings)
    packaging = settings.relocatable and not settings.speed.shard
    sources = _fit_tree(config, settings, settings.build_dir, packaging, findings)
    for misfit in _misfit_patches(config, sources.root) if sources else ():
        if stages:
            findings.append(misfit)
        else:
            warn(f"{misfit} Until then, the target `install` will fail")
    findings.raise_if_any()
    if machine and config.use_cuda and not machine.toolkit:
        debian_toolkit(settings.debian_mirror, settings.dry_run)
        machine = survey(config, settings, environment, findings)
        findings.raise_if_any()
    assert machine and sources
    return Build(config, settings, machine, sources)


def check_source(config: BuildConfig, settings: Settings, work_folder: Path) -> None:
    """Make the checks that need no compiler, for a conda build that will run in `work_folder`.

    Unless `settings` name a source or a dry run, this downloads the release into the cache.
    """
    findings = Findings()
    if config.use_cuda and config.toolkit.compiler == "debian" and not settings.cuda_home:
        with findings.noting():
            nvcc.check_obtainable(config, settings)
    _fit_tree(config, settings, work_folder, not settings.speed.shard, findings)
    findings.raise_if_any()


def _fit_tree(
    config: BuildConfig, settings: Settings, build_dir: Path, packaging: bool, findings: Findings
) -> tree.Sources | None:
    """Return the tree's files, or else add to `findings` what is wrong with it."""
    if not settings.source:
        findings += disk_findings(config, None, build_dir, packaging)
        findings.raise_if_any()
    with findings.noting():
        root, named = acquire.source_tree(config, settings)
        if faults := list(tree_findings(root, config, named)):
            findings += faults
        else:
            sources = tree.discover(root)
            _name_skipped(sources, named)
            findings += disk_findings(config, sources, build_dir, packaging)
            return sources
    return None


def _name_skipped(sources: tree.Sources, named: str) -> None:
    for path in sources.skipped:
        if (sources.root / path).is_dir():
            fix = "Links to folders are not followed, so copy the folder there"
        else:
            fix = "Only .cc and .cu files are, so rename it unless another file includes it"
        warn(f"{path} in {named} is not compiled. {fix}")


def _misfit_patches(config: BuildConfig, root: Path) -> list[str]:
    misfits = Findings()
    package = root / "python/mxnet"
    with misfits.noting():
        files = {f"mxnet/{name}": path for name, path in files_under(package).items()}
        patches.try_out(patches.patch_files(config.release.patches), files, package)
    with misfits.noting():
        patches.try_out(patches.header_patches(), tree.public_headers(root), root / "include")
    return misfits
