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
from mxforge.origin.source.jobs import Job
from mxforge.origin.source.preflight import preflight
from mxforge.speed.memory import MIB, processors
from mxforge.speed.receipts import Receipts
from mxforge.support.errors import MxforgeError
from mxforge.support.files import write_if_changed

_BUDGET = 4 * 10**9
_SCALE = 10
_NINJA = "CMake and Ninja"


class Builds:
    """Rows share the builds that they need, and each is made once."""

    def __init__(self, work: Path) -> None:
        self._work = work
        self._ours, self._ninja = work / "ours", work / "ninja"

    def cold(self) -> Iterator[Row]:
        measure = f"Cold build of the stand-in, {len(self._jobs(self._tree)) - 1} files"
        yield Row(measure, self._our_cold, _NINJA, self._ninja_cold, "s", at_most=0.8)

    def edit(self) -> Iterator[Row]:
        _ = self._our_cold, self._ninja_cold
        file, edits = self._tree / tree.EDITED, itertools.count()
        original = file.read_text()

        def ours() -> float:
            file.write_text(f"{original}int standin_edit = {next(edits)};\n")
            return self._scons(self._ours, "Objects: 1 compiled here").seconds

        try:
            figures = in_turns(3, ours, lambda: self._run_ninja("Linking"))
        finally:
            file.write_text(original)
        self._scons(self._ours)
        self._run_ninja()
        yield Row("Rebuild after editing one file", figures[0], _NINJA, figures[1], "s", at_most=2)

    def null(self) -> Iterator[Row]:
        _ = self._our_cold, self._ninja_cold
        project, plain = self._work / "plain-project", self._work / "plain"
        for name in ("site_scons", "recipe", "variants", "cpp-package"):
            shutil.copytree(ROOT / name, project / name)
        for name in ("SConstruct", "LICENSE"):
            shutil.copy(ROOT / name, project)
        shutil.copy(ROOT / "benchmarks/plain_jobs.py", project / "site_scons/site_tools/jobs.py")
        self._scons(plain, project=project)
        ours, defaults, ninja = in_turns(
            5,
            lambda: self._scons(self._ours, "is up to date").seconds,
            lambda: self._scons(plain, "is up to date", project=project).seconds,
            lambda: self._run_ninja("no work to do"),
        )
        yield Row("Null build", ours, "the graph with SCons' defaults", defaults, "s", at_most=0.5)
        yield Row("Null build", ours, "Ninja", ninja, "s")

    def memory(self) -> Iterator[Row]:
        peak = self._crowded.memory
        yield Row("Peak memory at -j64", peak / MIB, "a 4 GB budget", _BUDGET / MIB, "MiB", 1)

    def cache(self) -> Iterator[Row]:
        _ = self._crowded
        source = shutil.copytree(self._tree, self._work / "checkout", symlinks=True)
        words = (f"source={source}", f"ccache_dir={self._work / 'ccache'}")
        warm = self._scons(self._work / "warm", "Objects: 0 compiled here", *words)
        self._expect_same_library("warm")
        measure = "New folder, warm cache"
        yield Row(measure, warm.seconds, "our cold build", self._our_cold, "s", at_most=0.1)

    def scale(self) -> Iterator[Row]:
        large_build, source = self._work / "large-build", f"source={self._large_tree()}"
        self._scons(large_build, "Objects: 0 compiled here", source)

        def null(build_dir: Path, *words: str, sampled: bool = False) -> Run:
            return self._scons(build_dir, "is up to date", *words, sampled=sampled)

        large, usual = in_turns(
            3, lambda: null(large_build, source).seconds, lambda: null(self._ours).seconds
        )
        measure = f"Null build, {_SCALE} times the files"
        yield Row(measure, large, "the usual size", usual, "s", at_most=11)
        large = null(large_build, source, sampled=True).memory / MIB
        usual = null(self._ours, sampled=True).memory / MIB
        yield Row(measure, large, "the usual size", usual, "MiB", at_most=11)

    @cached_property
    def _tree(self) -> Path:
        return tree.assemble(self._work / "tree")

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

    def _large_tree(self) -> Path:
        """Copy each source nine times, and lay out a finished build without compiling the copies.

        Each copy gets an empty object, and a receipt with the headers of its original.
        """
        _ = self._our_cold
        root = shutil.copytree(self._tree, self._work / "large", symlinks=True)
        build_dir = shutil.copytree(self._ours, self._work / "large-build")
        originals = self._jobs(root, build_dir)[:-1]
        for copy, job in itertools.product(range(1, _SCALE), originals):
            write_if_changed(root / f"src/copy{copy}" / job.name, job.inputs[0].read_bytes())
        jobs = self._jobs(root, build_dir)[:-1]
        receipts = Receipts(root, jobs, ())
        headers = {job.name: (receipts.vouch_for(job) or [])[1:] for job in originals}
        empty = self._work / "empty.o"
        timed("g++", "-xc++", "-c", "/dev/null", "-o", empty)
        for job in jobs:
            if job.name not in headers:
                write_if_changed(job.output, empty.read_bytes())
                receipts.issue(job, [job.name, *headers[job.name.split("/", 2)[2]]])
        return Path(root)

    def _jobs(self, source: Path, build_dir: Path | None = None) -> list[Job]:
        words = self._words(source, build_dir or self._ours)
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
        project: Path = ROOT,
        sampled: bool = False,
    ) -> Run:
        usual = [f"{key}={value}" for key, value in self._words(self._tree, build_dir).items()]
        command = ("scons", "-Q", "-C", str(project), *usual, *words, "libmxnet")
        run = timed(*command, variables={"FINISHED_BUILD": self._ours}, sampled=sampled)
        return _expecting(says, run)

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
