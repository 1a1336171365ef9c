"""The time and memory that a job will take: measured here if possible, else estimated."""

import re
from contextlib import suppress
from fnmatch import translate
from functools import cache
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from mxforge.config.tables import Row, load_table
from mxforge.scheduling.job import Job
from mxforge.support.capacity import MIB
from mxforge.support.files import write_if_changed

MARGIN = 1.15
"""Room for a file to need more memory than it was seen to."""


class Cost(msgspec.Struct, frozen=True):
    """Seconds, and the peak resident bytes, with so many threads."""

    seconds: float
    memory: int
    threads: Annotated[int, msgspec.Meta(ge=1)] = 1

    def on(self, threads: int) -> "Cost":
        """Each of nvcc's threads runs a compiler, and fewer threads may still hit the same peak."""
        memory = int(self.memory * max(1, threads / self.threads))
        return Cost(self.seconds * self.threads / threads, memory, threads)


class _Table(Row, frozen=True):
    onednn: tuple[float, int]
    cpp: dict[str, tuple[float, int]]
    cuda: dict[str, tuple[float, int]]


class _Saved(msgspec.Struct):
    format: Literal[1]
    files: dict[str, Cost]


def architectures(job: Job) -> int:
    """Count the separate compilations that nvcc can run side by side."""
    return len({word.split(",")[0] for word in job.command if word.startswith("-gencode=")}) or 1


def estimate(job: Job) -> Cost:
    """For a compilation this depends on costs.yaml and the job alone, so all machines agree."""
    if job.kind == "link":
        size = sum(path.stat().st_size for path in job.inputs if path.exists())
        return Cost(1 + size / (20 * MIB), 256 * MIB + 2 * size)
    rows = _table().cuda if job.kind == "cuda" else _table().cpp
    stem = job.name.replace("\\", "/").rpartition(".")[0]
    seconds, mebibytes = next(row for key, row in rows.items() if _pattern(key).match(stem))
    return Cost(seconds * architectures(job), mebibytes * MIB)


def onednn_estimate() -> Cost:
    seconds, mebibytes = _table().onednn
    return Cost(seconds, mebibytes * MIB)


class History:
    """What earlier builds of one tree measured. A damaged file is only a loss of advice."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.measured: dict[str, Cost] = {}
        with suppress(OSError, msgspec.DecodeError):
            self.measured = msgspec.json.decode(path.read_bytes(), type=_Saved).files

    def predict(self, job: Job, threads: int) -> Cost:
        if job.is_object and (seen := self.measured.get(job.name)):
            return Cost(seen.seconds, int(seen.memory * MARGIN), seen.threads).on(threads)
        return estimate(job).on(threads)

    def save(self) -> None:
        saved = _Saved(1, self.measured.copy())
        write_if_changed(self._path, msgspec.json.encode(saved, order="sorted"))


@cache
def _pattern(key: str) -> re.Pattern[str]:
    return re.compile(translate(key))


@cache
def _table() -> _Table:
    return load_table(Path(__file__).with_suffix(".yaml"), _Table)
