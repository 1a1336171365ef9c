import json
import shutil

import pytest

from support.apache import apache_package
from support.commands import assert_refused, mxforge, run
from support.environments import create_environment


@pytest.fixture(scope="module")
def whole_prefix(tmp_path_factory):
    """Apache's DLLs beside conda-forge's real vcomp14, in conda's Windows layout."""
    prefix = tmp_path_factory.mktemp("doctor") / "windows"
    create_environment(prefix, "vcomp14", options=("--platform", "win-64"))
    files = [f"Library/bin/{dll.name}" for dll in apache_package("1.7.0-windows").glob("*.dll")]
    for file in files:
        shutil.copyfile(apache_package("1.7.0-windows") / file.split("/")[-1], prefix / file)
    record = {"name": "libmxnet", "build": "cpu_openblas_prebuilt_0", "files": files}
    (prefix / "conda-meta/libmxnet.json").write_text(json.dumps(record))
    return prefix


@pytest.fixture
def prefix(whole_prefix, tmp_path):
    run("cp", "-al", whole_prefix, tmp_path / "My Prefix")
    return tmp_path / "My Prefix"


def test_a_whole_prefix_has_no_fault(prefix, doctor):
    report = doctor(prefix)
    assert (report["file_format"], report["version"], report["loads"]) == ("PE", "1.7.0", None)
    assert (report["faults"], report["warnings"]) == ([], [])
    assert report["blas"]["path"] == str(prefix / "Library/bin/libopenblas.dll")
    assert report["openmp"] == [str(prefix / "Library/bin/vcomp140.dll")]
    assert report["by_name"]["VCOMP140.DLL"]["package"] == "vcomp14"


def test_removed_dlls_are_named_with_their_packages(prefix):
    for dll in (*prefix.rglob("vcomp140.dll"), prefix / "Library/bin/libquadmath-0.dll"):
        dll.unlink()
    tree = """
libmxnet.dll
├── libopenblas.dll
│   └── libgfortran-3.dll
│       └── libquadmath-0.dll  missing  (package libmxnet)
└── VCOMP140.DLL  missing  (package vcomp14)
"""
    assert_refused(mxforge("doctor", prefix, check=False), tree, "--force-reinstall vcomp14")


def test_a_cut_off_dll_and_one_from_another_project_are_unusable(prefix, doctor):
    folder = prefix / "Library/bin"
    start = (folder / "vcomp140.dll").read_bytes()[:4096]
    (folder / "vcomp140.dll").unlink()
    (folder / "vcomp140.dll").write_bytes(start)
    (folder / "libquadmath-0.dll").replace(folder / "libopenblas.dll")
    report = doctor(prefix)
    assert report["loads"] is False
    assert "cut off" in report["by_name"]["VCOMP140.DLL"]["problem"]
    assert "lacks the function cblas_" in report["by_name"]["libopenblas.dll"]["problem"]


def test_apaches_wheel_lacks_only_the_openmp_runtime(doctor):
    report = doctor(apache_package("1.5.0-windows") / "libmxnet.dll")
    assert report["version"] == "1.5.0"
    assert report["faults"] == ["Missing: VCOMP140.DLL. Run: conda install -c conda-forge vcomp14"]


def test_another_dll_is_not_taken_for_libmxnet(prefix, doctor):
    assert "not a libmxnet" in doctor(prefix / "Library/bin/libquadmath-0.dll")["faults"][0]


@pytest.mark.slow
def test_the_real_dll_whose_gpu_code_is_packed_with_lzma(doctor):
    machine_code = [f"sm_{sm}" for sm in (30, 35, 37, 50, 52, 60, 61, 70, 75)]
    report = doctor(apache_package("1.5.0-windows-cuda"))
    assert report["gpu_architectures"] == [*machine_code, "compute_61"]
