"""`env.Job(job)`: the one route by which libmxnet's files are compiled and linked."""

from typing import Any

from SCons.Script import Action, Environment, SourceFileScanner

from mxforge.errors import MxforgeError, report
from mxforge.origin.source import jobs


def declare_job(env: Environment, job: jobs.Job) -> Any:
    nodes = env.Command(
        env.Files([job.output]),
        [*env.Files(job.inputs), env.Value(job.signature)],
        _RUN_JOB,
        source_scanner=SourceFileScanner if job.include_dirs else None,
        CPPPATH=env.Words(job.include_dirs),
        JOB=job,
    )
    # The job replaces its output whole, and may find that it can keep it.
    env.Precious(nodes)
    return nodes


def run_job(target: Any, source: Any, env: Environment) -> int:
    # SCons saves its signatures on exit. After a kill, the old ones would vouch for new objects.
    for saved in env["SETTINGS"].build_dir.glob("signatures.*"):
        saved.unlink(missing_ok=True)
    try:
        jobs.run(env["JOB"], [node.get_csig() for node in target[0].children()])
    except (MxforgeError, OSError) as error:
        report(error)
        return 1
    return 0


def describe_job(target: Any, source: Any, env: Environment) -> str:
    """Speak only in a dry run: a real job does so itself, if it has work to do."""
    return str(env["JOB"].label) if env.GetOption("no_exec") else ""


_RUN_JOB = Action(run_job, strfunction=describe_job)


def generate(env: Environment) -> None:
    env.AddMethod(declare_job, "Job")


def exists(env: Environment) -> bool:
    return True
