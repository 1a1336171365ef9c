"""`env.Jobs(jobs)`: the one route by which anything is compiled or linked.

Each output is an ordinary node with its sources, scanned headers and command. When SCons finds it
stale, SPAWN hands the command to the runner.
"""

import atexit
import gc
import time
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import quote

import SCons.Node
import SCons.SConsign
from SCons.Scanner import ClassicCPP
from SCons.Script import Action, Builder, Environment, Literal, Progress

from mxforge.scheduling.admission import Cancelled
from mxforge.scheduling.job import Job
from mxforge.scheduling.runner import Runner
from mxforge.support.console import warn
from mxforge.support.errors import MxforgeError, report

# Beyond SCons' own pattern: __has_include, include_next, and a macro that names a header.
_INCLUDE = (
    r"(?:^[ \t]*#[ \t]*(?:include(?:_next)?|define[ \t]+\w+(?=[ \t]+[\"<][\w./-]+\.\w+[\">]))"
    r"|__has_include(?:_next)?[ \t]*\()[ \t]*(<|\")([^>\"\n]+)[>\"]"
)
# Saving the signatures takes at most this share of the whole run, so a long job pays for the saves
# of those that end just after it.
_SAVING_SHARE = 0.1


class Graph:
    """What SPAWN and the progress callback know of the declared jobs."""

    def __init__(self, runner: Runner) -> None:
        self.runner = runner
        self.nodes: dict[str, Any] = {}
        """By the last word of their commands."""
        self.declared_at = 0
        self._is_unsaved = False
        self._next_save = time.monotonic()

    def spawn(self, _shell: str, _escape: Any, _name: str, words: Sequence[str], _env: Any) -> int:
        node = self.nodes[words[-1]]
        job, read = node.attributes.job, [*node.sources, *(node.implicit or ())]
        # A header that hides another changes this list, which ccache alone would not notice.
        contents = [(_portable_name(each, job), each.get_csig()) for each in read]
        try:
            self.runner.run(job, contents)
            self._distrust_if_edited(job, read)
        except Cancelled:
            # The failure that caused this stops SCons, and an object that is not there stays due.
            return int(job.kind == "link")
        except (MxforgeError, OSError) as error:
            report(error)
            return 1
        self._is_unsaved = True
        return 0

    def visit(self, node: Any) -> None:
        """Called by SCons between jobs. It saves signatures only on exit, which a kill skips."""
        job = getattr(node.attributes, "job", None)
        if job and node.get_state() == SCons.Node.up_to_date:
            self.runner.progress.skip(job)
        elif self._is_unsaved and (started := time.monotonic()) > self._next_save:
            self._is_unsaved = False
            SCons.SConsign.write()
            self._next_save += (time.monotonic() - started) / _SAVING_SHARE

    def _distrust_if_edited(self, job: Job, read: Sequence[Any]) -> None:
        """Nobody knows which version of such a file the compiler saw."""
        for path in (Path(node.abspath) for node in read if not node.has_builder()):
            if path.stat().st_ctime_ns > self.declared_at:
                warn(f"{path} was edited during the build. The next run will catch up")
                atexit.register(job.output.unlink, missing_ok=True)


def declare_jobs(env: Environment, jobs: Sequence[Job]) -> dict[Job, Any]:
    graph, nodes = env["GRAPH"], {}
    graph.declared_at = time.time_ns()
    groups: dict[tuple[Path, ...], tuple[Environment, list[Any]]] = {}
    for job in jobs:
        if (key := (job.folder, *job.include_dirs)) not in groups:
            groups[key] = _group(env, job)
        group, forced = groups[key]
        builder = _LINK if job.kind == "link" else _COMPILE
        (node,) = env.Files([job.output])
        node.attributes.job = job
        builder(group, node, [*env.Files(job.inputs), *forced])
        env.Depends(node, [env.Value("\n".join(job.versions))])
        if job.precompiled:
            env.Depends(node, env.Files([job.precompiled]))
        if job.kind == "link":
            env.Precious(node)
        nodes[job] = graph.nodes[job.command[-1]] = node
    env.Verified(nodes.values())
    return nodes


def _group(env: Environment, job: Job) -> tuple[Environment, list[Any]]:
    """Return an environment with the job's search path, and the headers that the user forces."""
    folders = [job.folder / folder for folder in job.include_dirs]
    group = env.Clone(CPPPATH=[env.Dir(str(folder).replace("$", "$$")) for folder in folders])
    names = job.toolchain.users_headers if folders else ()
    candidates = (folder / name for name in names for folder in (job.folder, *folders))
    return group, env.Files(dict.fromkeys(path for path in candidates if path.is_file()))


def _portable_name(node: Any, job: Job) -> str:
    inside = node.abspath.removeprefix(str(job.folder))
    return str(inside if inside != node.abspath else node.name)


def _action(target: Any, source: Any, env: Environment, for_signature: bool) -> Any:
    """Give SCons the job's command in a form in which it will neither expand nor split a word."""
    job = target[0].attributes.job
    if for_signature:
        return _signature(job)
    return Action([[Literal(word) for word in job.command]], strfunction=_describe)


@cache
def _signature(job: Job) -> Any:
    """SCons asks for this many times, and --debug=explain prints it."""
    return Action(" ".join(quote(word, safe="/=+,:") for word in job.command))


def _describe(target: Any, source: Any, env: Environment) -> str:
    """Speak only in a dry run. The runner does when the job really starts."""
    return str(target[0].attributes.job.label) if env.GetOption("no_exec") else ""


_HEADERS = ClassicCPP("headers", [], "CPPPATH", _INCLUDE)
_COMPILE = Builder(generator=_action, source_scanner=_HEADERS)
_LINK = Builder(generator=_action)


def generate(env: Environment) -> None:
    # The graph lives until exit, so searching it for garbage while it grows is wasted time.
    gc.set_threshold(200_000)
    runner = Runner(env["SETTINGS"], env.GetOption("num_jobs"), env.GetOption("keep_going"))
    graph = Graph(runner)
    env.Replace(RUNNER=runner, GRAPH=graph, SPAWN=graph.spawn, ESCAPE=str)
    # A compiler counts by its version: conda installs the same one afresh for each build.
    env["IMPLICIT_COMMAND_DEPENDENCIES"] = False
    Progress(graph.visit)
    env.AddMethod(declare_jobs, "Jobs")


def exists(env: Environment) -> bool:
    return True
