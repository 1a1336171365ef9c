"""What goes to auditwheel, and what becomes of its answer. A script stands in for auditwheel."""

import os
import sys
import zipfile

import pytest
from installer.sources import WheelFile
from packaging.metadata import Metadata
from packaging.requirements import Requirement

from mxforge.staging.wheel import PipWheel, write_wheel
from mxforge.support.errors import MxforgeError
from support.commands import assert_refused, mxforge, scons

WHEEL = PipWheel("1.9.1", "manylinux_2_28", "aarch64")
STAGED = [
    *("mxnet/site-packages/mxnet/__init__.py", "mxnet/site-packages/mxnet-1.9.1.dist-info/RECORD"),
    *("mxnet-cpp-dev/include/mxnet/c_api.h", "libmxnet/lib/libmxnet.so", "licenses/mxnet/NOTICE"),
    "libmxnet/lib/libmxnet-mends.so",
]
AUDITWHEEL = """
import os, shutil, sys, zipfile
if sys.argv[1] == "show":
    print(f'It is consistent with the following platform\\ntag: "{{os.environ["TAG_MET"]}}".')
    sys.exit()
os.mkdir(sys.argv[-2])
wheel = zipfile.ZipFile(shutil.copy(sys.argv[-1], sys.argv[-2]), "a")
{}
wheel.close()
"""


@pytest.fixture
def build(tmp_path, monkeypatch):
    for name in STAGED:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(name)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)

    def with_auditwheel(statement, tag="manylinux_2_17_aarch64"):
        monkeypatch.setenv("TAG_MET", tag)
        (tmp_path / "auditwheel").write_text(f"#!{sys.executable}{AUDITWHEEL.format(statement)}")
        (tmp_path / "auditwheel").chmod(0o755)
        return write_wheel(WHEEL, tmp_path, [], tmp_path / "wheels")

    return with_auditwheel


def test_the_wheel_is_valid_and_has_the_tag_asked_for(build):
    file = build("")
    assert file.name == "mxnet-1.9.1+mxforge-py3-none-manylinux_2_28_aarch64.whl"
    with WheelFile.open(file) as wheel:
        wheel.validate_record()
        metadata = Metadata.from_email(wheel.read_dist_info("METADATA"))
        assert "Tag: py3-none-manylinux_2_28_aarch64" in wheel.read_dist_info("WHEEL")
    assert metadata.version in Requirement("mxnet==1.9.1").specifier
    assert {"mxnet/NOTICE", "runtime/OpenBLAS"} < set(metadata.license_files)
    for terms in ("Apache-2.0", "GPL-3.0-or-later WITH GCC-exception-3.1", "LGPL-2.1", "MPL-2.0"):
        assert terms in metadata.license_expression
    with zipfile.ZipFile(file) as archive:
        assert [name for name in archive.namelist() if name.startswith("mxnet/")] == [
            "mxnet/__init__.py",
            "mxnet/include/mxnet/c_api.h",
            "mxnet/libmxnet-mends.so",
            "mxnet/libmxnet.so",
        ]


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("sys.exit('too-recent versioned symbols')", "too-recent versioned symbols"),
        ("wheel.writestr('mxnet.libs/libomp-1.so', '')", "libomp-1.so, for which .* no licence"),
    ],
)
def test_a_failure_is_named_and_keeps_the_earlier_wheel(statement, message, build):
    file = build("")
    earlier = file.read_bytes()
    with pytest.raises(MxforgeError, match=message):
        build(statement)
    assert [path.read_bytes() for path in file.parent.iterdir()] == [earlier]


@pytest.mark.parametrize("tag", ["manylinux_2_34_aarch64", "linux_aarch64"])
def test_a_wheel_that_needs_more_than_its_tag_is_refused(tag, build):
    with pytest.raises(MxforgeError, match=f"does not meet manylinux_2_28_aarch64.*{tag}"):
        build("", tag)


@pytest.mark.parametrize(
    ("variants", "cause"),
    [
        ("cpu", "origin=source"),
        ("cuda11 prebuilt", "device=cuda11"),
        ("cpu mkl prebuilt", "blas=mkl"),
        ("win64 prebuilt", "target_platform=win-64"),
    ],
)
def test_a_variant_without_a_wheel_is_refused_before_any_work(variants, cause, tmp_path):
    options = {"cwd": tmp_path, "env": {"MXFORGE_CACHE": tmp_path / "cache"}, "check": False}
    assert_refused(mxforge("build", *variants.split(), "--wheel", **options), "--wheel", cause)
    assert_refused(scons(f"variant={variants.replace(' ', ',')}", "wheel", **options), cause)
    assert list(tmp_path.iterdir()) == []
