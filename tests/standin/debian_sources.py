"""Other projects' real sources, from Debian's source packages. apt's own state is left alone."""

import tempfile
from pathlib import Path

from mxforge.fetch.archives import unpack_tar
from mxforge.fetch.debian import find_mirror
from mxforge.support.files import cached_folder
from mxforge.support.paths import cache_root
from support.commands import run

KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"
HOOKS = ("Pre-Invoke", "Post-Invoke", "Post-Invoke-Success")


def debian_source(package, suite="bookworm"):
    """Return the tree as its authors released it, without Debian's changes."""

    def fetch(into):
        with tempfile.TemporaryDirectory() as state:
            apt = _private_apt(Path(state), suite)
            run(*apt, "update", "--error-on=any")
            run(*apt, "source", "--download-only", package, cwd=into)
        unpack_tar(next(into.glob("*.orig.tar.*")), into / "unpacked")

    folder = cached_folder(cache_root() / "test-data" / f"debian-{suite}-{package}", fetch)
    return next((folder / "unpacked").iterdir())


def _private_apt(state, suite):
    (state / "lists/partial").mkdir(parents=True)
    sources, no_hooks = state / "sources.list", state / "no-hooks.conf"
    sources.write_text(f"deb-src [signed-by={KEYRING}] {find_mirror(None)} {suite} main\n")
    no_hooks.write_text("".join(f"#clear APT::Update::{hook};\n" for hook in HOOKS))
    settings = {
        "Dir::Etc::SourceList": sources,
        "Dir::Etc::SourceParts": "/dev/null",
        "Dir::State::Lists": state / "lists",
        "Dir::State::Status": "/dev/null",
        "Dir::Cache": state,
        "Acquire::Retries": 3,
    }
    options = [f"--option={name}={value}" for name, value in settings.items()]
    return ["apt-get", "--quiet", f"--config-file={no_hooks}", *options]
