"""Hiding symbols in a linked library, judged by the real linker and loader."""

import ctypes

import pytest

from mxforge.binary.exports import hide_foreign_symbols, remove_signal_handler
from mxforge.support.errors import MxforgeError
from support.commands import run
from support.mock_library import build_library, exported_symbols

COUNT = 200
# Each way in which code reaches a symbol: by call, address, variable, thread and resolver.
LIBRARY = "".join(
    f"int foreign{i}(void) {{ return {i}; }} int MXOwn{i}(void) {{ return foreign{i}(); }}\n"
    for i in range(COUNT)
) + (
    """
    int atoi(const char *);
    int variable = 1;
    __thread int per_thread = 10;
    __attribute__((weak)) int weak(void) { return 100; }
    static void *resolve(void) { return foreign7; }
    int resolved(void) __attribute__((ifunc("resolve")));
    int (*pointer)(void) = weak;
    int MXSum(void) { return variable + per_thread + pointer() + resolved() + atoi("1000"); }
    """
)
PROGRAM = """
    #include <stdio.h>
    int MXSum(void), MXOwn5(void), variable = -1;
    __thread int per_thread = -1;
    int weak(void) { return -1; }
    int foreign5(void) { return -1; }
    int main(void) { printf("%d %d", MXSum(), MXOwn5()); }
"""


@pytest.mark.parametrize("style", ["gnu", "sysv", "both"])
@pytest.mark.parametrize("binding", ["lazy", "now"])
def test_a_program_and_the_library_each_keep_their_own(tmp_path, style, binding):
    flags = ("-lc", f"-Wl,--hash-style={style},-z,{binding}")
    library = build_library(tmp_path / "libmxnet.so", LIBRARY, *flags)
    link = ("gcc", "-xc", "-", "-xnone", library, f"-Wl,-rpath,{tmp_path}", "-o", tmp_path / "app")
    run(*link, input=PROGRAM)
    assert run(tmp_path / "app").stdout == "1004 -1"

    hide_foreign_symbols(library)
    assert run(tmp_path / "app").stdout == "1118 5"
    assert run(*link, input=PROGRAM).stderr == ""
    assert run("readelf", "--all", library).stderr == ""
    assert exported_symbols(library) == {"MXSum", *(f"MXOwn{i}" for i in range(COUNT))}
    loaded = ctypes.CDLL(library)
    assert [loaded[f"MXOwn{i}"]() for i in range(COUNT)] == list(range(COUNT))
    assert not any(hasattr(loaded, f"foreign{i}") for i in range(COUNT))


def test_hiding_again_changes_nothing_and_patchelf_can_follow(tmp_path):
    library = build_library(tmp_path / "libmxnet.so", LIBRARY, "-lc")
    hide_foreign_symbols(library)
    once = library.read_bytes()
    hide_foreign_symbols(library)
    assert library.read_bytes() == once
    run("patchelf", "--set-rpath", "/a/long/path" * 99, library)
    assert ctypes.CDLL(library).MXSum() == 1118


def test_a_library_without_the_signal_handler_is_not_passed_as_edited(tmp_path):
    with pytest.raises(MxforgeError, match="install_signal_handlers"):
        remove_signal_handler(build_library(tmp_path / "libmxnet.so"))
