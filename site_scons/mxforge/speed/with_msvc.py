"""Running one of MSVC's jobs. Its tools name their outputs and inputs in ways of their own."""

import json
import tempfile
from pathlib import Path

from mxforge.origin.source.jobs import Job
from mxforge.speed.processes import Outcome, Watched
from mxforge.toolchain import msvc


def run(job: Job, process: Watched) -> tuple[Outcome, list[str]]:
    """Replace the job's outputs if it succeeds, and return the tree's files that it read."""
    job.output.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".", dir=job.output.parent) as name:
        scratch = Path(name)
        # Under its final name, which the linker writes into the import library.
        output, listing = scratch / job.output.name, scratch / "read.json"
        if job.kind == "link":
            command = [*job.command, f"/OUT:{output}"]
        else:
            command = [*job.command, f"/Fo{output}", "/sourceDependencies", str(listing)]
        outcome = process.run(msvc.shortened(command, scratch / "arguments.rsp"), job.folder)
        if outcome.status != 0:
            return outcome, []
        read = [] if job.kind == "link" else _files_read(job, listing)
        for suffix in (".lib", ".pdb"):
            if (companion := output.with_suffix(suffix)).exists():
                companion.replace(job.output.with_suffix(suffix))
        output.replace(job.output)
    return outcome, read


def _files_read(job: Job, listing: Path) -> list[str]:
    headers = map(Path, json.loads(listing.read_bytes())["Data"]["Includes"])
    own = [path for path in (job.inputs[0], *headers) if path.is_relative_to(job.folder)]
    return [str(path.relative_to(job.folder)) for path in own]
