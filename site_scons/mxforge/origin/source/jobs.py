"""One run of a compiler or linker. Every one goes through `run`."""

import glob
import hashlib
import json
import shlex
import signal
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from mxforge.errors import MxforgeError
from mxforge.files import replacing, write_if_changed

_RECEIPT_FORMAT = 1


@dataclass(frozen=True)
class Job:
    kind: Literal["c++", "cuda", "link"]
    name: str
    """The source file within the tree or, for a link, the output's name."""
    command: tuple[str, ...]
    """All but `-o FILE`."""
    folder: Path
    """Where the command runs. Relative paths keep this machine's folders out of the output."""
    inputs: tuple[Path, ...]
    output: Path
    include_dirs: tuple[Path, ...] = ()
    """Where to scan for the headers that the inputs include."""
    versions: tuple[str, ...] = ()
    """Of the compilers and outside libraries, which are not scanned."""

    @property
    def label(self) -> str:
        return f"{'Linking' if self.kind == 'link' else 'Compiling'} {self.name}"

    @property
    def signature(self) -> str:
        return hashlib.sha256(repr((self.command, self.versions)).encode()).hexdigest()


def object_path(build_dir: Path, source: Path) -> Path:
    """Keep folder and extension: x.cc sits beside x.cu, and base names repeat."""
    return build_dir / "objects" / f"{source}.o"


def run(job: Job, input_digests: Iterable[str]) -> None:
    """Make the job's output, unless its receipt shows that just these inputs made it.

    SCons saves what it knows only when it exits, so after a kill the receipts alone tell which
    objects are done.
    """
    receipt = job.output.with_name(f"{job.output.name}.receipt")
    digest = hashlib.sha256("\n".join([job.signature, *input_digests]).encode()).hexdigest()
    proof = f"{_RECEIPT_FORMAT} {digest}\n".encode()
    if job.output.is_file() and receipt.is_file() and receipt.read_bytes() == proof:
        return
    print(f"{job.label}\n", end="", flush=True)
    receipt.unlink(missing_ok=True)
    for leftover in job.output.parent.glob(f".{glob.escape(job.output.name)}.*.part"):
        leftover.unlink(missing_ok=True)
    with replacing(job.output) as scratch:
        _execute(job, [*job.command, "-o", str(scratch)])
    write_if_changed(receipt, proof)


def compilation_database(jobs: Iterable[Job]) -> str:
    entries = [
        {
            "directory": str(job.folder),
            "file": str(job.inputs[0]),
            "output": str(job.output),
            "arguments": [*job.command, "-o", str(job.output)],
        }
        for job in jobs
        if job.kind != "link"
    ]
    return json.dumps(entries, indent=1) + "\n"


def _execute(job: Job, command: list[str]) -> None:
    try:
        status = subprocess.call(command, cwd=job.folder)
    except OSError as error:
        raise MxforgeError(f"cannot run {command[0]}: {error.strerror}.") from None
    if status == -signal.SIGINT:
        raise MxforgeError(f"{job.name} was interrupted. Run this again to resume.")
    if status != 0:
        script = job.output.with_name(f"{job.output.name}.failed.sh")
        again = shlex.join([*job.command, "-o", "/dev/null"])
        write_if_changed(script, f"cd {shlex.quote(str(job.folder))} && {again}\n")
        raise MxforgeError(f"{job.label} failed; the reason is above. The command is in {script}")
