"""Debian's packages as plain files: no root, and the system's apt state is left alone."""

import shutil
import tarfile
from collections.abc import Callable, Sequence
from pathlib import Path

from filelock import FileLock

from mxforge.support import process
from mxforge.support.errors import MxforgeError
from mxforge.support.files import write_if_changed
from mxforge.support.paths import cache_root

SUITE = "bookworm"
"""Debian 12, the last release with CUDA 11."""
_KEYRING = Path("/usr/share/keyrings/debian-archive-keyring.gpg")
_SYSTEM_HOOKS = ("Pre-Invoke", "Post-Invoke", "Post-Invoke-Success")


def download(
    packages: Sequence[str],
    into: Path,
    *,
    sources: bool = False,
    mirror: str | None = None,
    suite: str = SUITE,
) -> None:
    """Put the packages' files in `into`. apt checks them against Debian's signed index."""
    address = find_mirror(mirror)
    state = cache_root() / "apt" / suite
    (state / "lists/partial").mkdir(parents=True, exist_ok=True)
    with FileLock(state / "in-use.lock"):
        apt = _private_apt(state, address, suite)
        process.output_of([*apt, "update", "--error-on=any"], cwd=state)
    action = ("source", "--download-only") if sources else ("download",)
    process.output_of([*apt, *action, *packages], cwd=into)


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


def _private_apt(state: Path, mirror: str, suite: str) -> list[str]:
    """Return an apt-get command with lists of its own. The system's proxy settings still apply."""
    write_if_changed(
        state / "sources/debian.sources",
        f"Types: deb deb-src\nURIs: {mirror}\nSuites: {suite}\nComponents: main non-free\n"
        f"Architectures: amd64\nSigned-By: {_KEYRING}\nTargets: Packages Sources\n",
    )
    write_if_changed(
        state / "no-hooks.conf", "".join(f"#clear APT::Update::{hook};\n" for hook in _SYSTEM_HOOKS)
    )
    settings = {
        "Dir::Etc::SourceList": "/dev/null",
        "Dir::Etc::SourceParts": state / "sources",
        "Dir::State::Lists": state / "lists",
        "Dir::State::Status": "/dev/null",
        "Dir::Cache": state,
        "Acquire::Retries": 3,
    }
    options = [f"--option={name}={value}" for name, value in settings.items()]
    return ["apt-get", "--quiet", f"--config-file={state / 'no-hooks.conf'}", *options]


def find_mirror(named: str | None) -> str:
    """Return the address to download from, if this machine can download at all."""
    if not shutil.which("apt-get") or not _KEYRING.is_file():
        raise MxforgeError(
            f"Debian's packages need apt-get and {_KEYRING}, "
            "which the package debian-archive-keyring has on Debian and Ubuntu."
        )
    if named:
        return named
    listing = process.output_of(
        ["apt-get", "indextargets", "--no-release-info", "--format", "$(RELEASE) $(REPO_URI)"]
    )
    rows = [line.split() for line in listing.splitlines()]
    for _, address in sorted(rows, key=lambda row: row[0] != SUITE):
        if address.rstrip("/").endswith("/debian"):
            return address
    raise MxforgeError("apt's sources name no mirror of Debian. Set MXFORGE_DEBIAN_MIRROR to one.")
