"""Admitting jobs to processors, memory and remote workers, the longest first.

SCons' threads do the work. One whose own job must wait for memory runs a later job that fits,
so that a few large files do not leave the other processors idle.
"""

import itertools
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from mxforge.config.speed import Host
from mxforge.origin.source.jobs import Job
from mxforge.speed.costs import MARGIN, Cost
from mxforge.speed.memory import MIB
from mxforge.speed.processes import Watched
from mxforge.support.errors import MxforgeError

_PREPROCESSOR_MEMORY = 128 * MIB
_HOST_REST_SECONDS = 300


class Again(Exception):
    """The task goes back to the front of the queue."""


class Cancelled(Exception):
    """Another task has failed, so this one was not run."""


class Interrupted(MxforgeError):
    """Stops even a build that keeps going after errors."""

    def __init__(self, job: Job) -> None:
        super().__init__(f"{job.name} was interrupted. Run this again to resume.")


@dataclass(eq=False)
class Task:
    job: Job
    cost: Cost
    may_travel: bool = False
    input_digests: Sequence[str] = ()
    alone: bool = False
    done: bool = False
    error: Exception | None = None
    waiting_since: int | None = None


@dataclass(eq=False)
class Grant:
    """What a running task holds."""

    task: Task
    host: Host | None
    slots: int
    reserved: int
    turn: int
    process: Watched = field(default_factory=Watched)

    @property
    def memory(self) -> int:
        return max(self.reserved, int(self.process.resident * MARGIN))


class Scheduler:
    def __init__(
        self,
        perform: Callable[[Grant], None],
        slots: int,
        budget: int,
        hosts: Sequence[Host] = (),
        keep_going: bool = False,
    ) -> None:
        self._perform, self._slots, self._budget = perform, slots, max(1, budget)
        self._keep_going = keep_going
        self._rested_at = dict.fromkeys(hosts, 0.0)
        self._changed = threading.Condition()
        self._turns = itertools.count(1)
        # Ordered sets: the tasks that SCons has asked for, and those that it will.
        self._asked: dict[Task, None] = {}
        self._later: dict[Task, None] = {}
        self._stopped = False
        self.running: list[Grant] = []

    def expect(self, tasks: Iterable[Task]) -> None:
        """Name tasks, in order, that may run before they are asked for."""
        self._later.update(dict.fromkeys(tasks))

    def complete(self, task: Task) -> None:
        """Run tasks on this thread until `task` is done."""
        with self._changed:
            self._later.pop(task, None)
            if not task.done and all(grant.task is not task for grant in self.running):
                self._asked[task] = None
        while grant := self._wait_for_work(task):
            self._run(grant)
        if task.error:
            raise task.error

    def rest(self, host: Host) -> None:
        self._rested_at[host] = time.monotonic() + _HOST_REST_SECONDS

    def enforce_budget(self) -> None:
        """After a sample: if the estimates were too low, the newest job makes room."""
        with self._changed:
            living = [g.process for g in self.running if g.process.pid and not g.process.evicted]
            while len(living) > 1 and sum(each.resident for each in living) > self._budget:
                living.pop().evict()

    def _wait_for_work(self, own: Task) -> Grant | None:
        with self._changed:
            while not own.done:
                if self._stopped:
                    raise Cancelled
                if grant := self._choose():
                    self._asked.pop(grant.task, None)
                    self._later.pop(grant.task, None)
                    self.running.append(grant)
                    return grant
                self._changed.wait()
            if own.error and self._stopped:
                raise Cancelled
        return None

    def _run(self, grant: Grant) -> None:
        task, again = grant.task, False
        try:
            self._perform(grant)
        except Again:
            again = True
        except Exception as error:
            task.error = error
            if isinstance(error, Interrupted) or not self._keep_going:
                self._stopped = True
                raise
        finally:
            with self._changed:
                self.running.remove(grant)
                task.done, task.waiting_since = not again, None
                if again:
                    self._asked = {task: None, **self._asked}
                self._changed.notify_all()

    def _choose(self) -> Grant | None:
        turn = next(self._turns)
        first: list[Grant] = []
        for task in itertools.chain(self._asked, self._later):
            options = self._options(task, turn)
            for grant in options:
                # Whatever overtakes the first task in the queue must leave room for it.
                if self._fit([*self.running, grant]) and (not first or self._fit([*first, grant])):
                    return grant
            if not first:
                since = task.waiting_since = min(turn, task.waiting_since or turn)
                first = [options[-1], *(grant for grant in self.running if grant.turn >= since)]
        return None

    def _options(self, task: Task, turn: int) -> list[Grant]:
        """Where the task could run: on the idlest worker, and last of all here."""
        if task.alone:
            return [Grant(task, None, self._slots, self._budget, turn)]
        # A job that is larger than the budget can only run by itself.
        slots, memory = min(task.cost.threads, self._slots), min(task.cost.memory, self._budget)
        options = [Grant(task, None, slots, memory, turn)]
        if task.may_travel:
            free = {
                host: host.slots - sum(grant.host is host for grant in self.running)
                for host, rested_at in self._rested_at.items()
                if rested_at <= time.monotonic()
            }
            if any(free.values()):
                host = max(free, key=free.__getitem__)
                options.insert(0, Grant(task, host, 0, _PREPROCESSOR_MEMORY, turn))
        return options

    def _fit(self, grants: Sequence[Grant]) -> bool:
        return (
            sum(grant.slots for grant in grants) <= self._slots
            and sum(grant.memory for grant in grants) <= self._budget
        )
