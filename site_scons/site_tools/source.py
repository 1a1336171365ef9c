"""`env.Libmxnet()` from a source tree, and the targets `objects` and compile_commands.json."""

import atexit
import hashlib
import os
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from SCons.Script import COMMAND_LINE_TARGETS, Environment, GetLaunchDir

from mxforge.origin.libmxnet import Libmxnet
from mxforge.origin.source import plan
from mxforge.origin.source.onednn import plan_onednn
from mxforge.origin.source.preflight import Build, preflight
from mxforge.origin.source.version_script import version_script
from mxforge.scheduling.job import Job, compilation_database
from mxforge.scheduling.order import share
from mxforge.scheduling.records import Records
from mxforge.support.files import write_if_changed
from mxforge.support.paths import cache_root


def declare_libmxnet(env: Environment) -> Libmxnet:
    config, settings, runner = env["CONFIG"], env["SETTINGS"], env["RUNNER"]
    stages = settings.relocatable or "install" in COMMAND_LINE_TARGETS
    build = preflight(config, settings, os.environ, stages and not settings.dry_run)
    runner.records = _records(build, runner.budget)
    atexit.register(runner.records.close)
    onednn = plan_onednn(build, os.environ) if config.use_onednn else None
    libmxnet = plan.describe(build, onednn)
    jobs = plan.plan_jobs(build, onednn, libmxnet)
    nodes = env.Jobs(jobs)
    _declare_order(env, nodes, libmxnet)
    if script := plan.linker_script(build):
        text = version_script()
        write = partial(write_if_changed, script, text)
        env.Step(f"Writing {script.name}", [script], [], write, inputs=text)
    if onednn:
        built = env.Step(
            "Building oneDNN",
            [onednn.archive, *onednn.generated_headers.values()],
            onednn.inputs(),
            partial(onednn.make, build, runner),
            inputs=(onednn, settings.speed.shard),
        )
        # CMake fills every core by itself, so the other jobs wait for it.
        env.Requires(list(nodes.values()), built)
        env.Clean(env.Alias("objects", built) + built, str(onednn.folder).replace("$", "$$"))
    if import_library := libmxnet.import_library:
        linked = libmxnet.library.with_suffix(".lib")
        env.Step(
            f"Taking {linked.name} from the linker",
            [import_library],
            [libmxnet.library],
            lambda: write_if_changed(import_library, linked.read_bytes()),
        )
    _declare_database(env, jobs)
    return libmxnet


def _declare_order(env: Environment, nodes: Mapping[Job, Any], libmxnet: Libmxnet) -> None:
    """SCons has no priorities, but it takes prerequisites first and in their order."""
    jobs = [job for job in nodes if job.is_object]
    if shard := env["SETTINGS"].speed.shard:
        jobs = share(jobs, shard, env["CONFIG"].use_onednn)
        # Only a job that runs puts its object into the cache.
        env.AlwaysBuild([nodes[job] for job in jobs])
    planned = env["RUNNER"].plan(jobs)
    objects = env.Alias("objects", [nodes[job] for job in jobs])
    env.Requires(objects, [nodes[job] for job in planned])
    link = next(job for job in nodes if job.output == libmxnet.library)
    linked = set(link.inputs)
    # The mends come first: they are quick, and must not fail after hours.
    ordered = [*(job for job in nodes if job.kind == "other"), *planned]
    env.Requires(nodes[link], [nodes[job] for job in ordered if job.output in linked])


def _records(build: Build, budget: int) -> Records:
    config, settings, machine = build.config, build.settings, build.machine
    kind = repr((build.root, config.debug, config.cuda_arch, machine.toolchain.version))
    # conda-build deletes its work folder.
    parent = cache_root() if settings.relocatable else settings.build_dir
    facts = [
        f"MXNet {config.release.version} in {build.root}",
        " ".join(f"{name}={value}" for name, value in config.values.items() if value),
        machine.toolchain.version,
        *([f"nvcc {machine.toolkit.version}"] if machine.toolkit else []),
        *(path.resolve().name for each in machine.dependencies.values() for path in each.libraries),
    ]
    return Records(
        parent / "timings" / hashlib.sha256(kind.encode()).hexdigest()[:12], facts, budget
    )


def _declare_database(env: Environment, jobs: list[Job]) -> None:
    database = Path(GetLaunchDir(), "compile_commands.json")
    if database.name in COMMAND_LINE_TARGETS or str(database) in COMMAND_LINE_TARGETS:
        written = env.Step(
            f"Writing {database}",
            [database],
            [],
            lambda: write_if_changed(database, compilation_database(jobs)),
        )
        # Builds of every variant share this one file.
        env.Alias(database.name, env.AlwaysBuild(written))


def generate(env: Environment) -> None:
    env.AddMethod(declare_libmxnet, "Libmxnet")


def exists(env: Environment) -> bool:
    return True
