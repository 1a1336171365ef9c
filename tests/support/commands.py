"""Running real programs from tests."""

import os
import shlex
import subprocess
import sys

from mxforge.support.paths import project_root


def run(*command, check=True, env=None, timeout=3000, **options):
    """Run a command and capture its text. `env` adds variables; a value of None removes one."""
    words = [str(word) for word in command]
    variables = {**os.environ, **(env or {})}
    result = subprocess.run(
        words,
        env={name: str(value) for name, value in variables.items() if value is not None},
        capture_output=True,
        text=True,
        errors="replace",
        timeout=timeout,
        **options,
    )
    if check and result.returncode != 0:
        raise AssertionError(
            f"{shlex.join(words)} exited with {result.returncode}\n"
            f"{result.stdout[-6000:]}\n{result.stderr[-6000:]}"
        )
    return result


def _run_ours(*command, env=None, **options):
    """Some machines forbid bytecode, and each of these many runs would compile mxforge again."""
    return run(*command, env={"PYTHONDONTWRITEBYTECODE": None, **(env or {})}, **options)


def mxforge(*arguments, **options):
    return _run_ours(sys.executable, project_root() / "bin/mxforge", *arguments, **options)


def scons(*arguments, **options):
    return _run_ours("scons", "-Q", "-C", project_root(), *arguments, **options)


def assert_refused(result, *fragments):
    """Check for a failure with a message that holds each fragment, and no traceback."""
    text = result.stdout + result.stderr
    assert result.returncode > 0, text
    assert "Traceback" not in text, text
    for fragment in fragments:
        assert str(fragment) in text, text
