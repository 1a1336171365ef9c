"""The figures, as a Markdown table."""

import platform
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import psutil

from mxforge.support.capacity import processors
from mxforge.support.console import shown


@dataclass(frozen=True)
class Row:
    measure: str
    ours: float
    peer: str
    theirs: float
    unit: str

    @property
    def ratio(self) -> float:
        return self.ours / self.theirs


def table(rows: Sequence[Row]) -> str:
    lines = [
        f"| {row.measure} | {_figure(row.ours)} {row.unit} | {row.peer} "
        f"| {_figure(row.theirs)} {row.unit} | {row.ratio:.2f} |"
        for row in rows
    ]
    heading = ["| Measure | Ours | Beside | Theirs | Ratio |", "|---|--:|---|--:|--:|"]
    return "\n".join([*heading, *lines])


def machine() -> str:
    facts = dict(re.findall(r"^(\w[\w ]*?)\s*: (.*)$", Path("/proc/cpuinfo").read_text(), re.M))
    return (
        f"{facts.get('model name')} "
        f"(family {facts.get('cpu family')}, model {facts.get('model')}), "
        f"{processors()} cores, {shown(psutil.virtual_memory().total)}, {platform.system()}"
    )


def _figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
