"""Making one output: from the cache, on a worker, or here."""

import glob
import hashlib
import shlex
import threading
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import replace
from itertools import islice
from pathlib import Path

from mxforge.origin.source.jobs import Job
from mxforge.origin.source.preflight import Build
from mxforge.speed import depfiles, distcc, prelude, with_msvc
from mxforge.speed.ccache import Ccache, Entry
from mxforge.speed.costs import MARGIN
from mxforge.speed.memory import shown
from mxforge.speed.portable import machine_folders, toolchain_digest
from mxforge.speed.processes import Outcome
from mxforge.speed.progress import say, warn
from mxforge.speed.receipts import Receipts
from mxforge.speed.scheduler import Again, Grant, Interrupted
from mxforge.support.errors import MxforgeError
from mxforge.support.files import replacing, write_if_changed
from mxforge.toolchain.nvcc import UNIT_HEADER

# Precompiling the header costs about as much as it saves in this many files.
PCH_BREAK_EVEN = 4


class WorkerLost(Again):
    """The worker is at fault, not the file."""


class Maker:
    def __init__(
        self,
        build: Build,
        receipts: Receipts,
        stale: Sequence[Job],
        announce: Callable[[str], None],
    ) -> None:
        self._receipts, self._stale, self._announce = receipts, stale, announce
        self._settings, self._compiler = build.settings, build.machine.compiler
        self._is_msvc = build.config.platform.is_windows
        self._scratch = build.settings.build_dir / "speed"
        self._precompiling = threading.Lock()
        self._preludes: dict[str, tuple[Path, list[str]] | None] = {}
        self._build = build
        self._interrupted = False
        self._cache: Ccache | None = None
        self._identity: tuple[str, ...] = ()

    def connect(self) -> None:
        """Check the cache and the workers that were asked for. Later faults only cost time."""
        speed, compiler = self._settings.speed, self._compiler
        if speed.ccache:
            self._cache = Ccache(self._build)
            self._cache.check(compiler.command[0])
            self._identity = (toolchain_digest(compiler), repr(self._receipts.namesakes))
        if speed.distcc_hosts:
            distcc.check(speed.distcc_hosts, compiler.command, self._settings.where["distcc_hosts"])

    def make(self, grant: Grant) -> Outcome | None:
        """Return how the compiler or linker fared, or None if the cache had the output."""
        job = grant.task.job
        self._receipts.revoke(job)
        if self._is_msvc:
            return self._make_with_msvc(grant)
        for leftover in job.output.parent.glob(f".{glob.escape(job.output.name)}.*.part*"):
            leftover.unlink(missing_ok=True)
        with replacing(job.output) as scratch:
            if job.kind == "link":
                self._announce(job.label)
                linked = grant.process.run([*job.command, "-o", str(scratch)], job.folder)
                self._judge(grant, linked)
                outcome: Outcome | None = linked
                read: list[str] = []
            else:
                depfile = Path(f"{scratch}.d")
                try:
                    outcome, read = self._fetch_or_compile(grant, scratch, depfile)
                finally:
                    depfile.unlink(missing_ok=True)
        self._receipts.issue(job, read, grant.task.input_digests)
        return outcome

    def _make_with_msvc(self, grant: Grant) -> Outcome:
        job = grant.task.job
        self._announce(job.label)
        outcome, read = with_msvc.run(job, grant.process)
        self._judge(grant, outcome)
        self._receipts.issue(job, read, grant.task.input_digests)
        return outcome

    def _fetch_or_compile(
        self, grant: Grant, output: Path, depfile: Path
    ) -> tuple[Outcome | None, list[str]]:
        job, outcome = grant.task.job, None
        identity = (*self._identity, *self._receipts.unlisted_digests(job))
        lookup = self._cache.lookup(job, identity, output, depfile) if self._cache else None
        with lookup or nullcontext(Entry()) as entry:
            if entry.hit:
                self._announce(f"Fetched {job.name} from the cache")
                say(entry.warnings or "")
                read = depfiles.read(depfile)
            else:
                self._announce(f"{job.label} on {grant.host.address}" if grant.host else job.label)
                outcome, read = self._compile(grant, output, depfile)
                if self._cache and self._receipts.unchanged(read):
                    depfiles.write(depfile, read)
                    entry.warnings = outcome.output
        if entry.fault:
            warn(f"{entry.fault}; the build goes on")
        return outcome, read

    def _compile(self, grant: Grant, output: Path, depfile: Path) -> tuple[Outcome, list[str]]:
        job, threads = grant.task.job, grant.task.cost.threads
        command = [*job.command, *depfiles.flags(depfile), "-o", str(output)]
        command += ["--threads", str(threads)] if threads > 1 else []
        first: list[str] = []
        read: list[str] = []
        if prelude.suits(job):
            # The header comes first even when it is not precompiled, so the bytes are the same.
            header, read = (not grant.host and self._precompiled(grant)) or (prelude.HEADER, [])
            first = ["-include", str(header)]
        if grant.host:
            outcome = distcc.compile_on(grant.host, command + first, job.folder, grant.process)
        else:
            outcome = grant.process.run(command + first, job.folder)
            if first and outcome.status > 0 and not outcome.lacked_memory:
                # The file as its authors compile it has the last word.
                outcome = grant.process.run(command, job.folder)
        self._judge(grant, outcome)
        return outcome, list(dict.fromkeys([*self._files_read(job, depfile), *read]))

    def _files_read(self, job: Job, depfile: Path) -> list[str]:
        """Leave out the compiler's and libraries' headers, for which the job has versions."""
        folders = (*machine_folders(job.command[:-1]), self._scratch, "/usr/include")
        outside = (*(f"{folder}/" for folder in folders), str(UNIT_HEADER))
        return [name for name in depfiles.read(depfile) if not name.startswith(outside)]

    def _precompiled(self, grant: Grant) -> tuple[Path, list[str]] | None:
        """Return a header with a .gch beside it, and the files in that, if it pays to have one."""
        if not self._settings.speed.pch:
            return None
        job = grant.task.job
        name = hashlib.sha256(repr(job.command[:-1]).encode()).hexdigest()[:16]
        with self._precompiling:
            # A job that was waiting here had no process for Ctrl-C to reach.
            if self._interrupted:
                raise Interrupted(job)
            if name not in self._preludes:
                self._preludes[name] = self._precompile(grant, self._scratch / f"prelude-{name}.h")
            return self._preludes[name]

    def _precompile(self, grant: Grant, header: Path) -> tuple[Path, list[str]] | None:
        flags = grant.task.job.command[:-1]
        command = (*flags, "-xc++-header", str(header))
        job = replace(grant.task.job, command=command, output=Path(f"{header}.gch"))
        if (read := self._receipts.vouch_for(job)) is not None:
            return header, read
        users = (each for each in self._stale if each.command[:-1] == flags and prelude.suits(each))
        if len(list(islice(users, PCH_BREAK_EVEN))) < PCH_BREAK_EVEN:
            return None
        say(f"Precompiling {prelude.HEADER}")
        # Each takes 100 MB, and only MXNet's own group of files has one.
        for old in self._scratch.glob("*prelude-*"):
            old.unlink()
        write_if_changed(header, f"#include <{prelude.HEADER}>\n")
        depfile = Path(f"{header}.d")
        outcome = grant.process.run(
            [*command, *depfiles.flags(depfile), "-o", str(job.output)], job.folder
        )
        if outcome.interrupted or grant.process.evicted or outcome.lacked_memory:
            self._judge(grant, outcome)
        if outcome.status != 0:
            warn(f"{prelude.HEADER} could not be precompiled, so each file reads it")
            return None
        read = self._files_read(job, depfile)
        self._receipts.issue(job, read)
        return header, read

    def _judge(self, grant: Grant, outcome: Outcome) -> None:
        """Return if the command succeeded. Otherwise ask for another try, or raise an error."""
        task, job = grant.task, grant.task.job
        if outcome.status == 0:
            say(outcome.output)
            return
        if outcome.interrupted:
            self._interrupted = True
            raise Interrupted(job)
        if grant.process.evicted:
            say(f"Putting {job.name} back in the queue, to stay within the memory budget")
            memory = max(task.cost.memory, int(outcome.memory * MARGIN))
            task.cost = replace(task.cost, memory=memory)
            raise Again
        if grant.host:
            task.may_travel = False
            if distcc.blames_worker(outcome):
                warn(f"the worker {grant.host.address} failed; others take its files")
                raise WorkerLost
            raise Again
        if outcome.lacked_memory and not task.alone:
            warn(f"{job.name} was killed at {shown(outcome.memory)}; trying once more, alone")
            task.alone, task.cost = True, task.cost.on(1)
            raise Again
        say(outcome.output)
        if outcome.lacked_memory:
            raise MxforgeError(
                f"{job.label} ran out of memory twice, the second time alone and at "
                f"{shown(outcome.memory)}. Add memory or swap, and run this again to resume."
            )
        if self._is_msvc:
            raise MxforgeError(f"{job.label} failed; the reason is above.")
        script = job.output.with_name(f"{job.output.name}.failed.sh")
        again = shlex.join([*job.command, "-o", "/dev/null"])
        write_if_changed(script, f"cd {shlex.quote(str(job.folder))} && {again}\n")
        raise MxforgeError(f"{job.label} failed; the reason is above. The command is in {script}")
