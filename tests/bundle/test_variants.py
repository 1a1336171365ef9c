"""Bundles of Apache's real libraries on MKL, with CUDA, for Arm and for Windows.

Licence texts come from the package cache, which a shared environment may outlive. So a test that
looks for them installs its own.
"""

import shutil
import signal
from pathlib import Path

import pytest

from mxforge.binary.exports import hide_foreign_symbols, remove_signal_handler
from mxforge.loader import write_driver_stub
from support.apache import apache_package
from support.arm import create_arm_environment, cross_tools, qemu, segment_alignments
from support.bundles import assert_self_contained, moved_bundle
from support.commands import assert_refused, mxforge, run
from support.consumers import output_of
from support.environments import create_environment, shared_environment
from support.mock_library import exported_symbols, set_search_path
from support.windows import (
    create_windows_environment,
    mingw,
    shared_windows_environment,
    under_wine,
)

PRODUCT = Path(__file__).with_name("product.c")


def build_on(key, prefix, folder, *edits, compiler="gcc", sources=(PRODUCT,)):
    """Build a program on a wheel's library, edited as the packages' is, and `prefix`."""
    library = shutil.copyfile(apache_package(key) / "libmxnet.so", folder / "libmxnet.so")
    for edit in edits:
        run("patchelf", *edit.split(), library)
    hide_foreign_symbols(library)
    remove_signal_handler(library)
    assert not [name for name in exported_symbols(library) if name.startswith(("png_", "jpeg_"))]
    flags = (f"-I{apache_package(key)}/include", f"-L{folder}", "-lmxnet", "-o", folder / "app")
    run(compiler, *sources, *flags, "-Wl,--allow-shlib-undefined")
    set_search_path(folder / "app", f"{folder}:{prefix}/lib")
    return folder / "app"


@pytest.mark.slow
def test_mkl_finds_its_parts_for_any_processor(tmp_path):
    prefix = tmp_path / "prefix"
    create_environment(prefix, "mkl=2025", "libstdcxx", "_openmp_mutex=*=*llvm")
    blas = f"--replace-needed libopenblas.so.0 {next(prefix.glob('lib/libmkl_rt.so.?')).name}"
    program = moved_bundle(
        build_on("1.9.1", prefix, tmp_path, blas, "--remove-needed libgfortran.so.3"), tmp_path
    )
    assert_self_contained(program)
    for choice in ("ENABLE_INSTRUCTIONS=SSE4_2", "INTERFACE_LAYER=LP64,GNU", "VERBOSE=0"):
        assert output_of(f"MKL_{choice}", program) == "11"
    libraries = program.parent / "lib"
    assert (libraries / "libiomp5.so").samefile(libraries / "libgomp.so.1")
    assert not list(libraries.glob("*scalapack*"))
    assert list(program.parent.glob("licenses/mkl/*"))


@pytest.mark.slow
def test_cudnn_and_nvrtc_find_their_parts(tmp_path):
    prefix = shared_environment("cudatoolkit=11.8", "cudnn=8", "nccl=2")
    (tmp_path / "parts.c").write_text("""
        #include <stdlib.h>
        int cudnnCnnTrainVersionCheck(), nvrtcCreateProgram(), nvrtcCompileProgram();
        __attribute__((constructor)) static void use_parts(void) {
          void *code, *none = 0;
          nvrtcCreateProgram(&code, "__global__ void f() {}", "f", 0, none, none);
          if (nvrtcCompileProgram(code, 0, none) || cudnnCnnTrainVersionCheck()) exit(9);
        }
    """)
    for name in ("libopenblas.so.0", "libgfortran.so.3"):
        shutil.copy(apache_package("1.9.1-cuda") / name, tmp_path)
    sources = (PRODUCT, tmp_path / "parts.c", *prefix.glob("lib/libcudnn.so.8"))
    sources += (prefix / "lib/libnvrtc.so.11.2",)
    program = moved_bundle(build_on("1.9.1-cuda", prefix, tmp_path, sources=sources), tmp_path)
    assert not list(program.parent.rglob("libcuda.so*"))
    driver = write_driver_stub(tmp_path / "libmxnet.so", tmp_path / "driver")
    with_driver = ("env", "-i", f"LD_LIBRARY_PATH={driver.parent}", program)
    assert run(*with_driver).stdout == "11\n"
    assert run(*with_driver, "crash", check=False, cwd=tmp_path).returncode == -signal.SIGSEGV


@pytest.mark.slow
def test_an_arm_bundle_runs_under_qemu(tmp_path):
    prefix = create_arm_environment(tmp_path / "prefix", "libopenblas", "libgomp", "libstdcxx")
    edits = [
        "--replace-needed libarmpl_lp64_mp.so libopenblas.so.0",
        "--remove-needed libamath.so --remove-needed libastring.so",
    ]
    compiler = cross_tools() / "bin/aarch64-conda-linux-gnu-gcc"
    program = build_on("1.9.1-aarch64", prefix, tmp_path, *edits, compiler=compiler)
    program = moved_bundle(program, tmp_path)
    shutil.rmtree(prefix)
    command = ("env", "-i", *qemu(), program)
    assert run(*command).stdout == "11\n"
    assert run(*command, "crash", check=False, cwd=tmp_path).returncode == -signal.SIGSEGV
    for file in (program, program.parent / "lib/libmxnet.so"):
        assert segment_alignments(file) == {64 * 1024}


@pytest.mark.debian
def test_a_windows_bundle_runs_under_wine_with_no_path(tmp_path):
    wheel = apache_package("1.7.0-windows")
    prefix = create_windows_environment(tmp_path / "prefix", "vcomp14")
    program = tmp_path / "app.exe"
    run(mingw("gcc"), PRODUCT, f"-I{wheel}/include", wheel / "libmxnet.lib", "-o", program)
    result = mxforge("bundle", program, "-o", tmp_path / "b", "--library-dir", wheel, check=False)
    assert_refused(result, "VCOMP140.DLL is missing", "package vcomp14")
    assert not (tmp_path / "b").exists()
    folders = ("--library-dir", wheel, "--library-dir", prefix / "Library/bin")
    copy = moved_bundle(program, tmp_path, *folders)
    assert under_wine(copy).stdout.strip() == "11"
    expected = {"vcomp140.dll", *(dll.name for dll in wheel.glob("*.dll"))}
    assert {dll.name for dll in copy.parent.glob("*.dll")} == expected
    assert list(copy.parent.glob("licenses/vcomp14/*"))


@pytest.mark.debian
def test_a_dll_that_only_forwards_brings_its_target(tmp_path):
    def build(name, source, *inputs):
        run(mingw("gcc"), "-xc", "-", "-xnone", *inputs, "-o", tmp_path / name, input=source)

    (tmp_path / "front.def").write_text("EXPORTS\nvalue = real.value\n")
    build("real.dll", "int value(void) { return 7; }", "-shared")
    build("front.dll", "", "-shared", tmp_path / "front.def", f"-Wl,--out-implib,{tmp_path}/f.a")
    build("app.exe", "int value(void); int main(void) { return value(); }", tmp_path / "f.a")
    assert under_wine(moved_bundle(tmp_path / "app.exe", tmp_path), check=False).returncode == 7


@pytest.mark.slow
@pytest.mark.debian
def test_mkl_for_windows_finds_its_parts(tmp_path):
    folder = shared_windows_environment("mkl") / "Library/bin"
    source = """
        float cblas_sdot(int, const float *, int, const float *, int), x[] = {1, 2};
        int main(void) { return cblas_sdot(2, x, 1, x, 1); }
    """
    inputs = ("-xc", "-", "-xnone", *folder.glob("mkl_rt*.dll"))
    run(mingw("gcc"), *inputs, "-o", tmp_path / "app.exe", input=source)
    program = moved_bundle(tmp_path / "app.exe", tmp_path, "--library-dir", folder)
    assert under_wine(program, check=False).returncode == 5
