"""Bundles of a program of the tool environment, which any test run has."""

import json
import shutil
import sys
from pathlib import Path

import pytest

from mxforge.bundle import write_bundle
from mxforge.support.errors import MxforgeError
from support.bundles import assert_self_contained
from support.commands import assert_refused, mxforge, run

PROGRAM = Path(sys.prefix, "bin/zstd")


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "my $bundle"


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_command_writes_a_folder_that_runs_after_a_move(folder, tmp_path):
    assert "lib/libzstd.so.1" in mxforge("bundle", PROGRAM, "-o", folder).stdout
    moved = folder.rename(tmp_path / "moved")
    assert_self_contained(moved / "zstd")
    assert "Zstandard" in run("env", "-i", moved / "zstd", "--version").stdout
    manifest = json.loads((moved / "bundle.json").read_text())
    assert (manifest["format_version"], manifest["program"]) == (1, "zstd")
    assert manifest["packages"]["zstd"]["license"] == "BSD-3-Clause"
    assert sys.prefix not in str(manifest)


def test_an_earlier_bundle_is_replaced_whole(folder):
    write_bundle(PROGRAM, folder)
    write_bundle(Path(sys.prefix, "bin/bzip2"), folder)
    assert (folder / "bzip2").exists()
    assert not list(folder.rglob("*zstd*"))


@pytest.mark.parametrize("name", ["model.params", "lib/libmine.so", "licenses/mine/LICENSE"])
def test_a_file_that_was_added_to_a_bundle_is_not_lost(folder, name):
    write_bundle(PROGRAM, folder)
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text("mine")
    before = contents(folder)
    assert_refused(mxforge("bundle", PROGRAM, "-o", folder, check=False), name, "would be lost")
    assert contents(folder) == before


@pytest.mark.parametrize("manifest", ["{}", "[", '{"name": "another tool"}'])
def test_another_tools_manifest_is_not_taken_for_ours(folder, manifest):
    folder.mkdir()
    (folder / "bundle.json").write_text(manifest)
    with pytest.raises(MxforgeError, match="would be lost"):
        write_bundle(PROGRAM, folder)


def test_the_folder_may_not_be_a_file_or_hold_the_program_or_the_shell(folder, tmp_path):
    write_bundle(PROGRAM, folder)
    (tmp_path / "empty").mkdir()
    for program, output, message in [
        (PROGRAM, folder / "zstd", "is not a folder"),
        (folder / "zstd", folder, "a folder of its own"),
        (PROGRAM, ".", "a folder of its own"),
    ]:
        result = mxforge("bundle", program, "-o", output, check=False, cwd=tmp_path / "empty")
        assert_refused(result, message)


def test_a_failure_while_copying_leaves_the_earlier_bundle(folder, monkeypatch):
    def disk_full(*_):
        raise OSError(28, "No space left on device")

    write_bundle(PROGRAM, folder)
    before = contents(folder.parent)
    monkeypatch.setattr(shutil, "copyfile", disk_full)
    with pytest.raises(MxforgeError, match="No space left"):
        write_bundle(PROGRAM, folder)
    assert contents(folder.parent) == before


@pytest.mark.parametrize(
    ("content", "message"),
    [(None, "No such file"), (b"#!/bin/sh\n", "not a compiled"), (b"\x7fELF\2\1", "cut off")],
)
def test_what_is_no_program_is_refused(folder, tmp_path, content, message):
    if content:
        (tmp_path / "app").write_bytes(content)
    assert_refused(mxforge("bundle", tmp_path / "app", "-o", folder, check=False), "app", message)
    assert not folder.exists()


def test_an_object_file_is_refused(folder, tmp_path):
    run("gcc", "-c", "-x", "c", "-", "-o", tmp_path / "app.o", input="int main() { return 0; }")
    assert_refused(mxforge("bundle", tmp_path / "app.o", "-o", folder, check=False), "object file")
    assert not folder.exists()


def test_gccs_runtime_comes_with_its_terms_and_the_way_to_its_source(folder):
    bundle = write_bundle(Path(sys.prefix, "bin/ninja"), folder)
    assert "lib/libstdc++.so.6" in bundle.libraries
    texts = b"".join(contents(folder / "licenses/libstdcxx").values()).decode()
    for words in ("GNU GENERAL PUBLIC", "GNU LESSER", "RUNTIME LIBRARY EXCEPTION", "gcc.gnu.org"):
        assert words in texts


def test_an_included_file_must_be_a_library(folder):
    with pytest.raises(MxforgeError, match="is not a library that"):
        write_bundle(PROGRAM, folder, [Path(__file__)])
