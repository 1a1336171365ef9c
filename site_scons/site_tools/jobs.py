"""`env.Jobs(build, jobs)`: the one route by which libmxnet's files are compiled and linked."""

import atexit
import gc
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from SCons.Script import COMMAND_LINE_TARGETS, Action, Builder, Environment, SetOption

from mxforge.origin.source.jobs import Job
from mxforge.origin.source.preflight import Build
from mxforge.speed.memory import processors
from mxforge.speed.receipts import Receipts
from mxforge.support.errors import MxforgeError, report

if TYPE_CHECKING:
    from mxforge.speed.runner import Runner


class Session:
    """Starts the runner when there is first something to do, which in a null build is never."""

    def __init__(self, env: Environment, build: Build, receipts: Receipts) -> None:
        self._env, self._build, self._receipts = env, build, receipts
        self._lock = threading.Lock()
        self._runner: Runner | None = None

    def runner(self, stale: Sequence[Job] = ()) -> "Runner":
        from mxforge.speed.runner import Runner

        with self._lock:
            if not self._runner:
                threads, keep_going = map(self._env.GetOption, ("num_jobs", "keep_going"))
                self._runner = Runner(self._build, self._receipts, stale, threads, keep_going)
                atexit.register(self._runner.close)
            return self._runner

    def run(self, job: Job, input_digests: Sequence[str]) -> None:
        # SCons saves its signatures on exit. After a kill, the old ones would vouch for new files.
        for saved in self._build.settings.build_dir.glob("signatures.*"):
            saved.unlink(missing_ok=True)
        self.runner().run(job, input_digests)


def declare_jobs(
    env: Environment, build: Build, jobs: Sequence[Job], generated: Sequence[Path] = ()
) -> list[Any]:
    """Return the jobs' nodes. `generated` are headers that other steps make."""
    receipts = Receipts(build.root, jobs, generated)
    session = Session(env, build, receipts)
    own = env.Clone(SESSION=session)
    nodes = {job.output: _declare(own, job) for job in jobs}
    compilations = [job for job in jobs if job.kind != "link"]
    if generated:
        env.Depends([nodes[job.output] for job in compilations], env.Files(generated))

    # The receipts know the headers, so SCons need not scan for them.
    stale = [job for job in compilations if receipts.vouch_for(job) is None]
    env.AlwaysBuild([nodes[job.output] for job in stale])
    if shard := build.settings.speed.shard:
        from mxforge.speed.shards import share

        compilations = share(compilations, shard, build.config.use_onednn)
        # Only a job that runs puts its object into the cache.
        env.AlwaysBuild([nodes[job.output] for job in compilations])
        stale = compilations
    objects = env.Alias("objects", [nodes[job.output] for job in compilations])

    if stale := _wanted(env, stale):
        # SCons has no priorities, but it takes prerequisites first and in their order.
        longest_first = [nodes[job.output] for job in session.runner(stale).order]
        library = next(job for job in jobs if job.kind == "link")
        needed = {nodes[path] for path in library.inputs if path in nodes}
        env.Requires(nodes[library.output], [node for node in longest_first if node in needed])
        env.Requires(objects, longest_first)
    return list(nodes.values())


def _declare(env: Environment, job: Job) -> Any:
    # A compilation's receipt covers its source and command, as it does its headers.
    sources = [*env.Files(job.inputs), env.Value(job.signature)] if job.kind == "link" else []
    (node,) = _BUILDER(env, env.Files([job.output]), sources)
    node.attributes.job = job
    # The job replaces its output whole, and may find that it can keep it.
    node.set_precious()
    return node


def _wanted(env: Environment, stale: list[Job]) -> list[Job]:
    """Leave out what this run may not need, since the scheduler can start any of the rest."""
    if any(env.GetOption(name) for name in ("no_exec", "question", "clean")):
        return []
    targets = {str(target) for target in COMMAND_LINE_TARGETS} - {"compile_commands.json"}
    if not COMMAND_LINE_TARGETS or any(not Path(target).is_absolute() for target in targets):
        return stale
    linked = any(not target.endswith((".o", ".obj")) for target in targets)
    return [job for job in stale if linked or str(job.output) in targets]


def run_job(target: Any, source: Any, env: Environment) -> int:
    from mxforge.speed.scheduler import Cancelled

    job = target[0].attributes.job
    try:
        digests = [node.get_csig() for node in source] if job.kind == "link" else []
        env["SESSION"].run(job, digests)
    except Cancelled:
        # The failure that caused this stops SCons. A receipt still tells that the job is not done.
        return int(job.kind == "link")
    except (MxforgeError, OSError) as error:
        report(error)
        return 1
    return 0


def describe_job(target: Any, source: Any, env: Environment) -> str:
    """Speak only in a dry run: a real job does so itself, if it has work to do."""
    return str(target[0].attributes.job.label) if env.GetOption("no_exec") else ""


_BUILDER = Builder(action=Action(run_job, strfunction=describe_job))


def generate(env: Environment) -> None:
    # The graph lives until exit, so searching it for garbage while it grows is wasted time.
    gc.set_threshold(200_000)
    env.AddMethod(declare_jobs, "Jobs")
    if hosts := env["SETTINGS"].speed.distcc_hosts:
        SetOption("num_jobs", processors() + sum(host.slots for host in hosts))


def exists(env: Environment) -> bool:
    return True
