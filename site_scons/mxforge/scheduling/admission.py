"""Making SCons' threads wait until their job fits the processors and the memory budget."""

import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from mxforge.config.speed import Host
from mxforge.scheduling.costs import MARGIN, Cost
from mxforge.scheduling.processes import Watched
from mxforge.support.capacity import MIB

_PREPROCESSOR_MEMORY = 128 * MIB
_HOST_REST_SECONDS = 300


class Cancelled(Exception):
    """Another job has failed, so this one was not run."""


@dataclass(eq=False)
class Ticket:
    """A job's place in the queue and, once it is admitted, what it holds."""

    place: int
    cost: Cost
    may_travel: bool = False
    alone: bool = False
    host: Host | None = None
    slots: int = 0
    reserved: int = 0
    process: Watched = field(default_factory=Watched)


class Admission:
    """The queue. A job may pass the first one only if it leaves room for it."""

    def __init__(self, slots: int, budget: int, hosts: Sequence[Host] = ()) -> None:
        self.slots, self.budget = slots, max(1, budget)
        self.running: list[Ticket] = []
        self._waiting: list[Ticket] = []
        self._rested_at = dict.fromkeys(hosts, 0.0)
        self._changed = threading.Condition()
        self._closed = False

    @contextmanager
    def admit(self, ticket: Ticket) -> Iterator[None]:
        with self._changed:
            self._waiting.append(ticket)
            self._dispatch()
            self._changed.wait_for(lambda: ticket in self.running or self._closed)
            if ticket not in self.running:
                raise Cancelled
        try:
            yield
        finally:
            with self._changed:
                self.running.remove(ticket)
                self._dispatch()

    def close(self) -> None:
        """Cancel the jobs that wait, and all later ones."""
        with self._changed:
            self._closed = True
            self._changed.notify_all()

    def rest(self, host: Host) -> None:
        self._rested_at[host] = time.monotonic() + _HOST_REST_SECONDS

    def enforce_budget(self) -> None:
        """After a sample: if the estimates were too low, the newest job makes room."""
        with self._changed:
            living = [t.process for t in self.running if t.process.pid and not t.process.evicted]
            while len(living) > 1 and sum(each.resident for each in living) > self.budget:
                living.pop().evict()

    def _dispatch(self) -> None:
        first: Ticket | None = None
        for ticket in sorted(self._waiting, key=lambda each: each.place):
            self._reserve(ticket)
            passing = [each for each in self.running if first and each.place > first.place]
            if self._closed or not self._fit([*self.running, ticket]):
                first = first or ticket
            elif not first or self._fit([first, *passing, ticket]):
                self._waiting.remove(ticket)
                self.running.append(ticket)
        self._changed.notify_all()

    def _reserve(self, ticket: Ticket) -> None:
        """Choose the idlest worker, or else this machine."""
        free = {
            host: host.slots - sum(each.host is host for each in self.running)
            for host, rested_at in self._rested_at.items()
            if ticket.may_travel and rested_at <= time.monotonic()
        }
        ticket.host = max(free, key=free.__getitem__) if any(free.values()) else None
        if ticket.host:
            ticket.slots, ticket.reserved = 0, min(_PREPROCESSOR_MEMORY, self.budget)
        elif ticket.alone:
            ticket.slots, ticket.reserved = self.slots, self.budget
        else:
            # A job that is larger than the budget can only run by itself.
            ticket.slots = min(ticket.cost.threads, self.slots)
            ticket.reserved = min(ticket.cost.memory, self.budget)

    def _fit(self, tickets: Sequence[Ticket]) -> bool:
        memory = sum(max(t.reserved, t.process.resident * MARGIN) for t in tickets)
        return len(tickets) == 1 or (
            sum(ticket.slots for ticket in tickets) <= self.slots and memory <= self.budget
        )
