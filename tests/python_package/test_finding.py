"""Which libmxnet and which headers the package takes."""

import importlib.util
import os
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

from support.apache import apache_package

LOADED = """
import mxnet
print(mxnet.base._LIB._name, mxnet.libinfo.find_include_path(), sep="\\n")
print(mxnet.nd.ones(2).sum().asscalar())
"""


def test_the_prefix_wins_over_stray_libraries(newest, tmp_path):
    working_folder = tmp_path / "a/b/c"
    working_folder.mkdir(parents=True)
    for folder in (tmp_path, working_folder):
        (folder / "libmxnet.so").write_text("not a library")
    result = newest.python("-c", LOADED, env={"LD_LIBRARY_PATH": tmp_path}, cwd=working_folder)
    library, headers = newest.path / "lib/libmxnet.so", f"{newest.path}/include/"
    assert result.stdout.splitlines() == [str(library), headers, "2.0"]


def test_variables_choose_another_library_and_headers(newest, tmp_path):
    library = apache_package() / "libmxnet.so"
    variables = {"MXNET_LIBRARY_PATH": library, "MXNET_INCLUDE_PATH": tmp_path}
    result = newest.python("-c", LOADED, env=variables)
    assert result.stdout.splitlines() == [str(library), str(tmp_path), "2.0"]


@pytest.fixture
def libinfo_in(staged, tmp_path, monkeypatch):
    """Return a function that loads libinfo.py alone from a folder, with no library in reach."""
    for name in ("MXNET_LIBRARY_PATH", "MXNET_INCLUDE_PATH"):
        monkeypatch.delenv(name, raising=False)

    def load(site_packages, version="1.9.1"):
        file = touch(site_packages / "mxnet/libinfo.py")
        shutil.copy(staged(version) / "mxnet/libinfo.py", file)
        spec = importlib.util.spec_from_file_location("libinfo", file)
        module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        module.sys = SimpleNamespace(prefix=tmp_path / "venv", base_prefix=tmp_path / "base")
        return module

    return load


def touch(file):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.touch()
    return file


def test_the_nearest_prefix_wins(libinfo_in, tmp_path):
    libinfo = libinfo_in(tmp_path / "own/lib/python3.13/site-packages")
    for prefix in ("base", "venv", "own"):
        library = touch(tmp_path / prefix / "lib/libmxnet.so")
        assert libinfo.find_lib_path() == [str(library)]


def test_files_inside_the_package_come_before_the_prefix(libinfo_in, tmp_path):
    site_packages = tmp_path / "lib/python3.13/site-packages"
    libinfo = libinfo_in(site_packages)
    for library, headers in [(tmp_path / "lib", tmp_path), (site_packages / "mxnet",) * 2]:
        touch(headers / "include/mxnet/c_api.h")
        file = touch(library / "libmxnet.so")
        assert libinfo.find_lib_path() == [str(file)]
        assert Path(libinfo.find_include_path()) == headers / "include"


def test_what_is_missing_is_named_with_its_package(libinfo_in, tmp_path, monkeypatch, caplog):
    libinfo = libinfo_in(tmp_path / "lib/python3.13/site-packages")
    touch(tmp_path / "include/zlib.h")
    monkeypatch.setenv("MXNET_LIBRARY_PATH", "/no/such.so")
    with pytest.raises(RuntimeError, match="conda package libmxnet") as error:
        libinfo.find_lib_path()
    assert str(tmp_path / "lib/libmxnet.so") in str(error.value)
    assert "MXNET_LIBRARY_PATH '/no/such.so' doesn't exist" in caplog.text
    with pytest.raises(RuntimeError, match="conda package mxnet-cpp-dev"):
        libinfo.find_include_path()


def test_windows_layout_with_the_system_calls_recorded(libinfo_in, tmp_path):
    libinfo = libinfo_in(tmp_path / "Lib/site-packages", "1.7.0")
    searched = []
    windows = {"name": "nt", "add_dll_directory": searched.append, "environ": {}}
    libinfo.os = SimpleNamespace(**{**vars(os), **windows})
    libinfo.platform = SimpleNamespace(system=lambda: "Windows")
    library = touch(tmp_path / "Library/bin/libmxnet.dll")
    touch(tmp_path / "Library/include/mxnet/c_api.h")
    assert libinfo.find_lib_path() == [str(library)]
    assert searched == [str(library.parent)]
    assert Path(libinfo.find_include_path()) == tmp_path / "Library/include"

    searched.clear()
    other = touch(tmp_path / "other/libmxnet.dll")
    libinfo.os.environ["MXNET_LIBRARY_PATH"] = str(other)
    assert libinfo.find_lib_path() == [str(other)]
    assert searched == [str(other.parent), str(Path(libinfo.__file__).parent), str(library.parent)]
