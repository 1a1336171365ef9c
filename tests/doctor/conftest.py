import json

import pytest

from support.commands import mxforge


@pytest.fixture
def doctor():
    """Run `mxforge doctor --json`, check its status against its faults, and return the report."""

    def examine(*arguments, **variables):
        environment = {"LD_LIBRARY_PATH": None, **variables}
        result = mxforge("doctor", "--json", *arguments, check=False, env=environment)
        assert result.stdout, result.stderr
        report = json.loads(result.stdout)
        assert result.returncode == bool(report["faults"])
        report["by_name"] = {node["name"]: node for node in _walk(report["dependencies"])}
        return report

    return examine


def _walk(node):
    yield node
    for need in node["needs"]:
        yield from _walk(need)
