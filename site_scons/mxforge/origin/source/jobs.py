"""One run of a compiler or linker. mxforge.speed runs them."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal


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
    """Where the inputs find the headers of the tree, and generated ones."""
    versions: tuple[str, ...] = ()
    """Of the compilers and outside libraries, whose headers are not tracked."""

    @property
    def label(self) -> str:
        return f"{'Linking' if self.kind == 'link' else 'Compiling'} {self.name}"

    @property
    def signature(self) -> str:
        return hashlib.sha256(repr((self.command, self.versions)).encode()).hexdigest()


def object_path(build_dir: Path, source: Path) -> Path:
    """Keep folder and extension: x.cc sits beside x.cu, and base names repeat."""
    return build_dir / "objects" / f"{source}.o"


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
