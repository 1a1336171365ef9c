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
    at_most: float | None = None
    at_least: float | None = None

    @property
    def ratio(self) -> float:
        return self.ours / self.theirs

    @property
    def verdict(self) -> str:
        if self.at_most is not None:
            return f"at most {self.at_most:g}: {_word(self.ratio <= self.at_most)}"
        if self.at_least is not None:
            return f"at least {self.at_least:g}: {_word(self.ratio >= self.at_least)}"
        return ""


def table(rows: Sequence[Row]) -> str:
    lines = [
        f"| {row.measure} | {_figure(row.ours)} {row.unit} | {row.peer} "
        f"| {_figure(row.theirs)} {row.unit} | {row.ratio:.2f} | {row.verdict} |"
        for row in rows
    ]
    heading = ["| Measure | Ours | Beside | Theirs | Ratio | Target |", "|---|--:|---|--:|--:|---|"]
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


def _word(holds: bool) -> str:
    return "holds" if holds else "**missed**"
