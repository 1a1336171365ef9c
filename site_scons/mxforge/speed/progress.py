"""A line for each job, with an estimate of the time left."""

import sys
import threading
import time
from functools import cache

from mxforge.speed.scheduler import Task

_SECONDS_BEFORE_ESTIMATE = 5


class Progress:
    def __init__(self, tasks: list[Task]) -> None:
        self._lock = threading.Lock()
        self._waiting = set(tasks)
        self._running: dict[Task, float] = {}
        self._begun = self._finished = 0
        self._started: float | None = None
        self._busy = self._predicted = self._measured = 0.0

    def start(self, task: Task) -> None:
        with self._lock:
            self._started = self._started or time.monotonic()
            self._waiting.discard(task)
            self._running[task] = time.monotonic()

    def announce(self, text: str) -> None:
        with self._lock:
            self._begun += 1
            total = self._finished + len(self._running) + len(self._waiting)
            left = self.seconds_left(time.monotonic())
            estimate = "" if left is None else f", about {clock(left)} left"
            say(f"{text} [{self._begun}/{total}{estimate}]")

    def finish(self, task: Task, compiled: bool, again: bool) -> None:
        with self._lock:
            seconds = time.monotonic() - self._running.pop(task)
            self._busy += seconds
            if again:
                self._waiting.add(task)
                self._begun -= 1
                return
            self._finished += 1
            if compiled:
                self._predicted += task.cost.seconds
                self._measured += seconds

    def seconds_left(self, now: float) -> float | None:
        """Scale the predictions by how the finished ones turned out, and by the parallelism."""
        elapsed = now - (self._started or now)
        if elapsed < _SECONDS_BEFORE_ESTIMATE or not self._predicted:
            return None
        pace = self._measured / self._predicted
        spent = {task: now - since for task, since in self._running.items()}
        left = [
            max(0, task.cost.seconds * pace - spent.get(task, 0))
            for task in (*self._waiting, *spent)
        ]
        parallelism = max(1, (self._busy + sum(spent.values())) / elapsed)
        return max([sum(left) / parallelism, *left])


def clock(seconds: float) -> str:
    minutes, seconds = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}"


@cache
def warn(text: str) -> None:
    """Print each warning once, however many files have cause for it."""
    print(f"mxforge: warning: {text}.\n", end="", file=sys.stderr, flush=True)


def say(text: str) -> None:
    """Print in one write, so that the lines of parallel jobs stay whole."""
    if text:
        print(text.rstrip("\n") + "\n", end="", flush=True)
