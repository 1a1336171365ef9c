"""Getting a wheel by name and hash through the user's own pip configuration."""

import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from mxforge.fetch.archives import unpack_zip
from mxforge.support.errors import MxforgeError
from mxforge.support.files import cached_folder, sha256_of
from mxforge.support.paths import cache_root


@dataclass(frozen=True)
class Wheel:
    name: str
    version: str
    platform_tag: str
    sha256: str

    def __str__(self) -> str:
        return f"{self.name} {self.version} ({self.platform_tag})"

    @property
    def cache_name(self) -> str:
        return f"{self.name}-{self.version}-{self.sha256[:16]}"


def downloaded(wheel: Wheel) -> Path:
    """Return the wheel's file in the cache, with its hash checked."""
    folder = cached_folder(
        cache_root() / "downloads" / wheel.cache_name, lambda into: _pip_download(wheel, into)
    )
    for file in folder.glob("*.whl"):
        if sha256_of(file) == wheel.sha256:
            return file
    raise MxforgeError(
        f"the cached copy of {wheel} no longer has the SHA-256 {wheel.sha256}. "
        f"Delete {folder} and run this again."
    )


def unpacked(wheel: Wheel) -> Path:
    """Return a cached folder with the wheel's contents. Builds share it, so never write there."""
    return cached_folder(
        cache_root() / "unpacked" / wheel.cache_name,
        lambda into: unpack_zip(downloaded(wheel), into),
    )


def _pip_download(wheel: Wheel, destination: Path) -> None:
    print(f"Downloading the wheel {wheel}", file=sys.stderr, flush=True)
    environment = dict(os.environ)
    if "CONDA_BUILD_STATE" in environment:
        # conda-build cuts pip off from every index; a pinned hash makes that needless.
        environment.pop("PIP_NO_INDEX", None)
    with tempfile.TemporaryDirectory() as scratch:
        requirements = Path(scratch, "requirements.txt")
        requirements.write_text(f"{wheel.name}=={wheel.version} --hash=sha256:{wheel.sha256}\n")
        pip = subprocess.run(
            [
                *(sys.executable, "-m", "pip", "download", "--no-deps", "--no-cache-dir"),
                *("--only-binary=:all:", "--platform", wheel.platform_tag),
                *("--require-hashes", "--requirement", requirements, "--dest", destination),
            ],
            env=environment,
            # pip draws its progress bar on stdout.
            stdout=None if sys.stdout.isatty() else subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            errors="replace",
        )
    if pip.returncode != 0:
        raise MxforgeError(_explain_failure(wheel, pip.stderr))


def _explain_failure(wheel: Wheel, pip_errors: str) -> str:
    if "DO NOT MATCH THE HASHES" in pip_errors:
        received = pip_errors.rpartition("Got")[2].split()[0]
        return (
            f"the download of {wheel} has the SHA-256 {received}, not {wheel.sha256}: it was cut "
            "off or is another file. Run this again, and check the index in `pip config list`."
        )
    lines = [line.strip() for line in pip_errors.splitlines() if line.strip()]
    reasons = [line for line in lines if line.lower().startswith("error")] or lines[-1:]
    return (
        f"pip could not download {wheel}. {' '.join(reasons)} "
        "Check the network and the index in `pip config list`, then run this again."
    )
