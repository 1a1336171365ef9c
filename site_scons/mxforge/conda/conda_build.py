"""Running conda-build on the recipe, with progress on the terminal and the rest in a log."""

import os
import re
import shutil
import sys
import time
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import yaml
from rich.console import Console
from rich.text import Text

from mxforge.support.console import clock, without_secrets
from mxforge.support.errors import MxforgeError
from mxforge.support.paths import cache_root, project_root
from mxforge.support.process import PIPE, STDOUT, kill_tree, start

_STAGES = {
    re.compile(r"BUILD START"): "Installing the compilers and libraries",
    re.compile(r"source tree in"): "Running SCons",
    re.compile(
        r"((?:Objects: \d|Trace: |Getting nvcc|For a bug report|mxforge: warning: ).*)"
    ): "{}",
    re.compile(r"Packaging ([a-z-]+)$"): "Packaging {}",
    re.compile(r"TEST START: .*/(\S+)-\d\S*-\S+$"): "Testing {}",
    re.compile(r"Nothing to test for: .*/(\S+)-\d\S*-\S+$"): "No test of {} runs in this build",
}
_CAUSE = re.compile(r"error\b|Error\b|ERROR\b|FAILED")
_NO_NETWORK = re.compile(r"HTTP 000 CONNECTION FAILED|ProxyError|\bConnectionError")
_LINES_OF_CAUSE = 12
# The files of a package are for every user, whoever built it.
_UMASK = 0o022


def find_conda_build() -> Path:
    found = shutil.which("conda-build", path=Path(sys.executable).parent)
    if not found:
        found = shutil.which("conda-build")
    if found:
        return Path(found)
    raise MxforgeError(
        "found no conda-build on PATH. Use ./run in a checkout, or install conda-forge's package "
        "conda-build beside mxforge."
    )


def build_root() -> Path:
    root = Path(os.environ.get("CONDA_BLD_PATH") or cache_root() / "conda-bld")
    if " " in str(root):
        raise MxforgeError(
            f"conda-build cannot work in {root}, which has a space in its path. "
            "Set CONDA_BLD_PATH to a folder without one."
        )
    return root


def command_line(
    program: Path, variant: Mapping[str, str], scratch: Path, run_tests: bool
) -> list[str]:
    """Return the command that works in `scratch`, and builds the channel `scratch`/channel."""
    # conda-build gets the checked values, so a byte-order mark or a capital cannot mislead it.
    variant_file = scratch / "variant.yaml"
    variant_file.write_text(yaml.safe_dump({key: [value] for key, value in variant.items()}))
    recipe = project_root() / "recipe"
    options = {
        "--variant-config-files": variant_file,
        # This keeps out a conda_build_config.yaml in the user's home or current folder.
        "--exclusive-config-files": recipe / "conda_build_config.yaml",
        "--croot": scratch / "root",
        "--output-folder": scratch / "channel",
        "--channel": "conda-forge",
        "--package-format": "conda",
        "--zstd-compression-level": 3,
    }
    command = [str(program), str(recipe), *(f"{name}={value}" for name, value in options.items())]
    command += ["--override-channels", "--error-overlinking", "--no-anaconda-upload"]
    # An index address may hold a password.
    command.append("--suppress-variables")
    if not run_tests:
        command.append("--no-test")
    return command


def run_logged(
    command: Sequence[str], variables: Mapping[str, str], log: Path, verbose: bool
) -> None:
    console = Console(stderr=True, highlight=False, markup=False, soft_wrap=True)
    started = time.monotonic()
    stages_seen: set[str] = set()
    recent: deque[str] = deque(maxlen=2000)
    # By default conda examines each file of the environments that a build makes, only to warn.
    defaults = {"CONDA_SAFETY_CHECKS": "disabled"}
    environment = {**defaults, **os.environ, **variables, "PYTHONUNBUFFERED": "1"}
    log.parent.mkdir(parents=True, exist_ok=True)
    with (
        log.open("w", buffering=1, encoding="utf-8") as record,
        console.status("Reading the recipe") as status,
        start(command, env=environment, stdout=PIPE, stderr=STDOUT, umask=_UMASK) as process,
        _ending_with_us(process.pid),
    ):
        for raw_line in process.stdout or ():
            line = without_secrets(raw_line).rstrip()
            record.write(f"{line}\n")
            if not line:
                continue
            recent.append(line)
            status.update(Text(line, style="dim", no_wrap=True, overflow="ellipsis"))
            if verbose:
                console.print(line)
            elif (stage := _stage_of(line)) and stage not in stages_seen:
                stages_seen.add(stage)
                console.print(f"[{clock(time.monotonic() - started)}] {stage}")
    if process.returncode != 0:
        cause = "\n".join(f"  {line}" for line in likely_cause(list(recent)))
        if any(map(_NO_NETWORK.search, recent)):
            cause = (
                "  conda cannot reach its channel. Check the network and any proxy, or add "
                "--offline if this variant has been built here before."
            )
        raise MxforgeError(f"conda-build failed:\n{cause}\nThe whole log is in {log}")


@contextmanager
def _ending_with_us(pid: int) -> Iterator[None]:
    try:
        yield
    except BaseException:
        kill_tree(pid)
        raise


def _stage_of(line: str) -> str | None:
    for pattern, title in _STAGES.items():
        if found := pattern.match(line):
            return title.format(*found.groups())
    return None


def likely_cause(lines: Sequence[str]) -> Sequence[str]:
    """Pick the lines that explain a failure, without conda-build's own traceback."""
    end = next((n for n, line in enumerate(lines) if line.startswith("Traceback (most")), None)
    before = lines[:end]
    for number, line in enumerate(before):
        if line.startswith("mxforge: error:"):
            return before[number:]
    exception = [line for line in lines[len(before) :] if _CAUSE.search(line) and line[0] != " "]
    return [*before[-_LINES_OF_CAUSE:], *exception[:1]]
