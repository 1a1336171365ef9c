"""The time and memory that a job will take: measured here if possible, else estimated."""

import json
from dataclasses import asdict, dataclass
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from mxforge.origin.source.jobs import Job
from mxforge.speed.memory import MIB
from mxforge.support.files import write_if_changed

_HISTORY_FORMAT = 1
MARGIN = 1.15
"""Room for a file to need more memory than it was seen to."""


@dataclass(frozen=True)
class Cost:
    seconds: float
    memory: int
    threads: int = 1

    def on(self, threads: int) -> "Cost":
        """Each of nvcc's threads runs a compiler, and fewer threads may still hit the same peak."""
        memory = int(self.memory * max(1, threads / self.threads))
        return Cost(self.seconds * self.threads / threads, memory, threads)


def architectures(job: Job) -> int:
    """Count the separate compilations that nvcc can run side by side."""
    return len({word.split(",")[0] for word in job.command if word.startswith("-gencode=")}) or 1


def estimate(job: Job) -> Cost:
    """For a compilation this depends on costs.yaml and the job alone, so all machines agree."""
    if job.kind == "link":
        size = sum(path.stat().st_size for path in job.inputs if path.exists())
        return Cost(1 + size / (20 * MIB), 256 * MIB + 2 * size)
    table = _table()
    stem = job.name.rpartition(".")[0]
    seconds, mebibytes = next(row for key, row in table["files"].items() if fnmatchcase(stem, key))
    if job.kind == "cuda":
        seconds *= table["cuda"]["seconds"] * architectures(job)
        mebibytes *= table["cuda"]["memory"]
    return Cost(seconds, int(mebibytes * MIB))


def onednn_estimate() -> Cost:
    seconds, mebibytes = _table()["onednn"]
    return Cost(seconds, mebibytes * MIB)


class History:
    """What earlier builds of one tree measured. A damaged file is only a loss of advice."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._measured: dict[str, Cost] = {}
        try:
            saved = json.loads(path.read_bytes())
            if saved["format"] == _HISTORY_FORMAT:
                self._measured = {
                    name: Cost(float(row["seconds"]), int(row["memory"]), int(row["threads"]) or 1)
                    for name, row in saved["files"].items()
                }
        except (OSError, ValueError, LookupError, TypeError, AttributeError):
            pass

    def predict(self, job: Job, threads: int) -> Cost:
        if job.kind != "link" and (seen := self._measured.get(job.name)):
            return Cost(seen.seconds, int(seen.memory * MARGIN), seen.threads).on(threads)
        return estimate(job).on(threads)

    def record(self, job: Job, cost: Cost) -> None:
        self._measured[job.name] = cost

    def save(self) -> None:
        files = {name: asdict(cost) for name, cost in sorted(self._measured.copy().items())}
        write_if_changed(self._path, json.dumps({"format": _HISTORY_FORMAT, "files": files}))


@cache
def _table() -> Any:
    return yaml.safe_load(Path(__file__).with_name("costs.yaml").read_bytes())
