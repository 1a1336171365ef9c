"""The ground that the other tools stand on: compilers, the build folder and Python steps."""

import os
import shlex
import subprocess
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from SCons.Script import Action, DefaultEnvironment, Environment, SetOption

from mxforge.speed.memory import processors
from mxforge.support.errors import MxforgeError, report


def files(env: Environment, paths: Iterable[Path]) -> list[Any]:
    """Turn paths into nodes, keeping a dollar sign from being read as a variable."""
    return [env.File(str(path).replace("$", "$$")) for path in paths]


def _do_work(target: Any, source: Any, env: Environment) -> int:
    try:
        env["WORK"]()
    except (MxforgeError, OSError) as error:
        report(error)
        return 1
    return 0


def step(
    env: Environment,
    label: str,
    targets: Iterable[Path],
    sources: Iterable[Path],
    work: Callable[[], object],
    inputs: object = None,
) -> Any:
    """Declare that `work` makes `targets`, atomically. It reruns if `repr(inputs)` changes."""
    nodes = env.Command(
        env.Files(targets),
        [*env.Files(sources), env.Value(repr(inputs))],
        Action(_do_work, strfunction=lambda target, source, env: label),
        # SCons would hash a closure's contents, which differ from run to run.
        WORK=work,
    )
    # SCons deletes targets first, which would lose a good one to a failed step.
    env.Precious(nodes)
    return nodes


def as_words(_: Environment, words: Iterable[str | Path]) -> list[str]:
    """Protect command-line words from SCons' variable expansion."""
    return [str(word).replace("$", "$$") for word in words]


def spawn(
    _shell: str, _escape: Any, _name: str, words: Sequence[str], env: Mapping[str, str]
) -> int:
    """Run a command without a shell, so that nothing in a path is ever interpreted."""
    # SCons wraps each word that has a space in quotes.
    command = [word[1:-1] if " " in word and word[0] == '"' else word for word in words]
    try:
        return subprocess.call(command, env=env)
    except OSError as error:
        report(MxforgeError(f"cannot run {command[0]}: {error.strerror}."))
        return 127


def generate(env: Environment) -> None:
    DefaultEnvironment(tools=[])
    for name in ("cc", "g++", "gnulink"):
        env.Tool(name)
    env.AddMethod(files, "Files")
    env.AddMethod(step, "Step")
    env.AddMethod(as_words, "Words")

    def from_environment(*names: str) -> list[str]:
        return as_words(env, shlex.split(" ".join(os.environ.get(name, "") for name in names)))

    env.Replace(
        ENV=dict(os.environ),
        SPAWN=spawn,
        ESCAPE=str,
        CC=from_environment("CC") or ["gcc"],
        CXX=from_environment("CXX") or ["g++"],
        CXXFLAGS=from_environment("CPPFLAGS", "CXXFLAGS"),
        LINKFLAGS=from_environment("LDFLAGS"),
    )
    build_dir = env["SETTINGS"].build_dir
    build_dir.mkdir(parents=True, exist_ok=True)
    env.SConsignFile(str(build_dir / "signatures").replace("$", "$$"))
    env.Decider("content-timestamp")
    SetOption("num_jobs", processors())


def exists(env: Environment) -> bool:
    return True
