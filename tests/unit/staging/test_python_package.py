"""Copying, patching and describing the package."""

import pytest

from mxforge.fetch.patches import patch_files
from mxforge.staging.python_package import stage_python_package
from mxforge.support.errors import MxforgeError
from support.trees import contents, write

PATCH = "Why.\n\n--- a/mxnet/base.py\n+++ b/mxnet/base.py\n@@ -1,2 +1,2 @@\n one\n-two\n+three\n"


@pytest.fixture
def package(tmp_path):
    return write(tmp_path / "a tree/mxnet", {"__init__.py": "", "base.py": "one\ntwo\n"})


@pytest.fixture
def patch(tmp_path):
    return write(tmp_path, {"0001-three.patch": PATCH}) / "0001-three.patch"


@pytest.mark.parametrize("version", ["1.9.1", "1.7.0"])
def test_patches_are_in_order_and_state_a_reason(version):
    patches = patch_files(version)
    assert {path.parent.name for path in patches} == {"common", version}
    assert [path.name for path in patches] == sorted(path.name for path in patches)
    for path in patches:
        subject, reason, *_ = path.read_text().split("\n\n")
        assert subject.startswith("Subject: [PATCH] ") and not reason.startswith("---"), path


@pytest.mark.parametrize("name", ["1.9.2", "common", ".."])
def test_an_unknown_patch_folder_is_refused(name):
    with pytest.raises(MxforgeError, match=r"Choose from: 1\.7\.0, 1\.9\.1"):
        patch_files(name)


def test_crlf_and_a_byte_order_mark_change_nothing_but_data_is_kept(package, patch, tmp_path):
    write(package, {"base.py": "\ufeffone\r\ntwo\r\n", "table.csv": "1\r\n"})
    write(tmp_path, {patch.name: "\ufeff" + PATCH.replace("\n", "\r\n")})
    stage_python_package(package, [patch], "1.9.1", tmp_path / "out")
    expected = {"__init__.py": b"", "base.py": b"one\nthree\n", "table.csv": b"1\r\n"}
    assert contents(tmp_path / "out/mxnet") == expected


def test_an_earlier_result_is_replaced_whole(package, tmp_path):
    out = write(tmp_path / "stage/out", {"mxnet/old.py": "", "mxnet-1.0.dist-info/RECORD": ""})
    stage_python_package(package, [], "1.9.1", out)
    assert sorted(path.name for path in out.iterdir()) == ["mxnet", "mxnet-1.9.1.dist-info"]
    assert not (out / "mxnet/old.py").exists()
    assert list(out.parent.iterdir()) == [out]


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("one\nother\n", "mxnet/base.py differs near line 1"),
        ("other\ntwo\n", "mxnet/base.py differs near line 1"),
        ("one\nthree\n", "mxnet/base.py has this change already"),
        (None, "mxnet/base.py is missing"),
    ],
)
def test_a_patch_that_does_not_apply_is_named_and_loses_nothing(text, fault, package, patch):
    out = write(patch.parent / "stage/out", {"mxnet/old.py": "kept"})
    (package / "base.py").unlink()
    write(package, {"base.py": text} if text else {})
    with pytest.raises(MxforgeError) as error:
        stage_python_package(package, [patch], "1.9.1", out)
    for fragment in (str(patch), str(package), fault, "adapt the patch"):
        assert fragment in str(error.value)
    assert contents(out.parent) == {"out/mxnet/old.py": b"kept"}


def test_bad_arguments_are_refused(package, patch, tmp_path, monkeypatch):
    def refusal(source=package, patches=(patch,), version="1.9.1", out=tmp_path / "out"):
        with pytest.raises(MxforgeError) as error:
            stage_python_package(source, patches, version, out)
        return str(error.value)

    in_use = write(tmp_path / "in use", {"numpy-2.0.dist-info/RECORD": ""})
    assert "no __init__.py" in refusal(source=tmp_path)
    assert "'1.9.1\n' is not a version" in refusal(version="1.9.1\n")
    assert "one holds the other" in refusal(out=package.parent)
    assert "one holds the other" in refusal(out=package / "out")
    assert "holds numpy-2.0.dist-info" in refusal(out=in_use)
    assert "cannot write" in refusal(out=patch)
    assert "cannot read the patch" in refusal(patches=[tmp_path / "absent.patch"])
    assert "garbage" in refusal(patches=[package / "base.py"])
    (package / "space.py").symlink_to("../../contrib/space.py")
    assert "space.py" in refusal()
    (package / "space.py").unlink()
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "no `patch` program" in refusal()
    assert patch.read_text() == PATCH
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("folder", ["python/mxnet/tools", "tools"])
def test_im2rec_comes_from_a_wheel_or_a_source_tree_without_its_neighbours(folder, tmp_path):
    files = {f"{folder}/im2rec.py": "pack\r\n", f"{folder}/launch.py": ""}
    tree = write(tmp_path / "tree", {"python/mxnet/__init__.py": "", **files})
    stage_python_package(tree / "python/mxnet", [], "1.9.1", tmp_path / "out")
    expected = {"__init__.py": b"", "tools/_apache_im2rec.py": b"pack\n"}
    assert contents(tmp_path / "out/mxnet") == expected
