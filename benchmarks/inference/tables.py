"""The figures, as Markdown tables."""

from collections.abc import Iterable, Sequence

from benchmarks.inference.measures import Case, Comparison, Reduced


def comparisons(rows: Sequence[Comparison]) -> str:
    return _table(
        ["Measure", "Ours", "Beside", "Theirs", "Ratio"],
        "|---|--:|---|--:|--:|",
        (
            [
                row.measure,
                f"{_figure(row.ours)} {row.unit}",
                row.peer,
                f"{_figure(row.theirs)} {row.unit}",
                f"{row.ours / row.theirs:.2f}",
            ]
            for row in rows
        ),
    )


def cases(rows: Sequence[Case]) -> str:
    return _table(
        ["Network", "Batch", "Threads", "Predictor, ms", "`Executor`, ms", "ONNX Runtime, ms"],
        "|---|--:|--:|--:|--:|--:|",
        (
            [
                row.network.title,
                str(row.setting.batch),
                str(row.setting.threads),
                *map(_figure, (row.ours, row.executor, row.peer)),
            ]
            for row in rows
        ),
    )


def reduced(rows: Sequence[Reduced]) -> str:
    times = [f"Time at {setting}" for setting in rows[0].time_beside_peer]
    table = _table(
        ["Trained network", "Type", *times, "Top class as in float32", "Error of the scores"],
        "|---|---|--:|--:|--:|--:|",
        (
            [
                row.network.title,
                row.precision,
                *(f"{ratio:.2f}" for ratio in row.time_beside_peer.values()),
                f"{row.same_class} of {row.crops}",
                f"{row.error:.1%}",
            ]
            for row in rows
        ),
    )
    return f"The times in this table are multiples of ONNX Runtime's in float32.\n\n{table}"


def _table(heading: list[str], rule: str, rows: Iterable[list[str]]) -> str:
    return "\n".join([_line(heading), rule, *map(_line, rows)])


def _line(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
