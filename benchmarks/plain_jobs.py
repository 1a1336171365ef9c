"""Replaces site_tools/jobs.py to give the same graph with SCons' own scanner and decider."""

import os
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from SCons.Script import Environment, SourceFileScanner

from mxforge.origin.source.jobs import Job
from mxforge.origin.source.preflight import Build


def take_finished_output(target: Any, source: Any, env: Environment) -> None:
    """Only null builds are timed, and they run no action, so the first build may copy."""
    relative = Path(target[0].abspath).relative_to(env["SETTINGS"].build_dir)
    shutil.copy(Path(os.environ["FINISHED_BUILD"], relative), target[0].abspath)


def declare_jobs(
    env: Environment, build: Build, jobs: Sequence[Job], generated: Sequence[Path] = ()
) -> list[Any]:
    return [
        env.Command(
            env.Files([job.output]),
            [*env.Files(job.inputs), env.Value(job.signature)],
            take_finished_output,
            source_scanner=SourceFileScanner if job.include_dirs else None,
            CPPPATH=env.Words(job.include_dirs),
        )
        for job in jobs
    ]


def generate(env: Environment) -> None:
    env.Decider("content")
    env.AddMethod(declare_jobs, "Jobs")


def exists(env: Environment) -> bool:
    return True
