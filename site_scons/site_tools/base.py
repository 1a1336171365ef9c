"""The ground that the other tools stand on: the build folder, and steps that run Python."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from SCons.Script import Action, DefaultEnvironment, Environment, SetOption

from mxforge.support.capacity import processors
from mxforge.support.console import note, warn
from mxforge.support.errors import MxforgeError, report


def files(env: Environment, paths: Iterable[Path]) -> list[Any]:
    """Turn paths into nodes, keeping a dollar sign from being read as a variable."""
    return [env.File(str(path).replace("$", "$$")) for path in paths]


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
        LABEL=label,
    )
    # SCons deletes targets first, which would lose a good one to a failed step.
    env.Precious(nodes)
    return env.Verified(nodes)


def verified(env: Environment, nodes: Any) -> Any:
    """Make a target again if it is not what was built. SCons only asks whether it exists."""
    for node in nodes:
        built = getattr(node.get_stored_info().ninfo, "csig", None)
        if built and os.access(node.abspath, os.F_OK) and built != node.get_csig():
            warn(f"{node.abspath} was changed or cut off after it was built")
            env.AlwaysBuild(node)
    return nodes


def _do_work(target: Any, source: Any, env: Environment) -> int:
    try:
        env["WORK"]()
    except (MxforgeError, OSError) as error:
        report(error)
        if records := env["RUNNER"].records:
            records.failure(env["LABEL"], "\n".join([str(error), *getattr(error, "__notes__", ())]))
        return 1
    return 0


def _lock(build_dir: Path) -> FileLock:
    """Two runs in one folder would mix their objects."""
    lock = FileLock(build_dir / "in-use.lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        note(f"Waiting for another build in {build_dir}. Set build_dir= to run beside it.")
        lock.acquire()
    return lock


def generate(env: Environment) -> None:
    DefaultEnvironment(tools=[])
    env.AddMethod(files, "Files")
    env.AddMethod(step, "Step")
    env.AddMethod(verified, "Verified")
    settings = env["SETTINGS"]
    settings.build_dir.mkdir(parents=True, exist_ok=True)
    env["LOCK"] = _lock(settings.build_dir)
    env.SConsignFile(str(settings.build_dir / "signatures").replace("$", "$$"))
    env.Decider("content")
    # conda-build's CPU_COUNT knows nothing of a container's quota.
    asked = os.environ.get("CPU_COUNT", "") if settings.relocatable else ""
    local = min(processors(), int(asked)) if asked.isdigit() else processors()
    SetOption("num_jobs", max(1, local) + sum(host.slots for host in settings.speed.distcc_hosts))


def exists(env: Environment) -> bool:
    return True
