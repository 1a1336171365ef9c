"""A report as people read it."""

from rich.console import Console
from rich.text import Text
from rich.tree import Tree

from mxforge.binary.dependency import Dependency, Status
from mxforge.binary.known_libraries import DRIVERS
from mxforge.doctor.report import UNREADABLE_GPU_CODE, Report

_LOADS = {True: "yes", False: "no", None: "not tried on this system; nothing is missing"}


def show(report: Report) -> None:
    # Paths must stay whole for copying, so only the terminal may wrap a line.
    console = Console(width=100_000)
    for label, value in _facts(report).items():
        console.print(Text.assemble((f"{label:<10}", "bold"), _printable(value)))
    if report.dependencies.broken():
        console.print("", _broken_branches(report.dependencies))
    console.print()
    for warning in report.warnings:
        console.print(Text.assemble(("Warning: ", "bold yellow"), _printable(warning)))
    for fault in report.faults:
        console.print(Text.assemble(("Fault: ", "bold red"), _printable(fault)))
    if not report.faults:
        console.print(Text("No faults found.", "bold green"))


def _facts(report: Report) -> dict[str, str]:
    is_whole = not report.dependencies.broken()
    facts = {"Library": f"{report.library} ({report.file_format})"}
    if report.prefix:
        facts["Prefix"] = str(report.prefix)
    facts["Loads"] = _LOADS[report.loads]
    facts["Version"] = report.version or "unknown"
    if report.features is None:
        facts["Features"] = "unknown"
    else:
        enabled = [name for name, is_on in report.features.items() if is_on]
        facts["Features"] = " ".join(enabled) or "none"
    if report.blas:
        facts["BLAS"] = f"{report.blas.description or report.blas.name} ({report.blas.path})"
    else:
        facts["BLAS"] = "none as a library of its own" if is_whole else "not found"
    if report.openmp:
        facts["OpenMP"] = ", ".join(map(str, report.openmp))
    else:
        facts["OpenMP"] = "none" if is_whole else "not found"
    if UNREADABLE_GPU_CODE in report.warnings:
        facts["GPU code"] = "unknown"
    else:
        facts["GPU code"] = " ".join(report.gpu_architectures) or "none"
    if report.gpu_count is not None:
        facts["GPUs"] = str(report.gpu_count)
    return facts


def _broken_branches(node: Dependency) -> Tree:
    label = Text(_printable(node.name))
    if node.status in (Status.MISSING, Status.UNUSABLE):
        label.append(f"  {node.status}", "bold red")
        if node.package:
            label.append(f"  (package {_printable(node.package)})")
        elif node.name in DRIVERS:
            label.append("  (NVIDIA's driver)")
    tree = Tree(label)
    tree.children = [_broken_branches(need) for need in node.needs if need.broken()]
    return tree


def _printable(text: str) -> str:
    """Escape what a file's name could use to steer the terminal."""
    return "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in text)
