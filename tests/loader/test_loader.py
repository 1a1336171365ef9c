import ctypes
import os
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mxforge.binary.elf import imported_symbols, read_linkage
from mxforge.loader import Interpreter, ask, launch, probe, write_driver_stub
from mxforge.support.errors import MxforgeError
from support.apache import apache_package
from support.commands import run
from support.mock_library import VERSION_CALL, build_library

# A name that no machine has, so that these tests also hold beside a real driver.
DRIVER = "libcuda.so.99"
USES_DRIVER = "int cuInit(int); int MXGetVersion(int *out) { *out = cuInit(0); return 0; }"


@pytest.fixture(autouse=True)
def absent_driver(monkeypatch):
    for module in ("launch", "driver_stub"):
        monkeypatch.setattr(f"mxforge.loader.{module}.DRIVER", DRIVER)


@pytest.fixture
def library(tmp_path):
    return tmp_path / "a folder/libmxnet.so"


def needing(library, name, source=VERSION_CALL):
    """Build `library` against a dependency that lies on no search path, and return that."""
    dependency = build_library(library.parent.parent / "elsewhere" / name, "int marker;")
    build_library(library, source, needs=[dependency])
    return dependency


def test_the_real_library_reports_its_version_and_features():
    info = probe(apache_package() / "libmxnet.so")
    assert info.version == 10901
    assert (info.features["OPENMP"], info.features["CUDA"]) == (True, False)


def test_a_library_from_before_features_has_none():
    info = probe(apache_package("1.2.1") / "libmxnet.so")
    assert (info.version, info.features) == (10201, {})


def test_a_missing_dependency_is_named_until_its_folder_is_given(library):
    dependency = needing(library, "libneeded.so.1")
    with pytest.raises(MxforgeError, match=r"libneeded\.so\.1: cannot open shared object"):
        probe(library)
    assert probe(library, [dependency.parent]).version == 10901


def test_named_folders_outrank_the_prefix_of_python(library):
    assert Path(sys.prefix, "lib/libquadmath.so.0").exists()
    dependency = needing(library, "libquadmath.so.0")
    assert str(dependency) in ask(library, ["mapped_files"], [dependency.parent])["mapped_files"]


def test_the_prefix_of_python_is_searched_only_when_allowed(library):
    assert Path(sys.prefix, "lib/libmamba.so").exists()
    needing(library, "libmamba.so")
    assert probe(library).version == 10901
    with pytest.raises(MxforgeError, match=r"libmamba\.so: cannot open"):
        ask(library, ["version"], borrow_runtimes=False)


def test_a_stub_stands_in_for_the_driver_and_leaves_nothing(library, tmp_path, monkeypatch):
    needing(library, DRIVER, USES_DRIVER)
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(scratch))
    assert probe(library).version == 34  # CUDA_ERROR_STUB_LIBRARY
    assert not list(scratch.iterdir())


def test_a_driver_that_is_there_is_used(library, tmp_path):
    driver = build_library(tmp_path / DRIVER, "int cuInit(int flags) { return 7; }")
    build_library(library, USES_DRIVER, needs=[driver])
    assert probe(library, [tmp_path]).version == 7


def test_the_stub_hides_no_other_missing_library(library, tmp_path):
    needs = [build_library(tmp_path / name, "int marker;") for name in (DRIVER, "libother.so")]
    build_library(library, needs=needs)
    with pytest.raises(MxforgeError, match=r"libother\.so: cannot open"):
        probe(library)


def test_the_stub_is_written_by_the_compiler_in_cc(library, tmp_path, monkeypatch):
    needing(library, DRIVER, USES_DRIVER)
    monkeypatch.setenv("CC", "gcc -DcuInit=cuRenamed")
    stub = write_driver_stub(library, tmp_path / "stubs")
    assert read_linkage(stub).soname == DRIVER
    assert ctypes.CDLL(stub).cuRenamed() == 34


@pytest.mark.parametrize(
    ("compiler", "message"),
    [("no-such-cc", "CC names 'no-such-cc'"), ("false", "could not compile")],
)
def test_a_bad_compiler_is_named(library, tmp_path, monkeypatch, compiler, message):
    build_library(library)
    monkeypatch.setenv("CC", compiler)
    with pytest.raises(MxforgeError, match=message):
        write_driver_stub(library, tmp_path / "stubs")
    assert not list(tmp_path.glob("stubs/*"))


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("int other;", "no function MXGetVersion, so it is not a libmxnet"),
        ("int MXGetVersion(void) { return *(volatile int *)0; }", "signal 11"),
        ("void exit(int); int MXGetVersion(void) { exit(0); }", "status 0 before it answered"),
        (
            "int absent(void); int MXGetVersion(void) { return absent(); }",
            "undefined symbol: absent",
        ),
        (
            'int MXGetVersion(void) { return -1; } char *MXGetLastError() { return "no \\xff"; }',
            "MXGetVersion failed: no \ufffd",
        ),
    ],
)
def test_a_misbehaving_library_becomes_a_message(library, source, message):
    with pytest.raises(MxforgeError, match=message):
        probe(build_library(library, source))


def test_a_library_that_hangs_is_stopped(library, monkeypatch):
    monkeypatch.setattr(launch, "TIMEOUT_SECONDS", 0.5)
    with pytest.raises(MxforgeError, match="gave no answer"):
        probe(build_library(library, "int pause(void); int MXGetVersion(void) { return pause(); }"))


def test_noise_and_a_crash_at_exit_do_not_spoil_the_answer(library):
    noise = """
        int puts(const char *);
        __attribute__((constructor)) static void greet(void) { puts("{not json"); }
        __attribute__((destructor)) static void crash(void) { *(volatile int *)0 = 1; }
    """
    assert probe(build_library(library, VERSION_CALL + noise)).version == 10901


def test_a_bare_file_name_is_not_looked_up_on_the_search_path(library, monkeypatch):
    monkeypatch.chdir(build_library(library).parent)
    assert probe(Path(library.name)).version == 10901


def test_a_folder_that_the_search_path_cannot_hold_is_refused(library, tmp_path):
    with pytest.raises(MxforgeError, match="cannot search"):
        probe(build_library(library), [tmp_path / f"a{os.pathsep}b"])


def test_another_interpreter_can_do_the_loading(library):
    source = 'char *getenv(char *); int MXGetVersion(int *o) { *o = *getenv("MARK"); return 0; }'
    interpreter = Interpreter(("env", sys.executable), {"MARK": "A"})
    assert probe(build_library(library, source), interpreter=interpreter).version == ord("A")
    with pytest.raises(MxforgeError, match="cannot run no-such-python"):
        probe(library, interpreter=Interpreter(("no-such-python",)))


def test_the_elf_reader_agrees_with_readelf():
    real = apache_package() / "libgfortran.so.3"
    listing = run("readelf", "--wide", "--dynamic", "--dyn-syms", real).stdout.splitlines()
    needed = tuple(line.split("[")[1].rstrip("]") for line in listing if "(NEEDED)" in line)
    undefined = [
        words[7] for words in map(str.split, listing) if words[6:7] == ["UND"] and words[7:]
    ]
    assert read_linkage(real).needed == needed
    assert imported_symbols(real) == [name.split("@")[0] for name in undefined]


def test_a_damaged_elf_file_is_read_or_refused(library):
    whole = build_library(library, USES_DRIVER).read_bytes()
    places = st.integers(0, 700) | st.integers(0, len(whole) - 1)

    @settings(max_examples=200)
    @given(st.dictionaries(places, st.integers(0, 255), max_size=8), st.none() | places)
    def check(changes, length):
        library.write_bytes(bytes(changes.get(i, b) for i, b in enumerate(whole))[:length])
        try:
            read_linkage(library)
            imported_symbols(library)
        except MxforgeError as error:
            assert str(library) in str(error)

    check()
