"""What ran when: a file in the Trace Event Format, which Perfetto opens, and a summary."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from mxforge.support.capacity import MIB
from mxforge.support.console import shown

Result = Literal["compiled", "remote", "cached", "linked", "other", "retried", "failed"]
HERE = "this machine"
_COSTLIEST = 10


@dataclass(frozen=True)
class Span:
    """One try at a job."""

    name: str
    result: Result
    machine: str
    start: float
    """Seconds since the build began."""
    seconds: float
    memory: int
    reserved: int
    threads: int


def trace_json(spans: Sequence[Span], memory: Sequence[tuple[float, int]], budget: int) -> str:
    counters = [
        {"name": "Memory", "ph": "C", "pid": 1, "ts": _micro(at), "args": {"MiB": size // MIB}}
        for at, size in memory
    ]
    trace = {
        "traceEvents": [*_span_events(spans), *counters],
        "otherData": {"format": 1, "budget MiB": budget // MIB},
    }
    return json.dumps(trace)


def summary(spans: Sequence[Span]) -> str:
    counts = Counter(span.result for span in spans)
    lines = [
        f"Objects: {counts['compiled']} compiled here, {counts['remote']} on workers, "
        f"{counts['cached']} from the cache."
    ]
    worked = [span for span in spans if span.result in ("compiled", "remote") and span.seconds >= 1]
    # After a failure, the last lines should be about that.
    if worked and not counts["failed"]:
        lines.append(f"{'Seconds':>9} {'Memory':>11}  Costliest files")
        lines += [
            f"{span.seconds:9.1f} {shown(span.memory) if span.memory else '':>11}  {span.name}"
            for span in sorted(worked, key=lambda span: -span.seconds)[:_COSTLIEST]
        ]
    return "\n".join(lines)


def _span_events(spans: Sequence[Span]) -> Iterator[dict[str, Any]]:
    """Give each machine as many rows as it ran jobs at once: a row's spans must not overlap."""
    rows: dict[str, list[int]] = {HERE: []}
    for span in sorted(spans, key=lambda span: span.start):
        start, end = _micro(span.start), _micro(span.start + span.seconds)
        ends = rows.setdefault(span.machine, [])
        row = next((row for row, busy_until in enumerate(ends) if busy_until <= start), len(ends))
        ends[row : row + 1] = [end]
        pid = list(rows).index(span.machine) + 1
        yield {
            **{"name": span.name, "cat": span.result, "ph": "X", "ts": start, "dur": end - start},
            **{"pid": pid, "tid": 1000 * pid + row},
            "args": {
                "peak MiB": span.memory // MIB,
                "reserved MiB": span.reserved // MIB,
                "threads": span.threads,
            },
        }
    for pid, machine in enumerate(rows, start=1):
        yield {"name": "process_name", "ph": "M", "pid": pid, "args": {"name": machine}}


def _micro(seconds: float) -> int:
    return round(seconds * 1e6)
