"""Getting a wheel by name and hash through the user's own pip configuration."""

import os
import sys
import tempfile
from functools import partial
from pathlib import Path

from mxforge.config.releases import Wheel
from mxforge.fetch import archives, downloads
from mxforge.support import process
from mxforge.support.console import note, without_secrets
from mxforge.support.errors import MxforgeError


def downloaded(wheel: Wheel, dry_run: bool = False) -> Path:
    """Return the wheel's file in the cache, with its hash checked."""
    fetch = partial(_pip_download, wheel)
    return downloads.cached(f"the wheel {wheel}", wheel.cache_name, wheel.sha256, fetch, dry_run)


def unpacked(wheel: Wheel, dry_run: bool = False) -> Path:
    """Return a cached folder with the wheel's contents. Builds share it, so never write there."""
    return archives.unpacked(
        wheel.cache_name, lambda into: archives.unpack_zip(downloaded(wheel, dry_run), into)
    )


def _pip_download(wheel: Wheel, destination: Path) -> None:
    note(f"Downloading the wheel {wheel}")
    # Nothing is installed, so a rule against installing outside a venv has no say.
    environment = {**os.environ, "PIP_REQUIRE_VIRTUALENV": "false"}
    if "CONDA_BUILD_STATE" in environment:
        # conda-build cuts pip off from every index; a pinned hash makes that needless.
        environment.pop("PIP_NO_INDEX", None)
    with tempfile.TemporaryDirectory() as scratch:
        requirements = Path(scratch, "requirements.txt")
        requirements.write_text(f"{wheel.name}=={wheel.version} --hash=sha256:{wheel.sha256}\n")
        pip = process.run(
            [
                *(sys.executable, "-m", "pip", "download", "--no-deps", "--no-cache-dir"),
                *("--only-binary=:all:", "--platform", wheel.platform_tag),
                *("--require-hashes", "--requirement", requirements, "--dest", destination),
            ],
            env=environment,
            # pip draws its progress bar on stdout.
            stdout=None if sys.stdout.isatty() else process.DEVNULL,
        )
    if pip.returncode != 0:
        raise MxforgeError(_explain_failure(wheel, without_secrets(pip.stderr)))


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
