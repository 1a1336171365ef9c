"""MSVC's command lines. No test runs MSVC itself."""

from pathlib import Path

import pytest

from mxforge.config import Choice, resolve
from mxforge.origin.features import mxnet_definitions
from mxforge.support.errors import MxforgeError
from mxforge.toolchain import msvc
from mxforge.toolchain.compiler import Preprocessing
from mxforge.toolchain.nvcc import Nvcc


def config(**values):
    values = {"target_platform": "win-64", **values}
    return resolve(Choice(key, value, "here") for key, value in values.items())


def cl(**values):
    return msvc.Msvc(config(**values), ("/Visual Studio/cl.exe",), "19.44")


def compiling(**values):
    preprocessing = Preprocessing(mxnet_definitions(config(**values)), (Path("include"),))
    return set(cl(**values).compile(preprocessing, Path("a.cc"), Path()))


def test_a_release_build_has_the_flags_that_mxnet_needs():
    flags = "/c /bigobj /EHsc /Gy /MD /O2 /openmp:experimental /Iinclude"
    macros = """
        WIN32_LEAN_AND_MEAN NOMINMAX MXNET_EXPORTS NNVM_EXPORTS DMLC_USE_CXX11=1 DMLC_STRICT_CXX11
        _CRT_SECURE_NO_WARNINGS _SCL_SECURE_NO_WARNINGS MSHADOW_USE_SSE=0 MSHADOW_USE_F16C=0
    """
    assert {*flags.split(), *(f"/D{name}" for name in macros.split())} <= compiling()


def test_options_reach_the_compiler():
    assert compiling(debug="true") ^ compiling() == {"/Od", "/Z7", "/O2", "/DNDEBUG=1"}
    assert not any("openmp" in word.lower() for word in compiling(use_openmp="false"))


def test_the_linker_is_the_one_beside_the_compiler():
    command = cl().link([Path("a.o")], library="libmxnet.dll")
    assert command[0] == "/Visual Studio/link.exe"
    assert {"/DLL", "/OPT:REF", "/OPT:ICF", "a.o"} <= set(command)
    command = cl(debug="true").link([])
    assert {"/DLL", "/OPT:REF", "/DEBUG"} & set(command) == {"/DEBUG"}


def test_only_a_long_command_moves_to_a_response_file(tmp_path):
    file = tmp_path / "arguments.rsp"
    longest = ["link", "x" * (msvc.MAX_COMMAND_LINE - len("link "))]
    assert cl().shortened(longest, tmp_path) == longest
    assert not file.exists()
    assert cl().shortened([*longest, "C:\\größe ä\\"], tmp_path) == ["link", f"@{file}"]
    assert file.read_text(encoding="utf-16").splitlines() == [longest[1], '"C:\\größe ä\\\\"']


@pytest.mark.parametrize(
    ("banner", "is_fit"),
    [
        ("Microsoft (R) C/C++ Optimizing Compiler Version 19.44.35207 for x64", True),
        ("Microsoft (R) C/C++-Optimierungscompiler Version 19.29.30133 für x64", True),
        ("Microsoft (R) C/C++ Optimizing Compiler Version 19.16.27045 for x64", False),
        ("Microsoft (R) C/C++ Optimizing Compiler Version 19.44.35207 for x86", False),
    ],
)
def test_old_and_32_bit_compilers_are_refused(tmp_path, banner, is_fit):
    (tmp_path / "cl").write_text(f"#!/bin/sh\necho '{banner}' >&2\n")
    (tmp_path / "cl").chmod(0o755)
    if is_fit:
        assert msvc.Msvc.find(config(), None, {"PATH": str(tmp_path)}).version == banner
    else:
        with pytest.raises(MxforgeError, match=r"19\.20 or later, for x64"):
            msvc.Msvc.find(config(), None, {"PATH": str(tmp_path)})


@pytest.mark.parametrize("version", ["19.27", "19.28", "19.29", "19.39"])
def test_only_the_version_known_to_fail_is_refused_and_only_for_cuda(tmp_path, version):
    (tmp_path / "cl").write_text(f"#!/bin/sh\necho 'Version {version}.1 for x64' >&2\n")
    (tmp_path / "cl").chmod(0o755)
    assert version in msvc.Msvc.find(config(), None, {"PATH": str(tmp_path)}).version
    arguments = (config(device="cuda11"), None, {"PATH": str(tmp_path)})
    if version == "19.28":
        with pytest.raises(MxforgeError, match=r"device=cuda11 \(here\).*<random>.*MSVC 14\.29"):
            msvc.Msvc.find(*arguments)
    else:
        assert version in msvc.Msvc.find(*arguments).version


def test_nvcc_gets_what_cl_gets_and_nothing_of_gccs():
    host, toolkit = cl(device="cuda11"), Nvcc(Path("/cuda"), "11.8.89")
    preprocessing = toolkit.prepare(Preprocessing(mxnet_definitions(host.config), ()))
    command = toolkit.compile(host, preprocessing, Path("a.cu"), host.config.architectures)
    assert command[:4] == ["/cuda/bin/nvcc.exe", "--use-local-env", "-ccbin", host.command[0]]
    macros = {f"-{flag[1:]}" for flag in compiling(device="cuda11") if flag.startswith("/D")}
    assert {*macros, "-std=c++14", "-Xfatbin=-compress-all"} <= set(command)
    passed_on = {word.removeprefix("-Xcompiler=") for word in command if "-Xcompiler" in word}
    assert {"/MD", "/EHsc", "/bigobj", "/openmp:experimental"} <= passed_on <= compiling()
    codes = [word.rpartition("=")[2] for word in command if word.startswith("-gencode")]
    assert codes == ["sm_61", "sm_75", "sm_86", "compute_86"]
    assert "-DMXNET_USE_NCCL=0" in command and "NVTX" not in " ".join(command)


def test_the_driver_is_loaded_late_and_the_toolkits_dlls_are_found(tmp_path):
    assert "/DELAYLOAD:nvcuda.dll" in cl(device="cuda11").link([], library="libmxnet.dll")
    assert "delayimp.lib" not in cl(device="cuda11", use_cuda_rtc="no").link([], library="a.dll")
    (tmp_path / "bin").mkdir()
    assert cl().run_time_dirs([tmp_path / "lib/x64", tmp_path / "lib"]) == [tmp_path / "bin"]
