"""Running the jobs that SCons asks for: admitted, launched, watched and tried again."""

import tempfile
import threading
import time
from collections.abc import Sequence
from pathlib import Path

import psutil

from mxforge.config import Settings
from mxforge.scheduling import distcc, order, processes, trace
from mxforge.scheduling.admission import Admission, Ticket
from mxforge.scheduling.ccache import HITS, Ccache
from mxforge.scheduling.costs import MARGIN, Cost, architectures, estimate
from mxforge.scheduling.job import Job
from mxforge.scheduling.progress import Progress
from mxforge.scheduling.records import Records
from mxforge.support import capacity
from mxforge.support.console import say, shown, warn
from mxforge.support.errors import MxforgeError
from mxforge.toolchain.compiler import Toolchain

_SAMPLE_SECONDS = 0.25
# Compilers grow between two samples, and so does SCons.
_USABLE_SHARE = 0.95


class Runner:
    """Shared by all of SCons' threads."""

    def __init__(self, settings: Settings, threads: int, keep_going: bool) -> None:
        self._settings, self._speed, self._keep_going = settings, settings.speed, keep_going
        self.budget = capacity.budget(self._speed.memory, settings.where.get("memory", ""))
        slots = min(threads, capacity.processors()) if self._speed.distcc_hosts else threads
        for_jobs = int(self.budget * _USABLE_SHARE) - psutil.Process().memory_info().rss
        self.admission = Admission(slots, for_jobs, self._speed.distcc_hosts)
        self.progress = Progress()
        self.records: Records | None = None
        self._places: dict[Job, int] = {}
        self._tickets: dict[Job, Ticket] = {}
        self._connecting = threading.Lock()
        self._is_connected = False
        self._cache: Ccache | None = None
        threading.Thread(target=self._watch, daemon=True).start()

    def plan(self, jobs: Sequence[Job]) -> list[Job]:
        """Return the compilations in the order in which they should start."""
        costs = {job: self._cost(job) for job in jobs}
        self.progress.expect({job: cost.seconds for job, cost in costs.items()})
        planned = order.longest_first(costs, self.admission.slots, self.admission.budget)
        self._places = {job: place for place, job in enumerate(planned)}
        return planned

    def connect(self, toolchain: Toolchain) -> Ccache | None:
        """Check the cache and the workers that were asked for. Later faults only cost time."""
        with self._connecting:
            if not self._is_connected:
                self._is_connected = True
                try:
                    self._cache = Ccache(self._settings, toolchain) if self._speed.ccache else None
                    if hosts := self._speed.distcc_hosts:
                        distcc.check(hosts, toolchain.command, self._settings.where["distcc_hosts"])
                except MxforgeError:
                    self.admission.close()
                    raise
        return self._cache

    def run(self, job: Job, contents: object) -> None:
        """Make the job's output. `contents` tells which files it reads, for the cache's key."""
        cache = self.connect(job.toolchain) if job.is_object else None
        cost = self._cost(job)
        may_travel = job.kind == "c++" and cost.memory <= distcc.MAX_MEMORY and not job.precompiled
        ticket = Ticket(self._places.get(job, len(self._places)), cost, may_travel)
        result: trace.Result = "retried"
        while result == "retried":
            outcome = ticket.process = processes.Watched()
            with self.admission.admit(ticket):
                result, start = "failed", time.monotonic()
                self.progress.start(job, ticket.cost.seconds)
                try:
                    counters = self._launch(job, ticket, cache, contents)
                    if cache and (fault := cache.fault(counters, outcome.output)):
                        if outcome.status == 0 or fault.startswith("ccache failed"):
                            warn(f"{fault}; the build goes on")
                        if outcome.status != 0 and fault.startswith("ccache failed"):
                            result, cache = "retried", None
                            continue
                    result = self._judge(job, ticket, bool(counters & HITS))
                finally:
                    self._finish(job, ticket, result, start)

    def _cost(self, job: Job) -> Cost:
        threads = min(self._speed.nvcc_threads, architectures(job), self.admission.slots)
        return self.records.history.predict(job, threads) if self.records else estimate(job)

    def _launch(self, job: Job, ticket: Ticket, cache: Ccache | None, contents: object) -> set[str]:
        """Run the command once, and return what that added to the cache's statistics."""
        with tempfile.TemporaryDirectory(prefix=".", dir=job.output.parent) as name:
            scratch, command = Path(name), list(job.command)
            variables = distcc.variables(ticket.host, scratch) if ticket.host else {}
            if job.kind == "link":
                # So that a failure keeps the old one, under the name that import libraries record.
                (scratch / "made").mkdir()
                made = scratch / "made" / job.output.name
                command[-1] = command[-1].removesuffix(str(job.output)) + str(made)
            if ticket.cost.threads > 1:
                command.append(f"--threads={ticket.cost.threads}")
            if cache:
                remotely = ["prefix_command=distcc"] if ticket.host else []
                command = cache.wrap(command, (job.versions, contents), scratch, *remotely)
                variables |= cache.variables(scratch)
            else:
                command = ["distcc", *command] if ticket.host else command
                self._announce(job, ticket)
            self._tickets[job] = ticket
            ticket.process.run(job.toolchain.shortened(command, scratch), job.folder, variables)
            for made in scratch.glob("made/*") if ticket.process.status == 0 else ():
                made.replace(job.output.with_name(made.name))
            return cache.counters(scratch) if cache else set()

    def _judge(self, job: Job, ticket: Ticket, is_hit: bool) -> trace.Result:
        """Return how the try went, after preparing the next one if there is to be one."""
        outcome = ticket.process
        if is_hit:
            self.progress.announce(job, f"Fetched {job.name} from the cache")
        self._announce(job, ticket)
        if outcome.status == 0:
            say(outcome.output)
            if is_hit or ticket.host or not job.is_object:
                kind: trace.Result = "linked" if job.kind == "link" else "other"
                return "cached" if is_hit else "remote" if ticket.host else kind
            if self.records:
                cost = Cost(outcome.seconds, outcome.peak, ticket.cost.threads)
                self.records.history.measured[job.name] = cost
            return "compiled"
        if outcome.interrupted:
            self.admission.close()
            raise MxforgeError(f"{job.name} was interrupted. Run this again to resume.")
        if outcome.evicted:
            say(f"Putting {job.name} back in the queue, to stay within the memory budget")
            memory = max(ticket.cost.memory, int(outcome.peak * MARGIN))
            ticket.cost = Cost(ticket.cost.seconds, memory, ticket.cost.threads)
        elif ticket.host:
            if outcome.status in distcc.WORKER_FAULTS:
                warn(f"the worker {ticket.host.address} failed; others take its files")
                self.admission.rest(ticket.host)
        elif outcome.lacked_memory and not ticket.alone:
            warn(f"{job.name} was killed at {shown(outcome.peak)}; trying once more, alone")
            ticket.alone, ticket.cost = True, ticket.cost.on(1)
        else:
            raise self._failure(job, outcome)
        ticket.may_travel = False
        return "retried"

    def _failure(self, job: Job, outcome: processes.Watched) -> MxforgeError:
        say(outcome.output)
        if self.records:
            self.records.failure(job.label, outcome.output, job.command, str(job.folder))
        if outcome.lacked_memory:
            return MxforgeError(
                f"{job.label} ran out of memory twice, the second time alone and at "
                f"{shown(outcome.peak)}. Add memory or swap, and run this again to resume."
            )
        return MxforgeError(f"{job.label} failed; the reason is above.")

    def _finish(self, job: Job, ticket: Ticket, result: trace.Result, start: float) -> None:
        self._tickets.pop(job, None)
        self.progress.finish(job, result in ("compiled", "remote"), result == "retried")
        if result == "failed" and not self._keep_going:
            self.admission.close()
        if self.records:
            span = trace.Span(
                name=job.name,
                result=result,
                machine=ticket.host.address if ticket.host else trace.HERE,
                start=start - self.records.started,
                seconds=time.monotonic() - start,
                memory=0 if ticket.host else ticket.process.peak,
                reserved=ticket.reserved,
                threads=ticket.cost.threads,
            )
            self.records.spans.append(span)

    def _announce(self, job: Job, ticket: Ticket) -> None:
        where = f" on {ticket.host.address}" if ticket.host else ""
        self.progress.announce(job, job.label + where)

    def _watch(self) -> None:
        while True:
            time.sleep(_SAMPLE_SECONDS)
            if running := self._tickets.copy():
                processes.sample([ticket.process for ticket in running.values()])
                self.admission.enforce_budget()
            for job, ticket in running.items():
                # ccache starts another program only after a miss.
                if ticket.process.has_children:
                    self._announce(job, ticket)
            if self.records:
                self.records.sample(sum(ticket.process.resident for ticket in running.values()))
