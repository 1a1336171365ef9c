"""Builds that the frontend's tests share."""

import functools

import pytest

from mxforge.support.paths import project_root
from support.commands import run
from support.cpp import WARNINGS, compile_program, include_flags


@pytest.fixture(scope="session")
def precompiled(tmp_path_factory):
    """Flags for C++17 with MxNetCpp.h precompiled, which is most of a short program's time."""
    header = tmp_path_factory.mktemp("precompiled") / "all.h"
    header.write_text("#include <mxnet-cpp/MxNetCpp.h>\n")
    flags = ("-std=c++17", "-pthread", *WARNINGS)
    run("g++", *flags, *include_flags(), "-x", "c++-header", header, "-o", f"{header}.gch")
    return (*flags, "-Winvalid-pch", "-include", header)


@pytest.fixture(scope="session")
def example(tmp_path_factory):
    """A function that returns the named example, compiled on first use as the graph does it."""
    folder = tmp_path_factory.mktemp("examples")
    sources = project_root() / "cpp-package/example"
    flags = ("-std=c++17", "-DMXNET_EXAMPLE_LINKS_SHARED", *WARNINGS)
    shared = folder / "shared.o"
    run("g++", *flags, *include_flags(), "-c", sources / "shared/all.cpp", "-o", shared)
    return functools.cache(
        lambda name: compile_program([shared, sources / f"{name}.cpp"], folder / name, *flags)
    )
