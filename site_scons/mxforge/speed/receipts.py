"""Which outputs are up to date.

Beside each output lies a receipt: the files that the compiler read, and a digest of them and of
the command. That spares SCons its scan of every header, and survives a kill, which SCons'
signatures do not.
"""

import hashlib
import os
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from mxforge.origin.source.jobs import Job
from mxforge.support.files import write_if_changed
from mxforge.toolchain.nvcc import UNIT_HEADER

_FORMAT = 2


class Receipts:
    def __init__(self, root: Path, jobs: Iterable[Job], generated: Sequence[Path]) -> None:
        self._root, self._generated = root, generated
        self._started = time.time_ns()
        self._states: dict[str, str] = {}
        self.namesakes = _namesakes(root, {at for job in jobs for at in job.include_dirs})
        """Headers that share a name. A new one may hide the one that a compiler found."""

    def vouch_for(self, job: Job, extra: Sequence[str] = ()) -> list[str] | None:
        """Return the files that the job read, unless it has to run again."""
        try:
            with open(f"{job.output}.receipt", "rb") as stream:  # noqa: PTH123 - Path is slower
                proof, *read = os.fsdecode(stream.read()).split("\n")
        except OSError:
            return None
        return read if proof == self._proof(job, read, extra) and job.output.is_file() else None

    def revoke(self, job: Job) -> None:
        Path(f"{job.output}.receipt").unlink(missing_ok=True)

    def issue(self, job: Job, read: Sequence[str], extra: Sequence[str] = ()) -> None:
        if self.unchanged(read):
            text = "\n".join([self._proof(job, read, extra), *read])
            write_if_changed(Path(f"{job.output}.receipt"), os.fsencode(text))

    def unchanged(self, read: Iterable[str]) -> bool:
        """If a file was edited during the build, nobody knows which version a compiler saw."""
        try:
            return all((self._root / name).stat().st_ctime_ns < self._started for name in read)
        except OSError:
            return False

    def unlisted_digests(self, job: Job) -> list[str]:
        """Of the job's headers outside the tree whose paths differ from one build to the next."""
        found = [
            header
            for header in self._generated
            if any(header.is_relative_to(folder) for folder in job.include_dirs)
        ]
        return [digest_of(path) for path in found + [UNIT_HEADER] * (job.kind == "cuda")]

    def _proof(self, job: Job, read: Sequence[str], extra: Sequence[str]) -> str:
        states = [self._states.get(name) or self._state(name) for name in read]
        text = "\n".join([job.signature, *extra, *self.unlisted_digests(job), *states])
        return f"{_FORMAT} {hashlib.sha256(os.fsencode(text)).hexdigest()}"

    def _state(self, name: str) -> str:
        # Contents, not times: reading a whole tree takes a few hundredths of a second.
        path = self._root / name
        self._states[name] = f"{digest_of(path)} {self.namesakes.get(path.name, '')}"
        return self._states[name]


def digest_of(path: Path) -> str:
    try:
        return hashlib.sha256(path.read_bytes()).hexdigest()
    except OSError:
        return "unreadable"


def _namesakes(root: Path, include_dirs: Iterable[Path]) -> dict[str, str]:
    places = defaultdict(set)
    for folder in include_dirs:
        if folder.is_relative_to(root):
            for parent, _, names in os.walk(folder):
                for name in names:
                    if name.endswith((".h", ".hpp", ".cuh")) and not name.startswith("."):
                        places[name].add(parent.removeprefix(str(root)))
    return {name: " ".join(sorted(at)) for name, at in sorted(places.items()) if len(at) > 1}
