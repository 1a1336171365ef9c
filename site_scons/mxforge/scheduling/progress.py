"""A line for each job, with an estimate of the time left."""

import threading
import time
from collections.abc import Mapping

from mxforge.scheduling.job import Job
from mxforge.support.console import clock, say

_SECONDS_BEFORE_ESTIMATE = 5


class Progress:
    """Counts jobs. The total shrinks as SCons finds some of them up to date."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._left: dict[Job, float] = {}
        """The predicted seconds of each job that is not finished."""
        self._running: dict[Job, float] = {}
        self._announced: set[Job] = set()
        self._started: float | None = None
        self._busy = self._predicted = self._measured = 0.0

    def expect(self, seconds: Mapping[Job, float]) -> None:
        self._left.update(seconds)

    def skip(self, job: Job) -> None:
        with self._lock:
            self._left.pop(job, None)

    def start(self, job: Job, seconds: float) -> None:
        with self._lock:
            self._started = self._started or time.monotonic()
            self._left[job], self._running[job] = seconds, time.monotonic()

    def announce(self, job: Job, text: str) -> None:
        """Print the job's line, unless that has been done."""
        with self._lock:
            if job in self._running and job not in self._announced:
                self._announced.add(job)
                left = self.seconds_left(time.monotonic())
                estimate = "" if left is None else f", about {clock(left)} left"
                total = len(self._announced | self._left.keys())
                say(f"{text} [{len(self._announced)}/{total}{estimate}]")

    def finish(self, job: Job, compiled: bool, again: bool) -> None:
        with self._lock:
            seconds = time.monotonic() - self._running.pop(job)
            self._busy += seconds
            if again:
                self._announced.discard(job)
            elif (predicted := self._left.pop(job)) and compiled:
                self._predicted += predicted
                self._measured += seconds

    def seconds_left(self, now: float) -> float | None:
        """Scale the predictions by how the finished ones turned out, and by the parallelism."""
        elapsed = now - (self._started or now)
        if elapsed < _SECONDS_BEFORE_ESTIMATE or not self._predicted:
            return None
        pace = self._measured / self._predicted
        spent = {job: now - since for job, since in self._running.items()}
        left = [max(0, seconds * pace - spent.get(job, 0)) for job, seconds in self._left.items()]
        parallelism = max(1, (self._busy + sum(spent.values())) / elapsed)
        return max([sum(left) / parallelism, *left])
