"""The one way to run another program. No shell is involved, so every word stays text."""

import os
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE, STDOUT, CompletedProcess, TimeoutExpired
from typing import Any

import psutil

from mxforge.support.errors import MxforgeError

__all__ = [
    "DEVNULL",
    "PIPE",
    "STDOUT",
    "Command",
    "TimeoutExpired",
    "kill_tree",
    "output_of",
    "run",
    "start",
]

Command = Sequence[str | Path]

_LINES_OF_CAUSE = 5


def start(command: Command, **options: Any) -> subprocess.Popen[Any]:
    """Start a program. `options` are those of `subprocess.Popen`, with text and no input."""
    defaults: dict[str, Any] = {"stdin": DEVNULL, "encoding": "utf-8", "errors": "replace"}
    try:
        return subprocess.Popen([os.fspath(word) for word in command], **defaults | options)
    except OSError as error:
        raise MxforgeError(
            f"cannot run {command[0]}: {error.strerror}. Install it, or put it on PATH; "
            "./run provides the build's own tools."
        ) from None


def run(
    command: Command,
    *,
    input: str = "",
    env: Mapping[str, str] | None = None,
    timeout: float | None = None,
    **options: Any,
) -> CompletedProcess[str]:
    """Run a program to its end. What it prints is captured, unless `options` send it elsewhere."""
    streams = {"stdin": PIPE, "stdout": PIPE, "stderr": PIPE}
    with start(command, env=env, **streams | options) as child:
        try:
            stdout, stderr = child.communicate(input, timeout)
        except BaseException:
            child.kill()
            raise
    return CompletedProcess(child.args, child.returncode, stdout or "", stderr or "")


def output_of(command: Command, **options: Any) -> str:
    """Return what a program prints, or raise an error with its last words if it fails."""
    result = run(command, **options)
    if result.returncode != 0:
        last_words = (result.stderr or result.stdout).strip().splitlines()[-_LINES_OF_CAUSE:]
        raise MxforgeError("\n  ".join([f"{Path(command[0]).name} failed:", *last_words]))
    return result.stdout


def kill_tree(pid: int) -> None:
    """End a child, and all that it started."""
    with suppress(psutil.Error):
        top = psutil.Process(pid)
        # Stopped, it cannot start another program behind our back.
        top.suspend()
        family = [*top.children(recursive=True), top]
        for member in family:
            with suppress(psutil.Error):
                member.kill()
