"""Rules for the whole suite."""

import itertools
import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

LONGEST_FIRST = ("packages", "frontend", "python_package", "predictor", "scheduling", "source")
CASES = itertools.count()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A folder's tests share builds, so each folder goes to one process."""

    def group(item):
        parts = item.path.relative_to(Path(__file__).parent).parts
        if parts[0] == "unit":
            return item.path.stem
        return "packages" if parts[0] == "test_benchmarks.py" else parts[0]

    places = {name: place for place, name in enumerate(LONGEST_FIRST)}
    items.sort(key=lambda item: places.get(group(item), len(places)))
    for item in items:
        item.add_marker(pytest.mark.xdist_group(group(item)))


@pytest.fixture
def tmp_path(tmp_path):
    """pytest reuses a passed case's folder name, and mxforge caches some answers by path."""
    (folder := tmp_path / str(next(CASES))).mkdir()
    return folder


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """In CI a skipped test has shown nothing, so it fails."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"skipped in CI: {report.longrepr}"
    return report
