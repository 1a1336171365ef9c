"""Choosing what to upload, against a channel in a folder."""

import json

import pytest

from maintenance.matrix import buildable_variants
from mxforge.support.files import sha256_of, write_if_changed
from mxforge.support.paths import project_root
from support.commands import assert_refused, run
from support.packages import NATIVE


@pytest.fixture
def artifacts(tmp_path):
    """Files named as the jobs of the prebuilt workflow name them, one folder for each job."""
    for words, config in buildable_variants().items():
        version = config.release.version
        names = [f"{config.target_platform}/{n}-{version}-{config.flavour}_h0_1" for n in NATIVE]
        names += [f"noarch/mxnet-{version}-py_prebuilt_h{''.join(words)}_1"]
        names += [f"noarch/mxnet-julia-{version}-prebuilt_h{''.join(words)}_1"]
        names += [f"noarch/libmxnet-gpu-{version}-hold_1"] * ("cuda11" in words)
        names += [f"noarch/libmxnet-mkl-{version}-hold_1"] * ("mkl" in words)
        for name in names if config.origin == "prebuilt" else ():
            write_if_changed(tmp_path / "run" / "-".join(words) / f"{name}.conda", str(words))
    return sorted((tmp_path / "run").rglob("*.conda"))


def choose(tmp_path, uploaded):
    for subdir in {"noarch", *(path.parent.name for path in uploaded)}:
        rows = {
            path.name: dict(
                zip(("name", "version", "build"), path.stem.rsplit("-", 2), strict=True)
            )
            | {"build_number": 1, "subdir": subdir, "sha256": digest, "depends": []}
            for path, digest in uploaded.items()
            if path.parent.name == subdir
        }
        index = json.dumps({"info": {"subdir": subdir}, "packages.conda": rows})
        write_if_changed(tmp_path / "channel" / subdir / "repodata.json", index)
    words = (tmp_path / "run", (tmp_path / "channel").as_uri())
    variables = {"CONDA_PKGS_DIRS": tmp_path / "pkgs"}
    return run(project_root() / "tools/files-to-upload", *words, env=variables, check=False)


def test_an_upload_that_broke_off_goes_on_with_the_rest(artifacts, tmp_path):
    listed = choose(tmp_path, {artifacts[0]: sha256_of(artifacts[0])}).stdout.splitlines()
    expected = {(path.parent.name, path.name) for path in artifacts[1:]}
    assert sorted(tuple(line.split("/")[-2:]) for line in listed) == sorted(expected)
    is_library = ["/libmxnet-1." in line for line in listed]
    assert is_library == sorted(is_library)


def test_nothing_new_is_an_error(artifacts, tmp_path):
    result = choose(tmp_path, {path: sha256_of(path) for path in artifacts})
    assert_refused(result, "has all of these packages")


def test_other_contents_under_a_taken_name_and_a_missing_part_stop_all(artifacts, tmp_path):
    artifacts[1].unlink()
    result = choose(tmp_path, {artifacts[0]: "0" * 64})
    assert_refused(result, f"another linux-64/{artifacts[0].name}", "has no linux-64/mxnet-cpp-dev")
    assert result.stdout == ""
