"""Running a compiler, and measuring it together with all that it starts."""

import os
import re
import sys
import time
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from mxforge.support.process import PIPE, STDOUT, kill_tree, start

# Python on Windows lacks some of these names.
_SIGHUP, _SIGINT, _SIGKILL, _SIGTERM = 1, 2, 9, 15
# GCC's, Clang's and nvcc's drivers outlive the program that was killed, and report it.
_OUT_OF_MEMORY = re.compile(
    r"Killed signal terminated program|terminated with signal 9|died due to signal 9|"
    r"^Killed$|(failed|error): Killed|out of memory allocating|virtual memory exhausted|"
    r"error (C1002|C1060|LNK1102)\b",
    re.MULTILINE,
)


@dataclass
class Watched:
    """One run of a command. Another thread watches its memory."""

    pid: int | None = None
    resident: int = 0
    peak: int = 0
    has_children: bool = False
    evicted: bool = False
    status: int = 0
    output: str = ""
    seconds: float = 0

    def run(self, command: Sequence[str], folder: Path, variables: Mapping[str, str]) -> None:
        started = time.monotonic()
        # In English, so that a lack of memory can be told from the message.
        environment = {**os.environ, "LANGUAGE": "en", **variables}
        with start(command, cwd=folder, env=environment, stdout=PIPE, stderr=STDOUT) as process:
            self.pid = process.pid
            self.output = process.stdout.read() if process.stdout else ""
            self.pid, self.resident = None, 0
            if sys.platform == "linux":
                _, status, usage = os.wait4(process.pid, 0)
                process.returncode = os.waitstatus_to_exitcode(status)
                # The kernel knows the exact peak of the largest process; samples know their sum.
                self.peak = max(self.peak, usage.ru_maxrss * 1024)
        self.status, self.seconds = process.returncode, time.monotonic() - started

    @property
    def lacked_memory(self) -> bool:
        killed = self.status in (-_SIGKILL, 128 + _SIGKILL)
        return killed or (self.status != 0 and bool(_OUT_OF_MEMORY.search(self.output)))

    @property
    def interrupted(self) -> bool:
        return -self.status in (_SIGHUP, _SIGINT, _SIGTERM)

    def evict(self) -> None:
        """Kill the running command, to give its memory to the others."""
        if pid := self.pid:
            self.evicted = True
            kill_tree(pid)


def sample(watched: Collection[Watched]) -> None:
    """Update the resident size of each, with one pass over the process table."""
    parents, sizes = {}, {}
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            parents[process.pid], sizes[process.pid] = process.ppid(), process.memory_info().rss
    totals: dict[int | None, int] = {}
    for pid, size in sizes.items():
        while parents[pid] in parents:
            pid = parents[pid]
        totals[pid] = totals.get(pid, 0) + size
    for each in watched:
        each.resident = totals.get(each.pid, 0)
        each.peak = max(each.peak, each.resident)
        each.has_children = each.pid in parents.values()
