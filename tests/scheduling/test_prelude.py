"""The precompiled header: who gets it, and that it changes nothing."""

from pathlib import Path

import pytest

from mxforge.origin.source import prelude
from mxforge.support.files import write_if_changed
from mxforge.toolchain.compiler import Preprocessing
from standin import compiled, shared_tree

BASE = "#include <mxnet/base.h>\n"


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        (BASE, True),
        ("\ufeff#include <vector>\r\n#include <mxnet/ndarray.h>\r\n", True),
        ('#include "./guarded.h"\n', True),
        (f"#if ON == 1\n{BASE}#endif\n", True),
        (f"#if OFF\n#include <x.h>\n#endif\n{BASE}#define LATER\n", True),
        ("#include <mxnet/lib_api.h>\n", False),
        (f"#define MSHADOW_USE_SSE 0\n{BASE}", False),
        (f"#if OFF == 1\n{BASE}#endif\n", False),
        (f"#if ON\n#else\n{BASE}#endif\n", False),
        (f"#if MXNET_USE_CUDNN == 1\n#endif\n{BASE}", False),
        (f"/*\n{BASE}*/\n// {BASE}", False),
    ],
)
def test_only_a_file_that_reads_it_anyway_gets_it(code, expected, tmp_path):
    write_if_changed(tmp_path / "src/x.cc", code)
    write_if_changed(tmp_path / "src/guarded.h", f"#ifndef G_\n#define G_\n{BASE}#endif\n")
    given = Preprocessing({"ON": "1", "OFF": "0"}, (shared_tree() / "include",))
    assert prelude.suits(Path("src/x.cc"), tmp_path, given) == expected


@pytest.mark.slow
def test_the_real_header_gives_the_same_bytes_precompiled_or_not(make, tree):
    kernel = (shared_tree() / "src/operator/nn/fully_connected.cc").read_text()
    write_if_changed(tree / "src/operator/nn/fully_connected.cc", kernel)
    for name in "abc":
        write_if_changed(tree / f"src/operator/{name}.cc", BASE)
    # -H marks a precompiled header that is in use with "!".
    quick = make("quick", "pch=true", env={"CXXFLAGS": "-H"})
    assert quick.stdout.count("\n! ") == 4
    for name in "abc":
        (tree / f"src/operator/{name}.cc").unlink()
    plain = make("plain", env={"CXXFLAGS": "-H"})
    assert "\n! " not in plain.stdout and "prelude" not in plain.stdout
    assert plain.objects.items() <= quick.objects.items()


def test_it_follows_its_headers_and_so_does_the_cache(make, tree, tmp_path):
    version = "#define MXNET_MAJOR 1\n#define MXNET_MINOR 9\n#define MXNET_PATCH 1\n"
    write_if_changed(tree / "include/mxnet/base.h", f'#pragma once\n{version}#include "value.h"\n')
    for name in "abcd":
        write_if_changed(tree / f"src/operator/{name}.cc", f"{BASE}int {name} = kValue;\n")
    cache = f"ccache_dir={tmp_path / 'ccache'}"
    assert "Precompiling mxnet/base.h" in make("build", cache, "pch=true").stdout
    warm = make("warm", cache, "pch=true")
    assert not compiled(warm)

    write_if_changed(tree / "src/value.h", "constexpr int kValue = 2;\n")
    edited = make("build", cache, "pch=true")
    assert len(compiled(edited)) == 4
    assert edited.objects == make("plain", "pch=false").objects != warm.objects

    write_if_changed(tree / "src/operator/a.cc", f"{BASE}int edited;\n")
    assert "Precompiling" not in make("build", cache, "pch=true").stdout


def test_a_build_with_debug_information_says_that_it_does_without(make):
    built = make("build", "pch=true", env={"CXXFLAGS": "-g1"})
    assert "pch= asks for a precompiled header, but -g rules it out" in built.stderr
    assert "Precompiling" not in built.stdout


def test_without_it_a_failing_file_is_compiled_once(make, tree, rigged, tmp_path):
    write_if_changed(tree / "src/operator/a.cc", f"{BASE}#error stop\n")
    env = rigged({"operator/a.cc": f'echo "$*" >> {tmp_path}/commands'})
    assert make("build", env=env, check=False).returncode != 0
    (command,) = (tmp_path / "commands").read_text().splitlines()
    assert "-include" not in command
