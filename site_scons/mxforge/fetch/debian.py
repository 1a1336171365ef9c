"""Debian's packages as plain files, on Debian or Ubuntu, without root or Debian's keys."""

import re
import shutil
import tarfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote, urlsplit

from mxforge.config.releases import Archive
from mxforge.fetch import downloads
from mxforge.support import process
from mxforge.support.errors import MxforgeError
from mxforge.support.files import sha256_of

DISTRIBUTION_TEMPLATE = Path("/usr/share/python-apt/templates/Debian.info")
"""Has the address of Debian's own mirror. Ubuntu installs it, though its sources name none."""
_USABLE_MIRROR = re.compile(r"(https?|file):\S+/debian/?")
_WAY_ON = "Run this again, or set MXFORGE_DEBIAN_MIRROR to another mirror that has Debian 12."


@dataclass(frozen=True)
class Package:
    """One .deb file."""

    path: str
    """Within a mirror."""
    sha256: str


def find_mirror(named: str | None) -> str:
    """Return the address to download from, if this machine can use Debian's packages at all."""
    if not shutil.which("dpkg-deb"):
        raise MxforgeError("Debian's packages need dpkg-deb, which is in the package dpkg.")
    if named:
        return named
    sources = _apts_sources()
    # Other publishers end their addresses in /debian too, but only Debian has a suite of updates.
    surely_debians = [address for suite, address in sources if suite.endswith("-updates")]
    perhaps_debians = [address for _, address in sources]
    for address in (*surely_debians, *_debians_own_mirrors(), *perhaps_debians):
        if _USABLE_MIRROR.fullmatch(address):
            return address
    raise MxforgeError(
        "this machine knows no mirror of Debian. Set MXFORGE_DEBIAN_MIRROR to the address of one, "
        "or install the package python-apt-common, which has Debian's own."
    )


def download(package: Package, mirror: str, into: Path) -> Path:
    """Return the package's file, checked against its hash. A file: mirror is read in place."""
    url = f"{mirror.rstrip('/')}/{package.path}"
    if not url.startswith("file:"):
        return downloads.download(Archive(url, package.sha256), into, _WAY_ON)
    file = Path(unquote(urlsplit(url).path))
    if not file.is_file() or sha256_of(file) != package.sha256:
        raise MxforgeError(f"{file} is missing, or has another SHA-256. {_WAY_ON}")
    return file


def unpack(package: Path, into: Path, place: Callable[[str], str | None]) -> None:
    """Unpack the plain files of a .deb for whose path `place` returns a new one."""

    def select(member: tarfile.TarInfo, destination: str) -> tarfile.TarInfo | None:
        name = place(member.name.removeprefix("./")) if member.isfile() else None
        return tarfile.data_filter(member.replace(name=name), destination) if name else None

    command = ("dpkg-deb", "--fsys-tarfile", str(package))
    with process.start(command, stdout=process.PIPE, encoding=None, errors=None) as deb:
        try:
            with tarfile.open(fileobj=deb.stdout, mode="r|", bufsize=2**16) as contents:
                contents.extractall(into, filter=select)
        except tarfile.TarError as error:
            raise MxforgeError(f"{package} is damaged ({error}). Run this again.") from None


def _apts_sources() -> list[list[str]]:
    """Return the suite and the address of each source that has the component `main`."""
    if not shutil.which("apt-get"):
        return []
    command = ("apt-get", "indextargets", "--no-release-info", "--format", "$(RELEASE) $(REPO_URI)")
    listing = process.output_of([*command, "Component: main"])
    return [line.split(maxsplit=1) for line in listing.splitlines()]


def _debians_own_mirrors() -> list[str]:
    if not DISTRIBUTION_TEMPLATE.is_file():
        return []
    return re.findall(r"^BaseURI: *(\S+)", DISTRIBUTION_TEMPLATE.read_text("utf-8"), re.MULTILINE)
