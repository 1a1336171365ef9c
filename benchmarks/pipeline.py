"""The row about the whole of `mxforge build`."""

import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks import ROOT, fixtures
from benchmarks.report import Row
from benchmarks.timing import timed


def whole_build(work: Path, tiny: bool) -> Iterator[Row]:
    """Both sides run in this tool environment, and the package cache must be warm."""
    commit = fixtures.baseline(tiny)
    earlier = fixtures.checkout(commit, work / "earlier")

    def build(project: Path) -> float:
        # There is no small build, so a tiny run only starts both commands.
        words = ("--help",) if tiny else ("--output-folder", str(work / "dist" / project.name))
        return timed(sys.executable, project / "bin/mxforge", "build", *words).seconds

    ours, before = build(ROOT), build(earlier)
    yield Row("`mxforge build`, with its tests", ours, f"commit {commit}", before, "s", 0.6)
