"""The rows about building the stand-in."""

import itertools
import shutil
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from benchmarks import ROOT, cmake_peer, tree
from benchmarks.report import Row
from benchmarks.timing import Run, environment, in_turns, timed
from mxforge.config.scons_arguments import parse_arguments
from mxforge.origin.source import plan
from mxforge.origin.source.preflight import preflight
from mxforge.scheduling.job import Job
from mxforge.support.capacity import MIB, processors
from mxforge.support.errors import MxforgeError
from mxforge.support.files import write_if_changed

_BUDGET = 4 * 10**9
_SCALE = 10
_NINJA = "CMake and Ninja"


class Builds:
    """Rows share the builds that they need, and each is made once."""

    def __init__(self, work: Path, tiny: bool) -> None:
        self._work, self._tiny = work, tiny
        self._ours, self._ninja = work / "ours", work / "ninja"

    def cold(self) -> Iterator[Row]:
        measure = f"Cold build of the stand-in, {len(self._jobs(self._tree)) - 1} files"
        yield Row(measure, self._our_cold, _NINJA, self._ninja_cold, "s")

    def edit(self) -> Iterator[Row]:
        _ = self._our_cold, self._ninja_cold
        file, edits = self._tree / tree.EDITED, itertools.count()
        original = file.read_text()

        def ours() -> float:
            file.write_text(f"{original}int standin_edit = {next(edits)};\n")
            return self._scons(self._ours, "Objects: 1 compiled here").seconds

        try:
            figures = in_turns(5, ours, lambda: self._run_ninja("Linking"))
        finally:
            file.write_text(original)
        self._scons(self._ours)
        self._run_ninja()
        yield Row("Rebuild after editing one file", figures[0], _NINJA, figures[1], "s")

    def null(self) -> Iterator[Row]:
        _ = self._our_cold, self._ninja_cold
        ours, ninja = in_turns(
            5,
            lambda: self._scons(self._ours, "is up to date").seconds,
            lambda: self._run_ninja("no work to do"),
        )
        yield Row("Null build", ours, "Ninja", ninja, "s")

    def memory(self) -> Iterator[Row]:
        peak = self._crowded.memory
        yield Row("Peak memory at -j64", peak / MIB, "a 4 GB budget", _BUDGET / MIB, "MiB")

    def cache(self) -> Iterator[Row]:
        _ = self._crowded
        source = shutil.copytree(self._tree, self._work / "checkout", symlinks=True)
        words = (f"source={source}", f"ccache_dir={self._work / 'ccache'}")
        warm = self._scons(self._work / "warm", "Objects: 0 compiled here", *words)
        self._expect_same_library("warm")
        measure = "New folder, warm cache"
        yield Row(measure, warm.seconds, "our cold build", self._our_cold, "s")

    def scale(self) -> Iterator[Row]:
        """Each copy is inside `#if 0`: SCons scans all of its headers, and it compiles at once."""
        _ = self._our_cold

        def null() -> tuple[float, float]:
            runs = [self._scons(self._ours, "is up to date", sampled=n == 0) for n in range(4)]
            return min(run.seconds for run in runs[1:]), runs[0].memory / MIB

        usual, scale = null(), 2 if self._tiny else _SCALE
        for copy, job in itertools.product(range(1, scale), self._jobs(self._tree)[:-1]):
            text = f"#if 0\n{job.inputs[0].read_text()}#endif\n"
            write_if_changed(self._tree / f"src/copies/{copy}" / job.name, text)
        self._scons(self._ours)
        for large, small, unit in zip(null(), usual, ("s", "MiB"), strict=True):
            yield Row(f"Null build, {scale} times the files", large, "the usual size", small, unit)

    @cached_property
    def _tree(self) -> Path:
        return tree.assemble(self._work / "tree", self._tiny)

    @cached_property
    def _our_cold(self) -> float:
        return self._scons(self._ours).seconds

    @cached_property
    def _ninja_cold(self) -> float:
        cmake_peer.write_project(self._work / "cmake", self._jobs(self._tree))
        configuring = timed("cmake", "-GNinja", "-S", self._work / "cmake", "-B", self._ninja)
        return configuring.seconds + self._run_ninja()

    @cached_property
    def _crowded(self) -> Run:
        """Build at -j64, which also fills the cache.

        It gets the cold build's measured costs. The estimates are sized for MXNet, and would let
        only one or two of these small files run at once.
        """
        _ = self._our_cold
        shutil.copytree(self._ours / "timings", self._work / "crowded/timings")
        words = ("-j64", "memory=4GB", f"ccache_dir={self._work / 'ccache'}")
        run = self._scons(self._work / "crowded", " 0 from the cache", *words, sampled=True)
        self._expect_same_library("crowded")
        return run

    def _jobs(self, source: Path) -> list[Job]:
        words = self._words(source, self._ours)
        config, settings = parse_arguments(words, [], environment(), ROOT)
        build = preflight(config, settings, environment())
        return plan.plan_jobs(build, None, plan.describe(build, None))

    def _words(self, source: Path, build_dir: Path) -> dict[str, str]:
        return {"source": str(source), "build_dir": str(build_dir), "use_opencv": "false"}

    def _scons(
        self,
        build_dir: Path,
        says: str = "",
        *words: str,
        sampled: bool = False,
    ) -> Run:
        usual = [f"{key}={value}" for key, value in self._words(self._tree, build_dir).items()]
        command = ("scons", "-Q", "-C", str(ROOT), *usual, *words, "libmxnet")
        return _expecting(says, timed(*command, sampled=sampled))

    def _run_ninja(self, says: str = "") -> float:
        return _expecting(says, timed("ninja", "-C", self._ninja, f"-j{processors()}")).seconds

    def _expect_same_library(self, name: str) -> None:
        ours, other = (at / "lib/libmxnet.so" for at in (self._ours, self._work / name))
        if ours.read_bytes() != other.read_bytes():
            raise MxforgeError(f"{other} differs from {ours}.")


def _expecting(text: str, run: Run) -> Run:
    """A figure counts only if the build did what the row says."""
    if text not in run.output:
        raise MxforgeError(f"a build should have said '{text}', but said:\n{run.output[-2000:]}")
    return run
