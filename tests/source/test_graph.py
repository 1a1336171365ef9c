"""The CPU graph on the stand-in, with the real compiler."""

import json
import os
import re
import shutil
import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import lief
import pytest

from mxforge import opgen
from mxforge.support.paths import project_root
from standin import CPU_RESULTS, build, compiled, run_checks, shared_tree
from standin.assemble import add_registry
from standin.builds import arguments, modification_times, restored
from standin.checks import MENDED_RESULTS
from standin.generated import saved_registry
from support.commands import assert_refused, run
from support.mock_library import exported_symbols

LIBRARY = "lib/libmxnet.so"
CALL_TWICE = """
#include "standin.h"

STANDIN_CHECK(twice) {
  float x = -21, y = 1;
  const mxnet::TShape shape(1, 1);
  const auto& kernels = nnvm::Op::GetAttr<mxnet::FCompute>("FCompute<cpu>");
  const mxnet::TBlob input(&x, shape, mshadow::cpu::kDevMask), output(&y, shape, input.dev_mask());
  kernels[nnvm::Op::Get("twice")]({}, {}, {input}, {mxnet::kWriteTo}, {output});
  out[0] = y;
  return 1;
}
"""


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    """One build, in folders with awkward names. Tests leave it as they found it."""
    folder = tmp_path_factory.mktemp("graph") / "my $HOME, ü"
    tree = shutil.copytree(shared_tree(), folder / "the tree", symlinks=True)
    before = modification_times(tree)
    result = build(tree, folder / "build", "libmxnet")
    return SimpleNamespace(
        tree=tree,
        build_dir=folder / "build",
        library=folder / "build" / LIBRARY,
        bytes=(folder / "build" / LIBRARY).read_bytes(),
        compiled=compiled(result),
        tree_untouched=modification_times(tree) == before,
    )


@pytest.fixture
def rebuild(first, tmp_path):
    """Build again in the first build's folder, which is put back afterwards."""
    with restored(first.build_dir, tmp_path):
        yield lambda *words, **options: build(first.tree, first.build_dir, *words, **options)


@contextmanager
def edited(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new))
    try:
        yield
    finally:
        path.write_text(text)


def stop_after(line, how, tree, build_dir):
    """Start a build, signal its process group once it prints `line`, and return what it began."""
    command = ["scons", "-Q", "-j1", "-C", project_root(), *arguments(tree, build_dir, "libmxnet")]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, start_new_session=True, **pipes) as process:
        seen = ""
        while line not in seen:
            seen += process.stdout.readline() or pytest.fail(f"it ended early:\n{seen}")
        os.killpg(process.pid, how)
        seen += process.stdout.read()
    assert process.returncode != 0 and "Traceback" not in seen
    return compiled(SimpleNamespace(stdout=seen))


def test_a_forks_functions_are_exported_but_no_foreign_ones_and_no_signal_is_handled(first):
    names = exported_symbols(first.library, "--demangle")
    assert {"MXGetVersion", "StandinDescription", "standin::Fail(char const*)"} <= names
    assert not [name for name in names if name.startswith(("std::", "dmlc::LogMessage", "mxforge"))]
    assert "SIGNAL_HANDLER" not in (first.build_dir / "features.json").read_text()


def test_every_registered_check_is_there_and_right(first):
    assert run_checks(first.library) == CPU_RESULTS


def test_it_replays_the_real_registry(first):
    assert opgen.read_library(first.library) == saved_registry()


def test_the_tree_is_not_written_to(first):
    assert first.tree_untouched


def test_no_build_path_is_in_the_library(first):
    assert b"Defined in src/operator/nn/fully_connected.cc:L" in first.bytes
    assert b"my $HOME" not in first.bytes
    assert lief.parse(first.library)[lief.ELF.DynamicEntry.TAG.SONAME].name == "libmxnet.so"


def test_a_second_run_does_nothing(first):
    assert "is up to date" in build(first.tree, first.build_dir, "libmxnet").stdout


def test_a_header_rebuilds_just_its_users(first, rebuild, tmp_path):
    with edited(first.tree / "src/operator/tensor/init_op.h", "7", "8"):
        assert compiled(rebuild("libmxnet")) == {"src/operator/tensor/cast_storage.cc"}
    assert run_checks(first.library)["cast_storage"] == [8]


def test_switches_reach_the_code_and_spare_the_third_party_files(first, rebuild, tmp_path):
    words = ["int64_tensors=true", "use_lapack=false", "use_onednn=true", "libmxnet"]
    assert compiled(rebuild(*words)) == {path for path in first.compiled if path.startswith("src/")}
    expected = {**CPU_RESULTS, "index_bytes": [8], "onednn": [2, 1]}
    del expected["solve"]
    assert run_checks(first.library) == expected
    assert os.fsencode(first.tree) not in first.library.read_bytes()
    assert not [name for name in exported_symbols(first.library) if "dnnl" in name]


def test_the_mends_run_last_and_the_guides_operator_registers(first, rebuild, tmp_path):
    guide = (project_root() / "CONTRIBUTING.md").read_text()
    name, code = re.search(r"```cpp\n// (\S+)\n(.*?)```", guide, re.DOTALL).groups()
    with restored(first.tree, tmp_path / "tree"):
        add_registry(first.tree)
        (first.tree / name).write_text(code + CALL_TWICE)
        output = rebuild("-j1", "libmxnet").stdout
    assert output.index("Compiling mends.cc") < output.index("Compiling src/")
    assert run_checks(first.library) == CPU_RESULTS | MENDED_RESULTS | {"twice": [-42]}
    assert os.fsencode(project_root()) not in first.library.read_bytes()
    assert not [name for name in exported_symbols(first.library) if "N7mxforge" in name[:16]]


def test_it_resumes_after_ctrl_c_and_a_kill_and_gives_the_same_bytes(first, tmp_path):
    place = (shared_tree(), tmp_path)
    before_ctrl_c = stop_after("nn/fully_connected.cc", signal.SIGINT, *place)
    before_kill = stop_after("Compiling src/libinfo.cc", signal.SIGKILL, *place)
    rest = compiled(build(*place, "libmxnet"))

    assert before_ctrl_c & before_kill <= {"src/operator/nn/fully_connected.cc"}
    assert (before_ctrl_c | before_kill) & rest <= {"src/libinfo.cc"}
    assert (tmp_path / LIBRARY).read_bytes() == first.bytes


def test_an_edit_that_is_undone_after_a_kill_is_not_left_in_the_library(first):
    header, later = (first.tree / f"src/operator/tensor/{n}" for n in ("init_op.h", "la_op.cc"))
    with edited(header, "7", "9"), edited(later, "#if", "#include <regex>\n#if"):
        stop_after("la_op.cc", signal.SIGKILL, first.tree, first.build_dir)
    assert "src/operator/tensor/cast_storage.cc" in compiled(
        build(first.tree, first.build_dir, "libmxnet")
    )
    assert first.library.read_bytes() == first.bytes


def test_a_compile_error_keeps_the_old_library(first, rebuild, tmp_path):
    with edited(first.tree / "src/operator/crop.cc", "return 0", "return oops"):
        result = rebuild("libmxnet", check=False)
    assert_refused(result, "oops", "Compiling src/operator/crop.cc failed")
    assert first.library.read_bytes() == first.bytes


@pytest.mark.parametrize("name", ["objects/src/operator/crop.cc.o", LIBRARY])
@pytest.mark.parametrize("size", [0, 100])
def test_an_emptied_or_cut_off_output_is_made_again(first, rebuild, name, size):
    os.truncate(first.build_dir / name, size)
    assert rebuild("-q", "libmxnet", check=False).returncode == 1
    assert f"{name} was changed or cut off" in rebuild("libmxnet").stderr
    assert first.library.read_bytes() == first.bytes


def test_an_undefined_symbol_is_named_at_the_link(first, rebuild):
    with edited(first.tree / "src/operator/crop.cc", "return 0", "int Lost(); return Lost()"):
        result = rebuild("libmxnet", check=False)
    assert_refused(result, "undefined reference to `Lost()'", "Linking libmxnet.so failed")
    assert first.library.read_bytes() == first.bytes


def test_a_failed_build_leaves_one_report_with_no_secret(first, rebuild):
    crop, gradient = (
        first.tree / name for name in ("src/operator/crop.cc", "src/nnvm/gradient.cc")
    )
    secrets = {"UPLOAD_TOKEN": "opensesame", "CCACHE_REMOTE_STORAGE": None}
    with edited(crop, "return 0", "return opensesame"), edited(gradient, "return 0", "return oops"):
        result = rebuild("-k", "libmxnet", env=secrets, check=False)
    report = Path(re.search(r"and the versions are in (.+)", result.stderr)[1])
    text = report.read_text()
    assert "11.4.0" in text and "libopenblas" in text and "opensesame" not in text
    commands = re.findall(r"^=== Compiling \S+ failed\n(.+)", text, re.MULTILINE)
    assert len(commands) == 2 and "oops" in text
    for command in commands:
        run("sh", "-c", command)


def test_a_library_without_a_requested_feature_is_refused(first, rebuild):
    with edited(first.tree / "src/libinfo.cc", "MXNET_USE_LAPACK", "false"):
        assert_refused(rebuild("libmxnet", check=False), "not what was asked for", "LAPACK off")


def test_the_compilation_database_is_written_where_scons_started(first, tmp_path):
    build(first.tree, first.build_dir, "compile_commands.json", cwd=tmp_path)
    entries = json.loads((tmp_path / "compile_commands.json").read_text())
    assert {entry["file"] for entry in entries} == {str(first.tree / p) for p in first.compiled}
    run(*entries[0]["arguments"][:-1], tmp_path / "by-hand.o", cwd=entries[0]["directory"])
    assert (tmp_path / "by-hand.o").read_bytes() == Path(entries[0]["output"]).read_bytes()


def test_upstreams_frontend_is_staged_in_place_of_ours(first, rebuild):
    assert not compiled(rebuild("cpp_package=upstream", "install"))
    headers = first.build_dir / "stage/mxnet-cpp-dev/include"
    assert sorted(path.name for path in (headers / "mxnet-cpp").iterdir()) == ["MxNetCpp.h", "op.h"]
    assert (headers / "dmlc/base.h").is_file()
    assert not [path for path in headers.rglob("*") if path.is_symlink()]
    assert run(first.build_dir / "bin/mxnet-example-version").stdout == "10901\n"
