"""The package that is staged from Apache's wheels."""

import base64
import hashlib
import shutil
from importlib.metadata import distributions

import pytest

from mxforge.fetch.patches import patch_files
from mxforge.staging.python_package import own_modules, stage_python_package
from support.apache import apache_package
from support.trees import contents, write


@pytest.mark.parametrize("version", ["1.9.1", "1.7.0"])
def test_a_wheel_gives_python_files_and_true_metadata(version, staged):
    files = contents(staged(version))
    code = {name: data for name, data in files.items() if ".dist-info/" not in name}
    assert len(code) > 200
    assert [name for name in code if not name.endswith((".py", ".pyi"))] == []
    assert [name for name, data in code.items() if b"\r" in data] == []
    assert f'__version__ = "{version}"'.encode() in code["mxnet/libinfo.py"]

    (distribution,) = distributions(path=[str(staged(version))])
    assert (distribution.name, distribution.version) == ("mxnet", version)
    assert {str(file) for file in distribution.files} == files.keys()
    for file in distribution.files:
        if file.name != "RECORD":
            digest = hashlib.sha256(file.read_binary()).digest()
            assert base64.urlsafe_b64decode(f"{file.hash.value}=") == digest
            assert file.size == len(file.read_binary())


def test_a_tree_with_the_wheels_code_gives_the_same_bytes(staged, tmp_path):
    tree = tmp_path / "python/mxnet"
    added_by_packaging = shutil.ignore_patterns("*.so*", "include", "src", "tools", "gen_*.py")
    shutil.copytree(apache_package(), tree, ignore=added_by_packaging)
    leftovers = ["cython/base.pyi", "_ffi/_cython/core.pyx", "_cy3/a.cpython-38.so", ".gitignore"]
    write(tree, dict.fromkeys([*leftovers, "io/__pycache__/io.pyc"], ""))
    shutil.copytree(apache_package() / "tools", tmp_path / "tools")
    before, expected = contents(tree), contents(staged("1.9.1"))
    additions = {name: path.read_text() for name, path in own_modules(tree).items()}
    for name, data in expected.items():
        if name.endswith(".pyi"):
            additions[name.removeprefix("mxnet/")] = data.decode()
    stage_python_package(tree, patch_files("1.9.1"), "1.9.1", tmp_path / "out", additions)
    assert contents(tmp_path / "out") == expected
    assert contents(tree) == before
