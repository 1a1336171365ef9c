"""`env.Libmxnet()` from a source tree, and the target compile_commands.json."""

import os
from pathlib import Path

from SCons.Script import Environment, GetLaunchDir

from mxforge.origin.libmxnet import Libmxnet
from mxforge.origin.source import plan
from mxforge.origin.source.jobs import Job, compilation_database
from mxforge.origin.source.onednn import OneDnn, plan_onednn
from mxforge.origin.source.preflight import Build, preflight
from mxforge.origin.verify import check_library
from mxforge.support.files import write_if_changed
from mxforge.toolchain.definitions import expected_features


def declare_libmxnet(env: Environment) -> Libmxnet:
    config = env["CONFIG"]
    build = preflight(config, env["SETTINGS"], os.environ)
    onednn = plan_onednn(build, os.environ) if config.use_onednn else None
    libmxnet = plan.describe(build, onednn)
    jobs = plan.plan_jobs(build, onednn, libmxnet)
    nodes = env.Jobs(build, jobs, list(onednn.generated_headers.values()) if onednn else [])
    if onednn:
        # CMake fills every core by itself, so the other jobs wait for it.
        built = _declare_onednn(env, build, onednn)
        env.Requires(nodes, built)
        env.Alias("objects", built)
    if import_library := libmxnet.import_library:
        linked = libmxnet.library.with_suffix(".lib")
        env.Step(
            f"Taking {linked.name} from the linker",
            [import_library],
            [libmxnet.library],
            lambda: write_if_changed(import_library, linked.read_bytes()),
        )
    _declare_database(env, jobs)
    check = (libmxnet.library_dirs, config.release.version, expected_features(config))
    env.Step(
        "Checking that libmxnet loads",
        [libmxnet.checked],
        [libmxnet.library],
        lambda: check_library(libmxnet.library, *check, libmxnet.checked),
        inputs=check,
    )
    return libmxnet


def _declare_onednn(env: Environment, build: Build, onednn: OneDnn) -> object:
    from mxforge.speed.onednn import make

    return env.Step(
        "Building oneDNN",
        [onednn.archive, *onednn.generated_headers.values()],
        onednn.inputs(),
        lambda: make(build, onednn, env.GetOption("num_jobs")),
        inputs=(onednn, build.settings.speed.shard),
    )


def _declare_database(env: Environment, jobs: list[Job]) -> None:
    database = Path(GetLaunchDir(), "compile_commands.json")
    written = env.Step(
        f"Writing {database}",
        [database],
        [],
        lambda: write_if_changed(database, compilation_database(jobs)),
    )
    # Builds of every variant share this one file.
    env.AlwaysBuild(written)
    env.Alias(database.name, written)


def generate(env: Environment) -> None:
    env.Tool("jobs")
    env.AddMethod(declare_libmxnet, "Libmxnet")


def exists(env: Environment) -> bool:
    return True
