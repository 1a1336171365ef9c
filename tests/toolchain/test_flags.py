import ctypes
import sys
from pathlib import Path

import pytest

from mxforge.config import Choice, resolve
from mxforge.loader import probe
from mxforge.loader.child import features
from mxforge.origin.source.tree import INCLUDE_DIRS
from mxforge.support.errors import MxforgeError
from mxforge.toolchain import definitions, gnu, nvcc
from mxforge.toolchain.preprocessing import Preprocessing
from standin import shared_tree
from support.commands import run
from support.makers import makers_package

CONDA = gnu.Compiler(
    ("/build/bin/c++",),
    "c++ 11.4.0",
    compile_flags=(
        *("-DNDEBUG", "-D_FORTIFY_SOURCE=2", "-O2", "-fvisibility-inlines-hidden", "-std=c++17"),
        *("-march=nocona", "-fstack-protector-strong", "-fdebug-prefix-map=/work=/mxnet-1.9.1"),
    ),
    link_flags=("-Wl,-z,now", "-Wl,-rpath,/host/lib", "-Wl,-rpath-link,/host/lib"),
)
NOTHING = Preprocessing({}, ())


def config(**values):
    return resolve(Choice(key, value, "in a test") for key, value in values.items())


def test_configured_like_the_makers_wheel_we_report_its_features(tmp_path):
    like_the_wheel = config(use_onednn="true")
    tree, blas = shared_tree(), (Path(sys.prefix, "include"),)
    preprocessing = Preprocessing(definitions.mxnet_definitions(like_the_wheel), INCLUDE_DIRS, blas)
    command = gnu.compile_command(gnu.find_compiler({}), like_the_wheel, preprocessing)
    run(*command, "src/libinfo.cc", "-o", tmp_path / "libinfo.o", cwd=tree)
    run("g++", "-shared", tmp_path / "libinfo.o", "-o", tmp_path / "libinfo.so")

    ours = features(ctypes.CDLL(tmp_path / "libinfo.so"))
    theirs = probe(makers_package() / "libmxnet.so").features
    assert {name for name in theirs if theirs[name] != ours.get(name, False)} == {"DIST_KVSTORE"}
    assert definitions.expected_features(like_the_wheel).items() <= theirs.items()


def test_options_overrule_condas_flags_and_its_hardening_stays():
    command = gnu.compile_command(CONDA, config(), NOTHING)
    assert [flag for flag in command if flag.startswith(("-O", "-std"))] == ["-std=gnu++11", "-O3"]
    assert {"-D_FORTIFY_SOURCE=2", "-fstack-protector-strong"} <= set(command)
    assert not [flag for flag in command if "visibility" in flag or "mxnet-1.9.1" in flag]


def test_debug_and_no_sse_hold_against_condas_flags():
    command = gnu.compile_command(CONDA, config(debug="true", use_sse="false"), NOTHING)
    assert not [flag for flag in command if "NDEBUG" in flag or "FORTIFY" in flag]
    assert command.index("-mno-sse3") > command.index("-march=nocona")


def test_only_our_rpath_is_linked_in():
    command = gnu.link_command(CONDA, config(), [Path("a.o")], ["$ORIGIN"], "libmxnet.so")
    rpaths = [flag for flag in command if "-rpath" in flag]
    assert rpaths == ["-Wl,-rpath-link,/host/lib", "-rpath=$ORIGIN"]


def test_system_folders_keep_their_place_in_the_search_order():
    outside = (Path("/usr/include"), Path("/usr/include/opencv4"))
    flags = gnu.preprocessor_flags(Preprocessing({}, (), outside))
    assert flags == ["-isystem", "/usr/include/opencv4"]


def test_nvcc_gets_no_processor_or_debug_flags():
    toolkit = nvcc.Toolkit(Path("/cuda"), (11, 8), "11.8.89")
    chosen = config(device="cuda11", use_f16c="true", debug="true")
    preprocessing = Preprocessing(definitions.mxnet_definitions(chosen), ())
    command = nvcc.compile_command(toolkit, (), CONDA, chosen, preprocessing)
    assert "-Xfatbin=-compress-all" in command
    assert not [flag for flag in command if "f16c" in flag.lower() or flag.endswith(("-g", "-G"))]


def test_an_unclosed_quote_is_named():
    with pytest.raises(MxforgeError, match="CXXFLAGS has an unclosed quote"):
        gnu.find_compiler({"CXXFLAGS": "-DA='b"})
