"""The chart: the predictor's time as a multiple of ONNX Runtime's."""

import math
from collections.abc import Sequence
from html import escape
from itertools import groupby

from benchmarks.inference.measures import Case

_WIDTH, _LEFT, _RIGHT, _TOP, _BAR, _GAP = 720, 120, 40, 72, 14, 12
_COLOURS = ("#1f5f99", "#74a9d8", "#b4541a", "#eaa56f")


def draw(cases: Sequence[Case], peer: str, notice: str) -> str:
    """Return an SVG. Its axis is logarithmic, so that half and double are equally long."""
    settings = list(dict.fromkeys(case.setting for case in cases))
    colours = dict(zip(settings, _COLOURS, strict=False))
    powers = [math.log2(case.ours / case.peer) for case in cases]
    low, high = math.floor(min(*powers, 0) - 0.2), math.ceil(max(*powers, 0) + 0.2)

    def place(power: float) -> float:
        return _LEFT + (power - low) / (high - low) * (_WIDTH - _LEFT - _RIGHT)

    bars, y = [], _TOP
    for network, group in groupby(cases, lambda case: case.network):
        top = y
        for case in group:
            ratio = case.ours / case.peer
            start, end = sorted((place(0), place(math.log2(ratio))))
            bars.append(_box(start, y, max(end - start, 1), _BAR - 2, colours[case.setting]))
            x, anchor = (start - 4, "end") if ratio < 1 else (end + 4, "start")
            bars.append(_text(x, y + _BAR - 4, f"{ratio:.2f}", anchor))
            y += _BAR
        bars.append(_text(_LEFT - 12, (top + y) / 2 + 3, network.title, "end"))
        y += _GAP

    title = f"Time of a prediction, as a multiple of {peer}'s. Left of 1 is faster."
    parts = [_box(0, 0, _WIDTH, y + 24, "#fff"), _text(_LEFT, 24, title)]
    for index, (setting, colour) in enumerate(colours.items()):
        x = _LEFT + 140 * index
        parts += [_box(x, 40, 10, 10, colour), _text(x + 15, 49, str(setting))]
    for power in range(low, high + 1):
        parts.append(_box(place(power), _TOP - 8, 1, y - _TOP + 4, "#ddd" if power else "#222"))
        parts.append(_text(place(power), y + 12, f"{2**power:g}", "middle"))
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {y + 24}" '
        f'width="{_WIDTH}" font-family="sans-serif" font-size="12" fill="#222">'
    )
    lines = [f"<!-- {notice} -->", opening, f"<title>{escape(title)}</title>", *parts, *bars]
    return "\n".join([*lines, "</svg>\n"])


def _box(x: float, y: float, width: float, height: float, colour: str) -> str:
    return f'<rect x="{x:.1f}" y="{y}" width="{width:.1f}" height="{height}" fill="{colour}"/>'


def _text(x: float, y: float, text: str, anchor: str = "start") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{escape(text)}</text>'
