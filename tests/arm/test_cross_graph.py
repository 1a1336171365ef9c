"""The graph for linux-aarch64 on x86-64."""

import json
import shutil
import sys

import pytest

from mxforge import opgen
from mxforge.binary.elf import read_linkage
from mxforge.loader import qemu
from mxforge.staging.stubs import render_stubs
from mxforge.support.errors import MxforgeError
from mxforge.support.paths import project_root
from standin import CPU_RESULTS, build, shared_tree
from support import arm
from support.commands import assert_refused, scons
from support.cpp import apache_registry

pytestmark = pytest.mark.slow


def prebuilt(folder, *words, prefix=None, env=None, **options):
    settings = (f"prefix={prefix or arm.shared_arm_environment()}", f"build_dir={folder}")
    env = arm.with_cross_tools() | (env or {})
    return scons("variant=prebuilt,aarch64", *settings, *words, env=env, **options)


def test_op_h_comes_from_the_relinked_library_itself(tmp_path):
    folder = tmp_path / "a build"
    prebuilt(folder, "op.h")
    needed = read_linkage(folder / "lib/libmxnet.so").needed
    assert "libopenblas.so.0" in needed
    assert not [name for name in needed if name.startswith(("liba", "libgfortran"))]
    assert arm.segment_alignments(folder / "lib/libmxnet.so") == {2**16}
    features = set(json.loads((folder / "features.json").read_text()))
    assert {"LAPACK", "MKLDNN", "OPENCV", "OPENMP"} <= features and "CPU_SSE" not in features
    # Both platforms write the one noarch `mxnet` package, whose stubs come from the registry.
    here, on_x86 = opgen.load_registry(folder / "operators.json"), apache_registry()
    assert render_stubs(here) == render_stubs(on_x86)
    assert "FullyConnected(" in (folder / "generated/mxnet-cpp/op.h").read_text()

    result = prebuilt(folder, "examples", env={"CXX": "g++"}, check=False)
    assert_refused(result, "'g++' (CXX)", "not for Linux on aarch64", "gxx_linux-aarch64")


def test_a_prefix_for_x86_is_refused(tmp_path):
    result = prebuilt(tmp_path, "libmxnet", prefix=sys.prefix, check=False)
    assert_refused(result, "variants/aarch64.yaml", "--platform linux-aarch64")


def test_each_thing_that_emulation_lacks_is_named(tmp_path, monkeypatch):
    folder = arm.shared_arm_environment() / "lib"
    library = tmp_path / "lib/libgomp.so.1"
    library.parent.mkdir()
    shutil.copy(folder / library.name, library)
    emulator, _, sysroot = arm.qemu()
    monkeypatch.setenv("PATH", str(tmp_path / "lib"))
    monkeypatch.delenv("QEMU_LD_PREFIX", raising=False)
    with pytest.raises(MxforgeError, match="Install python in the library's prefix"):
        qemu.python_for(library, [])
    with pytest.raises(MxforgeError, match="qemu-execve-aarch64, or Debian's qemu-user"):
        qemu.python_for(library, [folder])
    (tmp_path / "lib/qemu-aarch64").symlink_to(emulator)
    with pytest.raises(MxforgeError, match=r"QEMU_LD_PREFIX .* /lib/ld-linux-aarch64\.so\.1"):
        qemu.python_for(library, [folder])
    monkeypatch.setenv("QEMU_LD_PREFIX", str(sysroot))
    assert qemu.python_for(library, [folder])[2:] == [str(sysroot), folder.parent / "bin/python"]


def test_the_source_origin_builds_the_stand_in_and_it_computes(tmp_path):
    prefix = arm.shared_arm_environment()
    words = ("variant=aarch64", f"prefix={prefix}", "op.h")
    build(shared_tree(), tmp_path, *words, env=arm.with_cross_tools())
    script = project_root() / "tests/standin/run_checks.py"
    command = (prefix / "bin/python", script, tmp_path / "lib/libmxnet.so")
    assert json.loads(arm.under_qemu(*command).stdout) == CPU_RESULTS
    assert arm.segment_alignments(tmp_path / "lib/libmxnet.so") == {2**16}
