"""One build's jobs: which are stale, running them, and the records that this leaves."""

import hashlib
import threading
import time
from collections.abc import Sequence
from pathlib import Path

import psutil

from mxforge.origin.source.jobs import Job
from mxforge.origin.source.preflight import Build
from mxforge.speed import distcc, memory, processes, trace
from mxforge.speed.costs import Cost, History, architectures
from mxforge.speed.maker import Maker, WorkerLost
from mxforge.speed.progress import Progress, say, warn
from mxforge.speed.receipts import Receipts
from mxforge.speed.scheduler import Again, Grant, Scheduler, Task
from mxforge.support.errors import MxforgeError
from mxforge.support.files import write_if_changed
from mxforge.support.paths import cache_root

_SAMPLE_SECONDS = 0.25
_SAVE_SECONDS = 30
# Compilers grow between two samples, and so does SCons.
_USABLE_SHARE = 0.95
_MEMORY_STEP = 32 * memory.MIB


class Runner:
    def __init__(
        self, build: Build, receipts: Receipts, stale: Sequence[Job], threads: int, keep_going: bool
    ) -> None:
        """`stale` are the compilations that the targets are known to need."""
        settings = build.settings
        self._speed, self._receipts = settings.speed, receipts
        self._slots = min(threads, memory.processors()) if self._speed.distcc_hosts else threads
        self._budget = memory.budget(self._speed.memory, settings.where.get("memory", ""))
        self._records = records_folder(build)
        self._history = History(self._records / "costs.json")
        # Differences under a second are noise, and a steady order is easier to follow.
        tasks = sorted(map(self._task, stale), key=lambda t: (-int(t.cost.seconds), t.job.name))
        self.order = [task.job for task in tasks]
        self._tasks = {task.job.output: task for task in tasks}
        self._progress = Progress(tasks)
        self._maker = Maker(build, receipts, stale, self._progress.announce)
        if stale:
            self._maker.connect()
        for_jobs = int(self._budget * _USABLE_SHARE) - psutil.Process().memory_info().rss
        self._scheduler = Scheduler(
            self._perform, self._slots, for_jobs, self._speed.distcc_hosts, keep_going
        )
        self._scheduler.expect(tasks)
        self._spans: list[trace.Span] = []
        self._resident: list[tuple[float, int]] = []
        self._started = time.monotonic()
        self._closing = threading.Event()
        self._watcher = threading.Thread(target=self._watch, daemon=True)
        self._watcher.start()

    def run(self, job: Job, input_digests: Sequence[str] = ()) -> None:
        """Bring the output up to date. `input_digests` is for links, which list no files."""
        task = self._tasks.get(job.output)
        if not task:
            if self._receipts.vouch_for(job, input_digests) is not None:
                return
            task = self._task(job)
            task.input_digests = input_digests
        self._scheduler.complete(task)

    def close(self) -> None:
        self._closing.set()
        self._watcher.join()
        if self._spans:
            self._save()
            say(f"{trace.summary(self._spans)}\nTrace: {self._records / 'trace.json'}")

    def _task(self, job: Job) -> Task:
        threads = min(self._speed.nvcc_threads, architectures(job), self._slots)
        cost = self._history.predict(job, threads)
        return Task(job, cost, may_travel=job.kind == "c++" and cost.memory <= distcc.MAX_MEMORY)

    def _perform(self, grant: Grant) -> None:
        task, start = grant.task, time.monotonic()
        result: trace.Result = "failed"
        self._progress.start(task)
        try:
            outcome = self._maker.make(grant)
            if not outcome:
                result = "cached"
            elif task.job.kind == "link":
                result = "linked"
            elif grant.host:
                result = "remote"
            else:
                result = "compiled"
                cost = Cost(outcome.seconds, outcome.memory, task.cost.threads)
                self._history.record(task.job, cost)
        except Again as reason:
            result = "retried"
            if grant.host and isinstance(reason, WorkerLost):
                self._scheduler.rest(grant.host)
            raise
        finally:
            self._progress.finish(task, result in ("compiled", "remote"), result == "retried")
            span = trace.Span(
                name=task.job.name,
                result=result,
                machine=grant.host.address if grant.host else trace.HERE,
                start=start - self._started,
                seconds=time.monotonic() - start,
                memory=0 if grant.host else grant.process.peak,
                reserved=grant.reserved,
                threads=task.cost.threads,
            )
            self._spans.append(span)

    def _watch(self) -> None:
        saved = time.monotonic()
        while not self._closing.wait(_SAMPLE_SECONDS):
            watched = [grant.process for grant in self._scheduler.running.copy()]
            if watched:
                processes.sample(watched)
                self._scheduler.enforce_budget()
            total, now = sum(each.resident for each in watched), time.monotonic()
            if not self._resident or abs(total - self._resident[-1][1]) > _MEMORY_STEP:
                self._resident.append((now - self._started, total))
            # A build that is killed should still teach the next one.
            if self._spans and now - saved > _SAVE_SECONDS:
                saved = now
                self._save()

    def _save(self) -> None:
        text = trace.trace_json(self._spans.copy(), self._resident, self._budget)
        try:
            self._history.save()
            write_if_changed(self._records / "trace.json", text)
        except MxforgeError as error:
            warn(str(error).rstrip("."))


def records_folder(build: Build) -> Path:
    """Where the trace and the measured costs go: one folder for each tree and kind of build."""
    config, settings = build.config, build.settings
    kind = repr((build.root, config.debug, config.cuda_arch, build.machine.compiler.version))
    # conda-build deletes its work folder.
    parent = cache_root() if settings.relocatable else settings.build_dir
    return parent / "timings" / hashlib.sha256(kind.encode()).hexdigest()[:12]
