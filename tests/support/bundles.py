"""Checks on the folders that `mxforge bundle` writes."""

import re
from pathlib import Path

from support.commands import mxforge, run

_GLIBC = re.compile(r"(ld-linux.*|lib(c|m|dl|rt|pthread|util|resolv))\.so")


def assert_self_contained(program):
    """Check that glibc's own loader takes nothing but glibc from outside the program's folder."""
    listing = run("env", "-i", "ldd", program).stdout
    assert "not found" not in listing
    loaded = [Path(path) for path in re.findall(r"(/.*) \(0x", listing)]
    inside = [path for path in loaded if path.is_relative_to(program.parent)]
    assert inside
    assert all(path in inside or _GLIBC.match(path.name) for path in loaded), listing


def moved_bundle(program, scratch, *options, **variables):
    """Bundle `program` in `scratch`, rename the folder, and return the program's copy there."""
    mxforge("bundle", program, "-o", scratch / "bundle", *options, env=variables)
    return (scratch / "bundle").rename(scratch / "a new place") / program.name
