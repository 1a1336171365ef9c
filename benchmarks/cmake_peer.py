"""The peer for builds: CMake and Ninja as upstream sets them up, but with our flags.

That is one shared library from all sources, with no precompiled header, unity build or job pool.
"""

import itertools
import shlex
from collections.abc import Sequence
from pathlib import Path

from mxforge.scheduling.job import Job
from mxforge.support.files import write_if_changed


def write_project(folder: Path, jobs: Sequence[Job]) -> None:
    *compilations, link = jobs
    objects = {str(path.relative_to(link.folder)) for path in link.inputs}
    link_words = [word for word in link.command[1:-2] if word not in objects]
    lines = [
        "cmake_minimum_required(VERSION 3.13)",
        f'set(CMAKE_CXX_COMPILER "{link.command[0]}")',
        "project(standin CXX)",
        'set(CMAKE_CXX_FLAGS "")',
        f"set(CMAKE_CXX_STANDARD_LIBRARIES [[{shlex.join(link_words)}]])",
        f"add_library(mxnet SHARED {_listed(compilations)})",
    ]
    for flags, group in itertools.groupby(compilations, lambda job: job.command[1:-4]):
        root = compilations[0].folder
        words = [f"-I{root / word[2:]}" if word.startswith("-I") else word for word in flags]
        lines.append(
            f"set_source_files_properties({_listed(list(group))} "
            f"PROPERTIES COMPILE_FLAGS [[{shlex.join(words)}]])"
        )
    write_if_changed(folder / "CMakeLists.txt", "\n".join(lines) + "\n")


def _listed(jobs: Sequence[Job]) -> str:
    return "\n  ".join(f'"{job.inputs[0]}"' for job in jobs)
