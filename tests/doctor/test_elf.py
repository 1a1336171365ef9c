import json
import shutil
import struct
import sys

import pytest

from mxforge.binary.known_libraries import conda_forge_package
from mxforge.doctor import examine
from mxforge.support.paths import project_root
from support.apache import apache_package
from support.commands import assert_refused, mxforge, run
from support.environments import create_environment, shared_environment
from support.mock_library import VERSION_CALL, build_library, set_search_path


def install_real_library(prefix, build, blas="libopenblas.so.0"):
    library = shutil.copyfile(apache_package() / "libmxnet.so", prefix / "lib/libmxnet.so")
    run("patchelf", "--remove-needed", "libgfortran.so.3", library)
    if blas != "libopenblas.so.0":
        run("patchelf", "--replace-needed", "libopenblas.so.0", blas, library)
    record(prefix, build)


def record(prefix, build):
    (prefix / "conda-meta").mkdir(exist_ok=True)
    content = {"name": "libmxnet", "build": build, "files": ["lib/libmxnet.so"]}
    (prefix / "conda-meta/libmxnet.json").write_text(json.dumps(content))


@pytest.fixture(scope="module")
def whole_prefix(tmp_path_factory):
    prefix = tmp_path_factory.mktemp("doctor") / "prefix"
    create_environment(prefix, "libopenblas=*=*pthreads*", "libgomp", "libstdcxx")
    install_real_library(prefix, "cpu_openblas_prebuilt_0")
    return prefix


@pytest.fixture
def prefix(whole_prefix, tmp_path):
    """A copy to damage. Its files are hard links: remove or replace them, never edit them."""
    run("cp", "-al", whole_prefix, tmp_path / "my prefix")
    return tmp_path / "my prefix"


def test_a_healthy_prefix(prefix, doctor):
    report = doctor(prefix)
    assert (report["loads"], report["faults"], report["warnings"]) == (True, [], [])
    assert (report["format_version"], report["version"]) == (1, "1.9.1")
    assert report["features"]["MKLDNN"] is True
    assert report["blas"]["path"] == str((prefix / "lib/libopenblas.so.0").resolve())
    assert report["blas"]["description"].startswith("OpenBLAS 0.")
    assert report["openmp"] == [str((prefix / "lib/libgomp.so.1").resolve())]
    assert report["gpu_architectures"] == []


def test_the_text_report_needs_no_environment(prefix):
    text = run("env", "-i", sys.executable, project_root() / "bin/mxforge", "doctor", prefix).stdout
    for line in ("Loads     yes", "Version   1.9.1", "BLAS      OpenBLAS 0.", "No faults found."):
        assert line in text


def test_the_table_of_packages_agrees_with_conda(prefix, doctor):
    found = [n for n in doctor(prefix)["dependencies"]["needs"] if n["status"] == "found"]
    assert len(found) >= 4
    for node in found:
        # A package of its own decides what libgomp.so.1 links to.
        expected = "libgomp" if node["package"] == "_openmp_mutex" else node["package"]
        assert conda_forge_package(node["name"]) == expected


def test_a_removed_library_is_named_with_its_package(prefix):
    (prefix / "lib/libopenblas.so.0").resolve().unlink()
    result = mxforge("doctor", prefix, check=False)
    assert_refused(result, "libopenblas.so.0", "conda install --force-reinstall libopenblas")


def test_a_copy_elsewhere_does_not_hide_a_removed_library(prefix, tmp_path, doctor):
    shutil.copyfile(prefix / "lib/libgomp.so.1", tmp_path / "libgomp.so.1")
    (prefix / "lib/libgomp.so.1").unlink()
    report = doctor(prefix, LD_LIBRARY_PATH=tmp_path)
    assert report["loads"] is True
    assert report["openmp"] == [str(tmp_path / "libgomp.so.1")]
    (fault,) = report["faults"]
    assert "libgomp.so.1 comes from outside the prefix" in fault


def test_a_blas_other_than_the_build_string_says_is_a_fault(prefix, doctor):
    (prefix / "conda-meta/libmxnet.json").unlink()
    record(prefix, "cpu_mkl_prebuilt_0")
    (fault,) = doctor(prefix)["faults"]
    assert "cpu_mkl_prebuilt_0, but the BLAS in use is OpenBLAS" in fault


def test_a_second_libmxnet_and_a_broken_record_are_warnings(prefix, doctor):
    copy = build_library(prefix / "lib/python3.12/site-packages/mxnet/libmxnet.so")
    (prefix / "conda-meta/broken.json").write_text("[")
    report = doctor(prefix)
    assert report["faults"] == []
    assert "broken.json" in report["warnings"][0]
    assert str(copy) in report["warnings"][1]


def test_a_removed_libmxnet_is_named(prefix):
    (prefix / "lib/libmxnet.so").unlink()
    assert_refused(mxforge("doctor", prefix, check=False), "was removed", "package libmxnet")


def test_everything_missing_is_listed_at_once(tmp_path, doctor):
    away = {
        name: build_library(tmp_path / "away" / name, "int marker;")
        for name in ("libcudnn.so.4", "libcudart.so.7.5", "libcuda.so.99", "lib[red]\x1b.so")
    }
    middle = build_library(tmp_path / "libmiddle.so", needs=[away.pop("libcudnn.so.4")])
    library = build_library(tmp_path / "libmxnet.so", needs=[middle, *away.values()])
    set_search_path(library, "$ORIGIN")
    result = mxforge("doctor", library, check=False)
    tree = """
libmxnet.so
├── libmiddle.so
│   └── libcudnn.so.4  missing  (package cudnn)
├── libcudart.so.7.5  missing  (package cudatoolkit)
├── libcuda.so.99  missing  (NVIDIA's driver)
└── lib[red]\\x1b.so  missing
"""
    assert_refused(result, tree, "conda-forge cudnn=4", "conda-forge cudatoolkit=7.5\n")
    assert doctor(library, "--library-dir", tmp_path / "away")["loads"] is True


def test_without_the_driver_the_rest_is_still_reported(tmp_path, monkeypatch):
    for module in ("loader.launch", "loader.driver_stub", "doctor.examination"):
        monkeypatch.setattr(f"mxforge.{module}.DRIVER", "libcuda.so.99")
    driver = build_library(tmp_path / "away/libcuda.so.99", "int marker;")
    report = examine(build_library(tmp_path / "libmxnet.so", needs=[driver]))
    assert (report.loads, report.version) == (False, "1.9.1")
    (fault,) = report.faults
    assert "NVIDIA's driver" in fault


@pytest.mark.parametrize("runpath", [False, True])
def test_the_search_agrees_with_the_loader_on_what_is_inherited(tmp_path, doctor, runpath):
    leaf = build_library(tmp_path / "private/libleaf.so", "int marker;")
    middle = build_library(tmp_path / "private/libmiddle.so", "int marker;", needs=[leaf])
    library = build_library(tmp_path / "libmxnet.so", needs=[middle])
    set_search_path(library, "${ORIGIN}/private", runpath=runpath)
    assert ("not found" in run("ldd", library).stdout) == runpath
    assert doctor(library)["by_name"]["libleaf.so"]["status"] == ("missing" if runpath else "found")


def test_two_openmp_runtimes_are_a_fault(tmp_path, doctor):
    runtimes = [build_library(tmp_path / n, "int marker;") for n in ("libgomp.so.1", "libomp.so")]
    set_search_path(build_library(tmp_path / "libmxnet.so", needs=runtimes), "$ORIGIN")
    report = doctor(tmp_path)
    assert (report["loads"], report["openmp"]) == (True, [str(path) for path in runtimes])
    assert "Several OpenMP runtimes" in report["faults"][0]


def test_a_cut_off_dependency_is_unusable(tmp_path, doctor):
    dependency = build_library(tmp_path / "libneeded.so", "int marker;")
    set_search_path(build_library(tmp_path / "libmxnet.so", needs=[dependency]), "$ORIGIN")
    dependency.write_bytes(dependency.read_bytes()[:1000])
    assert "cut off" in doctor(tmp_path)["by_name"]["libneeded.so"]["problem"]


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("int absent(void); int f(void) { return absent(); }", "undefined symbol: absent"),
        ("int MXGetVersion(void) { __builtin_trap(); }", "Illegal instruction"),
        (VERSION_CALL + "void cblas_sgemm(void) {}", "6 times 7 is 0.0"),
        ("int other;", "not a libmxnet"),
    ],
)
def test_what_only_loading_shows(tmp_path, doctor, source, reason):
    report = doctor(build_library(tmp_path / "libmxnet.so", source))
    assert report["loads"] is False
    assert reason in report["faults"][0]


def test_gpu_code_in_an_unknown_format_is_said_to_be_unreadable(tmp_path, doctor):
    section = tmp_path / "section"
    section.write_bytes(b"no fat binary" * 9)
    library = build_library(tmp_path / "libmxnet.so")
    run("objcopy", f"--add-section=.nv_fatbin={section}", library)
    (warning,) = doctor(library)["warnings"]
    assert "GPU architectures cannot be read" in warning
    assert "GPU code  unknown" in mxforge("doctor", library).stdout


def test_another_processors_library_is_read_and_not_run(tmp_path, doctor):
    def for_arm(path):
        content = path.read_bytes()
        path.write_bytes(content[:18] + struct.pack("<H", 183) + content[20:])

    needs = [build_library(tmp_path / name, "int marker;") for name in ("libc.so.6", "libown.so")]
    library = build_library(tmp_path / "libmxnet.so", needs=needs)
    set_search_path(library, "$ORIGIN")
    for_arm(library)
    assert doctor(library)["faults"][0].startswith("Missing: libown.so.")
    for_arm(tmp_path / "libown.so")
    report = doctor(library)
    assert (report["loads"], report["faults"]) == (None, [])
    assert report["by_name"]["libc.so.6"]["status"] == "system"
    result = mxforge("op-header", library, "-o", tmp_path / "op.h", check=False)
    assert_refused(result, "AArch64 Linux library", "--save-registry")


@pytest.mark.slow
def test_the_real_arm_wheel_lacks_arms_own_libraries(doctor):
    report = doctor(apache_package("1.9.1-aarch64"))
    (fault,) = (fault for fault in report["faults"] if "Arm's Performance Libraries" in fault)
    assert all(name in fault for name in ("libarmpl_lp64_mp.so", "libamath.so", "libastring.so"))
    assert report["by_name"]["libgfortran.so.5"]["status"] == "found"
    assert report["by_name"]["libstdc++.so.6"]["status"] == "missing"


@pytest.mark.slow
def test_the_real_cuda_library(doctor):
    bare = doctor(apache_package("1.9.1-cuda"))
    assert bare["gpu_architectures"] == ["sm_50", "sm_60", "sm_70", "sm_80", "sm_86"]
    packages = {node["package"] for node in bare["by_name"].values() if node["status"] == "missing"}
    assert packages == {"cudatoolkit", "cudnn", "nccl", None}
    assert any(fault.endswith("conda-forge cudatoolkit=11") for fault in bare["faults"])
    cuda = shared_environment("cudatoolkit=11.8", "cudnn=8", "nccl=2")
    report = doctor(apache_package("1.9.1-cuda"), "--library-dir", cuda / "lib")
    assert report["features"]["CUDNN"] is True
    (fault,) = report["faults"]
    assert fault.startswith("Missing: libcuda.so.1.")


@pytest.mark.slow
def test_the_real_library_on_mkl(tmp_path, doctor):
    prefix = tmp_path / "prefix"
    create_environment(prefix, "mkl", "libstdcxx", "_openmp_mutex=*=*llvm")
    install_real_library(prefix, "cpu_mkl_prebuilt_0", next(prefix.glob("lib/libmkl_rt.so.?")).name)
    report = doctor(prefix)
    assert (report["faults"], report["blas"]["name"]) == ([], "MKL")
    assert "Math Kernel Library" in report["blas"]["description"]
    assert report["openmp"] == [str(prefix / "lib/libomp.so")]
    # libmkl_rt opens this one by itself, so no list of dependencies shows it.
    next(prefix.glob("lib/libmkl_core.so.?")).unlink()
    assert "libmkl_core" in doctor(prefix)["faults"][0]
