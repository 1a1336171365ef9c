"""Turning facts into faults and warnings, each with its fix."""

import re

from mxforge.binary.dependency import Dependency, Status
from mxforge.binary.known_libraries import (
    DRIVERS,
    FROM_ARM,
    IN_APACHE_WHEELS,
    SYSTEM,
    conda_forge_package,
)
from mxforge.conda.prefix import Prefix
from mxforge.doctor.report import Report

# The newest release of these packages has other file names. All of CUDA 11 calls its runtime 11.0.
_RELEASE_IN_NAME = {
    "cudatoolkit": r"libcudart\.so\.(11|\d+\.\d+)",
    "cudnn": r"(?:libcudnn\.so\.|cudnn64_)(\d+)",
}


def diagnose_dependencies(report: Report, prefix: Prefix | None) -> None:
    """Name each dependency's package, and add a fault for each that is broken."""
    missing: dict[str, list[str]] = {}
    for node in report.dependencies.walk():
        if node.status is not Status.SYSTEM:
            owner = prefix and ((node.path and prefix.owner(node.path)) or prefix.lost(node.name))
            node.package = owner.name if owner else conda_forge_package(node.name)
        if node.status is Status.MISSING:
            missing.setdefault(_how_to_get(node, report, prefix), []).append(node.name)
        elif node.status is Status.UNUSABLE:
            source = f" It belongs to the package {node.package}." if node.package else ""
            report.faults.append(f"{node.name} is unusable: {node.problem}{source}")
    report.faults += [f"Missing: {', '.join(names)}. {fix}" for fix, names in missing.items()]


def diagnose_runtimes(report: Report, prefix: Prefix | None) -> None:
    """Add what is wrong even with a library that loads."""
    if len(report.openmp) > 1:
        report.faults.append(
            f"Several OpenMP runtimes share the process: {', '.join(map(str, report.openmp))}. "
            "They compete for the cores and can abort it. Keep one; with MKL, install "
            "'_openmp_mutex=*=*llvm', which makes libgomp.so.1 a link to LLVM's runtime."
        )
    if prefix is None:
        return
    owner = prefix.owner(report.library)
    promised = {"mkl", "openblas"}.intersection(owner.build.split("_") if owner else ())
    if owner and promised and report.blas and report.blas.name.lower() not in promised:
        report.faults.append(
            f"The package {owner.name} is the build {owner.build}, but the BLAS in use is "
            f"{report.blas.name}, from {report.blas.path}. Reinstall the package and its BLAS."
        )
    for node in report.dependencies.walk():
        if node.status is not Status.FOUND or node.path is None or prefix.holds(node.path):
            continue
        outside = f"{node.name} comes from outside the prefix: {node.path}."
        # A copy on this machine hides the damage, which another machine would show.
        findings = report.faults if prefix.lost(node.name) else report.warnings
        findings.append(f"{outside} {_how_to_get(node, report, prefix)}")
    report.warnings += [
        f"conda's record {path} cannot be read, so its package is unknown here."
        for path in prefix.unreadable_records
    ]


def _how_to_get(node: Dependency, report: Report, prefix: Prefix | None) -> str:
    if node.name in DRIVERS:
        return "It comes with NVIDIA's driver, not with a package: install that, or a CPU build."
    if node.name in SYSTEM:
        return "It is part of the operating system; the library may be for another processor."
    if prefix and (lost := prefix.lost(node.name)):
        return f"It was removed from the prefix. Run: conda install --force-reinstall {lost.name}"
    if prefix and (copy := prefix.present(node.name)):
        return f"The prefix has {copy}; put its folder first on the loader's path."
    if node.package:
        pattern = _RELEASE_IN_NAME.get(node.package)
        names = " ".join(other.name for other in report.dependencies.walk())
        release = f"={found[1]}" if pattern and (found := re.search(pattern, names)) else ""
        return f"Run: conda install -c conda-forge {node.package}{release}"
    if node.name in FROM_ARM:
        return "It is one of Arm's Performance Libraries, which MXNet's wheel needs and lacks."
    if node.name in IN_APACHE_WHEELS:
        return "It comes beside libmxnet in MXNet's wheel: install MXNet again."
    return "No known package has it; name its folder with --library-dir."
