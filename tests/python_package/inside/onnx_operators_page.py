"""Writes the lists of docs/onnx-operators.md. Run it with a Python that has our mxnet and onnx."""

import re
import textwrap
from pathlib import Path

from mxnet.onnx import _export, _import

PAGE = Path(__file__).parents[3] / "docs/onnx-operators.md"


def lists(limits):
    """A block of the operators that have no limits, and a table of the others."""
    operators_by_limit = {}
    for op in sorted(limits, key=lambda name: (name.lstrip("_").lower(), name)):
        operators_by_limit.setdefault(limits[op], []).append(op)
    unlimited = textwrap.fill(" ".join(operators_by_limit.pop("")), width=120)
    rows = [
        f"| {', '.join(f'`{op}`' for op in operators)} | {limit} |\n"
        for limit, operators in operators_by_limit.items()
    ]
    return f"\n```text\n{unlimited}\n```\n\n| Operator | Limits |\n|---|---|\n{''.join(rows)}\n"


def current_page():
    page = PAGE.read_text("utf-8")
    for direction, module in [("export", _export), ("import", _import)]:
        place = re.search(rf"<!-- The {direction}'s lists .*?\n(.*?)<!-- End", page, re.DOTALL)
        page = page[: place.start(1)] + lists(module.operator_limits()) + page[place.end(1) :]
    return page


if __name__ == "__main__":
    PAGE.write_text(current_page(), "utf-8")
