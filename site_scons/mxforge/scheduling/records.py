"""What a source build leaves behind: measured costs, the trace, and a report of any failure."""

import platform
import shlex
import time
from collections.abc import Sequence
from pathlib import Path

from mxforge import __version__
from mxforge.scheduling import trace
from mxforge.scheduling.costs import History
from mxforge.support.capacity import MIB
from mxforge.support.console import note, say, warn, without_secrets
from mxforge.support.errors import MxforgeError
from mxforge.support.files import write_if_changed

_SAVE_SECONDS = 30
_MEMORY_STEP = 32 * MIB
_MOST_OUTPUT = 100_000


class Records:
    """Kept in one folder for each tree and kind of build."""

    def __init__(self, folder: Path, facts: Sequence[str], budget: int) -> None:
        """`facts` are the options and versions, for a bug report."""
        self.history = History(folder / "costs.json")
        self.spans: list[trace.Span] = []
        self.started = self._saved = time.monotonic()
        self._folder, self._budget = folder, budget
        self._resident: list[tuple[float, int]] = []
        system = f"Python {platform.python_version()} on {platform.system()} {platform.release()}"
        self._report = ["\n".join([f"mxforge {__version__}, {system}", *facts])]

    def sample(self, resident: int) -> None:
        now = time.monotonic()
        if not self._resident or abs(resident - self._resident[-1][1]) > _MEMORY_STEP:
            self._resident.append((now - self.started, resident))
        # A build that is killed should still teach the next one.
        if self.spans and now - self._saved > _SAVE_SECONDS:
            self._saved = now
            self._save()

    def failure(self, label: str, output: str, command: Sequence[str] = (), at: str = "") -> None:
        again = f"cd {shlex.quote(at)} && {shlex.join(command)}\n" if command else ""
        self._report.append(f"=== {label} failed\n{again}{output[:_MOST_OUTPUT]}")

    def close(self) -> None:
        if self.spans:
            self._save()
            say(f"{trace.summary(self.spans)}\nTrace: {self._folder / 'trace.json'}")
        report = self._folder / "bug-report.txt"
        if len(self._report) > 1:
            write_if_changed(report, without_secrets("\n\n".join(self._report)))
            note(f"The failing commands, their output and the versions are in {report}")
        elif self.spans:
            report.unlink(missing_ok=True)

    def _save(self) -> None:
        text = trace.trace_json(self.spans.copy(), self._resident, self._budget)
        try:
            self.history.save()
            write_if_changed(self._folder / "trace.json", text)
        except MxforgeError as error:
            warn(str(error).rstrip("."))
