"""Finding a mirror of Debian on other systems, and taking packages from one in a folder."""

import pytest

from mxforge.fetch import debian
from mxforge.support.errors import MxforgeError
from mxforge.support.files import sha256_of
from mxforge.toolchain import debian_toolkit
from support.commands import run
from support.trees import contents, write

pytestmark = pytest.mark.debian

UBUNTU = "deb http://ubuntu.invalid/ubuntu noble main universe\n"
VENDOR = "deb http://vendor.invalid/chat/debian jessie main\n"
SECURITY = "deb http://near.invalid/debian-security trixie-security main\n"
DEBIAN = "deb http://near.invalid/debian trixie-updates main\n"
TEMPLATE = """\
Suite: {series}-security
BaseURI: https://security.invalid/

Suite: sid
BaseURI: https://own.invalid/debian/
"""


@pytest.fixture
def system(tmp_path, monkeypatch):
    """Give the real apt-get other sources to list. It connects to none of them."""

    def system(sources, template=None):
        settings = f'Dir::Etc::SourceList "{tmp_path}/list"; Dir::Etc::SourceParts "/dev/null";'
        write(tmp_path, {"list": sources, "apt.conf": settings})
        if template:
            write(tmp_path, {"Debian.info": template})
        monkeypatch.setenv("APT_CONFIG", str(tmp_path / "apt.conf"))
        monkeypatch.setattr(debian, "DISTRIBUTION_TEMPLATE", tmp_path / "Debian.info")

    return system


@pytest.mark.parametrize(
    ("sources", "mirror"),
    [
        (VENDOR + SECURITY + DEBIAN, "http://near.invalid/debian/"),
        (VENDOR + UBUNTU, "https://own.invalid/debian/"),
    ],
    ids=["Debian", "Ubuntu"],
)
def test_a_mirror_is_found(system, sources, mirror):
    system(sources, TEMPLATE)
    assert debian.find_mirror(None) == mirror


def test_a_system_that_knows_no_mirror_is_told_how_to_name_one(system):
    system(UBUNTU)
    with pytest.raises(MxforgeError, match="Set MXFORGE_DEBIAN_MIRROR"):
        debian.find_mirror(None)


def test_the_toolkit_is_laid_out_only_from_packages_with_the_right_hash(tmp_path, monkeypatch):
    control = "Package: nvcc\nVersion: 1\nArchitecture: all\nMaintainer: m\nDescription: d\n"
    files = {"usr/lib/nvidia-cuda-toolkit/bin/nvcc": "real", "usr/bin/nvcc": "wrapper"}
    write(tmp_path / "package", {"DEBIAN/control": control, **files})
    run("dpkg-deb", "--nocheck", "--build", tmp_path / "package", tmp_path / "nvcc.deb")
    monkeypatch.setenv("MXFORGE_CACHE", str(tmp_path / "cache"))

    monkeypatch.setattr(debian_toolkit, "PACKAGES", [debian.Package("nvcc.deb", "0" * 64)])
    with pytest.raises(MxforgeError, match="another SHA-256"):
        debian_toolkit.debian_toolkit(tmp_path.as_uri())
    assert not debian_toolkit.folder().exists()

    right = debian.Package("nvcc.deb", sha256_of(tmp_path / "nvcc.deb"))
    monkeypatch.setattr(debian_toolkit, "PACKAGES", [right])
    assert contents(debian_toolkit.debian_toolkit(tmp_path.as_uri()))["bin/nvcc"] == b"real"
