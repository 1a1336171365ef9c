import ctypes
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from mxforge.config import Choice, resolve
from mxforge.loader import probe
from mxforge.loader.child import features
from mxforge.origin import features as table
from mxforge.origin.source.tree import INCLUDE_DIRS
from mxforge.support.errors import MxforgeError
from mxforge.toolchain.compiler import Preprocessing
from mxforge.toolchain.gnu import Gnu
from mxforge.toolchain.nvcc import Nvcc
from standin import shared_tree
from support.apache import apache_package
from support.commands import run

CONDA = {
    "CPPFLAGS": "-DNDEBUG -D_FORTIFY_SOURCE=2 -O2 -isystem /host/include -I /mine",
    "CXXFLAGS": "-fvisibility-inlines-hidden -std=c++17 -march=nocona -fstack-protector-strong "
    "-fdebug-prefix-map=/work=/mxnet-1.9.1 -I/host/targets/x86_64-linux/include -L/host/lib",
    "LDFLAGS": "-Wl,-z,now -Wl,-rpath,/host/lib -Wl,-rpath-link,/host/lib",
}
NOTHING = Preprocessing({}, ())


def config(**values):
    return resolve(Choice(key, value, "in a test") for key, value in values.items())


def conda(**values):
    return Gnu.find(config(**values), Path("/host"), CONDA)


def compiling(toolchain, preprocessing=NOTHING):
    return toolchain.compile(preprocessing, Path("src/libinfo.cc"), Path("/tree"))


def test_configured_like_apaches_wheel_we_report_its_features(tmp_path):
    like_the_wheel = config(use_onednn="true")
    tree, blas = shared_tree(), (Path(sys.prefix, "include"),)
    preprocessing = Preprocessing(table.mxnet_definitions(like_the_wheel), INCLUDE_DIRS, blas)
    command = compiling(Gnu.find(like_the_wheel, None, {}), preprocessing)
    run(*command, "-o", tmp_path / "libinfo.o", cwd=tree)
    run("g++", "-shared", tmp_path / "libinfo.o", "-o", tmp_path / "libinfo.so")

    ours = features(ctypes.CDLL(tmp_path / "libinfo.so"))
    theirs = probe(apache_package() / "libmxnet.so").features
    assert {name for name in theirs if theirs[name] != ours.get(name, False)} == {
        "DIST_KVSTORE",
        "SIGNAL_HANDLER",
    }
    assert table.expected_features(like_the_wheel).items() <= theirs.items()


def test_options_overrule_condas_flags_and_its_hardening_stays():
    command = compiling(conda())
    assert [flag for flag in command if flag.startswith(("-O", "-std"))] == ["-std=gnu++11", "-O3"]
    assert {"-D_FORTIFY_SOURCE=2", "-fstack-protector-strong"} <= set(command)
    assert not [flag for flag in command if "visibility" in flag or "mxnet-1.9.1" in flag]


def test_debug_and_no_sse_hold_against_condas_flags():
    command = compiling(conda(debug="true", use_sse="false"))
    assert not [flag for flag in command if "NDEBUG" in flag or "FORTIFY" in flag]
    assert command.index("-mno-sse3") > command.index("-march=nocona")


def test_only_our_rpath_is_linked_in():
    command = conda().link([Path("a.o")], ["$ORIGIN"], "libmxnet.so")
    rpaths = [flag for flag in command if "-rpath" in flag]
    assert rpaths == ["-Wl,-rpath-link,/host/lib", "-rpath=$ORIGIN"]


def test_a_packaged_example_names_no_folder_of_the_build(tmp_path):
    (tmp_path / "main.cc").write_text("int main() {}\n")
    toolchain = replace(conda(), relocatable=True)
    run(*toolchain.link_example([tmp_path / "main.cc"], []), "-o", tmp_path / "main")
    assert run("patchelf", "--print-rpath", tmp_path / "main").stdout == "$ORIGIN/../lib\n"


def test_system_folders_keep_their_place_in_the_search_order():
    outside = (Path("/usr/include"), Path("/usr/include/opencv4"))
    command = compiling(Gnu.find(config(), None, {}), Preprocessing({}, (), outside))
    assert [flag for flag in command if "-isystem" in flag] == ["-isystem/usr/include/opencv4"]


def test_the_users_folders_are_tracked_but_not_those_of_the_prefix():
    assert conda().users_include_dirs == (Path("/mine"),)


def test_nvcc_gets_no_processor_or_debug_flags():
    toolkit = Nvcc(Path("/cuda"), "11.8.89")
    host = conda(device="cuda11", use_f16c="true", debug="true")
    preprocessing = Preprocessing(table.mxnet_definitions(host.config), ())
    command = toolkit.compile(host, preprocessing, Path("a.cu"), ())
    assert "-Xfatbin=-compress-all" in command
    assert not [flag for flag in command if "f16c" in flag.lower() or flag.endswith(("-g", "-G"))]


def test_an_unclosed_quote_is_named():
    with pytest.raises(MxforgeError, match="CXXFLAGS has an unclosed quote"):
        Gnu.find(config(), None, {"CXXFLAGS": "-DA='b"})
