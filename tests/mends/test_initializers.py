"""Appending an initializer to a linked library, judged by the real loader."""

import sys

import pytest

from mxforge.binary.initializers import append_initializer
from mxforge.support.errors import MxforgeError
from support.commands import run

INITIALIZER = '__attribute__((constructor{})) static void {}(void) {{ puts("{}"); }}\n'


def library(path, source, *flags):
    code = f"#include <stdio.h>\n{source}"
    run("gcc", "-shared", "-fPIC", "-x", "c", "-", "-x", "none", *flags, "-o", path, input=code)
    return path


@pytest.mark.parametrize("flags", [(), ("-Wl,-z,now,-z,relro", "-s")])
def test_it_runs_after_the_others_which_keep_their_order(tmp_path, flags):
    second = library(tmp_path / "libsecond.so", 'void last(void) { puts("last"); }')
    priorities = {"early": "(101)", "one": "", "two": ""}
    source = "".join(INITIALIZER.format(rank, name, name) for name, rank in priorities.items())
    first = library(tmp_path / "libfirst.so", source, *flags, "-Wl,--no-as-needed", second)
    append_initializer(first, "last")
    loaded = run(sys.executable, "-c", "import ctypes, sys; ctypes.CDLL(sys.argv[1])", first)
    assert loaded.stdout.split() == ["early", "one", "two", "last"]


def test_a_name_that_does_not_fit_changes_nothing(tmp_path):
    before = library(tmp_path / "lib.so", "").read_bytes()
    with pytest.raises(MxforgeError, match="no spare import"):
        append_initializer(tmp_path / "lib.so", "x" * 26)
    assert (tmp_path / "lib.so").read_bytes() == before
