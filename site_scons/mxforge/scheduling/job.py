"""One run of a compiler or linker."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from mxforge.toolchain.compiler import Toolchain


@dataclass(frozen=True, eq=False)
class Job:
    """A command, with all that SCons must know to tell when it is due."""

    kind: Literal["c++", "cuda", "header", "example", "link", "other"]
    name: str
    """For people: the source file within the tree or, for a link, the output's name."""
    command: tuple[str, ...]
    """Its last word ends in the output's path."""
    folder: Path
    """Where the command runs. Relative paths keep this machine's folders out of the output."""
    inputs: tuple[Path, ...]
    """The source file and any forced headers, or what is linked."""
    output: Path
    toolchain: Toolchain
    include_dirs: tuple[Path, ...] = ()
    """The folders whose headers are tracked one by one, absolute or relative to `folder`."""
    versions: tuple[str, ...] = ()
    """What stands for the other headers and libraries: the compiler's, and outside ones."""
    precompiled: Path | None = None

    @property
    def label(self) -> str:
        verbs = {"link": "Linking", "header": "Precompiling", "example": "Compiling the example"}
        return f"{verbs.get(self.kind, 'Compiling')} {self.name}"

    @property
    def is_object(self) -> bool:
        """Whether it is one of the library's files, which are counted, cached and sharded."""
        return self.kind in ("c++", "cuda")


def compilation_database(jobs: Iterable[Job]) -> str:
    entries = [
        {
            "directory": str(job.folder),
            "file": str(job.inputs[0]),
            "output": str(job.output),
            "arguments": job.command,
        }
        for job in jobs
        if job.is_object
    ]
    return json.dumps(entries, indent=1) + "\n"
