"""Running a command for its time and memory."""

import os
import shlex
import statistics
import subprocess
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from mxforge.support.errors import MxforgeError

# The user's own settings must not steer a measurement.
_STEERING = ("CCACHE_", "DISTCC_", "MXNET_", "OPENBLAS_", "OMP_", "GOTO_", "SCONSFLAGS", "PYTHON")
_SAMPLE_SECONDS = 0.05
most_rounds = 1000
"""A tiny run lowers it."""


@dataclass(frozen=True)
class Run:
    seconds: float
    memory: int
    """If sampled, the peak of the resident sizes of all its processes, added up."""
    output: str


def environment(variables: Mapping[str, object] | None = None) -> dict[str, str]:
    kept = {
        name: value
        for name, value in os.environ.items()
        if name == "MXFORGE_CACHE" or not name.startswith((*_STEERING, "MXFORGE_"))
    }
    return kept | {name: str(value) for name, value in (variables or {}).items()}


def timed(
    *command: str | Path, variables: Mapping[str, object] | None = None, sampled: bool = False
) -> Run:
    words = [str(word) for word in command]
    peaks, finished = [0], threading.Event()
    started = time.perf_counter()
    with subprocess.Popen(
        words,
        env=environment(variables),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    ) as process:

        def sample() -> None:
            while sampled and not finished.wait(_SAMPLE_SECONDS):
                peaks.append(_resident(process.pid))

        threading.Thread(target=sample, daemon=True).start()
        output = process.communicate()[0]
    seconds = time.perf_counter() - started
    finished.set()
    if process.returncode != 0:
        raise MxforgeError(f"{shlex.join(words)} failed:\n{output[-4000:]}")
    return Run(seconds, max(peaks), output)


def in_turns(rounds: int, *contestants: Callable[[], float]) -> list[float]:
    """Return each one's median. Taking turns spreads the machine's moods over all of them."""
    figures = [
        [contestant() for contestant in contestants] for _ in range(min(rounds, most_rounds))
    ]
    return [statistics.median(column) for column in zip(*figures, strict=True)]


def _resident(pid: int) -> int:
    total = 0
    with suppress(psutil.Error):
        top = psutil.Process(pid)
        for process in (top, *top.children(recursive=True)):
            with suppress(psutil.Error):
                total += process.memory_info().rss
    return total
