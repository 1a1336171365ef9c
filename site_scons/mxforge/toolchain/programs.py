"""Asking a compiler about itself."""

import os
import subprocess
from collections.abc import Sequence
from pathlib import Path

from mxforge.support.errors import MxforgeError


def output_of(command: Sequence[str], folder: Path | None = None) -> str:
    """Run a short command. If it fails, the error's text is its most telling line."""
    try:
        result = subprocess.run(
            command,
            cwd=folder,
            env={**os.environ, "LC_ALL": "C"},
            capture_output=True,
            text=True,
            errors="replace",
        )
    except OSError as error:
        raise MxforgeError(error.strerror) from None
    if result.returncode == 0:
        return result.stdout
    lines = [line.strip() for line in (result.stderr or result.stdout).splitlines() if line.strip()]
    telling = [line for line in lines if "error" in line or "undefined" in line]
    raise MxforgeError((telling or lines or [f"exit status {result.returncode}"])[0].rstrip("."))
